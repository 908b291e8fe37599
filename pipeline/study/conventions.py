"""An attribute's figure as other options would give it, since books differ from gaintree's defaults."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from sqlglot import exp

from ..learn.gains import Branches, Gains, measure
from ..model.arrays import Floats
from ..model.attribute import MISSING
from ..model.settings import Criterion
from ..model.split import SplitShape
from ..option_values import as_typed
from ..report.node_steps import Candidate
from ..report.worksheet.quantities import ERROR, GAIN_RATIO, GINI
from .problem import Problem, Question

_MOST_ROWS, _MOST_VALUES = 10_000, 100
_MOST_CODES = 10  # more different numbers than this are a measurement
_MOST_VALUES_TO_PART = 8

# The class counts of each value at a node. None stands for missing.
_Tally = dict[Any, Floats]


class Convention(NamedTuple):
    options: str  # as a user would type them
    value: float


def conventions(problem: Problem, question: Question) -> Iterator[Convention]:
    """The same figure with a branch for each value, or with missing values spread."""
    if question.working is None:
        return
    candidate, settings = question.working.candidate, problem.run.record.settings
    if question.quantity is GAIN_RATIO and candidate.threshold_cost and candidate.split_info:
        yield Convention("--method id3 --criterion gain-ratio", candidate.gain / candidate.split_info)
    if candidate.kind == "values" and not candidate.attribute.has_missing:
        return
    if not (tally := _tally(problem, candidate)):
        return
    shapes: dict[SplitShape, list[str]] = {candidate.kind: []}
    if candidate.kind == "groups":
        shapes["values"] = as_typed("splits", "multiway")
    elif candidate.kind == "threshold" and (candidate.attribute.whole_values or np.inf) <= _MOST_CODES:
        multiway = as_typed("splits", "multiway" if settings.splits == "binary" else None)
        shapes["values"] = as_typed("categorical", candidate.attribute.name) + multiway
    for shape, own in shapes.items():
        for rule in dict.fromkeys([settings.missing, *["spread"] * (None in tally)]):
            options = own + as_typed("missing", None if rule == settings.missing else rule)
            if options and (gains := _measured(problem, tally, shape, spread=rule == "spread")):
                yield Convention(" ".join(options), _figure(gains, question, settings.criterion))


def gini_index_under_cart(problem: Problem, candidate: Candidate) -> float | None:
    shape: SplitShape = "threshold" if candidate.kind == "threshold" else "groups"
    gains = _measured(problem, _tally(problem, candidate), shape, spread=False)
    return float(gains.gini.after.min()) if gains else None


def _figure(gains: Gains, question: Question, criterion: Criterion) -> float:
    """The question's figure, at the best of the ways to branch."""
    fall = gains.by(criterion)
    best = int(np.argmax(fall.fall))
    if question.quantity is GAIN_RATIO:
        return float(gains.score("gain-ratio")[best, 0])
    return float((fall.after if question.quantity in (GINI.after, ERROR.after) else fall.fall)[best, 0])


def _tally(problem: Problem, candidate: Candidate) -> _Tally:
    """Counted afresh, since the run file keeps only the branches that were tried. Empty for a large run."""
    run = problem.run
    if "data" not in run.table_names or run.source_rows > _MOST_ROWS:
        return {}
    amounts = [
        run.record.facts.get("count"),
        run.record.facts.get("weight"),
        run.record.outcome.weight_column,
    ]
    value, label, *factors = (
        exp.column(name, quoted=True).sql("duckdb")
        for name in (candidate.attribute.name, run.tree.target.name, *filter(None, amounts))
    )
    amount = " * ".join(["1::double", *factors])
    query = f"select {value}, {label}::text, sum({amount}) from ({problem.sheet.steps.query}) group by all"
    tally: _Tally = {}
    for cell, name, n in run.query(query).fetchall():
        if name not in run.tree.labels:
            return {}
        tally.setdefault(cell, np.zeros(len(run.tree.labels)))[run.tree.labels.index(name)] += n
    return tally if len(tally) <= _MOST_VALUES else {}


def _ways_to_branch(values: Sequence[Any], shape: SplitShape) -> list[list[Sequence[Any]]]:
    if shape == "values":
        return [[[each] for each in values]] if values else []
    if shape == "threshold":
        return [[values[:cut], values[cut:]] for cut in range(1, len(values))]
    sizes = range(1, len(values) // 2 + 1) if len(values) <= _MOST_VALUES_TO_PART else ()
    sides = (side for size in sizes for side in combinations(values, size))
    return [[side, [each for each in values if each not in side]] for side in sides]


def _measured(problem: Problem, tally: _Tally, shape: SplitShape, *, spread: bool) -> Gains | None:
    """The learner's figures, with a row for each way to branch. None if there is no way."""
    ways = _ways_to_branch(sorted(each for each in tally if each is not None), shape)
    if not ways:
        return None
    missing = [(MISSING, [None])] if None in tally else []
    rows = [
        (place, code, np.sum([tally[each] for each in values], axis=0))
        for place, way in enumerate(ways)
        for code, values in (*enumerate(way, 1), *missing)
    ]
    places, codes, counts = (np.array(each) for each in zip(*rows, strict=True))
    branches = Branches(places, np.zeros_like(places), codes, counts.T)
    target = replace(problem.run.tree.target, is_weighted=False)
    return measure(branches, (len(ways), 1), target, spread=spread, with_error=True)
