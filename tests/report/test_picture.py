"""tree.svg, read as XML."""

import re
from itertools import combinations
from xml.etree import ElementTree

import pyarrow
import pytest
from support import DATA, write_csv

import gaintree
from gaintree.report.picture import tree_svg
from gaintree.report.picture.text import shortened, text_width

SVG = "{http://www.w3.org/2000/svg}"


def drawn(source, folder, lang=None, max_leaves=None, **options):
    with gaintree.run(source, out=folder / "run", no_report=True, cv=0, **options) as run:
        return ElementTree.fromstring(tree_svg(run.file, lang, max_leaves=max_leaves))


def texts(element):
    return [text.text for text in element.iter(f"{SVG}text") if text.get("display") != "none"]


def cards(svg):
    return list(svg.find(".//*[@class='cards']"))


def boxes(svg):
    for card in cards(svg):
        x, y = map(float, re.findall(r"[\d.]+", card.get("transform")))
        box = card.find(f"{SVG}rect")
        top = y + float(box.get("y"))
        yield x, top, x + float(box.get("width")), top + float(box.get("height"))


@pytest.fixture(scope="module")
def watermelon(tmp_path_factory):
    return drawn(DATA / "watermelon.csv", tmp_path_factory.mktemp("picture"))


def test_watermelon_is_the_books_figure(watermelon):
    assert [texts(card)[-1] for card in cards(watermelon)][:5] == ["#0", "#1", "#2", "#4", "#5"]
    assert [" ".join(texts(card)[:-1]) for card in cards(watermelon)] == [
        "纹理? 9 : 8",
        "模糊 否 3 : 0",
        "清晰 根蒂? 2 : 7",
        "硬挺 否 1 : 0",
        "稍蜷 色泽? 1 : 2",
        "乌黑 触感? 1 : 1",
        "硬滑 是 0 : 1",
        "软粘 否 1 : 0",
        "浅白 是 0 个样本",
        "青绿 是 0 : 1",
        "蜷缩 是 0 : 5",
        "稍糊 触感? 4 : 1",
        "硬滑 否 4 : 0",
        "软粘 是 0 : 1",
    ]


def test_an_edge_with_more_rows_is_wider(watermelon):
    widths = [float(edge.get("stroke-width")) for edge in watermelon.find(".//*[@class='edges']")]
    three, nine, five = widths[0], widths[1], widths[-3]
    assert three < five < nine


def test_a_class_bar_is_divided_as_the_rows_are(watermelon):
    parts = cards(watermelon)[2].iter(f"{SVG}path")
    bad, good = (float(re.search(r"h([\d.]+)", part.get("d"))[1]) for part in parts)
    assert good / (good + bad) == pytest.approx(7 / 9, abs=0.01)


def test_nothing_can_leak_into_a_notebook(watermelon):
    assert not [
        each for each in watermelon.iter() if each.tag.endswith(("style", "script")) or each.get("id")
    ]


def test_cards_neither_overlap_nor_leave_the_picture(tmp_path):
    svg = drawn(DATA / "penguins.csv", tmp_path, max_leaves=1000, target="sex", method="id3")
    placed = list(boxes(svg))
    assert len(placed) > 40
    assert all(
        right <= float(svg.get("width")) and bottom <= float(svg.get("height"))
        for *_, right, bottom in placed
    )
    for one, other in combinations(placed, 2):
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]


def test_empty_branches_of_a_larger_table_are_left_out_and_counted(tmp_path):
    rows = [("a", "x", "p"), ("a", "y", "q"), ("b", "x", "r"), ("b", "z", "r")] * 30
    svg = drawn(write_csv(tmp_path / "t.csv", ["one", "two", "class"], rows), tmp_path, method="id3")
    assert "z" not in texts(svg)
    assert any("no rows (1)" in text and "gaintree sql" in text for text in texts(svg))


def test_users_text_stays_text(tmp_path):
    values = ["</svg><script>", "<!--", "]]>&amp;", "\x1b[31m\x01", "\"'"]
    rows = [(value, "<=50K" if place % 2 else "<b>") for place, value in enumerate(values)] * 2
    svg = drawn(pyarrow.table(list(zip(*rows, strict=True)), ["<i>", "a&b"]), tmp_path)
    assert {*values[:3], "\\x1b[31m\\x01", "\"'", "<=50K", "<b>", "<i>?", "a&b"} <= set(texts(svg))


@pytest.mark.parametrize("start", ["W" * 5000, "西瓜" * 40, "long name " * 9])
def test_long_names_fit_and_stay_apart(start):
    one, two = (shortened(start + end, 12, 190) for end in "12")
    assert one != two
    assert text_width(one, 12) <= 190


def test_of_thousands_of_branches_the_largest_are_drawn_and_the_rest_counted(tmp_path):
    rows = [(f"v{number}", "pq"[number % 2]) for number in [*range(2000), *range(2000), 1999]]
    source = write_csv(tmp_path / "t.csv", ["city", "class"], rows)
    svg = drawn(source, tmp_path, method="id3", use=["city"])
    left_out = 2000 - (len(cards(svg)) - 2)
    assert texts(cards(svg)[-2])[0] == "v1999"
    assert texts(cards(svg)[-1])[0] == f"{left_out:,} more branches"
    assert any(
        text.startswith(f"{left_out:,} of the 2,000") and "gaintree export" in text for text in texts(svg)
    )


def test_many_branches_keep_the_trees_order_whatever_their_sizes(tmp_path):
    rows = [(f"v{number:02}", "pq"[number % 2]) for number in range(20) for _ in range(1 + number % 5)]
    svg = drawn(write_csv(tmp_path / "t.csv", ["x", "y"], rows), tmp_path, method="id3", use=["x"])
    assert [texts(card)[0] for card in cards(svg)[1:]] == [f"v{number:02}" for number in range(20)]


def test_a_deep_tree_is_cut_where_it_says(tmp_path):
    rows = [(number + 0.5, "pq"[number % 2]) for number in range(40)]
    svg = drawn(write_csv(tmp_path / "t.csv", ["x", "class"], rows), tmp_path)
    assert "15 leaves" in texts(svg)
    assert any(text.startswith("15 of the 40") for text in texts(svg))


def test_the_language_can_be_chosen(tmp_path):
    assert "0 rows" in texts(drawn(DATA / "watermelon.csv", tmp_path, "en"))
