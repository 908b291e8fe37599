"""A level's splits as two small tables, and the SQL that reads a row's answer off them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlglot import exp

from ..engines.base import Arrays
from ..model.arrays import Floats, Ints, starts_of
from ..model.attribute import LEFT, MISSING, RIGHT
from ..model.split import NO_BRANCH, CodeLookup
from .bins import Bins
from .packing import BitField, Packing, bits_of, number_column, word_column
from .siblings import NONE

# The first slot of a node that has no split. Adding any answer leaves it negative, so it finds no child.
_BEFORE_ALL_SLOTS = -(1 << 20)


class Step(NamedTuple):
    """What sql/count/descend.sql needs to take rows one level down."""

    splits: Arrays
    routes: Arrays
    answer: exp.Expr

    def child_by_lists(self, item: Callable[[NDArray[Any], exp.Expr], exp.Expr]) -> exp.Expr:
        """A row's child, or NULL, without a join. `item` gives the SQL for a list's item at a position."""

        def look_up(table: Arrays, key: str, column: str, at: exp.Expr, otherwise: int) -> exp.Expr:
            items = np.full(table[key].max(initial=0) + 1, otherwise, table[column].dtype)
            items[table[key]] = table[column]
            return item(items, at)

        def of_split(part: exp.Expr) -> exp.Expr:
            if not (isinstance(part, exp.Column) and part.table == "splits"):
                return part
            otherwise = _BEFORE_ALL_SLOTS if part.name == "first_slot" else 0
            return look_up(self.splits, "node", part.name, exp.column("node"), otherwise)

        slot = (_split("first_slot") + self.answer).transform(of_split)
        return exp.Nullif(
            this=look_up(self.routes, "slot", "child", slot, NONE), expression=exp.convert(NONE)
        )


def step_down(
    packing: Packing,
    lookup: CodeLookup,
    by_value: Collection[int],
    node_number: Ints,
    child_number: Ints,
    shares: Floats | None = None,
) -> Step:
    """The step for these splits, given the numbers that nodes and children have in SQL.

    Numeric attributes are read `by_value`, or else by bin. `shares` says how much of a spread row each child
    gets.
    """
    fields = {place: field for place, field in packing.all_fields.items() if place not in by_value}
    lookup = _by_bin(lookup, {place: bins for place, bins in packing.bins.items() if place in fields})
    places = [
        (field.word, field.shift, (1 << field.bits) - 1, field.first_code) if field else (-1, 0, 0, 0)
        for field in map(fields.get, range(len(packing.features)))
    ]
    node = np.unique(lookup.parent[child_number != NONE])  # only nodes with a child that keeps rows
    word, shift, mask, first_code = np.array(places)[lookup.attribute[node]].T
    splits = {
        "node": node_number[node].astype(np.int32),
        "attribute": lookup.attribute[node].astype(np.int32),
        "word": word.astype(np.int32),
        "shift": shift.astype(np.int32),
        "mask": mask.copy(),
        "threshold": np.nan_to_num(lookup.threshold[node], posinf=np.inf, neginf=-np.inf),
        "first_slot": lookup.first_slot[node] + first_code,
    }

    slot = np.flatnonzero(lookup.child != NO_BRANCH)
    child, share = lookup.child[slot], np.ones(len(slot))
    if shares is not None:  # a row with no value takes every branch
        slot = np.concatenate([slot, lookup.first_slot[lookup.parent] + MISSING])
        child, share = np.concatenate([child, np.arange(len(lookup.parent))]), np.append(share, shares)
    is_taken, number = (child_number[child] != NONE) & (share > 0), child_number.astype(np.int32)
    routes = {"slot": slot[is_taken], "child": number[child[is_taken]], "share": share[is_taken]}
    return Step(splits, routes, _answer_sql(packing, fields, splits["attribute"]))


def _by_bin(lookup: CodeLookup, bins: Mapping[int, Bins]) -> CodeLookup:
    """The lookup with a slot for each bin of these attributes, in place of the two sides of a threshold."""
    if not bins:
        return lookup
    children = np.split(lookup.child, lookup.first_slot[1:])
    for node, attribute in enumerate(lookup.attribute.tolist()):
        if attribute in bins:
            side = LEFT + (bins[attribute].high > lookup.threshold[node])
            side[MISSING] = MISSING
            children[node] = children[node][side]
    return lookup._replace(
        first_slot=starts_of(np.array([*map(len, children)])), child=np.concatenate(children)
    )


def _answer_sql(packing: Packing, fields: Mapping[int, BitField], asked: Ints) -> exp.Expr:
    """What a row answers to its node's split, for a level whose splits ask about these attributes."""
    attributes = sorted(set(asked.tolist()))
    numeric = [attribute for attribute in attributes if attribute not in fields]
    words = sorted({fields[attribute].word for attribute in attributes if attribute in fields})
    answer = exp.case()
    if words:
        word = _pick("word", words, [word_column(word) for word in words])
        code = bits_of(word, _split("shift"), _split("mask"))
        if not numeric:
            return code
        answer.when(_split("word") >= 0, code, copy=False)
    number = _pick("attribute", numeric, [number_column(attribute) for attribute in numeric])
    if any(packing.features[attribute].missing for attribute in numeric):
        answer.when(number.is_(exp.Null()), exp.convert(MISSING), copy=False)
    answer.when(number <= _split("threshold"), exp.convert(LEFT), copy=False)
    return answer.else_(exp.convert(RIGHT), copy=False)


def _pick(selector: str, keys: Sequence[int], columns: Sequence[exp.Expr]) -> exp.Expr:
    """A binary search, so that a wide table costs a row few comparisons."""
    if len(keys) == 1:
        return columns[0]
    half = len(keys) // 2
    lower, upper = _pick(selector, keys[:half], columns[:half]), _pick(selector, keys[half:], columns[half:])
    return exp.case().when(_split(selector) < keys[half], lower, copy=False).else_(upper, copy=False)


def _split(column: str) -> exp.Column:
    return exp.column(column, table="splits")
