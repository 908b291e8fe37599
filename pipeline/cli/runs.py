"""The RUN that most commands take."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from .. import api
from ..errors import speaking
from ..messages import Language

run_argument = click.argument("run_path", metavar="RUN")


@contextmanager
def opened_run(run_path: str, lang: Language | None) -> Iterator[api.Run]:
    """The run, speaking the language that was asked for or else its own."""
    with api.open(run_path) as opened:
        opened.file.lang = lang or opened.file.lang
        with speaking(opened.file.lang):
            yield opened
