"""Page breaks for a node's tab, so that no step is split between two printed pages."""

import math
from collections.abc import Sequence
from itertools import pairwise

from .cells import BOTTOM_MARGIN, MARGIN, POINTS_AN_INCH, TOP_MARGIN, Tab

_A4 = 595, 842  # in points, as are all lengths here
# A tab stands upright while it is easy to read, or while it is legible and too tall to lie on its side.
_EASY_SCALE, _LEAST_SCALE = 0.7, 0.6


def paginate(tab: Tab, steps: Sequence[int], attributes: Sequence[int], header: range) -> None:
    """`steps` are the rows where the tab's tables start, and then its end.

    The first table, under `header`, is broken where one of its `attributes` starts if no page can hold it.
    """
    heights = [tab.height(range(*ends)) for ends in pairwise(steps)]
    is_tall = heights[0] * _LEAST_SCALE > _A4[0] - TOP_MARGIN - BOTTOM_MARGIN
    is_upright = tab.width * (_LEAST_SCALE if is_tall else _EASY_SCALE) <= _A4[0] - 2 * MARGIN
    paper_width, paper_height = _A4 if is_upright else reversed(_A4)
    room = paper_height - TOP_MARGIN - BOTTOM_MARGIN
    scale = min(1, (paper_width - 2 * MARGIN) * tab.pages_across / tab.width)
    if is_upright:
        tab.page.set_portrait()
    # The tab shrinks a little more if it then fits one page, or failing that if each of its tables does.
    fitting = [room / needed for needed in (sum(heights), max(heights), heights[0])]
    smaller = next((each for each in fitting if each >= _LEAST_SCALE), scale)
    if smaller < scale and tab.pages_across == 1:
        # The tab is fitted to the page's width, whatever the fonts, so wider margins make it smaller.
        scale, side = smaller, (paper_width - tab.width * smaller) / 2
        tab.page.set_margins(*(each / POINTS_AN_INCH for each in (side, side, TOP_MARGIN, BOTTOM_MARGIN)))
    room, repeated = math.ceil(room / scale), 0.0
    if heights[0] > room:
        tab.page.repeat_rows(header[0], header[-1])
        steps, repeated = sorted({*steps, *attributes[1:]}), tab.height(header)
    breaks, used = [], 0.0
    for start, end in pairwise(steps):
        height = tab.height(range(start, end))
        if used and used + height > room:
            breaks.append(start)
            used = repeated
        used += height
    tab.page.set_h_pagebreaks(breaks)
