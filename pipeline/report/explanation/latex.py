"""An explanation as a LaTeX document, for XeLaTeX."""

import re

from ...base.messages import Language
from ..blocks import PART, TITLE, Block, Code, Heading, Paragraph, Table, grid, spans
from ..lines import Line, Span, width
from .diagram import BOX_HEIGHT, SIZE, Diagram, Point, layout
from .document import (
    MOST_ROWS_KEPT_TOGETHER,
    PAGE,
    TYPE_SIZE,
    Explanation,
    Width,
    column_widths,
    fitted_scale,
    group_starts,
)
from .tex import in_pieces, tex_formula, tex_text

_PREAMBLE = r"""% !TeX program = xelatex
\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath, amssymb, array, booktabs, longtable, needspace, fontspec}
"""
_CHINESE_PACKAGE = "\\usepackage[scheme=plain]{ctex}\n"
_LAYOUT = r"""\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt}
\setlength{\tabcolsep}{5pt}
\setlength{\LTpre}{4pt}
\setlength{\LTpost}{4pt}
\renewcommand{\arraystretch}{1.15}
\raggedright
"""
_CHINESE = re.compile("[\u3000-\u9fff\uff00-\uffef]")
_SLACK = 3  # in points, since Computer Modern is a wide font


def as_latex(explanation: Explanation) -> str:
    parts, packages = [_block(block, explanation.lang) for block in explanation.blocks], _PREAMBLE
    if explanation.diagram:
        parts.append(_tikz(explanation.diagram))
        packages += "\\usepackage{tikz}\n"
    body = "\n\n".join(parts)
    packages += _CHINESE_PACKAGE if _CHINESE.search(body) else ""
    return f"{packages}{_LAYOUT}\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n"


def _block(block: Block, lang: Language) -> str:
    match block:
        case Heading(text, _, level) if level == TITLE:
            return rf"\begin{{center}}\Large\bfseries {_inline(spans(text, lang))}\end{{center}}"
        case Heading(text, remark, level):
            beside = rf"\quad\textmd{{\normalsize {_inline(spans(remark, lang))}}}" if remark else ""
            kind = "subsection" if level == PART else "subsubsection"
            return rf"\Needspace{{6\baselineskip}}\{kind}*{{{_inline(spans(text, lang))}{beside}}}"
        case Paragraph(content):
            return _inline(spans(content, lang))
        case Code(text):
            return rf"\texttt{{{_inline(spans(text, lang))}}}"
        case Table():
            header, rows, align = grid(block, lang)
            return _table(header, rows, align)


def _table(header: list[Line], rows: list[list[Line]], align: str) -> str:
    """A short table stays on one page. One with a header is centred and ruled."""
    widths = column_widths(header, rows)
    scale = fitted_scale(widths)
    size = rf"\fontsize{{{TYPE_SIZE * scale:.1f}}}{{{1.2 * TYPE_SIZE * scale:.1f}}}\selectfont"
    columns = "".join(_column(own, side, scale) for own, side in zip(widths, align, strict=True))
    has_header, is_short = any(map(width, header)), len(rows) < MOST_ROWS_KEPT_TOGETHER
    starts = group_starts(rows) if has_header else set()
    lines = [r"\midrule[0.1pt] " * (place in starts) + _row(row, widths) for place, row in enumerate(rows)]
    if has_header:
        lines = [
            r"\toprule",
            _row(header, widths),
            r"\midrule" + r"\endhead" * (not is_short),
            *lines,
            r"\bottomrule",
        ]
    body = "\n".join(lines)
    kind, place = ("tabular", "") if is_short else ("longtable", "[c]" if has_header else "[l]")
    table = f"\\begin{{{kind}}}{place}{{{columns}}}\n{body}\n\\end{{{kind}}}"
    if scale < 1:
        table = f"{{{size}{table}}}"
    if not is_short:
        return table
    # It stays with the words that lead to it.
    return r"\nopagebreak" + (rf"{{\centering{table}\par}}\smallskip" if has_header else table)


def _column(own: Width, side: str, scale: float) -> str:
    plain, ragged = ("l", "raggedright") if side == "<" else ("r", "raggedleft")
    share = (own.points + _SLACK) * scale / PAGE
    return rf">{{\{ragged}\arraybackslash}}m{{{share:.3f}\linewidth}}" if own.wraps else plain


def _row(cells: list[Line], widths: list[Width]) -> str:
    row = " & ".join(_inline(cell, own.points) for cell, own in zip(cells, widths, strict=True))
    # Fractions in neighbouring rows would touch.
    return row + (r" \\[3pt]" if r"\frac" in row else r" \\")


def _tikz(diagram: Diagram) -> str:
    def at(point: Point) -> str:
        return f"({point[0]:g}, {point[1]:g})"

    drawn = layout(diagram.boxes)
    lines = [
        rf"\nopagebreak{{\centering\begin{{tikzpicture}}[x=1pt, y=-1pt, scale={drawn.scale:.3f},",
        rf"  transform shape, font=\fontsize{{{SIZE}}}{{{SIZE}}}\selectfont,",
        r"  every node/.style={inner sep=1.5pt, fill=white},",
        rf"  split/.style={{draw, minimum height={BOX_HEIGHT}pt}},",
        rf"  leaf/.style={{split, rounded corners={8 * drawn.scale:.1f}pt}}]",
    ]
    for box, middle, edge, label_at in drawn.placed:
        if edge:
            lines.append(
                rf"\draw {' -- '.join(map(at, edge))} {at(label_at)} node {{{tex_text(box.label)}}};"
            )
        look = f"{'leaf' if box.is_leaf else 'split'}, minimum width={box.width}pt"
        lines.append(rf"\node[{look}] at {at(middle)} {{{tex_text(box.title)}}};")
    return "\n".join([*lines, r"\end{tikzpicture}\par}"])


def _inline(cell: Line, room: int = PAGE) -> str:
    return "".join(_span(span, room) for span in cell).strip(" ")


def _span(span: Span, room: int) -> str:
    if span.kind == "guides":
        return rf"\hspace*{{{len(span.text) / 2:g}em}}"
    if not span.text.strip():
        return span.text
    if span.kind == "formula":
        # The braces keep the space on both sides of a sign.
        return " ".join(
            f"${'{}' * bool(sign)}{tex_formula(sign + piece)}{'{}' * (not piece)}$"
            for sign, piece in in_pieces(span.text, room)
        )
    return rf"\textbf{{{tex_text(span.text)}}}" if "bold" in span.style else tex_text(span.text)
