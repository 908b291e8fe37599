"""The columns that only restate a row's period, as a month does beside a quarter.

A split on one would put the earlier rows in one segment and the later in another, which explains nothing.
A column restates the period if most rows of each side have a value that the other side lacks. A shift of mix,
however large, does not meet that rule, since its values occur on both sides.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from sqlglot import exp

from ...base.errors import InputError
from ...base.messages import _, at_most
from ...base.names import find_name
from ...base.sql_builder import fill, relation
from ...model.condition import is_part_of_a_date
from ...model.predicates import double_sql
from ...options import Options
from ..fields import FIRST_ROWS
from ..table import Column, Table

Rows = Mapping[Any, int]  # one side's rows of each value; None is missing

# Two months may share a week, which holds up to 6 of a month's 28 days.
_RESTATING_SHARE = 0.75
# Below this share in the first rows of each side, a column needs no scan. The month of a date is dropped
# from this share on, since nobody asked for it.
_SUSPECT_SHARE = 0.25
# A few stray rows don't count. A side lacks a category that is 100 times as common on the other side, and the
# numbers outside its own 1st to 99th percentile.
_OUTLIERS = 0.01
_BINS = 100_000
_RESTATES = _("it restates the period: most of its values occur on one side only; --use keeps it")


def is_on_side(side: Column, code: int) -> exp.Expr:
    """`code` is 1 for the first side, and 2 for the second."""
    assert side.cell is not None
    return exp.paren(side.cell).isin(*(exp.convert(cell) for cell, own in side.codes.items() if own == code))


def without_restating(table: Table, options: Options) -> Table:
    """Such columns are set aside, unless an option asks for them. Parts of dates are dropped."""
    asked_for = [*options.use, *options.first, *options.prefer, *options.bands]
    open_to_doubt = [
        each for each in table.features if not any(find_name(name, [each.name]) for name in asked_for)
    ]
    restating = {
        each.name
        for each in _suspects(table, open_to_doubt)
        if _one_sided_share(each, *_rows_by_side(table, each))
        >= (_SUSPECT_SHARE if _is_made_unasked(each, options) else _RESTATING_SHARE)
    }
    if len(restating) == len(table.features):
        raise InputError(_("Every attribute only restates the period, so there is nothing to split on."))
    columns = (
        replace(each, role="ignored", reason=_RESTATES) if each.name in restating else each
        for each in table.columns
        if not (each.name in restating and _is_made_unasked(each, options))
    )
    return replace(table, columns=tuple(columns))


def check_shared_classes(table: Table) -> None:
    """If one side says yes and no, and the other 1 and 0, a rate would seem to fall to nothing."""
    target = table.target
    if len(target.values) <= 2:
        return
    a, b = _rows_by_side(table, target)
    if a.keys().isdisjoint(b):
        first, second = (at_most([target.values[code - 1] for code in sorted(own)]) for own in (a, b))
        raise InputError(
            _(
                "The two sides share no value of {name!q}: one has {first!q}, and the other {second!q}. "
                "Spell them alike.",
                name=target.name,
                first=first,
                second=second,
            )
        )


def _is_made_unasked(column: Column, options: Options) -> bool:
    derived = column.reading.derived
    return derived is not None and not column.reading.clock and column.name not in options.derive


def _side(table: Table) -> Column:
    return next(column for column in table.columns if column.role == "side")


def _cell(table: Table, column: Column) -> exp.Expr:
    """A category's code, or a number as a double."""
    if column.cell is None:
        return table.as_number(column)
    return table.engine.translate(column.cell, column.codes, otherwise=0)


def _suspects(table: Table, columns: Sequence[Column]) -> Iterator[Column]:
    if not columns:
        return
    cells = [_cell(table, column).as_(f"cell_{place}") for place, column in enumerate(columns)]
    query = (
        exp.select(*cells, copy=False).from_(relation(table.rows), copy=False).limit(FIRST_ROWS, copy=False)
    )
    samples = (table.engine.rows("profile", query.where(is_on_side(_side(table), code))) for code in (1, 2))
    for column, a, b in zip(columns, *(zip(*sample, strict=True) for sample in samples), strict=True):
        if _one_sided_share(column, Counter(a), Counter(b)) >= _SUSPECT_SHARE:
            yield column


def _rows_by_side(table: Table, column: Column) -> tuple[Rows, Rows]:
    cell = _cell(table, column)
    low, high = column.finite_range
    if column.cell is None and high > low:
        cell = exp.Floor(this=exp.paren(cell - double_sql(low)) / double_sql((high - low) / _BINS))
    query = fill("load/cells_by_side", rows=table.rows, cell=cell, is_b=is_on_side(_side(table), 2))
    found = table.engine.rows("profile", query)
    return {row[0]: int(row[1]) for row in found if row[1]}, {row[0]: int(row[2]) for row in found if row[2]}


def _one_sided_share(column: Column, a: Rows, b: Rows) -> float:
    """The share of a side's rows whose value the other side lacks, for the side where that is less.

    Months and hours come round again, so they are taken as categories.
    """
    is_number = column.cell is None and not is_part_of_a_date(column.attribute.derived)
    return min(_share_lacked(a, b, is_number), _share_lacked(b, a, is_number))


def _share_lacked(own: Rows, other: Rows, is_number: bool) -> float:
    own_rows, other_rows = sum(own.values()), sum(other.values())

    def is_rare(value: Any) -> bool:
        return other.get(value, 0) / other_rows <= _OUTLIERS * own[value] / own_rows

    numbers = sorted(value for value in other if value is not None) if is_number else []
    if not numbers:
        return sum(n for value, n in own.items() if is_rare(value)) / own_rows
    so_far = list(accumulate(other[number] for number in numbers))
    low, high = (
        next(number for number, n in zip(numbers, so_far, strict=True) if n >= share * so_far[-1])
        for share in (_OUTLIERS, 1 - _OUTLIERS)
    )
    lacked = (
        n for value, n in own.items() if (is_rare(value) if value is None else not low <= value <= high)
    )
    return sum(lacked) / own_rows
