"""What `explain` hands to the writer of a format, and how a table's columns share a printed page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...base.messages import Language
from ..blocks import Block, Document, as_lines
from ..lines import Line
from ..picture.text import is_wide, text_width
from .diagram import Diagram
from .tex import typeset_width

# In points: a line of the page, the gap between columns, and the longest word that is never broken.
PAGE, GAP, _LONGEST_WORD = 482, 13, 80
TYPE_SIZE, _LEAST_SCALE = 10, 0.5
MOST_ROWS_KEPT_TOGETHER = 24


class Explanation(NamedTuple):
    blocks: Sequence[Block]
    lang: Language
    diagram: Diagram | None = None  # it follows the blocks

    def lines(self) -> Iterator[Line]:
        """For a terminal, or as plain text."""
        return as_lines(Document([*self.blocks, *([self.diagram.table] if self.diagram else [])], self.lang))


class Width(NamedTuple):
    points: int
    wraps: bool


def column_widths(header: Sequence[Line], rows: Sequence[Sequence[Line]]) -> list[Width]:
    """Where a table is wider than the page its headings wrap, and then its widest columns, to one width."""
    columns = list(zip(header, *rows, strict=True))
    headings = [*map(_width, header)]
    cells = [max(map(_width, column[1:]), default=0) for column in columns]
    least = [min(max(map(_widest_word, column)), _LONGEST_WORD) for column in columns]
    steps = range(PAGE, -1, -4)
    for most_heading, most_cell in (*((each, PAGE) for each in steps), *((0, each) for each in steps)):
        fitted = [
            max(min(heading, most_heading), min(cell, most_cell), word)
            for heading, cell, word in zip(headings, cells, least, strict=True)
        ]
        if sum(fitted) + GAP * len(columns) <= PAGE:
            break
    return [Width(own, own < max(whole)) for own, *whole in zip(fitted, headings, cells, strict=True)]


def fitted_scale(widths: Sequence[Width]) -> float:
    """How much the type must shrink in a table that is too wide even when it wraps."""
    return max(min(1, (PAGE - GAP * len(widths)) / sum(each.points for each in widths)), _LEAST_SCALE)


def printed_width(text: str) -> int:
    """In a serif font of 10 points, whose letters are about as wide as those of bold Arial at 9."""
    return text_width(text, 9) + sum(map(is_wide, text)) + 5 * text.count("←")


def _width(cell: Line) -> int:
    return sum((typeset_width if span.kind == "formula" else printed_width)(span.text) for span in cell)


def _widest_word(cell: Line) -> int:
    return max((_width([span._replace(text=word)]) for span in cell for word in span.text.split()), default=0)


def group_starts(rows: Sequence[Sequence[Line]]) -> set[int]:
    """The rows that get a rule above them. A row with an empty first cell continues the one before."""
    starts = {place for place, row in enumerate(rows) if _width(row[0])}
    return starts - {0} if len(starts) < len(rows) else set()
