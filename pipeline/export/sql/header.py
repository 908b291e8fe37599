"""The comment at the start of exported SQL, which says what the table must hold."""

from collections.abc import Sequence

from ...base.text import printable
from ...dialects.base import Dialect
from ...load.table import StoredColumn
from ...model.comparison import Comparison
from ...model.segment import Segment
from ...model.target import Target
from ...model.words import condition_words, join_words
from .cells import duration_words, source_name
from .raw import needs_text

_TYPES = {"float": "number", "other": "text"}


def tree_summary(target: Target, dialect: str) -> list[str]:
    if not isinstance(target, Comparison):
        return [f"gaintree: predicts {_quoted(target.name)}, in {dialect} SQL."]
    a, b = map(_quoted, target.side.values)
    outcome = _quoted(target.name) + (f" = {_quoted(label)}" if (label := target.positive_label) else "")
    figure = "total" if target.question == "total" else "rate" if target.is_rate else "mean"
    return [
        f"gaintree: gives each row its segment, in {dialect} SQL.",
        f"The {target.answer_name} is the segment's {figure} of {outcome} for {b}, less that for {a}.",
    ]


def segments_summary(target: str, findings: Sequence[Segment], dialect: str) -> list[str]:
    """Each finding in words, for a reviewer to compare with its line of the CASE."""
    lines = [f"gaintree: the findings for {_quoted(target)}, in {dialect} SQL."]
    if not findings:
        return [*lines, "The run has no findings, so every row gets NULL."]
    lines.append("A row gets the number of the first of these that it lies in, or else NULL:")
    for rank, finding in enumerate(findings, 1):
        attributes = finding.tree.attributes
        words = (condition_words(attributes[step.attribute], step, "en", None) for step in finding.path)
        lines.append(f"  {rank}: {_in_a_comment(join_words(words, 'en'))}")
    return lines


def header(summary: Sequence[str], asked: Sequence[StoredColumn], dialect: Dialect, raw: bool) -> str:
    def words(column: StoredColumn) -> str:
        if column.reading.duration:
            return duration_words(column, dialect)
        return _raw_words(column) if raw else _type_words(column)

    lines = [*summary, "The table needs these columns:" if asked else "The query reads no column."]
    lines += [f"  {_name(column, dialect)}: {words(column)}" for column in asked]
    if asked:
        lines.append("The CASE tests working columns, which hold those cells as gaintree predict reads them.")
    return "".join(f"-- {line}\n" for line in lines)


def _name(column: StoredColumn, dialect: Dialect) -> str:
    tidied = column.attribute.name
    name = source_name(column, dialect)
    return _quoted(name) if name == tidied else f"{_quoted(name)}, which the tree calls {_quoted(tidied)}"


def _quoted(name: str) -> str:
    return '"' + _in_a_comment(name).replace('"', '""') + '"'


def _in_a_comment(text: str) -> str:
    """Text that can't end the comment: it has no line end, and no `${x}` for Spark to substitute."""
    # In Spark, a backslash at the end of a line would continue the comment.
    return printable(text).replace("${", "$\\{") + " " * text.endswith("\\")


def _raw_words(column: StoredColumn) -> str:
    if column.attribute.storage in ("text", "other", "boolean"):
        return _type_words(column)
    return "text as in the training file" + ("" if needs_text(column) else f", or {_type_words(column)}")


def _type_words(column: StoredColumn) -> str:
    storage, reading = column.attribute.storage, column.reading
    if storage == "timestamp" and reading.zoned:
        return "timestamp with time zone"
    if reading.scale == "percent":
        return "number, with 50% as 0.5"
    if unit := reading.unit:
        return f"number, in {_quoted(unit)}"
    return _TYPES.get(storage, storage)
