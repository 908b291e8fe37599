"""What an explanation is made of. Text, Markdown and LaTeX each draw these blocks, and know nothing else."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..terminal import lines
from ..terminal.lines import DIM, PLAIN, Cell, Line, Span, TableParts, line, width

TITLE, PART, STEP = 1, 2, 3


class Heading(NamedTuple):
    text: str
    remark: str | Span = ""
    level: int = STEP


class Paragraph(NamedTuple):
    content: Cell


class Code(NamedTuple):
    text: str


Block = Heading | Paragraph | Code | TableParts


def formula(text: str, style: str = PLAIN) -> Span:
    """Symbols and numbers, and none of the user's text."""
    return Span(text, style, "formula")


def note(text: str) -> Paragraph:
    return Paragraph(Span(text, DIM))


def as_lines(blocks: Iterable[Block]) -> Iterator[Line]:
    """For a terminal, or as plain text."""
    for place, block in enumerate(blocks):
        match block:
            case Heading(text, remark, level):
                gap, title = lines.heading(text, remark if isinstance(remark, str) else remark.text)
                if place:
                    yield from [gap] * (2 if level == PART else 1)
                yield title
                if place and level == PART:
                    yield line(Span("─" * width(title), DIM))
            case Paragraph(content) | Code(content):
                yield line("  ", content)
            case TableParts():
                yield from lines.table(*block)


def grid(table: TableParts) -> tuple[list[Line], list[list[Line]], str]:
    """The header, rows and alignment of a table, with every row filled up and no empty column."""
    rows = [[line(cell) for cell in row] for row in (table.header, *table.rows)]
    rows = [row + [line()] * (len(table.align) - len(row)) for row in rows]
    used = [
        column
        for column in range(len(table.align))
        if any(span.text.strip() for row in rows for span in row[column])
    ]
    header, *body = ([row[column] for column in used] for row in rows)
    return header, body, "".join(table.align[column] for column in used)
