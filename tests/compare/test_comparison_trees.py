"""What comparisons find and store, and how they are steered."""

import math
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from support import records, shared
from trials import TRIALS, draw

import gaintree
from gaintree import InputError
from gaintree.base.errors import SelfCheckError
from gaintree.base.tuning import Tuning
from gaintree.model.comparison import Change
from gaintree.model.comparison.means import chi_square_tail

EFFECT = {"target": "y", "treatment": "side", "control": "a"}
CHANGE = {"target": "y", "period": "side", "from_": "a", "to": "b"}


@pytest.fixture
def compare(learn):
    return lambda source, **options: learn(source, cv=None, **options)


def counted(*cells):
    """A table of counts, from (group, side, rows, positive rows)."""
    rows = [
        {"group": group, "side": side, "y": y, "n": n}
        for group, side, everyone, positives in cells
        for y, n in (("yes", positives), ("no", everyone - positives))
        if n
    ]
    return pa.Table.from_pylist(rows)


def leaves(run, columns="difference"):
    found = run.sql(f"select segment, {columns} from comparison where is_leaf").fetchall()
    return {segment: figures[0] if len(figures) == 1 else tuple(figures) for segment, *figures in found}


def test_one_browser_accounts_for_the_fall(compare):
    months = [shared(f"cases/{name}-month.csv") for name in ("last", "this")]
    run = compare(months, question="change", target="converted", positive="yes")
    found = run.sql("select segment, value_a, value_b, contribution from comparison where node < 3")
    assert {row[0]: row[1:] for row in found.fetchall()} == {
        "all rows": pytest.approx((0.3, 0.21, -0.09)),
        "browser = Chrome": pytest.approx((0.3, 0.3, 0)),
        "browser = Safari": pytest.approx((0.3, 0, -0.09)),
    }


def test_a_campaign_helps_new_customers_and_harms_loyal_ones(compare):
    run = compare(shared("cases/campaign.csv"), target="bought", treatment="arm", control="control")
    assert leaves(run) == pytest.approx({"customer = new": 0.15, "customer = loyal": -0.1})
    assert (run.settings["segments_differ"], run.settings["arms_comparable"]) == ("true", "true")


def test_retail_sales(compare):
    source = shared("datasets/comparisons/retail.csv")
    run = compare(source, period="quarter", from_="Q3", to="Q4", target="sales", total=True)
    whole = run.sql("select value_a, value_b, difference from comparison where node = 0").fetchall()
    assert whole == [pytest.approx((582_007.57, 600_178.89, 18_171.32))]
    query = "select value, contribution from contributions where attribute = 'department' and rank <= 3"
    expected = {"GROCERY": 19_327.08, "DRUG GM": 12_569.10, "FUEL": -11_150.64}
    assert dict(run.sql(query).fetchall()) == pytest.approx(expected)
    segments = leaves(run, "round(contribution)")
    assert len(segments) == 8
    assert [segments[f"product_category = {name}"] for name in ("STONE FRUIT", "TURKEY")] == [-3052, 2993]


def test_legislators_differ_too_little_for_a_search(compare):
    source = shared("datasets/comparisons/legislators.csv")
    options = {"treatment": "treat_out", "control": 0, "target": "responded", "positive": "1"}
    run = compare(source, **options)
    assert leaves(run, "value_a, value_b") == {"all rows": pytest.approx((0.555, 0.289), abs=1e-3)}
    assert run.settings["segments_differ"] == "false"
    run = compare(source, **options, first=["leg_black"])
    assert list(leaves(run).values()) == pytest.approx([-0.275, -0.146], abs=1e-3)
    assert records(run, "from comparison")[0]["p_value"] == pytest.approx(0.014, abs=1e-3)
    assert run.settings["segments_differ"] == "false"


def test_a_fall_in_the_whole_can_hide_a_rise_in_every_part(compare):
    cells = ("x", "a", 800, 400), ("x", "b", 200, 104), ("z", "a", 200, 20), ("z", "b", 800, 96)
    run = compare(counted(*cells), count="n", **CHANGE)
    assert leaves(run, "difference, from_rate, from_mix") == {
        "group = x": pytest.approx((0.02, 0.2 * 0.02, -0.6 * (0.5 - 0.42))),
        "group = z": pytest.approx((0.02, 0.8 * 0.02, 0.6 * (0.1 - 0.42))),
    }
    run = compare(counted(*cells), count="n", **EFFECT)
    assert run.settings["arms_comparable"] == "false"
    [balance] = records(run, "from balance where predicts_arm")
    assert (balance["segment"], balance["share_a"], balance["share_b"]) == ("group = x", 0.8, 0.2)


def test_new_and_lost_segments(compare):
    cells = ("kept", "a", 800, 240), ("kept", "b", 800, 240), ("old", "a", 200, 10), ("young", "b", 200, 160)
    run = compare(counted(*cells), count="n", **CHANGE)
    assert leaves(run, "presence, difference, contribution") == {
        "group = kept": (None, 0, 0),
        "group = old": ("lost", None, pytest.approx(0.04)),
        "group = young": ("new", None, pytest.approx(0.11)),
    }
    run = compare(counted(*cells), count="n", total=True, **CHANGE)
    assert leaves(run, "contribution") == {"group = kept": 0, "group = old": -10, "group = young": 160}


def test_contributions_that_do_not_add_up_stop_the_run(compare, monkeypatch):
    right = Change.contributions
    monkeypatch.setattr(Change, "contributions", lambda *given: {"contribution": right(*given)["from_mix"]})
    with pytest.raises(SelfCheckError, match=r"add up to 0 where the whole change is 0\.1"):
        compare(
            counted(*((group, *own) for group in "xz" for own in (("a", 50, 5), ("b", 50, 10)))),
            count="n",
            **CHANGE,
        )


def test_a_few_values_form_one_segment(compare):
    gains = {f"g{number:02}": 100 * (number in (3, 7)) for number in range(12)}
    cells = [(name, side, 500, 100 + gain * (side == "b")) for name, gain in gains.items() for side in "ab"]
    assert leaves(compare(counted(*cells), count="n", **EFFECT)) == pytest.approx(
        {"group in (g03, g07)": 0.2, "group is none of (g03, g07)": 0}
    )


def test_the_default_limit_on_leaves_makes_room_for_first(compare):
    cells = [(f"g{k:02}", side, 5000, 100 + 400 * k * (side == "b")) for k in range(12) for side in "ab"]
    sizes = [
        compare(counted(*cells), count="n", **EFFECT, **options).tree.leaf_count
        for options in ({}, {"max_leaves": 3}, {"first": ["group"]})
    ]
    assert sizes == [8, 3, 12]


@pytest.fixture(scope="module")
def older_gain():
    return draw(TRIALS["effect: a threshold"], 0)[0].select(["plan", "age", "score", "side", "y"])


@pytest.mark.parametrize("sides", [EFFECT, CHANGE | {"total": True}])
def test_a_large_table_is_counted_in_bins_and_gives_the_same_split(compare, older_gain, sides):
    large = replace(Tuning(), large_table_rows=100, fewest_rows_to_subtract=100)
    small, binned = (compare(older_gain, **sides, max_leaves=2, tuning=own) for own in (Tuning(), large))
    assert binned.sql("from queries where step like '%bins%'").fetchall()
    assert leaves(binned) == leaves(small)
    assert small.tree.split(0).thresholds == pytest.approx((55,), abs=3)


def test_regrowing_and_exploring_keep_the_comparison(compare, older_gain, tmp_path):
    run = compare(older_gain, **EFFECT)
    regrown = run.regrow(0, on="plan", out=tmp_path / "regrown", no_report=True)
    assert [segment.split()[0] for segment in leaves(regrown)] == ["plan"] * regrown.tree.leaf_count
    with gaintree.explore(older_gain, **EFFECT) as explorer:
        assert explorer.candidates(0)[0].attribute == "age"
        explorer.split(0, "plan")
        saved = explorer.save(tmp_path / "explored", no_report=True)
    assert leaves(saved, "difference, difference_low") == leaves(regrown, "difference, difference_low")


def test_rows_get_their_segment_and_effect_but_cannot_be_judged(compare, older_gain):
    run = compare(older_gain, **EFFECT)
    rows = older_gain.select(["age"]).append_column("segment", pa.array(["own"] * len(older_gain)))
    with pytest.warns(UserWarning, match="its own column 'segment'"):
        predicted = run.predict(rows)
    _age, _own, segment, effect, node = predicted.column_names
    assert (effect, node) == ("effect", "node")
    found = predicted.group_by([segment, effect]).aggregate([([], "count_all")]).to_pylist()
    assert {row[segment]: (row[effect], row["count_all"]) for row in found} == leaves(
        run, "difference, n_a + n_b"
    )
    with pytest.raises(InputError, match="This run is a comparison"):
        run.evaluate(older_gain)


@pytest.mark.parametrize("scale", [1e-200, 1e9])
def test_the_unit_of_an_amount_changes_no_segment(compare, older_gain, scale):
    amounts = np.random.default_rng(0).normal(1e6, 0.2, len(older_gain)) + (
        older_gain["y"].to_numpy() == "yes"
    )
    plain, scaled = (compare(older_gain.set_column(4, "y", [amounts * by]), **EFFECT) for by in (1, scale))
    assert len(expected := leaves(plain, "difference_low")) > 1
    assert leaves(scaled, f"difference_low / {scale}") == pytest.approx(expected)


def test_copies_of_a_customers_row_add_no_evidence(compare, older_gain):
    table = older_gain.slice(0, 4000).drop(["score"])
    copies = table.append_column("customer", [np.arange(4000)]).take(np.arange(4000).repeat(3))
    single, tripled = compare(table, **EFFECT), compare(copies, entity="customer", **EFFECT)
    assert (
        float(tripled.settings["design_effect"])
        == records(tripled, "from comparison")[0]["design_effect"]
        == 3
    )
    assert leaves(tripled, "difference_low, difference_high") == {
        segment: pytest.approx(interval, abs=2e-3)
        for segment, interval in leaves(single, "difference_low, difference_high").items()
    }


@pytest.mark.parametrize(("x", "freedom"), [(3.841, 1), (5.991, 2), (11.070, 5), (31.410, 20)])
def test_the_tail_of_chi_square_has_the_published_critical_values(x, freedom):
    assert math.isclose(chi_square_tail(x, freedom), 0.05, abs_tol=1e-4)
