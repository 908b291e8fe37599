"""The rows that trees start from: all of a table, or its folds for cross-validation."""

from collections.abc import Sequence

import numpy as np
from sqlglot import exp

from ..conditions import double_sql
from ..sql_builder import fill, relation
from .counter import LevelCounter
from .layout import Layout, number_column


def _starting_weight(spread: bool) -> list[exp.Expr]:
    return [exp.alias_(double_sql(1), "weight")] if spread else []


def keep_encoded(layout: Layout) -> exp.Expr:
    """The encoded rows of a table that is not stored in the run file."""
    numbers = layout.numbers([column.value for column in layout.features])
    return layout.table.engine.keep("encode rows", layout.encode(numbers))


def count_all(layout: Layout, encoded_rows: exp.Expr, *, spread: bool, purpose: str = "") -> LevelCounter:
    attributes, weight = layout.attribute_columns(), _starting_weight(spread)
    rows = fill("count/root", attributes=attributes, weight=weight, encoded_rows=encoded_rows)
    return LevelCounter(layout, rows, 1, spread=spread, purpose=purpose)


class Folds:
    """A table's rows, dealt into stratified folds. The engine holds them until it is closed."""

    def __init__(self, layout: Layout, count: int) -> None:
        self.count, self._layout, self._engine = count, layout, layout.table.engine
        # Held-out rows are scored by their values, which ride along under names that can't clash with ours.
        # Numbers are there already, and PostgreSQL has room for only 1,664 columns.
        self._scored, values = {}, []
        for i, column in enumerate((*layout.features, layout.table.target)):
            if column.kind == "numeric":
                self._scored[number_column(i).name] = column
            else:
                self._scored[f"value_{i}"] = column
                values.append(exp.alias_(column.value, f"value_{i}"))
        encoded = layout.encode([*layout.numbers([column.value for column in layout.features]), *values])
        ordered = [exp.Ordered(this=column, nulls_first=True) for column in layout.attribute_columns()]
        query = fill("count/folds", folds=exp.convert(count), attributes=ordered, encoded_rows=encoded)
        self._rows = self._engine.keep("deal folds", query)

    def count_without(self, held_out: Sequence[int | None], *, spread: bool) -> LevelCounter:
        """A counter with a root for each fold, of all rows but that fold's. None holds nothing out."""
        pairs = [
            (node, fold) for node, own in enumerate(held_out) for fold in range(self.count) if fold != own
        ]
        node, fold = np.array(pairs, np.int32).T.copy()
        rows = fill(
            "count/fold_roots",
            attributes=self._layout.attribute_columns(),
            weight=_starting_weight(spread),
            folded_rows=self._rows,
            roots=self._engine.lookup({"node": node, "fold": fold}),
        )
        return LevelCounter(self._layout, rows, len(held_out), spread=spread)

    def held_out(self, fold: int) -> exp.Select:
        named = [exp.column(name).as_(column.name, quoted=True) for name, column in self._scored.items()]
        return exp.select(*named).from_(relation(self._rows)).where(exp.column("fold").eq(fold))
