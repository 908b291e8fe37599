"""The tree in the run file: `nodes`, `node_labels`, `rules` and `pruning`."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from ..conditions import Path, branch_condition, branch_words, condition_words, extend, join_words
from ..engines.duckdb import DuckDB
from ..learn.impurity import entropy
from ..learn.prune import Decisions
from ..text import Phrase
from ..tree import MISSING, Tree
from .insert import insert_columns, objects
from .node_sql import NodeSql

_NODES_AT_A_TIME = 125_000


def store_nodes(local: DuckDB, tree: Tree, reasons: Sequence[Phrase], sql: NodeSql, positive: int) -> None:
    labels = objects(tree.labels)
    # The last name is for NO_SPLIT.
    names = objects([*(attribute.name for attribute in tree.attributes), None])
    statuses = objects(["leaf", "split", "pruned"])
    texts = _texts(tree, sql)
    for start in range(0, len(tree), _NODES_AT_A_TIME):
        node = np.arange(start, min(start + _NODES_AT_A_TIME, len(tree)))
        branch, path, condition, query = map(objects, zip(*islice(texts, len(node)), strict=True))
        reason, reason_zh = map(objects, zip(*reasons[start : start + len(node)], strict=True))
        counts, n, prediction, cut = tree.counts[node], tree.n[node], tree.prediction[node], tree.cut[node]
        # A node below a cut shows its split as grown, so that its own children make sense.
        shows_split = ~cut | tree.pruned[node]
        columns = [
            node,
            np.where(node > 0, tree.parent[node], np.nan),
            tree.depth[node],
            branch,
            path,
            statuses[tree.is_split[node] + 2 * tree.pruned[node]],
            n,
            labels[prediction],
            entropy(counts.T),
            np.where(shows_split, names[tree.attribute[node]], names[-1]),
            np.where(shows_split, tree.threshold[node], np.nan),
            reason,
            query,
            reason_zh,
            np.where(node > 0, tree.code[node], np.nan),
        ]
        insert_columns(local, "nodes", columns)

        place, label = np.nonzero(counts)
        insert_columns(local, "node_labels", [node[place], labels[label], counts[place, label]])

        leaf = np.flatnonzero(tree.is_leaf[node] & (n > 0))
        rate = counts[leaf, positive] / n[leaf]
        confidence = counts[leaf, prediction[leaf]] / n[leaf]
        lift = rate / (tree.distribution(0)[positive] or np.nan)
        words = [node[leaf], path[leaf], condition[leaf], labels[prediction[leaf]]]
        insert_columns(local, "rules", [*words, n[leaf], n[leaf] / tree.n[0], confidence, rate, lift])


def _texts(tree: Tree, sql: NodeSql) -> Iterator[tuple[str | None, str, str, str]]:
    """Each node's branch, path, condition and query, in order."""
    words = lru_cache(maxsize=1 << 16)(lambda condition: condition_words(tree, condition))
    paths: dict[int, Path] = {}
    for level in tree.levels:
        above, paths = paths, {}
        for node, parent, code in zip(
            range(level.start, level.stop),
            tree.parent[level].tolist(),
            tree.code[level].tolist(),
            strict=True,
        ):
            path: Path = ()
            branch = None
            if node:
                step = branch_condition(tree, node)
                path = extend(above[parent], step)
                branch = None if code == MISSING else step.value or branch_words(tree, node)
            paths[node] = path
            condition = sql.condition(path)
            yield branch, join_words(map(words, path)), condition, sql.query(path, condition)


def store_pruning(local: DuckDB, decisions: Sequence[Decisions]) -> None:
    for made in decisions:
        rule = np.full(len(made.node), made.rule, dtype=object)
        insert_columns(
            local, "pruning", [made.node, rule, made.as_leaf, made.as_split, made.cut, made.judged_rows]
        )
