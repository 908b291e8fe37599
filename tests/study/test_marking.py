"""Exercises, their blank worksheets, and sheets as students return them."""

import csv
import math
import random
import shutil
import subprocess
from datetime import date

import openpyxl
import pytest
from click.testing import CliRunner
from student import ENTROPY, WEIGHT, blank_cells, entropy, places_of, rounded, tallies, work
from support import DATA, write_csv

import gaintree
from gaintree.cli.commands import gaintree as commands


def hand_in(worksheet, cells, path, change=lambda sheet: None):
    book = openpyxl.load_workbook(worksheet)
    for key, (row, column) in places_of(blank_cells(worksheet)).items():
        if key in cells:
            book.active.cell(row + 1, column + 1, cells[key])
    change(book.active)
    book.save(path)
    return path


def test_a_seed_gives_one_exercise_with_no_tie(exercises, tmp_path):
    [again] = gaintree.exercise(tmp_path, seed="bo", lang="en")
    tables = [(each.path / "table.csv").read_bytes() for each in (*exercises, again)]
    assert tables[-1] == tables[1] and len(set(tables)) == len(exercises)
    for each in exercises:
        with gaintree.open(each.path) as run:
            assert run.settings["rows"] == "14" and run.tree.depth.max() >= 2
            assert not run.sql("from gains where tied").fetchall()
        assert "Gain" in (each.path / "key.md").read_text("utf-8")


def test_a_blank_worksheet_holds_no_answer(exercises):
    book = openpyxl.load_workbook(exercises[0].worksheet)
    assert book.sheetnames == ["Worksheet", "Data"] and book["Data"].max_column == 6
    assert {cell.data_type for row in book.active for cell in row if cell.value is not None} == {"s"}
    [sheet] = gaintree.mark(exercises[0].path, exercises[0].worksheet).sheets
    assert sheet.mark == 0 and sheet.tally("blank") == len(sheet.cells)


def test_a_class_is_marked_in_one_command(exercises, melons, tmp_path):
    (folder := tmp_path / "交回").mkdir()
    chance, expected = random.Random(1), {}
    for number in range(30):
        exercise, slip = exercises[number % len(exercises)], "ln" if number % 3 == 0 else None
        cells = rounded(work(exercise, slip), chance.choice([2, 3])) | {("Your name",): f"学生{number}"}
        expected[hand_in(exercise.worksheet, cells, folder / f"作业 {number}.xlsx").name] = (
            exercise.seed,
            slip,
        )
    (folder / "作业 0.xlsx").rename(folder / "作业 0.xls")
    expected["作业 0.xls"] = expected.pop("作业 0.xlsx")
    (folder / "broken.xlsx").write_bytes(exercises[0].worksheet.read_bytes()[:900])
    (folder / "~$作业 1.xlsx").write_bytes(b"lock")
    melons.worksheet(folder / "other.xlsx")
    line = ["mark", str(exercises[0].path.parent), str(folder), "--out", str(tmp_path / "marks.xlsx")]
    done = CliRunner().invoke(commands, line, standalone_mode=False)
    assert done.return_value == 2 and "ln was used" in done.output
    header, *rows = openpyxl.load_workbook(tmp_path / "marks.xlsx")["Marks"].values
    marks = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    assert (
        "damaged" in marks.pop("broken.xlsx")["Slip"] and "another table" in marks.pop("other.xlsx")["Slip"]
    )
    assert marks.keys() == expected.keys()
    for name, (seed, slip) in expected.items():
        assert marks[name]["Exercise"] == seed and marks[name]["Student"].startswith("学生")
        assert (marks[name]["Mark"] < 100) == ("ln was used" in (marks[name]["Slip"] or "")) == bool(slip)


def test_fractions_dates_blanks_and_added_rows(exercises, tmp_path):
    exercise = exercises[0]
    cells = rounded(work(exercise), 3) | {("Your name",): "-cmd|x"}
    spellings = ["{}/14".format, " {}／14 ≈".format, lambda n: date(2026, n, 14), lambda n: f"{n / 14:.1%}"]
    for place, (name, value, _) in enumerate([key for key in cells if key[-1] == WEIGHT]):
        cell = spellings[place % 4](n := cells[name, value, "Rows |Dᵛ|"])
        cells[name, value, WEIGHT] = f"{cell} {n / 14:.2f}" if str(cell).endswith("≈") else cell
    del cells["colour", "Conditional entropy"]
    cells["stem", "Gain"] = "no idea"
    path = hand_in(
        exercise.worksheet,
        cells,
        tmp_path / "a.xlsx",
        lambda sheet: (sheet.insert_rows(18), sheet.insert_cols(4)),
    )
    [sheet] = gaintree.mark(exercise.path, path, out=tmp_path / "marks.csv").sheets
    assert [(cell.status, cell.given) for cell in sheet.cells if cell.status != "right"] == [
        ("blank", ""),
        ("wrong", "no idea"),
    ]
    with (tmp_path / "marks.csv").open(encoding="utf-8") as file:
        header, row = csv.reader(file)
    assert header[0] == "\ufeffFile" and row[1] == "'-cmd|x"


def test_a_sheet_that_cannot_be_trusted_is_listed(exercises, tmp_path):
    worksheet = exercises[0].worksheet
    hand_in(worksheet, {("stem", "Gain"): "=1/3"}, tmp_path / "a.xlsx")
    hand_in(worksheet, {}, tmp_path / "b.xlsx", lambda sheet: sheet.delete_rows(16))
    hand_in(worksheet, {}, tmp_path / "c.xlsx", lambda sheet: sheet.delete_rows(2))
    marks = gaintree.mark(exercises[0].path, tmp_path)
    for (_, why), said in zip(
        marks.unread, ("no values", "changed or removed", "no worksheet's code"), strict=True
    ):
        assert said in why.say("en")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice (soffice) is not installed")
def test_a_worksheet_filled_with_formulas_in_libreoffice(exercises, tmp_path):
    exercise = exercises[0]
    rows = {key: row + 1 for key, (row, _) in places_of(blank_cells(exercise.worksheet)).items()}
    cells, top = work(exercise), rows["D", "all rows", ENTROPY]
    for (name, table), letter in zip(tallies(exercise).items(), "BCDE", strict=True):
        own = [rows[name, value, ENTROPY] for value in table]
        for value, r in zip(table, own, strict=True):
            cells[name, value, "Rows |Dᵛ|"] = f"=COUNTIF(Data!{letter}:{letter},B{r})"
            cells[name, value, ENTROPY] = "=" + "+".join(
                f"IF({c}{r}=0,0,-{c}{r}/C{r}*LOG({c}{r}/C{r},2))" for c in "DE"
            )
            cells[name, value, WEIGHT] = f"=C{r}/C{top}"
        cells[name, "Conditional entropy"] = f"=SUMPRODUCT(F{own[0]}:F{own[-1]},G{own[0]}:G{own[-1]})"
        cells[name, "Gain"] = f"=F{top}-B{rows[name, 'Gain']}"
    slipped = cells | {("D", "all rows", ENTROPY): f"=-D{top}/14*LN(D{top}/14)-E{top}/14*LN(E{top}/14)"}
    sheets = [
        hand_in(exercise.worksheet, each, tmp_path / f"{n}.xlsx") for n, each in enumerate((cells, slipped))
    ]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved"]
    subprocess.run([*convert, *sheets], check=True, capture_output=True)
    right, wrong = gaintree.mark(exercise.path, tmp_path / "saved").sheets
    assert right.mark == 100 and right.first_to_mention is None
    assert (wrong.tally("wrong"), wrong.tally("follows")) == (1, 4)
    assert (wrong.first_wrong.address, wrong.first_wrong.slips[0].kind) == (f"F{top}", "ln")


@pytest.mark.parametrize(
    ("table", "options", "node"),
    [
        ("watermelon", {"method": "cart"}, 0),
        ("watermelon-3.0", {"method": "c45"}, 0),
        ("watermelon-2.0a", {"missing": "spread"}, 2),
    ],
)
def test_any_small_runs_worksheet_takes_the_figures_that_explain_prints(
    table, options, node, learn, tmp_path
):
    run = learn(DATA / f"{table}.csv", **options)
    run.worksheet(path := tmp_path / "a.xlsx", node)
    book = openpyxl.load_workbook(path)
    for cell in gaintree.mark(run, path).sheets[0].cells:
        book.active[cell.address] = cell.right.split(" / ")[0]
    book.save(path)
    assert gaintree.mark(run, path).sheets[0].mark == 100
    with pytest.raises(gaintree.InputError, match="修改过"):
        run.worksheet(path, node)


def test_bad_requests_for_exercises(tmp_path):
    for options, said in (({"rows": 3}, "from 8 to 100"), ({"seed": ["Bo", "bo"]}, "share the folder")):
        with pytest.raises(gaintree.InputError, match=said):
            gaintree.exercise(tmp_path / "out", **options)
    (tmp_path / "table.csv").write_text("mine")
    with pytest.raises(gaintree.InputError, match="not written by gaintree"):
        gaintree.exercise(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def marked(run, folder, cells, node=0):
    """The cells that were filled in, as marked."""
    run.worksheet(folder / "blank.xlsx", node)
    [sheet] = gaintree.mark(run.path, hand_in(folder / "blank.xlsx", cells, folder / "filled.xlsx")).sheets
    return [cell for cell in sheet.cells if cell.given]


def test_split_information_may_be_worked_from_the_rounded_weights(learn, tmp_path):
    rows = zip("a" + "b" * 4 + "c" * 9, "pq" * 7, strict=True)
    run = learn(write_csv(tmp_path / "t.csv", ["x", "y"], rows), criterion="gain-ratio")
    weights = {("x", "a", WEIGHT): 0.071, ("x", "b", WEIGHT): 0.286, ("x", "c", WEIGHT): 0.643}
    from_weights = round(-sum(each * math.log2(each) for each in weights.values()), 3)
    assert (from_weights, round(entropy([1, 4, 9]), 3)) == (1.197, 1.198)
    for given, status in ((from_weights, "right"), (1.18, "wrong")):
        cells = marked(run, tmp_path, weights | {("x", "Split information"): given})
        assert [cell.status for cell in cells] == ["right"] * 3 + [status]
        assert status == "wrong" or [slip.kind for slip in cells[-1].slips] == ["rounded_early"]


def test_choosing_a_barred_attribute_is_told_why(learn, tmp_path):
    run = learn(DATA / "watermelon.csv", min_leaf=4, lang="en")
    [choice] = marked(run, tmp_path, {("The attribute to split on",): "纹理"})
    assert choice.status == "wrong" and "--min-leaf" in choice.slips[0].words.say("en")


def test_a_worksheet_states_the_rules_that_it_is_marked_by(learn, tmp_path):
    learn(DATA / "watermelon-3.0.csv", method="c45", lang="en").worksheet(tmp_path / "a.xlsx")
    assert "(Gain(D, a) − any threshold's cost) / IV(a)" in str(blank_cells(tmp_path / "a.xlsx"))
    assert "gain at least the average" in str(blank_cells(tmp_path / "a.xlsx"))
    counted = write_csv(tmp_path / "t.csv", ["x", "k", "y"], [("a", 3, "p"), ("b", 2, "q")])
    learn(counted, count="k").worksheet(tmp_path / "b.xlsx")
    assert "as many cases as its 'k'" in blank_cells(tmp_path / "b.xlsx")[2][0]
    assert "C4.5" not in str(blank_cells(tmp_path / "b.xlsx"))
