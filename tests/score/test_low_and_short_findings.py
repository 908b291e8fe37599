"""Low findings, excess, skewed amounts and --max-conditions."""

import numpy as np
import pandas as pd
import pytest
from simulation import SEARCH, trial
from support import DATA, ROOT, records
from test_findings import table

import gaintree

CASES = ROOT / "tests/cases"


def segments(run, name="findings"):
    return [row["segment"] for row in records(run, f"from {name} order by rank")]


def test_a_browser_that_never_converts_is_a_low_finding(learn):
    run = learn(CASES / "low-segment.csv")
    [low] = records(run, "from low_findings")
    assert (low["segment"], low["n"], low["positives"]) == ("browser = Safari", 150, 0)
    assert low["excess"] == pytest.approx(-150 * 555 / 2000)
    assert low["rate_low"] == 0 < low["rate_high"] < 0.05
    assert run.low_findings.columns == run.findings.columns
    assert run.predict(CASES / "low-segment.csv").filter("finding is not null").fetchall() == []


def test_a_skewed_amount_stands_out_by_its_ratio(learn):
    run = learn(CASES / "spend.csv")
    email, web = records(run, "from findings order by rank")
    assert (email["segment"], email["mean"], web["mean"]) == ("channel = email", 2.385, pytest.approx(0.3225))
    assert email["lift"] == pytest.approx(2.385 / 0.838125)
    assert email["excess"] == pytest.approx(2000 * (2.385 - 0.838125))
    rows = pd.read_csv(CASES / "spend.csv")
    assert [each.verdict for each in run.evaluate(rows.assign(spend=rows.spend / 3)).findings] == [
        "holds"
    ] * 2


def test_a_segment_that_spends_nothing_is_not_certain_to(learn):
    spend = np.append(np.resize([0] * 9 + [100], 1000), np.zeros(500))
    run = learn({"channel": np.repeat(["email", "web"], [1000, 500]), "spend": spend}, numeric=["spend"])
    [web] = records(run, "from findings where mean < 1")
    # No spender among 500 allows a rate of 3.69 in 500, by Poisson's interval. Selection adds a little.
    assert web["rate_low"] == 0
    assert 100 * 3.69 / 500 < web["rate_high"] < 1.1


def test_rank_by_excess_puts_the_most_cases_first(learn):
    rows = table({"small": (190, 10), "big": (600, 1400), "plain": (780, 7020)})
    assert segments(learn(rows, method="id3")) == ["plan = small", "plan = big"]
    for options in ({}, {"segments": 1}):
        [(segment, excess), *_] = (
            learn(rows, method="id3", rank="excess", **options)
            .sql("select segment, excess from findings order by rank")
            .fetchall()
        )
        assert (segment, excess) == ("plan = big", pytest.approx(600 - 2000 * 0.157))


@pytest.mark.parametrize("options", [{}, {"max_conditions": 1}])
def test_a_large_finding_does_not_hide_a_far_more_extreme_one(learn, options):
    run = learn(table({"a": (45, 15), "b": (900, 2100), "c": (350, 6650)}), **options)
    assert "plan = a" in segments(run)
    assert run.sql("select sum(own_share) from findings").fetchall() == [(pytest.approx(3060 / 10_060),)]


def test_a_searched_segment_inside_a_better_ranked_one_is_dropped(learn):
    x = np.arange(4000) % 100
    is_yes = np.arange(4000) // 100 % 20 < np.select([x >= 96, x >= 60], [20, 7], 1)
    rows = pd.DataFrame({"x": x, "y": np.where(is_yes, "yes", "no")})
    assert segments(learn(rows, max_conditions=1, rank="excess", cv=0)) == ["x > 59"]


def test_low_findings_are_rechecked(learn):
    run = learn(table({"a": (0, 400), "b": (0, 400), "c": (0, 400), "plain": (900, 2100)}), method="id3")
    result = run.evaluate(table({"a": (2, 398), "b": (100, 300), "c": (300, 100), "plain": (700, 2300)}))
    verdicts = [(each.verdict, each.reason) for each in result.low_findings]
    assert verdicts == [("holds", None), ("gone", None), ("gone", "reversed")]


def test_a_findings_query_adds_up_the_counts(learn):
    rows = pd.DataFrame({"x": list("aabb"), "y": ["yes", "no"] * 2, "k": [400, 100, 50, 450]})
    run = learn(rows, target="y", count="k")
    for name in ("findings", "low_findings"):
        [found] = records(run, f"from {name}")
        assert run.sql(found["query"]).fetchall() == [(500,)]


@pytest.mark.parametrize(("version", "name"), [(1, "auto"), (2, "regression")])
def test_an_older_file_has_excess_and_no_low_findings(release, version, name):
    with gaintree.open(release(version) / name) as run:
        average, found = run.tree.target.rate(run.tree.sums)[0], run.file.findings
        assert found
        assert [each.excess for each in found] == pytest.approx(
            [each.n * (each.rate - average) for each in found]
        )
        assert run.low_findings.fetchall() == []


def pockets(seed, n=3000):
    """Two segments that share no attribute, so that a tree needs up to four conditions for the second."""
    chance = np.random.default_rng(seed)
    rows = pd.DataFrame({name: chance.choice(["p", "q", "r"], n) for name in "abc"})
    rows["d"] = np.where(chance.random(n) < 0.05, np.nan, chance.integers(10, size=n) / 2)
    rate = np.select([(rows.a == "p") & (rows.b == "q"), (rows.c == "r") & (rows.d > 3)], [0.8, 0.65], 0.05)
    return rows.assign(y=np.where(chance.random(n) < rate, "yes", "no"))


POCKETS = [{"a = p", "b = q"}, {"c = r", "d > 3"}]


def conditions(run):
    return [set(each.split(" and ")) for each in segments(run)]


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """The tree is a stump, so it lacks most of the attributes that the findings name."""
    options = {"max_conditions": 2, "max_depth": 1, "cv": 0, "test": pockets(1)}
    with gaintree.run(pockets(0), out=tmp_path_factory.mktemp("searched"), **options) as run:
        yield run


def test_the_search_finds_short_segments_that_overlap(searched):
    assert conditions(searched) == POCKETS
    rows, later = pockets(0), pockets(1)
    first, second = records(searched, "from findings order by rank")
    inside = rows.query("c == 'r' and d > 3")
    assert (second["node"], second["n"], second["positives"]) == (None, len(inside), sum(inside.y == "yes"))
    assert first["own_share"] == first["share"]
    assert second["own_share"] * 3000 == pytest.approx(len(inside.query("a != 'p' or b != 'q'")))
    assert second["held_out_rate"] == pytest.approx(np.mean(later.query("c == 'r' and d > 3").y == "yes"))
    assert len(searched.sql(second["query"])) == len(inside)
    assert all(len(each.path) <= 2 for each in searched.file.low_findings)
    assert searched.file.low_findings


def test_searched_findings_are_scored_exported_and_rechecked(searched):
    rows = pockets(0)
    expected = np.select([(rows.a == "p") & (rows.b == "q"), (rows.c == "r") & (rows.d > 3)], [1, 2]).tolist()
    assert searched.predict(rows).finding.fillna(0).tolist() == expected
    for query in (searched.export("sql"), searched.export("segments")):
        counted = searched.sql(f"select count(finding), sum(finding) from ({query})").fetchall()
        assert counted == [(np.count_nonzero(expected), sum(expected))]
    later = pockets(2)
    assert [each.verdict for each in searched.evaluate(later).findings] == ["holds"] * 2
    respelled = searched.evaluate(later.replace({"c": {"r": "R2"}}))
    assert [each.reason for each in respelled.findings] == [None, "mismatch"]


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: (rows.assign(y=(rows.y == "yes") * 9.5 + rows.index % 11), {}),
        lambda rows: (rows.assign(w=1 + rows.index % 3), {"weight": "w", "method": "c45"}),
        lambda rows: (rows.assign(customer_id=rows.index // 2), {"entity": "customer_id"}),
        lambda rows: (rows.assign(y=rows.y.where(rows.y == "yes", rows.b)), {"positive": "yes"}),
    ],
    ids=["numbers", "weights and spread", "entities", "four classes"],
)
def test_the_search_works_for_every_kind_of_run(learn, change):
    rows, options = change(pockets(0))
    found = conditions(learn(rows, target="y", max_conditions=2, max_depth=1, cv=0, **options))
    assert [each for each in found if each in POCKETS] == POCKETS


def test_the_search_counts_a_large_tables_numbers_in_bins(learn, tune):
    tune(large_table_rows=1000)
    rows = pockets(0).assign(z=np.random.default_rng(3).random(3000))
    assert conditions(learn(rows, target="y", max_conditions=2, max_depth=1, cv=0)) == POCKETS


def test_the_search_encodes_no_row_again_and_counts_bands_as_their_sql_does(learn):
    run = learn(pockets(0), target="y", max_conditions=2, max_depth=1, cv=0, bands={"d": [1, 3, 4]})
    assert conditions(run) == POCKETS
    for each in records(run, "from findings union all from low_findings"):
        assert len(run.sql(each["query"])) == each["n"]
    filters = records(run, "select sql from queries where step like '%segments: filter rows'")
    assert filters and not any("'r'" in each["sql"] for each in filters)


def test_one_condition_may_have_two_bounds(learn):
    age = np.arange(4000) % 80
    left = np.where((np.arange(4000) // 80 % 10) < np.where((age > 30) & (age <= 40), 7, 1), "yes", "no")
    assert segments(learn({"age": age, "left": left}, max_conditions=1)) == ["30 < age <= 40"]


def test_a_searched_finding_names_the_node_that_has_its_conditions(learn):
    run = learn(DATA / "watermelon.csv", max_conditions=1, segments=1)
    [(node, segment)] = run.sql("select node, segment from findings").fetchall()
    assert run.sql(f"select path from nodes where node = {node}").fetchall() == [(segment,)]


@pytest.mark.parametrize(
    "options", [{}, {"method": "cart", "max_depth": 5}, SEARCH], ids=["auto", "cart", "search"]
)
@pytest.mark.parametrize("kind", ["classes", "spending"])
def test_noise_gives_a_finding_in_at_most_one_run_of_twenty(kind, options):
    assert sum(bool(trial(seed, "noise", kind, options)) for seed in range(20)) <= 1


def test_the_intervals_of_searched_findings_hold_the_truth():
    held = [each for seed in range(10) for each in trial(seed, "slope", "classes", SEARCH)]
    assert len(held) == 20
    assert held.count(False) <= 1
