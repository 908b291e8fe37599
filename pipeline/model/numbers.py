"""A target of numbers. Its sums are n, Σy and Σy², with y taken from a centre so that it keeps its digits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Flags, Floats, Ints, ratio, sum_by
from .reasons import ClassTie
from .settings import Criterion
from .target import Predicted, Predictions, Target, Term

_EPSILON = float(np.finfo(float).eps)
_TIE = 1e-12


@dataclass(frozen=True)
class Numbers(Target):
    centre: float = 0.0

    has_classes = False
    impurity_name = "variance"

    @property
    def _own_width(self) -> int:
        return 3

    @property
    def _own_terms(self) -> list[Term]:
        return [(), ("y",), ("y", "y")]

    def _add_up_own(self, label: Ints, amounts: Floats, group: Ints, groups: int) -> Floats:
        return sum_by(group, amounts[:3], groups)

    def counts(self, sums: Floats) -> Floats:
        return sums[:1]

    def totals(self, sums: Floats) -> Floats:
        return sums[1:2] + self.centre * sums[:1]

    def rate(self, sums: Floats) -> Floats:
        return self.centre + ratio(sums[1], sums[0])

    def is_pure(self, sums: Floats) -> Flags:
        return np.asarray(self.squared_error(sums) == 0)

    def squared_error(self, sums: Floats) -> Floats:
        """Σ(y − ȳ)², or 0 where it is no more than the rounding of the sums."""
        error = self.total_impurity(sums, "variance")
        return np.where(error > 8 * _EPSILON * np.maximum(self.rows(sums), 1) * sums[2], error, 0)

    def impurity(self, sums: Floats, criterion: Criterion = "gain") -> Floats:
        """Var(D) = Σ(y − ȳ)² / |D|"""
        return ratio(self.squared_error(sums), sums[0])

    def total_impurity(self, sums: Floats, criterion: Criterion) -> Floats:
        with np.errstate(over="ignore"):  # at a corner with no rows, which then bounds nothing
            return np.asarray(sums[2] - ratio(np.square(sums[1]), sums[0]))

    def tolerance(self, sums: Floats) -> Floats:
        """The rounding error of the sums, plus the error that large values had before they were centred."""
        mean_square = ratio(sums[2], sums[0])
        rounding = np.maximum(_TIE, 8 * _EPSILON * np.sqrt(self.rows(sums)))
        return np.asarray(
            rounding * mean_square + 4 * _EPSILON * abs(self.centre) * np.sqrt(self.impurity(sums))
        )

    def worth_of_a_bit(self, sums: Floats, criterion: Criterion) -> Floats:
        """A small fall in variance saves n/2 × log₂(before / after) bits."""
        return np.asarray(2 * math.log(2) * self.impurity(sums) / self.effective_rows(sums))

    def corners(self, sums: Floats) -> Sequence[Floats]:
        """By Cauchy–Schwarz, a part's Σy is within √(n × squared error) / 2 of its share of the whole's."""
        shift = np.zeros_like(sums)
        shift[1] = np.sqrt(sums[0] * np.maximum(self.total_impurity(sums, "variance"), 0)) / 2
        return [shift, -shift, sums + shift, sums - shift]

    def orderings(self, sums: Floats, whole: Floats, whole_of: Ints) -> Sequence[Floats]:
        """Each value's mean, as standard deviations from its node's mean."""
        mean, deviation = ratio(whole[1], whole[0]), np.sqrt(self.impurity(whole))
        return [(ratio(sums[1], sums[0]) - mean[whole_of]) / np.where(deviation, deviation, 1)[whole_of]]

    def predict(self, sums: Floats, inherited: Predictions | None) -> Predicted:
        groups = sums.shape[1]
        return Predicted(self.rate(sums), np.full(groups, ClassTie.NONE), np.zeros((0, groups), bool))

    def loss(self, sums: Floats, prediction: Predictions) -> Floats:
        """Σ(y − prediction)²"""
        miss = ratio(sums[1], sums[0]) - (prediction - self.centre)
        return np.asarray(self.squared_error(sums) + sums[0] * np.square(miss))

    def spelled(self, prediction: Predictions) -> Predictions:
        return prediction
