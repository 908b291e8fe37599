"""Score labelled rows in the engine that holds them, and bring back only sums."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from sqlglot import exp

from ..base.sql_builder import fill, relation, written
from ..count.amounts import Amounts, amount_cells
from ..count.entities import EntityCounter
from ..count.packing import Packing, number_column
from ..count.recount import MOST_RECOUNTS, centres_table, exact_where_pure, in_order_of_nodes, with_centres
from ..count.roots import count_all
from ..dialects.parts import add_columns, case, whole
from ..engines.base import Arrays
from ..engines.duckdb import DuckDB
from ..learn.follow import sums_at_nodes
from ..load.table import Table
from ..model.arrays import Floats, Ints, ratio
from ..model.classes import Classes
from ..model.condition import Condition
from ..model.design_effects import DesignEffects, EntitySums, class_weights
from ..model.judgement import Judgement
from ..model.numbers import Numbers
from ..model.predicates import double_sql
from ..model.target import Target
from ..model.tree import Tree
from .questions import Questions, asked_about
from .scoring import node_sql, spread, working_stem
from .walk import Walk, can_walk, with_node


def at_nodes(tree: Tree, target: Target, node: Ints, sums: Floats) -> Judgement:
    """The judgement of rows that stop at these nodes."""
    source = np.where(tree.n[node] > 0, node, tree.parent[node])
    answers, baseline = ratio(tree.totals[source].T, tree.n[source]), np.full(len(node), tree.prediction[0])
    return Judgement(target, node, sums, tree.prediction[node], answers, baseline)


def pooled(parts: Sequence[Judgement]) -> Judgement:
    """Several judgements as one, such as those of the folds. Each may come from a different tree."""
    groups = (np.concatenate(arrays, axis=-1) for arrays in zip(*(part[1:6] for part in parts), strict=True))
    errors = [part.absolute_errors for part in parts if part.absolute_errors is not None]
    return Judgement(parts[0].target, *groups, np.sum(errors, axis=0) if errors else None)  # type: ignore[call-arg]


def target_of(table: Table, trained: Target) -> Target:
    return replace(trained, attribute=table.target.attribute)


def blends(tree: Tree, table: Table) -> bool:
    """Whether a row of the table may be divided among branches, which takes much longer to score."""
    incomplete = {column.name for column in table.features if column.missing}
    return tree.missing == "spread" and not incomplete.isdisjoint(asked_about(tree))


def counted_at_nodes(tree: Tree, table: Table, purpose: str) -> Floats:
    """The sums of a table's rows at each node as grown. They may have unseen values and classes."""
    packing = Packing(table, target_of(table, tree.target))
    codes = [len(column.attribute.values) + 1 for column in packing.features]
    with count_all(packing, spread=tree.missing == "spread", purpose=purpose) as counter:
        return sums_at_nodes(tree, counter, codes)


def reaching_nodes(tree: Tree, table: Table, judged: Judgement) -> Floats:
    """The sums of a judged table's rows at each node that pruning kept, with the parts of divided rows."""
    if blends(tree, table):
        return counted_at_nodes(tree, table, "held-out ") * ~tree.pruned
    return judged.sums_at_nodes(tree)


def judge(tree: Tree, table: Table, step: str, rows: exp.Select | None = None) -> Judgement:
    """Judge a tree on a table, or on `rows` of it, which have the columns of `Table.select_values`."""
    engine, target, is_blended = table.engine, target_of(table, tree.target), blends(tree, table)
    questions = Questions(tree if is_blended else replace(tree, missing="branch"), engine.dialect)
    amounts = [column.name for column in table.scored_columns if column.role != "feature"]
    cells: dict[str, exp.Expr] = {
        name: exp.column(name, quoted=True) for name in (*amounts, *sorted(asked_about(tree)))
    }
    source = exp.select(*cells.values()).from_(relation(rows or table.select_values()), copy=False)
    blend: list[exp.Expr] = []
    if is_blended:
        source, prediction, answers = spread(questions, source, cells)
        blend = [prediction, *answers]
    source, node = _with_node(questions, table, source, cells)

    keys = {"node": node, "label": _label(questions, target)} | {
        f"answer_{place}": each for place, each in enumerate(blend)
    }
    own = amount_cells(table, target, cells)
    scored = exp.Select(expressions=[exp.alias_(value, name) for name, value in (keys | own).items()])
    scored = scored.from_(source.subquery("scored", copy=False), copy=False)
    return _add_up(
        tree, table, step, written(scored, engine.dialect), len(blend), Amounts(engine, target, list(own))
    )


def _with_node(
    questions: Questions, table: Table, rows: exp.Select, taken: Iterable[str]
) -> tuple[exp.Select, exp.Expr]:
    """The rows with working columns added, and the node at which each stops. `rows` is not copied."""
    if isinstance(table.engine, DuckDB):
        return with_node(questions, table.engine, rows, working_stem(taken) + "walk_", may_join=True)
    node = exp.column(working_stem(taken) + "node", quoted=True)
    return add_columns(rows, {node.name: node_sql(questions)}), node


def design_effects_of_splits(tree: Tree, table: Table, rows: exp.Select | None = None) -> DesignEffects:
    """A tree's design effects over all its classes, for pruning. A fold's tree has its own `rows`."""
    if table.entity is None:
        return DesignEffects.of_independent_rows(tree)
    sums = _entity_sums(tree, table, rows or table.select_values())
    return DesignEffects.of(tree, sums, class_weights(sums))


def design_effects_of_rates(tree: Tree, table: Table) -> DesignEffects:
    """The design effects of the positive class's rate, or of the mean, in the table's rows at each node."""
    if table.entity is None:
        return DesignEffects.of_independent_rows(tree)
    sums = _entity_sums(tree, table, table.select_values())
    return DesignEffects.of(tree, sums, (np.arange(len(sums.t)) == tree.target.rate_index).astype(float))


def _entity_sums(tree: Tree, table: Table, rows: exp.Select) -> EntitySums:
    """A row that `spread` would divide among branches stops at that split instead."""
    questions = Questions(replace(tree, missing="branch"), table.engine.dialect)
    routed = _with_node(questions, table, rows.copy(), (column.name for column in table.columns))
    return EntityCounter(table).at_nodes(tree, *routed)


def judge_training(tree: Tree, packing: Packing, encoded_rows: exp.Select | None) -> Judgement:
    """The leaves' own counts are enough for classes. A numeric target's absolute errors need the rows."""
    table, step = packing.table, "score training rows"
    if tree.target.has_classes and not blends(tree, table):
        leaves = np.flatnonzero(tree.is_leaf)
        return at_nodes(tree, tree.target, leaves, tree.sums[:, leaves])
    if encoded_rows is None or blends(tree, table) or not can_walk(tree):
        return judge(tree, table, step)
    rows, node = Walk(tree, "walk_", may_join=True).with_node(encoded_rows, packing.code_sql, number_column)
    amounts = packing.amounts()
    scored = exp.select(node.as_("node"), "label", *amounts.columns).from_(relation(rows), copy=False)
    return _add_up(tree, table, step, written(scored, table.engine.dialect), 0, amounts)


def _add_up(
    tree: Tree, table: Table, step: str, scored: exp.Expr, blended: int, amounts: Amounts
) -> Judgement:
    engine, target = table.engine, target_of(table, tree.target)
    blend = [f"answer_{place}" for place in range(blended)]
    if not isinstance(target, Numbers):
        query = fill("score/add_up", scored=scored, blend=[*map(exp.column, blend)], sums=amounts.sums)
        return _judgement(tree, target, engine.arrays(step, query), blend, amounts)

    amounts, y = amounts.about_own_centres(), exp.column("y")
    guesses = {"error": exp.column(blend[0] if blend else "mean"), "baseline": double_sql(tree.prediction[0])}
    figures = [amounts.weighted_sum(exp.Abs(this=y - guess)).as_(name) for name, guess in guesses.items()]
    figures += [*amounts.sums, exp.Min(this=y).as_("least_y"), exp.Max(this=y).as_("greatest_y")]
    # A node's rows are measured from its prediction, and if they lie far from that, from their own mean.
    centres = tree.prediction.copy()
    for _count in range(MOST_RECOUNTS):
        lookup = centres_table(engine, centres, mean=tree.prediction)
        rows = with_centres(scored, lookup, "mean")
        found = engine.arrays(
            step, fill("score/add_up", scored=rows, blend=[*map(exp.column, blend)], sums=figures)
        )
        engine.release(lookup)
        judged = _judgement(tree, target, found, blend, amounts)
        sums = target.with_centres(judged.sums, centres[judged.node])
        if blend:  # a node then has several groups, which one centre can't all suit
            break
        sums = exact_where_pure(target, sums, in_order_of_nodes(found))
        if not target.is_imprecise(sums).any():
            break
        centres[judged.node] = target.rate(sums)
    return judged._replace(sums=sums, absolute_errors=np.array([found[name].sum() for name in guesses]))


def _judgement(
    tree: Tree, target: Target, found: Arrays, blend: Sequence[str], amounts: Amounts
) -> Judgement:
    node, label = found["node"].astype(np.int64), found["label"].astype(np.int64)
    sums = np.array([found[name] for name in amounts.sum_names], float)
    keys, group = np.unique(np.array([node, *(found[name] for name in blend)]), axis=1, return_inverse=True)
    judgement = at_nodes(
        tree, target, keys[0].astype(np.int64), target.add_up(label, sums, group.ravel(), keys.shape[1])
    )
    if blend:
        judgement = judgement._replace(prediction=keys[1].astype(tree.prediction.dtype), answers=keys[2:])
    return judgement


def _label(questions: Questions, target: Target) -> exp.Expr:
    """The row's class, as a position among the target's."""
    if not isinstance(target, Classes):
        return whole(0)
    attribute, cell = target.attribute, exp.column(target.name, quoted=True)
    tests = (
        questions.dialect.meets(attribute, cell, Condition(0, frozenset([code])))
        for code in range(2, len(attribute.values) + 1)
    )
    return case(((test, whole(label)) for label, test in enumerate(tests, 1)), whole(0))
