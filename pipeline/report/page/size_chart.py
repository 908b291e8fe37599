"""Where the points of the chart of accuracy by size go. assets/sizes.html draws it."""

import math
from collections.abc import Sequence
from itertools import chain, count

from ..sizes import Curve

_MOST_TICKS = 6


class SizeChart:
    """Leaves are on a log scale, since the first few matter most."""

    width, height = 330, 170
    left, right, top, bottom = 46, 312, 8, 148

    def __init__(self, curves: Sequence[Curve]) -> None:
        self.curves = curves
        self.sizes = sorted({leaves for curve in curves for leaves in curve.values})
        values = [value for curve in curves for value in curve.values.values()]
        self.written = curves[0].written
        # R² has no lower bound.
        steps = chain(
            (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25), (2.0**power for power in count(-1))
        )
        step = next(step for step in steps if max(values) - min(values) <= step * (_MOST_TICKS - 2))
        last = max(math.ceil(round(max(values) / step, 6)), 1)
        first = min(math.floor(round(min(values) / step, 6)), last - 1)
        self.value_ticks = [place * step for place in range(first, last + 1)]
        most = self.sizes[-1]
        round_sizes = [digit * 10**power for power in range(len(str(most))) for digit in (1, 2, 5)]
        every = 1 if most < 500 else 3
        self.size_ticks = [leaves for leaves in round_sizes[::every] if leaves <= most]

    def x(self, leaves: int) -> float:
        return round(self.left + (self.right - self.left) * math.log(leaves, self.sizes[-1]), 1)

    def y(self, value: float) -> float:
        low, high = self.value_ticks[0], self.value_ticks[-1]
        return round(self.bottom - (self.bottom - self.top) * (value - low) / (high - low), 1)


def size_chart(curves: Sequence[Curve]) -> SizeChart | None:
    """None where there is no size to choose."""
    return SizeChart(curves) if any(len(curve.values) > 2 for curve in curves) else None
