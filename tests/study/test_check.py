"""`check` faults no right answer: however it is rounded, at whichever node, by whichever book's rules."""

import math
import random
from collections import Counter
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

import pytest
from support import DATA, command, records, write_csv

import gaintree
from gaintree.study.check import check_figure
from gaintree.study.form import CHOICE, Form
from gaintree.study.judge import judge_typed
from gaintree.study.phrases import find_node
from gaintree.study.problem import Problem

CASES = DATA.parent / "tests/cases"


@pytest.fixture(scope="module")
def weather(tmp_path_factory):
    return gaintree.run(DATA / "weather.csv", out=tmp_path_factory.mktemp("weather"), no_report=True)


@pytest.mark.parametrize(
    "typed",
    [
        "纹理=0.381，根蒂=0.143",
        "纹理=0.381,根蒂=0.143",
        "纹理=0.381、根蒂=0.143。",
        "纹理 ＝ 0,381； 根蒂：0。143",
        "纹理≈0.381 bits, 根蒂=14.3%",
        "Gain(D, 纹理)=0.381，g（D，根蒂）=0.143",
    ],
)
def test_figures_are_parted_by_any_punctuation(typed, melons):
    checked = melons.check(typed)
    assert checked.is_right and [each.given.value for each in checked.figures] == [0.381, 0.143]


def test_the_books_printed_figures_are_right(melons, weather):
    assert melons.check("D=0.998 色泽=0.109 根蒂=0.143 敲声=0.141 纹理=0.381 肚脐=0.289 触感=0.006").is_right
    checked = weather.check("outlook=0.246 humidity=0.151 windy=0.048 temperature=0.029")
    assert checked.is_right and "cut off" in str(checked)
    # Mitchell's figures for the sunny days.
    assert weather.check("humidity=.970 temperature=.570 windy=.019", "outlook=sunny").is_right


def test_figures_of_another_node_are_found_there(melons):
    checked = melons.check("色泽=0.043 根蒂=0.458")
    assert checked.is_right and checked.node == 2 and "These are right for 纹理 = 清晰." in str(checked)
    checked = melons.check("色泽=0.043 根蒂=0.458 敲声=0.229")
    assert checked.node == 2 and [each.kind for each in checked.figures[2].slips] == ["ln"]
    for typed, node in (("色泽=0.043", 0), ("纹理=0.381 色泽=0.043", None), ("触感=1", None)):
        checked = melons.check(typed, node)
        assert (checked.node, checked.is_right) == (0, False)
        assert "other_node" in [each.kind for each in checked.figures[-1].slips]


def test_the_command_takes_a_branch_for_the_node(melons):
    done = command("check", melons.path, "色泽=0.043，根蒂", "=", "0.458", "--node", "纹理=清晰")
    assert (done.returncode, done.stdout.count("✓")) == (0, 2)


def test_a_node_is_named_by_its_branches(melons, learn):
    assert {melons.check("D=0.918", each).node for each in ("根蒂=稍蜷", "纹理 = 清晰 且 根蒂 = 稍蜷")} == {5}
    for given, said in (
        ("纹理=光滑", r"No node .* 2 \(纹理 = 清晰\)"),
        ("触感=硬滑", "Several"),
        ("清晰", "--node is"),
    ):
        with pytest.raises(gaintree.InputError, match=said):
            melons.check("D=1", given)
    run = learn(CASES / "nine-instances.csv", first="a3")
    assert run.check("D=0.954", "a3>2").is_right and run.check("D=0.954", "a3=5").is_right


@pytest.mark.parametrize(
    ("table", "options", "typed", "convention"),
    [
        (DATA / "watermelon-2.0a.csv", {}, "色泽=0.252 纹理=0.424", "--missing spread"),
        (CASES / "melons-with-dashes.csv", {}, "色泽=0.252", "--missing spread"),
        (CASES / "loans-coded.csv", {}, "年龄=0.083", "--categorical 年龄"),
        (CASES / "loans-coded.csv", {}, "信贷情况=0.474 有工作=0.918", "--categorical 信贷情况"),
        (DATA / "watermelon.csv", {"method": "cart"}, "纹理=0.2771", "--splits multiway"),
        (
            DATA / "watermelon-3.0.csv",
            {"method": "c45"},
            "含糖率=0.400",
            "--method id3 --criterion gain-ratio",
        ),
    ],
)
def test_a_books_convention_is_right_with_its_option_named(table, options, typed, convention, learn):
    checked = learn(table, **options).check(typed)
    assert checked.is_right and checked.figures[0].convention.replace("'", "") == convention


def test_the_classification_error_is_worked_and_checked(learn):
    run = learn(CASES / "nine-instances.csv", criterion="error")
    errors = {each["attribute"]: each["error"] for each in records(run, "from gains where node = 0")}
    assert errors == pytest.approx({"a1": 2 / 9, "a2": 4 / 9, "a3": 3 / 9})
    assert "1 − max(4, 5)/9 = 0.4444" in run.explain()
    assert run.check("a1=2/9 a2=0.444 D=4/9 a3=1/9").is_right
    assert run.check("a1=7/9").figures[0].slips[0].kind == "one_minus"
    assert "threshold" in [each.kind for each in run.check("a3=0.4444").figures[0].slips]


def test_a_sheet_of_classification_errors_is_judged(learn):
    form = Form(Problem(learn(CASES / "nine-instances.csv", criterion="error").file, 0), "en")
    typed = {each: f"{each.figure.value:.3f}" for each in form.questions} | {CHOICE: "a1"}
    assert {cell.status for cell in judge_typed(form, typed).values()} == {"right"}
    flipped = {each: f"{1 - each.figure.value:.3f}" for each in form.questions if each.step == "entropies"}
    wrong = [cell for cell in judge_typed(form, flipped).values() if cell.status == "wrong"]
    assert {cell.slips[0].kind for cell in wrong} == {"one_minus"}
    assert [cell.repeats for cell in wrong].count(False) == 1


def by_hand(rows, column, criterion, chance):
    """An attribute's figure as a student with one habit of rounding works it, apart from gaintree."""
    places, kept = chance.choice([2, 3, 4]), chance.randrange(5)

    def written(number, stage=0, rounding=ROUND_HALF_UP):
        exact = Decimal(f"{number:.12f}")
        return float(exact.quantize(Decimal(10) ** -places, rounding)) if stage <= kept else number

    def impurity(labels):
        shares = [written(n / len(labels), 4) for n in Counter(labels).values()]
        if criterion == "gini":
            return written(1 - sum(written(p * p, 4) for p in shares), 1)
        return written(sum(written(-p * written(math.log2(p), 4), 4) for p in shares), 1)

    parts = [[row[-1] for row in rows if row[column] == value] for value in {row[column] for row in rows}]
    after = sum(written(written(len(each) / len(rows), 2) * impurity(each), 3) for each in parts)
    figure = after if criterion == "gini" else impurity([row[-1] for row in rows]) - after
    last = chance.choice([ROUND_HALF_UP, ROUND_DOWN]) if not kept else ROUND_HALF_UP
    return f"{written(figure, 0, last):.{places}f}"


@pytest.mark.parametrize("criterion", ["gain", "gini"])
@pytest.mark.parametrize("seed", range(4))
def test_right_answers_rounded_as_students_round_are_never_faulted(seed, criterion, learn, tmp_path):
    chance, names = random.Random(seed), ["a", "b", "c", "e"]
    rows = [
        [
            *(chance.choice("pqrs"[: 2 + column % 3]) for column in range(4)),
            chance.choice("xyz"[: 2 + seed % 2]),
        ]
        for _ in range(chance.choice([14, 16, 17, 24]))
    ]
    write_csv(tmp_path / "t.csv", [*names, "y"], rows)
    run = learn(tmp_path / "t.csv", criterion=criterion)
    first = names.index(run.tree.split_attribute(0).name)
    branch = max(
        sorted({row[first] for row in rows}),
        key=lambda value: len({row[-1] for row in rows if row[first] == value}),
    )
    below = [row for row in rows if row[first] == branch]
    for node, own in ((0, rows), (f"{names[first]}={branch}", below)):
        problem = Problem(run.file, find_node(run.tree, node))
        for column in [*range(4)] * 15:
            if own is rows or column != first:
                figure = check_figure(problem, names[column], by_hand(own, column, criterion, chance))
                assert figure.is_right, figure


def test_a_number_at_random_is_seldom_called_right_or_a_miscount(melons):
    chance, problem = random.Random(0), Problem(melons.file, 0)
    figures = [check_figure(problem, "色泽", f"{chance.uniform(0, 0.5):.3f}") for _ in range(40)]
    assert sum(each.is_right for each in figures) <= 2
    assert not any(slip.kind == "miscount" for each in figures for slip in each.slips)
