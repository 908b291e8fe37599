"""Categories that look like numbers or dates: versions, network addresses and seasons."""

import re
from collections.abc import Callable, Sequence

from sqlglot import exp

from ...engines.duckdb import DuckDB
from ...sql_builder import relation
from ..fields import Field
from .shapes import Shapes
from .spellings import strip

_CELLS_TO_JUDGE = 1000
_OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_ADDRESS = re.compile(rf"({_OCTET}\.){{3}}{_OCTET}")
_SEASON = re.compile(r"[0-9]{4}-[0-9]{2}")
_VERSION = re.compile(r"[0-9]+(\.[12]?[0-9])?")
_VERSION_NAME = re.compile(r"(?i)version|release|版本")

Test = Callable[[str, Sequence[str]], bool]


def _are_seasons(name: str, cells: Sequence[str]) -> bool:
    """2009-10 and 2010-11 each end in the next year, and 2019-20 can be no month."""
    ends = [(int(cell[:4]), int(cell[5:])) for cell in cells]
    return all((year + 1) % 100 == end for year, end in ends) or any(end > 12 for _, end in ends)


def _are_versions(name: str, cells: Sequence[str]) -> bool:
    """As numbers, 3.1 and 3.10 would be one value."""
    return bool(_VERSION_NAME.search(name)) or any(c.endswith(".10") and c[:-1] in cells for c in cells)


def are_lookalikes(local: DuckDB, rows: exp.Expr, column: Field, shapes: Shapes) -> bool:
    """Whether a column's figures are all versions, all network addresses or all seasons."""
    sorts: list[tuple[re.Pattern[str], Test]] = [(_ADDRESS, lambda *_: True), (_SEASON, _are_seasons)]
    if "9.10" in shapes.numbers:
        sorts.append((_VERSION, _are_versions))
    # A few cells rule out nearly every column, at no cost.
    samples = [strip(cell) for cells in (shapes.numbers | shapes.dates).values() for cell in cells[1:]]
    for pattern, test in sorts:
        if samples and all(map(pattern.fullmatch, samples)):
            distinct = exp.select(column.value.as_("cell")).from_(relation(rows)).distinct()
            found = local.rows("profile", distinct.order_by("cell").limit(_CELLS_TO_JUDGE))
            cells = [strip(cell) for (cell,) in found if cell and re.search("[0-9]", cell)]
            return all(map(pattern.fullmatch, cells)) and test(column.name, cells)
    return False
