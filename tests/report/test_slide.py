"""`export --format png|svg`: the picture for a slide."""

import struct
from functools import partial
from itertools import combinations
from pathlib import Path
from subprocess import check_output
from xml.etree import ElementTree

import pytest
import resvg_py
from support import DATA, write_csv
from test_picture import boxes, cards, texts

import gaintree
from gaintree.base.errors import GaintreeError, InputError
from gaintree.cli import commands


@pytest.fixture(scope="module")
def melons(tmp_path_factory):
    out = tmp_path_factory.mktemp("melons")
    with gaintree.run(DATA / "watermelon.csv", out=out, no_report=True, segments=1) as run:
        yield run


def export(run, *options):
    commands.gaintree.main(["export", str(run.path), *map(str, options)], standalone_mode=False)


def drawn(run, **options):
    return ElementTree.fromstring(run.export("svg", **options))


def test_downwards_has_the_same_cards_in_rows_that_do_not_overlap(melons):
    svg = drawn(melons, direction="down")
    assert list(map(texts, cards(svg))) == list(map(texts, cards(drawn(melons))))
    placed = list(boxes(svg))
    tops = sorted({top for _, top, *_ in placed})
    assert [tops.index(top) for _, top, *_ in placed] == melons.tree.depth[list(melons.tree.walk())].tolist()
    assert all(right <= float(svg.get("width")) for *_, right, _ in placed)
    for one, other in combinations(placed, 2):
        assert one[1] != other[1] or one[2] <= other[0] or other[2] <= one[0]


def test_max_leaves_draws_the_tree_that_the_run_option_would_keep(learn):
    options = {"target": "sex", "prune": "none"}
    with (
        learn(DATA / "penguins.csv", **options) as whole,
        learn(DATA / "penguins.csv", max_leaves=5, **options) as cut,
    ):
        svg, expected = drawn(whole, max_leaves=5), drawn(cut)
        [(accuracy,)] = cut.sql("select value from metrics where metric = 'accuracy'").fetchall()
        leaves = (whole.tree.is_leaf & (whole.tree.n > 0)).sum()
    for ours, theirs in zip(cards(svg), cards(expected), strict=True):
        assert texts(ours)[:3] == texts(theirs)[:3]
    assert any(
        f"best 5 of {leaves} leaves. Its accuracy is then {accuracy:.1%}," in text for text in texts(svg)
    )


def test_a_split_that_was_set_by_hand_stays_as_it_does_in_sizes(learn):
    with learn(DATA / "penguins.csv", target="sex", prune="none", first=["species", "island"]) as run:
        svg = drawn(run, max_leaves=6)
        assert sum("island?" in texts(card) for card in cards(svg)) == 1
        assert len(cards(drawn(run, max_leaves=2))) == 1


def test_a_long_set_is_cut_between_its_values(learn, tmp_path):
    rows = [(f"Department {number:02}", "pq"[number < 8]) for number in range(20)] * 10
    with learn(write_csv(tmp_path / "t.csv", ["x", "y"], rows)) as run:
        labels = sorted(" ".join(texts(card)[:2]) for card in cards(drawn(run))[1:])
    assert labels == [
        "Department 00, Department 01 and 6 others",
        "not (Department 00, Department 01 and 6 others)",
    ]


def test_a_finding_is_marked_on_its_card_and_in_the_key(melons):
    svg = drawn(melons)
    marked = {card: card.findall("*[@class='badge']/{*}circle") for card in cards(svg)}
    [solid] = [card for card, circles in marked.items() if len(circles) == 1]
    assert texts(solid) == ["蜷缩", "是", "0 : 5", "1", "#6"]
    assert "5 个样本中“是”占 100.0%，是总体的 2.1 倍" in texts(svg)


def test_the_key_spells_out_a_finding_that_is_not_drawn(melons):
    key = texts(drawn(melons, max_leaves=3))
    assert [text for text in key if "100.0%" in text and "纹理 = 清晰" in text and "根蒂 = 蜷缩" in text]


def test_the_command_writes_the_png_that_python_gives(melons, tmp_path):
    out = tmp_path / "tree.png"
    export(melons, "--format", "png", "--direction", "down", "--out", out)
    png, svg = out.read_bytes(), drawn(melons, direction="down")
    assert png == melons.export("png", direction="down") and png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == (2 * int(svg.get("width")), 2 * int(svg.get("height")))


def test_without_a_chinese_font_there_is_a_message_and_no_boxes(melons, learn, tmp_path, monkeypatch):
    latin = Path(check_output(["fc-match", "--format=%{file}", "DejaVu Sans"], text=True))
    only_latin = partial(resvg_py.svg_to_bytes, skip_system_fonts=True, font_files=[str(latin)])
    monkeypatch.setattr(resvg_py, "svg_to_bytes", only_latin)
    out = tmp_path / "tree.png"
    with pytest.raises(GaintreeError, match="No font on this machine can draw '好', '瓜'"):
        export(melons, "--format", "png", "--out", out, "--lang", "en")
    assert not out.exists()
    with learn(DATA / "weather.csv") as run:
        assert run.export("png").startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--format png", "--out tree.png"),
        ("--format svg --direction up", "--direction is one of right, down"),
        ("--format svg --max-leaves 0", "1 or more"),
        ("--format sql --max-leaves 3", "are for --format svg or png"),
    ],
)
def test_a_bad_option_gets_a_message(melons, options, message):
    with pytest.raises(InputError, match=message):
        export(melons, "--lang", "en", *options.split())
