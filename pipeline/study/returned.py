"""A worksheet as a student hands it back: under any name, saved by any spreadsheet, with rows added."""

import zipfile
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import python_calamine as calamine

from ..base.errors import InputError, system_cause
from ..base.messages import Message, _
from ..base.names import fold
from ..base.text import printable
from ..load.formats.formulas import uncalculated_cells
from ..report.workbook.cells import address
from .answers import FEWEST_PLACES, Written, read_answer
from .form import Form, Grid, SheetCode
from .problem import Question

_MOST_UNPACKED_BYTES = 100_000_000
_MOST_CELLS = 1_000_000
_FIRST_DAY = date(1899, 12, 30)
# No figure of a worksheet is this large, so such a number is a date in a number's format.
_EARLIEST_SERIAL, _LATEST_SERIAL = 10_000, 80_000


class FilledCell(NamedTuple):
    address: str
    text: str
    answer: Written | None


# What a student wrote in each of a form's cells.
Entries = Mapping[Question | Message, FilledCell]


class Returned(NamedTuple):
    """One tab that bears a worksheet's code."""

    code: SheetCode
    cells: Sequence[Sequence[object]]
    uncalculated: set[tuple[int, int]]
    prefix: str = ""  # of its cells' addresses, where the workbook has several such tabs

    def entries(self, form: Form) -> Entries:
        entries, top = {}, 0
        for grid in form.grids:
            top, columns = self._find_headings(grid, top)
            for labels, slots in grid.rows:
                top = self._find_row(labels, columns, top + 1)
                for slot, column in zip(slots, columns[len(labels) :], strict=True):
                    if isinstance(slot, Question | Message):
                        entries[slot] = self._entry(slot, top, column)
        return entries

    def _cell(self, row: int, column: int) -> object:
        return self.cells[row][column] if row < len(self.cells) else ""

    def _find_headings(self, grid: Grid, start: int) -> tuple[int, list[int]]:
        headings = list(map(_plain, grid.headings))
        for row in range(start, len(self.cells)):
            cells = iter(enumerate(map(_plain, self.cells[row])))
            # Each search starts where the last one ended, so the headings are found in order.
            columns = [next((column for column, text in cells if text == each), -1) for each in headings]
            if -1 not in columns:
                return row, columns
        raise _changed(grid.headings)

    def _find_row(self, labels: Sequence[str], columns: Sequence[int], start: int) -> int:
        wanted = list(map(_plain, labels))
        for row in range(start, len(self.cells) + 1):
            if [_plain(self._cell(row, column)) for column in columns[: len(labels)]] == wanted:
                return row
        raise _changed(labels)

    def _entry(self, slot: Question | Message, row: int, column: int) -> FilledCell:
        if (row, column) in self.uncalculated:
            raise InputError(
                _("Its formulas were saved with no values. Open it in a spreadsheet and save it again.")
            )
        cell, place = self._cell(row, column), self.prefix + address(row, column)
        if isinstance(slot, Message):
            return FilledCell(place, _text(cell), None)
        answers = [read_answer(each, fewest_places=FEWEST_PLACES) for each in _as_typed(cell)]
        answer = min(
            filter(None, answers), key=lambda each: abs(each.value - slot.figure.value), default=None
        )
        return FilledCell(place, answer.text if answer else _text(cell), answer)


def _as_typed(cell: object) -> list[object]:
    """A spreadsheet turns the fraction 6/17 into a date: the 17th of June, or June 2017."""
    if isinstance(cell, int | float) and _EARLIEST_SERIAL < cell < _LATEST_SERIAL:
        cell = _FIRST_DAY + timedelta(cell)
    if not isinstance(cell, date):
        return [cell]
    return [
        f"{min(cell.day, cell.month)}/{max(cell.day, cell.month)}",
        *([f"{cell.month}/{cell.year % 100}"] if cell.day == 1 else []),
    ]


def _text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()


def _plain(cell: object) -> str:
    return fold(printable(_text(cell)))


def _changed(texts: Sequence[str]) -> InputError:
    return InputError(_("The row with {texts!q} was changed or removed.", texts=list(texts)))


def read_returned(path: Path) -> list[Returned]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
                    raise InputError(_("It is far too large for a worksheet."))
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            found = list(_coded_tabs(path, book))
    except OSError as error:
        raise InputError(_("It can't be opened: {cause}.", cause=system_cause(error))) from error
    except calamine.PasswordError as error:
        raise InputError(_("It has a password.")) from error
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(_("It is not a workbook, or is damaged.")) from error
    if not found:
        raise InputError(
            _("It has no worksheet's code, which starts with gaintree- and stands under the title.")
        )
    return found


def _coded_tabs(path: Path, book: calamine.CalamineWorkbook) -> Iterator[Returned]:
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) <= _MOST_CELLS:
            cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            codes = (SheetCode.within(cell) for row in cells for cell in row if isinstance(cell, str))
            if code := next(filter(None, codes), None):
                yield Returned(code, cells, set(uncalculated_cells(path, name)), f"{name}!" * (code.tab > 1))
