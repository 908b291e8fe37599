"""The Table screen: the rows as they were read, and the options that say how to read them and what to ask."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response

from ..base.errors import GaintreeError, InputError
from ..base.messages import Message, _
from ..comparison_options import COMPARING, MEANINGLESS, OF_QUESTION
from ..option_values import written
from ..options import OPTIONS
from ..run.earlier import earlier_file
from ..store.run_file import RunFile
from . import fields, jobs, preview, runs, workspace
from .controls import Form
from .pages import page
from .work import Work

screen = Blueprint("table", __name__)

_QUESTIONS = {
    "": _("What predicts the target?"),
    "change": _("Why did it change?"),
    "effect": _("Where did a treatment work?"),
}
_FIRST_FIELDS: dict[str, tuple[str, ...]] = {
    "": ("target", "positive", "entity", "method", "holdout"),
    **{str(question): ("target", "positive", *names) for question, names in OF_QUESTION.items()},
}
# The list of columns sets these.
_OF_COLUMNS = ("ignore", "use", "categorical", "numeric")


@screen.get("/table/<work_id>")
def show(work_id: str) -> tuple[str, int]:
    return table_page(runs.work_of(work_id))


def table_page(work: Work, problem: Message | None = None) -> tuple[str, int]:
    """`problem` is why the work has no tree, if that is known already."""

    def read() -> tuple[preview.Preview, Message | None]:
        try:
            with runs.explorer_of(work.unedited) as explorer:
                return preview.as_read(explorer.dataset, work), problem
        except GaintreeError as error:
            with suppress(GaintreeError):
                return preview.as_written(work), error.message
            return preview.Preview(), error.message

    shown, problem = jobs.result_of(f"{work.id} table {problem}", read, runs.reach_of(work))
    options = _options_of(work)
    question = options.get("question", "")
    hidden = (*_FIRST_FIELDS[question], *_OF_COLUMNS, *COMPARING, *(MEANINGLESS if question else ()))
    in_force = {"target": shown.target, **options}
    html = page(
        "table.html",
        work=work,
        shown=shown,
        problem=problem,
        options=options,
        form=Form(in_force, shown.names, shown.values),
        mentions=Form(offered=()),
        labels=fields.LABELS,
        table_of_options=OPTIONS,
        questions=_QUESTIONS,
        question=question,
        can_be_checked=not question and shown.is_for_practice,
        first_fields=_FIRST_FIELDS[question],
        other_fields=[name for name in fields.LABELS if name not in hidden],
    )
    return html, 422 if problem else 200


@screen.post("/table/<work_id>")
def change(work_id: str) -> Response:
    return redirect(url_for(".show", work_id=with_new_options(runs.work_of(work_id)).id), 303)


def with_new_options(work: Work) -> Work:
    """The work that the request's form asks for. It has no edits, since its nodes are other ones."""
    new = work.then(steps=(), options=fields.changed(_options_of(work)))
    if work.command == "open":
        with RunFile(work.sources[0]) as run:
            if run.dividing_column or (source := earlier_file(run, "source")) is None:
                raise InputError(
                    _("This run's source can't be read again. Open the file on the Start screen.")
                )
        new = replace(new, command="run", sources=(source,))
    if work.options.get("question") == "change" and "question" in request.form and "query" not in new.options:
        new = replace(new, sources=new.sources[:1])  # The later file has no part in another question.
    if (later := request.files.get("source")) and later.filename:
        new = replace(new, sources=(new.sources[0], str(workspace.save_upload(later))))
    # The rows are read afresh, so it does not matter if a named file has changed meanwhile.
    return workspace.keep(replace(new, written=workspace.last_written(new.sources)))


def _options_of(work: Work) -> dict[str, Any]:
    if work.command != "open":
        return dict(work.options)
    with RunFile(work.sources[0]) as run:
        asked = json.loads(run.settings.get("asked") or "{}")
        files = {name: earlier_file(run, name) for name in fields.FILES if name in asked}
    return {
        name: _as_lines(value) if isinstance(value, dict) else value
        for name, value in (asked | files).items()
    }


def _as_lines(pairs: dict[str, Any]) -> list[str]:
    return [f"{name}={written(value)}" for name, value in pairs.items()]
