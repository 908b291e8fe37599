"""An explanation as Markdown, whose formulas pandoc turns into Word's own equations."""

import re
from collections.abc import Iterable

from ..terminal.lines import Cell, Span, TableParts, line, width
from .blocks import Block, Code, Heading, Paragraph, grid
from .tex import tex_formula

# Marks anywhere, a dash that another follows, and what would start a list.
_MARKUP = re.compile(r"""[\\`*_{}\[\]<>#|$~^&@"']|-(?=-)|^[-+:(]|(?<=^\w)[.)](?= )|(?<=^\w\w)[.)](?= )""")
_LEAST_DASHES = 6


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(text, remark, level):
            return f"{'#' * level} {_inline(text)}\n\n{_inline(remark)}".rstrip()
        case Paragraph(content):
            return _inline(content)
        case Code(text):
            return f"    {line(text)[0].text}"
        case TableParts():
            header, rows, align = grid(block)
            # pandoc shares out the page by the numbers of dashes.
            dashes = [
                "-" * (max(map(width, column)) + _LEAST_DASHES) for column in zip(header, *rows, strict=True)
            ]
            rule = [
                f"{each}:" if side == ">" else f":{each}" for each, side in zip(dashes, align, strict=True)
            ]
            cells = [map(_inline, header), rule, *(map(_inline, row) for row in rows)]
            return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _inline(cell: Cell) -> str:
    spans = line(cell)
    if spans and all(span.kind == "formula" for span in spans):
        spans = [spans[0]._replace(text="".join(span.text for span in spans))]
    return "".join(map(_span, spans)).strip(" ")


def _span(span: Span) -> str:
    if span.kind == "guides":
        return "&emsp;" * (len(span.text) // 2)
    if not span.text.strip():
        return span.text
    if span.kind == "formula":
        return f"${tex_formula(span.text)}$"
    text = _MARKUP.sub(r"\\\g<0>", span.text)
    return f"**{text.strip()}**" if "bold" in span.style else text
