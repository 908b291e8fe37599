"""The run file's account of the run itself: columns, notices, settings and statements."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..engines.duckdb import DuckDB
from ..load.table import Table
from ..messages import Message
from ..version import FORMAT_VERSION, VERSION
from .insert import insert_rows


def store_columns(local: DuckDB, table: Table) -> None:
    attributes, values = [], []
    for position, column in enumerate(table.columns):
        figures = column.distinct_values, column.missing
        reading = json.dumps(column.reading, ensure_ascii=False)
        attributes.append(
            (
                column.name,
                column.role,
                column.kind,
                *figures,
                column.reason.say("en"),
                column.reason.say("zh"),
                position,
                column.storage,
                reading,
            )
        )
        if column.role != "ignored":
            values += [(position, code, value) for code, value in enumerate(column.values, 1)]
    insert_rows(local, "attributes", attributes)
    insert_rows(local, "stored_values", values)


def store_account(local: DuckDB, settings: Mapping[str, Any], notices: Sequence[Message]) -> None:
    """The last thing written, so that `queries` holds all that came before."""
    entries = {
        "format_version": FORMAT_VERSION,
        "program": "gaintree",
        "program_version": VERSION,
        **settings,
    }
    insert_rows(local, "run", [(key, _setting_text(value)) for key, value in entries.items()])
    insert_rows(local, "notices", [(notice.say("en"), notice.say("zh")) for notice in notices])
    insert_rows(local, "queries", list(local.log))


def _setting_text(value: Any) -> str | None:
    if isinstance(value, (bool, list, tuple)):
        return json.dumps(value, ensure_ascii=False)
    # A file name may hold bytes that are no text.
    return None if value is None else str(value).encode(errors="replace").decode()
