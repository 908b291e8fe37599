"""A node's worked steps, built from the stored figures. The terminal, the page and the workbook draw it."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from ...messages import Message, _, plural
from ...store.run_file import RunFile
from ...text import count
from ..overview import has_few_rows
from ..steps import Branch, Candidate, NodeSteps
from ..wording import largest, measured
from . import quantities
from .branches import MERGED
from .formula import Figure
from .sections import Plan, plan
from .tables import Subset, Working
from .variance import MEAN
from .verdict import verdict


class Thresholds(NamedTuple):
    """The thresholds that a small node tried for one attribute."""

    headings: tuple[Message, ...]
    rows: Sequence[tuple[str, ...]]
    taken: int | None  # the place of its row
    notes: list[Message]
    squared_errors: Sequence[float] = ()  # for a numeric target


class Worksheet:
    def __init__(
        self,
        run: RunFile,
        steps: NodeSteps,
        *,
        branches: Callable[[Candidate], Sequence[Branch]] = lambda candidate: candidate.branches,
        every_class: bool = False,
        most_classes: int | None = None,
    ) -> None:
        """It lists the `branches` of each candidate, and counts the node's classes, or else `every_class`.

        Past `most_classes`, the rarest share a column.
        """
        self.run, self.steps, self._branches, self._most_classes = run, steps, branches, most_classes
        self.classes = [label for label, n in enumerate(steps.counts) if n or every_class]
        tree, whole = run.tree, Branch(MERGED, "", steps.n, steps.counts, steps.entropy, None, None)
        if not tree.target.has_classes:
            whole = whole._replace(mean=float(tree.prediction[steps.node]), variance=steps.variance)
        self.node = Subset(whole._replace(rows=float(tree.rows[steps.node])), self.classes)
        self.spreads = any(each.is_spread for candidate in steps.candidates for each in branches(candidate))

    @cached_property
    def plan(self) -> Plan:
        shown = self.classes
        if self._most_classes and len(shown) > self._most_classes:
            shown = largest(self.steps.counts, self._most_classes)
        columns = [quantities.class_count(label, self.run.tree.labels[label]) for label in shown]
        if len(shown) < len(self.classes):
            columns.append(quantities.other_classes([label for label in self.classes if label not in shown]))
        is_charged = any(candidate.threshold_cost is not None for candidate in self.steps.candidates)
        return plan(
            self.run.settings["criterion"],
            columns,
            spreads=self.spreads,
            is_charged=is_charged,
            is_weighted=self.run.tree.target.is_weighted,
        )

    @property
    def impurity(self) -> tuple[str, Figure]:
        """The node's own, with its symbol."""
        quantity = self.plan.impurity.of_subset
        return quantity.symbol.format("D"), self.node[quantity]

    @property
    def mean(self) -> Figure | None:
        """The node's own, if the target is a number."""
        return None if self.run.tree.target.has_classes else self.node[MEAN]

    @property
    def values_table(self) -> str:
        """The run file's table of step 2, for the values that there is no room for."""
        return "label_counts" if self.run.tree.target.has_classes else "means"

    @property
    def members(self) -> Message | None:
        """The node's rows by number, in a small table."""
        numbers = self.steps.row_numbers
        return plural("row {numbers}", "rows {numbers}", n=len(numbers), numbers=numbers) if numbers else None

    @cached_property
    def ranked(self) -> list[Working]:
        """The winner first."""
        candidates = self.steps.ranked(self.run.settings["criterion"])
        return [Working(each, self.node, self._branches, spreads=self.spreads) for each in candidates]

    def best(self, most: int) -> list[Working]:
        """A hand calculation takes them in column order; a large table's reader wants the best first."""
        best = self.ranked[:most]
        if has_few_rows(self.run):
            best.sort(key=lambda working: self.steps.candidates.index(working.candidate))
        return best

    @property
    def verdict(self) -> list[Message]:
        return verdict(self.run, self.steps)

    def thresholds(self, candidate: Candidate) -> Thresholds:
        tried, notes = candidate.thresholds, []
        if self.run.settings["method"] == "c45":
            notes.append(
                _(
                    "C4.5 takes the best with enough rows on each side, and lowers it to a value in "
                    "the data: {threshold}.",
                    threshold=candidate.threshold_text,
                )
            )
        # C4.5 moves the threshold that it takes, so that one is known by its rows.
        taken = (
            place for place, each in enumerate(tried) if math.isclose(each.n_left, candidate.branches[0].n)
        )
        target, written = self.run.tree.target, self.plan.scores[0].written
        headings = [
            _("Threshold"),
            _("Weight <=") if target.is_weighted else _("Rows <="),
            self.plan.threshold_score,
        ]
        rows = [(each.text, count(each.n_left), written(each.gain)) for each in tried]
        if target.has_classes:
            return Thresholds(tuple(headings), rows, next(taken, None), notes)
        # Textbooks compare the thresholds by Σ (y − ȳ)² on the two sides together.
        before = candidate.known_share * candidate.known_variance
        errors = [self.steps.n * max(before - each.gain, 0) for each in tried]
        errors = [error * (error > 1e-12 * self.steps.n * before) for error in errors]
        texts = [(*row, measured(error)) for row, error in zip(rows, errors, strict=True)]
        return Thresholds((*headings, _("Squared error")), texts, next(taken, None), notes, errors)

    @staticmethod
    def caveats(workings: Sequence[Working]) -> list[Message]:
        """What a reader of these candidates' figures should know."""
        names = [each.candidate.attribute.name for each in workings if not each.candidate.threshold_is_best]
        if not names:
            return []
        return [
            _(
                "{names}: No threshold of this attribute could beat the winner, so its search stopped early: "
                "its own best threshold may score a little better than the one shown.",
                names=names,
            )
        ]
