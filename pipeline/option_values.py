"""The kinds of value that an option can take: how each is declared, parsed, checked and typed."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from .base.errors import InputError
from .base.messages import Message, _, sentences
from .base.shell import escaped, quoted_if_needed


@dataclass(frozen=True)
class Option:
    """One entry of the table in options.py. `parse` and `check` take a value, and its flag for errors."""

    help: Message
    metavar: str | None = None
    type: type = str
    choices: tuple[str, ...] = ()
    default: str | None = None
    # Only a repeatable option has a parser. It turns all the values given into one tuple or mapping.
    parse: Callable[[Any, str], Any] | None = None
    check: Callable[[Any, str], object] | None = None

    def accept(self, given: Any, option: str) -> Any:
        """The value as `Options` holds it. A bad value raises `InputError`."""
        if self.parse:
            return self.parse(() if given is None else given, option)
        if self.check and given is not None:
            self.check(given, option)
        if self.type is bool:
            return bool(given)
        # A caller's number may be NumPy's, or a fraction. The run file holds plain ones.
        if isinstance(given, Real) and not isinstance(given, int | float):
            return int(given) if isinstance(given, Integral) else float(given)
        return given


def flag(name: str) -> str:
    """A name that Python reserves ends in an underscore, as `from_` does."""
    return "--" + name.removesuffix("_").replace("_", "-")


def as_typed(name: str, value: Any) -> list[str]:
    """An option as a user would type it in this system's shell, with one item for each repetition.

    `as_typed("cost", {"very bad": 5.0})` is `["--cost 'very bad=5'"]`. An option that is unset has no item.
    """
    if value is None or isinstance(value, bool):
        return [flag(name)] if value else []
    if isinstance(value, Mapping):
        value = [f"{key}={written(part)}" for key, part in value.items()]
    values = value if isinstance(value, list | tuple) else [value]
    return [f"{flag(name)} {quoted_if_needed(escaped(written(each)))}" for each in values]


def written(value: Any) -> str:
    if isinstance(value, list | tuple):
        # This is the inverse of `listed_values`.
        return ",".join(
            '"' + each.replace('"', '""') + '"' if re.search('[,，"]', each) else each
            for each in map(written, value)
        )
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


# Each of the next functions declares a field of `Options`.


def text(metavar: str, help: Message, check: Callable[[Any, str], object] | None = None) -> Any:
    return field(default=None, metadata={"option": Option(help, metavar, check=check)})


def switch(help: Message) -> Any:
    return field(default=False, metadata={"option": Option(help, type=bool)})


def one_of(choices: tuple[str, ...], help: Message, default: str | None = None) -> Any:
    def check(given: Any, option: str) -> None:
        if given not in choices:
            raise InputError(
                _("{option} is one of {choices}; got {given!r}.", option=option, choices=choices, given=given)
            )

    option = Option(help, choices=choices, default=default, check=check)
    return field(default=default, metadata={"option": option})


def whole_number(metavar: str, help: Message, least: int = 0) -> Any:
    def check(given: Any, option: str) -> None:
        if not (hasattr(given, "__index__") and given >= least):
            raise InputError(
                _(
                    "{option} is a whole number, {least} or more; got {given!r}.",
                    option=option,
                    least=least,
                    given=given,
                )
            )

    return field(default=None, metadata={"option": Option(help, metavar, int, check=check)})


def number(metavar: str, help: Message) -> Any:
    def check(given: Any, option: str) -> None:
        if not (isinstance(given, Real) and 0 <= float(given) < math.inf):
            raise InputError(_("{option} is a number, 0 or more; got {given!r}.", option=option, given=given))

    return field(default=None, metadata={"option": Option(help, metavar, float, check=check)})


def repeatable(metavar: str, help: Message, parse: Callable[[Any, str], Any]) -> Any:
    option = Option(sentences(help, _("Repeatable.")), metavar, parse=parse)
    return field(default=(), metadata={"option": option})


def columns(help: Message) -> Any:
    return repeatable("COL", help, _names)


# The rest parse values that have parts, such as size=S,M,L or 5%.


def _names(given: Any, _option: str) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given))


def _pairs(given: Any, *, at_last_sign: bool) -> Iterable[tuple[str, Any]]:
    """Splits each NAME=VALUE at its first or last equals sign. A class such as <=50K contains one too."""
    if isinstance(given, Mapping):
        return ((str(name), value) for name, value in given.items())
    texts = [given] if isinstance(given, str) else map(str, given or ())
    return ((text.rpartition("=") if at_last_sign else text.partition("="))[::2] for text in texts)


def listed_values(values: Any) -> tuple[str, ...]:
    """Splits text at its commas, as CSV does: a value that contains a comma is in double quotes."""
    if isinstance(values, str):
        values = next(
            csv.reader([values], delimiter="," if "," in values else "，", skipinitialspace=True), []
        )
    return tuple(str(value).strip() for value in values)


def listed_names(given: Any, option: str) -> tuple[str, ...]:
    """One text is split at its commas. Several are names as they stand, so a name may hold a comma."""
    names = _names(given, option)
    return listed_values(names[0]) if len(names) == 1 else names


def lists_by_column(given: Any, option: str) -> dict[str, tuple[str, ...]]:
    lists = {}
    for name, values in _pairs(given, at_last_sign=False):
        lists[name] = listed_values(values)
        if not lists[name] or not all(lists[name]):
            raise InputError(
                _(
                    "{option} is a column and a list, as in COL=a,b,c; got {given!q}.",
                    option=option,
                    given=name,
                )
            )
    return lists


def missing_codes(given: Any, option: str) -> tuple[str, ...]:
    """Each code as VALUE or COL=VALUE. A mapping gives a column one code or several."""
    if isinstance(given, Mapping):
        return tuple(
            f"{name}={code}" for name, codes in given.items() for code in missing_codes(codes, option)
        )
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(map(str, given if is_several else [given]))


def costs_by_label(given: Any, _option: str) -> dict[str, float]:
    costs = {}
    for label, cost in _pairs(given, at_last_sign=True):
        costs[label] = math.nan
        with suppress(TypeError, ValueError):
            costs[label] = float(cost)
        if not label or not 0 < costs[label] < math.inf:
            raise InputError(
                _(
                    "--cost is a class and a number above 0, as in bad=20; got {given!q}.",
                    given=f"{label}={cost}".lstrip("="),
                )
            )
    return costs


def expressions_by_name(given: Any, _option: str) -> dict[str, str]:
    expressions: dict[str, str] = {}
    for written, expression in _pairs(given, at_last_sign=False):
        name = written.strip()
        if not name or not str(expression).strip() or name in expressions:
            raise InputError(
                _(
                    "--derive is a new name and an expression, as in 'late=delay > 15'; got {given!q}.",
                    given=f"{name}={expression}".rstrip("="),
                )
            )
        expressions[name] = str(expression).strip()
    return expressions


def share(given: str | float, option: str) -> float:
    """A percentage such as 20%, or a fraction such as 0.2."""
    digits, signs = re.subn(" ?[%％]$", "", str(given))
    with suppress(ValueError):
        if 0 < (fraction := float(digits) / (100 if signs else 1)) < 1:
            return fraction
    raise InputError(
        _(
            "{option} is a share above 0% and below 100%, such as 20%; got {given!q}.",
            option=option,
            given=given,
        )
    )


def rows_or_share(given: int | str, option: str, rows: int = 0) -> int:
    """A number of rows, or a percentage of `rows`."""
    if match := re.fullmatch(r"([0-9]+)|([0-9]{1,2}(?:\.[0-9]*)?|\.[0-9]+) ?[%％]", str(given)):
        return int(match[1]) if match[1] else math.ceil(round(float(match[2]) * rows / 100, 6))
    raise InputError(
        _("{option} is a number of rows, or a share such as 5%; got {given!q}.", option=option, given=given)
    )
