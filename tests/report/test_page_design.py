"""What a large table's report.html and check.html show first, and how their charts are drawn."""

import random
import re

import pytest
from browsing import (
    PHONE,
    boxes,
    in_window,
    is_inside,
    is_light_on_dark,
    overlap,
    printed,
    words,
    written_page,
)
from support import shared, write_csv

import gaintree

RATES = {"monthly": 0.6, "weekly": 0.45, "yearly": 0.2, "lifetime": 0.0}


def customers(path, rates, unlabelled=0):
    draw = random.Random(2)
    rows = [
        [plan, draw.choice("xy"), "left" if draw.random() < rate else "stayed"]
        for plan, rate in rates.items()
        for _ in range(400)
    ]
    return write_csv(path, ["plan", "noise", "outcome"], rows + [["yearly", "x", ""]] * unlabelled)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plans")
    options = {"holdout": "20%", "cost": {"left": 3}, "positive": "left"}
    return written_page(customers(folder / "plans.csv", RATES), folder, **options)


@pytest.fixture(scope="module")
def check(report):
    """Next month, one segment is like the rest and another has turned round."""
    later = customers(report.with_name("later.csv"), RATES | {"monthly": 0.02, "yearly": 0.6}, unlabelled=30)
    with gaintree.open(report.parent / "run") as run:
        run.evaluate(later, out=report.with_name("check.html"))
    return report.with_name("check.html")


def test_the_report_opens_with_its_answer_and_keeps_method_and_commands_out_of_the_way(visit, report):
    page = visit(report)
    assert "plan = monthly" in words(page.locator(".answer b").first)
    assert "1,280 rows of plans, after holding out 320 rows" in words(page.locator("header"))
    assert in_window(page.locator(".answer")) and in_window(page.locator("#findings"))
    assert "lifetime" in words(page.locator("#low_findings"))
    above_the_data = page.inner_text("body").partition("Data and method")[0]
    assert not re.search("gaintree |--[a-z]|information gain", above_the_data)


def test_a_cost_comes_first_and_each_measure_says_which_way_is_better(visit, report):
    page = visit(report)
    assert "so the tree saves" in words(page.locator("#accuracy .lead"))
    measures = [words(each) for each in page.locator(".measure").all()]
    assert re.match(r"Cost per row [\d.]+ against [\d.]+ always guessing left Lower is better", measures[0])
    assert all("is better" in each for each in measures)
    assert words(page.locator("#sizes figcaption")).startswith("Cost by size Lower is better")


def test_the_bars_of_high_and_low_findings_share_a_scale_and_carry_their_labels(visit, report):
    page = visit(report)
    bars, labels = boxes(page, ".findings .bar i"), boxes(page, ".findings .bar b")
    rates = [float(each.rstrip("%")) for each in page.locator(".findings .bar b").all_inner_texts()]
    assert len(rates) > 2 and 0 in rates
    per_point = bars[0]["width"] / rates[0]
    assert [each["width"] for each in bars] == pytest.approx([per_point * each for each in rates], abs=2.5)
    assert all(0 < label["x"] - bar["right"] < 60 for bar, label in zip(bars, labels, strict=True))
    overall = float(re.search(r"([\d.]+)% overall", words(page.locator("#findings thead")))[1])
    ticks = [each["x"] - bars[0]["x"] for each in boxes(page, ".findings .bar u")]
    assert ticks == pytest.approx([per_point * overall] * len(bars), abs=1.5)


@pytest.mark.parametrize("device", [{}, {"viewport": {"width": 920, "height": 700}}, PHONE])
def test_charts_fill_their_rows_and_their_lines_are_named_apart(visit, report, device):
    page = visit(report, **device)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    right = page.locator("main").bounding_box()
    for selector in ("figure", ".measure"):
        ends = {round(box["y"]): box["right"] for box in boxes(page, selector)}
        assert list(ends.values()) == pytest.approx([right["x"] + right["width"]] * len(ends), abs=1)
    frame, names = page.locator("#sizes").bounding_box(), boxes(page, ".line-names span")
    assert page.locator("#sizes .line-chart").bounding_box()["width"] == pytest.approx(frame["width"])
    assert len(names) == 2 and not overlap(*names) and all(is_inside(each, frame) for each in names)


def test_large_amounts_stay_whole_and_inside_the_page(visit, tmp_path):
    rows = [("abc"[n % 3], 10**9 * (n % 3 - 1) + 1000 * n) for n in range(300)]
    page = visit(written_page(write_csv(tmp_path / "t.csv", ["x", "y"], rows), tmp_path))
    excess = page.locator("[data-name=excess]").first
    assert len(words(excess)) > 13 and excess.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    assert all(map(is_inside, boxes(page, ".findings .bar b"), boxes(page, ".findings td.plot")))


def test_the_bars_of_a_nodes_gains_are_those_of_the_figure_that_orders_them(visit, tmp_path):
    telco = shared("datasets/as-published/Telco-Customer-Churn.csv")
    page = visit(written_page(telco, tmp_path, holdout="20%"), "#node=22")
    gains = page.eval_on_selector_all(
        "#panel .gains tr:has(.bar)", "rows => rows.map(row => Number(row.cells[1].textContent))"
    )
    widths = [each["width"] for each in boxes(page, "#panel .gains .bar i")]
    assert gains != sorted(gains, reverse=True) and widths == sorted(widths, reverse=True)
    assert "less that cost" in words(page.locator("#panel .gains thead"))


def test_an_edge_and_its_panel_agree_on_a_threshold_and_lists_keep_their_values_whole(visit, tmp_path):
    towns = [f"{side} Meadow Village {letter}" for side in ("North", "South") for letter in "ABCDEFGHIJKLMNO"]
    rows = [
        (town, treat, dose, "yes" if town < "O" and treat and dose > 24 else "no")
        for town in towns
        for treat in (0, 1)
        for dose in (12.31, 23.17, 24.07, 31.9) * 3
    ]
    source = write_csv(tmp_path / "t.csv", ["town", "treat", "dose", "y"], rows)
    page = visit(written_page(source, tmp_path))
    conditions = page.locator("#findings .condition").all_inner_texts()
    assert "treat = 1" in conditions and "…" not in page.inner_text("#findings") + page.inner_text("#tree")
    assert any(re.search(r"Village [A-O] and \d+ others", each) for each in conditions)
    threshold = next(each for each in conditions if each.startswith("dose > ")).split()[-1]
    assert page.locator(".card > text", has_text=re.compile(f"^≤ {threshold}$")).count() == 1
    page.locator(".card", has_text="dose?").locator(".box").click()
    assert words(page.locator("#panel .gains .chosen th")) == f"dose <= {threshold} ✓"
    assert "…" not in words(page.locator("#panel .gains"))


def test_under_a_count_the_page_speaks_of_cases_and_its_sql_adds_them_up(visit, tmp_path):
    rows = [("a", "yes", 300), ("a", "no", 100), ("b", "yes", 50), ("b", "no", 550)]
    source = write_csv(tmp_path / "t.csv", ["x", "y", "n"], rows)
    page = visit(written_page(source, tmp_path, target="y", count="n"))
    assert words(page.locator("#findings [data-name=cases]")).startswith("400 ")
    page.locator("[data-show]").first.click()
    with gaintree.open(tmp_path / "run") as run:
        for sql in (page.locator("#findings pre"), page.locator("#panel pre")):
            assert run.sql(sql.text_content()).fetchall() == [(400,)]


def test_the_check_answers_its_title_on_a_phone_and_each_verdict_is_beside_its_segment(visit, check):
    page = visit(check, **PHONE)
    answer = page.locator(".answer")
    assert in_window(answer) and words(answer).startswith("The tree ") and "plan = monthly" in words(answer)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    first = page.locator("#findings tbody tr").first
    assert words(first).startswith("reversed 1 plan = monthly")
    assert all(box["x"] >= 0 and box["right"] <= 390 for box in boxes(page, ".verdict, .condition, .bar b"))
    assert first.bounding_box()["height"] < 250


def test_the_check_has_a_date_says_what_it_left_out_and_explains_its_measures(visit, check):
    page = visit(check)
    assert re.search(r"Checked on \d{4}-\d\d-\d\d", words(page.locator("header")))
    assert "leaves out 30 rows" in words(page.locator("header"))
    for name, way in (("AUC", "Higher"), ("log loss", "Lower")):
        assert f"{way} is better" in words(page.locator("#metrics tr", has_text=name))
    assert "population stability index" in words(page.locator("#shift"))
    then, now = (each["width"] for each in boxes(page, "#findings .bar i")[:2])
    assert now < then / 10


@pytest.mark.parametrize("name", ["report", "check"])
def test_both_can_be_read_in_the_dark_and_on_paper(visit, request, name):
    page = visit(request.getfixturevalue(name), color_scheme="dark")
    assert is_light_on_dark(page, "p, td, th, small, .condition, .verdict, .line-names span, figure text")
    text, smallest = printed(page)
    assert smallest >= 8 and "plan=monthly" in text
