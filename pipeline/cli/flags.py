"""The arguments that several commands share. The flags are generated from the table in options.py."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, TypeVar

import click

from .. import api
from ..base.errors import speaking
from ..base.messages import Language, Message, _
from ..comparison_options import COMPARING
from ..option_values import flag
from ..options import OPTIONS, ReadingOptions
from .language import asked_language, say

Command = TypeVar("Command", bound=Callable[..., Any])


class _Choice(click.Choice[str]):
    """Also takes ID3 and C4.5, as books and our own output spell them."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return str(choice).lower().replace(".", "").replace("_", "-")


def options(*names: str, help: Message | None = None, **overrides: Any) -> Callable[[Command], Command]:
    """Gives a command these options of the table. It may have its own help or default for them."""

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            settings = _click_settings(name) | overrides
            settings["help"] = say(help or OPTIONS[name].help)
            command = click.option(flag(name), name, **settings)(command)
        return command

    return decorate


def _click_settings(name: str) -> dict[str, Any]:
    option = OPTIONS[name]
    if option.type is bool:
        return {"is_flag": True}
    settings: dict[str, Any] = {
        "type": _Choice(option.choices) if option.choices else option.type,
        "metavar": option.metavar,
        "multiple": option.parse is not None,
    }
    if option.default is not None:
        settings |= {"default": option.default, "show_default": True}
    if name == "lang":
        # --lang may also come before the command's name.
        settings["default"] = asked_language
    return settings


def training(command: Command) -> Command:
    """A comparison's options are hidden here, but taken, so that `batch` can say why not."""
    comparing = options(*(name for name in COMPARING if name != "question"), hidden=True)
    return options(*(name for name in OPTIONS if name not in COMPARING))(comparing(command))


reading = options(*(each.name for each in fields(ReadingOptions)))
resources = options("memory_limit", "threads")
lang = options("lang")


def prefix(command: Command) -> Command:
    help = say(_("Put before the names of the added columns."))
    return click.option("--prefix", default="", help=help)(command)


run_argument = click.argument("run_path", metavar="RUN")
sources = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)


@contextmanager
def opened_run(run_path: str, lang: Language | None) -> Iterator[api.Run]:
    """Opens RUN. Its messages are in the language that was asked for, or else in the run's own."""
    with api.open(run_path) as opened:
        opened.file.lang = lang or opened.file.lang
        with speaking(opened.file.lang):
            yield opened
