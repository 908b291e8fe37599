"""The run as a whole, as records and sentences: what was read, what is in force, accuracy and findings."""

import json
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ..conditions import condition_words, join_words, path_to
from ..learn.impurity import ratio, x_log_x
from ..store.run_file import RunFile
from ..templates import read_sql
from ..text import Language, Phrase
from ..tree import NO_SPLIT, Flags, Floats, Tree
from .formulas import CRITERION_NAMES, PRUNING_NAMES, count, listing

# Up to here a report may hold the rows themselves, and its reader is taken to be checking them by hand.
SMALL_TABLE_ROWS = 100
_MOST_CLASSES = 6
_LEAST_LIFT, _FEWEST_POSITIVES = 1.1, 3
# A small table can prove little, so less is asked of its findings.
_CHANCE, _CHANCE_IN_A_SMALL_TABLE = 0.01, 0.5
_KINDS = {
    "categorical": Phrase("{} categorical", "{} 个离散"),
    "numeric": Phrase("{} numeric", "{} 个连续"),
    "date": Phrase("{} date", "{} 个日期"),
}
_MISSING_RULES = {
    "branch": Phrase("missing values take their own branch", "缺失值单独成一个分支"),
    "spread": Phrase("missing values are spread by weight", "缺失值按权重分到各分支"),
}
# The keys of the `run` table that say how the source was read, with the values too usual to mention.
_READING = {
    "table": (Phrase("table {}", "表 {}"), ()),
    "sheet": (Phrase("sheet {}", "工作表 {}"), ()),
    "encoding": (Phrase("encoding {}", "编码 {}"), ("utf-8", "utf-8-sig", "ascii")),
    "delimiter": (Phrase("delimiter {!r}", "分隔符 {!r}"), (",",)),
    "header": (Phrase("no header row", "无表头"), ("yes",)),
    "title_rows": (Phrase("rows skipped above the table: {}", "跳过表格上方的 {} 行"), ("0",)),
    "unlabelled_rows": (Phrase("rows left out for having no label: {}", "略去没有类别的 {} 行"), ("0",)),
}


class SetAside(NamedTuple):
    column: str
    reason: str


class Accuracy(NamedTuple):
    evaluated_on: str  # as in `metrics`
    words: str  # what it was measured on
    rows: int
    right: int
    accuracy: float
    baseline: float
    # Of the positive class.
    recall: float
    precision: float


class Finding(NamedTuple):
    """A node where the positive class is commoner than on average."""

    node: int
    conditions: tuple[str, ...]
    words: str
    prediction: str
    n: float
    share: float
    positive_rate: float
    lift: float
    positives: float


def is_small(run: RunFile) -> bool:
    return int(run.settings["rows"]) <= SMALL_TABLE_ROWS


def size_words(run: RunFile, lang: Language) -> str:
    """`17 rows, 6 attributes (4 categorical, 2 numeric)`"""
    rows, number = int(run.settings["rows"]), len(run.tree.attributes)
    kinds = Counter[str](attribute.kind for attribute in run.tree.attributes)
    parts = listing(
        [words.say(lang).format(kinds[kind]) for kind, words in _KINDS.items() if kinds[kind]], lang
    )
    size = Phrase(
        f"{plural(rows, 'row')}, {plural(number, 'attribute')}", f"{rows:,} 个样本，{number:,} 个属性"
    )
    return size.say(lang) + (Phrase(f" ({parts})", f"（{parts}）").say(lang) if len(kinds) > 1 else "")


def plural(number: float, noun: str, nouns: str = "") -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {nouns or noun + 's'}"


def reading_words(run: RunFile, lang: Language) -> list[str]:
    """The decisions about reading the source that are worth a mention."""
    return [
        words.say(lang).format(value)
        for key, (words, usual) in _READING.items()
        if (value := run.settings.get(key)) and value.lower() not in usual
    ]


def set_aside(run: RunFile, lang: Language) -> list[SetAside]:
    rows = run.records("select * from attributes where role = 'ignored' order by position")
    return [SetAside(row["attribute"], Phrase(row["reason"], row["reason_zh"]).say(lang)) for row in rows]


def set_aside_words(run: RunFile, lang: Language, most: int = 6) -> list[str]:
    """A line for each reason, with the columns that share it."""
    columns = defaultdict(list)
    for column, reason in set_aside(run, lang):
        columns[reason].append(column)
    lines = [
        Phrase("{} ({})", "{}（{}）").say(lang).format(listing(names, lang), reason)
        for reason, names in columns.items()
    ]
    if more := sum(map(len, list(columns.values())[most:])):
        rest = Phrase(
            f"… and {more:,} more, in the attributes table", f"… 另有 {more:,} 列，见 attributes 表"
        )
        return [*lines[:most], rest.say(lang)]
    return lines


def class_words(tree: Tree, node: int, lang: Language) -> str:
    """`No (5,174), Yes (1,869)`. Of many classes, the commonest."""
    classes = [(label, n) for label, n in zip(tree.labels, tree.counts[node].tolist(), strict=True) if n]
    if len(classes) > _MOST_CLASSES:
        classes.sort(key=lambda each: -each[1])
    form = Phrase("{} ({})", "{}（{} 个）").say(lang)
    return listing([form.format(label, count(n)) for label, n in classes], lang, _MOST_CLASSES)


def tree_words(tree: Tree, lang: Language) -> str:
    """`9 leaves (1 with no rows), depth 4; 13 before pruning`"""
    leaves, depth = int(tree.is_leaf.sum()), int(tree.depth[tree.is_leaf].max())
    en, zh = plural(leaves, "leaf", "leaves"), f"{leaves:,} 个叶结点"
    if empty := int((tree.n[tree.is_leaf] == 0).sum()):
        en, zh = f"{en} ({empty:,} with no rows)", f"{zh}（{empty:,} 个没有样本）"
    en, zh = f"{en}, depth {depth:,}", f"{zh}，深度 {depth:,}"
    if tree.cut.any():
        grown = int((tree.attribute == NO_SPLIT).sum())
        en, zh = f"{en}; {grown:,} leaves before pruning", f"{zh}；剪枝前有 {grown:,} 个叶结点"
    return Phrase(en, zh).say(lang)


def settings_words(run: RunFile, lang: Language) -> list[str]:
    """The method, and then each rule in force."""
    settings = run.settings
    is_textbook = settings["method"] == "auto" and is_small(run)
    method = {"id3": "ID3", "c45": "C4.5", "auto": "auto (ID3)" if is_textbook else "auto"}[
        settings["method"]
    ]
    phrases = [CRITERION_NAMES[settings["criterion"]], PRUNING_NAMES[settings["prune"]]]
    if any(attribute.has_missing for attribute in run.tree.attributes):
        phrases.append(_MISSING_RULES[settings["missing"]])
    words = [method, *(phrase.say(lang) for phrase in phrases)]
    for key in ("max_depth", "min_split", "min_gain"):
        if settings[key] is not None and (key, settings[key]) != ("min_split", "0"):
            words.append(f"--{key.replace('_', '-')} {settings[key]}")
    return words + [f"--prefer {name}" for name in json.loads(settings["prefer"])]


def accuracies(run: RunFile, lang: Language) -> list[Accuracy]:
    """The most trustworthy first: test rows, cross-validation, validation rows, training rows."""
    folds, is_judge = run.settings["cv"], run.settings["prune"] in ("pre", "post")
    names = {
        "test": Phrase("test rows", "测试集"),
        "cv": Phrase(f"{folds}-fold cross-validation", f"{folds} 折交叉验证"),
        "validation": Phrase("validation rows, which guided pruning", "验证集（用于剪枝）")
        if is_judge
        else Phrase("validation rows", "验证集"),
        "training": Phrase("training rows", "训练集"),
    }
    rows = run.records(read_sql("report/accuracy"), [run.settings["positive"]])
    found = {row["evaluated_on"]: row for row in rows}
    return [Accuracy(words=words.say(lang), **found[on]) for on, words in names.items() if on in found]


def positive_rate(run: RunFile) -> float:
    """The positive class's share of all rows, which a lift is a multiple of."""
    return float(run.tree.distribution(0)[run.tree.labels.index(run.settings["positive"])])


def findings(run: RunFile, lang: Language, most: int = 5) -> list[Finding]:
    """Nodes that share no rows, best first by Klösgen's measure ∛n × (rate − average).

    A split counts as well as a leaf, so that one large segment is not told as the pieces it was cut into.
    """
    tree, average = run.tree, positive_rate(run)
    positives = tree.counts[:, tree.labels.index(run.settings["positive"])]
    rate = ratio(positives, tree.n)
    chance = _CHANCE_IN_A_SMALL_TABLE if is_small(run) else _CHANCE
    notable = np.flatnonzero(_is_notable(tree, rate, average, chance) & (positives > _FEWEST_POSITIVES - 0.5))
    merit = np.cbrt(tree.n[notable]) * (rate[notable] - average)

    found: list[Finding] = []
    above_found: set[int] = set()
    for node in notable[np.argsort(-merit, kind="stable")].tolist():
        if len(found) == most:
            break
        lineage = [node]
        while lineage[-1]:
            lineage.append(int(tree.parent[lineage[-1]]))
        if node in above_found or any(each.node in lineage for each in found):
            continue
        above_found.update(lineage)
        conditions = tuple(condition_words(tree, step, lang) for step in path_to(tree, node))
        figures = tree.n[node], tree.n[node] / tree.n[0], rate[node], rate[node] / average, positives[node]
        found.append(
            Finding(node, conditions, join_words(conditions, lang), tree.label(node), *map(float, figures))
        )
    return found


def _is_notable(tree: Tree, rate: Floats, average: float, chance: float) -> Flags:
    """So far above the average that luck would take any of the nodes there with at most this `chance`."""
    if average == 1:
        return np.zeros(len(tree), bool)
    is_kept = ~tree.pruned & (tree.n > 0)
    # 2^−bits bounds the chance that as many random rows would reach the rate.
    bits = tree.n * (
        x_log_x(rate) - rate * np.log2(average) + x_log_x(1 - rate) - (1 - rate) * np.log2(1 - average)
    )
    return np.asarray(is_kept & (rate >= _LEAST_LIFT * average) & (bits >= np.log2(is_kept.sum() / chance)))
