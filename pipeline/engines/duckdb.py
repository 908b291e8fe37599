"""DuckDB, in this process. It holds the rows of files and frames, and always writes the run file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from sqlglot import exp

from ..base.errors import EngineError, InputError
from ..base.messages import _, sentences
from ..base.sql_builder import call
from ..base.tuning import LARGE_TABLE_ROWS
from ..base.watch import on_connect
from ..options import Options
from .base import Arrays, Engine, step_failure, unnested

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
    # Each source is read once or twice; a cache of it would only cost memory.
    "enable_external_file_cache": False,
}
# Ctrl-C inside a query, or inside Python code that DuckDB has called.
_INTERRUPTED = re.compile(r"^Query interrupted$|KeyboardInterrupt: *$", re.MULTILINE)
_LOCKED = re.compile("Could not set lock|already open in|used by another process")
_SMALL_BLOCK, _LARGE_BLOCK = 1 << 14, 1 << 18
_LONGEST_LIST_TO_SEARCH = 16
_LONGEST_STATEMENT_TO_SEARCH = 50_000
_POOLED_BYTES_FOR_A_ROW = 100
_NO_LIMITS = Options()


class DuckDB(Engine):
    dialect = "duckdb"

    def __init__(self, scratch: Path, options: Options = _NO_LIMITS) -> None:
        """`scratch` is a folder for temporary files, which the caller removes."""
        super().__init__()
        memory_limit, threads = options.memory_limit, options.threads
        self.scratch, self.tuning = scratch, options.tuning
        self._names = count(1)
        self._settings: dict[str, str | int] = {}
        self._lookups: set[str] = set()
        self._expected_rows = 0.0  # above 0 only while rows are taken down a tree by joins
        settings = {**_SETTINGS, "temp_directory": str(scratch / "spill")}
        if threads is not None:
            settings["threads"] = int(threads)
        with self._explaining("start"):
            self.connection = duckdb.connect(config=settings)
            self.connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
            on_connect.get()(self.connection, scratch)
        if memory_limit is not None:
            try:
                self.connection.execute("set memory_limit = ?", [memory_limit])
            except duckdb.Error as error:
                self.close()
                raise InputError(
                    _(
                        "--memory-limit is a size such as 2GB; got {memory_limit!q}.",
                        memory_limit=memory_limit,
                    )
                ) from error

    @contextmanager
    def writing(self, path: Path, *, cells: int = 0) -> Iterator[None]:
        """The tables made in this block go into a new file. `cells` is about how many they will hold."""
        is_small = cells <= self.tuning.most_cells_for_small_blocks
        settings = [
            f"block_size {_SMALL_BLOCK if is_small else _LARGE_BLOCK}",
            "storage_version 'v1.4.0'",
            # An unfinished file is thrown away, so it needs no log to recover from.
            "recovery_mode no_wal_writes",
        ]
        with self._explaining("start"):
            self.connection.execute(f"{self.sql(_attach(path, path.stem, settings))}; use {path.stem}")
        try:
            yield
            # Detaching would write the file out too, but would keep quiet if the disk were full.
            self.script("finish", "checkpoint")
        finally:
            with suppress(duckdb.Error):
                self.connection.execute(f"use memory; detach {path.stem}")

    @property
    def memory_bytes(self) -> int:
        [(limit,)] = self.connection.execute(
            "select parse_formatted_bytes(current_setting('memory_limit'))"
        ).fetchall()
        return int(limit)

    def use_one_thread(self) -> None:
        with self._explaining("tune"):
            self._set("threads", 1)

    def script(self, step: str, sql: str) -> None:
        """Run fixed SQL of our own, which holds no user's text."""
        self._send(step, exp.Var(this=sql), self._fetch_rows)

    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._execute(sql).fetchall()

    def _execute(self, sql: str) -> duckdb.DuckDBPyConnection:
        # The search for repeated expressions takes time quadratic in their number: too long for a large tree.
        needless = ["common_subexpressions"] * (len(sql) > _LONGEST_STATEMENT_TO_SEARCH)
        # This one inlines the subqueries below a sum. Each level of a walk names the one before it several
        # times, so a dozen levels would exhaust memory.
        needless.append("partial_aggregate_pushdown")
        # A level only joins its rows to small tables, and the order written is already the best.
        needless += ["join_order", "build_side_probe_side"] if self._expected_rows else []
        self._set("disabled_optimizers", ",".join(needless))
        return self.connection.execute(sql)

    def _set(self, name: str, value: str | int) -> None:
        if self._settings.get(name, "") != value:
            self.connection.execute(f"set {name} = ?", [value])
            self._settings[name] = value

    def _fetch_arrays(self, sql: str) -> Arrays:
        columns: dict[str, Any] = self._execute(sql).fetchnumpy()
        return {
            name: column.filled(np.nan) if hasattr(column, "mask") else column
            for name, column in columns.items()
        }

    def _explain(self, error: Exception, step: str, sql: str) -> BaseException:
        if isinstance(error, duckdb.InterruptException) or _INTERRUPTED.search(str(error)):
            return KeyboardInterrupt()
        cause = str(error).split("\n")[0]
        way_out = _("Raise --memory-limit or lower --threads.")
        failure = step_failure("DuckDB", step, cause.rstrip("."))
        return EngineError(
            sentences(failure, way_out if isinstance(error, duckdb.OutOfMemoryException) else None), sql
        )

    @contextmanager
    def _explaining(self, step: str) -> Iterator[None]:
        """For the housekeeping that is not worth a row in `queries`."""
        try:
            yield
        except (duckdb.Error, RuntimeError) as error:
            raise self._explain(error, step, "") from error

    def keep(self, step: str, query: exp.Query) -> exp.Expr:
        table = exp.table_(f"kept_{next(self._names)}", db="temp")
        temporary = exp.Properties(expressions=[exp.TemporaryProperty()])
        self.rows(step, exp.Create(this=table.copy(), kind="TABLE", expression=query, properties=temporary))
        return table

    def lookup(self, columns: Arrays) -> exp.Expr:
        """For many rows the lookup is stored as a table, whose known key range lets a join index an array."""
        view = self.view(columns)
        if self._expected_rows < self.tuning.many_rows:
            return view
        with self._explaining("look up"):
            self.connection.execute(f"create temp table stored_{view.name} as from {view.name}")
        self.release(view)
        return exp.table_(f"stored_{view.name}")

    def view(self, columns: Arrays) -> exp.Expr:
        """Arrays as a relation, until it is released. They may be text, as objects. NaN becomes NULL."""
        name = f"lookup_{next(self._names)}"
        with self._explaining("look up"):
            self.connection.register(name, columns)
        self._lookups.add(name)
        return exp.table_(name)

    def release(self, relation: exp.Expr) -> None:
        with self._explaining("release"):
            if relation.name in self._lookups:
                self._lookups.remove(relation.name)
                self.connection.unregister(relation.name)
            else:
                self.connection.execute(f"drop table {self.sql(relation)}")

    def close(self) -> None:
        self.connection.close()

    def __getstate__(self) -> dict[str, Any]:
        """Pickled as empty, so that a `Table` can go to another process while its rows stay behind."""
        return {}

    def translate(self, cell: exp.Expr, numbers: Mapping[Any, int], otherwise: int | None) -> exp.Expr:
        # Each form is evaluated once for each entry of a column's dictionary, not once for each row.
        fallback = exp.cast(exp.convert(otherwise), "bigint")
        if not numbers:
            return fallback
        keys = list(numbers)
        if isinstance(keys[0], int):
            results = [numbers.get(key, otherwise) for key in range(max(keys) + 1)]
            position: exp.Expr = exp.Add(this=exp.cast(cell, "bigint"), expression=exp.convert(1))
        elif len(keys) <= _LONGEST_LIST_TO_SEARCH:
            results = list(numbers.values())
            position = call("list_position", exp.convert(keys), cell)
        else:
            results = list(numbers.values())
            enum = exp.DataType(this=exp.DType.ENUM, expressions=[exp.convert(key) for key in keys])
            code = call("enum_code", exp.TryCast(this=cell.copy(), to=enum))
            position = exp.Add(this=exp.cast(code, "bigint"), expression=exp.convert(1))
        table = exp.cast(exp.convert(results), exp.DataType.build("bigint[]", dialect="duckdb"), copy=False)
        found = call("list_extract", table, position)
        return found if otherwise is None else exp.Coalesce(this=found, expressions=[fallback])

    def row_hash(self, cells: Sequence[exp.Expr]) -> exp.Expr:
        return call("hash", *cells)

    def seconds_since_1970(self, moment: exp.Expr) -> exp.Expr:
        microseconds = exp.cast(call("epoch_us", exp.cast(moment, "timestamp")), "double")
        return exp.Div(this=microseconds, expression=exp.convert(1_000_000))

    def each_in_turn(self, values: Sequence[exp.Expr], rows: float) -> list[exp.Expr]:
        return unnested(values) if rows < self.tuning.many_rows else []

    def expect_rows(self, rows: float) -> None:
        self._expected_rows = rows
        # Each level's table replaces the last. A pool of blocks saves asking the system for memory again.
        if rows > LARGE_TABLE_ROWS and "block_allocator_memory" not in self._settings:
            with self._explaining("tune"):
                pooled = min(self.memory_bytes // 2, int(rows) * _POOLED_BYTES_FOR_A_ROW)
                self._set("block_allocator_memory", f"{pooled} bytes")

    def precise_sum(self, weight: exp.Expr) -> exp.Expr:
        return call("kahan_sum", weight)


def attach_read_only(path: Path, name: str) -> exp.Attach:
    return _attach(path, name, ["read_only"])


def _attach(path: Path, name: str, settings: list[str]) -> exp.Attach:
    file = exp.alias_(exp.Literal.string(str(path.resolve())), name)
    options = [exp.AttachOption(this=exp.var(setting)) for setting in ("type duckdb", *settings)]
    return exp.Attach(this=file, expressions=options)


def is_users_fault(error: EngineError) -> bool:
    """Whether a statement failed on its own SQL or values, and not for lack of memory or disk."""
    return isinstance(error.__cause__, duckdb.DataError | duckdb.ProgrammingError)


def is_locked(error: BaseException | None) -> bool:
    """Whether a database file could not be opened because another program is writing to it."""
    return isinstance(error, duckdb.IOException) and _LOCKED.search(str(error)) is not None
