"""An explanation as Markdown, whose formulas pandoc turns into Word's own equations."""

import re

from ...base.messages import Language
from ..blocks import Block, Code, Heading, Paragraph, Table, grid, spans
from ..lines import Line, Span, line, width
from .diagram import Diagram
from .document import Explanation
from .tex import tex_formula

# Marks anywhere, a dash that another follows, and what would start a list.
_MARKUP = re.compile(r"""[\\`*_{}\[\]<>#|$~^&@"']|-(?=-)|^[-+:(]|(?<=^\w)[.)](?= )|(?<=^\w\w)[.)](?= )""")
_MERMAID_MARKUP = re.compile(r"""[!"#$%&'*+/:;<=>@\[\\\]^_`{|}~]|^-(?!\d)|[.)](?= )""")
_LEAST_DASHES = 6


def as_markdown(explanation: Explanation) -> str:
    parts = [_block(block, explanation.lang) for block in explanation.blocks]
    if explanation.diagram:
        parts.append(_mermaid(explanation.diagram))
    return "\n\n".join(parts) + "\n"


def _mermaid(diagram: Diagram) -> str:
    """A flowchart, which GitHub, Typora, Obsidian and JupyterLab draw."""

    def quoted(text: str) -> str:
        # Mermaid reads HTML, Markdown and TeX even within quotes, but not where they are written as codes.
        return '"{}"'.format(_MERMAID_MARKUP.sub(lambda mark: f"#{ord(mark[0])};", text) or " ")

    lines = []
    for place, box in enumerate(diagram.boxes):
        edge = "" if box.parent is None else f"n{box.parent} -->|{quoted(box.label)}| "
        lines.append(f"    {edge}n{place}" + ("([{}])" if box.is_leaf else "[{}]").format(quoted(box.title)))
    return "\n".join(["```mermaid", "flowchart TD", *lines, "```"])


def _block(block: Block, lang: Language) -> str:
    match block:
        case Heading(text, remark, level):
            return f"{'#' * level} {_inline(spans(text, lang))}\n\n{_inline(spans(remark, lang))}".rstrip()
        case Paragraph(content):
            return _inline(spans(content, lang))
        case Code(text):
            return f"    {line(text)[0].text}"
        case Table():
            header, rows, align = grid(block, lang)
            # pandoc shares out the page by the numbers of dashes.
            dashes = [
                "-" * (max(map(width, column)) + _LEAST_DASHES) for column in zip(header, *rows, strict=True)
            ]
            rule = [
                f"{each}:" if side == ">" else f":{each}" for each, side in zip(dashes, align, strict=True)
            ]
            cells = [map(_inline, header), rule, *(map(_inline, row) for row in rows)]
            return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _inline(cell: Line) -> str:
    if cell and all(span.kind == "formula" for span in cell):
        cell = [cell[0]._replace(text="".join(span.text for span in cell))]
    return "".join(map(_span, cell)).strip(" ")


def _span(span: Span) -> str:
    if span.kind == "guides":
        return "&emsp;" * (len(span.text) // 2)
    if not span.text.strip():
        return span.text
    if span.kind == "formula":
        return f"${tex_formula(span.text)}$"
    text = _MARKUP.sub(r"\\\g<0>", span.text)
    return f"**{text.strip()}**" if "bold" in span.style else text
