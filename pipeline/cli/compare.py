"""The commands that compare two sides: `change` and `effect`."""

from collections.abc import Callable
from typing import Any

import click

from .. import api
from ..base.messages import _
from ..comparison_options import COMPARING, MEANINGLESS, OF_QUESTION, Question
from ..options import OPTIONS
from . import flags
from .language import described
from .screen import progress, show_run

_OWN_HELP = {
    "target": _("The outcome to compare. Default: the last column."),
    "positive": _("The class whose rate is compared. Default: yes, true or 1."),
    "weight": _("Weigh each row, so that a mean or a rate is a ratio of sums."),
    "max_leaves": _("Keep at most so many segments. Default: 8."),
}


def _options_of(question: Question) -> Callable[[flags.Command], flags.Command]:
    """The question's own options come first. Those with no meaning are hidden, but taken so as to say why."""
    own = OF_QUESTION[question]
    shown = [*own, *_OWN_HELP]
    shown += [name for name in OPTIONS if name not in (*shown, *COMPARING, *MEANINGLESS)]
    hidden = [name for name in OPTIONS if name not in (*shown, "question")]

    def decorate(command: flags.Command) -> flags.Command:
        for name in reversed(shown):
            command = flags.options(name, help=_OWN_HELP.get(name))(command)
        return flags.options(*hidden, hidden=True)(command)

    return decorate


@click.command(
    **described(
        _("Find the segments that explain why a rate, a mean or a total changed."),
        _("Name two files, the earlier first, or one source with --period, --from and --to."),
    )
)
@flags.sources
@_options_of("change")
def change(sources: tuple[str, ...], **options: Any) -> None:
    _compare(sources, "change", options)


@click.command(
    **described(
        _("Find the segments in which a treatment worked, and those in which it did not."),
        _("--treatment names the column of arms, and --control the arm that was not treated."),
    )
)
@flags.sources
@_options_of("effect")
def effect(sources: tuple[str, ...], **options: Any) -> None:
    _compare(sources, "effect", options)


def _compare(sources: tuple[str, ...], question: Question, options: dict[str, Any]) -> None:
    with progress() as step:
        result = api.run_quietly(sources, api.options_of(options | {"question": question}), step)
    show_run(result)


COMMANDS = (change, effect)
