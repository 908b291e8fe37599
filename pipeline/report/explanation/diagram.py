"""The tree as a textbook prints it: boxes for questions, ovals for answers, and no colour."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...base.messages import Language
from ...model.words import edge_label
from ...store.run_file import RunFile
from ..blocks import Table
from ..kinds import view_of
from ..outline import Entry, node_table, outline
from ..overview import is_small
from ..picture.text import FONTS, shortened, text_svg, text_width
from ..wording import leaf_count, say, shortened_apart

# As many boxes as one page holds, with a line for each.
_WHOLE_TREE, _TOP = 48, 36
# All lengths are in points.
SIZE, BOX_HEIGHT = 9, 17
_TEXT_ROOM, _PADDING, _GAP, _LEVEL, _BEND = 150, 7, 7, 56, 16
_PAGE_WIDTH, _PAGE_HEIGHT = 480, 660
_LEAST_SCALE_DOWNWARDS = 0.7
_GUIDE_WIDTH = 3

Point = tuple[float, float]


class Box(NamedTuple):
    parent: int | None  # its place among the boxes
    label: str  # on the edge that leads to it
    title: str
    is_leaf: bool

    @property
    def width(self) -> int:
        return max(text_width(self.title, SIZE), 2 * SIZE) + 2 * _PADDING

    @property
    def label_width(self) -> int:
        return text_width(self.label, SIZE) + 4


class Diagram(NamedTuple):
    boxes: Sequence[Box]  # each before its children
    table: Table  # the same tree, for plain text


class Placed(NamedTuple):
    box: Box
    middle: Point
    edge: Sequence[Point]  # from its parent; the root has none
    label_at: Point


class Layout(NamedTuple):
    placed: Sequence[Placed]
    width: float
    height: float

    @property
    def scale(self) -> float:
        """What makes it fit a page."""
        return min(1, _PAGE_WIDTH / self.width, _PAGE_HEIGHT / self.height)


def diagram(run: RunFile, lang: Language) -> Diagram:
    """A tree that is too large for a page shows its largest nodes."""
    entries = outline(run.tree, whole=_WHOLE_TREE, top=_TOP, empty=is_small(run))
    labels, titles = map(_shortened, zip(*(_words(run, entry, lang) for entry in entries), strict=True))
    boxes: list[Box] = []
    above: list[int] = []
    for place, entry in enumerate(entries):
        del above[len(entry.guides) // _GUIDE_WIDTH :]
        is_leaf = entry.node is not None and not run.tree.is_split[entry.node]
        boxes.append(Box(above[-1] if above else None, labels[place], titles[place], is_leaf))
        above.append(place)
    return Diagram(boxes, node_table(run, entries))


def _words(run: RunFile, entry: Entry, lang: Language) -> tuple[str, str]:
    """The label of an entry's edge, and its title."""
    tree, node = run.tree, entry.node
    label = entry.words.say(lang) if node is None else edge_label(tree, node, lang) if node else ""
    if node and not tree.condition(node).codes:
        label = label.replace("<=", "≤")
    if node is None or entry.folded_leaves:
        return label, f"… {leaf_count(entry.folded_leaves).say(lang)}"
    if tree.is_split[node]:
        return label, f"{tree.split_attribute(node).name.rstrip('?？')}?"
    return label, say(view_of(tree).label(node), lang)


def _shortened(texts: Sequence[str]) -> list[str]:
    """Texts that differ still do afterwards."""
    distinct = [*dict.fromkeys(texts)]
    short = shortened_apart(distinct, lambda text: shortened(text, SIZE, _TEXT_ROOM))
    return [short[distinct.index(text)] for text in texts]


def layout(boxes: Sequence[Box]) -> Layout:
    """Downwards, as in books, unless a page is too narrow for that."""
    downwards = _downwards(boxes)
    if downwards.scale >= _LEAST_SCALE_DOWNWARDS:
        return downwards
    return max(downwards, _indented(boxes), key=lambda each: each.scale)


def _middles(boxes: Sequence[Box], breadths: Sequence[float]) -> tuple[list[float], float]:
    """Each box's middle across the levels, and the room that all take. A subtree has a strip to itself."""
    children = [[at for at, box in enumerate(boxes) if box.parent == place] for place in range(len(boxes))]
    strips = list(breadths)
    for place in reversed(range(len(boxes))):
        strips[place] = max(strips[place], sum(strips[child] for child in children[place]))
    starts = [0.0] * len(boxes)
    for place, own in enumerate(children):
        start = starts[place] + (strips[place] - sum(strips[child] for child in own)) / 2
        for child in own:
            starts[child], start = start, start + strips[child]
    middles = [start + strip / 2 for start, strip in zip(starts, strips, strict=True)]
    return middles, strips[0]


def _downwards(boxes: Sequence[Box]) -> Layout:
    """An edge slants to a point above its box, and its label stands on the upright rest of it."""
    xs, width = _middles(boxes, [max(box.width, box.label_width) + _GAP for box in boxes])
    placed: list[Placed] = []
    for box, x in zip(boxes, xs, strict=True):
        y, edge = BOX_HEIGHT / 2 + 1, []
        if box.parent is not None:
            from_x, from_y = placed[box.parent].middle
            y, top = from_y + _LEVEL, from_y + BOX_HEIGHT / 2
            edge = [(from_x, top), (x, top + _BEND), (x, y - BOX_HEIGHT / 2)]
        placed.append(Placed(box, (x, y), edge, (x, y - BOX_HEIGHT / 2 - 11)))
    return Layout(placed, width, max(each.middle[1] for each in placed) + BOX_HEIGHT / 2 + 1)


def _indented(boxes: Sequence[Box]) -> Layout:
    """A line for each box, which follows its label. The edges hang from the start of the parent's line."""
    placed: list[Placed] = []
    starts: list[float] = []
    for place, box in enumerate(boxes):
        y, start, room, edge = (place + 0.5) * (BOX_HEIGHT + 2), 1.0, 0, []
        if box.parent is not None:
            stem, above = starts[box.parent] + _PADDING, placed[box.parent]
            start, room = stem + _GAP, box.label_width + _GAP
            top = above.middle[1] + (BOX_HEIGHT / 2 if above.box.parent is None else SIZE / 2 + 1)
            edge = [(stem, top), (stem, y), (start + room, y)]
        starts.append(start)
        placed.append(Placed(box, (start + room + box.width / 2, y), edge, (start + box.label_width / 2, y)))
    width = max(each.middle[0] + each.box.width / 2 for each in placed) + 1
    return Layout(placed, width, len(boxes) * (BOX_HEIGHT + 2))


def as_svg(drawn: Layout, pixels_a_point: int) -> str:
    width, height = (round(pixels_a_point * drawn.scale * side) for side in (drawn.width, drawn.height))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {drawn.width} {drawn.height}" font-family="{FONTS}" text-anchor="middle">'
        '<rect width="100%" height="100%" fill="white"/>'
        f"{''.join(part for each in drawn.placed for part in _svg_parts(each))}</svg>"
    )


def _svg_parts(placed: Placed) -> Iterator[str]:
    def framed(text: str, middle: Point, width: float, height: float, look: str = "") -> str:
        x, y = middle
        frame = f'x="{x - width / 2}" y="{y - height / 2}" width="{width}" height="{height}"'
        return f'<rect {frame} fill="white" {look}/>{text_svg(text, x, y + SIZE * 0.36, SIZE)}'

    box, ink = placed.box, 'stroke="black" stroke-width="0.6"'
    if placed.edge:
        yield f'<polyline points="{" ".join(f"{x},{y}" for x, y in placed.edge)}" fill="none" {ink}/>'
        yield framed(box.label, placed.label_at, box.label_width, SIZE + 3)
    yield framed(
        box.title, placed.middle, box.width, BOX_HEIGHT, f'{ink} rx="{box.is_leaf * BOX_HEIGHT / 2}"'
    )
