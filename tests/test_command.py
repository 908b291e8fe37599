"""The command, as a script sees it: streams, exit codes and messages."""

import codecs
import json
import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from support import DATA, ROOT, command, command_process, write_csv

import gaintree
from gaintree.export import FORMATS
from gaintree.store.output_file import save_export

WEATHER = DATA / "weather.csv"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weather")
    assert command("run", WEATHER, "--out", folder, "--no-report").returncode == 0
    return folder


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.csv"], "absent.csv"),
        (["empty.csv"], "empty"),
        (["header.csv"], "no rows"),
        ([WEATHER, "--target", "plya"], "did you mean 'play'"),
        ([WEATHER, "--positive", "maybe"], "'no', 'yes'"),
        ([WEATHER, "--prefer", "play"], "it is the target"),
        ([WEATHER, "--prune", "post"], "--validation"),
        ([WEATHER, "--method", "chaid"], "id3"),
        ([WEATHER, "--cv", "15"], "14 rows"),
        ([WEATHER, "--max-depth", "-1"], "--max-depth"),
        ([WEATHER, "--memory-limit", "lots"], "2GB"),
        ([WEATHER, "--out", "empty.csv"], "--out"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(tmp_path, arguments, words):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "header.csv").write_text("a,b\n")
    done = command("run", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr
    assert not (tmp_path / "out").exists()


def test_sql_in_each_format(out):
    query = "select attribute, round(gain, 3) as gain, threshold from gains where node = 0 and chosen"
    assert (
        command("sql", out, query, "--format", "csv").stdout == "attribute,gain,threshold\noutlook,0.247,\n"
    )
    as_json = json.loads(command("sql", out / "run.duckdb", query, "--format", "json").stdout)
    assert as_json == [{"attribute": "outlook", "gain": 0.247, "threshold": None}]
    assert "0.247" in command("sql", out, query).stdout


@pytest.mark.parametrize(
    "query",
    [
        "drop view gains",
        "copy nodes to '{}/run.duckdb'",
        "select 1; delete from run",
        "from nowhere",
        "select 'a'::int",
    ],
)
def test_sql_refuses_writes_and_mistakes(out, query):
    before = (out / "run.duckdb").read_bytes()
    done = command("sql", out, query.format(out))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert (out / "run.duckdb").read_bytes() == before


@pytest.mark.parametrize(
    "example", sorted((ROOT / "sql" / "examples").glob("*.sql")), ids=lambda path: path.stem
)
def test_each_example_query_returns_rows(learn, example):
    rows = json.loads(command("sql", learn(DATA / "watermelon.csv").path, example, "--format", "json").stdout)
    assert rows
    assert example.stem != "self_checks" or rows[0]["counts_add_up"] is rows[0]["weights_add_up"] is True


@pytest.mark.parametrize("format_", FORMATS)
def test_export_replaces_only_an_earlier_export(out, tmp_path, format_):
    (tmp_path / "mine.txt").write_text("if I had\tmore time\n")
    with gaintree.open(out) as run:
        text = run.export(format_)
    for kept in (out / "run.duckdb", tmp_path / "mine.txt", tmp_path):
        with pytest.raises(gaintree.InputError, match="no earlier export"):
            save_export(text, kept)
    save_export(text, tmp_path / "tree")
    assert command("export", out, "--out", tmp_path / "tree").returncode == 0
    assert "SELECT" in (tmp_path / "tree").read_text(encoding="utf-8")
    with (tmp_path / "tree").open("a") as file:
        file.write("WHERE windy\n")
    with pytest.raises(gaintree.InputError, match="edited"):
        save_export(text, tmp_path / "tree")


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_a_file_of_sql_is_read_like_any_other_text(learn, tmp_path, encoding):
    query = tmp_path / "query.sql"
    query.write_text("select count(*) as n from data where 纹理 = '清晰'", encoding=encoding)
    with learn(DATA / "watermelon.csv") as run:
        assert command("sql", run.path, query, "--format", "csv").stdout == "n\n9\n"
        assert command("sql", run.path, query, "--encoding", "ascii").returncode == 2


def test_sql_writes_a_file_that_excel_reads(out, tmp_path):
    query = "select '纹理' as a, '+A1+B1' as b, -1.5 as c, e'x\\r=1' as d"
    for _ in range(2):
        done = command("sql", out, query, "--out", tmp_path / "out.csv")
        assert (done.returncode, done.stdout) == (0, "")
    assert "1 of the cells" in done.stderr
    written = codecs.BOM_UTF8 + 'a,b,c,d\n纹理,\'+A1+B1,-1.5,"x\r=1"\n'.encode()
    assert (tmp_path / "out.csv").read_bytes() == written
    assert command("sql", out, "select 'a'::int", "--out", tmp_path / "out.csv").returncode == 2
    assert (tmp_path / "out.csv").read_bytes() == written

    command("sql", out, query, "--out", tmp_path / "out.json")
    [row] = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))
    assert row == {"a": "纹理", "b": "+A1+B1", "c": -1.5, "d": "x\r=1"}


@pytest.mark.parametrize("name", ["mine.csv", "new.xlsx"])
def test_sql_out_refuses_the_users_file_and_an_unknown_format(out, tmp_path, name):
    (tmp_path / "mine.csv").write_text("mine")
    assert command("sql", out, "select 1", "--out", tmp_path / name).returncode == 2
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("mine.csv", "mine")]


STEERING = "a\x1b[2J\x9b\rb"


@pytest.fixture(scope="module")
def steering(tmp_path_factory):
    """A run with a value that would clear a terminal."""
    rows = {"x": np.array([STEERING, "c"] * 6, dtype=object), "y": np.array([0, 1] * 6)}
    out = tmp_path_factory.mktemp("steering")
    with gaintree.run(rows, out=out, no_report=True, positive="0", segments=1) as run:
        return run.path


def test_a_pipe_gets_the_exact_text(steering):
    query = "select min(x) || e'\\n' as x from data"
    line = [sys.executable, "-m", "gaintree", "sql", steering, query, "--format", "csv"]
    assert subprocess.check_output(line).decode() == f'x\n"{STEERING}\n"\n'


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    "arguments",
    [["export", "--format", name] for name in FORMATS if name != "png"]  # that one is only written to a file
    + [["sql", "from data", "--format", name] for name in ("table", "csv", "json")],
    ids=" ".join,
)
def test_no_value_steers_a_terminal(steering, arguments):
    import pty

    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "gaintree", arguments[0], steering, *arguments[1:]]
    shown = b""
    with subprocess.Popen(line, stdout=terminal, env=os.environ | {"NO_COLOR": "1"}) as process:
        os.close(terminal)
        with suppress(OSError):  # the end of a terminal's output
            while block := os.read(screen, 4096):
                shown += block
    os.close(screen)
    assert (process.returncode, "[2J" in shown.decode()) == (0, True)
    assert set(shown.decode().replace("\r\n", "")).isdisjoint("\x1b\x9b\r")


def test_chinese_survives_a_pipe_in_any_locale(tmp_path):
    done = command_process(
        "run",
        DATA / "watermelon.csv",
        "--no-report",
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert "纹理" in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_only(tmp_path):
    import pty

    arguments = ["run", DATA / "penguins.csv", "--no-report", "--out", tmp_path]
    assert "\x1b" not in command(*arguments).stderr
    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "gaintree", *arguments]
    with subprocess.Popen(
        line, stdout=subprocess.DEVNULL, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(terminal)
        shown = b""
        while b"0:00:0" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert b"0:00:0" in shown


def test_a_method_may_be_spelled_as_in_books(tmp_path):
    done = command(
        "run", WEATHER, "--method", "C4.5", "--criterion", "gain_ratio", "--no-report", cwd=tmp_path
    )
    assert "C4.5, gain ratio" in done.stdout


@pytest.mark.parametrize(("header", "lang"), [(["x1", "x2", "类别"], "zh"), (["x1", "城市", "y"], "en")])
def test_the_language_follows_the_names(learn, tmp_path, header, lang):
    assert learn(write_csv(tmp_path / "t.csv", header, ["apq", "bpr"])).settings["lang"] == lang
