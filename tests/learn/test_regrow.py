"""`regrow`: one node is as told, the rest is as it was, and the original stays."""

import csv
import shutil
from datetime import date, datetime, timedelta

import pyarrow as pa
import pytest
from support import DATA, command, metric, records, shape, write_csv

import gaintree
from gaintree import InputError
from gaintree.report.overview import judged_on

PENGUINS = DATA / "penguins.csv"
TRAIN, VALID = DATA / "watermelon-2.0-train.csv", DATA / "watermelon-2.0-valid.csv"


def regrown(run, node, **edit):
    return run.regrow(node, no_report=True, **edit)


def rows(run, query):
    return run.sql(query).fetchall()


def by_hand(run):
    return [path for (path,) in rows(run, "select path from nodes where reason like 'set by hand%'")]


def assert_nodes_hold_their_rows(run):
    found = records(run, "select node, query, n from nodes where status != 'pruned'")
    counted = " union all ".join(f"select {each['node']}, count(*) from ({each['query']})" for each in found)
    assert dict(rows(run, counted)) == {each["node"]: each["n"] for each in found}


def test_the_command_makes_the_books_other_tree_beside_the_original(learn, tmp_path):
    run = learn(TRAIN, out=tmp_path / "melon", positive="是", validation=VALID, prune="post", lang="en")
    before = run.file.path.read_bytes()
    done = command("regrow", "melon", 0, "--on", "脐部", cwd=tmp_path)
    assert "← set by hand" in done.stdout and "1 node set by hand" in done.stdout, done.stderr
    assert (tmp_path / "melon-regrown" / "report.html").exists() and run.file.path.read_bytes() == before
    book = learn(TRAIN, positive="是", validation=VALID, prune="post", prefer="脐部")
    with gaintree.open(tmp_path / "melon-regrown") as new:
        assert (shape(new), metric(new, "validation")) == (shape(book), 5 / 7)
        assert regrown(new, 1, leaf=True).path.name == "melon-regrown-2"
    assert shape(regrown(run, 0, leaf=True, out=run.path)) == shape(gaintree.open(run.path)) == "是"


@pytest.mark.parametrize(
    "options",
    [
        {"cv": 3},
        {"method": "c45"},
        {
            "method": "cart",
            "alpha": 0.01,
            "bands": "body_mass_g=3500,4500",
            "ordinal": "island=Dream,Torgersen,Biscoe",
        },
        {"target": "body_mass_g", "weight": "year", "max_depth": 3},
    ],
    ids=["auto", "c45", "cart", "number"],
)
def test_setting_what_the_learner_chose_changes_no_figure(learn, options):
    run = learn(PENGUINS, **{"target": "species"} | options)
    node = max(node for node in run.tree.walk() if run.tree.is_split[node])
    new = regrown(run, node, on=run.tree.split_attribute(node).name)
    for query in (
        "from data",
        "from attributes",
        "select node, path, status, round(n, 6) from nodes",
        "select node, attribute, threshold, round(gain, 6), round(cost, 6), chosen from gains",
        "select metric, label, round(value, 6) from metrics where evaluated_on = 'training'",
    ):
        assert rows(new, query) == rows(run, query), query
    assert ("flattered" in judged_on(new.file)["cv"].say("en")) == (node > 0)
    assert len(by_hand(new)) == 1 and new.notices == run.notices


@pytest.mark.parametrize("by_bins", [False, True])
def test_edits_add_up_but_for_those_below_the_node(learn, tune, by_bins):
    if by_bins:
        tune(large_table_rows=0)
    run = regrown(learn(PENGUINS, target="species"), 0, on="body_mass_g", at=4510)
    run = regrown(regrown(run, 1, on="island", at="dream"), 2, leaf=True, tuning=tune.tuning)
    assert by_hand(run) == ["all rows", "body_mass_g <= 4510", "(body_mass_g > 4510 or missing)"]
    assert rows(run, "select branch from nodes where parent = 1") == [("Biscoe, Torgersen",), ("Dream",)]
    assert_nodes_hold_their_rows(run)
    assert by_hand(regrown(run, 0, on="sex")) == ["all rows"]


@pytest.mark.parametrize(
    ("gap", "branches"), [("a", ["<= 2 or missing", "> 2"]), ("b", ["<= 2", "> 2 or missing"])]
)
def test_missing_joins_the_better_side_of_a_given_threshold(learn, gap, branches):
    run = learn(pa.table({"x": [1, 1, 2, 3, 3, 4, None, None], "y": [*"aaabbb", gap, gap]}), method="cart")
    assert sorted(shape(regrown(run, 0, on="x", at=2))[1]) == branches


def test_every_kind_of_column_is_rebuilt_and_can_be_split_at_a_value():
    table = {
        "flag": [i % 2 == 0 for i in range(24)],
        "grade": [(-1, 2, 2.5)[i % 3] for i in range(24)],
        "day": [date(2024, 1, 1) + timedelta(i % 5) for i in range(24)],
        "moment": [datetime(2024, 1, 1, i % 7) if i else None for i in range(24)],
        "size": [i % 8 * 10 for i in range(24)],
        "fit": ["SML"[i // 8] for i in range(24)],
        "tags": [[i] for i in range(24)],
        "n": [1 + i % 2 for i in range(24)],
        "y": [i * 7 % 11 % 2 for i in range(24)],
    }
    options = {"categorical": "grade", "bands": "size=20,50", "ordinal": "fit=S,M,L", "count": "n"}
    with pytest.warns(UserWarning, match="tags"):
        run = gaintree.run(pa.table(table), max_depth=1, **options)
    for on, at, branches in [
        ("flag", None, ["false", "true"]),
        ("grade", [-1, 2.5], ["-1, 2.5", "2"]),
        ("day", date(2024, 1, 2), ["<= 2024-01-02", "> 2024-01-02"]),
        ("moment", "2024-01-01 03:30", [None, "<= 2024-01-01 03:30:00", "> 2024-01-01 03:30:00"]),
        ("size", 50, ["<= 50", "> 50"]),
        ("fit", "M", ["S, M", "L"]),
    ]:
        with run.regrow(0, on=on, at=at) as new:
            assert [branch for (branch,) in rows(new, "select branch from nodes where node")] == branches
            assert rows(new, "from data") == rows(run, "from data") and new.tree.n[0] == 36
        assert not new.path.exists()


@pytest.mark.parametrize("name", ["id3", "spread", "auto", "batch/Dream"])
def test_a_version_1_file_regrows(released, name):
    old = gaintree.open(released / name)
    node = int(old.tree.children(0)[-1])
    new = old.regrow(node, leaf=True)
    top = "select path, round(n, 6) from nodes where depth <= 1"
    assert rows(new, top) == rows(old, top) and new.tree.is_leaf[node]
    assert (new.settings["splits"], new.settings["missing"]) == ("multiway", old.settings["missing"])
    assert any("earlier gaintree" in each for each in new.notices) == (name in ("auto", "batch/Dream"))
    assert new.file.dividing_column == ("island" if "batch" in name else None)


def test_held_out_files_that_are_gone_are_asked_for_or_done_without(learn, tmp_path):
    copy = shutil.copy(VALID, tmp_path / "held.csv")
    tested, pruned = learn(TRAIN, test=copy, lang="en"), learn(TRAIN, validation=copy, prune="pre", lang="en")
    copy.unlink()
    assert "--test held.csv can't be found" in regrown(tested, 0, leaf=True).notices[-1]
    with pytest.raises(InputError, match="Add --validation FILE"):
        regrown(pruned, 0, leaf=True)
    assert metric(regrown(pruned, 0, leaf=True, validation=VALID), "validation") in (3 / 7, 4 / 7)


def test_rows_that_were_held_out_come_from_the_source_while_it_is_the_same(learn, tmp_path):
    with PENGUINS.open(encoding="utf-8") as file:
        header, *table = csv.reader(file)
    source = write_csv(tmp_path / "t.csv", header, table)
    run = learn(source, target="species", holdout="25%", max_depth=1)
    assert metric(regrown(run, 0, on=run.tree.split_attribute(0).name), "test") == metric(run, "test")
    place = header.index("year")
    write_csv(source, header, [[*row[:place], int(row[place]) + 1, *row[place + 1 :]] for row in table])
    assert rows(regrown(run, 0, leaf=True), "from data") == rows(run, "from data")
    write_csv(source, header, table[:200])
    new = regrown(run, 0, leaf=True)
    assert new.tree.n[0] == run.tree.n[0] and "not judged on them" in new.notices[-1]
    with pytest.raises(InputError, match="does not hold the rows"):
        regrown(run, 0, leaf=True, source=source)


def test_reading_the_source_again_keeps_the_reason_for_each_role(learn):
    run = learn(PENGUINS, holdout="25%", max_depth=1)
    assert rows(regrown(run, 0, leaf=True), "from attributes") == rows(run, "from attributes")


def test_only_notices_about_the_table_are_handed_on(learn, tmp_path):
    rows = [(x, y, y) for x, y in zip("aabb" * 45, "pqq" * 60, strict=True)] + [("a", "p", "")]
    source = write_csv(tmp_path / "t.csv", ["x", "copy", "y"], rows)
    learn(DATA / "weather.csv", out=tmp_path / "taken").close()
    run = learn(source, holdout="25%", out=tmp_path / "taken", lang="en")
    unlabelled, held_out, given_away, replaced = run.notices
    assert held_out.startswith("Held out") and "another source" in replaced
    source.unlink()
    first = regrown(run, 0, leaf=True)
    assert first.notices[0] == unlabelled and "not judged on them" in first.notices[-1]
    assert not {held_out, replaced} & set(first.notices)
    assert regrown(first, 0, on="copy").notices == [unlabelled, given_away, first.notices[-1]]


def test_a_mistake_gets_one_clear_message_and_writes_nothing(learn, tmp_path):
    melon = learn(DATA / "watermelon-3.0.csv", lang="en", out=tmp_path / "melon")
    pruned = learn(DATA / "watermelon.csv", lang="en", max_leaves=3, out=tmp_path / "pruned")
    whole = learn(DATA / "watermelon.csv", lang="en", out=tmp_path / "whole")
    for run, node, edit, words in [
        (melon, 99, {"leaf": True}, "There is no node 99"),
        (pruned, 10, {"leaf": True}, r"pruning made node \d, above it, a leaf"),
        (whole, 10, {"leaf": True}, "Node 10 has no rows"),
        (melon, 0, {}, "either --on COL"),
        (melon, 0, {"on": "密度", "leaf": True}, "either --on COL"),
        (melon, 0, {"on": "好瓜"}, "it is the target"),
        (melon, 0, {"on": "密度", "at": "heavy"}, "takes a number"),
        (melon, 0, {"on": "密度", "at": 5}, "all on one side"),
        (melon, 0, {"on": "纹理", "at": "光滑"}, "--at names '光滑'"),
        (melon, 0, {"on": "触感", "at": "硬滑,软粘"}, "all on one side"),
        (melon, 2, {"on": "纹理"}, "No split on '纹理' separates the rows of node 2"),
        (melon, 0, {"leaf": True, "max_depth": 1}, "no option 'max_depth'"),
    ]:
        with pytest.raises(InputError, match=words):
            regrown(run, node, **edit)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["melon", "pruned", "whole"]


def test_a_test_file_keeps_its_own_delimiter(learn, tmp_path):
    (source := tmp_path / "t.csv").write_text("a;b;y\n" + "p;r;yes\nq;s;no\np;s;yes\n" * 2)
    (test := tmp_path / "test.csv").write_text("a,b,y\np,r,yes\nq,s,no\n")
    run = learn(source, test=test)
    for again in (None, source):
        assert metric(regrown(run, 0, on="a", source=again), "test") == metric(run, "test")
