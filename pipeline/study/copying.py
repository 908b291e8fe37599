"""Figures that are wrong for a student's own table and right for a classmate's."""

from collections.abc import Iterator, Sequence

from .form import Form
from .grading import MarkedSheet, earns
from .problem import Question

# A figure's row labels and column heading, which are the same on everybody's sheet.
Place = tuple[str, ...]
Figures = dict[Place, float]

# Small counts often agree by chance, and other figures seldom. It takes ten counts, or four other figures.
_WEIGHT_OF_A_COUNT, _WEIGHT_OF_ANOTHER, _LEAST_WEIGHT = 2, 5, 20
_LEAST_SHARE_EXPLAINED = 0.8


def true_figures(form: Form) -> Figures:
    return {place: question.figure.value for place, question in _questions(form)}


def _questions(form: Form) -> Iterator[tuple[Place, Question]]:
    for grid in form.grids:
        for labels, slots in grid.rows:
            for heading, slot in zip(grid.headings[len(labels) :], slots, strict=True):
                if isinstance(slot, Question):
                    yield (*labels, heading), slot


def copied_from(sheet: MarkedSheet, tables: Sequence[Figures]) -> tuple[int, int] | None:
    """The table that explains nearly all of the root's figures that are not right, and how many those are."""
    tab = sheet.tabs[0]
    astray = [
        (place, answer, question.figure.is_count)
        for place, question in _questions(tab.form)
        if (answer := tab.entries[question].answer) and not answer.fits(question.figure.value)
    ]
    if all(map(earns, tab.cells.values())):
        return None
    found = []
    for position, figures in enumerate(tables):
        shared = [each for each in astray if each[0] in figures]
        fits = [(answer.value, is_count) for place, answer, is_count in shared if answer.fits(figures[place])]
        counts = sum(is_count for _value, is_count in fits)
        others = {value for value, is_count in fits if not is_count} - {0, 1}
        weight = _WEIGHT_OF_A_COUNT * counts + _WEIGHT_OF_ANOTHER * len(others)
        if weight >= _LEAST_WEIGHT and len(fits) >= _LEAST_SHARE_EXPLAINED * len(shared):
            found.append((position, len(fits)))
    return max(found, key=lambda each: each[1], default=None)
