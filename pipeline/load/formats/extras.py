"""Rows and columns of a staged text file that are not data."""

import math
from collections.abc import Sequence

from sqlglot import exp

from ...engines.duckdb import DuckDB
from ...messages import _, at_most, plural
from ...sql_builder import call, fill, relation
from ..cells.numbers import DECIMAL_MARKS, written_number
from ..cells.spellings import strip
from ..fields import Field, Intake, count_if

_TOTALS = ("total", "totals", "grand total", "sum", "合计", "总计", "合計", "總計")
_NAMES_TO_COMPARE = 10
_ROUNDING_OF_SUMS = 0.005


def leave_out_extras(intake: Intake, header: Sequence[str], local: DuckDB) -> None:
    """Leave out a second table, a last row of totals, and the header where joined files repeat it."""
    kept = _leave_out_second_table(intake, header, local)
    named = [(column, name) for column, name in zip(intake.fields, header, strict=False) if name]
    is_name = [_is_one_of(column, [name.lower()]) for column, name in named[-_NAMES_TO_COMPARE:]] or [
        exp.false()
    ]
    is_header = exp.and_(*is_name)
    query = fill(
        "load/extra_rows",
        rows=intake.rows,
        is_kept=exp.and_(exp.true(), *kept),
        is_total=_is_one_of(intake.fields[0], _TOTALS),
        is_header=is_header,
        ends_like_header=is_name[-1],
    )
    last_row, totals, total_row, headers, header_endings = local.rows("read", query)[0]
    if headers and headers == header_endings:
        kept.append(exp.not_(call("coalesce", is_header, False)))
        intake.facts["repeated_headers"] = str(headers)
        intake.notices.append(
            plural(
                "Left out {n:,} row that only repeated the header.",
                "Left out {n:,} rows that only repeated the header.",
                n=headers,
            )
        )
    if totals == 1 and total_row == last_row:
        is_last = exp.column("rowid").eq(last_row)
        cells = exp.select(*(column.value for column in intake.fields)).from_(relation(intake.rows))
        word, *others = (strip(cell or "") for cell in local.rows("read", cells.where(is_last))[0])
        if _are_sums(others, intake, exp.not_(is_last), local):
            kept.append(exp.not_(is_last))
            intake.facts["total_row"] = "left out"
            intake.notices.append(_("Left out the last row, {word!q}, which holds sums.", word=word))
    if kept:
        intake.rows = exp.select("*").from_(relation(intake.rows)).where(*kept)


def _are_sums(cells: Sequence[str], intake: Intake, is_above: exp.Expr, local: DuckDB) -> bool:
    """Whether the cells after a word such as Total can't be an ordinary row's."""
    if any(character.isalpha() for cell in cells for character in cell):
        return False
    figures = [(cell, column) for cell, column in zip(cells, intake.fields[1:], strict=True) if cell]
    for cell, column in figures:
        readings = []
        for mark in DECIMAL_MARKS:
            figure, number = written_number(exp.convert(cell), mark), written_number(column.value, mark)
            query = fill("load/column_sum", rows=intake.rows, is_above=is_above, figure=figure, number=number)
            readings += [row for row in local.rows("read", query) if row[0] is not None]
        is_among_words = readings and all(total is None for _, total, _ in readings)
        if is_among_words or any(
            total is not None and not recurs and math.isclose(figure, total, rel_tol=_ROUNDING_OF_SUMS)
            for figure, total, recurs in readings
        ):
            return True
    return not figures


def _is_one_of(column: Field, words: Sequence[str]) -> exp.Expr:
    if column.code is None:
        return call("lower", call("trim", column.value)).isin(*map(exp.convert, words))
    codes = [code for code, cell in enumerate(column.dictionary, 1) if cell.strip().lower() in words]
    return column.code.isin(*codes) if codes else exp.false()


def _leave_out_second_table(intake: Intake, header: Sequence[str], local: DuckDB) -> list[exp.Expr]:
    """Columns past an empty one are a second table if they repeat a name or fill rows the first does not.

    Returns the condition, if any, that the first table's rows meet.
    """
    gaps = [place for place, name in enumerate(header) if not name]
    gaps = [gap for gap in gaps if sum(map(bool, header[:gap])) > 1 and sum(map(bool, header[gap:])) > 1]
    empty = _empty_names(intake, [intake.fields[gap] for gap in gaps], local)
    gap = next((gap for gap in gaps if intake.fields[gap].name in empty), None)
    if gap is None:
        return []
    left, right = (
        [_is_filled(column) for column in side if not column.unnamed]
        for side in (intake.fields[:gap], intake.fields[gap:])
    )
    is_lone = [exp.and_(*one, exp.not_(exp.or_(*other))) for one, other in ((left, right), (right, left))]
    [(lone_rows,)] = local.rows("read", exp.select(count_if(exp.or_(*is_lone))).from_(relation(intake.rows)))
    others = [name for name in header[gap:] if name]
    if not lone_rows and set(others).isdisjoint(header[:gap]):
        return []
    intake.fields = intake.fields[:gap]
    intake.notices.append(
        _(
            "Read the table on the left. Left out another beside it, with the columns {names!q}.",
            names=at_most(others, 4),
        )
    )
    return [exp.or_(*left)]


def _is_filled(column: Field) -> exp.Expr:
    return call("trim", call("coalesce", column.value, "")).neq(exp.convert(""))


def _empty_names(intake: Intake, fields: Sequence[Field], local: DuckDB) -> set[str]:
    if not fields:
        return set()
    counts = [count_if(_is_filled(column)) for column in fields]
    filled = local.rows("read", exp.select(*counts, copy=False).from_(relation(intake.rows)))[0]
    return {column.name for column, count in zip(fields, filled, strict=True) if not count}


def drop_empty_columns(intake: Intake, local: DuckDB) -> None:
    """Forget the columns with neither a name nor a cell, such as a delimiter at each line's end makes."""
    empty = _empty_names(intake, [each for each in intake.fields if each.unnamed and each.written], local)
    if empty and len(empty) < len(intake.fields):
        intake.fields = [column for column in intake.fields if column.name not in empty]
        intake.facts["empty_columns"] = str(len(empty))
