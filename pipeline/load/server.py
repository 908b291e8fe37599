"""A table or query in PostgreSQL or Spark, profiled where it is."""

from collections.abc import Mapping
from dataclasses import replace

from sqlglot import exp

from ..engines.server import Server, SourceColumn
from ..errors import InputError
from ..messages import _
from ..names import unique_names
from ..options import Options
from .query import users_subquery
from .roles.decide import describe
from .table import Table


def load_from_server(server: Server, options: Options) -> Table:
    source, users_name = _source(server, options)
    columns = server.columns(source)
    if not columns:
        raise InputError(_("The table has no columns."))
    names = unique_names([column.name for column in columns])
    named = dict(zip(names, columns, strict=True))
    rows = server.hold(
        source, [exp.alias_(_cell(column), name, quoted=True) for name, column in named.items()]
    )
    types = [(name, column.storage) for name, column in named.items()]
    table = describe(server, rows, types, options, is_source=True)
    cells = {name: column.cell for name, column in named.items()}
    derived = {
        column.name: _over(cells, column.value) for column in table.columns if column.attribute.derived
    }
    zoned = {name for name, column in named.items() if _has_zone(column)}
    return replace(
        table,
        columns=tuple(
            replace(column, reading={**column.reading, "zoned": True}) if column.name in zoned else column
            for column in table.columns
        ),
        facts={"format": server.dialect, **table.facts},
        server_rows=users_name,
        server_cells=cells | derived,
    )


def _over(cells: Mapping[str, exp.Expr], value: exp.Expr) -> exp.Expr:
    return value.transform(lambda node: cells[node.name].copy() if isinstance(node, exp.Column) else node)


def _source(server: Server, options: Options) -> tuple[exp.Expr, exp.Expr]:
    """The rows, and what `nodes.query` calls them. A frame has no name, so there it is `data`."""
    if options.sheet is not None:
        raise InputError(
            _("--sheet is for a workbook, which a table in {engine} is not.", engine=server.title)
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


def _has_zone(column: SourceColumn) -> bool:
    """Whether the server had to convert the column to UTC."""
    return any(call.name in ("timezone", "unix_micros") for call in column.cell.find_all(exp.Anonymous))


def _cell(column: SourceColumn) -> exp.Expr:
    # Adding 0 turns -0.0, which is grouped with 0.0 but is spelled otherwise, into 0.0.
    return exp.cast(column.cell, "double") + 0 if column.storage == "float" else column.cell
