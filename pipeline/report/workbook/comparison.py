"""The workbook's sheets for a comparison: the segments, with a chart, and each attribute's contributions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ...base.messages import Language, Message, _, sentences
from ..comparison import Compared
from ..comparison.chart import Mark
from ..kinds.comparisons import ComparisonView
from ..wording import Words, joined, say
from ..worksheet.comparison import segment_figures
from ..worksheet.formula import Figure
from .cells import CELL, CHECK, HEADER, NOTE, TITLE, TOTAL, TYPED, Live, Style, Tab, address
from .excel import excel_formula

_HEADER_ROW, _NAME_WIDTH, _WIDTH = 3, 40, 12
_SLACK = 6  # lines break between words, and so end early
_MOST_ATTRIBUTES, _MOST_VALUES = 30, 20
_BAR_COLOUR = "#1F4E79"

_Row = Mapping[str, Figure]


class _Heading(NamedTuple):
    words: Words
    style: Style


def _headings(view: ComparisonView) -> dict[str, _Heading]:
    """By the names that `segment_figures` gives, in the order of the columns."""
    digits = view.number_format
    value, signed = (
        CELL | {"num_format": each} for each in (f"{digits}_)", f"+{digits}_);-{digits}_);{digits}_)")
    )
    count, share = CELL | {"num_format": "#,##0_)"}, CELL | {"num_format": "0.0%_)"}
    (a, b), rows = view.sides, _("weight") if view.target.is_weighted else _("rows")

    def of_sides(key: str, what: Message, style: Style) -> dict[str, _Heading]:
        return {
            f"{key}_{side}": _Heading(_("{about}: {message}", about=name, message=what), style)
            for side, name in zip("ab", (a, b), strict=True)
        }

    return {
        **of_sides("n", rows, count),
        **of_sides("sum", _("total"), count if view.target.is_rate else value),
        **of_sides("value", view.measure, value),
        "difference": _Heading(_("difference"), signed),
        "low": _Heading(_("95% interval, from"), signed),
        "high": _Heading(_("95% interval, to"), signed),
        "w₀": _Heading(_("{about}: {message}", about=a, message=_("share of rows")), share),
        "w₁": _Heading(_("{about}: {message}", about=b, message=_("share of rows")), share),
        "from_rate": _Heading(view.own_part, signed),
        "from_mix": _Heading(_("from mix"), signed),
        "contribution": _Heading(_("contribution"), signed),
    }


def write_comparison(add_tab: Callable[[str], Tab], compared: Compared, lang: Language) -> None:
    view, whole = compared.view, compared.whole
    tab = add_tab(_("Segments").say(lang))
    marks = [mark for mark in compared.chart.marks if mark.segment] or [
        Mark(_("all rows"), "", "rest", 0, 0, whole)
    ]
    rows, total = segment_figures(view, [mark.figures for mark in marks], whole, are_all=True)
    sheet = _Sheet(tab, view, [*rows, total], lang)
    tab.put(0, 0, view.title, TITLE)
    tab.paragraph(1, sheet.width, sentences(*compared.warnings, compared.answer), sheet.characters)
    last = sheet.write([*map(_name, marks), _("Total")], [*rows, total], total)
    sheet.put_check(last + 1, total)
    if compared.has_segments:
        sheet.add_chart(last + 3, len(rows), compared)
    if found := compared.by_attribute(_MOST_ATTRIBUTES, _MOST_VALUES):
        tab = add_tab(_("By attribute").say(lang))
        named = [(each.name, mark) for each in found.attributes for mark in each.marks]
        rows, total = segment_figures(
            view, [mark.figures for _attribute, mark in named], whole, are_all=False
        )
        sheet = _Sheet(tab, view, [total, *rows], lang)
        tab.put(0, 0, found.title, TITLE)
        tab.paragraph(1, sheet.width, sentences(*found.guide), sheet.characters)
        names = [_("{about}: {message}", about=attribute, message=_name(mark)) for attribute, mark in named]
        last = sheet.write([_("all rows"), *names], [total, *rows], total)
        tab.put(
            last + 2,
            0,
            joined(_("Every value: "), 'gaintree sql run.duckdb "select * from contributions"'),
            NOTE,
        )
        tab.page.freeze_panes(_HEADER_ROW + 1, 1)


def _name(mark: Mark) -> Message:
    return joined(mark.name, mark.tagged)


class _Sheet:
    """A table with a line for each segment, and a column for each figure that any of them has."""

    def __init__(self, tab: Tab, view: ComparisonView, rows: Sequence[_Row], lang: Language) -> None:
        self._tab, self._view, self._lang = tab, view, lang
        self._headings = {
            key: each for key, each in _headings(view).items() if any(key in row for row in rows)
        }
        self._columns = {key: column for column, key in enumerate(self._headings, 1)}
        self._homes = {
            figure: (place, self._columns[key])
            for place, row in enumerate(rows, _HEADER_ROW + 1)
            for key, figure in row.items()
        }
        self.width, self.characters = 1 + len(self._columns), round(_NAME_WIDTH + _WIDTH * len(self._columns))

    def write(self, names: Sequence[Words], rows: Sequence[_Row], total: _Row) -> int:
        """Returns the last row."""
        tab = self._tab
        for column, words in enumerate([_("Segment"), *(each.words for each in self._headings.values())]):
            tab.put(_HEADER_ROW, column, words, HEADER)
        tab.set_width(0, _NAME_WIDTH)
        for key, column in self._columns.items():
            largest = max(abs(row[key].value) for row in rows if key in row)
            tab.set_width(column, max(_WIDTH, len(self._view.value_text(largest)) + 2))
        tab.set_height(_HEADER_ROW, 48)
        for place, (name, row) in enumerate(zip(names, rows, strict=True), _HEADER_ROW + 1):
            look = TOTAL if row is total else {}
            tab.put(place, 0, name, CELL | {"text_wrap": True} | look)
            tab.expect_wrapping(place, say(name, self._lang), _NAME_WIDTH - _SLACK)
            tab.set_height(place, tab.height(range(place, place + 1)))
            for key, column in self._columns.items():
                style = self._headings[key].style | look
                if (figure := row.get(key)) and figure.formula:
                    tab.put(
                        place,
                        column,
                        Live(excel_formula(figure.formula, self._homes, place), figure.value),
                        style,
                    )
                else:
                    tab.put(place, column, figure.value if figure else None, style | TYPED)
        return place

    def put_check(self, place: int, total: _Row) -> None:
        """The contributions are worked out apart from the whole change, so their sum is a real check."""
        if "contribution" not in total:
            return
        kind = "sum" if self._view.is_total else "value"
        added, change, *levels = (
            address(*self._homes[total[key]])
            for key in ("contribution", "difference", *(f"{kind}_{side}" for side in "ab"))
        )
        self._tab.put(place, 0, _("Do the contributions add up to the change?"), CELL)
        size = "+".join(f"ABS({each})" for each in (change, *levels))
        test = f'IF(ABS({added}-{change})<=({size})*1E-9,"✓","✗")'
        self._tab.put(place, 1, Live(test, "✓"), CHECK)

    def add_chart(self, top: int, segments: int, compared: Compared) -> None:
        """A bar for each segment, which follows its cell."""
        first, last, name = _HEADER_ROW + 1, _HEADER_ROW + segments + 1, self._tab.name
        column = self._columns.get("contribution") or self._columns["difference"]
        series: dict[str, Any] = {
            "categories": [name, first, 0, last, 0],
            "values": [name, first, column, last, column],
            "fill": {"color": _BAR_COLOUR},
            "data_labels": {"value": True},
            "gap": 50,
        }
        self._tab.add_bar_chart(top, say(compared.chart_title, self._lang), series, segments + 1)
