"""Splits in two and limits on size, against a reference that tries everything, and against scikit-learn."""

import math
import random
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pytest
from every_split import best_falls, impurity, subtrees
from random_tables import random_rows
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import DATA, ROOT, metric, records, shared

from gaintree import InputError


def table_of(seed, size, kind, spread_of_numbers=3):
    """`kind` is a number of classes, or "numbers"."""
    rows = random_rows(seed, size, 3 if kind == "numbers" else kind, spread_of_numbers=spread_of_numbers)
    rng = random.Random(seed)
    return (
        [row | {"y": int(row["y"][1]) + rng.randrange(40) / 8} for row in rows] if kind == "numbers" else rows
    )


def grow(learn, rows, **options):
    role = "categorical" if isinstance(rows[0]["y"], str) else "numeric"
    return learn(
        pa.Table.from_pylist(rows), use=[name for name in rows[0] if name != "y"], **{role: "y"}, **options
    )


def rows_at_nodes(run):
    """By the SQL of each node, so that it is checked too."""
    nodes = records(run, "select node, query, n from nodes order by node")
    together = " union all ".join(
        f"select {node['node']} as node, * from ({node['query']})" for node in nodes
    )
    found = defaultdict(list)
    for row in records(run, together):
        found[row.pop("node")].append(row)
    assert [len(found[node["node"]]) for node in nodes] == [node["n"] for node in nodes]
    return found


def check_every_node(run, ordered=()):
    criterion, missing, min_leaf = (
        run.settings["criterion"],
        run.settings["missing"],
        int(run.settings["min_leaf"]),
    )
    figure = "gini_fall" if criterion == "gini" else "gain"
    stored = defaultdict(dict)
    for gain in records(
        run, f"select node, attribute, {figure} as fall, cost, chosen from gains where eligible"
    ):
        stored[gain["node"]][gain["attribute"]] = gain
    rows = rows_at_nodes(run)
    ordered = [*ordered, *(each.name for each in run.tree.attributes if not each.is_categorical)]
    for node in (
        node for node in range(len(run.tree)) if rows[node] and impurity(rows[node], criterion) > 1e-12
    ):
        expected = best_falls(rows[node], ordered, criterion, missing, min_leaf)
        if node not in stored:
            assert not expected or run.tree.depth[node] == int(run.settings["max_depth"])
            continue
        assert stored[node].keys() == expected.keys()
        scores = {name: expected[name] - gain["cost"] for name, gain in stored[node].items()}
        winner = next(name for name, score in scores.items() if score >= max(scores.values()) - 1e-11)
        assert run.tree.split_attribute(node).name == winner
        for name in expected:
            assert stored[node][name]["fall"] == pytest.approx(expected[name], abs=1e-11)
        after = sum(
            len(rows[c]) * impurity(rows[c], criterion) for c in run.tree.grown_children(node) if rows[c]
        )
        assert impurity(rows[node], criterion) - after / len(rows[node]) == pytest.approx(
            expected[winner], abs=1e-11
        )


@pytest.mark.parametrize("seed", range(24))
def test_each_split_is_the_best_of_all_sets_and_thresholds(learn, seed):
    rng = random.Random(seed)
    kind = (2, 3, 4, "numbers")[seed % 4]
    rows = table_of(seed, rng.randint(15, 45), kind)
    ordinal = {"c0": sorted({row["c0"] for row in rows} - {None})} if seed % 3 == 0 else {}
    options = {
        "missing": rng.choice(["join", "join", "branch"]),
        "min_leaf": rng.choice([0, 0, 3]),
        "max_depth": 4,
    }
    if kind != "numbers":
        options["criterion"] = rng.choice(["gain", "gini"])
    check_every_node(grow(learn, rows, method="cart", ordinal=ordinal, **options), ordinal)


@pytest.mark.parametrize("kind", [2, 6, "numbers"])
@pytest.mark.parametrize("by_bins", [False, True])
def test_auto_charges_each_split_for_its_choices(learn, tune, kind, by_bins):
    if by_bins:
        tune(large_table_rows=0)
        tune(fewest_rows_to_subtract=0)
    rows = table_of(f"{kind}", 150, kind, spread_of_numbers=60)
    run = grow(learn, rows, max_depth=3, prune="none", min_gain=0)
    check_every_node(run)
    if kind != "numbers":
        for name, cost in run.sql("select attribute, cost from gains where node = 0").fetchall():
            values = len({row[name] for row in rows})
            assert cost * 150 == pytest.approx(
                math.log2(values - 1 if name[0] == "x" else 2 ** (values - 1) - 1)
            )


@pytest.mark.parametrize("seed", range(4))
def test_max_leaves_keeps_the_best_of_all_subtrees(learn, seed):
    rows, options = table_of(seed, 60, 2 + seed % 2), {"method": ("cart", "id3")[seed // 2], "max_depth": 3}
    whole = grow(learn, rows, **options)
    at, criterion = rows_at_nodes(whole), whole.settings["criterion"]

    def loss(leaves):
        return sum(len(at[leaf]) * impurity(at[leaf], criterion) for leaf in leaves)

    every = list(subtrees(whole.tree))
    for most in (1, 3, 5):
        limited = grow(learn, rows, max_leaves=most, **options)
        leaves = [node for (node,) in limited.sql("select node from rules").fetchall()]
        assert len(leaves) <= most
        assert loss(leaves) == pytest.approx(min(loss(each) for each in every if len(each) <= most))
        query = f"select value from sizes where leaves = {len(leaves)} and metric = 'accuracy'"
        assert whole.sql(query).fetchall() == [(pytest.approx(metric(limited, "training")),)]


@pytest.mark.parametrize("peer", [DecisionTreeClassifier, DecisionTreeRegressor])
@pytest.mark.parametrize("seed", range(2))
def test_cart_and_its_alphas_are_scikit_learns(learn, peer, seed):
    rng = np.random.default_rng(seed)
    # Few digits, since scikit-learn holds single precision. Leaves are large enough that no two splits tie.
    x = rng.permuted(np.tile(np.arange(300.0), (3, 1)), axis=1).T
    y = np.sin(x[:, 0] / 50) + x[:, 1] / 200 + rng.normal(size=300) / 2
    y = y if peer is DecisionTreeRegressor else np.digitize(y, [0.3, 1.2])
    table = {"a": x[:, 0], "b": x[:, 1], "c": x[:, 2], "y": y}
    options = {"method": "cart", "use": list("abc"), "min_leaf": 12, "max_depth": 4}
    theirs = peer(min_samples_leaf=12, max_depth=4, random_state=0)
    alphas = theirs.cost_complexity_pruning_path(x, y).ccp_alphas
    run = learn(table, alpha=float(alphas[3:5].mean()), **options)
    assert [g for (g,) in run.sql("select alpha from pruning order by step").fetchall()] == pytest.approx(
        alphas[1:]
    )
    fitted = theirs.set_params(ccp_alpha=alphas[3:5].mean()).fit(x, y).tree_
    assert sorted(run.sql("select threshold from nodes where status = 'split'").df()["threshold"]) == sorted(
        fitted.threshold[fitted.feature >= 0]
    )


def test_li_hangs_example_of_cart(learn):
    run = learn(DATA / "lihang-loan.csv", method="cart", prune="ccp", alpha=0)
    found = run.sql("select attribute, side, round(gini, 4) from partitions where node = 0").fetchall()
    by_attribute = defaultdict(list)
    for attribute, _side, gini in found:
        by_attribute[attribute].append(gini)
    assert {name: sorted(figures) for name, figures in by_attribute.items()} == {
        "年龄": [0.44, 0.44, 0.48],
        "有工作": [0.32],
        "有自己的房子": [0.2667],
        "信贷情况": [0.32, 0.3636, 0.4741],
    }
    assert run.tree.split_attribute(0).name == "有自己的房子"
    assert run.sql("select node, round(alpha, 9), leaves, cut from pruning").fetchall() == [
        (0, 0.24, 3, False)
    ]


def test_held_out_rows_choose_alpha(learn):
    rng = random.Random(0)
    tables = [
        {
            "x": (x := np.array([rng.random() for _ in range(300)])),
            "y": (x > 0.5) ^ np.array([rng.random() < 0.15 for _ in x]),
        }
        for _ in range(2)
    ]
    options = {"method": "cart", "prune": "ccp", "max_depth": 4}
    validated = learn(tables[0], validation=tables[1], **options)
    alphas = [alpha for (alpha,) in validated.sql("select alpha from pruning").fetchall()]
    each = [metric(learn(tables[0], alpha=alpha, test=tables[1], **options), "test") for alpha in alphas]
    assert metric(validated, "validation") == max(each)
    assert 2 <= learn(tables[0], cv=5, **options).tree.leaf_count < len(alphas)
    with pytest.raises(InputError, match="needs --alpha"):
        learn(tables[0], method="cart", prune="ccp", cv=0)


def shop(size=600):
    rng = random.Random(3)
    rows = [
        {
            "state": f"S{rng.randrange(20):02}",
            "month": rng.randint(1, 12),
            "paid": round(rng.uniform(0, 900), 2),
        }
        for _ in range(size)
    ]
    return [
        row
        | {"y": "yes" if row["state"] in ("S03", "S11") or row["month"] == 2 or row["paid"] > 800 else "no"}
        for row in rows
    ]


def test_conditions_read_as_a_person_would_write_them(learn):
    run = grow(learn, shop())
    rules = " | ".join(rule for (rule,) in run.sql("select rule from rules").fetchall())
    for words in ("state in (S03, S11)", "(known values except S03, S11)", "1 < month <= 2", "paid <= 798 "):
        assert words in rules
    assert run.sql("select threshold % 1 from gains where chosen and attribute = 'month'").fetchall()[0] == (
        0.5,
    )
    rows_at_nodes(run)


def test_a_value_that_a_node_lacks_takes_the_larger_side_and_a_new_one_stops(learn):
    rows = (
        [("a", "p", "no")] * 4
        + [("a", "q", "yes")] * 2
        + [("b", kind, "yes") for kind in "ppppqrr"]
        + [("b", None, "yes")]
    )
    run = learn(
        dict(zip(("first", "kind", "y"), map(np.array, zip(*rows, strict=True)), strict=True)), method="cart"
    )
    new = {"first": np.array(["a"] * 3, object), "kind": np.array(["r", None, "z"], object)}
    with pytest.warns(UserWarning, match="training never saw"):
        nodes = run.predict(new)["node"].tolist()
    assert [run.tree.label(node) for node in nodes[:2]] == ["no", "no"]
    assert run.tree.is_split[nodes[2]]


def test_bands_and_first_set_the_top_of_the_tree_and_are_never_pruned(learn):
    rows = shop()
    run = grow(learn, rows, bands=["paid=100,500"], first=["paid", "month"], cv=3)
    top = records(run, "select branch, split_attribute, reason from nodes where depth <= 1 order by node")
    assert [node["branch"] for node in top[1:]] == ["<= 100", "(100, 500]", "> 500"]
    assert [node["split_attribute"] for node in top] == ["paid", "month", "month", "month"]
    assert top[0]["reason"].startswith("set by hand; the best split, on state, would gain 0.")
    scored = run.predict(pa.Table.from_pylist(rows)).group_by("node").aggregate([("node", "count")])
    assert dict(zip(*scored.to_pydict().values(), strict=True)) == dict(
        run.sql("select node, n from rules").fetchall()
    )
    rows_at_nodes(run)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"ordinal": "outlook=sunny,cloudy,overcast,rainy"}, "--ordinal lists 'cloudy'"),
        ({"ordinal": "outlook=sunny,rainy"}, "leaves out 'overcast'"),
        ({"ordinal": "outlook"}, "COL=a,b,c"),
        ({"bands": "outlook=1,2"}, "holds categories"),
        ({"first": "play"}, "it is the target"),
        ({"min_leaf": "lots"}, "a share such as 5%"),
        ({"first": "outlook", "max_leaves": 2}, "need more than --max-leaves 2"),
        ({"alpha": 0.1, "prune": "mdl"}, "--alpha is for --prune ccp"),
    ],
)
def test_a_mistake_gets_one_clear_message(learn, options, words):
    with pytest.raises(InputError, match=words):
        learn(DATA / "weather.csv", **options)


@pytest.mark.parametrize(("bands", "words"), [("paid=500,100", "must rise"), ("paid=ten", "takes a number")])
def test_bands_must_be_rising_numbers(learn, bands, words):
    with pytest.raises(InputError, match=words):
        grow(learn, shop(30), bands=bands)


def test_han_and_kambers_example_of_cart(learn):
    run = learn(ROOT / "tests" / "cases" / "allelectronics.csv", method="cart")
    found = run.sql(
        "select attribute, round(gini, 4), round(known_gini, 4) from gains where node = 0"
    ).fetchall()
    best = {"age": 0.3571, "income": 0.4429, "student": 0.3673, "credit_rating": 0.4286}
    assert found == [(name, gini, 0.4592) for name, gini in best.items()]
    sides = set(run.sql("select attribute, side from groups where node = 0").fetchall())
    assert sides >= {("age", "senior, youth"), ("income", "low, medium")}
    assert run.tree.split_attribute(0).name == "age"


@pytest.mark.parametrize("seed", range(3))
def test_noise_beside_a_column_of_200_values_gives_one_leaf(tree_of, seed):
    rng = np.random.default_rng(seed)
    table = {
        "town": [f"t{town}" for town in rng.integers(200, size=2000)],
        "kind": rng.choice(list("abc"), 2000),
        "x": rng.random(2000),
        "y": rng.random(2000) < 0.3,
    }
    assert tree_of(pa.table(table), max_depth=6).leaf_count == 1


def test_the_worse_grades_of_loans_are_one_segment(learn):
    run = learn(shared("datasets/clean/lending-grades.csv"))
    (best,) = records(run, "select n, positive_rate from findings where rank = 1")
    assert best == {"n": 1602, "positive_rate": pytest.approx(0.115, abs=5e-4)}
