"""Rows and columns of a staged text file that are not data."""

import math
from collections.abc import Sequence

from sqlglot import exp

from ...engines.duckdb import DuckDB
from ...templates import call, fill, relation
from ...text import Phrase, printable
from ..cells.numbers import DECIMAL_MARKS, written_number
from ..cells.spellings import strip
from ..fields import Field, Sheet, count_if
from ..names import listing, rows_text

_TOTALS = ("total", "totals", "grand total", "sum", "合计", "总计", "合計", "總計")
_NAMES_TO_COMPARE = 10
_ROUNDING_OF_SUMS = 0.005


def leave_out_extras(sheet: Sheet, header: Sequence[str], local: DuckDB) -> None:
    """Leave out a second table, a last row of totals, and the header where joined files repeat it."""
    kept = _leave_out_second_table(sheet, header, local)
    named = [(column, name) for column, name in zip(sheet.fields, header, strict=False) if name]
    is_name = [_is_one_of(column, [name.lower()]) for column, name in named[-_NAMES_TO_COMPARE:]] or [
        exp.false()
    ]
    is_header = exp.and_(*is_name)
    query = fill(
        "load/extra_rows",
        rows=sheet.rows,
        is_kept=exp.and_(exp.true(), *kept),
        is_total=_is_one_of(sheet.fields[0], _TOTALS),
        is_header=is_header,
        ends_like_header=is_name[-1],
    )
    last_row, totals, total_row, headers, header_endings = local.rows("read", query)[0]
    if headers and headers == header_endings:
        kept.append(exp.not_(call("coalesce", is_header, False)))
        sheet.facts["repeated_headers"] = str(headers)
        sheet.notices.append(
            Phrase(
                f"Left out {rows_text(headers)} that only repeated the header.",
                f"已略去与表头相同的 {headers:,} 行。",
            )
        )
    if totals == 1 and total_row == last_row:
        is_last = exp.column("rowid").eq(last_row)
        cells = exp.select(*(column.value for column in sheet.fields)).from_(relation(sheet.rows))
        word, *others = (strip(cell or "") for cell in local.rows("read", cells.where(is_last))[0])
        if _are_sums(others, sheet, exp.not_(is_last), local):
            kept.append(exp.not_(is_last))
            sheet.facts["total_row"] = "left out"
            word = printable(word)
            sheet.notices.append(
                Phrase(f"Left out the last row, '{word}', which holds sums.", f"已略去最后的“{word}”行。")
            )
    if kept:
        sheet.rows = exp.select("*").from_(relation(sheet.rows)).where(*kept)


def _are_sums(cells: Sequence[str], sheet: Sheet, is_above: exp.Expr, local: DuckDB) -> bool:
    """Whether the cells after a word such as Total can't be an ordinary row's."""
    if any(character.isalpha() for cell in cells for character in cell):
        return False
    figures = [(cell, column) for cell, column in zip(cells, sheet.fields[1:], strict=True) if cell]
    for cell, column in figures:
        readings = []
        for mark in DECIMAL_MARKS:
            figure, number = written_number(exp.convert(cell), mark), written_number(column.value, mark)
            query = fill("load/column_sum", rows=sheet.rows, is_above=is_above, figure=figure, number=number)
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


def _leave_out_second_table(sheet: Sheet, header: Sequence[str], local: DuckDB) -> list[exp.Expr]:
    """Beyond an empty column, a table of its own repeats a name or has rows where the first has none.

    Returns the condition, if any, that the first table's rows meet.
    """
    gaps = [place for place, name in enumerate(header) if not name]
    gaps = [gap for gap in gaps if sum(map(bool, header[:gap])) > 1 and sum(map(bool, header[gap:])) > 1]
    empty = _empty_names(sheet, [sheet.fields[gap] for gap in gaps], local)
    gap = next((gap for gap in gaps if sheet.fields[gap].name in empty), None)
    if gap is None:
        return []
    left, right = (
        [_is_filled(column) for column in side if not column.unnamed]
        for side in (sheet.fields[:gap], sheet.fields[gap:])
    )
    is_lone = [exp.and_(*one, exp.not_(exp.or_(*other))) for one, other in ((left, right), (right, left))]
    [(lone_rows,)] = local.rows("read", exp.select(count_if(exp.or_(*is_lone))).from_(relation(sheet.rows)))
    others = [name for name in header[gap:] if name]
    if not lone_rows and set(others).isdisjoint(header[:gap]):
        return []
    sheet.fields = sheet.fields[:gap]
    sheet.notices.append(
        Phrase(
            f"Read the table on the left. Left out another beside it, with the columns {listing(others, 4)}.",
            f"只读取了左侧的表；右侧另有一张表（含 {listing(others, 4)} 列），已略去。",
        )
    )
    return [exp.or_(*left)]


def _is_filled(column: Field) -> exp.Expr:
    return call("trim", call("coalesce", column.value, "")).neq(exp.convert(""))


def _empty_names(sheet: Sheet, fields: Sequence[Field], local: DuckDB) -> set[str]:
    if not fields:
        return set()
    counts = [count_if(_is_filled(column)) for column in fields]
    filled = local.rows("read", exp.select(*counts, copy=False).from_(relation(sheet.rows)))[0]
    return {column.name for column, count in zip(fields, filled, strict=True) if not count}


def drop_empty_columns(sheet: Sheet, local: DuckDB) -> None:
    """Forget the columns with neither a name nor a cell, such as a delimiter at each line's end makes."""
    empty = _empty_names(sheet, [each for each in sheet.fields if each.unnamed and each.written], local)
    if empty and len(empty) < len(sheet.fields):
        sheet.fields = [column for column in sheet.fields if column.name not in empty]
        sheet.facts["empty_columns"] = str(len(empty))
