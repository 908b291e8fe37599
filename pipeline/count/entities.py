"""SQL over entities, such as customers: dealing them whole into folds, and adding up each one's rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sqlglot import exp

from ..base.sql_builder import call, fill, relation, written
from ..dialects import DIALECTS
from ..engines.base import Arrays
from ..load.table import Column, Table
from ..model.arrays import Floats
from ..model.condition import Condition
from ..model.design_effects import (
    GREATEST_INFLUENCE,
    EntitySums,
    class_weights,
    of_means,
    of_splits,
)
from ..model.numbers import deviation_sql, unit_for
from ..model.predicates import double_sql
from ..model.tree import Tree

KEY_HASH = "key_hash"
STEP = "measure design effects"
# The attributes' design effects only steer the search, so in a large table a sample of the entities will do.
_ROWS_TO_SAMPLE, _FEWEST_ENTITIES_TO_SAMPLE = 100_000, 1000
_BINS_OF_A_NUMBER, _ATTRIBUTES_IN_A_STATEMENT = 4, 32
_HASH_PREFIXES = 16**4


def key_hash(key: Column) -> exp.Expr:
    """A shuffle of the keys that is the same on every engine, whatever its order of text."""
    value = (
        exp.cast(key.value, "bigint") if key.attribute.whole_values and key.kind == "numeric" else key.value
    )
    return call("md5", exp.cast(value, "text"))


def in_dealing_order(
    rows: exp.Select, content: Sequence[exp.Expr], stratum: exp.Expr, cases: exp.Expr
) -> exp.Select:
    """The rows, which have KEY_HASH, with each entity's place in the deal. `content` orders the rows."""
    order = [exp.Ordered(this=each, nulls_first=True) for each in (*content, exp.column(KEY_HASH))]
    shuffled = fill("count/shuffle", content=order, encoded_rows=rows)
    return fill("count/deal_entities", shuffled_rows=shuffled, stratum=stratum, cases=cases)


class EntityCounter:
    """Adds up a table's rows by entity, to measure design effects.

    Any `rows` that it is given have the columns of `Table.select_values`. A `figure` of those columns is
    measured in place of the target.
    """

    def __init__(self, table: Table, figure: exp.Expr | None = None) -> None:
        assert table.entity is not None
        self._table, self._engine, self._key = table, table.engine, table.named(table.entity)
        count, weight = (double_cell(table.with_role(role)) for role in ("count", "weight"))
        # One row's sums, by the names that they keep as they are added up.
        self._terms: dict[str, exp.Expr] = {"n": count * weight, "ww": count * weight * weight}
        target = table.target
        has_classes = figure is None and target.kind == "categorical"
        self._figures = range(len(target.values) if has_classes else 1)
        if has_classes:
            self._terms |= {f"t{k}": where_value(table, target, k, count * weight) for k in self._figures}
        else:
            y = figure or deviation_of_target(table)
            self._terms |= {"t0": count * weight * y, "squares": count * weight * y * y}

    def of_the_table(self) -> float:
        """The design effect of the whole table's rate or mean."""
        whole = self._count([self._by_entity(self._table.select_values(), exp.convert(0))])[0]
        return float(of_means(whole, weights := class_weights(whole), whole.correlation(weights))[0])

    def of_attributes(self) -> tuple[float, ...]:
        """The design effect of a split of all rows by each feature's values, or by a number's quartiles."""
        sample = self._engine.keep(STEP, self._sample())
        parts = [exp.convert(0), *map(_part_by, self._table.features)]
        found: list[EntitySums] = []
        for start in range(0, len(parts), _ATTRIBUTES_IN_A_STATEMENT):
            batch = parts[start : start + _ATTRIBUTES_IN_A_STATEMENT]
            found += self._count([self._by_entity(sample, part) for part in batch])
        self._engine.release(sample)
        whole, weights = found[0], class_weights(found[0])
        return tuple(
            float(of_splits(whole, own, np.zeros(len(own.n), int), weights, if_no_effect=False)[0])
            for own in found[1:]
        )

    def at_nodes(self, tree: Tree, rows: exp.Select, node: exp.Expr) -> EntitySums:
        """The sums at each node that pruning kept. `node` is the node at which each of the rows stops."""
        at_ends = self._by_entity(written(rows, self._engine.dialect), node)
        lineage = self._engine.lookup(lineage_of(tree))
        by_entity = fill("count/entities_at_nodes", by_entity=at_ends, lineage=lineage, sums=self._sums())
        found = self._engine.arrays(STEP, self._totals(by_entity, exp.column("part")))
        self._engine.release(lineage)
        at_nodes = {name: np.zeros(len(tree)) for name in found}
        for name, column in found.items():
            at_nodes[name][found["part_number"].astype(int)] = column
        return self._read(at_nodes)

    def _sample(self) -> exp.Select:
        entities = self._key.distinct_values or 1
        share = max(_ROWS_TO_SAMPLE / self._table.row_count, _FEWEST_ENTITIES_TO_SAMPLE / entities)
        if (prefixes := round(share * _HASH_PREFIXES) + 1) >= _HASH_PREFIXES:
            return self._table.select_values()
        return self._table.select_values().where(key_hash(self._key) < exp.convert(f"{prefixes:04x}"))

    def _by_entity(self, rows: exp.Expr, part: exp.Expr) -> exp.Select:
        key = _cell(self._key)
        keyless_row: exp.Expr = exp.cast(exp.convert(0), "bigint")
        if self._key.missing:
            order = exp.Order(expressions=[key.copy()])
            place = exp.Window(this=exp.RowNumber(), partition_by=[key.copy()], order=order)
            keyless_row = exp.case().when(key.is_(exp.Null()), place).else_(keyless_row)
        cases = double_cell(self._table.with_role("count"))
        cells = {"part": part, "entity": key, "keyless_row": keyless_row, "cases": cases, **self._terms}
        parted = exp.Select(expressions=[cell.as_(name) for name, cell in cells.items()])
        return fill(
            "count/by_entity",
            parted_rows=written(parted.from_(relation(rows, "own_rows"), copy=False), self._engine.dialect),
            sums=self._sums(),
            most_cases=double_sql(GREATEST_INFLUENCE * self._table.cases),
        )

    def _sums(self) -> list[exp.Expr]:
        return [exp.Sum(this=exp.column(name)).as_(name) for name in self._terms]

    def _totals(self, by_entity: exp.Select, number: exp.Expr) -> exp.Select:
        n, ww, u = map(exp.column, ("n", "ww", "influence"))
        terms: dict[str, exp.Expr] = {name: exp.column(name) for name in self._terms}
        terms |= {"nn": n * n, "ww_by_n": ww / n, "unn": u * n * n, "uww": u * ww}
        for k in self._figures:
            t = exp.column(f"t{k}")
            terms |= {f"unt{k}": u * n * t, f"utt{k}": u * t * t, f"tt_by_n{k}": t * t / n}
        totals = [exp.Sum(this=term).as_(f"sum_{name}") for name, term in terms.items()]
        return fill("count/entity_sums", part=number, by_entity=by_entity, sums=totals)

    def _count(self, groupings: Sequence[exp.Select]) -> list[EntitySums]:
        """The sums of the groups, for each way of grouping the rows."""
        queries = [self._totals(each, exp.convert(place)) for place, each in enumerate(groupings)]
        query = exp.union(*queries, distinct=False, copy=False) if len(queries) > 1 else queries[0]
        found = self._engine.arrays(STEP, query)
        every = self._read(found)
        return [every.at(np.flatnonzero(found["part_number"] == place)) for place in range(len(groupings))]

    def _read(self, found: Arrays) -> EntitySums:
        def of_figures(name: str) -> Floats:
            return np.array([found[f"sum_{name}{k}"] for k in self._figures], float)

        return EntitySums(
            entities=np.asarray(found["entities"], float),
            # A class's figure is 0 or 1, which is its own square.
            squares=np.array([found["sum_squares"]], float) if "squares" in self._terms else of_figures("t"),
            **{
                name: np.asarray(found[f"sum_{name}"], float)
                for name in ("n", "nn", "ww", "ww_by_n", "unn", "uww")
            },
            **{name: of_figures(name) for name in ("t", "unt", "utt", "tt_by_n")},
        )


def _cell(column: Column) -> exp.Expr:
    return exp.column(column.name, quoted=True)


def double_cell(column: Column | None) -> exp.Expr:
    """The column's cell, or 1 if there is no such column."""
    return exp.cast(_cell(column) if column else exp.convert(1), "double")


def where_value(table: Table, column: Column, position: int, amount: exp.Expr) -> exp.Expr:
    """The amount in the rows where a categorical column has the value at this position, and otherwise 0."""
    has_value = Condition(0, frozenset([position + 1]))
    test = DIALECTS[table.engine.dialect].meets(column.attribute, _cell(column), has_value)
    return exp.case().when(test, amount).else_(double_sql(0))


def deviation_of_target(table: Table) -> exp.Expr:
    target, underflows = table.target, table.engine.fails_on_underflow
    centre, unit = double_sql(target.reading.centre), unit_for(target.finite_range)
    return deviation_sql(double_cell(target), centre, unit, fails_on_underflow=underflows)


def _part_by(column: Column) -> exp.Expr:
    cell = _cell(column)
    if column.kind == "categorical":
        return cell
    order = exp.Order(expressions=[exp.Ordered(this=cell, nulls_first=True)])
    # The middle of a value's ranks, so that a value which most rows have gets a bin of its own.
    first, last = (exp.Window(this=call(rank), order=order.copy()) for rank in ("percent_rank", "cume_dist"))
    return exp.Floor(this=exp.paren(first + last) * double_sql(_BINS_OF_A_NUMBER / 2 - 1e-9))


def lineage_of(tree: Tree) -> dict[str, NDArray[np.int32]]:
    """Each kept node, paired with itself and with each of its ancestors."""
    node = ancestor = np.flatnonzero(~tree.pruned)
    pairs = []
    while len(node):
        pairs.append((node, ancestor))
        node, ancestor = node[ancestor > 0], tree.parent[ancestor[ancestor > 0]]
    node, ancestor = np.concatenate(pairs, axis=1).astype(np.int32)
    return {"node": node, "ancestor": ancestor}
