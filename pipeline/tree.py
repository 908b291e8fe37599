"""The model: a tree as arrays over its nodes. It knows no engine, file or screen."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from .options import MissingRule

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

Kind = Literal["categorical", "numeric", "date"]
# How SQL holds a column, which decides how a condition on it is spelled. A "float" may hold NaN or have
# single precision; an "other", such as an enum, is compared as text.
Storage = Literal["text", "boolean", "number", "float", "date", "timestamp", "other"]

# A branch is known by a code. The values of a categorical attribute have the codes 1, 2, 3 and so on.
MISSING, LEFT, RIGHT = 0, 1, 2
NO_SPLIT = -1


@dataclass(frozen=True)
class Attribute:
    """A column that the tree may ask about, or predicts."""

    name: str
    kind: Kind
    storage: Storage
    values: tuple[str, ...] = ()
    has_missing: bool = False

    @property
    def is_categorical(self) -> bool:
        return self.kind == "categorical"

    @property
    def last_code(self) -> int:
        return len(self.values) if self.is_categorical else RIGHT


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are numbered level by level from the root, 0, so a node's children are neighbours.

    Nodes that pruning removed are still here; `children` and `walk` pass them over.
    """

    attributes: tuple[Attribute, ...]
    target: Attribute
    missing: MissingRule
    parent: Ints  # -1 at the root
    depth: Ints
    code: Ints  # the branch that leads to the node
    attribute: Ints  # position in `attributes` of the split as grown, or NO_SPLIT
    threshold: Floats  # of a numeric split, else NaN; dates are seconds since 1970
    counts: Floats  # nodes × classes
    prediction: Ints  # position in `labels`
    cut: Flags  # pruning made the node a leaf

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.target.values

    @cached_property
    def n(self) -> Floats:
        """Rows at each node. Under `spread`, a child's share of a missing row is n[child] / n[parent]."""
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes at each depth."""
        starts = np.searchsorted(self.depth, np.arange(self.depth[-1] + 2)).tolist()
        return [slice(starts[depth], starts[depth + 1]) for depth in range(len(starts) - 1)]

    @cached_property
    def pruned(self) -> Flags:
        """Whether each node hangs below a cut."""
        pruned = np.zeros(len(self), bool)
        for level in self.levels[1:]:
            pruned[level] = pruned[self.parent[level]] | self.cut[self.parent[level]]
        return pruned

    @cached_property
    def is_split(self) -> Flags:
        return np.asarray((self.attribute != NO_SPLIT) & ~self.cut & ~self.pruned)

    @cached_property
    def is_leaf(self) -> Flags:
        return ~self.is_split & ~self.pruned

    @cached_property
    def _first_child(self) -> Ints:
        return np.searchsorted(self.parent, np.arange(len(self) + 1))

    def grown_children(self, node: int) -> range:
        """The node's children before pruning."""
        return range(self._first_child[node], self._first_child[node + 1])

    def children(self, node: int) -> range:
        return self.grown_children(node) if self.is_split[node] else range(0)

    def walk(self, start: int = 0) -> Iterator[int]:
        """The nodes that pruning kept, each before its children, as a printed tree lists them."""
        stack = [start]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(self.children(node)))

    def split_attribute(self, node: int) -> Attribute:
        return self.attributes[int(self.attribute[node])]

    def label(self, node: int) -> str:
        return self.labels[int(self.prediction[node])]

    def distribution(self, node: int) -> Floats:
        """The classes' probabilities at a node. A leaf with no rows takes its parent's."""
        source = node if self.n[node] > 0 else int(self.parent[node])
        return np.asarray(self.counts[source] / self.n[source])
