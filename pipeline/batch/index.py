"""A batch's runs side by side: as index.html, and as a table for the terminal."""

import os
import re
from functools import partial
from pathlib import Path
from urllib.parse import quote

from ..load import source_files
from ..load.fields import literal_path
from ..messages import _, plural
from ..report.page.render import render
from ..report.terminal.lines import BOLD, DIM, Cell, Line, Span, line, table
from ..report.wording import percent
from ..store.run_file import BATCH_FILE_NAME, RUN_FILE_NAME
from ..text import count, printable
from .jobs import INDEX_NAME
from .outcome import Batch, Figures, JobResult

_MOST_LINES = 40
_WORDS = {
    "run": _("Run"),
    "rows": _("Rows"),
    "leaves": _("Leaves"),
    "root": _("Root split"),
    "accuracy": _("Accuracy"),
    "baseline": _("Baseline"),
    "measured": _("Measured on"),
    "no_split": _("no split"),
}


def index_html(batch: Batch) -> str:
    return render(
        "index.html",
        batch=batch,
        lang=batch.lang,
        words=_words(batch),
        trees=_trees(batch),
        failures=_failures(batch),
        has_training_accuracy=any(each.accuracy["en"].evaluated_on == "training" for _, each in batch.done),
        batch_file=BATCH_FILE_NAME,
        link=_link,
        reason=partial(_reason, batch),
    )


def index_lines(batch: Batch) -> list[Line]:
    """The runs that are done. Failures go to standard error, with their reasons."""
    words, done = _words(batch), batch.done
    rows: list[list[Cell]] = []
    for outcome, figures in done[:_MOST_LINES]:
        accuracy = figures.accuracy[batch.lang]
        rows.append(
            [
                outcome.job.title.say(batch.lang),
                count(figures.rows),
                count(figures.leaves),
                figures.root_split or Span(words["no_split"], DIM),
                percent(accuracy.accuracy),
                percent(accuracy.baseline),
                accuracy.words,
            ]
        )
    header = [words[key] for key in ("run", "rows", "leaves", "root", "accuracy", "baseline", "measured")]
    tally = (
        _("{trees}, {n:,} failed", trees=_trees(batch), n=len(batch.failed)).say(batch.lang)
        if batch.failed
        else _trees(batch)
    )
    lines = [line(Span(batch.name, BOLD), "  ", tally)]
    if rows:
        lines += [[], *table(rows, "<>><>><", header)]
    if more := len(done) - len(rows):
        lines.append(line("  ", _("and {n:,} more", n=more).say(batch.lang)))
    return [*lines, [], *(line(str(batch.path / name)) for name in (INDEX_NAME, BATCH_FILE_NAME))]


def _words(batch: Batch) -> dict[str, str]:
    return {key: word.say(batch.lang) for key, word in _WORDS.items()}


def _trees(batch: Batch) -> str:
    if batch.by is None:
        return plural("{n:,} tree", "{n:,} trees", n=len(batch.done)).say(batch.lang)
    return plural("{n:,} tree, by {by}", "{n:,} trees, by {by}", n=len(batch.done), by=batch.by).say(
        batch.lang
    )


def _failures(batch: Batch) -> str:
    failed = len(batch.failed)
    return _("{n:,} failed", n=failed).say(batch.lang) if failed else ""


def _reason(batch: Batch, outcome: JobResult) -> str:
    """The error, with a name for each path that the run was given, since the page gets sent to others."""
    job = outcome.job
    sources = [each for each in (job.source, job.options.validation, job.options.test) if each is not None]
    names: dict[str, str] = {}
    for given in (
        batch.path.absolute() / outcome.folder,
        *sources,
        *(file for each in sources for file in source_files(each)),
    ):
        path = Path(given).expanduser()
        for form in map(str, (given, path.absolute(), os.path.realpath(path), literal_path(path))):
            # Python's own errors quote a path by its repr.
            names |= dict.fromkeys((form, printable(form), repr(form)[1:-1]), path.name or form)
    paths = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(
        paths, lambda found: names[found[0]], outcome.error.say(batch.lang) if outcome.error else ""
    )


def _link(outcome: JobResult, figures: Figures) -> str:
    return f"{quote(os.fsencode(outcome.folder), safe='')}/{figures.report or RUN_FILE_NAME}"
