"""Exported SQL, really run, against the plain predictor."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
import sqlglot
from databases import SERVERS
from random_trees import (
    ATTRIBUTES,
    TYPES,
    build,
    random_rows,
    random_tree,
    range_tree,
    reference,
    some_findings,
)

from gaintree.base.errors import InputError
from gaintree.export import DIALECTS
from gaintree.export.sql import SqlOptions, tree_sql
from gaintree.load.table import StoredColumn
from gaintree.model.attribute import Attribute
from gaintree.model.reading import Reading
from gaintree.model.segment import Segment
from gaintree.model.split import Split

both_rules = pytest.mark.parametrize("missing", ["branch", "spread", "join"])
ADDED = ["prediction", "probability", "node", "positive_probability", "finding"]
SLOW_TO_PLAN = ("spark", "clickhouse")


def exported(tree, dialect="duckdb", table="data", reading=None):
    columns = [StoredColumn(attribute, "feature", reading or Reading()) for attribute in tree.attributes]
    findings = [Segment(tree, node) for node in some_findings(tree)]
    return tree_sql(tree, columns, findings, SqlOptions(dialect, table))


def check(database, tree, rows):
    names, found = database.run(exported(tree, database.dialect))
    assert names == ["id", *(a.name for a in tree.attributes), *ADDED]
    answers = [row[-5:] for row in sorted(found, key=lambda row: row[0])]
    expected = [reference(tree, row) for row in rows]
    assert answers == [pytest.approx(each, abs=1e-12) for each in expected]


@both_rules
def test_random_trees_on_awkward_rows(database, missing):
    rows = random_rows(2, 150)
    database.fill([attribute.name for attribute in ATTRIBUTES], TYPES, rows)
    trees = list(enumerate((0, 1, 1, 2, 2, 3, 3, 4, 10, 16)))
    for seed, depth in trees[7:8] if database.dialect in SLOW_TO_PLAN else trees:
        check(database, random_tree(seed, missing, depth), rows)


@both_rules
@pytest.mark.parametrize(
    ("database", "leaves", "deep", "columns"),
    [
        *((name, 60, True, 30) for name in ("duckdb", "sqlite")),
        *(pytest.param(name, 60, True, 30, marks=pytest.mark.engines) for name in SERVERS),
        *(
            pytest.param(name, *size, marks=pytest.mark.engines)
            for name in ("duckdb", "sqlite", "postgres")
            for size in ((420, True, 100), (2001, True, 1), (10_000, False, 3))
        ),
    ],
    indirect=["database"],
)
def test_deep_and_wide_trees(database, missing, leaves, deep, columns):
    rng = random.Random(0)
    places = [0, leaves - 1, *(rng.randrange(2 * leaves) / 2 for _ in range(10))]
    rows = [[None if rng.random() < lack else x for _ in range(columns)] for x in places for lack in (0, 0.3)]
    tree = range_tree(leaves, missing, deep=deep, columns=columns)
    database.fill([attribute.name for attribute in tree.attributes], ["double precision"] * columns, rows)
    check(database, tree, rows)


def test_bands_and_a_large_set_with_missing_joined(database):
    towns = tuple(f"town {number}" for number in range(200))
    attributes = (
        Attribute(
            "age", "numeric", "float", ("a", "b", "c", "d"), True, is_ordered=True, bands=(25, 35.5, 45)
        ),
        Attribute("town", "categorical", "text", towns, True),
    )
    by_depth = (
        Split(0, (25, 35.5, 45), np.array([1, 0, 1, 1, 2], np.int16)),
        Split(1, None, np.array([1, *(number % 50 == 7 for number in range(200))], np.int16)),
    )

    def split(depth, _state):
        return (by_depth[depth], by_depth[depth].codes) if depth < 2 else None

    rows = [
        (age, town) for age in (None, 25, 25.5, 35.5, 45, 45.5) for town in (None, "town 0", "town 57", "new")
    ]
    database.fill(["age", "town"], ["double precision", "text"], rows)
    check(database, build(attributes, "join", split, lambda: [1, 2, 0]), rows)


@both_rules
@pytest.mark.parametrize("deep", [False, True])
def test_sql_grows_in_step_with_the_tree(missing, deep):
    small, large = (len(exported(range_tree(n, missing, deep=deep, columns=3)).split()) for n in (50, 200))
    assert large < 5 * small


@pytest.mark.parametrize("storage", ["float4", "decimal(9, 2)"])
def test_other_kinds_of_number_are_compared_as_doubles(database, storage):
    tree = range_tree(2, "branch", deep=False)
    tree.splits[0] = replace(tree.splits[0], thresholds=(0.1,))
    database.fill(["x0"], [storage], [(0.1,), (0.09,), (0.11,), (0.0,)])
    check(database, tree, [(x,) for x in (0.1, 0.09, 0.11, 0.0)])


def test_nan_is_missing_even_if_training_held_whole_numbers(database):
    tree = replace(range_tree(2, "branch", deep=False), attributes=(Attribute("x0", "numeric", "number"),))
    database.fill(["x0"], ["double precision"], [(math.nan,)])
    check(database, tree, [(None,)])


@pytest.mark.parametrize("threshold", [-math.inf, 5e-324, 1.7976931348623157e308])
def test_extreme_thresholds(database, threshold):
    tree = range_tree(2, "branch", deep=False)
    tree.splits[0] = replace(tree.splits[0], thresholds=(threshold,))
    rows = [(-math.inf,), (-1.0,), (0.0,), (1.0,), (math.inf,)]
    if database.dialect == "mysql":  # it has no infinity
        rows = rows[1:-1]
    database.fill(["x0"], ["double precision"], rows)
    check(database, tree, rows)


def test_a_column_that_the_table_lacks_is_an_error(database):
    database.fill(["other"], ["integer"], [(1,)])
    with pytest.raises(Exception, match="x0"):
        database.run(exported(range_tree(2, "branch", deep=False), database.dialect))


@both_rules
@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_as_one_select(dialect, missing):
    for depth in (0, 2):
        (query,) = sqlglot.parse(exported(random_tree(3, missing, depth), dialect), dialect)
        assert query.named_selects == ["*", *ADDED]


@both_rules
def test_names_stay_names(database, missing):
    names = ["密度 ${x}", "a\\\"`'; --", "x\n, 1 as y\r*/\\", "宽" * 21]
    tree = range_tree(16, missing, deep=False, columns=4)
    tree = replace(tree, attributes=tuple(Attribute(name, "numeric", "float") for name in names))
    rows = [(x, x, None if x % 3 else x, x) for x in range(16)]
    database.fill(names, ["integer"] * 4, rows)
    check(database, tree, rows)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_comment_lists_the_columns_that_the_tree_asks_about(dialect):
    tree = range_tree(4, "branch", deep=False, columns=3)
    names = ("a\r\nselect 1; ${env:X}\u2028", "rate", "unasked")
    tree = replace(tree, attributes=tuple(Attribute(name, "numeric", "float") for name in names))
    assert exported(tree, dialect, reading=Reading(scale="percent")).splitlines()[:5] == [
        f'-- gaintree: predicts "actual", in {dialect} SQL.',
        "-- The table needs these columns:",
        '--   "a\\r\\nselect 1; $\\{env:X}\\u2028": number, with 50% as 0.5',
        '--   "rate": number, with 50% as 0.5',
        "-- The CASE tests working columns, which hold those cells as gaintree predict reads them.",
    ]


def test_a_variable_in_a_table_name_is_refused_for_spark():
    with pytest.raises(InputError, match="variable"):
        exported(random_tree(0, "branch", 0), "spark", table="${x}")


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
