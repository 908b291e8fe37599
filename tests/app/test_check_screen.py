"""The Check screen: a student's whole job in a browser, and what it keeps."""

import re

import pytest
from browsing import PHONE, in_window, is_light_on_dark, words
from serving import served
from support import DATA

from gaintree.study.attempt import Attempt, remark, rows_at
from gaintree.study.form import CHOICE, Form
from gaintree.study.problem import Problem

MELONS = (DATA / "watermelon.csv").read_text(encoding="utf-8-sig").replace(",", "\t")


def expect(locator):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect(locator)


def paste_and_try(page, table=MELONS):
    page.fill("#text", table)
    page.click("#ways [name=then][value=check]")
    page.wait_for_selector("#check")


def type_down(page, first, *figures, key="Enter"):
    first.focus()
    for figure in figures:
        page.keyboard.insert_text(figure)
        page.keyboard.press(key)


def test_a_student_tries_first_learns_each_slip_and_goes_on_to_the_next_node(open_app):
    page = open_app(locale="zh-CN")
    paste_and_try(page)
    assert not re.search(r"0\.381|0\.3806|0\.9975", page.content())
    assert "纹理 = 清晰" not in page.inner_text("main")
    assert page.locator("#rows tbody tr").count() == 17

    gains, signs = page.locator(".decides input"), page.locator(".decides .mark")
    type_down(page, gains.first, "0.109", "0.099", "0.141", "0.617", "0.289", "0.006")
    expect(signs).to_have_text(["✓", "✗", "✓", "✗", "✓", "✓"])
    assert "ln" in words(page.locator("#remarks-2"))
    assert "条件熵" in words(page.locator("#remarks-4"))
    assert "0.3806" not in page.content()

    # One miscounted row is one error, and the book's 0.109 stays right.
    colour = page.locator("[data-attribute=色泽] td")
    figures = ("6", "2", "4", "0.918", "6/17", "5", "3", "2", "0.971", "5/17")
    type_down(page, colour.locator("input").first, *figures, key="Tab")
    expect(colour.locator(".mark:has(span)")).to_have_text([*"✓✓✓✓✓✓✗", "(✓)", "(✓)", "✓"])
    expect(signs.first).to_have_text("✓")

    page.locator("[name=show-4]").press("Space")
    expect(page.locator("#worked-4")).to_contain_text("0.9975 − 0.6169 = 0.3806")
    gains.nth(3).fill("0.381")
    page.select_option("#choice", label="纹理")
    expect(page.locator("#choice-mark")).to_have_text("✓")

    page.locator("#onward a").first.click()
    expect(page.locator(".source")).to_contain_text("纹理 = 清晰")
    assert page.locator("#rows tbody tr").count() == 9
    type_down(page, gains.first, "0.043")
    expect(signs.first).to_have_text("✓")

    page.go_back()
    expect(signs).to_have_text(["✓", "✗", "✓", "✓", "✓", "✓"])
    page.click("#language button")
    expect(page.locator("#remarks-2")).to_contain_text("ln was used in place of log₂.")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("[name=clear]")
    expect(gains.first).to_have_value("")
    page.click("text=See the tree")
    page.wait_for_selector("[data-node='13']")


def test_figures_outlast_a_reload_a_second_tab_and_a_restart(open_app, tmp_path):
    with served(tmp_path) as server:
        page = open_app(server)
        paste_and_try(page)
        other, gains = page.context.new_page(), page.locator(".decides input")
        other.goto(page.url)
        gains.first.fill("0.108")
        page.reload()
        expect(page.locator(".decides .mark").first).to_have_text("✓")
        type_down(other, other.locator(".decides input").nth(1), "0.143")
        expect(other.locator("#tally")).to_contain_text("Right 2")
    with served(tmp_path) as server:
        page = open_app(server)
        page.click("#earlier a")
        gains = page.locator(".decides input")
        assert [gains.nth(place).input_value() for place in range(3)] == ["0.108", "0.143", ""]


def test_in_a_dark_narrow_window_the_rows_stay_in_sight_and_cells_stay_text(open_app):
    page = open_app(color_scheme="dark", **PHONE)
    paste_and_try(page, MELONS.replace("触感", "<img src=x>").replace("硬滑", '<b id="x">'))
    gain = page.locator(".decides input").last
    type_down(page, gain, '"><img src=x>')
    expect(page.locator("#remarks-6")).to_contain_text("<img src=x>, Gain: This is not a number.")
    page.check("[name=show-6]")
    page.wait_for_selector("#worked-6 table")
    gain.focus()
    assert all(in_window(page.locator(each)) for each in ("#rows", "th.counted", "th.target"))
    page.reload()
    assert gain.input_value() == '"><img src=x>'
    assert page.locator("main img, #x").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    assert is_light_on_dark(page, "#check :is(h2, th, input, .wrong i, .entry small)")


def test_only_short_figures_are_kept_and_only_under_a_key(app):
    answer = app.post("/start", {"example": "weather", "then": "check"})
    [saving] = set(re.findall(r'action="(/check/[^"]+)"', answer.text))
    page = app.post(saving, {"q0": "9" * 500, "../x": "1", "choice": "77"}).text
    assert f'value="{"9" * 60}"' in page
    [kept] = app.folder.glob("out/app/runs/weather*/typed/*")
    assert "../x" not in kept.read_text()
    assert app.post(f"/check/{answer.work}/..%5Cx", {"q0": "1"}).status == 404
    assert "up to 100 rows" in app.post("/start", {"example": "penguins", "then": "check"}).text


def gain_of(attempt, name, given):
    [part] = [each for each in attempt.parts[1:] if each.working.candidate.attribute.name == name]
    [slot] = [slot for column, slot in part.scores if column.section.decides]
    cell = attempt.marks({attempt.fields[slot]: given})[slot]
    return cell.status, remark(cell) and remark(cell).say("en")


def test_a_figure_is_tried_against_the_books_and_the_other_nodes(learn):
    with_gaps = Attempt(Form(Problem(learn(DATA / "watermelon-2.0a.csv").file, 0), "en"))
    status, said = gain_of(with_gaps, "色泽", "0.252")
    assert (status, "--missing spread" in said) == ("right", True)
    run = learn(DATA / "watermelon.csv")
    whole = Attempt(Form(Problem(run.file, 0), "en"))
    status, said = gain_of(whole, "根蒂", "0.458")
    assert (status, "which is node 2" in said) == ("wrong", True)
    assert gain_of(whole, "纹理", "0.4") == ("wrong", "It is close, but give two decimals or more.")
    assert CHOICE in whole.fields
    assert CHOICE not in Attempt(Form(Problem(run.regrow(0, on="触感").file, 0), "en")).fields


def test_the_rows_of_a_node_have_their_shares_of_missing_values(learn):
    run = learn(DATA / "watermelon-2.0a.csv", missing="spread")
    rows = rows_at(run.file, 2).rows
    assert {row[0]: row[-1] for row in rows if row[-1] != "1"} == {"8": "0.467", "10": "0.467"}
    assert sum(float(row[-1]) for row in rows) == pytest.approx(run.tree.n[2], abs=0.001)
