"""Equal bins over a numeric attribute, for tables too large to count by value at every node."""

import math
from typing import NamedTuple, Self

import numpy as np
from sqlglot import exp

from ..learn.counts import Cells
from ..load.table import Column
from ..model.arrays import Floats, Ints
from ..model.attribute import MISSING
from ..model.predicates import double_sql
from ..model.target import Target

_TAIL_SHARE = 0.002
_MOST_WHOLE_NUMBERS = 256


class Bins(NamedTuple):
    """Bin k, from 1, ends at (start + k) · width. The outer two have no outer end; 0 holds missing values.

    The width is a power of two, so dividing by it is exact, and SQL and Python agree on every edge.
    """

    start: int
    width: float
    size: int
    is_exact: bool = False  # each bin holds one whole number

    @classmethod
    def of(cls, column: Column, within: tuple[float, float], most: int) -> Self:
        whole_values = column.attribute.whole_values
        if column.kind == "numeric" and whole_values and whole_values <= _MOST_WHOLE_NUMBERS:
            return cls(int(column.finite_range[0]) - 1, 1.0, whole_values + 1, is_exact=True)
        return cls.over(*within, most)

    @classmethod
    def over(cls, low: float, high: float, most: int) -> Self:
        # With narrower bins, a double could not hold a bin's number exactly.
        finest = max(abs(low), abs(high), 1e-200) * 2.0**-48
        width = 2.0 ** math.ceil(math.log2(max(high / (most - 4) - low / (most - 4), finest)))
        start = math.ceil(low / width) - 1
        return cls(start, width, math.ceil(high / width) - start + 2)

    def doubled(self) -> "Bins":
        """Bins twice as wide, with edges among the old edges, so that old counts can be merged into them."""
        start = -(-(self.start + 1) // 2) - 1
        return Bins(start, 2 * self.width, (self.start + self.size - 2) // 2 - start + 2)

    def numbers_of(self, narrower: "Bins", number: Ints) -> Ints:
        return np.where(number == MISSING, MISSING, self.number_of(narrower.edges(number)[1]))

    def sql(self, number: exp.Expr, *, may_be_missing: bool) -> exp.Expr:
        lowest, highest = (self.start + 1) * self.width, (self.start + self.size - 1) * self.width
        raised = exp.Greatest(this=number.copy(), expressions=[double_sql(lowest)], ignore_nulls=True)
        held: exp.Expr = exp.Least(this=raised, expressions=[double_sql(highest)], ignore_nulls=True)
        if self.width > 1:  # a tiny number would underflow to 0, or on PostgreSQL to an error
            held = exp.Ceil(this=held)
        edge = exp.Ceil(this=exp.Mul(this=held, expression=double_sql(1 / self.width)))
        bin_number = exp.cast(exp.Sub(this=edge, expression=double_sql(self.start)), "int", copy=False)
        if may_be_missing:
            return exp.case().when(number.is_(exp.Null()), exp.convert(0)).else_(bin_number)
        return bin_number

    def edges(self, number: Ints) -> tuple[Floats, Floats]:
        high: Floats = (number + self.start).astype(float) * self.width
        if self.is_exact:
            return high, high
        return np.where(number == 1, -np.inf, high - self.width), np.where(
            number == self.size - 1, np.inf, high
        )

    def number_of(self, high: Floats) -> Ints:
        """The bin that holds a value, or that ends there."""
        high = np.ceil(high) if self.width > 1 else high
        return np.asarray(np.clip(np.ceil(high / self.width) - self.start, 1, self.size - 1), np.int64)


def central_range(cells: Cells, target: Target, within: tuple[float, float]) -> tuple[float, float]:
    """The range without outliers. If bins stretched to cover outliers, one would hold nearly all rows."""
    order = np.argsort(cells.high, kind="stable")
    running = np.cumsum(target.rows(cells.sums)[order])
    first, last = order[np.searchsorted(running, running[-1] * np.array([_TAIL_SHARE, 1 - _TAIL_SHARE]))]
    low, high = np.clip([cells.low[first], cells.high[last]], *within).tolist()
    return (low, high) if low < high else within
