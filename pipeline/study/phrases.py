"""What a student types to name figures or a node, with Chinese or Western punctuation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..base.errors import InputError
from ..base.messages import _, at_most
from ..base.names import find_name, fold, match_column
from ..model.attribute import Attribute
from ..model.condition import Condition
from ..model.tree import Tree
from ..model.words import path_words
from ..report.wording import Deferred
from .answers import read_answer

_EQUALS = "[=＝≈:：]"
_COMPARISON = f"[<>＜＞][=＝]?|[≤≥]|{_EQUALS}"
_BREAK = r"(?:[\s,，、;；。且]|\band\b)+"
# A name that is not known starts with no digit, so that the comma in 0,381 parts nothing.
_OTHER_NAME = r"[^\W\d][^\s,，、;；。=＝≈:：<>＜＞≤≥]*"
_SCORE = "gain(?:[ _]?ratio)?|gini(?:[ _]?index)?|g(?:_?r)?|ig"
_AS_IN_BOOKS = re.compile(rf"(?i:{_SCORE})\s*[(（][^,，()（）]+[,，]([^=＝]+?)[)）](?=\s*{_EQUALS})")


class _Part(NamedTuple):
    name: str
    sign: str
    value: str


def _parts(text: str, names: Sequence[str], sign: str) -> list[_Part]:
    """Each NAME SIGN VALUE in the text. A known name may hold spaces, commas or the sign itself."""
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    start = re.compile(rf"({known}|.+?)\s*({sign})\s*", re.IGNORECASE)
    end = re.compile(rf"{_BREAK}(?=(?:{known}|{_OTHER_NAME})\s*(?:{sign}))|(?:{_BREAK})?$", re.IGNORECASE)
    parts, rest = [], " ".join(text.splitlines()).strip()
    while rest and (named := start.match(rest)) and (ending := end.search(rest, named.end())):
        parts.append(_Part(named[1], named[2], rest[named.end() : ending.start()]))
        rest = rest[ending.end() :]
    return parts


def read_figures(text: str, names: Sequence[str]) -> list[tuple[str, str]]:
    """Reads `纹理=0.381，根蒂=0.143`, or as the books write it, `Gain(D, 纹理)=0.381`."""
    text = _AS_IN_BOOKS.sub(lambda found: found[0] if find_name(found[0], names) else found[1].strip(), text)
    if not (parts := _parts(text, names, _EQUALS)):
        raise InputError(
            _("Write ATTRIBUTE=NUMBER, such as {name}=0.381; got {given!q}.", name=names[0], given=text)
        )
    return [(each.name, each.value) for each in parts]


def find_node(tree: Tree, given: int | str) -> int:
    """A node by its number, or by the last branches that lead to it: `纹理=清晰，根蒂=稍蜷`."""
    if not isinstance(given, str):
        return tree.checked(given)
    if given.strip().removeprefix("-").isdecimal():
        return tree.checked(int(given))
    names = [each.name for each in tree.attributes]
    parts = [each._replace(name=match_column(each.name, names)) for each in _parts(given, names, _COMPARISON)]
    if not parts:
        raise InputError(
            _("--node is a node's number, or its branch as ATTRIBUTE=VALUE; got {given!q}.", given=given)
        )
    found = [node for node in range(1, len(tree)) if _is_reached_by(tree, node, parts)]
    # A whole path from the root names one node, though the same branches may also end a longer path.
    found = [node for node in found if tree.depth[node] == len(parts)] or found
    if len(found) == 1:
        return found[0]
    offered = found or [node for node in range(1, len(tree)) if tree.grown_children(node)] or [0]
    nodes = at_most([_("{node} ({path})", node=node, path=where(tree, node)) for node in offered], 5)
    if found:
        raise InputError(_("Several nodes fit {given!q}. Give a number: {nodes}.", given=given, nodes=nodes))
    raise InputError(
        _("No node of this tree fits {given!q}. It has the nodes {nodes}.", given=given, nodes=nodes)
    )


def where(tree: Tree, node: int) -> Deferred:
    return Deferred.of(path_words, tree, node)


def _is_reached_by(tree: Tree, node: int, parts: Sequence[_Part]) -> bool:
    """Whether each part names a branch on the way to the node, and one of them its own."""

    def named(step: int) -> set[_Part]:
        condition = tree.split(int(tree.parent[step])).condition(tree.branch(step))
        attribute = tree.attributes[condition.attribute]
        return {each for each in parts if each.name == attribute.name and _names(each, attribute, condition)}

    seen = named(node)
    while seen and (node := int(tree.parent[node])):
        seen |= named(node)
    return seen == set(parts)


def _names(part: _Part, attribute: Attribute, condition: Condition) -> bool:
    side = fold(part.sign)[0]
    is_upper, is_lower = side in "<≤", side in ">≥"
    if condition.codes is not None:
        value = find_name(part.sign + part.value if is_upper or is_lower else part.value, attribute.values)
        return value is not None and attribute.values.index(value) + 1 in condition.codes
    if not (number := read_answer(part.value)):
        return False
    if is_upper or is_lower:
        bound = condition.up_to if is_upper else condition.above
        return bound is not None and number.fits(bound)
    is_above = condition.above is None or number.value > condition.above
    return is_above and (condition.up_to is None or number.value <= condition.up_to)
