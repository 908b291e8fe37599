"""A year, a quarter, a month or a day, as --from and --to name one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from sqlglot import exp

from ..base.names import fold
from ..model.attribute import Storage

_MONTHS = "january february march april may june july august september october november december"
_YEAR, _QUARTER = r"(?P<year>[0-9]{4})", "(?P<quarter>[1-4一二三四])"
_FORMS = (
    rf"{_YEAR}年?",
    rf"{_YEAR}[-/ 年]?q{_QUARTER}",
    rf"q{_QUARTER}[-/ ]{_YEAR}",
    rf"{_YEAR}年第?{_QUARTER}季度",
    rf"{_YEAR}[-/.年](?P<month>[0-9]{{1,2}})(月?|[-/.月](?P<day>[0-9]{{1,2}})日?( 00:00:00)?)",
    rf"(?P<word>[a-z]{{3,}})[- ]{_YEAR}",
)


class Period(NamedTuple):
    name: str  # in the standard form, such as 2024-Q3
    start: date
    end: date  # the first day after it

    def overlaps(self, other: "Period") -> bool:
        return self.start < other.end and other.start < self.end


def period_named(text: str) -> Period | None:
    for form in _FORMS:
        if match := re.fullmatch(form, fold(text)):
            with suppress(ValueError, OverflowError):
                return _period(**match.groupdict())
    return None


def _period(
    year: str,
    quarter: str | None = None,
    month: str | None = None,
    word: str | None = None,
    day: str | None = None,
) -> Period:
    if word:
        month = str([name.startswith(word) for name in _MONTHS.split()].index(True) + 1)
    if quarter:
        number = "1234一二三四".index(quarter) % 4
        return _months(f"{year}-Q{number + 1}", date(int(year), 3 * number + 1, 1), 3)
    start = date(int(year), int(month or 1), int(day or 1))
    if day:
        return Period(str(start), start, start + timedelta(days=1))
    return _months(str(start)[:7], start, 1) if month else _months(year, start, 12)


def _months(name: str, start: date, months: int) -> Period:
    years, month = divmod(start.month - 1 + months, 12)
    return Period(name, start, date(start.year + years, month + 1, 1))


def is_within(moment: exp.Expr, storage: Storage, periods: Sequence[Period]) -> exp.Expr:
    """Whether a date or a timestamp lies in one period, or in either of two. It can be joined by AND."""
    spans = sorted((period.start, period.end) for period in periods)
    if len(spans) == 2 and spans[0][1] == spans[1][0]:
        spans = [(spans[0][0], spans[1][1])]

    def literal(day: date) -> exp.Expr:
        return exp.cast(exp.convert(str(day)), storage)

    tests = [exp.and_(moment >= literal(start), moment < literal(end)) for start, end in spans]
    return tests[0] if len(tests) == 1 else exp.paren(exp.or_(*tests))
