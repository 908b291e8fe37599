"""The screenful that ends a run, as blocks."""

from collections.abc import Iterator

from ..base.messages import Language, _
from ..store.run_file import RunFile
from . import REPORT_NAMES, overview, weakest_links
from .answer import answer, basis, coverage
from .blocks import BLANK_LINE, Block, Cell, Document, Heading, Paragraph, Table, Text, as_lines, note
from .comparison import compared
from .comparison.blocks import opening, segment_blocks
from .findings import (
    finding_groups,
    finding_notes,
    findings_to_tell,
    giveaway_notices,
    held_out_warnings,
)
from .kinds import prediction_view, view_of
from .lines import BOLD, DIM, GOOD, Line, command
from .node_steps import read_steps
from .outline import node_table, outline
from .sizes import first_sight
from .surprises import surprises
from .wording import joined
from .worksheet import Worksheet
from .worksheet.text import value_text
from .worksheet.verdict import standing

_WHOLE_TREE_LINES, _TOP_LINES = 48, 24
_MOST_GAINS_OF_A_SMALL_TABLE, _MOST_GAINS = 10, 5
_MOST_FINDINGS = 3
_MOST_LINKS = 12
_BAR_CELLS = 20
_REPORT_PURPOSES = (
    _("the report, for a browser"),
    _("the hand calculation, in formulas"),
    _("the picture"),
)


def summary(run: RunFile, lang: Language) -> list[Line]:
    """The summary, drawn for the terminal."""
    return list(as_lines(Document(summary_blocks(run), lang)))


def summary_blocks(run: RunFile) -> list[Block]:
    """Whoever has a small table came for the tree and its arithmetic, and anyone else for the answer."""
    if comparison := compared(run):
        return [*opening(comparison), *segment_blocks(comparison), *_account(run), *_files(run)]
    view = prediction_view(run.tree)
    if overview.is_small(run):
        first = [*_tree(run), *_root_gains(run), *_weakest_links(run), *_warnings(run), *_findings(run)]
        return [*first, *view.quality_blocks(run), *_account(run), *_files(run)]
    return [
        Paragraph(Text(answer(run), BOLD), indent=0),
        Paragraph(Text(basis(run), DIM), indent=0),
        *_warnings(run),
        *_findings(run),
        *_tree(run),
        *_verdict(run),
        *view.quality_blocks(run),
        *_account(run),
        *_root_gains(run),
        *_weakest_links(run),
        *_files(run),
    ]


def _warnings(run: RunFile) -> list[Block]:
    """These were printed while the run went on. They are repeated before the figures that they concern."""
    warnings = [*held_out_warnings(run), *giveaway_notices(run)[:1]]
    return [BLANK_LINE, *(Paragraph(Text(each, BOLD), indent=0) for each in warnings)] if warnings else []


def _verdict(run: RunFile) -> Iterator[Block]:
    verdict = prediction_view(run.tree).verdict(run)
    yield Heading(verdict.title)
    yield Paragraph(verdict.sentence)
    yield verdict.table
    yield from map(note, verdict.caveats)


def _account(run: RunFile) -> Iterator[Block]:
    def named(name: str, words: object) -> Cell:
        return [Text(name, BOLD), Text(_(": {words}", words=words))]

    read = overview.table_size(run)
    for decision in overview.reading(run):
        read = _("{first}; {second}", first=read, second=decision)
    rows: list[list[Cell]] = [
        [Text(_("Read"), DIM), named(overview.source_name(run), read)],
        [Text(_("Target"), DIM), named(run.tree.target.name, view_of(run.tree).target_at(0))],
        [Text(_("Method"), DIM), overview.method(run)],
    ]
    for place, words in enumerate(overview.set_aside_by_reason(run)):
        rows.append(["" if place else Text(_("Set aside"), DIM), words])
    yield Heading(_("How it was made"))
    yield Table(rows, "<<")
    yield from map(note, surprises(run))


def _root_gains(run: RunFile) -> Iterator[Block]:
    sheet = Worksheet(run, read_steps(run, [0])[0])
    most = _MOST_GAINS_OF_A_SMALL_TABLE if overview.has_few_rows(run) else _MOST_GAINS
    shown, scores = [working.candidate for working in sheet.ranked[:most]], sheet.procedure.scores
    if not shown:
        return
    longest = scores[0].highest(shown) or 1
    rows: list[list[Cell]] = []
    for candidate in shown:
        remark = standing(candidate) or ""
        bar = "■" * round(_BAR_CELLS * scores[0].of(candidate) / longest) if len(scores) == 1 else ""
        ending = Text(joined(bar, " " if bar and remark else "", remark), GOOD if candidate.chosen else DIM)
        rows.append([candidate.title, *(score.text(candidate) for score in scores), ending])
    symbol, impurity = sheet.impurity
    yield Heading(sheet.procedure.title, f"{symbol} = {value_text(impurity)}")
    yield Table(
        rows, f"<{'>' * len(scores)}<", ["", *(each.heading for each in scores)] if scores[1:] else []
    )
    if sheet.steps.cost_decides(run.record.settings.criterion):
        yield note(_("They are ranked after the cost of naming each split is taken off."))
    if more := len(sheet.ranked) - len(shown):
        yield note(_("… and {n:,} more: ", n=more), command("explain", run))


def _tree(run: RunFile) -> Iterator[Block]:
    best = first_sight(run)
    tree = best.tree if best else run.tree
    entries = outline(tree, whole=_WHOLE_TREE_LINES, top=_TOP_LINES, empty=overview.is_small(run))
    yield Heading(_("Tree"), overview.tree_size(run.tree))
    yield node_table(run, entries, tree)
    if not tree.is_split[0]:
        yield note(read_steps(run, [0])[0].reason)
    yield from map(note, view_of(tree).leaf_notes())
    list_leaves = command("export", run, "--format rules")
    if best:
        yield note(best.words)
        yield note(_("Every leaf: "), list_leaves)
    elif any(entry.folded_leaves for entry in entries):
        yield note(_("This is the top of the tree. Every leaf: "), list_leaves)


def _weakest_links(run: RunFile) -> Iterator[Block]:
    if found := weakest_links.weakest_links(run, _MOST_LINKS):
        yield Heading(weakest_links.TITLE, weakest_links.RULE)
        yield found.table
        yield note(found.words)
        if found.left_out:
            yield note(found.left_out, command("sql", run, f'"{weakest_links.QUERY}"'))


def _findings(run: RunFile) -> Iterator[Block]:
    if not findings_to_tell(run, _MOST_FINDINGS):
        return
    groups = finding_groups(run, _MOST_FINDINGS)
    for group in groups:
        yield Heading(group.title, group.average)
        yield Table.of(group.columns.values())
        yield from map(note, filter(None, [coverage(run, group.found)]))
    notes = list(finding_notes(run, [each for group in groups for each in group.found]))
    if groups:
        yield note(prediction_view(run.tree).excess_meaning())
    elif notes:
        yield Heading(*prediction_view(run.tree).findings_title())
        yield note(_("No segment stands out."))
    yield from map(note, notes)


def _files(run: RunFile) -> Iterator[Block]:
    files = dict(zip(map(run.path.with_name, REPORT_NAMES), _REPORT_PURPOSES, strict=True))
    files[run.path] = _("every step as a table, for gaintree sql")
    yield Heading(_("Files"))
    yield Table([[str(path), Text(words, DIM)] for path, words in files.items() if path.is_file()], "<<")
    yield BLANK_LINE
    next_step = [Text(_("Any node's arithmetic, by its number: ")), Text(command("explain", run, "0"), BOLD)]
    yield Paragraph(next_step, indent=0)
