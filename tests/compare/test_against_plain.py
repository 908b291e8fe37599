"""Comparisons of random tables agree with plain_comparison.py at every node."""

from math import inf, log2

import numpy as np
import plain_comparison as plain
import pyarrow as pa
import pytest
from support import records

import gaintree

SEARCHES = {"colour": plain.best_set, "shape": plain.best_set, "length": plain.best_threshold}


def random_table(seed):
    """The seed also decides whether the outcome is an amount, and whether rows have counts or weights."""
    random = np.random.default_rng(seed)
    rows = int(random.integers(150, 260))
    colour, shape, length = (random.integers(values, size=rows) for values in (6, 2, 7))
    # One colour is new on side b.
    b = (random.random(rows) < 0.35 + 0.3 * shape) | (colour == 5)
    signal = (
        random.normal(size=6)[colour] * 3 * b + 2 * (length > 3) * b + 2 * shape + random.normal(size=rows)
    )
    table = {
        "colour": pa.array([f"c{each}" for each in colour], mask=colour == 0),
        "shape": [f"s{each}" for each in shape],
        "length": pa.array(length + 0.5, mask=random.random(rows) < 0.1),
        "side": np.where(b, "b", "a"),
        "y": (signal + 20).round(2) if seed % 2 else np.where(signal > 1.5, "yes", "no"),
    }
    if seed % 3:
        table["w"] = random.integers(1, 4, rows) if seed % 3 == 1 else random.uniform(0.5, 2, rows)
    return pa.table(table), [{}, {"count": "w"}, {"weight": "w"}][seed % 3]


def plain_rows(run, query, options):
    rows = [row | {"y": {"yes": 1, "no": 0}.get(row["y"], row["y"])} for row in records(run, query)]
    if "count" in options:
        return [row | {"w": 1} for row in rows for _case in range(row["w"])]
    return [{"w": 1} | row for row in rows]


@pytest.mark.parametrize("question", ["effect", "change", "total"])
@pytest.mark.parametrize("seed", range(6))
def test_every_node_agrees(tmp_path, question, seed):
    table, options = random_table(seed)
    sides = {"period": "side", "from_": "a", "to": "b", "total": question == "total"}
    sides = {"treatment": "side", "control": "a"} if question == "effect" else sides
    options |= {"target": "y", "numeric": ["length"], "no_entity": True, "out": tmp_path, "no_report": True}
    run = gaintree.run(table, **sides, **options, max_depth=3)
    rows = {each["node"]: plain_rows(run, each["query"], options) for each in records(run, "from nodes")}

    gains, saved = records(run, "from comparison_gains"), {}
    for node in {each["node"] for each in gains}:
        expected = {name: search(question, rows[node], name, rows[0]) for name, search in SEARCHES.items()}
        expected = {name: pytest.approx(pair, abs=1e-6) for name, pair in expected.items() if pair[0] > -inf}
        own = [each for each in gains if each["node"] == node]
        assert {each["attribute"]: (each["evidence"], each["cost"]) for each in own} == expected
        for winner in (each for each in own if each["chosen"]):
            assert winner["score"] == pytest.approx(max(each["evidence"] - each["cost"] for each in own))
            if question != "total":
                charge = winner["cost"] + log2(len(SEARCHES)) + (4 if question == "effect" else 5)
                assert winner["charge"] == pytest.approx(charge)
                saved[node] = winner["evidence"] - charge

    def subtree_saves(node):
        return max(saved.get(node, 0) + sum(map(subtree_saves, run.tree.grown_children(node))), 0)

    comparison = records(run, "from comparison")
    for each in comparison:
        expected = plain.figures(question, rows[each["node"]], rows[0])
        assert {name: each[name] for name in expected} == pytest.approx(expected)
        assert question == "total" or each["is_leaf"] == (subtree_saves(each["node"]) == 0)
    if question != "effect":
        whole = pytest.approx(comparison[0]["difference"])
        assert sum(each["contribution"] for each in comparison if each["is_leaf"]) == whole
        by_attribute = run.sql("select sum(contribution) from contributions group by attribute").fetchall()
        assert by_attribute == [(whole,)] * len(SEARCHES)
