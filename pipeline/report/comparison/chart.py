"""A comparison's chart, as a row for each mark. The terminal, the page and the picture all draw these."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from ...base.messages import _
from ..axis import Scale
from ..kinds.comparisons import ComparisonView
from ..wording import Words
from .segments import Figures, Segment

# A waterfall's axis starts at 0 if that leaves its steps at least this share of the width.
_LEAST_SHARE_FOR_STEPS = 0.25
_STUB = 0.25  # otherwise the shortest level keeps this much, as a share of the steps' range

Tone = Literal["high", "low", "rest"]
_TONES: dict[int, Tone] = {1: "high", 0: "rest", -1: "low"}


class Mark(NamedTuple):
    name: Words
    label: str
    tone: Tone
    start: float
    end: float
    figures: Figures
    segment: Segment | None = None  # None for a mark of the whole table
    tag: Words | None = None

    @property
    def tagged(self) -> Words:
        """The tag, to follow the name in plain text."""
        return _(" ({tag})", tag=self.tag) if self.tag else ""

    @property
    def node(self) -> int | None:
        return self.segment and self.segment.node


class Chart(NamedTuple):
    marks: Sequence[Mark]
    scale: Scale

    @property
    def is_cut(self) -> bool:
        """Whether the axis leaves out 0, so that the bars of the two levels are cut short."""
        return not self.scale.low <= 0 <= self.scale.high


def _tone(view: ComparisonView, difference: float | None) -> Tone:
    return _TONES[view.sign(difference or 0)]


def step(
    view: ComparisonView, name: Words, figures: Figures, start: float, segment: Segment | None = None
) -> Mark:
    """A bar as long as the contribution."""
    size, tag = figures.contribution or 0, view.absence(figures.n_a, figures.n_b)
    return Mark(name, view.signed(size), _tone(view, size), start, start + size, figures, segment, tag)


def waterfall(view: ComparisonView, whole: Figures, segments: Sequence[Segment]) -> Chart:
    """Side a's level, a step for each segment's contribution, and side b's level, where the steps end."""
    before, after = whole.value_a or 0, whole.value_b or 0
    levels = [*accumulate((each.figures.contribution or 0 for each in segments), initial=before)]
    steps = [
        step(view, each.words, each.figures, start, each)
        for each, start in zip(segments, levels, strict=False)
    ]
    first, last = (
        Mark(name, view.value_text(level), "rest", 0, level, whole)
        for name, level in zip(view.sides, (before, after), strict=True)
    )
    scale, low, high = Scale.of_bars(levels), min(levels), max(levels)
    # A lone step has no others to be told from, and a cut axis would only exaggerate it.
    if steps[1:] and 0 < high - low < _LEAST_SHARE_FOR_STEPS * (scale.high - scale.low):
        stub = _STUB * (high - low)
        scale = Scale(low - stub, high) if low > 0 else Scale(low, high + stub)
    return Chart([first, *steps, last], scale)


def effects(view: ComparisonView, whole: Figures, segments: Sequence[Segment]) -> Chart:
    """A dot for each segment's difference and for the overall one. It is grey if its interval includes 0."""

    def dot(name: Words, figures: Figures, segment: Segment | None = None) -> Mark:
        at, tone = (
            figures.difference or 0,
            "rest" if figures.includes_zero else _tone(view, figures.difference),
        )
        label, tag = view.signed(figures.difference), view.absence(figures.n_a, figures.n_b)
        return Mark(name, label, tone, at, at, figures, segment, tag)

    marks = [
        *(dot(each.words, each.figures, each) for each in segments if each.node),
        dot(_("all rows"), whole),
    ]
    ends = (
        at for each in marks for at in (each.end, each.figures.difference_low, each.figures.difference_high)
    )
    return Chart(marks, Scale.of_bars(ends))
