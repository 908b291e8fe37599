"""Measurements with their unit in each cell: 39.1 mm, 25岁."""

import re
from dataclasses import replace

from sqlglot import exp

from ..engines.duckdb import DuckDB
from ..templates import call
from .fields import Field
from .numbers import depends_on_mark
from .profile import count_distinct
from .shapes import Shapes, count_shapes

_WITH_UNIT = re.compile(r"\s*[-+]?[0-9][0-9.,]*\s*((?:[^\W\d_]|[°℃㎡])[^\s0-9]{0,7})\s*")
# Fewer whole numbers than this, as in 36 months and 60 months, read well as categories.
_FEWEST_MEASUREMENTS = 11


def without_unit(
    local: DuckDB, rows: exp.Expr, column: Field, shapes: Shapes, is_numeric: bool
) -> tuple[Field, Shapes] | None:
    """The column with the unit cut from its cells, if that leaves measurements."""
    if shapes.words is None:
        return None
    first, last = map(_WITH_UNIT.fullmatch, (shapes.words.least, shapes.words.greatest))
    if first is None or last is None or first[1] != last[1]:
        return None
    value = call("regexp_replace", column.value, rf"([0-9])[\s\xa0]*\Q{first[1]}\E\s*$", r"\1")
    bare = replace(column, value=value, reading={"unit": first[1]})
    [found] = count_shapes(local, rows, [bare])
    if not is_numeric:
        if found.words and found.words.n * 2 > found.total:
            return None
        if (
            not depends_on_mark(found.numbers)
            and count_distinct(local, rows, [bare])[0] < _FEWEST_MEASUREMENTS
        ):
            return None
    return bare, found
