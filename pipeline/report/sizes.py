"""Smaller trees: the best few leaves of a run, and what the `sizes` table says that they cost."""

from collections.abc import Callable
from typing import NamedTuple

from ..base.messages import Message, _, sentences
from ..learn.prune.max_leaves import best_subtree
from ..model.tree import Tree
from ..store.run_file import RunFile
from .kinds import prediction_view
from .overview import is_comparison, is_small

_LEAVES_AT_FIRST_SIGHT = 12


class BestLeaves(NamedTuple):
    tree: Tree
    leaves: int  # that have rows
    words: Message  # how many of the tree's leaves these are, and what cutting does to its score


class Curve(NamedTuple):
    """Accuracy, cost or R² by size, on one set of rows."""

    words: Message  # what it was measured on
    values: dict[int, float]  # by leaves, from few to many
    of_whole_tree: float
    written: Callable[[float], str]


def curves(run: RunFile) -> list[Curve]:
    """A curve for each set of rows, the most trustworthy set first."""
    if is_comparison(run):
        return []
    view = prediction_view(run.tree)
    rows = run.records("select * from sizes where metric = ? order by leaves", [view.score_metric])
    return [
        Curve(each.words, values, each.score, view.score_text)
        for each in view.qualities(run)
        if (
            values := {
                row["leaves"]: row["value"] for row in rows if row["evaluated_on"] == each.evaluated_on
            }
        )
    ]


def first_sight(run: RunFile) -> BestLeaves | None:
    """The leaves to show at first. None for a hand calculation, or if the root has too many branches."""
    # A comparison's chart has a row for every leaf, so its tree shows them all too.
    best = None if is_small(run) or is_comparison(run) else best_leaves(run, _LEAVES_AT_FIRST_SIGHT)
    return best if best and best.leaves > 1 else None


def best_leaves(run: RunFile, most: int) -> BestLeaves | None:
    """The best subtree of at most `most` leaves, or None if the whole tree is that small."""
    whole = run.tree.leaf_count
    if whole <= most:
        return None
    tree = best_subtree(run.tree, most, run.record.settings.criterion, run.is_planned)
    n = tree.leaf_count
    if whole == run.tree.is_leaf.sum():
        words = _("The tree is cut to its best {n:,} of {whole:,} leaves.", n=n, whole=whole)
    else:
        words = _(
            "The tree is cut to its best {n:,} of the {whole:,} leaves that have rows.", n=n, whole=whole
        )
    for curve in curves(run):
        # The subtree may have fewer than `most` leaves, so any stored size from `n` to `most` stands for it.
        if sizes := [leaves for leaves in curve.values if n <= leaves <= most]:
            part, uncut = map(curve.written, (curve.values[sizes[-1]], curve.of_whole_tree))
            cost = prediction_view(run.tree).cost_of_cutting(part, uncut, curve.words)
            return BestLeaves(tree, n, sentences(words, cost))
    return BestLeaves(tree, n, words)
