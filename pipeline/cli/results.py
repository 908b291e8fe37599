"""A query's result on standard output, as a table, CSV or JSON."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

import duckdb

from ..errors import InputError
from .screen import tell, write_result

FORMATS = ("table", "csv", "json")
_ROWS_AT_A_TIME = 10_000
_MOST_ROWS_IN_A_TABLE = 1_000


def print_result(result: duckdb.DuckDBPyRelation, format: str) -> None:
    printers: dict[str, Callable[[duckdb.DuckDBPyRelation], None]] = {
        "table": _print_table,
        "csv": _print_csv,
        "json": _print_json,
    }
    try:
        printers[format](result)
    except duckdb.Error as error:
        raise InputError(f"The query failed: {str(error).splitlines()[0]}") from error


def _batches(result: duckdb.DuckDBPyRelation) -> Iterator[Sequence[tuple[Any, ...]]]:
    rows = result.iter_rows(_ROWS_AT_A_TIME)
    while batch := list(islice(rows, _ROWS_AT_A_TIME)):
        yield batch


def _print_table(result: duckdb.DuckDBPyRelation) -> None:
    from ..report.terminal.lines import query_table, show

    rows = result.limit(_MOST_ROWS_IN_A_TABLE + 1).fetchall()
    show(query_table(result.columns, rows[:_MOST_ROWS_IN_A_TABLE]))
    if len(rows) > _MOST_ROWS_IN_A_TABLE:
        tell(f"These are the first {_MOST_ROWS_IN_A_TABLE:,} rows; --format csv prints them all.")


def _print_csv(result: duckdb.DuckDBPyRelation) -> None:
    def write(rows: Sequence[Sequence[Any]]) -> None:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows)
        write_result(text.getvalue())

    # The header waits for the first rows, so that a query that fails prints nothing.
    batches = _batches(result)
    write([result.columns, *next(batches, ())])
    for rows in batches:
        write(rows)


def _print_json(result: duckdb.DuckDBPyRelation) -> None:
    separator = "[\n"
    for rows in _batches(result):
        for row in rows:
            record = dict(zip(result.columns, map(_json_value, row), strict=True))
            write_result(separator + json.dumps(record, ensure_ascii=False, default=str))
            separator = ",\n"
    write_result("[]\n" if separator == "[\n" else "\n]\n")


def _json_value(cell: Any) -> Any:
    """JSON has no infinity or NaN, so those go as text."""
    if isinstance(cell, Decimal):
        return float(cell)
    return str(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell
