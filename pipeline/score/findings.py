"""The segments worth reporting: large nodes with a high rate of the positive class, or an unusual mean."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..model.arrays import Flags, Floats, Ints
from ..model.design_effects import DesignEffects
from ..model.settings import TEXTBOOK_ROWS
from ..model.target import Target
from ..model.tree import Tree
from ..model.words import path_words
from ..store.node_sql import NodeSql
from .intervals import interval, selection_bias

_MOST_FINDINGS = 20
_LARGE_TABLE, _FEWEST_ROWS_IN_A_LARGE_TABLE = 1000, 30
_FEWEST_ENTITIES = 10
# A small table can prove little, so less is asked of its findings.
_CHANCE, _CHANCE_IN_A_SMALL_TABLE = 0.01, 0.5


class HeldOut(NamedTuple):
    """The sums at each node of rows that had no part in the tree. Their target may have more classes."""

    target: Target
    sums: Floats


def findings(
    tree: Tree,
    wanted: int | None,
    held_out: HeldOut | None,
    effects: DesignEffects,
    node_sql: NodeSql,
    *,
    is_low: bool = False,
) -> Iterator[dict[str, Any]]:
    """Rows of the `findings` table, or of `low_findings`. `wanted` is --segments."""
    if is_low and not tree.target.has_classes:
        return
    target, ranking = tree.target, _Ranking(tree, held_out, effects, is_low)
    excess = tree.n * (target.rate(tree.sums) - target.rate(tree.sums)[0])
    nodes = ranking.best(wanted)
    for place, (node, low, high) in enumerate(zip(nodes, *ranking.intervals(nodes), strict=True), 1):
        condition = node_sql.condition(path := tree.path(node))
        row = {
            "rank": place,
            "node": node,
            "segment": path_words(tree, node, most=None),
            "condition": condition,
            "query": node_sql.query(path, condition),
            "prediction": target.stored_prediction(tree.prediction[[node]])[0],
            "n": tree.n[node],
            "rows": tree.rows[node],
            "share": tree.n[node] / tree.n[0],
            "excess": excess[node],
            "own_share": tree.n[node] / tree.n[0],
            "own_excess": excess[node],
            "rate_low": low,
            "rate_high": high,
            "past_period": bool(ranking.is_past[node]),
            "entities": None if effects.entities is None else round(effects.entities[node]),
        }
        figures = target.finding_figures(tree.sums[:, [node]], tree.sums[:, :1])
        row |= {name: figure[0] for name, figure in figures.items()}
        yield row | (_held_out_figures(held_out, node) if held_out else {})


def _held_out_figures(held_out: HeldOut, node: int) -> dict[str, Any]:
    target, sums = held_out.target, held_out.sums[:, [node]]
    n = target.weight(sums)[0]
    return {
        "held_out_n": n,
        "held_out_rows": target.rows(sums)[0],
        "held_out_rate": target.rate(sums)[0] if n else None,
    }


def ranks_at_nodes(tree: Tree, nodes: Sequence[int]) -> Ints:
    """The rank of the finding that each node lies in, or 0. `nodes` are the findings', best first."""
    ranks = np.zeros(len(tree), np.int64)
    ranks[list(nodes)] = np.arange(1, len(nodes) + 1)
    for level in tree.levels[1:]:
        ranks[level] += ranks[tree.parent[level]]
    return ranks


def in_a_past_period(tree: Tree) -> Flags:
    """Whether each node's path ends at some date, so that later rows can't reach it."""
    is_past = np.zeros(len(tree), bool)
    dates = [position for position, attribute in enumerate(tree.attributes) if attribute.kind == "date"]
    for split in np.flatnonzero(tree.is_split & np.isin(tree.attribute, dates)).tolist():
        for child in tree.children(split):
            is_past[child] = tree.condition(child).up_to is not None
    for level in tree.levels[1:]:
        is_past[level] |= is_past[tree.parent[level]]
    return is_past


class _Ranking:
    """Ranks nodes by Klösgen's ∛n × (rate − average), taking the rate's interval at the end nearer average.

    A split counts as well as a leaf, so that one large segment is not reported as the pieces it was cut into.
    """

    def __init__(self, tree: Tree, held_out: HeldOut | None, effects: DesignEffects, is_low: bool) -> None:
        self._tree, self._effects, self.is_past = tree, effects, in_a_past_period(tree)
        target, is_kept = tree.target, ~tree.pruned & (tree.n > 0)
        self._rate = rate = target.rate(tree.sums)
        self._lowered, self._raised = selection_bias(tree, effects.of_split)
        self._low, self._high = interval(target, tree.sums, design_effect=effects.of_rate)
        # Differences between entities widen a rate's interval, but cancel out of a comparison within them.
        low, high = interval(target, tree.sums, design_effect=effects.of_difference)
        self._gap = gap = np.abs(rate - rate[0])
        margin = np.where(rate > rate[0], low - self._raised - rate[0], rate[0] - high - self._lowered)

        rows = round(tree.rows[0])
        is_allowed, is_far = target.stands_out(tree.sums, tree.sums[:, :1])
        if is_low:
            is_allowed, is_far = (rate < rate[0]) & (tree.rows * rate[0] > 2.5), rate <= 0.9 * rate[0]
        elif target.has_classes:
            is_allowed &= rate > rate[0]
        is_allowed &= is_kept & (tree.rows > (_FEWEST_ROWS_IN_A_LARGE_TABLE - 1e-6) * (rows > _LARGE_TABLE))
        if effects.entities is not None:
            is_allowed &= effects.entities >= _FEWEST_ENTITIES
        # A node is sure if luck would hardly take any of the tree's nodes so far from the average.
        chance = _CHANCE if rows > TEXTBOOK_ROWS else _CHANCE_IN_A_SMALL_TABLE
        evidence = target.log_likelihood_ratio(tree.sums, tree.sums[:, :1]) / effects.of_difference
        is_sure = is_far & (evidence >= math.log(is_kept.sum() / chance))
        if rows > TEXTBOOK_ROWS:
            is_sure &= margin > 0

        merit = np.cbrt(tree.n / tree.n[0]) * np.where(is_sure & (rows > TEXTBOOK_ROWS), margin, gap)
        # A segment with no held-out row, such as one of another season, ranks lower. No label is used.
        lacks_held_out = held_out.target.rows(held_out.sums) == 0 if held_out else np.zeros(len(tree), bool)
        order = np.lexsort((-merit, lacks_held_out, ~is_sure, self.is_past))
        self._allowed: list[int] = order[is_allowed[order]].tolist()
        self._sure: list[int] = order[(is_allowed & is_sure)[order]].tolist()
        is_likely = is_sure | (low > rate[0]) | (high < rate[0])
        self._likely: list[int] = order[(is_allowed & is_likely)[order]].tolist()

    def best(self, wanted: int | None) -> list[int]:
        """The findings' nodes. To reach `wanted`, less sure ones are added, and the lowest ranked divided."""
        found = self._disjoint(self._sure, wanted or _MOST_FINDINGS)
        if wanted:
            for candidates in (self._likely, self._allowed):
                found = self._divided(self._disjoint([*found, *candidates], wanted), candidates, wanted)
        chosen = set(found)
        return [node for node in self._allowed if node in chosen][:wanted]

    def intervals(self, nodes: Sequence[int]) -> tuple[Floats, Floats]:
        """Each rate's interval, widened for selection bias and for other findings that nearly tie with it."""
        tree, at = self._tree, np.array(nodes, np.int64)
        size, half = np.cbrt(tree.n[at]), (self._high[at] - self._low[at]) / 2
        merit, doubt = size * self._gap[at], size * half
        rivals = (np.abs(merit - merit[:, None]) <= doubt + doubt[:, None]).sum(axis=1)
        low, high = interval(tree.target, tree.sums[:, at], rivals, self._effects.of_rate[at])
        is_above = self._rate[at] > self._rate[0]
        # Only the end towards the average is widened, since picking the best pushes a rate away from it.
        low = np.where(is_above, low - self._raised[at], self._low[at])
        high = np.where(is_above, self._high[at], high + self._lowered[at])
        return np.maximum(low, tree.target.least_rate), high

    def _divided(self, found: list[int], candidates: list[int], wanted: int) -> list[int]:
        """Replace findings by nodes below them, the lowest ranked first, until there are `wanted`."""
        whole: list[int] = []
        waiting = list(found)
        while waiting and len(whole) + len(waiting) < wanted:
            pieces = [node := waiting.pop()]
            while len(pieces) == 1:
                below = set(self._tree.walk(pieces[0])) - {pieces[0]}
                room = wanted - len(whole) - len(waiting)
                pieces = self._disjoint((each for each in candidates if each in below), room)
            if pieces:
                waiting += pieces
            else:
                whole.append(node)
        return [*waiting, *whole]

    def _disjoint(self, nodes: Iterable[int], most: int) -> list[int]:
        """Up to `most` of the nodes, in order, skipping any that lies above or below one already taken."""
        found: dict[int, None] = {}
        above_found: set[int] = set()
        for node in nodes:
            if len(found) == most:
                break
            lineage = [node]
            while lineage[-1]:
                lineage.append(int(self._tree.parent[lineage[-1]]))
            if node not in above_found and found.keys().isdisjoint(lineage):
                found[node] = None
                above_found.update(lineage)
        return list(found)
