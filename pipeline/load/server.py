"""A table or query in PostgreSQL or Spark, profiled where it is."""

from collections.abc import Mapping
from dataclasses import replace

from sqlglot import exp

from ..base.errors import InputError
from ..base.messages import _
from ..base.names import unique_names
from ..base.sql_builder import relation
from ..engines.server import Server, SourceColumn
from ..options import Options
from .class_counts import ClassCounts
from .query import users_subquery
from .roles.decide import describe
from .source_names import source_names, with_source_names
from .table import Column, Table

# The relation that a server holds for a run carries, under this key, a query that gives the same rows.
_DEFINITION = "definition"


def load_from_server(server: Server, options: Options) -> Table:
    server.tuning = options.tuning
    source, users_name = _source(server, options)
    columns = server.columns(source)
    if not columns:
        raise InputError(_("The table has no columns."))
    if options.class_counts:
        asked = ClassCounts.asked(options, [column.name for column in columns])
        kept = {column.name: exp.column(column.name, quoted=True) for column in columns}
        counts = {name: kept.pop(name) for name in asked.classes}
        source, users_name = (
            asked.stacked(rows, [*kept.values()], counts).subquery("source_rows")
            for rows in (source, users_name)
        )
        options, columns = asked.in_options(options), server.columns(source)
    names = unique_names([column.name for column in columns])
    named = dict(zip(names, columns, strict=True))
    held = [exp.alias_(_cell(column), name, quoted=True) for name, column in named.items()]
    rows = server.hold(source, held)
    rows.meta[_DEFINITION] = server.sql(exp.select(*held).from_(users_name))
    types = [(name, column.storage) for name, column in named.items()]
    table = describe(server, rows, types, options, is_source=True)
    table = with_source_names(table, source_names({name: named[name].name for name in names}, is_text=False))
    cells = {name: column.cell for name, column in named.items()}
    values = {
        column.name: _over(cells, column.value)
        for column in table.columns
        if column.role == "feature" or column.attribute.derived
    }
    return replace(
        table,
        columns=tuple(
            _as_converted(column, named[column.name]) if column.name in named else column
            for column in table.columns
        ),
        facts={"format": server.dialect, **table.facts},
        server_rows=users_name,
        server_cells=cells | values,
    )


def over_the_source(query: exp.Expr) -> exp.Expr:
    """A query of `Table.rows`, made to run after the run has released what the server held for it."""

    def defined(node: exp.Expr) -> exp.Expr:
        if not isinstance(node, exp.Table) or _DEFINITION not in node.meta:
            return node
        return relation(exp.Subquery(this=exp.Var(this=node.meta[_DEFINITION])), node.alias or "source_cells")

    return query.transform(defined)


def _over(cells: Mapping[str, exp.Expr], value: exp.Expr) -> exp.Expr:
    return value.transform(lambda node: cells[node.name].copy() if isinstance(node, exp.Column) else node)


def _source(server: Server, options: Options) -> tuple[exp.Expr, exp.Expr]:
    """The rows, and what `nodes.query` calls them. A frame has no name, so there it is `data`."""
    if options.sheet is not None:
        raise InputError(
            _("--sheet is for a workbook, which a table in {engine} is not.", engine=server.title)
        )
    if options.transpose:
        raise InputError(
            _("--transpose is for a text file or a workbook, which {source} is not.", source=server.title)
        )
    if server.frame is not None:
        if options.table is not None or options.query is not None:
            raise InputError(_("--table and --query are for a database, which the frame is not."))
        return server.frame, exp.table_("data")
    if options.table is not None and options.query is not None:
        raise InputError(_("Give --table or --query, not both."))
    if options.query is not None:
        source = users_subquery(options.query, server.dialect)
    elif options.table is not None:
        source = server.find_table(options.table)
    else:
        raise InputError(_("Say what to read from {engine}, with --table or --query.", engine=server.title))
    return source, source


def _as_converted(column: Column, source: SourceColumn) -> Column:
    """The column, with a note of what the server converted: an interval to seconds, or an instant to UTC."""
    if source.is_duration:
        return column.read_with(duration="interval")
    has_zone = any(call.name in ("timezone", "unix_micros") for call in source.cell.find_all(exp.Anonymous))
    return column.read_with(zoned=has_zone)


def _cell(column: SourceColumn) -> exp.Expr:
    # Adding 0 turns -0.0, which is grouped with 0.0 but is spelled otherwise, into 0.0.
    return column.cell + 0 if column.storage == "float" else column.cell
