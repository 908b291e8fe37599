"""Putting Python's results into the run file's tables."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlglot import exp

from ..engines.duckdb import DuckDB
from ..sql_builder import read_sql


def create_schema(local: DuckDB, *, fractional_rows: bool) -> None:
    row_count = "create type row_count as double;" if fractional_rows else "create type row_count as bigint;"
    scripts = ("begin;", row_count, read_sql("run_file/tables"), read_sql("run_file/views"), "commit;")
    local.script("create tables", "\n".join(scripts))


def insert_columns(local: DuckDB, table: str, columns: Sequence[NDArray[Any]]) -> None:
    """The columns are in the table's order. NaN and None are stored as NULL."""
    if len(columns[0]):
        rows = local.lookup({f"column_{i}": np.ascontiguousarray(column) for i, column in enumerate(columns)})
        local.rows(f"store {table}", exp.insert(exp.select("*").from_(rows), exp.table_(table)))
        local.release(rows)


def insert_rows(local: DuckDB, table: str, rows: Iterable[Sequence[Any]]) -> None:
    if columns := [objects(column) for column in zip(*rows, strict=True)]:
        insert_columns(local, table, columns)


def objects(cells: Sequence[Any]) -> NDArray[Any]:
    """A column as text, which the table casts to its own type. DuckDB would guess a type from a sample."""
    return np.array(
        [cell if cell is None or type(cell) is str else str(cell) for cell in cells], dtype=object
    )
