"""The Classroom screen: exercises from a roster, and marks and feedback for the sheets that come back."""

import csv
import io
from collections.abc import Mapping
from contextvars import copy_context
from pathlib import Path
from typing import get_args

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response
from werkzeug.datastructures import FileStorage

from ..base.errors import GaintreeError, InputError
from ..base.messages import LANGUAGES, Language, Message, _
from ..base.scratch import scratch_folder
from ..model.settings import TEXTBOOK_ROWS, MethodName
from ..report.blocks import Heading
from ..study.exercise import FEWEST_ROWS
from ..study.paper import Topic
from ..study.roster import Student, read_roster
from . import jobs, workspace
from .downloads import attachment
from .hand_in import MOST_FILES, MOST_MEGABYTES, keep_sheets
from .homework import CLASSES, Homework, Plan, read_marks
from .json_files import read_json, update_json
from .pages import language, page

screen = Blueprint("classroom", __name__)

_DRAFT = CLASSES / ".draft.json"
_METHODS: dict[MethodName, Message] = {
    "id3": _("ID3: information gain"),
    "c45": _("C4.5: gain ratio"),
    "cart": _("CART: Gini index, with splits in two"),
}
_TOPICS = {
    "whole_tree": _("The whole tree, and not only the root"),
    "numbers": _("A numeric attribute, whose threshold the student finds"),
    "missing": _("Missing values"),
    "pruning": _("Post-pruning of the whole tree, on validation rows"),
}
_DEFAULTS = {"roster": "", "name": "", "method": "id3", "rows": "14", "lang": ""} | dict.fromkeys(_TOPICS, "")
_LONGEST_ROSTER, _MOST_ROSTER_MEGABYTES = 200_000, 5
_NO_STUDENTS = _("Paste your class list, or choose its file.")


@screen.get("/class")
def show() -> str:
    draft = _DEFAULTS | read_json(_DRAFT)
    try:
        return _new_assignment(draft, _students(draft["roster"]) if draft["roster"].strip() else [])
    except InputError as error:
        return _new_assignment(draft, [], error.message)


def _new_assignment(draft: Mapping[str, str], students: list[Student], fault: Message | None = None) -> str:
    return page(
        "classroom.html",
        draft=draft,
        students=students,
        fault=fault,
        methods=_METHODS,
        topics=_TOPICS,
        rows=(FEWEST_ROWS, TEXTBOOK_ROWS),
        assignments=Homework.all(),
    )


@screen.post("/class")
def save_draft() -> Response | tuple[str, int]:
    """Keeps the fields that are sent. A file replaces the roster, and the button also sets the exercises."""
    sent = {name: text[:_LONGEST_ROSTER] for name, text in request.form.items() if name in _DEFAULTS}
    # A browser leaves an unticked box out of a whole form.
    update_json(_DRAFT, dict.fromkeys(_TOPICS, "") | sent if "whole" in request.form else sent)
    draft = _DEFAULTS | read_json(_DRAFT)
    try:
        if upload := request.files.get("file"):
            update_json(_DRAFT, {"roster": _as_text(_students(upload))})
        elif "set" in request.form:
            homework = Homework.create(_plan(draft), _students(draft["roster"]))
            # The next assignment is most likely for the same class.
            update_json(_DRAFT, {"name": ""})
            return _back_to(homework)
    except InputError as error:
        return _new_assignment(draft, [], error.message), 422
    return redirect(url_for(".show"), 303)


def _plan(draft: Mapping[str, str]) -> Plan:
    lang, name, rows = draft["lang"] or language(), " ".join(draft["name"].split()), draft["rows"]
    if not name:
        raise InputError(_("Give the assignment a name."))
    if draft["method"] not in _METHODS or lang not in LANGUAGES or not (rows.isdecimal() and len(rows) < 9):
        abort(400)
    topics = [topic for topic in get_args(Topic) if draft[topic]]
    return Plan(name, draft["method"], topics, bool(draft["whole_tree"]), int(rows), lang)


def _students(roster: str | FileStorage) -> list[Student]:
    """The students of a pasted list or an uploaded table. Its other columns are not kept."""
    if isinstance(roster, str) and not roster.strip():
        raise InputError(_NO_STUDENTS)
    lang = language()
    with scratch_folder() as scratch:
        if isinstance(roster, str):
            path = workspace.save_pasted(roster, _("roster").say(lang), scratch)
        else:
            path = workspace.save_upload(roster, scratch)
        if path.stat().st_size > _MOST_ROSTER_MEGABYTES * 1_000_000:
            raise InputError(_("A class list may be up to {megabytes} MB.", megabytes=_MOST_ROSTER_MEGABYTES))
        # It takes only a moment, so it needs no thread. As a job, it can open no other file.
        job = jobs.Job("roster", [scratch])
        copy_context().run(job.run, lambda: read_roster(path, lang))
        return list(job.outcome.result())


def _as_text(students: list[Student]) -> str:
    lang: Language = language()
    lines = [
        (_("Student number").say(lang), _("Name").say(lang)),
        *((each.number, each.name) for each in students),
    ]
    text = io.StringIO()
    has_numbers = any(each.number for each in students)
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(each[not has_numbers :] for each in lines)
    return text.getvalue()


def _homework(name: str) -> Homework:
    return next((each for each in Homework.all() if each.folder.name == name), None) or abort(404)


def _back_to(homework: Homework, part: str | None = None) -> Response:
    return redirect(url_for(".assignment", name=homework.folder.name, _anchor=part), 303)


def _with_exercises(name: str) -> Homework:
    homework = _homework(name)
    # An earlier job of this name may have ended unclaimed, and its files have gone since. So this is a loop.
    while not homework.is_set:
        job = f"set {homework.plan} {homework.students}"
        jobs.result_of(job, lambda: homework.set_exercises(jobs.progress), [homework.folder])
    return homework


def _marked(homework: Homework) -> Path:
    folder, lang = homework.marked_folder(), language()
    while not folder.exists():
        jobs.result_of(
            f"mark {folder}", lambda: homework.mark(folder, lang, jobs.progress), [homework.folder]
        )
    return folder


@screen.get("/class/<name>")
def assignment(name: str) -> str:
    homework = _with_exercises(name)
    sheets, plan = homework.sheets(), homework.plan
    # The sheets must stay within reach when marking them fails, so that one can be removed.
    marked = fault = None
    try:
        marked = _marked(homework) if sheets else None
    except GaintreeError as error:
        fault = error.message
    except jobs.Unfinished as unfinished:
        if not (unfinished.job.is_cancelled and unfinished.job.outcome.done()):
            raise
        fault = _("Cancelled.")
    return page(
        "homework.html",
        homework=homework,
        facts=[
            _METHODS[plan.method],
            *(_TOPICS[each] for each in (*["whole_tree"] * plan.whole_tree, *plan.topics)),
        ],
        sheets=sheets,
        fault=fault,
        marks=marked and read_marks(marked, language()),
        has_feedback=marked and (marked / "feedback.zip").exists(),
        limits={"files": MOST_FILES, "megabytes": MOST_MEGABYTES},
        Heading=Heading,
    )


@screen.post("/class/<name>")
def change(name: str) -> Response:
    request.max_form_parts = 2 * MOST_FILES
    homework, form = _homework(name), request.form
    if "delete" in form:
        homework.delete()
        return redirect(url_for(".show"), 303)
    if "roster" in form:
        homework.add(_students(form["roster"][:_LONGEST_ROSTER]))
        return _back_to(homework)
    if "remove" in form:
        if path := homework.sheets().get(form["remove"]):
            path.unlink()
    else:
        uploads = ((each.filename, each.stream) for each in request.files.getlist("file") if each.filename)
        keep_sheets(uploads, homework.returned)
    return _back_to(homework, "marks")


@screen.get("/class/<name>/<what>")
def download(name: str, what: str) -> Response:
    homework, lang = _with_exercises(name), language()
    if what == "worksheets.zip":
        title, content = _("worksheets"), homework.handouts()
    elif what == "keys.zip":
        title, content = _("keys"), homework.keys()
    elif what in ("marks.xlsx", "marks.csv", "feedback.zip") and homework.sheets():
        path = _marked(homework) / what.replace("marks", lang)
        title = _("marks") if what.startswith("marks") else _("feedback")
        content = path.read_bytes() if path.exists() else abort(404)
    else:
        abort(404)
    file = f"{name} {title.say(lang)}{Path(what).suffix}"
    return attachment(io.BytesIO(content), file)
