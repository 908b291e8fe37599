"""Exported SQL computes each derived column as `predict` does."""

from datetime import date, datetime, timedelta

import pytest
import sqlglot
from support import write_csv

import gaintree
from gaintree.base.errors import InputError

HEADER = ["x", "n", "plan", "code", "born", "seen at", "start", "label"]
TYPES = ["double precision", "integer", "text", "text", "date", "timestamp", "text"]
EXPRESSIONS = [
    "x / n",
    "x // 2 + x % 2 * 10",
    "round(x) * 100 + cast(x as int) + round(x / 3, 1)",
    "abs(floor(x)) + coalesce(n, 7) + greatest(x, n)",
    "case when plan = 'Gold' and x > 0 then 'a' when plan is null then 'b' else lower(plan) end",
    "x > n",
    "length(code) * 10 + cast(left(code, 1) = 'k' as int)",
    "year(born) * 1000 + quarter(born) * 100 + day(born) + extract(month from born) / 100",
    'dayname(born) || monthname("seen at")',
    'dayofweek("seen at") * 10000 + hour("seen at") * 100 + minute("seen at") + second("seen at") / 100',
    """cast("seen at" as date) - born + date_diff('month', born, "seen at") / 1000""",
    """date_diff('hour', timestamp '2024-02-28 10:30:00', "seen at")""",
    "born >= date '1969-12-30'",
    "round(log(n + 3), 1)",
    "lower(trim(plan)) like 'g%' or upper(split_part(code, 'k', -1)) in ('1', '4')",
    """strftime(date_trunc('quarter', "seen at" + interval 1 month), '%Y-%m') || substr(code, -1)""",
    "week(born + 30)",
]
TIMES = ["8:05", "09:40:30", "12:10 AM", None, "1:00 pm", "12:30 PM", "23:59"]
ROWS = [
    (
        [-2.5, 0.5, 1.5, 2.5, None, 7.25, -3.75][i % 7],
        [0, 2, -3, None, 5][i % 5],
        ["Gold", "tin", None, "Gold"][i % 4],
        f"{'kq'[i % 2]}{i * i}",
        None if i == 3 else date(1969, 12, 1) + timedelta(days=i * 29),
        None if i == 4 else datetime(2024, 2, 27, 23, 59, 58) + timedelta(hours=i * 31, seconds=i * 67),
        TIMES[i % 7],
    )
    for i in range(14)
]
LATER = [
    *ROWS,
    (9.5, 1, " GOLD", " k1 ", *ROWS[0][4:6], "soon"),
    (-1.0, 1, "Lead", "?", *ROWS[1][4:6], " 9:40"),
]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A run for each column, whose tree gives each of the column's values a leaf, with what it predicts."""
    folder = tmp_path_factory.mktemp("derived")
    source = write_csv(folder / "rows.csv", HEADER, [(*row, f"c{i}") for i, row in enumerate(ROWS)])
    later = write_csv(folder / "later.csv", HEADER[:-1], LATER)
    found = {}
    for place, expression in enumerate([*EXPRESSIONS, None]):
        options = {"derive": {"d": expression}, "use": ["d"]} if expression else {}
        ignore = HEADER[:-1] if expression else HEADER[:-2]
        out = folder / str(place)
        run = gaintree.run(source, out=out, no_report=True, categorical=["label"], ignore=ignore, **options)
        assert run.tree.leaf_count > 1
        found[expression] = run, [node for (node,) in run.predict(later).select("node").fetchall()]
    return found


def test_each_engine_reaches_the_nodes_that_predict_does(runs, database):
    database.fill(HEADER[:-1], TYPES, LATER)
    found = {}
    for expression, (run, _nodes) in runs.items():
        names, rows = database.run(run.export("sql", dialect=database.dialect))
        assert "d" not in names
        found[expression] = [row[names.index("node")] for row in sorted(rows, key=lambda row: row[0])]
    assert found == {expression: nodes for expression, (_run, nodes) in runs.items()}


def test_letters_beyond_ascii_change_their_case(learn, tmp_path, database):
    rows = [("tin", None, "a"), ("étain", "Ölçü", "b"), ("étain", "x", "c"), ("я", "Ölçü", "d")]
    source = write_csv(tmp_path / "t.csv", ["p", "q", "label"], rows)
    expression = "upper(p) || case when lower(q) = 'ölçü' then '1' else '0' end"
    run = learn(source, derive={"d": expression}, use=["d"], ignore=["p", "q"])
    database.fill(["p", "q", "label"], ["text"] * 3, rows)
    names, found = database.run(run.export("sql", dialect=database.dialect))
    assert [row[names.index("prediction")] for row in sorted(found)] == [label for *_, label in rows]


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake"])
def test_the_dialects_that_are_not_run_parse(runs, dialect):
    for run, _nodes in runs.values():
        assert sqlglot.parse_one(run.export("sql", dialect=dialect), dialect=dialect).selects


def test_the_header_lists_the_inputs(runs):
    assert '--   "x": number\n--   "n": number\n-- The CASE' in runs["x / n"][0].export("sql")


@pytest.mark.parametrize(
    ("expression", "dialect"), [("even(x)", "postgres"), ("regexp_matches(code, '1')", "sqlite")]
)
def test_what_a_dialect_cannot_say_is_refused(learn, tmp_path, expression, dialect):
    source = write_csv(tmp_path / "rows.csv", HEADER, [(*row, i % 2) for i, row in enumerate(ROWS)])
    run = learn(source, derive={"d": expression}, ignore=HEADER[:-1])
    with pytest.raises(InputError, match=f"can't be written in {dialect} SQL"):
        run.export("sql", dialect=dialect)
