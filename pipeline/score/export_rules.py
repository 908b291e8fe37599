"""The tree as if-then rules, one line for each leaf that has rows."""

from ..conditions import Path, branch_condition, condition_words, extend, join_words
from ..text import Language, Phrase, count, printable
from ..tree import Tree
from .scoring import node_probability

_RULE = Phrase("if {} then {} = {}", "若 {}，则 {} = {}")
_SUPPORT = Phrase("  (node {}, n = {}, confidence {:.1%})", "（结点 {}，n = {}，置信度 {:.1%}）")


def tree_rules(tree: Tree, lang: Language) -> str:
    lines = []
    paths: dict[int, Path] = {0: ()}
    for node in tree.walk():
        path = paths.pop(node)
        paths |= {child: extend(path, branch_condition(tree, child)) for child in tree.children(node)}
        if tree.is_leaf[node] and tree.n[node] > 0:
            words = join_words((condition_words(tree, step, lang) for step in path), lang)
            rule = _RULE.say(lang).format(words, tree.target.name, tree.label(node))
            support = _SUPPORT.say(lang).format(node, count(tree.n[node]), node_probability(tree, node))
            lines.append(printable(rule + support))
    return "\n".join(lines)
