"""A worksheet as blocks: one section after another, each with all the attributes."""

import math
from collections.abc import Iterator

from ...base.messages import Message, _
from ..blocks import Block, Cell, Heading, Table, Text, formula, note
from ..lines import BOLD, DIM, GOOD, PLAIN, command
from ..overview import has_few_rows
from ..wording import Deferred, Words
from ..worksheet import Worksheet
from ..worksheet.formula import Check, Figure, Operation
from ..worksheet.logarithm import Logarithm
from ..worksheet.tables import Section, Subset
from ..worksheet.text import cell_text, equation
from ..worksheet.tried import Tried
from ..worksheet.verdict import standing

_MOST_WORKED_OF_A_SMALL_TABLE, _MOST_WORKED = 12, 3
_MOST_COMPARED = 40
_MOST_VALUES = 16
_MOST_TRIED = 127  # the ways to part 8 values
_THRESHOLDS_IN_A_BLOCK, _MOST_COLUMNS = 8, 12


def rule_formula(rule: Message, log: Logarithm) -> Text:
    return formula(Deferred.of(lambda lang: log.spelled(rule.say(lang))))


class Steps:
    """The steps by value are shown for the best few attributes, and the final scores for more of them."""

    def __init__(self, sheet: Worksheet, log: Logarithm) -> None:
        self._sheet, self._log = sheet, log
        self._worked = sheet.best(_MOST_WORKED_OF_A_SMALL_TABLE if has_few_rows(sheet.run) else _MOST_WORKED)
        self._compared = sheet.best(_MOST_COMPARED)

    def blocks(self) -> Iterator[Block]:
        if not self._worked:
            return
        for working in self._worked:
            if tried := self._sheet.tried(working.candidate):
                yield from self._tried(tried)
        sections = self._sheet.procedure.sections
        for section in sections:
            yield Heading(section.heading, rule_formula(section.rule, self._log) if section.rule else "")
            yield self._per_attribute(section) if section.per_attribute else self._per_value(section)
            if section is sections[0]:
                yield from self._values_left_out()
            if section.decides:
                if more := len(self._sheet.ranked) - len(self._compared):
                    yield self._see(_("… and {n:,} more: ", n=more), "gains")
                yield from (note(each) for each in self._sheet.caveats(self._compared))

    def _see(self, words: Message, view: str) -> Block:
        query = f'"select * from {view} where node = {self._sheet.steps.node}"'
        return note(words, command("sql", self._sheet.run, query))

    def _values_left_out(self) -> Iterator[Block]:
        worked, candidates = len(self._worked), len(self._sheet.ranked)
        if worked < candidates:
            words = _("Steps 1 to 4 show the best {n} of {all:,} attributes. All: ", n=worked, all=candidates)
            yield self._see(words, self._sheet.values_table)
        elif any(len(working.subsets) > _MOST_VALUES for working in self._worked):
            yield self._see(_("Every value: "), self._sheet.values_table)

    def _tried(self, tried: Tried) -> Iterator[Block]:
        """In blocks side by side, so that a long list takes few lines."""
        are_sets = tried.view == "partitions"
        cells: list[list[Cell]] = [
            [Text(text, GOOD) for text in (*row, "←  ")] if place == tried.taken else [*row, "   "]
            for place, row in enumerate(tried.rows[:_MOST_TRIED])
        ]
        header: list[Words] = [*tried.headings, ""]
        blocks = (
            1
            if are_sets
            else min(math.ceil(len(cells) / _THRESHOLDS_IN_A_BLOCK), _MOST_COLUMNS // len(header))
        )
        height = math.ceil(len(cells) / blocks)
        rows = [[cell for block in cells[row::height] for cell in block] for row in range(height)]
        yield Heading(tried.title, tried.remark)
        yield Table(
            rows,
            (("<<" if are_sets else ">>").ljust(len(tried.headings), ">") + "<") * blocks,
            header * blocks,
        )
        yield from (note(each) for each in tried.notes)
        if len(cells) < len(tried.rows):
            yield self._see(_("… and more: "), tried.view)

    def _per_value(self, section: Section) -> Table:
        quantities = section.shown
        rows: list[list[Cell]] = []
        for working in self._worked:
            shown = working.largest(_MOST_VALUES)
            own = [row for subset in shown for row in self._of_value(section, subset)]
            if more := len(working.subsets) - len(shown):
                own.append(["", Text(_("… {n:,} more", n=more), DIM), ""])
            if own:
                own[0][0] = Text(working.candidate.attribute.name, BOLD)
                # A check of the attribute's total ends its last line.
                if section.is_tally and isinstance(check := working.total.get(quantities[-1]), Check):
                    own[-1] += self._cells(check)
            rows += own
        if section.is_tally:
            header = [_("Attribute"), _("Value"), *(each.heading for each in quantities)]
            return Table(rows, f"<<{'>' * (len(quantities) - 1)}<", header)
        return Table(rows, "<<<<")

    def _of_value(self, section: Section, subset: Subset) -> list[list[Cell]]:
        """Counts stand side by side. Where a step has several formulas, each has a line of its own."""
        quantities, value = section.shown, subset.branch.words
        if not section.is_tally and subset.branch.is_spread:
            return []
        if section.is_tally or len(quantities) == 1:
            return [["", value, *(cell for each in quantities for cell in self._cells(subset.get(each)))]]
        worked = [each for each in quantities if subset.get(each)]
        return [
            ["", "" if place else value, *self._cells(subset[each], symbol=each.bare_symbol)]
            for place, each in enumerate(worked)
        ]

    def _per_attribute(self, section: Section) -> Table:
        quantities = section.shown
        rows: list[list[Cell]] = []
        for working in self._compared:
            candidate, cells = working.candidate, list[Cell]()
            style = GOOD if section.decides and candidate.chosen else BOLD
            for quantity in quantities:
                if len(quantities) > 1:
                    cells.append(
                        formula(self._log.spelled(f"{quantity.symbol} = {cell_text(working[quantity])}"))
                    )
                else:
                    cells += self._cells(working.get(quantity), style, with_sum=working in self._worked)
            if section.decides and (remark := standing(candidate)):
                cells.append(Text(remark, GOOD if candidate.chosen else DIM))
            if cells:
                rows.append([Text(candidate.title, style), *cells])
        return Table(rows, "<<<<")

    def _cells(
        self, cell: Figure | Check | None, style: str = PLAIN, *, with_sum: bool = True, symbol: str = ""
    ) -> list[Cell]:
        """A formula's terms and its result are two cells, so that the results line up."""
        if not isinstance(cell, Figure):
            return [formula(cell_text(cell), DIM)] if cell else []
        terms, sign, result = equation(cell)
        if not terms:
            return [Text(result)]
        if not with_sum and isinstance(cell.formula, Operation) and cell.formula.name == "sum":
            terms = "…"
        terms = f"{symbol} = {terms}" if symbol else terms
        return [formula(self._log.spelled(terms)), [formula(f"{sign} "), formula(result, style)]]
