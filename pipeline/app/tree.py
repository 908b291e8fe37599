"""The Tree screen: the run's own page, with controls that split, prune, resize and undo."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from flask import Blueprint, abort, g, redirect, request, url_for
from werkzeug import Response

from .. import api
from ..base.errors import GaintreeError, InputError
from ..base.messages import Language, _
from ..model.segment import StoredFinding
from ..report import overview
from ..report.flattery import flattery
from ..report.page import story
from ..report.page.nodes import PackedTree, packed_picture
from ..report.picture.cards import fold_to_fit
from ..report.picture.drawing import Picture
from ..report.sizes import first_sight
from ..store.run_file import RunFile
from . import runs, workspace
from .controls import Form
from .node_panel import node_panel
from .pages import language, page
from .table import table_page, with_new_options
from .work import Step, Work

screen = Blueprint("tree", __name__)

_MOST_CARDS, _MOST_DEPTH = 2_000, 100
_ENDS_IN_VIEW, _WIDTH_IN_VIEW = 40, 2_400
_TOOLBAR = Form(
    offered=(),
    own={"--on": (_("Column"), "on"), "--at": (_("Cut"), "at"), "--max-leaves": (_("Leaves"), "leaves")},
)


@screen.get("/tree/<work_id>")
def show(work_id: str) -> str | tuple[str, int]:
    # After an Undo, the Start screen is to offer this work, and not the one that was undone.
    work, lang = workspace.keep(runs.work_of(work_id)), language()
    try:
        run = runs.run_of(work).file
    except GaintreeError as error:
        if work.steps or work.command == "open":
            raise
        return table_page(work, error.message)
    tree, form = _packed(run, lang), Form(work.options, [each.attribute.name for each in run.columns])
    said = story(run, lang, tree)
    # The tree is drawn whole here, and only folded, so nothing is to be said of its best leaves.
    tree.picture.best = None
    flattered = flattery(run)
    warnings = [form.worded(each) for each in said.get("warnings", ()) if each != flattered]
    return page(
        "tree_screen.html",
        **said | {"is_tree_first": True, "warnings": warnings},
        work=work,
        # Options are undone on the Table screen, unless choosing them cost some edits.
        can_undo=work.steps or (work.previous and workspace.load(work.previous).steps),
        flattered=flattered and form.worded(flattered),
        is_held_out=run.has_test_scores,
        most_leaves=_most_leaves(work, run),
    )


def _most_leaves(work: Work, run: RunFile) -> int:
    """Where the slider ends. A tree that stopped growing at its limit does not know how large it could be."""
    [sizes] = run.records("select max(leaves) as most from sizes")
    unedited = runs.run_of(work.unedited).file if work.max_leaves else run
    return max(sizes["most"] or 1, run.tree.leaf_count, unedited.tree.leaf_count)


def _packed(run: RunFile, lang: Language) -> PackedTree:
    """The cards come without their panels, which are fetched one at a time."""
    best = None if run.record.settings.max_leaves else first_sight(run)
    picture = Picture(run, lang, _MOST_CARDS, _MOST_DEPTH, best)
    if not best:
        fold_to_fit(picture.cards, _ENDS_IN_VIEW, _WIDTH_IN_VIEW)
    return packed_picture(picture, defaultdict(str))


class _Sketch(RunFile):
    """An edited tree that has no run yet, with the settings and columns of the run before the edits."""

    def __init__(self, earlier: Path, explorer: api.Explorer) -> None:
        super().__init__(earlier)
        self.record = replace(self.record, settings=explorer.dataset.settings)
        self.tree, self.is_planned = explorer.tree, explorer.is_planned
        self._findings: dict[bool, list[StoredFinding]] = {False: [], True: []}


@screen.get("/tree/<work_id>/sketch")
def sketch(work_id: str) -> dict[str, str] | Response:
    """The cards alone, which are ready long before the findings and the cross-validation."""
    work, lang = runs.work_of(work_id), language()
    earlier, g.form = runs.finished_run(work.unedited), _TOOLBAR
    if runs.finished_run(work) or earlier is None:
        return redirect(url_for(".show", work_id=work.id))

    def draw(explorer: api.Explorer) -> dict[str, str]:
        with _Sketch(earlier, explorer) as run:
            return {"cards": _packed(run, lang).packed, "size": overview.tree_size(run.tree).say(lang)}

    return runs.with_explorer(work, f"sketch {lang}", draw)


@screen.get("/tree/<work_id>/node/<int:node>")
def panel(work_id: str, node: int) -> str:
    return node_panel(runs.work_of(work_id), node)


@screen.post("/tree/<work_id>")
def change(work_id: str) -> Response:
    return redirect(url_for(".show", work_id=with_new_options(runs.work_of(work_id)).id), 303)


@screen.post("/tree/<work_id>/edit")
def edit(work_id: str) -> Response:
    work, form, g.form = runs.work_of(work_id), request.form, _TOOLBAR
    if "leaves" in form:
        steps = _resized(work, form.get("leaves", type=int) or abort(400), is_whole="whole" in form)
    else:
        step = Step(form.get("node", 0, type=int), form.get("on"), form.get("at") or None)
        steps = (*work.steps, runs.with_explorer(work, f"complete {step}", partial(_completed, step, work)))
    return redirect(url_for(".sketch", work_id=workspace.keep(work.then(steps=steps)).id), 303)


def _resized(work: Work, leaves: int, *, is_whole: bool) -> tuple[Step, ...]:
    """A new size takes the place of one that was chosen just before. The slider's end lifts the limit."""
    steps = work.steps[:-1] if work.steps and work.steps[-1].node is None else work.steps
    has_own_limit = work.command == "open" or "max_leaves" in work.options or "question" in work.options
    is_limited = has_own_limit or any(each.max_leaves for each in steps)
    return steps if is_whole and not is_limited else (*steps, Step(max_leaves=leaves))


def _completed(step: Step, work: Work, explorer: api.Explorer) -> Step:
    """The step with its column named, and with a limit on leaves that has room for just this edit.

    Under the earlier limit, splitting one leaf would undo a split somewhere else. A limit that the slider did
    not set, such as a comparison's default, stays as long as the tree is short of it.
    """
    step = _on_the_best_column(step, explorer) if step.on == "" else step
    before, limit = explorer.tree.leaf_count, explorer.dataset.settings.max_leaves
    if limit is None:
        return step
    after = _leaves_after(step, explorer)
    return step._replace(max_leaves=after) if work.max_leaves or max(before, after) >= limit else step


def _on_the_best_column(step: Step, explorer: api.Explorer) -> Step:
    if not (candidates := explorer.candidates(step.node or 0)):
        raise InputError(_("No column separates the rows of node {node}.", node=step.node))
    return step._replace(on=candidates[0].attribute)


def _leaves_after(step: Step, explorer: api.Explorer) -> int:
    assert step.node is not None
    tree = explorer.tree
    node, leaves = tree.checked(step.node), tree.leaf_count
    below = sum(bool(tree.is_leaf[each] and tree.n[each]) for each in tree.walk(node))
    if step.on is None:
        return leaves - below + 1
    branches = max(
        (len(each.branches) for each in explorer.candidates(node) if each.attribute == step.on), default=2
    )
    return leaves + max(branches - below, 0)
