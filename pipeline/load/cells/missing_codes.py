"""--na: values such as 999 or -200 that stand for missing. A column keeps its own in its reading, as `na`."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from sqlglot import exp

from ...base.names import find_name, match_column
from ...base.sql_builder import call
from ...model.attribute import Storage
from ...model.predicates import double_sql
from ..fields import Field, OpenSource
from .spellings import as_number

_DASHES = frozenset(("-", "--", "–", "—", "——", "－"))
_SIGNS = frozenset("+＋±")


def dashes_for_missing(values: Collection[str]) -> list[str]:
    """The lone dashes among a column's categories, which is how books print a missing cell.

    Beside a value such as + or ++ a dash is a minus, and beside a single other value it says no.
    """
    others = {*values} - _DASHES
    is_value = len(others) < 2 or any({*value} <= _SIGNS | {*"-/"} for value in others)
    return [] if is_value else sorted(_DASHES.intersection(values))


def apply_missing_codes(opened: OpenSource, given: Sequence[str], other_names: Collection[str] = ()) -> None:
    """`given` are VALUE or COL=VALUE. A code for one of `other_names` is for another table."""
    codes: dict[str, list[str]] = defaultdict(list)
    for text in given:
        name, code = _column_and_code(text, list(dict.fromkeys((*opened.names, *other_names))))
        for own in opened.names if name is None else [name]:
            codes[own].append(code.strip())
    opened.fields = [with_missing_codes(column, codes[column.name]) for column in opened.fields]


def _column_and_code(text: str, names: Sequence[str]) -> tuple[str | None, str]:
    """Either part may itself hold an equals sign, so each one is tried."""
    signs = [place for place, character in enumerate(text) if character == "=" and place]
    for place in signs:
        if name := find_name(text[:place], names):
            return name, text[place + 1 :]
    return (match_column(text[: signs[0]], names) if signs else None), text


def with_missing_codes(column: Field, codes: Sequence[str]) -> Field:
    """Text is compared as it is written. Once it is typed, this is called again, so that -200,0 is -200."""
    if not codes or column.storage is None:
        return column
    column = column.read_with(na=tuple(codes))
    cell, literals = column.value, typed_codes(codes, column.storage)
    if column.storage in ("text", "other"):
        cell, literals = call("trim", exp.cast(cell, "text")), [*map(exp.convert, codes)]
    if not literals:
        return column
    value = exp.case().when(exp.not_(exp.paren(cell).isin(*literals)), column.value)
    return replace(column, value=value, code=None, dictionary=())


def typed_codes(codes: Sequence[str], storage: Storage | None) -> list[exp.Expr]:
    """Those of the codes that a column of numbers or dates could hold, as literals of its type."""
    if storage in ("number", "float"):
        numbers = [number for code in codes if (number := as_number(code)) is not None]
        return [double_sql(number) for number in numbers if not math.isnan(number)]
    moments: list[exp.Expr] = []
    for code in codes if storage in ("date", "timestamp") else ():
        with suppress(ValueError):
            text = str(datetime.fromisoformat(code).replace(tzinfo=None))
            moments.append(exp.cast(exp.convert(text[:10] if storage == "date" else text), str(storage)))
    return moments
