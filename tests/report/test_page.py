"""report.html as a file: what it holds, and what it must not."""

import base64
import gzip
import json
import random
import re
from html import unescape

import duckdb
import pytest
from support import DATA, shared, write_csv

import gaintree
from gaintree.report.page import report_html
from gaintree.report.page.nodes import PageLimits


def page_of(source, folder, lang=None, **options):
    with gaintree.run(source, out=folder / "run", no_report=True, **options) as run:
        return report_html(run.file, lang or run.file.lang)


def cards(page):
    packed = re.search(r'<script id="cards"[^>]*>(.*?)</script>', page)[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))["cards"]


def words(markup):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section(page, name):
    return words(re.search(rf'<section id="{name}".*?</section>', page, re.DOTALL)[0])


def panels(page):
    return {card["node"]: words(card["panel"]) for card in cards(page) if card["panel"]}


def test_findings_come_first_and_include_a_segment_that_predicts_the_other_class(tmp_path):
    rows = [("monthly", "left" if row < 60 else "stayed") for row in range(200)]
    rows += [("yearly", "left" if row < 20 else "stayed") for row in range(800)]
    page = page_of(write_csv(tmp_path / "t.csv", ["plan", "outcome"], rows), tmp_path)
    order = ["findings", "low_findings", "tree", "accuracy", "importance", "data"]
    assert re.findall(r'<section id="(\w+)"', page) == order
    assert re.search(r"monthly 30.0% 2\d.\d% to 36.7% 200 20.0% 3.8× \+44 SQL", section(page, "findings"))
    assert "20.0% of the table, and 75.0% of all with outcome = left" in section(page, "findings")
    assert "5-fold cross-validation 920/1,000 92.0% 92.0% 0.0%" in section(page, "accuracy")
    assert "left 0 80 0.0%" in section(page, "accuracy")
    assert "plan 100.0%" in section(page, "importance")


def test_telco_leads_with_its_known_segment(tmp_path):
    page = page_of(shared("datasets/clean/telco.csv"), tmp_path, cv=0)
    first = r"Fiber optic and tenure <= 15 69.2% 6\d.\d% to 71.9% 1,036 14.7% 2.6× \+442 Yes"
    assert re.search(first, section(page, "findings"))


@pytest.mark.parametrize(("count", "holds_rows"), [(100, True), (101, False)])
def test_rows_are_held_only_up_to_a_hundred(tmp_path, count, holds_rows):
    rows = [(f"R{row}", "ab"[row % 2], "pq"[row % 2]) for row in range(count)]
    page = page_of(write_csv(tmp_path / "t.csv", ["name", "x", "y"], rows), tmp_path, ignore=["name"])
    assert ("<td>R57<" in page + str(cards(page))) == holds_rows
    assert "Set aside name :" in section(page, "data")


def altered_weather_page(folder, statement, parameters=()):
    gaintree.run(DATA / "weather.csv", out=folder, no_report=True).close()
    with duckdb.connect(folder / "run.duckdb") as connection:
        connection.execute(statement, parameters)
    with gaintree.open(folder) as run:
        return report_html(run.file, "en")


def test_a_run_whose_rows_stayed_in_a_server_has_a_page(tmp_path):
    assert "not the rows themselves" in section(altered_weather_page(tmp_path, "drop view data"), "data")


def test_the_authors_folders_are_not_named(tmp_path):
    page_of(DATA / "weather.csv", tmp_path)
    source = write_csv(tmp_path / "t.csv", ["x", "y"], ["ap", "bq"] * 2)
    page = page_of(source, tmp_path, test=source)
    assert "weather.csv" in section(page, "data")
    for folder in (tmp_path, DATA):
        assert str(folder) not in page + str(cards(page))


def test_a_threshold_is_shown_among_those_tried(tmp_path):
    rows = [(1.5, "p"), (2.5, "p"), (4.5, "q"), (6.5, "q")]
    root = panels(page_of(write_csv(tmp_path / "t.csv", ["x", "y"], rows), tmp_path))[0]
    assert "x <= 3.5 ✓ 1.0000" in root
    assert "2 1 0.3113 3.5 2 1.0000 5.5 3 0.3113" in root


@pytest.mark.parametrize(("criterion", "result"), [("gain-ratio", "= 0.2631"), ("gini", "= 0.2771")])
def test_the_criterion_in_force_is_worked_out(tmp_path, criterion, result):
    assert result in panels(page_of(DATA / "watermelon.csv", tmp_path, criterion=criterion))[0]


def test_spread_rows_scale_the_gain(tmp_path):
    root = panels(page_of(shared("datasets/textbook/watermelon-2.0a.csv"), tmp_path, missing="spread"))[0]
    assert "ρ = 15/17 = 0.8824" in root
    assert "纹理 ✓ 0.4236" in root


def test_a_pruned_node_shows_the_split_it_lost_and_why(tmp_path):
    source = write_csv(tmp_path / "t.csv", ["x", "y"], ["ap", "ap", "bq", "ap", "bq"])
    validation = write_csv(tmp_path / "v.csv", ["x", "y"], ["ap", "bp"])
    page = page_of(source, tmp_path, prune="post", validation=validation)
    assert "single leaf" in section(page, "importance")
    assert "a leaf gets 2 right (100.0%) and the split 1 (50.0%)" in panels(page)[0]
    assert "x ✓ pruned 0.9710" in panels(page)[0]


def test_very_many_classes_are_cut_to_the_commonest(tmp_path):
    rows = [(f"v{number}", f"c{number}") for number in range(40) for _ in range(3 + number)]
    page = page_of(write_csv(tmp_path / "t.csv", ["x", "y"], rows), tmp_path, cv=0)
    accuracy = section(page, "accuracy")
    assert "c10 " in accuracy
    assert "c9 " not in accuracy
    assert "The 10 rarest classes are left out" in accuracy


def test_five_thousand_leaves_fit_in_five_megabytes_and_the_commands_work(tmp_path):
    draw = random.Random(1)
    rows = [[draw.choice("abc") for _ in range(12)] + [draw.choice("pq")] for _ in range(9000)]
    source = write_csv(tmp_path / "t.csv", [f"column {number}" for number in range(13)], rows)
    with gaintree.run(source, out=tmp_path / "run", no_report=True, method="id3", cv=0) as run:
        page = report_html(run.file, "en")
        leaves = {node for (node,) in run.sql("select node from rules").fetchall()}
        queries = re.findall(r'gaintree sql run.duckdb "(.*?)"', words(page))
        assert queries
        assert all(run.sql(query).fetchall() for query in queries)
    assert len(leaves) >= 5000
    assert len(page.encode()) < 5_000_000
    shown = panels(page)
    assert leaves <= set(shown)
    left_out = [node for node, panel in shown.items() if "This node's steps are left out" in panel]
    assert f"the steps of {len(left_out):,} smaller nodes are left out" in section(page, "tree")


def test_a_page_that_would_be_too_large_draws_less_and_says_so(learn):
    run = learn(DATA / "penguins.csv", target="sex", method="id3", cv=0)
    page = report_html(run.file, "en", PageLimits(cards=200, step_lines=200, packed_bytes=12_000))
    assert 1 < len(cards(page)) <= 50
    assert "gaintree export run.duckdb --format rules" in section(page, "tree")


def test_a_single_leaf_is_not_said_to_have_no_gain(learn):
    page = report_html(learn(DATA / "weather.csv", max_leaves=1).file, "en")
    assert "so it uses no attribute" in page and "No split gains anything" not in page
