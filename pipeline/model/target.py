"""What a tree predicts. A target says what SQL adds up, and what follows from those sums.

An array of sums has a row for each thing that is added up, and a column for each group of rows. With survey
weights, two more rows follow the target's own: the number of rows, and the sum of the squared weights.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Floats, Ints, ratio
from .attribute import Attribute
from .settings import Criterion

# Each prediction is a class's position among the labels, or a number for a numeric target.
Predictions = NDArray[Any]
# What SQL adds up for a row, besides how many cases it stands for: a product of its columns `weight` and `y`.
Term = tuple[str, ...]


class Predicted(NamedTuple):
    prediction: Predictions
    class_tie: Ints  # a `ClassTie`
    best_classes: Flags  # a row for each class: whether it would be as good a prediction


@dataclass(frozen=True)
class Target(ABC):
    attribute: Attribute
    is_weighted: bool = False

    has_classes: ClassVar[bool]
    impurity_name: ClassVar[str]  # as the run file's columns have it

    @property
    def name(self) -> str:
        return self.attribute.name

    @property
    def width(self) -> int:
        """How many sums a group has."""
        return self._own_width + 2 * self.is_weighted

    @property
    def terms(self) -> list[Term]:
        if not self.is_weighted:
            return self._own_terms
        return [*(("weight", *term) for term in self._own_terms), (), ("weight", "weight")]

    def add_up(self, label: Ints, amounts: Floats, group: Ints, groups: int) -> Floats:
        """The sums of each group, from rows of a GROUP BY that has the label and the sum of each term."""
        own = self._add_up_own(label, amounts, group, groups)
        if not self.is_weighted:
            return own
        return np.vstack([own, *(np.bincount(group, amount, groups) for amount in amounts[-2:])])

    @property
    def loss_is_errors(self) -> bool:
        """Whether `loss` counts wrong answers, as against their costs or their squared errors."""
        return False

    def own(self, sums: Floats) -> Floats:
        return sums[:-2] if self.is_weighted else sums

    def weight(self, sums: Floats) -> Floats:
        """|D|, as the arithmetic takes it."""
        return np.asarray(self.counts(sums).sum(axis=0))

    def rows(self, sums: Floats) -> Floats:
        """Unweighted rows, as --min-split and its like measure them. A row with a count of n is n rows."""
        return sums[-2] if self.is_weighted else self.weight(sums)

    def effective_rows(self, sums: Floats) -> Floats:
        """Kish's (Σw)² / Σw²: how many unweighted rows would tell as much."""
        return ratio(np.square(self.weight(sums)), sums[-1]) if self.is_weighted else self.weight(sums)

    def without(self, whole: Floats, part: Floats) -> Floats:
        """The sums of the other rows. Rounding never takes a count below 0."""
        rest = whole - part
        np.maximum(self.counts(rest), 0, out=self.counts(rest))
        return rest

    @property
    @abstractmethod
    def _own_width(self) -> int: ...

    @property
    @abstractmethod
    def _own_terms(self) -> list[Term]: ...

    @abstractmethod
    def _add_up_own(self, label: Ints, amounts: Floats, group: Ints, groups: int) -> Floats: ...

    @abstractmethod
    def counts(self, sums: Floats) -> Floats:
        """The sums that add up to a group's weight: one for each class, or only n for a numeric target."""

    @abstractmethod
    def totals(self, sums: Floats) -> Floats:
        """Sums that, divided by the group's weight, give each class's probability, or the mean."""

    @abstractmethod
    def rate(self, sums: Floats) -> Floats:
        """The figure that segments are compared by: the positive class's share, or the mean."""

    @abstractmethod
    def is_pure(self, sums: Floats) -> Flags: ...

    @abstractmethod
    def impurity(self, sums: Floats, criterion: Criterion = "gain") -> Floats: ...

    @abstractmethod
    def total_impurity(self, sums: Floats, criterion: Criterion) -> Floats:
        """|D| × impurity, which adds up over the branches of a split."""

    @abstractmethod
    def tolerance(self, sums: Floats) -> Floats:
        """Scores of a group's splits that differ by less than this are equal."""

    @abstractmethod
    def worth_of_a_bit(self, sums: Floats, criterion: Criterion) -> Floats:
        """The fall in a group's impurity that shortens the description of its rows by one bit."""

    @abstractmethod
    def corners(self, sums: Floats) -> Sequence[Floats]:
        """Points whose convex hull, with 0 and `sums`, holds any part of a group's sums. [] if too many."""

    @abstractmethod
    def orderings(self, sums: Floats, whole: Floats, whole_of: Ints) -> Sequence[Floats]:
        """Keys to sort values by before dividing them in two. If there is one key, it finds the best set."""

    @abstractmethod
    def predict(self, sums: Floats, inherited: Predictions | None) -> Predicted:
        """Each group's prediction, given its parent's."""

    @abstractmethod
    def loss(self, sums: Floats, prediction: Predictions) -> Floats:
        """What it costs to give each group this prediction."""

    @abstractmethod
    def spelled(self, prediction: Predictions) -> Predictions:
        """Predictions as the run file holds them."""
