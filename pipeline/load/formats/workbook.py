"""Spreadsheets: xlsx, xls and ods. Their cells become the text that a CSV of the sheet would hold."""

import hashlib
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import python_calamine as calamine

from ...base.errors import InputError
from ...base.limits import MAX_UNPACKED_WORKBOOK_BYTES
from ...base.messages import _, at_most, sentences
from ...base.names import find_name, fold, match_sheet, unique_names
from ...model.reading import Reading
from ..cells.spellings import strip
from ..fields import TYPED_NUMBERS, OpenSource, Request
from .formulas import uncalculated_cells
from .layout import HEAD_RECORDS, find_layout
from .sideways import Sideways, lies_sideways
from .stage import cell_text, stage_records

_MOST_ROWS_OF_COVER = 10


def read_workbook(path: Path, request: Request) -> OpenSource:
    try:
        _check_unpacked_size(path, request)
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            sheet, others = _choose_sheet(book, request)
            request.check_width(sheet.width)
            cells = sheet.to_python(skip_empty_area=True, preserve_errors=True)
            records = [[_text(cell) for cell in row] for row in cells]
            _fill_merged_cells(records, sheet)
    except calamine.PasswordError as error:
        raise InputError(
            _("{source} has a password. Save a copy without one.", source=request.label)
        ) from error
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        fault = _("{source} can't be read as a workbook: {cause}.", source=request.label, cause=str(error))
        hint = _("If it is an archive, unpack it first.") if path.suffix.lower() == ".zip" else None
        raise InputError(sentences(fault, hint)) from error
    sideways = Sideways.of(records) if lies_sideways(records[:HEAD_RECORDS], request) else None
    if sideways:
        records = sideways.upright(request)
        cells = [*map(list, zip(*(cells[place] for place in sideways.lines), strict=True))]
    layout = find_layout(records[:HEAD_RECORDS], request)
    opened = stage_records(records[layout.start :], layout, request)
    opened.facts |= {"format": "workbook", "sheet": sheet.name, "workbook_sha256": _digest(path)}
    for place, column in enumerate(opened.fields):
        if any(isinstance(row[place], timedelta) for row in cells):
            opened.fields[place] = replace(column, reading=Reading(duration="text"))
        elif any(isinstance(cell := row[place], float) and not cell.is_integer() for row in cells):
            opened.fields[place] = replace(column, reading=TYPED_NUMBERS)
    _mark_uncalculated(opened, path, sheet, layout.start, sideways)
    if not request.is_training and not request.keep_every_row:  # --sheet is not for held-out rows
        if others or request.options.sheet:
            opened.notices.append(_("Read the sheet {name!q}.", name=sheet.name))
    elif others:
        opened.advice = _(
            "Read the sheet {name!q}; --sheet chooses another: {names!q}.",
            name=sheet.name,
            names=at_most(others),
        )
        opened.notices.append(opened.advice)
    return opened


def _mark_uncalculated(
    opened: OpenSource, path: Path, sheet: calamine.CalamineSheet, start: int, sideways: Sideways | None
) -> None:
    top, left = sheet.start or (0, 0)
    rows = range(top + start, top + sheet.height - ("total_row" in opened.facts))
    found = list(uncalculated_cells(path, sheet.name))
    places = {column - left for row, column in found if row in rows}
    if sideways:
        lines = {row - top for row, _column in found}
        places = {place for place, line in enumerate(sideways.lines) if line in lines}
    for place in places:
        if 0 <= place < len(opened.fields):
            fault = _(
                "{name!q} holds formulas that were saved with no values. Open the workbook in a spreadsheet "
                "and save it again, which calculates them.",
                name=opened.fields[place].name,
            )
            opened.fields[place] = replace(opened.fields[place], fault=fault)


def held_out_sheet(
    path: Path, training_facts: Mapping[str, str], needed: Sequence[str], request: Request
) -> str | None:
    """If this is the workbook of the training rows, the one other sheet that has the needed columns."""
    if _digest(path) != training_facts["workbook_sha256"]:
        return None
    trained_on = training_facts["sheet"]
    with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
        others = [sheet for sheet in _filled_sheets(book) if sheet.name != trained_on]
        fitting = [sheet.name for sheet in others if _has_columns(sheet, needed, request)]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise InputError(
            _(
                "In {source}, the sheet {sheet!q} holds the training rows, and several others have "
                "its columns: {names!q}. Save the held-out rows in a file of their own.",
                source=request.label,
                sheet=trained_on,
                names=at_most(fitting),
            )
        )
    raise InputError(
        _(
            "In {source}, the sheet {sheet!q} holds the training rows, and no other has its "
            "columns. Save the held-out rows in a file of their own.",
            source=request.label,
            sheet=trained_on,
        )
    )


def _has_columns(sheet: calamine.CalamineSheet, needed: Sequence[str], request: Request) -> bool:
    head = _head(sheet)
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
            _(
                "{source} unpacks to {size:,} bytes; the limit for a workbook is {limit:,}. Save the "
                "sheet as CSV.",
                source=request.label,
                size=size,
                limit=MAX_UNPACKED_WORKBOOK_BYTES,
            )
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
        return _open_sheet(book, match_sheet(wanted, names)), []
    sheets = _filled_sheets(book)
    if not sheets:
        raise InputError(_("{source} is empty.", source=request.label))
    chosen = min(sheets, key=lambda sheet: (not _is_recognised(sheet, request), _is_cover(sheet, sheets)))
    return chosen, [sheet.name for sheet in sheets if sheet is not chosen]


def _filled_sheets(book: calamine.CalamineWorkbook) -> list[calamine.CalamineSheet]:
    sheets = [
        _open_sheet(book, entry.name)
        for entry in book.sheets_metadata
        if entry.typ == calamine.SheetTypeEnum.WorkSheet
        and entry.visible == calamine.SheetVisibleEnum.Visible
    ]
    return [sheet for sheet in sheets if sheet.height]


def _is_recognised(sheet: calamine.CalamineSheet, request: Request) -> bool:
    """Whether a sheet of a later file has the training columns."""
    return bool(request.is_data and any(request.is_data(record) is not None for record in _head(sheet)))


def _is_cover(sheet: calamine.CalamineSheet, sheets: Sequence[calamine.CalamineSheet]) -> bool:
    """Whether a sheet is no table: one row or column, a few name-value pairs, or a list of column names."""
    others = [other for other in sheets if other is not sheet and other.width > 2]
    if (
        sheet.width == 2
        and sheet.height <= _MOST_ROWS_OF_COVER
        and any(o.height > sheet.height for o in others)
    ):
        return True
    return min(sheet.height, sheet.width) == 1 or any(_lists_columns(sheet, other) for other in others)


def _lists_columns(sheet: calamine.CalamineSheet, other: calamine.CalamineSheet) -> bool:
    names = {fold(cell) for cell in max(_head(other), key=lambda record: sum(map(bool, record)))} - {""}
    columns = zip(*_head(sheet), strict=True)
    return any(len(names.intersection(map(fold, column))) > max(2, len(names) / 2) for column in columns)


def _head(sheet: calamine.CalamineSheet) -> list[list[str]]:
    return [[_text(cell) for cell in row] for row in sheet.to_python(nrows=HEAD_RECORDS)]


def _open_sheet(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:  # ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _text(cell: object) -> str:
    return cell.value if isinstance(cell, calamine.CellError) else cell_text(cell)


def _fill_merged_cells(records: list[list[str]], sheet: calamine.CalamineSheet) -> None:
    """A cell merged downwards holds its value for each of its rows."""
    if sheet.start is None:
        return
    first_row, first_column = sheet.start
    with suppress(calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        for (top, left), (bottom, _right) in sheet.merged_cell_ranges:
            top, bottom, left = top - first_row, bottom - first_row, left - first_column
            if 0 <= top < len(records) and 0 <= left < len(records[top]):
                for record in records[top + 1 : bottom + 1]:
                    record[left] = records[top][left]
