"""What passes between the readers and the steps that decide about their columns."""

import glob
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Literal, Self, TypeVar

from sqlglot import exp

from ..base.errors import InputError, system_cause
from ..base.limits import MAX_COLUMNS
from ..base.messages import Language, Message, _
from ..base.sql_builder import relation
from ..base.text import printable
from ..engines.duckdb import DuckDB
from ..model.attribute import Kind, Storage
from ..model.reading import Reading
from ..options import Options
from .language import header_language

Item = TypeVar("Item")
# Whether a file's first row is data, or None for no opinion.
RowJudge = Callable[[Sequence[str]], bool | None]

# The reading of text that was made from typed numbers, in which 3.125 is never thousands.
TYPED_NUMBERS = Reading(decimal=".")
_COLUMNS_PER_STATEMENT = 64
FIRST_ROWS = 2000


@dataclass(frozen=True)
class Field:
    """A column before it has a role. Its expressions are over `OpenSource.rows`."""

    name: str
    storage: Storage | None  # None for lists, structs and blobs
    value: exp.Expr  # the cell as read so far
    original: exp.Expr  # the cell as the source has it
    # Whether a person typed it: then it may be numbers, dates or several spellings of one value.
    written: bool = False
    # The kind that the format states.
    declared: Kind | None = None
    declared_role: Literal["target", "weight", "ignored"] | None = None
    unnamed: bool = False
    # How the source spells `original`, where that is a number and the spelling could differ.
    spelling: exp.Expr | None = None
    # The source's type, where DuckDB has none like it.
    arrow_type: Any = None
    # Where a large text file's column is held as small numbers, `value` is `dictionary[code - 1]`.
    code: exp.Expr | None = None
    dictionary: tuple[str, ...] = ()
    # How text was turned into numbers or dates, starting with what the format states.
    reading: Reading = field(default_factory=Reading)
    # Whether its numbers were parsed from text.
    is_parsed: bool = False
    # Of a later file's SPSS or Stata column: the label of each code, until it is matched with training's.
    value_labels: Mapping[str, str] = field(default_factory=dict)
    # Of a derived column: where it comes from, in words, and the columns that it rests on.
    origin: Message | None = None
    made_from: frozenset[str] = frozenset()
    # Where a user's own SQL reads the column as text: the values into which `value` merges the spellings.
    merged_values: tuple[str, ...] = ()
    # The user sees notices and a fault only if the column is used, as they may quote its cells.
    notices: tuple[Message, ...] = ()
    fault: Message | None = None

    @property
    def is_number(self) -> bool:
        return self.storage in ("number", "float")

    def check(self) -> None:
        if self.fault:
            raise InputError(self.fault)

    def read_with(self, **how: Any) -> Self:
        """The column with these fields of its reading changed."""
        return replace(self, reading=replace(self.reading, **how))

    def noting(self, *notices: Message) -> Self:
        return replace(self, notices=(*self.notices, *notices))


@dataclass
class OpenSource:
    """An opened source, not yet a `Table`. Each step adds its decisions to `facts` and `notices`."""

    rows: exp.Expr
    fields: list[Field]
    facts: dict[str, str] = field(default_factory=dict)
    notices: list[Message] = field(default_factory=list)
    # A sentence to add to errors about columns, in case the wrong sheet of a workbook was read.
    advice: Message | None = None
    # The columns' names as the source has them, before any was tidied. Empty if the source names none.
    written_names: Mapping[str, str] = field(default_factory=dict)
    # Of a query's result: the names in its tables and its text, which an option may mean too.
    other_names: Sequence[str] = ()
    # What `rows` had to meet to be kept.
    filters: list[exp.Expr] = field(default_factory=list)
    _unfiltered: exp.Expr | None = None

    @property
    def all_rows(self) -> exp.Expr:
        """The rows before any was left out, which is how messages number them."""
        return self._unfiltered or self.rows

    def keep(self, condition: exp.Expr) -> None:
        self._unfiltered = self.all_rows
        self.filters.append(condition)
        self.rows = exp.select("*").from_(relation(self._unfiltered)).where(*self.filters)

    def named(self, name: str) -> Field:
        return self.fields[self.names.index(name)]

    def put(self, column: Field) -> None:
        """Replace the column that has the same name."""
        self.fields[self.names.index(column.name)] = column

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.fields]

    def language(self, options: Options) -> Language | None:
        """The language of errors about the columns."""
        return header_language(None if self.facts.get("header") == "no" else self.names, options)

    def tell_about(self, used: Collection[str]) -> None:
        """Pass on the notices of the columns that are used. A fault in one of them is an error."""
        for column in self.fields:
            if column.name in used:
                column.check()
                self.notices += [notice for notice in column.notices if notice not in self.notices]


@dataclass(frozen=True)
class Request:
    """What a reader is asked for."""

    label: Message  # the source, as messages name it
    options: Options
    local: DuckDB
    # These are set for a file that is read like the training rows.
    is_data: RowJudge | None = None
    keep_every_row: bool = False
    training_facts: Mapping[str, str] = field(default_factory=dict)
    # Whether `options.query` comes from a run file, and so may be a stranger's.
    is_query_kept: bool = False
    # The columns of a query's result that only the target needs. Unlabelled files can't supply them.
    label_columns: frozenset[str] = frozenset()

    @property
    def is_training(self) -> bool:
        return self.is_data is None

    def scratch_file(self, name: str) -> Path:
        self.local.scratch.mkdir(parents=True, exist_ok=True)
        return Path(mkdtemp(dir=self.local.scratch)) / name

    def unreadable(self, cause: object) -> InputError:
        """`cause` is a library's error, whose first line says what is wrong."""
        line = printable(str(cause).partition("\n")[0].rstrip("."))
        why = system_cause(cause) if isinstance(cause, OSError) else line
        return InputError(_("{source} can't be read: {cause}.", source=self.label, cause=why))

    def check_width(self, columns: int) -> None:
        if columns > MAX_COLUMNS:
            raise InputError(
                _(
                    "{label} has {columns:,} columns; the limit is {limit:,}.",
                    label=self.label,
                    columns=columns,
                    limit=MAX_COLUMNS,
                )
            )


def literal_path(path: Path) -> str:
    """A path that DuckDB takes neither for a pattern nor for a URL."""
    return glob.escape(str(path.absolute()))


def struct(entries: Mapping[str, str]) -> exp.Expr:
    pairs = [exp.PropertyEQ(this=exp.convert(key), expression=exp.convert(entries[key])) for key in entries]
    return exp.Struct(expressions=pairs)


def try_cast(value: exp.Expr, to: str) -> exp.Expr:
    return exp.TryCast(this=value.copy(), to=exp.DataType.build(to, dialect="duckdb"))


def is_known(value: exp.Expr) -> exp.Expr:
    return exp.not_(exp.Is(this=exp.paren(value), expression=exp.Null()), copy=False)


def count_if(condition: exp.Expr) -> exp.Expr:
    return exp.Count(this=exp.case().when(condition, exp.convert(1)))


def first_rows(rows: exp.Expr) -> exp.Select:
    return exp.select("*").from_(relation(rows)).limit(FIRST_ROWS)


def union_all(queries: Sequence[exp.Query]) -> exp.Query:
    return queries[0] if len(queries) == 1 else exp.union(*queries, distinct=False, copy=False)


def side_by_side(left: exp.Expr, right: exp.Expr) -> exp.Select:
    """The first row of one beside the first row of the other, and so on."""
    join = exp.Join(this=relation(right, "right_rows"), method="positional")
    return exp.select("*").from_(relation(left, "left_rows")).join(join)


def batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """As many columns at a time as one statement should ask about."""
    for start in range(0, len(items), _COLUMNS_PER_STATEMENT):
        yield items[start : start + _COLUMNS_PER_STATEMENT]
