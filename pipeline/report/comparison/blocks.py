"""A comparison as blocks, for the terminal, a document or a notebook."""

from collections.abc import Iterator

from ...base.messages import _
from ..blocks import BLANK_LINE, STEP, Block, Cell, Column, Heading, Paragraph, Table, Text, note
from ..lines import BOLD, DIM, PLAIN
from ..wording import Deferred, brief, say
from .base import Compared
from .chart import Chart, Mark

_PLOT_CELLS, _LONGEST_NAME = 24, 60
_MOST_ATTRIBUTES, _MOST_VALUES = 4, 3
_MIX_KEYS = ("share", "rate", "mix")


def opening(compared: Compared) -> Iterator[Block]:
    """The warnings come before any figure."""
    for warning in compared.warnings:
        yield Paragraph(Text(warning, BOLD), indent=0)
        yield BLANK_LINE
    yield Paragraph(Text(compared.answer, BOLD), indent=0)
    yield from (Paragraph(each, indent=0) for each in compared.details)
    yield Paragraph(Text(compared.basis, DIM), indent=0)


def segment_blocks(compared: Compared, *, plots: bool = True, level: int = STEP) -> Iterator[Block]:
    """The chart's table, and then each attribute's contributions. With `plots`, characters draw the chart."""
    chart, columns = compared.chart, compared.columns()
    names = Column("", [_name(mark, _LONGEST_NAME if plots else None) for mark in chart.marks], "<")
    nodes = Column(_("node"), [Text(str(mark.node or ""), DIM) for mark in chart.marks])
    figures = [Column(compared.label_heading, [Text(mark.label, BOLD) for mark in chart.marks])]
    if plots:
        plot = _dot if compared.view.is_effect else _step
        figures.append(Column("", [plot(chart, mark) for mark in chart.marks], "<"))
    of_mix = [columns.pop(key) for key in _MIX_KEYS if key in columns]
    yield Heading(compared.chart_title, level=level)
    yield Table.of([*[nodes] * compared.has_segments, names, *figures, *columns.values()])
    yield from map(note, compared.notes())
    if of_mix:
        table = Table.of([names, *of_mix])
        yield Heading(_("Rate and mix") if compared.view.is_rate else _("Mean and mix"), level=level)
        yield table._replace(rows=[*table.rows[1:-1], [Text(_("Total"), BOLD), *table.rows[-1][1:]]])
        for name, _size, meaning in compared.parts():
            yield note(_("{about}: {message}", about=name, message=meaning))
    yield from _contributions(compared, level)


def _name(mark: Mark, most: int | None) -> Cell:
    name = Deferred.of(lambda lang: brief(say(mark.name, lang), most)) if most else mark.name
    tags = [Text(_(" ({tag})", tag=mark.tag), DIM)] if mark.tag else []
    return [Text(name), *tags]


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
            _name(mark, _LONGEST_NAME),
            mark.label,
            *(column.cells[place] for column in attribute.columns),
        ]
        for attribute in found.attributes
        for place, mark in enumerate(attribute.marks)
    ]
    header = ["", "", compared.label_heading, *(column.heading for column in found.attributes[0].columns)]
    yield Heading(found.title, level=level)
    yield Table(rows, "<<".ljust(len(header), ">"), header)
    yield note(found.guide)
