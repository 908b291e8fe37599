"""Tables as books print them: sideways, with a column of counts for each class, or with dashes for gaps."""

import csv

import pytest
import xlsxwriter
from support import DATA, command, records

import gaintree

CASES = DATA.parent / "tests/cases"
COUNTS = CASES / "class-counts.csv"
CLASSES = "No. of Class C1 Examples,No. of Class C2 Examples"


def turned(table):
    with table.open(encoding="utf-8-sig") as file:
        return [*zip(*csv.reader(file), strict=True)]


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def root(run, name):
    return records(run, f"from gains where node = 0 and attribute = '{name}'")[0]


def test_the_books_sideways_tables_give_their_figures(learn):
    run = learn(CASES / "regression-sideways.txt", transpose=True, method="cart")
    assert root(run, "xi")["threshold"] == 5.5
    run = learn(CASES / "temperature-sideways.txt", transpose=True)
    assert (root(run, "Temperature")["threshold"], round(root(run, "Temperature")["gain"], 3)) == (54, 0.459)


@pytest.mark.parametrize("name", ["regression", "temperature", "watermelon", "days"])
def test_a_sideways_table_is_refused_with_the_option_named(name, learn, tmp_path):
    days = [("day", *(f"D{n}" for n in range(14))), *turned(DATA / "weather.csv")]
    lines = {"watermelon": turned(DATA / "watermelon.csv"), "days": days}.get(name)
    table = written(tmp_path / "t.csv", "\n".join(map(",".join, lines))) if lines else None
    with pytest.raises(gaintree.InputError, match="--transpose"):
        learn(table or CASES / f"{name}-sideways.txt", target="play" if name == "days" else None)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("name,a,b,c,d,e,y\nann,1,2,3,4,5,1\nbo,2,3,4,5,6,0\ncy,2,3,4,5,7,0", {}),
        ("name,a,b,c,d,e,y\nann,n,y,n,y,n,y\nbo,y,y,n,n,n,n\ncy,n,n,y,y,n,n", {}),
        ("land,2019,2020,2021,2022,2023\nA,1,2,3,4,5\nB,2,3,4,5,6", {"target": "column6"}),
        ("shop,year,orders,returns\na,1,50,2\na,2,60,3\nb,1,70,4\nb,2,80,2", {}),
        ("age,smoker_yes,smoker_no\n20,1,0\n30,0,1\n40,1,0", {}),
        ("school,class size,class rank\na,20,2\nb,30,3\na,40,2", {}),
    ],
)
def test_an_ordinary_small_table_is_not_taken_for_either(text, options, tree_of, tmp_path):
    assert tree_of(written(tmp_path / "t.csv", text), **options).n[0] >= text.count("\n")


def test_a_sideways_sheet_or_markdown_table_gives_the_upright_tree(learn, tmp_path):
    lines = turned(DATA / "watermelon-3.0.csv")
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for row, line in enumerate([("表 4.3",), (), *lines]):
            sheet.write_row(row, 1, line)
    bars = [f"| {' | '.join(line)} |" for line in (lines[0], ["---"] * len(lines[0]), *lines[1:])]
    markdown = written(tmp_path / "t.txt", "\n".join(bars))
    upright = learn(DATA / "watermelon-3.0.csv")
    for table in (tmp_path / "t.xlsx", markdown):
        run = learn(table, transpose=True, test=markdown)
        assert run.export("rules") == upright.export("rules")
    assert run.regrow(0, leaf=True, source=markdown, no_report=True).tree.n[0] == 17
    assert len(upright.predict(markdown).fetchall()) == 17
    assert len(run.predict(DATA / "watermelon-3.0.csv", transpose=True).fetchall()) == 17


def test_what_cannot_be_turned_is_refused(learn, tmp_path):
    with pytest.raises(gaintree.InputError, match="'y' has 2 cells, and that of 'x' has 3"):
        learn(written(tmp_path / "t.txt", "x 1 2 3\ny a b"), transpose=True, delimiter="space")
    with pytest.raises(gaintree.InputError, match="--transpose is for a text file"):
        learn(CASES / "nan.parquet", transpose=True)


def test_class_counts_are_cases_in_training_and_in_later_files(learn):
    with pytest.raises(gaintree.InputError, match=f"--class-counts '{CLASSES}'"):
        learn(COUNTS)
    run = learn(COUNTS, class_counts=CLASSES, criterion="error", method="id3", test=COUNTS)
    assert run.tree.counts[0].tolist() == [100, 100]
    assert [root(run, name)["error"] for name in "XYZ"] == pytest.approx([0.5, 0.4, 0.3])
    assert len({each["value"] for each in records(run, "from metrics where metric = 'accuracy'")}) == 1
    assert len(run.predict(COUNTS).fetchall()) == 8
    for source in (None, COUNTS):
        assert run.regrow(0, on="X", source=source, no_report=True).tree.n[0] == 200


def test_a_key_beside_class_counts_is_an_identifier_and_no_entity(learn, tmp_path):
    rows = [f"{n + 1},{'晴阴雨'[n % 3]},{n % 4 * 9},{n + 3}" for n in range(12)]
    run = learn(written(tmp_path / "t.csv", "\n".join(["编号,天气,是,否", *rows])), class_counts="是，否")
    assert [each.name for each in run.tree.attributes] == ["天气"]
    assert (run.tree.target.name, run.settings.get("entity")) == ("类别", None)


def test_a_batch_divides_class_counts(tmp_path):
    command("batch", COUNTS, "--class-counts", CLASSES, "--by", "X", "--no-report", "--out", tmp_path / "b")
    assert [gaintree.open(each).tree.n[0] for each in sorted(tmp_path.glob("b/*/run.duckdb"))] == [120, 80]


@pytest.mark.parametrize(
    ("cell", "options", "said"),
    [
        ("2.5", {}, "Data row 2 has '2.5' in 'no'"),
        ("1", {"target": "x"}, "--target can't be 'x'"),
        ("1", {"class_counts": "yes"}, "two columns or more"),
    ],
)
def test_bad_class_counts_are_refused(cell, options, said, learn, tmp_path):
    with pytest.raises(gaintree.InputError, match=said):
        learn(
            written(tmp_path / "t.csv", f"x,yes,no\na,3,1\nb,0,{cell}"),
            **{"class_counts": "yes,no", **options},
        )


def test_the_books_dashes_are_missing(learn):
    table = CASES / "melons-with-dashes.csv"
    run = learn(table, missing="spread")
    assert root(run, "色泽")["gain"] == pytest.approx(0.251966, abs=1e-6)
    answers = [
        run.predict(each).select("probability").fetchall() for each in (table, DATA / "watermelon-2.0a.csv")
    ]
    assert answers[0] == answers[1]
    kept = learn(table, missing="spread", categorical="色泽")
    assert root(kept, "色泽")["gain"] == pytest.approx(0.2761, abs=1e-4)
