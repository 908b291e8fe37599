"""What a run keeps of its --query, so that later files with the same stems can go through it."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

from sqlglot import exp

from ..model.attribute import Storage
from ..model.reading import Reading
from .cells.interpret import TypeHint
from .derive.derivation import SQL_TYPES, plain_storage
from .fields import Field

_KEY = "query_tables"


class KeptColumn(NamedTuple):
    """How the query saw a column. It holds no cell, since the query may have left the column out."""

    storage: Storage | None
    is_whole: bool
    reading: Reading

    @classmethod
    def of(cls, column: Field, is_whole: bool) -> Self:
        return cls(column.storage, is_whole, replace(column.reading, source_sql=None, order=(), listed=()))

    @property
    def hint(self) -> TypeHint | None:
        """How to parse a later file's text, or None if it stays text."""
        if self.storage in ("date", "timestamp"):
            return TypeHint("date", True, self.reading)
        return TypeHint("numeric", True, self.reading) if self.storage in ("number", "float") else None

    def stand_in(self, name: str) -> Field:
        """A column of NULLs, of a type that the query's expressions accept."""
        null = exp.cast(exp.null(), SQL_TYPES[plain_storage(self.storage)])
        return Field(name, self.storage, null, null, reading=self.reading)


class KeptTable(NamedTuple):
    """One file of the query. A database has no entries here, since its columns have their own types."""

    facts: Mapping[str, str] = {}
    columns: Mapping[str, KeptColumn] = {}


def as_facts(tables: Mapping[str, KeptTable]) -> dict[str, str]:
    stored = {
        stem: {
            "facts": table.facts,
            "columns": {
                name: column._asdict() | {"reading": column.reading.stored()}
                for name, column in table.columns.items()
            },
        }
        for stem, table in tables.items()
    }
    return {_KEY: json.dumps(stored, ensure_ascii=False)}


def kept_tables(facts: Mapping[str, str]) -> dict[str, KeptTable]:
    """The query's tables by their stems. There are none if the run had no query, or read a server."""

    def column(stored: Mapping[str, Any]) -> KeptColumn:
        return KeptColumn(stored["storage"], stored["is_whole"], Reading.from_stored(stored["reading"]))

    return {
        stem: KeptTable(table["facts"], {name: column(each) for name, each in table["columns"].items()})
        for stem, table in json.loads(facts.get(_KEY, "{}")).items()
    }
