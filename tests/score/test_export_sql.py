"""Exported SQL, really run, against the plain predictor."""

import math
import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import duckdb
import pytest
import sqlglot
from postgres_server import postgres_server
from random_trees import ATTRIBUTES, TYPES, create_table, random_rows, random_tree, range_tree, reference
from support import write_csv

import gaintree
from gaintree.errors import InputError
from gaintree.load.table import StoredColumn
from gaintree.score.export import DIALECTS
from gaintree.score.export_sql import tree_sql
from gaintree.tree import Attribute

both_rules = pytest.mark.parametrize("missing", ["branch", "spread"])


def exported(tree, dialect="duckdb", table="data", reading=None):
    columns = [StoredColumn(attribute, "feature", reading or {}) for attribute in tree.attributes]
    return tree_sql(tree, columns, dialect, table, "")


class Database:
    def __init__(self, dialect, connection, url=None):
        self.dialect, self.connection, self.url = dialect, connection, url

    def fill(self, names, types, rows):
        self.connection.execute("drop table if exists data")
        self.connection.execute(create_table(["id", *names], ["integer", *types]))
        if self.dialect == "sqlite":
            rows = [[cell.isoformat() if isinstance(cell, date) else cell for cell in row] for row in rows]
        marks = ", ".join(["%s" if self.dialect == "postgres" else "?"] * (len(names) + 1))
        numbered = [(number, *row) for number, row in enumerate(rows)]
        self.connection.cursor().executemany(f"insert into data values ({marks})", numbered)

    def check(self, tree, rows):
        result = self.connection.execute(exported(tree, self.dialect))
        names = [column[0] for column in result.description]
        assert names == ["id", *(a.name for a in tree.attributes), "prediction", "probability", "node"]
        answers = [row[-3:] for row in sorted(result.fetchall(), key=lambda row: row[0])]
        expected = [reference(tree, row) for row in rows]
        assert answers == [(label, pytest.approx(share, abs=1e-12), node) for label, share, node in expected]


@pytest.fixture(
    scope="module", params=["duckdb", "sqlite", pytest.param("postgres", marks=pytest.mark.engines)]
)
def database(request):
    if request.param == "postgres":
        psycopg = pytest.importorskip("psycopg")
        with postgres_server() as url, psycopg.connect(url, autocommit=True) as connection:
            connection.execute("set jit = off")
            yield Database("postgres", connection, url)
    else:
        with closing((duckdb if request.param == "duckdb" else sqlite3).connect(":memory:")) as connection:
            yield Database(request.param, connection)


@both_rules
def test_random_trees_on_awkward_rows(database, missing):
    rows = random_rows(2, 150)
    database.fill([attribute.name for attribute in ATTRIBUTES], TYPES, rows)
    for seed, depth in enumerate((0, 1, 1, 2, 2, 3, 3, 4, 10, 16)):
        database.check(random_tree(seed, missing, depth), rows)


@both_rules
@pytest.mark.parametrize(
    ("leaves", "deep", "columns"),
    [
        (13, True, 2),
        (60, True, 30),
        pytest.param(420, True, 100, marks=pytest.mark.engines),
        pytest.param(2001, True, 1, marks=pytest.mark.engines),
        pytest.param(10_000, False, 3, marks=pytest.mark.engines),
    ],
)
def test_deep_and_wide_trees(database, missing, leaves, deep, columns):
    if (database.dialect, missing, leaves) == ("duckdb", "spread", 10_000):
        pytest.skip("DuckDB takes minutes to plan it")
    rng = random.Random(0)
    places = [0, leaves - 1, *(rng.randrange(2 * leaves) / 2 for _ in range(10))]
    rows = [[None if rng.random() < lack else x for _ in range(columns)] for x in places for lack in (0, 0.3)]
    tree = range_tree(leaves, missing, deep=deep, columns=columns)
    database.fill([attribute.name for attribute in tree.attributes], ["double precision"] * columns, rows)
    database.check(tree, rows)


@both_rules
@pytest.mark.parametrize("deep", [False, True])
def test_sql_grows_in_step_with_the_tree(missing, deep):
    small, large = (len(exported(range_tree(n, missing, deep=deep, columns=3)).split()) for n in (50, 200))
    assert large < 5 * small


@pytest.mark.parametrize("storage", ["float4", "decimal(9, 2)"])
def test_other_kinds_of_number_are_compared_as_doubles(database, storage):
    tree = range_tree(2, "branch", deep=False)
    tree.threshold[0] = 0.1
    database.fill(["x0"], [storage], [(0.1,), (0.09,), (0.11,), (0.0,)])
    stored = database.connection.execute(
        "select cast(x0 as double precision) from data order by id"
    ).fetchall()
    database.check(tree, stored)


def test_nan_is_missing_even_if_training_held_whole_numbers(database):
    tree = replace(range_tree(2, "branch", deep=False), attributes=(Attribute("x0", "numeric", "number"),))
    database.fill(["x0"], ["double precision"], [(math.nan,)])
    database.check(tree, [(None,)])


@pytest.mark.parametrize("threshold", [-math.inf, 5e-324, 1.7976931348623157e308])
def test_extreme_thresholds(database, threshold):
    tree = range_tree(2, "branch", deep=False)
    tree.threshold[0] = threshold
    rows = [(-math.inf,), (-1.0,), (0.0,), (1.0,), (math.inf,)]
    database.fill(["x0"], ["double precision"], rows)
    database.check(tree, rows)


@both_rules
def test_spellings_that_training_merged(database, missing):
    tree = next(tree for seed in range(99) if (tree := random_tree(seed, missing, 1)).attribute[0] == 1)
    spellings = {"P ": "p", "Q": "q", "?": None, "": None}
    database.fill(["select"], ["text"], [(cell,) for cell in spellings])
    result = database.connection.execute(exported(tree, database.dialect, reading={"spellings": spellings}))
    assert [row[-1] for row in result.fetchall()] == [reference(tree, (0, v))[2] for v in spellings.values()]


@both_rules
def test_sqlite_reads_numbers_that_it_imported_as_text(missing):
    tree = range_tree(12, missing, deep=False)
    with closing(sqlite3.connect(":memory:")) as connection:
        database = Database("sqlite", connection)
        database.fill(["x0"], ["text"], [("10",), ("2.0",), ("",), ("NA",)])
        database.check(tree, [(10,), (2,), (None,), (None,)])


def test_a_column_that_the_table_lacks_is_an_error(database):
    database.fill(["other"], ["integer"], [(1,)])
    with pytest.raises(Exception, match="x0"):
        database.connection.execute(exported(range_tree(2, "branch", deep=False), database.dialect))


@both_rules
@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_as_one_select(dialect, missing):
    for depth in (0, 2):
        (query,) = sqlglot.parse(exported(random_tree(3, missing, depth), dialect), dialect)
        assert query.named_selects == ["*", "prediction", "probability", "node"]


def test_text_stays_text_in_mysql_and_spark():
    tree = next(tree for seed in range(99) if (tree := random_tree(seed, "branch", 1)).attribute[0] == 0)
    assert "AS CHAR) AS BINARY) = 'a\\\\b\\\\'" in exported(tree, "mysql")
    assert "${" not in exported(tree, "spark")


@pytest.mark.parametrize(
    ("table", "written"),
    [
        ("sales.Orders", "sales.Orders"),
        ('"My.schema"."a""b"', '"My.schema"."a""b"'),
        ("select", '"select"'),
        ("order", '"order"'),
        ("t; drop table t", '"t; drop table t"'),
    ],
)
def test_table_names(table, written):
    assert exported(random_tree(0, "branch", 0), table=table).endswith(f"FROM {written}")


@pytest.mark.parametrize("table", ["", "a..b", "a.b.c.d", '"open'])
def test_malformed_table_names_are_refused(table):
    with pytest.raises(InputError, match="--table"):
        exported(random_tree(0, "branch", 0), table=table)


def test_exported_sql_reads_the_spellings_that_training_merged(learn, tmp_path):
    rows = [
        ["sunny", "no"],
        ["sunny", "no"],
        ["SUNNY ", "no"],
        ["rainy", "yes"],
        ["rainy", "yes"],
        ["?", "maybe"],
    ]
    source = write_csv(tmp_path / "t.csv", ["outlook", "play"], rows)
    with duckdb.connect() as client:
        client.execute("create table data as from read_csv(?, all_varchar = true)", [str(source)])
        scored = client.sql(learn(source).export("sql")).project("prediction").fetchall()
    assert scored == [(label,) for _, label in rows]


@both_rules
def test_instants_and_infinite_dates_in_another_time_zone(database, missing):
    start = datetime(2024, 3, 10, tzinfo=UTC)
    rows = [(str(start + timedelta(hours=hour)), "early" if hour < 8 else "late") for hour in range(12)]
    rows += [(None if database.dialect == "sqlite" else end, "early") for end in ("infinity", "-infinity")]
    database.fill(["x", "y"], ["timestamptz", "text"], rows)
    frame = duckdb.sql(
        "select unnest($1)::timestamptz as x, unnest($2) as y",
        params=list(map(list, zip(*rows, strict=True))),
    )
    source = (
        {"source": database.url, "table": "data", "ignore": ["id"]} if database.url else {"source": frame}
    )
    with gaintree.run(**source, missing=missing, prune="none", cv=0) as run:
        query = run.export("sql", dialect=database.dialect)
        assert all("+00:00'" in run.export("sql", dialect=dialect) for dialect in DIALECTS)
    if database.dialect != "sqlite":
        database.connection.execute("set timezone = 'America/New_York'")
    answers = database.connection.execute(
        f"select prediction from ({query}) as scored order by id"
    ).fetchall()
    assert answers == [(label,) for _, label in rows]
