"""A run's kept query may be a stranger's, so it runs in a DuckDB that is barred from all other files."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import duckdb
from sqlglot import exp

from ...base.errors import EngineError, InputError
from ...base.messages import _, sentences
from ...base.text import printable
from ...engines.duckdb import DuckDB, attach_read_only
from ..fields import OpenSource, Request
from ..query import users_subquery
from .typed import read_relation

_BARRED = """
    use given;
    set autoload_known_extensions = false;
    set enable_external_access = false;
    set lock_configuration = true
"""


def query_of_tables(tables: Mapping[str, exp.Select], request: Request) -> OpenSource:
    """The tables reach the barred DuckDB through a temporary file, so they need not fit in memory."""
    path = request.scratch_file("query_tables.duckdb")
    with request.local.writing(path):
        for name, rows in tables.items():
            table = exp.table_(name, quoted=True)
            request.local.rows("read", exp.Create(this=table, kind="TABLE", expression=rows))
    return query_of_database(path, request)


def query_of_database(path: Path, request: Request) -> OpenSource:
    assert request.options.query is not None
    query = exp.select("*").from_(users_subquery(request.options.query, "duckdb")).sql("duckdb")
    with closing(DuckDB(request.scratch_file("query").parent, request.options)) as barred:
        barred.rows("read", attach_read_only(path, "given"))
        barred.connection.execute(_BARRED)
        try:
            if len(barred.connection.extract_statements(query)) != 1:
                raise InputError(_("--query takes one SELECT statement."))
            barred.connection.execute(f"create temp table gaintree_result as {query}")
        except duckdb.PermissionException as error:
            raise InputError(
                _(
                    "The run's query reads something besides {source}, which a kept query may not do. "
                    "If you trust it, give it again with --query.",
                    source=request.label,
                )
            ) from error
        except duckdb.OutOfMemoryException as error:
            raise EngineError(_("Raise --memory-limit or lower --threads."), query) from error
        except duckdb.Error as error:
            cause = printable(str(error).splitlines()[0].rstrip(".!"))
            failure = _("The run's query failed on {source}: {cause}.", source=request.label, cause=cause)
            raise InputError(sentences(failure, _("--query gives another query."))) from error
        return read_relation(barred.connection.table("gaintree_result"), request)
