"""The change of a total. No split is tested, since the rows may be sums already."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from sqlglot import exp

from ...base.messages import _
from ..arrays import Flags, Floats, Ints, ratio, total_by
from ..settings import Criterion
from ..target import Working
from .base import Comparison, Figures

# Evidence below this share of a node's size is only rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Total(Comparison):
    """A split's evidence is Σ u² / size over its branches.

    A branch's size is its Σ|y| on both sides, and u is its change beyond its share of the node's change. For
    two branches with the shares s and 1 − s, that is u² / (the node's size × s(1 − s)).
    """

    question = "total"
    # Nothing is charged for a longer set, so it would always win over one value.
    most_values_in_a_set = 1
    # Nor is a threshold tested, so it would otherwise be placed to cut out each large row in turn.
    least_share_beside_a_threshold = 0.02
    pruned_by = "none"
    pure_reason = _("pure: every amount is 0")
    inseparable_reason = _("no attribute divides the rows into parts that changed differently")
    _amounts = (("y",), ("size",))

    def __post_init__(self) -> None:
        # A total has no squares to lose digits, so its sums are taken about 0.
        object.__setattr__(self, "centre", 0.0)

    def columns_sql(self, cells: Mapping[str, exp.Expr]) -> dict[str, exp.Expr]:
        columns = super().columns_sql(cells)
        return columns and columns | {"size": exp.Abs(this=columns["y"].copy())}

    def values(self, sums: Floats) -> Floats:
        return np.asarray(self.moment(sums, "y") * self.has_rows(sums) * self.unit + 0.0)

    def _size(self, sums: Floats) -> Floats:
        return np.asarray((self.moment(sums, "size") * self.has_rows(sums)).sum(axis=0) * self.unit)

    def deviation(self, sums: Floats) -> Floats:
        """The mean size of an amount, which tells how many digits a report should show."""
        return ratio(self._size(sums), self.weight(sums))

    def sum_of_squares(self, sums: Floats) -> Floats:
        return super().sum_of_squares(sums) if self.is_rate else self._size(sums)

    def is_pure(self, sums: Floats) -> Flags:
        return self._size(sums) <= 0

    def contributions(self, sums: Floats, root: Floats) -> Figures:
        return {"contribution": self.difference(sums)}

    def working(self, whole: Floats, branches: Floats, split: Ints) -> Working:
        size, of_whole = self._size(branches), self._size(whole)[split]
        # A branch whose amounts are all 0 may be left with some rounding when it is found by subtraction.
        size = np.where(size > _ROUNDING * of_whole, size, 0)
        beyond = (self.difference(branches) - self.difference(whole)[split] * ratio(size, of_whole)) * (
            size > 0
        )
        evidence = total_by(split, beyond * ratio(beyond, size), whole.shape[1])
        return Working({"size": size, "beyond_share": beyond}, {"evidence": evidence})

    def _is_offered(self, whole: Floats, left: Floats, right: Floats, evidence: Floats) -> Flags:
        return evidence > _ROUNDING * self._size(whole)

    def tolerance(self, sums: Floats) -> Floats:
        return _ROUNDING * self.deviation(sums)

    def worth_of_a_bit(self, sums: Floats, criterion: Criterion) -> Floats:
        return np.zeros(sums.shape[1])

    description_length = interval = log_likelihood_ratio = Comparison.refuse_to_judge
