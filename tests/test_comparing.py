"""`change` and `effect` from the command and from Python: their options, their SQL, and reopening runs."""

import random
from datetime import date, timedelta

import duckdb
import pytest
from support import command, records, write_csv

import gaintree
from gaintree import InputError

FIGURES = "select segment, n_a, n_b, round(difference, 9) from comparison order by node"
QUESTIONS = {
    "dates": {"period": "day", "from_": "2024-Q1", "to": "2024-Q3", "ignore": "arm"},
    "arms": {"treatment": "arm", "control": "none", "treated": "mail", "ignore": "day"},
}


@pytest.fixture(scope="module")
def visits(tmp_path_factory):
    """Safari's rate falls from July on, and mail raises it. Some rows have no outcome."""
    rows, chance = [], random.Random(0)
    for n in range(4000):
        day, browser = date(2024, 1, 1) + timedelta(n % 366), chance.choice(["Safari", "Edge", "Chrome"])
        arm = chance.choice(["none", "mail", "mail", " MAIL", "none", "call"])
        rate = 0.5 + (browser == "Safari") * (0.45 * ("mail" in arm.lower()) - 0.5 * (day.month > 6))
        rows.append(
            (f"{day:%d/%m/%Y}", arm, browser, n % 2, "" if n % 50 == 0 else int(chance.random() < rate))
        )
    path = tmp_path_factory.mktemp("visits") / "visits.csv"
    return write_csv(path, ["day", "arm", "browser", "odd", "bought"], rows)


@pytest.fixture(scope="module", params=QUESTIONS)
def asked(request, visits):
    options = QUESTIONS[request.param]
    ask = gaintree.effect if "treatment" in options else gaintree.change
    with ask(visits, out=visits.with_name(request.param), no_report=True, **options) as run:
        yield run, options


def test_a_condition_selects_a_segments_rows_in_data_and_in_the_source(asked, visits):
    run, _options = asked
    segments = records(run, "select condition, rows_a + rows_b as n from comparison")
    assert len(segments) >= 3
    source = duckdb.read_csv(str(visits), all_varchar=True)
    for each in segments:
        assert run.sql(f"select count(*) from data where {each['condition']}").fetchall() == [(each["n"],)]
        assert len(source.filter(each["condition"])) == each["n"]


def test_data_holds_each_rows_side(asked):
    run, _options = asked
    sizes = dict(run.sql(f"""select "{run.settings["side"]}", count(*) from data group by all""").fetchall())
    [root] = records(run, "select rows_a, rows_b from comparison where node = 0")
    assert sizes == {run.settings["side_a"]: root["rows_a"], run.settings["side_b"]: root["rows_b"]}


def test_regrow_and_explore_ask_the_same_question(asked, visits, tmp_path):
    run, options = asked
    where = "select node, condition from comparison order by node"
    regrown = run.regrow(0, on="odd", out=tmp_path / "regrown", no_report=True)
    again = run.regrow(0, on="odd", source=visits, out=tmp_path / "again", no_report=True)
    assert regrown.sql(FIGURES).fetchall()[0] == run.sql(FIGURES).fetchall()[0]
    with pytest.raises(InputError, match="it tells the two sides apart"):
        run.regrow(0, on=run.settings["side"])
    for opening in (gaintree.explore(run), gaintree.explore(visits, **options)):
        with opening as explorer:
            explorer.split(0, "odd")
            saved = explorer.save(tmp_path / f"explored-{id(explorer)}", no_report=True)
        for query in (FIGURES, where):
            assert saved.sql(query).fetchall() == regrown.sql(query).fetchall() == again.sql(query).fetchall()


def test_two_frames_or_two_files_are_two_periods(visits, tmp_path):
    rows = duckdb.sql(f"select month(day) <= 6 as is_early, browser, odd, bought from read_csv('{visits}')")
    halves = [rows.filter(test).select("browser, odd, bought") for test in ("is_early", "not is_early")]
    run = gaintree.change(*(half.df() for half in halves))
    assert (run.settings["side_a"], run.settings["side_b"], run.settings["positive"]) == (
        "before",
        "after",
        "1",
    )
    one = gaintree.change(rows.df(), period="is_early", from_=True, to=False)
    assert run.sql(FIGURES).fetchall() == one.sql(FIGURES).fetchall()

    halves[0].to_csv(str(tmp_path / "early.csv"))
    halves[1].to_csv(str(tmp_path / "late.csv"), sep=";")
    done = command("change", "early.csv", "late.csv", "--no-report", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    with gaintree.open(tmp_path / "out" / "early") as files:
        assert files.sql(FIGURES).fetchall() == run.sql(FIGURES).fetchall()
        both = [tmp_path / "early.csv", tmp_path / "late.csv"]
        assert len(files.regrow(0, leaf=True, source=both, no_report=True).tree) == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("change", "Name two files to compare, or two periods of one"),
        ("change --from 2023", "--from names a period, so it needs the column: add --period."),
        ("change --period day --prune ccp", "--prune has no meaning in `gaintree change`."),
        (
            "effect --treatment arm --total",
            "--total has no meaning in `gaintree effect`. It is for `gaintree change`.",
        ),
        ("effect --treatment arm --holdout 20%", "--holdout has no meaning in `gaintree effect`."),
        ("effect --control none", "Name the column that holds each row's arm, with --treatment."),
        ("effect other.csv --treatment arm", "--treatment divides one table."),
        ("batch --treatment arm", "Use `gaintree effect`, where --first COL splits on a column of groups."),
    ],
)
def test_what_cant_be_asked_gets_one_message(visits, words, message, tmp_path):
    done = command(*words.split(), visits, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert message in done.stderr


def test_python_refuses_the_same_options(visits):
    with pytest.raises(InputError, match="--method has no meaning"):
        gaintree.change(visits, visits, method="c45")


def test_help_shows_only_the_options_that_apply():
    change, effect, run = (command(name, "--help").stdout for name in ("change", "effect", "run"))
    shown = {
        flag: [flag in text for text in (change, effect, run)]
        for flag in ("--to ", "--control", "--cv", "--weight")
    }
    assert shown == {
        "--to ": [True, False, False],
        "--control": [False, True, False],
        "--cv": [False, False, True],
        "--weight": [True, True, True],
    }
