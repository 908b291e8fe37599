"""Many GROUP BYs over a level's rows, sent in as few statements as keep their results small."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlglot import exp

from ..base.sql_builder import fill, finished, written
from ..engines.base import Arrays, Engine
from ..load.fields import union_all
from ..model.arrays import Floats
from ..model.target import Target
from .amounts import Amounts
from .results import Groups

_MOST_PARTS_IN_A_STATEMENT = 64


class GroupBy(NamedTuple):
    """One part of a statement."""

    value: exp.Expr
    groups: float  # the most groups that it may return for each class
    own_rows: exp.Expr | None = None


class Counted(NamedTuple):
    """The rows that some GROUP BYs read."""

    rows: exp.Expr
    nodes: int
    size: float  # about how many there are


@dataclass(frozen=True)
class Statements:
    engine: Engine
    target: Target
    amounts: Amounts
    most_sums: int  # how many sums Python may hold at a time

    def count(self, step: str, counted: Counted, parts: Sequence[GroupBy]) -> Iterator[tuple[range, Groups]]:
        """Each statement's result, with the places of its parts."""
        start, sums, nodes = 0, 0.0, counted.nodes
        for end, part in enumerate(parts, 1):
            sums += part.groups * self.target.width
            if end == len(parts) or sums > self.most_sums or end - start == _MOST_PARTS_IN_A_STATEMENT:
                result = self._result(step, counted, parts[start:end])
                part_of, node, label = (result[name].astype(np.int64) for name in ("part", "node", "label"))
                yield (
                    range(start, end),
                    Groups(part_of, node, label, result["value"], self.sums_in(result), self.target, nodes),
                )
                start, sums = end, 0.0

    def count_each(self, step: str, counted: Counted, parts: Sequence[GroupBy]) -> Iterator[Groups]:
        for places, groups in self.count(step, counted, parts):
            yield from groups.each_part(len(places))

    def sums_in(self, result: Arrays) -> Floats:
        return np.array([result[name] for name in self.amounts.sum_names], float)

    def _result(self, step: str, counted: Counted, parts: Sequence[GroupBy]) -> Arrays:
        engine, rows = self.engine, counted.rows
        shared: dict[str, Sequence[exp.Expr]] = {"amounts": self.amounts.columns, "sums": self.amounts.sums}
        are_alike = len(parts) > 1 and all(part.own_rows is None for part in parts)
        if are_alike and (in_turn := engine.each_in_turn([part.value for part in parts], counted.size)):
            query = fill("count/label_counts_at_once", parts_and_values=in_turn, level_rows=rows, **shared)
            return engine.arrays(step, finished(query, engine.dialect))
        # A filter that several parts share is applied once.
        is_kept = False
        if are_alike and isinstance(rows, exp.Select) and rows.args.get("where"):
            rows, is_kept = engine.keep(step, rows), True
        elif are_alike and isinstance(rows, exp.Select):
            rows = written(rows.copy(), engine.dialect)
        queries = [
            fill(
                "count/label_counts",
                part=exp.convert(number),
                value=part.value,
                level_rows=part.own_rows or rows,
                sums=self.amounts.sums,
            )
            for number, part in enumerate(parts)
        ]
        result = engine.arrays(step, finished(union_all(queries), engine.dialect))
        if is_kept:
            engine.release(rows)
        return result
