"""What people see of `change` and `effect`: the sentences, the charts, the steps and the workbook."""

import json
import math
import random
import re
import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import openpyxl
import pytest
from browsing import PHONE, boxes, expect_node, printed, words
from support import records, write_csv

import gaintree
from gaintree.base.errors import InputError
from gaintree.report.comparison import compared
from gaintree.report.lines import as_text
from gaintree.report.node_steps import read_steps
from gaintree.report.summary import summary
from gaintree.report.worksheet import Worksheet
from gaintree.report.worksheet.formula import Figure

HOSTILE = '<b>=1+1 & "x" $_'


def outcomes(*cells):
    """Each cell is its values, its rows, and how many of those are `yes`."""
    return [[*values, "yes" if row < hits else "no"] for *values, rows, hits in cells for row in range(rows)]


def orders():
    """April loses one channel and gains another, and its baskets in the west are larger."""
    draw = random.Random(1)
    for month, own, level in (("March", "catalogue", 15), ("April", HOSTILE, -25)):
        for _ in range(900):
            channel, region = draw.choice([own, "search", "email"]), draw.choice(["north", "south", "west"])
            basket = (
                draw.gauss(500, 8) + level * (channel == own) + 12 * ((month, region) == ("April", "west"))
            )
            yield month, channel, region, draw.randint(1, 3), round(basket, 2)


SAFARI = outcomes(
    *(
        (month, browser, user, rows, rows * rate // 100 * ((month, browser) != ("May", "Safari")))
        for month in ("April", "May")
        for browser, rows in (("Chrome", 700), ("Safari", 300))
        for user, rate in (("guest", 20), ("member", 40))
    )
)
SIMPSON = outcomes(
    ("April", "desktop", 800, 400),
    ("April", "mobile", 200, 20),
    ("May", "desktop", 200, 104),
    ("May", "mobile", 800, 96),
)
SALES = [
    [quarter, department, product, amount]
    for department, product, *amounts in (
        ("fuel", "petrol", 900, 400),
        ("food", "turkey", 0, 200),
        ("food", "melon", 90, 10),
        *(("food", f"item {n}", 1000, 1100) for n in range(8)),
    )
    for quarter, amount in zip(("Q3", "Q4"), amounts, strict=True)
    if amount
]
CAMPAIGN = outcomes(
    ("control", "new", 500, 25),
    ("email", "new", 500, 100),
    ("control", "loyal", 500, 250),
    ("email", "loyal", 500, 200),
)
UNIFORM = outcomes(
    *(
        (arm, kind, 200, hits)
        for arm, hits in (("control", 40), ("email", 80))
        for kind in ("new", "loyal", "lapsed")
    )
)
CHOSEN = outcomes(
    ("control", "new", 800, 80),
    ("email", "new", 200, 20),
    ("control", "loyal", 200, 100),
    ("email", "loyal", 800, 400),
)
MONTHS, ARMS = {"period": "month", "from_": "April", "to": "May"}, {"treatment": "arm", "control": "control"}
OF_ARMS = ["arm", "customer", "bought"]
CASES = {
    "safari": (gaintree.change, ["month", "browser", "user", "converted"], SAFARI, MONTHS),
    "simpson": (gaintree.change, ["month", "device", "converted"], SIMPSON, MONTHS),
    "orders": (
        gaintree.change,
        ["month", "channel", "region", "size", "basket"],
        [*orders()],
        {"period": "month", "from_": "March", "to": "April", "weight": "size"},
    ),
    "sales": (
        gaintree.change,
        ["quarter", "department", "product", "sales"],
        SALES,
        {"period": "quarter", "from_": "Q3", "to": "Q4", "total": True, "max_leaves": 4},
    ),
    "campaign": (gaintree.effect, OF_ARMS, CAMPAIGN, ARMS),
    "uniform": (gaintree.effect, OF_ARMS, UNIFORM, ARMS),
    "by_hand": (gaintree.effect, OF_ARMS, UNIFORM, ARMS | {"first": "customer"}),
    "chosen": (gaintree.effect, OF_ARMS, CHOSEN, ARMS),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Makes each case's run when a test first asks for it."""
    folder, made = tmp_path_factory.mktemp("comparisons"), {}

    def run(name):
        if name not in made:
            function, header, rows, options = CASES[name]
            source = write_csv(folder / f"{name}.csv", header, rows)
            made[name] = function(source, out=folder / name, target=header[-1], lang="en", **options)
        return made[name]

    yield run
    for each in made.values():
        each.close()


def screen(run, lang="en"):
    return as_text(summary(run.file, lang))


def beside(run, name):
    return run.file.path.with_name(name)


def test_a_change_opens_with_the_segment_that_accounts_for_it_even_if_the_tree_splits_it(runs):
    first, *_others = screen(run := runs("safari")).splitlines()
    assert first == (
        "The rate of converted = yes fell 9.0 points, from 30.0% to 21.0%; browser = Safari accounts for 9.0."
    )
    assert re.search(r"browser = Safari and user = member +−6.0 +■+ +40.0% +0.0%", screen(run))
    assert re.search(r"\n  browser +Safari +−9.0 ", screen(run))
    assert "browser = Safari 贡献了 9.0" in screen(run, "zh")


def test_a_change_of_mix_is_told_from_a_change_of_rate(runs):
    said = screen(runs("simpson"))
    assert "fell 22.0 points, from 42.0% to 20.0%; a change of mix accounts for 24.0" in said
    assert "led by device = mobile, whose share went from 20.0% to 80.0%" in said
    assert "Within every segment it rose, so the fall comes from the mix alone." in said


def test_new_and_lost_segments_are_marked_and_their_names_stay_text(runs):
    said = screen(run := runs("orders"))
    assert f"New in April: channel = {HOSTILE}" in said
    assert "Lost since March: channel = catalogue" in said
    assert re.search(r"catalogue.* \(lost\)", said)
    assert HOSTILE[:6] not in beside(run, "report.html").read_text("utf-8") + run._repr_html_()
    assert HOSTILE in "".join(ElementTree.parse(beside(run, "tree.svg")).getroot().itertext())


def test_a_total_names_its_segments_briefly_and_gathers_the_rest(runs):
    chart = compared(runs("sales").file).chart
    assert [
        (str(each.name) if each.segment is None else each.name.say("en"), each.label) for each in chart.marks
    ] == [
        ("Q3", "8,990"),
        ("product = turkey", "+200"),
        ("department = fuel", "−500"),
        ("product = melon", "−80"),
        ("everything else", "+800"),
        ("Q4", "9,410"),
    ]
    assert chart.is_cut
    assert "rose 420, from 8,990 to 9,410, although department = fuel took off 500." in screen(runs("sales"))


def test_an_effect_gives_both_arms_and_the_interval_of_each_segment(runs):
    said = screen(run := runs("campaign"))
    assert "it is +15.0 points where customer = new, and −10.0 points where customer = loyal." in said
    (new,) = records(run, "from comparison where segment = 'customer = new'")
    interval = f"+{100 * new['difference_low']:.1f} to +{100 * new['difference_high']:.1f}"
    assert re.search(
        rf"customer = new +\+15.0 +│ +─+●─+ +{re.escape(interval)} +5.0% +20.0% +500 \+ 500", said
    )
    assert "That difference, +2.5 points, may be chance" in said


def test_an_effect_that_is_alike_everywhere_says_so_even_if_a_split_was_asked_for(runs):
    plainly = (
        "No difference between segments is shown. The effect of arm = email on bought = yes is +20.0 points"
    )
    assert screen(runs("uniform")).startswith(plainly)
    assert screen(runs("by_hand")).startswith(plainly)
    assert "The split on customer was set by hand" in screen(runs("by_hand"))


def test_a_tree_held_to_one_leaf_does_not_deny_that_segments_differ(runs, tmp_path):
    with runs("campaign").regrow(max_leaves=1, out=tmp_path / "one", no_report=True) as one:
        assert "+2.5 points overall. The tree was allowed no segments." in screen(one)
        assert "No difference" not in screen(one)


def test_every_report_says_first_that_the_arms_are_not_comparable(runs):
    run, warning = runs("chosen"), "The arms are not comparable: customer predicts who was treated."
    with pytest.warns(UserWarning, match=warning):
        run.export("rules")
    assert screen(run).startswith(warning)
    assert run.explain(0).startswith(warning)
    assert run.explain("all", short=True).splitlines()[1].startswith(warning)
    assert "The effect" not in screen(run)
    page = beside(run, "report.html").read_text("utf-8")
    assert page.index(warning) < page.index('class="answer"')
    assert next(ElementTree.parse(beside(run, "tree.svg")).iterfind(".//{*}text")).text.startswith(warning)
    assert openpyxl.load_workbook(beside(run, "workings.xlsx")).worksheets[0]["A3"].value.startswith(warning)


def evaluated(formula):
    if isinstance(formula, Figure):
        return formula.value
    terms = [*map(evaluated, formula.operands)]
    return {
        "sum": lambda *terms: sum(terms),
        "less": lambda a, b: a - b,
        "times": lambda a, b: a * b,
        "over": lambda a, b: a / b if b else 0,
        "square": lambda a: a * a,
        "root": math.sqrt,
    }[formula.name](*terms)


@pytest.mark.parametrize("name", ["orders", "safari", "by_hand", "campaign", "sales"])
def test_each_formula_on_show_gives_the_stored_figure(name, runs):
    run, checked = runs(name).file, 0
    for steps in read_steps(run, range(len(run.tree))).values():
        sheet = Worksheet(run, steps)
        cells = [figure for _symbol, figure in sheet.equations]
        for working in sheet.ranked:
            for section in sheet.procedure.sections:
                cells += map(working.get, section.per_attribute)
                cells += (subset.get(each) for subset in working.subsets for each in section.per_value)
        for figure in (each for each in cells if isinstance(each, Figure) and each.formula):
            assert evaluated(figure.formula) == pytest.approx(figure.value, rel=1e-6, abs=1e-9)
            checked += 1
    assert checked > 10


def test_explain_works_out_a_contribution_in_every_format(runs, tmp_path):
    (safari,) = records(
        run := runs("safari"), "select node from comparison where segment = 'browser = Safari'"
    )
    assert re.search(r"from_rate +0.3 × \(0 − 0.3\) = -0.09", run.explain(safari["node"]))
    for format in ("markdown", "latex"):
        assert r"\sqrt{\frac{0.2104}{300} + \frac{0}{300}}" in run.explain("all", format=format)
    run.explain("all", short=True, out=tmp_path / "short.docx")
    document = zipfile.ZipFile(tmp_path / "short.docx").read("word/document.xml").decode()
    assert document.count("<m:rad>") == document.count("<m:deg/>") > 0


def test_the_exports_and_ask_give_both_sides(runs):
    run = runs("campaign")
    assert "if customer = new then bought = yes: +15.0 points" in run.export("rules")
    assert "+15.0 points (5.0% → 20.0%)" in run.export("dot")
    assert "= +15.0 points (5.0% → 20.0%)" in str(run.ask({"customer": "new"}))
    tree = json.loads(run.export("json"))
    assert tree["sides"] == ["control", "email"]
    assert [tree["nodes"][0][key] for key in ("n_a", "value_a", "value_b")] == [1000, 0.275, 0.3]
    assert tree["nodes"][0]["difference_low"] < 0 < tree["nodes"][0]["difference_high"]


def test_what_has_no_meaning_for_a_comparison_says_so(runs, tmp_path):
    run = runs("campaign")
    for attempt in (
        lambda: run.check({"customer": 0.1}),
        lambda: run.worksheet(tmp_path / "blank.xlsx"),
        lambda: run.explain(0, log_base="e"),
    ):
        with pytest.raises(InputError, match="this run compares two sides"):
            attempt()


@pytest.fixture(scope="module")
def recalculated(runs, tmp_path_factory):
    """Each workbook's path, and that of LibreOffice's results. openpyxl drops the cached values."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice (soffice) is not installed")
    folder = tmp_path_factory.mktemp("recalculated")
    books = {name: beside(runs(name), "workings.xlsx") for name in ("orders", "sales", "by_hand")}
    for name, path in books.items():
        openpyxl.load_workbook(path).save(folder / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "results"]
    subprocess.run([*convert, *folder.glob("*.xlsx")], check=True, capture_output=True)
    return [(path, folder / "results" / f"{name}.xlsx") for name, path in books.items()]


def test_a_spreadsheet_calculates_what_the_workbook_holds(recalculated):
    for written, calculated in recalculated:
        cached, results = (openpyxl.load_workbook(each, data_only=True) for each in (written, calculated))
        formulas = [
            (sheet.title, cell.coordinate)
            for sheet in openpyxl.load_workbook(written)
            for row in sheet.iter_rows()
            for cell in row
            if cell.data_type == "f"
        ]
        assert {"Segments", "Node 0"} <= {title for title, _place in formulas}
        for title, place in formulas:
            ours, theirs = (book[title][place].value for book in (cached, results))
            expected = ours if not isinstance(ours, int | float) else pytest.approx(ours, rel=1e-6, abs=1e-9)
            assert theirs == expected, (written, title, place)
            assert theirs != "✗"


@pytest.mark.parametrize("settings", [{}, PHONE], ids=["desktop", "phone"])
def test_each_bar_of_the_waterfall_starts_where_the_last_ended(settings, runs, visit):
    page = visit(beside(runs("sales"), "report.html"), **settings)
    first, *steps, last = boxes(page, ".waterfall .bar i")
    at, sizes = first["right"], (200, -500, -80, 800)
    for step, size in zip(steps, sizes, strict=True):
        assert step["left" if size > 0 else "right"] == pytest.approx(at, abs=1)
        assert step["width"] == pytest.approx(steps[-1]["width"] * abs(size) / 800, abs=1)
        at = step["right" if size > 0 else "left"]
    assert last["right"] == pytest.approx(at, abs=1)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    (fuel,) = records(runs("sales"), "select node from comparison where is_leaf and contribution = -500")
    page.click(".waterfall a:has-text('fuel')")
    expect_node(page, fuel["node"])
    assert "d = 400 − 900 = -500" in words(page.locator("#panel"))


def test_a_dot_lies_on_its_side_of_no_difference_and_the_page_prints_legibly(runs, visit):
    page = visit(beside(runs("campaign"), "report.html"))
    (zero, *_others), (new, loyal, overall) = boxes(page, ".effects .bar u"), boxes(page, ".effects .bar s")
    assert loyal["right"] < overall["left"] < zero["left"] < overall["right"] < new["left"]
    text, smallest = printed(page)
    assert "+15.0" in text
    assert smallest >= 7.95
