"""What a notebook shows of a run: the answer, the findings, and the tree. Homework gets only its tree."""

from base64 import b64encode
from collections.abc import Iterator

from ..store.run_file import RunFile
from .answer import answer
from .blocks import Block, Column, Heading, Paragraph, Table, Text
from .comparison import compared
from .comparison.blocks import segment_blocks
from .findings import finding_groups, finding_notes, giveaway_notices, held_out_warnings
from .lines import BOLD
from .overview import is_small
from .page.render import render

_MOST_FINDINGS = 6


def notebook_html(run: RunFile, svg: str) -> str:
    """A comparison's picture opens with its warnings and its answer, so its tables come after it."""
    comparison = compared(run)
    return render(
        "notebook.html",
        lang=run.lang,
        before=[] if comparison else [*_findings(run)],
        picture=b64encode(svg.encode()).decode(),
        description=comparison and comparison.answer,
        after=[*segment_blocks(comparison, plots=False)] if comparison else [],
    )


def _findings(run: RunFile) -> Iterator[Block]:
    opening = [*held_out_warnings(run), *giveaway_notices(run), *([] if is_small(run) else [answer(run)])]
    yield from (Paragraph(Text(each, BOLD)) for each in opening)
    groups = finding_groups(run, _MOST_FINDINGS)
    for group in groups:
        yield Heading(group.title, group.average)
        yield Table.of([Column("#", [str(each.rank) for each in group.found]), *group.columns.values()])
    yield from map(Paragraph, finding_notes(run, [each for group in groups for each in group.found]))
