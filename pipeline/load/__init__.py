"""From a source to a typed table, with a role for each column."""

import csv
from collections.abc import Sequence
from pathlib import Path

from sqlglot import exp

from ..engines.duckdb import DuckDB
from ..options import Options, Source
from ..store.run_file import StoredColumn
from ..text import Phrase
from .names import match_column
from .table import Column, Table

READABLE_SUFFIXES = (".csv", ".parquet")
__all__ = ["READABLE_SUFFIXES", "load", "load_like", "match_column", "source_files", "source_name"]


def source_name(source: Source, options: Options) -> str:
    return Path(source).stem


def source_files(source: Source) -> list[Path]:
    return [Path(source)]


def _open(source: Source, local: DuckDB) -> tuple[exp.Expr, dict[str, str]]:
    path = exp.convert(str(source))
    if str(source).endswith(".parquet"):
        call = exp.Anonymous(this="read_parquet", expressions=[path])
    else:
        with Path(source).open(encoding="utf-8-sig") as file:
            names = next(csv.reader(file))
        settings = {"columns": dict.fromkeys(names, "VARCHAR"), "auto_detect": False, "header": True}
        named = [exp.EQ(this=exp.var(key), expression=exp.convert(value)) for key, value in settings.items()]
        named[0].set("expression", exp.Struct(expressions=[
            exp.PropertyEQ(this=exp.convert(name), expression=exp.convert("VARCHAR")) for name in names]))
        call = exp.Anonymous(this="read_csv", expressions=[path, *named])
    rows = exp.Table(this=call)
    found = local.rows("read", exp.Describe(this=exp.select("*").from_(rows)))
    return rows, {row[0]: row[1] for row in found}


def load(source: Source, options: Options, local: DuckDB) -> Table:
    rows, types = _open(source, local)
    target = match_column(options.target, list(types)) if options.target else list(types)[-1]
    total = local.rows("profile", exp.select("count(*)").from_(rows))[0][0]
    columns = []
    for name, type_name in types.items():
        cell = exp.column(name, quoted=True)
        number = exp.TryCast(this=cell.copy(), to=exp.DType.DOUBLE.into_expr())
        low, high, known, numbers = local.rows("profile", exp.select(
            exp.Min(this=number), exp.Max(this=number), exp.Count(this=cell), exp.Count(this=number)
        ).from_(rows))[0]
        role = "target" if name == target else "feature"
        if name in options.ignore or name in ("编号", "ID"):
            role = "ignored"
        common = dict(name=name, role=role, missing=total - known, reason=Phrase("", ""))
        if numbers == known and name != target and name not in options.categorical:
            columns.append(Column(kind="numeric", storage="number", distinct_values=None, value=number,
                                  finite_range=(low, high), **common))
            continue
        text = cell if type_name == "VARCHAR" else exp.cast(cell, "text")
        found = local.rows("profile", exp.select(text).distinct().from_(rows))
        values = tuple(sorted(row[0] for row in found if row[0] is not None))
        columns.append(Column(kind="categorical", storage="text", distinct_values=len(values), value=text,
                              cell=text, values=values, codes={v: i + 1 for i, v in enumerate(values)},
                              **common))
    return Table(engine=local, rows=rows, row_count=total, columns=tuple(columns))


def load_like(
    source: Source, columns: Sequence[StoredColumn], options: Options, local: DuckDB, *, need_target: bool
) -> Table:
    rows, types = _open(source, local)
    total = local.rows("profile", exp.select("count(*)").from_(rows))[0][0]
    read = []
    for attribute, role, _ in columns:
        if role != "feature" and not (role == "target" and need_target):
            continue
        cell = exp.column(match_column(attribute.name, list(types)), quoted=True)
        common = dict(name=attribute.name, role=role, kind=attribute.kind, storage=attribute.storage,
                      distinct_values=None, missing=0, reason=Phrase("", ""))
        if not attribute.is_categorical:
            read.append(Column(value=exp.cast(cell, "double"), **common))
            continue
        text = exp.cast(cell, "text")
        found = {row[0] for row in local.rows("profile", exp.select(text).distinct().from_(rows))}
        values = (*attribute.values, *sorted(found - {None, *attribute.values}))
        read.append(Column(value=text, cell=text, values=values,
                           codes={v: i + 1 for i, v in enumerate(values)}, **common))
    originals = tuple((name, exp.column(name, quoted=True)) for name in types)
    return Table(engine=local, rows=rows, row_count=total, columns=tuple(read), originals=originals)
