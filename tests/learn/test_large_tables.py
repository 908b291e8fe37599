"""The techniques for large tables change no tree and no winner's figures."""

import random
import re

import duckdb
import pyarrow as pa
import pytest
from random_tables import random_rows
from support import DATA, write_csv

from gaintree.model.words import condition_words
from gaintree.store.node_sql import remembered

NODES = "select node, parent, path, status, round(n, 9), reason from nodes order by node"
GAINS = "select node, attribute, threshold, round(gain, 9) from gains where chosen order by node"


def table_of(kind):
    rng, rows = random.Random(4), random_rows(9, 400, 3 if kind == "numbers" else kind, spread_of_numbers=400)
    for row in rows:
        row |= {
            "whole": rng.randrange(-3, 9),
            "y": int(row["y"][1]) + rng.random() if kind == "numbers" else row["y"],
        }
    # An outlier dwarfs its siblings' sums, which subtraction has to recover.
    rows[5] |= {"x0": 1e7, "y": 1e8 if kind == "numbers" else "k0"}
    return pa.Table.from_pylist(rows)


def assert_same_tree(first, second):
    assert first.tree.depth.max() >= 4
    for query in (NODES, GAINS):
        assert first.sql(query).fetchall() == [pytest.approx(row) for row in second.sql(query).fetchall()]


@pytest.mark.parametrize(("kind", "method"), [(2, "cart"), (5, "cart"), (3, "id3"), ("numbers", "cart")])
def test_subtraction_from_the_parent(learn, tune, kind, method):
    options = {"target": "y", "method": method, "max_depth": 7, "min_split": 8, "cv": 2}
    plain = learn(table_of(kind), **options)
    tune(large_table_rows=0)
    tune(fewest_rows_to_subtract=0)
    quick = learn(table_of(kind), **options)
    assert quick.sql(
        "from queries where step like '%count categories' and sql like '%level_rows.node < %'"
    ).fetchall()
    assert_same_tree(plain, quick)


@pytest.mark.parametrize("method", ["c45", "auto"])
def test_counting_a_few_nodes_at_a_time(learn, tune, method):
    options = {"target": "y", "method": method, "max_depth": 4, "prune": "none", "first": "c0"}
    plain = learn(table_of(3), **options)
    tune(most_sums=400)
    tune(fewest_spread_rows_to_count=0)
    tune(fewest_rows_to_subtract=0)
    frugal = learn(table_of(3), **options)
    assert frugal.sql("from queries where sql like '%level_rows.node >= %'").fetchall()
    assert_same_tree(plain, frugal)


def test_rows_of_a_finished_split_stray_into_no_other_node(learn):
    """Side a is finished by `kind`, while side b goes on by `left`.

    Had `kind` been read from the word of `left`, its unused codes would have led to b's branches.
    """
    rows = [("a", kind, "pq"[kind < "c"], left, 0) for kind in "abcde" for left in "stuvwxyz"]
    rows += [
        ("b", kind, "rs"[left < "w" and size > 0], left, size)
        for kind in "abcde"
        for left in "stuvwxyz"
        for size in (0, 1)
    ]
    side, kind, y, left, size = zip(*rows, strict=True)
    # 62 bits fill a word, so `kind` starts the next.
    filling = {f"same{place}": side for place in range(59)}
    table = {"left": left, **filling, "kind": kind, "size": size, "y": y}
    run = learn(pa.table(table), method="cart", use=[*table][:-1])
    assert run.sql("select sum(n), min(confidence) from rules").fetchall() == [(120, 1)]


@pytest.mark.parametrize("options", [{}, {"method": "cart", "max_leaves": 25}, {"method": "id3"}])
def test_the_training_errors_are_those_of_the_predictions(learn, options):
    table = table_of("numbers").slice(6)
    run = learn(table, target="y", **options)
    assert run.tree.leaf_count > 1
    metrics = dict(run.sql("select metric, value from metrics where evaluated_on = 'training'").fetchall())
    scored = run.predict(table).to_pydict()
    errors = [abs(y - mean) for y, mean in zip(scored["y"], scored["prediction"], strict=True)]
    assert metrics["mae"] == pytest.approx(sum(errors) / len(errors), abs=1e-9)
    assert metrics["rmse"] ** 2 == pytest.approx(sum(each**2 for each in errors) / len(errors), abs=1e-9)


def test_a_wide_file_is_read_by_the_statement_and_not_by_the_column(learn, tmp_path, tune):
    """Each mention of a table costs DuckDB time for all of its columns."""
    tune(most_numbers_to_spell_out=32)
    rng, names = random.Random(1), [f"c{place}" for place in range(140)]
    rows = [[rng.choice("abc") if place % 2 else rng.random() for place in range(140)] for _ in range(30)]
    rows = [[*row, "yes" if row[138] > 0.5 else "no"] for row in rows]
    run = learn(write_csv(tmp_path / "wide.csv", [*names, "y"], rows))
    assert run.sql("select split_attribute from nodes").fetchall() == [("c138",), (None,), (None,)]
    sent = " ".join(sql for (sql,) in run.sql("select sql from queries").fetchall())
    assert 0 < sent.count("kept_1 ") < 20
    [(encoding,)] = run.sql("select sql from queries where step = 'encode rows'").fetchall()
    encoded = encoding.removeprefix("CREATE TEMPORARY TABLE ").split()[0]
    assert len(re.findall(rf"FROM {encoded}\b", sent)) == 2  # by the root, and for `data`


def test_few_rows_are_profiled_in_one_pass_as_many_are_by_column(learn, tmp_path, tune):
    source = tmp_path / "typed.duckdb"
    with duckdb.connect(source) as database:
        database.execute("""
            create table t (
                folded varchar collate nocase, cased varchar, zero double, day date, flag bool, y varchar
            );
            insert into t select
                ['x', 'X', 'z'][1 + i % 3], ['k', 'K', 'm', null][1 + i % 4],
                [0, -0.0::double, 'nan', 1.5][1 + i // 20],
                date '2024-01-01' + (i % 5)::int, i % 7 = 0, ['p', 'q', 'p', 'p'][1 + i % 4]
            from range(80) as numbers(i)
        """)
    options = {"categorical": ["zero", "day"], "method": "id3"}
    counts = "from value_counts where node = 0"

    def read(is_one_pass):
        runs = learn(source, **options), learn(DATA / "penguins.csv", max_depth=1)
        for run in runs:
            unnested = run.sql("from queries where step = 'profile' and sql like '%UNNEST%'").fetchall()
            assert bool(unnested) == is_one_pass
        return [run.sql(query).fetchall() for run in runs for query in (counts, "from attributes")]

    at_once = read(is_one_pass=True)
    tune(many_rows=0)
    assert read(is_one_pass=False) == at_once
    found = {(attribute, value): n for _, attribute, value, n, _ in at_once[0]}
    assert (found["cased", "K"], found["cased", None], found["folded", "X"]) == (20, 20, 27)


def test_few_conditions_are_remembered_when_each_may_name_thousands_of_values(tree_of):
    towns = [f"town {row % 4096}" for row in range(8192 * 2)]
    table = pa.table({"town": towns, "y": [town[-1] < "5" for town in towns]})
    in_two, by_value = (tree_of(table, use="town", splits=splits) for splits in ("binary", "multiway"))
    assert sorted(map(len, in_two.split(0).codes)) == [2046, 2050]
    kept = [remembered(tree, condition_words).cache_info().maxsize for tree in (in_two, by_value)]
    assert kept == [2**21 // 2050, 2**16]


def test_one_thread_joins_the_lists_and_predicts_the_same_rows_in_order(learn):
    table = table_of(3)
    run = learn(table, target="y", method="cart", max_depth=6)
    assert run.predict(table, threads=1).to_pylist() == run.predict(table).to_pylist()
