"""The fixed bins of a large table's numbers: about equal shares of the rows, between round edges.

The edges follow from exact counts of all the rows, so they are the same in any row order and on any engine.
"""

from typing import NamedTuple, Self

import numpy as np

from ..model.arrays import Floats, Ints, between
from ..model.attribute import Attribute

_BINS = 32
# Each outer bin is halved so many times, down to 1/4096 of the rows, since rare extremes often matter.
_HALVINGS_OF_A_TAIL = 7
# An edge may move by this share of its bin's rows, to reach a rounder number.
_LEEWAY = 0.4
_MOST_VALUES_WITH_THEIR_OWN_BINS = 127


class Histogram(NamedTuple):
    """The intervals of a number that have rows, in order, each with its least and greatest value."""

    least: Floats
    greatest: Floats
    rows: Floats

    @property
    def shares(self) -> Floats:
        """Each interval's share of the rows, capped at a bin's, so that 90% of zeros take only one bin."""
        rows = self.rows
        # Capping lowers the total, and with it the cap, so it is repeated.
        for _round in range(_BINS):
            rows = np.minimum(rows, rows.sum() / _BINS) if len(rows) > _BINS else np.ones_like(rows)
        return np.asarray(rows / rows.sum())

    def crowded(self) -> Ints:
        """The intervals to count again more finely: those with several values and more than a bin's rows.

        If there are none, and each value may yet get a bin of its own, it is all those with several values.
        """
        has_several = self.least < self.greatest
        is_crowded = has_several & (self.rows * _BINS > self.rows.sum())
        may_have_few_values = len(self.rows) + has_several.sum() <= _MOST_VALUES_WITH_THEIR_OWN_BINS
        return np.flatnonzero(has_several if may_have_few_values and not is_crowded.any() else is_crowded)

    def replacing(self, crowded: Ints, finer: "Histogram") -> "Histogram":
        columns = [
            np.append(np.delete(ours, crowded), theirs) for ours, theirs in zip(self, finer, strict=True)
        ]
        order = np.argsort(columns[0])
        return Histogram(*(column[order] for column in columns))


class Bins(NamedTuple):
    """Bin k, from 1, holds `edges[k − 2] < x <= edges[k − 1]`. Code 0 is for missing values."""

    edges: Floats
    # Each code's ends, as in `Cells`. If a bin holds only one value, both ends are that value.
    low: Floats
    high: Floats

    @classmethod
    def of(cls, attribute: Attribute, histogram: Histogram) -> Self:
        least, greatest, _rows = histogram
        lower, upper = greatest[:-1], least[1:]
        if len(least) > _MOST_VALUES_WITH_THEIR_OWN_BINS or (least < greatest).any():
            first, last = _gaps_for_edges(histogram)
            lower, upper = lower[first], upper[last]
        ends = np.array([lower, between(lower, upper), upper]).T.tolist()
        edges = np.unique([attribute.roundest(*each) for each in ends])
        low, high = np.append(-np.inf, edges), np.append(edges, greatest[-1])
        # The first and last interval that reach into each bin. The first bin also holds -inf.
        first = np.append(0, np.searchsorted(greatest, edges, "right"))
        last = np.searchsorted(least, high, "right") - 1
        is_one_value = least[first] == greatest[last]
        return cls(
            edges, *(np.append(np.nan, np.where(is_one_value, least[first], end)) for end in (low, high))
        )

    def code_of(self, number: Floats) -> Ints:
        return np.searchsorted(self.edges, number) + 1

    def is_cut_by(self, thresholds: Floats) -> bool:
        """Whether a threshold lies inside a bin, so that codes alone don't tell which side a row is on."""
        code = self.code_of(thresholds)
        return bool(((self.low[code] < thresholds) & (thresholds < self.high[code])).any())


def _gaps_for_edges(histogram: Histogram) -> tuple[Ints, Ints]:
    """For each edge, the first and last gap between intervals at which it may lie."""
    below, tail = np.cumsum(histogram.shares)[:-1], 0.5 ** np.arange(1, _HALVINGS_OF_A_TAIL + 1) / _BINS
    wanted = np.concatenate([tail, np.arange(1, _BINS) / _BINS, 1 - tail])
    leeway = _LEEWAY * np.minimum(1 / _BINS, np.minimum(wanted, 1 - wanted) / 2)
    if not len(below):
        return np.zeros(0, int), np.zeros(0, int)
    nearest = abs(below[:, None] - wanted).argmin(axis=0)
    first, after = np.searchsorted(below, wanted - leeway), np.searchsorted(below, wanted + leeway)
    return np.minimum(first, nearest), np.maximum(after - 1, nearest)
