"""A comparison as blocks, for the terminal, a document or a notebook."""

from collections.abc import Iterator, Sequence
from itertools import chain

from ...base.messages import Language, _
from ..blocks import BLANK_LINE, STEP, Block, Cell, Column, Heading, Paragraph, Table, Text, note
from ..lines import BOLD, DIM, PLAIN
from ..wording import Deferred, Words, brief, say
from .base import Compared
from .chart import Chart, Mark

_PLOT_CELLS, _LONGEST_NAME, _LONGEST_CONDITION = 20, 40, 60
_MOST_ATTRIBUTES, _MOST_VALUES = 4, 3
_MIX_KEYS = ("share", "rate", "mix")


def warning_blocks(compared: Compared) -> Iterator[Block]:
    return (Paragraph(Text(each, BOLD), indent=0) for each in compared.warnings)


def opening(compared: Compared) -> Iterator[Block]:
    """The warnings come before any figure."""
    yield from warning_blocks(compared)
    yield from [BLANK_LINE] * bool(compared.warnings)
    yield Paragraph(Text(compared.answer, BOLD), indent=0)
    yield from (Paragraph(each, indent=0) for each in compared.details)
    yield Paragraph(Text(compared.basis, DIM), indent=0)


def segment_blocks(compared: Compared, *, plots: bool = True, level: int = STEP) -> Iterator[Block]:
    """The chart's table, and then each attribute's contributions. With `plots`, characters draw the chart."""
    chart, columns = compared.chart, compared.columns()
    names = Column("", [*map(_name, chart.marks)], "<")
    nodes = Column(_("node"), [Text(str(mark.node or 0), DIM) for mark in chart.marks])
    figures = [Column(compared.label_name, [Text(mark.label, BOLD) for mark in chart.marks])]
    if plots:
        plot = _dot if compared.view.is_effect else _step
        figures.append(Column("", [plot(chart, mark) for mark in chart.marks], "<"))
    of_mix = [columns.pop(key) for key in _MIX_KEYS if key in columns]
    numbered = [nodes] * compared.has_segments
    table = Table.of([*numbered, names, *figures, *columns.values()])
    if plots and numbered:
        table = table._replace(rows=[*chain.from_iterable(map(_in_lines, chart.marks, table.rows))])
    yield Heading(compared.chart_title, compared.label_unit, level)
    yield table
    yield from map(note, compared.notes(is_drawn=plots))
    if of_mix:
        table = Table.of([nodes, *of_mix, names])
        yield Heading(
            _("Rate and mix") if compared.view.is_rate else _("Mean and mix"), compared.label_unit, level
        )
        yield table._replace(rows=[*table.rows[1:-1], [*table.rows[-1][:-1], Text(_("Total"), BOLD)]])
        for name, _size, meaning in compared.parts():
            yield note(_("{about}: {message}", about=name, message=meaning))
    yield from _contributions(compared, level)


def _name(mark: Mark) -> list[Text]:
    return [Text(mark.name), Text(mark.tagged, DIM)]


def _in_lines(mark: Mark, row: Sequence[Cell]) -> list[Sequence[Cell]]:
    """A long name has a line for each condition, so that the figures stay in sight."""
    if not mark.segment or len(say(mark.name, "en")) <= _LONGEST_NAME:
        return [row]
    first, *others = (Deferred.of(_brief, each) for each in mark.segment.conditions)
    top: Sequence[Cell] = [row[0], [Text(first), Text(mark.tagged, DIM)], *row[2:]]
    below: list[Sequence[Cell]] = [["", [Text(" "), Text(_(" and "), DIM), Text(each)]] for each in others]
    return [top, *below]


def _brief(words: Words, lang: Language) -> str:
    return brief(say(words, lang), _LONGEST_CONDITION)


def _cell_at(chart: Chart, value: float) -> int:
    return round(chart.scale.at(value) / 100 * _PLOT_CELLS)


def _step(chart: Chart, mark: Mark) -> Cell:
    left, right = sorted(_cell_at(chart, each) for each in (mark.start, mark.end))
    if left == right:
        return Text(" " * max(left - 1, 0) + "·", DIM)
    return Text(" " * left + "■" * (right - left), PLAIN if mark.segment else DIM)


def _dot(chart: Chart, mark: Mark) -> Cell:
    cells, figures = [" "] * (_PLOT_CELLS + 1), mark.figures
    if figures.difference_low is not None and figures.difference_high is not None:
        for place in range(
            _cell_at(chart, figures.difference_low), _cell_at(chart, figures.difference_high) + 1
        ):
            cells[place] = "─"
    zero = _cell_at(chart, 0)
    cells[zero] = "┼" if figures.difference_low is not None and figures.includes_zero else "│"
    if figures.difference is not None:
        cells[_cell_at(chart, mark.end)] = "●"
    return "".join(cells)


def _contributions(compared: Compared, level: int) -> Iterator[Block]:
    if not (found := compared.by_attribute(_MOST_ATTRIBUTES, _MOST_VALUES)):
        return
    rows: list[list[Cell]] = [
        [
            "" if place else Text(brief(attribute.name, _LONGEST_NAME), BOLD),
            [Text(Deferred.of(_brief, mark.name)), Text(mark.tagged, DIM)],
            mark.label,
            *(column.cells[place] for column in attribute.columns),
        ]
        for attribute in found.attributes
        for place, mark in enumerate(attribute.marks)
    ]
    header = ["", "", compared.label_name, *(column.heading for column in found.attributes[0].columns)]
    yield Heading(found.title, compared.label_unit, level)
    yield Table(rows, "<<".ljust(len(header), ">"), header)
    yield from map(note, found.guide)
