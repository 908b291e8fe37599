"""What `explain` hands to the writer of a format, and how a table's columns share a printed page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from ...base.messages import Language
from ..blocks import Block, Document, as_lines
from ..lines import Line
from .diagram import Diagram
from .tex import typeset_width

# In characters: a line of the page, the gap between columns, and the widest column that is never wrapped.
PAGE, GAP, _NARROW = 100, 3, 11


class Explanation(NamedTuple):
    blocks: Sequence[Block]
    lang: Language
    diagram: Diagram | None = None  # it follows the blocks

    def lines(self) -> Iterator[Line]:
        """For a terminal, or as plain text."""
        return as_lines(Document([*self.blocks, *([self.diagram.table] if self.diagram else [])], self.lang))


class Width(NamedTuple):
    characters: int
    wraps: bool


def column_widths(header: Sequence[Line], rows: Sequence[Sequence[Line]]) -> list[Width]:
    """Where a table is wider than the page its headings wrap, and then its widest columns, to one width."""
    columns = [[*map(_width, column)] for column in zip(header, *rows, strict=True)]
    wanted = widths = [*map(max, columns)]
    room = PAGE - GAP * len(wanted)
    if sum(wanted) > room:
        widths = [max(min(heading, _NARROW), *cells, 0) for heading, *cells in columns]
    most = max(widths)
    while most > _NARROW and sum(min(each, most) for each in widths) > room:
        most -= 1
    return [Width(min(own, most), min(own, most) < whole) for own, whole in zip(widths, wanted, strict=True)]


def _width(cell: Line) -> int:
    return sum(typeset_width(span.text) if span.kind == "formula" else cell_len(span.text) for span in cell)


def group_starts(rows: Sequence[Sequence[Line]]) -> set[int]:
    """The rows that get a rule above them. A row with an empty first cell continues the one before."""
    starts = {place for place, row in enumerate(rows) if _width(row[0])}
    return starts - {0} if len(starts) < len(rows) else set()
