"""SQL that reads a number or a date alike in a file's source table and in the run file's `data`.

The source may hold `$1,200`, `NA` or `31/01/2024` as text where `data` holds a number, NULL or a date.
Such a column gets `source_sql` in its reading: the shortest expression that is right for both.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple, TypeVar

from sqlglot import exp

from ..base.sql_builder import call, relation
from ..engines.duckdb import DuckDB
from ..model.attribute import Storage
from ..model.predicates import via_text
from .cells.missing_codes import typed_codes
from .cells.numbers import plain_number
from .derive.derivation import SQL_TYPES, Derivation
from .fields import Field, OpenSource, batches, count_if, first_rows, is_known, try_cast
from .formats.typed import column_types
from .table import DATE_COLUMN, Column, Table

# Takes a cell, of the source or of `data`, to its value.
Reader = Callable[[exp.Expr], exp.Expr]
AnyColumn = TypeVar("AnyColumn", Column, Field)

# It stands for the column in `source_sql`.
_CELL = exp.column("source_cell", quoted=True)
# DuckDB loads a column as text if a number in it has a leading zero, a plus sign or an underscore.
_NUMBER_KEPT_AS_TEXT = r"^\s*(-?0[0-9]|\+)|_|\s$"


def tested_names(table: Table) -> set[str]:
    """The columns that a condition may name: those that are used or select rows, and derived ones' inputs."""
    selecting = [table.facts.get(key) for key in ("by", DATE_COLUMN)]
    used = [column for column in table.columns if column.role != "ignored" or column.name in selecting]
    derivations = filter(None, (Derivation.of(column.reading) for column in used))
    return {column.name for column in used}.union(*(derivation.inputs for derivation in derivations))


def source_sql(column: Column, cell: exp.Expr) -> exp.Expr:
    sql = column.reading.source_sql
    return exp.Var(this=sql.replace(_CELL.sql("duckdb"), cell.sql("duckdb"))) if sql else cell


def with_source_sql(table: Table, untyped: Sequence[Field], local: DuckDB) -> Table:
    """`untyped` are the source's columns before any was typed."""
    names = tested_names(table)
    columns = _typed(untyped, [column for column in table.columns if column.name in names])
    regular = _regular(table, columns, local)
    found = _shortest(local, first_rows(table.rows), [each for each in columns if each.field.name in regular])
    others = [each for each in columns if each.field.name not in regular]
    found |= _shortest(local, table.all_rows or table.rows, others)
    return replace(table, columns=tuple(_noting(column, found) for column in table.columns))


def note_source_sql(opened: OpenSource, untyped: Sequence[Field], local: DuckDB) -> None:
    """The same for a table of --query, whose readings pass to the columns of the result."""
    found = _shortest(local, opened.rows, _typed(untyped, opened.fields))
    opened.fields = [_noting(column, found) for column in opened.fields]


def _typed(untyped: Sequence[Field], columns: Sequence[Column | Field]) -> list["_Typed"]:
    fields = {field.name: field for field in untyped}
    return [
        _Typed(fields[column.name], _unrounded(column.value), column.storage, column.reading.na)
        for column in columns
        if column.storage in ("number", "date", "timestamp")
        # A column of --query's result may have the reading of its file's column already.
        if not column.reading.derived and not column.reading.source_sql
    ]


def _regular(table: Table, columns: Sequence["_Typed"], local: DuckDB) -> set[str]:
    """The columns that can be judged by their first rows: all cells have one form, and gaps are NULL."""
    missing = {column.name: column.missing for column in table.columns}
    alike = [each.field for each in columns if each.has_one_form and not table.filters]
    gapped = [field for field in alike if missing[field.name]]
    nulls = _count(local, table.rows, [field.original.is_(exp.null()) for field in gapped])
    marked = {field.name for field, n in zip(gapped, nulls, strict=True) if n != missing[field.name]}
    return {field.name for field in alike} - marked


def _count(local: DuckDB, rows: exp.Expr, tests: Sequence[exp.Expr]) -> list[int]:
    """How many rows pass each test."""
    queries = (exp.select(*map(count_if, batch), copy=False) for batch in batches(tests))
    return [n for query in queries for n in local.rows("profile", query.from_(relation(rows), copy=False))[0]]


def _unrounded(value: exp.Expr) -> exp.Expr:
    """The value before its cast to a whole number, which could fail on a row that training left out."""
    return value.this if isinstance(value, exp.Cast) and value.to.is_type("bigint") else value


def _noting(column: AnyColumn, readers: Mapping[str, Reader]) -> AnyColumn:
    read = readers.get(column.name, _unchanged)
    value = read(_CELL)
    if column.reading.zoned and column.name in readers:
        # A plain cast would show an instant in the session's time zone.
        has_zone = call("typeof", _CELL).like(exp.convert("%TIME ZONE"))
        instant = call("timezone", "UTC", try_cast(_CELL, "timestamptz"))
        value = exp.case().when(exp.and_(has_zone, call("isfinite", instant)), instant).else_(value)
    if value == _CELL:
        return column
    return column.read_with(source_sql=value.sql("duckdb"))


class _Typed(NamedTuple):
    """A column of numbers or dates: as the source has it, and as training read it."""

    field: Field
    value: exp.Expr
    storage: Storage
    na: Sequence[str]

    @property
    def cell(self) -> exp.Expr:
        return self.field.value if self.field.storage == "text" else self.field.original

    @property
    def has_one_form(self) -> bool:
        """Whether the source has a type for the column, or writes all of its numbers plainly."""
        return self.field.storage != "text" or self.value == plain_number(self.cell)

    def readers(self, local: DuckDB, rows: exp.Expr) -> Iterator[Reader]:
        """Ways to read the column, shortest first. The last repeats what training did, so is always right."""
        clean_type = SQL_TYPES[self.storage]
        is_text, is_number = self.field.storage == "text", self.storage == "number"
        if self.field.reading.float32:
            yield via_text
        elif (self.field.written and is_number) if is_text else not self.field.reading.duration:
            yield _unchanged
        if is_text:
            yield lambda cell: try_cast(cell, clean_type)
        if (is_text or is_number) and (codes := typed_codes(self.na, self.storage)):
            yield lambda cell: reduce(partial(call, "nullif"), codes, try_cast(cell, clean_type))
        if is_text and is_number:
            yield _digits_alone
        [own_type] = column_types(exp.select(self.cell).from_(relation(rows)), local).values()

        def as_in_training(cell: exp.Expr) -> exp.Expr:
            own = try_cast(cell, own_type)
            return self.value.transform(lambda node: own.copy() if node == self.cell else node)

        yield as_in_training
        yield (
            lambda cell: (
                exp.case()
                .when(call("typeof", cell).eq(exp.convert(own_type)), as_in_training(cell))
                .else_(try_cast(cell, clean_type))
            )
        )

    def is_misread(self, read: Reader) -> exp.Expr:
        value, original = self.value, self.field.original
        if read is not _unchanged:
            return exp.or_(_differs(read(self.cell), value), _differs(read(value), value))
        if self.field.storage != "text":
            return _differs(original, value)
        # The column needs no cast only if a reader that guesses types would find it to be numbers.
        faults = [value.is_(exp.null()), call("regexp_matches", original, _NUMBER_KEPT_AS_TEXT)]
        faults += [] if self.has_one_form else [_differs(try_cast(original, "double"), value)]
        return exp.and_(is_known(original), exp.or_(*faults, copy=False), copy=False)


def _shortest(local: DuckDB, rows: exp.Expr, columns: Sequence[_Typed]) -> dict[str, Reader]:
    """Each column's first reader that misreads no row. A scan tries one more reader of every column."""
    chosen: dict[str, Reader] = {}
    waiting = [(each, each.readers(local, rows)) for each in columns]
    while waiting:
        tried = [(each, read, rest) for each, rest in waiting if (read := next(rest, None))]
        chosen |= {each.field.name: read for each, read, _rest in tried}
        misread = _count(local, rows, [each.is_misread(read) for each, read, _rest in tried])
        waiting = [(each, rest) for (each, _read, rest), n in zip(tried, misread, strict=True) if n]
    return chosen


def _unchanged(cell: exp.Expr) -> exp.Expr:
    return cell


def _digits_alone(cell: exp.Expr) -> exp.Expr:
    return try_cast(call("regexp_replace", exp.cast(cell, "text"), "[^-0-9.e]", "", "g"), "double")


def _differs(first: exp.Expr, second: exp.Expr) -> exp.Expr:
    return exp.NullSafeNEQ(this=exp.paren(first), expression=exp.paren(second))
