"""What a card says, and how it looks. Styles are attributes, so they can't leak into a notebook's page."""

from typing import NamedTuple

from ...messages import Language, _, sentences
from ...model.words import branch_words
from ...store.run_file import RunFile
from ...text import count
from ..outline import leaves_below
from ..overview import is_small
from ..wording import leaf_count, percent, row_count
from .cards import Card
from .colours import Colours
from .text import FAINT_INK, shortened, text_svg, text_width, tooltip_svg

CARD_HEIGHT = 42
BEND = 28  # the width of an edge's curve; its label sits on the straight part after that
_PADDING, _NARROWEST, _TITLE_ROOM, _LABEL_ROOM = 8, 68, 160, 190
_TITLE_SIZE, _LABEL_SIZE, _SMALL_SIZE, _NUMBER_SIZE = 13, 12, 11, 9
_THINNEST_EDGE, _THICKEST_EDGE = 1.2, 13
_MOST_LISTED_CLASSES = 3
_FAINT = f' fill="{FAINT_INK}"'


class Face(NamedTuple):
    """A card's words, shortened to fit."""

    label: str  # on the edge that leads to it
    title: str
    counts: str
    rate: str
    tail: str  # to its right, while it is folded
    description: str  # in full, for a tooltip or a screen reader
    number: str = ""  # by which `explain` and the workbook know the node

    @property
    def label_width(self) -> int:
        return text_width(self.label, _LABEL_SIZE) + _PADDING

    @property
    def width(self) -> int:
        figures = text_width(f"{self.counts}   {self.rate}".rstrip(), _SMALL_SIZE)
        title = text_width(self.title, _TITLE_SIZE) + text_width(f"  {self.number}", _NUMBER_SIZE)
        return max(_NARROWEST, max(title, figures) + 2 * _PADDING)

    @property
    def tail_width(self) -> int:
        return text_width(self.tail, _SMALL_SIZE) + 2 * _PADDING if self.tail else 0


class Painter:
    def __init__(self, run: RunFile, lang: Language) -> None:
        self.tree, self.lang = run.tree, lang
        self.positive = self.tree.labels.index(run.settings["positive"])
        self.colours = Colours(self.tree, self.positive)
        self.leaves = leaves_below(self.tree)
        self._is_small = is_small(run)
        self._lists_classes = len(self.tree.labels) <= _MOST_LISTED_CLASSES
        self._shows_rate = len(self.tree.labels) == 2 and not self._is_small

    def caption(self) -> str:
        """How to read a card's figures."""
        names = {
            label: shortened(self.tree.labels[label], _LABEL_SIZE, _TITLE_ROOM) for label in self.colours.own
        }
        return sentences(
            _("Edge width shows rows."),
            _("Counts are {order}.", order=" : ".join(names.values())) if self._lists_classes else None,
            _("% is the rate of {label}.", label=names[self.positive]) if self._shows_rate else None,
        ).say(self.lang)

    def face(self, card: Card) -> Face:
        tree, node = self.tree, card.node
        if card.is_stand_in:
            more = len(card.branches)
            title = _("{n:,} more branches", n=more).say(self.lang)
            rows = row_count(self._rows(card)).say(self.lang)
            return Face("", title, rows, "", "", f"{title}, {rows}")

        n, label, tail = float(tree.n[node]), self._label(node), ""
        counts = rows = row_count(n).say(self.lang)
        if n and self._lists_classes:
            counts = " : ".join(count(float(tree.counts[node, each])) for each in self.colours.own)
        rate = percent(tree.counts[node, self.positive] / n) if n and self._shows_rate else ""
        if tree.is_split[node]:
            title, leaves = f"{tree.split_attribute(node).name}?", int(self.leaves[node])
            tail = leaf_count(leaves).say(self.lang)
        else:
            title = tree.label(node)
            if tree.cut[node] and self._is_small:
                tail = _("pruned").say(self.lang)
        description = f"{label} → {title}, {rows}" if node else f"{title}, {rows}"
        label, title = shortened(label, _LABEL_SIZE, _LABEL_ROOM), shortened(title, _TITLE_SIZE, _TITLE_ROOM)
        return Face(label, title, counts, rate, tail, description, f"#{node}")

    def _label(self, node: int) -> str:
        if not node:
            return ""
        words = branch_words(self.tree, node, self.lang)
        return words if self.tree.condition(node).codes else words.replace("<=", "≤")

    def _rows(self, card: Card) -> float:
        return float(self.tree.n[card.branches if card.is_stand_in else card.node].sum())

    def edge_style(self, card: Card) -> str:
        share = self._rows(card) / self.tree.n[0]
        width = f'stroke-width="{_THINNEST_EDGE + share * (_THICKEST_EDGE - _THINNEST_EDGE):.1f}"'
        return width if share else f'{width} stroke-dasharray="4 3"'

    def card_svg(self, card: Card, face: Face) -> str:
        """The inside of a card's group, whose origin is the middle of the box's left side."""
        parts = [tooltip_svg(face.description)]
        if face.label:
            lift = 5 + round(self._rows(card) / self.tree.n[0] * _THICKEST_EDGE / 2)
            parts.append(text_svg(face.label, -5, -lift, _LABEL_SIZE, ' text-anchor="end"'))
        parts += [
            f'<rect class="box" y="{-CARD_HEIGHT // 2}" width="{card.width}" height="{CARD_HEIGHT}" '
            f"{self._box_style(card)}/>",
            text_svg(face.title, _PADDING, -6, _TITLE_SIZE, ' font-weight="bold"'),
            text_svg(face.counts, _PADDING, 8, _SMALL_SIZE, _FAINT),
        ]
        if face.number:
            style = f'{_FAINT} text-anchor="end"'
            parts.append(text_svg(face.number, card.width - _PADDING + 2, -8, _NUMBER_SIZE, style))
        if face.rate:
            parts.append(text_svg(face.rate, card.width - _PADDING, 8, _SMALL_SIZE, ' text-anchor="end"'))
        if not card.is_stand_in:
            x, room = float(_PADDING), card.width - 2 * _PADDING
            for colour, share in self.colours.shares(self.tree.counts[card.node]):
                parts.append(f'<path d="M{x:.1f} 12h{share * room:.1f}v5H{x:.1f}z" fill="{colour}"/>')
                x += share * room
        if face.tail:
            style = f'{_FAINT} class="tail"' + (' display="none"' if card.is_open else "")
            parts.append(text_svg(face.tail, card.width + _PADDING + 6, 4, _SMALL_SIZE, style))
        return "".join(parts)

    def _box_style(self, card: Card) -> str:
        dashes = ' stroke-dasharray="4 3"' if card.is_stand_in or not self.tree.n[card.node] else ""
        if self.tree.is_split[card.node]:
            return f'rx="2" fill="#fff" stroke="#6b7785"{dashes}'
        colour = self.colours.of(int(self.tree.prediction[card.node]))
        return f'rx="9" fill="{colour}" fill-opacity="{0.04 if dashes else 0.13}" stroke="{colour}"{dashes}'
