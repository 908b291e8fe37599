"""Where later rows are written unlike the training rows, and which figures that puts in doubt.

A file that spells `yes` as `Y`, renames a category or exports a column empty looks like a change in the
world. It can be told apart because new values appear while values that training had become rare.
"""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from sqlglot import exp

from ..base.messages import Message, _, at_most, plural, sentences
from ..base.sql_builder import fill
from ..load.roles.amounts import AMOUNTS, Amount
from ..load.table import Column, Table
from ..model.attribute import MISSING, Attribute
from ..model.segment import Segment
from ..model.tree import Tree
from .findings import Counted
from .questions import asked_about

# A difference of less than this share of a class, a segment or a column's filled cells changes no verdict.
_TOLERANCE = 0.1
_CHANCE = 0.05
# A few new values are ordinary in a column with many, so they are mentioned only if they affect a finding.
_LEAST_SHARE_TO_REPORT = 0.01
_MOST_EXAMPLES = 3


class Mismatch(NamedTuple):
    """A column's cells that training does not account for. A run file stores these fields."""

    kind: Literal["label", "value", "blank"]
    column: str
    n: float  # the rows that have such a cell
    share: float
    share_then: float = 0.0  # of blank cells in training
    examples: Sequence[str] = ()  # the commonest new labels or values
    # Training's classes that have dwindled, or its values that no row has now. The new cells may be these.
    lost: Sequence[str] = ()

    @property
    def message(self) -> Message:
        if self.kind == "blank":
            return _(
                "{name!q} is empty in {n:count} of the {rows:,} rows. "
                "At training's rate that would be {usual:,}.",
                name=self.column,
                n=self.n,
                rows=round(self.n / self.share),
                usual=round(self.n / self.share * self.share_then),
            )
        new = plural(
            "In {n:count} row, {name!q} has a value that training never saw: {examples!q}.",
            "In {n:count} rows, {name!q} has a value that training never saw: {examples!q}.",
            n=self.n,
            name=self.column,
            examples=at_most(self.examples, _MOST_EXAMPLES),
        )
        if not self.lost:
            return new
        return _(
            "{new} Meanwhile {lost!q} has become rare or absent. If it is only spelled differently, "
            "spell it as in training.",
            new=new,
            name=self.column,  # Reports mask what a message quotes, unless it names a column that is used.
            lost=at_most(self.lost, _MOST_EXAMPLES),
        )


def stored_mismatches(facts: Mapping[str, str]) -> dict[str, list[Mismatch]]:
    """The mismatches of each held-out file, as `validation` or `test`, from a run's facts."""
    stored = json.loads(facts.get("mismatches") or "{}")
    return {name: [Mismatch(**each) for each in own] for name, own in stored.items()}


def mismatch_facts(files: Mapping[str, Sequence[Mismatch]]) -> dict[str, str]:
    stored = {name: [each._asdict() for each in own] for name, own in files.items()}
    return {"mismatches": json.dumps(stored, ensure_ascii=False)}


def held_out_warning(name: str, mismatch: Mismatch) -> Message:
    unused = _("The run is not judged on this file.") if mismatch.kind == "label" and mismatch.lost else None
    return _("{about}: {message}", about=f"--{name}", message=sentences(mismatch.message, unused))


def sizes_of_values(table: Table, column: Column, amounts: Sequence[Amount] = AMOUNTS) -> dict[int, float]:
    """The rows of each code of a column, multiplied by `amounts`. Any number or date has the code 1."""
    amount: exp.Expr = exp.cast(exp.convert(1), "double")
    for each in filter(None, map(table.with_role, amounts)):
        amount *= each.value
    if column.cell is None:
        code: exp.Expr = exp.case().when(exp.paren(column.value).is_(exp.Null()), str(MISSING)).else_("1")
    else:
        code = table.engine.translate(column.cell, column.codes, otherwise=MISSING)
    query = fill("score/sizes_by_key", rows=table.rows, code=code, amount=amount)
    return dict(sorted(table.engine.rows("count values", query)))


def label_mismatch(table: Table, classes: Attribute, sizes_then: Mapping[int, float]) -> Mismatch | None:
    """The labels that training lacks. `sizes_then` has the weight of each class in training, by code."""
    target, known = table.target, len(classes.values)
    if len(target.values) <= known:
        return None
    weights, cases = sizes_of_values(table, target), sizes_of_values(table, target, ["count"])
    now, then = _shares(weights), _shares(sizes_then)
    new = sum(share for code, share in now.items() if code > known)

    def may_be_respelled(code: int) -> bool:
        # Of only two classes, one that is absent needs no more proof, however few the rows are.
        is_replaced = known == 2 and code not in now
        has_dwindled = _has_shrunk(now.get(code, 0), then[code] * (1 - new), table.cases, known)
        return new > _TOLERANCE * then[code] > 0 and (is_replaced or has_dwindled)

    lost = [classes.values[code - 1] for code in then if may_be_respelled(code)]
    return _new_cells("label", target, known, cases, lost)


def column_mismatches(
    tree: Tree, segments: Iterable[Segment], table: Table, blank_shares: Mapping[str, float]
) -> Iterator[Mismatch]:
    """New values, and far more blank cells than training's `blank_shares`, in the columns that are used."""
    asked = asked_about(tree, segments)
    for attribute in (each for each in tree.attributes if each.name in asked):
        column, known = table.named(attribute.name), len(attribute.values)
        has_new_values = attribute.is_categorical and len(column.values) > known
        if not has_new_values and not column.missing:
            continue
        cases = sizes_of_values(table, column, ["count"])
        if has_new_values:
            lost = [value for code, value in enumerate(attribute.values, 1) if code not in cases]
            yield _new_cells("value", column, known, cases, lost)
        blank, then = cases.get(MISSING, 0), blank_shares[attribute.name]
        if _has_shrunk(1 - blank / table.cases, 1 - then, table.cases):
            yield Mismatch("blank", column.name, blank, blank / table.cases, then)


class Doubts(NamedTuple):
    mismatches: list[Mismatch]  # those that are worth reporting
    segments: set[Segment]  # those whose figures may be due to a mismatch


def doubts(
    mismatches: Iterable[Mismatch], segments: Sequence[Segment], counted: Callable[[Tree], Counted]
) -> Doubts:
    """Which segments a mismatch may have changed. `counted` gives the later rows at a tree's nodes."""
    found = Doubts([], set())
    for each in mismatches:
        own = {segment for segment in segments if _affects(each, segment, counted(segment.tree))}
        found.segments.update(own)
        if own or each.share >= _LEAST_SHARE_TO_REPORT:
            found.mismatches.append(each)
    return found


def _affects(mismatch: Mismatch, segment: Segment, later: Counted) -> bool:
    """Whether the cells could have changed which of the later rows the segment has.

    A category that is really new takes rows from no segment in particular, so it puts none in doubt.
    """
    (tree, node), n = segment, later.target.weight(later.sums)
    now, rows = n[node] / n[0], float(later.target.effective_rows(later.sums)[0])
    then, extra = tree.n[node] / tree.n[0], mismatch.share - mismatch.share_then
    conditions = [each for each in tree.path(node) if tree.attributes[each.attribute].name == mismatch.column]
    if not conditions or extra <= _TOLERANCE * then:
        return False
    if _has_shrunk(now, then * (1 - extra), rows):
        return True
    if mismatch.kind == "blank":
        # Blank cells may join a branch, and dilute it.
        return extra > (1 - mismatch.share_then) / 2 or _has_shrunk(then, now, rows)
    values = tree.attributes[conditions[0].attribute].values
    return not {values[code - 1] for code in conditions[0].codes or ()}.isdisjoint(mismatch.lost)


def _has_shrunk(share: float, expected: float, rows: float, tries: int = 1) -> bool:
    """Whether a share of so many rows falls short by more than the tolerance, and more than chance would.

    By Chernoff's bound that chance is at most exp(−rows × KL(share ‖ expected)), for each of the `tries`.
    """
    if share >= (1 - _TOLERANCE) * expected:
        return False
    pairs = ((share, expected), (1 - share, max(1 - expected, 1 / (rows + 1))))
    divergence = sum(now * math.log(now / then) for now, then in pairs if now > 0)
    return rows * divergence >= math.log(tries / _CHANCE)


def _shares(sizes: Mapping[int, float]) -> dict[int, float]:
    total = sum(sizes.values())
    return {code: size / total for code, size in sizes.items()}


def _new_cells(
    kind: Literal["label", "value"], column: Column, known: int, cases: Mapping[int, float], lost: list[str]
) -> Mismatch:
    """A column's values after the first `known` are new."""
    codes = sorted((code for code in cases if code > known), key=lambda code: -cases[code])
    n = sum(cases[code] for code in codes)
    examples = [column.values[code - 1] for code in codes[: _MOST_EXAMPLES + 1]]
    return Mismatch(kind, column.name, n, n / sum(cases.values()), examples=examples, lost=lost)
