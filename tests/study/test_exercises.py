"""Each kind of exercise, worked from its worksheet alone by a student who knows only the textbooks."""

import math

import openpyxl
import pytest
from pupil import CHOICE, Pupil, slots
from student import ENTROPY, LABELS, WEIGHT
from support import DATA, ROOT

import gaintree
from gaintree.study.paper import Assignment

ALL_TOPICS = ("numbers", "missing", "pruning")


def marked(exercise, path):
    [sheet] = gaintree.mark(exercise.path, path).sheets
    return sheet


@pytest.fixture(scope="module")
def hardest(tmp_path_factory):
    out = tmp_path_factory.mktemp("hardest")
    return gaintree.exercise(out, seed="s1", method="cart", with_=ALL_TOPICS, lang="en")[0]


@pytest.mark.parametrize("topics", [(), *([each] for each in ALL_TOPICS), ALL_TOPICS], ids="+".join)
@pytest.mark.parametrize("method", ["id3", "cart", "c45"])
def test_a_right_sheet_never_loses_a_mark(method, topics, tmp_path):
    [exercise] = gaintree.exercise(
        tmp_path / "set", seed=f"{method}{[*topics]}", method=method, with_=topics, whole_tree=True, lang="en"
    )
    pupil = Pupil(exercise.worksheet, method)
    for places in (2, 4):
        sheet = marked(exercise, pupil.hand_in(tmp_path / "a.xlsx", places=places))
        assert sheet.mark == 100 and len(sheet.tabs) == len(pupil.nodes) > 1
    assert ("pruning" in sheet.steps) == ("pruning" in topics)
    assert ("splits" in sheet.steps) == ("numbers" in topics or method == "cart")
    key = (exercise.path / "key.md").read_text("utf-8")
    assert ("Method: textbook C4.5" in key) == (method == "c45")
    how = openpyxl.load_workbook(exercise.worksheet).active["A3"].value
    assert ("one more branch" in how) == (method == "c45" and "missing" in topics)
    assert (",," in (exercise.path / "table.csv").read_text("utf-8")) == ("missing" in topics)


@pytest.mark.parametrize("criterion", ["gain", "gini", "gain-ratio", "error"])
def test_the_keys_figures_earn_every_mark_under_each_criterion(criterion, learn, tmp_path):
    run = learn(DATA / "watermelon-3.0.csv", criterion=criterion)
    run.worksheet(path := tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(path)
    for cell in gaintree.mark(run, path).sheets[0].cells:
        book.active[cell.address] = cell.right.split(" / ")[0]
    book.save(path)
    assert gaintree.mark(run, path).sheets[0].mark == 100


def test_students_come_out_in_order(exercises, tmp_path):
    exercise, counts = exercises[0], ("Rows |Dᵛ|", *LABELS)

    def sheet(change=lambda key, cell: cell, **how):
        return marked(exercise, Pupil(exercise.worksheet, **how).hand_in(tmp_path / "a.xlsx", change))

    def only(*headings, otherwise=None):
        return sheet(lambda key, cell: cell if key[-1] in headings else otherwise)

    right, ln, blank = sheet(), sheet(base=2.718281828), only()
    until_gains, counts_only = only(*counts, ENTROPY, WEIGHT), only(*counts)
    assert right.mark == 100 > ln.mark > 95
    assert [each.mark for each in (until_gains, counts_only, blank)] == [66.7, 33.3, 0]
    zeros = only(*counts, WEIGHT, otherwise=0)
    assert zeros.mark < 60 and zeros.steps["gains"] == zeros.steps["choice"] == 0

    cells = Pupil(exercise.worksheet).nodes[0]
    worst = min((key for key in cells if key[-1] == "Gain"), key=cells.get)[0]
    assert sheet(lambda key, cell: worst if key == CHOICE else cell).mark == 83.3
    assert (
        sheet(
            lambda key, cell: f"选{cell}" if key == CHOICE else f"{cell}个" if key[-1] in counts else cell
        ).mark
        == 100
    )
    other = dict(zip(LABELS, reversed(LABELS), strict=True))
    swapped = sheet(lambda key, cell: cells[*key[:-1], other[key[-1]]] if key[-1] in other else cell)
    assert 99 < swapped.mark < 100 and swapped.first_wrong.slips[0].kind == "classes_swapped"


def test_no_sheet_gives_away_a_split(hardest):
    book = openpyxl.load_workbook(hardest.worksheet)
    first, *later = [tab for tab in book if tab.title.startswith("Worksheet")]
    figures = [key for key in slots(first) if len(key) > 1]
    assert later and all([key for key in slots(tab) if len(key) > 1] == figures for tab in later)
    # Apart from the titles, the later sheets say only what the first one does.
    said = [
        {cell for row in tab.iter_rows(min_row=6, values_only=True) for cell in row}
        for tab in (first, *later)
    ]
    assert all(each == said[0] for each in said) and len({tab["A1"].value for tab in later}) == 1
    values = {str(cell) for row in book["Data"].iter_rows(2, None, 2, 5, True) for cell in row if cell}
    texts = " ".join(str(cell) for tab in (first, *later) for row in tab.values for cell in row)
    assert "0." not in texts and not values & set(texts.replace(",", " ").split())


def test_a_wrong_split_costs_once(hardest, tmp_path):
    pupil = Pupil(hardest.worksheet, "cart")
    worse = Pupil(hardest.worksheet, "cart", worst=True).nodes[0]
    name = next(each for each in ("sugar", "colour") if each != pupil.nodes[0][CHOICE])
    pupil.nodes[0] |= {key: cell for key, cell in worse.items() if key[0] == name}
    sheet = marked(hardest, pupil.hand_in(tmp_path / "a.xlsx"))
    assert [step for step, share in sheet.steps.items() if share < 100] == ["splits"]
    assert sheet.tally("wrong") == 1 and sheet.tally("follows") > 5


def test_the_only_way_to_part_two_values_need_not_be_named(tmp_path):
    [exercise] = gaintree.exercise(tmp_path / "set", seed="c", method="cart", whole_tree=True, lang="en")
    pupil = Pupil(exercise.worksheet, "cart")
    # Below a split on one of an attribute's three values, it has at most two.
    name = pupil.nodes[0][CHOICE]
    left_out = [cells.pop((name, "Best split"), None) for cells in pupil.nodes[1:]]
    assert any(left_out)
    assert marked(exercise, pupil.hand_in(tmp_path / "a.xlsx")).mark == 100
    del pupil.nodes[0][name, "Best split"]
    assert marked(exercise, pupil.hand_in(tmp_path / "a.xlsx")).steps["splits"] < 100


@pytest.mark.parametrize(("method", "topics", "seed"), [("id3", ["numbers"], "b"), ("cart", [], "a")])
def test_the_tree_below_a_wrong_threshold_or_partition_is_carried(method, topics, seed, tmp_path):
    [exercise] = gaintree.exercise(
        tmp_path / "set", seed=seed, method=method, with_=topics, whole_tree=True, lang="en"
    )
    root = Pupil(exercise.worksheet, method).nodes[0][CHOICE]
    pupil = Pupil(exercise.worksheet, method, root=root, worst=True)
    pupil.nodes = pupil.nodes[:2]
    lower = marked(exercise, pupil.hand_in(tmp_path / "a.xlsx")).tabs[1].cells.values()
    assert {cell.status for cell in lower if cell.step == "counts"} == {"follows"}


def test_the_tree_below_a_wrong_root_is_carried_and_a_deleted_sheet_is_blank(tmp_path):
    [exercise] = gaintree.exercise(tmp_path / "set", seed="s1", whole_tree=True, lang="en")
    cells = Pupil(exercise.worksheet).nodes[0]
    second = sorted((key for key in cells if key[-1] == "Gain"), key=cells.get)[-2][0]
    sheet = marked(exercise, Pupil(exercise.worksheet, root=second).hand_in(tmp_path / "a.xlsx"))
    assert sheet.tally("wrong") == 1 and sheet.first_wrong.step == "choice" and sheet.tally("follows") > 20
    assert not sheet.tally("blank")

    sheet = marked(exercise, Pupil(exercise.worksheet, base=10).hand_in(tmp_path / "a.xlsx"))
    assert sum(cell.status == "wrong" and not cell.repeats for cell in sheet.cells) == 1

    pupil = Pupil(exercise.worksheet)
    del pupil.book["Worksheet 2"]
    sheet = marked(exercise, pupil.hand_in(tmp_path / "a.xlsx"))
    assert sheet.mark < 80 and sheet.tally("blank") and not sheet.tally("wrong")


def test_a_cut_is_carried_from_the_students_own_counts(hardest, tmp_path):
    pupil = Pupil(hardest.worksheet, "cart")
    pupil.nodes[0] |= {("Right as a split",): 0, ("Cut it?",): "需要剪枝"}
    cells = marked(hardest, pupil.hand_in(tmp_path / "a.xlsx")).cells
    assert [cell.status for cell in cells if cell.step == "pruning"][:3] == ["right", "wrong", "follows"]


def test_a_c45_key_is_the_textbooks_and_the_method_stays_wekas(learn, tmp_path):
    (table := tmp_path / "table.csv").write_bytes((ROOT / "tests/cases/classroom-c45.csv").read_bytes())
    key = Assignment("", "c45").options(tmp_path, "zh")
    assert learn(table, method=key.method, criterion=key.criterion).tree.leaf_count == 4
    assert learn(table, method="c45").tree.leaf_count == 2


def test_log_of_zero_and_a_dropped_term_are_named(exercises, tmp_path):
    pupil = Pupil(exercises[0].worksheet)
    cells = pupil.nodes[0]
    pure = next(key for key, cell in cells.items() if key[-1] == ENTROPY and cell == 0)
    share = cells["D", "all rows", "yes"] / 14
    cells |= {pure: "Math ERROR", ("D", "all rows", ENTROPY): -share * math.log2(share)}
    sheet = marked(exercises[0], pupil.hand_in(tmp_path / "a.xlsx", places=4))
    assert [cell.slips[0].kind for cell in sheet.cells if cell.status == "wrong"] == [
        "dropped_term",
        "log_of_zero",
    ]
