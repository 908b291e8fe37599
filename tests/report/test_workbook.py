"""LibreOffice recalculates the workbooks, and their figures must be the run files'."""

import csv
import random
import re
import shutil
import subprocess
import zipfile
from datetime import date, timedelta
from functools import cache

import duckdb
import openpyxl
import pytest
from support import DATA, records, write_csv

import gaintree
from gaintree.report.workbook import write_workbook

AWKWARD = ["a*", "ab", "Aa", "aa", "007", "7", "=1+1", "<=50K", "<r>x</r>", "_x0041_", "a\x1b[31m", "it's"]
AWKWARD += ["ab, 7", "7; aa"]


def mixed(folder, rows, classes=3):
    """Categories, numbers and dates, each with missing cells."""
    chance, table = random.Random(rows), []
    for _ in range(rows):
        size, day = chance.randint(0, 9), chance.randint(0, 20)
        cells = [chance.choice("xyz"), size / 4, date(2024, 1, 1) + timedelta(day), chance.choice("pq")]
        label = (size // 4 + (day > 12) + (chance.random() < 0.15)) % classes
        table.append([*("" if chance.random() < 0.12 else cell for cell in cells), f"c{label}"])
    return write_csv(folder / f"mixed{rows}.csv", ["colour", "size", "day", "shape", "class"], table)


def awkward(folder):
    chance = random.Random(1)
    rows = [[value, chance.choice("uv"), chance.choice(["<=50K", ">50K", "*"])] for value in AWKWARD * 3]
    return write_csv(folder / "awkward.csv", ["=name", "{other}", "income"], rows)


def typed(folder):
    query = """select i % 2 = 0 as flag, (i % 3) * 0.5 as half, (i % 5)::float / 10 as single,
        timestamp '2024-01-01 10:00:00' + interval (i % 7) minute as moment, (i * 7 % 11 % 6)::int as class
        from range(30) t(i)"""
    duckdb.sql(query).write_parquet(str(folder / "typed.parquet"))
    return folder / "typed.parquet"


def many_values(folder):
    chance = random.Random(2)
    rows = [[f"v{chance.randrange(150)}", chance.choice("ab"), chance.choice("yn")] for _ in range(1500)]
    return write_csv(folder / "many.csv", ["town", "side", "class"], rows)


def amounts(folder, target):
    """With a count, a weight and missing cells. The target is `price` or `class`."""
    chance, table = random.Random(3), []
    for _ in range(25):
        colour, size = chance.choice(["x", "y", "z", ""]), chance.randint(0, 9)
        price = round(size + 3 * (colour == "x") + chance.random(), 2)
        answer = price if target == "price" else "pq"[price > 5]
        table.append([colour, size or "", chance.randint(1, 4), chance.randint(1, 30) / 8, answer])
    return write_csv(folder / f"{target}.csv", ["colour", "size", "k", "w", target], table)


def edited_watermelon(folder):
    with (DATA / "watermelon.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    rows[0][-1] = "否"
    return write_csv(folder / "edited.csv", header, rows)


CASES = {
    "watermelon": (lambda _: DATA / "watermelon.csv", {}),
    "relabelled": (edited_watermelon, {}),
    "awkward": (awkward, {"keep_case": True}),
    "awkward-sets": (awkward, {"keep_case": True, "method": "cart", "max_depth": 3}),
    "cart": (lambda folder: mixed(folder, 60), {"method": "cart", "max_depth": 3, "alpha": 0.02}),
    "sets-spread": (
        lambda folder: mixed(folder, 40),
        {"splits": "binary", "missing": "spread", "max_depth": 2},
    ),
    # Its tree has rounded thresholds, and sets that are narrowed to the values on the path.
    "auto": (lambda folder: mixed(folder, 150), {"prune": "none", "max_depth": 3}),
    "bands": (
        lambda folder: mixed(folder, 60),
        {
            "method": "cart",
            "bands": ["size=0.5,1,1.5", "day=2024-01-08"],
            "ordinal": "colour=z,x,y",
            "max_depth": 3,
        },
    ),
    "typed": (typed, {"categorical": ["half"], "max_depth": 2}),
    "c45": (lambda folder: mixed(folder, 40), {"method": "c45"}),
    "large": (lambda folder: mixed(folder, 400), {"max_depth": 2}),
    "large-c45": (lambda folder: mixed(folder, 400), {"method": "c45", "max_depth": 2}),
    "many-ratio": (many_values, {"method": "id3", "criterion": "gain-ratio", "max_depth": 1}),
    "many-gini": (many_values, {"method": "id3", "criterion": "gini", "max_depth": 1}),
    "counted": (lambda folder: amounts(folder, "class"), {"count": "k", "weight": "w", "max_depth": 2}),
    "number": (lambda folder: amounts(folder, "price"), {"max_depth": 2}),
    "counted-number": (
        lambda folder: amounts(folder, "price"),
        {"count": "k", "weight": "w", "missing": "spread", "max_depth": 2},
    ),
    **{
        f"{criterion}-{missing}": (
            lambda folder: mixed(folder, 40),
            {"criterion": criterion, "missing": missing, "max_depth": 2},
        )
        for criterion in ("gain", "gain-ratio", "gini", "error")
        for missing in ("branch", "spread")
    },
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("workbooks")


@pytest.fixture(scope="module")
def runs(folder):
    made = {}
    for name, (source, options) in CASES.items():
        made[name] = gaintree.run(source(folder), out=folder / name, no_report=True, cv=0, **options)
        write_workbook(made[name].file, folder / f"{name}.xlsx", "en")
    return made


@pytest.fixture(scope="module")
def recalculated(folder, runs):
    """The folder of LibreOffice's results. openpyxl drops the cached values, so every one is calculated."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice (soffice) is not installed")
    (bare := folder / "bare").mkdir()
    for name in runs:
        openpyxl.load_workbook(folder / f"{name}.xlsx").save(bare / f"{name}.xlsx")
    for name, label in (("edited", "否"), ("mistyped", "好")):
        book = openpyxl.load_workbook(folder / "watermelon.xlsx")
        book["Data"]["H2"] = label
        book.save(bare / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "calculated"]
    subprocess.run([*convert, *bare.iterdir()], check=True, capture_output=True)
    return folder / "calculated"


@cache
def values(path):
    book = openpyxl.load_workbook(path, data_only=True)
    return {sheet.title: list(sheet.iter_rows(values_only=True)) for sheet in book}


def everything(path):
    return [cell for rows in values(path).values() for row in rows for cell in row if cell is not None]


def step_5(rows):
    """Each attribute's figures, by their headings."""
    top = next(place for place, row in enumerate(rows) if str(row[0]).startswith("Step 5"))
    table = {}
    for row in rows[top + 2 :]:
        if row[0] is None:
            return table
        table[row[0]] = dict(zip(rows[top + 1], row, strict=True))
    return table


def assert_gains(rows, run, node):
    shown, stored = step_5(rows), records(run, f"select * from gains where node = {node}")
    assert set(shown) == {row["attribute"] for row in stored}
    entropy = {"Gain": "gain", "Conditional entropy": "conditional_entropy"}
    columns = {
        "gain": entropy,
        "gain-ratio": entropy | {"Split information": "split_info", "Gain ratio": "gain_ratio"},
        "gini": {"Gini index": "gini"},
        "error": {"Error after the split": "error"},
        "variance": {"Fall in variance": "gain", "Variance after the split": "conditional_variance"},
    }[run.settings["criterion"]]
    for row in stored:
        figures = shown[row["attribute"]]
        for heading, column in columns.items():
            assert figures[heading] == pytest.approx(row[column], abs=1e-9), (node, row["attribute"], column)
        assert (figures["Best"] == "★") == (row["chosen"] or row["tied"])


@pytest.mark.parametrize("name", CASES)
def test_recalculated_gains_are_the_run_files(name, runs, recalculated):
    sheets = values(recalculated / f"{name}.xlsx")
    nodes = [int(title.split()[1]) for title in sheets if title.startswith("Node")]
    assert nodes[0] == 0
    if "Data" in sheets:
        assert nodes == [row["node"] for row in records(runs[name], "select node from gains where chosen")]
    for node in nodes:
        assert_gains(sheets[f"Node {node}"], runs[name], node)


@pytest.mark.parametrize("name", CASES)
def test_every_cached_value_is_what_its_formula_gives(name, folder, recalculated):
    cached, calculated = values(folder / f"{name}.xlsx"), values(recalculated / f"{name}.xlsx")
    formulas = [
        (sheet.title, cell.row - 1, cell.column - 1)
        for sheet in openpyxl.load_workbook(folder / f"{name}.xlsx")
        for row in sheet.iter_rows()
        for cell in row
        if cell.data_type == "f"
    ]
    assert len(formulas) > 50
    for title, row, column in formulas:
        expected, found = cached[title][row][column], calculated[title][row][column]
        if isinstance(expected, (int, float)):
            expected = pytest.approx(expected, abs=1e-9)
        elif isinstance(expected, date):
            expected = pytest.approx(expected, abs=timedelta(milliseconds=2))
        assert found == expected, (title, row, column)


def test_an_edited_label_gives_the_gains_of_the_edited_table(runs, recalculated):
    root = values(recalculated / "edited.xlsx")["Node 0"]
    assert_gains(root, runs["relabelled"], 0)
    assert step_5(root)["纹理"]["Gain"] != pytest.approx(0.380592, abs=1e-3)


def test_a_label_that_is_no_class_fails_the_self_check(recalculated):
    assert "✗" in everything(recalculated / "mistyped.xlsx")
    assert "✗" not in everything(recalculated / "edited.xlsx")


def test_cached_values_are_the_textbooks(folder, runs):
    root = values(folder / "watermelon.xlsx")["Node 0"]
    clear = next(row for row in root if row[1] == "清晰")
    assert clear[2:9] == (9, None, 2, 7, "✓", pytest.approx(0.764204507), pytest.approx(0.529411765))
    assert step_5(root)["纹理"]["Gain"] == pytest.approx(0.380592, abs=1e-6)


def test_users_text_stays_text(folder, runs):
    sheet = openpyxl.load_workbook(folder / "awkward.xlsx")["Data"]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert [cell.value for cell in sheet["A"]][:13] == ["=name", *AWKWARD[:10], "a\\x1b[31m", "it's"]


def test_a_large_table_gives_counts_and_none_of_its_rows(learn, tmp_path):
    rows = [[f"secret{row}", "ab"[row % 2], "yn"[row % 2]] for row in range(201)]
    run = learn(write_csv(tmp_path / "t.csv", ["name", "side", "class"], rows), ignore="name")
    write_workbook(run.file, tmp_path / "w.xlsx", "en")
    assert list(values(tmp_path / "w.xlsx")) == ["Start here", "Node 0"]
    with zipfile.ZipFile(tmp_path / "w.xlsx") as parts:
        assert not any(b"secret" in parts.read(name) for name in parts.namelist())
    assert any("more than 200 rows" in str(cell) for cell in everything(tmp_path / "w.xlsx"))


def test_a_table_the_size_of_the_irises_keeps_its_rows_and_prints_on_its_side(learn, tmp_path):
    write_workbook(learn(mixed(tmp_path, 150), max_depth=1).file, tmp_path / "w.xlsx", "en")
    book = openpyxl.load_workbook(tmp_path / "w.xlsx")
    assert book["Data"].max_row == 151 and book["Node 0"]["C7"].value.startswith("=SUMPRODUCT")
    assert book["Node 0"].page_setup.orientation == "landscape"


def test_the_losing_thresholds_are_listed(learn, tmp_path):
    write_workbook(learn(DATA / "watermelon-3.0.csv").file, tmp_path / "w.xlsx", "en")
    rows = values(tmp_path / "w.xlsx")["Node 0"]
    top = next(place for place, row in enumerate(rows) if row[0] == "Candidate thresholds of 密度")
    density = [row[:3] for row in rows[top + 2 :]]
    assert len(density) == 16 and density[0][:2] == (0.244, 1)
    assert max(density, key=lambda row: row[2]) == pytest.approx((0.3815, 4, 0.262), abs=1e-3)


def test_what_is_left_out_is_said(folder, runs):
    assert any("smallest values share one row" in str(cell) for cell in everything(folder / "many-gini.xlsx"))
    run = gaintree.run(
        mixed(folder, 400), out=folder / "deep", no_report=True, cv=0, method="id3", max_depth=4
    )
    write_workbook(run.file, folder / "deep.xlsx", "en")
    assert any("splits have a sheet" in str(cell) for cell in everything(folder / "deep.xlsx"))


@pytest.mark.parametrize("numbers", [("1", "1.0000000000000002"), ("1", "inf")])
def test_numbers_that_a_spreadsheet_would_confuse_give_typed_counts(numbers, learn, tmp_path):
    run = learn(write_csv(tmp_path / "t.csv", ["x", "class"], [*zip(numbers, "ab", strict=True)] * 3))
    write_workbook(run.file, tmp_path / "w.xlsx", "en")
    assert any("can't hold the values of x" in str(cell) for cell in everything(tmp_path / "w.xlsx"))
    assert step_5(values(tmp_path / "w.xlsx")["Node 0"])["x"]["Gain"] == 1


def test_rows_that_stayed_in_a_server_give_typed_counts(learn, tmp_path):
    with learn(DATA / "weather.csv") as run, duckdb.connect(shutil.copy(run.file.path, tmp_path)) as copy:
        copy.execute("drop view data")
    with gaintree.open(tmp_path) as run:
        write_workbook(run.file, tmp_path / "w.xlsx", "en")
    sheets = values(tmp_path / "w.xlsx")
    assert "Data" not in sheets
    assert step_5(sheets["Node 0"])["outlook"]["Gain"] == pytest.approx(0.246750, abs=1e-6)


def test_a_tree_of_one_leaf_in_chinese(learn, tmp_path):
    run = learn(write_csv(tmp_path / "t.csv", ["x", "class"], [["a", "y"], ["b", "y"]]))
    write_workbook(run.file, tmp_path / "w.xlsx", "zh")
    assert list(values(tmp_path / "w.xlsx")) == ["说明", "数据", "结点 0"]
    assert any("纯结点" in str(cell) for cell in everything(tmp_path / "w.xlsx"))


def test_the_formulas_are_those_that_the_manual_shows(learn, tmp_path):
    write_workbook(learn(DATA / "weather.csv").file, tmp_path / "w.xlsx", "en")
    rows = list(openpyxl.load_workbook(tmp_path / "w.xlsx")["Node 0"].values)
    manual = (DATA.parent / "docs" / "workbook.md").read_text("utf-8")
    sunny = next(row for row in rows if row[1] == "sunny")
    for column in (2, 4, 7, 8):
        assert "`{}`".format(sunny[column].replace("'", "")) in manual
    assert re.fullmatch(r"=B(\d+)-C\1", step_5(rows)["outlook"]["Gain"])
