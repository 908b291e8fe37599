"""Spreadsheets: xlsx, xls and ods. Their cells become the text that a CSV of the sheet would hold."""

import zipfile
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path

import python_calamine as calamine

from ..errors import InputError
from ..limits import MAX_UNPACKED_WORKBOOK_BYTES
from ..text import Phrase
from .fields import Request, Sheet
from .layout import HEAD_RECORDS, find_layout
from .names import find_name, listing, match_column, quote
from .stage import stage_records


def read_workbook(path: Path, request: Request) -> Sheet:
    try:
        _check_unpacked_size(path, request)
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            page, others = _choose_sheet(book, request)
            request.check_width(page.width)
            records = [[_text(cell) for cell in row] for row in page.to_python(skip_empty_area=True)]
            _fill_merged_cells(records, page)
    except calamine.PasswordError as error:
        raise InputError(f"{request.label} has a password. Save a copy without one.") from error
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        hint = " If it is an archive, unpack it first." if path.suffix.lower() == ".zip" else ""
        raise InputError(f"{request.label} can't be read as a workbook: {error}.{hint}") from error
    layout = find_layout(records[:HEAD_RECORDS], request)
    sheet = stage_records(records[layout.start :], layout, request)
    sheet.facts |= {"format": "workbook", "sheet": page.name}
    if others:
        sheet.notices.append(
            Phrase(
                f"Read the sheet {quote(page.name)}; --sheet chooses another: {listing(others)}.",
                f"读取的是工作表 {quote(page.name)}；可用 --sheet 改选：{listing(others)}。",
            )
        )
    return sheet


def _check_unpacked_size(path: Path, request: Request) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > MAX_UNPACKED_WORKBOOK_BYTES:
        raise InputError(
            f"{request.label} unpacks to {size:,} bytes; the limit for a workbook is "
            f"{MAX_UNPACKED_WORKBOOK_BYTES:,}. Save the sheet as CSV."
        )


def _choose_sheet(
    book: calamine.CalamineWorkbook, request: Request
) -> tuple[calamine.CalamineSheet, list[str]]:
    """The sheet to read and, unless it was asked for, the others that hold something."""
    wanted, names = request.options.sheet, book.sheet_names
    if wanted is not None and (request.is_training or len(names) > 1):
        wanted = str(wanted)
        if find_name(wanted, names) is None and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            wanted = names[int(wanted) - 1]
        return _open_sheet(book, match_column(wanted, names, "sheet")), []
    pages = [
        _open_sheet(book, entry.name)
        for entry in book.sheets_metadata
        if entry.typ == calamine.SheetTypeEnum.WorkSheet
        and entry.visible == calamine.SheetVisibleEnum.Visible
    ]
    pages = [page for page in pages if page.height]
    if not pages:
        raise InputError(f"{request.label} is empty.")
    # A cover sheet has a single row or column.
    chosen = next((page for page in pages if min(page.height, page.width) > 1), pages[0])
    return chosen, [page.name for page in pages if page is not chosen]


def _open_sheet(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:  # ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)


def _fill_merged_cells(records: list[list[str]], page: calamine.CalamineSheet) -> None:
    """A cell merged downwards holds its value for each of its rows."""
    if page.start is None:
        return
    first_row, first_column = page.start
    with suppress(calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        for (top, left), (bottom, _) in page.merged_cell_ranges:
            top, bottom, left = top - first_row, bottom - first_row, left - first_column
            if 0 <= top < len(records) and 0 <= left < len(records[top]):
                for record in records[top + 1 : bottom + 1]:
                    record[left] = records[top][left]
