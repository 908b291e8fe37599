"""Writing cells: text is always text, and a formula always carries its value."""

import math
from functools import cache
from typing import Any, NamedTuple

from rich.cells import cell_len
from xlsxwriter.utility import xl_col_to_name

from ...base.messages import Language, Message, _
from ...base.text import printable

Style = dict[str, Any]

TITLE: Style = {"bold": True, "font_size": 15}
BOLD: Style = {"bold": True}
NOTE: Style = {"font_color": "#5F6B7A"}
CELL: Style = {"border": 1, "border_color": "#D0D7DE", "valign": "vcenter"}
CENTRED: Style = CELL | {"align": "center"}
HEADER: Style = CENTRED | {"bold": True, "bg_color": "#DDE7F3", "text_wrap": True}
BANNER: Style = HEADER | {"bg_color": "#1F4E79", "font_color": "#FFFFFF"}
TOTAL: Style = {"bold": True, "bg_color": "#F3F5F7"}
FIGURE: Style = CELL | {"num_format": "0.0000_)"}
CHECK: Style = CENTRED | {"font_color": "#1A7F37"}
# As in financial models, a typed number is blue and a formula is black.
TYPED: Style = {"font_color": "#0000FF"}
_LINK: Style = {"font_color": "#0B57D0", "underline": 1, "align": "center", "valign": "vcenter"}
WINNER: Style = {"bg_color": "#DFF3E3", "bold": True}
_FAILED: Style = {"bg_color": "#FFD7D5", "font_color": "#B00020"}
_A4 = 9
_LINE_HEIGHT = 16
POINTS_AN_INCH = 72
MARGIN, TOP_MARGIN, BOTTOM_MARGIN = 29, 32, 43  # in points
# These are the widths in characters of a portrait page at full size, and of a landscape page at 75%.
_UPRIGHT_PAGE, _PAGE_ON_ITS_SIDE = 105, 190


class Live(NamedTuple):
    """A cell's formula, as Excel writes it."""

    text: str
    value: float | str  # for previewers, which don't calculate


def measure_style(number: float) -> Style:
    """A number format that shows the digits of a figure of any size, and fits its column."""
    size = abs(number)
    if size >= 1e10 or 0 < size < 0.01:
        return CELL | {"num_format": "0.000E+00_)"}
    return FIGURE if size < 1000 else CELL | {"num_format": "#,##0.00_)" if size < 1e7 else "#,##0_)"}


@cache
def address(row: int, column: int, *, fixed: bool = False) -> str:
    """`C9`, or `$C$9`, from positions that start at 0."""
    mark = "$" if fixed else ""
    return f"{mark}{xl_col_to_name(column)}{mark}{row + 1}"


def node_tab_name(node: int, lang: Language) -> str:
    return _("Node {node}", node=node).say(lang)


class Tab:
    """One of the workbook's sheets."""

    def __init__(self, book: Any, name: str, formats: dict[Any, Any], lang: Language) -> None:
        """`formats` is shared by the tabs of a book."""
        self.name, self._book, self._formats, self._lang = name, book, formats, lang
        self.page = book.add_worksheet(name)
        self.page.hide_gridlines(2)
        self.page.set_paper(_A4)
        self.page.set_margins(
            *(each / POINTS_AN_INCH for each in (MARGIN, MARGIN, TOP_MARGIN, BOTTOM_MARGIN))
        )
        self.page.set_footer("&C&A  (&P/&N)")  # the tab's name, the page's number, and how many there are
        self._widths: dict[int, float] = {}
        self._heights: dict[int, float] = {}
        self.page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def _format(self, style: Style) -> Any:
        key = tuple(style.items())
        if (found := self._formats.get(key)) is None:
            found = self._formats[key] = self._book.add_format(style)
        return found

    def set_width(self, column: int, width: float) -> None:
        """A wide tab prints in landscape, and then on several pages, so that it stays legible."""
        self.page.set_column(column, column, width)
        self._widths[column] = width
        if sum(self._widths.values()) > _UPRIGHT_PAGE:
            self.page.set_landscape()
        self.page.fit_to_pages(self.pages_across, 0)

    @property
    def pages_across(self) -> int:
        return math.ceil(sum(self._widths.values()) / _PAGE_ON_ITS_SIDE)

    @property
    def width(self) -> float:
        """In points. A character of the default font takes 7 pixels, and a column 5 more."""
        return sum(7 * each + 5 for each in self._widths.values()) * 0.75

    def set_height(self, row: int, points: float) -> None:
        self.page.set_row(row, points)
        self._heights[row] = points

    def expect_wrapping(self, row: int, text: str, width: float) -> None:
        """Notes how tall the spreadsheet will make a row, for text that wraps in a cell of this width."""
        needed = _LINE_HEIGHT * math.ceil(cell_len(text) / (width - 1))
        self._heights[row] = max(needed, self.height(range(row, row + 1)))

    def height(self, rows: range) -> float:
        return sum(self._heights.get(row, _LINE_HEIGHT) for row in rows)

    def put(self, row: int, column: int, content: Live | Message | str | float | None, style: Style) -> None:
        if isinstance(content, Message):
            content = content.say(self._lang)
        if isinstance(content, Live):
            self.page.write_formula(row, column, f"={content.text}", self._format(style), content.value)
        elif content is None or content == "":
            self.page.write_blank(row, column, None, self._format(style))
        elif isinstance(content, str):
            self.page.write_string(row, column, printable(content), self._format(style))
        else:
            self.page.write_number(row, column, content, self._format(style))

    def merge(self, rows: range, columns: range, text: Message | str, style: Style) -> None:
        if len(rows) * len(columns) > 1:
            self.page.merge_range(rows[0], columns[0], rows[-1], columns[-1], "", self._format(style))
        self.put(rows[0], columns[0], text, style)

    def paragraph(self, row: int, columns: int, words: Message, width: int) -> None:
        """Wrapped across the first columns, which are `width` wide. A merged cell's height must be given."""
        text = words.say(self._lang)
        self.merge(range(row, row + 1), range(columns), text, {"text_wrap": True, "valign": "top"})
        self.set_height(row, _LINE_HEIGHT * (cell_len(text) // width + 1) + 4)

    def link(self, row: int, column: int, text: str, tab: str, cell: str = "A1") -> None:
        self.page.write_url(row, column, f"internal:'{tab}'!{cell}", self._format(_LINK), text)

    def add_bar_chart(self, row: int, title: str, series: Style, bars: int) -> None:
        """One series of bars that lie on their side, in the order of their rows."""
        chart = self._book.add_chart({"type": "bar"})
        chart.add_series(series)
        chart.set_title({"name": title, "name_font": {"size": 13}})
        chart.set_legend({"none": True})
        chart.set_y_axis({"reverse": True, "label_position": "low"})
        chart.set_x_axis({"visible": False, "major_gridlines": {"visible": False}})
        chart.set_size({"width": 820, "height": 90 + 32 * bars})
        self.page.insert_chart(row, 0, chart)

    def highlight(self, rows: range, columns: range, test: str, *, is_good: bool) -> None:
        """Colour the cells for which `test`, a formula written for the first of them, holds."""
        look = self._format(WINNER if is_good else _FAILED)
        rule = {"type": "formula", "criteria": f"={test}", "format": look}
        self.page.conditional_format(rows[0], columns[0], rows[-1], columns[-1], rule)
