"""`worksheet`: a form as a workbook, with the rows beside it and no answer anywhere."""

import io
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import xlsxwriter
from rich.cells import cell_len

from ..base.errors import InputError
from ..base.messages import Language, Message, _, sentences
from ..report.workbook import workbook_rows
from ..report.workbook.cells import CENTRED, FIGURE, HEADER, NOTE, TITLE, TOTAL, Style, Tab, address
from ..report.workbook.data import DataTab
from ..store.output_file import drafting
from ..store.run_file import RunFile
from .form import CHOICE, CUT, STUDENT, STUDENT_NUMBER, WHICH_NODE, Form, Grid, Slot
from .paper import Paper
from .problem import Problem, Question
from .roster import Student

YES, NO = _("cut"), _("keep")
_TO_FILL: Style = CENTRED | {"bg_color": "#FFFBE6"}
_WIDTH, _WIDEST = 14, 34
_HOW = _(
    "Fill in the yellow cells from the rows on the Data sheet. Type a number with two decimals or more, a "
    "fraction such as 7/9, or a formula. Leave the headings and the code as they are."
)
_OF_GAPS = _(
    "An empty cell is a missing value. Score an attribute on the rows that have it. If it is chosen, share "
    "each other row among its branches in proportion to their rows."
)
_OF_GAPS_IN_A_RATIO = _(
    "In the split information, the rows that lack the attribute count as one more branch."
)
_OF_THE_TREE = _("Then grow the rest of the tree, with one of the next sheets for each node that splits.")
_OF_A_LATER_NODE = _(
    "Take any node below the root that still has both classes, and work it from its own rows. Leave out an "
    "attribute that has only one value there, and a value that has no rows."
)

# What a slot's cell holds, and how it looks.
Fill = Callable[[Slot], tuple[str | float | None, Style]]


def save_worksheet(run: RunFile, node: int, out: Path) -> None:
    if out.suffix.lower() != ".xlsx":
        raise InputError(_("--out is a file that ends in .xlsx; got {given!q}.", given=str(out)))
    content = blank_workbook(Paper(Form(Problem(run, node), run.lang)))
    with drafting(out, _("worksheet")) as draft:
        draft.write_bytes(content)


def blank_workbook(
    paper: Paper, student: Student | None = None, validation: Sequence[Sequence[str]] | None = None
) -> bytes:
    form, code = paper.first, paper.code
    run, lang = form.problem.run, form.lang
    rows, why_no_rows = workbook_rows(run)
    if rows is None:
        raise InputError(
            _("A worksheet needs the table's rows, and can't have them because {why}.", why=why_no_rows)
        )
    count, spreads = run.settings.get("count"), form.problem.sheet.spreads
    of_cases = _("A row stands for as many cases as its {name!q}, so add those up to count.", name=count)
    how = sentences(
        _HOW,
        of_cases if count else None,
        _OF_GAPS if form.is_exercise and spreads else None,
        _OF_GAPS_IN_A_RATIO if spreads and run.record.settings.criterion == "gain-ratio" else None,
        _OF_THE_TREE if paper.later else None,
    )
    title = (
        _("{title} (set for {student})", title=form.title, student=str(student)) if student else form.title
    )
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        add_tab = partial(Tab, book, formats={}, lang=lang)
        write_form(add_tab(tab_name(1, lang)), form, title, str(code), how)
        for number in range(2, len(paper.later) + 2):
            # A node's own form would show, by what it leaves out, how the nodes above it split.
            like_root = Form(form.problem, lang, is_exercise=True, is_later=True)
            tab, own_code = add_tab(tab_name(number, lang)), str(code._replace(tab=number))
            write_form(tab, like_root, _("Another node that splits"), own_code, _OF_A_LATER_NODE)
        DataTab(add_tab(_("Data").say(lang)), run, rows)
        if validation:
            _write_rows(add_tab(_("Validation").say(lang)), validation)
    return content.getvalue()


def tab_name(number: int, lang: Language) -> str:
    return _("Worksheet").say(lang) + f" {number}" * (number > 1)


def _write_rows(tab: Tab, rows: Sequence[Sequence[str]]) -> None:
    for column, cells in enumerate(zip(*rows, strict=True)):
        tab.set_width(column, max(map(cell_len, cells)) + 4)
        for row, cell in enumerate(cells):
            number = float(cell) if cell.replace(".", "", 1).isdecimal() else None
            tab.put(row, column, cell if number is None else number, CENTRED if row else HEADER)


def unfilled(slot: Slot) -> tuple[float | None, Style]:
    if isinstance(slot, Question):
        # In a cell with a number format, Excel takes 7/9 for a fraction and not for a date.
        return None, _TO_FILL if slot.figure.is_count else _TO_FILL | {"num_format": "0.00##"}
    if isinstance(slot, Message):
        is_text = slot in (STUDENT, STUDENT_NUMBER, WHICH_NODE, CHOICE)
        return None, _TO_FILL | {"num_format": "@"} if is_text else _TO_FILL
    return slot, FIGURE | TOTAL


def write_form(tab: Tab, form: Form, title: Message, code: str, how: Message, fill: Fill = unfilled) -> None:
    columns = max(len(grid.headings) for grid in form.grids)
    labels = [row.labels for grid in form.grids for row in grid.rows]
    widths = [
        min(max([_WIDTH, *(cell_len(each[column]) + 3 for each in labels if column < len(each))]), _WIDEST)
        for column in range(columns)
    ]
    for column, width in enumerate(widths):
        tab.set_width(column, width)
    tab.put(0, 0, title, TITLE)
    tab.put(1, 0, code, NOTE)
    tab.paragraph(2, columns, how, sum(widths))
    top = 4
    lists: dict[Slot, str | list[str]] = {CUT: [each.say(form.lang) for each in (YES, NO)]}
    for grid in form.grids:
        for section in grid.sections:
            words = (
                _("{step}:  {rule}", step=section.heading, rule=section.rule)
                if section.rule
                else section.heading
            )
            tab.put(top, 0, words, NOTE)
            top += 1
        if grid.how:
            tab.paragraph(top, columns, grid.how, sum(widths))
            top += 1
        _write_grid(tab, top, grid, fill)
        if grid is form.scores:
            lists[CHOICE] = (
                f"={address(top + 1, 0, fixed=True)}:{address(top + len(grid.rows), 0, fixed=True)}"
            )
        for column, slot in enumerate(grid.rows[0].slots):
            if slot in lists:
                rule = {"validate": "list", "source": lists[slot]}
                tab.page.data_validation(top + 1, column, top + 1, column, rule)
        top += len(grid.rows) + 2


def _write_grid(tab: Tab, top: int, grid: Grid, fill: Fill) -> None:
    for column, heading in enumerate(grid.headings):
        tab.put(top, column, heading, HEADER)
    if max(map(cell_len, grid.headings)) > _WIDTH:
        tab.set_height(top, 33)
    for row, (labels, slots) in enumerate(grid.rows, top + 1):
        # A border separates each attribute from the one above.
        look = {"top_color": "#5F6B7A"} if labels[:1] != grid.rows[row - top - 2].labels[:1] else {}
        for column, label in enumerate(labels):
            tab.put(row, column, label, CENTRED | look)
        for column, (content, style) in enumerate(map(fill, slots), len(labels)):
            tab.put(row, column, content, style | look)
