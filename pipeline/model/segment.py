"""A set of rows that a few conditions describe, and the finding that reports it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from .arrays import Floats, Ints
from .condition import Path
from .split import Split
from .tree import Tree


class Segment(NamedTuple):
    """The rows that reach one node of a tree.

    The tree is the run's, unless --max-conditions searched for the segment. It is then a small tree of the
    segment's own, which has only the splits on the way there.
    """

    tree: Tree
    end: int

    @classmethod
    def of_own_tree(
        cls, run_tree: Tree, parent: Ints, depth: Ints, splits: Sequence[Split | None], sums: Floats, end: int
    ) -> Self:
        """A searched segment. Its tree has the attributes and the target of the run's."""
        prediction, cut = run_tree.target.predict(sums, None).prediction, np.zeros(len(parent), bool)
        tree = Tree(
            run_tree.attributes, run_tree.target, "branch", parent, depth, splits, sums, prediction, cut
        )
        return cls(tree, end)

    @property
    def sums(self) -> Floats:
        """Its node's sums, as one column."""
        return self.tree.sums[:, [self.end]]

    @property
    def is_past(self) -> bool:
        """Whether it ends at some date, so that later rows can't fall in it."""
        attributes = self.tree.attributes
        return any(attributes[each.attribute].kind == "date" and each.up_to is not None for each in self.path)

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
