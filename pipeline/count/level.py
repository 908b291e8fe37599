"""The rows of one level, and the parts of them that a GROUP BY reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from sqlglot import exp

from ..base.sql_builder import fill
from .results import Tally
from .siblings import Siblings
from .statements import Counted, GroupBy, Statements


@dataclass(frozen=True)
class LevelRows:
    statements: Statements
    name: str  # as it appears in the run file's `queries`
    rows: exp.Expr
    siblings: Siblings
    # About how many rows there are, and how many of them are at the nodes that are counted.
    size: float
    counted_size: float
    # Each attribute's latest tally, kept for the next level to subtract from. Until this level has counted
    # an attribute, its entry is the level above's. None if this tree never subtracts.
    tallies: dict[int, Tally] | None
    # Set where a `TreeCase` finds the nodes: `rows` plus the finished rows, whose node is NULL. Each filter
    # works the CASE out again, so `smaller_children` filters these once instead of filtering `rows`.
    with_finished: exp.Expr | None = None

    @property
    def nodes(self) -> int:
        """How many nodes are open. SQL may have more, since it also counts some leaves."""
        return len(self.siblings.sql_number)

    def step(self, action: str) -> str:
        return f"{self.name}: {action}"

    def at(self, nodes: range, columns: Sequence[exp.Expr], size: float) -> Self:
        """Some of the nodes, as a level of their own."""
        first, after = exp.convert(nodes.start), exp.convert(nodes.stop)
        columns = [*columns, *self.statements.amounts.columns]
        rows = fill("count/some_nodes", columns=columns, level_rows=self.rows, first=first, after=after)
        siblings = Siblings.of_roots(len(nodes))
        return replace(self, rows=rows, with_finished=None, siblings=siblings, size=size, counted_size=size)

    @property
    def whole(self) -> Counted:
        return Counted(self.rows, len(self.siblings.learners_number), self.size)

    def smaller_children(self, columns: Sequence[exp.Expr]) -> Counted:
        """The rows that need counting: the smaller children's, or all if no node is found by subtraction."""
        if not self.siblings.subtracts:
            return self.whole
        rows = fill(
            "count/smaller_children",
            columns=[*columns, *self.statements.amounts.columns],
            level_rows=self.with_finished or self.rows,
            counted=exp.convert(self.siblings.counted),
        )
        return Counted(rows, self.siblings.counted, self.counted_size)

    def group_by(self, key: exp.Expr, values: float) -> GroupBy:
        """A GROUP BY of the smaller children on a key that has about so many distinct values."""
        return GroupBy(key, min(values * self.siblings.counted, self.counted_size))

    def completed(self, attribute: int, counted: Tally, size: int) -> Tally:
        """An attribute's tally at all the learner's nodes, given the tally of the counted nodes."""
        if self.tallies is None:
            return counted
        if self.siblings.subtracts:
            counted = counted.completed(self.siblings, self.tallies[attribute], size, self.statements.target)
        self.tallies[attribute] = counted
        return counted
