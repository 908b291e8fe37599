"""The tree as an indented list: whole if it is short, else its largest nodes."""

import heapq
from typing import NamedTuple, Self

import numpy as np

from ..base.messages import Message, _
from ..base.text import count
from ..model.arrays import Ints
from ..model.tree import Tree
from ..model.words import edge_words
from ..store.run_file import RunFile
from .blocks import Column, Table, Text
from .kinds import TargetView, view_of
from .lines import BOLD, DIM
from .overview import is_small, unit
from .wording import Deferred, joined, leaf_count, percent

_MOST_BRANCHES_OF_A_LARGE_TREE = 8


class Entry(NamedTuple):
    node: int | None  # None for the branches of a split that are left out
    n: float
    rows: float  # differs from `n` under survey weights
    guides: str  # `│  ├─ `
    words: Message
    folded_leaves: int = 0  # below the entry, and not listed

    @classmethod
    def of(cls, tree: Tree, node: int, guides: str = "", folded_leaves: int = 0) -> Self:
        words = Deferred.of(edge_words, tree, node) if node else _("all rows")
        return cls(node, tree.n[node], tree.rows[node], guides, words, folded_leaves)


def leaves_below(tree: Tree) -> Ints:
    """For each node, the leaves under it that have rows."""
    return tree.add_up((tree.is_leaf & (tree.n > 0)).astype(float)).astype(np.int64)


def folded_words(entry: Entry) -> Message:
    return joined(" … ", leaf_count(entry.folded_leaves))


def by_hand_words(tree: Tree, node: int) -> Message:
    """The end of a hand-set node's line. It names the node's split, as the line starts with the parent's."""
    if split := tree.splits[node]:
        return _(" (split on {name}, set by hand)", name=tree.attributes[split.attribute].name)
    return _(" (a leaf, set by hand)")


def outline(tree: Tree, *, whole: int, top: int, empty: bool) -> list[Entry]:
    """A tree of up to `whole` nodes is listed in full, and a larger one in about `top` lines.

    With `empty`, branches that have no rows are listed too, if the tree then still fits.
    """
    kept = ~tree.pruned
    if not empty or np.count_nonzero(kept) > whole:
        kept &= tree.n > 0

    def children(node: int) -> Ints:
        span = tree.children(node)
        return span.start + np.flatnonzero(kept[span.start : span.stop])

    if np.count_nonzero(kept) <= whole:
        opened = {node: children(node).tolist() for node in np.flatnonzero(tree.is_split).tolist()}
    else:
        opened = _largest(tree, top)

    leaves, entries = leaves_below(tree), []
    # A node, the guides (`├─ `) that start its own line, and those that start its children's lines.
    stack: list[tuple[int | Entry, str, str]] = [(0, "", "")]
    while stack:
        node, guides, below = stack.pop()
        if isinstance(node, Entry):
            entries.append(node._replace(guides=guides))
            continue
        is_folded = tree.is_split[node] and node not in opened
        entries.append(Entry.of(tree, node, guides, int(leaves[node]) if is_folded else 0))
        if node in opened:
            listed: list[int | Entry] = [*opened[node]]
            if len(others := np.setdiff1d(children(node), opened[node], assume_unique=True)):
                more = _("{n:,} smaller branches", n=len(others))
                listed.append(
                    Entry(
                        None,
                        tree.n[others].sum(),
                        tree.rows[others].sum(),
                        "",
                        more,
                        int(leaves[others].sum()),
                    )
                )
            stack.append((listed.pop(), f"{below}└─ ", f"{below}   "))
            stack += [(child, f"{below}├─ ", f"{below}│  ") for child in reversed(listed)]
    return entries


def _largest(tree: Tree, lines: int) -> dict[int, list[int]]:
    """The children to list of each split that is opened, the splits with the most rows first."""
    opened, waiting = {}, [(0.0, 0)]
    while waiting:
        node = heapq.heappop(waiting)[1]
        span = tree.children(node)
        n = tree.n[span.start : span.stop]
        branches = int(np.count_nonzero(n))
        most = _MOST_BRANCHES_OF_A_LARGE_TREE
        lines -= min(branches, most)
        if node and lines < 0:
            break
        largest = np.argsort(-n, kind="stable")[: branches if branches <= most else most - 1]
        opened[node] = sorted((span.start + largest).tolist())
        for child in opened[node]:
            if tree.is_split[child]:
                heapq.heappush(waiting, (-tree.n[child], child))
    return opened


def node_table(run: RunFile, entries: list[Entry], subtree: Tree | None = None) -> Table:
    """The figures come first, so that they line up however long or deep the conditions are."""
    tree, nodes = subtree or run.tree, [entry.node for entry in entries]
    view = view_of(tree)
    columns = [
        Column(_("node"), [Text("" if node is None else str(node), DIM) for node in nodes]),
        Column(unit(run).plural, [count(entry.rows) for entry in entries]),
    ]
    if tree.target.is_weighted:
        columns.append(Column(_("weight"), [percent(entry.n / tree.n[0]) for entry in entries]))
    columns += view.node_columns(nodes, is_small=is_small(run))
    return Table.of([*columns, Column("", [_entry_cell(run, view, entry) for entry in entries], "<")])


def _entry_cell(run: RunFile, view: TargetView, entry: Entry) -> list[Text]:
    tree, texts = view.tree, [Text(entry.guides, DIM, "guides"), Text(entry.words)]
    if entry.folded_leaves:
        texts.append(Text(folded_words(entry), DIM))
    elif entry.node is not None and not tree.is_split[entry.node]:
        texts += [Text(" → ", DIM), Text(view.leaf_words(entry.node), BOLD)]
        if not entry.n:
            texts.append(Text(_(" (no rows)"), DIM))
    if entry.node is not None and run.is_by_hand[entry.node]:
        texts.append(Text(by_hand_words(tree, entry.node), DIM))
    return texts
