"""What a report may show of the rows. Reports get sent to others, so the run file alone holds every cell."""

import re
from collections.abc import Sequence

from sqlglot import exp

from ..messages import Language
from ..model.settings import TEXTBOOK_ROWS
from ..sql_builder import call
from ..text import quote
from .run_file import RunFile

DATA_SHEET_ROWS = 200
# 7 or 007, also after a short word: D7, No.7, 样本7.
_ROW_NUMBER = re.compile(r"(\D{0,3})([0-9]{1,3})(?:\.0)?")
_FEWEST_ROWS_TO_NUMBER = 3
# A quotation mark has no letter on its outer side, as the apostrophe of "can't" has.
_QUOTATION = re.compile(r"(?<![A-Za-z0-9])'(.*?)'(?![A-Za-z0-9])")
_ALL_QUOTATIONS = re.compile(r"(?<![A-Za-z0-9])'.*'(?![A-Za-z0-9])")


def is_from_a_small_table(run: RunFile) -> bool:
    """A batch's group goes by the size of its whole table. If that was not stored, it counts as large."""
    rows = run.source_rows if run.dividing_column is None else run.settings.get("table_rows")
    return rows is not None and int(rows) <= TEXTBOOK_ROWS


def fits_a_data_sheet(run: RunFile) -> bool:
    """Whether the workbook may hold the rows. It allows a course's larger tables, such as the 150 irises."""
    is_modest = run.dividing_column is None and run.source_rows <= DATA_SHEET_ROWS
    return is_modest or is_from_a_small_table(run)


def numbering_column(run: RunFile) -> str | None:
    return next((name for name in _set_aside(run) if _numbers_rows(run, name)), None)


def shown_columns(run: RunFile) -> list[str]:
    """The columns of a small table to show: those that the run used, and any that merely numbers the rows."""
    withheld = {name for name in _set_aside(run) if not _numbers_rows(run, name)}
    return [column.attribute.name for column in run.columns if column.attribute.name not in withheld]


def shown_notices(run: RunFile, lang: Language) -> list[str]:
    """Only a version 1 file has notices that quote a column which was set aside. They are masked."""
    notices = run.notices(lang)
    if run.settings["format_version"] != "1" or not (set_aside := _set_aside(run)):
        return notices
    return [
        _masked(text, english, run, set_aside)
        for text, english in zip(notices, run.notices("en"), strict=True)
    ]


def _set_aside(run: RunFile) -> list[str]:
    """The ignored columns, whose cells are private. The --by column is not, since it names the group."""
    return [
        each.attribute.name
        for each in run.columns
        if each.role == "ignored" and each.attribute.name != run.dividing_column
    ]


def _as_text(name: str) -> exp.Expr:
    return exp.cast(exp.column(name, quoted=True), "text")


def _numbers_rows(run: RunFile, name: str) -> bool:
    cells = run.connection.execute(exp.select(_as_text(name)).from_("data").sql("duckdb")).fetchall()
    return is_numbering([cell for (cell,) in cells])


def row_number(cell: str | None) -> str | None:
    """The cell, if it can be no more than a row's number."""
    return cell.removesuffix(".0") if cell and _ROW_NUMBER.fullmatch(cell) else None


def is_numbering(cells: Sequence[str | None]) -> bool:
    """Whether the cells count up from about 1, with the gaps that holding out some rows would leave."""
    parts = [match for cell in cells if (match := _ROW_NUMBER.fullmatch(cell or ""))]
    numbers = [int(part[2]) for part in parts]
    return (
        len(parts) == len(cells) >= _FEWEST_ROWS_TO_NUMBER
        and len({part[1] for part in parts}) == 1
        and numbers == sorted(set(numbers))
        and numbers[-1] <= 2 * len(numbers)
    )


def _masked(notice: str, english: str, run: RunFile, set_aside: Sequence[str]) -> str:
    """A version 1 notice, with '…' for what it quotes of a column that was set aside."""
    named = [each.attribute.name for each in run.columns if quote(each.attribute.name) in english]
    if named:
        is_private = not set(named).isdisjoint(set_aside)
    else:
        is_private = any(_holds(run, set_aside, text) for text in _QUOTATION.findall(english))
    if not is_private:
        return notice
    parts = re.split(f"({'|'.join(re.escape(quote(name)) for name in named)})", notice) if named else [notice]
    # Between column names, mask from the first quotation mark to the last, since a cell may hold such a mark.
    return "".join(
        part if place % 2 else _ALL_QUOTATIONS.sub("'…'", part) for place, part in enumerate(parts)
    )


def _holds(run: RunFile, columns: Sequence[str], quotation: str) -> bool:
    """Whether the quotation is from one of these columns. Rows that stayed in a server are never quoted."""
    # Up to where `quote` cut it short, or spelled out a control character.
    start = re.split(r"[…\\]", quotation)[0]
    if not start or "data" not in run.table_names:
        return False
    tests = [call("contains", _as_text(name), exp.convert(start)) for name in columns]
    query = exp.select("1").from_("data").where(call("list_bool_or", exp.Array(expressions=tests))).limit(1)
    return bool(run.connection.execute(query.sql("duckdb")).fetchall())
