"""The design effects of a comparison whose rows belong to entities.

Each figure that a comparison tests is a contrast: a sum, over the rows, of factor × (outcome − mean), with a
factor and a mean for each side of each branch. Its design effect is Σ(each entity's terms)² / Σ(each row's
term)², and at least 1. Where the same customers are on both sides their own levels cancel, so it is near 1.
"""

import operator
from collections.abc import Mapping
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from sqlglot import exp

from ..base.sql_builder import fill
from ..load.table import Table
from ..model.arrays import Floats, ratio, total_by
from ..model.comparison import Change, ComparedMeans
from ..model.design_effects import DesignEffects
from ..model.predicates import double_sql
from ..model.tree import Tree
from .entities import STEP, EntityCounter, deviation_of_target, double_cell, lineage_of, where_value
from .packing import Packing
from .roots import count_all

_SUMS = ("n_a", "n_b", "t_a", "t_b")
# Engines add up in different orders, and the last digits must not settle a tie.
_PLACES = 3


def _on_side(table: Table, position: int, amount: exp.Expr) -> exp.Expr:
    side = table.with_role("side")
    assert side is not None
    return where_value(table, side, position, amount)


def _outcome(table: Table, target: ComparedMeans) -> exp.Expr:
    """d, as in the target's sums."""
    if target.positive is None:
        return deviation_of_target(table)
    return where_value(table, table.target, target.positive, double_sql(1))


def of_sides(table: Table) -> tuple[float, ...]:
    """For each attribute, the design effect of its values' shares of side b."""
    return EntityCounter(table, _on_side(table, 1, double_sql(1))).of_attributes()


def of_attributes(packing: Packing, stored_rows: exp.Expr | None) -> tuple[float, ...]:
    """The design effects that steer the search: those of each row's term in the root's difference."""
    table, target = packing.table, packing.target
    if not isinstance(target, ComparedMeans):
        return ()
    with count_all(packing, stored_rows, spread=False, purpose="design effects: ") as counter:
        root = counter.totals()
    means, shares = target.mean_deviations(root)[:, 0], target.counts(root)[:, 0] / target.weight(root)
    terms = (
        _on_side(table, side, exp.paren(_outcome(table, target) - double_sql(mean)) * double_sql(factor))
        for side, (mean, factor) in enumerate(zip(means.tolist(), ([-1, 1] / shares).tolist(), strict=True))
    )
    effects = EntityCounter(table, exp.paren(reduce(operator.add, terms))).of_attributes()
    return tuple(map(max, effects, of_sides(table))) if isinstance(target, Change) else effects


class _ContrastCounter(EntityCounter):
    def __init__(self, table: Table, target: ComparedMeans) -> None:
        super().__init__(table)
        n = double_cell(table.with_role("count")) * double_cell(table.with_role("weight"))
        amounts = [_on_side(table, side, own) for own in (n, n * _outcome(table, target)) for side in (0, 1)]
        self._terms = dict(zip(_SUMS, amounts, strict=True))

    def squares(
        self, leaf_of_row: exp.Expr, factors: Mapping[str, Floats], pairs: Mapping[str, NDArray[np.int32]]
    ) -> dict[str, Floats]:
        """For each node, its entities and each contrast's Σ(each entity's terms)².

        A contrast's factors have a row for each of `_SUMS`, and a column for each pair of a leaf and a node.
        """
        columns = {
            f"{name}_{own}": np.ascontiguousarray(row)
            for name, rows in factors.items()
            for own, row in zip(_SUMS, rows, strict=True)
        }
        lookup = self._engine.lookup({**pairs, **columns})

        def terms(name: str) -> exp.Expr:
            products = (exp.column(f"{name}_{own}") * exp.column(own) for own in _SUMS)
            return exp.Sum(this=reduce(operator.add, products)).as_(name)

        query = fill(
            "count/contrasts",
            squares=[exp.Sum(this=exp.column(name) * exp.column(name)).as_(name) for name in factors],
            terms=[*map(terms, factors)],
            by_entity=self._by_entity(self._table.select_values(), leaf_of_row),
            factors=lookup,
        )
        found = self._engine.arrays(STEP, query)
        self._engine.release(lookup)
        return {name: np.asarray(column, float) for name, column in found.items()}


def of_tree(tree: Tree, table: Table, leaf_of_row: exp.Expr) -> DesignEffects:
    """The design effects of each node's difference, and of each split's evidence."""
    target, lineage = tree.target, lineage_of(tree)
    assert isinstance(target, ComparedMeans)
    is_wanted = (tree.is_leaf & (tree.n > 0))[lineage["node"]]
    leaf, node = lineage["node"][is_wanted], lineage["ancestor"][is_wanted]
    factors = _factors(tree, target, leaf, node)
    found = _ContrastCounter(table, target).squares(leaf_of_row, factors, {"leaf": leaf, "node": node})
    at_nodes = {name: total_by(found["node"].astype(int), own, len(tree)) for name, own in found.items()}

    ww, total, squares = (target.moment(tree.sums[:, leaf], *["y"] * power, weights=2) for power in range(3))
    effects = {}
    for name, rows in factors.items():
        of_n, of_t = rows[:2], rows[2:]
        of_rows = (np.square(of_n) * ww + 2 * of_n * of_t * total + np.square(of_t) * squares).sum(axis=0)
        independent = np.bincount(node, of_rows, len(tree))
        effect = at_nodes[name] / np.where(independent > 0, independent, np.inf)
        effects[name] = np.clip(effect, 1, np.maximum(tree.rows, 1)).round(_PLACES)

    z2 = target.working(tree.sums, tree.sums[:, 1:], tree.parent[1:]).of_splits
    discounted = target.bits({name: z2[name] / effects[name] for name in target.tests})
    of_split = np.maximum(ratio(z2["evidence"], discounted), 1).round(_PLACES)
    return DesignEffects(effects["own"], of_split, of_split, entities=at_nodes["entities"])


def _factors(
    tree: Tree, target: ComparedMeans, leaf: NDArray[np.int32], node: NDArray[np.int32]
) -> dict[str, Floats]:
    """What each contrast of a `node` multiplies the `_SUMS` of a `leaf` below it by.

    A split's contrasts are between its largest branch and the others. Residuals are taken as if the branches
    had the same difference, or else a branch of one entity on each side would seem to have no error at all.
    """
    branch = leaf.copy()
    while (is_below := (branch != node) & (tree.parent[branch] != node)).any():
        branch[is_below] = tree.parent[branch[is_below]]
    largest = np.array(
        [max(tree.children(each), key=tree.n.__getitem__, default=each) for each in range(len(tree))]
    )
    is_largest, whole = branch == largest[node], tree.sums[:, node]
    part = np.where(is_largest, tree.sums[:, branch], whole - tree.sums[:, largest[node]])
    sign, side_b = np.where(is_largest, 1.0, -1.0) * (branch != node), np.array([[0.0], [1.0]])

    def of_difference(sums: Floats) -> Floats:
        return np.asarray((2 * side_b - 1) / np.where(target.has_rows(sums), target.counts(sums), np.inf))

    def contrast(factor: Floats, mean: Floats) -> Floats:
        factor = np.broadcast_to(factor, mean.shape)
        return np.vstack([-factor * mean, factor])

    means, of_mean = target.mean_deviations(whole), sign / target.weight(part)
    share = target.counts(whole)[1] / target.weight(whole)
    factors = {
        "own": contrast(of_difference(whole), means),
        "z2_difference": contrast(sign * of_difference(part), means + target.levels(whole, part)),
        "z2_share": np.vstack([of_mean * (side_b - share), np.zeros_like(means)]),
        "z2_level": contrast(of_mean, means),
    }
    return {name: factors[name] for name in ("own", *target.tests)}
