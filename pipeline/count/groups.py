"""From the rows of a GROUP BY to the arrays that the learner reads."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..learn.counts import Cells
from ..model.arrays import Flags, Floats, Ints, first_of_each
from ..model.attribute import MISSING
from ..model.target import Target
from .bins import Bins
from .packing import BitField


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
            part, node, label, value, amounts = (np.take(array, own, axis=-1) for array in self[:5])
            yield Groups(np.zeros_like(part), node, label, value, amounts, self.target, self.nodes)

    def _sums(self, group: Ints, groups: int, among: Any = slice(None)) -> Floats:
        return self.target.add_up(self.label[among], self.amounts[:, among], group, groups)

    def _by_code(self, attribute: int, code: Ints, size: int) -> Cells:
        key, keys = self.node * size + code, self.nodes * size
        if keys * self.target.width <= 8 * len(key) + 4096:
            sums = self._sums(key, keys)
            key = np.flatnonzero(self.target.weight(sums))
            sums = sums.take(key, axis=1)
        else:
            key, place = np.unique(key, return_inverse=True)
            sums = self._sums(place, len(key))
        node, code = np.divmod(key, size)
        is_known = code != MISSING
        missing = np.zeros((len(sums), self.nodes))
        missing[:, node[~is_known]] = sums[:, ~is_known]
        value = code[is_known].astype(float)
        return Cells(
            np.array([attribute]), node[is_known], value, value, sums.compress(is_known, axis=1), missing
        )

    def categories(self, fields: Sequence[BitField]) -> Iterator[Cells]:
        """Each attribute's own counts, summed out of those of a key that holds several."""
        key = self.value.astype(np.int64)
        for field in fields:
            code = (key >> (field.shift - fields[0].shift)) & ((1 << field.bits) - 1)
            yield self._by_code(field.attribute, code + field.first_code, field.size + field.first_code)

    def bins(self, attribute: int, bins: Bins) -> Cells:
        cells = self._by_code(attribute, self.value.astype(np.int64), bins.size)
        low, high = bins.edges(cells.low.astype(np.int64))
        return cells._replace(low=low, high=high)

    def numbers(self, attributes: Sequence[int]) -> Cells:
        """Each part is one of these attributes."""
        candidate, candidates = self.part * self.nodes + self.node, len(attributes) * self.nodes
        is_missing = np.isnan(self.value)
        missing = self._sums(candidate[is_missing], candidates, is_missing)
        known = np.flatnonzero(~is_missing)
        known = known[_order(candidate[known], self.value[known], candidates)]
        candidate, value = candidate[known], self.value[known] + 0.0
        is_new = first_of_each(candidate)
        is_new[1:] |= value[1:] != value[:-1]
        sums = self._sums(np.cumsum(is_new) - 1, is_new.sum(), known)
        return Cells(np.array(attributes), candidate[is_new], value[is_new], value[is_new], sums, missing)


def joined(parts: Sequence[Cells]) -> Cells:
    """The cells of several attributes, one each, as one table."""
    shifted = [
        part._replace(candidate=part.candidate + place * part.candidates) for place, part in enumerate(parts)
    ]
    return Cells(*(np.concatenate(arrays, axis=-1) for arrays in zip(*shifted, strict=True)))


def with_bins_opened(cells: Cells, opened: Flags, inside: Cells, bins: Bins) -> Cells:
    """The cells, with each opened bin replaced by the values inside it."""
    candidate, low, high, sums = (
        np.concatenate([np.compress(~opened, ours, axis=-1), theirs], axis=-1)
        for ours, theirs in zip(cells[1:5], inside[1:5], strict=True)
    )
    order = np.argsort(candidate * bins.size + bins.number_of(high), kind="stable")
    return cells._replace(
        candidate=candidate[order], low=low[order], high=high[order], sums=sums.take(order, axis=1)
    )


def _order(group: Ints, value: Floats, groups: int) -> Ints:
    """By group, then value. Far quicker than `lexsort`, since small integers are sorted by radix."""
    order = np.argsort(value)
    return order[np.argsort(group.astype(np.min_scalar_type(groups))[order], kind="stable")]
