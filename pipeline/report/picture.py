"""The tree as a picture."""

from html import escape

from ..conditions import branch_words
from ..store.run_file import RunFile
from ..text import Language, printable


def tree_svg(run: RunFile, lang: Language | None = None) -> str:
    tree, lines = run.tree, []
    for row, node in zip(range(1, 600), tree.walk(), strict=False):
        branch = f"{branch_words(tree, node, lang or run.lang)}: " if node else ""
        words = branch + (tree.split_attribute(node).name if tree.is_split[node] else tree.label(node))
        lines.append(f'<text x="{8 + 20 * tree.depth[node]}" y="{20 * row}">{escape(printable(words))}</text>')
    size = f'width="800" height="{20 * len(lines) + 10}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(lines)}</svg>'
