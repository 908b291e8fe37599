"""Conditions in words."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from ..messages import Language, _
from ..text import number_text
from .attribute import Attribute
from .condition import Condition
from .tree import Tree


def threshold_text(attribute: Attribute, threshold: float) -> str:
    """A threshold as the column's own values are written."""
    if attribute.kind != "date":
        return number_text(threshold)
    microseconds = round(threshold * 1e6)
    if microseconds / 1e6 > threshold:
        microseconds -= 1
    # Python's own dates end with the year 9999.
    unit: Any = "D" if attribute.storage == "date" else "us" if microseconds % 1_000_000 else "s"
    return str(np.datetime_as_string(np.datetime64(microseconds, "us"), unit)).replace("T", " ")


def value_words(attribute: Attribute, condition: Condition, lang: Language = "en") -> str:
    """A branch's label, which leaves out the attribute's name: `sunny`, `<= 0.3815` or `(missing)`."""
    if not condition.has_values:
        return _("(missing)").say(lang)
    if condition.codes:
        return ", ".join(attribute.values[code - 1] for code in sorted(condition.codes))
    bounds = ((">", condition.above), ("<=", condition.up_to))
    return ", ".join(f"{sign} {threshold_text(attribute, at)}" for sign, at in bounds if at is not None)


def condition_words(attribute: Attribute, condition: Condition, lang: Language = "en") -> str:
    words = attribute.name
    if not condition.has_values:
        return _("{name} is missing", name=words).say(lang)
    if condition.codes:
        words += f" = {value_words(attribute, condition)}"
    elif condition.above is not None and condition.up_to is not None:
        above, up_to = (threshold_text(attribute, at) for at in (condition.above, condition.up_to))
        words = f"{above} < {words} <= {up_to}"
    else:
        words += f" {value_words(attribute, condition)}"
    return _("({condition} or missing)", condition=words).say(lang) if condition.missing_weight else words


def branch_words(tree: Tree, node: int, lang: Language = "en") -> str:
    """The label of the branch that leads to a node."""
    condition = _own_condition(tree, node)
    return value_words(tree.attributes[condition.attribute], condition, lang)


def edge_words(tree: Tree, node: int, lang: Language = "en") -> str:
    """The same with the attribute's name: `outlook = sunny`."""
    condition = _own_condition(tree, node)
    return condition_words(tree.attributes[condition.attribute], condition, lang)


def _own_condition(tree: Tree, node: int) -> Condition:
    """Without the rows that `spread` sends down every branch."""
    return tree.split(int(tree.parent[node])).condition(tree.branch(node))


def join_words(conditions: Iterable[str], lang: Language = "en") -> str:
    return _conjunction(lang).join(conditions) or _("all rows").say(lang)


@cache
def _conjunction(lang: Language) -> str:
    return _(" and ").say(lang)


def path_words(tree: Tree, node: int, lang: Language = "en") -> str:
    steps = tree.path(node)
    return join_words((condition_words(tree.attributes[step.attribute], step, lang) for step in steps), lang)
