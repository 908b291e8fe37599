"""A finished run, judged on later rows: `gaintree evaluate`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from ..errors import InputError
from ..load import load_like, source_name
from ..messages import Message, _
from ..model.arrays import Floats
from ..model.target import Target
from ..model.tree import Tree
from ..options import Options, Source
from ..store.run_file import RunFile
from .evaluate import judge, reaching_nodes
from .findings import in_a_past_period
from .intervals import interval
from .metrics import metrics
from .rows import needed_columns, scratch_engine

Verdict = Literal["holds", "faded", "gone", "unclear"]

# The share of its expected lead over the average that a finding needs to hold, and to count as only faded.
_HOLDS, _FADED = 0.75, 0.1
# If a segment should get this many rows, chance leaves it empty less than 1 time in 20.
_FEWEST_ROWS_TO_MISS = 3
_ROWS_IN_AN_EMPTY_LEAF = 0.5


class RecheckedFinding(NamedTuple):
    """A rate is the positive class's share, or a mean. `n` is a weight where rows have weights."""

    rank: int
    node: int
    segment: str
    past_period: bool
    n_then: float
    n_now: float
    rows_then: float
    rows_now: float
    share_then: float
    share_now: float
    rate_then: float
    rate_now: float | None = None
    rate_low: float | None = None
    rate_high: float | None = None
    verdict: Verdict | None = None


class RecheckedMetric(NamedTuple):
    metric: str
    label: str | None
    then: float | None
    now: float


@dataclass(frozen=True)
class Recheck:
    source: str
    rows: float
    rate_then: float
    rate_now: float | None  # None if the rows have no labels
    psi: float
    psi_by_chance: float  # what rows just like the training rows would give
    findings: list[RecheckedFinding]
    then_on: str  # the `evaluated_on` of the earlier metrics
    metrics: list[RecheckedMetric]
    notices: tuple[Message, ...]


def recheck(run: RunFile, source: Source, options: Options, then_on: str) -> Recheck:
    tree = run.tree
    with scratch_engine(options) as local:
        # Divided rows are followed by counting, which takes every attribute.
        columns = run.columns if tree.missing == "spread" else needed_columns(tree, run.columns)
        table = load_like(
            source,
            columns,
            options,
            local,
            need_target=True,
            may_lack_labels=True,
            training_facts=run.settings,
        )
        if tree.target.is_weighted and table.with_role("weight") is None:
            raise InputError(
                _(
                    "The run's rates are weighted by {name!q}, which {source} lacks, "
                    "so they can't be compared. Add that column.",
                    name=run.settings["weight"],
                    source=source_name(source, options),
                )
            )
        judged = judge(tree, table, "evaluate")
        target, sums = judged.target, reaching_nodes(tree, table, judged)
    is_labelled = "unlabelled" not in table.facts
    query = "select metric, label, value from metrics where evaluated_on = ?"
    then = {(row["metric"], row["label"]): row["value"] for row in run.records(query, [then_on])}
    found = run.records("select rank, node, segment from findings order by rank")
    psi, psi_by_chance = _shift(tree, target, sums)
    return Recheck(
        source=source_name(source, options),
        rows=_plain(target.rows(sums)[0]),
        rate_then=float(tree.target.rate(tree.sums)[0]),
        rate_now=float(target.rate(sums)[0]) if is_labelled else None,
        psi=psi,
        psi_by_chance=psi_by_chance,
        findings=list(_findings(tree, found, target, sums, is_labelled)),
        then_on=then_on,
        metrics=[
            RecheckedMetric(name, label, then.get((name, label)), float(value))
            for name, value, label in (metrics(judged, tree) if is_labelled else ())
        ],
        notices=table.notices,
    )


def _plain(n: float) -> float:
    """A whole number of rows has no decimal point in CSV or JSON."""
    return round(n) if abs(n - round(n)) < 1e-9 * n or not n else float(n)


def _findings(
    tree: Tree, found: list[dict[str, Any]], target: Target, sums: Floats, is_labelled: bool
) -> Iterator[RecheckedFinding]:
    then, now, n = tree.target.rate(tree.sums), target.rate(sums), target.weight(sums)
    is_past, rows, rows_that_tell = in_a_past_period(tree), target.rows(sums), target.effective_rows(sums)[0]
    for row in found:
        node = row["node"]
        finding = RecheckedFinding(
            **row,
            past_period=bool(is_past[node]),
            n_then=_plain(tree.n[node]),
            n_now=_plain(n[node]),
            rows_then=_plain(tree.rows[node]),
            rows_now=_plain(rows[node]),
            share_then=float(tree.n[node] / tree.n[0]),
            share_now=float(n[node] / n[0]),
            rate_then=float(then[node]),
        )
        if is_labelled and not n[node]:
            is_missed = finding.share_then * rows_that_tell >= _FEWEST_ROWS_TO_MISS
            finding = finding._replace(verdict="gone" if is_missed else "unclear")
        elif is_labelled:
            low, high = (float(end[0]) for end in interval(target, sums[:, [node]]))
            due = _lead_due(target, then[node], then[0], now[0])
            finding = finding._replace(
                rate_now=float(now[node]),
                rate_low=low if np.isfinite(low) else None,
                rate_high=high if np.isfinite(high) else None,
                verdict=_verdict(due, np.array([low, now[node], high]) - now[0]),
            )
        yield finding


def _lead_due(target: Target, rate: float, average: float, average_now: float) -> float:
    """The lead over today's average of a segment that stands out as much as it did.

    For a share, it is the smaller of two leads: at the same lift, and at the same odds ratio.
    """
    if not target.has_classes:
        return rate - average
    same_lift = rate * average_now / average
    others = (1 - rate) * (1 - average_now) / (1 - average)
    return min(same_lift, same_lift / (same_lift + others) if same_lift else 0) - average_now


def _verdict(due: float, leads: Floats) -> Verdict:
    """`leads` are how far the rate and its interval's ends lie above average. `due` is from `_lead_due`."""
    if not due:  # all the rows are of one class
        return "unclear"
    least, kept, most = np.sort(leads / due)
    stands_out, may_be_as_strong = least > 0 and kept >= _FADED, most >= _HOLDS
    if stands_out:
        return "holds" if may_be_as_strong else "faded"
    return "unclear" if may_be_as_strong else "gone"


def _shift(tree: Tree, target: Target, sums: Floats) -> tuple[float, float]:
    """PSI = Σ (now − then) × ln(now / then) over the leaves' shares, and its mean where nothing has changed.

    The rows that stop at a split, having a value that training lacked, are one more leaf.
    """
    is_leaf, n = tree.is_leaf & (tree.n > 0), target.weight(sums)
    shares = np.array([tree.n[is_leaf] / tree.n[0], n[is_leaf] / n[0]])
    shares = np.column_stack([shares, np.round(1 - shares.sum(axis=1), 9)])
    rows = np.array([[tree.target.effective_rows(tree.sums)[0]], [target.effective_rows(sums)[0]]])
    shares = shares[:, (shares > 0).any(axis=0)]
    # An empty leaf would make PSI infinite.
    then, now = np.where(shares > 0, shares, np.minimum(_ROWS_IN_AN_EMPTY_LEAF / rows, shares.max(axis=0)))
    return float(((now - then) * np.log(now / then)).sum()), float((len(now) - 1) * (1 / rows).sum())
