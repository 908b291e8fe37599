"""What the app makes is an ordinary run, which the commands that it shows make again."""

import html
import io
import random
import re
import shlex
import shutil
from importlib.resources import files
from urllib.parse import urlencode

import duckdb
import pytest
from serving import served
from support import DATA, ROOT, command, write_csv
from werkzeug.datastructures import FileStorage

import gaintree
from gaintree.app.downloads import DOWNLOADS
from gaintree.app.fields import LABELS
from gaintree.options import OPTIONS


def begin(app, path):
    return app.post(
        "/start", {"file": FileStorage(io.BytesIO(path.read_bytes()), path.name), "then": "table"}
    ).work


def edited(app, work, *edits):
    for fields in edits:
        answer = app.post(f"/tree/{work}/edit", fields)
        assert answer.status == 200, warning(answer)
        work = answer.work
    return work


def warning(answer):
    return re.search(r'role="alert">(.*?)</(p|div)>', answer.text, re.DOTALL)[1]


def figures(path):
    with gaintree.open(path) as run:
        queries = ("from nodes order by node", "from metrics order by all", "from comparison order by node")
        tables = ("nodes", "metrics", "comparison")
        found = [
            run.sql(query).fetchall()
            for query, table in zip(queries, tables, strict=True)
            if table in run.tables
        ]
        return re.sub(r"(\.\d{9})\d+", r"\1", repr(found))


def assert_made_again(app, work):
    lines = html.unescape(
        re.search("<pre>(.*?)</pre>", app.get(f"/use/{work}").text, re.DOTALL)[1]
    ).splitlines()
    for line in lines:
        done = command(*shlex.split(line)[1:], "--no-report", cwd=app.folder)
        assert done.returncode == 0, done.stderr
    (app.folder / "own.duckdb").write_bytes(app.get(f"/download/{work}/run.duckdb").body)
    assert figures(app.folder / "own.duckdb") == figures(app.folder / shlex.split(lines[-1])[-1])
    return lines


def test_the_commands_make_an_edited_run_again(app):
    work = begin(app, DATA / "penguins.csv")
    work = app.post(
        f"/table/{work}", {"=year": "categorical", "=sex": "ignore", "prune": "none", "cv": "2"}
    ).work
    edits = ({"leaves": "6"}, {"node": "0", "on": "body_mass_g", "at": "4000"}, {"node": "1"})
    work = edited(app, work, *edits, {"node": "1", "on": ""}, {"leaves": "3"}, {"leaves": "5"})
    first, *others = assert_made_again(app, work)
    assert {"--categorical year", "--ignore sex", "--max-leaves 6"} <= set(re.findall(r"--\S+ \S+", first))
    assert len(others) == 3
    assert "5 leaves" in app.get(f"/tree/{work}").text


def test_an_edited_tree_is_flattered_unless_rows_are_held_out(app):
    work = begin(app, DATA / "penguins.csv")
    assert "edited by hand" not in app.get(f"/tree/{work}").text
    work = edited(app, work, {"node": "0", "on": "island"})
    assert re.search(r'figures are flattered.*name="holdout" value="20%"', app.get(f"/tree/{work}").text)
    work = edited(app, app.post(f"/tree/{work}", {"holdout": "20%"}).work, {"node": "0", "on": "island"})
    page = app.get(f"/tree/{work}").text
    assert "except those from the held-out rows" in page
    assert ">flattered<" not in page


@pytest.mark.parametrize(
    "options",
    [
        {"question": "change", "period": "side", "from_": "a", "to": "b"},
        {"question": "effect", "treatment": "side", "control": "a"},
    ],
    ids=["change", "effect"],
)
def test_a_comparison_is_asked_edited_and_made_again(app, tmp_path, options):
    chance = random.Random(0)
    cells = [[chance.choice(values) for values in ("ab", "ns", "xy")] for _ in range(800)]
    rows = [
        [*each, "yes" if chance.random() < (0.7 if each[:2] == ["b", "n"] else 0.2) else "no"]
        for each in cells
    ]
    work = begin(
        app, write_csv(tmp_path / f"{options['question']}.csv", ["side", "region", "plan", "bought"], rows)
    )
    for name, value in options.items():
        work = app.post(f"/table/{work}", {name: value}).work
    assert "region = n" in app.get(f"/tree/{work}").text
    assert 'data-split="plan"' in app.get(f"/tree/{work}/node/0").text
    work = edited(app, work, {"node": "0", "on": "plan"})
    assert assert_made_again(app, work)[0].startswith(f"gaintree {options['question']} ")
    assert app.post(f"/table/{work}", {"question": ""}).status == 200


def test_bad_input_gets_the_commands_message_with_a_control(app):
    work = begin(app, ROOT / "tests" / "cases" / "class-counts.csv")
    refused = warning(app.get(f"/tree/{work}"))
    assert "seem to count the cases" in refused
    assert "--" not in refused
    assert re.search(r'<select name="target".*<option value="X"', refused, re.DOTALL)
    name, value = re.search('<button [^>]*name="(.*?)" value="(.*?)"', refused).groups()
    mended = app.post(f"/tree/{work}", {name: value})
    assert "200 cases" in mended.text
    work = mended.work
    assert 'value="x"' in warning(app.post(f"/table/{work}", {"cv": "x"}))
    unreadable = app.post("/start", {"file": FileStorage(io.BytesIO(b"\x89PNG\0\0\1\2" * 9), "x.png")})
    assert 'name="encoding" value="gbk"' in warning(unreadable)
    no_file = warning(app.post(f"/table/{work}", {"prune": "post"}))
    assert '<input type="file" name="validation"' in no_file
    cut = warning(app.post(f"/tree/{work}/edit", {"node": "0", "on": "X", "at": "99"}))
    assert re.search('for="at">Cut</label> 99 does not separate', cut)


def test_every_option_that_shapes_a_run_has_a_field():
    assert set(OPTIONS) - set(LABELS) == {"out", "no_report", "lang"}


def test_the_examples_are_those_of_the_data_folder():
    for example in (files("gaintree.app") / "examples").iterdir():
        assert example.read_bytes() == (DATA / example.name).read_bytes()


def test_each_download_and_a_query(app):
    work = app.post("/start", {"example": "weather"}).work
    query = urlencode({"query": "select round(max(gain), 3) as best from gains where node = 0"})
    for name in DOWNLOADS:
        answer = app.get(f"/download/{work}/{name}?{query}")
        assert (answer.status, len(answer.body) > 10) == (200, True), name
    assert "0.247" in answer.text
    assert "0.247" in app.get(f"/use/{work}?{query}").text
    assert "`outlook`" in app.get(f"/download/{work}/tree.sql?dialect=mysql").text


def test_a_named_run_is_edited_in_out_and_its_edits_outlive_a_restart(tmp_path, learn):
    named = learn(DATA / "weather.csv").path
    before = sorted(named.iterdir())
    with served(tmp_path, named) as first:
        work = edited(
            first, first.get(first.address.removeprefix(first.origin)).work, {"node": "0", "on": "windy"}
        )
    with served(tmp_path) as second:
        work = edited(second, work, {"leaves": "3"})
        [line] = assert_made_again(second, work)
        assert "0 --on windy --max-leaves 3" in line
        assert f'href="/tree/{work}"' in second.get("/").text
        assert "play" in second.post(f"/table/{work}", {"target": "windy"}).text
    assert sorted(named.iterdir()) == before


def test_long_work_shows_its_progress_and_can_be_cancelled(app):
    work = app.post("/start", {"example": "weather"}).work
    endless = "from weather where (select sum(hash(range)) from range(1000000000000)) > 0"
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    address = app.ask("POST", f"/table/{work}", urlencode({"query": endless}), **form).headers["Location"]
    waiting = app.ask("GET", address)
    job = re.search('data-job="(.*?)"', waiting.text)[1]
    assert waiting.status == 202
    assert "Reading weather" in app.get(job).text
    assert app.ask("POST", f"{job}/cancel").status == 204
    assert '"done":true' in app.get(job).text
    assert "Cancelled." in app.ask("GET", address).text


def test_a_database_and_a_name_like_a_pattern_are_read_although_sql_is_confined(app, tmp_path):
    with duckdb.connect(tmp_path / "days.duckdb") as database:
        database.read_csv(str(DATA / "weather.csv")).create("days")
    shutil.copy(DATA / "weather.csv", tmp_path / "days[1].csv")
    for name in ("days.duckdb", "days[1].csv"):
        assert "5 leaves" in app.get(f"/tree/{begin(app, tmp_path / name)}").text


def test_a_split_gets_room_under_a_limit_that_the_slider_did_not_set(app):
    work = app.post(f"/table/{begin(app, DATA / 'penguins.csv')}", {"max_leaves": "3", "cv": "0"}).work
    work = edited(app, work, {"node": "2", "on": ""})
    assert "4 leaves" in app.get(f"/tree/{work}").text
    assert "2 leaves" in app.get(f"/tree/{edited(app, work, {'node': '1'}, {'node': '2'})}").text


def test_only_a_table_that_can_be_checked_offers_it(app):
    for name, can_be in (("weather", True), ("penguins", False)):
        work = app.post("/start", {"example": name}).work
        assert ("Work it out myself" in app.get(f"/table/{work}").text) == can_be
        assert ("Check my own figures" in app.get(f"/tree/{work}/node/0").text) == can_be


def test_new_rows_may_have_a_long_cell(app):
    work = app.post("/start", {"example": "weather"}).work
    rows = b"outlook,temperature,humidity,windy,note\nsunny,hot,high,FALSE," + b"x" * 140_000
    answer = app.post(f"/use/{work}/predict", {"file": FileStorage(io.BytesIO(rows), "new.csv")})
    assert "1 row has its prediction" in answer.text


def test_opening_a_table_again_does_not_hide_its_edits(app):
    first = app.post("/start", {"example": "lihang-loan"}).work
    work = edited(app, first, {"node": "0"})
    app.get(f"/tree/{work}")
    assert f'href="/tree/{first}"' not in app.get("/").text
    app.post("/start", {"example": "lihang-loan"})
    assert re.search(f'href="/tree/{first}".*href="/tree/{work}"', app.get("/").text, re.DOTALL)


def test_a_run_that_the_command_has_replaced_is_edited_as_it_is_now(app):
    gaintree.run(DATA / "weather.csv", out=app.folder / "out" / "days", no_report=True).close()
    work = app.post("/start", {"run": "days"}).work
    app.get(f"/tree/{edited(app, work, {'node': '0'})}")
    assert 'name="run" value="days"' in app.get("/").text
    gaintree.run(
        DATA / "weather.csv", target="windy", out=app.folder / "out" / "days", no_report=True
    ).close()
    assert (
        "What predicts windy?" in app.get(f"/tree/{edited(app, work, {'node': '0', 'on': 'outlook'})}").text
    )


def test_a_named_file_that_has_changed_is_read_again_with_its_options(tmp_path):
    days = tmp_path / "days.csv"
    shutil.copy(DATA / "weather.csv", days)
    with served(tmp_path, days.name) as server:
        work = server.get(server.address.removeprefix(server.origin)).work
        days.write_text("".join(days.read_text().splitlines(keepends=True)[:-2]))
        assert "12 rows" in server.post(f"/table/{work}", {"=windy": "ignore"}).text
