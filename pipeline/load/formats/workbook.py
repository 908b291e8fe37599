"""Spreadsheets: xlsx, xls and ods. Their cells become the text that a CSV of the sheet would hold."""

import hashlib
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import python_calamine as calamine

from ...errors import InputError
from ...limits import MAX_UNPACKED_WORKBOOK_BYTES
from ...text import Phrase
from ..cells.spellings import strip
from ..fields import TYPED_NUMBERS, Request, Sheet
from ..names import find_name, fold, listing, match_column, quote, unique_names
from .formulas import uncalculated_cells
from .layout import HEAD_RECORDS, find_layout
from .stage import cell_text, stage_records

_MOST_ROWS_OF_COVER = 10


def read_workbook(path: Path, request: Request) -> Sheet:
    try:
        _check_unpacked_size(path, request)
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            page, others = _choose_sheet(book, request)
            request.check_width(page.width)
            cells = page.to_python(skip_empty_area=True, preserve_errors=True)
            records = [[_text(cell) for cell in row] for row in cells]
            _fill_merged_cells(records, page)
    except calamine.PasswordError as error:
        raise InputError(f"{request.label} has a password. Save a copy without one.") from error
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        hint = " If it is an archive, unpack it first." if path.suffix.lower() == ".zip" else ""
        raise InputError(f"{request.label} can't be read as a workbook: {error}.{hint}") from error
    layout = find_layout(records[:HEAD_RECORDS], request)
    sheet = stage_records(records[layout.start :], layout, request)
    sheet.facts |= {"format": "workbook", "sheet": page.name, "workbook_sha256": _digest(path)}
    for place, column in enumerate(sheet.fields):
        if any(isinstance(cell := row[place], float) and not cell.is_integer() for row in cells):
            sheet.fields[place] = replace(column, reading=TYPED_NUMBERS)
    _mark_uncalculated(sheet, path, page, layout.start)
    name = quote(page.name)
    if not request.is_training and not request.keep_every_row:  # --sheet is not for held-out rows
        if others or request.options.sheet:
            sheet.notices.append(Phrase(f"Read the sheet {name}.", f"读取的是工作表 {name}。"))
    elif others:
        sheet.hint = f"Read the sheet {name}; --sheet chooses another: {listing(others)}."
        sheet.notices.append(
            Phrase(sheet.hint, f"读取的是工作表 {name}；可用 --sheet 改选：{listing(others)}。")
        )
    return sheet


def _mark_uncalculated(sheet: Sheet, path: Path, page: calamine.CalamineSheet, start: int) -> None:
    top, left = page.start or (0, 0)
    rows = range(top + start, top + page.height - ("total_row" in sheet.facts))
    for place in {column - left for row, column in uncalculated_cells(path, page.name) if row in rows}:
        if 0 <= place < len(sheet.fields):
            name = quote(sheet.fields[place].name)
            fault = (
                f"{name} holds formulas that were saved with no values. Open the workbook in a spreadsheet "
                "and save it again, which calculates them."
            )
            sheet.fields[place] = replace(sheet.fields[place], fault=fault)


def held_out_sheet(
    path: Path, training_facts: Mapping[str, str], needed: Sequence[str], request: Request
) -> str | None:
    """If this is the workbook of the training rows, the one other sheet that has the needed columns."""
    if _digest(path) != training_facts["workbook_sha256"]:
        return None
    trained_on = training_facts["sheet"]
    with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
        others = [page for page in _filled_sheets(book) if page.name != trained_on]
        fitting = [page.name for page in others if _has_columns(page, needed, request)]
    if len(fitting) == 1:
        return fitting[0]
    found = f"several others have its columns: {listing(fitting)}" if fitting else "no other has its columns"
    raise InputError(
        f"In {request.label}, the sheet {quote(trained_on)} holds the training rows, and {found}. "
        "Save the held-out rows in a file of their own."
    )


def _has_columns(page: calamine.CalamineSheet, needed: Sequence[str], request: Request) -> bool:
    head = _head(page)
    if not any(strip(cell) for record in head for cell in record):
        return False
    layout = find_layout(head, request)
    if layout.header is None:
        return bool(request.is_data and request.is_data(head[layout.start]))
    names = unique_names(layout.header)
    return all(find_name(name, names) for name in needed)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
    pages = _filled_sheets(book)
    if not pages:
        raise InputError(f"{request.label} is empty.")
    chosen = min(pages, key=lambda page: (not _is_recognised(page, request), _is_cover(page, pages)))
    return chosen, [page.name for page in pages if page is not chosen]


def _filled_sheets(book: calamine.CalamineWorkbook) -> list[calamine.CalamineSheet]:
    pages = [
        _open_sheet(book, entry.name)
        for entry in book.sheets_metadata
        if entry.typ == calamine.SheetTypeEnum.WorkSheet
        and entry.visible == calamine.SheetVisibleEnum.Visible
    ]
    return [page for page in pages if page.height]


def _is_recognised(page: calamine.CalamineSheet, request: Request) -> bool:
    """Whether a sheet of a later file has the training columns."""
    return bool(request.is_data and any(request.is_data(record) is not None for record in _head(page)))


def _is_cover(page: calamine.CalamineSheet, pages: Sequence[calamine.CalamineSheet]) -> bool:
    """A single row or column, a few pairs such as a name and a date, or a list of another's columns."""
    others = [other for other in pages if other is not page and other.width > 2]
    if page.width == 2 and page.height <= _MOST_ROWS_OF_COVER and any(o.height > page.height for o in others):
        return True
    return min(page.height, page.width) == 1 or any(_lists_columns(page, other) for other in others)


def _lists_columns(page: calamine.CalamineSheet, other: calamine.CalamineSheet) -> bool:
    names = {fold(cell) for cell in max(_head(other), key=lambda record: sum(map(bool, record)))} - {""}
    columns = zip(*_head(page), strict=True)
    return any(len(names.intersection(map(fold, column))) > max(2, len(names) / 2) for column in columns)


def _head(page: calamine.CalamineSheet) -> list[list[str]]:
    return [[_text(cell) for cell in row] for row in page.to_python(nrows=HEAD_RECORDS)]


def _open_sheet(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:  # ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _text(cell: object) -> str:
    return cell.value if isinstance(cell, calamine.CellError) else cell_text(cell)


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
