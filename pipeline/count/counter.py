"""The one counting path: GROUP BY over the rows of a level, then a subquery for the rows of the next."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from sqlglot import exp

from ..learn.counts import Branches, Cells, Routes
from ..sql_builder import fill
from ..tree import NO_SPLIT, Flags, Floats, Ints
from .bins import Bins, central_range
from .groups import Groups, with_bins_opened
from .layout import Field, Layout, fields_sql, number_column
from .splits import answer_sql, split_number_sql, splits_and_routes

# Up to this many rows, every numeric attribute is counted by value, and shows its own best threshold.
ROWS_COUNTED_BY_VALUE = 100_000
_FEWEST_VALUES_TO_BIN = 128
_MOST_GROUPS_IN_A_KEY = 1 << 18
_MOST_GROUPS_IN_A_STATEMENT = 4_000_000
_MOST_PARTS_IN_A_STATEMENT = 64
_WEIGHT = exp.column("weight")


class _Part(NamedTuple):
    """One GROUP BY of a statement."""

    value: exp.Expr
    rows: exp.Expr
    groups: float  # at most, for each node and class


class LevelCounter:
    """The learner's `RowCounter`. It starts at the given rows, which say which root each is at."""

    def __init__(
        self, layout: Layout, root_rows: exp.Expr, roots: int, *, spread: bool, purpose: str = ""
    ) -> None:
        self._layout, self._engine, self._spread, self._purpose = layout, layout.table.engine, spread, purpose
        self._rows, self._nodes, self._row_count = root_rows, roots, float(layout.table.row_count * roots)
        self._depth = 0
        self._held: list[exp.Expr] = []
        self._weight = [_WEIGHT] if spread else []
        self._amount = self._engine.precise_sum(_WEIGHT) if spread else exp.Count(this=exp.Star())
        self._ranges = {attribute: layout.features[attribute].finite_range for attribute in layout.numeric}
        self._bins: dict[int, Bins] = {}

    def classes(self) -> Floats:
        query = fill("count/classes", amount=self._amount, level_rows=self._rows)
        result = self._engine.arrays(self._step("count classes"), query)
        counts = np.zeros((self._layout.classes, self._nodes))
        counts[result["label"].astype(int), result["node"].astype(int)] = result["n"]
        return counts

    def categories(self) -> Iterator[Branches]:
        keys = self._keys()
        parts = []
        for fields in keys:
            key = self._engine.small_key(fields_sql(fields), 1 << sum(field.bits for field in fields))
            parts.append(_Part(key, self._rows, math.prod(field.size for field in fields)))
        for fields, groups in zip(keys, self._count("count categories", parts), strict=True):
            yield from groups.branches(fields)

    def _keys(self) -> list[list[Field]]:
        """Attributes that share a GROUP BY. Fewer scans are quicker, until the groups grow too many."""
        groups = min(max(self._row_count / 8, 4096), _MOST_GROUPS_IN_A_KEY)
        most_bits = min(math.log2(groups / (self._nodes * self._layout.classes)), 16)
        keys: list[list[Field]] = []
        for field in self._layout.fields.values():
            first = keys[-1][0] if keys else None
            if first and first.word == field.word and field.shift + field.bits - first.shift <= most_bits:
                keys[-1].append(field)
            else:
                keys.append([field])
        return keys

    def numbers(self, *, may_bin: bool) -> Iterator[tuple[int, Cells]]:
        features = self._layout.features
        values = {attribute: features[attribute].distinct_values or math.inf for attribute in self._ranges}
        most_bins = int(np.clip(4 * math.sqrt(self._row_count / self._nodes), 16, 2048))
        self._bins = {
            attribute: Bins.over(low, high, most_bins)
            for attribute, (low, high) in self._ranges.items()
            if may_bin
            and self._layout.table.row_count > ROWS_COUNTED_BY_VALUE
            and values[attribute] >= _FEWEST_VALUES_TO_BIN
        }
        by_value = [attribute for attribute in self._ranges if attribute not in self._bins]
        parts = [_Part(number_column(attribute), self._rows, values[attribute]) for attribute in by_value]
        for attribute, groups in zip(by_value, self._count("count numbers", parts), strict=True):
            yield attribute, groups.values()

        parts = [
            _Part(self._engine.small_key(self._bin_sql(attribute), bins.size), self._rows, bins.size)
            for attribute, bins in self._bins.items()
        ]
        for (attribute, bins), groups in zip(
            self._bins.items(), self._count("count bins", parts), strict=True
        ):
            yield attribute, groups.bins(bins)

    def _bin_sql(self, attribute: int) -> exp.Expr:
        may_be_missing = self._layout.features[attribute].missing > 0
        return self._bins[attribute].sql(number_column(attribute), may_be_missing=may_be_missing)

    def open_bins(self, bins: Mapping[int, tuple[Cells, Flags]]) -> Iterator[tuple[int, Cells]]:
        parts, lookups = [], []
        for attribute, (cells, wanted) in bins.items():
            if wanted.any():
                size = self._bins[attribute].size
                slot = cells.node[wanted] * size + self._bins[attribute].number_of(cells.high[wanted])
                lookups.append(self._engine.lookup({"slot": slot.astype(np.int32)}))
                rows = fill(
                    "count/inside_bins",
                    attribute=number_column(attribute),
                    weight=self._weight,
                    level_rows=self._rows,
                    bins=lookups[-1],
                    bin_count=exp.convert(size),
                    bin=self._bin_sql(attribute),
                )
                parts.append(
                    _Part(number_column(attribute), rows, cells.counts[:, wanted].sum() / self._nodes)
                )
        counted = self._count("count inside bins", parts)
        for attribute, (cells, wanted) in bins.items():
            if wanted.any():
                cells = with_bins_opened(cells, wanted, next(counted).values(), self._bins[attribute])
            if self._depth < 2:
                self._ranges[attribute] = central_range(cells, self._ranges[attribute])
            yield attribute, cells
        for lookup in lookups:
            self._engine.release(lookup)

    def distinct_values(self, attribute: Ints) -> Ints:
        node = np.flatnonzero(attribute != NO_SPLIT)
        splits = self._engine.lookup(
            {"node": node.astype(np.int32), "attribute": attribute[node].astype(np.int32)}
        )
        value = split_number_sql(sorted(set(attribute[node].tolist())))
        query = fill("count/distinct_values", value=value, level_rows=self._rows, splits=splits)
        result = self._engine.arrays(self._step("count thresholds"), query)
        self._engine.release(splits)
        distinct = np.zeros(self._nodes, int)
        distinct[result["node"].astype(int)] = result["n"]
        return distinct

    def descend(self, routes: Routes) -> None:
        splits, children = map(
            self._engine.lookup, splits_and_routes(self._layout, routes, spread=self._spread)
        )
        query = fill(
            "count/descend",
            attributes=self._layout.attribute_columns(),
            weight=[
                (weight * exp.column("share", table="routes")).as_(weight.name) for weight in self._weight
            ],
            level_rows=self._rows,
            splits=splits,
            routes=children,
            answer=answer_sql(self._layout, routes.attribute[routes.parent]),
        )
        self._depth += 1
        self._rows = self._engine.keep(self._step("filter rows"), query)
        self._nodes, self._row_count = len(routes.parent), routes.rows
        self._release()
        self._held = [self._rows, splits, children]

    def _count(self, step: str, parts: Sequence[_Part]) -> Iterator[Groups]:
        """The groups of each part, from as few statements as keep their results small."""
        self._engine.expect_rows(self._row_count)
        batch: list[_Part] = []
        groups = 0.0
        for place, part in enumerate(parts, 1):
            batch.append(part)
            groups += min(part.groups * self._nodes * self._layout.classes, self._row_count)
            if (
                place == len(parts)
                or groups > _MOST_GROUPS_IN_A_STATEMENT
                or len(batch) == _MOST_PARTS_IN_A_STATEMENT
            ):
                yield from self._count_together(step, batch)
                batch, groups = [], 0.0

    def _counts_sql(self, parts: Sequence[_Part]) -> exp.Query:
        in_turn = self._engine.each_in_turn([part.value for part in parts])
        if in_turn and len(parts) > 1 and all(part.rows is self._rows for part in parts):
            return fill(
                "count/label_counts_at_once",
                parts_and_values=in_turn,
                weight=self._weight,
                amount=self._amount,
                level_rows=self._rows,
            )
        queries = [
            fill(
                "count/label_counts",
                part=self._engine.small_key(exp.convert(number), len(parts)),
                value=part.value,
                weight=self._weight,
                amount=self._amount,
                level_rows=part.rows,
            )
            for number, part in enumerate(parts)
        ]
        return exp.union(*queries, distinct=False, copy=False) if len(queries) > 1 else queries[0]

    def _count_together(self, step: str, parts: Sequence[_Part]) -> Iterator[Groups]:
        result = self._engine.arrays(self._step(step), self._counts_sql(parts))
        order = np.argsort(result["part"].astype(np.uint8), kind="stable")
        sizes = np.bincount(result["part"].astype(int), minlength=len(parts))
        for own in np.split(order, np.cumsum(sizes)[:-1]):
            node, label = result["node"][own].astype(np.int64), result["label"][own].astype(np.int64)
            n = result["n"][own].astype(float)
            yield Groups(node, label, result["value"][own], n, self._layout.classes, self._nodes)

    def _step(self, action: str) -> str:
        return f"{self._purpose}level {self._depth}: {action}"

    def _release(self) -> None:
        while self._held:
            self._engine.release(self._held.pop(0))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        # After a failure the engine may be gone, and closing it frees everything.
        if error_type is None:
            self._release()
