"""A node's worked steps, built from the stored figures. The terminal, the page and the workbook draw it."""

from collections.abc import Callable, Sequence
from functools import cached_property

from ...base.messages import Message, _, plural
from ...store.run_file import RunFile
from ..kinds import view_of
from ..kinds.comparisons import ComparisonView
from ..node_steps import Branch, Candidate, NodeSteps
from ..overview import has_few_rows
from ..wording import largest
from . import comparison, quantities
from .branches import MERGED
from .formula import Figure
from .sections import Procedure, procedure
from .tables import Subset, Working
from .tried import Tried, tried
from .variance import MEAN
from .verdict import verdict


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
        self._view = view = view_of(tree)
        if isinstance(view, ComparisonView):
            whole = whole._replace(figures=comparison.whole_node(view, steps.node))
            # Several branches have no one standard error, so none is merged.
            self._branches = lambda candidate: candidate.branches
        elif tree.target.has_classes:
            sums = tree.sums[:, [steps.node]]
            gini = tree.target.impurity(sums, "gini")[0] if steps.n else 0
            whole = whole._replace(gini=float(gini), error=float(tree.target.impurity(sums, "error")[0]))
        else:
            whole = whole._replace(mean=float(tree.prediction[steps.node]), variance=steps.variance)
        self.node = Subset(whole._replace(rows=float(tree.rows[steps.node])), self.classes)
        self.spreads = any(each.is_spread for candidate in steps.candidates for each in branches(candidate))

    @cached_property
    def procedure(self) -> Procedure:
        if isinstance(self._view, ComparisonView):
            return comparison.procedure(self._view, self.steps)
        shown = self.classes
        if self._most_classes and len(shown) > self._most_classes:
            shown = largest(self.steps.counts, self._most_classes)
        columns = [quantities.class_count(label, self.run.tree.labels[label]) for label in shown]
        if len(shown) < len(self.classes):
            columns.append(quantities.other_classes([label for label in self.classes if label not in shown]))
        is_charged = any(candidate.threshold_cost is not None for candidate in self.steps.candidates)
        return procedure(
            self.run.record.settings.criterion,
            columns,
            spreads=self.spreads,
            is_charged=is_charged,
            cost_decides=self.steps.cost_decides(self.run.record.settings.criterion),
            is_weighted=self.run.tree.target.is_weighted,
        )

    @property
    def impurity(self) -> tuple[str, Figure]:
        """The symbol and the figure of the whole node's impurity."""
        quantity = self.procedure.impurity.of_subset
        return quantity.symbol.format("D"), self.node[quantity]

    @property
    def equations(self) -> list[tuple[str, Figure]]:
        """The whole node's figures, each with its symbol."""
        if not self.steps.n:
            return []
        if isinstance(self._view, ComparisonView):
            return comparison.equations(self.run, self.steps.node, self.node, self.procedure.of_node)
        return (
            [self.impurity] if self.run.tree.target.has_classes else [("ȳ", self.node[MEAN]), self.impurity]
        )

    @property
    def legend(self) -> Message | None:
        """A comparison's symbols are in no textbook, so they are explained."""
        return comparison.legend(self._view) if isinstance(self._view, ComparisonView) else None

    @property
    def values_table(self) -> str:
        """The run file's table of step 2, for the values that there is no room for."""
        return self._view.values_table

    @property
    def members(self) -> Message | None:
        """The node's rows by number, in a small table."""
        numbers = self.steps.row_numbers
        return plural("row {numbers}", "rows {numbers}", n=len(numbers), numbers=numbers) if numbers else None

    @cached_property
    def ranked(self) -> list[Working]:
        """Each candidate's calculation, the winner first."""
        candidates = self.steps.ranked(self.run.record.settings.criterion)
        return [Working(each, self.node, self._branches, spreads=self.spreads) for each in candidates]

    def best(self, most: int) -> list[Working]:
        """The best `most` candidates: in column order for a hand calculation, and otherwise best first."""
        best = self.ranked[:most]
        if has_few_rows(self.run):
            best.sort(key=lambda working: self.steps.candidates.index(working.candidate))
        return best

    @property
    def verdict(self) -> list[Message]:
        return verdict(self.run, self.steps)

    def tried(self, candidate: Candidate) -> Tried | None:
        impurity = self.procedure.measure
        return tried(self.run, self.steps, candidate, impurity) if impurity else None

    @staticmethod
    def caveats(workings: Sequence[Working]) -> list[Message]:
        """What a reader of these candidates' figures should know."""
        names = [each.candidate.attribute.name for each in workings if not each.candidate.threshold_is_best]
        if not names:
            return []
        return [
            _(
                "{names}: In a table this large, thresholds are compared at the edges between bins. The "
                "figures are exact for the threshold shown, but one inside a bin may score a little better.",
                names=names,
            )
        ]
