"""The rows that judge a tree: the files of --validation and --test, or those that --holdout takes."""

from collections.abc import Mapping
from dataclasses import replace

from ..engines.duckdb import DuckDB
from ..load import load_like
from ..load.derive.times import part_names
from ..load.roles.choices import offers_date_parts
from ..load.table import Column, StoredColumn, Table
from ..messages import Message, _
from ..names import find_name
from ..options import Options, Source
from .holdout import divide

_YEAR_SECONDS = 366 * 24 * 3600
# A few rows may all have a high number by chance.
_FEWEST_ROWS_TO_TELL_TIME = 30


def with_held_out(table: Table, options: Options, local: DuckDB) -> Table:
    """The training rows, with `held_out` filled in."""
    held_out, notices = {}, []
    if options.holdout_share is not None:
        table, held_out["test"] = divide(table, options)
    for name, source in {"validation": options.validation, "test": options.test}.items():
        if source is not None:
            held_out[name] = own = _load(table, source, options, local)
            notices += [_("{about}: {message}", about=f"--{name}", message=notice) for notice in own.notices]
    table = replace(table, held_out=held_out, notices=(*table.notices, *notices))
    return _without_time(table, options) if offers_date_parts(options, table.cases) else table


def _load(table: Table, source: Source, options: Options, local: DuckDB) -> Table:
    columns = [StoredColumn(each.attribute, each.role, dict(each.reading)) for each in table.columns]
    options = replace(options, table=None, query=None, sheet=None)
    return load_like(source, columns, options, local, need_target=True, training_facts=table.facts)


def _without_time(table: Table, options: Options) -> Table:
    """A split on time itself marks out a stretch of the past, in which no later row can lie."""
    asked_for = [*options.use, *options.first, *options.prefer, *options.bands, *options.numeric]
    reasons: dict[str, Message] = {}
    for later in table.held_out.values():
        for column in table.features:
            if not _comes_later(column, later):
                continue
            reasons[column.name] = _("time itself: the held-out rows all come later")
            span = later.named(column.name).finite_range[1] - column.finite_range[0]
            if column.kind == "date" and span <= _YEAR_SECONDS:
                month, *_others = part_names([column.name])
                reasons[month] = _("time itself: within one year, no month comes round again")
    times = {c.name for c in table.features if c.name in reasons and not find_name(c.name, asked_for)}
    if len(times) == len(table.features):
        return table
    columns = (
        replace(column, role="ignored", reason=reasons[column.name]) if column.name in times else column
        for column in table.columns
    )
    return replace(table, columns=tuple(columns))


def _comes_later(column: Column, held_out: Table) -> bool:
    """Of a date, or of whole numbers such as a year. The last day of training may also be held out."""
    may_count_time = column.attribute.whole_values and held_out.row_count >= _FEWEST_ROWS_TO_TELL_TIME
    if column.kind != "date" and not (column.kind == "numeric" and may_count_time):
        return False
    later, end = held_out.named(column.name), column.finite_range[1]
    first, last = later.finite_range
    return later.missing < held_out.cases and first >= end and last > end


def held_out_tables(table: Table) -> Mapping[str, Table]:
    """With the columns and codes that training has settled on. Values that it lacks come after its own."""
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
