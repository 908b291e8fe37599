"""A class: its roster, the table of marks with its flags, and each student's feedback."""

import shutil
from pathlib import PurePath

import openpyxl
import pytest
from click.testing import CliRunner
from pupil import Pupil
from student import ENTROPY, LABELS
from support import ROOT

import gaintree
from gaintree.cli.commands import gaintree as commands
from gaintree.study.roster import Student, named_in, read_roster

NAMES = ["Di", "Ann Lee", "Ann", "张三", "张三丰"]


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    return gaintree.exercise(tmp_path_factory.mktemp("class") / "week-3", students=NAMES, lang="en")


def flags(marks):
    return {each.name: [flag.kind for flag in each.flags] for each in marks.students if each.flags}


@pytest.mark.parametrize(
    ("text", "students"),
    [
        ("张三\n李四\n\n王五\n", ["张三", "李四", "王五"]),
        ("Ann Lee\nBo\nWu, Cy\n", ["Ann Lee", "Bo", "Wu Cy"]),
        ("Ann\n", ["Ann"]),
        ("Name\nAnn\nBo\n", ["Ann", "Bo"]),
        ("00123,Ann\n00124,Bo\n", ["00123 Ann", "00124 Bo"]),
        ("Matrikel;Vorname\n10123;Ann\n10124;Bo\n", ["10123 Ann", "10124 Bo"]),
        ("First name,Last name,ID number,Email\nAnn,Lee,7,a@example.org\n", ["7 Ann Lee"]),
        ("一班名单\n序号,学号,姓名,性别\n1,0501,张三,男\n2,0502,李四,女\n", ["0501 张三", "0502 李四"]),
    ],
)
def test_a_roster_is_read_as_teachers_keep_it(text, students, tmp_path):
    (path := tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    assert list(map(str, read_roster(path, "en"))) == students


def test_a_roster_may_be_any_table(tmp_path):
    book = openpyxl.Workbook()
    for row in (("学号", "姓名"), (2024001, "学生甲"), (2024002, "学生乙")):
        book.active.append(row)
    book.save(tmp_path / "roster.xlsx")
    for path in (ROOT / "tests/cases/roster.csv", tmp_path / "roster.xlsx"):
        assert read_roster(path, "zh") == [Student("学生甲", "2024001"), Student("学生乙", "2024002")]
    (tmp_path / "empty.csv").write_text("Name\n")
    with pytest.raises(gaintree.InputError, match="names no student"):
        read_roster(tmp_path / "empty.csv", "en")


def test_a_student_is_found_by_name_before_number():
    roster = [
        Student("Ann Lee", "1001"),
        Student("Ann", "1002"),
        Student("张三", "1003"),
        Student("张三", "1004"),
    ]
    assert named_in("hw3_lee_ann (2)", roster) == [0] and named_in("Hannah", roster) == []
    assert named_in("Ann", roster, "1001") == [1] and named_in("张 三", roster, "1004") == [3]
    assert named_in("作业1003", roster) == [2] and named_in("作业张三", roster) == [2, 3]


def test_a_table_depends_on_the_name_and_the_assignment(week, tmp_path):
    def table(folder, **seed):
        [exercise] = gaintree.exercise(tmp_path / folder, students=["Ann"], lang="en", **seed)
        return (exercise.path / "table.csv").read_bytes()

    assert table("week-4") != table("again", seed="week-3") == (week[2].path / "table.csv").read_bytes()


def test_the_table_follows_the_roster_and_flags_what_is_amiss(week, tmp_path):
    di, ann_lee, ann, _, sanfeng = (Pupil(each.worksheet) for each in week)
    (folder := tmp_path / "in").mkdir()
    di.hand_in(folder / "Di.xlsx", lambda key, cell: None if key[-1] == "Gain" else cell)
    di.hand_in(folder / "Di (2).xlsx")
    shutil.copy(ann_lee.hand_in(folder / "Ann Lee.xlsx", name="Ann Lee"), folder / "Ann.xlsx")
    sanfeng.nodes = ann.nodes
    sanfeng.hand_in(folder / "张三丰.xlsx")
    line = ["mark", str(week[0].path.parent), str(folder), "--out", str(folder / "marks.xlsx")]
    for _again in range(2):
        done = CliRunner().invoke(
            commands, [*line, "--feedback", str(folder / "back")], standalone_mode=False
        )
        assert done.return_value == 0 and "This is the exercise of Ann Lee" in done.output
    _, *rows = openpyxl.load_workbook(folder / "marks.xlsx")["Marks"].values
    assert [row[1] for row in rows] == NAMES and [row[4] for row in rows[:4]] == [100, 100, None, None]
    for row, said in zip(rows, ("2 sheets", None, "Ann Lee", "No sheet", "that of Ann."), strict=True):
        assert said in row[5] if said else row[5] is None
    assert {path.stem for path in (folder / "back").glob("*.xlsx")} == {"Di", "Ann Lee", "张三丰"}


def test_a_folder_names_whoever_uploaded_it_but_not_whoever_collected_it(week, tmp_path):
    for folder, made in (("collected by Di", week[:3]), ("张三", week[4:])):
        (tmp_path / folder).mkdir()
        for each in made:
            shutil.copy(each.worksheet, tmp_path / folder)
    assert flags(gaintree.mark(week[0].path.parent, tmp_path)) == {
        "张三": ["other_exercise"],
        "张三丰": ["absent"],
    }


def test_a_file_that_cannot_be_read_is_not_an_absence(week, tmp_path):
    (tmp_path / "Di").mkdir()
    (tmp_path / "Di/scan.pdf").write_bytes(b"%PDF")
    marks = gaintree.mark(week[0].path, tmp_path)
    assert flags(marks) == {"Di": ["unread"]} and PurePath(marks.unread[0][0]).name == "scan.pdf"


def test_feedback_ticks_each_cell_and_explains_a_slip_once(week, tmp_path):
    path = Pupil(week[0].worksheet, base=10).hand_in(tmp_path / "a.xlsx")
    marks = gaintree.mark(week[0].path, path, feedback=tmp_path / "back")
    book, [sheet] = openpyxl.load_workbook(marks.feedback[0]), marks.sheets
    assert (
        str(list(book["Feedback"].values)).count("log₁₀") == 1
        and str(sheet.mark) in book["Feedback"]["A2"].value
    )
    ticks = [book["Worksheet"][cell.address].value.removeprefix(f"{cell.given} ") for cell in sheet.cells]
    assert ticks.count("✗") == 1 and ticks.count("✓") == sheet.tally("right") and "(✓)" in ticks


def test_in_a_class_of_thirty_just_the_copiers_and_absentees_are_flagged(tmp_path):
    made = gaintree.exercise(
        tmp_path / "week", students=[f"{2024001 + n} S{n}" for n in range(30)], lang="en"
    )
    pupils = [Pupil(each.worksheet, base=10 if n % 5 == 0 else 2) for n, each in enumerate(made)]
    habits = [
        lambda key, cell: cell,
        lambda key, cell: cell + 1 if key[0] == "stem" and key[-1] in LABELS else cell,
        lambda key, cell: 1 - cell if key[-1] == ENTROPY else cell,
        lambda key, cell: 0 if isinstance(cell, float) else cell,
        lambda key, cell: 2 if isinstance(cell, int) else cell,
        lambda key, cell: cell * 0.9 if isinstance(cell, float) else cell,
        lambda key, cell: None,
    ]
    (folder := tmp_path / "in").mkdir()
    for n in range(25):
        pupils[n].hand_in(folder / made[n].worksheet.name, habits[n % 7], name=f"S{n}", places=2 + n % 2)
    # One hands in a neighbour's file, one copies all of a neighbour's figures, and one only the gains.
    pupils[1].hand_in(folder / "homework.xlsx", name="S25")
    pupils[26].nodes = pupils[2].nodes
    pupils[27].nodes[0] |= {key: cell for key, cell in pupils[3].nodes[0].items() if key[-1] == "Gain"}
    for n in (26, 27):
        pupils[n].hand_in(folder / made[n].worksheet.name)
    marks = gaintree.mark(tmp_path / "week", folder)
    assert [each.name for each in marks.students] == [f"S{n}" for n in range(30)]
    assert flags(marks) == {
        "S25": ["other_exercise"],
        **{name: ["copied"] for name in ("S26", "S27")},
        **{name: ["absent"] for name in ("S28", "S29")},
    }


def test_the_command_sets_a_chinese_class_whose_keys_earn_every_mark(tmp_path):
    line = ["exercise", "--students", ROOT / "tests/cases/roster.csv", "--out", tmp_path, "--lang", "zh"]
    options = ["--seed", "3", "--method", "cart", "--with", "numbers", "--with", "pruning"]
    assert CliRunner().invoke(commands, [*map(str, line), *options]).exit_code == 0
    book = openpyxl.load_workbook(path := tmp_path / "handouts/2024001 学生甲.xlsx")
    for cell in gaintree.mark(tmp_path, path).sheets[0].cells:
        tab, _, address = cell.address.rpartition("!")
        book[tab or "答题表"][address] = cell.right
    book.save(path)
    marks = gaintree.mark(tmp_path, path)
    assert [(each.name, each.mark) for each in marks.students] == [("学生甲", 100), ("学生乙", None)]
    assert "未交" in str(marks)
