"""What the reports say of a table with counts, weights, costs or a numeric target."""

import re
from xml.etree import ElementTree

import duckdb
import openpyxl
import pytest
from support import metric, records, shared, write_csv

from gaintree.batch.run import run_batch
from gaintree.options import Options
from gaintree.report.lines import as_text
from gaintree.report.summary import summary

# Li Hang, Statistical Learning Methods, exercise 5.2.
LI_HANG = [4.50, 4.75, 4.91, 5.34, 5.80, 7.05, 7.90, 8.23, 8.70, 9.00]


def squeezed(text):
    return re.sub(r"\s+", " ", text)


def shown(run):
    return squeezed(as_text(summary(run.file, "en")))


def page(run):
    return squeezed(re.sub("<[^>]*>", " ", (run.path / "report.html").read_text(encoding="utf-8")))


def test_a_numeric_target_is_worked_in_five_steps(learn, tmp_path):
    source = write_csv(tmp_path / "numbers.csv", ["x", "y"], enumerate(LI_HANG, 1))
    run = learn(source, method="cart", max_leaves=4, no_report=False)
    steps = squeezed(run.explain())
    for error in (22.648, 17.7022, 12.1935, 7.3787, 3.3587, 5.074, 10.0525, 15.1778, 21.328):
        assert f" {error} " in steps
    for line in ("25.3/5 = 5.06", "40.88/5 = 8.176", "1.0582/5 = 0.2116", "2.7632 − 0.3359 = 2.4274"):
        assert line in steps and line in page(run)
    assert r"\bar{y}" in run.explain("all", format="latex")
    assert "training rows 0.969 0.292 1.662 0.258 1.558" in shown(run)
    assert "R² 0.969" in page(run) and "Confusion" not in page(run)

    boxes = ElementTree.fromstring(run.export("svg")).iter("{http://www.w3.org/2000/svg}rect")
    leaves = [(box.get("fill"), float(box.get("fill-opacity"))) for box in boxes if box.get("rx") == "9"]
    lowest, low, high, highest = leaves
    assert lowest[0] == low[0] != high[0] == highest[0]
    assert lowest[1] > low[1] and highest[1] > high[1]


@pytest.mark.parametrize("targets", [[2.5] * 4, [1e-9, 2e-9, 4e-9, 5e-9], [1e9 + n / 4 for n in range(4)]])
def test_a_number_of_any_size_keeps_its_digits(learn, tmp_path, targets):
    source = write_csv(tmp_path / "odd.csv", ["a", "y"], zip("uuvv", targets, strict=True))
    run = learn(source, numeric=["y"], no_report=False)
    mean = float(re.search(r"ȳ .* = (\S+)", run.explain())[1].replace(",", ""))
    assert mean - targets[0] == pytest.approx(sum(targets) / 4 - targets[0], rel=0.02, abs=0)


def test_a_textbooks_count_table_keeps_its_rows_and_gains(learn):
    run = learn(shared("datasets/textbook/buyers-1024.csv"), method="id3", lang="en", no_report=False)
    gains = dict(run.sql("select attribute, gain from gains where node = 0").fetchall())
    expected = {"年龄": 0.265974, "收入": 0.017596, "学生": 0.172612, "信誉": 0.045342}
    assert gains == pytest.approx(expected, abs=1e-6)
    assert "15 rows that stand for 1,024 cases" in shown(run)
    book = openpyxl.load_workbook(run.path / "workings.xlsx")
    assert book["Node 0"]["C6"].value == "=SUMPRODUCT('Data'!$A$2:$A$16)"


def test_admissions(learn):
    run = learn(shared("datasets/clean/admissions.csv"), target="Admit")
    assert records(run, "select n, split_attribute from nodes")[0] == {"n": 4526, "split_attribute": "Dept"}


def test_rows_stand_beside_weight_and_a_cost_explains_its_class(learn, tmp_path):
    rows = [["u", 10, "bad"], ["u", 30, "good"], ["v", 60, "good"]]
    source = write_csv(tmp_path / "survey.csv", ["a", "w", "y"], rows)
    run = learn(source, weight="w", cost={"bad": 5}, no_report=False)
    assert "3 rows weighted by w" in shown(run)
    assert "1 2 40.0% 10 30 ├─ a = u → bad" in shown(run)
    assert "training rows 0.3 0.5 70.0% 90.0%" in shown(run)
    assert "predicting it would cost 50, and predicting bad costs 30" in run.explain(1)
    assert "a u 2 40 v 1 60 40 + 60 = 100 ✓" in squeezed(run.explain())
    assert re.search("cost per row 0.30? against 0.50? always guessing good Lower is better", page(run))


def test_a_batch_ranks_its_groups_by_mean(tmp_path):
    rows = [[group, "uv"[n % 2], level + n / 8] for group, level in (("a", 0), ("b", 10)) for n in range(12)]
    source = write_csv(tmp_path / "shops.csv", ["shop", "kind", "y"], [*rows, ["c", "u", 6]])
    run_batch([str(source)], "shop", Options(out=tmp_path / "out", no_report=True), lambda _line: None)
    index = squeezed(re.sub("<[^>]*>", " ", (tmp_path / "out" / "index.html").read_text(encoding="utf-8")))
    assert "The mean of y in the 25 rows is 5.7. One of the 3 groups is clearly above that." in index
    assert "shop = b : a mean of 10.6875 in 12 rows" in index
    with duckdb.connect(tmp_path / "out" / "batch.duckdb", read_only=True) as batch:
        found = batch.sql(
            "select group_value, mean, positive, r2 is not null from runs order by 1"
        ).fetchall()
    assert found == [("a", 0.6875, None, True), ("b", 10.6875, None, True), ("c", 6, None, True)]


def test_a_finding_of_a_number_is_told_by_its_mean(tmp_path):
    rows = [["uv"[n % 2], 20 * (n % 2) + n % 25 / 4] for n in range(150)]
    source = write_csv(tmp_path / "prices.csv", ["kind", "y"], rows)
    run_batch([str(source)], None, Options(out=tmp_path / "out", cv=0), lambda _line: None)
    for name in ("index.html", "prices/tree.svg"):
        assert "a mean of 3 in 75 rows" in (tmp_path / "out" / name).read_text(encoding="utf-8")


def test_a_cost_pays_on_held_out_loans(learn):
    run = learn(shared("datasets/clean/lending.csv"), cost={"bad": 20}, cv=2, max_depth=3)
    every_loan_bad = 9340 / 9857
    assert metric(run, "cv", "baseline_cost") == pytest.approx(every_loan_bad)
    assert metric(run, "cv", "cost") < every_loan_bad
