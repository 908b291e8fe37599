"""report.html: one file that works offline. What it says is in assets/report.html and the files it names."""

from typing import Any

from sqlglot import exp

from ...base.messages import Language
from ...store.privacy import is_from_a_small_table, shown_columns, shown_notices
from ...store.run_file import RunFile
from .. import answer, findings, overview, weakest_links
from ..comparison import compared
from ..flattery import flattery
from ..kinds import prediction_view, view_of
from ..node_steps import read_steps
from ..picture.colours import DARK_THEME
from ..picture.drawing import Picture
from ..picture.text import FONTS
from ..sizes import curves
from .charts import size_chart
from .nodes import PackedTree, PageLimits, packed_tree
from .render import render

_MOST_DATA_COLUMNS = 60
_MOST_LINKS = 50
_MOST_GIVEAWAYS = 3


def report_html(run: RunFile, lang: Language, limits: PageLimits | None = None) -> str:
    explorer = packed_tree(run, lang, limits or PageLimits())
    return render("report.html", lang=lang, **story(run, lang, explorer))


def story(run: RunFile, lang: Language, explorer: PackedTree) -> dict[str, Any]:
    """What assets/story.html needs."""
    comparison = compared(run)
    shown = shown_columns(run) if is_from_a_small_table(run) and "data" in run.table_names else []
    return dict(
        is_tree_first=overview.is_small(run),
        settings=run.settings,
        source_name=overview.source_name(run),
        tree=run.tree,
        is_small=overview.is_small(run),
        size=overview.table_size(run),
        tree_size=overview.tree_size(run.tree),
        in_force=overview.in_force(run),
        run=run,
        view=view_of(run.tree),
        compared=comparison,
        **({"warnings": comparison.warnings} if comparison else _of_predictions(run, explorer.picture)),
        explorer=explorer,
        weakest_links=weakest_links,
        links=weakest_links.weakest_links(run, _MOST_LINKS),
        dark_picture=DARK_THEME,
        fonts=FONTS,
        reading=overview.reading(run),
        set_aside=overview.set_aside(run),
        columns=run.records("select * from attributes where role != 'ignored' order by position"),
        notices=shown_notices(run, lang),
        data=_data(run, shown[:_MOST_DATA_COLUMNS]) if shown else None,
        shown_columns=len(shown),
    )


def _of_predictions(run: RunFile, picture: Picture) -> dict[str, Any]:
    """The findings, the scores and the importances, none of which a comparison has."""
    view, sizes = prediction_view(run.tree), [] if overview.is_small(run) else curves(run)
    # The page lists the findings that the picture marks.
    groups = [
        findings.FindingGroup(key, *view.findings_title(low=low), found, findings.finding_columns(run, found))
        for key, low, found in (
            ("findings", False, picture.findings),
            ("low_findings", True, picture.low_findings),
        )
        if found
    ]
    return {
        "qualities": view.qualities(run),
        "verdict": view.verdict(run),
        "answer": answer.answer(run),
        "basis": answer.basis(run),
        "coverage": answer.coverage,
        "groups": groups,
        # The findings of an older run file have no query of their own.
        "node_query": lambda node: read_steps(run, [node], with_candidates=False)[node].query,
        "finding_notes": list(findings.finding_notes(run, [*picture.findings, *picture.low_findings])),
        "warnings": [
            *filter(None, [flattery(run)]),
            *findings.held_out_warnings(run),
            *findings.giveaway_notices(run)[:_MOST_GIVEAWAYS],
        ],
        "curves": sizes,
        "size_chart": size_chart(sizes),
        "importance": run.records("select * from contenders"),
    }


def _data(run: RunFile, names: list[str]) -> list[tuple[str | None, ...]]:
    """The header, and then the rows."""
    query = exp.select(*(exp.cast(exp.column(name, quoted=True), "text") for name in names)).from_("data")
    return [tuple(names), *run.connection.execute(query.sql("duckdb")).fetchall()]
