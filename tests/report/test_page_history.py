"""What report.html remembers and forgets as its reader moves around the tree."""

import pytest
from browsing import expect_node, written_page
from support import DATA

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect


@pytest.fixture(scope="module")
def penguins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("penguins")
    return written_page(DATA / "penguins.csv", folder, target="sex", method="id3")


def go_to(page, node):
    page.fill("#go-to input", str(node))
    page.keyboard.press("Enter")
    expect_node(page, node)


def test_back_returns_to_the_chosen_node_after_enter_a_fold_or_the_best_leaves(visit, penguins):
    page = visit(penguins)
    page.click("[data-do=unfoldAll]")
    chosen = max(page.eval_on_selector_all(".card", "all => all.map(each => Number(each.dataset.node))"))
    go_to(page, chosen)
    for leave in (
        lambda: [page.keyboard.press(key) for key in ("ArrowUp", "ArrowUp", "Enter")],
        lambda: page.locator("[data-node='0'] .fold").dispatch_event("click"),
        lambda: page.click("[data-do=best]"),
    ):
        leave()
        left_for = page.get_attribute("[aria-selected=true]", "data-node")
        assert left_for != str(chosen) and page.url.endswith(f"#node={left_for}")
        page.go_back()
        expect_node(page, chosen)


def test_go_zooms_in_until_the_node_can_be_read(visit, penguins):
    page = visit(penguins)
    page.click("[data-do=unfoldAll]")
    page.click("[data-do=fit]")
    box = page.locator("[data-node='2'] .box")
    assert box.bounding_box()["height"] < 20
    go_to(page, 2)
    assert box.bounding_box()["height"] >= 44
    expect(box).to_be_in_viewport(ratio=1)


def test_a_cases_answer_shows_only_at_its_own_node_and_copied_resets(visit, tmp_path):
    page = visit(written_page(DATA / "weather.csv", tmp_path), permissions=["clipboard-write"])
    page.locator("#case select").first.select_option(label="overcast")
    answer, node = page.locator("output"), page.get_attribute("[aria-selected=true]", "data-node")
    expect(answer).to_be_visible()
    go_to(page, 0)
    expect(answer).to_be_hidden()
    go_to(page, node)
    expect(answer).to_be_visible()

    copy = page.locator("#panel [data-do=copySql]")
    copy.click()
    expect(copy).to_have_text("Copied")
    expect(copy).to_have_text("Copy")
