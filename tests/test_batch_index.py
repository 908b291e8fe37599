"""index.html, in a real browser."""

import sys
from datetime import UTC, datetime

import pytest
from browsing import PHONE, in_window, is_light_on_dark, printed, words
from support import DATA, write_csv
from test_batch import batch, query

import gaintree
from gaintree.batch.index import index_lines
from gaintree.report.lines import as_text

LONG = "Internationalisation department of the {} regional headquarters and its annexes"
# Each store's rows, and how many of them left.
STORES = {"a": (300, 30), "lucky": (2, 2), "good": (400, 4), "worst": (200, 70)}
STORES |= {LONG.format(side): (100, 10) for side in ("north", "south")}


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stores")
    rows = [
        (store, "xy"[row % 2], "left" if row < left else "stayed")
        for store, (size, left) in STORES.items()
        for row in range(size)
    ]
    source = write_csv(folder / "t.csv", ["store", "plan", "outcome"], rows)
    return batch(source, by="store", out=folder / "all", cv=0)


def names(page):
    return [name.removeprefix("store = ") for name in page.locator("#runs tbody a:visible").all_inner_texts()]


def test_the_index_opens_with_the_groups_that_stand_out_and_luck_does_not_win(visit, stores):
    page = visit(stores.path / "index.html")
    assert words(page.locator("#finding")) == (
        "11.4% of the 1,102 rows have outcome = left. One of the 6 groups is clearly above that. "
        "One is clearly below it. store = worst: 35.0% of 200 rows, 3.1× the overall rate"
    )
    assert in_window(page.locator("#finding"))
    assert names(page)[0] == "worst" and names(page)[-1] == "good"
    assert page.locator(".bar small").all_inner_texts() == ["▲ above", "▼ below"]
    bar = page.locator(".bar").first
    tick = bar.locator("u").bounding_box()["x"] - bar.bounding_box()["x"]
    assert bar.locator("i").bounding_box()["width"] / tick == pytest.approx(0.35 / (126 / 1102), rel=0.02)


def test_the_terminal_has_the_same_finding_order_and_rates(stores):
    lines = [" ".join(line.split()) for line in as_text(index_lines(stores)).splitlines()]
    assert "One of the 6 groups is clearly above" in lines[1]
    assert lines[4].startswith("store = worst 35.0% ▲ above 200 ")


@pytest.mark.parametrize("device", [{}, PHONE])
def test_it_sorts_and_filters_and_breaks_no_word(visit, stores, device):
    page = visit(stores.path / "index.html", **device)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert len(set(names(page))) == 6
    broken = """links => links.flatMap(({ firstChild: text }) => [...text.data.matchAll(/\\w+/g)]
    .filter((word) => {
      const range = new Range();
      range.setStart(text, word.index), range.setEnd(text, word.index + word[0].length);
      return range.getClientRects().length > 1;
    }))"""
    assert page.eval_on_selector_all("#runs tbody a", broken) == []
    for heading, first in (("Rows", "good"), ("Rows", "lucky"), ("Run", "a"), ("Rank", "worst")):
        page.locator("thead button", has_text=heading).click()
        assert names(page)[0] == first
    page.fill("#filter", "NORTH")
    assert len(names(page)) == 1 and "north" in names(page)[0]
    page.fill("#filter", "nowhere")
    assert page.is_visible("#no-match")


def test_it_says_when_it_was_made_and_can_be_read_in_the_dark_and_on_paper(visit, stores):
    page = visit(stores.path / "index.html", color_scheme="dark")
    said = page.inner_text(".source").split(" · ")[-1]
    made = datetime.strptime(said, "Made on %Y-%m-%d at %H:%M UTC").replace(tzinfo=UTC)
    assert made == stores.created.replace(second=0, microsecond=0)
    assert is_light_on_dark(page, "p, td, th, a, button, input, .note")
    text, smallest = printed(page)
    assert smallest >= 8 and "store=worst" in text


def test_back_keeps_the_sort_and_the_filter_whose_words_may_come_in_any_order(visit, stores):
    page = visit(stores.path / "index.html")
    for _ in ("ascending", "descending"):
        page.locator("thead button", has_text="Run").click()
    page.fill("#filter", "annexes  DEPARTMENT")
    listed = names(page)
    assert len(listed) == 2 and "south" in listed[0]
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector(".scripted")
    assert names(page) == listed and words(page.locator("[aria-sort=descending]")) == "Run"


def test_a_top_finding_is_compared_with_its_own_runs_rate(visit, tmp_path):
    page = visit(batch(DATA / "watermelon.csv", out=tmp_path, lang="en").path / "index.html")
    assert "100.0% of its 5 rows, 2.1× this run's own rate of 47.1%" in words(page.locator("td.finding"))


def test_a_report_links_back_even_when_it_is_written_again(visit, stores):
    with gaintree.open(stores.path / "worst") as run:
        run.report()
    page = visit(stores.path / "worst" / "report.html")
    page.click("nav a")
    page.wait_for_url((stores.path / "index.html").as_uri())


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("en", "100.0% baseline 52.9% training rows 纹理 纹理 = 清晰"),
        (None, "100.0% 基线 52.9% 训练集 纹理 纹理 = 清晰"),
    ],
)
def test_the_index_shows_each_runs_figures_and_each_failure(visit, tmp_path, lang, expected):
    page = visit(batch(DATA / "watermelon.csv", "absent.csv", out=tmp_path, lang=lang).path / "index.html")
    assert " ".join(page.inner_text("#runs tbody tr").split()).startswith(
        f"1 watermelon.csv 47.1% 好瓜 = 是 17 9 {expected}"
    )
    assert {"en": "There is no file absent.csv", None: "找不到文件 absent.csv"}[lang] in page.inner_text(
        "#failed"
    )


@pytest.mark.skipif(sys.platform == "win32", reason="the names are not those of Windows files")
def test_users_text_stays_text_and_links_survive_odd_names(visit, tmp_path):
    names = ["<b>50%20 #1?.csv", "javascript:alert(1).csv", "西瓜 & 'co\x1b[31m.csv"]
    rows = [["<img src=x>", "</td>{0}"], ["plain", "<=50K"], ["plain", "<=50K"]] * 10
    files = [write_csv(tmp_path / name, ["</script><b>", "=1+1"], rows) for name in names]
    result = batch(*files, out=tmp_path / "all", no_report=False)
    page = visit(result.path / "index.html")
    assert page.locator("#runs tbody a").all_inner_texts() == [
        name.replace("\x1b", "\\x1b") for name in names
    ]
    assert "</script><b> = <img src=x>" in page.inner_text("td.finding")
    assert "=1+1 = </td>{0}" in page.inner_text("#finding")
    for place, outcome in enumerate(result.outcomes):
        page.locator("#runs tbody a").nth(place).click()
        assert page.url == (result.path / outcome.folder / "report.html").as_uri()
        page.go_back()


def test_weighted_rates_are_said_to_be_so(tmp_path):
    rows = [(store, x, weight, y) for store in "ab" for x in "pq" for weight, y in ((3, "yes"), (1, "no"))]
    source = write_csv(tmp_path / "t.csv", ["store", "x", "w", "y"], rows)
    done = batch(source, by="store", weight="w", positive="yes", out=tmp_path / "out")
    assert "are weighted. 75.0% of the 8 rows" in as_text(index_lines(done))


def test_a_weighted_findings_size_is_its_rows(tmp_path):
    rows = [(store, x, 3, y) for store in "ab" for x, y in (("p", "yes"), ("q", "no"))] * 4
    source = write_csv(tmp_path / "t.csv", ["store", "x", "w", "y"], rows)
    done = batch(source, by="store", weight="w", out=tmp_path / "out")
    assert query(done, "select n, finding_n from runs") == [(8, 4)] * 2
