"""Run files that earlier releases wrote open whole in every command, and reading never changes them.

tests/run_files/version-1.tar.xz holds what commit 276a44b wrote for the commands in `SAMPLES`, and for
`batch data/penguins.csv --target species --by island`. version-2.tar.xz holds the same from commit dfd7954,
and also these:

    regression  run data/penguins.csv --target body_mass_g
    counts      run counts.csv --count k, where the rows of x,y,k are a,yes,40 a,no,10 b,yes,5 b,no,45
    holdout     run data/penguins.csv --target species --holdout 20%
    regrown     regrow auto 0 --on body_mass_g --at 4500
    exercise    exercise --seed week-3
"""

import shutil

import duckdb
import pytest
from support import DATA

import gaintree
from gaintree.batch.run import run_batch
from gaintree.export import FORMATS
from gaintree.options import Options
from gaintree.version import FORMAT_VERSION

SAMPLES = {
    "id3": (DATA / "watermelon.csv", {"method": "id3"}),
    "spread": (DATA / "penguins.csv", {"target": "species", "method": "c45"}),
    "auto": (DATA / "penguins.csv", {"target": "species"}),
}
RUNS = [(version, name) for version in (1, 2) for name in (*SAMPLES, "batch/Dream")]
MORE_RUNS = [(2, name) for name in ("regression", "counts", "holdout", "regrown", "exercise")]


def approximately(rows):
    """A view that adds up may do so in another order."""
    return [tuple(pytest.approx(cell) if isinstance(cell, float) else cell for cell in row) for row in rows]


@pytest.mark.parametrize(("version", "name"), RUNS + MORE_RUNS)
def test_every_table_and_column_answers_as_it_did(release, version, name):
    path = release(version) / name / "run.duckdb"
    with duckdb.connect(path, read_only=True) as client:
        tables = [table for (table,) in client.sql("show tables").fetchall() if "stored_" not in table]
        before = {table: (client.table(table).columns, client.table(table).fetchall()) for table in tables}
    with gaintree.open(path) as run:
        for table, (columns, rows) in before.items():
            assert run.tables[table].columns[: len(columns)] == columns
            assert [row[: len(columns)] for row in run.tables[table].fetchall()] == approximately(rows), table


@pytest.mark.parametrize(("version", "name"), RUNS)
def test_every_command_reads_it_and_leaves_it_as_it_was(release, version, name):
    path, source = release(version) / name / "run.duckdb", SAMPLES.get(name, SAMPLES["auto"])[0]
    before = path.read_bytes()
    with gaintree.open(path) as run:
        assert run.settings["format_version"] == str(version)
        assert run.settings["target_given"] == ("false" if name == "id3" else "true")
        assert run.tree.split_attribute(0).name in run.explain(lang="zh")
        assert all(map(run.export, FORMATS))
        run.report()
        scored = run.predict(run.sql("from data")).aggregate(
            f'"{run.tree.target.name}", prediction, count(*)'
        )
        stored = run.sql(
            "select actual, predicted, n from confusion where evaluated_on = 'training' and n > 0"
        )
        assert set(scored.fetchall()) == set(stored.fetchall())
        assert len(run.predict(source)) >= int(run.settings["rows"])
    assert path.read_bytes() == before


@pytest.mark.parametrize(("version", "name"), MORE_RUNS)
def test_other_kinds_of_run_are_reported_scored_and_regrown(release, version, name):
    with gaintree.open(release(version) / name) as run:
        run.report()
        assert all(map(run.export, ("sql", "rules", "json")))
        scored = run.predict(run.sql("from data")).aggregate("node")
        assert set(scored.distinct().fetchall()) == set(run.sql("select node from rules").fetchall())
        checked = run.evaluate(run.sql("from data"))
        assert [each.n_now for each in checked.findings] == [n for (n,) in run.findings["n"].fetchall()]
        with run.regrow(0, leaf=True, no_report=True) as regrown:
            assert regrown.tree.n[0] == run.tree.n[0]


def test_a_released_exercise_is_marked(release):
    folder = release(2) / "exercise"
    assert [sheet.mark for sheet in gaintree.mark(folder, folder / "worksheet.xlsx").sheets] == [0]


@pytest.mark.parametrize("name", ["id3", "spread"])
def test_its_codes_are_those_that_a_run_of_today_stores(released, learn, name):
    source, options = SAMPLES[name]
    old, new = gaintree.open(released / name), learn(source, **options)
    # An older file keeps its own wording, and C4.5's reasons are worded otherwise today.
    reason = "reason_zh" if name == "id3" else "regexp_extract_all(reason_zh, '[0-9.]+')"
    for query in (
        f"select node, class_tie, tied_classes, status, {reason} from stored_nodes"
        " join (select node, reason_zh from nodes) using (node)",
        "select node, position, barred, round(score, 9), round(gini_fall, 9) from stored_gains",
        "select node, position, code, round(split_info, 9) from stored_branches",
        "select node, position, thresholds, branches from stored_nodes join stored_splits using (split)",
    ):
        assert old.sql(f"{query} order by all").fetchall() == new.sql(f"{query} order by all").fetchall()


@pytest.mark.parametrize("version", [1, 2])
def test_a_batch_runs_again_over_its_earlier_results(release, version, tmp_path):
    out = shutil.copytree(release(version) / "batch", tmp_path / "batch")
    options = Options(target="species", out=out, cv=0, no_report=True)
    batch = run_batch([str(DATA / "penguins.csv")], "island", options, lambda line: None)
    assert len(batch.done) == 3
    assert [gaintree.open(out / each.folder).settings["format_version"] for each, _ in batch.done] == [
        str(FORMAT_VERSION)
    ] * 3
