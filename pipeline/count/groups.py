"""From the rows of a GROUP BY to the arrays that the learner reads."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..learn.counts import Branches, Cells, first_of_each
from ..tree import MISSING, Flags, Floats, Ints
from .bins import Bins
from .layout import Field


class Groups(NamedTuple):
    """The result of sql/count/label_counts.sql, for one part."""

    node: Ints
    label: Ints
    value: NDArray[Any]
    n: Floats
    classes: int
    nodes: int

    def _tally(self, code: Ints, size: int) -> tuple[Ints, Ints, Floats]:
        """Node, code and class counts of each pair that has rows, in order."""
        key, keys = self.node * size + code, self.nodes * size
        if keys * self.classes <= 8 * len(key) + 4096:
            counts = _by_class(self.label, key, self.n, self.classes, keys)
            key = np.flatnonzero(counts.any(axis=0))
            counts = counts.take(key, axis=1)
        else:
            key, place = np.unique(key, return_inverse=True)
            counts = _by_class(self.label, place, self.n, self.classes, len(key))
        node = key // size
        return node, key - node * size, counts

    def branches(self, fields: Sequence[Field]) -> Iterator[Branches]:
        """Each attribute's own counts, summed out of those of a key that holds several."""
        key = self.value.astype(np.int64)
        for field in fields:
            code = (key >> (field.shift - fields[0].shift)) & ((1 << field.bits) - 1)
            node, code, counts = self._tally(code, field.size)
            yield Branches(node, np.full_like(node, field.attribute), code + field.first_code, counts)

    def bins(self, bins: Bins) -> Cells:
        node, number, counts = self._tally(self.value.astype(np.int64), bins.size)
        known = number != MISSING
        missing = np.zeros((self.classes, self.nodes))
        missing[:, node[~known]] = counts[:, ~known]
        return Cells(node[known], *bins.edges(number[known]), counts.compress(known, axis=1), missing)

    def values(self) -> Cells:
        is_missing = np.isnan(self.value)
        missing = _by_class(
            self.label[is_missing], self.node[is_missing], self.n[is_missing], self.classes, self.nodes
        )
        known = np.flatnonzero(~is_missing)
        known = known[_order(self.node[known], self.value[known], self.nodes)]
        node, value = self.node[known], self.value[known] + 0.0
        is_new = first_of_each(node)
        is_new[1:] |= value[1:] != value[:-1]
        counts = _by_class(
            self.label[known], np.cumsum(is_new) - 1, self.n[known], self.classes, is_new.sum()
        )
        value = value[is_new]
        return Cells(node[is_new], value, value, counts, missing)


def with_bins_opened(cells: Cells, opened: Flags, inside: Cells, bins: Bins) -> Cells:
    """The cells, with each opened bin replaced by the values inside it."""
    closed = ~opened
    node, low, high, counts = (
        np.concatenate([np.compress(closed, ours, axis=-1), theirs], axis=-1)
        for ours, theirs in zip(cells[:4], inside[:4], strict=True)
    )
    order = np.argsort(node * bins.size + bins.number_of(high), kind="stable")
    return Cells(node[order], low[order], high[order], counts.take(order, axis=1), cells.missing)


def _by_class(label: Ints, group: Ints, n: Floats, classes: int, groups: int) -> Floats:
    return (
        np.bincount(label * groups + group, n, classes * groups)
        .astype(float, copy=False)
        .reshape(classes, groups)
    )


def _order(node: Ints, value: Floats, nodes: int) -> Ints:
    """By node, then value. Several times quicker than `lexsort`, since small integers are sorted by radix."""
    order = np.argsort(value)
    return order[np.argsort(node.astype(np.min_scalar_type(nodes))[order], kind="stable")]
