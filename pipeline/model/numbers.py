"""A target of numbers. Its sums are n, Σd and Σd², where d is how far y lies from a centre.

Σd² − (Σd)² / n loses its digits when the centre is far from the mean, compared with the spread. So the sums
of nodes have one more row, after Σd², with a centre for each node. The sums of a node's cells and branches
lack that row: they share the node's centre, and can be added up as they are.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sqlglot import exp

from ..base.messages import Message, _
from .arrays import Flags, Floats, Ints, Predictions, ratio, sum_by
from .attribute import Attribute
from .judgement import Judgement, Metric
from .predicates import double_sql
from .reasons import ClassTie
from .settings import Criterion
from .target import DescriptionLength, Predicted, Target, Term, divergence, student_quantile

if TYPE_CHECKING:
    from .tree import Tree

# A smaller d counts as 0, since a double holds no square below about 1e-308.
_LEAST_DEVIATION = 1e-135
_LEAST_WITHOUT_A_UNIT = 1e-100
_EPSILON = float(np.finfo(float).eps)
_TIE = 1e-12
_CENTRE_ROW = 3
# Sums are imprecise if Σd² is more than this many times the squared error, which then loses 4 digits.
_MOST_CANCELLATION = 1e4
_LEAST_DEVIATIONS_FROM_AVERAGE, _FEWEST_ROWS = 0.25, 3  # of a finding
_LEAKING_SHARE = 0.99  # a column leaks if it removes this share of the variance


def unit_for(finite_range: tuple[float, float]) -> float:
    """1, or else a power of ten near numbers so small that their squares would underflow."""
    largest = max(map(abs, finite_range))
    if not 0 < largest < _LEAST_WITHOUT_A_UNIT:
        return 1.0
    return float(f"1e{max(math.floor(math.log10(largest)), -307)}")


@dataclass(frozen=True)
class Numbers(Target):
    centre: float = 0.0
    # d = (y − centre) / unit, so impurities and losses are in units of unit².
    unit: float = 1.0
    is_never_negative: bool = False  # as money is, so that means can be compared by their ratio

    has_classes = False
    impurity_name = "variance"
    stratum = "y"
    fixed_criterion = "variance"
    default_min_leaf = 5
    loss_precision = 1e-10
    pure_reason = _("pure: all rows have one value")

    @property
    def _own_terms(self) -> list[Term]:
        return [(), ("y",), ("y", "y")]

    def columns_sql(self, cells: Mapping[str, exp.Expr]) -> dict[str, exp.Expr]:
        return {"y": exp.cast(cells[self.name], "double")}

    def factor_sql(self, column: str, centre: exp.Expr, *, fails_on_underflow: bool) -> exp.Expr:
        return deviation_sql(exp.column(column), centre, self.unit, fails_on_underflow=fails_on_underflow)

    def notices(self) -> list[Message]:
        scaled = _(
            "The values of {name!q} are too small to square, so variances, gains and squared errors are "
            "those of the values divided by {unit:g}.",
            name=self.name,
            unit=self.unit,
        )
        return [scaled] if self.unit != 1 else []

    def centres(self, sums: Floats) -> Floats:
        return sums[_CENTRE_ROW] if len(sums) > self.width else super().centres(sums)

    def with_centres(self, sums: Floats, centres: Floats) -> Floats:
        return np.insert(self.without_centres(sums), _CENTRE_ROW, centres, axis=0)

    def without_centres(self, sums: Floats) -> Floats:
        return np.delete(sums, _CENTRE_ROW, axis=0) if len(sums) > self.width else sums

    def about(self, sums: Floats, centres: Floats | float) -> Floats:
        shifted, offset = self.without_centres(sums).copy(), self._offset(sums, centres)
        shifted[1], shifted[2] = sums[0] * offset, self.squared_error(sums) + sums[0] * np.square(offset)
        return shifted

    def _offset(self, sums: Floats, origin: Floats | float) -> Floats:
        """(ȳ − origin) / unit. The centre is taken off first, so that the digits of Σd are kept."""
        return np.asarray((self.centres(sums) - origin) / self.unit + ratio(sums[1], sums[0]))

    def pooled(self, group: Ints, sums: Floats, groups: int) -> Floats:
        """Add up the columns that belong to the same group, about that group's mean."""
        n = np.bincount(group, sums[0], groups).astype(float)
        means = np.bincount(group, ratio(sums[0], n[group]) * self.rate(sums), groups).astype(float)
        return self.with_centres(sum_by(group, self.about(sums, means[group]), groups), means)

    def sum_of_squares(self, sums: Floats) -> Floats:
        return np.asarray(sums[2])

    def common_scale(self, sums: Floats) -> Floats:
        """Powers of two near each group's size of d and of d². Dividing by them rounds nothing."""
        scale = np.ones_like(sums)
        scale[1] = np.ldexp(1.0, np.frexp(ratio(sums[2], sums[0]))[1] // 2)
        scale[2] = np.square(scale[1])
        return scale

    def is_imprecise(self, sums: Floats, *, may_be_parts: bool = False) -> Flags:
        """Whether the centre is so far off that rounding may hide the variance, or a single row's value.

        With `may_be_parts`, a count of 1 may be made of fractions of several rows, as under `spread`.
        """
        is_single = (self.rows(sums) == 1) & (not may_be_parts)
        wanted = np.where(is_single, sums[0] * np.square(self._offset(sums, 0)), self.squared_error(sums))
        return np.asarray(sums[2] > _MOST_CANCELLATION * wanted + sums[0] * _LEAST_DEVIATION**2)

    def counts(self, sums: Floats) -> Floats:
        return sums[:1]

    def totals(self, sums: Floats) -> Floats:
        return sums[1:2] * self.unit + self.centres(sums) * sums[:1]

    def rate(self, sums: Floats) -> Floats:
        return self.centres(sums) + ratio(sums[1], sums[0]) * self.unit

    def is_pure(self, sums: Floats) -> Flags:
        return np.asarray(self.squared_error(sums) == 0)

    def squared_error(self, sums: Floats) -> Floats:
        """Σ(y − ȳ)², or 0 where it is no more than the rounding of the sums."""
        error = self.total_impurity(sums, "variance")
        rounding = np.clip(8 * _EPSILON * self.rows(sums), 8 * _EPSILON, 0.01 / _MOST_CANCELLATION)
        return np.where(error > rounding * sums[2] + sums[0] * _LEAST_DEVIATION**2, error, 0)

    def impurity(self, sums: Floats, criterion: Criterion = "gain") -> Floats:
        """Var(D) = Σ(y − ȳ)² / |D|"""
        return ratio(self.squared_error(sums), sums[0])

    def deviation(self, sums: Floats) -> Floats:
        return np.asarray(np.sqrt(self.impurity(sums)) * self.unit)

    def total_impurity(self, sums: Floats, criterion: Criterion) -> Floats:
        return np.asarray(sums[2] - sums[1] * ratio(sums[1], sums[0]))

    def tolerance(self, sums: Floats) -> Floats:
        """The rounding error of the sums, plus the error that large values had before they were centred."""
        mean_square = ratio(sums[2], sums[0])
        rounding = np.maximum(_TIE, 8 * _EPSILON * np.sqrt(self.rows(sums)))
        size = abs(self._offset(sums, 0))
        return np.asarray(rounding * mean_square + 4 * _EPSILON * size * np.sqrt(self.impurity(sums)))

    def worth_of_a_bit(self, sums: Floats, criterion: Criterion) -> Floats:
        """A small fall in variance saves n/2 × log₂(before / after) bits."""
        return np.asarray(2 * math.log(2) * self.impurity(sums) / self.effective_rows(sums))

    def orderings(self, sums: Floats, whole: Floats, whole_of: Ints) -> Sequence[Floats]:
        """Each value's mean, as standard deviations from its node's mean."""
        mean, deviation = ratio(whole[1], whole[0]), np.sqrt(self.impurity(whole))
        return [(ratio(sums[1], sums[0]) - mean[whole_of]) / np.where(deviation, deviation, 1)[whole_of]]

    def predict(self, sums: Floats, inherited: Predictions | None) -> Predicted:
        groups = sums.shape[1]
        return Predicted(self.rate(sums), np.full(groups, ClassTie.NONE), np.zeros((0, groups), bool))

    def loss(self, sums: Floats, prediction: Predictions) -> Floats:
        """Σ(y − prediction)²"""
        return np.asarray(self.about(sums, prediction)[2])

    def loss_scale(self, loss: Floats | float, largest: float) -> Floats | float:
        """A leaf's squared error may be far smaller than the rounding error of the root's."""
        return np.abs(loss)

    def validation_comparison(self, leaf: str, split: str) -> Message:
        return _(
            "on the validation rows the squared error is {leaf} as a leaf and {split} as a split",
            leaf=leaf,
            split=split,
        )

    def description_length(self, sums: Floats, parent: Ints, rows: Floats) -> DescriptionLength:
        """A split must describe one more mean, to the precision that its rows can give."""
        return DescriptionLength(
            squared_error=self.squared_error(sums), parameter_bits=np.log2(np.maximum(rows, 1)) / 2
        )

    @property
    def least_rate(self) -> float:
        return 0.0 if self.is_never_negative else -np.inf

    def _is_skewed(self, root: Floats) -> Flags:
        """Whether amounts vary by more than their mean, as where most are 0 and a few are large."""
        return np.asarray(self.is_never_negative & (self.deviation(root) > self.rate(root)))

    def _usual_amount(self, sums: Floats, root: Floats) -> Floats:
        """Σy² / Σy, of a group or of all rows if that is more: the size of the amounts that make up a sum.

        Rows that were each 0 or this amount would have the same mean and variance.
        """

        def of(sums: Floats) -> Floats:
            mean, deviation = self.rate(sums), self.deviation(sums)
            return np.asarray(mean + deviation * _relative(deviation, mean))

        return np.maximum(of(sums), of(root))

    def interval(
        self, sums: Floats, n: Floats, z: Floats, root: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Student's interval, or for skewed amounts Fay and Feuer's gamma interval.

        The gamma interval's upper end allows for one more large amount than the group has, so a group of
        zeros is not taken to be certain.
        """
        mean, freedom = self.rate(sums), np.maximum(n - 1, 1)
        t = student_quantile(z, freedom)
        error = self.deviation(sums) / np.sqrt(freedom)
        half = np.where(n > 1.5, t * error, np.inf)
        if root is None or not self._is_skewed(root)[0]:
            return mean - half, mean + half
        # The largest amount lies between Σy² / Σy and √Σy², so their geometric mean stands in for it.
        usual = self._usual_amount(sums, root) / freedom
        one_more = np.sqrt(usual) * np.sqrt(np.maximum(usual, error))
        low = np.minimum(_gamma_quantile(mean, error, -t), mean)
        high = _gamma_quantile(mean + one_more, np.hypot(error, one_more), z)
        # Later rows may have negative amounts after all, such as refunds.
        fits = (n > 1.5) & ((mean > 0) | (error == 0))
        return np.where(fits, low, mean - half), np.where(fits, high, mean + half)

    def log_likelihood_ratio(self, sums: Floats, whole: Floats) -> Floats:
        """z² / 2 at the larger variance, so that neither an outlier nor a few equal values seem a segment.

        The mean of skewed amounts is far from normal, so they are compared as rates of the usual amount.
        """
        variance = np.maximum(self.impurity(sums), self.impurity(whole))
        difference = (self.rate(sums) - self.rate(whole)) / self.unit
        of_a_row = ratio(np.square(difference), 2 * variance)
        if (is_skewed := self._is_skewed(whole)).any():
            amount = self._usual_amount(sums, whole)
            as_rates = divergence(ratio(self.rate(sums), amount), ratio(self.rate(whole), amount))
            of_a_row = np.where(is_skewed, as_rates, of_a_row)
        return np.asarray(self.effective_rows(sums) * of_a_row)

    def stands_out(self, sums: Floats, root: Floats) -> tuple[Flags, Flags]:
        gap = np.abs(self.rate(sums) - self.rate(root))
        is_far = gap >= _LEAST_DEVIATIONS_FROM_AVERAGE * self.deviation(root)
        is_far |= self.is_never_negative & self.has_notable_ratio(sums, root)
        return (gap > 0) & (self.rows(sums) > _FEWEST_ROWS - 0.5), is_far

    def expected_difference(self, rate: float, average: float, average_now: float) -> float:
        """The same difference or, for amounts that have shrunk on average, the same ratio."""
        has_shrunk = self.is_never_negative and 0 < average_now < average
        return (rate - average) * (average_now / average if has_shrunk else 1)

    def leaking_gain(self, root: Floats) -> float:
        return float(self.impurity(root)[0] * _LEAKING_SHARE)

    def main_metrics(self, judged: Judgement) -> Iterator[Metric]:
        return self._r2_and_rmse(judged.sums, judged.prediction, "")

    def other_metrics(self, judged: Judgement, tree: "Tree") -> Iterator[Metric]:
        yield from self._r2_and_rmse(judged.sums, judged.baseline, "baseline_")
        assert judged.absolute_errors is not None
        yield from map(
            Metric, ("mae", "baseline_mae"), judged.absolute_errors / self.weight(judged.sums).sum()
        )

    def _r2_and_rmse(self, sums: Floats, prediction: Floats, prefix: str) -> Iterator[Metric]:
        whole = self.pooled(np.zeros(len(prediction), int), sums, 1)
        error, variation = self.loss(sums, prediction).sum(), self.squared_error(whole)[0]
        yield Metric(f"{prefix}r2", 1 - error / variation if variation else float(error == 0))
        yield Metric(f"{prefix}rmse", float(np.sqrt(error / self.weight(whole)[0])) * self.unit)

    def facts(self) -> dict[str, Any]:
        unit = {"target_unit": self.unit} if self.unit != 1 else {}
        return unit | {"target_never_negative": self.is_never_negative} | super().facts()

    @classmethod
    def from_facts(cls, attribute: Attribute, centre: float, facts: Mapping[str, str]) -> Self:
        unit, is_never_negative = float(facts.get("target_unit", 1)), facts.get("target_never_negative")
        return cls(attribute, facts.get("weight") is not None, centre, unit, is_never_negative == "true")

    def rule_figures(self, sums: Floats, prediction: Predictions, root: Floats) -> dict[str, Floats]:
        return {"deviation": self.deviation(sums)}

    def finding_figures(self, sums: Floats, root: Floats) -> dict[str, Floats]:
        mean = self.rate(sums)
        return {"mean": mean} | ({"lift": mean / self.rate(root)} if self.is_never_negative else {})


def _gamma_quantile(mean: Floats, deviation: Floats, z: Floats) -> Floats:
    """Wilson and Hilferty's approximation, by which the cube root of a gamma variable is normal."""
    spread = _relative(deviation, mean) / 3
    return np.asarray(np.maximum(mean * (1 - np.square(spread) + z * spread) ** 3, 0))


def _relative(deviation: Floats, mean: Floats) -> Floats:
    """The coefficient of variation, or 0 where the mean is not positive."""
    return np.asarray(deviation / np.where(mean > 0, mean, np.inf))


def deviation_sql(y: exp.Expr, centre: exp.Expr, unit: float, *, fails_on_underflow: bool) -> exp.Expr:
    """(y − centre) / unit, in a form that the engine can square."""
    deviation: exp.Expr = y - centre
    if unit != 1:
        deviation = exp.Div(this=exp.paren(deviation), expression=double_sql(unit), typed=True)
    if fails_on_underflow:
        # Adding and subtracting a small number rounds a far smaller one to 0, and changes no other.
        deviation = deviation + double_sql(_LEAST_DEVIATION) - double_sql(_LEAST_DEVIATION)
    return exp.paren(deviation)
