"""New rows for a run to predict, or to be evaluated on."""

import csv
from itertools import islice
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, g, redirect, request, url_for
from werkzeug import Response

from .. import api
from ..base.errors import GaintreeError
from ..base.messages import Language, Message
from ..options import Options
from ..report.blocks import Table
from . import fields, jobs, runs, workspace
from .controls import Form
from .downloads import attachment
from .pages import language, page
from .shown_commands import command
from .work import Work

screen = Blueprint("new_rows", __name__)

_RESULTS = {"predict": "predictions.csv", "evaluate": "evaluation.html"}
_ROWS_SHOWN = 15


@screen.post("/use/<work_id>/<any(predict, evaluate):verb>")
def begin(work_id: str, verb: str) -> Response:
    sources = tuple(
        str(workspace.save_upload(each)) for each in request.files.getlist("file") if each.filename
    )
    rows = Work(command=verb, sources=sources or abort(400), of=runs.work_of(work_id).id)
    return redirect(url_for(".show", rows_id=workspace.keep(rows).id), 303)


@screen.post("/rows/<rows_id>")
def change(rows_id: str) -> Response:
    rows = workspace.load(rows_id)
    options = {name: value for name, value in fields.changed(rows.options).items() if name in fields.READING}
    return redirect(url_for(".show", rows_id=workspace.keep(rows.then(options=options)).id), 303)


@screen.get("/rows/<rows_id>")
def show(rows_id: str) -> tuple[str, int]:
    rows, lang = workspace.load(rows_id), language()
    path, result = runs.run_of(runs.work_of(rows.of or abort(404))).file.path, _result(rows)
    outcome: dict[str, Any] = {}
    problem: Message | None = None
    try:
        reach = [*runs.reach_of(rows), path]
        outcome = jobs.result_of(f"{rows.id} {lang}", lambda: _apply(rows, path, lang), reach)
    except GaintreeError as error:
        problem = error.message
    html = page(
        "new_rows.html",
        work=g.work,
        rows=rows,
        result_name=result.name,
        problem=problem,
        outcome=outcome,
        form=Form(rows.options, offered=fields.READING),
        command=command(rows.command, [path.parent, *rows.sources], **rows.options, out=result.name),
    )
    return html, 422 if problem else 200


def _result(rows: Work) -> Path:
    return workspace.folder_of(rows) / _RESULTS[rows.command]


def _apply(rows: Work, run_path: Path, lang: Language) -> dict[str, Any]:
    """The API's methods are not called, since they would read the file that a query such as `a.sql` names."""
    from ..report.evaluation import evaluate
    from ..score.predict import predict

    options, out = Options(**rows.options, lang=lang), _result(rows)
    with api.open(run_path) as run:
        if rows.command == "evaluate":
            evaluate(run.file, rows.source, options, lang, out)
            return {"page": out.read_text(encoding="utf-8")}
        predicted = predict(run.file, rows.source, out, options)
    with out.open(encoding="utf-8-sig", newline="") as file:
        header, *first = islice(csv.reader(file), _ROWS_SHOWN + 1)
    return {"predicted": predicted, "first_rows": Table(first, "<" * len(header), header)}


@screen.get("/rows/<rows_id>/download")
def download(rows_id: str) -> Response:
    rows = workspace.load(rows_id)
    if rows.of is None or not (result := _result(rows)).is_file():
        abort(404)
    return attachment(result, result.name)
