"""Exercises that commit dfd7954 set, with sheets that its `mark` gave 100.

`cart` is a Chinese class of two, whose sheets show the best partitions, and `c45` has Weka's key.
"""

import tarfile
from pathlib import Path

import gaintree


def test_they_are_still_marked(tmp_path):
    with tarfile.open(Path(__file__).with_name("released.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    [sheet] = gaintree.mark(tmp_path / "c45", tmp_path / "returned/c45.xlsx").sheets
    assert sheet.mark == 100
    marks = gaintree.mark(tmp_path / "cart", tmp_path / "returned/cart.xlsx", feedback=tmp_path / "back")
    assert [(each.name, each.mark) for each in marks.students] == [("张三", 100), ("李四", None)]
    assert [path.name for path in marks.feedback] == ["张三.xlsx"]
