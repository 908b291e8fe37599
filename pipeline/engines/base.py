"""What gaintree needs from a SQL engine."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from numpy.typing import NDArray
from sqlglot import exp

from ..base.messages import Message, _
from ..base.sql_builder import call
from ..base.tuning import Tuning
from ..model.predicates import double_sql

Arrays = dict[str, NDArray[Any]]
Result = TypeVar("Result")


class Statement(NamedTuple):
    """A row of the run file's `queries` table."""

    step: str
    sql: str
    seconds: float


class Engine(ABC):
    dialect: str
    is_remote = False  # whether the rows are on a server, so that every result is data that leaves it
    holds_rows = True  # whether `keep` materializes a query, rather than only naming it
    # SQL for the item of a list at a position from 0, or NULL. It is set where that is faster than a join.
    list_item: Callable[[NDArray[Any], exp.Expr], exp.Expr] | None = None
    tuning = Tuning()
    fails_on_underflow = False  # whether a product too small for a double is an error, and not 0

    def __init__(self, log: list[Statement] | None = None) -> None:
        self.log = [] if log is None else log

    def rows(self, step: str, query: exp.Expr) -> list[tuple[Any, ...]]:
        """Run a statement and return its rows."""
        return self._send(step, query, self._fetch_rows)

    def arrays(self, step: str, query: exp.Expr) -> Arrays:
        """Run a query of numbers and return its columns. A NULL double arrives as NaN."""
        return self._send(step, query, self._fetch_arrays)

    def sql(self, statement: exp.Expr) -> str:
        return statement.sql(self.dialect)

    def _send(self, step: str, statement: exp.Expr, fetch: Callable[[str], Result]) -> Result:
        """Runs every statement: logs it, and attaches its SQL to any error."""
        sql = self.sql(statement)
        started = time.perf_counter()
        try:
            result = fetch(sql)
        except Exception as error:
            raise self._explain(error, step, sql) from error
        self.log.append(Statement(step, sql, time.perf_counter() - started))
        return result

    @abstractmethod
    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]: ...

    @abstractmethod
    def _fetch_arrays(self, sql: str) -> Arrays: ...

    @abstractmethod
    def _explain(self, error: Exception, step: str, sql: str) -> BaseException:
        """Converts the driver's exception to a `GaintreeError`, or to `KeyboardInterrupt`."""

    @abstractmethod
    def keep(self, step: str, query: exp.Query) -> exp.Expr:
        """A relation with the query's rows, which is read several times and then released."""

    @abstractmethod
    def lookup(self, columns: Arrays) -> exp.Expr:
        """A small relation of numbers from Python, to be joined to the rows and then released."""

    @abstractmethod
    def release(self, relation: exp.Expr) -> None:
        """Free what `keep` or `lookup` returned."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def translate(self, cell: exp.Expr, numbers: Mapping[Any, int], otherwise: int | None) -> exp.Expr:
        """SQL for `numbers.get(cell, otherwise)`, as a bigint. The keys are all text or all small integers.

        `otherwise` is None if every cell is known to be a key.
        """

    @abstractmethod
    def row_hash(self, cells: Sequence[exp.Expr]) -> exp.Expr:
        """A 64-bit hash of these cells. Each engine has its own function."""

    @abstractmethod
    def seconds_since_1970(self, moment: exp.Expr) -> exp.Expr:
        """A date or timestamp as a double."""

    def edges_below(self, number: exp.Expr, edges: Sequence[float]) -> exp.Expr:
        """SQL for how many of these ascending edges are below a double, by binary search."""

        def among(first: int, last: int) -> exp.Expr:
            if first == last:
                return exp.Literal.number(first)
            middle = (first + last) // 2
            is_below = exp.LTE(this=number.copy(), expression=double_sql(edges[middle]))
            return exp.Case(
                ifs=[exp.If(this=is_below, true=among(first, middle))], default=among(middle + 1, last)
            )

        return among(0, len(edges))

    def expect_rows(self, rows: float) -> None:  # noqa: B027
        """Tells the engine about how many rows the next level will read. It is 0 after the last level."""

    def each_in_turn(self, values: Sequence[exp.Expr], rows: float) -> list[exp.Expr]:
        """Unpivots each row into one row for each expression: `part` is its position, and `value` its value.

        Returns no columns if, for this many rows, a separate scan for each expression is cheaper.
        """
        return []

    def precise_sum(self, weight: exp.Expr) -> exp.Expr:
        """Sums doubles from 0 to 1 without accumulating rounding error, in any order of the rows."""
        return exp.cast(exp.Sum(this=exp.cast(weight, "decimal(38, 24)")), "double")


def unnested(values: Sequence[exp.Expr]) -> list[exp.Expr]:
    """`each_in_turn`, for an engine that unnests two lists side by side."""
    parts = [exp.convert(part) for part in range(len(values))]
    return [
        exp.alias_(call("unnest", exp.array(*items)), name, copy=False)
        for name, items in (("part", parts), ("value", values))
    ]


def step_failure(engine: str, step: str, cause: str) -> Message:
    return _("{engine} failed at the step {step!q}: {cause}.", engine=engine, step=step, cause=cause)
