"""A finished run, judged on later rows: `gaintree evaluate`."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from sqlglot import exp

from ..base.errors import InputError
from ..base.messages import Message, _
from ..base.sql_builder import relation
from ..load import load_like, source_name
from ..load.like.entity import with_key_of_training
from ..load.like.group import dividing_column, name_of_own_group
from ..load.roles.amounts import sizes
from ..load.table import Table
from ..model.arrays import Floats
from ..model.design_effects import DesignEffects
from ..model.judgement import Judgement
from ..model.numbers import Numbers
from ..model.predicates import double_sql, value_sql
from ..model.segment import Segment, StoredFinding
from ..model.target import Target
from ..model.tree import Tree
from ..options import Options, Source
from ..store.run_file import RunFile
from .findings import Counted
from .intervals import interval
from .judge import design_effects_of_rates, judge, reaching_nodes
from .mismatch import Mismatch, column_mismatches, doubts, label_mismatch
from .questions import asked_about
from .rows import blank_shares, columns_of, needed_columns, scratch_engine

Verdict = Literal["holds", "faded", "gone", "reversed", "unclear"]
# Why a verdict is unclear, or with `mismatch` why there is none. Programs are told of a reversed segment as
# `gone`, with the reason `reversed`.
Reason = Literal["few_rows", "no_labels", "one_class", "mismatch", "reversed"]

# The share of its expected difference from the average that a finding must keep to hold, or to be only faded.
_HOLDS, _FADED = 0.75, 0.1
# A segment that is expected to get this many rows stays empty by chance less than 1 time in 20.
_FEWEST_ROWS_TO_MISS = 3
_ROWS_IN_AN_EMPTY_LEAF = 0.5


class EvaluatedFinding(NamedTuple):
    """A rate is the positive class's share, or a mean. `n` is a weight where rows have weights."""

    rank: int
    node: int | None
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
    reason: Reason | None = None
    labelled_now: float = 0  # how many of `rows_now` have a label, and so count towards `rate_now`
    entities_now: int | None = None  # None without an entity, or if the new rows lack its key


class EvaluatedMetric(NamedTuple):
    metric: str
    label: str | None
    then: float | None
    now: float


@dataclass(frozen=True)
class EvaluationFigures:
    source: str
    rows: float
    rate_then: float
    rate_now: float | None  # None if the rows have no labels, or if the positive class may be respelled
    psi: float
    psi_by_chance: float  # the PSI expected if the rows came from training's population
    findings: list[EvaluatedFinding]
    low_findings: list[EvaluatedFinding]
    then_on: str  # the `evaluated_on` of the earlier metrics
    metrics: list[EvaluatedMetric]
    labelled_rows: float
    mismatches: list[Mismatch]
    slight_mismatches: list[Mismatch]  # those in too few rows to change any figure
    group: Message | None  # the run's group, if it is a run of `batch --by`
    other_groups_rows: int | None  # how many were left out; None if the source lacks the --by column
    absent_key: str | None  # the entity's column, if the source lacks it
    notices: tuple[Message, ...]


class _Counted(NamedTuple):
    """Some of the new rows: their sums at each node."""

    target: Target
    sums: Floats  # with the parts of the rows that `spread` divides
    in_findings: Floats  # of the rows that a finding at the node would hold
    effects: DesignEffects


def evaluate_run(run: RunFile, source: Source, options: Options, then_on: str) -> EvaluationFigures:
    tree, columns, entity = run.tree, columns_of(run), run.settings.get("entity")
    segments = [each.where for each in (*run.findings, *run.low_findings)]
    with scratch_engine(options) as local:
        # Divided rows are followed by counting, which takes every attribute.
        columns = (
            columns if tree.missing == "spread" else needed_columns(asked_about(tree, segments), columns)
        )
        table = load_like(
            source,
            columns,
            options,
            local,
            need_target=True,
            may_lack_labels=True,
            training_facts=run.facts,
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
        key = next((each.attribute for each in columns if each.attribute.name == entity), None)
        table = with_key_of_training(table, key) if key else table
        labelled_table = _labelled(table)
        # A segment that --max-conditions searched for has a tree of its own.
        trees = dict.fromkeys([tree, *(each.tree for each in segments)])
        judgements = {own: judge(own, labelled_table, "evaluate") for own in trees}
        all_rows = labelled_rows = {own: _count(run, own, labelled_table, judgements[own]) for own in trees}
        if table.filters:
            alike = _with_one_label(table, tree.target)
            all_rows = {own: _count(run, own, alike, judge(own, alike, "evaluate")) for own in trees}
        labels = _label_mismatch(tree, labelled_table)
        mismatches = list(column_mismatches(tree, segments, table, blank_shares(run)))
    judged, everyone, labelled = judgements[tree], all_rows[tree], labelled_rows[tree]
    doubted = doubts(mismatches, segments, lambda own: Counted(all_rows[own].target, all_rows[own].sums))
    has_labels, lost_classes = "unlabelled" not in table.facts, labels.lost if labels else ()
    has_rates = has_labels and run.settings["positive"] not in lost_classes

    def evaluated(stored: StoredFinding) -> EvaluatedFinding:
        everyone, labelled = all_rows[stored.where.tree], labelled_rows[stored.where.tree]
        finding = _without_labels(stored, everyone, labelled if has_labels else None)
        if stored.where in doubted.segments or has_rates != has_labels:
            return finding._replace(reason="mismatch")
        return _with_verdict(finding, stored.where, everyone, labelled) if has_rates else finding

    query = "select metric, label, value from metrics where evaluated_on = ?"
    then = {(row["metric"], row["label"]): row["value"] for row in run.records(query, [then_on])}
    psi, psi_by_chance = _psi(tree, everyone.target, everyone.sums)
    divider, others = dividing_column(columns), table.facts.get("other_groups_rows")
    return EvaluationFigures(
        source=source_name(source, options),
        rows=_plain(everyone.target.rows(everyone.sums)[0]),
        rate_then=float(tree.target.rate(tree.sums)[0]),
        rate_now=float(labelled.target.rate(labelled.sums)[0]) if has_rates else None,
        psi=psi,
        psi_by_chance=psi_by_chance * everyone.effects.of_shares,
        findings=[*map(evaluated, run.findings)],
        low_findings=[*map(evaluated, run.low_findings)],
        then_on=then_on,
        metrics=[
            EvaluatedMetric(name, label, then.get((name, label)), float(value))
            for name, value, label in (judged.metrics(tree) if has_labels and not lost_classes else ())
        ],
        labelled_rows=_plain(labelled.target.rows(labelled.sums)[0]) if has_labels else 0,
        mismatches=[*filter(None, [labels]), *doubted.mismatches],
        slight_mismatches=[each for each in mismatches if each not in doubted.mismatches],
        group=name_of_own_group(divider) if divider else None,
        other_groups_rows=None if others is None else int(others),
        absent_key=entity if table.entity is None else None,
        notices=table.notices,
    )


def _count(run: RunFile, tree: Tree, table: Table, judged: Judgement) -> _Counted:
    target, sums = judged.target, reaching_nodes(tree, table, judged)
    in_findings = sums if "findings_hold_parts_of_rows" in run.facts else judged.sums_at_nodes(tree)
    effects = design_effects_of_rates(tree, table)
    if table.entity is None and (in_training := run.record.outcome.design_effect):
        # Without the key, training's design effect is used. The effective size is never under one row.
        own = np.clip(target.effective_rows(in_findings), 1, max(in_training, 1))
        effects = DesignEffects(own, own, own, float(own[0]))
    return _Counted(target, sums, in_findings, effects)


def _labelled(table: Table) -> Table:
    if not table.filters:
        return table
    rows, count = exp.select("*").from_(relation(table.rows)).where(*table.filters), table.with_role("count")
    row_count, cases = sizes(table.engine, rows, count.value if count else exp.convert(1))
    return replace(table, rows=rows, row_count=row_count, counted_cases=cases if count else None)


def _with_one_label(table: Table, trained: Target) -> Table:
    """The table with the same label in every row, so that the rows which have none can be counted too."""
    if isinstance(trained, Numbers):
        target = replace(table.target, value=double_sql(trained.centre))
    else:
        label = value_sql(trained.attribute, trained.attribute.values[0])
        target = replace(table.target, value=label, cell=exp.cast(exp.convert(""), "text"), codes={"": 1})
    return replace(table, columns=tuple(target if each is table.target else each for each in table.columns))


def _label_mismatch(tree: Tree, table: Table) -> Mismatch | None:
    if not tree.target.has_classes:
        return None
    return label_mismatch(table, tree.target.attribute, dict(enumerate(tree.counts[0].tolist(), 1)))


def _plain(n: float) -> float:
    """A whole number of rows has no decimal point in CSV or JSON."""
    return round(n) if abs(n - round(n)) < 1e-9 * n or not n else float(n)


def _without_labels(stored: StoredFinding, everyone: _Counted, labelled: _Counted | None) -> EvaluatedFinding:
    """The finding, with all that can be said of it without the new labels."""
    node, n, entities = (
        stored.where.end,
        everyone.target.weight(everyone.in_findings),
        everyone.effects.entities,
    )
    return EvaluatedFinding(
        rank=stored.rank,
        node=stored.node,
        segment=stored.segment,
        past_period=stored.where.is_past,
        n_then=_plain(stored.n),
        n_now=_plain(n[node]),
        rows_then=_plain(stored.rows),
        rows_now=_plain(everyone.target.rows(everyone.in_findings)[node]),
        share_then=stored.share,
        share_now=float(n[node] / n[0]),
        rate_then=stored.rate,
        labelled_now=_plain(labelled.target.rows(labelled.in_findings)[node]) if labelled else 0,
        entities_now=None if entities is None else round(entities[node]),
    )


def _with_verdict(
    finding: EvaluatedFinding, segment: Segment, everyone: _Counted, labelled: _Counted
) -> EvaluatedFinding:
    if not finding.n_now:
        rows = everyone.target.effective_rows(everyone.sums)[0] / everyone.effects.of_shares
        if finding.share_then * rows >= _FEWEST_ROWS_TO_MISS:
            return finding._replace(verdict="gone")
        return finding._replace(verdict="unclear", reason="few_rows")
    if not finding.labelled_now:
        return finding._replace(verdict="unclear", reason="no_labels")
    target, sums, (tree, node) = labelled.target, labelled.in_findings, segment

    def ends(design_effects: Floats) -> tuple[float, float]:
        low, high = interval(target, sums[:, [node]], sums[:, :1], design_effect=design_effects[node])
        return float(low[0]), float(high[0])

    rate, average = (float(each) for each in target.rate(sums)[[node, 0]])
    low, high = ends(labelled.effects.of_rate)
    finding = finding._replace(
        rate_now=rate,
        rate_low=low if np.isfinite(low) else None,
        rate_high=high if np.isfinite(high) else None,
    )
    expected = target.expected_difference(finding.rate_then, tree.target.rate(tree.sums)[0], average)
    if not expected or target.is_pure(sums)[0]:
        return finding._replace(verdict="unclear", reason="one_class")
    verdict = _verdict(expected, np.array([rate, *ends(labelled.effects.of_difference)]) - average)
    return finding._replace(verdict=verdict, reason="few_rows" if verdict == "unclear" else None)


def _verdict(expected: float, differences: Floats) -> Verdict:
    """`differences` are how far the new rate and the two ends of its interval lie from the new average."""
    least, kept, most = np.sort(differences / expected)
    stands_out, may_be_as_strong = least > 0 and kept >= _FADED, most >= _HOLDS
    if stands_out:
        return "holds" if may_be_as_strong else "faded"
    if most < 0 and kept <= -_FADED:
        return "reversed"
    return "unclear" if may_be_as_strong else "gone"


def _psi(tree: Tree, target: Target, sums: Floats) -> tuple[float, float]:
    """PSI = Σ (now − then) × ln(now / then) over the leaves' shares, and its expected value under no change.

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
