"""One filled worksheet, cell by cell. What follows rightly from an earlier error is not wrong twice."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from ..base.messages import Message, _
from ..base.names import find_name, fold
from ..report.worksheet.formula import ONE, Figure, information, sum_of
from ..report.worksheet.quantities import SPLIT_INFO, WEIGHT
from ..report.worksheet.tables import Subset
from ..report.worksheet.text import value_text
from ..report.worksheet.verdict import why_barred
from .answers import FEWEST_PLACES, Written, read_answer
from .arithmetic import Arithmetic, inputs
from .form import CHOICE, Form
from .problem import Question, Step
from .returned import FilledCell
from .slips import Slip, fitting_slips

Status = Literal["right", "follows", "wrong", "blank"]
_NOT_A_NUMBER = Slip("not_a_number", _("This is not a number."))
_FROM_ROUNDED_CELLS = Slip("rounded_early", _("Rounded too early: it follows from the rounded cells."), True)
_LOG_OF_ZERO = Slip("log_of_zero", _("The formula fails. Take 0 × log₂ 0 to be 0."))
_CLASSES_SWAPPED = Slip("classes_swapped", _("The columns of two classes are swapped."))
# What a spreadsheet, a calculator or a person makes of log 0.
_UNDEFINED = re.compile(r"#num|#value|err|\bnan\b|\binf|∞|undefined|错误|无意义|无定义|不存在|无穷")
_NEGATION = re.compile(r"\bnot\b|n't|[不非]")


class MarkedCell(NamedTuple):
    address: str
    name: Message
    given: str
    right: str
    status: Status
    slips: list[Slip]
    step: Step
    question: Question | None = None  # None for the choice
    repeats: bool = False  # it is wrong by a slip of method that an earlier cell shows too


def judge(form: Form, entries: Mapping[Question | Message, FilledCell]) -> list[MarkedCell]:
    """Each cell's mark, in the order of the steps."""
    marker = _Marker(form, entries)
    return [*map(marker.mark, form.questions), marker.mark_choice()]


def judge_typed(form: Form, typed: Mapping[Question | Message, str]) -> dict[Question | Message, MarkedCell]:
    """The marks of the cells that are filled in so far. The keys are `form.questions`, and CHOICE."""
    slots: list[Question | Message] = [*form.questions, CHOICE]
    texts = {slot: typed.get(slot, "").strip() for slot in slots}
    entries = {
        slot: FilledCell("", text, read_answer(text, fewest_places=FEWEST_PLACES))
        for slot, text in texts.items()
    }
    return {slot: cell for slot, cell in zip(texts, judge(form, entries), strict=True) if cell.given}


def named_in(text: str, names: Sequence[str]) -> str | None:
    """The one attribute that a phrase such as 选触感 or `split on wind` names."""
    if name := find_name(text, names):
        return name
    rest, found = fold(text), []
    # The longest names go first, since a shorter one may be a part of them.
    for name in sorted(names, key=len, reverse=True):
        rest, times = re.subn(rf"(?<![a-z0-9_]){re.escape(fold(name))}(?![a-z0-9_])", " ", rest)
        found += [name] * bool(times)
    return found[0] if len(found) == 1 and not _NEGATION.search(rest) else None


def _ways_to_work_out(question: Question) -> Iterator[Figure]:
    yield question.figure
    # With no spread rows, step 4's weights are the shares that the split information is made of.
    if question.quantity is SPLIT_INFO and (working := question.working) and not working.spread:
        terms = (information(each[WEIGHT], ONE) for each in working.known)
        yield Figure(question.figure.value, sum_of(terms))


class _Marker:
    def __init__(self, form: Form, entries: Mapping[Question | Message, FilledCell]) -> None:
        self._problem, self._entries, self._checks = form.problem, entries, list(form.checks())
        self._answers = {
            slot.figure: entry.answer
            for slot, entry in entries.items()
            if isinstance(slot, Question) and entry.answer
        }
        # These hold the cells marked so far: first as written, then with the right ones unrounded.
        self._written: dict[Figure, float] = {}
        self._meant: dict[Figure, float] = {}
        self._astray: set[Figure] = set()
        self._guessed: set[Figure] = set()  # wrong and not a count: a bare 0 or 1, or by no slip of method
        self._slips_made: set[str] = set()
        self._swapped = self._swapped_counts()
        # If most counts are wrong, they were guessed or copied from another table, so no cell is carried.
        counted = [
            each in self._swapped or answer.fits(each.value)
            for each, answer in self._answers.items()
            if each.is_count
        ]
        self._is_of_this_table = 2 * sum(counted) >= len(counted)

    def mark(self, question: Question) -> MarkedCell:
        figure, entry = question.figure, self._entries[question]
        if entry.answer:
            status, slips = self._status(question, entry.answer)
            self._written[figure] = entry.answer.value
            self._meant[figure] = figure.value if status == "right" else entry.answer.value
            if status != "right" and figure not in self._swapped:
                self._astray.add(figure)
        elif entry.text in ("", "-", "–", "—", "/"):
            status, slips = "right" if self._goes_without_saying(figure) else "blank", []
        else:
            meets_zero = any(
                each.is_count and not self._written.get(each, each.value) for each in inputs(figure.formula)
            )
            is_undefined = meets_zero and _UNDEFINED.search(fold(entry.text))
            status, slips = "wrong", [_LOG_OF_ZERO if is_undefined else _NOT_A_NUMBER]
        repeats = False
        if status == "wrong":
            # A 0 is what is written for want of an answer, whichever slip happens to give it.
            is_idle = entry.answer and not entry.answer.value and not figure.is_count
            made = set() if is_idle else {slip.kind for slip in slips if slip.is_of_method}
            repeats = not made.isdisjoint(self._slips_made)
            slips.sort(key=lambda slip: slip.kind not in self._slips_made)
            self._slips_made |= {slip.kind for slip in slips[:1]} & made
            if not figure.is_count and (not made or (entry.answer and entry.answer.value == 1)):
                self._guessed.add(figure)
        right = value_text(figure)
        return MarkedCell(
            entry.address, question.name, entry.text, right, status, slips, question.step, question, repeats
        )

    def _swapped_counts(self) -> set[Figure]:
        """The wrong counts that are right for the other of two classes.

        In a single row, 2:1 for 1:2 is as well explained by one miscounted row, and is left to that.
        """
        owners = (slot.owner for slot in self._entries if isinstance(slot, Question))
        subsets = [each for each in dict.fromkeys(owners) if isinstance(each, Subset)]
        swapped: set[Figure] = set()
        for one, other in combinations(self._problem.sheet.classes, 2):
            pairs = [(each.counts[one], each.counts[other]) for each in subsets]
            cells = [(own, twin) for a, b in pairs for own, twin in ((a, b), (b, a)) if own in self._answers]
            right = {own for own, _twin in cells if self._answers[own].fits(own.value)}
            crossed = {own for own, twin in cells if self._answers[own].fits(twin.value)}
            if len(crossed) > max(len(right), 2):
                swapped |= crossed - right
            for a, b in pairs:
                if {a, b} <= crossed and abs(a.value - b.value) > 1:
                    swapped |= {a, b}
        return swapped

    def _status(self, question: Question, answer: Written) -> tuple[Status, list[Slip]]:
        figure = question.figure
        if answer.fits(figure.value):
            return "right", []
        if figure in self._swapped:
            return "wrong", [_CLASSES_SWAPPED]
        ways = {way: inputs(way.formula, self._written) for way in _ways_to_work_out(question)}
        is_carried = any(not self._astray.isdisjoint(rests_on) for rests_on in ways.values())
        if not self._is_of_this_table and (is_carried or figure.is_count):
            return "wrong", fitting_slips(self._problem, question, answer) if figure.is_count else []
        if self._took_no_work(answer, ways[figure]):
            return "wrong", []
        follows = any(self._follows(way, answer, rests_on) for way, rests_on in ways.items())
        if self._completes_a_sum(figure) or (is_carried and follows):
            return "follows", []
        if follows:
            return "right", [_FROM_ROUNDED_CELLS]
        slips = fitting_slips(self._problem, question, answer, self._written, self._meant)
        if any(slip.is_harmless for slip in slips):
            return "follows" if is_carried else "right", sorted(slips, key=lambda slip: not slip.is_harmless)
        return "wrong", slips

    def _took_no_work(self, answer: Written, rests_on: list[Figure]) -> bool:
        """Whether guessed cells give the answer with no arithmetic: it is 0, or repeats an earlier cell."""
        earlier = [self._written[each] for each in rests_on if each in self._written and not each.is_count]
        return not self._guessed.isdisjoint(rests_on) and answer.value in (0, *earlier)

    def _follows(self, figure: Figure, answer: Written, rests_on: list[Figure]) -> bool:
        """Each earlier cell may have been used as it was written, or before it was rounded."""
        used = [each for each in rests_on if each in self._written]
        for arithmetic in self._readings() if used else ():
            centre = arithmetic.result(figure)
            low = high = centre
            for each in used:
                shifts = [
                    arithmetic.taking({each: other}).result(figure) - centre
                    for other in self._unrounded(each)
                ]
                low, high = low + min([0, *shifts]), high + max([0, *shifts])
            # The inputs' effects are summed one at a time, which ignores second-order terms.
            slack = (high - low) ** 2
            if answer.fits(low - slack, high + slack):
                return True
        return False

    def _unrounded(self, figure: Figure) -> list[float]:
        answer = self._answers[figure]
        if figure.is_count and answer.value.is_integer():
            return []
        if figure in self._astray:
            return [answer.value - answer.leeway, answer.value + answer.leeway]
        return [self._meant[figure]]

    def _readings(self) -> Iterator[Arithmetic]:
        """Where a student's counts don't add up, a share may be of their sum or of the total as written."""
        written = Arithmetic(self._written)
        yield written
        rows = written.value(self._problem.sheet.node.rows)
        yield written.taking({each.total.rows: rows for each in self._problem.workings if not each.spread})
        for check in self._checks:
            if not self._astray.isdisjoint([*check.parts, check.whole]):
                yield written.taking({check.whole: sum(map(written.value, check.parts))})

    def _count(self, figure: Figure) -> float:
        return self._answers[figure].value if figure in self._answers else 0

    def _completes_a_sum(self, figure: Figure) -> bool:
        """A row that is counted in the wrong place is then missing from the right one: one error, not two."""
        for check in self._checks:
            if figure in check.parts and not self._astray.isdisjoint([*check.parts, check.whole]):
                later = check.parts[check.parts.index(figure) + 1 :]
                total = sum(map(self._count, check.parts))
                is_last = all(math.isclose(self._count(each), each.value, abs_tol=0.01) for each in later)
                if is_last and math.isclose(
                    total, self._written.get(check.whole, check.whole.value), abs_tol=0.01
                ):
                    return True
        return False

    def _goes_without_saying(self, figure: Figure) -> bool:
        """A count of 0 may be left out beside the counts that are there."""
        return not figure.value and any(
            figure in check.parts and any(each in self._answers for each in check.parts)
            for check in self._checks
        )

    def mark_choice(self) -> MarkedCell:
        entry, procedure = self._entries[CHOICE], self._problem.sheet.procedure
        workings = {each.candidate.attribute.name: each for each in self._problem.workings}
        best = [name for name, each in workings.items() if each.candidate.chosen or each.candidate.tied]
        sign = -1 if procedure.lowest_wins else 1
        own = {
            name: sign * self._written[each[procedure.deciding]]
            for name, each in workings.items()
            if each[procedure.deciding] in self._written and each.candidate.eligible
        }
        name, slips = named_in(entry.text, list(workings)), []
        status: Status = "wrong"
        # Where the run made no split, no attribute is the answer.
        if name in best or (not best and name is None and self._written):
            status = "right"
        elif not entry.text:
            status = "blank"
        elif name in own and own[name] == max(own.values()) > min(own.values()):
            status = "follows"
        elif name in own and own[name] == min(own.values()) < max(own.values()):
            slips = [Slip("worst", _("This attribute scores worst, not best."))]
        elif name is not None and (why := why_barred(workings[name].candidate)):
            slips = [Slip("barred", _("This attribute can't be chosen here ({why}).", why=why))]
        return MarkedCell(entry.address, CHOICE, entry.text, " / ".join(best) or "–", status, slips, "choice")
