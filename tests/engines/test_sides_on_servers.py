"""Each engine finds a comparison's sides as DuckDB does, and its SQL selects their rows alone."""

import pytest
from sites import as_parquet, assert_same_run
from support import records

pytestmark = pytest.mark.engines

# Nine months of orders, three arms, and a week's number that restates the period.
ORDERS = """
select timestamp '2024-04-01 00:00:00' + to_hours(i * 2) as ordered, 'W' || i // 84 as week,
    (i % 3)::int as arm, 'k' || i // 3 % 4 as kind, 'item ' || i % 700 as item,
    case when i % 97 > 0
        then (hash(i) % 10 + (i // 3 % 4 = 0)::int * (9 * (i >= 2196)::int + 9 * (i % 3 // 2)))::int
    end as spent
from range(3300) as numbers(i)
"""
QUESTIONS = {
    "mean": {"period": "ordered", "from_": "2024-Q3", "to": "2024-Q4", "ignore": "item"},
    "total": {"period": "ordered", "from_": "2024-05", "to": "2024-11", "total": True, "max_leaves": 3},
    "effect": {"treatment": "arm", "control": 0, "treated": 2, "ignore": ["ordered", "week", "item"]},
}


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("site", ["duckdb", "postgres", "spark"], indirect=True)
def test_a_comparison_is_the_same_on_every_engine(site, question, learn, tmp_path):
    parquet = as_parquet(ORDERS, tmp_path)
    there = site.put(parquet)
    run, expected = (learn(**source, **QUESTIONS[question]) for source in (there, {"source": parquet}))
    assert_same_run(run, expected)
    assert run.tree.attributes[run.tree.attribute[0]].name == "kind"
    assert "week" not in [each.name for each in run.tree.attributes]
    figures = "select node, rows_a, rows_b, round(difference, 9) from comparison order by node"
    assert run.sql(figures).fetchall() == expected.sql(figures).fetchall()
    for node in records(run, "select rows_a + rows_b as n, query from comparison join nodes using (node)"):
        query = f"select count(*) from ({node['query']}) as q"
        assert (run.sql(query).fetchall() if "data" in run.tables else site.rows(query)) == [(node["n"],)]
    if question == "mean":
        pruned = run.regrow(0, leaf=True, source=there["source"], no_report=True)
        assert pruned.sql(figures).fetchall() == run.sql(figures).fetchall()[:1]
