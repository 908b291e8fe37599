"""All that the learner knows of the rows: sums, for the open nodes of one level at a time.

Open nodes are numbered from 0 within their level. model/target.py says what an array of sums holds.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from ..model.arrays import Flags, Floats, Ints, sum_by
from ..model.split import CodeLookup


class Cells(NamedTuple):
    """The label-count table of some attributes, which are all categorical or all numeric.

    A candidate is one of these attributes at one node. Candidates are numbered attribute by attribute,
    and a candidate's cells are in order. A cell is one code or number, where low equals high, or else
    the bin `low < x <= high`.
    """

    attributes: Ints
    candidate: Ints
    low: Floats
    high: Floats
    sums: Floats
    missing: Floats  # the sums of the rows with no value, for each candidate
    first_node: int = 0  # above 0 where the level is counted in runs of nodes, to save memory
    centres: Floats | None = None  # the centre that each candidate's sums were taken about

    @property
    def candidates(self) -> int:
        return int(self.missing.shape[1])

    @property
    def node_of(self) -> Ints:
        """The node of each candidate."""
        return self.first_node + np.arange(self.candidates) % (self.candidates // len(self.attributes))

    @property
    def attribute_of(self) -> Ints:
        """The attribute of each candidate."""
        return np.repeat(self.attributes, self.candidates // len(self.attributes))

    @property
    def is_bin(self) -> Flags:
        return self.low < self.high

    @property
    def known(self) -> Floats:
        """The sums of the rows that have a value, for each candidate."""
        return sum_by(self.candidate, self.sums, self.candidates)


class Descent(NamedTuple):
    """Where the rows of one level go."""

    splits: CodeLookup
    # For each child.
    share: Floats  # of its parent's weight
    sums: Floats
    is_open: Flags  # false for a leaf, whose rows go no further


class RowCounter(Protocol):
    """The rows of the current level, and what the learner can ask about them."""

    def totals(self) -> Floats:
        """The sums of each node of the current level."""

    def count(self) -> Iterator[Cells]:
        """The counts of all attributes, a few at a time. Numbers are counted by value, or by bin."""

    def open_bins(self, cells: Cells, wanted: Flags) -> Cells:
        """The same cells, with the flagged bins counted again by value. `count` must have ended."""

    def recount(self, splits: CodeLookup, share: Floats, sums: Floats) -> Floats:
        """A numeric target's sums of the children of these splits, with the imprecise ones counted again."""

    def descend(self, descent: Descent) -> None:
        """Move on to the next level."""
