"""What a tree predicts. A target says what SQL adds up, and what follows from those sums.

An array of sums has a row for each thing that is added up, and a column for each group of rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from .arrays import Flags, Floats, Ints
from .attribute import Attribute
from .settings import Criterion


@dataclass(frozen=True)
class Target(ABC):
    attribute: Attribute

    @property
    def name(self) -> str:
        return self.attribute.name

    @property
    @abstractmethod
    def width(self) -> int:
        """How many sums a group has."""

    @abstractmethod
    def add_up(self, label: Ints, amounts: Floats, group: Ints, groups: int) -> Floats:
        """The sums of each group, from the rows of a GROUP BY that includes the label."""

    @abstractmethod
    def counts(self, sums: Floats) -> Floats:
        """The sums that divide a group's weight among them."""

    def weight(self, sums: Floats) -> Floats:
        """|D|, as the arithmetic takes it."""
        return self.counts(sums).sum(axis=0)  # type: ignore[no-any-return]

    def rows(self, sums: Floats) -> Floats:
        """What limits such as --min-split are measured in."""
        return self.weight(sums)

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
    def corners(self, sums: Floats) -> Sequence[Floats]:
        """Sums whose hull holds those of any part of a group, between none and all. Empty if too many."""

    @abstractmethod
    def predict(self, sums: Floats, inherited: Ints | None) -> tuple[Ints, Ints]:
        """Each group's prediction, given its parent's, and how a tie was settled."""

    @abstractmethod
    def loss(self, sums: Floats, prediction: Ints) -> Floats:
        """What it costs to give each group this prediction."""
