"""Each engine finds the same segments under --max-conditions as DuckDB does."""

import pytest
from sites import as_parquet

pytestmark = pytest.mark.engines

ROWS = """
select
    'p' || hash(i, 1) % 3 as plan,
    case when i % 9 > 0 then (hash(i, 2) % 10) / 2 end as items,
    date '2024-01-01' + (hash(i, 3) % 300)::int as day,
    hash(i, 4) % 2 = 0 as is_new,
    (1 + hash(i, 5) % 3)::int as k,
    (hash(i, 6) % 10)::int
        + 7 * ((plan = 'p0' and is_new) or coalesce(items > 3 and day > '2024-06-01', false))::int
        {label} as y
from range(1500) as numbers(i)
"""


@pytest.mark.parametrize("site", ["duckdb", "postgres", "spark"], indirect=True)
@pytest.mark.parametrize(
    ("label", "options"),
    [("> 8", {"count": "k", "holdout": "20%"}), ("+ 0.5", {"weight": "k"})],
    ids=["classes", "numbers"],
)
def test_the_same_searched_findings(site, learn, tmp_path, label, options):
    parquet = as_parquet(ROWS.format(label=label), tmp_path)
    query = """
        select segment, n, excess, own_excess, rate_low, held_out_n
        from (from findings union all from low_findings) order by excess
    """
    found, expected = (
        learn(**source, max_depth=1, max_conditions=2, segments=2, **options).sql(query).fetchall()
        for source in (site.put(parquet), {"source": parquet})
    )
    assert found == [pytest.approx(row) for row in expected]
    assert sum(row[2] > 0 for row in found) >= 1
