"""The tree in the run file: its nodes, splits and sums, and `rules` and `pruning`."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engines.duckdb import DuckDB
from ..learn.prune.rule import Decisions
from ..load.table import Table
from ..model.arrays import Ints
from ..model.attribute import MISSING
from ..model.condition import Path, extend
from ..model.split import Split
from ..model.tree import Tree
from ..model.words import condition_words, join_words, value_words
from .insert import insert_columns, insert_rows, objects
from .node_sql import NodeSql, remembered

_NODES_AT_A_TIME = 125_000
_TEXTS = ("branch", "branch_code", "path", "query", "condition")


def store_nodes(
    local: DuckDB, tree: Tree, table: Table, sql: NodeSql, reasons: Mapping[str, NDArray[Any]]
) -> None:
    """`reasons` are more columns of `stored_nodes`."""
    target, statuses = tree.target, objects(["leaf", "split", "pruned"])
    # The last name is for NO_SPLIT.
    names = objects([*(attribute.name for attribute in tree.attributes), None])
    split = _store_splits(local, tree, table)
    threshold = np.array([_only_threshold(each) for each in tree.splits])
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
            rows=tree.rows[node],
            prediction=target.stored_prediction(tree.prediction[node]),
            **({target.impurity_name: target.impurity(sums)} if target.impurity_name else {}),
            split=np.where(split[node] >= 0, split[node], np.nan),
            split_attribute=np.where(shows_split[node], names[tree.attribute[node]], names[-1]),
            threshold=np.where(shows_split[node], threshold[node], np.nan),
            **texts,
            **{name: column[node] for name, column in reasons.items()},
        )
        sums = target.about(sums, target.centre)
        place, code = np.nonzero(sums.T)
        insert_columns(local, "stored_sums", node=node[place], code=code + 1, amount=sums[code, place])

        is_rule = tree.is_leaf[node] & (tree.n[node] > 0)
        _store_rules(local, tree, node[is_rule], rule=texts["path"][is_rule], condition=condition[is_rule])


def _store_rules(local: DuckDB, tree: Tree, leaf: Ints, **texts: NDArray[Any]) -> None:
    target, n, prediction = tree.target, tree.n[leaf], tree.prediction[leaf]
    insert_columns(
        local,
        "rules",
        node=leaf,
        prediction=target.stored_prediction(prediction),
        n=n,
        rows=tree.rows[leaf],
        share=n / tree.n[0],
        **target.rule_figures(tree.sums[:, leaf], prediction, tree.sums[:, :1]),
        **texts,
    )


def _only_threshold(split: Split | None) -> float:
    """The threshold of a split in two, even one that groups --bands into two sides. Otherwise NaN."""
    if split is None or not split.thresholds:
        return np.nan
    if len(split.thresholds) == 1:
        return split.thresholds[0]
    bounds = {split.condition(branch).up_to for branch in range(len(split.codes))}
    lasts = sorted(bound for bound in bounds if bound is not None)
    return lasts[0] if lasts and len(split.codes) - split.has_missing_branch == 2 else np.nan


def _store_splits(local: DuckDB, tree: Tree, table: Table) -> Ints:
    """Returns the number of each node's split, or -1. Nodes that ask the same may share one."""
    numbers: dict[Split, int] = {}
    of_node = [-1 if split is None else numbers.setdefault(split, len(numbers)) for split in tree.splits]
    positions = [position for position, column in enumerate(table.columns) if column.role == "feature"]
    rows = (
        {
            "split": number,
            "position": positions[split.attribute],
            "thresholds": None if split.thresholds is None else list(split.thresholds),
            "branches": split.branches.tolist(),
        }
        for split, number in numbers.items()
    )
    insert_rows(local, "stored_splits", rows)
    return np.array(of_node)


def _texts(tree: Tree, sql: NodeSql) -> Iterator[tuple[str | None, int | None, str, str, str]]:
    """The `_TEXTS` of each node, in order."""
    words, label = remembered(tree, partial(condition_words, most=None)), remembered(tree, value_words)
    yield None, None, join_words(()), sql.query((), sql.condition(())), sql.condition(())
    paths: dict[int, Path] = {0: ()}
    for level in tree.levels[1:]:
        above, paths = paths, {}
        for node, parent in enumerate(tree.parent[level].tolist(), level.start):
            step = tree.condition(node)
            paths[node] = path = extend(above[parent], step)
            split, number = tree.split(parent), tree.branch(node)
            branch = label(split.condition(number)) if step.has_values else None
            codes = split.codes[number][:2].tolist()
            code, condition = codes[codes[0] == MISSING < len(codes) - 1], sql.condition(path)
            yield branch, code, join_words(map(words, path)), sql.query(path, condition), condition


def store_pruning(local: DuckDB, decisions: Mapping[str, Decisions]) -> None:
    for rule, made in decisions.items():
        columns = {name: column for name, column in made._asdict().items() if column is not None}
        if made.alpha is not None:
            columns["step"] = np.arange(1, len(made.node) + 1)
        insert_columns(local, "pruning", **columns, rule=np.full(len(made.node), rule, dtype=object))
