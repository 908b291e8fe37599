"""The segments worth reporting: large ones with an unusual rate of the positive class, or an unusual mean."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..model.arrays import Flags, Floats, Ints
from ..model.design_effects import DesignEffects
from ..model.segment import Segment
from ..model.settings import Ranking
from ..model.target import Target
from ..model.tree import Tree
from ..model.words import path_words
from ..store.node_sql import NodeSql
from .intervals import interval, interval_of_chosen, selection_bias
from .standing import FEW_FINDINGS, standing

_MOST_FINDINGS = 20


class Found(NamedTuple):
    """A segment that was chosen as a finding."""

    segment: Segment
    node: int | None  # the node of the run's tree that has the same conditions
    low: float  # the ends of its rate's interval
    high: float
    entities: float | None
    # The sums of its rows that no better finding holds, as one column. None where findings can't overlap.
    own_sums: Floats | None = None

    @property
    def excess(self) -> float:
        return excess(self.segment.tree, self.segment.sums)


class Counted(NamedTuple):
    """The sums of some rows at each node of a tree. Their target may have more classes than the tree's."""

    target: Target
    sums: Floats


def excess(tree: Tree, sums: Floats) -> float:
    """The cases of the positive class, or the amount, that a group has beyond what the average would give."""
    target = tree.target
    return float((target.weight(sums) * (target.rate(sums) - target.rate(tree.sums[:, :1])))[0])


def ranked(found: Iterable[Found], by: Ranking, is_low: bool) -> list[Found]:
    """The findings in their final order. They come strongest first.

    By excess, a numeric target's segments above the average come before those below it.
    """
    if by == "excess":
        found = sorted(found, key=lambda each: ((each.excess < 0) != is_low, -abs(each.excess)))
    return sorted(found, key=lambda each: each.segment.is_past)


def finding_row(rank: int, found: Found, node_sql: NodeSql, held_out: Counted | None) -> dict[str, Any]:
    """A row of `findings` or `low_findings`. `held_out` are rows that had no part in making the segment."""
    (tree, end), path, sums = found.segment, found.segment.path, found.segment.sums
    target, condition = tree.target, node_sql.condition(path)
    own = sums if found.own_sums is None else found.own_sums
    row = {
        "rank": rank,
        "node": found.node,
        "segment": path_words(tree, end, most=None),
        "condition": condition,
        "query": node_sql.cases_query(path, condition),
        "prediction": target.stored_prediction(tree.prediction[[end]])[0],
        "n": tree.n[end],
        "rows": tree.rows[end],
        "share": tree.n[end] / tree.n[0],
        "excess": found.excess,
        "own_share": target.weight(own)[0] / tree.n[0],
        "own_excess": excess(tree, own),
        "rate_low": found.low,
        "rate_high": found.high,
        "past_period": found.segment.is_past,
        "entities": None if found.entities is None else round(found.entities),
    }
    row |= {name: figure[0] for name, figure in target.finding_figures(sums, tree.sums[:, :1]).items()}
    return row | (_held_out_figures(held_out, end) if held_out else {})


def _held_out_figures(held_out: Counted, node: int) -> dict[str, Any]:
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


def _in_a_past_period(tree: Tree) -> Flags:
    """Whether each node's path ends at some date, so that later rows can't reach it."""
    is_past = np.zeros(len(tree), bool)
    dates = [position for position, attribute in enumerate(tree.attributes) if attribute.kind == "date"]
    for split in np.flatnonzero(tree.is_split & np.isin(tree.attribute, dates)).tolist():
        for child in tree.children(split):
            is_past[child] = tree.condition(child).up_to is not None
    for level in tree.levels[1:]:
        is_past[level] |= is_past[tree.parent[level]]
    return is_past


class NodeFindings:
    """Chooses findings among a tree's nodes.

    A split counts as well as a leaf, so that one large segment is not reported as the pieces it was cut into.
    """

    def __init__(self, tree: Tree, effects: DesignEffects) -> None:
        self._tree, self._effects, self._is_past = tree, effects, _in_a_past_period(tree)
        self._is_kept, self._rate = ~tree.pruned & (tree.n > 0), tree.target.rate(tree.sums)
        self._bias = selection_bias(tree, effects.of_split)
        self._standing = standing(
            tree.target,
            tree.sums,
            tree.sums[:, :1],
            log_tries=math.log(self._is_kept.sum()),
            bias=self._bias,
            # Differences between entities widen an interval, but cancel out of a comparison within them.
            design_effect=effects.of_difference,
            entities=effects.entities,
        )

    def best(
        self, by: Ranking, wanted: int | None = None, held_out: Counted | None = None, *, is_low: bool = False
    ) -> list[Found]:
        """The findings, best first. To reach `wanted`, less sure ones are added, and the weakest divided."""
        tree, own = self._tree, self._standing
        # The findings of a numeric target lie on both sides of the average, so it has no low ones.
        is_wanted = self._is_kept & (own.is_above != is_low if tree.target.has_classes else not is_low)
        # A segment with no held-out row, such as one of another season, ranks lower. No label is used.
        lacks_held_out = held_out.target.rows(held_out.sums) == 0 if held_out else np.zeros(len(tree), bool)
        order = np.lexsort((-own.strength, lacks_held_out, ~own.is_sure, self._is_past))
        sure, likely, allowed = (
            order[(is_wanted & each)[order]].tolist() for each in (own.is_sure, own.is_likely, own.is_allowed)
        )
        # The greatest excess need not be among the strongest few.
        most = max(wanted or 0, _MOST_FINDINGS) if by == "excess" else wanted or _MOST_FINDINGS
        nodes = self._disjoint(sure, most)
        if not is_low and len(nodes) < min(FEW_FINDINGS, most):
            nodes = [piece for node in nodes for piece in self._around_an_extreme(node, sure)]
        for candidates in (likely, allowed):
            if wanted and len(nodes) < wanted:
                nodes = self._divided(self._disjoint([*nodes, *candidates], wanted), candidates, wanted)
        chosen = set(nodes)
        return ranked(self._found([node for node in allowed if node in chosen][:most]), by, is_low)[:wanted]

    def _around_an_extreme(self, finding: int, sure: list[int]) -> list[int]:
        """The finding or, if it hides a far more extreme node, that one and the best others below it."""
        own, below = self._standing, set(self._tree.walk(finding)) - {finding}
        inside = [node for node in sure if node in below and own.is_above[node] == own.is_above[finding]]
        is_extreme = own.outdoes(own.lead[finding])
        extremes = [node for node in inside if is_extreme[node]]
        pieces = self._disjoint([*extremes, *inside], _MOST_FINDINGS) if extremes else []
        return pieces if len(pieces) > 1 else [finding]

    def _found(self, nodes: Sequence[int]) -> list[Found]:
        """An interval is widened for selection bias, and for other findings that nearly tie with its own."""
        tree, at, entities = self._tree, np.array(nodes, np.int64), self._effects.entities
        sums, root, effect = tree.sums[:, at], tree.sums[:, :1], self._effects.of_rate[at]
        size, (low, high) = np.cbrt(tree.n[at]), interval(tree.target, sums, root, design_effect=effect)
        merit, doubt = size * np.abs(self._rate[at] - self._rate[0]), size * (high - low) / 2
        rivals = (np.abs(merit - merit[:, None]) <= doubt + doubt[:, None]).sum(axis=1)
        lows, highs = interval_of_chosen(tree.target, sums, root, self._bias[at], rivals, effect)
        return [
            Found(Segment(tree, node), node, low, high, None if entities is None else entities[node])
            for node, low, high in zip(nodes, lows, highs, strict=True)
        ]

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
