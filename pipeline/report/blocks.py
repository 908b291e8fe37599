"""What a report is made of: headings, paragraphs and tables, whose words are still messages.

A report builds its blocks once, without knowing the language. The renderers word and draw them: `as_lines`
below for a terminal, explanation/ for Markdown and LaTeX, and page/assets/parts.html for a page.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, Self

from ..base.messages import Language
from . import lines
from .lines import BOLD, DIM, PLAIN, Line, Span, line, width
from .wording import Words, joined, say

TITLE, PART, STEP = 1, 2, 3


class Text(NamedTuple):
    """Words with a style. A renderer turns them into a `Span`."""

    words: Words
    style: str = PLAIN
    kind: Literal["text", "formula", "guides"] = "text"


Cell = Words | Text | list[Text]


class Heading(NamedTuple):
    text: Words
    remark: Words | Text = ""
    level: int = STEP


class Paragraph(NamedTuple):
    content: Cell
    indent: int = 2  # in a terminal


class Code(NamedTuple):
    text: str


class Column(NamedTuple):
    heading: Words
    cells: Sequence[Cell]
    align: str = ">"


class Table(NamedTuple):
    rows: Sequence[Sequence[Cell]]  # a row may end early
    align: str  # `<` or `>` for each column
    header: Sequence[Words] = ()
    indent: int = 2  # in a terminal

    @classmethod
    def of(cls, columns: Iterable[Column]) -> Self:
        header, cells, aligns = zip(*columns, strict=True)
        return cls(list(zip(*cells, strict=True)), "".join(aligns), header)


Block = Heading | Paragraph | Code | Table
BLANK_LINE = Paragraph("", indent=0)


class Document(NamedTuple):
    """Blocks, and the language that a renderer is to word them in."""

    blocks: Sequence[Block]
    lang: Language


def formula(words: Words, style: str = PLAIN) -> Text:
    """A formula has only symbols and numbers, never the user's text, since LaTeX typesets it."""
    return Text(words, style, "formula")


def note(*parts: Words) -> Paragraph:
    return Paragraph(Text(joined(*parts), DIM))


def bold_first(column: Column) -> Column:
    """The column with its first cell in bold, as the figure to go by."""
    first, *others = column.cells
    return column._replace(cells=[Text(first, BOLD) if isinstance(first, Words) else first, *others])


def spans(cell: Cell, lang: Language) -> Line:
    """The cell in this language, made safe to show."""
    texts = cell if isinstance(cell, list) else [cell if isinstance(cell, Text) else Text(cell)]
    return line(*(Span(say(words, lang), style, kind) for words, style, kind in texts))


def plain_text(cell: Cell, lang: Language) -> str:
    return "".join(span.text for span in spans(cell, lang))


def as_lines(document: Document) -> Iterator[Line]:
    """Draws the blocks for a terminal, or as plain text."""
    lang = document.lang
    for place, block in enumerate(document.blocks):
        match block:
            case Heading(text, remark, level):
                gap, title = lines.heading(say(text, lang), plain_text(remark, lang))
                if place:
                    yield from [gap] * (2 if level == PART else 1)
                yield title
                if place and level == PART:
                    yield line(Span("─" * width(title), DIM))
            case Paragraph(content, indent):
                yield line(" " * indent, spans(content, lang))
            case Code(text):
                yield line("  ", text)
            case Table(rows, align, header, indent):
                cells = ([spans(cell, lang) for cell in row] for row in rows)
                yield from lines.table(cells, align, [say(each, lang) for each in header], indent)


def grid(table: Table, lang: Language) -> tuple[list[Line], list[list[Line]], str]:
    """The header, rows and alignment of a table, with short rows filled up and empty columns dropped."""
    rows = [[spans(cell, lang) for cell in row] for row in (table.header, *table.rows)]
    rows = [row + [line()] * (len(table.align) - len(row)) for row in rows]
    used = [
        column
        for column in range(len(table.align))
        if any(span.text.strip() for row in rows for span in row[column])
    ]
    header, *body = ([row[column] for column in used] for row in rows)
    return header, body, "".join(table.align[column] for column in used)
