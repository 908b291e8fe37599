"""A target of classes. Its sums are the counts of each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from .arrays import Flags, Floats, Ints, ratio, x_log_x
from .reasons import ClassTie
from .settings import Criterion
from .target import Target

_TIE = 1e-12
_MOST_CLASSES_FOR_CORNERS = 4


@dataclass(frozen=True)
class Classes(Target):
    favoured: int | None = None  # the class that wins ties

    @property
    def width(self) -> int:
        return len(self.attribute.values)

    def add_up(self, label: Ints, amounts: Floats, group: Ints, groups: int) -> Floats:
        counts = np.bincount(label * groups + group, amounts[0], self.width * groups)
        return counts.astype(float, copy=False).reshape(self.width, groups)

    def counts(self, sums: Floats) -> Floats:
        return sums

    def is_pure(self, sums: Floats) -> Flags:
        return np.asarray(np.count_nonzero(self.counts(sums), axis=0) == 1)

    def impurity(self, sums: Floats, criterion: Criterion = "gain") -> Floats:
        """Ent(D) = −Σ pₖ log₂ pₖ, or Gini(D) = 1 − Σ pₖ²"""
        shares = ratio(self.counts(sums), self.weight(sums))
        if criterion == "gini":
            return np.asarray(1.0 - np.square(shares).sum(axis=0))
        # Subtracting from zero, where negating would give a pure node -0.0.
        return np.asarray(0.0 - x_log_x(shares).sum(axis=0))

    def total_impurity(self, sums: Floats, criterion: Criterion) -> Floats:
        counts, n = self.counts(sums), self.weight(sums)
        if criterion == "gini":
            return np.asarray(n - ratio(np.square(counts).sum(axis=0), n))
        return np.asarray(x_log_x(n) - x_log_x(counts).sum(axis=0))

    def tolerance(self, sums: Floats) -> Floats:
        return np.full(sums.shape[1], _TIE)

    def corners(self, sums: Floats) -> Sequence[Floats]:
        """A part holds from none to all of each class: a box."""
        if self.width > _MOST_CLASSES_FOR_CORNERS:
            return []
        return [sums * np.array(corner)[:, None] for corner in product((0, 1), repeat=self.width)][1:-1]

    def predict(self, sums: Floats, inherited: Ints | None) -> tuple[Ints, Ints]:
        """The commonest class. A tie goes to the favoured class, else the parent's, else the first."""
        counts = self.counts(sums)
        is_best = counts >= counts.max(axis=0) * (1 - _TIE)
        prediction, tie = np.argmax(is_best, axis=0), np.full(counts.shape[1], ClassTie.FIRST)
        for choice, reason in ((inherited, ClassTie.PARENT), (self.favoured, ClassTie.POSITIVE)):
            if choice is not None:
                applies = is_best[choice, np.arange(len(tie))]
                prediction, tie = np.where(applies, choice, prediction), np.where(applies, reason, tie)
        return prediction, np.where(is_best.sum(axis=0) > 1, tie, ClassTie.NONE)

    def loss(self, sums: Floats, prediction: Ints) -> Floats:
        """The rows of other classes."""
        return np.asarray(self.weight(sums) - sums[prediction, np.arange(len(prediction))])
