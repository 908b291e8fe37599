"""The figures and trees of Zhou Zhihua's, Li Hang's and Quinlan's worked examples."""

import pytest
from support import DATA, metric, records, shape, shared

CLEAR_TEXTURE = (
    "根蒂",
    {
        "蜷缩": "是",
        "硬挺": "否",
        "稍蜷": ("色泽", {"青绿": "是", "浅白": "是*", "乌黑": ("触感", {"硬滑": "是", "软粘": "否"})}),
    },
)
BY_TOUCH = ("触感", {"硬滑": "否", "软粘": "是"})

# Attribute, value: good melons, bad melons, entropy, weight.
ROOT_TABLES = {
    ("色泽", "青绿"): (3, 3, 1, 0.352941176),
    ("色泽", "乌黑"): (4, 2, 0.918295834, 0.352941176),
    ("色泽", "浅白"): (1, 4, 0.721928095, 0.294117647),
    ("根蒂", "蜷缩"): (5, 3, 0.954434003, 0.470588235),
    ("根蒂", "稍蜷"): (3, 4, 0.985228136, 0.411764706),
    ("根蒂", "硬挺"): (0, 2, 0, 0.117647059),
    ("敲声", "沉闷"): (2, 3, 0.970950594, 0.294117647),
    ("敲声", "浊响"): (6, 4, 0.970950594, 0.588235294),
    ("敲声", "清脆"): (0, 2, 0, 0.117647059),
    ("纹理", "清晰"): (7, 2, 0.764204507, 0.529411765),
    ("纹理", "稍糊"): (1, 4, 0.721928095, 0.294117647),
    ("纹理", "模糊"): (0, 3, 0, 0.176470588),
    ("肚脐", "凹陷"): (5, 2, 0.863120569, 0.411764706),
    ("肚脐", "稍凹"): (3, 3, 1, 0.352941176),
    ("肚脐", "平坦"): (0, 4, 0, 0.235294118),
    ("触感", "硬滑"): (6, 6, 1, 0.705882353),
    ("触感", "软粘"): (2, 3, 0.970950594, 0.294117647),
}


def textbook(name):
    return shared(f"datasets/textbook/{name}.csv")


def column(run, figure, path="all rows"):
    """A column of `gains` at one node, in the order of the attributes."""
    query = f"select gains.{figure} from gains join nodes using (node) join attributes using (attribute)"
    return [row[0] for row in run.sql(f"{query} where path = '{path}' order by position").fetchall()]


def six_places(*figures):
    return pytest.approx(figures, abs=6e-7)


def test_the_watermelons_four_tables(learn):
    run = learn(DATA / "watermelon.csv")

    def at_root(table):
        return {row[1:-1]: row[-1] for row in run.sql(f"select * from ({table}) where node = 0").fetchall()}

    counts = at_root("select node, attribute, value, n from value_counts")
    labels, weights = at_root("from label_counts"), at_root("from weights")
    entropies = at_root("select node, attribute, value, entropy from entropies")
    assert counts.keys() == ROOT_TABLES.keys()
    for key, (good, bad, entropy, weight) in ROOT_TABLES.items():
        assert (counts[key], labels.get((*key, "是"), 0), labels.get((*key, "否"), 0)) == (
            good + bad,
            good,
            bad,
        )
        assert (entropies[key], weights[key]) == pytest.approx((entropy, weight), abs=1e-9)
    assert records(run, "from nodes")[0]["entropy"] == pytest.approx(0.997502546, abs=1e-9)


def test_the_watermelons_gains_and_figure_4_4(learn):
    run = learn(DATA / "watermelon.csv")
    assert column(run, "gain") == six_places(0.108125, 0.142675, 0.140781, 0.380592, 0.289159, 0.006046)
    assert column(run, "split_info") == six_places(1.579863, 1.402081, 1.332820, 1.446648, 1.548565, 0.873981)
    assert column(run, "gain_ratio") == six_places(0.068440, 0.101759, 0.105627, 0.263085, 0.186727, 0.006918)
    assert column(run, "gini") == six_places(0.427451, 0.422269, 0.423529, 0.277124, 0.344538, 0.494118)
    assert column(run, "gain", "纹理 = 清晰") == six_places(0.043068, 0.458106, 0.330856, 0.458106, 0.458106)
    assert column(run, "tied", "纹理 = 清晰") == [False, True, False, True, True]
    assert shape(run) == ("纹理", {"清晰": CLEAR_TEXTURE, "稍糊": BY_TOUCH, "模糊": "否"})


def test_prefer_settles_a_tie_and_the_reason_names_it(learn):
    run = learn(DATA / "watermelon.csv", prefer="触感")
    (node,) = records(run, "from nodes where path = '纹理 = 清晰'")
    assert node["split_attribute"] == "触感"
    assert node["reason"] == "highest gain; tied with 根蒂, 肚脐, and chosen by --prefer"


def slightly_sunken(black):
    colour = ("色泽", {"青绿": "是", "浅白": "是*", "乌黑": black})
    return ("根蒂", {"蜷缩": "否", "硬挺": "是*", "稍蜷": colour})


@pytest.mark.parametrize(
    ("prune", "right", "sunken", "slightly"),
    [
        (
            "none",
            3,
            ("色泽", {"青绿": "是", "乌黑": "是", "浅白": "否"}),
            slightly_sunken(("纹理", {"清晰": "否", "稍糊": "是", "模糊": "是*"})),
        ),
        ("pre", 5, "是", "是"),
        ("post", 5, "是", slightly_sunken("是")),
    ],
)
def test_figures_4_5_to_4_7(learn, prune, right, sunken, slightly):
    train, valid = textbook("watermelon-2.0-train"), textbook("watermelon-2.0-valid")
    run = learn(train, validation=valid, prune=prune, prefer="脐部", positive="是")
    assert shape(run) == ("脐部", {"凹陷": sunken, "稍凹": slightly, "平坦": "否"})
    assert metric(run, "validation") == pytest.approx(right / 7)
    assert [row["gain"] for row in records(run, "from gains where node = 0 and tied")] == six_places(
        0.275489, 0.275489
    )


def test_figure_4_8(learn):
    run = learn(textbook("watermelon-3.0"))
    assert column(run, "gain")[-2:] == six_places(0.262439, 0.349294)
    assert column(run, "threshold")[-2:] == [0.3815, 0.126]
    by_density = ("密度", {"<= 0.3815": "否", "> 0.3815": "是"})
    assert shape(run) == ("纹理", {"清晰": by_density, "稍糊": BY_TOUCH, "模糊": "否"})
    assert len(records(run, "from thresholds where node = 0 and attribute = '密度'")) == 16


def test_figure_4_9(learn):
    run = learn(textbook("watermelon-2.0a"), missing="spread")
    assert column(run, "gain") == six_places(0.251966, 0.171178, 0.144803, 0.423560, 0.288825, 0.005713)
    by_navel = ("脐部", {"凹陷": "否", "稍凹": "是", "平坦": "是*"})
    by_sound = ("敲声", {"浊响": by_navel, "沉闷": "否", "清脆": "否"})
    by_colour = ("色泽", {"青绿": "否", "乌黑": "是", "浅白": "否"})
    assert shape(run) == ("纹理", {"清晰": CLEAR_TEXTURE, "稍糊": by_sound, "模糊": by_colour})
    for node in records(run, "from nodes where depth = 1"):
        weights = run.sql(f"select weight from ({node['query']}) where 编号 in (8, 10)").fetchall()
        assert weights == [(pytest.approx({"清晰": 7, "稍糊": 5, "模糊": 3}[node["branch"]] / 15),)] * 2
    assert run.sql("select min(n) from rules").fetchall() == [(pytest.approx(0.2),)]


def test_li_hangs_loans(learn):
    run = learn(textbook("lihang-loan"))
    assert [records(run, "from nodes")[0]["entropy"]] == six_places(0.970951)
    assert column(run, "gain") == six_places(0.083007, 0.323650, 0.419973, 0.362990)
    assert shape(run) == ("有自己的房子", {"是": "是", "否": ("有工作", {"是": "是", "否": "否"})})


@pytest.mark.parametrize("method", ["id3", "c45"])
def test_quinlans_weather(learn, method):
    run = learn(DATA / "weather.csv", method=method)
    assert [records(run, "from nodes")[0]["entropy"]] == six_places(0.940286)
    assert column(run, "gain") == six_places(0.246750, 0.029223, 0.151836, 0.048127)
    sunny, rainy = ("humidity", {"high": "no", "normal": "yes"}), ("windy", {"FALSE": "yes", "TRUE": "no"})
    assert shape(run) == ("outlook", {"sunny": sunny, "overcast": "yes", "rainy": rainy})
