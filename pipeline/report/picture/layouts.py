"""Where the cards go: to the right, so that long names and many leaves stay legible, or down, as in books."""

from collections.abc import Iterator
from typing import NamedTuple

from .cards import Card
from .colours import FAINT
from .faces import CARD_HEIGHT, LABEL_SIZE, LINE_HEIGHT, PADDING, SMALL_SIZE, Face, Painter
from .text import text_svg

MARGIN = 12
PITCH = CARD_HEIGHT + 6
BEND = 28  # the length of an edge's curve; its label comes after that
_GAP = 10


class Placed(NamedTuple):
    """A card in view."""

    card: Card
    x: float  # of the middle of its left side
    y: float
    edge: str  # the path that leads to it
    svg: str  # its label, box and tail


def in_view(root: Card) -> Iterator[tuple[Card, Card | None]]:
    """Each card with its parent, as a printed tree lists them."""
    stack: list[tuple[Card, Card | None]] = [(root, None)]
    while stack:
        card, parent = stack.pop()
        yield card, parent
        stack += [(child, card) for child in reversed(card.shown_children())]


def label_on_edge(face: Face, edge_width: float) -> str:
    """The first line is above the edge, and any second one below it."""
    lift = 4 + round(edge_width / 2)
    lines = zip(face.label, (-lift, lift + 9), strict=False)
    return "".join(text_svg(line, -5, y, LABEL_SIZE, ' text-anchor="end"') for line, y in lines)


def label_above(face: Face, x: float, style: str = "") -> str:
    first = -CARD_HEIGHT // 2 - 5 - (len(face.label) - 1) * LINE_HEIGHT
    lines = enumerate(face.label)
    return "".join(text_svg(line, x, first + place * LINE_HEIGHT, LABEL_SIZE, style) for place, line in lines)


def box_and_tail(painter: Painter, card: Card, face: Face, is_open: bool) -> str:
    tail = text_svg(face.tail, card.width + PADDING + 6, 4, SMALL_SIZE, FAINT)
    box = painter.box_svg(card, face, is_open)
    return f'{box}<g class="tail">{tail}</g>' if face.tail and not is_open else box


def right_edge(card: Card, face: Face) -> int:
    return card.x + card.width + face.tail_width + MARGIN


def to_the_right(root: Card, faces: dict[Card, Face], painter: Painter) -> tuple[list[Placed], int, int]:
    """The placed cards, the width and the height. Leaves and folded cards stack; a parent is midway."""
    parents, y, ends = dict(in_view(root)), {}, 0
    for card in parents:
        y[card] = MARGIN + (ends + 0.5) * PITCH
        ends += not card.is_open
    for card in reversed(parents):
        if children := card.shown_children():
            y[card] = (y[children[0]] + y[children[-1]]) / 2
    placed = []
    for card, parent in parents.items():
        edge, face = "", faces[card]
        if parent:
            drop = y[card] - y[parent]
            edge = f"M{parent.x + parent.width} {y[parent]:g}"
            edge += f"c{BEND // 2} 0 {BEND // 2} {drop:g} {BEND} {drop:g}H{card.x}"
        svg = label_on_edge(face, painter.edge_width(card)) + box_and_tail(painter, card, face, card.is_open)
        placed.append(Placed(card, card.x, y[card], edge, svg))
    return placed, max(right_edge(card, faces[card]) for card in parents), ends * PITCH + 2 * MARGIN


def downwards(root: Card, faces: dict[Card, Face], painter: Painter) -> tuple[list[Placed], int, int]:
    """The placed cards, the width and the height. A card's strip is as wide as it or its branches need."""
    parents = dict(in_view(root))
    pitch = CARD_HEIGHT + 2 * BEND + LINE_HEIGHT * max(len(faces[card].label) for card in parents)
    middle, width = _middles(parents, faces)
    y: dict[Card, int] = {}
    placed = []
    for card, parent in parents.items():
        edge, face, centred = "", faces[card], ' text-anchor="middle"'
        y[card] = y[parent] + pitch if parent else MARGIN + CARD_HEIGHT // 2
        if parent:
            top = y[parent] + CARD_HEIGHT // 2
            end = y[card] - CARD_HEIGHT // 2 - LINE_HEIGHT * len(face.label) - 5
            edge = f"M{middle[parent]:g} {top}C{middle[parent]:g} {top + BEND} "
            edge += f"{middle[card]:g} {end - BEND} {middle[card]:g} {end}"
        svg = label_above(face, card.width / 2, centred) + painter.box_svg(card, face, card.is_open)
        if face.tail and not card.is_open:
            svg += text_svg(face.tail, card.width / 2, CARD_HEIGHT // 2 + 13, SMALL_SIZE, FAINT + centred)
        placed.append(Placed(card, middle[card] - card.width / 2, y[card], edge, svg))
    return placed, width + 2 * MARGIN, max(y.values()) + CARD_HEIGHT // 2 + LINE_HEIGHT + MARGIN


def _middles(parents: dict[Card, Card | None], faces: dict[Card, Face]) -> tuple[dict[Card, float], int]:
    """The middle of each card, across the picture, and the width of all."""
    own = {card: max(card.width, faces[card].label_width) + _GAP for card in parents}
    strip: dict[Card, int] = {}
    for card in reversed(parents):
        strip[card] = max(own[card], sum(strip[child] for child in card.shown_children()))
    root = next(iter(parents))
    left = {root: float(MARGIN)}
    for card in parents:
        children = card.shown_children()
        x = left[card] + (strip[card] - sum(strip[child] for child in children)) / 2
        for child in children:
            left[child], x = x, x + strip[child]
    middle: dict[Card, float] = {}
    for card in reversed(parents):
        first, last = left[card] + own[card] / 2, left[card] + strip[card] - own[card] / 2
        children = card.shown_children()
        between = (middle[children[0]] + middle[children[-1]]) / 2 if children else first
        middle[card] = round(min(max(between, first), last), 1)
    return middle, strip[root]


LAYOUTS = {"right": to_the_right, "down": downwards}
