"""PostgreSQL, with nothing but SELECT, in one read-only snapshot."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlglot import exp

from ..base.errors import EngineError, InputError
from ..base.messages import _, sentences
from ..base.names import match_table
from ..base.sql_builder import call, fill
from ..base.text import printable
from .address import BAD_POSTGRES_URL, Address
from .base import Arrays, Result, Statement, step_failure, unnested
from .postgres_steps import WithClause
from .postgres_types import MOMENTS, source_column
from .server import Server, SourceColumn, case_of, check_names, failure_to_connect, lost_connection, refusal

_SETTINGS = {
    # These fix the text format of strings, dates and doubles, whatever the server's defaults are.
    "standard_conforming_strings": "on",
    "DateStyle": "ISO",
    "extra_float_digits": "3",
    # A level is a chain of hash joins to small tables, in the order written, under one hash aggregate.
    "join_collapse_limit": "1",
    "enable_mergejoin": "off",
    "enable_sort": "off",
    "work_mem": "65536",
    "jit": "off",
    # The planner underestimates the rows that `each_in_turn` makes, so by default it aggregates serially.
    # At this cost the parallel workers aggregate. At a higher cost, the root's rows are encoded serially.
    "parallel_tuple_cost": "0.2",
    "synchronize_seqscans": "off",
}
_SECONDS_TO_CONNECT = 10
_LONGEST_CASE = 24
_DOUBLE = psycopg.postgres.types["float8"].oid
# Matches a string literal or a name in EXPLAIN's output. A name before a parenthesis is a function call.
_PLAN_TOKEN = re.compile(r"""'(?:[^']|'')*'|(?:"(?P<quoted>(?:[^"]|"")*)"|(?P<bare>[\w$]+))(?P<call>\()?""")
_SAMPLES_WITHOUT_SEED = re.compile(r"^\s*Sampling: (?!.*REPEATABLE)", re.MULTILINE)
_PICKS_BY_ORDER = re.compile(r"^\s*(->\s*)?(Limit|Unique|WindowAgg)$", re.MULTILINE)
# The planner's default estimate of a computed column's cardinality. See `lookup`.
_SUPPOSED_DISTINCT_VALUES = 200


class Postgres(Server):
    dialect, title = "postgres", "PostgreSQL"
    holds_rows, fails_on_underflow = False, True

    def __init__(self, address: Address, log: list[Statement] | None = None) -> None:
        super().__init__(log)
        self._address = address
        self._steps = WithClause()
        self._description: list[psycopg.Column] = []
        self.connection = _connect(address)
        self.connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        self.connection.read_only = True
        try:
            self._set(_SETTINGS)
        except BaseException:
            self.close()
            raise

    def _set(self, settings: Mapping[str, str]) -> None:
        names, wanted = exp.convert(list(settings)), exp.convert(list(settings.values()))
        self.rows("connect", fill("postgres/settings", names=names, wanted=wanted))

    def find_table(self, name: str) -> exp.Expr:
        tables, quoted = {}, {}
        for schema, table, is_visible, quoted_schema, quoted_table in self.rows(
            "read", fill("postgres/tables")
        ):
            tables[f"{schema}.{table}"] = quoted[f"{quoted_schema}.{quoted_table}"] = table, schema
            if is_visible:
                tables[table] = quoted[quoted_table] = table, schema
        if not tables:
            raise InputError(_("There are no tables in {place}.", place=self._address.shown))
        table, schema = quoted.get(name) or tables[match_table(name, list(tables))]
        return exp.table_(table, db=schema, quoted=True)

    def columns(self, source: exp.Expr) -> list[SourceColumn]:
        self.rows("read", exp.select("*").from_(source).limit(0))
        found = [(column.name, column.type_code) for column in self._description]
        whole = {column.name for column in self._description if column.scale == 0}
        check_names([name for name, _ in found])
        query = fill("postgres/types", types=[exp.convert(oid) for oid in {0, *dict(found).values()}])
        types = {oid: (name, family) for oid, name, family in self.rows("read", query)}
        texts = {name: exp.column(name, quoted=True) for name, oid in found if types[oid][1] == "S"}
        moments = {name: exp.column(name, quoted=True) for name, oid in found if types[oid][0] in MOMENTS}
        collated = {name: call("pg_collation_for", cell).neq('"default"') for name, cell in texts.items()}
        infinite = {name: call("bool_or", call("isfinite", cell).not_()) for name, cell in moments.items()}
        irregular = self._which_hold("postgres/of_no_rows", collated, source)
        irregular |= self._which_hold("postgres/of_all_rows", infinite, source)
        return [
            source_column(name, *types[oid], is_irregular=name in irregular, is_whole=name in whole)
            for name, oid in found
        ]

    def _which_hold(self, shape: str, tests: Mapping[str, exp.Expr], source: exp.Expr) -> set[str]:
        if not tests:
            return set()
        [answers] = self.rows("read", fill(shape, tests=list(tests.values()), source=source))
        return {name for name, holds in zip(tests, answers, strict=True) if holds}

    def hold(self, source: exp.Expr, cells: Sequence[exp.Expr]) -> exp.Expr:
        query = self.sql(exp.select(*cells).from_(source))
        explained = self.rows("read", exp.Var(this=f"EXPLAIN (VERBOSE, COSTS OFF) {query}"))
        plan = "\n".join(line for (line,) in explained)
        if picks_by_order := bool(_PICKS_BY_ORDER.search(plan)):
            # LIMIT, DISTINCT ON and windows give the same rows each time only under one serial plan.
            self._set({"max_parallel_workers_per_gather": "0"})
        if causes := self._causes_of_change(query, plan):
            raise InputError(
                _(
                    "The source is read once for each level, and {causes} would make it give other rows each "
                    "time. Store its rows in a table first, or draw a sample with TABLESAMPLE BERNOULLI (1) "
                    "REPEATABLE (0).",
                    causes=causes,
                )
            )
        return self._steps.add("source", query, is_stored=picks_by_order)

    def _causes_of_change(self, query: str, plan: str) -> list[str]:
        """The parts of a query that make it nondeterministic, if there are any.

        The catalogue says which functions are volatile. A user's function is volatile by default, and may
        still be deterministic, so a query that calls one is run twice and its checksums are compared. So is a
        query with a VALUES list, because the plan does not show the calls inside the list.
        """
        if _SAMPLES_WITHOUT_SEED.search(plan):
            return ["TABLESAMPLE"]
        calls = (token for token in _PLAN_TOKEN.finditer(plan) if token["call"])
        names = sorted({"", *(each["bare"] or each["quoted"].replace('""', '"') for each in calls)})
        found = self.rows("read", fill("postgres/volatile_functions", names=[*map(exp.convert, names)]))
        if built_in := [f"{printable(name)}()" for name, is_built_in in found if is_built_in]:
            return built_in
        suspects = [f"{printable(name)}()" for name, _is_built_in in found] + ["VALUES"] * (
            "Values Scan" in plan
        )
        checksum = fill("postgres/checksum", source=exp.Subquery(this=exp.Var(this=query)))
        return suspects if suspects and self.rows("read", checksum) != self.rows("read", checksum) else []

    def keep(self, step: str, query: exp.Query) -> exp.Expr:
        """Names the query, and adds an optimization fence so that the planner does not inline it.

        If it were inlined, the encoding would be computed again for each use of a column, and the root's rows
        would be joined serially. The fence is a set-returning function, which allows a parallel plan where
        OFFSET 0 does not.
        """
        query = query.copy()
        fenced = query.args["from_"].this.unnest() if query.args.get("joins") else query
        if isinstance(fenced, exp.Select):
            fenced.select(call("generate_series", exp.convert(1), exp.convert(1)).as_("fence"), copy=False)
        return self._steps.add("rows", self.sql(query))

    def lookup(self, columns: Arrays) -> exp.Expr:
        """Unnests the arrays as columns, padded to 200 rows with NULLs, which match nothing in a join.

        With fewer rows the planner would estimate that each level has almost none, and would build the join's
        hash table from the level instead of the lookup.
        """
        arrays = []
        for column in columns.values():
            text = "{" + ",".join(map(repr, column.tolist())).replace("nan", "NULL") + "}"
            item = "double" if column.dtype.kind == "f" else "int" if column.itemsize <= 4 else "bigint"
            array = exp.cast(exp.convert(text), exp.DataType.build(f"{item}[]", dialect="postgres"))
            arrays.append(call("unnest", array))
        padding = call("generate_series", exp.convert(1), exp.convert(_SUPPOSED_DISTINCT_VALUES))
        names = exp.TableAlias(this=exp.to_identifier("listed"), columns=[*map(exp.to_identifier, columns)])
        rows = exp.Table(rows_from=[exp.Table(this=item) for item in (*arrays, padding)], alias=names)
        return self._steps.add("lookup", self.sql(exp.select("*").from_(rows, copy=False)))

    def release(self, relation: exp.Expr) -> None:
        """Does nothing: the server stores no rows, and deeper levels still refer to the CTE."""

    def _send(self, step: str, statement: exp.Expr, fetch: Callable[[str], Result]) -> Result:
        return super()._send(step, exp.Var(this=self._steps.attach(self.sql(statement))), fetch)

    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        # Binary results need the extended protocol, which also refuses a second statement inside --query.
        cursor = self.connection.execute(sql.encode(), binary=True)
        self._description = cursor.description or []
        return cursor.fetchall()

    def _fetch_arrays(self, sql: str) -> Arrays:
        rows = self._fetch_rows(sql)
        return {
            column.name: np.array([row[place] for row in rows], float if column.type_code == _DOUBLE else int)
            for place, column in enumerate(self._description)
        }

    def _explain(self, error: Exception, step: str, sql: str) -> BaseException:
        cause = self._address.without_secrets(str(error).split("\n")[0].rstrip("."))
        if self.connection.broken:
            return EngineError(lost_connection(self._address.shown, step, cause), sql)
        way_out = None
        if isinstance(error, psycopg.errors.TooManyColumns):
            way_out = _("Leave columns out with --ignore, or add --cv 0.")
        if isinstance(error, psycopg.errors.StatementTooComplex):
            way_out = _("Limit the tree with --max-depth.")
        is_users = isinstance(error, psycopg.errors.InsufficientPrivilege) or step in ("read", "profile")
        if is_users and not isinstance(error, psycopg.OperationalError):
            return InputError(sentences(refusal(self.title, cause), way_out))
        return EngineError(sentences(step_failure(self.title, step, cause), way_out), sql)

    def close(self) -> None:
        self.connection.close()

    def translate(self, cell: exp.Expr, numbers: Mapping[Any, int], otherwise: int | None) -> exp.Expr:
        if len(numbers) <= _LONGEST_CASE:
            return case_of(cell, numbers, otherwise)
        # PostgreSQL finds a key in a jsonb object by binary search.
        table = exp.cast(exp.convert(json.dumps(dict(numbers), ensure_ascii=False)), exp.DType.JSONB)
        found = exp.cast(call("jsonb_object_field", table, exp.cast(cell, "text")), "bigint", copy=False)
        return exp.Coalesce(this=found, expressions=[exp.convert(otherwise or 0)])

    def edges_below(self, number: exp.Expr, edges: Sequence[float]) -> exp.Expr:
        # `width_bucket` puts a number that equals an edge above it, so it is given their negatives.
        negatives = exp.convert("{" + ",".join(repr(-edge) for edge in reversed(edges)) + "}")
        array = exp.cast(negatives, exp.DataType.build("double[]", dialect="postgres"))
        return exp.paren(exp.convert(len(edges)) - call("width_bucket", exp.Neg(this=number.copy()), array))

    def row_hash(self, cells: Sequence[exp.Expr]) -> exp.Expr:
        return call("hashtextextended", exp.cast(call("row", *cells), "text"), 0)

    def seconds_since_1970(self, moment: exp.Expr) -> exp.Expr:
        return call("date_part", exp.convert("epoch"), exp.cast(moment, "timestamp"))

    def each_in_turn(self, values: Sequence[exp.Expr], rows: float) -> list[exp.Expr]:
        return unnested(values)


def _connect(address: Address) -> psycopg.Connection[Any]:
    """The driver's exception is not chained to ours, since it may quote the URL and keeps the password."""
    try:
        given = conninfo_to_dict(address.url)
    except (psycopg.Error, ValueError):
        given = None
    if given is None:
        raise InputError(BAD_POSTGRES_URL)
    settings: dict[str, Any] = {
        "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", _SECONDS_TO_CONNECT),
        "fallback_application_name": "gaintree",
        **given,
        **address.secrets,
        "client_encoding": "utf8",
    }
    try:
        return psycopg.connect(prepare_threshold=None, **settings)
    except (psycopg.Error, ValueError) as error:
        cause = address.without_secrets(str(error).split("\n")[0].rpartition("failed: ")[2])
    cause = " ".join(cause.removeprefix("FATAL:").removeprefix("fe_sendauth:").split()).rstrip(".")
    if "password" in cause:
        raise InputError(
            _(
                "Can't connect to {place}: {cause}. Give the password in PGPASSWORD or ~/.pgpass.",
                place=address.shown,
                cause=cause,
            )
        )
    raise InputError(failure_to_connect(address.shown, cause))
