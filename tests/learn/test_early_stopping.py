"""`auto` stops growing where splits have stopped paying, and keeps the tree that it would have kept."""

import numpy as np
import pyarrow as pa
import pytest
from support import records

from gaintree.base.tuning import Tuning
from gaintree.model.words import path_words


def table(seed, rows=3000, *, is_number=False):
    rng = np.random.default_rng(seed)
    columns = {f"x{place}": rng.normal(size=rows).round(2) for place in range(5)}
    columns["kind"] = rng.choice([*"abcd"], rows)
    y = 2 * columns["x0"] + np.sign(columns["x1"]) + (columns["kind"] == "a") + rng.logistic(size=rows)
    return pa.table(columns | {"y": y if is_number else y > 0})


def leaves(tree):
    return [path_words(tree, node, most=None) for node in tree.walk() if tree.is_leaf[node]]


@pytest.mark.parametrize("is_number", [False, True])
def test_far_fewer_nodes_are_grown_for_the_same_leaves(tree_of, is_number):
    early, whole = (tree_of(table(1, is_number=is_number), min_gain=least) for least in (None, 0))
    assert leaves(early) == leaves(whole)
    assert len(early) < len(whole) / 2


@pytest.mark.parametrize("tuning", [Tuning(), Tuning(large_table_rows=0)])
@pytest.mark.parametrize("bits", [2, 3])
def test_parity_is_learned_though_its_first_splits_gain_nothing(tree_of, bits, tuning):
    rows = np.arange(1600)[:, None] >> np.arange(bits) & 1
    columns = {f"bit{place}": rows[:, place].astype(bool) for place in range(bits)}
    tree = tree_of(pa.table(columns | {"y": rows.sum(axis=1) % 2 == 1}), tuning=tuning)
    assert tree.leaf_count == 2**bits


def test_the_leaves_say_why_growth_stopped(learn):
    run = learn(table(2, 20_000), cv=0, max_leaves=4)
    reasons = {each["reason"] for each in records(run, "select reason from nodes")}
    assert {reason for reason in reasons if "stopped paying" in reason} == {
        "splits have stopped paying: the best one here gains too little for its cost",
        "splits have stopped paying: better ones already fill --max-leaves 4",
    }


@pytest.mark.parametrize("most", [2, 5, 9])
def test_max_leaves_stops_earlier_still(tree_of, most):
    rows = table(3, 20_000)
    limited, whole = (tree_of(rows, max_leaves=most, max_depth=9, min_gain=least) for least in (None, 0))
    assert leaves(limited) == leaves(whole)
    assert len(limited) < len(tree_of(rows)) / 1.5


def test_other_methods_and_pruning_rules_grow_the_whole_tree(tree_of):
    rows = table(4, 400)
    for options in ({"prune": "none"}, {"method": "cart", "prune": "mdl"}):
        tree = tree_of(rows, **options)
        assert tree.target.is_pure(tree.sums[:, [split is None for split in tree.splits]]).all()


def test_a_large_table_spends_its_leaves_on_gains_and_not_on_rows(tree_of):
    """A pocket of 0.04% of the rows is split in two, while the noise around it is left whole."""
    rng, rows = np.random.default_rng(5), 150_000
    is_in_pocket, side = np.arange(rows) < 60, rng.choice([*"lr"], rows)
    y = np.where(is_in_pocket, np.where(side == "l", "p", "q"), rng.choice([*"no"], rows))
    tree = tree_of(pa.table({"pocket": is_in_pocket, "side": side, "noise": rng.random(rows), "y": y}))
    assert sorted(tree.n[tree.is_leaf])[-1] == rows - 60 and tree.leaf_count == 3


def test_the_segments_of_a_rare_class_are_grown_however_large_the_table(tree_of):
    """Of 32 million cases under 5,000 are positive, and each of four flags multiplies the rate by 1.5."""
    flags = np.arange(32)[:, None] >> np.arange(5) & 1
    cases = np.where(flags[:, 4], np.round(120 * 1.5 ** flags[:, :4].sum(axis=1)), 2_000_000).astype(int)
    columns = {f"flag{place}": flags[:, place].astype(bool) for place in range(4)}
    tree = tree_of(pa.table(columns | {"cases": cases, "y": flags[:, 4].astype(bool)}), count="cases")
    assert tree.depth[tree.is_leaf].max() == 4
