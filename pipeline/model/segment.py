"""A set of rows that a few conditions describe, and the finding that reports it."""

from dataclasses import replace
from typing import NamedTuple

from .condition import Path
from .tree import Tree


class Segment(NamedTuple):
    """The rows that reach one node of a tree.

    The tree is the run's, unless --max-conditions searched for the segment. It is then a small tree of the
    segment's own, which has only the splits on the way there.
    """

    tree: Tree
    end: int

    @property
    def path(self) -> Path:
        """Its conditions. A segment holds whole rows, so it leaves out those that `spread` divides."""
        tree = replace(self.tree, missing="branch") if self.tree.missing == "spread" else self.tree
        return tree.path(self.end)


class StoredFinding(NamedTuple):
    """A row of `findings` or `low_findings`. A figure that the run file lacks is None."""

    rank: int
    node: int | None  # in the run's tree; None if --max-conditions found a segment that is not a node
    where: Segment
    segment: str  # the conditions, in English
    n: float
    rows: float
    share: float
    rate: float  # the positive rate, or the mean
    rate_low: float | None
    rate_high: float | None
    positives: float | None
    lift: float | None
    excess: float  # the cases, or the amount, beyond what the average would give; negative below the average
    # These two leave out the rows of better-ranked findings, so they add up even where segments overlap.
    own_share: float
    own_excess: float
    held_out_rows: float | None
    held_out_rate: float | None
    past_period: bool
    entities: int | None
    condition: str
    query: str | None

    @property
    def path(self) -> Path:
        return self.where.path
