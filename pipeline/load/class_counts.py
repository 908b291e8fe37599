"""--class-counts: a table with a column of counts for each class becomes one with a class and a count."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Self

from sqlglot import exp

from ..base.errors import InputError
from ..base.messages import _
from ..base.names import find_name, fold, match_column
from ..base.sql_builder import relation
from ..base.text import unused_name
from ..model.settings import TEXTBOOK_ROWS
from ..options import Options
from .cells.interpret import ColumnParser
from .fields import Field, OpenSource, Request, union_all
from .language import table_language
from .roles.amounts import check_counts
from .table import StoredColumn

_PAIRS_OF_CLASSES = [
    set(pair.split("/"))
    for pair in (
        "yes/no",
        "true/false",
        "positive/negative",
        "pos/neg",
        "+/-",
        "+/−",
        "是/否",
        "正/负",
        "正/反",
    )
]
_CLASS = re.compile(r"\bclass\b|类")
_LONGEST_CODE = 2
_WHOLE = re.compile(r"\s*\d+(\.0+)?\s*")


@dataclass(frozen=True)
class ClassCounts:
    """The columns that count each class, and the names of the two that take their place."""

    classes: Sequence[str]
    target: str
    count: str

    @classmethod
    def asked(cls, options: Options, names: Sequence[str]) -> Self:
        """--target and --count may name the two new columns."""
        classes = list(dict.fromkeys(match_column(each, names) for each in options.class_counts))
        others = [name for name in names if name not in classes]
        if len(classes) < 2 or not others:
            raise InputError(
                _("--class-counts names two columns or more, one for each class, but not all of them.")
            )
        new: list[str] = []
        target, count = ("类别", "计数") if table_language(names) == "zh" else ("class", "count")
        for option, given, usual in (("--target", options.target, target), ("--count", options.count, count)):
            if given is not None and find_name(str(given), [*names, *new]):
                raise InputError(
                    _(
                        "--class-counts makes the class and the count, so {option} can't be {name!q}.",
                        option=option,
                        name=str(given),
                    )
                )
            new.append(unused_name(usual, [*names, *new]) if given is None else str(given))
        return cls(classes, *new)

    def in_options(self, options: Options) -> Options:
        return replace(options, target=self.target, count=self.count)

    def stacked(self, rows: exp.Expr, kept: Sequence[exp.Expr], counts: Mapping[str, exp.Expr]) -> exp.Query:
        """The rows once for each class, with the `kept` cells, the class and its count."""
        return union_all(
            [
                exp.select(
                    *kept,
                    exp.cast(exp.convert(label), "text").as_(self.target, quoted=True),
                    exp.alias_(count, self.count, quoted=True),
                ).from_(relation(rows))
                for label, count in counts.items()
            ]
        )


def read_class_counts(opened: OpenSource, request: Request) -> Options:
    """Stack a training table's counts if --class-counts asks. Returns the options for the table then."""
    options = request.options
    if not options.class_counts:
        _refuse_evident_counts(opened, request)
        return options
    asked = ClassCounts.asked(options, opened.names)
    _stack(opened, asked, asked.classes, request)
    return asked.in_options(options)


def read_class_counts_like(opened: OpenSource, columns: Sequence[StoredColumn], request: Request) -> None:
    """A later file may have a column for each of training's classes, in place of the target and the count."""
    by_role = {column.role: column.attribute for column in columns}
    target, count = by_role["target"], by_role.get("count")
    if count is None or any(find_name(each.name, opened.names) for each in (target, count)):
        return
    found = [name for label in target.values if (name := find_name(label, opened.names))]
    if found and len(found) == len(target.values):
        _stack(opened, ClassCounts(target.values, target.name, count.name), found, request)


def _stack(opened: OpenSource, asked: ClassCounts, names: Sequence[str], request: Request) -> None:
    parser, counts = ColumnParser(opened, request), {}
    for label, name in zip(asked.classes, names, strict=True):
        check_counts(request.local, opened, typed := parser.as_numbers(opened.named(name)))
        counts[label] = exp.cast(typed.value, "bigint")
    stacked = asked.stacked(opened.rows, [exp.Star()], counts).subquery("stacked")
    target, count = (exp.column(name, quoted=True) for name in (asked.target, asked.count))
    opened.rows = request.local.keep("read", exp.select("*").from_(stacked).where(count > 0))
    opened.fields = [
        *(column for column in opened.fields if column.name not in names),
        Field(asked.count, "number", count, count),
        Field(asked.target, "text", target, target, declared="categorical"),
    ]


def _refuse_evident_counts(opened: OpenSource, request: Request) -> None:
    """Left alone, a small table's last column of counts would be taken for the classes themselves."""
    options = request.options
    if options.target is not None or options.count is not None:
        return
    tails = (
        opened.fields[start:] for start in range(max(len(opened.fields) - 10, 1), len(opened.fields) - 1)
    )
    if not (fields := next((tail for tail in tails if _name_classes([each.name for each in tail])), None)):
        return
    cells = exp.select(*(exp.cast(each.value, "text") for each in fields)).from_(relation(opened.rows))
    rows = request.local.rows("read", cells.limit(TEXTBOOK_ROWS + 1))
    texts = [cell or "" for row in rows for cell in row]
    # Columns of only 0 and 1 are more often one class in one-hot form.
    if len(rows) <= TEXTBOOK_ROWS and all(map(_WHOLE.fullmatch, texts)) and any(float(x) > 1 for x in texts):
        raise InputError(
            _(
                "The last columns seem to count the cases of each class. To read them so, add "
                "--class-counts {names!q}. Otherwise name the column to predict with --target.",
                names=",".join(each.name for each in fields),
            )
        )


def _shared_words(names: Sequence[Sequence[str]]) -> int:
    """How many words all the names start with."""
    return len([*takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))])


def _name_classes(names: Sequence[str]) -> bool:
    """Whether the names differ only by a pair such as yes and no, or by a code beside the word class."""
    words = [re.findall(r"[a-z0-9]+|[^\s_]", fold(name)) for name in names]
    start, end = _shared_words(words), _shared_words([each[::-1] for each in words])
    own = {"".join(each[start : len(each) - end]) for each in words}
    are_codes = len(own) == len(names) and all(0 < len(each) <= _LONGEST_CODE for each in own)
    return own in _PAIRS_OF_CLASSES or (are_codes and all(_CLASS.search(" ".join(each)) for each in words))
