"""Each engine stacks a table's class counts as DuckDB does."""

import pytest
from sites import as_parquet, assert_same_run, assert_sql_finds_the_rows

pytestmark = pytest.mark.engines

COUNTS = """
select 'p' || i % 3 as plan, i // 3 as age, (i * 7 % 5)::int as "gone away", (i % 3 * 4 + 1)::int as stayed
from range(12) as numbers(i)
"""


@pytest.mark.parametrize("site", ["duckdb", "postgres", "spark"], indirect=True)
def test_class_counts_give_the_same_run(site, learn, tmp_path):
    parquet = as_parquet(COUNTS, tmp_path)
    run, expected = (
        learn(**source, class_counts="gone away,stayed", criterion="error", max_depth=2)
        for source in (site.put(parquet), {"source": parquet})
    )
    assert run.tree.labels == ("gone away", "stayed")
    assert_same_run(run, expected)
    assert_sql_finds_the_rows(run, site, most=3)
