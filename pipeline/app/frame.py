"""What all the screens share: progress, cancelling, errors and the choice of language."""

import traceback
from typing import Any

from flask import Blueprint, abort, g, redirect, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from ..base.errors import GaintreeError, system_cause
from ..base.messages import LANGUAGES, Message, _, verbatim
from . import jobs
from .controls import Form
from .pages import LANGUAGE_COOKIE, page
from .workspace import TOO_LARGE

screen = Blueprint("frame", __name__)

_SECONDS_BETWEEN_REPORTS = 0.3
_SECONDS_IN_A_YEAR = 365 * 24 * 3600


@screen.app_errorhandler(jobs.Unfinished)
def waiting(unfinished: jobs.Unfinished) -> tuple[str, int]:
    return page("waiting.html", job=unfinished.job, work=g.get("work")), 202


@screen.get("/jobs/<key>")
def job_progress(key: str) -> dict[str, Any]:
    job = jobs.find(key)
    if job is None or job.wait(_SECONDS_BETWEEN_REPORTS):
        return {"done": True}
    return {"done": False, "line": job.line, "seconds": job.seconds}


@screen.post("/jobs/<key>/cancel")
def cancel(key: str) -> tuple[str, int]:
    if job := jobs.find(key):
        job.cancel()
    return "", 204


@screen.app_errorhandler(Exception)
def problem(error: Exception) -> tuple[str, int]:
    if isinstance(error, GaintreeError):
        message, status = error.message, 422
    elif isinstance(error, HTTPException):
        status = error.code or 400
        known = {404: _("There is no such page, or its files are gone from out/app."), 413: TOO_LARGE}
        given: object = error.description
        message = given if isinstance(given, Message) else known.get(status, verbatim(error.name))
    elif isinstance(error, OSError):
        message, status = system_cause(error), 500
    else:
        traceback.print_exception(error)
        message, status = _("gaintree failed. The window that started it shows why; please report that."), 500
    words = g.get("form", Form(offered=())).worded(message)
    return page("problem.html", message=words, work=g.get("work")), status


@screen.post("/language")
def choose_language() -> Response:
    if request.form["lang"] not in LANGUAGES:
        abort(400)
    response = Response(status=204) if request.referrer is None else redirect(request.referrer, 303)
    response.set_cookie(LANGUAGE_COOKIE, request.form["lang"], _SECONDS_IN_A_YEAR, samesite="Lax")
    return response
