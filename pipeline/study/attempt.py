"""A node's five steps as a student fills them in on a screen, in any order and with any cell left out."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..base.messages import Message, _, verbatim
from ..base.text import count, number_text
from ..model.attribute import Attribute
from ..model.words import threshold_text
from ..report.blocks import Table
from ..report.wording import Words
from ..report.workbook import workbook_rows
from ..report.workbook.data import branch_share
from ..report.worksheet.quantities import ROWS, WEIGHT
from ..report.worksheet.tables import Quantity, Section, Working
from ..store.run_file import RunFile
from .answers import FEWEST_PLACES, read_answer
from .check import CheckedFigure, check, convention_remark, questions_for
from .feedback import slip_words
from .form import CHOICE, Form, Slot
from .judge import MarkedCell, judge_typed
from .problem import Question
from .slips import Slip

CHOICE_FIELD = "choice"
_TOO_SHORT = Slip("too_short", _("It is close, but give two decimals or more."))
_ANOTHER_WINS = _("Another attribute scores better.")


class Column(NamedTuple):
    heading: Message
    section: Section


class Part(NamedTuple):
    """The cells of one attribute, or of the whole node."""

    working: Working | None
    columns: list[Column]
    rows: list[tuple[str, list[Slot]]]  # one for each value, with a slot in each column
    scores: list[tuple[Column, Slot]]

    @property
    def questions(self) -> list[Question]:
        """In the order of the steps."""
        columns = zip(*(slots for _value, slots in self.rows), strict=True)
        slots = [*(slot for column in columns for slot in column), *(slot for _column, slot in self.scores)]
        return [slot for slot in slots if isinstance(slot, Question)]


class Attempt:
    def __init__(self, form: Form) -> None:
        self.form, self.problem = form, form.problem
        self.fields: dict[Question | Message, str] = {
            question: f"q{place}" for place, question in enumerate(form.questions)
        }
        # The steps don't lead to an attribute that was chosen by hand.
        if any(each.candidate.chosen and not each.candidate.by_hand for each in self.problem.workings):
            self.fields[CHOICE] = CHOICE_FIELD
        self.choices = {
            str(place): each.candidate.attribute.name for place, each in enumerate(self.problem.workings)
        }
        self.parts = [self._part(each) for each in (None, *self.problem.workings)]

    @property
    def key(self) -> str:
        """The same for the same questions and answers, whatever the language and the node's number."""
        return Form(self.problem, "en").code.fingerprint

    def _part(self, working: Working | None) -> Part:
        form = self.form
        subsets = working.subsets if working else [self.problem.sheet.node]
        rows = [row for row, subset in zip(form.values.rows, form.subsets, strict=True) if subset in subsets]
        rows_named = "Dᵛ" if working else "D"
        columns = [Column(_heading(quantity, rows_named), section) for section, quantity in form.values.asked]
        used = [place for place in range(len(columns)) if any(row.slots[place] is not None for row in rows)]
        scores = form.scores.rows[self.problem.workings.index(working)].slots if working else ()
        return Part(
            working,
            [columns[place] for place in used],
            [(row.labels[-1], [row.slots[place] for place in used]) for row in rows],
            [
                (Column(quantity.heading, section), slot)
                for (section, quantity), slot in zip(form.scores.asked, scores, strict=False)
                if slot is not None
            ],
        )

    def marks(self, typed: Mapping[str, str]) -> dict[Question | Message, MarkedCell]:
        """The marks of the cells that are filled in. `typed` has each one's text under its field's name.

        The choice is a key of `choices`.
        """
        texts = {slot: typed.get(name, "") for slot, name in self.fields.items()}
        texts[CHOICE] = self.choices.get(texts.get(CHOICE, ""), "")
        marks = judge_typed(self.form, texts)
        doubted = {}
        for question in self.form.questions:
            cell = marks.get(question)
            if not (cell and cell.status == "wrong" and (answer := read_answer(cell.given))):
                continue
            name = question.working.candidate.attribute.name if question.working else None
            # So short a figure would often be right for another node by chance.
            if answer.places < FEWEST_PLACES or answer.value.is_integer():
                if answer.fits(question.figure.value):
                    marks[question] = cell._replace(slips=[_TOO_SHORT])
            elif name is not None and question in questions_for(self.problem, name):
                doubted[question] = name, cell.given
        # Before `check` blames a student, it tries the books' rounding and conventions, and the other nodes.
        figures = check(self.problem.run, doubted.values(), self.problem.node).figures if doubted else []
        for question, figure in zip(doubted, figures, strict=True):
            marks[question] = _reconsidered(marks[question], figure)
        return marks


def _reconsidered(cell: MarkedCell, figure: CheckedFigure) -> MarkedCell:
    if figure.is_right and figure.name == cell.name:
        by_the_book = [Slip("convention", convention_remark(figure), True)] if figure.convention else []
        return cell._replace(status="right", slips=by_the_book or figure.slips)
    return cell._replace(slips=[*cell.slips, *(each for each in figure.slips if each.kind == "other_node")])


def _heading(quantity: Quantity[Any], rows_named: str) -> Message:
    """A worksheet's heading may be a whole formula, which a screen shows beside the table."""
    if "{}" in quantity.symbol:
        return verbatim(quantity.symbol.format(rows_named))
    if quantity is ROWS:
        return verbatim(f"|{rows_named}|")
    return _("Weight") if quantity is WEIGHT else quantity.heading


def remark(cell: MarkedCell) -> Words:
    """What to tell a student of a cell, without giving its answer away. It is empty for a plain tick."""
    return slip_words(cell) or (_ANOTHER_WINS if cell.status == "wrong" else "")


def rows_at(run: RunFile, node: int) -> Table | None:
    """The rows to count, with each one's share if some reach the node only in part."""
    rows, _why_not = workbook_rows(run)
    if rows is None:
        return None
    tree = run.tree
    shares = [1.0] * len(rows[tree.target.name])
    while node:
        condition, node = tree.condition(node), int(tree.parent[node])
        attribute = tree.split_attribute(node)
        cells = zip(shares, rows[attribute.name], strict=True)
        shares = [share * branch_share(attribute, condition, cell) for share, cell in cells]
    attributes = {column.attribute.name: column.attribute for column in run.columns}
    columns: list[tuple[Words, list[str]]] = [
        (name, [_cell_text(attributes[name], cell) for cell in cells]) for name, cells in rows.items()
    ]
    if not set(shares) <= {0, 1}:
        columns.append((_("Its share"), list(map(count, shares))))
    body = [[cells[row] for _name, cells in columns] for row, share in enumerate(shares) if share]
    return Table(body, "<" * len(columns), [name for name, _cells in columns])


def _cell_text(attribute: Attribute, cell: str | float | None) -> str:
    if cell is None or isinstance(cell, str):
        return cell or "–"
    return threshold_text(attribute, cell) if attribute.kind == "date" else number_text(cell)
