"""Dates as people write them: 2024-01-31, 31/01/2024, Jan 31, 2024 and 2024年1月31日, perhaps with a time."""

import re
from collections.abc import Collection
from itertools import groupby

from sqlglot import exp

from ...sql_builder import call
from .numbers import narrowed

# Where strptime starts the hundred years that a two-digit year may stand for.
FIRST_YEAR = 1969
_SECONDS_A_YEAR = 365.2425 * 86_400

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


def has_time(shapes: Collection[str], stated: str | None = None) -> bool:
    return any(":" in shape for shape in shapes) or bool(re.search("%[HI]", stated or ""))


def has_short_year(shape: str) -> bool:
    return "%y" in _format(shape, True)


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


def written_date(
    cell: exp.Expr,
    shapes: Collection[str],
    day_first: bool,
    first_year: int = FIRST_YEAR,
    stated: str | None = None,
) -> exp.Expr:
    """The cell as a date or, if any has a time, as a timestamp in UTC. NULL where there is no such day.

    `stated` is a strptime format that the file declares.
    """
    formats = {_format(shape, day_first) for shape in shapes} | ({stated} if stated else set())
    # Formats are tried in groups. %Y would also take a year of two digits, so %y goes first.
    # And DuckDB carries an offset over to the following cells that have none.
    attempts = []
    for (is_long, is_zoned), group in groupby(sorted(sorted(formats), key=_group), key=_group):
        moment = call("try_strptime", narrowed(cell), list(group))
        # Exported SQL may run in a session of any zone.
        moment = exp.cast(call("timezone", "UTC", moment) if is_zoned else moment, "timestamp")
        attempts.append(moment if is_long or first_year == FIRST_YEAR else _from_year(moment, first_year))
    return exp.cast(call("coalesce", *attempts, None), "timestamp" if has_time(shapes, stated) else "date")


def _group(format_: str) -> tuple[bool, bool]:
    return "%y" not in format_, "%z" in format_


def _from_year(moment: exp.Expr, first_year: int) -> exp.Expr:
    """The moment, moved by whole centuries into the hundred years from `first_year`."""
    centuries = call("ceil", call("divide", exp.cast(first_year - call("year", moment), "double"), 100))
    return moment + call("to_centuries", exp.cast(centuries, "int"))


def years_around(first_second: float, last_second: float) -> int:
    """The first of the hundred years that have a column's dates in their middle."""
    start, end = (1970 + second / _SECONDS_A_YEAR for second in (first_second, last_second))
    return int(max((start + end) / 2 - 49.5, end - 99))
