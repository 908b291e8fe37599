"""A target of classes. Its sums are the counts of each class."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self, TypeVar

import numpy as np

from .arrays import Flags, Floats, Ints, ratio, x_log_x
from .reasons import ClassTie
from .settings import Criterion
from .target import Predicted, Predictions, Target, Term

_TIE, _TIE_OF_WEIGHTS = 1e-12, 1e-11
_MOST_CLASSES_FOR_CORNERS = 4
_MOST_ORDERINGS = 10

Label = TypeVar("Label")


def rarest(sizes: Mapping[Label, float]) -> Label:
    """The smallest class. Of equals it is the last in order, so that yes, 是, true and 1 win."""
    return min(reversed(list(sizes)), key=sizes.__getitem__)


@dataclass(frozen=True)
class Classes(Target):
    positive: int | None = None  # the class that rates are of; None until it is settled
    favoured: int | None = None  # the class that wins ties
    costs: tuple[float, ...] = ()  # of missing a row of each class; none if all cost 1

    has_classes = True
    impurity_name = "entropy"

    @property
    def _own_width(self) -> int:
        return len(self.attribute.values)

    @property
    def _own_terms(self) -> list[Term]:
        return [()]

    @property
    def _tie(self) -> float:
        return _TIE_OF_WEIGHTS if self.is_weighted else _TIE

    def _add_up_own(self, label: Ints, amounts: Floats, group: Ints, groups: int) -> Floats:
        counts = np.bincount(label * groups + group, amounts[0], self._own_width * groups)
        return counts.astype(float, copy=False).reshape(self._own_width, groups)

    def with_positive(self, whole: Floats) -> Self:
        """The target with a positive class: the one that was named, or else the rarest."""
        if self.positive is not None:
            return self
        return replace(self, positive=rarest(dict(enumerate(self.counts(whole)[:, 0]))))

    @property
    def loss_is_errors(self) -> bool:
        return not self.costs

    def counts(self, sums: Floats) -> Floats:
        return self.own(sums)

    def totals(self, sums: Floats) -> Floats:
        return self.own(sums)

    def stakes(self, sums: Floats) -> Floats:
        """What it would cost to miss the rows of each class. A class that training lacked costs 1."""
        counts = self.counts(sums)
        if not self.costs:
            return counts
        costs = np.pad(self.costs, (0, len(counts) - len(self.costs)), constant_values=1)
        return np.asarray(counts * costs[:, None])

    def rate(self, sums: Floats) -> Floats:
        assert self.positive is not None
        return ratio(sums[self.positive], self.weight(sums))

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
        return np.full(sums.shape[1], self._tie)

    def worth_of_a_bit(self, sums: Floats, criterion: Criterion) -> Floats:
        """n × gain is in bits. A fall in Gini is turned into bits by way of χ², which both approach."""
        per_row = 1 / self.effective_rows(sums)
        if criterion != "gini":
            return per_row
        degrees = np.maximum(np.count_nonzero(self.counts(sums), axis=0) - 1, 1)
        return np.asarray(per_row * 2 * math.log(2) * self.impurity(sums, "gini") / degrees)

    def corners(self, sums: Floats) -> Sequence[Floats]:
        """A part of a group holds from none to all of each class, so its counts lie in a box."""
        if self._own_width > _MOST_CLASSES_FOR_CORNERS:
            return []
        shares = [*product((0, 1), repeat=self._own_width)][1:-1]
        return [sums * np.resize(corner, self.width)[:, None] for corner in shares]

    def orderings(self, sums: Floats, whole: Floats, whole_of: Ints) -> Sequence[Floats]:
        """The share of each of the node's commonest classes. For two classes, one is enough."""
        counts = self.counts(sums)
        commonest = np.argsort(-np.round(ratio(self.counts(whole), self.weight(whole)), 10), 0, kind="stable")
        tried = commonest[: 1 if len(counts) == 2 else _MOST_ORDERINGS]
        return [
            ratio(counts[label[whole_of], np.arange(len(whole_of))], self.weight(sums)) for label in tried
        ]

    def predict(self, sums: Floats, inherited: Predictions | None) -> Predicted:
        """The cheapest class. A tie goes to the favoured class, else the parent's, else the first."""
        stakes = self.stakes(sums)
        is_best = stakes >= stakes.max(axis=0) * (1 - self._tie)
        prediction, tie = np.argmax(is_best, axis=0), np.full(stakes.shape[1], ClassTie.FIRST)
        for choice, reason in ((inherited, ClassTie.PARENT), (self.favoured, ClassTie.POSITIVE)):
            if choice is not None:
                applies = is_best[choice, np.arange(len(tie))]
                prediction, tie = np.where(applies, choice, prediction), np.where(applies, reason, tie)
        return Predicted(prediction, np.where(is_best.sum(axis=0) > 1, tie, ClassTie.NONE), is_best)

    def loss(self, sums: Floats, prediction: Predictions) -> Floats:
        """The rows of other classes, each at its cost."""
        stakes = self.stakes(sums)
        return np.asarray(stakes.sum(axis=0) - stakes[prediction, np.arange(len(prediction))])

    def spelled(self, prediction: Predictions) -> Predictions:
        return np.asarray(np.array(self.attribute.values, object)[prediction])
