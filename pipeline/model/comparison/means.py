"""Comparisons of rates or means. Their evidence is a z² in bits, so a split can be charged for its search.

A normal deviate z is z² / (2 ln 2) bits less likely than 0. So if each split is charged the bits that name
it, the chance that noise pays for any of them is small, as under Bonferroni's correction.
"""

import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ...base.messages import _
from ..arrays import Flags, Floats, Ints, ratio, total_by
from ..settings import Criterion
from ..target import DescriptionLength, Working, student_quantile
from .base import Comparison, Figures, quotient

Z2_OF_A_BIT = 2 * math.log(2)
# A mean of fewer rows is too far from normal to be tested.
FEWEST_ROWS_TO_TEST = 5
# With these, noise pays for a split in about 1 search in 50.
_BITS_OF_MARGIN = 2
# A variance below this share of the mean of d² may be only rounding.
_ROUNDING = 1e-13
_TIE_IN_BITS = 1e-7


def chi_square(figure: Floats, error: Floats, split: Ints, splits: int) -> Floats:
    """Cochran's Q = Σ (x − x̄)² / se² over each split's branches, where x̄ is weighted by 1 / se².

    For two branches it is Welch's z² = (x₁ − x₂)² / (se₁² + se₂²). A branch with no error is left out.
    """
    is_tested = error > 0
    precision, figure = np.where(is_tested, quotient(np.ones(1), error**2), 0), np.where(is_tested, figure, 0)
    mean = ratio(total_by(split, precision * figure, splits), total_by(split, precision, splits))
    return total_by(split, precision * np.square(figure - mean[split]), splits)


def chi_square_tail(x: float, freedom: int) -> float:
    """The chance that a χ² variable exceeds x, by the recurrence of the incomplete gamma function."""
    if x <= 0 or not freedom:
        return 1.0
    shapes = np.arange(freedom % 2 / 2, freedom / 2).tolist()
    terms = (math.exp(shape * math.log(x / 2) - x / 2 - math.lgamma(shape + 1)) for shape in shapes)
    return min(freedom % 2 * math.erfc(math.sqrt(x / 2)) + sum(terms), 1.0)


class ComparedMeans(Comparison):
    # The z² that make up the evidence, by name, and how many parameters a split adds to the model.
    tests: ClassVar[tuple[str, ...]]
    parameters: ClassVar[int]

    most_values_in_a_set = 3
    pruned_by = "mdl"
    inseparable_reason = _("no attribute divides the rows into parts that are large enough to compare")
    _amounts = _amounts_by_squared_weight = (("y",), ("y", "y"))

    def mean_deviations(self, sums: Floats) -> Floats:
        """Each side's mean of d, or 0 if it has no rows."""
        return ratio(self.moment(sums, "y") * self.has_rows(sums), self.counts(sums))

    def values(self, sums: Floats) -> Floats:
        return np.where(self.has_rows(sums), self.centre + self.mean_deviations(sums) * self.unit, np.nan)

    def difference(self, sums: Floats) -> Floats:
        """It is taken before the centre is added back, so that it keeps its digits."""
        a, b = self.mean_deviations(sums)
        return np.where(self.has_rows(sums).all(axis=0), (b - a) * self.unit, np.nan)

    def levels(self, whole: Floats, parts: Floats) -> Floats:
        """The mean distance of each part's rows from the value that its whole has on their own side.

        A part that is exactly one side of its whole, as when a new product has replaced an old one, would
        have no distance at all. It is measured from the value of both sides together.
        """
        is_one_side = (self.side_rows(parts) == self.side_rows(whole) * self.has_rows(parts)).all(axis=0)
        together = ratio(self.moment(whole, "y").sum(axis=0), self.weight(whole))
        is_one_side &= ~self.has_rows(parts).all(axis=0)
        gaps = self.mean_deviations(parts) - np.where(is_one_side, together, self.mean_deviations(whole))
        return ratio((gaps * self.counts(parts) * self.has_rows(parts)).sum(axis=0), self.weight(parts))

    def _effective_side_rows(self, sums: Floats) -> Floats:
        if not self.is_weighted:
            return self.counts(sums)
        rows = quotient(np.square(self.counts(sums)), self.moment(sums, weights=2))
        return np.fmin(rows, self.side_rows(sums))

    def _variances(self, sums: Floats) -> Floats:
        """Each side's sample variance of d. Divided by the effective rows, it is the variance of the mean.

        Under weights the mean is a ratio of sums, whose variance is Σw²(d − d̄)² / (Σw)².
        """
        mean, rows = self.mean_deviations(sums), self._effective_side_rows(sums)
        n, total, squares = (self.moment(sums, *["y"] * power, weights=2) for power in range(3))
        error = np.maximum(squares - 2 * mean * total + np.square(mean) * n, _ROUNDING * abs(squares))
        return np.nan_to_num(quotient(error * rows, n * (rows - 1)))

    def _variances_of_branches(self, whole: Floats, branches: Floats, split: Ints) -> Floats:
        """The greater of a branch's own and its node's, so that rows which happen to lack the rare outcome
        or the large amounts do not seem certain."""
        return np.maximum(self._variances(branches), self._variances(whole)[:, split])

    def deviation(self, sums: Floats) -> Floats:
        variance = ratio((self._variances(sums) * self.counts(sums)).sum(axis=0), self.weight(sums))
        return np.asarray(np.sqrt(variance) * self.unit)

    def sum_of_squares(self, sums: Floats) -> Floats:
        return super().sum_of_squares(sums) if self.is_rate else self.moment(sums, "y", "y").sum(axis=0)

    def is_pure(self, sums: Floats) -> Flags:
        squares = self.moment(sums, "y", "y")
        error = squares - self.moment(sums, "y") * self.mean_deviations(sums)
        return np.asarray(((error <= _ROUNDING * squares) | ~self.has_rows(sums)).all(axis=0))

    def _test_differences(self, whole: Floats, branches: Floats, split: Ints) -> Working:
        rows = self._effective_side_rows(branches)
        variance = self._variances_of_branches(whole, branches, split)
        error = np.sqrt(quotient(variance, rows * _are_enough(rows)))
        z2 = chi_square(self.difference(branches) / self.unit, np.hypot(*error), split, whole.shape[1])
        figures = {"effective": rows, "variance": variance * self.unit**2, "error": error * self.unit}
        by_side = {
            f"{name}_{side}": own
            for name, both in figures.items()
            for side, own in zip("ab", both, strict=True)
        }
        return Working(by_side, {"z2_difference": z2})

    def _test_shares(self, whole: Floats, branches: Floats, split: Ints) -> Working:
        """Whether the branches differ in the share of their rows that is on side b."""

        def share_and_variance(sums: Floats) -> tuple[Floats, Floats]:
            share, (on_a, on_b) = ratio(self.counts(sums)[1], self.weight(sums)), self.moment(sums, weights=2)
            return share, ratio(on_a * np.square(share) + on_b * np.square(1 - share), on_a + on_b)

        (share, own), rows = share_and_variance(branches), self.effective_rows(branches)
        variance = np.maximum(own, share_and_variance(whole)[1][split])
        error = np.sqrt(quotient(variance, rows * _are_enough(rows)))
        return Working({"share_error": error}, {"z2_share": chi_square(share, error, split, whole.shape[1])})

    @abstractmethod
    def bits(self, z2: Mapping[str, Floats]) -> Floats:
        """The evidence of splits, from the z² of their `tests`."""

    def _joined(self, *parts: Working) -> Working:
        of_splits = {name: figure for part in parts for name, figure in part.of_splits.items()}
        of_branches = {name: figure for part in parts for name, figure in part.of_branches.items()}
        return Working(of_branches, of_splits | {"evidence": self.bits(of_splits)})

    def _is_offered(self, whole: Floats, left: Floats, right: Floats, evidence: Floats) -> Flags:
        return _are_enough(self.effective_rows(left)) & _are_enough(self.effective_rows(right))

    def tolerance(self, sums: Floats) -> Floats:
        return _TIE_IN_BITS * self.worth_of_a_bit(sums, "gain")

    def worth_of_a_bit(self, sums: Floats, criterion: Criterion) -> Floats:
        return np.nan_to_num(quotient(np.ones(1), self.weight(sums)))

    @property
    def bits_of_any_split(self) -> int:
        """Besides its name, a split is charged a bit to mark it, a bit for each parameter, and a margin."""
        return 1 + self.parameters + _BITS_OF_MARGIN

    def description_length(self, sums: Floats, parent: Ints, rows: Floats) -> DescriptionLength:
        """A split is charged in full, since a segment that is not real costs more than one that is missed."""
        evidence = self.evidence(sums, sums[:, 1:], parent[1:]) * ratio(rows, self.effective_rows(sums))
        return DescriptionLength(
            parameter_bits=self.parameters + _BITS_OF_MARGIN, evidence=evidence, share_charged=1.0
        )

    def _variance_of_difference(self, sums: Floats, root: Floats) -> Floats:
        """Each side is allowed one more rare outcome or large amount than it has, as Agresti and Caffo do."""
        rows, one_more = self._effective_side_rows(sums), np.ones(1)
        if not self.is_rate:
            one_more = self._variances(root)
            if self.is_never_negative:  # amounts with a large coefficient of variation are skewed
                one_more = one_more * (
                    1 + np.nan_to_num(quotient(one_more, (self.values(root) / self.unit) ** 2))
                )
        variance = quotient(self._variances(sums) + quotient(one_more, rows), rows * (rows > 1.5))
        return np.asarray(variance.sum(axis=0))

    def interval(
        self, sums: Floats, n: Floats, z: Floats, root: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Welch's interval of each difference. It is NaN where a side has fewer than two rows."""
        variance = self._variance_of_difference(sums, sums if root is None else root)
        freedom = np.maximum(self._effective_side_rows(sums).min(axis=0) - 1, 1)
        half = student_quantile(z, freedom) * np.sqrt(variance * quotient(self.effective_rows(sums), n))
        return self.difference(sums) - half * self.unit, self.difference(sums) + half * self.unit

    def log_likelihood_ratio(self, sums: Floats, whole: Floats) -> Floats:
        gap = (self.difference(sums) - self.difference(whole)) / self.unit
        return np.nan_to_num(quotient(np.square(gap), 2 * self._variance_of_difference(sums, whole)))


class Effect(ComparedMeans):
    """Side a is the control arm. A split's evidence is that the treatment's effect differs by branch."""

    question = answer_name = "effect"
    tests, parameters = ("z2_difference",), 1

    def working(self, whole: Floats, branches: Floats, split: Ints) -> Working:
        return self._joined(self._test_differences(whole, branches, split))

    def bits(self, z2: Mapping[str, Floats]) -> Floats:
        return z2["z2_difference"] / Z2_OF_A_BIT

    def _is_offered(self, whole: Floats, left: Floats, right: Floats, evidence: Floats) -> Flags:
        """An effect needs both arms."""
        rows = np.minimum(self._effective_side_rows(left), self._effective_side_rows(right))
        return np.asarray(_are_enough(rows).all(axis=0))


class Change(ComparedMeans):
    """Side a is the earlier period. Branches may differ in their change of rate, or in their change of mix.

    A change of mix takes two things: a branch's share of the rows changed, and its level is unusual.
    """

    question = "change"
    tests, parameters = ("z2_difference", "z2_share", "z2_level"), 2

    def working(self, whole: Floats, branches: Floats, split: Ints) -> Working:
        tests = (self._test_differences, self._test_shares, self._test_levels)
        working = self._joined(*(test(whole, branches, split) for test in tests))
        working.of_splits["z2_mix"] = _sobel(working.of_splits)
        return working

    def _test_levels(self, whole: Floats, branches: Floats, split: Ints) -> Working:
        n, rows = self.weight(branches), self.effective_rows(branches)
        level = self.levels(whole[:, split], branches)
        variance = self._variances_of_branches(whole, branches, split) * self.moment(branches, weights=2)
        error = quotient(np.sqrt(np.maximum(variance.sum(axis=0), 0)), n * _are_enough(rows))
        return Working(
            {"level": level * self.unit, "level_error": error * self.unit},
            {"z2_level": chi_square(level, error, split, whole.shape[1])},
        )

    def bits(self, z2: Mapping[str, Floats]) -> Floats:
        return (z2["z2_difference"] + _sobel(z2)) / Z2_OF_A_BIT

    def contributions(self, sums: Floats, root: Floats) -> Figures:
        """With shares w, rates r, and side a's overall rate R: w_b (r_b − r_a), and (w_b − w_a)(r_a − R).

        A new segment has no r_a, so it takes r_b, and all of its contribution is from the mix.
        """
        has_rows, (a, b) = self.has_rows(sums), self.mean_deviations(sums)
        share_a, share_b = ratio(self.counts(sums) * has_rows, self.counts(root))
        a = np.where(has_rows[0], a, b)
        from_rate = share_b * (b - a) * self.unit + 0.0
        from_mix = (share_b - share_a) * (a - self.mean_deviations(root)[0]) * self.unit + 0.0
        return {"contribution": from_rate + from_mix, "from_rate": from_rate, "from_mix": from_mix}


class Imbalance(ComparedMeans):
    """The check of an experiment: a split's evidence is that its branches predict who was treated."""

    # It is charged as for two parameters, so that a randomised experiment is very seldom doubted.
    tests, parameters = ("z2_share",), 2

    def working(self, whole: Floats, branches: Floats, split: Ints) -> Working:
        return self._joined(self._test_shares(whole, branches, split))

    def bits(self, z2: Mapping[str, Floats]) -> Floats:
        return z2["z2_share"] / Z2_OF_A_BIT


def _are_enough(effective_rows: Floats) -> Flags:
    return effective_rows > FEWEST_ROWS_TO_TEST * (1 - 1e-9)


def _sobel(z2: Mapping[str, Floats]) -> Floats:
    """Sobel's z² of a product, 1 / (1/z₁² + 1/z₂²), which is less than both."""
    share, level = z2["z2_share"], z2["z2_level"]
    return ratio(share * level, share + level)
