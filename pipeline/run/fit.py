"""`fit`: grow and prune, in memory, the tree of all rows and beside it the trees of a cross-validation."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from sqlglot import exp

from ..base.errors import speaking
from ..base.messages import _
from ..base.text import Progress
from ..count import contrasts
from ..count.roots import Folds
from ..learn.candidates import Candidates
from ..learn.checks import check_roots
from ..learn.grow import grow
from ..learn.levels import Grown, Level
from ..learn.methods.id3 import ChosenSplits, Id3
from ..learn.plan import Plan
from ..learn.prune import ccp, prune
from ..learn.prune.rule import Decisions, Evidence
from ..learn.steer import check_followed
from ..load.table import Table
from ..model.arrays import Floats
from ..model.comparison import ComparedMeans, Comparison
from ..model.design_effects import DesignEffects
from ..model.settings import Settings
from ..model.tree import Tree
from ..score.judge import counted_at_nodes, design_effects_of_splits, judge
from ..score.questions import Questions
from ..score.scoring import node_sql
from ..store.step_tables import StepTables
from .prepare import Dataset

# Rows with missing values multiply by about this much on their way down a tree under `spread`.
_GROWTH_OF_SPREAD_ROWS = 20


class Learned(NamedTuple):
    grown: Grown
    tree: Tree
    decisions: dict[str, Decisions]
    unlimited: Tree  # as it was before --max-leaves


@dataclass(frozen=True, kw_only=True)
class Fit:
    dataset: Dataset
    settings: Settings  # with α, if that was chosen here
    method: Id3
    whole: Learned  # from all the training rows
    steps: StepTables  # the arithmetic of its nodes
    folds: Folds | None
    without_each_fold: Sequence[Learned]
    seconds: float

    @property
    def tree(self) -> Tree:
        return self.whole.tree


def fit(dataset: Dataset, settings: Settings, plan: Plan | None, progress: Progress) -> Fit:
    started = time.perf_counter()
    with speaking(dataset.lang):
        folds = Folds(dataset.packing, settings.folds) if settings.folds else None
        method, steps = dataset.method(settings), StepTables(dataset.local, dataset.table, dataset.target)
        grown = list(_grow(dataset, method, folds, plan, steps, progress))
        check_roots([each.tree.rows[0] for each in grown], dataset.table.cases)
        target = dataset.target.with_positive(grown[0].tree.sums)
        grown = [each._replace(tree=replace(each.tree, target=target).narrowed()) for each in grown]
        rows = [None, *(folds.without(fold) for fold in range(settings.folds) if folds)]
        if settings.prune == "ccp" and settings.alpha is None:
            chosen_on = "validation" if "validation" in dataset.held_out else "cv"
            settings = replace(
                settings, alpha=_best_alpha(dataset, method, grown, rows, folds), alpha_chosen_on=chosen_on
            )
        whole, *others = map(partial(pruned, dataset, settings), grown, rows)
    return Fit(
        dataset=dataset,
        settings=settings,
        method=method,
        whole=whole,
        steps=steps,
        folds=folds,
        without_each_fold=others,
        seconds=time.perf_counter() - started,
    )


def _grow(
    dataset: Dataset,
    method: Id3,
    folds: Folds | None,
    plan: Plan | None,
    steps: StepTables,
    progress: Progress,
) -> Iterator[Grown]:
    """The tree of all rows, and then the tree without each fold. Several grow side by side."""
    settings, target = method.settings, dataset.target

    def observe(candidates: Candidates, choice: ChosenSplits, *, has_whole_tree: bool) -> None:
        nodes = candidates.nodes
        step = _(
            "Growing: depth {depth}, {nodes:,} open nodes, {rows:,.0f} rows",
            depth=nodes.depth,
            nodes=len(nodes.tree),
            rows=target.rows(nodes.sums).sum(),
        )
        progress(step.say(dataset.lang))
        if has_whole_tree:
            check_followed(candidates, choice)
            steps.add(candidates, choice, method)

    left_out = [None, *range(settings.folds)]
    at_once = dataset.options.tuning.most_counts_side_by_side // (dataset.table.row_count * target.width)
    if method.has_fractions(depth=1) and settings.spreads:
        at_once //= _GROWTH_OF_SPREAD_ROWS
    for start in range(0, len(left_out), at_once := max(at_once, 1)):
        # A method remembers its roots' counts, so later trees need one of their own.
        own = dataset.method(settings) if start else method
        some = left_out[start : start + at_once]
        with (
            folds.count_without(some, spread=settings.spreads)
            if folds
            else dataset.counter(settings) as counter
        ):
            roots = Level.of_roots(counter.totals(), own, plan)
            yield from grow(roots, counter, own, partial(observe, has_whole_tree=not start))


def pruned(dataset: Dataset, settings: Settings, grown: Grown, rows: exp.Select | None = None) -> Learned:
    """`rows` are those that the tree grew from, if they are not all the training rows."""
    evidence = _evidence(dataset, settings, grown, rows)
    rules = [rule for rule in (*dataset.method(settings).always_prunes_by, settings.prune) if rule != "none"]
    unlimited, decisions = prune(grown.tree, rules, evidence)
    if settings.max_leaves and dataset.options.max_leaves is None:
        # A limit that the user did not give leaves room for the splits that they did.
        added = np.count_nonzero(grown.is_planned[grown.tree.parent[1:]] & (grown.tree.n[1:] > 0))
        room = int(added - np.count_nonzero(grown.is_planned & grown.tree.is_split))
        settings = replace(settings, max_leaves=settings.max_leaves + room)
    if settings.max_leaves is None or unlimited.leaf_count <= settings.max_leaves:
        return Learned(grown, unlimited, decisions, unlimited)
    tree, limiting = prune(unlimited, ["max-leaves"], evidence._replace(settings=settings))
    return Learned(grown, tree, decisions | limiting, unlimited)


def _evidence(dataset: Dataset, settings: Settings, grown: Grown, rows: exp.Select | None) -> Evidence:
    def validation_sums(tree: Tree) -> Floats:
        return counted_at_nodes(tree, dataset.held_out["validation"], "validation ")

    def design_effects(tree: Tree) -> DesignEffects:
        if isinstance(tree.target, Comparison):
            return design_effects_of_comparison(tree, dataset.table)
        return design_effects_of_splits(tree, dataset.table, rows)

    return Evidence(settings, grown.is_planned, grown.bits, validation_sums, design_effects)


def design_effects_of_comparison(tree: Tree, table: Table) -> DesignEffects:
    if table.entity is None or not isinstance(tree.target, ComparedMeans):
        return DesignEffects.of_independent_rows(tree)
    return contrasts.of_tree(tree, table, node_sql(Questions(tree, table.engine.dialect)))


def _best_alpha(
    dataset: Dataset,
    method: Id3,
    grown: Sequence[Grown],
    rows: Sequence[exp.Select | None],
    folds: Folds | None,
) -> float:
    """The α of `ccp` that does best on the validation rows if there are some, and otherwise on the folds."""
    evidence = list(map(partial(_evidence, dataset, method.settings), grown, rows))
    trees = [
        prune(each.tree, method.always_prunes_by, own)[0] for each, own in zip(grown, evidence, strict=True)
    ]
    steps = list(map(ccp.weakest_links, trees, evidence))
    if "validation" in dataset.held_out:
        return ccp.best_alpha(steps[0], [(trees[0], steps[0], evidence[0].validation_sums(trees[0]))])
    assert folds is not None
    trials = []
    for fold, (tree, own) in enumerate(zip(trees[1:], steps[1:], strict=True)):
        judged = judge(tree, dataset.table, f"choose alpha: fold {fold}", folds.held_out(fold))
        trials.append((tree, own, judged.sums_at_nodes(tree)))
    return ccp.best_alpha(steps[0], trials)
