"""A column that a tree may ask about, or predicts."""

import math
from dataclasses import dataclass
from typing import Literal

Kind = Literal["categorical", "numeric", "date"]
# How SQL holds a column, which decides how a condition on it is spelled. A "float" may hold NaN or have
# single precision; an "other", such as an enum, is compared as text.
Storage = Literal["text", "boolean", "number", "float", "date", "timestamp", "other"]

# A cell is known by a code. The values of a categorical attribute have the codes 1, 2, 3 and so on, as
# do the intervals into which thresholds divide a number.
MISSING, LEFT, RIGHT = 0, 1, 2

_SECONDS_IN_UNITS = (86_400, 3600, 60, 1)


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind
    storage: Storage
    values: tuple[str, ...] = ()
    has_missing: bool = False
    # For a column of whole numbers or of days: how many of them lie between its least and greatest values.
    whole_values: int | None = None
    is_ordered: bool = False  # only neighbouring values may share a side
    # The thresholds that make a number into ordered bands, which `values` then names.
    bands: tuple[float, ...] = ()
    # Its numbers are seconds, and are written as a time of day or as a duration.
    seconds_as: Literal["clock", "duration"] | None = None
    derived: str | None = None  # the SQL that computes it from the row, in DuckDB's dialect

    @property
    def is_categorical(self) -> bool:
        return self.kind == "categorical"

    @property
    def is_coded(self) -> bool:
        """Whether it is counted by the codes of its `values`, and not as a number."""
        return self.is_categorical or bool(self.bands)

    def roundest(self, lower: float, middle: float, upper: float) -> float:
        """The shortest number, or the roundest time, t with lower <= t < upper. It is near `middle`."""
        if not math.isfinite(upper - lower) or lower == upper:
            return middle
        units = _SECONDS_IN_UNITS if self.kind == "date" or self.seconds_as else ()
        coarsest = -math.ceil(math.log10(max(abs(lower), abs(upper)))) - 1
        places = () if self.kind == "date" else range(max(coarsest, -307), coarsest + 18)
        times = (round(at / unit) * float(unit) for unit in units for at in (middle, lower))
        numbers = (round(at, place) + 0.0 for place in places for at in (middle, lower))
        return next((at for tried in (times, numbers) for at in tried if lower <= at < upper), middle)
