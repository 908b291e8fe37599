"""One tree for each group of a table."""

import csv
import signal
import sys
import time
from contextlib import suppress

import duckdb
import psutil
import pytest
from support import DATA, records, running, shape, write_csv
from test_batch import batch, query

import gaintree
from gaintree.base.errors import InputError
from gaintree.base.limits import MAX_GROUPS
from gaintree.batch.index import index_lines
from gaintree.batch.run import run_batch
from gaintree.options import Options
from gaintree.report.lines import as_text


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_groups_tree_is_that_of_a_file_of_its_rows(tmp_path, learn):
    with (DATA / "penguins.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    options = {"target": "species", "method": "c45", "cv": 3}
    result = batch(DATA / "penguins.csv", by="YEAR", **options)
    assert query(result, "select run, n, positive from runs") == [
        (year, n, "Chinstrap") for year, n in (("2007", 110), ("2008", 114), ("2009", 120))
    ]
    for year in ("2007", "2008", "2009"):
        own = write_csv(
            tmp_path / "own.csv", header, [row for row in rows if row[header.index("year")] == year]
        )
        alone = learn(own, ignore="year", positive="Chinstrap", **options)
        with gaintree.open(result.path / year) as group:
            assert shape(group) == shape(alone)
            for table in ("data", "gains", "metrics"):
                assert group.tables[table].fetchall() == alone.tables[table].fetchall()
            rules = "select * exclude (condition) from rules"  # A group's conditions also name the group.
            assert group.sql(rules).fetchall() == alone.sql(rules).fetchall()


def test_spellings_kinds_and_roles_are_those_of_the_whole_table(tmp_path):
    rows = [
        [1, "007", "Sunny", "", "yes", "North"],
        [2, "012", "Sunny", "", "no", " north"],
        [3, "007", "Rain", "", "yes", "North"],
        [4, "300", "sunny", 1.5, "yes", "South"],
        [5, "400", "Rain", 2.5, "no", "South"],
        [6, "300", "Rain", 3.5, "yes", "?"],
        [7, "300", "Rain", 3.5, "yes", ""],
        [8, "300", "Rain", 3.5, "", "South"],
    ]
    source = write_csv(tmp_path / "t.csv", ["id", "code", "sky", "wind", "play", "region"], rows)
    result = batch(source, by="region")
    assert query(result, "select run, group_value, n, target, positive from runs") == [
        ("North", "North", 3, "play", "no"),
        ("South", "South", 2, "play", "no"),
        ("(missing)", None, 2, "play", "no"),
    ]
    assert query(result, "select positive_rate from runs") == [(1 / 3,), (1 / 2,), (0,)]
    for name in ("North", "South"):
        with gaintree.open(result.path / name) as run:
            assert run.sql("select role, kind from attributes").fetchall() == [
                *[("ignored", "numeric"), ("feature", "categorical"), ("feature", "categorical")],
                *[("feature", "numeric"), ("target", "categorical"), ("ignored", "categorical")],
            ]
            assert records(run, "from attributes")[-1]["reason"] == "--by names it"
            assert {row["sky"] for row in records(run, "from data")} == {"Sunny", "Rain"}
    assert sum("Left out 1 row" in notice for notice in result.data_notices()) == 1


@pytest.mark.parametrize(
    ("cells", "groups", "told"),
    [
        (["North", "North", "north", "South"], ["North", "South"], "'north' → 'North'"),
        (["North", "North.", "South"], ["North", "North.", "South"], "differ only in punctuation"),
        (["13/02/24", "03/04/24"], ["2024-02-13", "2024-04-03"], "day"),
        (["1.1", "1.10", "1.2"], ["1.1", "1.10", "1.2"], None),
    ],
)
def test_the_dividing_column_is_read_with_the_notices_of_run(tmp_path, learn, cells, groups, told):
    rows = [[cell, sky, play] for cell in cells * 3 for sky, play in (("sun", "yes"), ("rain", "no"))]
    source = write_csv(tmp_path / "t.csv", ["part", "sky", "play"], rows)
    result, alone = batch(source, by="part"), learn(source)
    notices = [notice for notice, _ in alone.sql("from notices").fetchall()]
    assert result.data_notices() == [f"Whole table: {notice}" for notice in notices]
    assert told is None or told in "".join(notices)
    found = sorted(value for (value,) in query(result, "select group_value from runs"))
    assert found == groups


def test_dates_that_could_be_read_either_way_name_their_groups_as_written(tmp_path):
    rows = [[day, sky, sky] for day in ("01/02/2024", "03/04/2024") for sky in ("sun", "rain")]
    result = batch(write_csv(tmp_path / "t.csv", ["day", "sky", "play"], rows), by="day")
    assert query(result, "select group_value from runs") == [("01/02/2024",), ("03/04/2024",)]


def test_a_group_with_no_positive_row_says_so_in_its_own_report(tmp_path):
    rows = (
        [["a", "sun", "yes"]] * 3
        + [["a", "rain", "no"]] * 9
        + [["b", "sun", "no"], ["b", "rain", "maybe"]] * 60
    )
    result = batch(write_csv(tmp_path / "t.csv", ["g", "sky", "play"], rows), by="g", no_report=False)
    assert query(result, "select run, positive, positive_rate, finding from runs")[1] == ("b", "yes", 0, None)
    assert query(result, "select distinct positive_rate, lift from rules where run = 'b'") == [(0, None)]
    assert "0.0% have play = yes" in (result.path / "b/report.html").read_text("utf-8")
    with gaintree.open(result.path / "b") as run:
        assert shape(run) == ("sky", {"rain": "maybe", "sun": "no"})
        assert run.sql("select distinct play from data order by 1").fetchall() == [("maybe",), ("no",)]


@pytest.mark.parametrize(
    ("labelled", "unlabelled"), [("a", "b"), ("2023", "2024"), ("1.5", "2.5"), ("2024-01-31", "2024-02-29")]
)
def test_a_group_with_no_label_is_listed(tmp_path, labelled, unlabelled):
    rows = [[labelled, "sun", "yes"], [labelled, "rain", "no"]] * 2 + [[unlabelled, "sun", ""], ["", "", ""]]
    result = batch(write_csv(tmp_path / "t.csv", ["g", "sky", "play"], rows), by="g")
    assert query(result, "select group_value, status from runs") == [
        (labelled, "done"),
        (unlabelled, "failed"),
    ]
    assert result.failures() == [
        f"g = {unlabelled}: No row of this group has a value of 'play', so it has no tree."
    ]


@pytest.mark.parametrize("labelled", [["1", "2"], ["1.5", "2.5"], ["2024-01-31", "2024-02-29"]])
@pytest.mark.parametrize("note", ["Source: our survey", "2.25"])
def test_an_unlabelled_row_of_another_kind_harms_no_group(tmp_path, labelled, note):
    rows = [[value, sky, sky] for value in labelled for sky in ("sun", "rain")]
    rows.insert(1, [note, "sun", ""])
    result = batch(write_csv(tmp_path / "t.csv", ["g", "sky", "play"], rows), by="g")
    assert query(result, "select group_value, n from runs where status = 'done'") == [
        (value, 2) for value in labelled
    ]


def test_any_value_gives_a_folder_of_its_own_inside_the_batch(tmp_path):
    values = [
        "..",
        "../up",
        "/",
        "a/b",
        "a\\b",
        "A_B",
        "con",
        "index.html",
        "(missing)",
        "",
        "it's",
        "长" * 99,
    ]
    rows = [[value, "x", "yes"] for count, value in enumerate(values, 1) for _ in range(count)]
    source = write_csv(tmp_path / "t.csv", ["group_number", "place", "label"], rows)
    result = batch(source, target="label", by="group_number", out="all")
    found = query(result, "select coalesce(group_value, ''), n, run from runs")
    assert {value: n for value, n, _ in found} == {value: count for count, value in enumerate(values, 1)}
    assert len({run.lower() for *_, run in found}) == len(values)
    assert {file.parent for file in tmp_path.rglob("run.duckdb")} == {
        tmp_path / "all" / run for *_, run in found
    }


def test_a_group_named_like_the_home_folder_stays_in_the_batch(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    batch(
        write_csv(tmp_path / "t.csv", ["who", "sky", "play"], [["~", "sun", "yes"]]),
        by="who",
        target="play",
        out=".",
    )
    assert list(tmp_path.rglob("run.duckdb")) == [tmp_path / "~/run.duckdb"]


def test_typed_columns_of_a_parquet_file(tmp_path):
    duckdb.sql(
        "select date '2024-01-01' + (i % 2)::int as day, i % 3 = 0 as flag, i % 5 / 2 as x, [i] as list, "
        "(i % 3 = 0)::int as y from range(30) as t(i)"
    ).to_parquet("t.parquet")
    runs = "select run, n, root_split from runs"
    assert query(batch("t.parquet", by="day"), runs) == [
        ("2024-01-01", 15, "flag"),
        ("2024-01-02", 15, "flag"),
    ]
    assert [run for run, *_ in query(batch("t.parquet", by="x"), runs)] == ["0", "0.5", "1", "1.5", "2"]


def test_the_source_is_read_once(tmp_path):
    source = tmp_path / "t.csv"
    source.write_bytes((DATA / "weather.csv").read_bytes())

    def empty_it_when_the_runs_begin(message):
        if message.startswith("[1/3]"):
            source.write_text("")

    result = run_batch([str(source)], "outlook", Options(no_report=True), empty_it_when_the_runs_begin)
    assert source.read_text() == ""
    assert query(result, "select run, n, root_split from runs") == [
        ("overcast", 4, None),
        ("rainy", 5, "windy"),
        ("sunny", 5, "humidity"),
    ]


def test_too_many_groups_are_refused_before_any_run(tmp_path):
    source = write_csv(tmp_path / "t.csv", "gxy", [[f"g{i}", i % 3, i % 2] for i in range(MAX_GROUPS + 1)])
    with pytest.raises(InputError, match="more than 1,000 different values"):
        batch(source, by="g")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "outlok"}, "did you mean 'outlook'"),
        ({"by": "play", "target": "Play"}, "both --by and --target"),
        ({"by": "outlook", "positive": "maybe"}, "not a class"),
        ({"by": "outlook", "test": DATA / "weather.csv"}, "can't divide"),
    ],
)
def test_a_mistake_is_refused_before_any_run(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        batch(DATA / "weather.csv", **options)
    assert not (tmp_path / "out").exists()


def stores(path, count):
    """The last store has no label."""
    rows = [
        (store, row % 3, "" if store == count - 1 else "ab"[(row + store) % 3 == 0])
        for store in range(count)
        for row in range(6)
    ]
    return write_csv(path, ["store", "x", "y"], rows)


def test_groups_that_run_side_by_side_give_what_they_give_in_turn(tmp_path):
    source = stores(tmp_path / "stores.csv", 16)
    in_turn, at_once = (
        batch(source, by="store", threads=threads, out=tmp_path / str(threads)) for threads in (1, 2)
    )
    assert [each.job.group_value for each in at_once.failed] == ["15"]
    for table in ("runs", "rules", "metrics"):
        assert query(at_once, f"from {table}") == query(in_turn, f"from {table}")


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_a_stopped_batch(tmp_path, stop):
    stores(tmp_path / "stores.csv", 200)
    arguments = ["batch", "stores.csv", "--by", "store", "--out", "all", "--threads", "2", "--no-report"]
    with running(*arguments, until=(tmp_path / "all/1/run.duckdb").exists) as process:
        workers = psutil.Process(process.pid).children()
        assert len(workers) == 2
        process.send_signal(getattr(signal, stop))
        said = process.stderr.read()
    assert said.strip() == ("gaintree: Interrupted." if stop == "SIGINT" else "")
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            while worker.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.05)
    assert not (tmp_path / "all/198").exists()


def test_under_costs_the_index_shows_them():
    result = batch(DATA / "penguins.csv", by="year", target="species", cost={"Adelie": 3}, no_report=True)
    [(cost,)] = query(result, "select max(cost) from runs")
    screen = as_text(index_lines(result))
    assert "cost per row" in screen and f"{cost:.4f}" in screen
    page = (result.path / "index.html").read_text(encoding="utf-8")
    assert "cost per row" in page and f"{cost:.4f}" in page and "Accuracy" not in page
