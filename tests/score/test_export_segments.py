"""`export --format segments`: one CASE that gives each row the finding that `predict` gives it."""

from dataclasses import replace

import duckdb
import pytest
import sqlglot
from random_trees import ATTRIBUTES, TYPES, random_rows, random_tree, reference, some_findings
from support import DATA, command

import gaintree
from gaintree.export import DIALECTS
from gaintree.export.sql import SqlOptions, segments_sql, tree_sql
from gaintree.load.table import StoredColumn
from gaintree.model.reading import Reading
from gaintree.model.segment import Segment

COLUMNS = [StoredColumn(attribute, "feature", Reading()) for attribute in ATTRIBUTES]


def found(database, sql):
    return [row[-1] for row in sorted(database.run(sql)[1], key=lambda row: row[0])]


@pytest.mark.parametrize("missing", ["branch", "spread", "join"])
def test_a_row_gets_the_finding_that_its_node_lies_in(database, missing):
    rows = random_rows(2, 150)
    database.fill([attribute.name for attribute in ATTRIBUTES], TYPES, rows)
    ranks = set()
    for seed in range(1 if database.dialect in ("spark", "clickhouse") else 6):
        tree = random_tree(seed + 7, missing, 4)
        findings = [Segment(tree, node) for node in some_findings(tree)]
        expected = [reference(tree, row)[-1] for row in rows]
        assert (
            found(database, segments_sql(tree, COLUMNS, findings, SqlOptions(database.dialect))) == expected
        )
        ranks |= set(expected)
    assert {None, 1} <= ranks


def test_of_overlapping_segments_the_first_wins_in_both_queries(database):
    rows = random_rows(3, 150)
    database.fill([attribute.name for attribute in ATTRIBUTES], TYPES, rows)
    trees = [random_tree(seed, "branch", 2) for seed in range(8)]
    trees = [tree for tree in trees if some_findings(tree)]
    findings = [Segment(tree, some_findings(tree)[0]) for tree in trees]
    matches = [[rank for rank, tree in enumerate(trees, 1) if reference(tree, row)[-1] == 1] for row in rows]
    assert any(len(ranks) > 1 for ranks in matches)
    expected = [min(ranks, default=None) for ranks in matches]
    options, leaf = SqlOptions(database.dialect), random_tree(0, "branch", 0)
    for write, tree in ((segments_sql, leaf), (tree_sql, leaf), (tree_sql, replace(trees[0]))):
        assert found(database, write(tree, COLUMNS, findings, options)) == expected


@pytest.fixture(scope="module", params=[None, 2], ids=["nodes", "searched"])
def penguins(request, tmp_path_factory):
    out = tmp_path_factory.mktemp("penguins")
    options = {"target": "sex", "cv": 0, "max_conditions": request.param}
    with gaintree.run(DATA / "penguins.csv", out=out, no_report=True, **options) as run:
        yield run


@pytest.mark.filterwarnings("ignore:.*has no value in 2 of the rows")
def test_the_command_agrees_with_predict(penguins):
    sql = command(
        "export", penguins.path, "--format", "segments", "--table", "birds", "--prefix", "x_"
    ).stdout
    database = duckdb.connect()
    birds = database.read_csv(str(DATA / "penguins.csv"), na_values=["NA", ""])
    birds.to_table("birds")
    result = database.sql(sql)
    assert result.columns == [*birds.columns, "x_finding"]
    expected = penguins.predict(DATA / "penguins.csv").select("finding").fetchall()
    assert result.select("x_finding").fetchall() == expected
    assert database.sql(penguins.export("sql", table="birds")).select("finding").fetchall() == expected
    assert {(None,), (1,)} <= set(expected)
    for rank, segment in penguins.findings.select("rank, segment").fetchall():
        assert f"--   {rank}: {segment}\n" in sql


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_it(penguins, dialect):
    query = sqlglot.parse_one(penguins.export("segments", dialect=dialect), dialect=dialect)
    assert query.named_selects[-1] == "finding"


def test_a_run_without_findings_says_so(learn):
    with pytest.warns(UserWarning, match="no findings"):
        sql = learn(DATA / "weather.csv", max_depth=0).export("segments")
    result = duckdb.connect().execute("create table data as select 1 as x").sql(sql)
    assert (result.fetchall(), str(result.types[1])) == ([(1, None)], "INTEGER")
