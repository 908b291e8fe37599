"""The options that the app offers, each as a field of a form, and what sending such a form does to them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from typing import Any

from flask import abort, request

from ..base.messages import Message, _
from ..comparison_options import MEANINGLESS, OF_QUESTION
from ..options import OPTIONS, ReadingOptions
from . import workspace

# An option that is not listed here, such as --out, can't be set from a page.
LABELS: dict[str, Message] = {
    "table": _("Table in the database"),
    "query": _("Query"),
    "sheet": _("Worksheet to read"),
    "encoding": _("Encoding"),
    "delimiter": _("Delimiter"),
    "no_header": _("No header row"),
    "transpose": _("Transpose"),
    "keep_case": _("Keep letter case"),
    "date_order": _("Date order"),
    "decimal": _("Decimal mark"),
    "target": _("Target"),
    "positive": _("Class of interest"),
    "na": _("Missing code"),
    "ignore": _("Leave out"),
    "use": _("Bring back"),
    "categorical": _("Read as categories"),
    "numeric": _("Read as numbers"),
    "derive": _("Computed column"),
    "ordinal": _("Order of values"),
    "bands": _("Bands"),
    "count": _("Count column"),
    "class_counts": _("Class count columns"),
    "weight": _("Weight column"),
    "entity": _("Entity"),
    "no_entity": _("No entity"),
    "cost": _("Cost of a miss"),
    "question": _("The question"),
    "period": _("Period column"),
    "from_": _("Earlier period"),
    "to": _("Later period"),
    "total": _("Compare totals"),
    "treatment": _("Treatment column"),
    "control": _("Control arm"),
    "treated": _("Treated arm"),
    "method": _("Method"),
    "criterion": _("Criterion"),
    "splits": _("Kind of split"),
    "missing": _("Rule for missing values"),
    "first": _("Split first on"),
    "prefer": _("Winner of ties"),
    "max_depth": _("Greatest depth"),
    "min_split": _("Fewest rows to split"),
    "min_leaf": _("Fewest rows in a leaf"),
    "min_gain": _("Least gain"),
    "prune": _("Pruning rule"),
    "alpha": _("Charge for a leaf"),
    "max_leaves": _("Most leaves"),
    "validation": _("Validation file"),
    "cv": _("Folds"),
    "test": _("Test file"),
    "holdout": _("Hold out"),
    "holdout_by": _("Hold out the latest by"),
    "segments": _("Number of findings"),
    "rank": _("Order of findings"),
    "max_conditions": _("Most conditions"),
    "memory_limit": _("Memory limit"),
    "threads": _("Threads"),
}
READING = tuple(each.name for each in fields(ReadingOptions))
# These take only an upload, and never a path that somebody typed.
FILES = ("validation", "test")
# What a column is to be. Choosing one of these takes the column out of the others.
_FATES = ("ignore", "categorical", "numeric")
_RIVALS = {
    "entity": ("no_entity",),
    "no_entity": ("entity",),
    "test": ("holdout", "holdout_by"),
    "holdout": ("test",),
    "target": ("positive", "cost"),
    "period": ("from_", "to"),
    "treatment": ("control", "treated"),
}


def changed(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options after the request's form. A field `NAME` sets an option, and `+NAME` adds a value to it.

    A field `=COLUMN` lists, with spaces between, the options that are to name that column.
    """
    options = dict(options)
    for key, text in request.form.items():
        if key.startswith("="):
            _withdraw(options, key[1:], _FATES)
            for name in text.split():
                _add(options, _offered(name), key[1:])
        elif key.startswith("+"):
            _add(options, _offered(key[1:]), text)
        else:
            _set(options, _offered(key), None if key in FILES else _parsed(key, text))
    for name, upload in request.files.items():
        if name in FILES and upload.filename:
            _set(options, name, str(workspace.save_upload(upload)))
    return {
        name: value for name, value in options.items() if value not in (None, "", []) and value is not False
    }


def _offered(name: str) -> str:
    return name if name in LABELS else abort(400)


def _parsed(name: str, text: str) -> Any:
    """Text that is no number stays text, for `Options` to refuse in its own words."""
    option = OPTIONS[name]
    if option.parse:
        return [line for line in text.splitlines() if line.strip()]
    with suppress(ValueError):
        return None if text == option.default else option.type(text)
    return text


def _set(options: dict[str, Any], name: str, value: Any) -> None:
    if value == options.get(name):
        return
    rivals = _RIVALS.get(name, ()) if value else ()
    if name == "question":
        rivals = (*OF_QUESTION["change"], *OF_QUESTION["effect"], *(MEANINGLESS if value else ()))
    if name == "target":
        _withdraw(options, value, ("ignore", "use"))
    options.update(dict.fromkeys(rivals), **{name: value})


def _add(options: dict[str, Any], name: str, value: str) -> None:
    if name == "target":
        _set(options, name, value)
        return
    if not OPTIONS[name].parse:
        abort(400)
    if name in (*_FATES, "use"):
        _withdraw(options, value, {"use": ("ignore",), "ignore": (*_FATES, "use")}.get(name, _FATES))
    options[name] = list(dict.fromkeys([*(options.get(name) or ()), value]))


def _withdraw(options: dict[str, Any], column: str, names: tuple[str, ...]) -> None:
    for name in names:
        options[name] = [each for each in options.get(name) or () if each != column]
