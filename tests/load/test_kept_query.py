"""A run keeps its --query, and `predict` and `evaluate` apply it to later files with the same stems."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import duckdb
import pytest
from support import command, write_csv

import gaintree
from gaintree.base.errors import InputError

QUERY = """-- 每个订单一行
select id, zone, month(placed) as month, case when state = 'late' then 'yes' else 'no' end as late
from orders join regions using (region)
where price is not null and note != 'secret cell'
order by id;
"""
HEADER = ["id", "region", "placed", "price", "note", "state"]
REGIONS = [("007", "north"), ("008", "south"), ("x9", "south")]


def month(folder, orders, header=HEADER, regions=REGIONS):
    folder.mkdir()
    return [
        write_csv(folder / "orders.csv", header, orders),
        write_csv(folder / "regions.csv", ["region", "zone"], regions),
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """An order is late if it is from the north, and placed in February."""
    folder = tmp_path_factory.mktemp("kept")
    cases = [(region, placed) for region, _zone in REGIONS for placed in ("31/01/2024", "13/02/2024")] * 4
    orders = [
        (n, region, placed, 5, "none", "late" if (region, placed[4]) == ("007", "2") else "fine")
        for n, (region, placed) in enumerate(cases)
    ]
    (folder / "orders.sql").write_text(QUERY, encoding="utf-8-sig")
    files = month(folder / "march", orders)
    arguments = ["--query", folder / "orders.sql", "--na", "price=999", "--ignore", "id", "--lang", "en"]
    done = command("run", *files, *arguments, "--out", folder / "run")
    assert done.returncode == 0, done.stderr
    (folder / "orders.sql").unlink()
    with gaintree.open(folder / "run") as opened:
        yield opened


# Alone, these dates are ambiguous, these regions are numbers, and 999 is a price.
LATER = [
    (1, "007", "01/02/2025", 5, "none", "late"),
    (2, "007", "02/01/2025", 5, "none", "fine"),
    (3, "008", "01/02/2025", 5, "none", "late"),
    (4, "008", "01/02/2025", 999, "none", "late"),
]


def test_later_files_are_read_as_in_training_and_go_through_the_query(run, tmp_path):
    files = month(tmp_path / "april", LATER, regions=REGIONS[:2])
    done = command("predict", run.path, *reversed(files), "--out", tmp_path / "scored.csv")
    assert done.returncode == 0, done.stderr
    with (tmp_path / "scored.csv").open() as file:
        assert [(row["id"], row["prediction"]) for row in csv.DictReader(file)] == [
            ("1", "yes"),
            ("2", "no"),
            ("3", "no"),
        ]
    page = tmp_path / "check.html"
    figures = json.loads(command("evaluate", run.path, *files, "--format", "json", "--out", page).stdout)
    assert (figures["rows"], figures["rate_now"]) == (3, pytest.approx(2 / 3))
    for path in (page, run.path / "report.html"):
        assert "secret cell" not in path.read_text(encoding="utf-8")


def test_files_without_labels_get_no_false_ones(run, tmp_path):
    files = month(tmp_path / "april", [row[:-1] for row in LATER], HEADER[:-1])
    scored = run.predict(files)
    assert "late" not in scored.columns
    assert scored.select("prediction").fetchall() == [("yes",), ("no",), ("no",)]
    evaluation = run.evaluate(files)
    assert (evaluation.rows, evaluation.labelled_rows) == (3, 0)


@pytest.mark.parametrize("column", ["price", "region", "placed"])
def test_another_absent_column_is_named_with_its_file(run, tmp_path, column):
    files = month(tmp_path / "april", LATER, [f"{name}_" if name == column else name for name in HEADER])
    with pytest.raises(InputError, match=f"orders.csv has no column '{column}', which the run's query needs"):
        run.evaluate(files)


def test_files_with_other_stems_are_told_what_the_query_reads(run, tmp_path):
    orders, regions = month(tmp_path / "april", LATER)
    with pytest.raises(InputError, match=r"query of 'orders', 'regions'.*No file is named 'regions'"):
        run.evaluate([orders, regions.rename(tmp_path / "zones.csv")])
    with pytest.raises(InputError, match=r"no column.*give one file with each of those names"):
        run.evaluate(orders)


def test_the_result_itself_or_another_query_may_be_given(run, tmp_path):
    result = write_csv(tmp_path / "orders.csv", ["zone", "month"], [("north", 2)])
    assert run.predict(result).select("prediction").fetchall() == [("yes",)]
    (tmp_path / "other.sql").write_text("select 'south' as zone, month from orders")
    assert run.predict(result, query=tmp_path / "other.sql").select("prediction").fetchall() == [("no",)]
    with pytest.raises(InputError, match=r"There is no file absent\.sql"):
        run.predict(result, query="absent.sql")


def with_query(run, folder, query):
    """A copy of the run file, as a stranger might have edited it."""
    path = shutil.copy(run.path / "run.duckdb", folder)
    with duckdb.connect(path) as connection:
        connection.execute("update run set value = ? where key = 'query'", [query])
        connection.execute("update run set value = ? where key = 'asked'", [json.dumps({"query": query})])
    return gaintree.open(path)


@pytest.mark.parametrize(
    ("query", "refusal"),
    [
        ("select zone, 2 as month, content from regions, read_text('{private}')", "may not do"),
        ("from '{private}'", "may not do"),
        ("select 'north' as zone, 2 as month, file from glob('{folder}/*')", "may not do"),
        ("{folder}/private.sql", "query failed"),
        ("select 1) as a; copy regions to '{folder}/written.csv'; from (select 1", "one SELECT"),
        ("copy regions to '{folder}/written.csv'", "query failed|may not do"),
    ],
)
def test_a_strangers_query_reaches_no_other_file(run, tmp_path, query, refusal):
    private = write_csv(tmp_path / "private.csv", ["zone", "month"], [("north", 2)])
    (tmp_path / "private.sql").write_text("select 'north' as zone, 2 as month")
    edited = with_query(run, tmp_path, query.format(private=private, folder=tmp_path))
    with edited, pytest.raises(InputError, match=refusal):
        edited.predict(month(tmp_path / "april", LATER), tmp_path / "scored.csv")
    assert not (tmp_path / "written.csv").exists()
    assert not (tmp_path / "scored.csv").exists()


@pytest.mark.parametrize("connect", [duckdb.connect, sqlite3.connect])
def test_a_database_with_the_same_stem_goes_through_the_query(learn, tmp_path, connect):
    def shop(folder, rows):
        folder.mkdir()
        with closing(connect(folder / "shop.db")) as connection:
            connection.execute("create table other (z integer)")
            connection.execute("create table sales (a integer, y text)")
            connection.executemany("insert into sales values (?, ?)", rows)
            connection.commit()
        return folder / "shop.db"

    rows = [(1, "low"), (1, "low"), (9, "high"), (9, "high")]
    run = learn(shop(tmp_path / "march", rows), query="select -a as x, y from sales")
    with pytest.warns(UserWarning, match="own query"):
        scored = run.predict(shop(tmp_path / "april", [(20, None), (0, None)]))
    assert scored.select("x, prediction").fetchall() == [(-20, "high"), (0, "low")]


def test_a_strangers_derived_column_reaches_no_other_file(learn, tmp_path):
    table = write_csv(tmp_path / "t.csv", ["a", "y"], [(1, "low"), (9, "high")] * 2)
    with learn(table, derive={"x": "a + 12345"}, ignore=["a"]) as run:
        path = shutil.copy(run.path / "run.duckdb", tmp_path)
    with duckdb.connect(path) as connection:
        read = f"(select count(*) from read_text('{table.as_posix()}'))"
        connection.execute("update stored_attributes set reading = replace(reading, '12345', ?)", [read])
    with gaintree.open(path) as edited, pytest.raises(InputError, match="from that row alone"):
        edited.predict(table)
