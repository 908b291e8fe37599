"""The one counting path: GROUP BY over the rows of a level, then a subquery for the rows of the next."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, pairwise
from typing import Self

import numpy as np
from sqlglot import exp

from ..base.sql_builder import fill
from ..learn.counts import Cells, Descent
from ..model.arrays import Flags, Floats, Ints, first_of_each
from ..model.numbers import Numbers
from ..model.split import CodeLookup
from .descender import Descender
from .inside_bins import counted_by_value
from .level import LevelRows
from .packing import BitField, Packing, fields_sql, number_column
from .recount import centres_table, recounted, with_centres
from .results import joined
from .routes import Step
from .siblings import NONE, Siblings
from .statements import GroupBy, Statements
from .tree_case import TreeCase

_MOST_GROUPS_IN_A_KEY = 1 << 17
# A squared error below this share of the Σy² that it was subtracted from keeps too few digits.
_ROUNDING_OF_SUBTRACTION = 1e-8


class LevelCounter:
    """The learner's `RowCounter`. In `root_rows`, the column `node` says which root a row is at."""

    def __init__(
        self,
        packing: Packing,
        root_rows: exp.Select,
        roots: int,
        *,
        spread: bool,
        purpose: str = "",
        tree_case: TreeCase | None = None,
    ) -> None:
        table, target, tuning = packing.table, packing.target, packing.table.engine.tuning
        self._packing, self._engine, self._target = packing, table.engine, target
        self._spread, self._purpose, self._depth, self._tree_case = spread, purpose, 0, tree_case
        self._statements = Statements(table.engine, target, packing.amounts(spread=spread), packing.most_sums)
        # Fractional counts would not cancel exactly.
        may_subtract = (
            table.row_count > tuning.fewest_rows_to_subtract and not spread and not target.is_weighted
        )
        size = float(table.row_count * roots)
        # Many statements read a wide table, and each would spell out all the columns of the root's subquery.
        is_wide = len(packing.numeric) > tuning.most_numbers_to_spell_out and table.engine.holds_rows
        self._descender = Descender(packing, root_rows, self._statements.amounts, spread=spread)
        kept = self._engine.keep(f"{purpose}level 0: filter rows", root_rows) if is_wide else None
        self._level = LevelRows(
            self._statements,
            f"{purpose}level 0",
            self._descender.hold(kept) if kept else root_rows,
            Siblings.of_roots(roots),
            size,
            size,
            {} if may_subtract else None,
        )
        # The level before any join to its nodes' centres, and those centres in the learner's and SQL's order.
        self._uncentred = self._level
        self._centres = self._centres_in_sql = np.full(roots, target.centre)
        self._unbinned = [each for each in packing.numeric if each not in packing.bins]
        self._runs = [range(roots)]  # ranges of nodes, counted one after another to save memory

    def totals(self) -> Floats:
        level, target = self._level, self._target
        query = fill("count/classes", sums=level.statements.amounts.sums, level_rows=level.rows)
        result = self._engine.arrays(level.step("count classes"), query)
        label, node = result["label"].astype(int), result["node"].astype(int)
        sums = target.add_up(
            label, self._statements.sums_in(result), node, len(level.siblings.learners_number)
        )
        sums = sums[:, level.siblings.sql_number]
        # Totals are asked for only where no node is found by subtraction, so SQL's numbers are the learner's.
        sums = target.with_centres(sums, self._centres)
        if target.is_imprecise(sums, may_be_parts=self._spread).any():
            step = level.step("count about the means")
            sums = recounted(self._statements, step, self._uncentred.rows, sums, spread=self._spread)
            self._measure_from(target.centres(sums), target.centres(sums))
        return sums

    def recount(self, splits: CodeLookup, share: Floats, sums: Floats) -> Floats:
        level, target = self._uncentred, self._target
        assert isinstance(target, Numbers)
        rounding = _ROUNDING_OF_SUBTRACTION * level.siblings.subtracted_from[splits.parent]
        wanted = target.is_imprecise(sums, may_be_parts=self._spread) | (
            target.squared_error(sums) < rounding
        )
        if not (wanted := wanted & (target.weight(sums) > 0)).any():
            return sums
        down = self._step_down(splits, share, np.where(wanted, np.cumsum(wanted) - 1, NONE))
        rows, tables = self._descender.rows_below(self._uncentred.rows, down, [])
        step, sums = level.step("count about the means"), sums.copy()
        sums[:, wanted] = recounted(self._statements, step, rows, sums[:, wanted], spread=self._spread)
        for table in tables:
            self._engine.release(table)
        return sums

    def _measure_from(self, centres: Floats, in_sql: Floats) -> None:
        """Take this level's sums about these centres, given for the learner's nodes and for SQL's."""
        level, self._centres, self._centres_in_sql = self._uncentred, centres, in_sql
        if (in_sql != self._target.centre).any():
            table = self._descender.hold(centres_table(self._engine, in_sql))
            level = replace(
                level,
                statements=replace(self._statements, amounts=self._statements.amounts.about_own_centres()),
                rows=with_centres(level.rows, table),
                with_finished=level.with_finished and with_centres(level.with_finished, table),
            )
        self._level = level

    def count(self) -> Iterator[Cells]:
        for run in self._runs:
            level = self._level
            if len(self._runs) > 1:
                level = level.at(run, self._descender.columns, level.size / len(self._runs))
            counts = chain(self._count_codes(level), self._count_numbers(level))
            yield from (cells._replace(first_node=run.start) for cells in counts)

    def open_bins(self, cells: Cells, wanted: Flags) -> Cells:
        self._fetch_values(np.unique(cells.attribute_of[cells.candidate[wanted]]).tolist())
        return counted_by_value(self._packing, self._level, cells, wanted)

    def _fetch_values(self, attributes: Iterable[int]) -> None:
        if rows := self._descender.fetched(attributes, self._uncentred.step("fetch values")):
            self._uncentred = replace(self._uncentred, rows=rows)
            self._measure_from(self._centres, self._centres_in_sql)

    def _count_codes(self, level: LevelRows) -> Iterator[Cells]:
        """Count categories and bins."""
        bins = self._packing.bins
        keys, rows = self._keys(level), level.smaller_children(self._packing.attribute_columns(()))
        parts = [level.group_by(fields_sql(key), math.prod(each.size for each in key)) for key in keys]
        step = level.step("count categories and bins" if bins else "count categories")
        for places, groups in level.statements.count(step, rows, parts):
            tallies = {
                field.attribute: level.completed(field.attribute, tally, field.codes)
                for place, part in zip(places, groups.each_part(len(places)), strict=True)
                for field, tally in part.categories(keys[place])
            }
            for _are_bins, alike in groupby(tallies, bins.__contains__):
                yield joined([tallies[each].cells(each, level.nodes, bins.get(each)) for each in alike])

    def _keys(self, level: LevelRows) -> list[list[BitField]]:
        """Attributes that share a GROUP BY. Fewer scans are quicker, until the groups grow too many."""
        groups = min(max(level.counted_size / 8, 4096), _MOST_GROUPS_IN_A_KEY)
        most_bits = min(math.log2(groups / (level.siblings.counted * self._target.width)), 16)
        keys: list[list[BitField]] = []
        for field in self._packing.all_fields.values():
            first = keys[-1][0] if keys else None
            if first and first.word == field.word and field.shift + field.bits - first.shift <= most_bits:
                keys[-1].append(field)
            else:
                keys.append([field])
        return keys

    def _count_numbers(self, level: LevelRows) -> Iterator[Cells]:
        """Count numeric attributes by value, at every node: none is found by subtraction."""
        attributes, nodes = self._unbinned, level.whole.nodes
        parts = [
            GroupBy(number_column(each), min(self._values(each) * nodes, level.size)) for each in attributes
        ]
        for places, groups in level.statements.count(level.step("count numbers"), level.whole, parts):
            yield groups.numbers([attributes[place] for place in places], level.siblings)

    def _values(self, attribute: int) -> float:
        return self._packing.features[attribute].distinct_values or math.inf

    def descend(self, descent: Descent) -> None:
        above, table = self._uncentred, self._packing.table
        rows = self._target.rows(descent.sums) * table.row_count / table.cases
        was_whole, self._runs = len(self._runs) == 1, self._runs_of_nodes(rows[descent.is_open])
        may_subtract = bool(above.tallies) and was_whole and len(self._runs) == 1
        siblings, number = above.siblings.below(
            descent, self._target, self._centres, may_subtract=may_subtract
        )
        is_kept = number != NONE

        self._depth += 1
        level = replace(above, name=f"{self._purpose}level {self._depth}", siblings=siblings)
        if self._tree_case and self._tree_case.extend(descent.splits, descent.is_open):
            level = self._tree_case.picked(level, number)
        else:
            step = self._step_down(descent.splits, descent.share, number)
            below = self._descender.descend(self._uncentred.rows, step, level.step("filter rows"))
            level = replace(level, rows=below, with_finished=None)

        if self._spread and table.row_count > self._engine.tuning.fewest_spread_rows_to_count:
            query = fill("count/node_rows", level_rows=level.rows)
            found = self._engine.arrays(level.step("count rows"), query)
            rows[is_kept] = np.bincount(found["node"].astype(int), found["n"], level.nodes)
            self._runs = self._runs_of_nodes(rows[is_kept])
        size, counted_size = (
            max(rows[own].sum(), 1) for own in (is_kept, is_kept & (number < siblings.counted))
        )
        self._level = self._uncentred = replace(level, size=size, counted_size=counted_size)
        centres = self._target.centres(descent.sums)
        self._measure_from(centres[descent.is_open], centres[is_kept][np.argsort(number[is_kept])])
        self._engine.expect_rows(counted_size)

    def _step_down(self, lookup: CodeLookup, share: Floats, number: Ints) -> Step:
        """The step to the children that have a `number`."""
        bins, threshold = self._packing.bins.items(), lookup.threshold
        self._fetch_values(each for each, own in bins if own.is_cut_by(threshold[lookup.attribute == each]))
        return self._descender.step(lookup, share, self._uncentred.siblings.sql_number, number)

    def _runs_of_nodes(self, rows: Floats) -> list[range]:
        """Ranges of nodes small enough that one attribute's counts fit in memory. `rows` is by node."""
        sizes = (field.size for field in self._packing.all_fields.values())
        values = [*sizes, *map(self._values, self._unbinned)]
        sums = np.minimum(rows, max(values, default=0)) * self._target.width
        run = (np.cumsum(sums) - sums).astype(np.int64) // self._packing.most_sums
        return [range(*pair) for pair in pairwise([*np.flatnonzero(first_of_each(run)).tolist(), len(rows)])]

    def __enter__(self) -> Self:
        self._engine.expect_rows(self._level.counted_size)
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        # After a failure the engine may be gone, and closing it frees everything.
        if error_type is None:
            self._descender.release()
            self._engine.expect_rows(0)
