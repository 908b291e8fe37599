"""The table of marks: on the screen, and as a file for a spreadsheet."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import xlsxwriter
from rich.cells import cell_len

from ..base.errors import InputError
from ..base.messages import Language, Message, _, plural, sentences
from ..report.blocks import BLANK_LINE, Block, Cell, Document, Heading, Paragraph, Table, Text, as_lines
from ..report.lines import BOLD, DIM, Line, as_text
from ..report.wording import Words, joined
from ..report.workbook.cells import CELL, CENTRED, HEADER, Tab
from ..score.spreadsheet import is_formula
from ..store.output_file import drafting
from .feedback import slip_words
from .grading import STEP_TITLES, MarkedSheet, earns
from .judge import MarkedCell, Status
from .problem import Step
from .roster import Student
from .standings import Standing

STATUSES: dict[Status, Message] = {
    "right": _("Right"),
    "follows": _("Carried"),
    "wrong": _("Wrong"),
    "blank": _("Blank"),
}
_FILE, _STUDENT, _MARK, _SLIP = _("File"), _("Student"), _("Mark"), _("Slip")
_FLAG, _NOT_MARKED = _("Flag"), _("Not marked")
_FLAG_NAMES = {
    "absent": _("absent"),
    "unread": _("unreadable"),
    "twice": _("handed in twice"),
    "other_exercise": _("someone else's exercise"),
    "copied": _("a classmate's figures"),
}
_FLAGGED = {"bg_color": "#FFF1C2"}
_WIDEST, _PADDING = 40, 4

_Rows = list[Sequence[Words | float | None]]


@dataclass(frozen=True)
class Marks:
    students: list[Standing]  # in the roster's order
    sheets: list[MarkedSheet]  # one for each file that could be marked
    unread: list[tuple[str, Message]]  # each other file, and why
    lang: Language
    feedback: Sequence[Path] = ()  # the files that were written

    def lines(self) -> Iterator[Line]:
        blocks = list(self.blocks())
        if self.feedback:
            written = plural(
                "Feedback for {n} student is in {path}.",
                "Feedback for {n} students is in {path}.",
                n=len(self.feedback),
                path=self.feedback[0].parent,
            )
            blocks += [BLANK_LINE, Paragraph(written, indent=0)]
        return as_lines(Document(blocks, self.lang))

    @property
    def headline(self) -> Message:
        """How many have a mark, and their mean."""
        marks = [each.mark for each in self.students if each.mark is not None]
        if not marks:
            return _("No student has a mark yet.")
        return _(
            "Students with a mark: {n} of {all}. The mean is {mean:.1f} out of 100.",
            n=len(marks),
            all=len(self.students),
            mean=fmean(marks),
        )

    @property
    def _steps(self) -> list[Step]:
        """The steps that some sheet has."""
        found = {step for each in self.sheets for step in each.steps}
        return [step for step in STEP_TITLES if step in found]

    def blocks(self) -> Iterator[Block]:
        rows: list[list[Cell]] = [
            [
                _who(each),
                Text("–" if each.mark is None else f"{each.mark:.1f}", BOLD),
                *(
                    str(each.sheet.tally(status)) if each.sheet and each.mark is not None else ""
                    for status in STATUSES
                ),
                _("{values}", values=[_FLAG_NAMES[flag.kind] for flag in each.flags]),
            ]
            for each in self.students
        ]
        flags: list[list[Cell]] = [
            [_who(each), flag.words] for each in self.students for flag in each.flags if flag.kind != "absent"
        ]
        if rows:
            is_flagged = any(each.flags for each in self.students)
            yield Table(
                rows, "<>>>>><", [_STUDENT, _MARK, *STATUSES.values(), _FLAG if is_flagged else ""], indent=0
            )
        if any(earns(cell) and cell.status != "right" for each in self.sheets for cell in each.cells):
            carried = _(
                "Each step weighs the same. A carried cell earns its mark, and a repeated slip costs once."
            )
            yield Paragraph(Text(carried, DIM), indent=0)
        if flags:
            yield from (Heading(_("To look into")), Table(flags, "<<"))
        marked = [(_who(each), each.sheet) for each in self.students if each.sheet]
        wrong = [(who, sheet.first_wrong) for who, sheet in marked]
        rounded = [(who, sheet.first_to_mention) for who, sheet in marked if not sheet.first_wrong]
        for title, cells in ((_("First wrong cell"), wrong), (_("Right, but for rounding"), rounded)):
            rows = []
            for who, cell in cells:
                if cell:
                    rows.append([who, cell.address, _correction(cell)])
                    rows += [["", "", slips]] if (slips := slip_words(cell)) else []
            if rows:
                yield from (Heading(title), Table(rows, "<<<"))
        if self.unread:
            yield from (Heading(_NOT_MARKED), Table(self.unread, "<<"))

    def __str__(self) -> str:
        return as_text(self.lines())

    def _summary(self) -> _Rows:
        steps = self._steps
        names = [_FILE, _STUDENT, _("Student number"), _("Exercise"), _MARK, _FLAG]
        names += [*(STEP_TITLES[step] for step in steps), *STATUSES.values(), _("First wrong cell"), _SLIP]
        rows: list[list[Words | float | None]] = [[*names]]
        for each in self.students:
            sheet, flags = each.sheet, [flag.words for flag in each.flags]
            file, exercise = (sheet.file, sheet.exercise) if sheet else (None, None)
            rows.append(
                [file, each.name, each.number, exercise, each.mark, sentences(*flags) if flags else None]
            )
            if sheet and each.mark is not None:
                shares, wrong, cell = sheet.steps, sheet.first_wrong, sheet.first_to_mention
                rows[-1] += [
                    *(round(shares[step], 1) if step in shares else None for step in steps),
                    *map(sheet.tally, STATUSES),
                    wrong and joined(wrong.address, " ", _correction(wrong)),
                    cell and slip_words(cell),
                ]
        rows += [
            [name, *[None] * 4, _NOT_MARKED, *[None] * (len(names) - 7), why] for name, why in self.unread
        ]
        return [[*row, *[None] * (len(names) - len(row))] for row in rows]

    def _details(self) -> _Rows:
        names = (_FILE, _STUDENT, _("Cell"), _("Figure"), _("Written"), _("Should be"), _("Verdict"), _SLIP)
        rows: _Rows = [names]
        names_of = {each.sheet.file: each.name for each in self.students if each.sheet}
        for each in self.sheets:
            for cell in each.cells:
                if cell.status in ("wrong", "follows") or cell.slips:
                    place = each.file, names_of.get(each.file, each.student), cell.address, cell.name
                    verdict = _("Repeated slip") if cell.repeats else STATUSES[cell.status]
                    rows.append([*place, cell.given, cell.right, verdict, slip_words(cell)])
        return rows

    def _worded(self, rows: _Rows) -> list[list[str | float | None]]:
        return [[cell.say(self.lang) if isinstance(cell, Message) else cell for cell in row] for row in rows]

    def save(self, out: Path) -> None:
        """A workbook also lists every cell that was not right."""
        if out.suffix.lower() not in (".csv", ".xlsx"):
            raise InputError(_("--out is a file that ends in .xlsx or .csv; got {given!q}.", given=str(out)))
        with drafting(out, _("table of marks")) as draft:
            if out.suffix.lower() == ".xlsx":
                draft.write_bytes(self._workbook())
            else:
                with draft.open("w", encoding="utf-8-sig", newline="") as file:
                    csv.writer(file).writerows(
                        [f"'{cell}" if isinstance(cell, str) and is_formula(cell) else cell for cell in row]
                        for row in self._worded(self._summary())
                    )

    def _workbook(self) -> bytes:
        content = io.BytesIO()
        with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
            summary = self._summary()
            page = self._add_tab(book, _("Marks"), summary).page
            # The columns after the steps would make the print too small to read.
            page.print_area(0, 1, len(summary) - 1, summary[0].index(_FLAG) + len(self._steps))
            self._add_tab(book, _("Cells"), self._details())
        return content.getvalue()

    def _add_tab(self, book: xlsxwriter.Workbook, name: Message, rows: _Rows) -> Tab:
        tab = Tab(book, name.say(self.lang), {}, self.lang)
        tab.page.freeze_panes(1, 2)
        tab.page.repeat_rows(0)
        for column, cells in enumerate(zip(*self._worded(rows), strict=True)):
            width = min(max(cell_len(str(cell or "")) for cell in cells) + 3, _WIDEST)
            tab.set_width(column, width)
            for row, cell in enumerate(cells):
                style = CELL | {"text_wrap": True} if isinstance(cell, str) else CENTRED
                look = _FLAGGED if cell and rows[0][column] == _FLAG else {}
                tab.put(row, column, cell, style | look if row else HEADER)
                tab.expect_wrapping(row, str(cell), width)
        for row in range(len(rows)):
            tab.set_height(row, tab.height(range(row, row + 1)) + _PADDING)
        tab.page.fit_to_pages(1, 0)
        return tab


def _who(standing: Standing) -> str:
    return str(Student(standing.name, standing.number)) or (standing.sheet.file if standing.sheet else "")


def _correction(cell: MarkedCell) -> Message:
    return _("{name}: {given} should be {value}.", name=cell.name, given=cell.given, value=cell.right)
