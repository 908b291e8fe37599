"""The rows that trees start from: all of a table, or its folds for cross-validation."""

from collections.abc import Sequence

import numpy as np
from sqlglot import exp

from ..model.predicates import double_sql
from ..model.target import Target
from ..sql_builder import fill, relation
from .counter import LevelCounter
from .packing import Packing, number_column


def _starting_weight(spread: bool) -> list[exp.Expr]:
    return [exp.alias_(double_sql(1), "weight")] if spread else []


def keep_encoded(packing: Packing) -> exp.Expr:
    """The encoded rows of a table that is not stored in the run file."""
    numbers = packing.numbers([column.value for column in packing.features])
    return packing.table.engine.keep("encode rows", packing.encode(numbers))


def count_all(
    packing: Packing, target: Target, encoded_rows: exp.Expr, *, spread: bool, purpose: str = ""
) -> LevelCounter:
    attributes, weight = packing.attribute_columns(), _starting_weight(spread)
    rows = fill("count/root", attributes=attributes, weight=weight, encoded_rows=encoded_rows)
    return LevelCounter(packing, target, rows, 1, spread=spread, purpose=purpose)


class Folds:
    """A table's rows, dealt into stratified folds. The engine holds them until it is closed."""

    def __init__(self, packing: Packing, count: int) -> None:
        self.count, self._packing, self._engine = count, packing, packing.table.engine
        # Held-out rows are scored by their values, which ride along under names that can't clash with ours.
        # Numbers are there already, and PostgreSQL has room for only 1,664 columns.
        self._scored, values = {}, []
        for i, column in enumerate((*packing.features, packing.table.target)):
            if column.kind == "numeric":
                self._scored[number_column(i).name] = column
            else:
                self._scored[f"value_{i}"] = column
                values.append(exp.alias_(column.value, f"value_{i}"))
        encoded = packing.encode([*packing.numbers([column.value for column in packing.features]), *values])
        ordered = [exp.Ordered(this=column, nulls_first=True) for column in packing.attribute_columns()]
        query = fill("count/folds", folds=exp.convert(count), attributes=ordered, encoded_rows=encoded)
        self._rows = self._engine.keep("deal folds", query)

    def count_without(self, target: Target, held_out: Sequence[int | None], *, spread: bool) -> LevelCounter:
        """A counter with a root for each fold, of all rows but that fold's. None holds nothing out."""
        pairs = [
            (node, fold) for node, own in enumerate(held_out) for fold in range(self.count) if fold != own
        ]
        node, fold = np.array(pairs, np.int32).T.copy()
        rows = fill(
            "count/fold_roots",
            attributes=self._packing.attribute_columns(),
            weight=_starting_weight(spread),
            folded_rows=self._rows,
            roots=self._engine.lookup({"node": node, "fold": fold}),
        )
        return LevelCounter(self._packing, target, rows, len(held_out), spread=spread)

    def held_out(self, fold: int) -> exp.Select:
        named = [exp.column(name).as_(column.name, quoted=True) for name, column in self._scored.items()]
        return exp.select(*named).from_(relation(self._rows)).where(exp.column("fold").eq(fold))
