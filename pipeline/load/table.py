"""A loaded table: where its rows are, and what was decided about each column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

from sqlglot import exp

from ..base.messages import Language, Message
from ..base.sql_builder import relation
from ..engines.base import Engine
from ..model.attribute import Attribute, Kind, Storage
from ..model.reading import Reading
from ..model.words import band_names
from .fields import Field
from .language import table_language

Role = Literal["target", "feature", "count", "weight", "side", "ignored"]
# Keys of a comparison's `Table.facts`: the column that tells two stacked files apart, the date that a period
# is taken from, and how many rows were on neither side.
FILE_COLUMN, DATE_COLUMN, OTHER_ROWS = "file_column", "date_column", "rows_on_neither_side"


def stored_attribute(
    name: str, kind: Kind, storage: Storage, values: Sequence[str], missing: int, reading: Reading
) -> Attribute:
    """The attribute of a column, from what the run file holds of it."""
    attribute = Attribute(name, kind, storage, tuple(values), missing > 0, reading.whole_values)
    if reading.derived:
        attribute = replace(attribute, derived=reading.derived.sql)
    if reading.clock or reading.duration:
        attribute = replace(attribute, seconds_as="clock" if reading.clock else "duration")
    if reading.bands:
        attribute = replace(attribute, bands=reading.bands, is_ordered=True)
        return replace(attribute, values=band_names(attribute))
    return replace(attribute, is_ordered=True) if reading.ordered else attribute


@dataclass(frozen=True, kw_only=True)
class Column:
    """A source column. Its expressions are over `Table.rows`, and its figures are of those rows."""

    name: str
    role: Role
    kind: Kind
    storage: Storage
    distinct_values: int | None
    missing: int
    reason: Message
    # The clean, typed cell: NULL where missing or NaN.
    value: exp.Expr
    # For the target and categorical features: the values as text, and the cheapest way to their codes.
    # `codes` takes what `cell` holds to 1 + a position in `values`; anything else is missing.
    values: tuple[str, ...] = ()
    cell: exp.Expr | None = None
    codes: Mapping[Any, int] = field(default_factory=dict)
    # For numeric and date features: the least and greatest finite value, as the learner's doubles.
    finite_range: tuple[float, float] = (0.0, 0.0)
    # What it takes to read this column of another file in the same way.
    reading: Reading = field(default_factory=Reading)

    def read_with(self, **how: Any) -> Self:
        """The column with these fields of its reading changed."""
        return replace(self, reading=replace(self.reading, **how))

    @property
    def attribute(self) -> Attribute:
        return stored_attribute(self.name, self.kind, self.storage, self.values, self.missing, self.reading)


@dataclass(frozen=True, kw_only=True)
class Table:
    engine: Engine
    # A table or query in `engine`, of the rows that have a label, in the source's order.
    rows: exp.Expr
    row_count: int
    counted_cases: int | None = None  # the sum of the count column
    columns: tuple[Column, ...]
    # What a row of the source had to meet to be among `rows`.
    filters: tuple[exp.Expr, ...] = ()
    # Of a training file: `rows` together with those that have no label.
    all_rows: exp.Expr | None = None
    notices: tuple[Message, ...] = ()
    # Entries for the run file's `run` table, such as the format, the encoding and `unlabelled_rows`.
    facts: Mapping[str, str] = field(default_factory=dict)
    # Where the rows stay in a server: the user's table or query, for `nodes.query` to select from.
    server_rows: exp.Expr | None = None
    # How each column is read from `server_rows`, so that it compares as it did in training.
    server_cells: Mapping[str, exp.Expr] = field(default_factory=dict)
    # Of a file to predict: all of its columns, for their cells as the file has them.
    originals: tuple[Field, ...] = ()
    # Of training rows: those that judge the tree, as `validation` or `test`.
    held_out: Mapping[str, "Table"] = field(default_factory=dict)
    held_out_notices: tuple[Message, ...] = ()
    # The ignored column whose value says which rows belong to one customer, patient or device.
    entity: str | None = None
    # Where --holdout dealt a server's rows: the training rows, clean and under the columns' own names, as a
    # query that keeps nothing.
    dealt_rows: exp.Select | None = None

    def named(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    @property
    def target(self) -> Column:
        return next(column for column in self.columns if column.role == "target")

    @property
    def cases(self) -> int:
        """The rows that the table stands for."""
        return self.row_count if self.counted_cases is None else self.counted_cases

    def with_role(self, role: Role) -> Column | None:
        return next((column for column in self.columns if column.role == role), None)

    @property
    def features(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role == "feature")

    @property
    def lang(self) -> Language:
        """The language of the column names or, with no header, of the labels."""
        if self.facts.get("header") == "no":
            return table_language(["".join(self.target.values)])
        names = [column.name for column in self.columns if not column.reading.derived]
        return table_language(names, self.target.name)

    @property
    def scored_columns(self) -> tuple[Column, ...]:
        """What it takes to judge a tree on the rows: the features first."""
        others = (each for each in self.columns if each.role not in ("feature", "ignored"))
        return (*self.features, *others, *([self.named(self.entity)] if self.entity else []))

    def as_number(self, column: Column) -> exp.Expr:
        """The column's value as a double. A date is its seconds since 1970."""
        if column.storage in ("date", "timestamp"):
            return self.engine.seconds_since_1970(column.value)
        return exp.cast(column.value, "double")

    def select_values(self) -> exp.Select:
        """The `scored_columns`, clean and under their own names."""
        named = [exp.alias_(column.value, column.name, quoted=True) for column in self.scored_columns]
        return exp.select(*named, copy=False).from_(relation(self.rows), copy=False)


class StoredColumn(NamedTuple):
    """What the run file remembers of a source column, so that other files can be read like it."""

    attribute: Attribute
    role: str
    reading: Reading
