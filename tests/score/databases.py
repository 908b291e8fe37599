"""The engines that exported SQL is run on, behind one face. Each session is in a zone other than UTC."""

import math
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime

import duckdb
import pytest
from mariadb_server import mariadb_server
from postgres_server import postgres_server
from sqlglot import exp


class Database:
    """`types` has the engine's words for the types that the tests name as PostgreSQL does."""

    dialect, types, mark = "", (), "?"

    def __init__(self, connection):
        self.connection = connection

    def run(self, sql):
        """The names of the result's columns, and its rows."""
        cursor = self.connection.cursor()
        cursor.execute(sql)
        return [column[0] for column in cursor.description], [tuple(row) for row in cursor.fetchall()]

    def answers(self, sql):
        """The prediction, probability and node of each row, in the order of `id`."""
        return [row[-5:-2] for row in sorted(self.run(sql)[1], key=lambda row: row[0])]

    def fill(self, names, types, rows):
        """Make the table `data`, with `id` before these columns."""
        names = ["id", *(exp.to_identifier(name, quoted=True).sql(self.dialect) for name in names)]
        types = [dict(self.types).get(each, each) for each in ("integer", *types)]
        self.create(names, types, [(number, *map(self.cell, row)) for number, row in enumerate(rows)])

    def create(self, names, types, rows):
        cursor = self.connection.cursor()
        cursor.execute("drop table if exists data")
        cursor.execute(f"create table data ({', '.join(map(' '.join, zip(names, types, strict=True)))})")
        cursor.executemany(f"insert into data values ({', '.join([self.mark] * len(names))})", rows)

    def cell(self, value):
        return value


class DuckDB(Database):
    dialect, types = "duckdb", (("blind text", "text collate nocase"),)

    def run(self, sql):
        """A cursor of DuckDB is a connection of its own, which would not have this one's zone."""
        result = self.connection.sql(sql)
        plain = [f"#{n}::text" if "ZONE" in str(each) else f"#{n}" for n, each in enumerate(result.types, 1)]
        return result.columns, result.project(", ".join(plain)).fetchall()


class SQLite(Database):
    dialect, types = "sqlite", (("blind text", "text collate nocase"),)

    def cell(self, value):
        return value.isoformat() if isinstance(value, date) else value


class Postgres(Database):
    dialect, types, mark = "postgres", (("blind text", "text collate blind"),), "%s"


class MariaDB(Database):
    dialect, mark = "mysql", "%s"
    types = (("blind text", "text"), ("timestamp", "datetime(6)"), ("timestamptz", "timestamp(6) null"))

    def cell(self, value):
        """It has no NaN and no infinity, and takes an instant in the session's zone."""
        if isinstance(value, float) and not math.isfinite(value):
            return None if math.isnan(value) else math.copysign(1.7e308, value)
        is_instant = isinstance(value, datetime) and value.tzinfo
        return datetime.fromtimestamp(value.timestamp() + 8 * 3600, UTC) if is_instant else value


def _from_text(dialect, value, type_name):
    if value is None:
        return f"cast(null as {type_name})"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return f"cast({exp.Literal.string(text).sql(dialect)} as {type_name})"


class ClickHouse(Database):
    dialect = "clickhouse"
    types = (
        *(("blind text", "text"), ("float4", "Float32"), ("date", "Date32")),
        *(("timestamp", "DateTime64(6)"), ("timestamptz", "DateTime64(6, 'Asia/Shanghai')")),
    )

    def run(self, sql):
        table = self.connection.query(sql, "ArrowTable")
        return table.column_names, list(zip(*(column.to_pylist() for column in table.columns), strict=True))

    def create(self, names, types, rows):
        types = [f"Nullable({each})" for each in types]
        columns = ", ".join(map(" ".join, zip(names, types, strict=True)))
        self.connection.query(f"create or replace table data ({columns}) engine = Memory")
        cells = ([_from_text(self.dialect, *pair) for pair in zip(row, types, strict=True)] for row in rows)
        self.connection.query("insert into data values " + ", ".join(f"({', '.join(row)})" for row in cells))


class Spark(Database):
    dialect = "spark"
    types = (
        *(("text", "string"), ("blind text", "string collate utf8_lcase"), ("float4", "float")),
        *(("double precision", "double"), ("timestamp", "timestamp_ntz"), ("timestamptz", "timestamp")),
    )

    def run(self, sql):
        result = self.connection.sql(sql)
        return result.columns, [tuple(row) for row in result.collect()]

    def create(self, names, types, rows):
        cells = ([_from_text(self.dialect, *pair) for pair in zip(row, types, strict=True)] for row in rows)
        values = ", ".join(f"({', '.join(row)})" for row in cells)
        self.connection.conf.set("spark.sql.variable.substitute", "false")
        try:
            frame = self.connection.sql(f"select * from values {values} as cells({', '.join(names)})")
        finally:
            self.connection.conf.unset("spark.sql.variable.substitute")
        frame.createOrReplaceTempView("data")


@contextmanager
def _duckdb(request):
    with closing(duckdb.connect()) as connection:
        connection.execute("set timezone = 'America/New_York'")
        yield DuckDB(connection)


@contextmanager
def _sqlite(request):
    with closing(sqlite3.connect(":memory:")) as connection:
        yield SQLite(connection)


@contextmanager
def _postgres(request):
    import psycopg

    with postgres_server() as url, psycopg.connect(url, autocommit=True) as connection:
        # Python has no infinite moment.
        connection.adapters.register_loader("timestamptz", psycopg.types.string.TextLoader)
        connection.execute("set jit = off; set timezone = 'America/New_York'")
        connection.execute(
            "create collation blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
        yield Postgres(connection)


@contextmanager
def _mariadb(request):
    import pymysql

    settings = {"database": "test", "autocommit": True, "init_command": "set time_zone = '+08:00'"}
    with mariadb_server() as socket, pymysql.connect(unix_socket=socket, **settings) as connection:
        yield MariaDB(connection)


@contextmanager
def _clickhouse(request):
    from chdb.session import Session

    with closing(Session()) as session:
        session.query("set session_timezone = 'America/New_York', date_time_input_format = 'best_effort'")
        yield ClickHouse(session)


@contextmanager
def _spark(request):
    session = request.getfixturevalue("cluster")[0].newSession()
    session.conf.set("spark.sql.session.timeZone", "America/New_York")
    yield Spark(session)


SERVERS = {"postgres": _postgres, "mariadb": _mariadb, "clickhouse": _clickhouse, "spark": _spark}
OPENERS = {"duckdb": _duckdb, "sqlite": _sqlite, **SERVERS}
NAMES = [pytest.param(name, marks=[pytest.mark.engines] * (name in SERVERS)) for name in OPENERS]
