"""The segments worth telling: large nodes with a high rate of the positive class."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..model.arrays import Flags, Floats, x_log_x
from ..model.settings import TEXTBOOK_ROWS
from ..model.tree import Tree
from ..model.words import path_words

_MOST_FINDINGS = 20
_LEAST_LIFT, _FEWEST_POSITIVES = 1.1, 3
# A small table can prove little, so less is asked of its findings.
_CHANCE, _CHANCE_IN_A_SMALL_TABLE = 0.01, 0.5


def findings(tree: Tree) -> Iterator[dict[str, object]]:
    """Rows of the `findings` table."""
    if not tree.target.has_classes:
        return
    rate = tree.target.rate(tree.sums)
    positives = rate * tree.n
    for place, node in enumerate(islice(_best_apart(tree, rate), _MOST_FINDINGS), 1):
        yield {
            "rank": place,
            "node": node,
            "segment": path_words(tree, node, most=None),
            "prediction": tree.label(node),
            "n": tree.n[node],
            "positives": positives[node],
            "share": tree.n[node] / tree.n[0],
            "positive_rate": rate[node],
            "lift": rate[node] / rate[0],
        }


def _best_apart(tree: Tree, rate: Floats) -> Iterator[int]:
    """Nodes that share no rows, best first by Klösgen's measure ∛n × (rate − average).

    A split counts as well as a leaf, so that one large segment is not told as the pieces it was cut into.
    """
    notable = np.flatnonzero(_is_notable(tree, rate) & (rate * tree.rows > _FEWEST_POSITIVES - 0.5))
    merit = np.cbrt(tree.n[notable]) * (rate[notable] - rate[0])
    found: set[int] = set()
    above_found: set[int] = set()
    for node in notable[np.argsort(-merit, kind="stable")].tolist():
        lineage = [node]
        while lineage[-1]:
            lineage.append(int(tree.parent[lineage[-1]]))
        if node not in above_found and found.isdisjoint(lineage):
            found.add(node)
            above_found.update(lineage)
            yield node


def _is_notable(tree: Tree, rate: Floats) -> Flags:
    """So far above the average that luck would hardly take any of the nodes there."""
    average = rate[0]
    if average in (0, 1):
        return np.zeros(len(tree), bool)
    chance = _CHANCE if round(tree.rows[0]) > TEXTBOOK_ROWS else _CHANCE_IN_A_SMALL_TABLE
    is_kept = ~tree.pruned & (tree.n > 0)
    # 2^−bits bounds the chance that as many random rows would reach the rate.
    bits = tree.target.effective_rows(tree.sums) * (
        x_log_x(rate) - rate * np.log2(average) + x_log_x(1 - rate) - (1 - rate) * np.log2(1 - average)
    )
    return np.asarray(is_kept & (rate >= _LEAST_LIFT * average) & (bits >= np.log2(is_kept.sum() / chance)))
