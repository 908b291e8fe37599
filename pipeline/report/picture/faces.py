"""What a card says, and how it looks. Styles are attributes, so they can't leak into a notebook's page."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ...base.messages import Language, Message, _, sentences
from ...model.tree import Tree
from ...model.words import MOST_VALUES, edge_label
from ...store.run_file import RunFile
from ..kinds import view_of
from ..overview import is_small, unit
from ..wording import leaf_count, say, shortened_apart
from .cards import Card, drawn_leaves
from .colours import FAINT, OUTLINE, PAPER, SCHEMES
from .text import in_lines, shortened, text_svg, text_width, tooltip_svg

CARD_HEIGHT, LINE_HEIGHT = 46, 14
LABEL_SIZE, SMALL_SIZE = 12, 11  # 11 px is just above 8 pt
PADDING, BADGE_WIDTH = 8, 19
_NARROWEST, _TITLE_ROOM, _LABEL_ROOM = 72, 170, 160
_TITLE_SIZE = 13
_WIDE_TITLE_SIZE = 1.15 * _TITLE_SIZE  # bold DejaVu Sans, which Linux may use, is that much wider than Arial
_THINNEST_EDGE, _THICKEST_EDGE = 1.2, 13


class Badge(NamedTuple):
    """A finding's mark. That of a low finding is hollow."""

    rank: int
    is_low: bool = False


class Face(NamedTuple):
    """A card's words, shortened to fit."""

    label: tuple[str, ...]  # the lines on the edge that leads to it
    question: str  # the title of an open split
    answer: str  # the title of a leaf, or of a folded split, which looks like a leaf
    counts: str
    rate: str = ""
    tail: str = ""  # shown beside the card while it is folded
    description: str = ""  # in full, for a tooltip or a screen reader
    number: str = ""  # by which `explain` and the workbook know the node
    finding: Badge | None = None

    @property
    def label_width(self) -> int:
        return max((text_width(line, LABEL_SIZE) for line in self.label), default=0) + PADDING

    @property
    def width(self) -> int:
        figures = text_width(f"{self.counts}    {self.rate}".rstrip(), SMALL_SIZE)
        title = max(text_width(each, _WIDE_TITLE_SIZE) for each in (self.question, self.answer))
        return max(_NARROWEST, max(title + bool(self.finding) * BADGE_WIDTH, figures) + 2 * PADDING)

    @property
    def tail_width(self) -> int:
        return text_width(self.tail, SMALL_SIZE) + 2 * PADDING if self.tail else 0


def badge_svg(badge: Badge, x: float, y: float) -> str:
    """A finding's mark, around its middle."""
    blank, circle = f' class="blank" fill="{PAPER}"', f'<circle cx="{x:g}" cy="{y:g}"'
    hollow = f'{circle} r="6.5"{blank}/>' if badge.is_low else ""
    number = text_svg(
        str(badge.rank), x, y + 4, SMALL_SIZE, f'{"" if hollow else blank} text-anchor="middle"'
    )
    return f'<g class="badge">{circle} r="7.5"/>{hollow}{number}</g>'


class Painter:
    def __init__(self, run: RunFile, lang: Language, badges: Mapping[int, Badge], in_view: Tree) -> None:
        """`badges` are by node. `in_view` is the run's tree, cut to what is unfolded at first."""
        self.tree, self.lang, self._unit = run.tree, lang, unit(run)
        self.colours = SCHEMES[type(self.tree.target)](
            run, shortened_apart(self.tree.labels, _title), in_view
        )
        self.leaves = drawn_leaves(self.tree)
        self._badges, self._view = badges, view_of(self.tree)
        self._is_small = is_small(run)
        questions = [each.name.rstrip("?？") + "?" for each in self.tree.attributes]
        self._questions = shortened_apart(questions, _title)

    def caption(self) -> Message:
        """How to read a card's figures."""
        edges = _("Edge width shows weight.") if self.tree.target.is_weighted else self._unit.edge_width
        return sentences(edges, *self.colours.caption())

    def faces(self, siblings: Sequence[Card]) -> dict[Card, Face]:
        """The faces of a node's branches, shortened together so that no two read the same."""
        labels = {card: self._label(card.node) for card in siblings if not card.is_stand_in}
        short = shortened_apart([*labels.values()], partial(shortened, size=LABEL_SIZE, room=2 * _LABEL_ROOM))
        faces = {card: self._stand_in_face(card) for card in siblings if card.is_stand_in}
        for (card, label), short_label in zip(labels.items(), short, strict=True):
            faces[card] = self._face(card.node, label, short_label)
        return faces

    def _stand_in_face(self, card: Card) -> Face:
        title = _("{n:,} more branches", n=len(card.branches)).say(self.lang)
        rows = self._unit.count(float(self.tree.rows[card.branches].sum())).say(self.lang)
        return Face((), title, title, rows, description=f"{title}, {rows}")

    def _face(self, node: int, label: str, short_label: str) -> Face:
        tree = self.tree
        rows = self._unit.count(float(tree.rows[node])).say(self.lang)
        title, question, tail = say(self._view.label(node), self.lang), "", ""
        if tree.is_split[node]:
            title, question = tree.split_attribute(node).name, self._questions[tree.attribute[node]]
            tail = leaf_count(int(self.leaves[node])).say(self.lang)
        elif tree.cut[node] and self._is_small:
            tail = _("pruned").say(self.lang)
        return Face(
            label=in_lines(short_label, LABEL_SIZE, _LABEL_ROOM),
            question=question,
            answer=say(self.colours.answer(node), self.lang),
            counts=self.colours.counts(node) or rows,
            rate=self.colours.rate(node),
            tail=tail,
            description=f"{label} → {title}, {rows}" if node else f"{title}, {rows}",
            number=f"#{node}",
            finding=self._badges.get(node),
        )

    def _label(self, node: int) -> str:
        if not node:
            return ""
        # Name fewer of a set's values until the label fits: whole values read better than shortened ones.
        for most in range(MOST_VALUES, 0, -1):
            words = edge_label(self.tree, node, self.lang, most)
            if text_width(words, LABEL_SIZE) <= 2 * _LABEL_ROOM:
                break
        return words if self.tree.condition(node).codes else words.replace("<=", "≤")

    def _rows(self, card: Card) -> float:
        return float(self.tree.n[card.branches if card.is_stand_in else card.node].sum())

    def edge_width(self, card: Card) -> float:
        share = self._rows(card) / float(self.tree.n[0])
        return round(_THINNEST_EDGE + share * (_THICKEST_EDGE - _THINNEST_EDGE), 1)

    def edge_dashes(self, card: Card) -> str:
        return "none" if self._rows(card) else "4 3"

    def box_svg(self, card: Card, face: Face, is_open: bool) -> str:
        """A box and what it holds. The origin is the middle of its left side."""
        title, indent = face.question if is_open else face.answer, bool(face.finding) * BADGE_WIDTH
        parts = [
            tooltip_svg(face.description),
            f'<rect y="{-CARD_HEIGHT // 2}" width="{card.width}" height="{CARD_HEIGHT}" '
            f"{self._box_style(card, is_open)}/>",
            text_svg(title, PADDING + indent, -8, _TITLE_SIZE, ' font-weight="bold"'),
            text_svg(face.counts, PADDING, 6, SMALL_SIZE, FAINT),
        ]
        right = card.width - PADDING
        if face.finding:
            parts.append(badge_svg(face.finding, PADDING + 7, -12.5))
        if face.rate and (is_open or not title.startswith(face.rate)):
            parts.append(text_svg(face.rate, right, 6, SMALL_SIZE, ' text-anchor="end"'))
        if not card.is_stand_in:
            # The number shares a line with the bar, which no font can make wider.
            parts.append(text_svg(face.number, right, 19, SMALL_SIZE, f'{FAINT} text-anchor="end"'))
            x, room = float(PADDING), right - 2 * PADDING - text_width(face.number, SMALL_SIZE)
            for colour, share in self.colours.bar(card.node):
                parts.append(f'<path d="M{x:.1f} 12h{share * room:.1f}v5H{x:.1f}z" fill="{colour}"/>')
                x += share * room
        return "".join(parts)

    def _box_style(self, card: Card, is_open: bool) -> str:
        dashes = ' stroke-dasharray="4 3"' if card.is_stand_in or not self.tree.n[card.node] else ""
        if is_open or card.is_stand_in:
            return f'class="box blank" rx="2" fill="{PAPER}" stroke="{OUTLINE}"{dashes}'
        colour, opacity = self.colours.fill(card.node)
        return f'class="box" rx="9" fill="{colour}" fill-opacity="{opacity}" stroke="{colour}"{dashes}'


def _title(name: str) -> str:
    return shortened(name, _WIDE_TITLE_SIZE, _TITLE_ROOM)
