"""A batch's runs side by side, worst first: as index.html, and as a table for the terminal."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote

from ..base.messages import Message, _, plural, sentences, verbatim
from ..base.text import count, printable
from ..load import source_files
from ..load.fields import literal_path
from ..report.blocks import BLANK_LINE, Block, Cell, Document, Heading, Paragraph, Table, Text, as_lines
from ..report.lines import BOLD, DIM, Line
from ..report.page.charts import Scale
from ..report.page.render import render
from ..report.wording import Words, brief, shortened_apart
from ..store.masking import Masking
from ..store.run_file import BATCH_FILE_NAME, RUN_FILE_NAME
from .jobs import INDEX_NAME
from .outcome import Batch, Figures, JobResult
from .ranking import Ranked, families

_MOST_LINES, _LONGEST_TITLE = 40, 60
_SET_APART = _("Set apart")
_MARKS = {"above": _("▲ above"), "below": _("▼ below")}
_WORDS = {
    "run": _("Run"),
    "rate": _("Positive rate"),
    "rows": _("Rows"),
    "leaves": _("Leaves"),
    "root": _("Root split"),
    "accuracy": _("Accuracy"),
    "baseline": _("Baseline"),
    "measured": _("Measured on"),
    "no_split": _("no split"),
}
# Headings that replace those of `_WORDS` where all, or only some, of the targets are numbers.
_WORDS_FOR_NUMBERS = {"rate": _("Mean"), "accuracy": _("R²")}
_WORDS_FOR_BOTH = {"rate": _("Positive rate or mean"), "accuracy": _("Accuracy or R²")}


def index_html(batch: Batch) -> str:
    ranked = families(batch.ranked)
    runs = [run for family in ranked for run in family]
    return render(
        "index.html",
        batch=batch,
        lang=batch.lang,
        runs=runs,
        compared=[family for family in ranked if len(family) > 1],
        is_one_family=len(ranked) == 1 and len(runs) > 1,
        title=_title(batch, ranked),
        rates=[run.written(run.figures.rate) for run in runs],
        scale_of=_scales(runs),
        has_costs=_has_costs(batch),
        has_classes=any(run.figures.positive is not None for run in runs),
        headline=partial(_headline, batch),
        marks=_MARKS,
        set_apart=_SET_APART,
        titles=_titles(batch),
        words=_words(batch),
        trees=_trees(batch),
        failures=_("{n:,} failed", n=len(batch.failed)) if batch.failed else None,
        has_training_accuracy=any(each.quality.evaluated_on == "training" for _, each in batch.ranked),
        batch_file=BATCH_FILE_NAME,
        link=_link,
        reason=partial(_reason, batch),
    )


def index_lines(batch: Batch) -> list[Line]:
    """The runs that are done. Failures go to standard error, with their reasons."""
    return list(as_lines(Document(list(_blocks(batch)), batch.lang)))


def _blocks(batch: Batch) -> Iterator[Block]:
    titles, ranked, tally = _titles(batch), families(batch.ranked), _trees(batch)
    runs = [run for family in ranked for run in family]
    if batch.failed:
        tally = _("{trees}, {n:,} failed", trees=tally, n=len(batch.failed))
    yield Paragraph([Text(batch.name, BOLD), Text("  "), Text(tally)], indent=0)
    yield from (Paragraph(_headline(batch, family), indent=0) for family in ranked if len(family) > 1)
    if runs:
        words = _words(batch)
        header: list[Words] = [words["run"], words["rate"], "", ""]
        header += [words[key] for key in ("rows", "leaves", "root", "accuracy", "baseline", "measured")]
        # If all the runs are compared with each other, the headline has already named their class.
        names_class = len(ranked) > 1 or len(runs) == 1
        rows = [_row(run, titles[run.outcome.folder], names_class=names_class) for run in runs[:_MOST_LINES]]
        yield BLANK_LINE
        yield Table(rows, "<><<>><>><", header)
        if more := len(runs) - len(rows):
            yield Paragraph(_("and {n:,} more", n=more))
    if apart := batch.set_apart:
        yield Heading(_SET_APART)
        for outcome, _figures, reason in apart:
            yield Paragraph(_("{about}: {message}", about=titles[outcome.folder], message=reason))
    yield BLANK_LINE
    yield from (Paragraph(str(batch.path / name), indent=0) for name in (INDEX_NAME, BATCH_FILE_NAME))


def _row(run: Ranked, title: str, *, names_class: bool) -> list[Cell]:
    figures = run.figures
    return [
        title,
        run.written(figures.rate),
        Text(_MARKS[run.stands_out], BOLD) if run.stands_out else "",
        Text(brief(figures.positive or figures.target, 20), DIM) if names_class else "",
        count(figures.rows),
        count(figures.leaves),
        figures.root_split or Text(_WORDS["no_split"], DIM),
        *figures.quality.beside_baseline(),
        figures.quality.words,
    ]


def _headline(batch: Batch, family: list[Ranked]) -> Message:
    """The rate in all the family's rows, and how many runs stand out from it."""
    first = family[0]
    sides = [run.stands_out for run in family]
    above, below = sides.count("above"), sides.count("below")
    rate, rows = first.written(first.overall or 0), count(sum(run.figures.rows for run in family))
    target, positive = brief(first.figures.target, 40), first.figures.positive
    if positive is None:
        whole = _("The mean of {target} in the {rows} rows is {mean}.", target=target, rows=rows, mean=rate)
    else:
        outcome = f"{target} = {brief(positive, 40)}"
        whole = _("{rate} of the {rows} rows have {outcome}.", rate=rate, rows=rows, outcome=outcome)
    if any(run.figures.is_weighted for run in family):
        whole = sentences(_("Rates, means and shares are weighted."), whole)
    size = len(family)
    runs = _("{n:,} files", n=size) if batch.by is None else _("{n:,} groups", n=size)
    if not above and not below:
        return sentences(whole, _("None of the {runs} differs from that by more than luck could.", runs=runs))
    high = plural(
        "One of the {runs} is clearly above that.",
        "{n:,} of the {runs} are clearly above that.",
        n=above,
        runs=runs,
    )
    low = plural("One is clearly below it.", "{n:,} are clearly below it.", n=below)
    none_high = _("None of the {runs} is clearly above that.", runs=runs)
    return sentences(whole, high if above else none_high, low if below else None)


def _title(batch: Batch, ranked: list[list[Ranked]]) -> Message:
    """The question that the page answers, where all its runs are compared with each other."""
    if len(ranked) != 1 or len(ranked[0]) == 1:
        return _("All runs of this batch")
    target = brief(ranked[0][0].figures.target.rstrip("?？"), 40)
    if batch.by is None:
        return _("How does {target} differ between the files?", target=target)
    return _("How does {target} differ by {by}?", target=target, by=brief(batch.by, 40))


def _scales(runs: list[Ranked]) -> Callable[[Ranked], Scale]:
    """The scale of each run's bar. Rare classes stay visible, even beside a tiny group at 100%."""
    of_classes = [each for each in runs if each.figures.positive is not None]
    sure = [each.figures.rate for each in of_classes if each.stands_out or each.overall is None]
    rates = Scale.of_bars([*sure, *(min(2 * (each.overall or 0), 1) for each in of_classes)])
    means = defaultdict(list)
    for each in runs:
        means[each.figures.target].append(each.figures.rate)
    return lambda run: Scale.of_bars(means[run.figures.target]) if run.figures.positive is None else rates


def _has_costs(batch: Batch) -> bool:
    return any(outcome.job.options.cost for outcome, _figures in batch.ranked)


def _titles(batch: Batch) -> dict[str, str]:
    """Each run's short title, by its folder."""
    whole = [each.job.title.say(batch.lang) for each in batch.outcomes]
    short = shortened_apart(whole, partial(brief, most=_LONGEST_TITLE))
    return {each.folder: title for each, title in zip(batch.outcomes, short, strict=True)}


def _words(batch: Batch) -> dict[str, Message]:
    are_numbers = {figures.positive is None for _outcome, figures in batch.ranked}
    words = dict(_WORDS)
    if are_numbers == {True}:
        words |= _WORDS_FOR_NUMBERS | {"baseline": verbatim("")}
    elif True in are_numbers:
        words |= _WORDS_FOR_BOTH
    if _has_costs(batch):
        words["accuracy"] = _("cost per row")
    return words


def _trees(batch: Batch) -> Message:
    if batch.by is None:
        return plural("{n:,} tree", "{n:,} trees", n=len(batch.done))
    return plural("{n:,} tree, by {by}", "{n:,} trees, by {by}", n=len(batch.done), by=batch.by)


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
    error = Masking().apply(outcome.error).say(batch.lang) if outcome.error else ""
    return re.sub(paths, lambda found: names[found[0]], error)


def _link(outcome: JobResult, figures: Figures) -> str:
    return f"{quote(os.fsencode(outcome.folder), safe='')}/{figures.report or RUN_FILE_NAME}"
