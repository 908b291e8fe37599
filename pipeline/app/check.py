"""The Check screen: a student's own figures in a node's five steps, each ticked or with its slip named."""

import re
from pathlib import Path

from flask import Blueprint, abort, redirect, request, url_for
from markupsafe import Markup
from werkzeug import Response

from ..model.words import path_words
from ..report.page.steps import Steps
from ..report.picture.colours import Colours
from ..report.worksheet.tables import Working
from ..report.worksheet.text import cell_text, value_text
from ..study.attempt import Attempt, remark, rows_at
from ..study.form import CHOICE, Form
from ..study.marks import STATUSES
from ..study.paper import splitting_nodes
from ..study.problem import Problem
from . import runs, workspace
from .json_files import read_json, update_json, write_json
from .pages import language, page
from .work import Work

screen = Blueprint("check", __name__)

# A figure, the choice, or the box that shows one part's answers.
_FIELD = re.compile(r"q\d{1,5}|choice|show-\w{1,6}", re.ASCII)
_LONGEST_FIGURE = 60


@screen.get("/check/<work_id>")
def show(work_id: str) -> str:
    work, lang = runs.work_of(work_id), language()
    run = runs.run_of(work).file
    attempt = Attempt(Form(Problem(run, request.args.get("node", 0, type=int)), lang))
    problem, key = attempt.problem, attempt.key
    typed = read_json(_typed_file(work, key))
    steps = Steps(problem.sheet, Colours(run, list(run.tree.labels), run.tree), lang)

    def worked(working: Working) -> Markup:
        return Markup(steps.folded(working, is_open=True))

    return page(
        "check.html",
        work=work,
        attempt=attempt,
        key=key,
        typed=typed,
        marks=attempt.marks(typed),
        rows=rows_at(run, problem.node),
        nodes={node: path_words(run.tree, node, lang) for node in splitting_nodes(run)},
        worked=worked,
        remark=remark,
        cell_text=cell_text,
        value_text=value_text,
        CHOICE=CHOICE,
        STATUSES=STATUSES,
        longest=_LONGEST_FIGURE,
    )


@screen.post("/check/<work_id>/<key>")
def save(work_id: str, key: str) -> Response:
    path = _typed_file(runs.work_of(work_id), key)
    sent = {name: text[:_LONGEST_FIGURE] for name, text in request.form.items() if _FIELD.fullmatch(name)}
    if "clear" in request.form:
        write_json(path, {})
    else:
        update_json(path, sent)
    return redirect(url_for(".show", work_id=work_id, node=request.args.get("node", type=int)), 303)


def is_begun(work: Work) -> bool:
    """Whether a student has typed figures for it."""
    return any(map(read_json, _typed_folder(work).glob("*.json")))


def _typed_folder(work: Work) -> Path:
    """It is shared by all edits of a tree, since a node's questions depend only on its rows."""
    return workspace.runs_folder(work) / "typed"


def _typed_file(work: Work, key: str) -> Path:
    if not re.fullmatch("[0-9a-f]{12}", key):
        abort(404)
    return _typed_folder(work) / f"{key}.json"
