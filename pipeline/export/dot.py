"""The whole tree in Graphviz's DOT language."""

from ..base.messages import Language
from ..base.text import count, printable
from ..model.tree import Tree
from ..model.words import branch_words
from ..report.kinds import view_of
from ..report.wording import say

# Graphviz reads backslash escapes and HTML entities in a label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_LONGEST_LINE = 1000  # it can't read a string of more than 16 kB


def tree_dot(tree: Tree, lang: Language) -> str:
    view = view_of(tree)
    lines = ["digraph tree {", "  ordering=out", "  node [shape=box]"]
    for node in tree.walk():
        size = f"#{node}, n = {count(tree.rows[node])}"
        if tree.is_split[node]:
            lines.append(f"  {node} [label={_label(tree.split_attribute(node).name, size)}]")
        else:
            lines.append(f"  {node} [label={_label(say(view.leaf_label(node), lang), size)}, style=rounded]")
        if node:
            lines.append(f"  {tree.parent[node]} -> {node} [label={_label(branch_words(tree, node, lang))}]")
    return "\n".join([*lines, "}"])


def _label(*lines: str) -> str:
    shown = (
        line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in map(printable, lines)
    )
    return '"' + "\\n".join(line.translate(_ESCAPES) for line in shown) + '"'
