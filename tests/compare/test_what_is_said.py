"""A comparison's sentences and segments say no more and no less than its figures show."""

from datetime import date

import pyarrow as pa
import pytest

import gaintree
from gaintree.report.comparison import compared

CHANGE = {"question": "change", "target": "y", "period": "side", "from_": "a", "to": "b"}
EFFECT = {"target": "y", "treatment": "side", "control": "a"}


@pytest.fixture
def compare(learn):
    def compare(rows, names="group side y", **options):
        table = pa.Table.from_pylist([dict(zip(names.split(), row, strict=True)) for row in rows])
        return learn(table, cv=None, **options)

    return compare


def rates(**groups):
    """For each group, 1,000 rows a side. Side a's rate is 30%, and side b has so many positive rows."""
    return [
        (None if group == "missing" else group, side, y, n)
        for group, later in groups.items()
        for side, positives in (("a", 300), ("b", later))
        for y, n in ((1, positives), (0, 1000 - positives))
    ]


def answer(run):
    return compared(run.file).answer.say("en")


@pytest.mark.parametrize(
    ("missing", "others"),
    [(600, "group is neither edge nor missing"), (300, "(group is missing or is not edge)")],
)
def test_an_exclusion_says_where_the_missing_values_go(compare, missing, others):
    rows = rates(chrome=300, firefox=300, safari=300, edge=600, missing=missing)
    run = compare(rows, "group side y n", count="n", **EFFECT)
    assert run.sql("select segment from comparison where is_leaf and difference = 0").fetchall() == [
        (others,)
    ]


def test_the_answer_names_the_last_segment_in_full_since_it_skips_others(compare):
    rows = rates(best=800, good=500, c=300, d=300, e=300, f=300, g=300, h=300)
    said = answer(compare(rows, "group side y n", count="n", **EFFECT))
    assert "+50.0 points where group = best, and 0.0 points where group is none of (best, good)." in said


def test_a_total_names_its_largest_value_if_that_is_what_moved(compare):
    rows = [("web", "a", 900), ("web", "b", 600), ("shop", "a", 100), ("shop", "b", 101)]
    assert answer(compare(rows, total=True, **CHANGE)).endswith("; group = web accounts for 300.")
    rows = [
        ("web", "a", 900),
        ("web", "b", 300),
        *((g, s, n) for g in "xz" for s, n in (("a", 50), ("b", 300))),
    ]
    assert answer(compare(rows, total=True, **CHANGE)).endswith("; group = web accounts for 600.")


def test_a_table_too_small_to_test_does_not_claim_that_nothing_stands_out(compare):
    rows = [("app", "a", 0.1, 200), ("web", "a", 0.5, 800), ("app", "b", 0.12, 800), ("web", "b", 0.52, 200)]
    options = {"names": "group side y visits", "weight": "visits", **CHANGE}
    assert answer(compare(rows, **options)).endswith("; no segment has enough rows to be tested.")
    by_hand = compare(rows, first="group", **options)
    assert "a change of mix accounts for 0.24" in answer(by_hand)
    assert by_hand.sql("select count(p_value) from comparison").fetchall() == [(0,)]


@pytest.mark.parametrize("limit", [{"max_depth": 0}, {"min_split": 10_000}])
def test_the_arms_are_checked_even_if_the_root_may_not_split(compare, limit):
    cells = [("old", "a", 900), ("old", "b", 100), ("young", "a", 100), ("young", "b", 900)]
    rows = [(group, side, y, n) for group, side, n in cells for y in (0, 1)]
    run = compare(rows, "group side y n", count="n", **EFFECT, **limit)
    assert run.settings["arms_comparable"] == "false"
    assert answer(run).endswith("The tree was allowed no segments.")
    with pytest.warns(UserWarning, match="The arms are not comparable"):
        run.predict(pa.table({"group": ["old"]}))


def test_a_total_shows_things_but_nothing_that_may_identify_people(compare):
    rows = [
        (f"u{n}@example.com", f"4111-1111-{n * 13:04}", f"Gadget {n}", n, side, n * (7 + (side == "b")) % 31)
        for side in "ab"
        for n in range(60)
    ]
    options = {"names": "contact card product_name customer_id side y", "total": True, **CHANGE}
    run = compare(rows, **options)
    assert run.sql("select distinct attribute from contributions").fetchall() == [("product_name",)]
    assert not run.sql("from notices").fetchall()
    with pytest.raises(gaintree.InputError, match="--entity has no meaning in `gaintree change --total`"):
        compare(rows, entity="customer_id", **options)


@pytest.mark.parametrize(("last_month", "notices"), [(12, 0), (11, 1)])
def test_monthly_figures_cover_their_months(compare, last_month, notices):
    rows = [
        (group, date(2024, month, 1), month * 1.5) for group in "xz" for month in range(7, last_month + 1)
    ]
    run = compare(rows, total=True, **CHANGE | {"from_": "2024-Q3", "to": "2024-Q4"})
    assert str(run.sql("from notices").fetchall()).count("cover only part of 2024-Q4") == notices


def test_a_table_that_cannot_be_compared_says_why(compare):
    rows = [("x", "2024-07-01", 1.5), ("z", "2024-10-01", 2.5)]
    with pytest.raises(gaintree.InputError, match="'side' holds dates as text"):
        compare(rows, **CHANGE | {"from_": "2024-Q3", "to": "2024-Q4"})
    with pytest.raises(gaintree.InputError, match="no column to find segments in"):
        compare([("a", 1.5), ("b", 2.5)], "side y", **EFFECT)


def test_a_new_value_is_named_once_and_not_for_each_of_its_segments(compare):
    rows = [
        (plan, region, side, y)
        for region in "NS"
        for plan, side, y in (("basic", "a", 50), ("basic", "b", 51), ("plus", "b", 90))
    ]
    run = compare(rows, "plan region side y", total=True, first="region", **CHANGE)
    assert "New in b: plan = plus." in [each.say("en") for each in compared(run.file).details]
