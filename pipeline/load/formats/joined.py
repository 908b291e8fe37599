"""--query over files: each is read as usual, and is a table under its stem."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import sqlglot
from sqlglot import TokenType, exp

from ...base.errors import EngineError, InputError
from ...base.messages import Message, _, sentences
from ...base.names import find_name, fold
from ...base.sql_builder import call, relation
from ...engines.duckdb import is_users_fault
from ...model.reading import Reading
from ...options import Options
from ..cells.categories import trimmed
from ..cells.clean import clean_together
from ..cells.interpret import TypeHint, interpret
from ..cells.missing_codes import apply_missing_codes, with_missing_codes
from ..cells.units import clashing_units
from ..fields import TYPED_NUMBERS, Field, OpenSource, Request
from ..kept_query import KeptColumn, KeptTable, as_facts, kept_tables
from ..query import users_subquery
from ..roles.profile import Profiler
from ..source_cells import note_source_sql
from .barred import query_of_tables
from .extras import drop_empty_columns
from .lineage import Flow, Lineage, Output, SourceColumn, by_name, trace
from .typed import open_typed


class Opened(NamedTuple):
    opened: OpenSource
    request: Request


def read_query(tables: Mapping[str, Opened], request: Request) -> OpenSource:
    assert request.options.query is not None
    query = exp.select("*").from_(users_subquery(request.options.query, "duckdb"))
    tokens = sqlglot.tokenize(request.options.query, dialect="duckdb")
    all_names = [
        *(name for table in tables.values() for name in table.opened.names),
        *(t.text for t in tokens),
    ]
    trained = {fold(name): table.columns for name, table in kept_tables(request.training_facts).items()}
    words = {fold(token.text) for token in tokens}
    kept = {
        name: KeptTable(table.opened.facts, _type_columns(*table, all_names, trained.get(fold(name), {})))
        for name, table in tables.items()
    }
    absent = list(_add_stand_ins(tables, trained, words)) if request.is_query_kept else []
    lineage = trace(request.options.query, {name: table.opened.names for name, table in tables.items()})
    unknown = [name for source in absent for name in _labels_made_from(source, lineage, tables, request)]
    _merge_spellings(tables, lineage, {t.text for t in tokens if t.token_type == TokenType.STRING}, request)
    rows = {name: _typed_rows(table.opened) for name, table in tables.items()}
    result = query_of_tables(rows, request) if request.is_query_kept else _run(query, rows, request)
    result.facts |= {"format": "query", **as_facts(kept)}
    sources = _source_fields(tables)
    if lineage and len(lineage.outputs) == len(result.fields):
        outputs = dict(zip(result.names, lineage.outputs, strict=True))
    else:
        outputs = {name: by_name(name, sources) for name in result.names}
    result.fields = [
        replace(
            _as_in_its_source(column, outputs[column.name], sources),
            fault=next(_clashes(column.name, outputs[column.name], tables), None),
        )
        for column in result.fields
    ]
    _pass_on_notices(result, outputs, tables, words)
    # Made from NULLs, as by `case when y = 1 then 'yes' else 'no' end`, these would be false labels.
    result.fields = [column for column in result.fields if not find_name(column.name, unknown)]
    result.other_names = all_names
    return result


def _typed_rows(opened: OpenSource) -> exp.Select:
    cells = [column.value.as_(column.name, quoted=True) for column in opened.fields]
    return exp.select(*cells).from_(relation(opened.rows))


def _run(query: exp.Select, tables: Mapping[str, exp.Select], request: Request) -> OpenSource:
    for name, rows in tables.items():
        query = query.with_(exp.to_identifier(name, quoted=True), rows, materialized=False, copy=False)
    try:
        return open_typed(request.local.keep("read", query), request, "query", may_have_collations=True)
    except EngineError as error:
        if not is_users_fault(error):
            raise
        raise InputError(
            _(
                "--query failed: {cause}. Its tables are {names!q}.",
                cause=str(error.__cause__).splitlines()[0].rstrip(".!"),
                names=list(tables),
            )
        ) from error


def _add_stand_ins(
    tables: Mapping[str, Opened], trained: Mapping[str, Mapping[str, KeptColumn]], words: Collection[str]
) -> Iterator[SourceColumn]:
    """Gives later files a column of NULLs for each one that the query names and they lack."""
    for table, (opened, _own) in tables.items():
        for name, column in trained[fold(table)].items():
            if fold(name) in words and not find_name(name, opened.names):
                opened.fields.append(column.stand_in(name))
                yield SourceColumn(table, name)


def _labels_made_from(
    absent: SourceColumn, lineage: Lineage | None, tables: Mapping[str, Opened], request: Request
) -> list[str]:
    """The result's columns that rest on an absent one. It is an error if more than the target does."""
    if lineage and absent not in lineage.filters:
        names = [each.name for each in lineage.outputs if absent in {flow.source for flow in each.flows}]
        if names and all(find_name(name, list(request.label_columns)) for name in names):
            return names
    lack = _(
        "{source} has no column {name!q}, which the run's query needs.",
        source=tables[absent.table].request.label,
        name=absent.name,
    )
    raise InputError(sentences(lack, _("--query gives another query.")))


def _source_fields(tables: Mapping[str, Opened]) -> dict[SourceColumn, Field]:
    return {
        SourceColumn(name, column.name): column
        for name, table in tables.items()
        for column in table.opened.fields
    }


def _type_columns(
    opened: OpenSource, request: Request, all_names: Collection[str], trained: Mapping[str, KeptColumn]
) -> dict[str, KeptColumn]:
    """A later file's columns are typed as they were in training, and any other by its cells.

    A column with a stray word then stays text. That is an error only if the query's result holds it.
    """
    local, options = request.local, request.options
    drop_empty_columns(opened, local)
    untyped = tuple(opened.fields)
    apply_missing_codes(opened, options.na, all_names)
    known = {name: trained[found] for name in opened.names if (found := find_name(name, list(trained)))}
    for name, kept in known.items():
        opened.put(with_missing_codes(opened.named(name), kept.reading.na))
    hints = {
        column.name: hint
        for column in opened.fields
        if column.storage == "text"
        and (hint := known[column.name].hint if column.name in known else type_hint(column, options))
    }
    interpret(opened, request, hints)
    note_source_sql(opened, untyped, local)
    numbers = [
        column for column in opened.fields if column.written and column.is_number and not _is_duration(column)
    ]
    whole = set()
    for column, profile in zip(numbers, Profiler(local, opened.rows).numbers(numbers), strict=True):
        if profile.is_whole and (column.name not in known or known[column.name].is_whole):
            whole.add(column.name)
            opened.put(replace(column, value=exp.cast(column.value, "bigint")))
    for column in opened.fields:
        if column.storage is None:
            opened.put(replace(column, value=column.original))
        elif _is_duration(column):  # as seconds, `wait > interval 3 day` would fail
            span = call("to_microseconds", exp.cast(column.value * 1_000_000, "bigint"))
            opened.put(replace(column, value=span))
    return {column.name: KeptColumn.of(column, column.name in whole) for column in opened.fields}


def _is_duration(column: Field) -> bool:
    return column.is_number and column.reading.duration is not None


def type_hint(column: Field, options: Options) -> TypeHint | None:
    if find_name(column.name, [*options.categorical, *options.ordinal]):
        return None
    if find_name(column.name, options.numeric):
        return TypeHint("numeric", strays_are_missing=True)
    return TypeHint(column.declared, may_stay_text=True) if column.written else None


def _merge_spellings(
    tables: Mapping[str, Opened], lineage: Lineage | None, literals: Collection[str], request: Request
) -> None:
    """Columns that the query compares are respelled together, so that equal cells stay equal."""
    texts = {source: column for source, column in _source_fields(tables).items() if column.storage == "text"}
    pools = {source: {source} for source in texts}
    computed_on = set()
    for flows in lineage.meetings if lineage else [frozenset(map(Flow, texts))]:
        meeting = {flow.source for flow in flows if flow.source in texts}
        pool = {member for source in meeting for member in pools[source]}
        pools |= dict.fromkeys(pool, pool)
        # In `lower(a) = b`, no one spelling suits both columns.
        if len(meeting) > 1 and any(flow.steps for flow in flows):
            computed_on |= meeting
    for members in sorted({tuple(sorted(pool)) for pool in pools.values()}):
        columns = [(tables[source.table].opened.rows, texts[source]) for source in members]
        if computed_on.isdisjoint(members):
            cleaned = clean_together(request.local, columns, literals, request.options.keep_case)
        else:
            cleaned = [replace(column, value=trimmed(column)) for _rows, column in columns]
        for source, column in zip(members, cleaned, strict=True):
            tables[source.table].opened.put(column)


def _clashes(name: str, output: Output, tables: Mapping[str, Opened]) -> Iterator[Message]:
    """The faults of a result column that mixes numbers in different units."""
    for mixture in output.mixtures:
        parts = [tables[source.table] for source in mixture]
        columns = [
            (opened.rows, opened.named(source.name))
            for source, (opened, _request) in zip(mixture, parts, strict=True)
        ]
        if clash := clashing_units(parts[0].request.local, columns):
            one, other = (
                _("{unit} in {source}", unit=unit, source=parts[place].request.label) for place, unit in clash
            )
            yield _(
                "{name!q} mixes {one} with {other}. Convert them to one unit in the query, before it puts "
                "the rows together, or add --ignore {name!q}.",
                name=name,
                one=one,
                other=other,
            )


def _as_in_its_source(column: Field, output: Output, sources: Mapping[SourceColumn, Field]) -> Field:
    """A result column with the reading of its source column, so that later files are read alike."""
    origins = output.copies or [source for source in sources if source.name == column.name]
    alike = [sources[source] for source in origins if sources[source].storage == column.storage]
    alike = [each for each in alike if _is_duration(each) == _is_duration(column)]
    if column.storage == "text":
        is_written = any(each.written for each in alike or sources.values())
        merged = {cell: value for each in alike for cell, value in each.reading.spellings.items()}
        reading = Reading(source_spellings=merged) if alike else TYPED_NUMBERS
        return replace(column, written=is_written, reading=reading)
    return replace(column, reading=alike[0].reading, is_parsed=alike[0].is_parsed) if alike else column


def _pass_on_notices(
    result: OpenSource, outputs: Mapping[str, Output], tables: Mapping[str, Opened], words: Collection[str]
) -> None:
    """A source column's notices say which result columns hold its cells, for reports to mask the others."""
    for table, (opened, own) in tables.items():
        result.notices += [_("{about}: {message}", about=own.label, message=each) for each in opened.notices]
        for column in opened.fields:
            source = SourceColumn(table, column.name)
            copies = [name for name, output in outputs.items() if source in output.copies]
            notices = [
                _("{about}: {message}", about=own.label, message=each, cells_of=copies)
                for each in column.notices
            ]
            if fold(column.name) in words or (not copies and find_name(column.name, result.names)):
                column.check()
                result.notices += notices
                continue
            for copy in map(result.named, copies):
                result.put(replace(copy, fault=column.fault or copy.fault).noting(*notices))
