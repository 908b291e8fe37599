"""A threshold or partition that the student has to find. The figures below it are marked for that split."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from ..base.messages import _
from ..base.names import fold
from ..model.attribute import LEFT, RIGHT
from ..model.words import threshold_text
from ..report.node_steps import Candidate
from ..report.wording import say
from ..report.workbook.data import branch_share, read_rows
from ..report.worksheet.tables import Working
from .answers import read_answer
from .arithmetic import Arithmetic
from .form import Form, best_split
from .judge import MarkedCell, Status
from .problem import Problem, Question
from .returned import Entries
from .slips import Slip

_NUMBER = re.compile(r"\d*[.,。]?\d+")
_NOT_THE_BEST = (
    Slip("threshold", _("Another threshold scores better.")),
    Slip("partition", _("Another way to part the values scores better.")),
)
_NO_SPLIT = Slip("no_split", _("This does not part the node's rows in two."))


def as_the_student_split(form: Form, entries: Entries) -> tuple[Form, dict[Working, MarkedCell]]:
    """The form for the student's own splits, and for each attribute that had one to find, its mark."""
    if not form.to_split:
        return form, {}
    problem, workings, cells = form.problem, {}, {}
    rows, fall = _rows_at(problem), problem.sheet.procedure.impurity.fall
    for best in form.to_split:
        name = best_split(best)
        entry, candidate = entries[name], best.candidate
        named = _as_named(candidate, entry.text)
        own = [_recounted(problem, best, each, rows) for each in _either_way_round(named or candidate)]
        if not all(each.rows.value for each in own[0].known):
            named, own = None, [best]
        working = workings[best] = max(own, key=lambda each: _counts_that_fit(each, best, entries))
        status: Status = "wrong" if entry.text else "blank"
        slips = [_NOT_THE_BEST[candidate.kind == "groups"] if named else _NO_SPLIT] if entry.text else []
        if named and math.isclose(Arithmetic({}).value(working[fall]), best[fall].value, abs_tol=1e-9):
            status, slips = "right", []
        if not named and _goes_without_saying(best, entries):
            status, slips = "right", []
        right = candidate.threshold_text or " | ".join(say(each.words, form.lang) for each in candidate.known)
        cells[working] = MarkedCell(entry.address, name, entry.text, right, status, slips, "splits", None)
    form = form.with_workings([workings.get(each, each) for each in problem.workings])
    for question in form.questions:
        if question.working in cells:
            question.figure.value = Arithmetic({}).value(question.figure)
    return form, cells


def is_second_best(split: MarkedCell | None) -> bool:
    """Whether the student's split does part the rows, though another parts them better."""
    return split is not None and any(slip in _NOT_THE_BEST for slip in split.slips)


def _goes_without_saying(working: Working, entries: Entries) -> bool:
    """Two values can be parted in only one way, so a student who works the attribute need not name it."""
    candidate = working.candidate
    has_two_values = candidate.kind == "groups" and sum(bool(code) for code, _side in candidate.members) == 2
    return has_two_values and any(
        entry.answer
        for slot, entry in entries.items()
        if isinstance(slot, Question) and slot.working is working
    )


def _as_named(candidate: Candidate, text: str) -> Candidate | None:
    """Reads `0.35` or `sugar ≤ 0.35`; `green`, `green, dark` or `green | dark, pale`."""
    if candidate.kind == "threshold":
        numbers = _NUMBER.findall(unicodedata.normalize("NFKC", text))
        if not (answer := read_answer(text) or (read_answer(numbers[-1]) if numbers else None)):
            return None
        spelled = threshold_text(candidate.attribute, answer.value)
        return candidate._replace(threshold=answer.value, threshold_text=spelled)
    values = {code: fold(candidate.attribute.values[code - 1]) for code, _side in candidate.members if code}
    for side in (fold(text), *re.split(r"[|/;}]|\bvs\b|\bagainst\b|与|和", fold(text))):
        named = {code for code, value in values.items() if value in side}
        if 0 < len(named) < len(values):
            return candidate._replace(
                members=tuple((code, LEFT if code in named else RIGHT) for code in values)
            )
    return None


def _either_way_round(candidate: Candidate) -> Iterator[Candidate]:
    yield candidate
    if candidate.kind == "groups":
        yield candidate._replace(
            members=tuple((code, LEFT + RIGHT - side) for code, side in candidate.members)
        )


def _rows_at(problem: Problem) -> list[tuple[dict[str, Any], float]]:
    """The table's rows, each with how much of it reaches the node."""
    tree, columns = problem.run.tree, read_rows(problem.run)
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    weights, node = [1.0] * len(rows), problem.node
    while node:
        condition, node = tree.condition(node), int(tree.parent[node])
        attribute = tree.split_attribute(node)
        weights = [
            weight * branch_share(attribute, condition, row[attribute.name])
            for row, weight in zip(rows, weights, strict=True)
        ]
    return list(zip(rows, weights, strict=True))


def _recounted(
    problem: Problem, best: Working, candidate: Candidate, rows: list[tuple[dict[str, Any], float]]
) -> Working:
    """The calculation of another split. Only its counts are right until its formulas are worked out."""
    tree, attribute, branches = problem.run.tree, candidate.attribute, []
    for branch in candidate.known:
        condition, counts = candidate.condition(branch.code), dict.fromkeys(tree.labels, 0.0)
        for row, weight in rows:
            if (cell := row[attribute.name]) is not None:
                counts[row[tree.target.name]] += weight * branch_share(attribute, condition, cell)
        n, value = sum(counts.values()), candidate.value(branch.code)
        branches.append(branch._replace(value=value, n=n, counts=tuple(counts.values())))
    candidate = candidate._replace(branches=(*branches, *(each.branch for each in best.spread)))
    return Working(candidate, best.node, lambda each: each.branches, spreads=best.spreads)


def _counts_that_fit(working: Working, on_form: Working, entries: Entries) -> int:
    fits = 0
    for slot, entry in entries.items():
        if (
            isinstance(slot, Question)
            and slot.owner in on_form.known
            and slot.figure.is_count
            and entry.answer
        ):
            subset = working.known[on_form.known.index(slot.owner)]
            fits += entry.answer.fits(subset[slot.quantity].value)
    return fits
