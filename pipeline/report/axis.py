"""The scale along which a chart places its marks, in a page, a picture or a terminal."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self


class Scale(NamedTuple):
    low: float
    high: float
    is_log: bool = False

    @classmethod
    def of_bars(cls, values: Iterable[float | None]) -> Self:
        """Just wide enough for zero, where bars start, and for each value that is known."""
        known = [0, *(each for each in values if each is not None and math.isfinite(each))]
        return cls(min(known), max(known))

    def at(self, value: float) -> float:
        """How far along the scale the value lies, from 0 to 100."""
        low, high, value = (math.log(each) if self.is_log else each for each in (self.low, self.high, value))
        return round(100 * min(max((value - low) / (high - low or 1), 0), 1), 2)
