"""One returned workbook against its paper: each tab's cells, and the mark by steps."""

import re
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from ..base.errors import InputError
from ..base.messages import Message, _
from ..base.names import fold
from ..base.text import count
from ..model.attribute import LEFT
from .answers import read_answer
from .blank import NO, YES
from .form import CHOICE, CUT, RIGHT_AS_LEAF, RIGHT_AS_SPLIT, STUDENT, STUDENT_NUMBER, Form, best_split
from .judge import MarkedCell, Status, judge, named_in
from .paper import Paper
from .problem import STEP_NAMES, Question, Step
from .returned import Entries, FilledCell, Returned
from .slips import Slip
from .splits import as_the_student_split, is_second_best

# Every step that a paper may have, in the order of the work.
STEP_TITLES: dict[Step, Message] = {"splits": _("Best splits"), **STEP_NAMES, "pruning": _("Pruning")}
_KEEPS = re.compile(r"\b(n|no|not|keep|false)\b|n't|[不否无無]|保留")
_CUTS = re.compile(r"\b(y|yes|cut|prune|true)\b|[是剪要]")
_WRONG_COUNT = Slip("miscount", _("The rows are miscounted."))

# A split's attribute, and then its threshold or the values on one side, unless it is the attribute's best.
_Split = tuple[str, float | tuple[str, ...] | None]
# The forms of the nodes below the root, had it been split in this way.
FormsBelow = Callable[[*_Split], Sequence[Form]]


class MarkedTab(NamedTuple):
    number: int  # its place in the workbook
    form: Form
    entries: Entries
    cells: dict[Question | Message, MarkedCell]


class MarkedSheet(NamedTuple):
    file: str
    student: str
    student_number: str
    exercise: str  # the name of its run's folder
    tabs: list[MarkedTab]

    @property
    def cells(self) -> list[MarkedCell]:
        return [cell for tab in self.tabs for cell in tab.cells.values()]

    def tally(self, status: Status) -> int:
        return sum(cell.status == status for cell in self.cells)

    @property
    def steps(self) -> dict[Step, float]:
        """For each step that it has, the share of its cells that earn their marks, out of 100."""
        cells = self.cells
        of_step = {step: [earns(cell) for cell in cells if cell.step == step] for step in STEP_TITLES}
        return {step: 100 * fmean(earned) for step, earned in of_step.items() if earned}

    @property
    def mark(self) -> float:
        """Out of 100, with the same weight for each step."""
        return round(fmean(self.steps.values()), 1)

    @property
    def first_wrong(self) -> MarkedCell | None:
        return next((cell for cell in self.cells if cell.status == "wrong"), None)

    @property
    def first_to_mention(self) -> MarkedCell | None:
        """The first wrong cell. If there is none, the first cell that differs through rounding."""
        return self.first_wrong or next((cell for cell in self.cells if cell.slips), None)


def earns(cell: MarkedCell) -> bool:
    """An error costs once: not in the cells that are worked from it, nor where the same slip recurs."""
    return cell.status in ("right", "follows") or cell.repeats


def mark_paper(
    paper: Paper, tabs: Sequence[Returned], forms_below: FormsBelow, file: str, exercise: str
) -> MarkedSheet:
    # If the student copied a tab, the copy that was worked on is marked.
    readings = _readings(paper.first, [tab for tab in tabs if tab.code.tab == 1])
    entries, tab = max(readings, key=lambda each: _filled(each[0]), default=(_left_out(paper.first), None))
    marked = [_mark_tab(1, paper.first, entries, tab)]
    later = [tab for tab in tabs if tab.code.tab > 1]
    below = _mark_later(paper.later, later)
    if paper.later and (split := _other_split(marked[0])):
        # The rest may follow rightly from a wrong root. That tree may have more nodes than there are tabs.
        own = [_carried(each) for each in _mark_later(forms_below(*split), later)[: len(below)]]
        below = max(below, own, key=_share_earned)
    sheet = MarkedSheet(file, entries[STUDENT].text, entries[STUDENT_NUMBER].text, exercise, marked + below)
    _count_slips_once(sheet)
    return sheet


def _readings(form: Form, tabs: Sequence[Returned]) -> list[tuple[Entries, Returned]]:
    """The tabs that can be read as this form. It is an error if there are tabs and none can."""
    found: list[tuple[Entries, Returned]] = []
    faults = []
    for tab in tabs:
        try:
            found.append((tab.entries(form), tab))
        except InputError as error:
            faults.append(error)
    if faults and not found:
        raise faults[0]
    return found


def _left_out(form: Form) -> Entries:
    slots = (slot for grid in form.grids for row in grid.rows for slot in row.slots)
    return {slot: FilledCell("", "", None) for slot in slots if isinstance(slot, Question | Message)}


def _filled(entries: Entries) -> int:
    return sum(bool(entry.text) for entry in entries.values())


def _mark_later(forms: Sequence[Form], tabs: Sequence[Returned]) -> list[MarkedTab]:
    """A student takes the nodes in any order, so each node gets the tab whose figures fit it best."""

    def fit(entries: Entries) -> tuple[int, int]:
        answers = ((slot, entry.answer) for slot, entry in entries.items())
        right = (
            each.fits(slot.figure.value) for slot, each in answers if each and isinstance(slot, Question)
        )
        return sum(right), _filled(entries)

    pairs = [(form, entries, tab) for form in forms for entries, tab in _readings(form, tabs)]
    marked: dict[Form, MarkedTab] = {}
    taken: set[int] = set()
    for form, entries, tab in sorted(pairs, key=lambda each: fit(each[1]), reverse=True):
        if form not in marked and id(tab) not in taken:
            marked[form] = _mark_tab(tab.code.tab, form, entries, tab)
            taken.add(id(tab))
    left_out = [_mark_tab(0, form, _left_out(form), None) for form in forms if form not in marked]
    return [*sorted(marked.values(), key=lambda each: each.number), *left_out]


def _mark_tab(number: int, form: Form, entries: Entries, tab: Returned | None) -> MarkedTab:
    own, splits = as_the_student_split(form, entries)
    if own is not form:
        entries = tab.entries(own) if tab else _left_out(own)
    cells: dict[Question | Message, MarkedCell] = {cell.name: cell for cell in splits.values()}
    for cell in judge(own, entries):
        split = splits.get(cell.question.working) if cell.question and cell.question.working else None
        cells[cell.question or CHOICE] = _as_carried(cell) if is_second_best(split) else cell
    cells |= {cell.name: cell for cell in _pruning_cells(own, entries)}
    return MarkedTab(number, own, entries, cells)


def _as_carried(cell: MarkedCell) -> MarkedCell:
    return cell._replace(status="follows") if cell.status == "right" else cell


def _carried(tab: MarkedTab) -> MarkedTab:
    return tab._replace(cells={slot: _as_carried(cell) for slot, cell in tab.cells.items()})


def _share_earned(tabs: Sequence[MarkedTab]) -> float:
    return fmean([earns(cell) for tab in tabs for cell in tab.cells.values()] or [0])


def _other_split(tab: MarkedTab) -> _Split | None:
    """How the student split the node, if that is not how the key does."""
    choice = tab.cells[CHOICE]
    workings = {each.candidate.attribute.name: each for each in tab.form.problem.workings}
    if (name := named_in(choice.given, list(workings))) is None:
        return None
    if not is_second_best(tab.cells.get(best_split(workings[name]))):
        return None if choice.status == "right" else (name, None)
    own = workings[name].candidate
    left = tuple(own.attribute.values[code - 1] for code, side in own.members if side == LEFT)
    return name, own.threshold if own.kind == "threshold" else left


def _count_slips_once(sheet: MarkedSheet) -> None:
    """A slip of method that an earlier tab has paid for costs nothing on a later one."""
    paid: set[str] = set()
    for tab in sheet.tabs:
        firsts = {
            slot: cell.slips[0].kind
            for slot, cell in tab.cells.items()
            if cell.status == "wrong" and cell.slips and cell.slips[0].is_of_method and not _is_zero(cell)
        }
        tab.cells.update(
            {slot: tab.cells[slot]._replace(repeats=True) for slot in firsts if firsts[slot] in paid}
        )
        paid |= set(firsts.values())


def _is_zero(cell: MarkedCell) -> bool:
    return (answer := read_answer(cell.given)) is not None and not answer.value


def _pruning_cells(form: Form, entries: Entries) -> list[MarkedCell]:
    if not (decision := form.pruning):
        return []

    def marked(name: Message, right: str, status: Status, slips: list[Slip]) -> MarkedCell:
        address, text, _answer = entries[name]
        return MarkedCell(
            address, name, text, right, status if text else "blank", slips if text else [], "pruning"
        )

    cells, own = [], []
    for name, errors in ((RIGHT_AS_LEAF, decision.as_leaf), (RIGHT_AS_SPLIT, decision.as_split)):
        answer, right = read_answer(entries[name].text), decision.judged_rows - errors
        is_right = answer is not None and answer.fits(right)
        cells.append(
            marked(name, count(right), "right" if is_right else "wrong", [_WRONG_COUNT] * (not is_right))
        )
        own += [answer.value] if answer else []
    text = fold(entries[CUT].text)
    cuts = False if _KEEPS.search(text) else True if _CUTS.search(text) else None
    follows = len(set(own)) == 2 and cuts == (own[0] > own[1])
    status: Status = "right" if cuts == decision.cut else "follows" if follows else "wrong"
    return [*cells, marked(CUT, (YES if decision.cut else NO).say(form.lang), status, [])]
