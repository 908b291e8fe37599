"""Values that name ranges of a number, such as <5k, 5k-10k and 100k+."""

import math
import re
from collections.abc import Collection

_LONGEST_BAND = 40
_MULTIPLES = {"k": 1e3, "m": 1e6, "bn": 1e9, "千": 1e3, "万": 1e4, "w": 1e4, "亿": 1e8, "": 1}
_AMOUNT = r"[$€£¥￥]?(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?((?:k|m|bn|w)(?![a-z])|[千万亿])?"
_UNIT = r"[^\d<>≤≥~～–—+-]*?"
_BELOW = "<=?|[≤＜]|under|below|less than|fewer than|up to|小于|低于|少于|不足|不到|不满"
_ABOVE = ">=?|[≥＞]|over|above|more than|at least|大于|高于|超过"
_BAND = re.compile(
    rf"(?:(?P<below>{_BELOW})|(?P<above>{_ABOVE})|[(\[])? ?{_AMOUNT}{_UNIT}"
    rf"(?: ?(?:[-–—~～至到]|to|, ) ?{_AMOUNT}{_UNIT})?"
    rf"(?:(?P<less>or less|or under|and under|以下|以内)"
    rf"|(?P<more>\+|or more|and over|and above|以上){_UNIT})?",
    re.IGNORECASE,
)


def band_ranges(values: Collection[str]) -> dict[str, tuple[float, float]]:
    """The low and high end of each band. Empty unless most values are bands, and some are ranges."""
    ranges = {value: found for value in values if (found := _range(value))}
    are_bands = 2 * len(ranges) > len(values) and any(low < high for low, high in ranges.values())
    return ranges if are_bands else {}


def _range(value: str) -> tuple[float, float] | None:
    if len(value) > _LONGEST_BAND or not (match := _BAND.fullmatch(value)):
        return None
    first, first_multiple, second, second_multiple = match.group(3, 4, 5, 6)
    low = high = _amount(first, first_multiple)
    if second:
        high = _amount(second, second_multiple)
        # In 5-10k both are thousands, and in 500-1k they are not.
        if not first_multiple and _amount(first, second_multiple) <= high:
            low = _amount(first, second_multiple)
        return (low, high) if low <= high else None
    if match["below"] or match["less"]:
        return -math.inf, high
    return (low, math.inf) if match["above"] or match["more"] else (low, high)


def _amount(digits: str, multiple: str | None) -> float:
    return float(digits.replace(",", "")) * _MULTIPLES[(multiple or "").lower()]
