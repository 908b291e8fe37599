"""What is true of the rows at a node, in words and as sqlglot expressions."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from sqlglot import exp

from .text import Language, Phrase
from .tree import LEFT, MISSING, Attribute, Tree

_DIGITS_THAT_SURVIVE_A_DECIMAL = 15
_MISSING = Phrase("(missing)", "（缺失）")
_IS_MISSING = Phrase("{} is missing", "{} 缺失")
_OR_MISSING = Phrase("({} or missing)", "（{} 或缺失）")
_AND = Phrase(" and ", " 且 ")
_ALL_ROWS = Phrase("all rows", "全部样本")


class Condition(NamedTuple):
    """All that a path asks of one attribute: a value, a range `above < x <= up_to`, or else to be missing."""

    attribute: int  # position in the tree's attributes
    value: str | None = None
    above: float | None = None
    up_to: float | None = None
    missing_weight: float = 0.0  # under `spread`, how much of a row that lacks the value comes along

    @property
    def is_missing(self) -> bool:
        return self.value is None and self.above is None and self.up_to is None


Path = tuple[Condition, ...]


def branch_condition(tree: Tree, node: int) -> Condition:
    """The condition on the edge that leads to a node."""
    parent, code = int(tree.parent[node]), int(tree.code[node])
    position = int(tree.attribute[parent])
    attribute = tree.attributes[position]
    if code == MISSING:
        return Condition(position)
    weight = 0.0
    if tree.missing == "spread" and attribute.has_missing:
        weight = float(tree.n[node] / tree.n[parent])
    if attribute.is_categorical:
        return Condition(position, value=attribute.values[code - 1], missing_weight=weight)
    threshold = float(tree.threshold[parent])
    if code == LEFT:
        return Condition(position, up_to=threshold, missing_weight=weight)
    return Condition(position, above=threshold, missing_weight=weight)


def extend(path: Path, step: Condition) -> Path:
    """Add a step to a path, merged with what the path already asks of that attribute."""
    if step.value is not None:
        return (*path, step)
    for place, earlier in enumerate(path):
        if earlier.attribute == step.attribute:
            if not step.is_missing:
                step = step._replace(
                    above=earlier.above if step.above is None else step.above,
                    up_to=earlier.up_to if step.up_to is None else step.up_to,
                    missing_weight=earlier.missing_weight * step.missing_weight,
                )
                return (*path[:place], step, *path[place + 1 :])
            break
    return (*path, step)


def path_to(tree: Tree, node: int) -> Path:
    steps = []
    while node:
        steps.append(branch_condition(tree, node))
        node = int(tree.parent[node])
    path: Path = ()
    for step in reversed(steps):
        path = extend(path, step)
    return path


def threshold_text(attribute: Attribute, threshold: float) -> str:
    """A threshold as the column's own values are written."""
    if attribute.kind != "date":
        return repr(threshold).removesuffix(".0")
    microseconds = round(threshold * 1e6)
    if microseconds / 1e6 > threshold:
        microseconds -= 1
    # Python's own dates end with the year 9999.
    unit: Any = "D" if attribute.storage == "date" else "us" if microseconds % 1_000_000 else "s"
    return str(np.datetime_as_string(np.datetime64(microseconds, "us"), unit)).replace("T", " ")


def branch_words(tree: Tree, node: int, lang: Language = "en") -> str:
    """The label of the edge that leads to a node: `sunny`, `<= 0.3815` or `(missing)`."""
    condition = branch_condition(tree, node)
    if condition.value is not None:
        return condition.value
    attribute = tree.attributes[condition.attribute]
    if condition.up_to is not None:
        return f"<= {threshold_text(attribute, condition.up_to)}"
    if condition.above is not None:
        return f"> {threshold_text(attribute, condition.above)}"
    return _MISSING.say(lang)


def condition_words(tree: Tree, condition: Condition, lang: Language = "en") -> str:
    attribute = tree.attributes[condition.attribute]
    words = attribute.name
    if condition.value is not None:
        words += f" = {condition.value}"
    elif condition.up_to is not None:
        words += f" <= {threshold_text(attribute, condition.up_to)}"
        if condition.above is not None:
            words = f"{threshold_text(attribute, condition.above)} < {words}"
    elif condition.above is not None:
        words += f" > {threshold_text(attribute, condition.above)}"
    else:
        return _IS_MISSING.say(lang).format(words)
    return _OR_MISSING.say(lang).format(words) if condition.missing_weight else words


def join_words(conditions: Iterable[str], lang: Language = "en") -> str:
    return _AND.say(lang).join(conditions) or _ALL_ROWS.say(lang)


def path_words(tree: Tree, node: int, lang: Language = "en") -> str:
    return join_words((condition_words(tree, step, lang) for step in path_to(tree, node)), lang)


def double_sql(number: float) -> exp.Expr:
    """A double that every engine reads back bit for bit. A bare literal would pass through a decimal."""
    return exp.Cast(this=exp.Literal.string(repr(float(number))), to=exp.DType.DOUBLE.into_expr())


def column_sql(attribute: Attribute) -> exp.Expr:
    """The attribute's column, in the form that its conditions compare."""
    column = exp.column(attribute.name, quoted=True)
    if attribute.storage == "float":
        return exp.Nullif(this=exp.cast(column, "double"), expression=exp.cast(exp.convert("NaN"), "double"))
    return exp.cast(column, "text") if attribute.storage == "other" else column


def value_sql(attribute: Attribute, value: str) -> exp.Expr:
    """A categorical value, as a literal of the column's type."""
    if attribute.storage == "boolean":
        return exp.Boolean(this=value == "true")
    if attribute.storage in ("number", "float"):
        is_plain = value.removeprefix("-").replace(".", "", 1).isdecimal()
        is_whole = is_plain and "." not in value
        return exp.Literal.number(value) if is_whole else _number_sql(float(value))
    if attribute.storage in ("date", "timestamp"):
        return exp.cast(exp.Literal.string(value), attribute.storage)
    return exp.Literal.string(value)


def threshold_sql(attribute: Attribute, threshold: float) -> exp.Expr:
    if attribute.kind == "date":
        return exp.cast(exp.Literal.string(threshold_text(attribute, threshold)), attribute.storage)
    return _number_sql(threshold)


def _number_sql(number: float) -> exp.Expr:
    text = repr(number).removesuffix(".0")
    digits = text.removeprefix("-").replace(".", "")
    if digits.isdecimal() and len(digits) <= _DIGITS_THAT_SURVIVE_A_DECIMAL:
        return exp.Literal(this=text, is_string=False)
    return double_sql(number)


def is_missing_sql(attribute: Attribute) -> exp.Expr:
    return exp.Is(this=column_sql(attribute), expression=exp.Null())


def condition_sql(tree: Tree, condition: Condition) -> exp.Expr:
    """A test that can be joined to others by AND with no further brackets."""
    attribute = tree.attributes[condition.attribute]
    tests: list[exp.Expr] = []
    if condition.value is not None:
        tests.append(exp.EQ(this=column_sql(attribute), expression=value_sql(attribute, condition.value)))
    if condition.above is not None:
        tests.append(exp.GT(this=column_sql(attribute), expression=threshold_sql(attribute, condition.above)))
    if condition.up_to is not None:
        tests.append(
            exp.LTE(this=column_sql(attribute), expression=threshold_sql(attribute, condition.up_to))
        )
    if not tests:
        return is_missing_sql(attribute)
    known = exp.and_(*tests, copy=False)
    if condition.missing_weight:
        return exp.paren(exp.or_(known, is_missing_sql(attribute), copy=False), copy=False)
    return known
