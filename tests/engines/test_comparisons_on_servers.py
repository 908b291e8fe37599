"""Each engine makes the comparison that DuckDB makes of a Parquet file of the same rows."""

from dataclasses import replace

import pytest
from sites import as_parquet, assert_sql_finds_the_rows
from support import records

from gaintree.base.tuning import Tuning

pytestmark = pytest.mark.engines

VISITS = """
select
    *,
    hash(i, 5) % 100 < 20 + 40 * (browser = 'b1' and arm = 'treated')::int as bought,
    (hash(i, 6) % 1000 / 10 * (1 + (age > 50 and arm = 'treated')::int))::double as spent
from (
    select
        i,
        i // 3 as customer,
        ['control', 'treated', 'other'][1 + (hash(i // 3, 1) % 3)::int] as arm,
        case when i % 11 > 0 then 'b' || hash(i, 2) % 4 end as browser,
        (18 + hash(i // 3, 3) % 60)::int as age,
        (1 + hash(i, 4) % 3)::int as w
    from range(3000) as numbers(i)
)
"""
EFFECT = {"treatment": "arm", "control": "control", "treated": "treated"}
CHANGE = {"period": "arm", "from_": "control", "to": "treated"}
LARGE = replace(Tuning(), large_table_rows=100, fewest_rows_to_subtract=100)


@pytest.mark.parametrize("site", ["duckdb", "postgres", "spark"], indirect=True)
@pytest.mark.parametrize(
    "options",
    [
        EFFECT | {"target": "bought", "entity": "customer", "count": "w"},
        CHANGE | {"target": "spent", "entity": "customer", "weight": "w"},
        CHANGE | {"target": "spent", "total": True, "no_entity": True, "max_leaves": 3, "tuning": LARGE},
    ],
    ids=["effect", "change", "total"],
)
def test_the_comparison_is_the_same(site, learn, tmp_path, options):
    unused = "spent" if options["target"] == "bought" else "bought"
    parquet = as_parquet(f"select * exclude (i, {unused}) from ({VISITS})", tmp_path)
    ours, local = learn(**site.put(parquet), cv=None, **options), learn(parquet, cv=None, **options)
    assert local.tree.leaf_count > 1
    for query in ("select * exclude (condition) from comparison", "from comparison_gains", "from balance"):
        assert records(ours, query) == [pytest.approx(row, abs=1e-9) for row in records(local, query)]
    assert_sql_finds_the_rows(ours, site, most=12)
