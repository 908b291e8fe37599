"""The whole solution in each format, one case's path, and what a reader with a book open is told."""

import re
import shutil
import subprocess
import zipfile

import pytest
from support import DATA, c45_run_of_values, write_csv

from gaintree.report.explanation.tex import tex_formula
from gaintree.report.surprises import surprises

AWKWARD = [r"\input{x}", "$a_b$ & 5%", "*x* | `y`", "<b>[1]</b>", "^^41~#", "--ρ"]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Chinese, marks of both formats, a number, a missing cell, and all the steps of C4.5."""
    return c45_run_of_values(tmp_path_factory.mktemp("awkward") / "t_1.csv", AWKWARD)


def test_all_has_the_table_every_node_and_the_tree(melons):
    text = melons.explain("all")
    assert re.findall(r"^Node (\d+)", text, re.MULTILINE) == [str(node) for node in range(14)]
    assert text.count("Step 5.") == 5 and text.index("17    青绿") < text.index("Node 0") < text.rindex(
        "└─ 触感 = 软粘"
    )


def test_another_base_changes_the_figures_and_not_the_choice(melons):
    text = re.sub(" +", " ", melons.explain(0, log_base="e"))
    assert "−(9/17 × ln(9/17) + 8/17 × ln(8/17)) = 0.6914" in text and "log₂" not in text
    assert "0.6914 − 0.4276 = 0.2638 ← chosen" in text
    assert "log₁₀(8/17)) = 0.3003" in melons.explain(0, log_base=10)


def test_a_formula_as_tex():
    assert tex_formula("−6/17 × log₂(|Dᵛ|/|D̃|)").replace(" ", "") == (
        r"-\frac{6}{17}\log_{2}\frac{\left\vertD^{v}\right\vert}{\left\vert\tilde{D}\right\vert}"
    )


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
def test_the_markdown_becomes_a_word_file_with_equations(awkward, tmp_path):
    line = ["pandoc", "--fail-if-warnings", "-o", tmp_path / "a.docx"]
    subprocess.run(line, input=awkward.explain("all", format="markdown"), encoding="utf-8", check=True)
    with zipfile.ZipFile(tmp_path / "a.docx") as file:
        document = file.read("word/document.xml").decode()
    assert document.count("<m:f>") > 30 and "\\frac" not in document
    text = re.sub("<[^>]*>", "", document).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    assert [value for value in AWKWARD if value not in text] == []


@pytest.mark.skipif(not shutil.which("xelatex"), reason="XeLaTeX is not installed")
def test_the_latex_compiles_with_chinese(awkward, tmp_path):
    (tmp_path / "a.tex").write_text(awkward.explain("all", format="latex"), "utf-8")
    done = subprocess.run(
        ["xelatex", "-halt-on-error", "-no-pdf", "a.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    log = (tmp_path / "a.log").read_text("utf-8", errors="replace")
    assert done.returncode == 0 and "Missing character" not in log, log[-2000:]


@pytest.mark.parametrize(
    ("case", "path", "prediction", "said"),
    [
        (
            {"纹理": "清晰", "根蒂": "稍蜷", "色泽": "乌黑", "触感": "软粘"},
            [0, 2, 5, 9, 13],
            "否",
            "probability 100.0%",
        ),
        ({"纹理": "清晰", "根蒂": "稍蜷", "色泽": "浅白"}, [0, 2, 5, 10], "是", "No training row"),
        ({"纹理": "清晰"}, [0, 2], "是", "Node 2 asks about '根蒂', which was not given"),
        ({"纹理": "清淅"}, [0], "否", "no branch for '清淅'"),
    ],
)
def test_one_cases_path(case, path, prediction, said, melons):
    answer = melons.ask(case)
    assert (answer.path, answer.prediction) == (path, prediction) and said in str(answer)


def test_a_case_with_numbers(learn):
    run = learn(DATA / "watermelon-3.0.csv")
    assert [run.ask({"纹理": "清晰", "密度": each}).prediction for each in (0.3815, "0.382")] == ["否", "是"]


def test_each_surprising_default_names_its_option(learn, melons, awkward):
    def told(run):
        return " ".join(each.say("en") for each in surprises(run.file))

    assert "--target" in told(melons) and "--m" not in told(melons)
    assert re.search(r"average gain \(1.0000 bits.*--criterion gain-ratio", told(awkward))
    large = told(learn(DATA / "penguins.csv", target="species", max_depth=1))
    assert "--method id3" in large and "--target" not in large
    assert "--missing spread" in told(learn(DATA / "watermelon-2.0a.csv", max_depth=0))


def test_a_value_one_character_from_a_common_one_gets_a_notice(learn, tmp_path):
    columns = {
        "changed": ("清晰", "模糊", "清淅"),
        "dropped": ("sunny", "rainy", "suny"),
        "added": ("sunny", "rainy", "rainny"),
        "codes": ("NY", "CA", "NV"),
        "numbered": ("room1", "room2", "room3"),
        "class": ("是", "否", "是"),
    }
    one, other, lone = zip(*columns.values(), strict=True)
    notices = learn(write_csv(tmp_path / "t.csv", columns, [one, other] * 4 + [lone]), lang="en").notices
    assert [re.findall("'(.*?)'", each) for each in notices] == [
        ["changed", "清淅", "清晰"],
        ["dropped", "suny", "sunny"],
        ["added", "rainny", "rainy"],
    ]


def test_the_books_own_rare_values_get_no_notice(learn):
    assert learn(DATA / "watermelon-2.0-train.csv", max_depth=0).notices == []


def test_li_hangs_loans(learn):
    """Example 5.2 of the book."""
    gains = {"年龄": 0.083, "有工作": 0.324, "有自己的房子": "0.420", "信贷情况": 0.363}
    assert learn(DATA / "lihang-loan.csv").check(gains).is_right
