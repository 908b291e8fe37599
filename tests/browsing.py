"""What the tests in a browser share."""

import ctypes
import math

import pytest

import gaintree
from gaintree.report.page import report_html
from gaintree.report.picture import tree_svg

PHONE = {"viewport": {"width": 390, "height": 740}, "is_mobile": True, "has_touch": True}

# The least contrast, as WCAG measures it, of any text with the page's background.
_LEAST_CONTRAST = """([selector, ground]) => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((each) => ((each / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, each, place) => sum + each * [0.2126, 0.7152, 0.0722][place], 0.05);
  const colour = (element, name) => getComputedStyle(element)[element instanceof SVGElement ? "fill" : name];
  const back = light(colour(document.querySelector(ground), "backgroundColor"));
  const fronts = [...document.querySelectorAll(selector)].map((each) => light(colour(each, "color")));
  return Math.min(...fronts.map((front) => front / back));
}"""


def written_page(source, folder, **options):
    path = folder / "report.html"
    with gaintree.run(source, out=folder / "run", no_report=True, cv=0, **options) as run:
        path.write_text(report_html(run.file, run.file.lang), encoding="utf-8")
        (folder / "tree.svg").write_text(tree_svg(run.file, follows_theme=True), encoding="utf-8")
    return path


def expect_node(page, node):
    page.wait_for_selector(f"[aria-selected=true][data-node='{node}']")


def is_inside(inner, outer):
    return all(
        outer[start] - 1 <= inner[start] and inner[start] + inner[size] <= outer[start] + outer[size] + 1
        for start, size in (("x", "width"), ("y", "height"))
    )


def overlap(one, other):
    return all(
        one[start] < other[start] + other[size] and other[start] < one[start] + one[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


def in_window(locator):
    return is_inside(locator.bounding_box(), {"x": 0, "y": 0, **locator.page.viewport_size})


def boxes(page, selector):
    return page.eval_on_selector_all(
        selector, "all => all.map(each => each.getBoundingClientRect().toJSON())"
    )


def words(locator):
    return " ".join(locator.inner_text().split())


def is_light_on_dark(page, selector, ground="body"):
    return 4.5 <= page.evaluate(_LEAST_CONTRAST, [selector, ground]) < math.inf


def printed(page):
    """The PDF's text without spaces, which are only guessed, and its smallest letter's size in points."""
    pdfium = pytest.importorskip("pypdfium2", reason="pypdfium2 is not installed")
    texts, sizes = [], []
    for sheet in pdfium.PdfDocument(page.pdf(format="A4")):
        text, matrix = sheet.get_textpage(), pdfium.raw.FS_MATRIX()
        texts.append(text.get_text_range())
        for place in range(text.count_chars()):
            if chr(pdfium.raw.FPDFText_GetUnicode(text, place)).isalnum():
                pdfium.raw.FPDFText_GetMatrix(text, place, ctypes.byref(matrix))
                sizes.append(pdfium.raw.FPDFText_GetFontSize(text, place) * math.hypot(matrix.a, matrix.b))
    return "".join("".join(texts).split()), min(sizes)
