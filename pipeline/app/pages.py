"""The templates in assets/, which can use all the reports' templates, macros and styles."""

from functools import cache
from importlib.resources import files
from typing import Any

from flask import current_app, request, url_for
from jinja2 import ChoiceLoader, Environment, PackageLoader
from markupsafe import Markup, escape

from ..base.messages import LANGUAGES, Language
from ..report.page.render import assets as report_assets
from ..report.page.render import environment
from .guards import nonce
from .workspace import TOO_LARGE, UPLOAD_LIMIT

LANGUAGE_COOKIE = "gaintree-lang"


def language() -> Language:
    """The one that was chosen on a page, or else with --lang, or else in the browser."""
    for chosen in (request.cookies.get(LANGUAGE_COOKIE), current_app.config["LANG"]):
        if chosen in LANGUAGES:
            return str(chosen)
    wanted = (name.partition("-")[0].lower() for name in request.accept_languages.values())
    return next((each for each in wanted if each in LANGUAGES), "en")


@cache
def _environment(lang: Language) -> Environment:
    shared = environment(lang)
    assert shared.loader
    own = shared.overlay(loader=ChoiceLoader([PackageLoader(__package__, "assets"), shared.loader]))
    # A page spells out control characters, but a field has to send a name back as it is.
    own.filters = {**own.filters, "exact": escape}
    return own


def macros(template_name: str) -> Any:
    return _environment(language()).get_template(template_name).module


@cache
def assets(*names: str) -> Markup:
    """Styles or scripts: the app's own, or else the reports' of that name."""
    own = files(__package__) / "assets"
    return Markup("").join(
        Markup((own / name).read_text("utf-8")) if (own / name).is_file() else report_assets(name)
        for name in names
    )


def page(template_name: str, **context: Any) -> str:
    """A template that extends app.html is a whole page. With `work`, it links to that work's screens."""
    frame = {
        "work": None,
        "assets": assets,
        "nonce": nonce(),
        "url_for": url_for,
        "request": request,
        "upload_limit": UPLOAD_LIMIT,
        "too_large": TOO_LARGE,
    }
    return _environment(language()).get_template(template_name).render(frame | context)
