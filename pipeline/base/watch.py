"""Lets a caller reach the DuckDB connections that its own work opens, to confine or interrupt them."""

from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

import duckdb

# Called with each new connection that will read users' files, and with the folder for its temporary files.
on_connect: ContextVar[Callable[[duckdb.DuckDBPyConnection, Path], None]] = ContextVar(
    "on_connect", default=lambda _connection, _scratch: None
)
