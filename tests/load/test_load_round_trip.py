"""Every row and cell of a random table comes back through `data` and `predict`, whatever it was saved as."""

import csv
import json
import random
from datetime import timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from support import DATA, ROOT

import gaintree

CASES = ROOT / "tests" / "cases"
PIECES = [
    *"ab,;|'\\#是é😀",
    '"',
    '""',
    ' "',
    '" ',
    "\n",
    "\r\n",
    "\t",
    " ",
    "  ",
    "NULL",
    "007",
    "1.10",
    "08:30",
]
NAMES = ["word", "note\nline", 'say "x"', "size", "label"]


def awkward(rng, place):
    """Text that reading has no cause to change: it has no outer spaces, and is no other's spelling."""
    return f"v{place}{''.join(rng.choices(PIECES, k=rng.randint(0, 5)))}z"


def random_table(rng):
    pools = [[awkward(rng, place) for place in range(3)] + [None] for _ in range(3)]
    return [
        [
            *map(rng.choice, pools),
            rng.choice([None, *range(100, 130)]) if row > 1 else 100 + row,
            "pq"[row % 2],
        ]
        for row in range(rng.randint(8, 40))
    ]


def save_csv(path, rows, rng):
    style = {"delimiter": rng.choice(",;\t"), "quoting": rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])}
    line_ends = rng.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
    with path.open("w", encoding=rng.choice(["utf-8", "utf-8-sig", "utf-16"]), newline="") as file:
        for row in [NAMES, *rows]:
            csv.writer(file, lineterminator=rng.choice(line_ends), **style).writerow(row)


def save_xlsx(path, rows, rng):
    with xlsxwriter.Workbook(path) as book:
        sheet, top = book.add_worksheet(), rng.randint(0, 2)
        for place, row in enumerate([NAMES, *rows], top):
            sheet.write_row(place, 0, row)


def save_jsonl(path, rows, rng):
    lines = [json.dumps(dict(zip(NAMES, row, strict=True)), ensure_ascii=rng.random() < 0.5) for row in rows]
    path.write_text("\n".join(lines), "utf-8", newline=rng.choice(["\n", "\r\n"]))


def save_parquet(path, rows, rng):
    table = pa.Table.from_pylist([dict(zip(NAMES, row, strict=True)) for row in rows])
    pq.write_table(table, path, row_group_size=rng.randint(3, 50))


def texts(rows):
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


def predicted(run, source, folder):
    """The source's own columns in a CSV file of predictions."""
    run.predict(source, folder / "scored.csv")
    with (folder / "scored.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row[:-5] for row in csv.reader(file)][1:]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("save_as", [save_csv, save_xlsx, save_jsonl, save_parquet])
def test_every_row_and_cell_comes_back(tmp_path, save_as, seed):
    rng = random.Random(f"{save_as.__name__}{seed}")
    path, rows = tmp_path / save_as.__name__.replace("_", "."), random_table(rng)
    save_as(path, rows, rng)
    with gaintree.run(path, out=tmp_path / "run", no_report=True) as run:
        assert texts(run.sql("select * from data").fetchall()) == texts(rows)
        assert predicted(run, path, tmp_path) == texts(rows)


@pytest.fixture(scope="module")
def weather(tmp_path_factory):
    with gaintree.run(DATA / "weather.csv", out=tmp_path_factory.mktemp("weather"), no_report=True) as run:
        yield run


@pytest.mark.parametrize(
    ("name", "header_rows"),
    [("wrapped-header-new.csv", 1), ("empty-first-row.csv", 0), ("quotes-new.csv", 1)],
)
def test_predict_keeps_the_rows_of_irregular_text(weather, tmp_path, name, header_rows):
    with (CASES / name).open(encoding="utf-8", newline="") as file:
        assert predicted(weather, CASES / name, tmp_path) == list(csv.reader(file))[header_rows:]


def test_predict_keeps_the_spelling_of_json(weather, tmp_path):
    lines = (CASES / "exact-cells.jsonl").read_text("utf-8").splitlines()
    written = [list(json.loads(line, parse_float=str, parse_int=str).values())[3:] for line in lines]
    assert [row[3:] for row in predicted(weather, CASES / "exact-cells.jsonl", tmp_path)] == written


def test_predict_keeps_a_workbooks_errors(weather, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "new.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["outlook", "humidity", "windy", "found"])
        sheet.write_row(1, 0, ["sunny", "high", True])
        sheet.write_formula(1, 3, "=NA()", None, "#N/A")
    assert predicted(weather, tmp_path / "new.xlsx", tmp_path) == [["sunny", "high", "TRUE", "#N/A"]]


def test_predict_keeps_wide_decimals_and_durations(weather, tmp_path):
    digits = "1234567890123456789012345678901234567890.12345"
    table = pa.table(
        {
            "outlook": ["sunny"],
            "humidity": ["high"],
            "windy": [True],
            "wide": pa.array([Decimal(digits)], pa.decimal256(50, 5)),
            "exact": pa.array([Decimal(digits[12:])], pa.decimal128(38, 5)),
            "wait": pa.array([timedelta(minutes=90)], pa.duration("s")),
        }
    )
    pq.write_table(table, tmp_path / "new.parquet")
    weather.predict(tmp_path / "new.parquet", tmp_path / "scored.parquet")
    assert pq.read_table(tmp_path / "scored.parquet").select(table.column_names).equals(table)
    assert predicted(weather, tmp_path / "new.parquet", tmp_path)[0][3:] == [digits, digits[12:], "01:30:00"]
