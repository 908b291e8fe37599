"""The one counting path: GROUP BY over the rows of a level, then a subquery for the rows of the next."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from sqlglot import exp

from ..engines.base import Arrays
from ..learn.counts import Cells, Descent
from ..model.arrays import Flags, Floats
from ..sql_builder import fill
from .bins import Bins, central_range
from .groups import Groups, joined, with_bins_opened
from .packing import BitField, Packing, fields_sql, number_column
from .routes import answer_sql, splits_and_routes

_FEWEST_VALUES_TO_BIN = 128
_MOST_GROUPS_IN_A_KEY = 1 << 18
_MOST_SUMS_FROM_A_STATEMENT = 4_000_000
_MOST_PARTS_IN_A_STATEMENT = 64


class _GroupBy(NamedTuple):
    """One part of a statement."""

    value: exp.Expr
    rows: exp.Expr
    values: float  # at most, at each node


class LevelCounter:
    """The learner's `RowCounter`. It starts at the given rows, which say which root each is at."""

    def __init__(
        self,
        packing: Packing,
        root_rows: exp.Expr,
        roots: int,
        *,
        spread: bool,
        purpose: str = "",
    ) -> None:
        self._packing, self._engine, self._target = packing, packing.table.engine, packing.target
        self._spread, self._purpose = spread, purpose
        self._rows, self._nodes, self._row_count = root_rows, roots, float(packing.table.row_count * roots)
        self._depth = 0
        self._held: list[exp.Expr] = []
        self._amounts = packing.amounts(spread=spread)
        self._ranges = {attribute: packing.features[attribute].finite_range for attribute in packing.numeric}
        self._bins: dict[int, Bins] = {}

    def totals(self) -> Floats:
        query = fill("count/classes", sums=self._amounts.sums, level_rows=self._rows)
        result = self._engine.arrays(self._step("count classes"), query)
        label, node = result["label"].astype(int), result["node"].astype(int)
        return self._target.add_up(label, self._sums_in(result), node, self._nodes)

    def count(self, *, may_bin: bool) -> Iterator[Cells]:
        yield from self._count_categories()
        self._bins = self._choose_bins() if may_bin else {}
        yield from self._count_numbers([each for each in self._ranges if each not in self._bins])
        parts = [
            _GroupBy(self._engine.small_key(self._bin_sql(attribute), bins.size), self._rows, bins.size)
            for attribute, bins in self._bins.items()
        ]
        for (attribute, bins), groups in zip(
            self._bins.items(), self._each("count bins", parts), strict=True
        ):
            yield groups.bins(attribute, bins)

    def _count_categories(self) -> Iterator[Cells]:
        keys, parts = self._keys(), []
        for fields in keys:
            key = self._engine.small_key(fields_sql(fields), 1 << sum(field.bits for field in fields))
            parts.append(_GroupBy(key, self._rows, math.prod(field.size for field in fields)))
        for places, groups in self._count("count categories", parts):
            own = zip(places, groups.each_part(len(places)), strict=True)
            yield joined([cells for place, part in own for cells in part.categories(keys[place])])

    def _keys(self) -> list[list[BitField]]:
        """Attributes that share a GROUP BY. Fewer scans are quicker, until the groups grow too many."""
        groups = min(max(self._row_count / 8, 4096), _MOST_GROUPS_IN_A_KEY)
        most_bits = min(math.log2(groups / (self._nodes * self._packing.labels)), 16)
        keys: list[list[BitField]] = []
        for field in self._packing.fields.values():
            first = keys[-1][0] if keys else None
            if first and first.word == field.word and field.shift + field.bits - first.shift <= most_bits:
                keys[-1].append(field)
            else:
                keys.append([field])
        return keys

    def _count_numbers(self, attributes: Sequence[int]) -> Iterator[Cells]:
        parts = [_GroupBy(number_column(each), self._rows, self._values(each)) for each in attributes]
        for places, groups in self._count("count numbers", parts):
            yield groups.numbers([attributes[place] for place in places])

    def _values(self, attribute: int) -> float:
        return self._packing.features[attribute].distinct_values or math.inf

    def _choose_bins(self) -> dict[int, Bins]:
        most = int(np.clip(4 * math.sqrt(self._row_count / self._nodes), 16, 2048))
        return {
            attribute: Bins.over(low, high, most)
            for attribute, (low, high) in self._ranges.items()
            if self._values(attribute) >= _FEWEST_VALUES_TO_BIN
        }

    def _bin_sql(self, attribute: int) -> exp.Expr:
        may_be_missing = self._packing.features[attribute].missing > 0
        return self._bins[attribute].sql(number_column(attribute), may_be_missing=may_be_missing)

    def open_bins(self, bins: Sequence[tuple[Cells, Flags]]) -> Iterator[Cells]:
        parts, lookups = [], []
        for cells, wanted in bins:
            if wanted.any():
                [attribute] = cells.attributes.tolist()
                size = self._bins[attribute].size
                slot = cells.candidate[wanted] * size + self._bins[attribute].number_of(cells.high[wanted])
                lookups.append(self._engine.lookup({"slot": slot.astype(np.int32)}))
                rows = fill(
                    "count/inside_bins",
                    attribute=number_column(attribute),
                    amounts=self._amounts.columns,
                    level_rows=self._rows,
                    bins=lookups[-1],
                    bin_count=exp.convert(size),
                    bin=self._bin_sql(attribute),
                )
                inside = self._target.rows(cells.sums[:, wanted]).sum()
                parts.append(_GroupBy(number_column(attribute), rows, inside / self._nodes))
        counted = self._each("count inside bins", parts)
        for cells, wanted in bins:
            [attribute] = cells.attributes.tolist()
            if wanted.any():
                cells = with_bins_opened(
                    cells, wanted, next(counted).numbers([attribute]), self._bins[attribute]
                )
            if self._depth < 2:
                self._ranges[attribute] = central_range(cells, self._target, self._ranges[attribute])
            yield cells
        for lookup in lookups:
            self._engine.release(lookup)

    def descend(self, descent: Descent) -> None:
        splits, routes = map(
            self._engine.lookup, splits_and_routes(self._packing, descent, spread=self._spread)
        )
        query = fill(
            "count/descend",
            attributes=self._packing.attribute_columns(),
            amounts=self._amounts.below(exp.column("share", table="routes")),
            level_rows=self._rows,
            splits=splits,
            routes=routes,
            answer=answer_sql(
                self._packing, descent.splits.attribute[descent.splits.parent[descent.is_open]]
            ),
        )
        self._depth += 1
        self._rows = self._engine.keep(self._step("filter rows"), query)
        table, self._nodes = self._packing.table, int(descent.is_open.sum())
        self._row_count = max(descent.rows[descent.is_open].sum() * table.row_count / table.cases, 1)
        self._release()
        self._held = [self._rows, splits, routes]

    def _each(self, step: str, parts: Sequence[_GroupBy]) -> Iterator[Groups]:
        for places, groups in self._count(step, parts):
            yield from groups.each_part(len(places))

    def _count(self, step: str, parts: Sequence[_GroupBy]) -> Iterator[tuple[range, Groups]]:
        """As few statements as keep their results small, each with the places of its parts."""
        self._engine.expect_rows(self._row_count)
        start, sums = 0, 0.0
        for end, part in enumerate(parts, 1):
            sums += min(part.values * self._nodes, self._row_count) * self._target.width
            if (
                end == len(parts)
                or sums > _MOST_SUMS_FROM_A_STATEMENT
                or end - start == _MOST_PARTS_IN_A_STATEMENT
            ):
                result = self._engine.arrays(self._step(step), self._counts_sql(parts[start:end]))
                part_of, node, label = (result[name].astype(np.int64) for name in ("part", "node", "label"))
                amounts = self._sums_in(result)
                groups = Groups(part_of, node, label, result["value"], amounts, self._target, self._nodes)
                yield range(start, end), groups
                start, sums = end, 0.0

    def _sums_in(self, result: Arrays) -> Floats:
        return np.array([result[name] for name in self._amounts.sum_names], float)

    def _counts_sql(self, parts: Sequence[_GroupBy]) -> exp.Query:
        in_turn = self._engine.each_in_turn([part.value for part in parts])
        if in_turn and len(parts) > 1 and all(part.rows is self._rows for part in parts):
            return fill(
                "count/label_counts_at_once",
                parts_and_values=in_turn,
                amounts=self._amounts.columns,
                sums=self._amounts.sums,
                level_rows=self._rows,
            )
        queries = [
            fill(
                "count/label_counts",
                part=self._engine.small_key(exp.convert(number), len(parts)),
                value=part.value,
                amounts=self._amounts.columns,
                sums=self._amounts.sums,
                level_rows=part.rows,
            )
            for number, part in enumerate(parts)
        ]
        return exp.union(*queries, distinct=False, copy=False) if len(queries) > 1 else queries[0]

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
