"""report.html in Chromium."""

import random
import re
import shlex

import numpy as np
import pytest
from browsing import (
    PHONE,
    boxes,
    expect_node,
    in_window,
    is_inside,
    is_light_on_dark,
    overlap,
    printed,
    words,
    written_page,
)
from support import DATA, write_csv

import gaintree
from gaintree.cli import commands

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect
OPINIONS = [
    f"Very satisfied, on the whole and so far, with {what}, and would recommend it to friends and family"
    for what in ("everything", "nothing")
]


@pytest.fixture(scope="module")
def watermelon(tmp_path_factory):
    return written_page(DATA / "watermelon.csv", tmp_path_factory.mktemp("watermelon"))


@pytest.fixture(scope="module")
def penguins(tmp_path_factory):
    return written_page(
        DATA / "penguins.csv", tmp_path_factory.mktemp("penguins"), target="sex", method="id3"
    )


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """Awkward names, and missing values that are spread."""
    draw, rows = random.Random(1), []
    for _ in range(400):
        opinion, gain = draw.choice(OPINIONS), draw.choice(["high", "low"])
        leaves = draw.random() < (0.9 if (opinion, gain) == (OPINIONS[1], "low") else 0.05)
        rows.append((opinion, gain if draw.random() < 0.9 else "", "no" if leaves else "yes"))
    folder = tmp_path_factory.mktemp("survey")
    source = write_csv(folder / "survey.csv", ["WHAT DO YOU THINK OF US?", "capital-gain", "Stay?"], rows)
    return written_page(source, folder, method="id3", missing="spread")


def card(page, words):
    return page.locator(".card", has_text=words)


def selected(page):
    return page.locator("[aria-selected=true] .box")


def deepest_leaf(path):
    with gaintree.open(path.parent / "run") as run:
        return run.sql("select max(node) from rules").fetchall()[0][0]


def panel(page):
    return " ".join(page.inner_text("#panel").split())


def count(page):
    return page.locator(".card").count()


def layout(page):
    return set(re.findall(r'\b(?:transform|d)="([^"]*)"', page.inner_html("#viewport")))


def test_a_click_shows_a_nodes_steps_ties_and_sql(visit, watermelon):
    page = visit(watermelon, permissions=["clipboard-read", "clipboard-write"])
    assert "纹理 ✓ 0.3806" in panel(page)
    card(page, "清晰").locator(".box").click(position={"x": 5, "y": 5})
    assert "根蒂 ✓ 并列 0.4581 肚脐 并列 0.4581 触感 并列 0.4581 敲声 0.3309 色泽 0.0431" in panel(page)
    assert "Ent(稍蜷) = −(1/3 × log₂(1/3) + 2/3 × log₂(2/3)) = 0.9183" in panel(page)
    assert "Gain = 0.7642 − 0.3061 = 0.4581" in panel(page)
    page.click("#panel [data-do=copySql]")
    page.get_by_text("已复制").wait_for()
    with gaintree.open(watermelon.parent / "run") as run:
        assert len(run.sql(page.evaluate("navigator.clipboard.readText()")).fetchall()) == 9


def test_a_student_sees_the_tree_and_all_five_steps_without_scrolling_and_no_segments(visit, watermelon):
    page = visit(watermelon)
    screen = {"x": 0, "y": 0, **page.viewport_size}
    assert count(page) == 14 and page.locator("#findings, .answer").count() == 0
    for each in [page.locator(".steps .result").first, *page.locator(".card").all()]:
        assert is_inside(each.bounding_box(), screen)


def test_the_keyboard_moves_folds_and_zooms(visit, watermelon):
    page = visit(watermelon)
    page.locator("#case select").last.focus()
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
    rows = [(f"v{number}", "pq"[number % 2]) for number in range(150) for _ in range(3 + number % 4)]
    page = visit(
        written_page(write_csv(tmp_path / "t.csv", ["x", "y"], rows), tmp_path, method="id3", use=["x"])
    )
    card(page, "138 more branches").click()
    assert page.url.endswith(f"#node={page.locator('[aria-selected]').get_attribute('data-node')}")
    card(page, "38 more branches").click()
    assert count(page) == 151
    downwards = """cards => cards
        .sort((one, other) => one.getBoundingClientRect().y - other.getBoundingClientRect().y)
        .map((card) => Number(card.dataset.node))"""
    assert page.locator(".card:not([data-node='0'])").evaluate_all(downwards) == list(range(1, 151))


def test_a_large_tree_opens_with_its_best_leaves_and_the_counts_match_the_picture(visit, penguins):
    page = visit(penguins)
    stated = re.search(r"best (\d+) of (?:the )?(\d+) leaves.* then (\S+),", page.inner_text("#best-leaves"))
    ends = page.locator(".card:not([aria-expanded=true])")
    folded = [int(text.split()[0]) for text in page.locator(".tail").all_text_contents()]
    assert 1 < ends.count() == int(stated[1]) <= 12
    assert ends.count() - len(folded) + sum(folded) == int(stated[2])
    with gaintree.open(penguins.parent / "run") as run:
        nodes = [int(end.get_attribute("data-node")) for end in ends.all()]
        assert stated[3] == f"{run.tree.counts[nodes].max(axis=1).sum() / run.tree.n[0]:.1%}"
    picture = penguins.with_name("tree.svg").read_text(encoding="utf-8")
    assert stated[0] in picture and picture.count('class="box"') == ends.count()

    page.click("[data-do=unfoldAll]")
    assert ends.count() == int(stated[2]) and page.is_hidden("#best-leaves")
    page.click("[data-do=best]")
    assert ends.count() == int(stated[1]) and page.is_visible("#best-leaves")


def test_the_chart_plots_every_size_where_its_figures_put_it(visit, penguins):
    page = visit(penguins)
    with gaintree.open(penguins.parent / "run") as run:
        sizes = run.sql(
            "select leaves, value from sizes where metric = 'accuracy' order by leaves"
        ).fetchall()
    titles = page.locator("#sizes circle title").all_text_contents()
    assert titles == [f"--max-leaves {leaves}: {value:.1%}" for leaves, value in sizes]
    points = boxes(page, "#sizes circle")
    assert all(is_inside(point, page.locator("#sizes").bounding_box()) for point in points)
    heights = np.corrcoef([point["y"] for point in points], [value for _, value in sizes])
    across = np.corrcoef([point["x"] for point in points], np.log([leaves for leaves, _ in sizes]))
    assert (heights[0, 1], across[0, 1]) == pytest.approx((-1, 1), abs=1e-3)


def test_the_address_keeps_the_node_through_reload_back_and_forward(visit, penguins):
    page, leaf = visit(penguins), deepest_leaf(penguins)
    finding = page.locator("[data-show]").first
    finding.click()
    page.fill("#go-to input", str(leaf))
    page.keyboard.press("Enter")
    assert page.url.endswith(f"#node={leaf}")
    page.reload()
    expect_node(page, leaf)
    page.go_back()
    expect_node(page, finding.get_attribute("data-show"))
    page.go_back()
    expect_node(page, 0)
    assert page.url == penguins.as_uri()
    expect(finding).to_be_in_viewport()
    page.go_forward()
    expect_node(page, finding.get_attribute("data-show"))

    sent = visit(penguins, f"#node={leaf}")
    expect_node(sent, leaf)
    assert in_window(selected(sent)) and in_window(sent.locator("#panel h3"))
    sent.goto(f"{penguins.as_uri()}#node=99999")
    expect(sent.locator("#not-drawn")).to_contain_text("gaintree explain run.duckdb 99999")


def test_the_page_and_the_picture_have_a_dark_theme(visit, watermelon):
    page = visit(watermelon, color_scheme="dark")
    assert is_light_on_dark(page, "p, td, th, a, button, select, pre, text:not(.blank)")
    assert is_light_on_dark(page, "text:not(.blank)", ".box.blank")
    picture = visit(watermelon.with_name("tree.svg"), color_scheme="dark")
    assert is_light_on_dark(picture, "text:not(.blank)", "rect")


def test_a_large_tree_prints_every_card_at_eight_points_or_more(visit, penguins):
    page = visit(penguins)
    page.click("[data-do=unfoldAll]")
    nodes = page.eval_on_selector_all(".card", "all => all.map(each => each.dataset.node)")
    # A PDF lists the bars' labels after the rest of their sheet, where they would run into a node's number.
    page.add_style_tag(content=".plot, .bar { visibility: hidden }")
    text, smallest = printed(page)
    assert smallest >= 8
    assert re.findall(r"#(\d+)", text) == nodes
    assert "Unfold" not in text


def test_a_small_run_prints_the_whole_solution(visit, watermelon):
    page = visit(watermelon)
    page.click("[data-do=foldAll]")
    text, smallest = printed(page)
    assert smallest >= 8
    assert len(re.findall(r"#\d+", text)) == 14
    with gaintree.open(watermelon.parent / "run") as run:
        gains = [f"{gain:.4f}" for (gain,) in run.sql("select gain from gains").fetchall()]
    assert text.count("Gain=") == len(gains)
    assert all(f"={gain}" in text for gain in gains)
    assert count(page) == 4


@pytest.mark.parametrize("report", ["penguins", "survey"])
def test_a_phone_shows_the_tree_legible_and_uncut_and_a_tapped_nodes_panel(visit, request, report):
    page = visit(request.getfixturevalue(report), **PHONE)
    for _ in ("at first", "after Fit"):
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        frame = page.locator("#viewport").bounding_box()
        assert all(is_inside(text, frame) and text["height"] >= 10 for text in boxes(page, "#viewport text"))
        page.evaluate("document.querySelector('[data-do=fit]').click()")
    for place in (1, -1):
        page.locator(".card .box").nth(place).tap(position={"x": 5, "y": 20})
        assert in_window(page.locator("#panel")) and in_window(selected(page))
        assert not overlap(selected(page).bounding_box(), page.locator("#panel").bounding_box())


def test_the_keyboards_node_stays_in_the_window_and_escape_closes_from_the_panel(visit, penguins):
    page = visit(penguins, viewport={"width": 1000, "height": 500})
    page.click("[data-do=unfoldAll]")
    page.locator(".card").first.focus()
    page.evaluate("scrollTo(0, 0)")
    for key in ("ArrowDown", "End", "Enter", "ArrowUp", "Home"):
        page.keyboard.press(key)
        assert in_window(selected(page))
        assert is_inside(selected(page).bounding_box(), page.locator("#viewport").bounding_box())
    page.locator("#panel .path").click()
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()
    expect(page.locator("[aria-selected=true]")).to_be_focused()


def test_opening_the_panel_leaves_the_node_under_the_pointer(visit, penguins):
    page = visit(penguins, viewport={"width": 1100, "height": 900})
    page.evaluate("document.querySelector('#tree').scrollIntoView()")
    frame = page.locator("#viewport").bounding_box()
    in_view = sorted((box for box in boxes(page, ".box") if is_inside(box, frame)), key=lambda box: box["x"])
    assert in_view[-1]["x"] > frame["width"] * 0.6
    for box in (in_view[1], in_view[-1]):
        page.mouse.dblclick(box["x"] + 20, box["y"] + 20)
        after = selected(page).bounding_box()
        assert (after["x"], after["y"]) == pytest.approx((box["x"], box["y"]), abs=2)
        assert not overlap(after, page.locator("#panel").bounding_box())
        page.keyboard.press("Escape")


def test_zoom_keeps_the_selected_node_and_blank_space_drags(visit, penguins):
    page = visit(penguins, f"#node={deepest_leaf(penguins)}")
    for _ in range(5):
        page.click("[data-do=zoomIn]")
        assert is_inside(selected(page).bounding_box(), page.locator("#viewport").bounding_box())

    # Below a tree that is wider than the frame, but not as tall.
    page = visit(penguins, "#node=0")
    page.click("[data-do=foldAll]")
    for _ in range(4):
        page.click("[data-do=zoomIn]")
    frame, before = (page.locator(each).bounding_box() for each in ("#viewport", "#viewport svg"))
    page.mouse.move(300, frame["y"] + frame["height"] - 30)
    assert frame["height"] - 30 > before["height"]
    page.mouse.down()
    page.mouse.move(260, frame["y"] + frame["height"] - 30, steps=2)
    assert page.locator("#viewport svg").bounding_box()["x"] == pytest.approx(before["x"] - 40, abs=2)


def test_a_findings_sql_is_at_hand_and_runs_as_the_page_says(visit, survey, monkeypatch, capsys):
    page = visit(survey)
    expect(page.locator(".condition").first).to_have_css("color", "rgb(0, 102, 159)")  # that of a link
    page.locator("[data-do=toggleSql]").first.click()
    sql = page.locator(".finding-sql").first
    assert in_window(sql) and '"capital-gain"' in words(sql) and "weight" not in words(sql)
    with page.expect_download() as download:
        sql.get_by_text("Save", exact=True).click()
    monkeypatch.chdir(survey.parent / "run")
    download.value.save_as(survey.parent / "run" / download.value.suggested_filename)
    told = shlex.split(sql.locator("code").inner_text())
    commands.gaintree.main([*told[1:], "--format", "csv"], standalone_mode=False)
    rows = capsys.readouterr().out.splitlines()[1:]
    stated = page.locator("[data-name=rows]").first.inner_text().split()[0]
    assert len(rows) == int(stated)

    page.locator("[data-show]").first.click()
    assert "sum the column weight" in words(page.locator("#panel"))
    assert page.locator("#panel pre").bounding_box()["y"] < page.locator("#panel").bounding_box()["y"] + 300


def test_long_names_stay_apart_and_inside_their_cards(visit, survey):
    page = visit(survey)
    assert words(page.locator("h1")) == "What predicts Stay?"
    drawn = page.locator(".card > text").all_text_contents()
    assert sum("everything" in text for text in drawn) == sum("nothing" in text for text in drawn) > 0
    assert not any("??" in text for text in drawn)
    page.add_style_tag(content=".gaintree { font-family: 'DejaVu Sans' }")
    texts = boxes(page, ".card > text[font-weight]")
    assert all(map(is_inside, texts, boxes(page, ".box")))
    numbers = boxes(page, ".card > text[y='19']")
    assert len(numbers) == len(texts) and not any(map(overlap, texts, numbers))


def test_the_close_button_is_clear_of_all_that_scrolls(visit, watermelon):
    page = visit(watermelon)
    assert not overlap(page.locator(".close").bounding_box(), page.locator(".arithmetic").bounding_box())


def test_classes_that_are_left_out_can_be_found(visit, tmp_path):
    rows = [("ab"[number % 2], f"c{number % 11}") for number in range(22)]
    page = visit(written_page(write_csv(tmp_path / "t.csv", ["x", "y"], rows), tmp_path))
    assert "and 5 more classes, in the table node_labels" in panel(page)
    query = shlex.split(page.locator("#panel code", has_text="node_labels").inner_text())[-1]
    with gaintree.open(tmp_path / "run") as run:
        assert len(run.sql(query).fetchall()) == 11


def test_the_drop_downs_lead_a_case_to_its_answer(visit, watermelon):
    page = visit(watermelon)
    page.locator("#case select").first.select_option(label="清晰")
    assert words(page.locator("output")) == "到达结点 2，接下来看根蒂。"
    for name, value in (("根蒂", "稍蜷"), ("色泽", "乌黑"), ("触感", "软粘")):
        page.locator("#case label", has_text=name).locator("select").select_option(label=value)
    assert words(page.locator("output")) == "到达结点 13，判为 好瓜 = 否。"
    assert page.locator(".on-path").count() == 4
    assert panel(page).startswith("结点 13 纹理 = 清晰")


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
    path = written_page(write_csv(tmp_path / "t.csv", ["<u>'x'", "</title>{y}"], rows), tmp_path)
    page = visit(path, viewport=PHONE["viewport"], permissions=["clipboard-read", "clipboard-write"])
    assert "</title>{y}" in page.title()
    with gaintree.open(tmp_path / "run") as run:
        for value in values:
            card(page, value[:20].replace("\x1b", "\\x1b")).locator("text").first.click()
            assert "<u>'x' = " + value[:20].replace("\x1b", "\\x1b") in panel(page)
            assert page.locator("img, u").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            page.click("#panel [data-do=copySql]")
            page.get_by_text("Copied").wait_for()
            copied = page.evaluate("navigator.clipboard.readText()")
            assert [row[0] for row in run.sql(copied).fetchall()] == [value] * 4
