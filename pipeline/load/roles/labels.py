"""Which rows have a label."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from ...engines.base import Engine
from ...templates import relation
from ...text import Phrase
from ..cells.categories import trimmed
from ..fields import Field, Sheet, batches, count_if, is_known
from ..names import quote, rows_text
from .profile import Profile


def without_blank_labels(profile: Profile) -> Profile:
    """An empty text is no label, in a typed source too."""
    blanks = {cell for cell, value in profile.values.items() if not value.strip()}
    return replace(
        profile,
        known=profile.known - sum(profile.cells[cell] for cell in blanks),
        distinct=(profile.distinct or 0) - len(blanks),
        values={cell: value for cell, value in profile.values.items() if cell not in blanks},
    )


def last_filled_column(engine: Engine, sheet: Sheet, fields: Sequence[Field], rows: int) -> str | None:
    """The last of the fields that has a value in most rows."""
    for batch in batches([column for column in reversed(fields) if column.storage]):
        counts = [count_if(is_known(trimmed(column))).as_(f"n{place}") for place, column in enumerate(batch)]
        [filled] = engine.rows("profile", exp.select(*counts).from_(relation(sheet.rows)))
        for column, count in zip(batch, filled, strict=True):
            if count * 2 > rows:
                return column.name
    return None


def keep_labelled(sheet: Sheet, target: Field, profile: Profile) -> Profile:
    """Leave out the rows that have no label, and from the profile a typed source's blank cells."""
    unlabelled = profile.rows - profile.known
    sheet.facts["unlabelled_rows"] = str(unlabelled)
    if not unlabelled:
        return profile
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
    return (
        profile
        if target.written
        else replace(profile, cells={cell: profile.cells[cell] for cell in profile.values})
    )
