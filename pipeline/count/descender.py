"""Taking rows from level to level, with no more columns than the splits need.

Copying numbers is most of a level's cost. So a number that has bins is left behind at the root, and is
fetched only when a threshold falls inside a bin.
"""

from collections.abc import Iterable, Sequence

from sqlglot import exp

from ..base.sql_builder import Filling, fill
from ..model.arrays import Floats, Ints
from ..model.split import CodeLookup
from .amounts import Amounts
from .packing import Packing
from .routes import Step, step_down

_MOST_STEPS_IN_A_STATEMENT = 8


class Descender:
    """Holds the relations of the current level, and releases them when it keeps the next."""

    def __init__(self, packing: Packing, root_rows: exp.Select, amounts: Amounts, *, spread: bool) -> None:
        self._packing, self._engine, self._root_rows = packing, packing.table.engine, root_rows
        self._amounts, self._spread = amounts, spread
        # The numeric attributes whose values the rows hold. An engine that copies no rows has them all.
        self._by_value = [
            each for each in packing.numeric if each not in packing.bins or not self._engine.holds_rows
        ]
        self._steps_taken: list[Step] = []
        self._held: list[exp.Expr] = []

    @property
    def columns(self) -> list[exp.Expr]:
        """The attributes' columns in the level's rows."""
        return self._packing.attribute_columns(self._by_value)

    def fetched(self, attributes: Iterable[int], purpose: str) -> exp.Expr | None:
        """The level's rows again, now with these attributes' values, or None if they have them already."""
        if not (lacking := [each for each in attributes if each not in self._by_value]):
            return None
        self._by_value += lacking
        rows = None  # The root's own rows have every value, so only a lower level is built again.
        for first in range(0, len(self._steps_taken), _MOST_STEPS_IN_A_STATEMENT):
            steps = self._steps_taken[first : first + _MOST_STEPS_IN_A_STATEMENT]
            rows = self._kept_below(rows or self._root_rows, steps, purpose)
        return rows

    def step(self, lookup: CodeLookup, share: Floats, node_number: Ints, child_number: Ints) -> Step:
        """The step to the children that have a number in SQL."""
        shares = share if self._spread else None
        return step_down(self._packing, lookup, self._by_value, node_number, child_number, shares)

    def descend(self, rows: exp.Expr, step: Step, purpose: str) -> exp.Expr:
        """The next level's rows."""
        if len(self._by_value) < len(self._packing.numeric):
            self._steps_taken.append(step)
        return self._kept_below(rows, [step], purpose)

    def _kept_below(self, rows: exp.Expr, steps: Sequence[Step], purpose: str) -> exp.Expr:
        tables: list[exp.Expr] = []
        for step in steps:
            query, joined_to = self.rows_below(rows, step, self.columns)
            rows, tables = query, tables + joined_to
        kept = self._engine.keep(purpose, query)
        self.release()
        self._held = [kept, *tables]
        return kept

    def rows_below(
        self, rows: exp.Expr, step: Step, attributes: Sequence[exp.Expr]
    ) -> tuple[exp.Select, list[exp.Expr]]:
        """The query for the rows one step down, and the tables that it joins."""
        amounts = self._amounts.below(exp.column("share", table="routes"))
        shared: dict[str, Filling] = {"attributes": attributes, "amounts": amounts, "level_rows": rows}
        if (item := self._engine.list_item) and not self._spread:
            return fill("count/descend_by_lists", child=step.child_by_lists(item), **shared), []
        tables = splits, routes = [self._engine.lookup(step.splits), self._engine.lookup(step.routes)]
        return fill("count/descend", splits=splits, routes=routes, answer=step.answer, **shared), tables

    def hold(self, relation: exp.Expr) -> exp.Expr:
        """Release a relation together with the current level."""
        self._held.append(relation)
        return relation

    def release(self) -> None:
        while self._held:
            self._engine.release(self._held.pop(0))
