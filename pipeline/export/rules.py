"""The tree as if-then rules, one line for each leaf that has rows."""

from ..messages import Language, _
from ..model.condition import Path, extend
from ..model.tree import Tree
from ..model.words import condition_words, join_words
from ..score.scoring import node_probability
from ..text import printable


def tree_rules(tree: Tree, lang: Language) -> str:
    lines = []
    paths: dict[int, Path] = {0: ()}
    for node in tree.walk():
        path = paths.pop(node)
        paths |= {child: extend(path, tree.condition(child)) for child in tree.children(node)}
        if tree.is_leaf[node] and tree.n[node] > 0:
            words = join_words(
                (condition_words(tree.attributes[step.attribute], step, lang, None) for step in path), lang
            )
            rule = _(
                "if {conditions} then {target} = {label}  "
                "(node {node}, n = {n:count}, confidence {share:.1%})",
                conditions=words,
                target=tree.target.name,
                label=tree.label(node),
                node=node,
                n=tree.n[node],
                share=node_probability(tree, node),
            )
            lines.append(printable(rule.say(lang)))
    return "\n".join(lines)
