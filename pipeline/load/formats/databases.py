"""A table or a query in a DuckDB or SQLite file, which is opened read-only."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

import duckdb
from sqlglot import exp

from ...base.errors import InputError
from ...base.messages import _, at_most
from ...base.names import match_table, unique_names
from ...base.sql_builder import fill, relation
from ...model.reading import Reading
from ..fields import TYPED_NUMBERS, Field, OpenSource, Request
from .barred import query_of_database
from .stage import text_rows
from .typed import open_typed, read_relation

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")


def read_duckdb(path: Path, request: Request) -> OpenSource:
    local, query = request.local, request.options.query
    if request.is_query_kept:
        return query_of_database(path, request)
    location = str(path.resolve())
    catalog = "source_" + hashlib.sha256(location.encode(errors="replace")).hexdigest()[:12]
    attach = exp.Attach(
        this=exp.alias_(exp.Literal.string(location), catalog),
        exists=True,
        expressions=[
            exp.AttachOption(this=exp.var("type"), expression=exp.var("duckdb")),
            exp.AttachOption(this=exp.var("read_only")),
        ],
    )
    local.rows("read", attach)
    if query is None:
        found = local.rows("read", fill("load/duckdb_tables", catalog=exp.convert(catalog)))
        tables = {name if schema == "main" else f"{schema}.{name}": (schema, name) for schema, name in found}
        chosen = _choose_table(list(tables), request)
        schema, name = tables[chosen]
        opened = open_typed(
            exp.table_(name, db=schema, catalog=catalog, quoted=True),
            request,
            "duckdb",
            may_have_collations=True,
        )
        opened.facts["table"] = chosen
        return opened
    # A connection of its own keeps the query's names apart from the run file's.
    with closing(local.connection.cursor()) as cursor:
        try:
            cursor.execute(f"use {catalog}")
            statements = cursor.extract_statements(query)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise InputError(_("--query takes one SELECT statement."))
            opened = read_relation(cursor.sql(query), request)
        except duckdb.Error as error:
            raise InputError(_("--query failed: {cause}", cause=str(error).splitlines()[0])) from error
    opened.facts["format"] = "duckdb"
    return opened


def read_sqlite(path: Path, request: Request) -> OpenSource:
    import sqlite3

    facts = {"format": "sqlite"}
    try:
        with closing(sqlite3.connect(read_only_uri(path.resolve()), uri=True)) as connection:
            query = request.options.query
            if query is None:
                tables = [row[0] for row in connection.execute(fill("load/sqlite_tables").sql("sqlite"))]
                facts["table"] = _choose_table(tables, request)
                query = exp.select("*").from_(exp.table_(facts["table"], quoted=True)).sql("sqlite")
            # ATTACH and VACUUM INTO could write other files.
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            cursor = connection.execute(query)
            if cursor.description is None:
                raise InputError(_("--query takes one SELECT statement."))
            opened = _copy_rows(cursor, request)
    except sqlite3.Error as error:
        raise request.unreadable(error) from error
    opened.facts |= facts
    return opened


def read_only_uri(path: PurePath) -> str:
    """Unlike `as_uri`, this keeps a network drive's server in the path, since SQLite refuses any host."""
    location = path.as_posix()
    return f"file://{'' if location.startswith('/') else '/'}{quote(os.fsencode(location), '/:')}?mode=ro"


def _choose_table(tables: Sequence[str], request: Request) -> str:
    wanted = request.options.table
    if not tables:
        raise InputError(_("{source} has no tables.", source=request.label))
    if len(tables) == 1 and (wanted is None or not request.is_training):
        return tables[0]
    if wanted is None:
        raise InputError(
            _(
                "{source} has several tables; choose one with --table: {names!q}.",
                source=request.label,
                names=at_most(tables),
            )
        )
    return match_table(wanted if wanted in tables else wanted.removeprefix("main."), tables)


def _copy_rows(cursor: Any, request: Request) -> OpenSource:
    """In SQLite each cell has its own type, so a column's type is known only after its last row."""
    header = [column[0] for column in cursor.description]
    names = unique_names(header)
    request.check_width(len(names))
    types: list[set[str]] = [set() for _ in names]

    def texts() -> Iterator[list[str | None]]:
        while rows := cursor.fetchmany(10_000):
            for seen, cells in zip(types, zip(*rows, strict=True), strict=True):
                seen.update(_type_name(cell) for cell in set(cells) if cell is not None)
            yield from ([None if cell is None else str(cell) for cell in row] for row in rows)

    with text_rows(texts(), len(names), request) as (query, _):
        columns: list[exp.Expr] = []
        fields = []
        for place, (name, seen) in enumerate(zip(names, types, strict=True)):
            cell = exp.column(f"cell_{place}")
            if seen and seen <= {"int", "float"}:
                columns.append(exp.cast(cell, "double" if "float" in seen else "bigint").as_(cell.name))
                fields.append(Field(name, "number", cell, cell))
            else:
                columns.append(cell)
                column = Field(name, None if "bytes" in seen else "text", cell, cell)
                written = seen == {"date"} or bool(seen & {"int", "float"})
                fields.append(
                    replace(column, written=written, reading=TYPED_NUMBERS if "float" in seen else Reading())
                )
        kept = request.local.keep("read", exp.select(*columns).from_(relation(query)))
        return OpenSource(kept, fields, written_names=dict(zip(names, header, strict=True)))


def _type_name(cell: object) -> str:
    return "date" if isinstance(cell, str) and _ISO_DATE.fullmatch(cell) else type(cell).__name__
