"""The SQL that takes a categorical column's cells to its values and their codes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlglot import exp

from ..engines.base import Engine
from ..templates import call, relation
from ..text import Phrase
from .fields import Field, Sheet, is_known
from .names import quote, rows_text
from .profile import Profile
from .spellings import MISSING, strip

_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


def as_text(column: Field) -> exp.Expr:
    return column.value if column.storage == "text" else exp.cast(column.value, "text")


def trimmed(column: Field) -> exp.Expr:
    """The cell as a value, short of merging its spellings."""
    if not column.written:
        return as_text(column)
    text = call("trim", column.value)
    for missing in MISSING:
        text = call("nullif", text, missing)
    return text


def coding(
    column: Field, value_of: Mapping[str, str], values: Sequence[str]
) -> tuple[exp.Expr, dict[Any, int]]:
    """The cheapest cell to look up, and its codes. `value_of` covers all of the column's cells."""
    code_of = {value: code for code, value in enumerate(values, 1)}
    codes = {cell: code_of[value_of[cell]] for cell in sorted(value_of)}
    if column.code is not None:
        numbered = enumerate(column.dictionary, 1)
        return column.code, {number: codes[cell] for number, cell in numbered if cell in codes}
    if column.storage == "boolean":
        return exp.cast(column.value, "int"), {int(cell == "true"): code for cell, code in codes.items()}
    return as_text(column), codes


def decoded(engine: Engine, cell: exp.Expr, codes: Mapping[Any, int], values: Sequence[str]) -> exp.Expr:
    """The value that a cell's code stands for, or NULL."""
    texts = exp.cast(exp.convert(list(values)), exp.DataType.build("varchar[]", dialect="duckdb"), copy=False)
    return call("list_extract", texts, engine.translate(cell, codes, 0))


def spelling_notices(column: Field, profile: Profile) -> Iterator[Phrase]:
    """The spellings that were merged, and values that were not although they look like slips."""
    if not column.written:
        return
    name, values = quote(column.name), set(profile.values.values())
    merged = sorted({(strip(cell), value) for cell, value in profile.values.items() if strip(cell) != value})
    if merged:
        pairs = ", ".join(f"{quote(spelling)} → {quote(value)}" for spelling, value in merged[:3])
        pairs += ", …" if len(merged) > 3 else ""
        yield Phrase(
            f"In {name}, spellings of one value were merged: {pairs}. --keep-case keeps them apart.",
            f"{name} 列中同一取值的不同写法已合并：{pairs}。如需区分，请加 --keep-case。",
        )
    twins = {value: value.rstrip(".。").translate(_PLAIN_PUNCTUATION) for value in values}
    if slips := sorted(value for value, twin in twins.items() if twin != value and twin in values):
        slip, twin = quote(slips[0]), quote(twins[slips[0]])
        yield Phrase(
            f"In {name}, {slip} and {twin} differ only in punctuation, and count as two values.",
            f"{name} 列中 {slip} 与 {twin} 只有标点不同，仍按两个取值处理。",
        )


def keep_labelled(sheet: Sheet, target: Field, profile: Profile) -> None:
    """Leave out the rows that have no label."""
    unlabelled = profile.rows - profile.known
    sheet.facts["unlabelled_rows"] = str(unlabelled)
    if not unlabelled:
        return
    has_label = is_known(target.value)
    if blanks := sorted(cell for cell in profile.cells if cell not in profile.values):
        has_label = exp.not_(target.value.isin(*map(exp.convert, blanks)))
    sheet.rows = exp.select("*").from_(relation(sheet.rows)).where(has_label)
    name = quote(target.name)
    sheet.notices.append(
        Phrase(
            f"Left out {rows_text(unlabelled)} with no value of {name}.",
            f"有 {unlabelled:,} 行缺少 {name} 的取值，已略去。",
        )
    )
