"""The rows that judge a tree: the files of --validation and --test, or those that --holdout takes."""

from collections.abc import Mapping
from dataclasses import replace

from ..engines.duckdb import DuckDB
from ..load import load_like
from ..load.roles.choices import offers_date_parts
from ..load.table import StoredColumn, Table
from ..messages import _
from ..options import Options, Source
from .holdout import divide
from .time_itself import without_time


def with_held_out(table: Table, options: Options, local: DuckDB) -> Table:
    """The training rows, with `held_out` filled in."""
    held_out, notices = {}, []
    if options.holdout_share is not None:
        table, held_out["test"] = divide(table, options)
    for name, source in {"validation": options.validation, "test": options.test}.items():
        if source is not None:
            held_out[name] = own = _load(table, source, options, local)
            told = list(own.notices)
            if (weight := table.with_role("weight")) and own.with_role("weight") is None:
                told.append(_("It has no {name!q}, so its rows all weigh the same.", name=weight.name))
            notices += [_("{about}: {message}", about=f"--{name}", message=notice) for notice in told]
    table = replace(table, held_out=held_out, held_out_notices=(*table.held_out_notices, *notices))
    return without_time(table, options) if offers_date_parts(options, table.cases) else table


def _load(table: Table, source: Source, options: Options, local: DuckDB) -> Table:
    columns = [StoredColumn(each.attribute, each.role, dict(each.reading)) for each in table.columns]
    options = replace(options, table=None, query=None, sheet=None)
    return load_like(source, columns, options, local, need_target=True, training_facts=table.facts)


def held_out_tables(table: Table) -> Mapping[str, Table]:
    """The held-out tables, with training's columns and codes. Values new to training get later codes."""
    return {name: _coded_like(own, table) for name, own in table.held_out.items()}


def _coded_like(held_out: Table, training: Table) -> Table:
    own = {column.name: column for column in held_out.columns}
    columns = []
    for trained in training.columns:
        if trained.role != "ignored" and (column := own.get(trained.name)):
            values = tuple(dict.fromkeys((*trained.values, *column.values)))
            code_of = {value: code for code, value in enumerate(values, 1)}
            codes = {cell: code_of[column.values[code - 1]] for cell, code in column.codes.items()}
            columns.append(replace(column, values=values, codes=codes, reading=trained.reading))
    return replace(held_out, columns=tuple(columns))
