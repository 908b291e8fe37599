"""Fixed bins: where their edges lie, that sharp thresholds are still found, and that the figures are true."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from support import records
from test_self_checks import miscount

import gaintree
from gaintree.base.errors import SelfCheckError
from gaintree.base.tuning import Tuning

ROWS = 20_000
LARGE = Tuning(large_table_rows=0, fewest_rows_to_subtract=0)


def noisy(is_positive, rng, flipped=0.05):
    return np.where(is_positive ^ (rng.random(len(is_positive)) < flipped), "yes", "no")


def columns(seed=0):
    rng = np.random.default_rng(seed)
    return rng, {
        "even": rng.uniform(0, 100, ROWS).round(3),
        "skewed": rng.lognormal(0, 3, ROWS),
        "mostly_zero": np.where(rng.random(ROWS) < 0.9, 0, rng.exponential(50, ROWS)).round(2),
        "shifted": 1.7e9 + rng.normal(0, 10, ROWS).round(3),
        "outliers": np.append(rng.normal(size=ROWS - 3), [1e300, -np.inf, np.inf]),
        "group": rng.choice([*"abc"], ROWS),
    }


@pytest.mark.parametrize(
    ("name", "share_below"),
    [
        ("even", 0.4237),
        ("skewed", 0.1),
        ("mostly_zero", 0.957),
        ("shifted", 0.61),
        ("outliers", 0.33),
        ("skewed", 0.99),
    ],
)
def test_a_sharp_threshold_is_found_to_the_row(tree_of, name, share_below):
    _rng, table = columns()
    is_above = table[name] > np.sort(table[name])[int(share_below * ROWS)]
    tree = tree_of(pa.table(table | {"y": np.where(is_above, "yes", "no")}), tuning=LARGE)
    assert (tree.leaf_count, tree.split_attribute(0).name) == (2, name)
    assert ((table[name] > tree.split(0).thresholds[0]) == is_above).all()


@pytest.fixture(scope="module")
def nested():
    """Each group has its own sharp threshold, and some values are missing."""
    rng, table = columns(1)
    limit = np.select([table["group"] == "a", table["group"] == "b"], [42.37, 77.77], np.inf)
    y = noisy((table["even"] > limit) | (table["skewed"] > 61.5), rng)
    gaps = {"even": pa.array(table["even"], mask=rng.random(ROWS) < 0.03)}
    return pa.table(table | gaps | {"y": y, "amount": (y == "yes") * 10 + rng.normal(size=ROWS)})


@pytest.mark.parametrize(
    "options",
    [
        {"target": "y", "ignore": "amount"},
        {"target": "y", "ignore": "amount", "missing": "branch", "cv": 2},
        {"target": "y", "ignore": "amount", "missing": "spread", "max_depth": 4},
        {"target": "amount", "ignore": "y"},
    ],
)
def test_the_stored_counts_are_those_of_the_stated_splits(learn, nested, options):
    run = learn(nested, tuning=LARGE, **{"cv": 0} | options)
    assert records(run, "select 1 from queries where step like '%fetch values'")
    found = [at for (at,) in run.sql("select threshold from nodes where status = 'split'").fetchall() if at]
    for planted in (42.37, 77.77, 61.5):
        assert min(abs(at - planted) for at in found) < 0.3
    amount = "sum(weight)" if options.get("missing") == "spread" else "count(*)"
    for each in records(
        run,
        """
        select attribute, gains.threshold, query, nodes.n as at_node, value_counts.n as on_the_left
        from gains join nodes using (node) join value_counts using (node, attribute)
        where value like '<=%' and value not like '%missing' and node < 8
        """,
    ):
        [counted] = run.sql(
            f"select {amount}, {amount} filter ({each['attribute']} <= ?) from ({each['query']})".replace(
                "?", f"'{each['threshold']!r}'::double"
            )
        ).fetchall()
        assert counted == pytest.approx((each["at_node"], each["on_the_left"]))


def test_a_gradual_change_gets_a_round_threshold_and_no_count_by_value(learn):
    rng, table = columns(2)
    y = np.where(rng.random(ROWS) < table["even"] / 100, "yes", "no")
    run = learn(pa.table({"even": table["even"], "y": y}), tuning=LARGE, cv=0, max_depth=2)
    for gain in records(run, "from gains"):
        assert gain["threshold"] == round(gain["threshold"]) and not gain["threshold_is_best"]
    assert not records(run, "select 1 from queries where step like '%inside bins' or step like '%numbers'")


def test_a_number_with_few_values_gets_its_exact_tree(learn):
    rng = np.random.default_rng(3)
    age, day = rng.integers(18, 95, 3000), np.datetime64("2024-01-01") + rng.integers(0, 90, 3000)
    table = pa.table({"age": age, "day": day, "y": noisy((age > 64) ^ (day > day[0]), rng, 0.2)})
    query = "select node, attribute, threshold, round(gain, 9), threshold_is_best from gains order by all"
    options = {"cv": 0, "use": ["age", "day"], "min_gain": 0, "max_depth": 3}
    assert records(learn(table, tuning=LARGE, **options), query) == records(learn(table, **options), query)


@pytest.mark.parametrize(
    "values", [[*range(50), 5000, 5001, 1e7], [5, np.inf]], ids=["rare neighbours", "one finite value"]
)
def test_each_of_a_few_values_gets_its_own_bin(learn, values):
    rng = np.random.default_rng(6)
    x = rng.choice(values, 3000)
    table = pa.table({"x": x, "other": rng.integers(0, 20, 3000), "y": noisy(x > values[-2], rng)})
    run = learn(table, numeric="x", tuning=LARGE, max_depth=1)
    assert run.tree.split_attribute(0).name == "x"
    assert not records(run, "from gains where not threshold_is_best")
    assert not records(run, "select 1 from queries where step like '%inside bins'")


def test_bins_depend_on_neither_row_order_nor_counted_rows(tree_of, nested):
    def described(table, **options):
        tree = tree_of(table, target="y", use=["even", "skewed", "group"], tuning=LARGE, **options)
        return [split and (split.attribute, split.thresholds) for split in tree.splits], tree.n.tolist()

    times = np.random.default_rng(4).integers(1, 4, 3000)
    expanded = nested.take(np.repeat(np.arange(3000), times)[::-1])
    assert described(nested[:3000].append_column("times", [times]), count="times") == described(expanded)


def test_a_given_threshold_may_cut_through_a_bin(nested):
    with gaintree.explore(nested, target="y", ignore="amount", tuning=LARGE) as explorer:
        explorer.split(0, "shifted", at=1_700_000_001.234)
        explorer.split(1, "skewed", at=0.777)
        shifted, skewed = (nested[name].to_numpy() for name in ("shifted", "skewed"))
        assert explorer.tree.n[3] == np.count_nonzero((shifted <= 1_700_000_001.234) & (skewed <= 0.777))


@pytest.mark.parametrize("use", ["x", ["x", "noise"]])
def test_rows_that_share_one_bin_can_still_be_split(tree_of, use):
    x, noise = np.arange(ROWS) / 7, np.random.default_rng(5).normal(size=ROWS)
    is_inside = (x > 1000) & (x <= 1004) | (x > 1008) & (x <= 1020)
    tree = tree_of(pa.table({"x": x, "noise": noise, "y": is_inside}), use=use, tuning=LARGE)
    assert tree.leaf_count == 5 and tree.target.is_pure(tree.sums[:, tree.is_leaf]).all()


@pytest.mark.parametrize("step", ["level 1: count categories and bins", "level 0: count inside bins"])
def test_a_row_lost_from_the_bins_stops_the_run(tree_of, nested, monkeypatch, step):
    miscount(monkeypatch, step, -1)
    with pytest.raises(SelfCheckError):
        tree_of(nested, target="y", ignore="amount", tuning=LARGE)


def test_a_level_in_several_statements_gives_the_same_tree(nested):
    def leaves(tuning):
        with gaintree.explore(nested, target="y", ignore="amount", max_depth=3, tuning=tuning) as explorer:
            # No threshold has cut a bin of this number yet, so the level's rows don't hold its values.
            explorer.split(1, "shifted", at=1_700_000_001.234)
            explorer.split(2, "skewed", at=0.777)
            return explorer.tree.n.tolist()

    assert leaves(replace(LARGE, most_sums=150)) == leaves(LARGE)
