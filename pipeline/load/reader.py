"""The steps of reading, in order: open, leave out rows that don't count, type the text, decide the roles."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import duckdb

from ..base.errors import EngineError, InputError, speaking
from ..base.messages import sentences
from ..base.names import match_column
from ..engines.duckdb import DuckDB
from ..options import Options, Source
from .cells.interpret import ColumnParser, TypeHint, interpret
from .cells.missing_codes import apply_missing_codes
from .class_counts import read_class_counts
from .derive.asked import add_derived
from .derive.derivation import source_columns
from .fields import Field, OpenSource, Request
from .formats.extras import drop_empty_columns
from .formats.sources import open_source, source_files, source_label, source_name
from .kept_query import KeptTable, as_facts
from .like import read_like
from .like.query import open_later_source
from .locate import is_data
from .roles.column_options import ColumnOptions
from .roles.decide import decide, find_amounts
from .roles.labels import find_labels
from .sides import take_sides
from .source_cells import with_source_sql
from .source_names import source_names, with_source_names
from .table import StoredColumn, Table


def load(source: Source, options: Options, local: DuckDB, by: str | None = None) -> Table:
    """The training rows. `by` is a batch's --by column, whose notices are told although it is ignored."""
    request = Request(source_label(source), options, local)
    with _blaming_the_source(request):
        opened = open_source(source, request)
        if options.query is not None and opened.facts["format"] != "query":  # a database
            opened.facts |= as_facts({source_name(source, Options()): KeptTable()})
        with speaking(opened.language(options)), _adding_advice(opened):
            drop_empty_columns(opened, local)
            options = read_class_counts(opened, request)
            untyped = tuple(opened.fields)
            apply_missing_codes(opened, options.na, opened.other_names)
            parser = ColumnParser(opened, request)
            add_derived(local, opened, options, parser)
            if sides := take_sides(local, opened, options, parser):
                options = sides.among(options)
            asked = find_amounts(local, opened, options, parser)
            all_rows = opened.rows
            asked, labels = find_labels(local, opened, asked, options, parser)
            hints = {column.name: hint for column in opened.fields if (hint := _type_hint(column, asked))}
            interpret(opened, request, hints)
            table = decide(local, opened, asked, labels, options, by and match_column(by, opened.names))
            table = sides.added_to(table, options) if sides else table
            names = source_names(opened.written_names, is_text="header" in opened.facts)
            return with_source_sql(
                with_source_names(replace(table, all_rows=all_rows), names), untyped, local
            )


def load_like(
    source: Source,
    columns: Sequence[StoredColumn],
    options: Options,
    local: DuckDB,
    *,
    need_target: bool,
    may_lack_labels: bool = False,
    training_facts: Mapping[str, str] | None = None,
) -> Table:
    """Rows to judge a tree on, or without `need_target` rows to predict, all of which are kept."""
    judge = partial(is_data, columns)
    request = Request(source_label(source), options, local, judge, not need_target, training_facts or {})
    is_held_out = need_target and not may_lack_labels
    files = source_files(source) if is_held_out and "sheet" in request.training_facts else []
    if training_facts and len(files) == 1 and files[0].is_file() and os.access(files[0], os.R_OK):
        from .formats.workbook import held_out_sheet

        used = [column for column in columns if column.role in ("feature", "target")]
        needed = [column.attribute.name for column in source_columns(used, columns)]
        sheet = held_out_sheet(files[0], training_facts, needed, request)
        request = replace(request, options=replace(options, sheet=sheet))
    with _blaming_the_source(request):
        opened = open_later_source(source, columns, request)
        with _adding_advice(opened):
            return read_like(opened, columns, request, may_lack_labels)


def _type_hint(column: Field, asked: ColumnOptions) -> TypeHint | None:
    """How a column's text is to be parsed, or None if it stays text."""
    if column.storage != "text" or column.name == asked.target or column.name in asked.categorical:
        return None
    is_passed_over = column.declared_role or column.name in asked.behind_target
    if column.name in asked.ignore or (is_passed_over and not asked.option_for(column.name)):
        return TypeHint(column.declared, may_stay_text=True) if column.written else None
    if column.name in asked.numeric:
        return TypeHint("numeric", strays_are_missing=True)
    return TypeHint(column.declared) if column.written else None


@contextmanager
def _adding_advice(opened: OpenSource) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not opened.advice:
            raise
        raise InputError(sentences(error.message, opened.advice)) from error


@contextmanager
def _blaming_the_source(request: Request) -> Iterator[None]:
    """A damaged file shows as an error in DuckDB. Running out of memory or disk is not the file's fault."""
    try:
        yield
    except EngineError as error:
        cause = str(error.__cause__).split("\n")[0]
        if isinstance(error.__cause__, duckdb.OutOfMemoryException) or "write" in cause.lower():
            raise
        raise request.unreadable(error.__cause__) from error
