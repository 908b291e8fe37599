"""A run's cards, drawn. tree.svg and the page hold the same ones; the page's scripts only move them."""

from collections.abc import Iterator

from ...base.messages import Language, Message, _
from ...store.run_file import RunFile
from ..findings import findings, findings_to_tell
from ..sizes import BestLeaves
from .cards import Card, choose_cards, shows_empty_branches
from .colours import EDGE
from .faces import Badge, Painter
from .layouts import BEND, LAYOUTS, MARGIN

_MOST_FINDINGS, _MOST_LOW_FINDINGS = 6, 3


class Picture:
    def __init__(
        self, run: RunFile, lang: Language, most_cards: int, most_depth: int, best: BestLeaves | None
    ) -> None:
        """With `best`, all that lies beyond those leaves is folded."""
        self.tree, self.lang, self.best = run.tree, lang, best
        self.findings = findings(run, findings_to_tell(run, _MOST_FINDINGS))
        self.low_findings = findings(run, findings_to_tell(run, _MOST_LOW_FINDINGS), low=True)
        marked = (*self.low_findings, *self.findings)
        badges = {each.node: Badge(each.rank, each.is_low) for each in marked if each.node is not None}
        in_view = best.tree if best else run.tree
        self.painter = Painter(run, lang, badges, in_view)
        self.cards = choose_cards(self.tree, most_cards, most_depth, in_view.is_split)
        self.faces = self.painter.faces(self.cards[:1])
        self.cards[0].x, self.cards[0].width = MARGIN, self.faces[self.cards[0]].width
        self._add_branches()

    def _add_branches(self) -> None:
        """A node's branches line up, as far to its right as their longest label needs."""
        branches: dict[int, list[Card]] = {}
        for card in self.cards:
            if card.owner:
                branches.setdefault(card.owner.node, []).append(card)
        card_of = {card.node: card for card in self.cards if not card.is_stand_in}
        for node, siblings in branches.items():
            faces = self.painter.faces(siblings)
            self.faces |= faces
            x = (
                card_of[node].x
                + card_of[node].width
                + BEND
                + max(face.label_width for face in faces.values())
            )
            width = max(face.width for face in faces.values())
            for card in siblings:
                card.x, card.width = x, width

    def drawing(self, direction: str = "right") -> tuple[str, int, int]:
        """The edges and cards in view, with the width and height that they take."""
        placed, width, height = LAYOUTS[direction](self.cards[0], self.faces, self.painter)
        edges = "".join(
            f'<path d="{each.edge}" stroke-width="{self.painter.edge_width(each.card)}" '
            f'stroke-dasharray="{self.painter.edge_dashes(each.card)}"/>'
            for each in placed[1:]
        )
        cards = "".join(f'<g transform="translate({each.x:g} {each.y:g})">{each.svg}</g>' for each in placed)
        return (
            f'<g class="edges" fill="none" stroke="{EDGE}">{edges}</g><g class="cards">{cards}</g>',
            width,
            height,
        )

    def omissions(self) -> Iterator[tuple[Message, str]]:
        """What the cards leave out, each with the command that shows it."""
        tree = self.tree
        has_rows = tree.is_leaf & (tree.n > 0)
        leaves, drawn = int(has_rows.sum()), sum(bool(has_rows[card.node]) for card in self.cards)
        if drawn < leaves:
            words = _(
                "{n:,} of the {leaves:,} leaves that have rows are not drawn. To list all:",
                n=leaves - drawn,
                leaves=leaves,
            )
            yield words, "gaintree export run.duckdb --format rules"
        if not shows_empty_branches(tree) and (empty := int(tree.is_leaf.sum()) - leaves):
            words = _("Branches with no rows ({n:,}) are not drawn. To list them:", n=empty)
            query = "select node, path from nodes where status = 'leaf' and n = 0"
            yield words, f'gaintree sql run.duckdb "{query}"'
