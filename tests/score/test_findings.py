import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats
from simulation import trial
from support import DATA, ROOT, metric, records, shared

from gaintree.model.attribute import Attribute
from gaintree.model.classes import Classes
from gaintree.model.numbers import Numbers
from gaintree.report.lines import as_text
from gaintree.report.page import report_html
from gaintree.report.summary import summary
from gaintree.score.intervals import interval
from gaintree.sklearn import GainTreeClassifier

PLANS = {"big": (240, 360), "small": (45, 15), "tiny": (12, 0), "plain": (100, 2900)}


def table(sizes):
    """From each plan's numbers of yes and no."""
    rows = [(plan, label) for plan, (yes, no) in sizes.items() for label in ["yes"] * yes + ["no"] * no]
    return pd.DataFrame(rows, columns=["plan", "left"])


def found(run):
    return records(run, "from findings order by rank")


def screen(run):
    return " ".join(as_text(summary(run.file, "en")).split())


def test_plain_intervals_are_wilsons_and_students():
    classes = Classes(Attribute("y", "categorical", "text", ("no", "yes")), positive=1)
    assert np.ravel(interval(classes, np.array([[33.0], [7.0]]))) == pytest.approx(
        stats.binomtest(7, 40).proportion_ci(method="wilson")
    )
    y = np.array([3.0, 1, 4, 1, 5, 9, 2, 6, 5, 3])
    sums = np.array([[len(y)], [y.sum()], [y @ y]])
    assert np.ravel(interval(Numbers(Attribute("y", "numeric", "number")), sums)) == pytest.approx(
        stats.ttest_1samp(y, 0).confidence_interval(), abs=0.01
    )


def test_the_top_interval_holds_the_truth_and_noise_has_no_finding():
    held = [each for seed in range(10) for each in trial(seed, "twins", "classes", {"max_depth": 4}, n=600)]
    assert held.count(True) >= 5
    assert held.count(False) <= 1
    unpruned = {"method": "cart", "max_depth": 4}
    assert [trial(seed, "noise", "classes", unpruned, n=600) for seed in range(4)] == [[]] * 4


def test_large_and_sure_comes_first_and_nothing_is_tiny(learn):
    run = learn(table(PLANS), method="id3")
    first, second = found(run)
    assert (first["segment"], second["segment"]) == ("plan = big", "plan = small")
    for each in (first, second):
        plain = stats.binomtest(each["positives"], each["n"]).proportion_ci(method="wilson")
        assert plain.low - 0.1 < each["rate_low"] < plain.low
        assert each["rate_high"] == pytest.approx(plain.high)
        assert run.sql(f"select count(*) from data where {each['condition']}").fetchall() == [(each["n"],)]
    assert run.findings.df()["rank"].tolist() == [1, 2]
    assert "plan = big" in run._repr_html_()


def test_segments_divides_findings_to_make_up_the_number(learn):
    rows = table({"a": (250, 250), "b": (200, 300), "c": (150, 350), "d": (50, 4950)})
    assert [each["n"] for each in found(learn(rows))] == [1500]
    assert [each["segment"] for each in found(learn(rows, segments=2))] == ["plan in (a, b)", "plan = c"]
    assert "--segments asks for 9, but the tree has only" in screen(learn(rows, segments=9))
    assert len(found(learn(table(PLANS), method="id3", segments=1))) == 1


def test_held_out_figures_are_of_rows_that_had_no_part_in_the_tree(learn):
    other = table({"big": (10, 30), "plain": (5, 95)})

    def held_out(**options):
        run = learn(table(PLANS), method="id3", **options)
        return [(each["held_out_n"], each["held_out_rate"]) for each in found(run)], screen(run)

    figures, text = held_out(test=other, validation=table(PLANS))
    assert figures == [(40, 0.25), (0, None)]
    assert "25.0% of 40 plan = big" in text
    assert held_out(validation=other)[0] == figures
    assert held_out(validation=table(PLANS), prune="post")[0] == [(None, None)] * 2


def test_weights_count_by_their_effective_size(learn):
    def top(weights):
        return found(learn(table(PLANS).assign(w=np.resize(weights, 3672)), weight="w", method="id3"))[0]

    even, uneven, scaled = top([5.0]), top([1.0, 9.0]), top([1000.0, 9000.0])
    assert (even["rows"], even["n"]) == (600, 3000)
    assert uneven["rate_low"] < even["rate_low"] - 0.01
    assert scaled["rate_low"] == pytest.approx(uneven["rate_low"])


def test_a_numeric_target_has_findings_above_and_below_the_mean(learn):
    kinds = np.repeat(["low", "usual", "high"], [100, 800, 100])
    price = 50 + 20.0 * (kinds == "high") - 10 * (kinds == "low") + np.random.default_rng(0).normal(size=1000)
    run = learn(pd.DataFrame({"kind": kinds, "price": price}), method="id3")
    high, low = found(run)
    assert (high["segment"], low["segment"]) == ("kind = high", "kind = low")
    assert 69 < high["rate_low"] < price[-100:].mean() < high["rate_high"] < 71
    assert low["mean"] == pytest.approx(price[:100].mean())
    assert "Where price is far from its mean" in screen(run)


def test_a_past_period_comes_after_what_can_recur(learn):
    early = table({"a": (270, 30), "b": (270, 30)}).assign(day=date(2020, 1, 1))
    late = table({"a": (210, 90), "b": (20, 1980)}).assign(day=date(2020, 1, 1) + timedelta(200))
    run = learn(pd.concat([early, late]), target="left", first=["day"])
    assert [(each["n"], each["past_period"]) for each in found(run)] == [(300, False), (600, True)]
    assert "a past period: day <=" in screen(run)


def test_with_many_classes_the_class_is_named(learn):
    note = "The findings are about 'Chinstrap', the rarest of 3 classes; --positive chooses another."
    assert note in screen(learn(DATA / "penguins.csv"))
    assert "the rarest" not in screen(learn(DATA / "penguins.csv", positive="Gentoo"))


def test_a_rare_class_leads_with_ranking(learn):
    run = learn(table(PLANS), method="id3")
    # The top 367.2 rows are tiny, small, and 295.2 of big.
    assert metric(run, "training", "top_tenth") == pytest.approx((12 + 45 + 295.2 * 0.4) / 397)
    share, caught = np.array(run.sql("select share, caught from cumulative_gains").fetchall()).T
    assert share * 3672 == pytest.approx([0, 12, 72, 672, 3672])
    assert caught * 397 == pytest.approx([0, 12, 57, 297, 397])
    page = report_html(run.file, "en")
    assert page.index("<h3>ranking (AUC)") < page.index("<h3>accuracy")
    assert screen(run).index("ranking (AUC)") < screen(run).index("accuracy")
    balanced = screen(learn(table({"a": (90, 10), "b": (10, 90)})))
    assert balanced.index("accuracy") < balanced.index("ranking (AUC)")


def test_a_column_that_gives_the_target_away_is_noticed(learn):
    run = learn(ROOT / "tests/cases/leak.csv")
    for text in (screen(run), *run.notices, report_html(run.file, "en").replace("&#39;", "'")):
        assert "--ignore 'model_score'" in text
    y = np.arange(400) % 4
    assert "--ignore 'score'" in learn({"score": y + np.linspace(0, 0.5, 400), "y": y}).notices[-1]
    for source in (DATA / "penguins.csv", DATA / "watermelon.csv", table(PLANS)):
        assert "--ignore" not in screen(learn(source))


def test_importance_shows_what_came_close(learn):
    rows = table({"a": (80, 20), "b": (20, 180)})
    run = learn(rows.assign(twin=rows.plan.str.upper(), other=np.resize(["x", "y"], 300)), target="left")
    assert run.sql("from contenders").fetchall() == [("plan", 1, 0), ("twin", 0, 1), ("other", 0, 0)]
    assert "Came close to winning" in report_html(run.file, "en")


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_scored_rows_have_their_finding_and_positive_probability(learn, kind):
    scored = learn(table(PLANS), method="id3").predict(kind({"plan": ["small", "plain", "big"]}))
    columns = pa.table(scored).to_pydict()
    assert list(columns) == ["plan", "prediction", "probability", "node", "positive_probability", "finding"]
    assert columns["finding"] == [2, None, 1]
    assert columns["positive_probability"] == pytest.approx([0.75, 1 / 30, 0.4])


def test_a_finding_that_is_a_split_is_on_all_its_rows_in_sql_too(learn):
    run = learn(table({"a": (250, 250), "b": (200, 300), "c": (150, 350), "d": (50, 4950)}))
    assert run.tree.is_split[found(run)[0]["node"]]
    query = "select finding, count(*), sum(positive_probability) from scored group by all order by 1"
    expected = [(1, 1500, pytest.approx(600)), (None, 5000, pytest.approx(50))]
    assert run.sql(f"with scored as ({run.export()}) {query}").fetchall() == expected
    assert run.predict(run.tables["data"]).query("scored", query).fetchall() == expected


def test_a_tables_own_finding_column_stays(learn):
    rows = table(PLANS).rename(columns={"plan": "Finding"})
    run = learn(rows, method="id3")
    with pytest.warns(UserWarning, match="named 'finding_2'"):
        scored = run.predict(rows.head(1))
    assert (scored["Finding"][0], scored["finding_2"][0]) == ("big", 1)
    assert run.sql(run.export()).columns == list(scored.columns)


def test_the_estimator_has_importances_and_nodes():
    rows = table(PLANS)
    features = pd.DataFrame({"same": "x", "plan": rows.plan})
    fitted = GainTreeClassifier(method="id3").fit(features, rows.left)
    assert fitted.feature_importances_.tolist() == [0, 1]
    assert fitted.tree_.n[fitted.apply(features.iloc[[0, -1]])].tolist() == [600, 3000]


def test_the_analysts_walk_works_on_telco(learn, tmp_path):
    """test_docs.py runs it on the made-up table."""
    source = shared("datasets/as-published/Telco-Customer-Churn.csv")
    run = learn(source, target="Churn", segments=5)
    assert len(found(run)) == 5
    assert run.export("png", max_leaves=10).startswith(b"\x89PNG")
    assert run.sql(f"select count(*) from ({run.export()}) where finding = 1").fetchall() == [(1036,)]
    assert [each.verdict for each in run.evaluate(source).findings] == ["holds"] * 5


def test_the_walk_shows_what_the_commands_print(learn, tmp_path):
    subprocess.run([sys.executable, DATA / "customers.py"], cwd=tmp_path, check=True)
    run = learn(tmp_path / "customers.csv", segments=5)
    printed = screen(run) + " ".join(str(run.evaluate(tmp_path / "next-month.csv")).split())
    printed += screen(learn(tmp_path / "customers.csv", max_conditions=2))
    page = (ROOT / "docs/segments.md").read_text(encoding="utf-8")
    shown = [line for block in page.split("```text\n")[1:] for line in block.split("```")[0].splitlines()]
    assert [line for line in shown if " ".join(line.rstrip("…").split()) not in printed] == []
