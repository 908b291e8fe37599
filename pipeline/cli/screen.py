"""Notices and progress, on standard error, and results on standard output."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.text import Progress, printable

if TYPE_CHECKING:
    from ..api import Run


def tell(notice: str) -> None:
    print(printable(notice), file=sys.stderr)


def write_result(text: str) -> None:
    """Exact in a file or a pipe. A terminal would obey escape codes, so there they are spelled out."""
    if sys.stdout.isatty():
        text = re.sub(r"[^\n\t]+", lambda run: printable(run[0]), text)
    sys.stdout.write(text)


def show_run(result: "Run") -> None:
    from ..report.lines import show
    from ..report.summary import summary

    with result:
        # `make sql` finds the latest run through this file.
        if note := os.environ.get("GAINTREE_LATEST"):
            Path(note).write_bytes(os.fsencode(result.path.resolve()))
        for notice in result.notices:
            tell(notice)
        show(summary(result.file, result.file.lang))


@contextmanager
def progress() -> Iterator[Progress]:
    """A line that says what is going on, and for how long. Only a terminal gets it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich import progress as rich_progress
    from rich.console import Console

    columns = (
        rich_progress.SpinnerColumn("line"),
        rich_progress.TimeElapsedColumn(),
        rich_progress.TextColumn("{task.description}", markup=False),
    )
    with rich_progress.Progress(*columns, console=Console(stderr=True), transient=True) as line:
        task = line.add_task("", total=None)
        yield lambda message: line.update(task, description=printable(message))
