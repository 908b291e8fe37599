import math
import re

import pytest
from support import DATA, write_csv

from gaintree import InputError

PYTHON_SIGNS = {"−": "-", "×": "*", "log₂": "log2", "²": "**2"}


def explained(run, node=0, lang="en"):
    return re.sub(" +", " ", run.explain(node, lang))


def test_the_root_of_the_watermelons_in_the_order_of_a_hand_calculation(learn):
    text = explained(learn(DATA / "watermelon.csv"), lang="zh")
    expected = (
        "−(9/17 × log₂(9/17) + 8/17 × log₂(8/17)) = 0.9975",
        "第 1 步",
        "3 + 9 + 5 = 17 ✓",
        "第 2 步",
        "清晰 2 7 2 + 7 = 9 ✓",
        "第 3 步",
        "清晰 −(2/9 × log₂(2/9) + 7/9 × log₂(7/9)) = 0.7642",
        "第 4 步",
        "清晰 9/17 = 0.5294",
        "条件熵",
        "纹理 3/17 × 0.0000 + 9/17 × 0.7642 + 5/17 × 0.7219 = 0.6169",
        "第 5 步",
        "纹理 0.9975 − 0.6169 = 0.3806 ← 选中",
        "按 纹理 划分：信息增益最大",
        "2 9 2 7 纹理 = 清晰",
        "SELECT * FROM data",
    )
    places = [text.index(each) for each in expected]
    assert places == sorted(places)


@pytest.mark.parametrize(
    "options",
    [{}, {"criterion": "gini"}, {"criterion": "gini", "missing": "spread"}, {"method": "c45"}],
    ids=str,
)
def test_every_printed_formula_gives_its_printed_result(options, learn):
    run = learn(DATA / "penguins.csv", target="species", max_depth=2, **options)
    checked = 0
    for node in range(len(run.tree)):
        text = run.explain(node, "en")
        assert "✗" not in text
        for terms, result in re.findall(
            r"(?:  |= )([−(\d](?:[−+×/()².\d]|log₂| (?! ))*) += (-?\d\.\d{4})", text
        ):
            for sign, python in PYTHON_SIGNS.items():
                terms = terms.replace(sign, python)
            assert eval(terms, {"log2": math.log2}) == pytest.approx(float(result), abs=2e-3), terms
            checked += 1
    assert checked > 40
    assert "第 5 步" in run.explain(0, "zh")


def test_a_tie_is_named(learn):
    assert "根蒂: highest gain; tied with 肚脐, 触感" in explained(learn(DATA / "watermelon.csv"), 2)


def test_leaves_say_why(learn):
    run = learn(DATA / "watermelon.csv")
    assert "A leaf that predicts 否 (pure" in explained(run, 1)
    assert "A leaf that predicts 是 (no rows" in explained(run, 10)
    assert "Step" not in explained(run, 1)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "y is taken because it is the parent's"),
        ({"positive": "n"}, "n is taken because it is the --positive"),
    ],
)
def test_a_tie_between_classes_says_how_it_was_settled(options, expected, learn, tmp_path):
    rows = [["a", "y"], ["a", "n"], ["b", "y"]]
    text = explained(learn(write_csv(tmp_path / "t.csv", ["x", "class"], rows), **options), 1)
    assert f"The classes n, y tie at 1 each. {expected}" in text


@pytest.mark.parametrize(("method", "is_tie"), [("c45", True), ("id3", False)])
def test_the_classes_that_tie_are_those_that_the_method_found_equal(method, is_tie, learn, tmp_path):
    rows = [["a", 1, "n"], ["a", 1.0000001, "y"], ["a", 0.5, "z"]]
    run = learn(
        write_csv(tmp_path / "t.csv", ["x", "w", "class"], rows), method=method, weight="w", use=["x"]
    )
    assert ("The classes n, y tie" in explained(run, 0)) == is_tie


@pytest.mark.parametrize("node", [-1, 14, 10**30])
def test_an_unknown_node_is_refused(node, learn):
    with pytest.raises(InputError, match="numbered 0 to 13"):
        learn(DATA / "watermelon.csv").explain(node, "en")


def test_gain_ratio_and_gini(learn):
    assert "纹理 0.3806 / 1.4466 = 0.2631 ←" in explained(
        learn(DATA / "watermelon.csv", criterion="gain-ratio")
    )
    assert "= 0.2771 ← chosen" in explained(learn(DATA / "watermelon.csv", criterion="gini"))


def test_every_threshold_of_a_small_node_is_listed(learn, tmp_path):
    source = write_csv(tmp_path / "t.csv", ["x", "class"], zip([0.5, 1.5, 3.5, 9.5], "aabb", strict=True))
    assert "\n 1 1 0.3113\n 2.5 2 1.0000 ←\n 6.5 3 0.3113\n" in explained(learn(source))
    text = explained(learn(source, method="c45"))
    assert "lowers it to a value in the data: 1.5" in text
    assert "(1.0000 − 0.0000) / 1.0000 = 1.0000" in text
    by_gini = explained(learn(source, criterion="gini"))
    assert "Gini index\n 1 1 0.3333\n 2.5 2 0.0000 ←\n 6.5 3 0.3333\n" in by_gini


def test_the_textbooks_missing_values(learn):
    text = explained(learn(DATA / "watermelon-2.0a.csv", missing="spread"))
    assert "色泽 ρ = 14/17 = 0.8235" in text
    assert "色泽 6/14 × 0.9183 + 4/14 × 0.0000 + 4/14 × 1.0000 = 0.6793" in text
    assert "色泽 0.8235 × (0.9852 − 0.6793) = 0.2520" in text


def test_pruning_counts_the_validation_rows_that_are_right(learn, tmp_path):
    train = write_csv(tmp_path / "t.csv", ["x", "class"], [["a", "y"], ["a", "y"], ["b", "n"]])
    valid = write_csv(tmp_path / "v.csv", ["x", "class"], [["a", "y"], ["b", "y"], ["b", "y"], ["b", "n"]])
    for rule, outcome in (("pre", "stays a leaf"), ("post", "is cut")):
        run = learn(train, validation=valid, prune=rule)
        assert "of the 4 validation rows that reach this node, a leaf gets 3 right (75.0%)" in explained(run)
        assert re.search(rf"the split 2 \(50.0%\).*{outcome}", explained(run))
        assert "pruning made node 0, above it, a leaf" in explained(run, 1)


def test_a_small_node_lists_its_rows_by_the_books_numbers(learn):
    assert "rows 1, 2, 3, 4, 5, 6, 8, 10, 15\n" in explained(learn(DATA / "watermelon.csv"), 2)
    assert "rows 1, 2, 3, 6, 7, 10, 14, 15, 16, 17\n" in explained(learn(DATA / "watermelon-2.0-train.csv"))
    assert "rows 3, 7, 12, 13\n" in explained(learn(DATA / "weather.csv"), 1)


@pytest.mark.parametrize(("rule", "as_split"), [("pre", "4, 5, 8, 11, 12"), ("post", None)])
def test_pruning_lists_the_validation_rows_that_are_right(rule, as_split, learn):
    """Section 4.3.1 of Zhou's book gives the rows of pre-pruning at the root."""
    options = {"validation": DATA / "watermelon-2.0-valid.csv", "prefer": "脐部", "positive": "是"}
    run = learn(DATA / "watermelon-2.0-train.csv", prune=rule, **options)
    assert f"a leaf gets right: 4, 5, 8. The split: {as_split or ''}" in explained(run)
    wrong = "count(*) - count_if(right_as_leaf), count(*) - count_if(right_as_split)"
    listed = run.sql(f"select node, {wrong} from pruning_rows group by node order by node").fetchall()
    assert (
        listed
        == run.sql("select node, as_leaf, as_split from pruning where judged_rows order by 1").fetchall()
    )


def test_thousands_of_values_do_not_flood_the_screen(learn, tmp_path):
    rows = [[f"v{value}", "ab"[value % 2]] for value in range(2000)] * 3
    text = explained(learn(write_csv(tmp_path / "t.csv", ["x", "class"], rows), method="id3", use="x"))
    assert "= 6,000 ✓" in text
    assert "select * from label_counts where node = 0" in text
    assert len(text) < 8000
