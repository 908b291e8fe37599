"""An explanation as a Word file, whose formulas are Word's own equations."""

import io
from copy import deepcopy
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import docx
import latex2mathml.converter
import math_ml2omml
from docx.document import Document as WordFile
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Emu, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from ...base.errors import GaintreeError
from ...base.messages import Language, _
from ..blocks import PART, STEP, TITLE, Block, Code, Heading, Paragraph, Table, grid, spans
from ..lines import Line, line, width
from ..picture.png import as_png
from .diagram import Diagram, as_svg, layout
from .document import (
    GAP,
    MOST_ROWS_KEPT_TOGETHER,
    PAGE,
    TYPE_SIZE,
    Explanation,
    column_widths,
    fitted_scale,
    group_starts,
)
from .tex import in_pieces, tex_formula

_A4, _MARGIN = (Cm(21), Cm(29.7)), Cm(2)
_TEXT_WIDTH = _A4[0] - 2 * _MARGIN
_BODY = "Body Text"
_HEADINGS = {TITLE: "Title", PART: "Heading 1", STEP: "Heading 2"}
# Each style's Chinese font, its size, and the space before and after it, in points. Tables are in Normal.
_STYLES = {
    "Normal": ("SimSun", TYPE_SIZE, 0.5, 0.5),
    _BODY: ("SimSun", 10.5, 4, 4),
    "Title": ("SimHei", 16, 0, 8),
    "Heading 1": ("SimHei", 12, 12, 4),
    "Heading 2": ("SimHei", 10.5, 8, 3),
}
_THICK, _THIN, _HAIRLINE = 10, 6, 2  # in eighths of a point
_PIXELS_A_POINT = 2
_WIDEST_FONT = 1.25  # that may stand in for Times New Roman, as a multiple of its width
_ACCENTS = {"m:limUpp": "\u0303", "m:groupChr": "\u0305"}


def as_word(explanation: Explanation) -> bytes:
    file, blocks = _blank_file(), explanation.blocks
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        _add(file, block, following, explanation.lang)
    if explanation.diagram:
        _add_diagram(file, explanation.diagram, explanation.lang)
    content = io.BytesIO()
    file.save(content)
    return content.getvalue()


def _element(name: str, **attributes: object) -> Any:
    settings = " ".join(f'w:{key}="{value}"' for key, value in attributes.items())
    return parse_xml(f"<w:{name} {nsdecls('w')} {settings}/>")


def _blank_file() -> WordFile:
    """python-docx's template, changed to black type on numbered A4 pages."""
    file = docx.Document()
    about, page = file.core_properties, file.sections[0]
    about.author = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    page.page_width, page.page_height = _A4
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    page.footer_distance = Cm(1)
    for name, (chinese, size, before, after) in _STYLES.items():
        style: Any = file.styles[name]
        # The template's own fonts, colours and borders would override those set here.
        for own in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
            own.getparent().remove(own)
        style.font.name, style.font.size, style.font.color.rgb = (
            "Times New Roman",
            Pt(size),
            RGBColor(0, 0, 0),
        )
        style.font.bold = name in _HEADINGS.values()
        style.element.rPr.rFonts.set(qn("w:eastAsia"), chinese)
        style.element.rPr.append(_element("lang", val="en-GB", eastAsia="zh-CN"))
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    file.styles["Title"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    number = _element("fldSimple", instr="PAGE")
    number.append(footer.add_run("1")._r)
    footer._p.append(number)
    # Word centres an equation that is alone in its cell.
    file.settings.element.find(f".//{qn('m:defJc')}").set(qn("m:val"), "left")
    # With an older version, Word would open the file in its compatibility mode.
    for setting in file.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    return file


def _add(file: WordFile, block: Block, following: Block | None, lang: Language) -> None:
    match block:
        case Heading(text, remark, level):
            _write(file.add_paragraph(style=_HEADINGS[level]), spans(text, lang))
            if remark:
                _add(file, Paragraph(remark), following, lang)
        case Paragraph(content):
            paragraph = file.add_paragraph(style=_BODY)
            paragraph.paragraph_format.keep_with_next = isinstance(following, Table) or None
            _write(paragraph, spans(content, lang))
        case Code(text):
            file.add_paragraph(style=_BODY).add_run(line(text)[0].text).font.name = "Consolas"
        case Table():
            _add_table(file, block, lang)
            # Word joins tables that touch.
            if isinstance(following, Table):
                file.add_paragraph().paragraph_format.line_spacing = Pt(8)


def _add_table(file: WordFile, block: Table, lang: Language) -> None:
    """A table with a header is ruled as journals rule theirs: above, below, and under the header."""
    header, body, align = grid(block, lang)
    has_header = any(map(width, header))
    rows = [header, *body] if has_header else body
    fitted = column_widths(header, body)
    scale = fitted_scale(fitted)
    widths = [int(each.points * scale) + GAP for each in fitted]
    # The widths are estimates, and in a wider font a number would break in two, so spare room is shared out.
    spare = max(1, min(_WIDEST_FONT, PAGE / sum(widths)))
    widths = [int(each * spare) for each in widths]
    if not has_header and align[-1] == "<":
        widths[-1] += max(PAGE - sum(widths), 0)
    table = file.add_table(0, 0)
    table.autofit = False
    table.alignment = WD_TABLE_ALIGNMENT.CENTER if has_header else WD_TABLE_ALIGNMENT.LEFT
    for each in widths:
        table.add_column(Emu(_TEXT_WIDTH * each // PAGE))
    above = {place + 1: _HAIRLINE for place in group_starts(body)} | {0: _THICK, 1: _THIN}
    for place, cells in enumerate(rows):
        row, is_last = table.add_row(), place == len(rows) - 1
        row._tr.get_or_add_trPr().append(_element("cantSplit"))
        if has_header and not place:
            row._tr.get_or_add_trPr().append(_element("tblHeader"))
        rules = {"top": above.get(place), "bottom": is_last and _THICK} if has_header else {}
        for cell, content, side, room in zip(row.cells, cells, align, widths, strict=True):
            if any(rules.values()):
                borders = _element("tcBorders")
                borders.extend(_element(edge, val="single", sz=size) for edge, size in rules.items() if size)
                cell._tc.get_or_add_tcPr().append(borders)
            cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
            paragraph = cell.paragraphs[0]
            if side == ">":
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if not is_last and (not place or len(rows) <= MOST_ROWS_KEPT_TOGETHER):
                paragraph.paragraph_format.keep_with_next = True
            _write(paragraph, content, room - GAP)
            for run in paragraph.runs if scale < 1 else ():
                run.font.size = Pt(int(TYPE_SIZE * scale))


def _write(paragraph: WordParagraph, content: Line, room: int = PAGE) -> None:
    for span in content:
        if span.kind == "guides":
            paragraph.paragraph_format.left_indent = Pt(4 * len(span.text))
        elif span.kind == "formula":
            for sign, piece in in_pieces(span.text, room):
                if sign:
                    paragraph.add_run(sign)
                if piece:
                    paragraph._p.append(deepcopy(_equation(piece)))
        elif span.text:
            paragraph.add_run(span.text).bold = "bold" in span.style or None


@lru_cache(maxsize=1024)
def _equation(text: str) -> Any:
    # Within \text, latex2mathml takes every character literally. It would part a number at its commas.
    mathml = latex2mathml.converter.convert(tex_formula(text).replace(r"\_", "_").replace("{,}", ""))
    equation = parse_xml(math_ml2omml.convert(mathml).replace("<m:oMath>", f"<m:oMath {nsdecls('m')}>"))
    # The converter puts each group in a box, within which Word would not break a line.
    for box in list(equation.iter(qn("m:box"))):
        parent = box.getparent()
        place = parent.index(box)
        parent[place : place + 1] = list(box.find(qn("m:e")))
    # It sets the marks of D̃ and ȳ as it would a brace or a limit, where Word has accents.
    for name, mark in _ACCENTS.items():
        for marked in list(equation.iter(qn(name))):
            accent = parse_xml(f'<m:acc {nsdecls("m")}><m:accPr><m:chr m:val="{mark}"/></m:accPr></m:acc>')
            accent.append(marked.find(qn("m:e")))
            marked.getparent().replace(marked, accent)
    # It gives a square root no degree, where the format requires one that is empty and hidden.
    for root in list(equation.iter(qn("m:rad"))):
        hidden = '<m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/>'
        root[:0] = list(parse_xml(f"<m:rad {nsdecls('m')}>{hidden}</m:rad>"))
    return equation


def _add_diagram(file: WordFile, diagram: Diagram, lang: Language) -> None:
    drawn = layout(diagram.boxes)
    file.paragraphs[-1].paragraph_format.keep_with_next = True
    try:
        png = io.BytesIO(as_png(as_svg(drawn, _PIXELS_A_POINT)))
    except GaintreeError:
        # No font here has one of the tree's characters. As text, they may yet show on the reader's machine.
        _add_table(file, diagram.table, lang)
        return
    paragraph = file.add_paragraph(style=_BODY)
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    picture = paragraph.add_run().add_picture(png, width=Pt(drawn.width * drawn.scale))
    picture._inline.docPr.set("descr", _("Tree").say(lang))
