"""--query over files: each is read as usual, and is a table under its stem."""

from collections.abc import Sequence
from dataclasses import replace

import sqlglot
from sqlglot import exp

from ...engines.duckdb import is_users_fault
from ...errors import EngineError, InputError
from ...messages import _
from ...names import find_name, fold
from ...options import Options
from ...sql_builder import relation
from ..cells.clean import clean_text
from ..cells.interpret import Wish, interpret
from ..fields import TYPED_NUMBERS, Field, Intake, Request
from ..query import users_subquery
from ..roles.profile import Profiler
from .extras import drop_empty_columns
from .typed import typed_intake


def read_query(tables: Sequence[tuple[str, Intake, Request]], request: Request) -> Intake:
    """`tables` are the opened sources, each with its name and the request that opened it."""
    assert request.options.query is not None
    query = exp.select("*").from_(users_subquery(request.options.query, "duckdb"))
    words = {fold(token.text) for token in sqlglot.tokenize(request.options.query, dialect="duckdb")}
    for name, intake, own in tables:
        _type_columns(intake, own)
        cells = [column.value.as_(column.name, quoted=True) for column in intake.fields]
        table = exp.select(*cells).from_(relation(intake.rows))
        query = query.with_(exp.to_identifier(name, quoted=True), table, materialized=False, copy=False)
    try:
        result = typed_intake(request.local.keep("read", query), request, "query", may_have_collations=True)
    except EngineError as error:
        if not is_users_fault(error):
            raise
        raise InputError(
            _(
                "--query failed: {cause}. Its tables are {names!q}.",
                cause=str(error.__cause__).splitlines()[0].rstrip(".!"),
                names=[name for name, _intake, _request in tables],
            )
        ) from error
    sources = [column for _name, intake, _request in tables for column in intake.fields]
    result.fields = [_as_in_its_source(column, sources) for column in result.fields]
    used = words | set(map(fold, result.names))
    for _name, intake, own in tables:
        intake.tell_about([name for name in intake.names if fold(name) in used])
        result.notices += [
            _("{about}: {message}", about=own.label, message=notice) for notice in intake.notices
        ]
    return result


def _type_columns(intake: Intake, request: Request) -> None:
    """A column with a stray word stays text. That is an error only if the query's result holds it."""
    local, options = request.local, request.options
    drop_empty_columns(intake, local)
    wishes = {column.name: wish for column in intake.fields if (wish := _wish(column, options))}
    interpret(intake, request, wishes)
    numbers = [column for column in intake.fields if column.written and column.is_number]
    for column, profile in zip(numbers, Profiler(local, intake.rows).numbers(numbers), strict=True):
        if profile.is_whole:
            intake.put(replace(column, value=exp.cast(column.value, "bigint")))
    for column in intake.fields:
        if column.written and column.storage == "text":
            intake.put(clean_text(local, intake.rows, column, options.keep_case))
        elif column.storage is None:
            intake.put(replace(column, value=column.original))


def _wish(column: Field, options: Options) -> Wish | None:
    if column.storage != "text" or find_name(column.name, [*options.categorical, *options.ordinal]):
        return None
    if find_name(column.name, options.numeric):
        return Wish("numeric", forgiving=True)
    return Wish(column.declared, optional=True) if column.written else None


def _as_in_its_source(column: Field, sources: Sequence[Field]) -> Field:
    """A result column with the reading of the source column of its name, so later files are read alike."""
    alike = [each for each in sources if each.name == column.name and each.storage == column.storage]
    if column.storage == "text":
        is_written = any(each.written for each in alike or sources)
        return replace(column, written=is_written, reading={} if alike else TYPED_NUMBERS)
    return replace(column, reading=alike[0].reading) if alike else column
