"""Whole jobs, done in a browser against the real server."""

import re
import subprocess
import sys
import time

import pytest
from browsing import PHONE, is_light_on_dark, words
from serving import served
from support import DATA

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect
expect.set_options(timeout=60_000)

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def card(page, node):
    return page.locator(f".card[data-node='{node}']")


def expect_run(page, size):
    """Waits until the findings, the accuracy and the panel have followed the cards."""
    expect(page.locator("#tree h2")).to_contain_text(size)
    page.wait_for_selector("body:not(.outdated) #panel h3", state="attached")


def expect_split(page, node, name):
    expect(card(page, node)).to_contain_text(f"{name}?")
    expect_run(page, "")


def test_one_paste_and_one_click_give_the_watermelons_tree(open_app):
    page = open_app(locale="zh-CN", permissions=["clipboard-read", "clipboard-write"])
    cells = (DATA / "watermelon.csv").read_text(encoding="utf-8").replace(",", "\t")
    page.evaluate("cells => navigator.clipboard.writeText(cells)", cells)
    page.keyboard.press("ControlOrMeta+V")
    page.click(".primary")
    expect_split(page, 0, "纹理")
    expect(page.locator(".gains .chosen")).to_contain_text("0.3806")
    assert page.get_attribute("html", "lang") == "zh-Hans"
    assert re.findall("[A-Za-z]{3,}", words(page.locator("#editing"))) == ["AUC"]
    page.click("#language button")
    expect(page.locator("h1")).to_have_text("What predicts 好瓜?")


def test_the_analysts_job(open_app, tmp_path):
    subprocess.run([sys.executable, DATA / "customers.py"], cwd=tmp_path, check=True)
    with served(tmp_path) as first:
        page = open_app(first)
        page.evaluate(DROP, ["customers.csv", (tmp_path / "customers.csv").read_text()])
        expect(page.locator("#columns .ignored")).to_contain_text("customerID")
        page.get_by_label("MonthlyCharges").select_option(label="Left out")
        expect(page.locator("#columns .ignored")).to_have_count(2)

        # A mistake gets the command's message, and is mended inside it.
        page.click("#more-options summary")
        page.get_by_label("Folds").fill("1")
        page.keyboard.press("Enter")
        page.locator("[role=alert]").get_by_role("button", name="Folds: 0").click()
        expect(page.locator("[role=alert]")).to_have_count(0)
        # The click that ends the typing must not lose it.
        page.get_by_label("Folds").fill("2")
        page.click("#grow")
        expect_split(page, 0, "tenure")
        expect(page.locator("#score")).to_contain_text("2-fold")
        expect(page.locator("#panel")).to_contain_text("The five steps for tenure")
        finding, score = words(page.locator("#findings")), words(page.locator("#score"))

        page.get_by_role("button", name="Split on TechSupport").click()
        expect_split(page, 0, "TechSupport")
        expect(page.locator("#flattered")).to_contain_text("flattered")
        assert words(page.locator("#findings")) != finding
        page.click("#undo")
        expect_split(page, 0, "tenure")
        assert (words(page.locator("#findings")), words(page.locator("#score"))) == (finding, score)

        page.locator("#slider").fill("4")
        expect_run(page, "4 leaves")
        assert words(page.locator("#score")) != score
        page.click("#prune")
        expect_run(page, "1 leaf")
        page.select_option("#on", "tenure")
        page.fill("#at", "12")
        page.click("#split")
        expect_run(page, "2 leaves")
        expect(card(page, 1)).to_contain_text("12")
        card(page, 1).get_by_text("#1").click()
        page.click("#split")
        expect_run(page, "3 leaves")

        # Back, a reload and a second tab all show the same work.
        address = page.url
        page.go_back()
        expect_run(page, "2 leaves")
        page.go_forward()
        expect_run(page, "3 leaves")
        page.reload()
        expect_run(page, "3 leaves")
        tab = page.context.new_page()
        tab.goto(address)
        expect_run(tab, "3 leaves")

    page.click("#prune")
    expect(page.locator("#notice")).to_contain_text("not running")
    with served(tmp_path, port=first.port) as second:
        tab.goto(second.address)
        expect(tab.locator("#earlier a")).to_contain_text("4 edits")
        page.click("#prune")
        expect_run(page, "2 leaves")

        page.click("#top >> text=Use")
        expect(page.locator("#commands pre")).to_contain_text("--on tenure --at 12")
        with page.expect_download() as download:
            page.click("text=report.html")
        assert "edited by hand" in download.value.path().read_text(encoding="utf-8")
        page.fill("#query", "select count(*) as leaves from rules")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".result td")).to_have_text("2")
        page.set_input_files("#evaluate", tmp_path / "next-month.csv")
        expect(page.frame_locator("iframe").locator("h1")).to_contain_text("next-month")
        page.click("text=Other rows")
        page.set_input_files("#predict", tmp_path / "next-month.csv")
        with page.expect_download() as download:
            page.click("text=Download predictions.csv")
        assert len(download.value.path().read_text(encoding="utf-8-sig").splitlines()) == 3001


def test_a_tree_is_edited_by_keyboard_alone(open_app):
    page = open_app()
    page.get_by_role("button", name="Weather").press("Enter")
    expect_run(page, "5 leaves")
    card(page, 0).press("End")
    page.keyboard.press("ArrowLeft")
    for key, size in (("Delete", "4 leaves"), ("s", "5 leaves"), ("Control+z", "4 leaves")):
        page.keyboard.press(key)
        expect_run(page, size)
    page.locator("#slider").press("ArrowLeft")
    expect_run(page, re.compile("[1-3] lea"))


def test_a_run_that_arrives_leaves_the_slider_in_the_users_hand(open_app):
    page = open_app()
    page.get_by_role("button", name="Penguins").click()
    expect_run(page, "")
    # One size is chosen, and the slider is then dragged on without being let go.
    page.locator("#slider").evaluate(
        """slider => {
          for (const [value, kind] of [[3, "change"], [2, "input"]]) {
            slider.value = value;
            slider.dispatchEvent(new Event(kind, { bubbles: true }));
          }
        }"""
    )
    expect_run(page, "3 leaves, ")
    assert page.input_value("#slider") == "2"


def test_an_option_whose_reading_was_cancelled_is_still_the_one_in_force(open_app):
    page = open_app()
    page.evaluate(DROP, ["days.csv", (DATA / "weather.csv").read_text()])
    page.click("#more-options summary")
    before = page.url
    page.fill("#field-query", "from days where (select sum(hash(range)) from range(1000000000000)) > 0")
    page.keyboard.press("Tab")
    page.click("[data-cancel]")
    expect(page.locator("#notice")).to_contain_text("Cancelled.")
    assert page.url != before
    assert page.get_attribute("#grow", "href").endswith(page.url[-16:])
    page.go_back()
    expect(page.locator("#field-query")).to_have_value("")
    assert page.url == before


def test_a_figure_that_is_saved_during_a_slow_reload_is_still_shown(open_app, app):
    page = open_app()
    page.check("[form=examples]")
    page.get_by_role("button", name="Loans").click()
    page.wait_for_selector("#figures")
    page.wait_for_load_state()
    page_before_typing = page.request.get(page.url)

    def answer_once_saved(route):
        for _try in range(600):
            if any(app.folder.glob("out/app/runs/lihang*/typed/*")):
                break
            time.sleep(0.1)
        route.fulfill(response=page_before_typing)

    page.route(page.url, answer_once_saved, times=1)
    page.locator(".decides input").first.fill("0.083")
    page.reload()
    assert page.locator(".decides input").first.input_value() == "0.083"


def test_every_screen_fits_a_phone_in_the_dark(open_app):
    page = open_app(**PHONE, color_scheme="dark")
    page.get_by_role("button", name="Penguins").click()
    for screen, text in (
        ("Tree", "#editing b"),
        ("Table", "#columns th"),
        ("Use", ".tiles b"),
        ("Start", "h2"),
    ):
        page.wait_for_selector("#top [aria-current]")
        page.click(f"#top a:text-is('{screen}')")
        page.wait_for_selector(text, state="attached")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"], screen
        assert is_light_on_dark(page, text), screen


def test_a_file_over_the_limit_is_refused_before_it_is_sent(open_app):
    page = open_app()
    page.evaluate("document.body.dataset.uploadLimit = 10")
    page.evaluate(DROP, ["large.csv", "a,b\n" * 10])
    expect(page.locator("#notice")).to_contain_text("up to 1 GB")
