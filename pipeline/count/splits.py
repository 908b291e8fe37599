"""A level's splits as two small tables, and the SQL that reads a row's answer off them."""

from collections.abc import Sequence

import numpy as np
from sqlglot import exp

from ..engines.base import Arrays
from ..learn.counts import Routes
from ..tree import LEFT, MISSING, NO_SPLIT, RIGHT, Ints
from .layout import Layout, bits_of, number_column, word_column


def splits_and_routes(layout: Layout, routes: Routes, *, spread: bool) -> tuple[Arrays, Arrays]:
    """The tables of sql/count/descend.sql. Each split has a slot for each of its attribute's codes."""
    places = []
    for attribute, column in enumerate(layout.features):
        field = layout.fields.get(attribute)
        word, shift, bits, first = (
            (field.word, field.shift, field.bits, field.first_code) if field else (-1, 0, 0, 0)
        )
        places.append((word, shift, (1 << bits) - 1, first, column.attribute.last_code + 1))
    word, shift, mask, first_code, slots = np.array(places)[routes.attribute].T
    first_slot = np.cumsum(slots) - slots

    parent, code, child, share = routes.parent, routes.code, np.arange(len(routes.parent)), routes.share
    if spread:
        parent, code, child, share = routes.with_missing_spread()
    node = np.flatnonzero(routes.attribute != NO_SPLIT)
    splits_table = {
        "node": node.astype(np.int32),
        "attribute": routes.attribute[node].astype(np.int32),
        "word": word[node].astype(np.int32),
        "shift": shift[node].astype(np.int32),
        "mask": mask[node],
        "threshold": np.nan_to_num(routes.threshold[node], posinf=np.inf, neginf=-np.inf),
        "first_slot": (first_slot + first_code)[node],
    }
    is_taken = share > 0 if spread else slice(None)
    routes_table = {
        "slot": (first_slot[parent] + code)[is_taken],
        "child": child[is_taken].astype(np.int32),
        "share": share[is_taken],
    }
    return splits_table, routes_table


def answer_sql(layout: Layout, asked: Ints) -> exp.Expr:
    """What a row answers to its node's split, for a level whose splits ask about these attributes."""
    attributes = sorted(set(asked.tolist()) - {NO_SPLIT})
    numeric = [attribute for attribute in attributes if attribute not in layout.fields]
    words = sorted({layout.fields[attribute].word for attribute in attributes if attribute in layout.fields})
    answer = exp.case()
    if words:
        word = _pick("word", words, [word_column(word) for word in words])
        code = bits_of(word, _split("shift"), _split("mask"))
        if not numeric:
            return code
        answer.when(_split("word") >= 0, code, copy=False)
    number = split_number_sql(numeric)
    if any(layout.features[attribute].missing for attribute in numeric):
        answer.when(number.is_(exp.Null()), exp.convert(MISSING), copy=False)
    answer.when(number <= _split("threshold"), exp.convert(LEFT), copy=False)
    return answer.else_(exp.convert(RIGHT), copy=False)


def split_number_sql(numeric: Sequence[int]) -> exp.Expr:
    """A row's value of the numeric attribute that its node's split asks about."""
    return _pick("attribute", numeric, [number_column(attribute) for attribute in numeric])


def _pick(selector: str, keys: Sequence[int], columns: Sequence[exp.Expr]) -> exp.Expr:
    """A binary search, so that a wide table costs a row few comparisons."""
    if len(keys) == 1:
        return columns[0]
    half = len(keys) // 2
    lower, upper = _pick(selector, keys[:half], columns[:half]), _pick(selector, keys[half:], columns[half:])
    return exp.case().when(_split(selector) < keys[half], lower, copy=False).else_(upper, copy=False)


def _split(column: str) -> exp.Column:
    return exp.column(column, table="splits")
