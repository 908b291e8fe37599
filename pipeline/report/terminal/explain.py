"""One node's arithmetic, in the order of a hand calculation."""

from ...errors import InputError
from ...messages import Language, _
from ...model.words import edge_words, path_words
from ...store.run_file import RunFile
from ..outline import Entry
from ..overview import class_sizes
from ..steps import read_steps
from ..worksheet import Worksheet
from ..worksheet.text import cell_text
from .lines import DIM, Line, Span, command, heading, line, note, table
from .steps import Steps
from .summary import node_table

_MOST_CHILDREN = 30
_MOST_CLASSES = 8


def explanation(run: RunFile, node: int, lang: Language) -> list[Line]:
    if not 0 <= node < len(run.tree):
        raise InputError(
            _(
                "There is no node {node}: the nodes are numbered 0 to {last}.",
                node=node,
                last=len(run.tree) - 1,
            )
            if len(run.tree) > 1
            else _("There is no node {node}: the tree has only node 0.", node=node)
        )
    sheet = Worksheet(run, read_steps(run, [node])[node], most_classes=_MOST_CLASSES)
    return [
        *_introduction(sheet, lang),
        *Steps(sheet, lang).lines(),
        *heading(_("Result").say(lang)),
        *(line("  ", sentence.say(lang)) for sentence in sheet.verdict),
        *_children(run, node, lang),
        *heading("SQL", _("the rows of this node").say(lang)),
        line("  ", sheet.steps.query),
    ]


def _introduction(sheet: Worksheet, lang: Language) -> list[Line]:
    tree, node, n = sheet.run.tree, sheet.steps.node, sheet.steps.n
    place = _("depth {depth}, under node {parent}", depth=tree.depth[node], parent=tree.parent[node])
    title = heading(_("Node {node}", node=node).say(lang), (place if node else _("the root")).say(lang))[-1]
    size = _("{n:count}; {target}: {classes}", n=n, target=tree.target.name, classes=class_sizes(tree, node))
    rows = [("D", path_words(tree, node, lang)), ("|D|", size.say(lang) if n else "0")]
    if n:
        symbol, impurity = sheet.impurity
        rows.append((symbol, cell_text(impurity)))
    return [title, *table([(Span(name, DIM), words) for name, words in rows], "<<")]


def _children(run: RunFile, node: int, lang: Language) -> list[Line]:
    tree, children = run.tree, run.tree.grown_children(node)
    if not children:
        return []
    shown = sorted(sorted(children, key=lambda child: -tree.n[child])[:_MOST_CHILDREN])
    entries = [Entry(child, float(tree.n[child]), "", edge_words(tree, child, lang)) for child in shown]
    remark = "" if tree.is_split[node] else _("removed by pruning").say(lang)
    lines = heading(_("Children").say(lang), remark) + node_table(run, entries, lang)
    if more := len(children) - len(shown):
        query = f'"select node, branch, n from nodes where parent = {node}"'
        words = _("… and {n:,} smaller ones: ", n=more)
        lines.append(note(words.say(lang) + command("sql", run, query)))
    return lines
