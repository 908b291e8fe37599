"""The page's tree: every card with the panel that a click on it shows, packed for assets/tree.js."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...base.messages import Language
from ...base.sql_builder import read_sql
from ...model.condition import Path, extend
from ...model.words import condition_words, join_words
from ...store.run_file import RunFile
from ..node_steps import NodeSteps, read_steps
from ..overview import is_small
from ..picture.cards import Card, fold_to_fit
from ..picture.drawing import Picture
from ..picture.faces import CARD_HEIGHT, LINE_HEIGHT
from ..picture.layouts import BEND, MARGIN, PITCH, box_and_tail, label_above, label_on_edge
from ..sizes import BestLeaves, first_sight
from ..wording import brief
from ..worksheet import Worksheet
from .cases import CaseForm, case_form
from .markup import LONGEST_CONDITION
from .panel import Panel

_MOST_DEPTH = 100
_MOST_STEP_LINES_WITH_LOSERS = 300  # beyond these, only a node's winner is worked out
_ENDS_AT_FIRST_SIGHT, _WIDTH_AT_FIRST_SIGHT = 20, 1600


class PageLimits(NamedTuple):
    """How much of a tree a page may hold."""

    cards: int = 12_000
    cards_of_a_larger_tree: int = 3_000  # for a tree that has more nodes than `cards`
    step_lines: int = 20_000
    packed_bytes: int = 4_000_000


class PackedTree(NamedTuple):
    picture: Picture
    root_panel: str
    form: CaseForm | None
    packed: str  # gzipped JSON, in base64
    without_steps: int  # nodes whose steps there was no room for


def packed_tree(run: RunFile, lang: Language, limits: PageLimits) -> PackedTree:
    is_whole = int((~run.tree.pruned & (run.tree.n > 0)).sum()) < limits.cards
    most_cards, most_lines = limits.cards if is_whole else limits.cards_of_a_larger_tree, limits.step_lines
    best = first_sight(run)
    while True:
        tree = _pack(run, lang, best, most_cards, most_lines)
        # Only very long names can outgrow the page.
        if len(tree.packed) <= limits.packed_bytes or not most_lines:
            return tree
        most_cards, most_lines = most_cards // 2, most_lines // 2


def _pack(
    run: RunFile, lang: Language, best: BestLeaves | None, most_cards: int, most_lines: int
) -> PackedTree:
    picture = Picture(run, lang, most_cards, _MOST_DEPTH, best)
    if not best:
        fold_to_fit(picture.cards, _ENDS_AT_FIRST_SIGHT, _WIDTH_AT_FIRST_SIGHT)
    nodes = [card.node for card in picture.cards if not card.is_stand_in]
    left_out, winner_only = _room_for_steps(run, nodes, most_lines)
    steps = read_steps(run, (node for node in nodes if node not in left_out), winner_only=winner_only)
    steps |= read_steps(run, left_out, with_candidates=False)
    panels = _panels(run, picture, {node: steps[node] for node in nodes}, left_out, winner_only)
    return packed_picture(picture, panels, len(left_out))


def packed_picture(picture: Picture, panels: Mapping[int, str], without_steps: int = 0) -> PackedTree:
    """`panels` has the HTML of each card's node."""
    places = {card: place for place, card in enumerate(picture.cards)}
    cards = [
        _card(picture, card)
        | {
            "children": [places[child] for child in card.children],
            "panel": None if card.is_stand_in else panels[card.node],
        }
        for card in picture.cards
    ]
    sizes = {"margin": MARGIN, "pitch": PITCH, "bend": BEND, "height": CARD_HEIGHT, "line": LINE_HEIGHT}
    form = case_form(picture.tree, picture.lang)
    text = json.dumps({"sizes": sizes, "cards": cards, "cases": form and form.nodes}, ensure_ascii=False)
    packed = base64.b64encode(gzip.compress(text.encode(), compresslevel=5, mtime=0)).decode()
    return PackedTree(picture, panels[0], form, packed, without_steps)


def _card(picture: Picture, card: Card) -> dict[str, Any]:
    painter, face = picture.painter, picture.faces[card]
    return {
        "node": None if card.is_stand_in else card.node,
        "open": card.is_open,
        "column": card.x,
        "width": card.width,
        "tailWidth": face.tail_width,
        "labelWidth": face.label_width,
        "labelLines": len(face.label),
        "edgeWidth": painter.edge_width(card),
        "edgeDashes": painter.edge_dashes(card),
        "labelOnEdge": label_on_edge(face, painter.edge_width(card)),
        "labelAbove": label_above(face, 0),
        "folded": box_and_tail(painter, card, face, is_open=False),
        "unfolded": box_and_tail(painter, card, face, is_open=True) if card.children else None,
    }


def _room_for_steps(run: RunFile, nodes: Sequence[int], most_lines: int) -> tuple[set[int], set[int]]:
    """The nodes whose steps don't fit, and those with room for only the winner's. Large splits come first."""
    sizes = run.records(read_sql("report/page_lines"), [str(list(nodes)), min(nodes), max(nodes)])
    lines = {row["node"]: row["lines"] for row in sizes}
    left_out, winner_only, taken = set(), set(), 0
    for node in sorted(nodes, key=lambda node: (not run.tree.is_split[node], -run.tree.n[node])):
        if node and lines.get(node, 0) > max(most_lines - taken, 0):
            left_out.add(node)
            continue
        taken += lines.get(node, 0)
        if node and taken > _MOST_STEP_LINES_WITH_LOSERS and not is_small(run):
            winner_only.add(node)
    return left_out, winner_only


def _panels(
    run: RunFile, picture: Picture, steps: dict[int, NodeSteps], left_out: set[int], winner_only: set[int]
) -> dict[int, str]:
    """`steps` has parents before their children."""
    tree, lang = run.tree, picture.lang
    words = lru_cache(maxsize=None)(
        lambda step: brief(condition_words(tree.attributes[step.attribute], step, lang), LONGEST_CONDITION)
    )
    paths: dict[int, Path] = {}
    panels = {}
    for node, record in steps.items():
        paths[node] = extend(paths[int(tree.parent[node])], tree.condition(node)) if node else ()
        path = join_words(map(words, paths[node]), lang)
        panel = Panel(Worksheet(run, record), picture.painter.colours, lang)
        panels[node] = panel.html(path, with_steps=node not in left_out, with_losers=node not in winner_only)
    return panels
