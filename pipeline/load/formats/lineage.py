"""Column lineage of a --query over files: where each result column comes from, and what is compared."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope

from ...base.names import fold


class SourceColumn(NamedTuple):
    table: str
    name: str


class Flow(NamedTuple):
    """A source column, and the expressions that its cells pass through. A plain copy has none."""

    source: SourceColumn
    steps: tuple[str, ...] = ()


class Output(NamedTuple):
    name: str
    flows: frozenset[Flow]

    @property
    def copies(self) -> list[SourceColumn]:
        return sorted(flow.source for flow in self.flows if not flow.steps)

    @property
    def mixtures(self) -> list[list[SourceColumn]]:
        """The source columns whose cells end up side by side after the same treatment, as in a UNION."""
        treated = defaultdict(list)
        for source, steps in sorted(self.flows):
            treated[steps].append(source)
        return [sources for sources in treated.values() if len(sources) > 1]


class Lineage(NamedTuple):
    outputs: list[Output]
    # Each comparison, and each column of a set operation, with all that flows into it.
    meetings: list[frozenset[Flow]]
    # The columns that decide which rows the query keeps, as in a WHERE or a JOIN.
    filters: set[SourceColumn]


def trace(query: str, tables: Mapping[str, Sequence[str]]) -> Lineage | None:
    """None if only DuckDB can tell the query's columns, as with PIVOT or COLUMNS(...)."""
    schema: dict[str, object] = {table: dict.fromkeys(names, "unknown") for table, names in tables.items()}
    try:
        parsed = qualify(sqlglot.parse_one(query, dialect="duckdb"), schema=schema, dialect="duckdb")
        scopes = traverse_scope(parsed)
    except SqlglotError:
        return None
    if not scopes or parsed.find(exp.Columns, exp.Pivot, exp.PositionalColumn):
        return None
    tracer = _Tracer(tables)
    for scope in scopes:
        tracer.add(scope)
    return Lineage(tracer.outputs_of(scopes[-1].expression), tracer.meetings, tracer.filters)


class _Tracer:
    def __init__(self, tables: Mapping[str, Sequence[str]]) -> None:
        self._sources = {
            (table.lower(), name.lower()): SourceColumn(table, name)
            for table, names in tables.items()
            for name in names
        }
        self._outputs: dict[int, list[Output]] = {}
        self.meetings: list[frozenset[Flow]] = []
        self.filters: set[SourceColumn] = set()

    def outputs_of(self, query: exp.Expr) -> list[Output]:
        return self._outputs.get(id(query.unnest()), [])

    def add(self, scope: Scope) -> None:
        """Scopes come innermost first, so those that this one reads have been added."""
        query = scope.expression
        if isinstance(query, exp.SetOperation):
            outputs = self._combined(query)
            self.meetings += [output.flows for output in outputs]
        elif isinstance(query, exp.Select):
            outputs = [
                Output(each.alias_or_name, self._flows(each.unalias(), scope)) for each in query.selects
            ]
        else:
            return
        self._outputs[id(query)] = outputs
        for clause in scope.find_all(exp.Where, exp.Join, exp.Having, exp.Qualify):
            if clause.parent is query:  # the WHERE of an aggregate's FILTER keeps every row
                self.filters |= {flow.source for flow in self._flows(clause.args.get("on") or clause, scope)}
        for comparison in scope.find_all(exp.Predicate):
            sides = [self._flows(side, scope) for side in comparison.iter_expressions()]
            if sum(map(bool, sides)) > 1:
                self.meetings.append(frozenset().union(*sides))

    def _combined(self, query: exp.SetOperation) -> list[Output]:
        left, right = self.outputs_of(query.left), self.outputs_of(query.right)
        if not query.args.get("by_name"):
            return [
                Output(one.name, one.flows | other.flows) for one, other in zip(left, right, strict=False)
            ]
        flows: defaultdict[str, frozenset[Flow]] = defaultdict(frozenset)
        for output in (*left, *right):
            flows[output.name] |= output.flows
        return [Output(*entry) for entry in flows.items()]

    def _flows(self, value: exp.Expr, scope: Scope) -> frozenset[Flow]:
        if isinstance(value, exp.Column):
            return frozenset(self._of_column(value, scope))
        if isinstance(value, exp.Query):
            return frozenset(flow for output in self.outputs_of(value) for flow in output.flows)
        parts = [flows for part in value.iter_expressions() if (flows := self._flows(part, scope))]
        if isinstance(value, exp.Paren | exp.Coalesce):
            return frozenset().union(*parts)
        # Another column may hold a rate of exchange, so expressions of several never count as the same.
        step = _form(value) if len(parts) == 1 else str(id(value))
        return frozenset(
            Flow(source, (*steps, f"{step} {place}"))
            for place, flows in enumerate(parts)
            for source, steps in flows
        )

    def _of_column(self, column: exp.Column, scope: Scope | None) -> Iterator[Flow]:
        while scope and column.table not in scope.sources:
            scope = scope.parent
        source = scope.sources[column.table] if scope else None
        if isinstance(source, Scope):
            for output in self.outputs_of(source.expression):
                if output.name == column.name:
                    yield from output.flows
        elif source and (found := self._sources.get((source.name.lower(), column.name.lower()))):
            yield Flow(found)


def _form(value: exp.Expr) -> str:
    """The expression without its column, so that `round(usd.price)` equals `round(yen.cost)`."""
    return value.transform(lambda node: exp.Null() if isinstance(node, exp.Column) else node).sql("duckdb")


def by_name(name: str, sources: Iterable[SourceColumn]) -> Output:
    """The lineage to assume for a result column that could not be traced: all columns of its name, mixed."""
    return Output(
        name, frozenset(Flow(each, ("unknown",)) for each in sources if fold(each.name) == fold(name))
    )
