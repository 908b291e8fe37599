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
from ..model.attribute import MISSING
from ..model.condition import Condition
from ..model.predicates import band_sql, double_sql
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
    walk, state = _Walk(tree, asked, stem), exp.column(f"{stem}state0")
    rows = add_columns(rows, walk.answers(questions, local) | {state.name: whole(int(walk.state[0]))})
    for level in range(depth):
        onward, state = walk.onward(level, state), exp.column(f"{stem}state{level + 1}")
        rows = add_columns(rows, {state.name: onward})
    node = exp.cast(_shifted(state, _STOPPED_SHIFT), "int")
    return add_columns(rows, {f"{stem}node": node}), exp.column(f"{stem}node")


def look_up(position: exp.Expr, numbers: Iterable[float], type_name: str = "bigint") -> exp.Expr:
    """The number at a position counted from 1, or NULL at 0. As one string, a long list is quick to read."""
    listed = exp.Literal.string(f"[{','.join(map(repr, numbers))}]")
    return call("list_extract", exp.cast(listed, f"{type_name}[]", dialect="duckdb"), position.copy())


def _number(questions: Questions, local: DuckDB, position: int) -> exp.Expr:
    cell = questions.cells[position].copy()
    is_date = questions.tree.attributes[position].kind == "date"
    return local.seconds_since_1970(cell) if is_date else exp.cast(cell, "double")


def _code(questions: Questions, local: DuckDB, position: int) -> exp.Expr:
    """A category's code, with one past the last for an unseen value. A number has MISSING or LEFT."""
    attribute, cell = questions.tree.attributes[position], questions.cells[position].copy()
    is_known = exp.cast(exp.not_(questions.is_missing(position)), "bigint")
    if not attribute.is_coded:
        return is_known
    if attribute.bands:
        return band_sql(_number(questions, local, position), attribute.bands) * is_known
    codes, unseen = {value: code for code, value in enumerate(attribute.values, 1)}, len(attribute.values) + 1
    if attribute.storage == "text":
        return local.translate(cell, codes, unseen) * exp.cast(exp.not_(cell.is_(exp.Null())), "bigint")
    known = [
        (questions.meets(Condition(position, frozenset([code]))), whole(code)) for code in codes.values()
    ]
    return case([(questions.is_missing(position), whole(MISSING)), *known], whole(unseen))


class _Walk:
    """A row's state is one number, which saves looking up its node's question and first slot.

    Its low bits hold the question's place among the row's answers, counted from 1, and its high bits the node's
    first slot within the level. A row that has stopped at node n has the state n shifted above both, so it
    finds no answer and keeps that state.
    """

    def __init__(self, tree: Tree, asked: list[int], stem: str) -> None:
        self._tree, self._asked, self._bits = tree, asked, len(asked).bit_length()
        self._codes, self._numbers = exp.column(f"{stem}codes"), exp.column(f"{stem}numbers")
        self._stopped = np.arange(len(tree)) << _STOPPED_SHIFT
        self.state, self._lookups = self._stopped.copy(), []
        codes = [len(attribute.values) + 2 for attribute in tree.attributes]
        for level in tree.levels:
            if len(nodes := level.start + np.flatnonzero(tree.is_split[level])):
                lookup = CodeLookup.of([tree.splits[node] for node in nodes.tolist()], codes)
                place = np.searchsorted(asked, lookup.attribute) + 1
                self.state[nodes] = (lookup.first_slot + 1) << self._bits | place
                self._lookups.append((nodes, lookup))

    def answers(self, questions: Questions, local: DuckDB) -> dict[str, exp.Expr]:
        """Two lists with an item for each question: a code, and a number that may raise it from LEFT to RIGHT.

        They hold no NULL and need no CASE at each level, which would take twice as long.
        """
        never = double_sql(-np.inf)
        numbers = [
            never.copy()
            if self._tree.attributes[each].is_coded
            else case([(questions.is_missing(each), never.copy())], _number(questions, local, each))
            for each in self._asked
        ]
        codes = [_code(questions, local, each) for each in self._asked]
        lists = {self._codes.name: codes, self._numbers.name: numbers}
        return {name: exp.Array(expressions=items) for name, items in lists.items() if items}

    def onward(self, depth: int, state: exp.Expr) -> exp.Expr:
        """The state of the child that a row's answer leads to. With no such child, the row stops here."""
        tree, (nodes, lookup), first_slot = self._tree, self._lookups[depth], _shifted(state, self._bits)
        below, slots = tree.levels[depth + 1], np.diff(lookup.first_slot, append=len(lookup.child))
        children, onward = self.state[below][~tree.pruned[below]], np.repeat(self._stopped[nodes], slots)
        onward[lookup.child != NO_BRANCH] = children[lookup.child[lookup.child != NO_BRANCH]]

        question = exp.BitwiseAnd(this=state.copy(), expression=whole((1 << self._bits) - 1))
        slot = first_slot + call("list_extract", self._codes, question)
        if not all(tree.attributes[each].is_coded for each in lookup.attribute.tolist()):
            threshold = look_up(first_slot, lookup.threshold.repeat(slots).tolist(), "double")
            slot += exp.cast(call("list_extract", self._numbers, question) > threshold, "bigint")
        return call("coalesce", look_up(slot, onward.tolist()), state)


def _shifted(state: exp.Expr, bits: int) -> exp.Expr:
    return exp.Paren(this=exp.BitwiseRightShift(this=state.copy(), expression=whole(bits)))
