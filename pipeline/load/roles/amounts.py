"""The columns that say how much a row stands for: its count of cases, and its weight."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from sqlglot import exp

from ...base.errors import InputError
from ...base.messages import Message, _, plural, sentences
from ...base.names import fold
from ...base.sql_builder import fill, relation
from ...engines.base import Engine
from ...model.arrays import LARGEST_EXACT_WHOLE
from ...model.predicates import double_sql
from ..cells.categories import trimmed
from ..cells.interpret import ColumnParser
from ..fields import Field, OpenSource, count_if, first_rows, is_known
from . import identifiers, key_names
from .column_options import ColumnOptions
from .profile import Profiler

Amount = Literal["count", "weight"]
AMOUNTS: tuple[Amount, ...] = ("count", "weight")

COUNTS_BY_NAME = _("a count's name, beside categories that never repeat as a row")
_COUNT_NAMES = frozenset(("count", "n", "freq", "frequency", "计数", "人数", "频数", "計數", "人數", "頻數"))
# Sums of squares must stay within a double.
_MOST_WEIGHT = 1e100
_RULES = {
    "count": _("A count has to be a whole number, 0 or more; for fractions there is --weight."),
    "weight": _("A weight has to be a finite number, 0 or more."),
}


def is_count_name(name: str) -> bool:
    return fold(name) in _COUNT_NAMES


def recognised_count(
    engine: Engine, opened: OpenSource, asked: ColumnOptions, parser: ColumnParser
) -> Field | None:
    """The count column of a frequency table, where no option says what it is."""
    named = [
        column
        for column in opened.fields
        if is_count_name(column.name) and column.storage and not asked.speaks_of(column)
    ]
    if asked.count or len(named) != 1:
        return None
    [column] = named
    others = [
        other
        for other in opened.fields
        if other.storage and other.name not in (column.name, asked.weight)
        if not key_names.is_key_name(other.name)
    ]
    if not _never_repeat(engine, opened.rows, others):
        return None
    if not _holds_whole_numbers(engine, opened.rows, parser.as_feature(column)):
        return None
    if all(_is_category(engine, opened, other, asked, parser) for other in others):
        # A frequency table has no duplicate rows. Identifiers are skipped, as they make any row unique.
        described = [other for other in others if not _is_unique_text(engine, opened.rows, other)]
        if described == others or _never_repeat(engine, opened.rows, described):
            return column
    opened.notices.append(
        _(
            "{name!q} is read as an ordinary number. If it says how many cases each row stands for, "
            "add --count {name!q}.",
            name=column.name,
        )
    )
    return None


def _never_repeat(engine: Engine, rows: exp.Expr, fields: Sequence[Field]) -> bool:
    cells = [column.value if column.code is None else column.code for column in fields]
    return len(fields) > 1 and not any(
        engine.rows("profile", fill("load/repeated_row", rows=some, cells=cells))
        for some in (first_rows(rows), rows)
    )


def _is_unique_text(engine: Engine, rows: exp.Expr, column: Field) -> bool:
    is_text = column.storage in ("text", "other")
    return is_text and bool(identifiers.unique_text_reason(Profiler(engine, rows).size(column)))


def _holds_whole_numbers(engine: Engine, rows: exp.Expr, column: Field) -> bool:
    if not column.is_number:
        return False
    [profile] = Profiler(engine, rows).numbers([column])
    return profile.known > 0 and profile.is_whole


def _is_category(
    engine: Engine, opened: OpenSource, column: Field, asked: ColumnOptions, parser: ColumnParser
) -> bool:
    if column.name in asked.ignore | asked.categorical or column.declared == "categorical":
        return True
    typed = parser.as_feature(column)
    if column.name in asked.numeric or typed.storage in ("date", "timestamp"):
        return False
    if not typed.is_number:
        return True
    [profile] = Profiler(engine, opened.rows).numbers([typed])
    # Beside a sum, such as sales, a count says how many purchases it is of, and must not multiply it.
    return column.name == asked.target and not asked.is_total and identifiers.may_number_classes(profile)


def keep_amounts(engine: Engine, opened: OpenSource, target: Field, amount: Amount, typed: Field) -> Field:
    """Check a count or weight in the rows that have a label, and leave out those in which it is zero."""
    number, is_valid = _number_and_test(typed, amount, f"--{amount}")
    is_wrong = exp.and_(is_known(trimmed(target)), exp.case().when(is_valid, exp.false()).else_(exp.true()))
    is_kept = exp.and_(is_valid, number > 0)
    figures = [count_if(test).as_(f"n{n}") for n, test in enumerate((is_wrong, number.eq(0), is_kept))]
    total = exp.Sum(this=exp.case().when(is_kept, number)).as_("total")
    query = exp.select(*figures, total, "count(*) as n").from_(relation(opened.rows))
    [(wrong, zeros, kept, cases, rows)] = engine.rows("profile", query)
    if wrong:
        raise InputError(sentences(_wrong_cell(engine, opened, typed, is_wrong), _RULES[amount]))
    if zeros and not kept:
        raise InputError(_("{name!q} is 0 in every row, so no row counts.", name=typed.name))
    if kept and cases > (limit := LARGEST_EXACT_WHOLE if amount == "count" else _MOST_WEIGHT):
        raise InputError(
            _(
                "{name!q} adds up to {sum:.3g}; the limit is {limit:.3g}.",
                name=typed.name,
                sum=cases,
                limit=limit,
            )
        )
    if kept < rows:
        opened.keep(is_kept)
    if zeros:
        opened.notices.append(
            plural(
                "Left out {n:,} row in which {name!q} is 0.",
                "Left out {n:,} rows in which {name!q} is 0.",
                n=zeros,
                name=typed.name,
            )
        )
    # An engine may cast a row that the filter is about to drop.
    safe = exp.case().when(is_kept, number) if kept < rows else number
    return replace(typed, value=exp.cast(safe, "bigint") if amount == "count" else number, storage="number")


def check_counts(engine: Engine, opened: OpenSource, typed: Field) -> None:
    """Check a column of --class-counts, in every row."""
    _number, is_valid = _number_and_test(typed, "count", "--class-counts")
    is_wrong = exp.case().when(is_valid, exp.false()).else_(exp.true())
    if engine.rows("profile", exp.select(count_if(is_wrong)).from_(relation(opened.rows)))[0][0]:
        rule = _("A class's count has to be a whole number, 0 or more.")
        raise InputError(sentences(_wrong_cell(engine, opened, typed, is_wrong), rule))


def _number_and_test(typed: Field, amount: Amount, option: str) -> tuple[exp.Expr, exp.Expr]:
    """The cell as a double, and whether it is fit to be that amount."""
    if not typed.is_number:
        raise InputError(
            _("{name!q} has to hold numbers, to be read as {option}.", name=typed.name, option=option)
        )
    number = exp.cast(typed.value, "double")
    is_valid = exp.and_(number >= 0, number < double_sql(math.inf))
    if amount == "count":
        is_valid = exp.and_(is_valid, number.eq(exp.Floor(this=number.copy())))
    return number, is_valid


def _wrong_cell(engine: Engine, opened: OpenSource, column: Field, is_wrong: exp.Expr) -> Message:
    cell = exp.cast(column.original, "text")
    if engine.is_remote:
        query = exp.select(exp.Min(this=cell)).from_(relation(opened.rows)).where(is_wrong)
        [(text,)] = engine.rows("profile", query)
        if text is None:
            return _("A row has no value of {name!q}.", name=column.name)
        return _("A row has {cell!q} in {name!q}.", cell=text, name=column.name)
    condition = exp.and_(*opened.filters, is_wrong)
    query = fill("load/first_cell", rows=opened.all_rows, cell=cell, condition=condition)
    [(row, text)] = engine.rows("profile", query)
    if not (text or "").strip():
        return _("Data row {row:,} has no value of {name!q}.", row=row, name=column.name)
    return _("Data row {row:,} has {cell!q} in {name!q}.", row=row, cell=text, name=column.name)


def sizes(engine: Engine, rows: exp.Expr, count: exp.Expr) -> tuple[int, int]:
    """The number of rows, and the number of cases that they stand for."""
    cases = exp.cast(exp.Sum(this=count.copy()), "bigint").as_("cases")
    [(n, total)] = engine.rows("profile", exp.select("count(*) as n", cases).from_(relation(rows)))
    return n, total or 0
