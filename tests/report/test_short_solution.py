"""The solution as a student hands it in, the Word file, and the printed workbook."""

import io
import re
import shutil
import subprocess
import zipfile
from itertools import pairwise

import docx
import openpyxl
import pypdfium2
import pytest
from support import DATA, c45_run_of_values, command, write_csv

import gaintree
from gaintree.report.explanation.diagram import diagram, layout
from gaintree.report.workbook import write_workbook

AWKWARD = [r"\input{x}", "$a_b$ & 5%", '*x* | `y` "z"', "<b>[1]</b>", "^^41~#", "--ρ"]
TRAINING, VALIDATION = (DATA / f"watermelon-2.0-{part}.csv" for part in ("train", "valid"))
PRE_PRUNED = {"validation": VALIDATION, "prune": "pre", "prefer": "脐部", "positive": "是"}


@pytest.fixture(scope="module")
def melons(tmp_path_factory):
    folder = tmp_path_factory.mktemp("melons")
    return gaintree.run(DATA / "watermelon.csv", out=folder / "run", no_report=True, lang="en")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """The marks of every format as values, and a number with a gap."""
    return c45_run_of_values(tmp_path_factory.mktemp("awkward") / "t.csv", AWKWARD)


def short(run, **options):
    return run.explain("all", short=True, **options)


def word_xml(content):
    return zipfile.ZipFile(io.BytesIO(content)).read("word/document.xml").decode()


def pages(path):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def test_it_works_one_attribute_in_full_and_tabulates_the_rest(melons):
    text = re.sub(" +", " ", short(melons))
    assert re.findall(r"^Node (\d+):", text, re.MULTILINE) == ["0", "2", "3", "5", "9"]
    assert "清晰 Ent(D²) = −(2/9 × log₂(2/9) + 7/9 × log₂(7/9)) = 0.7642" in text
    assert "Ent(D|a) = 3/17 × 0 + 9/17 × 0.7642 + 5/17 × 0.7219 = 0.6169" in text
    assert "色泽 乌黑 6 2 4 0.9183 0.8894 0.1081\n" in text and text.count("as an example") == 1
    assert "1 纹理 = 模糊 11, 12, 16 A leaf that predicts 否" in text and "└─ 触感 = 软粘" in text
    assert "gaintree" not in text and len(text) < len(re.sub(" +", " ", melons.explain("all"))) / 2
    assert "Gain = 0.6914 − 0.4276 = 0.2638" in short(melons, log_base="e")
    assert "Gain = 0.7642 − 0.3061 = 0.4581" in melons.explain(2, short=True)


@pytest.mark.parametrize(
    ("source", "options", "said"),
    [
        ("watermelon-3.0.csv", {"method": "c45"}, ["0.3515 0.3815", "0.1861 0.2624", "0.3806 / 1.4466"]),
        ("watermelon-2.0a.csv", {"missing": "spread"}, ["ρ = 15/17", "0.8824 × (0.9968 − 0.5168)"]),
        ("lihang-loan.csv", {"method": "cart"}, ["中年 老年, 青年 0.4800", "9/15 × 0.4444 + 6/15 × 0"]),
        ("weather.csv", {"criterion": "error"}, ["max(3, 2)"]),
        ("weather.csv", {"max_depth": 0}, ["|D| = 14", "A leaf that predicts yes"]),
        ("penguins.csv", {"target": "species", "cv": 0}, ["the best 3 of", " in all"]),
        ("watermelon-3.0.csv", {"target": "含糖率"}, ["ȳ = 3.618/17 = 0.2128", "Squared error 0.2268"]),
    ],
)
def test_every_method_and_kind_of_target(source, options, said, learn):
    run = learn(DATA / source, **{"max_depth": 1} | options)
    text = re.sub(" +", " ", short(run, lang="en"))
    assert [each for each in said if each not in text] == []
    assert "\\" not in word_xml(short(run, lang="zh", format="docx"))


def test_pre_pruning_stops_at_the_nodes_that_it_cuts(learn):
    text = short(learn(TRAINING, **PRE_PRUNED), lang="en")
    assert re.findall(r"^Node \d+: (.*)", text, re.MULTILINE) == ["all rows", "脐部 = 凹陷", "脐部 = 稍凹"]
    assert text.count("the node stays a leaf") == 2 and text.count("Its rows") == 1


def test_the_tree_is_drawn_in_each_format(melons):
    mermaid = short(melons, format="markdown").partition("```mermaid")[2]
    assert 'n0 -->|"模糊"| n1(["否"])' in mermaid and 'n2 -->|"稍蜷"| n4["色泽?"]' in mermaid
    latex = short(melons, format="latex")
    assert (mermaid.count("-->"), latex.count(r"\draw"), latex.count(r"\node[leaf")) == (13, 13, 9)
    assert len(docx.Document(io.BytesIO(short(melons, format="docx"))).inline_shapes) == 1


def test_a_tree_that_no_font_can_draw_is_listed_in_the_word_file(melons, monkeypatch):
    monkeypatch.setattr("resvg_py.svg_to_bytes", lambda *_, **__: b"the box for any character")
    file = docx.Document(io.BytesIO(short(melons, format="docx")))
    assert not file.inline_shapes and file.tables[-1].cell(2, 4).text == "纹理 = 模糊 → 否"


def test_a_wide_tree_stays_legible_and_its_boxes_apart(learn, melons, tmp_path):
    rows = [[f"the value number {n}", "ab"[n % 2]] for n in range(60) for _ in range(2)]
    wide = learn(write_csv(tmp_path / "t.csv", ["x", "y"], rows), method="id3", use="x", cv=0)
    for run in (wide, melons):
        drawn = layout(diagram(run.file, "en").boxes)
        ends = sorted((y, x - box.width / 2, x + box.width / 2) for box, (x, y), *_ in drawn.placed)
        assert drawn.scale >= 0.7 and all(a[0] < b[0] or a[2] < b[1] for a, b in pairwise(ends))
    assert diagram(wide.file, "en").boxes[-1].label == "53 smaller branches"


def test_users_text_stays_text(awkward):
    content = short(awkward, format="docx")
    cells = {
        cell.text for table in docx.Document(io.BytesIO(content)).tables for cell in table.column_cells(1)
    }
    assert set(AWKWARD) <= cells
    xml = word_xml(content)
    assert xml.count("<m:f>") > 10 and "<m:acc>" in xml and "<m:box>" not in xml
    labels = re.findall(r'\|"(.*)"\|', short(awkward, format="markdown"))
    assert not set("".join(labels)) & set('"<>|`$*&\\')
    assert {re.sub(r"#(\d+);", lambda code: chr(int(code[1])), each) for each in labels} == set(AWKWARD)
    assert r"\input" not in short(awkward, format="latex")


def test_a_word_file_goes_only_to_a_file_that_is_free(melons, tmp_path):
    def explain(*options):
        return command("explain", melons.path, "all", "--short", "--lang", "en", *options)

    out = tmp_path / "a.docx"
    assert "--out solution.docx" in explain("--format", "docx").stderr
    assert "ends in .docx" in explain("--format", "docx", "--out", tmp_path / "a.md").stderr
    assert "ends in .docx" in explain("--format", "markdown", "--out", out).stderr
    assert explain("--out", out).returncode == 0 and "<m:oMath" in word_xml(out.read_bytes())
    out.write_bytes(b"my own work")
    with pytest.raises(gaintree.InputError, match="edited since"):
        short(melons, out=out)
    assert out.read_bytes() == b"my own work"


def test_a_long_sheet_breaks_between_its_tables_or_attributes(learn, tmp_path):
    def printed(columns):
        rows = [[f"v{(n + column) % 3}" for column in range(columns)] + ["ab"[n % 3 % 2]] for n in range(9)]
        source = write_csv(tmp_path / f"{columns}.csv", [f"x{n}" for n in range(columns + 1)], rows)
        write_workbook(learn(source, max_depth=1).file, tmp_path / "w.xlsx", "en")
        sheet = openpyxl.load_workbook(tmp_path / "w.xlsx")["Node 0"]
        return [sheet.cell(each.id + 1, 1).value[:6] for each in sheet.row_breaks.brk], sheet.print_title_rows

    assert printed(9) == ([], None)
    assert printed(15) == (["Step 5"], None)
    assert printed(20) == (["x14"], "$4:$5")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_pages_in_libreoffice(melons, learn, tmp_path):
    short(melons, lang="zh", out=tmp_path / "melons.docx")
    numbers = learn(DATA / "watermelon-2.0a.csv", missing="spread", criterion="gini", max_depth=1)
    numbers.explain("all", out=tmp_path / "whole.docx")
    write_workbook(melons.file, tmp_path / "book.xlsx", "en")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    line = ["soffice", profile, "--headless", "--convert-to", "pdf", "melons.docx", "whole.docx", "book.xlsx"]
    subprocess.run(line, cwd=tmp_path, capture_output=True, check=True)
    solution, whole = pages(tmp_path / "melons.pdf"), pages(tmp_path / "whole.pdf")
    # LibreOffice draws ¿ where it can't parse an equation.
    assert len(solution) <= 5 and "log" in solution[0] and "¿" not in "".join(solution + whole)
    nodes = pages(tmp_path / "book.pdf")[2:]
    assert len(nodes) == 5 and all("Step 1." in page and "Split on" in page for page in nodes)


@pytest.mark.skipif(not shutil.which("xelatex"), reason="XeLaTeX is not installed")
def test_the_pages_in_xelatex(melons, awkward, tmp_path):
    for run in (awkward, melons):
        short(run, lang="zh", out=tmp_path / "a.tex")
        done = subprocess.run(
            ["xelatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True, input=b""
        )
        log = (tmp_path / "a.log").read_text("utf-8", errors="replace")
        assert done.returncode == 0 and "Missing character" not in log and "Overfull" not in log, log[-2000:]
    assert len(pages(tmp_path / "a.pdf")) <= 5
