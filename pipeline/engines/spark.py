"""Spark, classic or through Spark Connect. Rows stay on the executors, and a relation is a temporary view."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count
from typing import Any
from uuid import uuid4

import pyarrow
import sqlglot
from numpy.typing import NDArray
from pyspark.errors import AnalysisException
from pyspark.logger import PySparkLogger
from sqlglot import exp

from ..base.errors import EngineError, InputError
from ..base.messages import _
from ..base.sql_builder import call, fill
from .base import Arrays, Result, Statement, step_failure
from .server import Server, SourceColumn, case_of, check_names, lost_connection, refusal
from .spark_session import Session, cause_of, discard, is_connection_lost, quietly, store
from .spark_types import Generator, source_column

# These are set after the source has been planned under the user's settings, which return when the run ends.
_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.caseSensitive": "true",
    "spark.sql.variable.substitute": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.constraintPropagation.enabled": "false",
}
_MOST_SHUFFLE_PARTITIONS = 200
_LONGEST_CASE = 24
# A source whose plan matches this is costly to recompute or is nondeterministic, so it is materialized.
# The functions are listed because Spark's catalogue does not mark them. A false match only costs memory.
_WORTH_KEEPING = re.compile(
    r"Exchange|Limit|TakeOrdered|Sample|Python|JDBC|UDF|\b(rand\w*|uniform|uuid|shuffle|\w*reflect|java_method"
    r"|monotonically_increasing_id|now|curdate|current_(date|time\w*)|localtimestamp)\("
)


def _list_item(items: NDArray[Any], position: exp.Expr) -> exp.Expr:
    """As one string, a long list is quick to parse."""
    item = "double" if items.dtype.kind == "f" else "int" if items.itemsize <= 4 else "bigint"
    texts = call("split", ",".join(map(repr, items.tolist())), ",")
    listed = exp.cast(texts, exp.DataType.build(f"array<{item}>", dialect="spark"), copy=False)
    return call("get", listed, exp.cast(position, "int"))


class Spark(Server):
    dialect, title = "spark", "Spark"
    list_item = staticmethod(_list_item)

    def __init__(self, session: Session, log: list[Statement] | None = None) -> None:
        super().__init__(log)
        self._spark, self._address = session.spark, session.address
        self._tag, self._numbers = f"gaintree_{uuid4().hex[:8]}", count(1)
        self._generations = count(1)
        self._views: dict[str, Any] = {}
        self._is_lost = False
        self._closing = ExitStack()
        self._on_close(session.end, even_if_lost=True)
        self._spark.addTag(self._tag)
        self._on_close(lambda: self._spark.removeTag(self._tag), even_if_lost=True)
        # pyspark would print a failed statement's stack trace ahead of our message.
        logger = PySparkLogger.getLogger("SQLQueryContextLogger")
        self._closing.callback(setattr, logger, "disabled", logger.disabled)
        logger.disabled = True
        self._frame = session.frame
        self._source: exp.Expr  # the view of the source, once `columns` has planned it
        if session.frame is not None:
            self.frame = exp.table_("data")

    def sql(self, statement: exp.Expr) -> str:
        return Generator(dialect=self.dialect).generate(statement)

    def find_table(self, name: str) -> exp.Expr:
        try:
            table = exp.to_table(name, dialect=self.dialect)
        except sqlglot.errors.SqlglotError as error:
            raise InputError(
                _("--table {name!q} is no name in Spark. Put odd parts in `…`.", name=name)
            ) from error
        return table

    def columns(self, source: exp.Expr) -> list[SourceColumn]:
        """The source is planned here, under the user's own settings."""

        def plan(sql: str) -> Any:
            if self._frame is None:
                frame = self._spark.sql(sql)
            elif source is self.frame:
                frame = self._frame
            else:  # a query of the frame, which has had a view since it was planned by itself
                frame = self._spark.sql(f"WITH data AS (SELECT * FROM {self._source.name}) {sql}")
            # Dropping a view uncaches its plan. The filter makes this plan differ from any of the user's.
            return frame.schema, self._view("source", frame.where(f"'{self._tag}' IS NOT NULL"))

        schema, self._source = self._send("read", exp.select("*").from_(source), plan)
        check_names(schema.names)
        return [source_column(field) for field in schema]

    def hold(self, source: exp.Expr, cells: Sequence[exp.Expr]) -> exp.Expr:
        self._set(_SETTINGS)
        query = exp.select(*cells).from_(self._source)
        # Only the extended plan shows now(), which the optimizer replaces with a constant for each statement.
        [(plan,)] = self.rows("read", exp.Var(this=f"EXPLAIN EXTENDED SELECT * FROM {self._source.name}"))
        if _WORTH_KEEPING.search(plan):
            rows = self.keep("read", query)
        else:
            rows = self._send("read", query, lambda sql: self._view("cells", self._spark.sql(sql)))
        # Later shuffles carry little but counts, so adaptive execution would cost more than it saves.
        [(pieces,)] = self.rows("read", fill("spark/partitions", rows=rows))
        partitions = str(min(pieces, _MOST_SHUFFLE_PARTITIONS))
        self._set({"spark.sql.adaptive.enabled": "false", "spark.sql.shuffle.partitions": partitions})
        return rows

    def _set(self, settings: Mapping[str, str]) -> None:
        def restore(name: str, value: str | None) -> Callable[[], None]:
            return lambda: conf.unset(name) if value is None else conf.set(name, value)

        def apply(_: str) -> None:
            for name, value in settings.items():
                self._on_close(restore(name, conf.get(name, None)))
                conf.set(name, value)

        conf = self._spark.conf
        self._send("connect", exp.Var(this="; ".join(f"SET {k}={v}" for k, v in settings.items())), apply)

    def keep(self, step: str, query: exp.Query) -> exp.Expr:
        name, generation = self._new_name("rows"), next(self._generations)
        self._views[name] = self._send(step, query, lambda sql: store(self._spark.sql(sql), name, generation))
        return exp.table_(name)

    def lookup(self, columns: Arrays) -> exp.Expr:
        table = pyarrow.table(
            {name: pyarrow.array(cells, from_pandas=True) for name, cells in columns.items()}
        )
        try:
            with quietly():
                return self._view("lookup", self._spark.createDataFrame(table).hint("broadcast"))
        except Exception as error:
            raise self._explain(error, "send splits", "") from error

    def _new_name(self, kind: str) -> str:
        name = f"{self._tag}_{kind}_{next(self._numbers)}"
        self._views[name] = None
        return name

    def _view(self, kind: str, frame: Any) -> exp.Expr:
        frame.createTempView(name := self._new_name(kind))
        return exp.table_(name)

    def release(self, relation: exp.Expr) -> None:
        stored = self._views.pop(relation.name)
        try:
            if stored is not None:
                discard(stored)
            self._spark.catalog.dropTempView(relation.name)
        except Exception as error:
            raise self._explain(error, "release rows", "") from error

    def _on_close(self, action: Callable[[], object], *, even_if_lost: bool = False) -> None:
        def attempt() -> None:
            # An error during cleanup must not hide the error that ended the run.
            with suppress(Exception), quietly():
                if even_if_lost or not self._is_lost:
                    action()

        self._closing.callback(attempt)

    def close(self) -> None:
        for name in self._views:
            self._on_close(partial(self.release, exp.table_(name)))
        self._on_close(lambda: self._spark.interruptTag(self._tag))
        self._closing.close()

    def _send(self, step: str, statement: exp.Expr, fetch: Callable[[str], Result]) -> Result:
        with quietly():
            return super()._send(step, statement, fetch)

    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        columns = self._spark.sql(sql).toArrow().columns
        return list(zip(*(column.to_pylist() for column in columns), strict=True))

    def _fetch_arrays(self, sql: str) -> Arrays:
        table = self._spark.sql(sql).toArrow()
        return {name: table[name].to_numpy() for name in table.column_names}

    def _explain(self, error: Exception, step: str, sql: str) -> BaseException:
        cause = self._address.without_secrets(cause_of(error)) if self._address else cause_of(error)
        if is_connection_lost(error):
            self._is_lost = True
            place = self._address.shown if self._address else "Spark"
            return EngineError(lost_connection(place, step, cause), sql)
        if step == "read" and isinstance(error, AnalysisException):
            return InputError(refusal(self.title, cause))
        return EngineError(step_failure(self.title, step, cause), sql)

    def translate(self, cell: exp.Expr, numbers: Mapping[Any, int], otherwise: int | None) -> exp.Expr:
        if len(numbers) <= _LONGEST_CASE:
            return case_of(cell, numbers, otherwise)
        table = call("map_from_arrays", exp.convert(list(numbers)), exp.convert(list(numbers.values())))
        found = exp.cast(call("try_element_at", table, cell.copy()), "bigint", copy=False)
        return exp.Coalesce(this=found, expressions=[exp.convert(otherwise or 0)])

    def row_hash(self, cells: Sequence[exp.Expr]) -> exp.Expr:
        # xxhash64 skips a NULL, which would make (NULL, 1) the same as (1, NULL).
        return call("xxhash64", *cells, *(call("isnull", cell) for cell in cells))

    def seconds_since_1970(self, moment: exp.Expr) -> exp.Expr:
        instant = exp.Cast(this=moment.copy(), to=exp.DType.TIMESTAMPLTZ.into_expr())
        return exp.cast(call("unix_micros", instant), "double") / 1_000_000

    def each_in_turn(self, values: Sequence[exp.Expr], rows: float) -> list[exp.Expr]:
        names = [exp.to_identifier("part"), exp.to_identifier("value")]
        return [exp.Aliases(this=call("posexplode", exp.array(*values)), expressions=names)]
