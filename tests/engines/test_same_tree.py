"""Each engine learns what DuckDB learns from a Parquet file of the same rows."""

import pytest
from sites import as_parquet, assert_same_run, assert_sql_finds_the_rows, everything_in
from support import DATA, records, shared

from gaintree import InputError

pytestmark = pytest.mark.engines
# Spark Connect differs from classic Spark in transport alone, so the longer tests take one of the two.
classic = pytest.mark.parametrize("site", ["duckdb", "postgres", "spark"], indirect=True)
by_url = pytest.mark.parametrize("site", ["duckdb", "postgres", "connect"], indirect=True)

AWKWARD = r"""
select
    i as id,
    'hidden-' || md5(i::text) as token,
    case when i % 11 > 0 then hash(i, 1) % 2 = 0 end as flag,
    (hash(i, 2) % 700 / 100)::decimal(8, 2) as price,
    case i % 13 when 0 then 'nan' when 1 then 'inf' when 2 then '-0.0'
        else (hash(i, 3) % 9 / 10)::text end::real as "weight",
    date '2020-02-20' + (hash(i, 4) % 20)::int as "order date",
    timestamp '2021-03-14 01:00:00' + to_microseconds((hash(i, 5) % 9 * 1200000001)::bigint) as node,
    timestamptz '2021-11-07 05:00:00Z' + to_minutes((hash(i, 6) % 7 * 20)::int) as instant,
    ['a', 'A', 'a ', '', 'it''s', '${spark.app.name}', 'b\n\', '%s ?', '西瓜🍉'][1 + (hash(i, 7) % 9)::int]
        as "这是一个有二十一个汉字那么长的很长很长列名",
    'v' || hash(i, 8) % 30 as "a.b`c""d",
    [1e308, -1e308, 1e-300, 0][1 + (hash(i, 9) % 4)::int]::double as value,
    case when i % 17 > 0 then hash(i, 10) % 3 = 0 end as label
from range(240) as numbers(i)
"""
AWKWARD_FEATURES = ["flag", "price", "weight", "order date", "node", "instant", "value"]


@pytest.fixture
def compare(site, learn, tmp_path):
    """Run on the site and on a local file. Returns the site's run, once the two agree."""

    def run(query, **options):
        parquet = as_parquet(query, tmp_path)
        result = learn(**site.put(parquet), **options)
        assert_same_run(result, learn(parquet, **options))
        assert_sql_finds_the_rows(result, site, most=12)
        return result

    return run


def csv(path):
    return f"from read_csv('{path}', auto_type_candidates = [bigint, double, varchar])"


def test_watermelon_has_the_gains_of_the_book(compare):
    run = compare(csv(DATA / "watermelon.csv"))
    gains = dict(run.sql("select attribute, gain from gains where node = 0").fetchall())
    assert (gains["纹理"], gains["色泽"]) == pytest.approx((0.381, 0.109), abs=1e-3)


@by_url
@pytest.mark.parametrize(
    ("name", "options"),
    [("watermelon-3.0", {}), ("watermelon-2.0a", {"missing": "spread"}), ("lihang-loan", {})],
)
def test_textbook_files(compare, name, options):
    compare(csv(shared(f"datasets/textbook/{name}.csv")), **options)


@classic
def test_telco_with_cross_validation(compare):
    run = compare(csv(shared("datasets/clean/telco.csv")), cv=3, min_split=500)
    assert records(run, "select split_attribute from nodes where node = 0") == [
        {"split_attribute": "Contract"}
    ]


@classic
def test_hypothyroid_under_c45(compare):
    run = compare(csv(shared("datasets/clean/hypothyroid.csv")), method="c45")
    assert run.sql("select count(*) from nodes where status = 'leaf'").fetchall() == [(16,)]  # as Weka's J48


@by_url
@pytest.mark.parametrize(
    "options",
    [
        {"method": "auto", "cv": 2},
        {"method": "c45", "cv": 2},
        {"method": "id3", "criterion": "gini", "missing": "spread", "prune": "post"},
        {"method": "id3", "criterion": "gain-ratio", "missing": "branch", "prune": "pre"},
    ],
    ids=["auto", "c45", "gini-spread-post", "ratio-branch-pre"],
)
def test_methods_criteria_and_rules(compare, options, tmp_path):
    held_out = as_parquet(csv(DATA / "penguins.csv") + " where hash(body_mass_g) % 3 = 0", tmp_path)
    judging = {"validation": held_out, "test": held_out} if "prune" in options else {}
    compare(csv(DATA / "penguins.csv"), target="species", max_depth=3, **options, **judging)


@classic
@pytest.mark.parametrize(
    "options",
    [
        {"method": "cart", "prune": "ccp", "cv": 2, "categorical": "bill_depth_mm"},
        {
            "bands": "body_mass_g=3500,4200,5000",
            "ordinal": "island=Dream,Torgersen,Biscoe",
            "first": "body_mass_g",
        },
    ],
    ids=["sets-join", "bands-ordinal-first"],
)
def test_sets_joined_missing_values_and_bands(compare, options):
    gaps = "* replace (if(hash(bill_length_mm) % 7 = 0, null, island) as island)"
    run = compare(
        f"select {gaps} {csv(DATA / 'penguins.csv')}", target="species", max_depth=3, max_leaves=8, **options
    )
    asked = " ".join(node["path"] for node in records(run, "select path from nodes"))
    assert " in (" in asked and " or missing)" in asked


@by_url
def test_regrow_reads_the_source_again(site, learn, tmp_path):
    parquet, edit = (
        as_parquet(csv(DATA / "penguins.csv"), tmp_path),
        {"on": "body_mass_g", "at": 4000, "no_report": True},
    )
    place = site.put(parquet)
    run, local = learn(**place, target="species", max_depth=2), learn(parquet, target="species", max_depth=2)
    if "data" not in run.tables:
        with pytest.raises(InputError, match="add --source"):
            run.regrow(1, **edit)
    assert_same_run(run.regrow(1, source=place["source"], **edit), local.regrow(1, **edit))


@classic
def test_numbers_counted_in_bins(compare, tune):
    tune(large_table_rows=100)
    tune(fewest_rows_to_subtract=100)
    query = """
        select
            case when i % 9 > 0 then hash(i, 1) % 5000 / 7 end as x,
            case i when 0 then 1e308 when 1 then 5e-324 when 2 then '-inf'
                else hash(i, 2) % 900 - 450.5 end as y,
            (y > 123.4 or coalesce(x, 0) + hash(i, 3) % 300 > 800)::text as label
        from range(3000) as numbers(i)
    """
    run = compare(query, max_depth=3)
    assert records(run, "select 1 from queries where step like '%inside bins'")


on_postgres = pytest.mark.parametrize("site", ["postgres"], indirect=True)


@on_postgres
@pytest.mark.parametrize("options", [{"cv": 2}, {"missing": "spread"}], ids=["folds", "spread"])
def test_times_and_odd_numbers_get_the_same_bins(compare, tune, options):
    tune(large_table_rows=100, fewest_rows_to_subtract=100)
    query = """
        select
            case when i % 9 > 0 then date '2020-01-01' + (hash(i, 1) % 900)::int end as day,
            timestamp '2021-03-14' + to_microseconds((hash(i, 2) % 900000000)::bigint) as moment,
            (hash(i, 3) % 300 / 100)::real as single,
            9007199254740991 - (hash(i, 4) % 500)::bigint as huge,
            case when i % 5 > 0 then 0 else 'inf'::double end as ratio,
            1e12 * (single > 1.27)::int + 9 * (huge % 1000 > 700)::int + 5 * (minute(moment) > 6)::int
                + coalesce(year(day), 2020) * 3 + hash(i, 5) % 100 / 100 as amount
        from range(3000) as numbers(i)
    """
    run = compare(query, max_depth=4, numeric=["huge", "ratio"], **options)
    assert records(run, "select 1 from queries where step like '%inside bins'")


def joined_levels(run):
    found = run.sql(
        "select step from queries where step like '%categories' and sql like '% JOIN %'"
    ).fetchall()
    return sorted({int(step.split(":")[0].removeprefix("level ")) for (step,) in found})


@on_postgres
@pytest.mark.parametrize("levels", [40, 2], ids=["case", "case-then-joins"])
@pytest.mark.parametrize(
    "options",
    [{"method": "cart", "bands": "price=2,4"}, {"method": "id3", "ignore": 'a.b`c"d'}],
    ids=["cart", "id3"],
)
def test_a_case_picks_each_levels_rows_from_the_source(compare, tune, levels, options):
    tune(fewest_rows_to_subtract=100)
    tune(most_case_levels=levels)
    run = compare(AWKWARD, max_depth=6, min_split=4, **options)
    assert run.tree.depth.max() == 6
    assert joined_levels(run) == ([3, 4, 5] if levels == 2 else [])


@on_postgres
def test_a_case_parts_known_from_missing_and_serves_runs_of_nodes(compare, tune):
    tune(most_sums=20)
    query = """select if(i % 3 = 0, null, i % 41 / 2) as x, 'k' || i % 4 as kind,
        if(x is null, 'a', 'b') || i % 7 % 2 as label from range(150) as t(i)"""
    run = compare(query, method="cart", max_depth=4)
    assert (run.tree.split(0).thresholds, joined_levels(run)) == ((), [])
    assert run.sql("from queries where sql like '%level_rows.node >= %'").fetchall()


@on_postgres
@pytest.mark.parametrize(("values", "most_codes"), [(30, 50_000), (10, 8)], ids=["branches", "codes"])
def test_a_bushy_level_and_all_below_it_are_joined(compare, tune, values, most_codes):
    tune(most_case_codes=most_codes)
    query = f"""select 'v' || i % {values} as town, i % 7 < 3 as a, i % 11 < 5 as b,
        i % 13 < 6 as label from range(400) as t(i)"""
    assert joined_levels(compare(query, method="id3", first="town")) == [1, 2]


def test_awkward_types_and_names(compare):
    run = compare(AWKWARD, method="id3", max_depth=2, cv=2)
    # Only a local run holds its rows.
    assert ("hidden-" in everything_in(run)) == (run.settings["dialect"] == "duckdb")


@classic
def test_each_awkward_column_splits_as_its_sql_says(compare, site):
    """The class depends on one column after another, so that each is asked about."""
    query = f"""
        select * exclude (label, "a.b`c""d"), case
            when flag then 'p' when isnan("weight") then 'q' when "order date" > '2020-03-07' then 'r'
            when instant > '2021-11-07 06:50:00Z' then 's' when node > '2021-03-14 03:10:00' then 't'
            when #9 like '$%' or #9 like 'b%' then 'u' else 'v' end as label
        from ({AWKWARD})
    """
    run = compare(query, method="id3", criterion="gain-ratio", max_depth=6)
    asked = {row["split_attribute"] for row in records(run, "select split_attribute from nodes")}
    assert asked >= {
        "flag",
        "weight",
        "order date",
        "instant",
        "node",
        "这是一个有二十一个汉字那么长的很长很长列名",
    }
    assert_sql_finds_the_rows(run, site)


@by_url
def test_typed_columns_as_categories(compare):
    compare(AWKWARD, categorical=AWKWARD_FEATURES, prefer=["weight"], method="id3", max_depth=1)


@by_url
def test_a_numeric_target_with_counts_and_weights_and_rows_to_leave_out(compare):
    query = """select 'c' || i % 4 as kind, (i * 7 % 10)::int as size, (i % 3)::int as k, i % 5 / 2 as w,
        case i % 17 when 1 then null when 2 then 'inf'::double else i % 4 * 2.5 + i * 7 % 10 / 3 end as price
        from range(120) as t(i)"""
    run = compare(query, count="k", weight="w", max_depth=2)
    assert "Left out 40 rows in which 'k' is 0." in run.notices


ORDERS = """
select
    'hidden-' || md5(i::text) as order_id,
    timestamp '2024-01-01' + to_minutes((i * 431)::int) as placed,
    (time '06:00' + to_minutes((hash(i, 1) % 900)::int))::text as "packed at",
    ['a', 'B', 'c'][1 + (hash(i, 2) % 3)::int] as depot,
    (hash(i, 3) % 4)::int as items,
    (hash(i, 4) % 50)::int as price,
    1 + (hash(i, 5) % 3)::int as cases,
    hash(i, 6) % 9 + 9 * (isodow(placed) > 5)::int + 9 * ("packed at" > '17:00')::int - 0.5::double as delay
from range(400) as numbers(i)
"""


@classic
@pytest.mark.parametrize(
    "options", [{"holdout": "30%", "count": "cases"}, {"holdout_by": "placed"}], ids=["share", "latest"]
)
def test_derived_columns_and_held_out_rows(site, learn, tmp_path, options):
    options = {"derive": ["late=delay > 8", "each=price / items % 7"], "target": "late", **options}
    parquet = as_parquet(ORDERS, tmp_path)
    run = learn(**site.put(parquet), max_depth=3, **options)
    assert_same_run(run, learn(parquet, max_depth=3, **options))
    asked = {row["split_attribute"] for row in records(run, "select split_attribute from nodes")}
    assert asked >= {"weekday(placed)", "packed at"}
    assert ("hidden-" in everything_in(run)) == (run.settings["dialect"] == "duckdb")


@classic
def test_a_node_query_computes_derived_columns(compare):
    compare(ORDERS, derive=["late=delay > 8"], target="late", max_depth=3, holdout_by="placed")
