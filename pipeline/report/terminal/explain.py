"""One node's arithmetic, in the order of a hand calculation."""

from ...conditions import path_words
from ...errors import InputError
from ...store.run_file import RunFile
from ...text import Language, Phrase, count
from ..formulas import entropy_formula
from ..outline import Entry, edge_words
from ..overview import class_words
from ..steps import NodeSteps, read_steps
from ..verdict import verdict
from .explain_steps import Calculation
from .lines import DIM, Line, Span, command, heading, line, note, table
from .summary import node_table

_MOST_CHILDREN = 30


def explanation(run: RunFile, node: int, lang: Language) -> list[Line]:
    nodes = len(run.tree)
    if not 0 <= node < nodes:
        known = f"the nodes are numbered 0 to {nodes - 1}" if nodes > 1 else "the tree has only node 0"
        raise InputError(f"There is no node {node}: {known}.")
    steps = read_steps(run, [node])[node]
    return [
        *_introduction(run, steps, lang),
        *Calculation(run, steps, lang).lines(),
        *heading(Phrase("Result", "结论").say(lang)),
        *(line("  ", sentence) for sentence in verdict(run, steps, lang)),
        *_children(run, steps, lang),
        *heading("SQL", Phrase("the rows of this node", "选出此结点的样本").say(lang)),
        line("  ", steps.query),
    ]


def _introduction(run: RunFile, steps: NodeSteps, lang: Language) -> list[Line]:
    tree, node = run.tree, steps.node
    depth, parent = tree.depth[node], tree.parent[node]
    place = Phrase(f"depth {depth}, under node {parent}", f"第 {depth} 层，父结点 {parent}")
    _, title = heading(
        Phrase(f"Node {node}", f"结点 {node}").say(lang),
        (place if node else Phrase("the root", "根结点")).say(lang),
    )
    rows = [("D", path_words(tree, node, lang)), ("|D|", "0")]
    if steps.n:
        rows[1] = "|D|", _size(run, steps, lang)
        rows.append(("Ent(D)", entropy_formula(steps.counts, steps.entropy)))
    return [title, *table([(Span(name, DIM), words) for name, words in rows], "<<")]


def _size(run: RunFile, steps: NodeSteps, lang: Language) -> str:
    n, name, classes = count(steps.n), run.tree.target.name, class_words(run.tree, steps.node, lang)
    return Phrase(f"{n}; {name}: {classes}", f"{n}；{name}：{classes}").say(lang)


def _children(run: RunFile, steps: NodeSteps, lang: Language) -> list[Line]:
    tree, children = run.tree, run.tree.grown_children(steps.node)
    if not children:
        return []
    shown = sorted(sorted(children, key=lambda child: -tree.n[child])[:_MOST_CHILDREN])
    entries = [Entry(child, float(tree.n[child]), "", edge_words(tree, child, lang)) for child in shown]
    remark = "" if steps.status == "split" else Phrase("removed by pruning", "已被剪去").say(lang)
    lines = heading(Phrase("Children", "子结点").say(lang), remark) + node_table(run, entries, lang)
    if more := len(children) - len(shown):
        query = f'"select node, branch, n from nodes where parent = {steps.node}"'
        words = Phrase(f"… and {more:,} smaller ones: ", f"… 另有 {more:,} 个较小的子结点：")
        lines.append(note(words.say(lang) + command("sql", run, query)))
    return lines
