"""The drop-downs that take one case down a small tree. assets/case.js only looks up what is here."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ...base.messages import Language, _
from ...model.attribute import MISSING
from ...model.comparison import Comparison
from ...model.condition import NO_VALUES, Condition
from ...model.split import NO_BRANCH
from ...model.tree import Tree
from ...model.words import value_words
from ..wording import brief, shortened_apart

_MOST_LEAVES, _MOST_CHOICES, _LONGEST_NAME = 40, 200, 40


class CaseForm(NamedTuple):
    fields: dict[int, tuple[str, list[str]]]  # by attribute: its name, and the choices in words
    nodes: dict[int, dict[str, Any]]  # each one's answer; of a split, also where each choice leads


def case_form(tree: Tree, lang: Language) -> CaseForm | None:
    splits = np.flatnonzero(tree.is_split).tolist()
    if not splits or tree.leaf_count > _MOST_LEAVES or isinstance(tree.target, Comparison):
        return None
    asked = dict.fromkeys(tree.attribute[splits].tolist())
    choices = {attribute: _choices(tree, attribute, splits) for attribute in asked}
    if max(map(len, choices.values())) > _MOST_CHOICES:
        return None
    fields = {}
    for attribute, name in zip(asked, _short([tree.attributes[each].name for each in asked]), strict=True):
        words = [value_words(tree.attributes[attribute], choice, lang) for choice in choices[attribute]]
        fields[attribute] = name, _short(words)
    nodes: dict[int, dict[str, Any]] = {}
    for node in tree.walk():
        answer = _(
            "Node {node} answers {target} = {label}.",
            node=node,
            target=brief(tree.target.name, _LONGEST_NAME),
            label=brief(tree.label(node), _LONGEST_NAME),
        )
        nodes[node] = {"answer": answer.say(lang)}
        if tree.is_split[node]:
            attribute = tree.split(node).attribute
            nodes[node] |= {
                "attribute": attribute,
                "question": _("Node {node} asks about {name}.", node=node, name=fields[attribute][0]).say(
                    lang
                ),
                "children": [_child(tree, node, choice) for choice in choices[attribute]],
            }
    return CaseForm(fields, nodes)


def _short(names: Sequence[str]) -> list[str]:
    return shortened_apart(names, lambda name: brief(name, _LONGEST_NAME))


def _choices(tree: Tree, position: int, splits: Sequence[int]) -> list[Condition]:
    """Each category, or each interval between the tree's thresholds."""
    attribute = tree.attributes[position]
    if attribute.is_categorical:
        choices = [Condition(position, frozenset([code])) for code in range(1, len(attribute.values) + 1)]
    else:
        own = (tree.split(node) for node in splits if tree.attribute[node] == position)
        thresholds = sorted({at for split in own for at in split.thresholds or ()})
        choices = [Condition(position, None, *bounds) for bounds in pairwise([None, *thresholds, None])]
    # Under `spread` a missing value takes every branch, so it has no one path.
    if attribute.has_missing and tree.missing != "spread":
        choices.append(Condition(position, NO_VALUES, missing_weight=1))
    return choices


def _child(tree: Tree, node: int, choice: Condition) -> int | None:
    """The child that a case with this choice goes to, or None if it stops at the node."""
    split = tree.split(node)
    if choice.codes is not None:
        code = min(choice.codes, default=MISSING)
    else:
        code = 1 + sum(choice.above is not None and at <= choice.above for at in split.thresholds or ())
    branch = int(split.branches[code])
    return None if branch == NO_BRANCH else tree.children(node)[branch]
