"""The sentence in which `evaluate` says whether a tree holds, and what goes with it."""

import csv
import json
import re

import numpy as np
import pandas as pd
import pytest
from test_plain_words import table

import gaintree

THEN = {"a": (140, 60), "b": (100, 100), "c": (60, 540)}


def rows(**changes):
    return table(["plan"], [(plan, *sizes) for plan, sizes in (THEN | changes).items()])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with gaintree.run(rows(), out=tmp_path_factory.mktemp("run"), no_report=True, cv=0, segments=2) as made:
        yield made


def test_a_tree_that_holds_says_so_first_and_explains_its_figures(run):
    result = run.evaluate(rows())
    text = repr(result)
    assert (result.outcome, text.splitlines()[0]) == ("holds", result.answer)
    assert result.answer == "The tree holds on frame: its 3 segments still stand out."
    assert re.search(r"AUC.*Higher is better\. The chance", text)
    assert re.search(r"log loss.*Lower is better\. How far", text)
    assert "PSI, the population stability index" in text
    assert re.search(r"Checked on \d{4}-\d\d-\d\d, against a tree that was learned on \d{4}", text)


@pytest.mark.parametrize(
    ("changes", "outcome", "said"),
    [
        ({"b": (0, 0)}, "partly", "2 of its 3 segments still stand out; “plan = b” is gone"),
        ({"b": (4, 196)}, "partly", "“plan = b” has reversed"),
        (
            {"a": (60, 140), "b": (60, 140), "c": (180, 420)},
            "fails",
            "“plan = a”, “plan = b”, “plan = c” are gone",
        ),
    ],
)
def test_the_answer_names_the_segments_that_no_longer_hold(run, changes, outcome, said):
    result = run.evaluate(rows(**changes))
    assert result.outcome == outcome and said in result.answer


def test_programs_get_the_released_rows_and_verdicts(run):
    result = run.evaluate(rows(b=(4, 196)))
    told = [
        (row["rank"], row["verdict"], row["reason"]) for row in csv.DictReader(result.to_csv().splitlines())
    ]
    assert told == [("1", "holds", ""), ("2", "gone", "reversed")]
    assert [each["segment"] for each in json.loads(result.to_json())["low_findings"]] == ["plan = c"]


def test_without_sound_labels_or_enough_rows_there_is_no_answer(run):
    few = pd.DataFrame({"plan": [*"aabbcc"], "y": ["yes", "no"] * 3})
    for later, why in (
        (rows().drop(columns="y"), "no 'y'"),
        (rows().replace("yes", "Y"), "unlike training's"),
        (few, "can't be judged"),
    ):
        result = run.evaluate(later)
        assert result.outcome == "unknown" and why in result.answer


def test_what_was_left_out_or_never_seen_is_said(run):
    later = rows(d=(1, 1))
    later.loc[::100, "y"] = None
    text = repr(run.evaluate(later))
    assert "which leaves out 11 rows" in text and "a value that training never saw: 'd'" in text


def test_segments_that_hold_do_not_hide_predictions_that_are_now_far_off(learn):
    then = pd.DataFrame({"size": [*"sl"] * 200, "price": [10.5, 20.5, 11.5, 21.5] * 100})
    result = learn(then, numeric=["price"]).evaluate(then.assign(price=then.price + 8))
    assert result.outcome == "partly"
    assert "still stand out; its average error (MAE) has worsened from 0.5 to 8" in result.answer


def test_a_few_large_amounts_do_not_make_the_score_worsen(learn):
    def month(seed, n):
        chance = np.random.default_rng(seed)
        plan = chance.integers(4, size=n)
        spend = np.array([1, 1, 2, 30])[plan] * chance.lognormal(0, 1.5, n)
        return pd.DataFrame({"plan": np.array([*"abcd"])[plan], "spend": spend})

    run = learn(month(0, 400))
    results = [run.evaluate(month(seed, 6000)) for seed in (10, 11, 12)]
    r2 = [each for result in results for each in result.metrics if each.metric == "r2"]
    assert min(each.now / each.then for each in r2) < 0.5
    assert not any("worsened" in each.answer for each in results)
