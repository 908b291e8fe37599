"""`check` and `mark` name the slips that a student makes at random, and fault no right answer."""

import random

import pytest
from click.testing import CliRunner
from student import ENTROPY, LABELS, SLIPS, blank_cells, places_of, rounded, tallies, work
from support import DATA

import gaintree
from gaintree.cli.commands import gaintree as commands
from gaintree.report.worksheet.quantities import GINI
from gaintree.study.answers import read_answer
from gaintree.study.check import check_figure
from gaintree.study.form import Form
from gaintree.study.judge import judge, judge_typed, named_in
from gaintree.study.problem import Problem, Question
from gaintree.study.returned import Returned
from gaintree.study.slips import fitting_slips

TRIES = 24


@pytest.fixture(scope="module")
def desks(exercises):
    """Each exercise with its form, and its blank worksheet's cells."""
    runs = [gaintree.open(each.path) for each in exercises]
    return [
        (each, Form(Problem(run.file, 0), "en"), blank_cells(each.worksheet))
        for each, run in zip(exercises, runs, strict=True)
    ]


def judged(form, blank, cells):
    filled = [[*row] for row in (*blank, [""] * len(blank[0]))]
    for key, (row, column) in places_of(blank).items():
        filled[row][column] = cells.get(key, filled[row][column])
    return judge(form, Returned(None, filled, set()).entries(form))


def attempts(desks, slip, seed=0):
    """Those in which the slip shows in the attribute's gain."""
    chance = random.Random(f"{slip}{seed}")
    for _ in range(TRIES):
        exercise, form, blank = chance.choice(desks)
        name, places = (
            chance.choice(list(tallies(exercise))),
            chance.choice({"rounded_early": [3, 4], "miscount": [4]}.get(slip, [2, 3, 4])),
        )
        cells = work(exercise, slip, chance, name)
        if abs(round(cells[name, "Gain"], places) - work(exercise)[name, "Gain"]) > 10**-places:
            yield form, blank, cells, name, places


@pytest.mark.parametrize("slip", SLIPS)
def test_check_names_the_slip(slip, desks):
    named = []
    for form, _, cells, name, places in attempts(desks, slip):
        figure = check_figure(form.problem, name, f"{cells[name, 'Gain']:.{places}f}")
        kinds = {each.kind for each in figure.slips}
        # A miscount that leaves a value pure gives exactly what dropping that value's term does.
        named.append(
            slip in kinds or (slip == "miscount" and not kinds.isdisjoint(["dropped_term", "no_weights"]))
        )
        assert "miscount" not in kinds or (len(kinds) == 1 and places >= 4)
    assert len(named) > 10 and sum(named) >= 0.95 * len(named)


@pytest.mark.parametrize("slip", SLIPS)
def test_mark_names_the_slip_and_counts_it_once(slip, desks):
    named = []
    for form, blank, cells, _, places in attempts(desks, slip):
        marked = judged(form, blank, rounded(cells, places))
        wrong = [cell for cell in marked if cell.status == "wrong"]
        first = next(iter(wrong or [cell for cell in marked if cell.slips]), None)
        named.append(first is not None and slip in [each.kind for each in first.slips])
        # A wrong logarithm is wrong in every entropy.
        assert len(wrong) <= 1 or all("Ent(D" in cell.name.say("en") for cell in wrong), wrong
        assert not wrong or slip != "rounded_early"
    assert len(named) > 10 and sum(named) >= 0.95 * len(named)


@pytest.mark.parametrize("places", [2, 3, 4, 9])
def test_a_right_answer_is_never_faulted(places, desks):
    for exercise, form, blank in desks:
        cells = work(exercise)
        for name in tallies(exercise):
            assert check_figure(form.problem, name, f"{cells[name, 'Gain']:.{places}f}").is_right
        assert {(cell.status, *cell.slips) for cell in judged(form, blank, rounded(cells, places))} == {
            ("right",)
        }


@pytest.mark.parametrize("filler", [0, 1, 0.5])
def test_one_number_in_every_cell_earns_little(filler, desks):
    exercise, form, blank = desks[0]
    marked = judged(form, blank, dict.fromkeys(work(exercise), filler))
    assert sum(cell.status in ("right", "follows") for cell in marked) < len(marked) / 4


def test_a_neighbours_figures_are_not_carried(desks):
    (_, form, blank), (neighbour, *_) = desks[:2]
    assert sum(cell.status == "follows" for cell in judged(form, blank, work(neighbour))) <= 1


@pytest.mark.parametrize(
    ("node", "name", "given", "said"),
    [
        (0, "纹理", "0.381", "0.381 is right (0.3806)"),
        (0, "纹理", "０，３８", "is right"),
        (0, "D", 0.998, "is right (0.9975)"),
        (0, "色泽", "0.109", "rounded on the way"),  # as the book prints it
        (0, "纹理", "0.617", "This is the conditional entropy."),
        (0, "纹理", "0.380", "cut off"),
        (0, "纹理", "0.2990", "Under 纹理 = 清晰, one row of class 是 was counted as 否."),
        (0, "纹理", "0.77777", "No single known slip"),
        (2, "根蒂", "0.143", "at node 0, the parent"),
        (2, "根蒂", "0.691", "Ent(D) was taken from node 0"),
    ],
)
def test_the_books_figures(node, name, given, said, melons):
    assert said in str(melons.check({name: given}, node))


def test_a_gini_run_checks_the_gini_index(learn):
    run = learn(DATA / "watermelon.csv", criterion="gini")
    assert run.check({"纹理": 0.277}).is_right
    for given, slip in (("0.7229", "one_minus"), ("0.3806", "gain"), ("0.6657", "no_weights")):
        assert slip in [each.kind for each in run.check({"纹理": given}).figures[0].slips]


@pytest.mark.parametrize(
    ("answers", "node", "said"),
    [
        ({"纹里": 0.3}, 0, "There is no column"),
        ({"纹理": "nan"}, 0, "give a number"),
        ({"纹理": "1/0"}, 0, "give a number"),
        ({"编号": 0.3}, 0, "not among the attributes"),
        ({"纹理": 0.3}, 1, "nothing to work out"),
        ({"纹理": 0.3}, 99, "no node 99"),
    ],
)
def test_what_cannot_be_checked_is_refused(answers, node, said, melons):
    with pytest.raises(gaintree.InputError, match=said):
        melons.check(answers, node)


def test_a_numeric_target_is_refused_in_plain_words(learn, tmp_path):
    run = learn(DATA / "watermelon-3.0.csv", target="密度", numeric="密度", max_depth=1, lang="en")
    for attempt in (lambda: run.check({"纹理": 0.1}), lambda: gaintree.mark(run, tmp_path)):
        with pytest.raises(gaintree.InputError, match="only trees that predict a class"):
            attempt()


def test_the_command_exits_with_1_for_a_wrong_figure(melons):
    for figure, code in (("纹理=0.381", 0), ("纹理＝0.264", 1)):
        done = CliRunner().invoke(
            commands, ["check", str(melons.path), "触感=0.006", figure], standalone_mode=False
        )
        assert done.return_value == code and ("ln was used" in done.output) == bool(code)


@pytest.mark.parametrize(
    ("table", "options", "answer", "said"),
    [
        ("lihang-loan", {"method": "cart"}, {"信贷情况": 0.4741}, "好 against the rest"),
        ("lihang-loan", {}, {"年龄": 0.44}, "Gini index under --method cart"),
        ("watermelon-3.0", {"method": "cart"}, {"密度": 0.4392}, "the threshold 0.294"),
        ("watermelon-2.0a", {"missing": "spread"}, {"色泽": 0.306}, "multiplied by ρ"),
    ],
)
def test_a_books_figure_on_the_way_is_recognised(learn, table, options, answer, said):
    checked = learn(DATA / f"{table}.csv", lang="en", **options).check(answer)
    assert not checked.is_right and said in str(checked)


def test_the_fall_in_gini_at_another_threshold_is_recognised(learn):
    problem = Problem(learn(DATA / "watermelon-3.0.csv", criterion="gini").file, 0)
    working = problem.working("密度")
    # At 0.294 the Gini index falls from 0.4983 to 0.4392.
    slips = fitting_slips(problem, Question(GINI.fall, working), read_answer("0.0591"))
    assert "threshold" in [slip.kind for slip in slips]


def test_under_the_gain_ratio_a_slip_in_the_gain_is_named_too(learn):
    run = learn(DATA / "watermelon.csv", criterion="gain-ratio", lang="en")
    assert "ln was used" in str(run.check({"纹理": "0.2638"}))


def wrong_cells(desk, changed):
    exercise, form, blank = desk
    cells = rounded(work(exercise), 3)
    return [cell for cell in judged(form, blank, cells | changed(cells)) if cell.status != "right"]


def test_swapped_classes_are_one_slip(desks):
    def swapped(cells):
        other = dict(zip(LABELS, reversed(LABELS), strict=True))
        return {key: cells[*key[:2], other[key[-1]]] for key in cells if key[-1] in other}

    for desk in desks:
        wrong = wrong_cells(desk, swapped)
        assert {(cell.step, cell.slips[0].kind) for cell in wrong} == {("label_counts", "classes_swapped")}
        assert [cell.repeats for cell in wrong].count(False) == 1


@pytest.mark.parametrize("filler", [0, 1])
def test_a_filler_carries_nothing_and_is_no_slip_made_throughout(filler, desks):
    def filled(cells):
        return {key: filler for key in cells if key[-1] in (ENTROPY, "Conditional entropy")} | {
            key: 0 for key in cells if key[-1] == "Gain"
        }

    for desk in desks:
        wrong = wrong_cells(desk, filled)
        assert {cell.status for cell in wrong} == {"wrong"}
        assert not any(cell.repeats for cell in wrong if cell.given == "0")


def test_counts_and_the_choice_may_be_written_in_words(desks):
    def in_words(cells):
        choice = ("The attribute to split on",)
        counts = {key: f"{cell}个" for key, cell in cells.items() if isinstance(cell, int)}
        return counts | {choice: f"选{cells[choice]}。"}

    assert not wrong_cells(desks[0], in_words)
    names = ["wind", "wind speed", "触感"]
    phrases = ("Split on wind speed", "按触感划分", "window", "不选触感", "wind or 触感")
    assert [named_in(each, names) for each in phrases] == ["wind speed", "触感", None, None, None]


@pytest.mark.parametrize(
    ("name", "typed", "kind"),
    [
        ("纹理 = 模糊, Ent(Dᵛ)", "Err:502", "log_of_zero"),
        ("纹理 = 模糊, Ent(Dᵛ)", "1", "log_of_zero"),
        ("纹理 = 清晰, Ent(Dᵛ)", "#NUM!", "not_a_number"),  # it has no count of 0
        ("纹理 = 清晰, Ent(Dᵛ)", "0.282", "dropped_term"),
        ("纹理, Conditional entropy", "0.405", "dropped_term"),
    ],
)
def test_one_typed_cell_has_its_slip_named(name, typed, kind, melons):
    form = Form(Problem(melons.file, 0), "en")
    [question] = [each for each in form.questions if each.name.say("en") == name]
    [cell] = judge_typed(form, {question: typed}).values()
    assert cell.status == "wrong" and cell.slips[0].kind == kind
