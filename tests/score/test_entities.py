"""Several rows for one customer: folds, holdouts, pruning and intervals all allow for them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from entity_simulation import SIZES, table, trial
from support import metric, records, write_csv

from gaintree.base.errors import InputError
from gaintree.sklearn import GainTreeClassifier, GainTreeRegressor

CASES = Path(__file__).parent.parent / "cases"
TREE = "select node, path, n, status from nodes order by node"


def small(seed, truth, sizes="equal", kind="classes"):
    return pd.DataFrame(table(seed, truth, sizes, kind, customers=100))


def test_a_coin_toss_for_each_customer_scores_the_baseline(learn):
    run = learn(CASES / "panel.csv", target="churn", holdout="20%", cv=5)
    assert run.settings["entity"] == "customer_id"
    assert "There are 100, and they tell about as much as 100 unrelated rows" in run.notices[0]
    assert run.findings.fetchall() == []
    for on in ("cv", "test"):
        assert metric(run, on) == metric(run, on, "baseline")
    assert run.sql("select count(*), count(distinct customer_id) from data").fetchall() == [(1920, 80)]


def test_folds_keep_entities_whole_even_for_a_tree_that_is_not_pruned(learn):
    options = {"target": "churn", "method": "cart", "cv": 5}
    assert metric(learn(CASES / "panel.csv", **options), "cv") < 0.75
    unaware = learn(CASES / "panel.csv", no_entity=True, **options)
    assert (unaware.settings["entity"], metric(unaware, "cv")) == (None, 1)


@pytest.mark.parametrize("ignore", [[], ["household_id"]])
def test_any_repeating_key_is_the_entity_even_if_it_is_ignored(learn, ignore):
    run = learn(CASES / "household-id.csv", target="big", ignore=ignore)
    assert (run.settings["entity"], run.findings.fetchall()) == ("household_id", [])


def test_of_several_keys_the_one_with_the_greatest_design_effect_is_taken(learn):
    rows = small(0, "coin toss")
    rows.insert(0, "device_id", np.arange(len(rows)) % 70)
    assert learn(rows).settings["entity"] == "customer_id"
    assert learn(rows, entity="DEVICE_ID").settings["entity"] == "device_id"


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize(
    ("truth", "kind"), [("coin toss", "classes"), ("baskets", "classes"), ("own levels", "numbers")]
)
def test_noise_gives_no_finding(truth, sizes, kind):
    assert [trial(seed, truth, sizes, kind).segment for seed in range(2)] == [None, None]


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("kind", ["classes", "numbers"])
@pytest.mark.parametrize(("truth", "segment"), [("between", "plan = p0"), ("within", "offer = o0")])
def test_a_true_effect_is_found_and_its_interval_holds(truth, segment, sizes, kind):
    assert trial(0, truth, sizes, kind)[:2] == (segment, True)


@pytest.mark.parametrize(
    "options", [{}, {"method": "c45"}, {"method": "cart", "prune": "ccp"}, {"holdout": "20%"}]
)
def test_one_row_for_each_entity_changes_nothing(learn, options):
    rows = small(1, "between").assign(customer_id=lambda rows: np.arange(len(rows)) * 7)
    asked, plain = (
        learn(rows, cv=3, **more, **options) for more in ({"entity": "customer_id"}, {"no_entity": True})
    )
    for query in (TREE, "from metrics order by all", "from findings order by rank"):
        assert records(asked, query) == records(plain, query)
    assert any("each row is an entity by itself" in notice for notice in asked.notices)


def test_repeating_every_row_tells_no_more(learn):
    once = small(2, "between").drop_duplicates("customer_id").drop(columns=["hour", "offer", "price"])
    once = pd.concat([once, once.assign(customer_id=once.customer_id + 100, y=once.y[::-1].to_numpy())])
    query = "select segment, rate_low, rate_high, coalesce(entities, n) from findings"
    [expected] = learn(once).sql(query).fetchall()
    for source, options in (
        (once.iloc[np.repeat(range(200), 6)], {}),
        (once.assign(k=6), {"count": "k", "entity": "customer_id"}),
    ):
        [found] = learn(source, **options).sql(query).fetchall()
        assert found == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["classes", "numbers"])
def test_design_effects_agree_with_plain_formulas(learn, kind):
    rows = small(3, "within", "unequal", kind)
    is_left = (rows.offer == "o0").to_numpy()
    run = learn(rows.assign(offer=is_left), first=["offer"], max_depth=1)
    y = (rows.y == "yes").to_numpy(float) if kind == "classes" else rows.y.to_numpy()
    sizes, n, e = np.bincount(rows.customer_id), len(y), y - y.mean()
    within = np.square(y - (np.bincount(rows.customer_id, y) / sizes)[rows.customer_id]).sum() / (
        n - len(sizes)
    )
    between = (e.var() - within * (1 - 1 / n)) / (1 - np.square(sizes).sum() / n**2)
    rho = between / (between + within)

    def effect(contrast):
        def by_entity(terms):
            return np.bincount(rows.customer_id, terms)

        kish = 1 - rho + rho * np.square(by_entity(contrast)).sum() / np.square(contrast).sum()
        variance, influence = (
            pd.Series(e**2).groupby(contrast).transform("mean"),
            np.minimum(0.02 * n / sizes, 1),
        )
        sandwich = (
            influence @ np.square(by_entity(contrast * e)) / (influence @ by_entity(contrast**2 * variance))
        )
        return max(kish, sandwich, 1)

    assert float(run.settings["design_effect"]) == pytest.approx(effect(np.ones(n)), abs=1e-3)
    [(judged_rows,)] = run.sql("select judged_rows from pruning where node = 0").fetchall()
    assert judged_rows == pytest.approx(n / effect(is_left - is_left.mean()), rel=0.02)


def test_one_huge_entity_does_not_hide_an_effect_within_entities(learn):
    chance = np.random.default_rng(0)
    customer = np.append(np.repeat(np.arange(1, 301), 10), np.zeros(2000, int))
    is_web, level = chance.random(5000) < 0.5, np.append(0.1, chance.uniform(0.15, 0.35, 300))[customer]
    y = np.where(chance.random(5000) < level + 0.15 * is_web, "yes", "no")
    run = learn(pd.DataFrame({"customer_id": customer, "web": is_web, "y": y}), positive="yes")
    assert run.sql("select segment from findings").fetchall() == [("web = true",)]


def test_a_bushy_tree_is_measured_in_little_memory(learn):
    run = learn(CASES / "customers-by-month.csv", min_gain=0)
    assert run.tree.leaf_count == 1 and 12 < run.tree.depth.max() <= 30


@pytest.mark.parametrize(
    ("name", "values"), [("donor_id", 40), ("patient_id", 9), ("pid", 100), ("USUBJID", 100)]
)
def test_an_unlisted_or_small_key_is_the_entity_if_it_fixes_other_columns(learn, name, values):
    rows = (
        small(11, "coin toss", "equal").query(f"customer_id < {values}").rename(columns={"customer_id": name})
    )
    rows = rows.loc[rows.index.repeat(2)]
    for ignore in ([], [name]):
        run = learn(rows, ignore=ignore)
        assert (run.settings["entity"], run.findings.fetchall()) == (name, [])


def test_a_finding_needs_ten_entities(learn):
    rows = small(4, "between")
    query = "select entities from findings"
    assert learn(rows).sql(query).fetchall() == [(rows[rows.plan == "p0"].customer_id.nunique(),)]
    rows["y"] = np.where(rows.customer_id < 9, "yes", "no")
    rows["plan"] = np.where(rows.customer_id < 9, "p0", "p1")
    assert learn(rows, segments=3).sql(query).fetchall() == []


def test_a_row_with_no_key_is_an_entity_by_itself(learn):
    rows = small(5, "between").astype({"customer_id": "Int64"})
    rows.loc[rows.customer_id >= 80, "customer_id"] = None
    run = learn(rows, holdout="25%", cv=3)
    assert "There are 280," in run.notices[0]
    assert run.sql(
        "select count(distinct customer_id) + count_if(customer_id is null) from data"
    ).fetchall() == [(210,)]


def test_the_order_of_rows_and_columns_changes_nothing(learn):
    rows = small(6, "within", "unequal")
    shuffled = rows.sample(frac=1, random_state=0)[list(rows.columns[::-1])]
    first, second = (learn(each, target="y", holdout="20%", cv=3) for each in (rows, shuffled))
    for query in (
        "select customer_id, count(*) from data group by all order by all",
        "from confusion order by all",
    ):
        assert records(first, query) == records(second, query)


def test_bins_give_the_tree_that_values_give(learn, tune):
    rows = small(7, "within")
    by_value = records(learn(rows, max_depth=1), TREE)
    tune(large_table_rows=10)
    assert records(learn(rows, max_depth=1), TREE) == by_value


def test_held_out_rows_of_known_entities_are_named(learn, tmp_path):
    rows = small(8, "between")
    rows[rows.customer_id >= 90].to_csv(tmp_path / "known.csv", index=False)
    rows.assign(customer_id=rows.customer_id + 100).to_csv(tmp_path / "new.csv", index=False)
    told = "as 100 of the 100 held-out rows, so their figures are for known entities"
    assert told in " ".join(learn(rows, test=tmp_path / "known.csv").notices)
    assert "known entities" not in " ".join(learn(rows, test=tmp_path / "new.csv").notices)
    assert "known entities" in " ".join(learn(rows, holdout_by="price").notices)


def test_a_regrown_run_keeps_its_entity(learn):
    run = learn(CASES / "panel.csv", target="churn", cv=5)
    regrown = run.regrow(0, on="region", no_report=True)
    assert (regrown.settings["entity"], regrown.findings.fetchall()) == ("customer_id", [])


@pytest.mark.filterwarnings("ignore:The column")
@pytest.mark.parametrize(
    ("estimator", "kind"), [(GainTreeClassifier, "classes"), (GainTreeRegressor, "numbers")]
)
def test_the_estimators_take_groups(estimator, kind):
    rows = small(9, "coin toss", kind=kind)
    features = rows.drop(columns=["customer_id", "y"])
    assert estimator().fit(features, rows.y).tree_.leaf_count > 10
    assert estimator().fit(features, rows.y, groups=rows.customer_id).tree_.leaf_count == 1
    assert (
        estimator()
        .fit(features[["age", "income"]].to_numpy(), rows.y, groups=[f"c{each}" for each in rows.customer_id])
        .tree_.leaf_count
        == 1
    )


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"entity": "customer_id", "no_entity": True}, "not both"),
        ({"entity": "customer"}, "did you mean 'customer_id'"),
        ({"entity": "y", "target": "y"}, "both --entity and --target"),
        ({"entity": "plan", "use": ["plan"]}, "both --entity and --use"),
        ({"entity": "plan", "cv": 4}, "more folds than 'plan' has values"),
    ],
)
def test_refusals(learn, options, complaint):
    with pytest.raises(InputError, match=complaint):
        learn(small(0, "between"), **options)


@pytest.mark.parametrize(("drivers", "is_suggested"), [(4, False), (40, True)])
def test_a_giveaway_of_many_values_may_be_a_key(learn, tmp_path, drivers, is_suggested):
    rows = [(f"d{row % drivers}", "pq"[row % drivers % 2]) for row in range(400)]
    [notice] = learn(write_csv(tmp_path / "t.csv", ["driver", "y"], rows), lang="en").notices
    assert "--ignore 'driver'" in notice
    assert ("--entity 'driver'" in notice) == is_suggested
