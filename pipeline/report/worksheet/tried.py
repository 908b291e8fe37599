"""What a small node chose an attribute's split from: each threshold, or each way to part the values."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...base.messages import Message, _
from ...base.text import count, measured
from ...learn.methods import METHODS
from ...model.attribute import LEFT, MISSING
from ...model.words import value_words
from ...store.run_file import RunFile
from ..node_steps import Candidate, NodeSteps
from ..wording import Deferred, Words, rounded
from .quantities import ERROR, GINI, Impurity
from .variance import VARIANCE


class Tried(NamedTuple):
    """A row has two cells that say which split it is, and then its scores."""

    title: Message
    remark: Message
    summary: Message  # says how many there are
    view: str  # the table of the run file that lists them
    headings: tuple[Message, ...]
    rows: Sequence[tuple[Words, ...]]
    cells: Sequence[tuple[Words | float, ...]]  # `rows` with numbers kept as numbers, for a spreadsheet
    taken: int | None  # the row of the split that was taken
    notes: Sequence[Message] = ()


def tried(run: RunFile, steps: NodeSteps, candidate: Candidate, impurity: Impurity) -> Tried | None:
    """The splits that were tried. None if none is stored, or there was only one way to part the values."""
    if candidate.thresholds:
        listed, falls = _thresholds(run, candidate), [each.gain for each in candidate.thresholds]
    elif len(candidate.partitions) > 1:
        listed, falls = _partitions(candidate), [each.gain for each in candidate.partitions]
    else:
        return None
    headings, columns = [impurity.fall.heading], [falls]
    # The run file holds the falls. Textbooks compare what is left: the Gini index, the error, or Σ (y − ȳ)².
    if impurity in (GINI, ERROR):
        headings, columns = [impurity.after.heading], [left_by_each(candidate, impurity)]
    elif impurity is VARIANCE:
        before = candidate.known_share * candidate.known_variance
        headings.append(_("Squared error"))
        # If the fall is nearly all of the variance, subtracting it leaves only rounding error.
        least = candidate.known_share * candidate.conditional_variance
        columns.append(
            [steps.n * (before - fall if before - fall > 1e-12 * before else least) for fall in falls]
        )
    scores, written = list(zip(*columns, strict=True)), measured if impurity is VARIANCE else rounded
    return listed._replace(
        headings=(*listed.headings, *headings),
        rows=[(*row, *map(written, own)) for row, own in zip(listed.rows, scores, strict=True)],
        cells=[(*row, *own) for row, own in zip(listed.cells, scores, strict=True)],
    )


def left_by_each(candidate: Candidate, impurity: Impurity) -> list[float]:
    """The Gini index or the error that each listed threshold, or else each partition, leaves."""
    if candidate.thresholds:
        before = candidate.known_gini if impurity is GINI else candidate.known_error
        return [before - each.gain / candidate.known_share for each in candidate.thresholds]
    return [each.gini if impurity is GINI else each.error for each in candidate.partitions]


def _thresholds(run: RunFile, candidate: Candidate) -> Tried:
    listed = candidate.thresholds
    why_moved = METHODS[run.record.settings.method].why_threshold_moved(str(candidate.threshold_text))
    # A threshold that the method moved matches none listed, so it is found by its rows.
    taken = (
        place
        for place, each in enumerate(listed)
        if each.threshold == candidate.threshold
        or (why_moved and math.isclose(each.n_left, candidate.branches[0].n))
    )
    return Tried(
        _("Candidate thresholds of {name}", name=candidate.attribute.name),
        _("midpoints of neighbouring values"),
        _("The {n} thresholds that were tried", n=len(listed)),
        "thresholds",
        (_("Threshold"), _("Weight <=") if run.tree.target.is_weighted else _("Rows <=")),
        [(each.text, count(each.n_left)) for each in listed],
        [(each.threshold, each.n_left) for each in listed],
        next(taken, None),
        [why_moved] if why_moved else [],
    )


def _partitions(candidate: Candidate) -> Tried:
    def words(codes: frozenset[int]) -> Message:
        return Deferred.of(value_words, candidate.attribute, candidate.condition_of(codes), may_negate=False)

    sides = [(words(each.left), words(each.right)) for each in candidate.partitions]
    left = {code for code, side in candidate.members if side == LEFT}
    if candidate.attribute.is_ordered:
        left.discard(MISSING)
    return Tried(
        _("Ways to part the values of {name}", name=candidate.attribute.name),
        _("into two sets"),
        _("The {n} ways to part the values in two", n=len(sides)),
        "partitions",
        (_("One side"), _("The other")),
        sides,
        sides,
        next((place for place, each in enumerate(candidate.partitions) if each.left == left), None),
    )
