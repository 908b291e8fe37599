"""Rows and columns of a staged text file that are not data."""

from collections.abc import Sequence

from sqlglot import exp

from ...engines.duckdb import DuckDB
from ...templates import call, fill, relation
from ...text import Phrase, printable
from ..cells.spellings import strip
from ..fields import Field, Sheet, count_if
from ..names import rows_text

_TOTALS = ("total", "totals", "grand total", "sum", "合计", "总计", "合計", "總計")
_NAMES_TO_COMPARE = 10


def leave_out_extras(sheet: Sheet, header: Sequence[str], local: DuckDB) -> None:
    """Leave out a last row of totals, and the header where joined files repeat it."""
    named = [(column, name) for column, name in zip(sheet.fields, header, strict=True) if name]
    is_name = [_is_one_of(column, [name.lower()]) for column, name in named[-_NAMES_TO_COMPARE:]] or [
        exp.false()
    ]
    is_header = exp.and_(*is_name)
    query = fill(
        "load/extra_rows",
        rows=sheet.rows,
        is_total=_is_one_of(sheet.fields[0], _TOTALS),
        is_header=is_header,
        ends_like_header=is_name[-1],
    )
    last_row, totals, total_row, headers, header_endings = local.rows("read", query)[0]
    kept = []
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
        word, *sums = (strip(cell or "") for cell in local.rows("read", cells.where(is_last))[0])
        if not any(character.isalpha() for cell in sums for character in cell):
            kept.append(exp.not_(is_last))
            sheet.facts["total_row"] = "left out"
            word = printable(word)
            sheet.notices.append(
                Phrase(f"Left out the last row, '{word}', which holds sums.", f"已略去最后的“{word}”行。")
            )
    if kept:
        sheet.rows = exp.select("*").from_(relation(sheet.rows)).where(*kept)


def _is_one_of(column: Field, words: Sequence[str]) -> exp.Expr:
    if column.code is None:
        return call("lower", call("trim", column.value)).isin(*map(exp.convert, words))
    codes = [code for code, cell in enumerate(column.dictionary, 1) if cell.strip().lower() in words]
    return column.code.isin(*codes) if codes else exp.false()


def drop_empty_columns(sheet: Sheet, local: DuckDB) -> None:
    """Forget the columns with neither a name nor a cell, such as a delimiter at each line's end makes."""
    unnamed = [column for column in sheet.fields if column.unnamed and column.written]
    if not unnamed:
        return
    counts = [count_if(call("trim", column.value).neq(exp.convert(""))) for column in unnamed]
    filled = local.rows("read", exp.select(*counts, copy=False).from_(relation(sheet.rows)))[0]
    empty = {column.name for column, count in zip(unnamed, filled, strict=True) if not count}
    if empty and len(empty) < len(sheet.fields):
        sheet.fields = [column for column in sheet.fields if column.name not in empty]
        sheet.facts["empty_columns"] = str(len(empty))
