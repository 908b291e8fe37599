"""One attribute's five steps as HTML: each section of its worksheet, with the numbers in the formulas."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import cast

from ...base.messages import Language, _, plural
from ...base.text import count
from ..picture.colours import Colours, Scheme
from ..wording import Words, largest
from ..worksheet import Worksheet
from ..worksheet.formula import Check
from ..worksheet.tables import Cell, Section, Subset, Working
from ..worksheet.text import cell_text
from ..worksheet.tried import Tried
from .markup import LONGEST_CONDITION, left_out_rows, note, swatch, text

MOST_CLASS_COLUMNS = 6
_MOST_VALUES, _MOST_TRIED = 30, 127
_NUMBER = ' class="number"'
_VALUE, _CLASSES = _("Value"), _("Classes")


def written(cell: Cell | None) -> str:
    return "" if cell is None else escape(cell_text(cell), quote=False)


class Steps:
    """Draws the steps of one node's candidates."""

    def __init__(self, sheet: Worksheet, colours: Scheme, lang: Language) -> None:
        self._sheet, self._colours, self._lang = sheet, colours, lang

    def class_counts(self, counts: Sequence[float], table: str) -> str:
        """The commonest classes with their rows. `table` is where the run file has the rest."""
        labels, colours = self._sheet.run.tree.labels, cast(Colours, self._colours)
        parts = [
            f'<span class="class">{swatch(colours.of(label))}{text(labels[label], self._lang, 30)} '
            f"<b>{count(counts[label])}</b></span>"
            for label in largest(counts, MOST_CLASS_COLUMNS)
        ]
        if more := sum(map(bool, counts)) - len(parts):
            words = plural(
                "and one more class, in the table {table}",
                "and {n:,} more classes, in the table {table}",
                n=more,
                table=table,
            )
            parts.append(f'<span class="note">{text(words, self._lang)}</span>')
        return " ".join(parts)

    def folded(self, working: Working, *, is_open: bool = False) -> str:
        title = text(working.candidate.title, self._lang, LONGEST_CONDITION)
        summary = _("The five steps for {split}", split=title).say(self._lang)
        return (
            f'<details class="steps"{" open" * is_open}><summary>{summary}</summary>'
            f"{''.join(self._worked(working))}</details>"
        )

    def _worked(self, working: Working) -> Iterator[str]:
        sheet, lang = self._sheet, self._lang
        shown = {
            each: text(each.branch.words, lang, LONGEST_CONDITION) for each in working.largest(_MOST_VALUES)
        }
        if tried := sheet.tried(working.candidate):
            yield from self._tried(tried)
        yield from (f'<p class="note">{text(each, lang, 400)}</p>' for each in sheet.caveats([working]))
        yield from self._tally(working, [each for each in sheet.procedure.sections if each.is_tally], shown)
        if len(shown) < len(working.subsets):
            words = _(
                "These are the largest {n} of {all:,} values. For all:",
                n=_MOST_VALUES,
                all=len(working.subsets),
            )
            yield self._left_out(words, sheet.values_table)
        for section in sheet.procedure.sections:
            if section.is_tally:
                continue
            if section.per_attribute:
                yield from self._per_attribute(section, working)
            else:
                yield from self._per_value(section, shown)

    def _left_out(self, words: Words, table: str) -> str:
        query = f"select * from {table} where node = {self._sheet.steps.node}"
        return left_out_rows(words, query, self._lang)

    def _heading(self, *sections: Section) -> str:
        names = (
            f"<i>{each.number}</i> " * bool(each.number) + text(each.title, self._lang) for each in sections
        )
        return f"<h5>{'&emsp;'.join(names)}</h5>"

    def _tally(self, working: Working, sections: list[Section], shown: dict[Subset, str]) -> Iterator[str]:
        """The sections of counts share one table. Very many classes are listed in one cell."""
        lang, has_columns = self._lang, len(self._sheet.classes) <= MOST_CLASS_COLUMNS
        quantities = [
            each for section in (sections if has_columns else sections[:1]) for each in section.shown
        ]
        columns = [each for each in quantities if working.subsets[0].get(each) is not None]
        yield self._heading(*sections)
        yield f'<div class="scrolls"><table><tr><th>{text(_VALUE, lang)}</th>'
        yield from (f"<th{_NUMBER}>{text(each.heading, lang, 24)}</th>" for each in columns)
        yield "</tr>" if has_columns else f"<th>{text(_CLASSES, lang)}</th></tr>"
        for subset, value in shown.items():
            yield f"<tr><td>{value}</td>"
            for cell in map(subset.get, columns):
                yield f'<td class="number{" note" * isinstance(cell, Check)}">{written(cell)}</td>'
            if not has_columns:
                yield f"<td>{self.class_counts(subset.branch.counts, 'label_counts')}</td>"
            yield "</tr>"
        yield "</table></div>"
        for each in quantities:
            if each not in columns:
                total = written(working.total.get(each))
                yield f'<p class="formula note">{text(each.symbol, lang)} = {total}</p>'

    def _per_value(self, section: Section, shown: dict[Subset, str]) -> Iterator[str]:
        yield self._heading(section)
        for quantity in section.shown:
            name = f"{text(quantity.symbol, self._lang)} =" if quantity.symbol else "{}:"
            yield '<p class="per-value">'
            for subset, value in shown.items():
                if cell := subset.get(quantity):
                    yield f'<span class="formula">{name.format(value)} {written(cell)}</span> '
            yield "</p>"

    def _per_attribute(self, section: Section, working: Working) -> Iterator[str]:
        quantities = section.shown
        if working.get(quantities[0]):
            yield self._heading(section)
            for each in quantities:
                name = text(each.symbol or section.rule or "", self._lang)
                result = written(working.get(each))
                yield f'<p class="formula{" result" * section.decides}">{name} = {result}</p>'

    def _tried(self, tried: Tried) -> Iterator[str]:
        lang, texts = self._lang, 2 if tried.view == "partitions" else 1

        def cells(tag: str, row: Sequence[Words]) -> str:
            return "".join(
                f"<{tag}{_NUMBER * (place >= texts)}>{text(each, lang, LONGEST_CONDITION)}</{tag}>"
                for place, each in enumerate(row)
            )

        yield f"<details><summary>{text(tried.summary, lang)}</summary>"
        yield f"<table><tr>{cells('th', tried.headings)}</tr>"
        for place, row in enumerate(tried.rows[:_MOST_TRIED]):
            yield f'<tr class="{"chosen" * (place == tried.taken)}">{cells("td", row)}</tr>'
        yield "</table>"
        yield from (note(each, lang) for each in tried.notes)
        if len(tried.rows) > _MOST_TRIED:
            yield self._left_out(_("For the rest:"), tried.view)
        yield "</details>"
