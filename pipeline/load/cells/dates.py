"""Dates as people write them: 2024-01-31, 31/01/2024, Jan 31, 2024 and 2024年1月31日, perhaps with a time."""

import re
from collections.abc import Collection

from sqlglot import exp

from ...templates import call
from .numbers import narrowed

_MONTH_NAME = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_N, _YEAR, _SHORT_YEAR = "[0-9]{1,2}", "[0-9]{4}", "[0-9]{2}"
# Each way to write a day, with what its parts mean. 1 and 2 are the day and the month, in either order.
_DAYS = {
    rf"{_YEAR}[-/.]{_N}[-/.]{_N}|{_YEAR}年{_N}月{_N}日": "Ymd",
    rf"{_YEAR}-[0-9]{{2}}|{_YEAR}年{_N}月": "Ym",
    rf"{_N}[-/.]{_N}[-/.]{_YEAR}": "12Y",
    rf"{_N}/{_N}/{_SHORT_YEAR}": "12y",
    rf"{_N}[-/ ]{_MONTH_NAME}[-/,. ]+{_YEAR}": "dbY",
    rf"{_N}[-/ ]{_MONTH_NAME}[-/ ]{_SHORT_YEAR}": "dby",
    rf"{_MONTH_NAME}[-. ]+{_N}[-, ]+{_YEAR}": "bdY",
}
_CLOCK = rf"(?:T|,? +){_N}:[0-9]{{2}}(?::[0-9]{{2}}(?:\.[0-9]{{1,9}})?)?(?: ?[ap]m)?"
_ZONE = " ?(?:Z|UTC|GMT|[-+][0-9]{2}(?::?[0-9]{2})?)"
DATE_PATTERN = rf"(?i:\s*(?:{'|'.join(_DAYS)})(?:{_CLOCK}(?:{_ZONE})?)?\s*)"


def _split(shape: str) -> tuple[str, str, str] | None:
    """A date's shape as its day, the meanings of the day's parts, and its time."""
    if shape.count("9") >= 3:
        for pattern, meanings in _DAYS.items():
            if match := re.fullmatch(rf"(?i)({pattern})((?:{_CLOCK}(?:{_ZONE})?)?)", shape):
                return match[1], meanings, match[2]
    return None


def is_date(shape: str) -> bool:
    return _split(shape) is not None


def has_time(shapes: Collection[str]) -> bool:
    return any(":" in shape for shape in shapes)


def has_zone(shapes: Collection[str]) -> bool:
    return any(re.search(rf"(?i){_CLOCK}{_ZONE}$", shape) for shape in shapes)


def without_infinity(cell: exp.Expr) -> exp.Expr:
    """The cell, or NULL for the `infinity` with which a database writes an open end."""
    return exp.case().when(exp.not_(call("regexp_full_match", cell, r"(?i)\s*[-+]?inf(inity)?\s*")), cell)


def depends_on_order(shapes: Collection[str]) -> bool:
    return any(_format(shape, True) != _format(shape, False) for shape in shapes)


def _format(shape: str, day_first: bool) -> str:
    """The strptime format of a shape such as 99/99/9999 9:99 PM."""
    parts = _split(shape)
    assert parts is not None
    day, meanings, time = parts
    letters = iter(meanings.replace("12", "dm" if day_first else "md"))

    def directive(part: re.Match[str]) -> str:
        letter = next(letters)
        return "%B" if letter == "b" and len(part[0]) > 3 else f"%{letter}"

    time = re.sub(r"[-+][9:]+$", "%z", time)
    time, is_twelve_hours = re.subn("(?i)[ap]m", "%p", time)
    time = re.sub(r"\.9+", lambda fraction: ".%f" if len(fraction[0]) <= 7 else ".%n", time)
    time = re.sub("9+:99", "%I:%M" if is_twelve_hours else "%H:%M", time, count=1).replace("99", "%S")
    return re.sub("9+|[A-Za-z]+", directive, day) + time


def written_date(cell: exp.Expr, shapes: Collection[str], day_first: bool) -> exp.Expr:
    """The cell as a date or, if any has a time, as a timestamp in UTC. NULL where there is no such day."""
    formats = {_format(shape, day_first) for shape in shapes}
    zoned = {text for text in formats if "%z" in text}
    # DuckDB carries an offset over to the following cells that have none, so each sort gets its own call.
    attempts = [
        # %Y would also take a year of two digits, so it is tried last.
        call("try_strptime", narrowed(cell), sorted(group, key=lambda text: ("%y" not in text, text)))
        for group in (formats - zoned, zoned)
        if group
    ]
    moment = call("coalesce", *(exp.cast(attempt, "timestamp") for attempt in attempts), None)
    return exp.cast(moment, "timestamp" if has_time(shapes) else "date")
