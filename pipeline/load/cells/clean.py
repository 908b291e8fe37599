"""A text column as a user's own SQL sees it: trimmed, NULL where missing, with its spellings merged."""

from dataclasses import replace

from sqlglot import exp

from ...engines.base import Engine
from ..fields import Field
from ..roles.identifiers import unique_text_reason
from ..roles.notices import spelling_notices
from ..roles.profile import Profiler
from .categories import coding, decoded, trimmed
from .spellings import in_natural_order

# Exported SQL lists the values. Text with more is names or remarks, which are only trimmed.
_MOST_VALUES_TO_MERGE = 200


def clean_text(engine: Engine, rows: exp.Expr, column: Field, keep_case: bool) -> Field:
    if column.written:
        [profile] = Profiler(engine, rows, keep_case).categories([column])
        if (profile.distinct or 0) <= _MOST_VALUES_TO_MERGE and not unique_text_reason(profile):
            values = in_natural_order(set(profile.values.values()))
            spellings = {cell: profile.values.get(cell) for cell in sorted(profile.cells) if "\0" not in cell}
            variants = {cell: value for cell, value in spellings.items() if value != cell}
            return replace(
                column,
                value=decoded(engine, *coding(column, profile.values, values, profile.cells), values),
                merged_values=values,
                reading={**column.reading, "spellings": variants, "keep_case": keep_case},
            ).noting(*spelling_notices(column, profile))
    return replace(column, value=trimmed(column))
