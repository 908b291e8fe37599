"""Where the marks of a chart go. assets/charts.html draws them.

Positions are percentages of the plot, so a chart fills any width while its text keeps its size.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from ...base.messages import _
from ...base.text import percent
from ..axis import Scale as Scale
from ..sizes import Curve
from ..wording import Words

_MOST_STEPS = 5
_OVERHANG = 0.2  # the part of a step by which a line may pass the last tick
_FINEST_STEP = -3  # as a power of ten, since scores are written to three places
_TOP_TENTH = 0.1


class Tick(NamedTuple):
    at: float
    text: Words


class Point(NamedTuple):
    x: float  # from the left
    y: float  # from the top
    words: Words = ""


class Line(NamedTuple):
    points: Sequence[Point]
    tone: str  # its class in base.css
    # Both are written where the line ends.
    name: Words = ""
    figure: str = ""

    @property
    def end(self) -> float:
        return self.points[-1].y


class LineChart(NamedTuple):
    across: Words  # what the horizontal axis counts
    x_ticks: Sequence[Tick]
    y_ticks: Sequence[Tick]
    lines: Sequence[Line]  # the main one first
    labels: Sequence[tuple[Point, str]] = ()  # words inside the plot, each with its tone


def size_chart(curves: Sequence[Curve]) -> LineChart | None:
    """The score by the number of leaves, on a log scale. None where there is no size to choose."""
    if not any(len(curve.values) > 2 for curve in curves):
        return None
    most, written = max(max(curve.values) for curve in curves), curves[0].written
    values = [value for curve in curves for value in curve.values.values()]
    round_values = _round_values(values)
    x, y = Scale(1, most, is_log=True), Scale(max(*values, *round_values), min(*values, *round_values))
    round_sizes = [digit * 10**power for power in range(len(str(most))) for digit in (1, 2, 5)]
    lines = [
        Line(
            [
                Point(x.at(leaves), y.at(value), f"--max-leaves {leaves}: {written(value)}")
                for leaves, value in curve.values.items()
            ],
            f"series-{place}",
            curve.words,
            written(curve.values[max(curve.values)]),
        )
        for place, curve in enumerate(curves, 1)
    ]
    return LineChart(
        _("Leaves"),
        [Tick(x.at(each), f"{each:,}") for each in round_sizes[:: 1 if most < 500 else 3] if each <= most],
        [Tick(y.at(each), written(each)) for each in round_values],
        lines,
    )


def _round_values(values: Sequence[float]) -> list[float]:
    """A few evenly spaced round numbers that enclose the values, or nearly: −0.001 needs none below 0."""
    steps = (digit * 10.0**power for power in count(_FINEST_STEP) for digit in (1, 2, 5))
    step = next(step for step in steps if max(values) - min(values) <= step * _MOST_STEPS)
    last = max(math.ceil(max(values) / step - _OVERHANG), 1)
    first = min(math.floor(min(values) / step + _OVERHANG), last - 1)
    return [place * step for place in range(first, last + 1)]


def gains_chart(gains: Sequence[Mapping[str, float]], top_tenth: float) -> LineChart:
    """Cumulative gains: how much of the positive class the likeliest rows hold."""
    x, y, quarters = Scale(0, 1), Scale(1, 0), [each / 4 for each in range(5)]
    curve = Line([Point(x.at(each["share"]), y.at(each["caught"])) for each in gains], "high")
    words = _("The top tenth holds {share}", share=percent(top_tenth))
    return LineChart(
        _("Share of the rows, likeliest first"),
        [Tick(x.at(each), f"{each:.0%}") for each in quarters],
        [Tick(y.at(each), f"{each:.0%}") for each in quarters],
        [curve, Line([Point(0, 100), Point(100, 0)], "chance")],
        [(Point(x.at(_TOP_TENTH), y.at(top_tenth), words), "high"), (Point(62, 38, _("Chance")), "chance")],
    )
