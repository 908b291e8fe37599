"""What the defaults keep and cut, and how a tree is judged."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import precision_recall_fscore_support
from support import DATA, metric, records, shape, shared, write_csv

from gaintree.report.kinds import view_of
from gaintree.report.lines import as_text
from gaintree.report.summary import summary


def noise(rng, rows):
    columns = {f"c{i}": rng.choice(list("abcd"), rows) for i in range(4)}
    return columns | {f"x{i}": rng.normal(size=rows).round(2) for i in range(2)}


def labels(is_yes):
    return np.where(is_yes, "yes", "no")


@pytest.mark.parametrize("seed", range(3))
def test_a_label_of_pure_noise_gives_one_leaf(learn, seed):
    rng = np.random.default_rng(seed)
    run = learn(pa.table(noise(rng, 3000) | {"y": labels(rng.random(3000) < 0.3)}))
    assert shape(run) == "no"
    root = records(run, "from nodes")[0]
    assert root["reason"].startswith("pruned (mdl)")
    assert {node["status"] for node in records(run, "from nodes where node > 0")} == {"pruned"}


@pytest.mark.parametrize("postcodes", [1, 1000])
def test_a_segment_of_a_rare_class_survives(learn, postcodes):
    rng = np.random.default_rng(0)
    columns = noise(rng, 20_000) | {"postcode": [f"P{code}" for code in rng.integers(postcodes, size=20_000)]}
    inside = (columns["c0"] == "a") & (columns["c1"] == "b")
    run = learn(pa.table(columns | {"y": labels(rng.random(20_000) < np.where(inside, 0.3, 0.01))}))
    (best,) = records(run, "from rules order by lift desc limit 1")
    assert set(best["rule"].split(" and ")) == {"c0 = a", "c1 = b"}
    assert (best["prediction"], best["positive_rate"]) == ("no", pytest.approx(0.3, abs=0.03))


def test_many_values_win_where_they_really_tell_the_label(learn):
    rng = np.random.default_rng(0)
    town = rng.integers(50, size=3000)
    columns = noise(rng, 3000) | {"town": [f"T{code}" for code in town]}
    run = learn(pa.table(columns | {"y": labels(rng.random(3000) < np.where(town % 2, 0.8, 0.2))}))
    assert shape(run)[0] == "town"


@pytest.mark.parametrize(
    ("options", "guess", "right"),
    [
        ({}, "no", 0.25),
        ({"positive": "yes"}, "yes", 0.75),
        ({"positive": "yes", "cost": {"no": 1}}, "yes", 0.75),
    ],
)
def test_where_classes_tie_the_baseline_is_the_tree_that_never_splits(learn, options, guess, right):
    even, test = (pa.table({"x": list("aabb"), "y": labels(own)}) for own in ([0, 1, 0, 1], [0, 1, 1, 1]))
    run = learn(even, test=test, max_depth=0, lang="en", **options)
    assert metric(run, "test", "baseline") == metric(run, "test") == right
    assert f"always guessing {guess}  " in as_text(summary(run.file, "en"))
    if "cost" in options:
        assert metric(run, "test", "baseline_cost") == metric(run, "test", "cost") == 1 - right


def test_the_baseline_guesses_one_class_in_every_fold(learn):
    run = learn(DATA / "watermelon-2.0-train.csv", cv=10)
    assert metric(run, "cv", "baseline") == metric(run, "training", "baseline") == 0.5


@pytest.mark.parametrize(
    "options", [{"prune": "pre"}, {"prune": "post"}, {"method": "c45", "prune": "pessimistic"}], ids=str
)
def test_pruning_never_calls_a_cost_a_number_of_errors(learn, options):
    training, held = (DATA / f"watermelon-2.0-{part}.csv" for part in ("train", "valid"))
    run = learn(training, validation=held, cost={"是": 3}, **options)
    assert "errors" not in run.explain("all", "en") + str(run.sql("select reason from nodes").fetchall())
    assert "精度" not in run.explain(0, "zh")


def test_a_tie_of_costs_is_not_told_as_one_of_rows(learn):
    run = learn(DATA / "watermelon.csv", cost={"是": 4}, max_depth=1)
    assert "tie: missing any one of them costs 4." in run.explain(3, "en")


def test_a_class_with_no_rows_has_no_recall(learn):
    run = learn(DATA / "weather.csv", test=pd.read_csv(DATA / "weather.csv")[2:5], positive="no")
    assert [each.recall for each in view_of(run.file.tree).qualities(run.file)] == [None, 1]
    assert "–" in as_text(summary(run.file, "en"))


def test_telco_with_default_settings(learn):
    run = learn(shared("datasets/as-published/Telco-Customer-Churn.csv"), cv=None)
    assert run.tree.is_leaf.sum() <= 30
    assert metric(run, "cv") >= 0.78
    assert metric(run, "cv", "baseline") == pytest.approx(0.735, abs=5e-4)


def test_cross_validation_learns_nothing_from_held_out_rows(learn):
    rng = np.random.default_rng(0)
    run = learn(pa.table(noise(rng, 600) | {"y": labels(rng.random(600) < 0.5)}), method="id3", cv=5)
    assert metric(run, "training") == 1
    assert metric(run, "cv") == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("method", ["id3", "c45"])
def test_leave_one_out_equals_separate_runs(learn, tmp_path, method):
    header, *rows = (line.split(",") for line in (DATA / "weather.csv").read_text().splitlines())
    right = 0
    for place, row in enumerate(rows):
        others = write_csv(tmp_path / "others.csv", header, rows[:place] + rows[place + 1 :])
        right += metric(
            learn(others, method=method, test=write_csv(tmp_path / "one.csv", header, [row])), "test"
        )
    assert metric(learn(DATA / "weather.csv", method=method, cv=14), "cv") == pytest.approx(right / 14)


@pytest.mark.parametrize("method", ["auto", "c45"])
def test_folds_change_nothing_in_the_tree_however_many_grow_at_once(learn, tune, method):
    alone, together = (learn(DATA / "penguins.csv", method=method, cv=cv) for cv in (0, 4))
    tune(most_counts_side_by_side=1)
    in_turn = learn(DATA / "penguins.csv", method=method, cv=4)
    gains = "select node, attribute, threshold, round(gain, 9), chosen from gains"
    assert alone.sql(gains).fetchall() == together.sql(gains).fetchall() == in_turn.sql(gains).fetchall()
    assert together.sql("from confusion").fetchall() == in_turn.sql("from confusion").fetchall()


def test_metrics_are_scikit_learns(learn):
    run = learn(DATA / "penguins.csv", cv=None, max_depth=1)
    cells = records(run, "from confusion where evaluated_on = 'cv'")
    actual, predicted = (
        [cell[side] for cell in cells for _ in range(cell["n"])] for side in ("actual", "predicted")
    )
    assert len(actual) == 344
    expected = precision_recall_fscore_support(actual, predicted, zero_division=0)
    for name, figures in zip(("precision", "recall", "f1"), expected, strict=False):
        ours = records(run, f"from metrics where evaluated_on = 'cv' and metric = '{name}' order by label")
        assert [row["value"] for row in ours] == pytest.approx(list(figures))


def test_importance_is_each_attributes_share_of_the_gain(learn):
    # Ten of the 14 rows gain 0.971 bits each below outlook, half by humidity and half by windy.
    below = 5 * 0.970951 / (14 * 0.940286)
    expected = {"outlook": 1 - 2 * below, "humidity": below, "windy": below, "temperature": 0}
    assert dict(learn(DATA / "weather.csv").sql("from importance").fetchall()) == pytest.approx(
        expected, abs=1e-5
    )


@pytest.mark.parametrize("missing", ["branch", "spread"])
@pytest.mark.parametrize(("prune", "is_cut"), [("pre", True), ("post", False)])
def test_validation_must_gain_strictly(learn, tmp_path, missing, prune, is_cut):
    train = write_csv(tmp_path / "train.csv", ["a", "y"], [["p", "no"], ["p", "no"], ["q", "yes"]])
    valid = write_csv(tmp_path / "valid.csv", ["a", "y"], [["q", "no"], ["q", "yes"], ["unseen", "yes"]])
    run = learn(train, validation=valid, prune=prune, missing=missing)
    assert run.sql("from pruning").fetchall() == [(0, prune, 2, 2, is_cut, 3, None, None, None)]


def test_validation_rows_with_a_missing_value_are_spread(learn, tmp_path):
    train = write_csv(tmp_path / "train.csv", ["a", "y"], [["p", "no"], ["p", "no"], ["q", "yes"]])
    valid = write_csv(tmp_path / "valid.csv", ["a", "y"], [["p", "no"], ["", "no"]])
    run = learn(train, validation=valid, prune="post", missing="spread")
    assert run.sql("select as_leaf, as_split, cut from pruning").fetchall() == [
        (0, pytest.approx(1 / 3), True)
    ]


def test_c45_records_both_of_its_pruning_passes(learn):
    run = learn(DATA / "penguins.csv", method="c45")
    assert {row["rule"] for row in records(run, "from pruning")} == {"collapse", "pessimistic"}
    # A leaf of n rows with no errors is expected to make n · (1 − 0.25^(1/n)) of them.
    weather = learn(DATA / "weather.csv", method="c45")
    (sunny,) = records(
        weather, "from pruning join nodes using (node) where branch = 'sunny' and rule = 'pessimistic'"
    )
    assert sunny["as_split"] == pytest.approx(2 * (1 - 0.25 ** (1 / 2)) + 3 * (1 - 0.25 ** (1 / 3)))
