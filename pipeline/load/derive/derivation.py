"""How a column is computed, as its stored reading holds it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import sqlglot
from sqlglot import exp

from ...model.attribute import Attribute, Storage
from ...model.predicates import double_sql
from ..fields import Field
from ..table import StoredColumn
from .dialects import in_dialect

SQL_TYPES: dict[Storage, str] = {
    "text": "text",
    "boolean": "boolean",
    "number": "double",
    "date": "date",
    "timestamp": "timestamp",
}
_PLAIN_STORAGE: dict[Storage | None, Storage] = {"float": "number", "other": "text"}


def plain_storage(storage: Storage | None) -> Storage:
    """An expression sees every number as a double, and an enum as text."""
    return _PLAIN_STORAGE.get(storage) or storage or "text"


@dataclass(frozen=True)
class Derivation:
    sql: str  # in DuckDB's dialect, over columns of the source alone
    # For each input column: its `storage` and `reading`, and the `values` that its spellings merge into.
    inputs: Mapping[str, Mapping[str, Any]]

    @classmethod
    def over(cls, sql: str, inputs: Iterable[Field]) -> Self:
        described = {
            column.name: {
                "storage": plain_storage(column.storage),
                "values": column.merged_values,
                "reading": {**column.reading, "written": column.written},
            }
            for column in inputs
        }
        return cls(sql, described)

    @classmethod
    def of(cls, reading: Mapping[str, Any]) -> Self | None:
        return cls(**reading["derived"]) if "derived" in reading else None

    @property
    def expression(self) -> exp.Expr:
        return sqlglot.parse_one(self.sql, dialect="duckdb")

    def input_columns(self, columns: Sequence[StoredColumn]) -> list[StoredColumn]:
        """The inputs, to be read in a later file like any column of the training rows."""
        settled = {column.attribute.name: column.reading for column in columns}
        found = []
        for name, own in self.inputs.items():
            storage = own["storage"]
            values = ("false", "true") if storage == "boolean" else tuple(own["values"])
            attribute = Attribute(name, "categorical", storage, values)
            if storage not in ("text", "boolean"):
                attribute = replace(attribute, kind="numeric" if storage == "number" else "date")
            reading = {key: how for key, how in settled[name].items() if key != "derived"}
            if storage == "number" and reading.get("scale"):
                own = {"reading": {**own["reading"], "scale": reading["scale"]}}
            found.append(StoredColumn(attribute, "input", {**reading, **own["reading"]}))
        return found

    def value(self, cells: Mapping[str, exp.Expr], dialect: str) -> exp.Expr:
        """The expression over the inputs' clean cells."""
        types = {name: SQL_TYPES[own["storage"]] for name, own in self.inputs.items()}
        return in_dialect(self.expression, dialect, cells, types)

    def field(self, name: str, storage: Storage, cells: Mapping[str, exp.Expr], dialect: str) -> Field:
        value = self.value(cells, dialect)
        if storage == "number":  # -0.0 is grouped with 0.0, so it must be spelled alike
            value = exp.Nullif(this=exp.cast(value, "double") + 0, expression=double_sql(float("nan")))
        elif storage != "boolean":
            value = exp.cast(value, SQL_TYPES[storage])
        return Field(name, storage, value, value, reading={"derived": vars(self)})


def source_columns(wanted: Iterable[StoredColumn], columns: Sequence[StoredColumn]) -> list[StoredColumn]:
    """What a table must hold for the wanted columns: each itself, or else its inputs."""
    found: dict[str, StoredColumn] = {}
    for column in wanted:
        derivation = Derivation.of(column.reading)
        for each in derivation.input_columns(columns) if derivation else [column]:
            found.setdefault(each.attribute.name, each)
    return list(found.values())
