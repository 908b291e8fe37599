"""How a column is computed, as its stored reading holds it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self

import sqlglot
from sqlglot import exp

from ...model.attribute import Attribute, Storage
from ...model.predicates import double_sql
from ...model.reading import Derived, Input, Reading
from ..fields import Field
from ..table import StoredColumn
from .expression import check_is_of_the_row
from .translation import in_dialect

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


class Derivation(Derived):
    """A derived column's stored expression, with the means to compute it."""

    @classmethod
    def over(cls, sql: str, inputs: Iterable[Field]) -> Self:
        described = {
            each.name: Input(
                plain_storage(each.storage), each.merged_values, replace(each.reading, written=each.written)
            )
            for each in inputs
        }
        return cls(sql, described)

    @classmethod
    def of(cls, reading: Reading) -> Self | None:
        return cls(reading.derived.sql, reading.derived.inputs) if reading.derived else None

    @property
    def expression(self) -> exp.Expr:
        expression = sqlglot.parse_one(self.sql, dialect="duckdb")
        # In a run file that somebody has edited, a subquery could read any file.
        check_is_of_the_row(self.sql, expression)
        return expression

    def input_columns(self, columns: Sequence[StoredColumn]) -> list[StoredColumn]:
        """The inputs, to be read in a later file like any column of the training rows."""
        settled = {column.attribute.name: column.reading for column in columns}
        found = []
        for name, own in self.inputs.items():
            storage = own.storage
            values = ("false", "true") if storage == "boolean" else own.values
            attribute = Attribute(name, "categorical", storage, values)
            if storage not in ("text", "boolean"):
                attribute = replace(attribute, kind="numeric" if storage == "number" else "date")
            # The expression's own reading holds. Training adds to it later, as with `first_year`.
            reading = replace(replace(settled[name], derived=None), **own.reading.known())
            if own.values:
                reading = replace(reading, spellings=own.reading.spellings)
            if storage == "number" and settled[name].scale:
                reading = replace(reading, scale=settled[name].scale)
            found.append(StoredColumn(attribute, "input", reading))
        return found

    def value(self, cells: Mapping[str, exp.Expr], dialect: str) -> exp.Expr:
        """The expression over the inputs' clean cells."""
        types = {name: SQL_TYPES[own.storage] for name, own in self.inputs.items()}
        return in_dialect(self.expression, dialect, cells, types)

    def field(self, name: str, storage: Storage, cells: Mapping[str, exp.Expr], dialect: str) -> Field:
        value = self.value(cells, dialect)
        if storage == "number":  # -0.0 is grouped with 0.0, so it must be spelled alike
            value = exp.Nullif(this=exp.cast(value, "double") + 0, expression=double_sql(float("nan")))
        elif storage != "boolean":
            value = exp.cast(value, SQL_TYPES[storage])
        return Field(name, storage, value, value, reading=Reading(derived=self))


def source_columns(wanted: Iterable[StoredColumn], columns: Sequence[StoredColumn]) -> list[StoredColumn]:
    """What a table must hold for the wanted columns: each itself, or else its inputs."""
    found: dict[str, StoredColumn] = {}
    for column in wanted:
        derivation = Derivation.of(column.reading)
        for each in derivation.input_columns(columns) if derivation else [column]:
            found.setdefault(each.attribute.name, each)
    return list(found.values())
