"""Sources whose columns have types of their own: Parquet files and DuckDB relations."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import duckdb
from sqlglot import exp

from ...base.names import unique_names
from ...base.sql_builder import call, collated, relation
from ...engines.duckdb import DuckDB
from ...model.attribute import Storage
from ...model.predicates import double_sql
from ...model.reading import Reading
from ..cells.durations import as_duration, interval_seconds
from ..fields import TYPED_NUMBERS, Field, OpenSource, Request, literal_path
from .arrow_types import carry_exact_cells, read_durations
from .float32 import float32_field

_WHOLE_TYPE = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|DECIMAL\(\d+,0\)")
_FRACTION_TYPES = ("DOUBLE", "DECIMAL", "BIGNUM")
_TEXT_TYPES = ("ENUM", "UUID", "TIME", '"NULL"')


def column_types(rows: exp.Expr, local: DuckDB) -> dict[str, str]:
    described = local.rows("read", exp.Describe(this=exp.select("*").from_(relation(rows))))
    return {row[0]: row[1] for row in described}


def open_typed(
    rows: exp.Expr,
    request: Request,
    format_: str,
    names: Sequence[str] = (),
    *,
    may_have_collations: bool = False,
) -> OpenSource:
    """A relation in DuckDB. `names` replaces its columns' names."""
    types = column_types(rows, request.local)
    request.check_width(len(types))
    names = names or list(types)
    fields = [
        replace(_field(name, exp.column(column, quoted=True), types[column]), unnamed=not given)
        for name, given, column in zip(unique_names(names), names, types, strict=True)
    ]
    if may_have_collations:
        fields = [*map(_byte_by_byte, fields)]
    written_names = dict(zip(unique_names(names), names, strict=True))
    return OpenSource(rows, fields, {"format": format_}, written_names=written_names)


def _byte_by_byte(column: Field) -> Field:
    """Text without its collation, under which 'a' may equal 'A', even in other columns put in one list."""
    if column.storage != "text":
        return column
    return replace(column, value=collated(column.value.copy(), "binary"))


def storage_of(type_name: str) -> Storage | None:
    return _field("", exp.null(), type_name).storage


def _field(name: str, cell: exp.Expr, type_name: str) -> Field:
    family = "LIST" if type_name.endswith("]") else type_name.split("(")[0]
    if family == "VARCHAR":
        return Field(name, "text", cell, cell)
    if family == "BOOLEAN":
        return Field(name, "boolean", cell, cell)
    if _WHOLE_TYPE.fullmatch(type_name):
        return Field(name, "number", cell, cell)
    if family == "INTERVAL":
        return as_duration(Field(name, None, cell, cell), interval_seconds(cell), "interval")
    if family == "FLOAT":
        return float32_field(name, cell)
    if family in _FRACTION_TYPES:
        number: exp.Expr = (
            exp.cast(cell, "double") + 0
        )  # -0.0 is grouped with 0.0, so it must be spelled alike
        # Parquet's statistics leave NaN out, and DuckDB would trust them and drop the test for it.
        # nextafter(x, x) is x, but has no statistics.
        number = call("nextafter", number, number)
        return Field(name, "number", call("nullif", number, double_sql(float("nan"))), cell)
    if family == "DATE" or family.startswith("TIMESTAMP"):
        moment = cell if family == "DATE" else exp.cast(cell, "timestamp")
        finite = exp.case().when(call("isfinite", moment), moment)
        reading = Reading(zoned=bool(re.search("TIME ZONE|TZ", type_name)))
        return Field(name, "date" if family == "DATE" else "timestamp", finite, cell, reading=reading)
    if family == "JSON":  # a key whose values are of several types, such as 12 and "NA"
        text = call("json_extract_string", cell, "$")
        return Field(name, "text", text, cell, written=True, spelling=text, reading=TYPED_NUMBERS)
    return Field(name, "text" if family.startswith(_TEXT_TYPES) else None, exp.cast(cell, "text"), cell)


def read_parquet(paths: Sequence[Path], request: Request) -> OpenSource:
    """One table in one or more files. Folders named `column=value` that divide the files are columns."""
    paths = [path.absolute() for path in paths]
    root = Path(os.path.commonpath([path.parent for path in paths]))
    is_partitioned = any("=" in part for path in paths for part in path.parent.relative_to(root).parts)
    reader = call(
        "read_parquet",
        [literal_path(path) for path in paths],
        hive_partitioning=is_partitioned,
        union_by_name=len(paths) > 1,
    )
    opened = open_typed(exp.Table(this=reader), request, "parquet")
    if is_partitioned:  # DuckDB also makes columns of the folders above the table
        above = {part.partition("=")[0] for part in root.parts if "=" in part}
        opened.fields = [column for column in opened.fields if column.name not in above]
    read_durations(opened, paths, request)
    if request.keep_every_row:
        carry_exact_cells(opened, paths, request)
    return opened


def read_relation(rows: duckdb.DuckDBPyRelation, request: Request) -> OpenSource:
    """A relation of another connection, which runs it once."""
    # Arrow has no HUGEINT.
    cells = [
        f"#{place}{'::decimal(38,0)' if str(type_) == 'HUGEINT' else ''} as cell_{place}"
        for place, type_ in enumerate(rows.types, 1)
    ]
    try:
        # As a stream, since that connection may be barred from files, as a run's is.
        stream = SimpleNamespace(__arrow_c_stream__=rows.project(", ".join(cells)).__arrow_c_stream__)
        request.local.connection.register("given_relation", stream)
    except duckdb.Error as error:
        raise request.unreadable(error) from error
    kept = request.local.keep("read", exp.select("*").from_("given_relation"))
    request.local.connection.unregister("given_relation")
    return open_typed(kept, request, "relation", rows.columns)
