"""A run whose counts don't add up stops, and publishes nothing."""

import random
from dataclasses import replace

import numpy as np
import pytest
from support import write_csv

from gaintree.base.errors import SelfCheckError
from gaintree.base.messages import verbatim
from gaintree.count.counter import LevelCounter
from gaintree.count.statements import Statements
from gaintree.learn.checks import check_roots, check_sums
from gaintree.run import prepare


@pytest.fixture
def source(tmp_path):
    """Both kinds of attribute, each with missing cells, and a tree several levels deep."""
    dice, rows = random.Random(1), []
    for _ in range(300):
        sky, heat = dice.choice(["sun", "rain", "fog"]), round(dice.uniform(0, 40), 1)
        play = (sky == "sun") != (heat > 28) if dice.random() < 0.9 else dice.random() < 0.5
        rows.append([*(cell if dice.random() < 0.9 else "" for cell in (sky, heat)), "yes" if play else "no"])
    return write_csv(tmp_path / "t.csv", ["sky", "heat", "play"], rows)


def miscount(monkeypatch, step, change):
    """Change the first count of each GROUP BY of one step."""
    real = Statements.count

    def count(self, name, *arguments):
        for places, groups in real(self, name, *arguments):
            if name == step:
                groups.amounts[0, 0] += change
            yield places, groups

    monkeypatch.setattr(Statements, "count", count)


@pytest.mark.parametrize("change", [-1, 1])
@pytest.mark.parametrize(
    ("method", "step", "message"),
    [
        ("id3", "level 0: count categories", "the counts of 'sky' at depth 0"),
        ("id3", "level 2: count numbers", "the counts of 'heat' at depth 2"),
        ("c45", "level 1: count categories", "the counts of 'sky' at depth 1"),
    ],
)
def test_one_row_lost_or_counted_twice(learn, source, monkeypatch, method, step, message, change):
    miscount(monkeypatch, step, change)
    with pytest.raises(SelfCheckError, match=message):
        learn(source, method=method)


def test_rows_lost_on_the_way_down_leave_the_earlier_result(learn, source, monkeypatch, tmp_path):
    out = tmp_path / "out"
    learn(source, out=out).close()
    before = (out / "run.duckdb").read_bytes()
    real = LevelCounter.descend
    monkeypatch.setattr(
        LevelCounter, "descend", lambda self, routes: real(self, routes._replace(share=routes.share * 0.999))
    )
    with pytest.raises(SelfCheckError, match=r"nothing was written: .* at depth 1"):
        learn(source, out=out, method="c45", no_report=False)
    assert [file.read_bytes() for file in out.glob("[!.]*")] == [before]


def load_changed(monkeypatch, change):
    real = prepare.load
    monkeypatch.setattr(prepare, "load", lambda *arguments: change(real(*arguments)))


def test_rows_that_no_branch_takes(learn, tmp_path, monkeypatch):
    """The table claims that no cell is missing, so a split has no branch for those that are."""
    rows = [[0.5, "no"], [1.5, "no"], [2.5, "yes"], [3.5, "yes"], ["", "yes"]]
    load_changed(
        monkeypatch,
        lambda table: replace(table, columns=tuple(replace(column, missing=0) for column in table.columns)),
    )
    with pytest.raises(SelfCheckError, match="the branches of a split at depth 0"):
        learn(write_csv(tmp_path / "t.csv", ["heat", "play"], rows))


def test_rows_that_never_reach_the_root(learn, source, monkeypatch):
    load_changed(monkeypatch, lambda table: replace(table, row_count=301))
    with pytest.raises(SelfCheckError, match="the root holds 300 of the table's 301 rows"):
        learn(source)


def test_each_row_is_held_out_by_one_fold():
    check_roots([10, 7, 7, 6], 10)
    with pytest.raises(SelfCheckError, match="the folds hold 9 of"):
        check_roots([10, 7, 7, 7], 10)


@pytest.mark.parametrize(("found", "are_fractional"), [(1e7 - 1, True), (1e7 + 1e-6, False), (np.nan, True)])
def test_only_the_rounding_of_fractions_is_forgiven(found, are_fractional):
    expected = np.array([[1e7]])
    check_sums(verbatim, expected + 1e-6, expected, are_fractional=True)
    with pytest.raises(SelfCheckError):
        check_sums(verbatim, np.array([[found]]), expected, are_fractional=are_fractional)
