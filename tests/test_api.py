"""The Python API."""

import gc
from importlib.resources import files

import duckdb
import pandas as pd
import polars as pl
import pyarrow.csv
import pytest
from support import DATA, shape

import gaintree

WATERMELON = DATA / "watermelon.csv"


@pytest.mark.parametrize(
    "read",
    [pd.read_csv, pl.read_csv, pyarrow.csv.read_csv, duckdb.read_csv],
    ids=["pandas", "polars", "arrow", "duckdb"],
)
def test_each_kind_of_table_gives_the_files_tree(learn, read, tmp_path, monkeypatch):
    expected = shape(learn(WATERMELON))
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    table = read(str(WATERMELON))
    with gaintree.run(table, target="好瓜") as run:
        assert shape(run) == expected
        assert type(run.predict(table)) is type(table)
    assert not run.path.exists()
    assert not list((tmp_path / "here").iterdir())


def test_a_query_outlives_its_run():
    result = gaintree.run(pd.read_csv(WATERMELON)).sql("select count(*) from nodes")
    gc.collect()
    assert result.fetchall() == [(14,)]


def test_a_reopened_run_has_it_all(learn):
    run = gaintree.open(learn(WATERMELON).path)
    assert run.tree.split_attribute(0).name == "纹理"
    assert run.tables["gains"].filter("node = 0 and chosen").project("attribute").fetchall() == [("纹理",)]
    assert "0.38" in run.explain()
    assert "CASE" in run.export("sql")
    assert "<svg" in run._repr_svg_()
    assert "9 leaves" in repr(run)


def test_an_open_run_stays_itself_when_its_folder_is_taken(tmp_path):
    first = gaintree.run(WATERMELON, out=tmp_path, no_report=True)
    second = gaintree.run(DATA / "weather.csv", out=tmp_path, no_report=True)
    assert (first.tree.target.name, second.tree.target.name) == ("好瓜", "play")


def test_unseen_values_are_a_warning(learn):
    frame = pd.read_csv(WATERMELON).assign(纹理="没见过")
    with pytest.warns(UserWarning, match="纹理"):
        assert set(learn(WATERMELON).predict(frame)["node"]) == {0}


@pytest.mark.parametrize(
    "options", [{"targte": "好瓜"}, {"method": "chaid"}, {"max_depth": 1.5}, {"target": "好"}]
)
def test_errors_have_one_base_class(learn, options):
    with pytest.raises(gaintree.GaintreeError):
        learn(WATERMELON, **options)


def test_the_package_is_typed():
    assert files("gaintree").joinpath("py.typed").is_file()


def test_what_is_set_aside_is_a_warning_with_its_cause(learn):
    frame = pd.read_csv(DATA / "weather.csv").assign(id=range(1, 15), note="a")
    with pytest.warns(UserWarning) as said:
        run = learn(frame, target="play", ignore=["NOTE"])
    [(cause,)] = run.sql("select reason from attributes where attribute = 'id'").fetchall()
    assert [str(each.message) for each in said] == [f"The column 'id' is set aside: {cause}."]
