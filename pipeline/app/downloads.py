"""A run's reports and exports, each made when it is asked for."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from flask import Blueprint, abort, request, send_file
from werkzeug import Response

from .. import api
from ..base.messages import Message, _
from ..base.scratch import scratch_folder
from . import jobs, runs
from .pages import language

screen = Blueprint("downloads", __name__)

# Takes the run, and the address's parameters.
Maker = Callable[[api.Run, dict[str, str]], str | bytes]


def _report(run: api.Run, _asked: dict[str, str]) -> str:
    from ..report.page import report_html

    return report_html(run.file, run.file.lang)


def _workbook(run: api.Run, _asked: dict[str, str]) -> bytes:
    from ..report.workbook import write_workbook

    with scratch_folder() as folder:
        write_workbook(run.file, folder / "workings.xlsx", run.file.lang)
        return (folder / "workings.xlsx").read_bytes()


def _query_result(run: api.Run, asked: dict[str, str]) -> bytes:
    from ..cli.query_result import save_result

    with scratch_folder() as folder:
        save_result(run.sql(asked.get("query", "")), "csv", folder / "query.csv", run.file.lang)
        return (folder / "query.csv").read_bytes()


def _export(format: str) -> Maker:
    return lambda run, asked: run.export(
        format, dialect=asked.get("dialect", "duckdb"), table=asked.get("table") or "data"
    )


class Download(NamedTuple):
    group: str  # where the Use screen lists it
    title: Message
    make: Maker | None = None


DOWNLOADS = {
    "report.html": Download("reports", _("The report, as one page to send"), _report),
    "workings.xlsx": Download("reports", _("The arithmetic, as Excel formulas"), _workbook),
    "solution.docx": Download(
        "homework",
        _("The worked solution, for Word"),
        lambda run, _asked: run.explain("all", format="docx", short=True),
    ),
    "tree.png": Download("reports", _("The tree, for a slide"), _export("png")),
    "tree.svg": Download("reports", _("The tree, at any size"), _export("svg")),
    "rules.txt": Download("reports", _("Each leaf as a rule"), _export("rules")),
    "tree.json": Download("reports", _("The tree, for programs"), _export("json")),
    "tree.dot": Download("reports", _("The tree, for Graphviz"), _export("dot")),
    "run.duckdb": Download("reports", _("The run file, with all its tables")),
    "tree.sql": Download("sql", _("SQL that predicts"), _export("sql")),
    "segments.sql": Download("sql", _("SQL that marks the findings"), _export("segments")),
    "model.sql": Download("sql", _("A dbt model"), _export("dbt")),
    "query.csv": Download("query", _("Download as CSV"), _query_result),
}


@screen.get("/download/<work_id>/<name>")
def download(work_id: str, name: str) -> Response:
    work, lang, asked = runs.work_of(work_id), language(), request.args.to_dict()
    make, path = (DOWNLOADS.get(name) or abort(404)).make, runs.run_of(work).file.path
    if make is None:
        return attachment(path, name)

    def made() -> str | bytes:
        with api.open(path) as run:
            run.file.lang = lang
            jobs.current().adopt(run.file.connection)
            return make(run, asked)

    content = jobs.result_of(f"{work.id} {name} {lang} {asked}", made)
    return attachment(BytesIO(content.encode() if isinstance(content, str) else content), name)


def attachment(content: Path | BytesIO, name: str) -> Response:
    """Never shown in the browser, where a page would run with the app's own rights."""
    file = content.resolve() if isinstance(content, Path) else content
    return send_file(file, "application/octet-stream", as_attachment=True, download_name=name)
