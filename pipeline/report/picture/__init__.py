"""The tree as a picture, growing to the right so that long names and many leaves stay legible.

tree.svg and the page hold the same cards. When nodes fold, the page's tree.js only stacks them again.
"""

from collections.abc import Iterator
from itertools import groupby

from ...messages import Language, _
from ...store.run_file import RunFile
from .cards import Card, choose_cards, shows_empty_branches
from .colours import REST
from .faces import BEND, CARD_HEIGHT, Painter
from .text import FAINT_INK, FONTS, INK, shortened, text_svg, text_width, tooltip_svg

MARGIN = 12
PITCH = CARD_HEIGHT + 6
_MOST_CARDS, _MOST_DEPTH = 600, 25
_KEY_SIZE, _KEY_PITCH, _KEY_NAME_ROOM, _NARROWEST_PICTURE = 12, 20, 200, 480


class Picture:
    def __init__(self, run: RunFile, lang: Language, most_cards: int, most_depth: int) -> None:
        self.tree, self.lang = run.tree, lang
        self.painter = Painter(run, lang)
        self.cards = choose_cards(self.tree, most_cards, most_depth)
        self.faces = {card: self.painter.face(card) for card in self.cards}
        self._place_across()

    def _place_across(self) -> None:
        """A node's branches line up, as far to its right as their longest label needs."""
        root = self.cards[0]
        root.x, root.width = MARGIN, self.faces[root].width
        branches: dict[int, list[Card]] = {}
        for owner, children in groupby(self.cards[1:], key=lambda card: card.owner or root):
            branches.setdefault(owner.node, []).extend(children)
        card_of = {card.node: card for card in self.cards if not card.is_stand_in}
        for node, siblings in branches.items():
            edge_x = card_of[node].x + card_of[node].width
            x = edge_x + BEND + max(self.faces[card].label_width for card in siblings)
            width = max(self.faces[card].width for card in siblings)
            for card in siblings:
                card.edge_x, card.x, card.width = edge_x, x, width

    def _place_down(self) -> dict[Card, float]:
        """The cards in view, parents first. Leaves and folded cards are stacked; a parent is midway."""
        heights, stack, ends = {}, [self.cards[0]], 0
        while stack:
            card = stack.pop()
            heights[card] = MARGIN + (ends + 0.5) * PITCH
            ends += not card.is_open
            stack += reversed(card.shown_children())
        for card in reversed(heights):
            if children := card.shown_children():
                heights[card] = (heights[children[0]] + heights[children[-1]]) / 2
        return heights

    def right_edge(self, card: Card) -> int:
        return card.x + card.width + self.faces[card].tail_width + MARGIN

    def drawing(self) -> tuple[str, int, int]:
        """The edges and cards in view, with the width and height that they take."""
        heights = self._place_down()
        edges = (
            f'<path d="M{child.edge_x} {y:g}c{BEND // 2} 0 {BEND // 2} {heights[child] - y:g} {BEND} '
            f'{heights[child] - y:g}H{child.x}" {self.painter.edge_style(child)}/>'
            for card, y in heights.items()
            for child in card.shown_children()
        )
        cards = (
            f'<g transform="translate({card.x} {y:g})">{self.painter.card_svg(card, self.faces[card])}</g>'
            for card, y in heights.items()
        )
        markup = (
            f'<g class="edges" fill="none" stroke="#b9c2cc">{"".join(edges)}</g>'
            f'<g class="cards" fill="{INK}" font-family="{FONTS}">{"".join(cards)}</g>'
        )
        return markup, max(map(self.right_edge, heights)), round(max(heights.values()) + PITCH / 2 + MARGIN)

    def key(self) -> list[tuple[str, str]]:
        """Each colour, with the class that it stands for."""
        own, labels = self.painter.colours.own, self.tree.labels
        key = [(colour, shortened(labels[label], _KEY_SIZE, _KEY_NAME_ROOM)) for label, colour in own.items()]
        if rest := len(labels) - len(own):
            key.append((REST, _("{n} more classes", n=rest).say(self.lang)))
        return key

    def omissions(self) -> Iterator[tuple[str, str]]:
        """What the cards leave out, each with the command that shows it."""
        tree = self.tree
        leaves = int(self.painter.leaves[0])
        drawn = sum(bool(tree.is_leaf[card.node] and tree.n[card.node]) for card in self.cards)
        if drawn < leaves:
            words = _(
                "{n:,} of the {leaves:,} leaves that have rows are not drawn. To list all:",
                n=leaves - drawn,
                leaves=leaves,
            )
            yield words.say(self.lang), "gaintree export run.duckdb --format rules"
        if not shows_empty_branches(tree) and (empty := int(tree.is_leaf.sum()) - leaves):
            words = _("Branches with no rows ({n:,}) are not drawn. To list them:", n=empty)
            query = "select node, path from nodes where status = 'leaf' and n = 0"
            yield words.say(self.lang), f'gaintree sql run.duckdb "{query}"'


def tree_svg(run: RunFile, lang: Language | None = None) -> str:
    picture = Picture(run, lang or run.lang, _MOST_CARDS, _MOST_DEPTH)
    drawing, width, height = picture.drawing()
    key, key_width, key_height = _key_svg(picture, max(width, _NARROWEST_PICTURE))
    width, height = max(width, key_width), height + key_height
    title = _("Decision tree for {target}", target=run.tree.target.name).say(picture.lang)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" xml:lang="{picture.lang}">{tooltip_svg(title)}'
        f'<rect width="100%" height="100%" fill="#fff"/>{key}'
        f'<g transform="translate(0 {key_height})">{drawing}</g></svg>\n'
    )


def _key_svg(picture: Picture, room: int) -> tuple[str, int, int]:
    """The target, its classes' colours and the notes, above the drawing; and their width and height."""
    target = shortened(picture.tree.target.name, _KEY_SIZE, _KEY_NAME_ROOM)
    y = MARGIN + _KEY_SIZE
    parts = [text_svg(target, MARGIN, y, _KEY_SIZE, ' font-weight="bold"')]
    x = 2 * MARGIN + text_width(target, _KEY_SIZE)
    for colour, name in picture.key():
        width = text_width(name, _KEY_SIZE) + 28
        if x + width > room:
            x, y = MARGIN, y + _KEY_PITCH
        parts.append(f'<rect x="{x}" y="{y - 10}" width="11" height="11" rx="2" fill="{colour}"/>')
        parts.append(text_svg(name, x + 16, y, _KEY_SIZE))
        x += width
    notes = [picture.painter.caption(), *map(" ".join, picture.omissions())]
    for note in notes:
        y += _KEY_PITCH
        parts.append(text_svg(note, MARGIN, y, _KEY_SIZE, f' fill="{FAINT_INK}"'))
    width = max(room, *(text_width(note, _KEY_SIZE) + 2 * MARGIN for note in notes))
    return f'<g fill="{INK}" font-family="{FONTS}">{"".join(parts)}</g>', width, y + 4
