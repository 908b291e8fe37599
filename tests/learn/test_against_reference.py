"""Random tables give the tree of the plain reference, and a run file whose tables agree with each other."""

import random
from collections import Counter

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_tables import random_rows
from reference import Reference
from support import records

CRITERIA = ("gain", "gain-ratio", "gini", "error")


def run_both(learn, rows, **options):
    names = [name for name in rows[0] if name != "y"]
    numeric = [name for name in names if name.startswith("x")]
    run = learn(pa.Table.from_pylist(rows), method="id3", use=names, categorical="y", **options)
    options.pop("prune", None)
    return run, Reference(rows, numeric, **options)


def assert_same_tree(run, expected_root):
    children, gains = {}, {}
    for node in records(run, "select * from nodes where status != 'pruned'"):
        children.setdefault(node["parent"], []).append(node)
    for gain in records(run, "select * from gains where eligible"):
        gains.setdefault(gain["node"], {})[gain["attribute"]] = gain
    counts = {(node, label): n for node, label, n in run.sql("select * from node_labels").fetchall()}

    pending = [(children[None][0], expected_root)]
    while pending:
        node, expected = pending.pop()
        own_counts = {label: counts.get((node["node"], label), 0) for label in expected.counts}
        assert own_counts == pytest.approx(dict(expected.counts))
        assert (node["prediction"], node["split_attribute"]) == (expected.prediction, expected.attribute)
        own_gains = gains.get(node["node"], {})
        assert own_gains.keys() == expected.gains.keys()
        for name, gain in own_gains.items():
            assert gain["threshold_is_best"]
            assert gain["gain"] == pytest.approx(expected.gains[name], abs=1e-12)
        if expected.attribute:
            assert node["threshold"] == expected.threshold
            sides = {"<": "left", ">": "right"}
            own = {
                kid["branch"] and sides.get(kid["branch"][0], kid["branch"]): kid
                for kid in children[node["node"]]
            }
            assert own.keys() == expected.children.keys()
            pending += [(own[branch], child) for branch, child in expected.children.items()]


def assert_queries_give_the_counts(run):
    amount = "sum(weight)" if run.settings["missing"] == "spread" else "count(*)"
    stored = {}
    for node, attribute, value, label, n in run.sql("select * from label_counts").fetchall():
        stored.setdefault((node, attribute), {})[value, label] = n
    candidates = records(
        run, "select node, attribute, gains.threshold, query from gains join nodes using (node)"
    )
    for candidate in random.Random(0).sample(candidates, min(len(candidates), 12)):
        name, threshold = candidate["attribute"], candidate["threshold"]
        counted = Counter()
        for value, label, n in run.sql(
            f"select {name}, y, {amount} from ({candidate['query']}) group by all"
        ).fetchall():
            if threshold is not None and value is not None:
                value = ("<= " if value <= threshold else "> ") + repr(threshold).removesuffix(".0")
            counted[value, label] += n
        assert dict(counted) == pytest.approx(stored[candidate["node"], name])


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    size=st.integers(1, 40),
    classes=st.integers(2, 4),
    criterion=st.sampled_from(CRITERIA),
    missing=st.sampled_from(("branch", "spread")),
    max_depth=st.none() | st.integers(0, 4),
    min_split=st.sampled_from((0, 0, 5)),
)
def test_the_tree_is_the_reference_tree(learn, seed, size, classes, criterion, missing, max_depth, min_split):
    rows = random_rows(seed, size, classes, spread_of_numbers=3)
    run, reference = run_both(
        learn, rows, criterion=criterion, missing=missing, max_depth=max_depth, min_split=min_split
    )
    assert_same_tree(run, reference.grow())
    assert_queries_give_the_counts(run)


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 5, 6, 7])
def test_description_length_prunes_as_the_reference_does(learn, seed):
    rows = random_rows(seed, 150, 2 + seed % 2, spread_of_numbers=5)
    run, reference = run_both(learn, rows, prune="mdl")
    root = reference.grow()
    bits = reference.prune_by_description_length(root)
    assert_same_tree(run, root)
    assert run.sql("select least(as_leaf, as_split) from pruning where node = 0").fetchall() == [
        (pytest.approx(bits),)
    ]


@pytest.mark.parametrize("missing", ["branch", "spread"])
@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("classes", [2, 3, 6])
def test_a_large_table_gets_the_reference_tree_too(learn, tune, classes, criterion, missing):
    tune(large_table_rows=0)
    tune(fewest_rows_to_subtract=0)
    rows = random_rows(f"{classes}{criterion}{missing}", 160, classes, spread_of_numbers=60)
    rows[7]["x0"] = 1e9
    prune = "mdl" if missing == "branch" else "none"
    run, reference = run_both(learn, rows, criterion=criterion, missing=missing, max_depth=4, prune=prune)
    root = reference.grow()
    if prune == "mdl":
        bits = reference.prune_by_description_length(root)
        assert run.sql("select least(as_leaf, as_split) from pruning where node = 0").fetchall() == [
            (pytest.approx(bits),)
        ]
    assert_same_tree(run, root)
    assert_queries_give_the_counts(run)


@pytest.mark.parametrize("method", ["auto", "id3", "c45"])
def test_row_order_and_threads_change_nothing(learn, method):
    rows = random_rows(5, 400, 3, spread_of_numbers=20)
    shuffled = random.Random(1).sample(rows, len(rows))
    first = learn(pa.Table.from_pylist(rows), method=method, cv=3, threads=1)
    second = learn(pa.Table.from_pylist(shuffled), method=method, cv=3, threads=4)
    for query in (
        "select node, parent, path, status, prediction, round(n, 9), reason from nodes order by node",
        "select * from confusion order by all",
    ):
        assert first.sql(query).fetchall() == second.sql(query).fetchall()


@pytest.mark.parametrize("missing", ["branch", "spread"])
def test_each_rule_selects_exactly_its_rows(learn, missing):
    run, _ = run_both(learn, random_rows(11, 120, 2, spread_of_numbers=20), missing=missing, max_depth=5)
    rules = records(run, "select condition, rules.n, query from rules join nodes using (node)")
    amount = "sum(weight)" if missing == "spread" else "count(*)"
    assert any("IS NULL" in rule["condition"] for rule in rules)
    assert sum(rule["n"] for rule in rules) == pytest.approx(120)
    for rule in rules:
        (selected,) = run.sql(f"select count(*) from data where {rule['condition']}").fetchall()[0]
        assert run.sql(f"select count(*), {amount} from ({rule['query']})").fetchall() == [
            (selected, pytest.approx(rule["n"]))
        ]
