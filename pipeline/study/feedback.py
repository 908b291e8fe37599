"""`mark --feedback`: each student's sheet, with its cells ticked and its slips explained."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePath

import xlsxwriter

from ..base.messages import Message, _, at_most, sentences
from ..base.text import folder_name, unused_name
from ..report.wording import Words, say
from ..report.workbook.cells import BOLD, CELL, CENTRED, HEADER, TITLE, Style, Tab
from ..store.folder import claim
from .answers import read_answer
from .blank import tab_name, unfilled, write_form
from .form import Slot
from .grading import STEP_TITLES, MarkedSheet, MarkedTab, earns
from .judge import MarkedCell
from .problem import Question
from .roster import Student
from .standings import Standing

_MOST_SLIPS_SHOWN = 3
_LONGEST_ANSWER = 7
_GOOD: Style = CENTRED | {"bg_color": "#DFF3E3"}
_CARRIED: Style = CENTRED | {"bg_color": "#FFF1C2"}
_WRONG: Style = CENTRED | {"bg_color": "#FFD7D5", "font_color": "#B00020"}
_WIDTHS, _PADDING = (32, 11, 11, 46), 4
_LEGEND = _(
    "✓ is right. (✓) differs from the key but earns its mark: it follows from an earlier error, or repeats "
    "a slip that has already cost one. ✗ is wrong, and ? was left blank."
)


def slip_words(cell: MarkedCell) -> Words:
    slips = at_most([slip.words for slip in cell.slips], _MOST_SLIPS_SHOWN)
    if len(slips) > 1:
        slips.insert(0, _("Several slips fit."))
    elif not slips and cell.status == "wrong" and cell.question:
        slips = [_("No known slip fits.")]
    return sentences(*slips) if slips else ""


def save_feedback(standings: Sequence[Standing], out: Path) -> list[Path]:
    """A file for each student who has a mark. Someone else's exercise would give away its key."""
    sheets: dict[str, tuple[Student, MarkedSheet]] = {}
    for each in standings:
        if each.sheet and each.mark is not None:
            student = Student(each.name, each.number)
            name = folder_name(str(student) or PurePath(each.sheet.file).stem)
            sheets[unused_name(name, sheets)] = student, each.sheet
    names = [f"{name}.xlsx" for name in sheets]
    with claim(out, lambda _waiting: None) as folder:
        folder.check(names)
        for name, (student, sheet) in zip(names, sheets.values(), strict=True):
            (folder.scratch / name).write_bytes(_workbook(student, sheet))
        folder.publish(names)
    return [out / name for name in names]


def _workbook(student: Student, sheet: MarkedSheet) -> bytes:
    """It is in the language of the sheet, and has no code, so it is never taken for a sheet to mark."""
    content, lang = io.BytesIO(), sheet.tabs[0].form.lang
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        add_tab = partial(Tab, book, formats={}, lang=lang)
        _write_summary(add_tab(_("Feedback").say(lang)), student, sheet)
        for number, tab in enumerate(sheet.tabs, 1):
            page = add_tab(tab_name(number, lang))
            write_form(page, tab.form, tab.form.title, "", _LEGEND, partial(_ticked, tab))
    return content.getvalue()


def _ticked(tab: MarkedTab, slot: Slot) -> tuple[str | float | None, Style]:
    if not isinstance(slot, Question | Message):
        return unfilled(slot)
    if not (cell := tab.cells.get(slot)):
        return tab.entries[slot].text, CENTRED
    given = _shortened(cell.given)
    if cell.status == "right":
        return f"{given} ✓", _GOOD
    if earns(cell):
        return f"{given} (✓)", _CARRIED
    return f"{given} ✗" if given else "?", _WRONG


def _shortened(text: str) -> str:
    """A formula's value comes with twelve digits."""
    answer = read_answer(text) if len(text) > _LONGEST_ANSWER else None
    return f"{answer.value:z.4f}" if answer else text


def _write_summary(tab: Tab, student: Student, sheet: MarkedSheet) -> None:
    lang = sheet.tabs[0].form.lang
    for column, width in enumerate(_WIDTHS):
        tab.set_width(column, width)
    tab.put(0, 0, str(student) or sheet.file, TITLE)
    tab.put(1, 0, _("Mark: {mark:.1f} out of 100. Each step has the same weight.", mark=sheet.mark), BOLD)
    row = 3
    for column, heading in enumerate((_("Step"), _("Out of 100"))):
        tab.put(row, column, heading, HEADER)
    for step, share in sheet.steps.items():
        row += 1
        tab.put(row, 0, STEP_TITLES[step], CELL)
        tab.put(row, 1, share, CENTRED | {"num_format": "0"})
    remarks = [
        (
            _("{owner}, {what}", owner=tab_name(number, lang), what=cell.name) if number > 1 else cell.name,
            cell,
        )
        for number, marked in enumerate(sheet.tabs, 1)
        for cell in marked.cells.values()
        if not cell.repeats and (cell.status == "wrong" or cell.slips)
    ]
    row += 2
    if remarks:
        for column, heading in enumerate((_("Figure"), _("Written"), _("Should be"), _("Slip"))):
            tab.put(row, column, heading, HEADER)
    for name, cell in remarks:
        row += 1
        texts = [say(each, lang) for each in (name, _shortened(cell.given), cell.right, slip_words(cell))]
        for column, text in enumerate(texts):
            tab.put(row, column, text, CELL | {"text_wrap": True})
            tab.expect_wrapping(row, text, _WIDTHS[column])
        tab.set_height(row, tab.height(range(row, row + 1)) + _PADDING)
    tab.put(row + 2 * bool(remarks), 0, _("The next sheet shows each of your cells."), {})
