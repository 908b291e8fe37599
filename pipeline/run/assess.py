"""How good a fitted tree is: its scores on each set of labelled rows, its findings, and doubts about them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from sqlglot import exp

from ..base.messages import Message
from ..learn.prune.max_leaves import Subtrees
from ..load.table import Table
from ..model.segment import Segment
from ..model.tree import Tree
from ..score.findings import Counted, Found, NodeFindings, finding_row
from ..score.giveaways import giveaway_notice, giveaways
from ..score.judge import blends, design_effects_of_rates, judge, judge_training, pooled
from ..score.sizes import MOST_LEAVES, Trial, sizes
from ..store.findings import segment_rows
from ..store.node_sql import NodeSql
from .entities import shared_entity_notices
from .fit import Fit, Learned
from .search import searched_findings
from .validation_and_test import review_files


class Assessment(NamedTuple):
    scores: "Scores | None"  # None for a comparison
    segments: list[Segment]  # those of the `findings` table
    tables: dict[str, list[dict[str, Any]]]  # the rows of the findings or of the comparison, by table
    node_sql: NodeSql
    held_out_on: str | None  # the rows that the findings were checked on
    design_effect: float | None
    given_away_by: list[str]
    facts: dict[str, str]
    notices: list[Message]  # the dataset's too


def assess(fit: Fit) -> Assessment:
    dataset, tree, settings, scores = fit.dataset, fit.tree, fit.settings, Scores(fit)
    table, node_sql = dataset.table, NodeSql(tree, dataset.table)
    # A finding holds whole rows, so it leaves out those that `spread` divides on the way to its node.
    whole, whole_sql = tree, node_sql
    if settings.spreads:
        whole = replace(tree, missing="branch", sums=scores.judgements["training"].sums_at_nodes(tree))
        whole_sql = NodeSql(whole, table)
    effects = design_effects_of_rates(whole, table)

    @cache
    def counted(on: str, own: Tree) -> Counted:
        """A held-out file's rows at the nodes of the run's tree, or of a searched segment's."""
        judged = (
            scores.judgements[on] if own is whole else judge(own, dataset.held_out[on], f"check on {on} rows")
        )
        return Counted(judged.target, judged.sums_at_nodes(own))

    def among_nodes(held_out: Counted | None) -> tuple[list[Found], list[Found]]:
        return (
            nodes.best(settings.rank, settings.segments, held_out),
            nodes.best(settings.rank, None, held_out, is_low=True),
        )

    if settings.max_conditions:
        high, low = searched_findings(dataset, settings, tree)
    else:
        nodes = NodeFindings(whole, effects)
        high, low = among_nodes(None)
    review = review_files(tree, table, [each.segment for each in (*high, *low)], counted)

    # Only rows that had no part in making the tree can check its findings.
    untouched = ("test",) if settings.is_guided_by_validation else ("test", "validation")
    held_out_on = next((on for on in untouched if on in review.usable), None)
    if held_out_on and not settings.max_conditions:
        high, low = among_nodes(counted(held_out_on, whole))

    tables: dict[str, list[dict[str, Any]]] = {"findings": [], "low_findings": [], "stored_segments": []}
    for name, found in (("findings", high), ("low_findings", low)):
        for rank, each in enumerate(found, 1):
            is_checked = held_out_on and each.segment not in review.usable[held_out_on]
            held_out = counted(held_out_on, each.segment.tree) if is_checked else None
            tables[name].append(finding_row(rank, each, whole_sql, held_out))
            if each.segment.tree is not whole:
                tables["stored_segments"] += segment_rows(each.segment, rank, is_low=found is low)

    given_away_by, target = giveaways(tree, fit.steps.root_gains), dataset.target
    return Assessment(
        scores=scores,
        segments=[
            Segment(tree, each.segment.end) if each.segment.tree is whole else each.segment for each in high
        ],
        tables=tables,
        node_sql=node_sql,
        held_out_on=held_out_on,
        design_effect=float(effects.of_rate[0]) if table.entity else None,
        given_away_by=given_away_by,
        facts=review.facts,
        notices=[
            *table.held_out_notices,
            *target.notices(),
            *review.notices,
            *shared_entity_notices(table),
            *(giveaway_notice(tree, name) for name in given_away_by),
            *dataset.notices,
        ],
    )


class _Test(NamedTuple):
    """A tree, and the rows to score it on."""

    learned: Learned
    table: Table
    step: str
    rows: exp.Select | None = None


class Scores:
    """A fit's judgements, keyed by `evaluated_on`: training, cv, validation or test."""

    def __init__(self, fit: Fit) -> None:
        self._fit, dataset = fit, fit.dataset
        self._tests = {"training": [_Test(fit.whole, dataset.table, "score training rows")]}
        if fit.folds:
            self._tests["cv"] = [
                _Test(own, dataset.table, f"score fold {fold} rows", fit.folds.held_out(fold))
                for fold, own in enumerate(fit.without_each_fold)
            ]
        for name, table in dataset.held_out.items():
            self._tests[name] = [_Test(fit.whole, table, f"score {name} rows")]
        on_training = judge_training(
            fit.tree, dataset.packing, dataset.rows.for_counting if dataset.rows else None
        )
        self._parts = {"training": [on_training]} | {
            on: [judge(test.learned.tree, test.table, test.step, test.rows) for test in tests]
            for on, tests in self._tests.items()
            if on != "training"
        }
        self.judgements = {on: pooled(parts) for on, parts in self._parts.items()}

    def tables(self) -> dict[str, list[dict[str, Any]]]:
        judged = self.judgements.items()
        return {
            "confusion": [{"evaluated_on": on, **cell} for on, own in judged for cell in own.confusion()],
            "metrics": [
                {"evaluated_on": on, **each._asdict()}
                for on, own in judged
                for each in own.metrics(self._fit.whole.tree)
            ],
            "cumulative_gains": [
                {"evaluated_on": on, **point} for on, own in judged for point in own.cumulative_gains()
            ],
            "sizes": list(self._sizes()),
        }

    def _sizes(self) -> Iterator[dict[str, Any]]:
        """Rows of `sizes`. It skips tables with spread rows, whose answers don't follow from nodes' sums."""

        def subtrees_of(learned: Learned) -> Subtrees:
            return Subtrees(
                learned.unlimited, MOST_LEAVES, self._fit.settings.criterion, learned.grown.is_planned
            )

        subtrees = subtrees_of(self._fit.whole)
        for on, tests in self._tests.items():
            if any(blends(test.learned.unlimited, test.table) for test in tests):
                continue
            trials = []
            for test, judged in zip(tests, self._parts[on], strict=True):
                tree = test.learned.unlimited
                if on != "training" and tree is not test.learned.tree:
                    judged = judge(tree, test.table, f"{test.step} at each size", test.rows)
                sums = tree.sums if on == "training" else judged.sums_at_nodes(tree)
                own = subtrees if test.learned is self._fit.whole else subtrees_of(test.learned)
                trials.append(Trial(tree, own, judged.target, sums))
            yield from (
                {"evaluated_on": on, **row}
                for row in sizes(subtrees, self._fit.whole.unlimited.leaf_count, trials)
            )
