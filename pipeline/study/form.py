"""The blank worksheet as labelled tables of questions. It is written, and read back, by those labels."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

from ..base.errors import InputError
from ..base.messages import LANGUAGES, Language, Message, _, sentences, verbatim
from ..learn.methods import METHODS
from ..learn.prune.rule import Decision
from ..model.settings import TEXTBOOK_ROWS
from ..model.words import path_words
from ..report.overview import is_small
from ..report.wording import Deferred, say
from ..report.worksheet.formula import Check, Figure
from ..report.worksheet.tables import Quantity, Section, Subset, Working
from .problem import Problem, Question, owner_name

STUDENT, STUDENT_NUMBER, CHOICE = _("Your name"), _("Student number"), _("The attribute to split on")
WHICH_NODE = _("This node's path")
RIGHT_AS_LEAF, RIGHT_AS_SPLIT, CUT = _("Right as a leaf"), _("Right as a split"), _("Cut it?")
_SIDES = {"threshold": (verbatim("≤ t"), verbatim("> t")), "groups": (_("that value"), _("the others"))}
_HOW_TO_SPLIT = {
    "threshold": _(
        "For a number, try the midpoint of each two neighbouring values, and write the best threshold, t."
    ),
    "groups": _("For an attribute with three values, try each against the others, and write the best one."),
}
_HOW_TO_PRUNE = _(
    "Post-pruning: once the tree is grown, work from the leaves up. Of the rows on the Validation sheet that "
    "reach this node, count those that it would get right as a leaf, and those that it gets right as a "
    "split, after any cuts below it. Cut it if the leaf does better."
)
_CODE = re.compile(rf"gaintree-([0-9a-f]{{12}})-(\d{{1,7}})-({'|'.join(LANGUAGES)})(?:-(\d{{1,3}}))?\b")

# A slot holds a question, a text field, a figure that is given, or nothing.
Slot = Question | Message | float | None


class SheetCode(NamedTuple):
    """A code that is printed on a sheet, so that `mark` finds its run whatever the file is called."""

    fingerprint: str
    node: int
    lang: Language
    tab: int = 1  # a worksheet for a whole tree has several

    def __str__(self) -> str:
        return f"gaintree-{self.fingerprint}-{self.node}-{self.lang}{f'-{self.tab}' * (self.tab > 1)}"

    @staticmethod
    def within(text: str) -> "SheetCode | None":
        match = _CODE.search(text)
        return SheetCode(match[1], int(match[2]), match[3], int(match[4] or 1)) if match else None


class Row(NamedTuple):
    labels: tuple[str, ...]
    slots: Sequence[Slot]


class Grid(NamedTuple):
    headings: list[str]  # of the labels, and then of the slots
    rows: list[Row]
    asked: Sequence[tuple[Section, Quantity[Any]]] = ()  # what each column of slots holds
    how: Message | None = None  # the rule by which it is filled in

    @property
    def sections(self) -> list[Section]:
        return list(dict.fromkeys(section for section, _quantity in self.asked))


class Form:
    def __init__(
        self, problem: Problem, lang: Language, *, is_exercise: bool = False, is_later: bool = False
    ) -> None:
        """An exercise's form leaves thresholds, partitions and pruning to the student.

        A later form is of a node below the root. Its headings and rows are among those of the root's form,
        so it can be filled in on a copy of that, which says nothing of how the root splits.
        """
        if not is_small(problem.run):
            raise InputError(
                _(
                    "A worksheet is for a table of up to {most} rows, and this run has {rows:,}.",
                    most=TEXTBOOK_ROWS,
                    rows=problem.run.record.outcome.rows,
                )
            )
        if is_later:
            problem = _with_workings(problem, [each for each in problem.workings if len(each.known) > 1])
        self.problem, self.lang, self.is_exercise, self.is_later = problem, lang, is_exercise, is_later
        node, workings, run = problem.sheet.node, problem.workings, problem.run
        self.title = _(
            "Node {node}: {path}", node=problem.node, path=path_words(run.tree, problem.node, lang)
        )
        self.to_split = [each for each in workings if is_exercise and _has_ways_to_split(each)]
        self.pruning: Decision | None = (
            next(iter(problem.sheet.steps.decisions), None) if is_exercise else None
        )
        self.subsets = [node, *(subset for working in workings for subset in working.subsets)]
        values = [
            ((each.working.candidate.attribute.name, self._value(each, each.working)), each)
            if each.working
            else (("D", _("all rows").say(lang)), each)
            for each in self.subsets
        ]
        sections = problem.sheet.procedure.sections
        self.values = self._grid(
            [_("Attribute"), _("Value")], values, [(each, each.per_value) for each in sections]
        )
        self.scores = self._grid(
            [_("Attribute")],
            [((each.candidate.attribute.name,), each) for each in workings],
            [(each, each.per_attribute) for each in sections],
        )
        settings = run.record.settings
        self.who_may_win = METHODS[settings.method].who_may_win(settings.criterion)
        self.grids = [
            self._fields(WHICH_NODE) if is_later else self._fields(STUDENT, STUDENT_NUMBER),
            *([self._splits()] if self.to_split else []),
            self.values,
            self.scores,
            self._fields(CHOICE, how=self.who_may_win),
            *([self._fields(RIGHT_AS_LEAF, RIGHT_AS_SPLIT, CUT, how=_HOW_TO_PRUNE)] if self.pruning else []),
        ]

    def with_workings(self, workings: list[Working]) -> "Form":
        problem = _with_workings(self.problem, workings)
        return Form(problem, self.lang, is_exercise=self.is_exercise, is_later=self.is_later)

    def _value(self, subset: Subset, working: Working) -> str:
        if working in self.to_split and subset in working.known:
            return _SIDES[working.candidate.kind][working.known.index(subset)].say(self.lang)
        return say(subset.branch.words, self.lang)

    def _splits(self) -> Grid:
        rows = [Row((each.candidate.attribute.name,), [best_split(each)]) for each in self.to_split]
        how = sentences(*dict.fromkeys(_HOW_TO_SPLIT[each.candidate.kind] for each in self.to_split))
        return Grid([each.say(self.lang) for each in (_("Attribute"), _("Best split"))], rows, how=how)

    def _fields(self, *names: Message, how: Message | None = None) -> Grid:
        return Grid([name.say(self.lang) for name in names], [Row((), names)], how=how)

    def _grid(
        self,
        label_names: Sequence[Message],
        owners: Sequence[tuple[tuple[str, ...], Subset | Working]],
        offered: Sequence[tuple[Section, Sequence[Quantity[Any]]]],
    ) -> Grid:
        asked = [
            (section, quantity)
            for section, quantities in offered
            for quantity in quantities
            if not quantity.is_interim
            and any(isinstance(each.get(quantity), Figure) for _labels, each in owners)
        ]
        headings = [*label_names, *(quantity.heading for _section, quantity in asked)]
        return Grid(
            [each.say(self.lang) for each in headings],
            [Row(labels, [_slot(quantity, each) for _section, quantity in asked]) for labels, each in owners],
            asked,
        )

    @property
    def questions(self) -> list[Question]:
        """The questions in the order of the steps, so each comes after those that it is computed from."""
        return [
            slot
            for grid in self.grids
            for column in zip(*(row.slots for row in grid.rows), strict=True)
            for slot in column
            if isinstance(slot, Question)
        ]

    def checks(self) -> Iterator[Check]:
        """The checks that the counts add up to their totals."""
        for subset in (*self.subsets, *(working.total for working in self.problem.workings)):
            for section in self.problem.sheet.procedure.sections:
                yield from (cell for cell in map(subset.get, section.per_value) if isinstance(cell, Check))

    @property
    def code(self) -> SheetCode:
        """Runs that set the same questions, with the same answers, give the same code."""
        questions = [(self._lasting_name(each), f"{each.figure.value:z.6f}") for each in self.questions]
        questions += [(each.candidate.attribute.name, "split") for each in self.to_split]
        if self.pruning:
            questions.append(("pruning", f"{self.pruning.as_leaf:z.6f} {self.pruning.as_split:z.6f}"))
        return SheetCode(fingerprint(questions), self.problem.node, self.lang)

    def _lasting_name(self, question: Question) -> str:
        """The name that goes into the code: in English, but with a condition in the sheet's language.

        Changing this would disown the worksheets that were already handed out.
        """
        name, owner = question.name, owner_name(question.owner)
        if isinstance(owner, Deferred):
            name = replace(name, parameters={**name.parameters, "owner": owner.say(self.lang)})
        return name.say("en")


def fingerprint(parts: Sequence[object]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


def best_split(working: Working) -> Message:
    """The field for an attribute's threshold or partition."""
    return _("{owner}, {what}", owner=working.candidate.attribute.name, what=_("Best split"))


def _has_ways_to_split(working: Working) -> bool:
    kind = working.candidate.kind
    return kind == "threshold" or (kind == "groups" and len(working.candidate.attribute.values) > 2)


def _with_workings(problem: Problem, workings: list[Working]) -> Problem:
    problem = copy(problem)
    problem.workings = workings
    return problem


def _slot(quantity: Quantity[Any], owner: Subset | Working) -> Slot:
    figure = owner.get(quantity)
    if not isinstance(figure, Figure):
        return None
    return Question(quantity, owner) if figure.formula or figure.is_count else figure.value
