"""The run as a whole, as records and sentences: what was read, what is in force, accuracy and findings."""

import json
from collections import Counter
from typing import NamedTuple

from ..conditions import condition_words, join_words, path_to
from ..store.run_file import RunFile
from ..templates import read_sql
from ..text import Language, Phrase
from .formulas import CRITERION_NAMES, PRUNING_NAMES, listing

# Up to here a report may hold the rows themselves, and its reader is taken to be checking them by hand.
SMALL_TABLE_ROWS = 100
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
    "no_header": (Phrase("no header row", "无表头"), ("false",)),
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
    """A leaf where the positive class is commoner than on average."""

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
    kinds = Counter(attribute.kind for attribute in run.tree.attributes)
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
    """Leaves, by how many more positive rows they hold than their size would lead one to expect."""
    found = []
    for row in run.records(read_sql("report/findings"), [most]):
        conditions = tuple(condition_words(run.tree, step, lang) for step in path_to(run.tree, row["node"]))
        found.append(Finding(conditions=conditions, words=join_words(conditions, lang), **row))
    return found
