"""One CASE that takes a row down the tree, as far as its values lead."""

from collections.abc import Callable

import numpy as np
from sqlglot import exp

from ..conditions import branch_condition
from ..tree import MISSING, Ints, Tree
from .questions import Questions, When, case

Answer = Callable[[int], exp.Expr]

# SQLite's parser gives out at about 15 nested CASEs.
_DEEPEST_PLAIN_TREE = 12


def route(questions: Questions, answer: Answer, divided: Answer | None = None) -> exp.Expr:
    """The `answer` of the node where a row ends, or `divided` of the node where `spread` first divides it.

    An ordinary tree is a CASE in a CASE. In a deeper one, each node's largest branch carries on in the
    node's own CASE. Any other branch is at most half the size, so the nesting stays under log₂(nodes).
    """
    tree = questions.tree
    sizes = _sizes(tree) if tree.depth[tree.is_leaf].max() > _DEEPEST_PLAIN_TREE else None
    if divided is None or tree.missing != "spread":
        divided = answer

    def descend(node: int) -> exp.Expr:
        whens: list[When] = []
        while tree.is_split[node]:
            children = tree.children(node)
            known = [child for child in children if tree.code[child] != MISSING]
            lacking = next((child for child in children if tree.code[child] == MISSING), None)
            is_missing = questions.is_missing(int(tree.attribute[node]))
            is_categorical = tree.split_attribute(node).is_categorical
            # The branch that needs no WHEN, being what is left. None leaves the rows that stop here.
            last = None if is_categorical else known[-1]
            if sizes is not None:
                last = max(children, key=sizes.__getitem__)

            if lacking is not None and lacking == last:
                tests = [(both_known_and(node, child), descend(child)) for child in known]
                whens += [*tests, (_negated(is_missing), answer(node))]
            else:
                if lacking is not None:
                    whens.append((is_missing, descend(lacking)))
                elif last is not None or divided is not answer:
                    whens.append((is_missing, divided(node)))
                whens += [(takes(child), descend(child)) for child in known if child != last]
                if last is None:
                    break
                if is_categorical:
                    whens.append((_negated(takes(last)), answer(node)))
            node = last
        return case(whens, answer(node))

    def takes(child: int) -> exp.Expr:
        return questions.meets(branch_condition(tree, child))

    def both_known_and(node: int, child: int) -> exp.Expr:
        return exp.And(
            this=_negated(questions.is_missing(int(tree.attribute[node]))), expression=takes(child)
        )

    return descend(0)


def _negated(test: exp.Expr) -> exp.Expr:
    return exp.Not(this=exp.Paren(this=test))


def _sizes(tree: Tree) -> Ints:
    """The leaves under each node."""
    sizes = tree.is_leaf.astype(np.int64)
    for level in reversed(tree.levels[1:]):
        np.add.at(sizes, tree.parent[level], sizes[level])
    return sizes
