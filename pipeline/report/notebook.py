"""What a notebook shows of a run: the answer, the findings, and the tree. Homework gets only its tree."""

from base64 import b64encode

from ..store.run_file import RunFile
from .answer import answer
from .blocks import Column, Table
from .findings import FindingGroup, finding_groups, finding_notes, giveaway_notices, held_out_warnings
from .overview import is_small
from .page.render import render

_MOST_FINDINGS = 6


def notebook_html(run: RunFile, svg: str) -> str:
    groups = finding_groups(run, _MOST_FINDINGS)
    return render(
        "notebook.html",
        lang=run.lang,
        warnings=[*held_out_warnings(run), *giveaway_notices(run)],
        answer=None if is_small(run) else answer(run),
        groups=[(group.title, group.average, _table(group)) for group in groups],
        notes=list(finding_notes(run, [each for group in groups for each in group.found])),
        picture=b64encode(svg.encode()).decode(),
    )


def _table(group: FindingGroup) -> Table:
    return Table.of([Column("#", [str(each.rank) for each in group.found]), *group.columns.values()])
