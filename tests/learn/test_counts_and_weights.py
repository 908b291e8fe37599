"""Counts give the tree of the expanded table. Scaling weights or shifting targets changes nothing."""

import random

import numpy as np
import pyarrow as pa
import pytest
from random_tables import random_rows
from sklearn import metrics
from sklearn.tree import DecisionTreeRegressor
from support import metric, records

from gaintree import InputError

TREE = "select node, parent, path, status, reason from nodes order by node"
STEP_TABLES = (
    "nodes",
    "label_counts",
    "means",
    "weights",
    "gains",
    "groups",
    "thresholds",
    "pruning",
    "rules",
)


def grow(learn, rows, **options):
    role = "categorical" if isinstance(rows[0]["y"], str) else "numeric"
    use = [name for name in rows[0] if name not in ("y", "w")]
    return learn(pa.Table.from_pylist(rows), target="y", use=use, **{role: "y"}, **options)


def with_numbers(rows, seed, offset=0):
    rng = random.Random(seed)
    return [row | {"y": offset + 3 * int(row["y"][1]) + round(rng.gauss(0, 1), 3)} for row in rows]


def assert_same(first, second, query):
    ours, theirs = first.sql(query).fetchall(), second.sql(query).fetchall()
    assert len(ours) == len(theirs), query
    for own, other in zip(ours, theirs, strict=True):
        assert own == pytest.approx(other, abs=1e-9), query


@pytest.mark.parametrize(
    ("method", "size", "is_numeric"),
    [("id3", 20, False), ("c45", 40, False), ("cart", 30, False), ("auto", 60, False), ("auto", 60, True)],
)
def test_a_table_with_counts_gives_the_tree_and_steps_of_its_expansion(learn, method, size, is_numeric):
    rng, rows = random.Random(size), random_rows(method, size, 3, spread_of_numbers=12)
    rows = with_numbers(rows, 1) if is_numeric else rows
    counts = [rng.choice((0, 1, 1, 2, 7)) for _ in rows]
    counted = grow(
        learn, [row | {"w": n} for row, n in zip(rows, counts, strict=True)], count="w", method=method, cv=3
    )
    expanded = grow(
        learn, [row for row, n in zip(rows, counts, strict=True) for _ in range(n)], method=method
    )
    for table in STEP_TABLES:
        assert_same(counted, expanded, f"select columns(lambda name: name != 'query') from \"{table}\"")
    assert_same(counted, expanded, "from metrics where evaluated_on = 'training'")
    if not is_numeric:
        assert counted.sql("select sum(n) from confusion where evaluated_on = 'cv'").fetchall() == [
            (sum(counts),)
        ]


@pytest.mark.parametrize(("method", "is_numeric"), [("auto", False), ("c45", False), ("auto", True)])
def test_scaling_all_weights_changes_nothing(learn, method, is_numeric):
    rng, rows = random.Random(2), random_rows(7, 200, 2, spread_of_numbers=12)
    rows = with_numbers(rows, 1) if is_numeric else rows
    weights = [rng.lognormvariate(0, 0.5) for _ in rows]
    small, large = (
        grow(
            learn,
            [row | {"w": w * scale} for row, w in zip(rows, weights, strict=True)],
            weight="w",
            method=method,
            cv=2,
        )
        for scale in (1e-7, 3e8)
    )
    assert small.tree.leaf_count > 1
    for query in (
        TREE,
        "select node, attribute, gain, score from gains",
        "from metrics",
        "from pruning",
        "from sizes",
    ):
        assert_same(small, large, query)
    assert large.sql('select n, "rows" from nodes where node = 0').fetchall() == [
        (pytest.approx(3e8 * sum(weights)), 200)
    ]


def test_uneven_weights_make_no_segment_out_of_noise(learn):
    rng = random.Random(0)
    rows = [
        {"a": rng.choice("pqrs"), "x": rng.random(), "w": rng.lognormvariate(5, 1.5), "y": rng.choice("ny")}
        for _ in range(2000)
    ]
    assert grow(learn, rows, weight="w", max_depth=4).tree.leaf_count == 1


@pytest.mark.parametrize("options", [{}, {"method": "cart", "max_depth": 5}, {"missing": "spread"}])
def test_adding_a_billion_to_the_target_changes_no_split(learn, options):
    rows = random_rows(3, 200, 3, spread_of_numbers=20)
    near, far = (grow(learn, with_numbers(rows, 1, offset), **options) for offset in (0, 1e9))
    assert near.tree.leaf_count > 1
    assert_same(near, far, "select node, path, status from nodes")
    assert metric(far, "training", "rmse") == pytest.approx(metric(near, "training", "rmse"))


def test_unpruned_regression_and_its_figures_are_scikit_learns(learn):
    rng = np.random.default_rng(0)
    x = rng.permuted(np.tile(np.arange(120.0), (2, 1)), axis=1).T
    y, weight = x[:, 0] / 30 + rng.normal(size=120), rng.uniform(1, 3, 120)
    table = {"a": x[:, 0], "b": x[:, 1], "w": weight, "y": y}
    run = learn(table, method="cart", use=["a", "b"], weight="w", min_leaf=3, test=table)
    fitted = DecisionTreeRegressor(min_samples_leaf=3).fit(x, y, weight).predict(x)
    assert sorted(run.tree.prediction[run.tree.is_leaf]) == pytest.approx(np.unique(fitted))
    for name, theirs in (
        ("r2", metrics.r2_score),
        ("mae", metrics.mean_absolute_error),
        ("rmse", metrics.root_mean_squared_error),
    ):
        mean = np.full(120, np.average(y, weights=weight))
        assert metric(run, "test", name) == pytest.approx(theirs(y, fitted, sample_weight=weight))
        assert metric(run, "test", f"baseline_{name}") == pytest.approx(
            theirs(y, mean, sample_weight=weight), abs=1e-12
        )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("prune", ["pre", "post", "ccp"])
def test_pruning_a_regression_tree_compares_the_squared_errors_of_its_rows(learn, prune, weighted):
    rng = np.random.default_rng(0)
    training, held = (
        {"x": (x := rng.random(300)), "w": rng.uniform(1, 3, 300) if weighted else np.ones(300)}
        | {"y": 50 * (x > 0.5) + 10 * rng.normal(size=300)}
        for _ in range(2)
    )
    options = {"weight": "w"} if weighted else {"ignore": "w"}
    run = learn(training, validation=held, method="cart", prune=prune, **options)
    assert not records(run, "from pruning where as_split is null or as_leaf is null")
    assert 2 <= run.tree.leaf_count < 100 and metric(run, "validation", "r2") > 0.8
    assert "errors" not in str(run.sql("select reason from nodes").fetchall()) and run.explain()
    if prune == "post":
        misses = held["y"] - run.predict(held)["prediction"]
        [root] = records(run, "from pruning where node = 0")
        assert root["as_split"] == pytest.approx(300 * np.average(misses**2, weights=held["w"]))


def test_li_hangs_exercise_in_regression(learn):
    table = {"x": np.arange(1, 11), "y": np.array([4.5, 4.75, 4.91, 5.34, 5.8, 7.05, 7.9, 8.23, 8.7, 9])}
    run = learn(table, method="cart", alpha=0, max_leaves=4)
    errors = run.sql(
        "select round(10 * (variance - gain), 4) from thresholds join nodes using (node) where node = 0"
    )
    assert [error for (error,) in errors.fetchall()] == [
        22.648,
        17.7022,
        12.1935,
        7.3787,
        3.3587,
        5.074,
        10.0525,
        15.1778,
        21.328,
    ]
    assert sorted(run.tree.prediction[run.tree.is_leaf]) == pytest.approx(
        [4.72, 5.57, 7.475, 8.6433], abs=5e-5
    )
    alphas = run.sql("select alpha from pruning where rule = 'ccp' order by step").fetchall()
    expected = [0.00128, 0.0045, 0.00726, 0.01058, 0.025627, 0.036125, 0.0867, 0.1638, 2.427364]
    assert [alpha for (alpha,) in alphas] == pytest.approx(expected, abs=5e-7)


@pytest.mark.parametrize("missing", ["join", "spread"])
def test_a_leaf_predicts_the_cheapest_class_and_keeps_its_true_rate(learn, missing):
    rows = random_rows(11, 300, 2, spread_of_numbers=12)
    plain, costly = (
        grow(learn, rows, missing=missing, positive="k1", **more) for more in ({}, {"cost": "k1=4"})
    )
    assert_same(plain, costly, "select path, positive_rate from rules join nodes using (node)")
    for prediction, rate in costly.sql("select prediction, positive_rate from rules").fetchall():
        assert (prediction == "k1") == (rate >= 0.2)
    scored = costly.predict(pa.Table.from_pylist(rows)).to_pandas()
    missed = scored[scored["y"] != scored["prediction"]]
    assert metric(costly, "training", "cost") == pytest.approx(
        missed["y"].map({"k0": 1, "k1": 4}).sum() / 300
    )

    share = np.where(scored["prediction"] == "k1", scored["probability"], 1 - scored["probability"])
    for name, theirs in (
        ("auc", metrics.roc_auc_score),
        ("log_loss", metrics.log_loss),
        ("brier", metrics.brier_score_loss),
    ):
        assert metric(costly, "training", name) == pytest.approx(theirs(scored["y"] == "k1", share.round(12)))


@pytest.mark.parametrize(
    "option", [{"method": "c45"}, {"criterion": "gini"}, {"cost": "1=2"}, {"positive": "1"}]
)
def test_an_option_for_classes_says_so_of_a_numeric_target(learn, option):
    with pytest.raises(InputError, match="has no meaning for a numeric target such as 'y'"):
        grow(learn, with_numbers(random_rows(1, 20, 2, spread_of_numbers=3), 1), **option)


def test_rows_that_differ_only_by_an_address_are_no_frequency_table(learn):
    rows = [
        {"email": f"c{i}@example.org", "plan": "ab"[i % 2], "frequency": 1 + i % 7, "y": "pq"[i % 7 < 3]}
        for i in range(60)
    ]
    run = learn(pa.Table.from_pylist(rows))
    roles = dict(run.sql("select attribute, role from attributes").fetchall())
    assert roles == {"email": "ignored", "plan": "feature", "frequency": "feature", "y": "target"}
