"""All that the learner knows of the rows: counts, for the open nodes of one level at a time.

Open nodes are numbered from 0 within their level. Count arrays have a row for each class.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from ..tree import MISSING, Flags, Floats, Ints


class Branches(NamedTuple):
    """The label-count table: a column of `counts` for each branch, of each attribute, that has rows."""

    node: Ints
    attribute: Ints
    code: Ints
    counts: Floats

    def where(self, wanted: Flags) -> Self:
        return type(self)(*(np.compress(wanted, array, axis=-1) for array in self))  # type: ignore[arg-type]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))


class Cells(NamedTuple):
    """A numeric attribute's known values, in order within each node.

    A cell is one value, where low equals high, or else the bin `low < x <= high`.
    """

    node: Ints
    low: Floats
    high: Floats
    counts: Floats
    missing: Floats  # classes × nodes

    @property
    def is_bin(self) -> Flags:
        return self.low < self.high

    @property
    def known(self) -> Floats:
        """The rows that have a value, as classes × nodes."""
        return sum_by(self.node, self.counts, self.missing.shape[1])


class Routes(NamedTuple):
    """Where the rows of one level go. Rows with no route are finished."""

    # For each node of this level; NO_SPLIT where it stays a leaf.
    attribute: Ints
    threshold: Floats
    # For each open node of the next level.
    parent: Ints
    code: Ints
    share: Floats  # of its parent's rows
    rows: float  # in all of them

    def with_missing_spread(self) -> tuple[Ints, Ints, Ints, Floats]:
        """Parent, code, child and share of each route, when a row with no value takes every branch."""
        child = np.arange(len(self.parent))
        return (
            np.tile(self.parent, 2),
            np.concatenate([self.code, np.full_like(self.code, MISSING)]),
            np.tile(child, 2),
            np.concatenate([np.ones_like(self.share), self.share]),
        )


class RowCounter(Protocol):
    """The rows of the current level, as the learner may question them."""

    def classes(self) -> Floats:
        """Classes × nodes."""

    def categories(self) -> Iterator[Branches]:
        """The counts of each categorical attribute, in their order."""

    def numbers(self, *, may_bin: bool) -> Iterator[tuple[int, Cells]]:
        """The counts of each numeric attribute, by value or by bin."""

    def open_bins(self, bins: Mapping[int, tuple[Cells, Flags]]) -> Iterator[tuple[int, Cells]]:
        """The same cells, with the flagged bins counted again by value."""

    def distinct_values(self, attribute: Ints) -> Ints:
        """For each node, how many values its numeric attribute has there; 0 where that is NO_SPLIT."""

    def descend(self, routes: Routes) -> None:
        """Move on to the next level."""


def sum_by(group: Ints, counts: Floats, groups: int) -> Floats:
    """Add up the columns of a count array that belong to the same group."""
    return np.array([np.bincount(group, row, groups) for row in counts], dtype=float)


def first_of_each(group: Ints) -> Flags:
    """Where each run of equal numbers starts."""
    first = np.ones(len(group), bool)
    first[1:] = group[1:] != group[:-1]
    return first
