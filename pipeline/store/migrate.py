"""An older run file, shown in today's format. It is only read: the tables of today are views over it."""

import json
from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from ..base.sql_builder import read_sql
from .insert import type_definitions

# What a migration says of an older run's results. None of it holds for a run that is regrown from that one.
FACTS_OF_OLD_RESULTS = ("grown_by_other_rules", "findings_hold_parts_of_rows")
_TEXT_OPTIONS = ("method", "query", "date_order", "decimal", "holdout", "holdout_by", "validation", "test")
_JSON_OPTIONS = (
    *("no_header", "keep_case", "ignore", "use", "categorical", "numeric"),
    *("ordinal", "bands", "first", "prefer", "derive", "cost"),
)


def show_as_current(connection: DuckDBPyConnection, settings: Mapping[str, str]) -> dict[str, str]:
    """The file is attached as `released`. Afterwards the connection's own database answers for it.

    Returns the entries of the `run` table, with those that the older format did not store.
    """

    def names(database: str, schema: str) -> list[str]:
        query = (
            "select table_name from information_schema.tables where table_catalog = ? and table_schema = ?"
        )
        return [name for (name,) in connection.execute(query, [database, schema]).fetchall()]

    connection.execute("use memory; create schema migrated; create schema blank")
    types = type_definitions(
        spreads=settings["missing"] == "spread",
        is_weighted=settings.get("weight") is not None,
        has_classes=settings["positive"] is not None,
    )
    connection.execute(types + read_sql(f"run_file/from_version_{settings['format_version']}"))
    connection.execute(f"use blank; {read_sql('run_file/tables')}; use memory.main")
    connection.execute(read_sql("run_file/older_findings"))
    sources = {name: f"released.{name}" for name in names("released", "main")}
    sources |= {name: f"migrated.{name}" for name in names("memory", "migrated")}
    for table in names("memory", "blank"):
        # The blank table supplies any column that the older format lacks.
        rows = f" union all by name from {sources[table]}" if table in sources else ""
        connection.execute(f"create view {table} as from blank.{table}{rows}")
    connection.execute(read_sql("run_file/views"))
    if "data" in sources:
        connection.execute("create view data as from released.data")
    settings = {**settings, **dict(connection.execute("from migrated.added_settings").fetchall())}
    settings["findings_hold_parts_of_rows"] = "yes"  # those that `spread` divides
    return {"source_rows": settings["rows"], "asked": json.dumps(_asked(settings)), **settings}


def _asked(settings: Mapping[str, str]) -> dict[str, object]:
    """The options that were given, as far as formats 1 and 2 tell them from those that gaintree chose."""
    texts = [
        *_TEXT_OPTIONS,
        *(name for name in ("target", "positive") if settings[f"{name}_given"] == "true"),
    ]
    asked: dict[str, object] = {name: settings.get(name) for name in texts}
    return asked | {name: json.loads(settings[name]) for name in _JSON_OPTIONS if settings.get(name)}
