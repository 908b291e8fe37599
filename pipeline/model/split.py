"""A node's question, and which branch each answer takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints, starts_of
from .attribute import MISSING
from .condition import NO_VALUES, Condition

# How the run file holds a candidate: a branch for each value, two sides of a threshold, or two sets.
SplitShape = Literal["values", "threshold", "groups"]

NO_SPLIT = NO_BRANCH = -1
_STOP = np.array([NO_BRANCH], np.int16)


@dataclass(frozen=True, eq=False)
class Split:
    """A cell's code is its category's, or for a number 1 + how many of the thresholds are below it."""

    attribute: int
    thresholds: tuple[float, ...] | None  # None for categories; dates are seconds since 1970
    # The branch of each code, from MISSING up. With NO_BRANCH a row stops here, or is spread.
    branches: NDArray[np.int16]

    @cached_property
    def codes(self) -> list[NDArray[np.int16]]:
        """The codes that take each branch, branch by branch."""
        in_order = np.argsort(self.branches, kind="stable").astype(np.int16)
        ends = np.cumsum(np.bincount(self.branches + 1)).tolist()
        return [in_order[start:end] for start, end in pairwise(ends)]

    @property
    def has_missing_branch(self) -> bool:
        """Whether the first branch takes the rows with no value, and no others."""
        return len(self.codes[0]) == 1 and int(self.codes[0][0]) == MISSING

    def within(self, codes: NDArray[np.integer]) -> "Split":
        """The split, naming only these codes. A branch that has none of them keeps the codes it had."""
        is_possible = np.isin(np.arange(len(self.branches)), codes)
        is_narrowed = ~is_possible & np.isin(self.branches, self.branches[is_possible])
        return replace(self, branches=np.where(is_narrowed, _STOP, self.branches))

    def condition(self, branch: int) -> Condition:
        codes = self.codes[branch].tolist()
        takes_missing = codes[:1] == [MISSING]
        known, weight = codes[takes_missing:], float(takes_missing)
        if not known or self.thresholds is None:
            return Condition(self.attribute, frozenset(known) or NO_VALUES, missing_weight=weight)
        bounds = (None, *self.thresholds, None)
        return Condition(self.attribute, None, bounds[known[0] - 1], bounds[known[-1]], weight)


def branch_for_each(codes: int, *, with_missing: bool) -> NDArray[np.int16]:
    """Each of so many known codes has its own branch. Missing, if it has one, comes first."""
    return (np.arange(codes + 1) - (not with_missing)).astype(np.int16)


class CodeLookup(NamedTuple):
    """Some nodes' splits as flat arrays, so that SQL can look up the child that a row's code leads to."""

    # For each node.
    attribute: Ints  # NO_SPLIT at a leaf
    threshold: Floats  # the split's first threshold, or infinity if it has none
    first_slot: Ints  # a slot is one code at one node; this is MISSING's, and the other codes follow
    # For each slot.
    child: Ints  # counted through all the nodes' children, or NO_BRANCH
    # For each child.
    parent: Ints

    @classmethod
    def of(cls, splits: Sequence[Split | None], codes: Sequence[int] = ()) -> Self:
        """`codes` is how many codes each attribute has, for rows that may hold values new to the tree."""
        tables = [_STOP if split is None else split.branches for split in splits]
        for node, split in enumerate(splits if codes else ()):
            if split and (unseen := codes[split.attribute] - len(split.branches)) > 0:
                tables[node] = np.append(split.branches, _STOP.repeat(unseen))
        slots, branch = np.array([len(table) for table in tables]), np.concatenate(tables).astype(np.int64)
        children = np.maximum.reduceat(branch, starts_of(slots)) + 1
        return cls(
            attribute=np.array([NO_SPLIT if split is None else split.attribute for split in splits]),
            threshold=np.array(
                [split.thresholds[0] if split and split.thresholds else np.inf for split in splits]
            ),
            first_slot=starts_of(slots),
            child=np.where(branch == NO_BRANCH, NO_BRANCH, np.repeat(starts_of(children), slots) + branch),
            parent=np.repeat(np.arange(len(splits)), children),
        )
