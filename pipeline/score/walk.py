"""Each row's node, found a level at a time by looking up the tree's arrays in DuckDB.

It is the node that `route` finds. But a CASE costs time for each node that any row of a batch reaches,
and this only for each level, which is what counts with a bushy tree and millions of rows.
"""

from collections.abc import Callable, Iterable
from functools import partial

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


class Lists:
    """Long lists of numbers for a query to look up.

    DuckDB builds a literal list again for each batch of rows, which takes longer than the lookups. A list in
    a joined row is built once, but with a join only a single thread is sure to keep the rows in order.
    """

    def __init__(self, stem: str, *, may_join: bool) -> None:
        self._stem, self._may_join = stem, may_join
        self._columns: dict[str, exp.Expr] = {}

    def look_up(self, position: exp.Expr, numbers: Iterable[float], type_name: str = "bigint") -> exp.Expr:
        """The number at a position counted from 1, or NULL at 0. As one string, a list is quick to read."""
        text = exp.Literal.string(f"[{','.join(map(repr, numbers))}]")
        listed: exp.Expr = exp.cast(text, f"{type_name}[]", dialect="duckdb")
        if self._may_join:
            self._columns[name := f"{self._stem}list{len(self._columns)}"] = listed
            listed = exp.column(name)
        return call("list_extract", listed, position)

    def beside(self, rows: exp.Select) -> exp.Select:
        """The query, joined to the lists that have been looked up so far. It is not copied."""
        if not self._columns:
            return rows
        return rows.join(add_columns(None, self._columns).subquery("lists"), join_type="cross", copy=False)


def with_node(
    questions: Questions, local: DuckDB, rows: exp.Select, stem: str, *, may_join: bool
) -> tuple[exp.Select, exp.Column]:
    """The rows with working columns added, and the column that holds each row's node."""
    if not can_walk(tree := questions.tree):
        return add_columns(rows, {f"{stem}node": node_sql(questions)}), exp.column(f"{stem}node")
    code, number = partial(_code, questions, local), partial(_number, questions, local)
    return Walk(tree, stem, may_join=may_join).with_node(rows, code, number)


def can_walk(tree: Tree) -> bool:
    return int(tree.depth[tree.is_leaf].max()) <= _DEEPEST_WALK


def _number(questions: Questions, local: DuckDB, position: int) -> exp.Expr:
    """A number or date as a double, or NULL."""
    attribute, cell = questions.tree.attributes[position], questions.cells[position].copy()
    number = local.seconds_since_1970(cell) if attribute.kind == "date" else exp.cast(cell, "double")
    return (
        case([(questions.is_missing(position), exp.Null())], number)
        if attribute.storage == "float"
        else number
    )


def _code(questions: Questions, local: DuckDB, position: int) -> exp.Expr:
    """A category's code, with one past the last for an unseen value, or a band's."""
    attribute, cell = questions.tree.attributes[position], questions.cells[position].copy()
    if attribute.bands:
        return band_sql(_number(questions, local, position), attribute.bands)
    codes, unseen = {value: code for code, value in enumerate(attribute.values, 1)}, len(attribute.values) + 1
    if attribute.storage == "text":
        return local.translate(cell, codes, unseen) * exp.cast(exp.not_(cell.is_(exp.Null())), "bigint")
    known = [
        (questions.meets(Condition(position, frozenset([code]))), whole(code)) for code in codes.values()
    ]
    return case([(questions.is_missing(position), whole(MISSING)), *known], whole(unseen))


class Walk:
    """The way down a tree. A row's state is one number, which saves looking up its node's question.

    The low bits hold the question's place among the row's answers, counted from 1, and the high bits the
    node's first slot within the level. A row that has stopped at node n has the state n shifted above both,
    so it finds no answer and keeps that state.
    """

    def __init__(self, tree: Tree, stem: str, *, may_join: bool) -> None:
        asked = sorted(set(tree.attribute[tree.is_split].tolist()))
        self._tree, self._asked, self._bits = tree, asked, len(asked).bit_length()
        self._stem, self._lists = stem, Lists(stem, may_join=may_join)
        self._codes, self._numbers = exp.column(f"{stem}codes"), exp.column(f"{stem}numbers")
        self._stopped = np.arange(len(tree)) << _STOPPED_SHIFT
        self._state, self._lookups = self._stopped.copy(), []
        codes = [len(attribute.values) + 2 for attribute in tree.attributes]
        for level in tree.levels:
            if len(nodes := level.start + np.flatnonzero(tree.is_split[level])):
                lookup = CodeLookup.of([tree.splits[node] for node in nodes.tolist()], codes)
                place = np.searchsorted(asked, lookup.attribute) + 1
                self._state[nodes] = (lookup.first_slot + 1) << self._bits | place
                self._lookups.append((nodes, lookup))

    def with_node(
        self, rows: exp.Select, code: Callable[[int], exp.Expr], number: Callable[[int], exp.Expr]
    ) -> tuple[exp.Select, exp.Column]:
        """`code` gives the SQL of a coded attribute, by its position, and `number` that of any other."""
        state, node = exp.column(f"{self._stem}state0"), exp.column(f"{self._stem}node")
        rows = add_columns(rows, self._answers(code, number) | {state.name: whole(int(self._state[0]))})
        steps = {}
        for depth in range(len(self._lookups)):
            onward, state = self._onward(depth, state), exp.column(f"{self._stem}state{depth + 1}")
            steps[state.name] = onward
        rows = self._lists.beside(rows)
        for name, onward in steps.items():
            rows = add_columns(rows, {name: onward})
        return add_columns(rows, {node.name: exp.cast(_shifted(state, _STOPPED_SHIFT), "int")}), node

    def _answers(
        self, code: Callable[[int], exp.Expr], number: Callable[[int], exp.Expr]
    ) -> dict[str, exp.Expr]:
        """Two lists with an item for each question: a code, and a number that may raise LEFT to RIGHT.

        They hold no NULL and need no CASE at each level, which would take twice as long.
        """
        codes, numbers, lowest = [], [], double_sql(-np.inf)
        for each in self._asked:
            is_coded = self._tree.attributes[each].is_coded
            codes.append(code(each) if is_coded else exp.cast(number(each).is_(exp.Null()).not_(), "bigint"))
            numbers.append(lowest.copy() if is_coded else call("coalesce", number(each), lowest))
        lists = {self._codes.name: codes, self._numbers.name: numbers}
        return {name: exp.Array(expressions=items) for name, items in lists.items() if items}

    def _onward(self, depth: int, state: exp.Expr) -> exp.Expr:
        """The state of the child that a row's answer leads to. With no such child, the row stops here."""
        tree, (nodes, lookup), first_slot = self._tree, self._lookups[depth], _shifted(state, self._bits)
        below, slots = tree.levels[depth + 1], np.diff(lookup.first_slot, append=len(lookup.child))
        children, onward = self._state[below][~tree.pruned[below]], np.repeat(self._stopped[nodes], slots)
        onward[lookup.child != NO_BRANCH] = children[lookup.child[lookup.child != NO_BRANCH]]

        question = exp.BitwiseAnd(this=state.copy(), expression=whole((1 << self._bits) - 1))
        slot = first_slot + call("list_extract", self._codes, question)
        if not all(tree.attributes[each].is_coded for each in lookup.attribute.tolist()):
            threshold = self._lists.look_up(first_slot, lookup.threshold.repeat(slots).tolist(), "double")
            slot += exp.cast(call("list_extract", self._numbers, question) > threshold, "bigint")
        return call("coalesce", self._lists.look_up(slot, onward.tolist()), state)


def _shifted(state: exp.Expr, bits: int) -> exp.Expr:
    return exp.Paren(this=exp.BitwiseRightShift(this=state.copy(), expression=whole(bits)))
