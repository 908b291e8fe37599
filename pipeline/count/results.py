"""From the rows of a GROUP BY to the arrays that the learner reads."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..learn.counts import Cells
from ..model.arrays import Flags, Floats, Ints, first_of_each, sum_by
from ..model.attribute import MISSING
from ..model.target import Target
from .bins import Bins
from .packing import BitField
from .siblings import NONE, Siblings


class Tally(NamedTuple):
    """One attribute's sums for each node and code (or bin) that has rows, sorted by node and code."""

    node: Ints
    code: Ints
    sums: Floats

    def completed(self, siblings: Siblings, above: "Tally", size: int, target: Target) -> "Tally":
        """The tally of all open nodes: a child that was not counted is its parent minus its siblings."""
        parts = (
            (siblings.learners_number[self.node], self.code, self.sums),
            (siblings.largest_sibling[self.node], self.code, -self.sums),
            (siblings.largest_child[above.node], above.code, above.sums),
        )
        node, code, sums = (np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True))
        is_used = node != NONE
        keys, place = _places((node * size + code)[is_used], len(siblings.sql_number) * size, len(sums))
        return _with_rows(keys, size, sum_by(place, sums.compress(is_used, axis=1), len(keys)), target)

    def cells(self, attribute: int, nodes: int, bins: Bins | None = None) -> Cells:
        is_known = self.code != MISSING
        missing = np.zeros((len(self.sums), nodes))
        missing[:, self.node[~is_known]] = self.sums[:, ~is_known]
        code = self.code[is_known]
        low, high = (bins.low[code], bins.high[code]) if bins else (code.astype(float),) * 2
        return Cells(
            np.array([attribute]),
            self.node[is_known],
            low,
            high,
            self.sums.compress(is_known, axis=1),
            missing,
        )


def _places(key: Ints, keys: int, width: int) -> tuple[Ints, Ints]:
    """Like `np.unique` with its inverse, but where possible keys are few it lists all, to save a sort."""
    if keys * width <= 8 * len(key) + 4096:
        return np.arange(keys), key
    return np.unique(key, return_inverse=True)


def _with_rows(keys: Ints, size: int, sums: Floats, target: Target) -> Tally:
    place = np.flatnonzero(target.weight(sums))
    node, code = np.divmod(keys[place], size)
    return Tally(node, code, sums.take(place, axis=1))


class Groups(NamedTuple):
    """The result of one statement of sql/count/label_counts.sql."""

    part: Ints
    node: Ints
    label: Ints
    value: NDArray[Any]
    amounts: Floats  # a row for each aggregate
    target: Target
    nodes: int

    def each_part(self, parts: int) -> Iterator["Groups"]:
        order = np.argsort(self.part.astype(np.uint8), kind="stable")
        for own in np.split(order, np.cumsum(np.bincount(self.part, minlength=parts))[:-1]):
            node, label, value, amounts = (np.take(array, own, axis=-1) for array in self[1:5])
            yield Groups(np.zeros_like(node), node, label, value, amounts, self.target, self.nodes)

    def _sums(self, group: Ints, groups: int, among: Any = slice(None)) -> Floats:
        return self.target.add_up(self.label[among], self.amounts[:, among], group, groups)

    def tally(self, code: Ints, size: int) -> Tally:
        keys, place = _places(self.node * size + code, self.nodes * size, self.target.width)
        return _with_rows(keys, size, self._sums(place, len(keys)), self.target)

    def categories(self, fields: Sequence[BitField]) -> Iterator[tuple[BitField, Tally]]:
        """Each attribute's own counts, summed out of those of a key that holds several."""
        key = self.value.astype(np.int64)
        for field in fields:
            code = (key >> (field.shift - fields[0].shift)) & ((1 << field.bits) - 1)
            yield field, self.tally(code + field.first_code, field.codes)

    def numbers(self, attributes: Sequence[int], siblings: Siblings) -> Cells:
        """Each part is one of these attributes."""
        node, nodes = siblings.learners_number[self.node], len(siblings.sql_number)
        candidate, candidates = self.part * nodes + node, len(attributes) * nodes
        is_missing = np.isnan(self.value)
        missing = self._sums(candidate[is_missing & (node != NONE)], candidates, is_missing & (node != NONE))
        known = np.flatnonzero(~is_missing & (node != NONE))
        known = known[_order(candidate[known], self.value[known], candidates)]
        candidate, value = candidate[known], self.value[known] + 0.0
        is_new = first_of_each(candidate)
        is_new[1:] |= value[1:] != value[:-1]
        sums = self._sums(np.cumsum(is_new) - 1, is_new.sum(), known)
        return Cells(np.array(attributes), candidate[is_new], value[is_new], value[is_new], sums, missing)


def joined(parts: Sequence[Cells]) -> Cells:
    """Several attributes' cells as one table. Each part holds one attribute."""
    shifted = [
        part._replace(candidate=part.candidate + place * part.candidates)[:6]
        for place, part in enumerate(parts)
    ]
    return Cells(*(np.concatenate(arrays, axis=-1) for arrays in zip(*shifted, strict=True)))  # type: ignore[arg-type]


def with_bins_opened(cells: Cells, opened: Flags, insides: Sequence[Cells]) -> Cells:
    """The cells, with each opened bin replaced by the values inside it."""
    candidate, low, high, sums = (
        np.concatenate([np.compress(~opened, ours, axis=-1), *theirs], axis=-1)
        for ours, *theirs in zip(cells[1:5], *(inside[1:5] for inside in insides), strict=True)
    )
    order = _order(candidate, high, cells.candidates)
    return cells._replace(
        candidate=candidate[order], low=low[order], high=high[order], sums=sums.take(order, axis=1)
    )


def _order(group: Ints, value: Floats, groups: int) -> Ints:
    """By group, then value. Far quicker than `lexsort`, since small integers are sorted by radix."""
    order = np.argsort(value)
    return order[np.argsort(group.astype(np.min_scalar_type(groups))[order], kind="stable")]
