"""The tree in the run file: its nodes, splits and sums, and `rules` and `pruning`."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engines.duckdb import DuckDB
from ..learn.prune.rule import Decisions
from ..load.table import Table
from ..model.arrays import Ints
from ..model.condition import Path, extend
from ..model.split import Split
from ..model.tree import Tree
from ..model.words import condition_words, join_words, value_words
from .insert import insert_columns, insert_rows, objects
from .node_sql import NodeSql

_NODES_AT_A_TIME = 125_000
_TEXTS = ("branch", "branch_code", "path", "query", "condition")


def store_nodes(
    local: DuckDB, tree: Tree, table: Table, sql: NodeSql, positive: int, reasons: Mapping[str, NDArray[Any]]
) -> None:
    """`reasons` are more columns of `stored_nodes`."""
    labels, statuses = objects(tree.labels), objects(["leaf", "split", "pruned"])
    # The last name is for NO_SPLIT.
    names = objects([*(attribute.name for attribute in tree.attributes), None])
    split = _store_splits(local, tree, table)
    threshold = np.array([each.thresholds[0] if each and each.thresholds else np.nan for each in tree.splits])
    # A node below a cut shows its split as grown, so that its own children make sense.
    shows_split = ~tree.cut | tree.pruned
    all_texts = _texts(tree, sql)
    for start in range(0, len(tree), _NODES_AT_A_TIME):
        node = np.arange(start, min(start + _NODES_AT_A_TIME, len(tree)))
        texts = dict(zip(_TEXTS, map(objects, zip(*islice(all_texts, len(node)), strict=True)), strict=True))
        condition, sums = texts.pop("condition"), tree.sums[:, node]
        insert_columns(
            local,
            "stored_nodes",
            node=node,
            parent=np.where(node > 0, tree.parent[node], np.nan),
            depth=tree.depth[node],
            status=statuses[tree.is_split[node] + 2 * tree.pruned[node]],
            n=tree.n[node],
            prediction=labels[tree.prediction[node]],
            entropy=tree.target.impurity(sums),
            split=np.where(split[node] >= 0, split[node], np.nan),
            split_attribute=np.where(shows_split[node], names[tree.attribute[node]], names[-1]),
            threshold=np.where(shows_split[node], threshold[node], np.nan),
            **texts,
            **{name: column[node] for name, column in reasons.items()},
        )
        place, code = np.nonzero(sums.T)
        insert_columns(local, "stored_sums", node=node[place], code=code + 1, amount=sums[code, place])

        is_rule = tree.is_leaf[node] & (tree.n[node] > 0)
        leaf = node[is_rule]
        n, prediction = tree.n[leaf], tree.prediction[leaf]
        rate = tree.counts[leaf, positive] / n
        insert_columns(
            local,
            "rules",
            node=leaf,
            rule=texts["path"][is_rule],
            condition=condition[is_rule],
            prediction=labels[prediction],
            n=n,
            share=n / tree.n[0],
            confidence=tree.counts[leaf, prediction] / n,
            positive_rate=rate,
            lift=rate / (tree.distribution(0)[positive] or np.nan),
        )


def _store_splits(local: DuckDB, tree: Tree, table: Table) -> Ints:
    """Returns the number of each node's split, or -1. Nodes that ask the same may share one."""
    numbers: dict[Split, int] = {}
    of_node = [-1 if split is None else numbers.setdefault(split, len(numbers)) for split in tree.splits]
    positions = [position for position, column in enumerate(table.columns) if column.role == "feature"]
    rows = (
        {
            "split": number,
            "position": positions[split.attribute],
            "thresholds": split.thresholds and list(split.thresholds),
            "branches": split.branches.tolist(),
        }
        for split, number in numbers.items()
    )
    insert_rows(local, "stored_splits", rows)
    return np.array(of_node)


def _texts(tree: Tree, sql: NodeSql) -> Iterator[tuple[str | None, int | None, str, str, str]]:
    """The `_TEXTS` of each node, in order."""
    words = lru_cache(maxsize=1 << 16)(lambda step: condition_words(tree.attributes[step.attribute], step))
    label = lru_cache(maxsize=1 << 16)(lambda step: value_words(tree.attributes[step.attribute], step))
    yield None, None, join_words(()), sql.query((), sql.condition(())), sql.condition(())
    paths: dict[int, Path] = {0: ()}
    for level in tree.levels[1:]:
        above, paths = paths, {}
        for node, parent in enumerate(tree.parent[level].tolist(), level.start):
            step = tree.condition(node)
            paths[node] = path = extend(above[parent], step)
            branch = label(step._replace(missing_weight=0)) if step.has_values else None
            code, condition = tree.split(parent).codes[tree.branch(node)][0], sql.condition(path)
            yield branch, code, join_words(map(words, path)), sql.query(path, condition), condition


def store_pruning(local: DuckDB, decisions: Mapping[str, Decisions]) -> None:
    for rule, made in decisions.items():
        insert_columns(local, "pruning", **made._asdict(), rule=np.full(len(made.node), rule, dtype=object))
