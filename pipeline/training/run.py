"""The order of a run's work."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sqlglot import exp

from ..count.counter import LevelCounter
from ..count.packing import Packing
from ..count.roots import Folds, count_all, keep_encoded
from ..engines.duckdb import DuckDB
from ..learn.candidates import Candidates
from ..learn.checks import check_roots
from ..learn.follow import sums_at_nodes
from ..learn.grow import grow
from ..learn.levels import Grown
from ..learn.methods.id3 import Choice
from ..learn.prune import prune
from ..learn.prune.rule import Decisions, Evidence
from ..load import load_like
from ..load.table import StoredColumn, Table
from ..messages import Message, _
from ..model.arrays import Floats
from ..model.classes import Classes
from ..model.reasons import ClassTie, Growth
from ..model.tree import Tree
from ..options import Options, Source
from ..score.evaluate import count_predictions
from ..score.findings import findings
from ..score.metrics import Confusion, cells, confusion_from_leaves, metrics
from ..score.questions import asked_about
from ..store.facts import store_columns
from ..store.insert import code_names, create_schema, insert_rows
from ..store.messages import MessageWriter
from ..store.node_sql import NodeSql
from ..store.nodes import store_nodes, store_pruning
from ..store.pruning_rows import store_pruning_rows
from ..store.reasons import growth_reasons, with_pruning
from ..store.rows import store_rows
from ..store.steps import StepWriter
from .task import Task

# Trees that grow side by side each have their own copy of the rows, with a count for each class.
_MOST_COUNTS_SIDE_BY_SIDE = 4_000_000


class Training:
    def __init__(
        self, task: Task, options: Options, local: DuckDB, progress: Callable[[Message], None]
    ) -> None:
        self._task, self._table, self._local, self._progress = task, task.table, local, progress
        self.notices, self.messages = list(task.table.notices), MessageWriter()
        sources = {"validation": options.validation, "test": options.test}
        self._held_out = {
            name: self._load_held_out(name, source, options)
            for name, source in sources.items()
            if source is not None
        }
        self._packing, self._method = Packing(task.table), task.method()
        self._steps = StepWriter(local, task.table, task.target)

    def _load_held_out(self, name: str, source: Source, options: Options) -> Table:
        columns = [
            StoredColumn(each.attribute, each.role, dict(each.reading)) for each in self._table.columns
        ]
        options = replace(options, table=None, query=None, sheet=None)
        table = load_like(
            source, columns, options, self._local, need_target=True, training_facts=self._table.facts
        )
        self.notices += [
            _("{about}: {message}", about=f"--{name}", message=notice) for notice in table.notices
        ]
        return table

    def run(self) -> dict[str, Any]:
        """Fill the run file's tables, and return the settings that were in force."""
        task, local, table, settings = self._task, self._local, self._table, self._task.settings
        create_schema(local, fractional_rows=settings.spreads)
        store_columns(local, table, self.messages)
        self._progress(_("Encoding {rows:,} rows", rows=table.row_count))
        stored_rows = store_rows(local, self._packing) if table.server_rows is None else None
        folds = Folds(self._packing, task.folds) if task.folds else None

        grown, *fold_trees = self._grow_forest(stored_rows, folds)
        check_roots([each.tree.n[0] for each in (grown, *fold_trees)], table.row_count)
        self._steps.finish()
        tree, decisions = self._prune(grown)
        self._progress(_("Measuring accuracy"))
        confusions = self._judge_all(tree, fold_trees, folds)

        self._progress(_("Writing {nodes:,} nodes", nodes=len(tree)))
        positive = _rarest_class(tree) if task.positive is None else task.positive
        node_sql = NodeSql(tree, table)
        store_nodes(local, tree, table, node_sql, positive, self._reasons(grown, decisions))
        store_pruning(local, decisions)
        store_pruning_rows(local, tree, decisions, table, self._held_out.get("validation"))
        insert_rows(local, "findings", findings(tree, positive))
        for name, rows_of in (("confusion", cells), ("metrics", metrics)):
            rows = ({"evaluated_on": on, **row} for on in confusions for row in rows_of(tree, confusions[on]))
            insert_rows(local, name, rows)
        return {
            "rows": table.row_count,
            "target": table.target.name,
            "positive": tree.labels[positive],
            "positive_given": task.target.favoured is not None,
            **{
                name: value for name, value in vars(settings).items() if name not in ("preferred", "is_large")
            },
            "prefer": [tree.attributes[attribute].name for attribute in settings.preferred],
            "cv": task.folds,
            "dialect": table.engine.dialect,
            "weight_column": node_sql.weight_column if settings.spreads else None,
        }

    def _grow_forest(self, stored_rows: exp.Expr | None, folds: Folds | None) -> Iterator[Grown]:
        """The tree of all rows, and then the tree without each fold."""
        target, spread = self._task.target, self._task.settings.spreads
        held_out = [None, *range(self._task.folds)]
        at_once = max(_MOST_COUNTS_SIDE_BY_SIDE // (self._table.row_count * target.width), 1)
        for start in range(0, len(held_out), at_once):
            if folds:
                counter = folds.count_without(target, held_out[start : start + at_once], spread=spread)
            else:
                rows = stored_rows or keep_encoded(self._packing)
                counter = count_all(self._packing, target, rows, spread=spread)
            yield from self._grow(counter, is_stored=start == 0)

    def _grow(self, counter: LevelCounter, *, is_stored: bool) -> list[Grown]:
        def observe(candidates: Candidates, choice: Choice) -> None:
            nodes = candidates.nodes
            self._progress(
                _(
                    "Growing: depth {depth}, {nodes:,} open nodes, {rows:,.0f} rows",
                    depth=nodes.depth,
                    nodes=len(nodes.tree),
                    rows=self._task.target.rows(nodes.sums).sum(),
                )
            )
            if is_stored:
                self._steps.add(candidates, choice)

        with counter:
            return grow(counter, self._task.method(), observe)

    def _prune(self, grown: Grown) -> tuple[Tree, dict[str, Decisions]]:
        rules = [
            rule for rule in (*self._method.always_prunes_by, self._task.settings.prune) if rule != "none"
        ]
        return prune(grown.tree, rules, Evidence(grown.bits, self._validation_sums))

    def _validation_sums(self, tree: Tree) -> Floats:
        """Validation rows may have values and classes that training lacked."""
        table, spread = self._held_out["validation"], self._task.settings.spreads
        packing, target = Packing(table), Classes(table.target.attribute)
        with count_all(
            packing, target, keep_encoded(packing), spread=spread, purpose="validation "
        ) as counter:
            return sums_at_nodes(tree, counter, [len(column.values) + 1 for column in table.features])

    def _reasons(self, grown: Grown, decisions: dict[str, Decisions]) -> dict[str, Any]:
        as_grown = growth_reasons(grown, self._method, self._steps.ties, self.messages)
        return {
            "growth": code_names(Growth, grown.growth),
            "growth_reason": as_grown,
            "reason": with_pruning(as_grown, decisions, self.messages),
            "class_tie": code_names(ClassTie, grown.class_tie),
        }

    def _judge_all(self, tree: Tree, fold_trees: list[Grown], folds: Folds | None) -> dict[str, Confusion]:
        table = self._table
        is_divided = _blends(tree, table)
        confusions = {
            "training": _judge(tree, table, "training") if is_divided else confusion_from_leaves(tree)
        }
        if folds:
            confusions["cv"] = confusion = Counter[tuple[str, str]]()
            for number, grown in enumerate(fold_trees):
                confusion.update(
                    _judge(self._prune(grown)[0], table, f"fold {number}", folds.held_out(number))
                )
        return confusions | {name: _judge(tree, held_out, name) for name, held_out in self._held_out.items()}


def _judge(tree: Tree, table: Table, name: str, rows: exp.Select | None = None) -> Confusion:
    """On a table's rows, or some of them."""
    if not _blends(tree, table):
        tree = replace(tree, missing="branch")
    return count_predictions(table.engine, f"score {name} rows", tree, rows or table.select_values())


def _blends(tree: Tree, table: Table) -> bool:
    """Whether a row of the table may be divided among branches, which takes much longer to score."""
    incomplete = {column.name for column in table.features if column.missing}
    return tree.missing == "spread" and not incomplete.isdisjoint(asked_about(tree))


def _rarest_class(tree: Tree) -> int:
    """Of equally rare classes the last, so that yes, 是, true and 1 come before their opposites."""
    return len(tree.labels) - 1 - int(np.argmin(tree.counts[0, ::-1]))
