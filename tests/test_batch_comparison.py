"""What the index compares is comparable, current, and fit to be sent."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import duckdb
import pytest
from support import write_csv
from test_batch import batch, query, small

import gaintree
from gaintree.batch.run import run_batch
from gaintree.options import Options


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project/tables").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def table(name, target="churn", **classes):
    rows = [["ab"[place % 2], label] for label, n in classes.items() for place in range(n)]
    return write_csv(Path("tables", f"{name}.csv"), ["plan", target], rows)


def index(folder):
    return (folder / "index.html").read_text(encoding="utf-8")


def positives(result):
    """From batch.duckdb, after checking that each run file says the same."""
    found = query(result, "select run, positive, positive_rate from runs")
    for name, positive, rate in found:
        with gaintree.open(result.path / name) as run:
            assert run.settings["positive"] == positive
            assert run.sql("select sum(share * positive_rate) from rules").fetchall() == [
                (pytest.approx(rate),)
            ]
    return [(positive, rate) for _, positive, rate in found]


def test_runs_that_share_a_target_share_the_positive_class():
    table(1, Yes=80, No=20), table(2, Yes=5, No=15), table(3, "Churn", yes=6, no=14), table(4, No=10)
    assert positives(batch("tables")) == [("Yes", 0.8), ("Yes", 0.25), ("yes", 0.3), ("Yes", 0)]


def test_other_targets_keep_their_own_positive_class():
    table(1, a=1, b=3), table(2, c=3, d=1), table(3, "other", a=3, b=1), table(4, "genes", AA=2, Aa=1, aa=1)
    assert positives(batch("tables")) == [("a", 0.25), ("d", 0.25), ("b", 0.25), ("aa", 0.25)]


def test_the_shared_class_changes_no_tree(learn):
    table(1, No=1, Yes=3), table(2, No=1, Yes=3)
    tied = table(3, Maybe=2, No=2, Yes=1)
    result = batch("tables")
    with gaintree.open(result.path / "3") as run:
        assert run.settings["positive"] == "No"
        assert run.tables["nodes"].fetchall() == learn(tied).tables["nodes"].fetchall()


def test_a_file_may_lack_the_named_class_if_another_has_it():
    table(1, No=4), table(2, Yes=3, No=1)
    assert positives(batch("tables", positive="yes")) == [("Yes", 0), ("Yes", 0.75)]
    assert len(batch("tables", positive="Yse").failed) == 2


def stop_at(place):
    def progress(message):
        if message.startswith(place):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_batch(["tables"], None, Options(no_report=True), progress)


def test_a_stopped_rerun_leaves_no_old_figure_beside_a_new_result():
    table("jan", Yes=1, No=6), table("feb", Yes=1, No=6)
    first = batch("tables")
    before = index(first.path)
    table("feb", Yes=1, No=3)
    stop_at("[1/2]")
    assert index(first.path) == before and "14.3%" in before
    stop_at("[2/2]")
    assert "14.3%" not in index(first.path) and "was stopped" in index(first.path)
    assert query(first, "select run from runs union select run from rules") == []
    assert query(first, "select value from facts where key = 'finished'") == [("false",)]
    again = batch("tables")
    assert again.path == first.path and positives(again) == [("Yes", 1 / 4), ("Yes", 1 / 7)]


def test_the_result_of_a_source_that_is_gone_is_kept_and_called_out_of_date():
    table("jan", Yes=1, No=3)
    gone = table("feb", Yes=1, No=3)
    assert "Out of date" not in index(batch("tables").path)
    gone.unlink()
    result = batch("tables")
    [notice] = result.left_behind_notices()
    assert notice.startswith("Out of date") and notice.endswith(" feb") and notice in index(result.path)
    assert query(result, "select run from runs") == [("jan",)] and (result.path / "feb/run.duckdb").exists()


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_project_that_has_moved_updates_its_results(project, monkeypatch, carry):
    def run_all():
        with gaintree.run("tables/jan.csv", no_report=True):
            (
                batch("tables"),
                batch("tables/jan.csv", by="g"),
                batch(Path("tables").absolute(), out="out/named"),
            )
        return sorted(path.parent for path in Path().rglob("run.duckdb"))

    def write(copies):
        write_csv(Path("tables/jan.csv"), "gxy", [["n", "a", "yes"], ["n", "b", "no"]] * copies)

    write(copies=1)
    folders = run_all()
    monkeypatch.chdir(project.parent)
    monkeypatch.chdir(carry(project, project.parent / "deeper/elsewhere"))
    write(copies=2)
    assert run_all() == folders and len(folders) == 4
    for folder in folders:
        with gaintree.open(folder) as run:
            assert run.settings["rows"] == "4" and not run.sql("from notices").fetchall()


def test_results_that_do_not_hold_a_relative_id_are_found_by_the_full_path():
    table("jan", Yes=1, No=3)
    first = batch("tables")
    with duckdb.connect(first.path / "jan/run.duckdb") as connection:
        connection.execute("delete from run where key = 'relative_source_id'")
    assert [each.folder for each in batch("tables").outcomes] == ["jan"]


def test_no_report_names_a_local_folder(project):
    folder = project / "private[1]"
    sources = [small(folder / name) for name in ("x/a.csv", "y/a.csv", "edited.csv")]
    (folder / "empty.csv").touch()
    (folder / "broken.parquet").write_bytes(b"PAR1\x15 and no more")
    write_csv(folder / "narrow.csv", ["wind", "play"], [["calm", "yes"], ["gale", "no"]])
    sources += [folder / name for name in ("empty.csv", "broken.parquet", "narrow.csv", "absent.csv")]
    options = {"out": folder / "all", "test": small(folder / "test.csv"), "no_report": False}
    batch(sources[2], **options)
    (folder / "all/edited/report.html").write_text("mine")
    result = batch(*sources, **options)
    page = index(result.path)
    assert len(result.failed) == 5
    for words in (">x/a.csv<", "empty.csv is empty", "test.csv has no column", "no file absent.csv"):
        assert words in page
    texts = [file.read_text("utf-8") for kind in ("html", "svg") for file in result.path.rglob(f"*.{kind}")]
    with ZipFile(result.path / "a/workings.xlsx") as book:
        texts += [book.read(name).decode() for name in book.namelist()]
    assert not any("private[" in text or project.parent.name in text for text in texts)
