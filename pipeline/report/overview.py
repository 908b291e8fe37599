"""The run as a whole, as records and sentences: what was read, what is in force, accuracy and findings."""

import json
from collections import Counter, defaultdict
from typing import NamedTuple

from ..conditions import condition_words, join_words, path_to
from ..learn.rules import TEXTBOOK_ROWS
from ..store.run_file import RunFile
from ..templates import read_sql
from ..text import Language, Phrase, count
from ..tree import NO_SPLIT, Tree
from .formulas import CRITERION_NAMES, PRUNING_NAMES, listing

_MOST_CLASSES = 6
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
    """Whether the reader is taken to be checking the run by hand."""
    return int(run.settings["rows"]) <= TEXTBOOK_ROWS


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
    found = []
    for row in run.records("select * exclude (rank, segment) from findings order by rank limit ?", [most]):
        conditions = tuple(condition_words(run.tree, step, lang) for step in path_to(run.tree, row["node"]))
        found.append(Finding(conditions=conditions, words=join_words(conditions, lang), **row))
    return found
