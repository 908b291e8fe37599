"""What a comparison has in place of accuracy and findings: each segment's difference, and doubts about it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..base.errors import SelfCheckError
from ..base.messages import _
from ..count import contrasts
from ..learn.balance import balances
from ..learn.methods.comparing import Comparing
from ..model.arrays import Floats
from ..model.comparison import ComparedMeans, Comparison, Effect
from ..model.comparison.means import Z2_OF_A_BIT, chi_square_tail
from ..model.design_effects import DesignEffects
from ..model.reasons import Growth
from ..model.target import student_quantile
from ..model.tree import Tree
from ..model.words import condition_words
from ..score.intervals import interval_of_chosen, selection_bias
from ..score.scoring import segment_names
from ..store.node_sql import NodeSql
from .assess import Assessment
from .fit import Fit, design_effects_of_comparison

_SIGNIFICANCE, _Z = 0.05, 1.96
_ROUNDING = 1e-8


def assess_comparison(fit: Fit) -> Assessment:
    tree, table, target = fit.tree, fit.dataset.table, fit.tree.target
    assert isinstance(target, Comparison)
    node_sql, effects = NodeSql(tree, table), design_effects_of_comparison(tree, table)
    figures = target.group_figures(tree.sums, tree.sums[:, :1])
    figures |= dict(zip(("rows_a", "rows_b"), target.side_rows(tree.sums), strict=True))
    if "contribution" in figures:
        check_contributions(tree, figures)
    tables, facts = {}, {}
    if isinstance(target, ComparedMeans):
        p_values = _p_values(fit, target, effects)
        figures["difference_low"], figures["difference_high"] = _intervals(fit, effects)
        figures |= {"design_effect": np.where(tree.is_split, effects.of_split, np.nan), "p_value": p_values}
        # A split that was set by hand was not charged, and may have been picked from all the attributes.
        is_shown = ~fit.whole.grown.is_planned | (p_values * len(tree.attributes) < _SIGNIFICANCE)
        facts["segments_differ"] = _truth((tree.is_split & is_shown).any())
    if isinstance(target, Effect) and (balance := list(_balance_rows(fit))):
        tables["balance"] = balance
        facts["arms_comparable"] = _truth(not any(row["predicts_arm"] for row in balance))
    segments = segment_names(tree, fit.dataset.lang)
    tables["comparison"] = [
        {
            "node": node,
            "is_leaf": bool(tree.is_leaf[node]),
            "segment": segments[node],
            "condition": node_sql.condition(tree.path(node)),
            **{name: None if math.isnan(own[node]) else float(own[node]) for name, own in figures.items()},
            "presence": _presence(figures["n_a"][node], figures["n_b"][node])
            if "contribution" in figures
            else None,
        }
        for node in np.flatnonzero(~tree.pruned & (tree.n > 0)).tolist()
    ]
    return Assessment(
        scores=None,
        tables=tables,
        segments=[],
        node_sql=node_sql,
        held_out_on=None,
        design_effect=None if effects.entities is None else float(effects.of_rate[0]),
        given_away_by=[],
        facts=facts,
        notices=[*table.held_out_notices, *fit.dataset.notices],
    )


def _truth(holds: object) -> str:
    return "true" if holds else "false"


def _presence(n_a: float, n_b: float) -> str | None:
    return "new" if not n_a else "lost" if not n_b else None


def check_contributions(tree: Tree, figures: dict[str, Floats]) -> None:
    parts, whole = figures["contribution"][tree.is_leaf], figures["difference"][0]
    scale = abs(parts).sum() + abs(figures["value_a"][0]) + abs(figures["value_b"][0]) + tree.deviations[0]
    # Negated, so that a NaN fails too.
    if not abs(parts.sum() - whole) <= _ROUNDING * scale:
        raise SelfCheckError(
            _(
                "the segments' contributions add up to {found:g} where the whole change is {expected:g}",
                found=parts.sum(),
                expected=whole,
            )
        )


def _intervals(fit: Fit, effects: DesignEffects) -> tuple[Floats, Floats]:
    """The root's interval is the usual one, as is that of a segment that the user chose.

    A segment that the search chose may differ from the whole partly by luck, so the end of its interval that
    is towards the overall difference is moved further.
    """
    tree, grown, design_effect = fit.tree, fit.whole.grown, effects.of_rate
    is_searched = tree.is_split & (grown.growth != Growth.BY_HAND)
    log_tries = math.log(2) * (grown.bits + is_searched * (1 + math.log2(len(tree.attributes))))
    bias = selection_bias(tree, effects.of_split, log_tries)
    rivals = np.ones(len(tree), int)
    for level in tree.levels[1:]:
        rivals[level] = np.where(is_searched[tree.parent[level]], tree.leaf_count, rivals[tree.parent[level]])
    if effects.entities is not None:
        # A few entities tell their own variance only roughly, however many rows they have.
        freedom = np.maximum(effects.entities - 2, 1)
        widening = np.square(student_quantile(np.array(_Z), freedom) / _Z) * (freedom + 2) / freedom
        design_effect = 1 + (design_effect - 1) * widening
    return interval_of_chosen(tree.target, tree.sums, tree.sums[:, :1], bias, rivals, design_effect)


def _p_values(fit: Fit, target: ComparedMeans, effects: DesignEffects) -> Floats:
    """For each split that pruning had to keep: the chance of so much evidence if its branches were alike."""
    tree, grown, p_values = fit.tree, fit.whole.grown, np.full(len(fit.tree), np.nan)
    evidence = target.evidence(tree.sums, tree.sums[:, 1:], tree.parent[1:])
    # The evidence is 0 if the branches have too few rows to be tested.
    for node in np.flatnonzero(tree.is_split & grown.is_planned & (evidence > 0)).tolist():
        freedom = (int(np.count_nonzero(tree.n[tree.children(node)])) - 1) * target.parameters
        chance = chi_square_tail(evidence[node] / effects.of_split[node] * Z2_OF_A_BIT, freedom)
        # A threshold or a set that the user left open was the best of several.
        p_values[node] = min(chance * 2 ** grown.bits[node], 1)
    return p_values


def _balance_rows(fit: Fit) -> Iterator[dict[str, Any]]:
    assert isinstance(fit.method, Comparing)
    table, attributes, found = fit.dataset.table, fit.tree.attributes, list(balances(fit.method))
    # Design effects only lessen the evidence, so they need no measuring if it is too little already.
    is_doubted = table.entity and any(each.evidence > each.charge for each in found)
    effects = contrasts.of_sides(table) if is_doubted else (1.0,) * len(attributes)
    for condition, (share_a, share_b), evidence, charge in found:
        attribute, evidence = attributes[condition.attribute], evidence / effects[condition.attribute]
        yield {
            "attribute": attribute.name,
            "segment": condition_words(attribute, condition, fit.dataset.lang, None),
            "share_a": float(share_a),
            "share_b": float(share_b),
            "evidence": evidence,
            "charge": charge,
            "predicts_arm": evidence > charge,
        }
