"""Later rows that are written unlike the training rows, that lack labels, or that are of other groups."""

import json

import numpy as np
import pandas as pd
import pytest
from support import DATA, command, metric

import gaintree


def customers(n=1200, seed=0):
    """Those on the gold plan leave if they are over 20, and those in the north leave whatever their age."""
    chance = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "plan": chance.choice(["gold", "basic", "plus"], n),
            "age": chance.integers(1, 41, n),
            "zone": chance.choice(["north", "south", "east", "west", "centre", "isles"], n),
        }
    )
    leaves = (rows.plan == "gold") & (rows.age > 20) | (rows.zone == "north")
    return rows.assign(left=np.where(chance.random(n) < np.where(leaves, 0.8, 0.05), "yes", "no"))


THEN, NOW = customers(), customers(seed=1)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with gaintree.run(THEN, out=tmp_path_factory.mktemp("run"), no_report=True, cv=0) as run:
        yield run


def verdicts(result):
    """By whether the finding is about the plan and the age, or about the zone alone."""
    found = {"plan" if "plan" in each.segment else "zone": each.verdict for each in result.findings}
    assert len(found) == len(result.findings) == 2
    return found


def test_rows_like_the_training_rows_get_no_warning(run):
    result = run.evaluate(NOW)
    assert (result.warnings, verdicts(result)) == ([], {"plan": "holds", "zone": "holds"})


@pytest.mark.parametrize("respelled", [slice(None), slice(600)], ids=["all", "half"])
def test_a_respelled_positive_label_is_said_first_and_decides_nothing(run, respelled):
    rows = NOW.copy()
    rows.iloc[respelled] = rows.iloc[respelled].replace("yes", "<Y>")
    result = run.evaluate(rows)
    [warning] = result.warnings
    assert "'<Y>'" in warning and "'yes'" in warning and repr(result).startswith(warning[:40])
    assert (result.rate_now, result.metrics, verdicts(result)) == (None, [], {"plan": None, "zone": None})
    assert "&lt;Y&gt;" in result.to_html() and "have left = yes" not in result.to_html()
    assert json.loads(result.to_json())["mismatches"][0]["lost"] == ["yes"]


def test_a_respelled_other_label_leaves_the_rates_but_not_the_scores(run):
    result = run.evaluate(NOW.replace("no", "N"))
    assert (result.rate_now, result.metrics) == (pytest.approx((NOW.left == "yes").mean()), [])
    assert result.warnings and verdicts(result) == {"plan": "holds", "zone": "holds"}


@pytest.mark.parametrize(("column", "share"), [("left", 0.002), ("left", 0.1), ("plan", 0.2)])
def test_a_class_or_value_that_is_really_new_changes_no_verdict(run, column, share):
    added = customers(round(share * len(NOW)), seed=2).assign(**{column: "other"})
    result = run.evaluate(pd.concat([NOW, added]))
    assert "'other'" in result.warnings[0] and result.metrics
    assert verdicts(result) == {"plan": "holds", "zone": "holds"}


@pytest.mark.parametrize(
    "rows",
    [
        NOW.replace("gold", "premium"),
        NOW.assign(plan=NOW.plan.str[0]),
        NOW.assign(plan=NOW.plan.mask((NOW.plan == "gold") & (NOW.index > 100), "premium")),
        NOW.assign(plan=None),
        NOW.assign(age=np.nan),
        NOW.assign(age=""),
    ],
    ids=["value", "all values", "most cells", "no category", "no number", "blank text"],
)
def test_only_the_findings_that_rest_on_a_changed_column_lose_their_verdict(run, rows):
    result = run.evaluate(rows)
    assert len(result.warnings) == 1 and verdicts(result)["plan"] is None
    assert "with no verdict" in repr(result) and "a lot" not in repr(result)
    assert all(each.verdict == "holds" or each.reason == "mismatch" for each in result.findings)


def test_a_segment_whose_value_has_only_left_is_gone(run):
    result = run.evaluate(NOW[NOW.plan != "gold"])
    assert (result.warnings, verdicts(result)["plan"]) == ([], "gone")


@pytest.mark.parametrize("options", [{}, {"missing": "spread"}, {"count": "k"}, {"weight": "k"}], ids=str)
@pytest.mark.parametrize("labels", [{}, {"yes": True, "no": False}, {"yes": 7.5, "no": 0.25}], ids=str)
def test_sizes_are_of_all_rows_and_rates_of_the_labelled_ones(learn, options, labels):
    rows = THEN.assign(k=1 + THEN.index % 3, age=THEN.age.mask(THEN.index % 50 == 0))
    rows["left"] = rows.left.map(labels) if labels else rows.left
    run = learn(rows, target="left", max_depth=3, **options, numeric=["left"] * (7.5 in labels.values()))
    is_kept = rows.index % 4 > 0
    partly = run.evaluate(rows.assign(left=rows.left.convert_dtypes().where(is_kept)))
    whole, labelled = run.evaluate(rows), run.evaluate(rows[is_kept])
    assert (partly.rows, partly.labelled_rows, partly.notices) == (whole.rows, labelled.rows, [])
    assert partly.findings and partly.psi == pytest.approx(whole.psi)
    for own, of_all, of_labelled in zip(partly.findings, whole.findings, labelled.findings, strict=True):
        assert (own.n_now, own.rate_now) == pytest.approx((of_all.n_now, of_labelled.rate_now))
    assert "only those with a label" in partly.to_html()


def test_an_unclear_verdict_gives_its_true_reason(run):
    result = run.evaluate(NOW.assign(left=NOW.left.mask(NOW.zone == "north", "")))
    assert verdicts(result) == {"plan": "holds", "zone": "unclear"}
    assert "none of its rows has a label" in repr(result)
    result = run.evaluate(NOW.assign(left="no"))
    assert {each.reason for each in result.findings} == {"one_class"}
    assert "no row has left = yes" in repr(result) and "too few" not in repr(result)


def test_blanks_as_common_as_in_training_get_no_notice(learn, tmp_path):
    rows = pd.DataFrame({"card": [None] * 60 + [1.5, 2.5] * 20, "left": ["yes"] * 60 + ["no"] * 40})
    run = learn(rows)
    assert run.predict(rows, tmp_path / "a.csv").notices == ()
    assert run.evaluate(rows).warnings == []
    [notice] = run.predict(rows.assign(card=np.nan), tmp_path / "b.csv").notices
    assert "larger share than in training" in notice.say("en")


@pytest.mark.parametrize(
    ("cells", "later"),
    [
        (["Retail", "retail ", "Web", ""], ["RETAIL", "Retail", "web", "?"]),
        (["1", "1.0", "2.5", ""], ["1.00", "1", "2.50", "NA"]),
        (["2024-01-31", "2024-01-31", "2024-02-29", ""], ["2024/1/31", "2024/1/31", "2024/2/29", ""]),
    ],
    ids=["text", "numbers", "dates"],
)
def test_a_groups_run_knows_its_own_rows(tmp_path, cells, later):
    source, new = tmp_path / "all.csv", tmp_path / "new.csv"
    THEN.assign(shop=cells * 300).to_csv(source, index=False)
    THEN.assign(shop=later * 300).to_csv(new, index=False)
    done = command(
        "batch", source, "--target", "left", "--by", "shop", "--out", tmp_path / "b", "--no-report"
    )
    folders = sorted(path.parent for path in (tmp_path / "b").glob("*/run.duckdb"))
    assert len(folders) == 3, done.stderr
    for folder in folders:
        with gaintree.open(folder) as run:
            own, result = run.tree.n[0], run.evaluate(new)
            assert (result.rows, result.psi) == (own, pytest.approx(0))
            assert f"left out: {1200 - own:.0f}." in result.to_html()
            predicted = run.predict(new, tmp_path / "scored.csv")
            assert predicted.rows == 1200
            assert f"Other groups have {1200 - own:.0f} of" in predicted.notices[0].say("en")
    with gaintree.open(folders[-1]) as run:
        assert "all are taken to be of this run's group" in repr(run.evaluate(NOW))
        with pytest.raises(gaintree.InputError, match="no row of this run's group"):
            run.evaluate(NOW.assign(shop=None))


def test_held_out_rows_with_a_respelled_label_judge_nothing(learn):
    run = learn(THEN, test=NOW.replace("yes", "Y"), no_report=False)
    [notice] = run.notices
    assert notice.startswith("--test: In ") and notice.endswith("not judged on this file.")
    assert run.sql("select distinct evaluated_on from metrics").fetchall() == [("training",)]
    page = (run.path / "report.html").read_text(encoding="utf-8")
    assert page.index("training never saw") < page.index("<h2>") and "in test rows" not in page
    with pytest.raises(gaintree.InputError, match=r"--validation: .* 'Y'"):
        learn(THEN, validation=NOW.replace("yes", "Y"), prune="post")


def test_a_textbooks_few_held_out_rows_show_a_respelled_label(learn):
    held_out = pd.read_csv(DATA / "weather.csv").head(4).replace("yes", "Y")
    assert learn(DATA / "weather.csv", test=held_out).notices[0].endswith("not judged on this file.")


def test_one_new_class_among_many_leaves_the_test_rows_in_use(learn):
    def rows(seed, classes):
        label = np.random.default_rng(seed).integers(0, classes, 400)
        return pd.DataFrame({"x": label % 5, "kind": [f"kind {each}" for each in label]})

    for seed in range(1, 6):
        run = learn(rows(0, 30), test=rows(seed, 31), max_depth=1)
        assert "'kind 30'" in run.notices[0] and metric(run, "test") > 0


@pytest.mark.parametrize(
    "rows", [NOW.replace("gold", "premium"), NOW.assign(age=None)], ids=["value", "blank"]
)
def test_findings_are_not_checked_on_held_out_rows_with_a_changed_column(learn, rows):
    run = learn(THEN, test=rows, no_report=False)
    [notice] = run.notices
    assert notice.startswith("--test: ") and ("'premium'" in notice or "'age' is empty" in notice)
    assert run.sql("select count(held_out_n), count(*) from findings").fetchall() == [(0, 2)]
    page = (run.path / "report.html").read_text(encoding="utf-8")
    assert page.index("--test: ") < page.index("<h2>")


def test_one_small_segment_in_doubt_leaves_the_others_checked(learn):
    def rows(seed, most_gust):
        chance = np.random.default_rng(seed)
        plan, gust = chance.choice(["a", "b"], 6000), chance.integers(0, 100, 6000)
        rate = np.where(plan == "a", 0.5, np.where(gust > 95, 0.95, 0.05))
        late = np.where(chance.random(6000) < rate, "yes", "no")
        return pd.DataFrame({"plan": plan, "gust": np.where(gust <= most_gust, gust, np.nan), "late": late})

    run = learn(rows(0, 99), test=rows(1, 80), positive="yes", max_depth=2, cv=0, no_report=False)
    checked = dict(run.sql("select segment, held_out_n is not null from findings").fetchall())
    assert checked == {"plan = a": True, "plan = b and gust > 95": False}
