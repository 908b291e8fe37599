import random
import re

import pytest
from support import DATA, shared, write_csv

from gaintree.report.findings import findings
from gaintree.report.lines import as_text
from gaintree.report.summary import summary


def screen(run, lang="en"):
    return re.sub(" +", " ", as_text(summary(run.file, lang)))


def test_the_watermelon_screen(learn):
    text = screen(learn(DATA / "watermelon.csv"), "zh")
    for expected in (
        "17 个样本，6 个属性",
        "信息增益，不剪枝",
        "未使用 编号（",
        "Ent(D) = 0.9975",
        "纹理 0.3806 ■",
        "9 个叶结点（1 个没有样本）",
        "10 0 0 0 │ │ ├─ 色泽 = 浅白 → 是（无样本）",
        "训练集 17/17 100.0% 52.9%",
    ):
        assert expected in text
    assert text.count("→") == 9


def test_only_files_that_exist_are_listed(learn, tmp_path):
    run = learn(DATA / "weather.csv", out=tmp_path / "my run")
    assert "run.duckdb" in screen(run)
    assert "report.html" not in screen(run)
    (run.path / "report.html").touch()
    assert "report.html" in screen(run)
    assert re.search(r"""gaintree explain ['"].*my run['"] 0""", screen(run))


def test_an_unusual_way_of_reading_is_mentioned(learn, tmp_path):
    source = tmp_path / "gbk.csv"
    source.write_bytes((DATA / "watermelon.csv").read_text("utf-8-sig").replace(",", ";").encode("gbk"))
    assert re.search("encoding gb.*delimiter ';'", screen(learn(source)), re.IGNORECASE)
    assert "encoding" not in screen(learn(DATA / "weather.csv"))


def test_accuracy_says_what_it_was_measured_on(learn):
    text = screen(learn(DATA / "penguins.csv", target="species", cv=3))
    assert re.search(r"3-fold cross-validation \d+/344 9\d\.\d% 44\.2%.*\n training rows", text)


def test_a_single_leaf_says_why(learn, tmp_path):
    text = screen(learn(write_csv(tmp_path / "t.csv", ["x", "class"], [["a", "y"], ["b", "y"]] * 60)))
    assert "all rows → y" in text
    assert "pure" in text


def test_a_deep_tree_shows_its_top(learn, tmp_path):
    rows = [[number, "ab"[number % 2]] for number in range(60)]
    text = screen(learn(write_csv(tmp_path / "t.csv", ["x", "class"], rows), method="id3", use="x"))
    assert "depth 59" in text
    assert "--format rules" in text
    assert text.count("→") + int(re.search(r"… (\d+) leaves", text)[1]) == 60
    assert len(text.splitlines()) < 60


def test_a_wide_split_shows_its_largest_branches(learn, tmp_path):
    rows = [[f"v{value}", "ab"[value % 2]] for value in range(300) for _ in range(9 if value == 77 else 4)]
    text = screen(learn(write_csv(tmp_path / "t.csv", ["x", "class"], rows), method="id3"))
    assert "x = v77 → b" in text
    assert "1,172 └─ 293 smaller branches … 293 leaves" in text


def test_users_text_stays_text(learn, tmp_path):
    rows = [["[bold]", ":smile:"], ["a\x1b[2Jb", "x\ny"]] * 2
    text = screen(learn(write_csv(tmp_path / "t.csv", ["{0}[red]", "{class}"], rows), encoding="utf-8"))
    assert "{0}[red] = [bold] → :smile:" in text
    assert "a\\x1b[2Jb → x\\ny" in text
    assert "\x1b" not in text


def test_a_segment_that_predicts_the_other_class_is_found_and_a_fluke_is_not(learn, tmp_path):
    sizes = {"risky": (90, 210), "plain": (30, 2970), "fluke": (2, 0)}
    rows = [[kind, label] for kind, (yes, no) in sizes.items() for label in ["yes"] * yes + ["no"] * no]
    source = write_csv(tmp_path / "t.csv", ["kind", "lost"], rows)
    # Parted in two, the fluke's rows join the segment, and are no finding of their own.
    assert [(each.words.say("en"), each.n) for each in findings(learn(source).file)] == [
        ("kind in (fluke, risky)", 302)
    ]
    run = learn(source, splits="multiway")
    (found,) = findings(run.file)
    assert (found.words.say("en"), found.prediction, found.n, found.rate) == (
        "kind = risky",
        "no",
        300,
        0.3,
    )
    assert found.lift == pytest.approx(run.sql("select lift from rules where n = 300").fetchall()[0][0])
    assert re.search(r"300 30\.0% .* 8\.1× \+79 kind = risky", screen(run))


def test_noise_has_no_findings(learn, tmp_path):
    chance = random.Random(0)
    rows = [[*chance.choices("abc", k=5), chance.choice("nnny")] for _ in range(1000)]
    assert findings(learn(write_csv(tmp_path / "t.csv", list("vwxyzc"), rows), method="id3").file) == []


def test_telcos_first_finding_is_the_whole_segment_and_none_overlap(learn):
    run = learn(shared("datasets/as-published/Telco-Customer-Churn.csv"))
    found = findings(run.file)
    assert (found[0].n, round(found[0].rate, 3)) == (1036, 0.692)
    queries = [
        run.sql(f"select query from nodes where node = {each.node}").fetchall()[0][0] for each in found
    ]
    assert len(run.sql(" union ".join(queries)).fetchall()) == sum(each.n for each in found)
    assert "(no rows)" not in screen(run)
