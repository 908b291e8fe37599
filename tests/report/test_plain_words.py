"""What the screen and the picture say to a reader who is no engineer."""

import re
from itertools import product
from xml.etree import ElementTree

import pandas as pd
import pytest
from support import DATA
from test_picture import cards, texts
from test_summary import screen

import gaintree
from gaintree.model.words import edge_label, edge_words, path_words
from gaintree.report.findings import findings
from gaintree.report.kinds import view_of
from gaintree.report.node_steps import read_steps
from gaintree.report.sizes import best_leaves, curves


def table(columns, groups):
    """Each group is its values, then its numbers of yes and of no."""
    rows = [(*own, y) for *own, yes, no in groups for y in ["yes"] * yes + ["no"] * no]
    return pd.DataFrame(rows, columns=[*columns, "y"])


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def drawn(run, **options):
    return ElementTree.fromstring(run.export("svg", **options))


PLANS = table(["plan"], [("basic", 120, 80), ("plus", 60, 140), ("gold", 4, 196)])


@pytest.fixture(scope="module")
def plans(tmp_path_factory):
    with gaintree.run(PLANS, out=tmp_path_factory.mktemp("plans"), no_report=True, cv=2) as run:
        yield run


def test_a_large_table_opens_with_the_answer_and_ends_with_the_method(plans):
    text = screen(plans)
    assert text.startswith(
        "y = yes is concentrated where plan = basic: 60.0% of 200 rows, against 16.0% elsewhere.\n"
    )
    headings = ("is concentrated 30.7% overall", "is rare 30.7%", "\nTree", "How well it predicts")
    assert in_order(text, *headings, "Method", "Gains at the root", "gaintree explain")
    assert re.search(r"\+59 plan = basic\n.*33\.3% of the table, and 65\.2% of all with y = yes", text)
    assert "-57 plan = gold" in text


def test_every_measure_says_which_way_is_better(plans):
    text = screen(plans)
    assert "The tree is right 76.0% of the time, against 69.3% for always guessing no." in text
    for measure in view_of(plans.tree).verdict(plans.file).measures:
        assert re.search(
            rf"\n {re.escape(measure.name.say('en'))} {measure.value} .*Higher is better\. \w", text
        )


def test_a_low_finding_has_a_hollow_badge(plans):
    circles = {
        texts(card)[0]: len(card.findall("*[@class='badge']/{*}circle")) for card in cards(drawn(plans))
    }
    assert (circles["basic"], circles["gold"], circles["plus"]) == (1, 2, 0)


def test_an_amount_is_compared_with_the_other_rows(learn):
    rows = pd.DataFrame({"channel": ["email", "web", "web", "web"] * 50, "spend": [9.5, 0.5, 1.0, 1.5] * 50})
    text = screen(learn(rows, numeric=["spend"]))
    assert text.startswith(
        "spend is high where channel = email: it averages 9.5 in 50 rows, against 1 elsewhere."
    )
    assert re.search(r"average error \(MAE\) .* Lower is better", text)


def test_noise_is_said_to_have_no_segment(learn):
    text = screen(learn(table(["x"], [("a", 30, 70), ("b", 30, 70)])))
    assert text.startswith("No segment stands out: 30.0% have y = yes overall.")
    assert "no better than the baseline" in text


def test_homework_opens_with_its_tree_and_has_no_segments(learn):
    run = learn(DATA / "watermelon.csv")
    text = screen(run)
    assert text.startswith("Tree") and in_order(text, "Gains at the root", "Accuracy", "Method")
    assert "concentrated" not in text and drawn(run).find(".//*[@class='badge']") is None
    assert "群体" not in screen(run, "zh")


def test_leaves_that_all_predict_one_class_show_their_rates(learn):
    groups = [("Chrome", 90, 210), ("Edge", 90, 210), ("Firefox", 90, 210), ("Safari", 0, 150)]
    run = learn(table(["browser"], groups))
    text = screen(run)
    assert text.startswith(
        "y = yes is rare where browser = Safari: 0.0% of 150 rows, against 30.0% elsewhere."
    )
    assert "browser is not Safari → 30.0% yes" in text and "→ no" not in text
    leaves = [texts(card)[:2] for card in cards(drawn(run))[1:]]
    assert leaves == [["not Safari", "30.0% yes"], ["Safari", "0.0% yes"]]


def test_a_run_with_costs_is_told_by_its_cost(learn):
    groups = [("a", 30, 170), ("b", 8, 192), ("c", 1, 399)]
    run = learn(table(["grade"], groups), cost={"yes": 20}, prune="none")
    text = screen(run)
    # The tree says yes to a alone, at a cost of 170 + 20 × 9. Always saying yes costs 761.
    assert (
        "The cost per row is 0.44, against 0.95 for always guessing yes, "
        "so the tree saves 54.0%, or 411 over 800 rows."
    ) in text
    assert "cost per row 0.44 0.95 always guessing yes Lower is better." in text
    assert re.search(r"accuracy \S+ 95\.1% always guessing no", text) and "\nAccuracy" not in text
    [curve] = curves(run.file)
    assert (curve.values[1], curve.of_whole_tree) == pytest.approx((761 / 800, 350 / 800))
    assert "average cost is then 0.9513, against 0.4375 uncut" in best_leaves(run.file, 1).words.say("en")


def test_counted_rows_are_called_cases_and_their_sql_adds_them_up(learn):
    rows = [("a", "yes", 700), ("a", "no", 300), ("b", "yes", 200), ("b", "no", 1800)]
    run = learn(pd.DataFrame(rows, columns=["dept", "y", "Freq"]), target="y", count="Freq")
    text, [finding] = screen(run), findings(run.file)
    assert "70.0% of 1,000 cases" in text and "node cases yes" in text
    assert not re.search(r"\d,\d{3} rows|node rows", text + " ".join(texts(drawn(run))))
    assert run.sql(finding.query).fetchall() == [(1000,)]


def test_a_holdout_is_named_beside_the_rows_that_were_learned_from(learn):
    assert "from 480 rows of frame, after holding out 120 rows to test on" in screen(
        learn(PLANS, holdout="20%")
    )


def test_a_split_has_one_threshold_in_its_steps_and_on_its_edges(learn):
    run = learn(table(["rate"], [(20.5, 5, 95), (23.28, 5, 95), (24.96, 60, 40)]))
    winner = read_steps(run.file, [0])[0].winner
    assert winner.title == edge_words(run.tree, 1) == "rate <= 24"
    assert [each.value.say("en") for each in winner.branches] == ["<= 24", "> 24"]
    assert run.sql("select threshold from gains where node = 0").fetchall() == [(24.12,)]


def test_a_column_of_0_and_1_reads_as_its_values_but_is_stored_as_it_was(learn):
    run = learn(table(["treat"], [(0, 20, 180), (1, 120, 80)]))
    text = screen(run)
    assert "where treat = 1:" in text and "├─ treat = 0" in text and "treat <" not in text
    assert [edge_label(run.tree, node) for node in (1, 2)] == ["0", "1"]
    assert run.sql("select segment from findings").fetchall() == [("treat > 0",)]
    assert "treat <= 0" in run.export("rules")


def test_gains_that_a_cost_reorders_show_the_figure_that_orders_them(learn):
    # The code gains more than the flag, but has far more splits to choose from.
    groups = [
        (strong, flag, f"c{code}", 2 + 8 * (strong == "p") + (flag == "u") + 2 * (code % 2), 12)
        for strong, flag, code in product("pq", "uv", range(16))
    ]
    run = learn(table(["strong", "flag", "code"], groups))
    lines = screen(run).partition("Gains at the root")[2].splitlines()[2:5]
    gains, _costs, scores = zip(
        *(map(float, re.findall(r"-?\d\.\d{4}", each)) for each in lines), strict=True
    )
    assert list(gains) != sorted(gains, reverse=True) and list(scores) == sorted(scores, reverse=True)


def test_a_list_is_negated_where_that_is_shorter_and_cut_only_between_values(learn):
    ways = ["Bank transfer (automatic)", "Credit card (automatic)", "Mailed check", "Electronic check"]
    tree = learn(table(["pay"], [(way, 70 if way == ways[3] else 10, 50) for way in ways])).tree
    assert (edge_label(tree, 1), edge_words(tree, 1)) == (
        "not Electronic check",
        "pay is not Electronic check",
    )
    assert path_words(tree, 1) == path_words(tree, 1, most=2) == "pay is not Electronic check"
    assert path_words(tree, 1, most=None) == f"pay in ({', '.join(ways[:3])})"

    places = [f"Iowa_DOT_and_Rail_Road_{number}" for number in range(6)]
    run = learn(table(["place"], [(each, 10 + 60 * (each < places[3]), 50) for each in places]))
    assert " ".join(texts(cards(drawn(run))[1])[:2]) == f"{places[0]} and 2 others"


def test_findings_that_differ_only_in_a_late_condition_read_differently_in_the_key(learn):
    names = [f"{word} " * 12 + "column" for word in ("first", "second", "third")]
    high = {("a", "a", "a"): 95, ("a", "a", "b"): 60}
    groups = [(*own, high.get(own, 5), 100 - high.get(own, 5)) for own in product("ab", repeat=3)]
    key = " ".join(texts(drawn(learn(table(names, groups), segments=2), max_leaves=1)))
    assert f"{names[2]} = a" in key and f"{names[2]} = b" in key and "…" not in key
