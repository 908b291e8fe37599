"""Each node's filtered subquery, and each leaf's condition, as SQL text in the engine's dialect."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

from sqlglot import exp

from ..base.sql_builder import relation
from ..base.text import unused_name
from ..load.server import over_the_source
from ..load.table import Column, Table
from ..model.attribute import Attribute
from ..model.condition import Condition, Path
from ..model.predicates import Cell, column_sql, condition_sql, double_sql
from ..model.tree import Tree
from .node_cells import FileCells, ServerCells

_FEW_VALUES, _MOST_VALUES_TO_REMEMBER = 32, 1 << 21


def remembered(tree: Tree, write: Callable[[Attribute, Condition], str]) -> Callable[[Condition], str]:
    """`write` with a cache, since nodes share conditions. It is smaller where conditions list many values."""
    long = {split for split in tree.splits if split and len(split.branches) > _FEW_VALUES}
    values = max((len(codes) for split in long for codes in split.codes), default=1)
    most = _MOST_VALUES_TO_REMEMBER // max(values, _FEW_VALUES)
    return lru_cache(most)(lambda step: write(tree.attributes[step.attribute], step))


class NodeSql:
    """A node's condition and its query, which select its rows both in the source table and in `data`."""

    def __init__(self, tree: Tree, table: Table) -> None:
        self._tree = tree
        cells = FileCells(table) if table.server_rows is None else ServerCells(table)
        self._condition = _Where(tree, table, cells.cell, cells.filters())
        self._query, shown = self._condition, partial(cells.cell, is_shown=True)
        if any(shown(column) != cells.cell(column) for column in table.features if column.attribute.derived):
            self._query = _Where(tree, table, shown, cells.filters())
        self._source = table.engine.sql(relation(table.server_rows or exp.table_("data")))
        if table.dealt_rows is not None:
            # No condition on a single row tells whether --holdout took it, so the query repeats the whole
            # division.
            self._source = f"({table.engine.sql(over_the_source(table.dealt_rows))}) AS training_rows"
            self._query = _Where(tree, table, lambda column: Cell(column_sql(column.attribute)), [])
        self._cases: str | None = None
        if count := table.with_role("count"):
            cell = shown(count).sql if table.dealt_rows is None else column_sql(count.attribute)
            self._cases = table.engine.sql(exp.Sum(this=cell).as_("cases"))
        self._is_tidied = cache(lambda position: shown(table.features[position]).sql.find(exp.Columns))
        self.weight_column = unused_name("weight", (column.name for column in table.columns))
        self._double = lru_cache(maxsize=1 << 16)(lambda number: table.engine.sql(double_sql(number)))

    def condition(self, path: Path) -> str:
        return self._condition.of(path)

    def query(self, path: Path, condition: str) -> str:
        """`condition` is the path's, which most queries only repeat."""
        rows = self._rows(path, condition)
        if self._tree.missing != "spread":
            return f"SELECT * FROM {rows}"
        weight, steps = self.weight_column, [step for step in path if step.missing_weight]
        factors = [self._weight_factor(step) for step in steps if not self._is_tidied(step.attribute)]
        query = f"SELECT *, {' * '.join(factors) or 1} AS {weight} FROM {rows}"
        # Each factor that uses COLUMNS needs a SELECT of its own.
        for factor in (self._weight_factor(step) for step in steps if self._is_tidied(step.attribute)):
            query = f"SELECT * EXCLUDE ({weight}), {weight} * {factor} AS {weight} FROM ({query})"
        return query

    def cases_query(self, path: Path, condition: str) -> str:
        """A finding's rows or, where each row stands for several cases, the sum of their counts."""
        return f"SELECT {self._cases or '*'} FROM {self._rows(path, condition)}"

    def _rows(self, path: Path, condition: str) -> str:
        test = condition if self._query is self._condition else self._query.of(path)
        return self._source + ("" if test == "TRUE" else f" WHERE {test}")

    def _weight_factor(self, step: Condition) -> str:
        is_missing, weight = self._query.is_missing(step.attribute), self._double(step.missing_weight)
        return f"CASE WHEN {is_missing} THEN {weight} ELSE 1 END"


class _Where:
    """sqlglot writes each distinct condition once. A million nodes' queries then only join those pieces."""

    def __init__(
        self, tree: Tree, table: Table, cell_of: Callable[[Column], Cell], filters: Sequence[exp.Expr]
    ) -> None:
        features, sql = table.features, table.engine.sql
        cell = cache(lambda position: cell_of(features[position]))
        self._spreads, self._filters = tree.missing == "spread", [*map(sql, filters)]
        self._test = remembered(
            tree, lambda attribute, step: sql(condition_sql(attribute, step, cell(step.attribute)))
        )
        self.is_missing = cache(lambda position: sql(cell(position).is_missing()))

    def of(self, path: Path) -> str:
        if self._spreads:
            # A test's SQL ignores the size of the weight, so dropping that makes more cache hits.
            path = tuple(step._replace(missing_weight=step.missing_weight > 0) for step in path)
        return " AND ".join([*self._filters, *map(self._test, path)]) or "TRUE"
