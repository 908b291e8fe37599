"""`gaintree evaluate`."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from support import command
from test_findings import table

import gaintree

THEN = dict.fromkeys("abcde", (200, 200)) | {"plain": (200, 7800)}
NOW = {"a": (190, 210), "b": (100, 300), "c": (20, 380), "d": (1, 3), "plain": (400, 4600)}


@pytest.fixture
def run(learn):
    return learn(table(THEN), method="id3")


def test_each_finding_gets_its_verdict(run):
    rows = table(NOW)
    result = run.evaluate(rows)
    assert [each.verdict for each in result.findings] == ["holds", "faded", "gone", "unclear", "gone"]
    assert [each.reason for each in result.findings] == [None, None, "reversed", "few_rows", None]
    first = result.findings[0]
    assert (first.n_then, first.n_now, first.rate_then, first.rate_now) == (400, 400, 0.5, 0.475)
    then, now = np.array([400] * 5 + [8000]) / 10_000, np.array([400, 400, 400, 4, 0.5, 5000]) / 6204
    assert result.psi == pytest.approx(((now - then) * np.log(now / then)).sum())
    [auc] = [each.now for each in result.metrics if each.metric == "auc"]
    assert auc == pytest.approx(roc_auc_score(rows.left == "yes", run.predict(rows).positive_probability))


@pytest.mark.parametrize(("segment", "plain"), [((100, 300), (100, 7900)), ((280, 120), (450, 7550))])
def test_findings_hold_when_all_rates_move_together(run, segment, plain):
    result = run.evaluate(table(dict.fromkeys("abcde", segment) | {"plain": plain}))
    assert {each.verdict for each in result.findings} == {"holds"}


def test_without_labels_sizes_are_compared(run):
    rows = table(NOW)
    for unlabelled in (rows[["plan"]], rows.assign(left="")):
        result = run.evaluate(unlabelled)
        assert [(each.n_now, each.verdict) for each in result.findings[2:4]] == [(400, None), (4, None)]
        assert (result.metrics, result.rate_now, result.psi) == ([], None, run.evaluate(rows).psi)
    with pytest.raises(gaintree.InputError, match="no rows"):
        run.evaluate(rows.head(0))


@pytest.mark.parametrize(
    "options", [{"count": "k"}, {"weight": "k"}, {"missing": "spread"}, {"target": "amount"}], ids=str
)
def test_the_training_rows_show_no_change(learn, options):
    chance = np.random.default_rng(0)
    x, z = chance.random((2, 600))
    amount = 3.0 * (x > 0.5) * (z > 0.4) + chance.normal(size=600)
    rows = pd.DataFrame({"x": np.where(z > 0.9, np.nan, x), "z": z, "k": chance.integers(1, 5, 600)})
    target = options.get("target", "left")
    rows[target] = amount if target == "amount" else np.where(amount > 1.5, "yes", "no")
    run = learn(rows, **options, max_depth=3, test=rows)
    labelled, unlabelled = run.evaluate(rows), run.evaluate(rows.drop(columns=target))
    assert labelled.findings
    for each, bare in zip(labelled.findings, unlabelled.findings, strict=True):
        assert (each.n_now, bare.n_now, bare.rows_now) == pytest.approx(
            (each.n_then, each.n_then, each.rows_then)
        )
        assert (each.rate_now, each.verdict) == (pytest.approx(each.rate_then), "holds")
    assert (labelled.psi, unlabelled.psi) == pytest.approx((0, 0), abs=1e-9)
    assert [each.now for each in labelled.metrics] == pytest.approx([each.then for each in labelled.metrics])
    assert run.sql("select max(abs(held_out_n - n)) from findings").fetchall()[0][0] < 1e-6
    assert "holds" in labelled.to_html()
    assert "missing" not in options or "or missing" not in labelled.to_html()


def test_a_released_run_is_evaluated(released):
    paths = list(released.rglob("run.duckdb"))
    assert paths
    for path in paths:
        with gaintree.open(path) as run:
            if "data" in run.tables:
                result = run.evaluate(run.tables["data"])
                assert result.psi == pytest.approx(0, abs=1e-9), path
                assert [each.rate_now for each in result.findings] == pytest.approx(
                    [each.rate_then for each in result.findings]
                )


def test_the_command_prints_and_writes_a_page_and_changes_nothing(learn, tmp_path):
    hostile = "<script>alert(1)</script>"
    run = learn(table({hostile: (80, 20), "plain": (20, 880)}))
    table({hostile: (40, 10), "plain": (10, 440)}).to_csv(source := tmp_path / "new.csv", index=False)
    before = {path: path.read_bytes() for path in run.path.iterdir()}
    done = command("evaluate", run.path, source, "--format", "json", "--out", page := tmp_path / "check.html")
    assert json.loads(done.stdout)["findings"][0]["verdict"] == "holds"
    assert "&lt;script&gt;" in page.read_text(encoding="utf-8")
    assert {path: path.read_bytes() for path in run.path.iterdir()} == before
    [row] = csv.DictReader(run.evaluate(source, page).to_csv().splitlines())
    assert (row["n_now"], row["rate_now"]) == ("50", "0.8")
    page.write_text("mine")
    for out, cause in ((page, "edited"), (tmp_path / "check.csv", ".html")):
        with pytest.raises(gaintree.InputError, match=cause):
            run.evaluate(source, out)


def test_a_derived_target_is_computed_where_its_input_is_there(learn):
    run = learn(table(THEN), method="id3", derive={"lost": "\"left\" = 'yes'"}, target="lost")
    rows = table(NOW)
    assert run.evaluate(rows).findings[0].rate_now == 0.475
    assert [run.evaluate(each).rate_now for each in (rows[["plan"]], rows.assign(left=""))] == [None, None]


def test_weighted_rates_are_never_compared_with_plain_ones(learn):
    rows = table(THEN)
    run = learn(rows.assign(w=np.where(rows.left == "yes", 3.0, 1.0)), weight="w", test=rows, method="id3")
    assert "--test: It has no 'w', so its rows all weigh the same." in run.notices
    with pytest.raises(gaintree.InputError, match="weighted by 'w'"):
        run.evaluate(rows)
    assert "are weighted" in repr(run.evaluate(rows.assign(w=2.0)))


def test_a_cost_stands_beside_its_baseline(learn):
    shown = repr(learn(table(THEN), method="id3", cost={"yes": 2}).evaluate(table(NOW)))
    now = 2 * sum(yes for yes, _no in NOW.values()) / sum(map(sum, NOW.values()))
    assert f"{now:.2f}" in next(line for line in shown.splitlines() if "always guessing no" in line)
