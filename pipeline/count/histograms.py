"""Counting how a large table's numbers are distributed, so that their bins can be chosen.

A first histogram has equal intervals. Where one is crowded, as near 0 in a skewed column, the next zooms in.
"""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from sqlglot import exp

from ..base.sql_builder import fill, written
from ..dialects.parts import case
from ..load.fields import batches, union_all
from ..model.arrays import Ints
from ..model.predicates import double_sql
from .amounts import CASES
from .bins import Bins, Histogram
from .packing import Packing, number_column

_INTERVALS, _MOST_HISTOGRAMS = 2048, 8
# Within these limits no engine's arithmetic on an interval overflows or underflows.
_LARGEST, _NARROWEST = 1e300, 1e-290


def bins_of(packing: Packing, rows: exp.Select) -> dict[int, Bins]:
    """The bins of each numeric attribute. `rows` have the packing's `plain_columns`."""
    features = packing.features
    # The start is one crowded interval that holds every value.
    everything = Histogram(*np.array([[-np.inf], [np.inf], [1.0]]))
    histograms = dict.fromkeys(packing.numeric, everything)
    unfinished = list(histograms)
    for _pass in range(_MOST_HISTOGRAMS):
        crowded = {place: found for place in unfinished if len(found := histograms[place].crowded())}
        finer, unfinished = dict(_counted(packing, rows, histograms, crowded)), []
        for place, own in finer.items():
            if len(own.rows) > len(crowded[place]) or histograms[place] is everything:
                histograms[place] = histograms[place].replacing(crowded[place], own)
                unfinished.append(place)
    return {place: Bins.of(features[place].attribute, own) for place, own in histograms.items()}


def _counted(
    packing: Packing, rows: exp.Select, histograms: Mapping[int, Histogram], crowded: Mapping[int, Ints]
) -> Iterator[tuple[int, Histogram]]:
    """Histograms of the crowded intervals."""
    features, engine = packing.features, packing.table.engine
    # As finished text, since each part of the statement would copy all the columns.
    source = written(rows.copy(), engine.dialect)
    for places in batches(list(crowded)):
        queries = [
            fill(
                "count/histogram",
                part=exp.convert(place),
                interval=_interval_sql(histograms[place], crowded[place], features[place].finite_range),
                number=number_column(place),
                cases=exp.column(CASES) if CASES in rows.named_selects else exp.convert(1),
                source_rows=source,
            )
            for place in places
        ]
        found = engine.arrays("choose bins", union_all(queries))
        for place in places:
            if (own := found["part"] == place).any():
                yield place, Histogram(*(found[name][own] + 0.0 for name in ("least_x", "greatest_x", "n")))


def _interval_sql(histogram: Histogram, crowded: Ints, finite_range: tuple[float, float]) -> exp.Expr:
    """The number of the narrower interval that `x` is in, or NULL if it is in no crowded one."""
    x, whens = exp.column("x"), []
    for place, (least, greatest) in enumerate(np.array(histogram[:2])[:, crowded].T.tolist()):
        start, end = np.clip([least, greatest], *np.clip(finite_range, -_LARGEST, _LARGEST)).tolist()
        # A width below the values' own precision would be lost in the sums below.
        width = max((end - start) / _INTERVALS, math.ulp(max(abs(start), abs(end))), _NARROWEST)
        # Infinities are clamped to just outside the finite values, so they get intervals of their own.
        raised = exp.Greatest(this=x.copy(), expressions=[double_sql(start - width)], ignore_nulls=True)
        clamped = exp.Least(this=raised, expressions=[double_sql(end + 2 * width)], ignore_nulls=True)
        steps = exp.Div(this=exp.paren(clamped - double_sql(start - 2 * width)), expression=double_sql(width))
        slot = exp.cast(exp.Floor(this=steps), "int", copy=False) + place * 2 * _INTERVALS
        whens.append((x.between(double_sql(least), double_sql(greatest)), slot))
    return case(whens, None)
