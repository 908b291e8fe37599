"""The Use screen: downloads, new rows, a query of the run's tables, and the command that gives the run."""

from decimal import Decimal
from pathlib import Path

import duckdb
from flask import Blueprint, request

from ..base.errors import InputError
from ..base.messages import Message, _
from ..export import DIALECTS
from ..report.blocks import Table
from ..report.overview import is_small
from ..store.run_file import RunFile
from . import jobs, runs
from .downloads import DOWNLOADS
from .pages import page
from .shown_commands import commands

screen = Blueprint("use", __name__)

_MOST_ROWS, _LONGEST_CELL = 200, 300


@screen.get("/use/<work_id>")
def show(work_id: str) -> str:
    work, query = runs.work_of(work_id), request.args.get("query", "")
    run = runs.run_of(work).file
    result: Table | None = None
    problem: Message | None = None
    if query.strip():
        try:
            result = jobs.result_of(f"{work.id} query {query}", lambda: _first_rows(run.path, query))
        except InputError as error:
            problem = error.message
    return page(
        "use.html",
        work=work,
        downloads=DOWNLOADS,
        dialects=DIALECTS,
        is_small=is_small(run),
        predicts=not run.record.asked.question,
        commands=commands(work),
        folder=Path.cwd(),
        tables=run.table_names,
        query=query,
        result=result and result._replace(rows=result.rows[:_MOST_ROWS]),
        has_more=result and len(result.rows) > _MOST_ROWS,
        problem=problem,
    )


def _first_rows(path: Path, query: str) -> Table:
    """A run file's own connection can reach no other file."""
    with RunFile(path) as run:
        jobs.current().adopt(run.connection)
        result = run.query(query)
        try:
            rows = result.limit(_MOST_ROWS + 1).fetchall()
        except duckdb.Error as error:
            raise InputError(_("The query failed: {cause}", cause=str(error).splitlines()[0])) from error
        is_number = [
            any(type(row[place]) in (int, float, Decimal) for row in rows)
            for place in range(len(result.columns))
        ]
        texts = [["NULL" if cell is None else str(cell)[:_LONGEST_CELL] for cell in row] for row in rows]
        return Table(texts, "".join(">" if each else "<" for each in is_number), result.columns)
