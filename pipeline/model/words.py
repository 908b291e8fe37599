"""Conditions in words.

The run file and the exports have exact words, which are true of any value that may arrive later. Reports
have plainer ones, which describe the training rows: `treat = 0` for `treat <= 0`, and short lists.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from ..base.messages import Language, _, plural
from ..base.text import number_text
from .attribute import Attribute
from .condition import Condition
from .durations import clock_text, duration_text
from .split import NO_BRANCH
from .tree import Tree

# How many values a condition lists for a reader. The run file's paths list them all.
MOST_VALUES = 12
_FEWEST_VALUES_TO_NEGATE = 3


def threshold_text(attribute: Attribute, threshold: float, lang: Language = "en") -> str:
    """A threshold as the column's own values are written."""
    if attribute.seconds_as == "clock":
        return clock_text(math.floor(threshold) if attribute.whole_values else threshold)
    if attribute.seconds_as == "duration":
        return duration_text(threshold, lang)
    if attribute.kind != "date":
        return number_text(threshold)
    microseconds = round(threshold * 1e6)
    if microseconds / 1e6 > threshold:
        microseconds -= 1
    # Python's own dates end with the year 9999.
    unit: Any = "D" if attribute.storage == "date" else "us" if microseconds % 1_000_000 else "s"
    return str(np.datetime_as_string(np.datetime64(microseconds, "us"), unit)).replace("T", " ")


def value_words(
    attribute: Attribute,
    condition: Condition,
    lang: Language = "en",
    most: int | None = None,
    *,
    may_negate: bool = True,
) -> str:
    """A branch's label, without the attribute's name: `sunny`, `EV, MQ`, `<= 0.3815` or `(missing)`."""
    if not condition.has_values:
        return _("(missing)").say(lang)
    others, bounds = (
        condition.left_out(attribute) if may_negate else None,
        _bounds(attribute, condition, lang),
    )
    if not (condition.codes or bounds) or (others == [] and attribute.bands):
        return _("not missing").say(lang)
    if others == []:
        words = _("any known value").say(lang)
    elif others:
        words = _("known values except {values}", values=_listed(attribute, others, lang, most)).say(lang)
    elif condition.codes:
        words = _listed(attribute, sorted(condition.codes), lang, most)
    elif len(bounds) == 2:
        words = "({}, {}]".format(*bounds.values())
    else:
        words = " ".join(*bounds.items())
    return _values_or_missing(words, condition, lang)


def condition_words(
    attribute: Attribute,
    condition: Condition,
    lang: Language = "en",
    most: int | None = MOST_VALUES,
    *,
    exact: bool = False,
) -> str:
    """A set of more than `most` values is cut short. With None, the words are whole and `exact`."""
    name, is_plain = attribute.name, most is not None and not exact
    if not condition.has_values:
        return _("{name} is missing", name=name).say(lang)
    others, bounds = condition.left_out(attribute), _bounds(attribute, condition, lang)
    if not (condition.codes or bounds) or (others == [] and attribute.bands):
        return _("{name} is not missing", name=name).say(lang)
    if condition.codes:
        every_code = range(1, len(attribute.values) + 1)
        if most and is_plain and (rest := others or _shorter_rest(attribute, condition, every_code)):
            return _by_exclusion(attribute, condition, rest, lang, most)
        values = value_words(attribute, condition._replace(missing_weight=0), lang, most)
        if len(condition.codes) == 1:
            words = f"{name} = {values}"
        else:
            words = _("{name} in ({values})", name=name, values=values).say(lang)
    elif condition.only_number(attribute) is not None:
        words = f"{name} = {bounds['<=']}"
    elif is_plain and (number := condition.one_of_two(attribute)) is not None:
        words = f"{name} = {number_text(number)}"
    elif len(bounds) == 2:
        words = f"{bounds['>']} < {name} <= {bounds['<=']}"
    else:
        words = f"{name} {' '.join(*bounds.items())}"
    return _or_missing(words, condition, lang)


def _or_missing(words: str, condition: Condition, lang: Language) -> str:
    return _("({condition} or missing)", condition=words).say(lang) if condition.missing_weight else words


def plain_value_words(
    attribute: Attribute, condition: Condition, lang: Language = "en", most: int = MOST_VALUES
) -> str:
    """`value_words` for a report, where a side of a column of 0 and 1 is just its number."""
    if (number := condition.one_of_two(attribute)) is None:
        return value_words(attribute, condition, lang, most)
    return _values_or_missing(number_text(number), condition, lang)


def _values_or_missing(words: str, condition: Condition, lang: Language) -> str:
    return _("{values} or missing", values=words).say(lang) if condition.missing_weight else words


def _shorter_rest(attribute: Attribute, condition: Condition, among: Iterable[int]) -> list[int]:
    """The codes `among` those given that the condition excludes, if they are fewer and shorter to write."""
    own = condition.codes or ()
    if len(own) < _FEWEST_VALUES_TO_NEGATE or attribute.is_ordered:
        return []
    rest = sorted(code for code in among if code not in own)

    def letters(codes: Iterable[int]) -> int:
        return sum(len(attribute.values[code - 1]) + len(", ") for code in codes)

    return rest if len(rest) < len(own) and letters(rest) + len("not ") < letters(own) else []


def _bounds(attribute: Attribute, condition: Condition, lang: Language) -> dict[str, str]:
    bounds = {">": condition.above, "<=": condition.up_to}
    return {sign: threshold_text(attribute, at, lang) for sign, at in bounds.items() if at is not None}


def _listed(attribute: Attribute, codes: Sequence[int], lang: Language, most: int | None) -> str:
    values = [attribute.values[code - 1] for code in codes]
    if len(values) == 1:
        return values[0]
    values = [f"'{value}'" if "," in value else value for value in values]
    if most is None or len(values) <= most:
        return _("{values}", values=values).say(lang)
    if attribute.is_ordered:
        return f"{values[0]} … {values[-1]}"
    shown = values[: max(most - 2, 1)]
    more = len(values) - len(shown)
    return plural("{values} and {n:,} other", "{values} and {n:,} others", values=shown, n=more).say(lang)


def band_names(attribute: Attribute) -> tuple[str, ...]:
    bounds = (None, *attribute.bands, None)
    return tuple(value_words(attribute, Condition(0, None, *pair)) for pair in pairwise(bounds))


def branch_words(tree: Tree, node: int, lang: Language = "en") -> str:
    """The label of the branch that leads to a node, as an export has it."""
    condition = _own_condition(tree, node)
    return value_words(tree.attributes[condition.attribute], condition, lang, MOST_VALUES)


def edge_label(tree: Tree, node: int, lang: Language = "en", most: int = MOST_VALUES) -> str:
    """The label of that branch in a picture. It is `not` the other branch's values, if that is shorter."""
    condition = _own_condition(tree, node)
    attribute = tree.attributes[condition.attribute]
    if not (rest := _other_side(tree, node)):
        return plain_value_words(attribute, condition, lang, most)
    words = (
        _("not {value}", value=_listed(attribute, rest, lang, most))
        if len(rest) == 1
        else _("not ({values})", values=_listed(attribute, rest, lang, most))
    )
    return (_("missing or {values}", values=words) if condition.missing_weight else words).say(lang)


def edge_words(tree: Tree, node: int, lang: Language = "en") -> str:
    """That label with the attribute's name: `outlook = sunny`."""
    condition = _own_condition(tree, node)
    attribute = tree.attributes[condition.attribute]
    return _by_exclusion(attribute, condition, _other_side(tree, node), lang, MOST_VALUES)


def segment_words(attribute: Attribute, condition: Condition, lang: Language, most: int = MOST_VALUES) -> str:
    """A condition on the rows in hand: `browser is not Safari`, if it excludes fewer values than it lists."""
    own = condition.codes or ()
    rest = [code for code in range(1, len(attribute.values) + 1) if code not in own]
    is_shorter = len(rest) < len(own) and not attribute.is_ordered
    return _by_exclusion(attribute, condition, rest if is_shorter else [], lang, most)


def _by_exclusion(
    attribute: Attribute, condition: Condition, rest: Sequence[int], lang: Language, most: int
) -> str:
    """The condition, by the codes that it excludes if any are given.

    `is not Safari` sounds as if it took in the missing values, so a column that has some says where they go.
    """
    if not rest:
        return condition_words(attribute, condition, lang, most)
    about = {"name": attribute.name, "values": _listed(attribute, rest, lang, most)}
    if condition.missing_weight:
        of_one = _("({name} is missing or is not {values})", **about)
        of_several = _("({name} is missing or is none of ({values}))", **about)
    elif attribute.has_missing:
        of_one = _("{name} is neither {values} nor missing", **about)
        of_several = _("{name} is none of ({values}, missing)", **about)
    else:
        of_one = _("{name} is not {value}", name=attribute.name, value=about["values"])
        of_several = _("{name} is none of ({values})", **about)
    return (of_one if len(rest) == 1 else of_several).say(lang)


def _other_side(tree: Tree, node: int) -> list[int]:
    """The values that the node's siblings take, if they are shorter to write than its own."""
    split = tree.split(int(tree.parent[node]))
    routed = np.flatnonzero(split.branches[1:] != NO_BRANCH) + 1
    return _shorter_rest(tree.attributes[split.attribute], _own_condition(tree, node), routed)


def _own_condition(tree: Tree, node: int) -> Condition:
    """The branch's condition, without the rows that `spread` sends down every branch."""
    return tree.split(int(tree.parent[node])).condition(tree.branch(node))


def join_words(conditions: Iterable[str], lang: Language = "en") -> str:
    return _conjunction(lang).join(conditions) or _("all rows").say(lang)


@cache
def _conjunction(lang: Language) -> str:
    return _(" and ").say(lang)


def path_words(tree: Tree, node: int, lang: Language = "en", most: int | None = MOST_VALUES) -> str:
    words = (condition_words(tree.attributes[step.attribute], step, lang, most) for step in tree.path(node))
    return join_words(words, lang)
