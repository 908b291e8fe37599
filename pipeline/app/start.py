"""The Start screen: a pasted table, a dropped file, an example, or earlier work."""

import os
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from flask import Blueprint, abort, redirect, request
from werkzeug import Response

from ..base.errors import InputError
from ..base.messages import Language, Message, _
from ..load import source_files
from ..run.folder import DEFAULT_OUT
from ..store.run_file import RUN_FILE_NAME, RunFile
from . import check, workspace
from .pages import language, page
from .runs import finished_run
from .work import Work

screen = Blueprint("start", __name__)


class Example(NamedTuple):
    title: Message
    about: Message


_EXAMPLES = {
    "watermelon": Example(_("Watermelons"), _("Zhou Zhihua, table 4.1")),
    "watermelon-3.0": Example(_("Watermelons 3.0"), _("Table 4.3, with numbers")),
    "lihang-loan": Example(_("Loans"), _("Li Hang, table 5.1")),
    "weather": Example(_("Weather"), _("Quinlan, 1986")),
    "penguins": Example(_("Penguins"), _("344 rows, some with gaps")),
}


@screen.get("/")
def show() -> str:
    # An edit that was refused has no run.
    works = workspace.latest_works(lambda work: not work.of and (not work.steps or bool(finished_run(work))))
    reopened = {work.sources[0] for work, _when in works if work.is_as_opened}
    return page(
        "start.html",
        examples=_EXAMPLES,
        is_begun=check.is_begun,
        works=works,
        runs=[path.parent.name for path in _runs_of_the_command() if str(path) not in reopened],
    )


@screen.post("/start")
def begin() -> Response:
    """`then` is the screen to go to."""
    form, uploads = request.form, [each for each in request.files.getlist("file") if each.filename]
    if "run" in form:
        found = {path.parent.name: path for path in _runs_of_the_command()}
        work = _work([found.get(form["run"]) or abort(404)], None, "open")
    elif "example" in form:
        work = _work([_example(form["example"])], language())
    elif uploads:
        work = _work([workspace.save_upload(each) for each in uploads], language())
    elif form.get("text", "").strip():
        work = _work([workspace.save_pasted(form["text"], _("pasted").say(language()))], language())
    else:
        raise InputError(_("Paste a table, or choose a file."))
    then = form.get("then", "tree")
    return redirect(f"/{then if then in ('table', 'check') else 'tree'}/{work.id}", 303)


def first_page(source: str, lang: Language | None) -> str:
    """The path of the page for the source or run that the command names."""
    path = Path(source).expanduser()
    if path.name == RUN_FILE_NAME or (path / RUN_FILE_NAME).is_file():
        with RunFile(path) as run:
            return f"/tree/{_work([run.path], None, 'open').id}"
    if not source_files(path):
        raise InputError(_("There is no file {source}.", source=source))
    return f"/table/{_work([path], lang).id}"


def _work(sources: Sequence[Path], lang: Language | None, command: str = "run") -> Work:
    paths = tuple(map(str, sources))
    work = Work(command=command, sources=paths, written=workspace.last_written(paths))
    # A run words its progress in its own language, which otherwise follows the table's column names.
    if command == "run" and lang not in (None, "en"):
        work = replace(work, options={"lang": lang})
    return workspace.keep(work)


def _example(name: str) -> Path:
    if name not in _EXAMPLES:
        abort(404)
    path = workspace.UPLOADS / "examples" / f"{name}.csv"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes((files(__package__) / "examples" / path.name).read_bytes())
    return path


def _runs_of_the_command() -> list[Path]:
    return sorted(DEFAULT_OUT.glob(f"*/{RUN_FILE_NAME}"), key=os.path.getmtime, reverse=True)
