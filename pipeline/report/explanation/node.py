"""One node's arithmetic, in the order of a hand calculation."""

from collections.abc import Iterator

from ...base.messages import Message, _, verbatim
from ...model.tree import Tree
from ...model.words import path_words
from ...store.run_file import RunFile
from ..blocks import PART, Block, Cell, Heading, Paragraph, Table, formula, note
from ..kinds import view_of
from ..lines import DIM, command
from ..node_steps import NodeSteps
from ..outline import Entry, node_table
from ..wording import Deferred, row_count
from ..worksheet import Worksheet
from ..worksheet.logarithm import Logarithm
from ..worksheet.text import cell_text
from .worksheet import Steps

_MOST_CHILDREN = 30
_MOST_CLASSES = 8


def worksheet_of(run: RunFile, steps: NodeSteps, log: Logarithm) -> Worksheet:
    return Worksheet(run, log.converted(run, steps), most_classes=_MOST_CLASSES)


def node_size(sheet: Worksheet) -> Message:
    """`17; 好瓜: 否 (9), 是 (8)`"""
    tree, node, n = sheet.run.tree, sheet.steps.node, sheet.steps.n
    if not n:
        return verbatim("0")
    classes = view_of(tree).target_at(node)
    size = _("{n:count}; {target}: {classes}", n=n, target=tree.target.name, classes=classes)
    if tree.target.is_weighted:
        return _("{size}; the weight of {rows}", size=size, rows=row_count(tree.rows[node]))
    return size


def largest_children(tree: Tree, node: int) -> list[int]:
    """As many of the node's children as a table lists, in order, even if pruning removed them."""
    return sorted(sorted(tree.grown_children(node), key=lambda child: -tree.n[child])[:_MOST_CHILDREN])


def node_blocks(run: RunFile, steps: NodeSteps, log: Logarithm) -> Iterator[Block]:
    sheet = worksheet_of(run, steps, log)
    yield from _introduction(sheet, log)
    yield from Steps(sheet, log).blocks()
    if steps.candidates:
        yield Heading(_("Result"))
    yield from (Paragraph(sentence) for sentence in sheet.verdict)
    yield from _children(run, steps.node)


def _introduction(sheet: Worksheet, log: Logarithm) -> Iterator[Block]:
    tree, node = sheet.run.tree, sheet.steps.node
    place = _("depth {depth}, under node {parent}", depth=tree.depth[node], parent=tree.parent[node])
    yield Heading(_("Node {node}", node=node), place if node else _("the root"), PART)
    rows: list[tuple[str, Cell]] = [("D", Deferred.of(path_words, tree, node))]
    if sheet.members:
        rows.append(("", sheet.members))
    rows.append(("|D|", node_size(sheet)))
    rows += [(symbol, formula(log.spelled(cell_text(figure)))) for symbol, figure in sheet.equations]
    yield Table([(formula(name, DIM), words) for name, words in rows], "<<")
    if sheet.legend:
        yield note(sheet.legend)


def _children(run: RunFile, node: int) -> Iterator[Block]:
    tree, children = run.tree, run.tree.grown_children(node)
    if not children:
        return
    shown = largest_children(tree, node)
    entries = [Entry.of(tree, child) for child in shown]
    yield Heading(_("Children"), "" if tree.is_split[node] else _("removed by pruning"))
    yield node_table(run, entries)
    if more := len(children) - len(shown):
        query = f'"select node, branch, n from nodes where parent = {node}"'
        yield note(_("… and {n:,} smaller ones: ", n=more), command("sql", run, query))
