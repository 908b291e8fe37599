"""Each row's node, found a level at a time by looking up the tree's arrays in DuckDB.

It is the node that `route` finds. But a CASE costs time for each node that any row of a batch reaches,
and this only for each level, which is what counts with a bushy tree and millions of rows.
"""

from collections.abc import Iterable

import numpy as np
from sqlglot import exp

from ..base.sql_builder import call
from ..dialects.parts import add_columns, case, whole
from ..engines.duckdb import DuckDB
from ..model.attribute import LEFT, MISSING
from ..model.condition import Condition
from ..model.predicates import band_sql
from ..model.split import NO_BRANCH, CodeLookup
from ..model.tree import Tree
from .questions import Questions
from .scoring import node_sql

# Each level is a subquery, and a deeper tree has few nodes to a level.
_DEEPEST_WALK = 30
_STOPPED_SHIFT = 40


def with_node(
    questions: Questions, local: DuckDB, rows: exp.Select, stem: str
) -> tuple[exp.Select, exp.Column]:
    """The rows with working columns added, and the column that holds each row's node."""
    tree = questions.tree
    depth = int(tree.depth[tree.is_leaf].max())
    if depth > _DEEPEST_WALK:
        return add_columns(rows, {f"{stem}node": node_sql(questions)}), exp.column(f"{stem}node")
    asked = np.unique(tree.attribute[tree.is_split]).tolist()
    keys, state = exp.column(f"{stem}keys"), exp.column(f"{stem}state0")
    walk = _Walk(tree, asked)
    listed = exp.Array(expressions=[_key(questions, local, position) for position in asked])
    rows = add_columns(rows, ({keys.name: listed} if asked else {}) | {state.name: whole(int(walk.state[0]))})
    for level in range(depth):
        # A column of its own, or a CASE that reads it would look it up again for each WHEN.
        answer = exp.column(f"{stem}answer{level}")
        rows = add_columns(rows, {answer.name: call("list_extract", keys, walk.question(state))})
        onward, state = walk.onward(level, state, answer), exp.column(f"{stem}state{level + 1}")
        rows = add_columns(rows, {state.name: onward})
    return add_columns(rows, {f"{stem}node": walk.node(state)}), exp.column(f"{stem}node")


def look_up(position: exp.Expr, numbers: Iterable[float], type_name: str = "bigint") -> exp.Expr:
    """The number at a position counted from 1, or NULL at 0. As one string, a long list is quick to read."""
    listed = exp.Literal.string(f"[{','.join(map(repr, numbers))}]".replace("None", "NULL"))
    return call("list_extract", exp.cast(listed, f"{type_name}[]", dialect="duckdb"), position.copy())


def _key(questions: Questions, local: DuckDB, position: int) -> exp.Expr:
    """A number or date as a double. A category as its code, with one past the last for an unseen value."""
    attribute, cell = questions.tree.attributes[position], questions.cells[position].copy()
    if not attribute.is_categorical:
        number = case([(questions.is_missing(position), exp.Null())], exp.cast(cell, "double"))
        number = local.seconds_since_1970(cell) if attribute.kind == "date" else number
        return band_sql(number, attribute.bands) if attribute.bands else number
    codes, unseen = {value: code for code, value in enumerate(attribute.values, 1)}, len(attribute.values) + 1
    if attribute.storage == "text":
        return local.translate(cell, codes, unseen) * exp.cast(exp.not_(cell.is_(exp.Null())), "bigint")
    known = [
        (questions.meets(Condition(position, frozenset([code]))), whole(code)) for code in codes.values()
    ]
    return case([(questions.is_missing(position), whole(MISSING)), *known], whole(unseen))


class _Walk:
    """A row's state is one number, which saves looking up its node's question and first slot.

    Its low bits hold the question's place among the row's keys, counted from 1, and its high bits the node's
    first slot within the level. A row that has stopped at node n has the state n shifted above both, so it
    finds no key and keeps that state.
    """

    def __init__(self, tree: Tree, asked: list[int]) -> None:
        self._tree, self._bits = tree, len(asked).bit_length()
        self._stopped = np.arange(len(tree)) << _STOPPED_SHIFT
        self.state, self._lookups = self._stopped.copy(), []
        codes = [len(attribute.values) + 2 for attribute in tree.attributes]
        for level in tree.levels:
            if len(nodes := level.start + np.flatnonzero(tree.is_split[level])):
                lookup = CodeLookup.of([tree.splits[node] for node in nodes.tolist()], codes)
                place = np.searchsorted(asked, lookup.attribute) + 1
                self.state[nodes] = (lookup.first_slot + 1) << self._bits | place
                self._lookups.append((nodes, lookup))

    def question(self, state: exp.Expr) -> exp.Expr:
        return exp.BitwiseAnd(this=state.copy(), expression=whole((1 << self._bits) - 1))

    def node(self, state: exp.Expr) -> exp.Expr:
        return exp.cast(_shifted(state, _STOPPED_SHIFT), "int")

    def onward(self, depth: int, state: exp.Expr, answer: exp.Expr) -> exp.Expr:
        """The state of the child that a row's answer leads to. With no such child, the row stops here."""
        tree, (nodes, lookup), first_slot = self._tree, self._lookups[depth], _shifted(state, self._bits)
        below, slots = tree.levels[depth + 1], np.diff(lookup.first_slot, append=len(lookup.child))
        children, onward = self.state[below][~tree.pruned[below]], np.repeat(self._stopped[nodes], slots)
        onward[lookup.child != NO_BRANCH] = children[lookup.child[lookup.child != NO_BRANCH]]

        is_coded = np.array([tree.attributes[each].is_coded for each in lookup.attribute.tolist()])
        code: exp.Expr = exp.cast(answer, "bigint")
        if not is_coded.all():
            # A category has no threshold, so its side is NULL.
            thresholds = np.where(is_coded, None, lookup.threshold).repeat(slots).tolist()
            goes_right = answer > look_up(first_slot, thresholds, "double")
            side = exp.cast(goes_right, "bigint") + LEFT
            code = call("coalesce", side, code, whole(MISSING))
        return call("coalesce", look_up(first_slot + code, onward.tolist()), state)


def _shifted(state: exp.Expr, bits: int) -> exp.Expr:
    return exp.Paren(this=exp.BitwiseRightShift(this=state.copy(), expression=whole(bits)))
