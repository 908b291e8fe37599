"""A comparison's answer and chart, which head its picture."""

from collections.abc import Iterator

from ...base.messages import Language, _, sentences
from ..comparison import Compared
from ..comparison.chart import Chart, Mark
from ..wording import Words, joined, say
from .colours import EDGE, FAINT, HIGH, LOW, OUTLINE, PAPER, REST
from .layouts import MARGIN
from .text import in_lines, shortened, text_svg, text_width, wrapped

_WIDTH, _PITCH, _THICKNESS, _GAP = 860, 34, 20, 16
_ANSWER_SIZE, _SIZE, _NOTE_SIZE, _NAME_ROOM = 17, 13, 12, 300
_COLOURS = {"high": HIGH, "low": LOW, "rest": REST}
_BOLD = ' font-weight="bold"'


def chart_svg(compared: Compared, lang: Language) -> tuple[str, int, int]:
    """The drawing, with its width and height."""
    drawing = _Drawing(lang)
    for warning in compared.warnings:
        drawing.paragraph(warning, _SIZE, f' fill="{HIGH}"{_BOLD}')
    drawing.paragraph(compared.answer, _ANSWER_SIZE, _BOLD)
    drawing.paragraph(sentences(*compared.details, compared.basis), _SIZE)
    drawing.chart(compared)
    if notes := compared.notes():
        drawing.paragraph(sentences(*notes), _NOTE_SIZE, FAINT)
    return f'<g class="chart">{"".join(drawing.parts)}</g>', _WIDTH + 2 * MARGIN, drawing.y + _GAP


class _Drawing:
    """It is drawn from the top down, and `y` is how far it has got."""

    def __init__(self, lang: Language) -> None:
        self._lang, self.parts, self.y = lang, list[str](), MARGIN

    def paragraph(self, words: Words, size: int, style: str = "") -> None:
        for line in wrapped(say(words, self._lang), size, _WIDTH):
            self.y += round(1.4 * size)
            self.parts.append(text_svg(line, MARGIN, self.y, size, style))
        self.y += _NOTE_SIZE // 2

    def chart(self, compared: Compared) -> None:
        chart, is_effect = compared.chart, compared.view.is_effect
        names, labels = (
            [self._name(mark) for mark in chart.marks],
            [self._label(compared, mark) for mark in chart.marks],
        )
        left = MARGIN + max(text_width(line, _SIZE) for name in names for line in name) + _GAP
        room = MARGIN + _WIDTH - left - max(text_width(each, _SIZE) for each in labels) - _GAP
        plot = _Plot(chart, left, room)
        self.y += _GAP + _NOTE_SIZE
        self.parts.append(text_svg(say(compared.label_heading, self._lang), left, self.y, _NOTE_SIZE, FAINT))
        top = self.y + _NOTE_SIZE // 2
        self.y = top + _PITCH * len(chart.marks)
        if is_effect:
            self.parts.append(f'<path d="M{plot.x(0):g} {top}V{self.y}" stroke="{OUTLINE}"/>')
            self.y += _GAP
            self.parts.append(
                text_svg("0", plot.x(0), self.y - 3, _NOTE_SIZE, f'{FAINT} text-anchor="middle"')
            )
        for place, (mark, name, label) in enumerate(zip(chart.marks, names, labels, strict=True)):
            middle, weight = top + _PITCH * (place + 0.5), "" if mark.segment else _BOLD
            for number, line in enumerate(name):
                y = middle + (number - (len(name) - 1) / 2) * (_SIZE + 1) + 4.5
                self.parts.append(text_svg(line, MARGIN, y, _SIZE, weight))
            is_last = place == len(names) - 1
            self.parts += (
                plot.dot(mark, middle) if is_effect else plot.step(mark, middle, is_joined=not is_last)
            )
            # An effect's label has its interval too, which would cross the line at 0.
            x = left + room if is_effect else plot.x(max(mark.start, mark.end))
            self.parts.append(text_svg(label, x + _GAP // 2, middle + 4.5, _SIZE, weight))

    def _name(self, mark: Mark) -> tuple[str, ...]:
        name = joined(mark.name, mark.tagged).say(self._lang)
        return in_lines(shortened(name, _SIZE, 2 * _NAME_ROOM), _SIZE, _NAME_ROOM)

    def _label(self, compared: Compared, mark: Mark) -> str:
        if not compared.view.is_effect or mark.figures.difference_low is None:
            return mark.label
        interval = compared.view.interval(mark.figures.difference_low, mark.figures.difference_high)
        return _("{what} ({detail})", what=mark.label, detail=interval).say(self._lang)


class _Plot:
    def __init__(self, chart: Chart, left: int, room: int) -> None:
        self._scale, self._is_cut, self._left, self._room = chart.scale, chart.is_cut, left, room

    def x(self, value: float) -> float:
        return round(self._left + self._room * self._scale.at(value) / 100, 1)

    def step(self, mark: Mark, middle: float, *, is_joined: bool) -> Iterator[str]:
        left, right = sorted(map(self.x, (mark.start, mark.end)))
        top = middle - _THICKNESS / 2
        if is_joined:
            yield f'<path d="M{self.x(mark.end):g} {top:g}v{_PITCH + _THICKNESS}" stroke="{OUTLINE}"/>'
        colour = _COLOURS[mark.tone] if mark.segment else EDGE
        size = f'width="{max(right - left, 2):g}" height="{_THICKNESS}"'
        yield f'<rect x="{left:g}" y="{top:g}" {size} fill="{colour}"/>'
        if self._is_cut and not mark.segment:
            x = self.x(0) + (8 if self._scale.low > 0 else -18)
            gap = f"M{x:g} {top + _THICKNESS:g}l6 -{_THICKNESS}h4l-6 {_THICKNESS}z"
            yield f'<path class="blank" d="{gap}" fill="{PAPER}"/>'

    def dot(self, mark: Mark, middle: float) -> Iterator[str]:
        colour, low, high = _COLOURS[mark.tone], mark.figures.difference_low, mark.figures.difference_high
        if low is not None and high is not None:
            line = f"M{self.x(low):g} {middle:g}H{self.x(high):g}"
            yield f'<path d="{line}" stroke="{colour}" stroke-width="2.5"/>'
        if mark.figures.difference is not None:
            yield f'<circle cx="{self.x(mark.end):g}" cy="{middle:g}" r="6.5" fill="{colour}"/>'
