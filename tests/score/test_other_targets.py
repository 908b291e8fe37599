"""Predicting and exporting a tree of numbers, or one with costs or weights."""

import json
import sqlite3

import duckdb
import pandas as pd
import pytest

PRICES = pd.DataFrame({"size": ["S", "S", "L", None], "probability": 1, "price": [-3.5, 1.5, 8.0, 5.0]})


@pytest.mark.parametrize(
    ("missing", "means"), [("branch", [-1, -1, 8, 5]), ("spread", [0.5, 0.5, 7.25, 2.75])]
)
def test_a_number_is_predicted_by_its_mean_with_no_probability(learn, missing, means):
    run = learn(PRICES, missing=missing)
    scored = run.predict(PRICES.drop(columns=["price", "probability"]))
    assert list(scored.columns) == ["size", "prediction", "node", "finding"]
    assert list(scored["prediction"]) == pytest.approx(means)
    with sqlite3.connect(":memory:") as lite:
        PRICES.to_sql("data", lite, index=False)
        assert list(pd.read_sql(run.export(dialect="sqlite"), lite)["prediction"]) == pytest.approx(means)
    assert list(duckdb.sql(run.export(table="PRICES")).df()["prediction"]) == pytest.approx(means)


def test_a_tree_of_numbers_as_text(learn):
    run = learn(PRICES.assign(w=[1, 1, 10, 1]), weight="w")
    assert "if size = S then price = -1  (node 3, n = 2, standard deviation 2.5)" in run.export("rules")
    assert 'label="8\\n#2, n = 1"' in run.export("dot")
    tree = json.loads(run.export("json"))
    assert "labels" not in tree
    figures = [tree["nodes"][3][key] for key in ("rows", "n", "prediction", "standard_deviation")]
    assert (figures, tree["nodes"][2]["n"]) == ([2, 2, -1, 2.5], 10)


@pytest.mark.filterwarnings("ignore:a, which the tree asks about")
def test_a_blend_gets_its_cheapest_class(learn):
    data = pd.DataFrame({"a": [*"uuuuvvvv"], "y": ["bad", *["good"] * 7]})
    run = learn(data, missing="spread", cost={"bad": 10})
    data = pd.DataFrame({"a": ["u", "v", None]})
    for scored in (run.predict(data), duckdb.sql(run.export()).df()):
        assert list(scored["prediction"]) == ["bad", "good", "bad"]
        assert list(scored["probability"]) == [0.25, 1, 0.125]
    assert json.loads(run.export("json"))["costs"] == [10, 1]
