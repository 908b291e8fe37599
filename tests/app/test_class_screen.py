"""The Classroom screen: a teacher's whole job in a browser, and the guards on what is dropped."""

import csv
import html
import io
import math
import re
import shlex
import sys
import zipfile
from urllib.parse import quote

import openpyxl
import pytest
from browsing import PHONE, is_light_on_dark, words
from serving import served
from support import ROOT, command_process
from werkzeug.datastructures import FileStorage

from gaintree import InputError
from gaintree.app import hand_in

sys.path.append(str(ROOT / "tests" / "study"))
from pupil import Pupil


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def downloaded(page, text):
    with page.expect_download() as download:
        page.get_by_role("link", name=text).press("Enter")
    return download.value.suggested_filename, io.BytesIO(download.value.path().read_bytes())


def marks_of(page):
    rows = page.locator("#marks table").first.locator("tbody tr").all()
    cells = [row.locator("td").all_text_contents() for row in rows]
    return {each[0]: (each[1], each[-1]) for each in cells}


def drop(page, *paths):
    """As the system does when files or folders are dragged onto the window."""
    session, data = page.context.new_cdp_session(page), {"items": [], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": 900, "y": 230, "data": data | {"files": list(map(str, paths))}}
        session.send("Input.dispatchDragEvent", event)


def test_a_teacher_sets_collects_and_marks_across_a_restart(open_app, tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ("学号", "姓名", "电话"),
        ("0101", "Ann Lee", 5550123),
        ("0102", "张三"),
        ("0103", "Cy Diaz"),
    ]:
        book.active.append(row)
    book.save(tmp_path / "名单.xlsx")
    with served(tmp_path) as server:
        page = open_app(server)
        page.click("#top >> text=Classroom")
        page.set_input_files("[type=file]", tmp_path / "名单.xlsx")
        page.wait_for_selector("#students >> text=3 students")
        assert "5550123" not in page.content()
        page.check("[value=c45]")
        page.check("[name=numbers]")
        page.fill("[name=name]", "第3周 A/B")
        page.reload()
        page.wait_for_selector("#students >> text=0101 Ann Lee")
        page.press("[name=name]", "Enter")
        page.wait_for_selector("#marks")
        assert re.search("C4.5.*threshold", words(page.locator(".source")))
        name, content = downloaded(page, "Download the worksheets")
        assert name == "第3周 A_B worksheets.zip"
        handouts = zipfile.ZipFile(content)
        assert handouts.namelist() == ["0101 Ann Lee.xlsx", "0102 张三.xlsx", "0103 Cy Diaz.xlsx"]
        assert "0102 张三/key.xlsx" in zipfile.ZipFile(downloaded(page, "Download the keys")[1]).namelist()

    def solved(student, path, **how):
        path.parent.mkdir(parents=True, exist_ok=True)
        return Pupil(io.BytesIO(handouts.read(f"{student}.xlsx")), "c45", **how).hand_in(path)

    ann = solved("0101 Ann Lee", tmp_path / "ann.xlsx")
    solved("0101 Ann Lee", tmp_path / "late" / "Cy Diaz" / "sheet.xlsx")
    solved("0102 张三", tmp_path / "late" / "作业.xlsx", base=math.e)
    (tmp_path / "class.zip").write_bytes(zipped({"ann.xlsx": ann.read_bytes(), "photo.jpg": "x"}))
    with served(tmp_path) as server:
        page = open_app(server)
        page.click("#top >> text=Classroom")
        page.click("#assignments a")
        page.set_input_files("[type=file]", tmp_path / "class.zip")
        page.wait_for_selector("text=with a mark: 1 of 3")
        assert marks_of(page)["0102 张三"] == ("–", "absent")
        assert "photo.jpg It is not a workbook" in words(page.locator("#marks"))
        drop(page, tmp_path / "late")
        page.wait_for_selector("text=with a mark: 2 of 3")
        marks = marks_of(page)
        assert marks["0101 Ann Lee"] == ("100.0", "")
        assert marks["0103 Cy Diaz"] == ("–", "someone else's exercise")
        assert "ln was used in place of log₂." in words(page.locator("#marks"))

        page.click("#returned summary")
        page.click("[name=remove][value='photo.jpg']")
        page.wait_for_selector("text=3 returned files")
        page.click("text=Add students")
        page.fill("#roster", "0101 Ann Lee\n0104 <b>Di</b>")
        page.click("text=Add them")
        page.wait_for_selector("text=with a mark: 2 of 4")
        assert marks_of(page) == marks | {"0104 <b>Di</b>": ("–", "absent")}

        rows = list(openpyxl.load_workbook(downloaded(page, "Download the marks")[1]).active.values)
        assert [row[4] for row in rows[1:]] == [100, float(marks["0102 张三"][0]), None, None]
        feedback = zipfile.ZipFile(downloaded(page, "feedback")[1])
        assert feedback.namelist() == ["0101 Ann Lee.xlsx", "0102 张三.xlsx"]

        phone = open_app(server, locale="zh-CN", color_scheme="dark", **PHONE)
        for address in (f"{server.origin}/class", page.url):
            phone.goto(address)
            assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
            assert is_light_on_dark(phone, "main :is(h2, td, label, p)")
        assert marks_of(phone)["0103 Cy Diaz"] == ("–", "交了别人的题目")

        page.once("dialog", lambda dialog: dialog.accept())
        page.click("[name=delete]")
        page.wait_for_selector("#draft")
        assert not list(tmp_path.glob("out/app/classes/*/*"))


def set_exercises(app, name, roster):
    return app.post("/class", {"whole": "", "set": "", "name": name, "roster": roster})


def test_the_commands_that_it_shows_give_the_same_marks(app):
    page = set_exercises(app, "../..\\week", "Ann")
    [folder] = app.folder.glob("out/app/classes/*week")
    sheet = Pupil(folder / "exercises" / "handouts" / "Ann.xlsx").hand_in(io.BytesIO())
    app.post(page.path, {"file": FileStorage(io.BytesIO(sheet.getvalue()), "../../../../x.xlsx")})
    assert [path.parent for path in app.folder.rglob("x.xlsx")] == [folder / "returned"]
    marks = list(csv.DictReader(io.StringIO(app.get(f"{page.path}/marks.csv").body.decode("utf-8-sig"))))
    assert [(each["Student"], each["Mark"]) for each in marks] == [("Ann", "100.0")]
    for command in re.findall("<pre>gaintree (.*?)</pre>", page.text):
        done = command_process(*shlex.split(html.unescape(command)), cwd=app.folder)
        assert done.returncode == 0, done.stderr
    assert re.search(r"Ann +100\.0", done.stdout)

    assert "already" in set_exercises(app, "../..\\WEEK", "Bo").text
    app.post(page.path, {"remove": "../assignment.json"})
    assert (folder / "assignment.json").exists()
    for path in ("/class/..", f"{page.path}/roster.csv", f"/class/{quote('..' + chr(92))}/keys.zip"):
        assert app.get(path).status == 404


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        ("Ann\nBo\nAnn", "Add student numbers"),
        (" ", "Paste your class list"),
        ("\n".join(f"Ann {number}" for number in range(1000, 1501)), "up to 500 students"),
    ],
    ids=["namesakes", "empty", "long"],
)
def test_a_roster_that_is_refused_stays_in_the_form(app, roster, cause):
    answer = set_exercises(app, "refused", roster)
    assert (answer.status, cause in answer.text, roster in answer.text) == (422, True, True)
    assert not (app.folder / "out/app/classes/refused").exists()


def kept(folder, files):
    hand_in.keep_sheets(((name, io.BytesIO(content)) for name, content in files.items()), folder / "in")
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder / "in").as_posix(): path.read_bytes() for path in found}


def test_names_in_a_zip_stay_inside_the_folder_and_nothing_is_replaced(tmp_path):
    names = ["../../up.xlsx", "/abs/a.xlsx", "C:\\x\\con.xlsx", "__MACOSX/._a.xlsx", "up.xlsx/b", "####.xlsx"]
    inner = zipped({"作业.xlsx": "z"})
    archive = zipped(dict.fromkeys(names, "1") | {"李四.zip": inner, "bad.zip": "no"})
    # Chinese Windows writes a name in GBK, and does not say so.
    archive = archive.replace(b"####", "张三".encode("gbk"))
    first = kept(tmp_path, {"class.zip": archive})
    expected = [
        "up.xlsx",
        "abs/a.xlsx",
        "C_/x/_con.xlsx",
        "up_xlsx/b._",
        "张三.xlsx",
        "李四/作业.xlsx",
        "bad.zip",
    ]
    assert set(first) == set(expected)
    assert kept(tmp_path, {"class (1).zip": archive, "up.xlsx": b"2"}) == first | {"up (2).xlsx": b"2"}


def test_the_limits_hold_for_what_a_zip_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr(hand_in, "MOST_MEGABYTES", 1)
    monkeypatch.setattr(hand_in, "MOST_FILES", 5)
    before = kept(tmp_path, {"a.xlsx": bytes(600_000)})
    large, many = zipped({"b.xlsx": bytes(600_000)}), zipped(dict.fromkeys("bcdef", ""))
    for archive in (large, zipped({"inner.zip": large}), many):
        with pytest.raises(InputError, match="at most 5 files and 1 MB"):
            kept(tmp_path, {"small.xlsx": b"1", "class.zip": archive})
    assert kept(tmp_path, {"a.xlsx": b""}).keys() == {*before, "a (2).xlsx"}
