"""A worksheet on the screen: one section after another, each with all the attributes."""

import math
from collections.abc import Iterator

from ...messages import Language, Message, _
from ..overview import is_small
from ..worksheet import Worksheet
from ..worksheet.formula import Check, Figure
from ..worksheet.tables import Section, Working
from ..worksheet.text import cell_text, equation
from ..worksheet.verdict import standing
from .lines import BOLD, DIM, GOOD, PLAIN, Cell, Line, Span, command, heading, line, note, table

_MOST_WORKED_OF_A_SMALL_TABLE, _MOST_WORKED = 12, 3
_MOST_COMPARED = 40
_MOST_VALUES = 16
_MOST_THRESHOLDS = 100
_MOST_TERMS_ON_A_LINE = 4
_THRESHOLDS_IN_A_BLOCK, _MOST_BLOCKS = 8, 3


class Steps:
    """Values are worked out for the best few attributes; the scores compare more of them."""

    def __init__(self, sheet: Worksheet, lang: Language) -> None:
        self._sheet, self._lang, self._is_small = sheet, lang, is_small(sheet.run)
        self._worked = sheet.best(_MOST_WORKED_OF_A_SMALL_TABLE if self._is_small else _MOST_WORKED)
        self._compared = sheet.best(_MOST_COMPARED)

    def lines(self) -> Iterator[Line]:
        if not self._worked:
            return
        for working in self._worked:
            if working.candidate.thresholds:
                yield from self._thresholds(working)
        sections, lang = self._sheet.plan.sections, self._lang
        for section in sections:
            yield from heading(section.heading.say(lang), section.rule.say(lang) if section.rule else "")
            yield from self._per_attribute(section) if section.per_attribute else self._per_value(section)
            if section is sections[0]:
                yield from self._values_left_out()
            if section.decides:
                if more := len(self._sheet.ranked) - len(self._compared):
                    yield self._see(_("… and {n:,} more: ", n=more), "gains")
                yield from (note(each.say(lang)) for each in self._sheet.caveats(self._compared))

    def _see(self, words: Message, view: str) -> Line:
        query = f'"select * from {view} where node = {self._sheet.steps.node}"'
        return note(words.say(self._lang) + command("sql", self._sheet.run, query))

    def _values_left_out(self) -> Iterator[Line]:
        worked, candidates = len(self._worked), len(self._sheet.ranked)
        if worked < candidates:
            words = _("Steps 1 to 4 show the best {n} of {all:,} attributes. All: ", n=worked, all=candidates)
            yield self._see(words, "label_counts")
        elif any(len(working.subsets) > _MOST_VALUES for working in self._worked):
            yield self._see(_("Every value: "), "label_counts")

    def _thresholds(self, working: Working) -> Iterator[Line]:
        """In blocks side by side, so that a long list takes few lines."""
        tried, lang = self._sheet.thresholds(working.candidate), self._lang
        cells: list[list[Cell]] = [
            [Span(text, GOOD) for text in (*row, "←  ")] if place == tried.taken else [*row, "   "]
            for place, row in enumerate(tried.rows[:_MOST_THRESHOLDS])
        ]
        header = [*(each.say(lang) for each in tried.headings), ""]
        blocks = min(math.ceil(len(cells) / _THRESHOLDS_IN_A_BLOCK), _MOST_BLOCKS)
        height = math.ceil(len(cells) / blocks)
        rows = [[cell for block in cells[row::height] for cell in block] for row in range(height)]
        yield from heading(
            _("Candidate thresholds of {name}", name=working.candidate.attribute.name).say(lang),
            _("midpoints of neighbouring values").say(lang),
        )
        yield from table(rows, ">>><" * blocks, header * blocks)
        yield from (note(each.say(lang)) for each in tried.notes)
        if len(cells) < len(tried.rows):
            yield self._see(_("… and more: "), "thresholds")

    def _per_value(self, section: Section) -> list[Line]:
        quantities, lang = section.shown, self._lang
        rows: list[list[Cell]] = []
        for working in self._worked:
            shown = working.largest(_MOST_VALUES)
            own: list[list[Cell]] = [
                [
                    "",
                    subset.branch.words(lang),
                    *(cell for each in quantities for cell in _cells(subset.get(each))),
                ]
                for subset in shown
                if section.is_tally or not subset.branch.is_spread
            ]
            if more := len(working.subsets) - len(shown):
                own.append(["", Span(_("… {n:,} more", n=more).say(lang), DIM), ""])
            if own:
                own[0][0] = Span(working.candidate.attribute.name, BOLD)
                # A check of the attribute's total ends its last line.
                if section.is_tally and isinstance(check := working.total.get(quantities[-1]), Check):
                    own[-1] += _cells(check)
            rows += own
        if section.is_tally:
            header = [_("Attribute"), _("Value"), *(each.heading for each in quantities)]
            return table(rows, f"<<{'>' * (len(quantities) - 1)}<", [each.say(lang) for each in header])
        return table(rows, "<<<<")

    def _per_attribute(self, section: Section) -> list[Line]:
        quantities = section.shown
        rows: list[list[Cell]] = []
        for working in self._compared:
            candidate, cells = working.candidate, list[Cell]()
            style = GOOD if section.decides and candidate.chosen else BOLD
            is_short = self._is_small and len(candidate.known) <= _MOST_TERMS_ON_A_LINE
            for quantity in quantities:
                if len(quantities) > 1:
                    cells.append(f"{quantity.symbol} = {cell_text(working[quantity])}")
                else:
                    cells += _cells(working.get(quantity), style, with_sums=is_short)
            if section.decides and (remark := standing(candidate)):
                cells.append(Span(remark.say(self._lang), GOOD if candidate.chosen else DIM))
            if cells:
                rows.append([Span(candidate.title, style), *cells])
        return table(rows, "<<<<")


def _cells(cell: Figure | Check | None, style: str = PLAIN, *, with_sums: bool = True) -> list[Cell]:
    """A formula's terms and its result are two cells, so that the results line up."""
    if not isinstance(cell, Figure):
        return [Span(cell_text(cell), DIM)] if cell else []
    terms, sign, result = equation(cell, with_sums=with_sums)
    return [terms, line(f"{sign} ", Span(result, style))] if terms else [result]
