"""Each node's filtered subquery, and each leaf's condition, as SQL text in the engine's dialect."""

from collections.abc import Callable
from functools import lru_cache

from sqlglot import exp

from ..load.table import Table
from ..model.attribute import Attribute
from ..model.condition import Condition, Path
from ..model.predicates import condition_sql, double_sql, is_missing_sql
from ..model.tree import Tree
from ..sql_builder import relation
from ..text import unused_name

_FEW_VALUES, _MOST_VALUES_TO_REMEMBER = 32, 1 << 21


def remembered(tree: Tree, write: Callable[[Attribute, Condition], str]) -> Callable[[Condition], str]:
    """`write` with a cache, since nodes share conditions. It is smaller where conditions list many values."""
    long = {split for split in tree.splits if split and len(split.branches) > _FEW_VALUES}
    values = max((len(codes) for split in long for codes in split.codes), default=1)
    most = _MOST_VALUES_TO_REMEMBER // max(values, _FEW_VALUES)
    return lru_cache(most)(lambda step: write(tree.attributes[step.attribute], step))


class NodeSql:
    """sqlglot writes each distinct condition once. A million nodes' queries then only join those pieces."""

    def __init__(self, tree: Tree, table: Table) -> None:
        self._tree, self._engine, self._cells = tree, table.engine, table.server_cells
        self._source = table.engine.sql(relation(table.server_rows or exp.table_("data")))
        # A server's table still holds the rows that were left out, such as those with no label.
        self._kept = [self._sql(test.copy()) for test in table.filters if table.server_rows is not None]
        self.weight_column = unused_name("weight", (column.name for column in table.columns))
        self._test = remembered(tree, lambda attribute, step: self._sql(condition_sql(attribute, step)))
        self._double = lru_cache(maxsize=1 << 16)(lambda number: self._sql(double_sql(number)))
        self._is_missing = [self._sql(is_missing_sql(attribute)) for attribute in tree.attributes]

    def condition(self, path: Path) -> str:
        if self._tree.missing == "spread":
            # A test's SQL ignores the size of the weight, so dropping that makes more cache hits.
            path = tuple(step._replace(missing_weight=step.missing_weight > 0) for step in path)
        return " AND ".join([*self._kept, *map(self._test, path)]) or "TRUE"

    def query(self, path: Path, condition: str) -> str:
        columns = "*"
        if self._tree.missing == "spread":
            factors = [self._weight_factor(step) for step in path if step.missing_weight]
            columns = f"*, {' * '.join(factors) or 1} AS {self.weight_column}"
        return f"SELECT {columns} FROM {self._source}" + (
            "" if condition == "TRUE" else f" WHERE {condition}"
        )

    def _sql(self, test: exp.Expr) -> str:
        for column in list(test.find_all(exp.Column)) if self._cells else ():
            column.replace(self._cells[column.name].copy())
        return self._engine.sql(test)

    def _weight_factor(self, step: Condition) -> str:
        is_missing, weight = self._is_missing[step.attribute], self._double(step.missing_weight)
        return f"CASE WHEN {is_missing} THEN {weight} ELSE 1 END"
