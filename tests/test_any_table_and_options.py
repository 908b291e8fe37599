"""Draw a dirty table and a combination of options. The run's SQL must select its rows, and leak nothing.

For a longer search: `GAINTREE_EXAMPLES=500 pytest tests/test_any_table_and_options.py`.
"""

import gzip
import html
import os
import random
import re
import zipfile
from base64 import b64decode
from contextlib import closing
from datetime import datetime, timedelta

import duckdb
import pytest
from sqlglot import exp
from support import records, write_csv

from gaintree.report.lines import as_text
from gaintree.report.summary import summary

SEEDS = range(int(os.environ.get("GAINTREE_EXAMPLES", "12")))
NAMES = {
    "plan": ("plan", "套餐", 'the plan\'s "kind"', "Plan\nname"),
    "size": ("size", "order", "a-b"),
    "paid": ("paid", "Paid ($)", " paid ", "金额"),
    "dose": ("dose", "dose, mg", "weight"),
    "placed": ("placed", "select", "placed\non"),
    "member": ("member", "is member?"),
    "clock": ("clock", "时间"),
}
MONEY = (
    "{:.2f}".format,
    "${:,.2f}".format,
    "{:.1f} kg".format,
    lambda number: f"{number / 30:.1f}%",
    lambda number: f"{number:.2f}".replace(".", ","),
)
DATES = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%d/%m/%Y", "%b %d, %Y", "%Y-%m-%dT%H:%M:%S+08:00")
# Each kind of secret would raise a notice that quotes a cell: merged spellings, a stray word, a unit.
SECRETS = (
    lambda draw: draw.choice(["Zyxoma", "zyxoma", "ZYXOMA ", "Qwertitis", "qwertitis", "?"]),
    lambda draw: draw.choice([str(draw.randrange(7319001, 7319999))] * 40 + ["zyxoma"]),
    lambda draw: f"{draw.randrange(7319001, 7319999)} zyxoma",
)
GZIP_IN_BASE64 = re.compile("H4sI[A-Za-z0-9+/=]+")
SECRET_CELL = re.compile(r"zyxoma|qwertitis|(?<![0-9.])7,?319,?[0-9]{3}(?![0-9])|holder-[0-9]", re.IGNORECASE)


def quoted(name):
    return exp.to_identifier(name, quoted=True).sql("duckdb")


def tidied(name, is_typed):
    return name if is_typed else " ".join(name.split())


def draw_table(draw, is_typed):
    """Rows by the keys of NAMES. Each attribute has an effect, so that trees ask about all of them."""
    money, date_format, secret = draw.choice(MONEY), draw.choice(DATES), draw.choice(SECRETS)
    gaps = {key: draw.choice([0, 0, 0.1]) for key in (*NAMES, "y")}
    is_measured, keys = draw.random() < 0.25, draw.choice([60, 10_000])
    effects = {key: draw.choice([0, 1, 3]) for key in NAMES}
    for _ in range(draw.choice([40, 150, 300])):
        plan, size, paid = draw.randrange(9), draw.randrange(3), draw.uniform(0, 3000)
        placed = datetime(2024, 1, 1) + timedelta(minutes=draw.randrange(500_000))
        dose, member, hour = draw.randrange(1, 10) / 10, draw.random() < 0.5, draw.randrange(24)
        signs = (plan > 1, size == 1, paid > 1200, dose > 0.75, placed.weekday() > 4, member, hour > 15)
        score = sum(effects[key] * (sign - 0.5) for key, sign in zip(NAMES, signs, strict=True))
        score += draw.gauss(0, 0.7)
        spell = draw.choice([str, str, str.lower, str.upper, " {} ".format, "{}\u00a0".format])
        row = {
            "plan": spell(f"Plan {'ABCDEFGHI'[plan]}'s"),
            "size": ("small", "medium", "large")[size],
            "paid": round(paid, 2) if is_typed else money(paid),
            "dose": dose,
            "placed": placed if is_typed else placed.strftime(date_format),
            "member": member if is_typed else ("No", "Yes")[member],
            "clock": f"{hour:02}:{draw.randrange(60):02}",
            "y": round(score, 3) if is_measured else draw.choice([["no", "No"], ["yes"]][score > 0.5]),
        }
        for key, share in gaps.items():
            if draw.random() < share:
                marks = ["", "?", "NA"] if key in ("paid", "dose", "placed") else ["", "?", " "]
                row[key] = None if is_typed else draw.choice(marks)
        amounts = {"times": draw.randrange(4), "survey": draw.choice([0.5, 1, 2.25])}
        yield {"holder_id": f"holder-{draw.randrange(keys)}", "secret": secret(draw), **amounts, **row}


def write_table(folder, rows, names, is_typed):
    """The file, and SQL that loads it as its owner would."""
    header = [names.get(key, key) for key in rows[0]]
    if not is_typed:
        path = write_csv(folder / "t.csv", header, [row.values() for row in rows])
        # DuckDB can't read a file whose rows end otherwise than the lines in a cell do.
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n"))
        return path, f"read_csv('{path}', header = true, delim = ',', quote = '\"', escape = '\"')"
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns = {key: pa.array([row[key] for row in rows]) for key in rows[0]}
    columns["dose"] = columns["dose"].cast(pa.float32())
    columns["paid"] = columns["paid"].fill_null(float("nan"))
    pq.write_table(pa.table(list(columns.values()), header), folder / "t.parquet")
    return folder / "t.parquet", f"read_parquet('{folder / 't.parquet'}')"


def draw_options(draw, names, rows, is_typed):
    is_measured = any(isinstance(row["y"], float) for row in rows)
    tidy = {key: tidied(name, is_typed) for key, name in names.items()}
    plan, paid, dose, placed, member = (quoted(tidy[k]) for k in ("plan", "paid", "dose", "placed", "member"))
    expressions = [
        f"{paid} / {dose}",
        f"{dose} >= 0.8",
        f"lower(right({plan}, 3))",
        f"quarter({placed})",
        f"case when {member} = '{'true' if is_typed else 'Yes'}' then {dose} end",
    ]
    if not any(map(str.isdigit, rows[0]["secret"] + rows[1]["secret"])):
        expressions.append("length(secret) > 6")
    choices = {
        "method": ["id3", "cart"] + ["c45"] * (not is_measured),
        "splits": ["binary", "multiway"],
        "missing": ["branch", "spread", "join"],
        "count": ["times"],
        "weight": ["survey"],
        "derive": [{"made": each} for each in expressions],
        "query": ["from t", "select * from t where times < 3"],
        "bands": [{tidy["dose"]: ["0.3", "0.8"]}],
        "ordinal": [{tidy["size"]: ["small", "medium", "large"]}],
        "na": [["0.9"], [f"{tidy['plan']}=Plan C's", "0.1"]],
        "holdout": ["25%"],
        "max_leaves": [3, 8],
        "segments": [4],
        "keep_case": [True],
        "lang": ["en", "zh"],
    }
    options = {name: draw.choice(values) for name, values in choices.items() if draw.random() < 0.35}
    if "segments" in options or "max_leaves" in options:
        options["max_conditions"] = 2
    if options.get("method") == "c45":
        options.pop("splits", None)
    if options.get("method") == "id3" and options.get("missing") == "join":
        options["splits"] = "binary"
    if options.get("splits") == "multiway" or options.get("method") == "c45":
        options["missing"] = options.get("missing", "spread").replace("join", "branch")
    # The made-up effects are of the inputs too, so a derived column would seldom be chosen beside them.
    unused = draw.sample([tidy[key] for key in ("paid", "dose", "plan")], draw.randrange(3))
    unused = [name for name in unused if name not in options.get("bands", ())]
    amounts = [name for name in ("times", "survey") if name not in options.values()]
    return options | {"target": "y", "max_depth": 4, "ignore": ["secret", "holder_id", *amounts, *unused]}


def text_of(path):
    """All that a report says, with what is zipped or packed inside it."""
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            return "".join(book.read(name).decode() for name in book.namelist())
    text = html.unescape(path.read_text(encoding="utf-8"))
    return GZIP_IN_BASE64.sub(lambda packed: gzip.decompress(b64decode(packed[0])).decode(), text)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", SEEDS)
def test_sql_selects_the_stated_rows_and_reports_hold_no_ignored_cell(learn, tmp_path, seed):
    draw = random.Random(seed)
    is_typed, names = draw.random() < 0.3, {key: draw.choice(each) for key, each in NAMES.items()}
    rows = list(draw_table(draw, is_typed))
    path, loader = write_table(tmp_path, rows, names, is_typed)
    options = draw_options(draw, names, rows, is_typed)
    print(options)  # pytest shows them if the test fails
    with learn(path, no_report=False, **options) as run, closing(duckdb.connect()) as source:
        source.execute(f"set timezone = 'America/New_York'; create table t as from {loader}")
        if "query" in options:  # A query knows the columns by their tidied names.
            columns = ", ".join(quoted(tidied(name, is_typed)) for name in source.table("t").columns)
            source.execute(f"create or replace table t ({columns}) as from t")
        source.execute(f"create view data as {options.get('query', 'from t')}")
        check_sql(run, source, options)
        check_reports(run)


def check_sql(run, source, options):
    factors = [options[name] for name in ("count", "weight") if name in options]

    def size(database, query, *more):
        amount = " * ".join([*factors, *more]) or 1
        return float(database.sql(f"select coalesce(sum({amount}), 0) from ({query})").fetchall()[0][0])

    def runs_on_the_source(query):
        """A shown query names the derived column where computing it would list an ignored column's cells."""
        if '"made"' not in query:
            return True
        assert any(name in options["derive"]["made"].replace('""', '"') for name in options["ignore"])
        return False

    for finding in records(run, "from findings union all from low_findings"):
        queries = [f"from data where {finding['condition']}", finding["query"]]
        if run.settings["count"]:  # the finding's query then adds up its cases
            assert run.sql(queries.pop()).fetchall() == [(pytest.approx(finding["rows"]),)]
        for query in queries:
            assert size(run, query) == pytest.approx(finding["n"]), query
            if query != finding["query"] or runs_on_the_source(query):
                assert size(source, query) == pytest.approx(finding["n"] + (finding["held_out_n"] or 0)), (
                    query
                )

    # Under `spread` a rule counts some of its rows in part, by the column that the node's query adds.
    parts = [quoted(name) for name in [run.settings["weight_column"]] if name]
    for rule in records(run, "select condition, query, rules.n from rules join nodes using (node)"):
        query, selection = rule["query"], f"from data where {rule['condition']}"
        assert size(run, query, *parts) == pytest.approx(rule["n"]), query
        assert size(run, selection) == size(run, query), selection
        # The source also has the held-out rows, for which a rule states no figure.
        more = size(source, selection) - size(run, selection)
        assert more == 0 or (more > 0 and "holdout" in options), selection
        assert not runs_on_the_source(query) or size(source, query) == size(source, selection), query


def check_reports(run):
    reports = [text_of(run.path / name) for name in ("report.html", "workings.xlsx", "tree.svg")]
    reports += [as_text(summary(run.file, lang)) for lang in ("en", "zh")]
    reports += [str(run.explain(0)), *(run.export(form) for form in ("rules", "json", "dot"))]
    reports.append(run.explain("all", short=True, format="latex"))
    assert [found[0] for found in map(SECRET_CELL.search, reports) if found] == []
