"""The fixed bins of a large table's numbers: about equal shares of the rows, between round edges.

The edges follow from exact counts of all the rows, so they are the same in any row order and on any engine.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np
from sqlglot import exp

from ..base.sql_builder import fill
from ..dialects.parts import case
from ..load.fields import batches, union_all
from ..load.table import Table
from ..model.arrays import Floats, Ints, between
from ..model.attribute import Attribute
from ..model.predicates import double_sql

_BINS = 32
# Each outer bin is halved so many times, down to 1/4096 of the rows, since rare extremes often matter.
_HALVINGS_OF_A_TAIL = 7
# An edge may move by this share of its bin's rows, to reach a rounder number.
_LEEWAY = 0.4
_MOST_VALUES_WITH_THEIR_OWN_BINS = 127
_INTERVALS, _MOST_HISTOGRAMS = 2048, 8
# Within these limits no engine's arithmetic on an interval overflows or underflows.
_LARGEST, _NARROWEST = 1e300, 1e-290


class Histogram(NamedTuple):
    """The intervals of a number that have rows, in order, each with its least and greatest value."""

    least: Floats
    greatest: Floats
    rows: Floats

    @property
    def shares(self) -> Floats:
        """Each interval's share of the rows, capped at a bin's, so that 90% of zeros take only one bin."""
        rows = self.rows
        for _round in range(_BINS):
            rows = np.minimum(rows, rows.sum() / _BINS) if len(rows) > _BINS else np.ones_like(rows)
        return np.asarray(rows / rows.sum())

    def crowded(self) -> Ints:
        """The intervals that hold several values and more than a bin's rows."""
        return np.flatnonzero((self.rows * _BINS > self.rows.sum()) & (self.least < self.greatest))

    def replacing(self, crowded: Ints, finer: "Histogram") -> "Histogram":
        columns = [
            np.append(np.delete(ours, crowded), theirs) for ours, theirs in zip(self, finer, strict=True)
        ]
        order = np.argsort(columns[0])
        return Histogram(*(column[order] for column in columns))


class Bins(NamedTuple):
    """Bin k, from 1, holds `edges[k − 2] < x <= edges[k − 1]`. Code 0 is for missing values."""

    edges: Floats
    # By code, as `Cells` has them: the bin's ends, or twice its value if it holds only one.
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
        # The first and last interval that reach into each bin.
        first = np.minimum(np.searchsorted(greatest, low, "right"), len(least) - 1) * (
            np.arange(len(low)) > 0
        )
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


def bins_of(table: Table) -> dict[int, Bins]:
    """The bins of each numeric attribute. A crowded interval is counted again in narrower ones."""
    features = table.features
    everything = Histogram(*np.array([[-np.inf], [np.inf], [1.0]]))
    histograms = {place: everything for place, each in enumerate(features) if not each.attribute.is_coded}
    unfinished = list(histograms)
    for _pass in range(_MOST_HISTOGRAMS):
        crowded = {place: found for place in unfinished if len(found := histograms[place].crowded())}
        finer, unfinished = dict(_counted(table, histograms, crowded)), []
        for place, own in finer.items():
            if len(own.rows) > len(crowded[place]) or histograms[place] is everything:
                histograms[place] = histograms[place].replacing(crowded[place], own)
                unfinished.append(place)
    return {place: Bins.of(features[place].attribute, own) for place, own in histograms.items()}


def _counted(
    table: Table, histograms: Mapping[int, Histogram], crowded: Mapping[int, Ints]
) -> Iterator[tuple[int, Histogram]]:
    """Histograms of the crowded intervals."""
    features, count = table.features, table.with_role("count")
    for places in batches(list(crowded)):
        queries = [
            fill(
                "count/histogram",
                part=exp.convert(place),
                interval=_interval_sql(histograms[place], crowded[place], features[place].finite_range),
                number=table.as_number(features[place]),
                cases=exp.cast(count.value, "bigint") if count else exp.convert(1),
                source_rows=table.rows,
            )
            for place in places
        ]
        found = table.engine.arrays("choose bins", union_all(queries))
        for place in places:
            if (own := found["part"] == place).any():
                yield place, Histogram(*(found[name][own] + 0.0 for name in ("least_x", "greatest_x", "n")))


def _interval_sql(histogram: Histogram, crowded: Ints, finite_range: tuple[float, float]) -> exp.Expr:
    """The number of the narrower interval that `x` is in, or NULL if it is in no crowded one."""
    x, whens = exp.column("x"), []
    for place, (least, greatest) in enumerate(np.array(histogram[:2])[:, crowded].T.tolist()):
        start, end = np.clip([least, greatest], *np.clip(finite_range, -_LARGEST, _LARGEST)).tolist()
        width = max((end - start) / _INTERVALS, _NARROWEST)
        # Infinite values are held just outside the finite ones, so that they get intervals of their own.
        held = exp.Greatest(this=x.copy(), expressions=[double_sql(start - width)], ignore_nulls=True)
        held_too = exp.Least(this=held, expressions=[double_sql(end + 2 * width)], ignore_nulls=True)
        steps = exp.Div(
            this=exp.paren(held_too - double_sql(start - 2 * width)), expression=double_sql(width)
        )
        slot = exp.cast(exp.Floor(this=steps), "int", copy=False) + place * 2 * _INTERVALS
        whens.append((x.between(double_sql(least), double_sql(greatest)), slot))
    return case(whens, None)
