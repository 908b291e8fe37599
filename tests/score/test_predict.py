import codecs
import csv
import gc
import shutil
from collections import Counter
from types import SimpleNamespace

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from random_trees import ATTRIBUTES, random_rows, random_tree, reference, some_findings
from support import DATA, write_csv

import gaintree
from gaintree.base.errors import GaintreeError, InputError
from gaintree.export import export
from gaintree.load.table import StoredColumn
from gaintree.model.reading import Reading
from gaintree.model.segment import Segment
from gaintree.options import Options
from gaintree.score.frames import predict_frame
from gaintree.score.predict import predict
from gaintree.score.rows import ScoredRows
from gaintree.score.spreadsheet import is_formula

ADDED = ["prediction", "probability", "node", "positive_probability", "finding"]


def learn(source, folder, **options):
    return gaintree.run(source, out=folder, no_report=True, cv=0, **options)


@pytest.fixture(scope="module")
def weather(tmp_path_factory):
    with learn(DATA / "weather.csv", tmp_path_factory.mktemp("weather")) as run:
        yield run.file


@pytest.fixture
def days(tmp_path):
    path = tmp_path / "days.csv"
    path.write_text("windy,id,Outlook,humidity\nTRUE,007, Rainy,high\nFALSE,1.50,foggy,\n", "utf-8")
    return path


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("missing", ["branch", "spread", "join"])
def test_random_trees_on_awkward_rows(tmp_path, missing):
    rows = random_rows(3, 150)
    table = pa.table(dict(zip((a.name for a in ATTRIBUTES), map(list, zip(*rows, strict=True)), strict=True)))
    columns = [StoredColumn(attribute, "feature", Reading()) for attribute in ATTRIBUTES]
    for seed, depth in enumerate((0, 2, 3, 5, 14, 32)):
        tree = random_tree(seed, missing, depth)
        run = SimpleNamespace(tree=tree, columns=columns, path=tmp_path / "run.duckdb", facts={})
        run.findings = [SimpleNamespace(where=Segment(tree, node)) for node in some_findings(tree)]
        run.dividing_column, run.records = None, lambda _query: []
        assert predict(run, table, tmp_path / "out.parquet", Options()).rows == len(rows)
        answers = duckdb.read_parquet(str(tmp_path / "out.parquet")).select(*ADDED).fetchall()
        expected = [reference(tree, row) for row in rows]
        assert answers == [pytest.approx(each, abs=1e-12) for each in expected]


@pytest.mark.parametrize("method", ["auto", "id3", "c45"])
def test_training_rows_give_the_stored_confusion_matrix_and_exported_sql_agrees(tmp_path, method):
    with learn(DATA / "penguins.csv", tmp_path / "run", target="island", method=method) as run:
        scored = predict_frame(run.file, DATA / "penguins.csv", Options()).frame
        stored = run.sql(
            "select actual, predicted, n from confusion where evaluated_on = 'training' and n > 0"
        )
        counted = Counter(scored.select("island", "prediction").fetchall())
        assert counted == {(actual, predicted): n for actual, predicted, n in stored.fetchall()}
        assert run.sql(export(run.file, "sql")).select(*ADDED).fetchall() == scored.select(*ADDED).fetchall()


def test_cells_are_kept_as_written_and_read_as_in_training(weather, days, tmp_path):
    result = predict(weather, days, tmp_path / "new" / "out.csv", Options())
    header, rainy, foggy = read(tmp_path / "new" / "out.csv")
    assert header == ["windy", "id", "Outlook", "humidity", *ADDED]
    assert rainy[:6] == ["TRUE", "007", " Rainy", "high", "no", "1.0"]
    assert foggy == ["FALSE", "1.50", "foggy", "", "yes", repr(9 / 14), "0", repr(5 / 14), ""]
    assert result.rows == 2
    assert "outlook has a value that training never saw, such as 'foggy', in 1 of" in result.notices[-1].say(
        "en"
    )
    assert (tmp_path / "new" / "out.csv").read_bytes().startswith(b"windy")


def test_rows_keep_their_order_across_threads(weather, tmp_path):
    source, out = str(tmp_path / "many.parquet"), tmp_path / "out.parquet"
    cells = "range as id, 'sunny' as outlook, 'high' as humidity, range % 2 = 0 as windy"
    duckdb.sql(f"select {cells} from range(300000)").to_parquet(source, row_group_size=20000)
    predict(weather, source, out, Options(threads=4))
    assert duckdb.read_parquet(str(out)).fetchnumpy()["id"].tolist() == list(range(300000))


def test_a_file_from_chinese_excel_goes_back_to_it(tmp_path):
    source, out = tmp_path / "西瓜.csv", tmp_path / "it's 结果[1].csv"
    source.write_bytes((DATA / "watermelon.csv").read_text("utf-8-sig").encode("gbk"))
    with learn(DATA / "watermelon.csv", tmp_path / "run") as run:
        for _ in range(2):
            predict(run.file, source, out, Options())
    assert out.read_bytes().startswith(codecs.BOM_UTF8 + "编号".encode())
    assert [row[-5] for row in read(out)[1:]] == ["是"] * 8 + ["否"] * 9


def test_no_cell_of_a_csv_file_runs_as_a_formula(weather, tmp_path):
    formulas = ["=1+1", "@SUM(A1)", "-2+cmd|' /C calc'!A0", '\t=HYPERLINK("x")']
    formulas += [
        "+A1+B1",
        "-A1",
        "+1+1",
        "-$A$1",
        "+1-555-0100",
        "-2^3",
        "@A1&B1",
        "-1e+5+A1",
        "-(1)",
        "＝1+1",
    ]
    texts = [
        "-5",
        "+1 (555) 0100",
        "@name",
        "=",
        "<=50K",
        "-",
        "--",
        "+.5",
        "-1.5E-05",
        "-$1,200.50",
        "-12,5%",
    ]
    texts += ["-3 kg", "@张三", "1+1", "-inf", "-Infinity"]
    assert [text for text in formulas + texts if is_formula(text)] == formulas
    frame = pd.DataFrame({"=note": formulas + texts, "outlook": "sunny", "humidity": "high", "windy": True})
    result = predict(weather, frame, tmp_path / "out.csv", Options())
    assert [row[0] for row in read(tmp_path / "out.csv")] == [f"'{t}" for t in ["=note", *formulas]] + texts
    assert "15 of the cells" in result.notices[-1].say("en")
    predict(weather, frame, tmp_path / "out.parquet", Options())
    assert list(pd.read_parquet(tmp_path / "out.parquet")["=note"]) == formulas + texts


def test_a_needed_column_is_named(weather, tmp_path):
    with pytest.raises(InputError, match="humidity"):
        predict(weather, pa.table({"outlook": ["sunny"], "windy": [True]}), tmp_path / "out.csv", Options())
    assert not list(tmp_path.iterdir())


def test_taken_names_need_a_prefix(weather, days, tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    predict(weather, days, first, Options())
    with pytest.raises(InputError, match=r"'prediction'\. Add --prefix tree_ "):
        predict(weather, first, second, Options())
    predict(weather, first, second, Options(), prefix="tree_")
    assert read(second)[0][-10:] == [*ADDED, *(f"tree_{name}" for name in ADDED)]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_only_earlier_predictions_are_replaced(weather, days, tmp_path, suffix):
    out, other = tmp_path / f"out[1]{suffix}", tmp_path / f"other{suffix}"
    predict(weather, days, out, Options(), prefix="old_")
    assert predict(weather, DATA / "weather.csv", out, Options()).rows == 14
    shutil.copy(days, other)
    before = out.read_bytes(), other.read_bytes()
    with pytest.raises(InputError, match="is being read"):
        predict(weather, out, tmp_path / ".." / tmp_path.name / out.name, Options(), prefix="new_")
    with pytest.raises(InputError, match="holds no earlier predictions"):
        predict(weather, days, other, Options())
    assert (out.read_bytes(), other.read_bytes()) == before


@pytest.mark.parametrize("when", ["before", "meanwhile"])
def test_edited_predictions_are_kept(weather, days, tmp_path, monkeypatch, when):
    def edit(draft):
        out.write_bytes(edited)
        return draft

    out = tmp_path / "out.csv"
    predict(weather, days, out, Options())
    edited = out.read_bytes().replace(b"foggy", b"sunny")
    if when == "before":
        edit(None)
    else:
        monkeypatch.setattr("gaintree.score.predict.marked_as_utf8", edit)
    with pytest.raises(InputError, match="edited"):
        predict(weather, days, out, Options())
    assert out.read_bytes() == edited


@pytest.mark.parametrize("out", ["run.duckdb", "out.xlsx", "", "days.csv/out.csv"])
def test_other_places_are_refused(weather, days, tmp_path, out):
    with pytest.raises(InputError, match="--out"):
        predict(weather, days, tmp_path / out, Options())


def test_a_failure_while_writing_loses_nothing(weather, days, tmp_path, monkeypatch):
    def full_disk(path):
        raise OSError(28, "No space left on device")

    out = tmp_path / "out.csv"
    predict(weather, DATA / "weather.csv", out, Options())
    monkeypatch.setattr("gaintree.score.predict.marked_as_utf8", full_disk)
    with pytest.raises(GaintreeError, match="No space left"):
        predict(weather, days, out, Options())
    assert len(read(out)) == 15
    assert sorted(tmp_path.iterdir()) == [tmp_path / ".gaintree", days, out]


def test_pandas_keeps_its_index_and_types(weather):
    frame = pd.read_csv(DATA / "weather.csv").astype({"outlook": "category"}).set_axis([9, 3] * 7)
    scored = predict_frame(weather, frame, Options()).frame
    pd.testing.assert_frame_equal(scored.drop(columns=ADDED), frame)
    assert list(scored["prediction"]) == list(frame["play"])


@pytest.mark.parametrize("kind", [pl.DataFrame, pl.LazyFrame, pa.table, duckdb.from_arrow])
def test_a_frame_comes_back_as_its_own_kind(weather, kind):
    table = pl.read_csv(DATA / "weather.csv").to_arrow()
    source = kind(table)
    scored = predict_frame(weather, source, Options()).frame
    gc.collect()
    assert type(scored) is type(source)
    scored = pa.table(scored.collect() if kind is pl.LazyFrame else scored)
    assert scored.column_names == [*table.column_names, *ADDED]
    assert scored["prediction"].to_pylist() == table["play"].to_pylist()


@pytest.mark.parametrize("labels", [[0, 1], [False, True], [0.5, 2.0]])
def test_a_prediction_compares_with_a_typed_target(tmp_path, labels):
    frame = pd.DataFrame({"x": ["a", "b"] * 2, "y": labels * 2})
    with learn(frame, tmp_path) as run:
        assert predict_frame(run.file, frame, Options()).frame["prediction"].tolist() == labels * 2
        assert run.sql(export(run.file, "sql")).select("prediction = y").fetchall() == [(True,)] * 4


@pytest.mark.parametrize(
    ("trained_with_gaps", "cells", "blank"),
    [(False, "1 2 3", 0), (False, "1 2 ?", 1), (False, "? ? ?", 3), (True, "1 2 ?", 0), (True, "1 ? ?", 2)],
)
@pytest.mark.parametrize("kind", ["numeric", "categorical"])
def test_blanks_that_the_tree_asks_about_are_said(tmp_path, kind, trained_with_gaps, cells, blank):
    rows = [[x, "u", "ab"[x > 1]] for x in (1, 2, 3) * 2] + [["", "u", "a"]] * trained_with_gaps
    train = write_csv(tmp_path / "t.csv", ["x", "unasked", "y"], rows)
    new = [[cell.strip("?"), "", "k"] for cell in cells.split()]
    source = write_csv(tmp_path / "new.csv", ["x", "unasked", "kept"], new)
    with learn(train, tmp_path / "run", **{kind: "x"}) as run:
        said = [notice.say("en") for notice in run.predict(source, tmp_path / "out.csv").notices]
    expected = f"x, which the tree asks about, has no value in {blank} of the rows."
    assert [text[: len(expected)] for text in said if "no value" in text] == [expected] * bool(blank)


def test_a_lost_row_stops_every_way_of_predicting(weather, days, tmp_path, monkeypatch):
    select = ScoredRows.select
    monkeypatch.setattr(ScoredRows, "select", lambda self, columns: select(self, columns).limit(1))
    for attempt in (
        lambda: predict(weather, days, tmp_path / "out.csv", Options()),
        lambda: predict(weather, days, tmp_path / "out.parquet", Options()),
        lambda: predict_frame(weather, days, Options()),
        lambda: predict_frame(weather, pd.read_csv(days), Options()),
    ):
        with pytest.raises(GaintreeError, match="2 rows were read and 1 were predicted"):
            attempt()
    assert list(tmp_path.iterdir()) == [days]


def test_a_spelling_that_training_merged_is_merged_again(learn, tmp_path):
    """Once 1.0 has become 1, the values that are left are so short that they look like codes."""
    rows = [("1", "p"), ("1", "p"), ("1.0", "p"), ("A", "q"), ("A", "q"), ("a", "q"), ("B", "r")]
    source = write_csv(tmp_path / "short.csv", ["x", "y"], rows)
    assert learn(source).predict(source).select("prediction").fetchall() == [(y,) for _, y in rows]
