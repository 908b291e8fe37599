"""One run, from a loaded table to a filled run file: count, learn, prune, judge and store."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from sqlglot import exp

from .count.counter import LevelCounter
from .count.layout import Layout
from .count.roots import Folds, count_all, keep_encoded
from .engines.duckdb import DuckDB
from .errors import InputError, UnknownClassError
from .learn.checks import check_roots
from .learn.follow import counts_at_nodes
from .learn.grow import Grower, Grown
from .learn.prune import Decisions, prune
from .learn.rules import TEXTBOOK_ROWS, rules_for
from .learn.search import Search
from .load import load_like
from .load.table import StoredColumn, Table
from .messages import _
from .names import fold, match_column
from .options import Options, Source
from .score.evaluate import count_predictions
from .score.findings import findings
from .score.metrics import Confusion, cells, confusion_from_leaves, metrics
from .score.questions import asked_about
from .store.facts import store_columns
from .store.insert import create_schema, insert_rows
from .store.node_sql import NodeSql
from .store.nodes import store_nodes, store_pruning
from .store.reasons import node_reasons
from .store.rows import store_rows
from .store.steps import StepWriter
from .text import Phrase
from .tree import Floats, Ints, Tree

_DEFAULT_FOLDS = 5
_MOST_ROWS_FOR_DEFAULT_FOLDS = 100_000
# Trees that grow side by side each have their own copy of the rows, with a count for each class.
_MOST_COUNTS_SIDE_BY_SIDE = 4_000_000


class Training:
    """Making one checks the options against the table, so that a mistake shows before any long work.

    `shared_class` is the positive class of a batch. The table may have no row of it.
    """

    def __init__(
        self,
        table: Table,
        options: Options,
        local: DuckDB,
        progress: Callable[[Phrase], None],
        shared_class: str | None = None,
    ) -> None:
        self._positive = None
        if shared_class is not None:
            table, self._positive = _with_class(table, shared_class)
        elif options.positive is not None:
            self._positive = _named_class(table, str(options.positive))
        self._table, self._local, self._progress = table, local, progress
        self.notices = list(table.notices)
        favoured = None if options.positive is None else self._positive
        self._rules = rules_for(options, table.row_count, _preferred(table, options), favoured)
        self._fold_count = _fold_count(table, options)
        sources = {"validation": options.validation, "test": options.test}
        self._held_out = {
            name: self._load_held_out(name, source, options)
            for name, source in sources.items()
            if source is not None
        }
        self._layout = Layout(table)
        self._grower = Grower(
            [column.attribute for column in table.features], table.target.attribute, self._rules
        )
        self._steps = StepWriter(local, table)

    def _load_held_out(self, name: str, source: Source, options: Options) -> Table:
        columns = [
            StoredColumn(column.attribute, column.role, dict(column.reading))
            for column in self._table.columns
        ]
        options = replace(options, table=None, query=None, sheet=None)
        table = load_like(
            source, columns, options, self._local, need_target=True, training_facts=self._table.facts
        )
        self.notices += [_("{about}: {message}", about="--" + name, message=each) for each in table.notices]
        return table

    def run(self) -> dict[str, Any]:
        """Fill the run file's tables, and return the settings that were in force."""
        local, table, rules = self._local, self._table, self._rules
        create_schema(local, fractional_rows=rules.spreads)
        store_columns(local, table)
        self._progress(Phrase(f"Encoding {table.row_count:,} rows", f"正在编码 {table.row_count:,} 行"))
        stored_rows = store_rows(local, self._layout) if table.server_rows is None else None
        folds = Folds(self._layout, self._fold_count) if self._fold_count else None

        grown, *fold_trees = self._grow_forest(stored_rows, folds)
        check_roots([each.tree.n[0] for each in (grown, *fold_trees)], table.row_count)
        self._steps.finish()
        tree, decisions = self._prune(grown)
        self._progress(Phrase("Measuring accuracy", "正在评估精度"))
        is_divided = _blends(tree, table)
        confusions = {
            "training": self._judge(tree, table, "training") if is_divided else confusion_from_leaves(tree)
        }
        if folds:
            confusions["cv"] = self._cross_validate(fold_trees, folds)
        confusions |= {name: self._judge(tree, held_out, name) for name, held_out in self._held_out.items()}

        self._progress(Phrase(f"Writing {len(tree):,} nodes", f"正在写入 {len(tree):,} 个结点"))
        positive = _rarest_class(tree) if self._positive is None else self._positive
        node_sql = NodeSql(tree, table)
        store_nodes(local, tree, node_reasons(grown, rules, self._steps.ties, decisions), node_sql, positive)
        store_pruning(local, decisions)
        insert_rows(local, "findings", findings(tree, positive))
        for name, rows_of in (("confusion", cells), ("metrics", metrics)):
            insert_rows(
                local,
                name,
                [(on, *row) for on, matrix in confusions.items() for row in rows_of(tree, matrix)],
            )
        return {
            "rows": table.row_count,
            "target": table.target.name,
            "positive": tree.labels[positive],
            "positive_given": rules.favoured_class is not None,
            **{name: getattr(rules, name) for name in ("method", "criterion", "missing", "prune")},
            **{name: getattr(rules, name) for name in ("max_depth", "min_split", "min_gain")},
            "prefer": [tree.attributes[attribute].name for attribute in rules.preferred],
            "cv": self._fold_count,
            "dialect": table.engine.dialect,
            "weight_column": node_sql.weight_column if rules.spreads else None,
        }

    def _grow_forest(self, stored_rows: exp.Expr | None, folds: Folds | None) -> Iterator[Grown]:
        """The tree of all rows, and then the tree without each fold."""
        held_out = [None, *range(self._fold_count)]
        at_once = max(_MOST_COUNTS_SIDE_BY_SIDE // (self._table.row_count * self._layout.classes), 1)
        for start in range(0, len(held_out), at_once):
            if folds:
                counter = folds.count_without(held_out[start : start + at_once], spread=self._rules.spreads)
            else:
                rows = stored_rows or keep_encoded(self._layout)
                counter = count_all(self._layout, rows, spread=self._rules.spreads)
            yield from self._grow(counter, is_stored=start == 0)

    def _grow(self, counter: LevelCounter, *, is_stored: bool) -> list[Grown]:
        def observe(search: Search, node_numbers: Ints) -> None:
            depth, nodes, rows = search.nodes.depth, len(search.n), round(search.n.sum())
            self._progress(
                Phrase(
                    f"Growing: depth {depth}, {nodes:,} open nodes, {rows:,} rows",
                    f"正在生长：第 {depth} 层，{nodes:,} 个待划分结点，{rows:,} 行",
                )
            )
            if is_stored:
                self._steps.add(search, node_numbers)

        with counter:
            return self._grower.grow(counter, observe)

    def _prune(self, grown: Grown) -> tuple[Tree, list[Decisions]]:
        return prune(grown, self._rules, self._validation_counts)

    def _validation_counts(self, tree: Tree) -> Floats:
        layout = Layout(self._held_out["validation"])
        with count_all(
            layout, keep_encoded(layout), spread=self._rules.spreads, purpose="validation "
        ) as counter:
            return counts_at_nodes(tree, counter)

    def _cross_validate(self, fold_trees: list[Grown], folds: Folds) -> Confusion:
        confusion: Counter[tuple[str, str]] = Counter()
        for number, grown in enumerate(fold_trees):
            tree = self._prune(grown)[0]
            confusion.update(self._judge(tree, self._table, f"fold {number}", folds.held_out(number)))
        return confusion

    def _judge(self, tree: Tree, table: Table, name: str, rows: exp.Select | None = None) -> Confusion:
        """On a table's rows, or some of them."""
        if not _blends(tree, table):
            tree = replace(tree, missing="branch")
        return count_predictions(table.engine, f"score {name} rows", tree, rows or table.select_values())


def _blends(tree: Tree, table: Table) -> bool:
    """Whether a row of the table may be divided among branches, which takes much longer to score."""
    incomplete = {column.name for column in table.features if column.missing}
    return tree.missing == "spread" and not incomplete.isdisjoint(asked_about(tree))


def _with_class(table: Table, wanted: str) -> tuple[Table, int]:
    """The table with that class among its own, and the place of the class."""
    target = table.target
    with suppress(UnknownClassError):
        return table, _named_class(table, wanted)
    wider = replace(target, values=(*target.values, wanted))
    columns = tuple(wider if column is target else column for column in table.columns)
    return replace(table, columns=columns), len(target.values)


def _named_class(table: Table, wanted: str) -> int:
    labels = table.target.values
    alike = [label for label in labels if fold(label) == fold(wanted)]
    if wanted not in labels and len(alike) != 1:
        listed = ", ".join(map(repr, labels[:20])) + (", …" if len(labels) > 20 else "")
        raise UnknownClassError(
            f"--positive {wanted!r} is not a class of {table.target.name!r}, which has {listed}.",
            table.target.name,
            labels,
        )
    return labels.index(wanted if wanted in labels else alike[0])


def _rarest_class(tree: Tree) -> int:
    """Of equally rare classes the last, so that yes, 是, true and 1 come before their opposites."""
    return len(tree.labels) - 1 - int(np.argmin(tree.counts[0, ::-1]))


def _preferred(table: Table, options: Options) -> tuple[int, ...]:
    features = [column.name for column in table.features]
    names = [match_column(name, [column.name for column in table.columns]) for name in options.prefer]
    for name in names:
        if name not in features:
            way_out = (
                "it is the target" if name == table.target.name else "it is set aside; --use brings it back"
            )
            raise InputError(f"--prefer {name!r} can't be split on: {way_out}.")
    return tuple(features.index(name) for name in dict.fromkeys(names))


def _fold_count(table: Table, options: Options) -> int:
    if options.cv is None:
        return _DEFAULT_FOLDS if TEXTBOOK_ROWS < table.row_count <= _MOST_ROWS_FOR_DEFAULT_FOLDS else 0
    if options.cv > table.row_count:
        raise InputError(f"--cv {options.cv} asks for more folds than the table's {table.row_count} rows.")
    return options.cv
