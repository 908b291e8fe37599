"""report.html in Chromium. Every test also fails on a console error or a request."""

import re

import pytest
from support import DATA, write_csv

import gaintree
from gaintree.report.page import report_html

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
PHONE = {"width": 375, "height": 740}


@pytest.fixture
def visit(browser):
    pages, faults = [], []

    def visit(path, **settings):
        page = browser.new_page(**{"viewport": {"width": 1440, "height": 900}, **settings})
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        if settings.get("java_script_enabled", True):
            page.wait_for_selector(".card")
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def written(source, folder, **options):
    path = folder / "report.html"
    with gaintree.run(source, out=folder / "run", no_report=True, cv=0, **options) as run:
        path.write_text(report_html(run.file, run.file.lang), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def watermelon(tmp_path_factory):
    return written(DATA / "watermelon.csv", tmp_path_factory.mktemp("watermelon"))


@pytest.fixture(scope="module")
def penguins(tmp_path_factory):
    return written(DATA / "penguins.csv", tmp_path_factory.mktemp("penguins"), target="sex", method="id3")


def card(page, words):
    return page.locator(".card", has_text=words)


def panel(page):
    return " ".join(page.inner_text("#panel").split())


def count(page):
    return page.locator(".card").count()


def is_inside(inner, outer):
    return all(
        outer[start] <= inner[start] and inner[start] + inner[size] <= outer[start] + outer[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def layout(page):
    return set(re.findall(r'\b(?:transform|d)="([^"]*)"', page.inner_html("#viewport")))


def test_a_click_shows_a_nodes_steps_ties_and_sql(visit, watermelon):
    page = visit(watermelon, permissions=["clipboard-read", "clipboard-write"])
    assert "纹理 ✓ 0.3806" in panel(page)
    card(page, "清晰").locator(".box").click(position={"x": 5, "y": 5})
    assert "根蒂 ✓ 并列 0.4581 肚脐 并列 0.4581 触感 并列 0.4581 敲声 0.3309 色泽 0.0431" in panel(page)
    assert "Ent(稍蜷) = −(1/3 × log₂(1/3) + 2/3 × log₂(2/3)) = 0.9183" in panel(page)
    assert "Gain = 0.7642 − (1/9 × 0.0000 + 3/9 × 0.9183 + 5/9 × 0.0000) = 0.4581" in panel(page)
    page.click("[data-do=copySql]")
    page.get_by_text("已复制").wait_for()
    with gaintree.open(watermelon.parent / "run") as run:
        assert len(run.sql(page.evaluate("navigator.clipboard.readText()")).fetchall()) == 9


def test_a_student_sees_the_findings_the_tree_and_the_gain_without_scrolling(visit, watermelon):
    page = visit(watermelon)
    screen = {"x": 0, "y": 0, **page.viewport_size}
    assert count(page) == 14
    for each in [page.locator("#findings"), page.locator(".result").first, *page.locator(".card").all()]:
        assert is_inside(each.bounding_box(), screen)


def test_the_keyboard_moves_folds_and_zooms(visit, watermelon):
    page = visit(watermelon)
    page.focus("[data-do=foldAll]")
    for key in ("Tab", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    assert panel(page).startswith("结点 2 纹理 = 清晰")
    page.keyboard.press("ArrowLeft")
    assert count(page) == 6
    assert page.locator(":focus .tail").is_visible()
    for key in ("ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert count(page) == 14
    assert "根蒂 = 硬挺" in panel(page)

    widths = []
    for key in "0+-":
        page.keyboard.press(key)
        widths.append(page.locator("#viewport svg").bounding_box()["width"])
    assert widths[0] == pytest.approx(widths[2], abs=1)
    assert widths[1] > widths[0] * 1.2


def test_folding_away_the_selected_node_selects_its_ancestor(visit, watermelon):
    page = visit(watermelon)
    card(page, "乌黑").click()
    card(page, "清晰").locator(".fold").click()
    assert count(page) == 6
    assert panel(page).startswith("结点 2 ")


def test_without_scripts_the_same_tree_and_the_roots_steps_show(visit, watermelon):
    plain = visit(watermelon, java_script_enabled=False)
    assert "纹理 ✓ 0.3806" in panel(plain)
    assert len(layout(plain)) > 27
    assert layout(plain) <= layout(visit(watermelon))


def test_a_larger_tree_starts_folded_then_unfolds_and_fits(visit, penguins):
    page = visit(penguins)
    at_first = count(page)
    page.click("[data-do=unfoldAll]")
    page.click("[data-do=fit]")
    with gaintree.open(penguins.parent / "run") as run:
        assert at_first < count(page) == (run.tree.n > 0).sum()
    assert is_inside(page.locator(".cards").bounding_box(), page.locator("#viewport").bounding_box())


def test_dragging_pans_without_selecting_and_the_wheel_zooms(visit, watermelon):
    page = visit(watermelon)
    for _ in range(3):
        page.click("[data-do=zoomIn]")
    box = card(page, "稍蜷").locator(".box")
    before = box.bounding_box()
    page.mouse.move(before["x"] + 10, before["y"] + 10)
    page.mouse.down()
    page.mouse.move(before["x"] - 70, before["y"] + 10, steps=4)
    page.mouse.up()
    assert box.bounding_box()["x"] == pytest.approx(before["x"] - 80, abs=2)
    assert panel(page).startswith("结点 0 ")
    page.dispatch_event("#viewport", "wheel", {"deltaY": 100, "ctrlKey": True})
    assert box.bounding_box()["width"] < before["width"] * 0.9


def test_a_finding_leads_to_its_node(visit, penguins):
    page = visit(penguins)
    page.click("[data-do=foldAll]")
    finding = page.locator("[data-show]").first
    finding.click()
    assert panel(page).startswith(f"Node {finding.get_attribute('data-show')} ")
    selected = page.locator("[aria-selected=true] .box")
    assert is_inside(selected.bounding_box(), page.locator("#viewport").bounding_box())


def test_many_branches_open_a_batch_at_a_time(visit, tmp_path):
    rows = [(f"v{number}", "pq"[number % 2]) for number in range(150)] * 3
    page = visit(written(write_csv(tmp_path / "t.csv", ["x", "y"], rows), tmp_path, method="id3", use=["x"]))
    card(page, "138 more branches").click()
    card(page, "38 more branches").click()
    assert count(page) == 151


def test_it_fits_a_phone_and_prints_without_controls(visit, penguins):
    page = visit(penguins, viewport=PHONE)
    page.locator(".card").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.emulate_media(media="print")
    assert page.locator("button:visible").count() == 0
    assert is_inside(page.locator(".cards").bounding_box(), page.locator("#viewport").bounding_box())


def test_users_text_stays_text(visit, tmp_path):
    values = [
        "</script><b>",
        "<!--",
        "<img src=x>",
        "\"'&amp;",
        "__proto__",
        "{{7*7}}{0}",
        "\x1b[1m",
        "W" * 3000,
    ]
    rows = [(value, "<=50K" if place % 2 else "<u>{}") for place, value in enumerate(values)] * 4
    path = written(write_csv(tmp_path / "t.csv", ["<u>'x'", "</title>{y}"], rows), tmp_path)
    page = visit(path, viewport=PHONE, permissions=["clipboard-read", "clipboard-write"])
    assert "</title>{y}" in page.title()
    with gaintree.open(tmp_path / "run") as run:
        for value in values:
            card(page, value[:20].replace("\x1b", "\\x1b")).click()
            assert "<u>'x' = " + value[:20].replace("\x1b", "\\x1b") in panel(page)
            assert page.locator("img, u").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
            page.click("[data-do=copySql]")
            page.get_by_text("Copied").wait_for()
            copied = page.evaluate("navigator.clipboard.readText()")
            assert [row[0] for row in run.sql(copied).fetchall()] == [value] * 4
