"""A batch's runs side by side: as index.html, and as a table for the terminal."""

import os
import re
from functools import partial
from pathlib import Path
from urllib.parse import quote

from ..load import source_files
from ..load.fields import literal_path
from ..report.formulas import listing, percent
from ..report.overview import plural
from ..report.page.render import render
from ..report.terminal.lines import BOLD, DIM, Cell, Line, Span, line, table
from ..store.run_file import BATCH_FILE_NAME, RUN_FILE_NAME
from ..text import Phrase, count, printable
from .jobs import INDEX_NAME
from .outcome import Batch, Figures, Outcome

_MOST_LINES = 40
_WORDS = {
    "run": Phrase("Run", "运行"),
    "rows": Phrase("Rows", "样本数"),
    "leaves": Phrase("Leaves", "叶结点"),
    "root": Phrase("Root split", "根结点划分"),
    "accuracy": Phrase("Accuracy", "精度"),
    "baseline": Phrase("Baseline", "基线"),
    "measured": Phrase("Measured on", "评估方式"),
    "no_split": Phrase("no split", "未划分"),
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
    tally = listing([part for part in (_trees(batch), _failures(batch)) if part], batch.lang)
    lines = [line(Span(batch.name, BOLD), "  ", tally)]
    if rows:
        lines += [[], *table(rows, "<>><>><", header)]
    if more := len(done) - len(rows):
        lines.append(line(Phrase(f"  and {more:,} more", f"  另有 {more:,} 个").say(batch.lang)))
    return [*lines, [], *(line(str(batch.path / name)) for name in (INDEX_NAME, BATCH_FILE_NAME))]


def _words(batch: Batch) -> dict[str, str]:
    return {key: phrase.say(batch.lang) for key, phrase in _WORDS.items()}


def _trees(batch: Batch) -> str:
    trees = Phrase(plural(len(batch.done), "tree"), f"{len(batch.done):,} 棵树")
    if batch.by is not None:
        trees = Phrase(f"{trees.en}, by {batch.by}", f"按 {batch.by} 分组，{trees.zh}")
    return trees.say(batch.lang)


def _failures(batch: Batch) -> str:
    failed = len(batch.failed)
    return Phrase(f"{failed:,} failed", f"{failed:,} 个失败").say(batch.lang) if failed else ""


def _reason(batch: Batch, outcome: Outcome) -> str:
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
    return re.sub(paths, lambda found: names[found[0]], outcome.error or "")


def _link(outcome: Outcome, figures: Figures) -> str:
    return f"{quote(os.fsencode(outcome.folder), safe='')}/{figures.report or RUN_FILE_NAME}"
