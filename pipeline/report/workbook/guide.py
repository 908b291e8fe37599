"""The workbook's first sheet: how to read it, and the tree with a link to each node's sheet."""

from ...base.messages import Language, Message, _, sentences
from ...model.words import path_words
from ...store.run_file import RunFile
from .. import overview
from ..comparison import compared
from ..kinds import view_of
from ..outline import Entry, by_hand_words, folded_words, outline
from ..wording import Words, joined
from .cells import BOLD, HEADER, NOTE, TITLE, Tab, node_tab_name

_WIDTHS = (8, 11, 13, 72)
_WHOLE_TREE_LINES, _TOP_LINES = 300, 60
_STEPS = _(
    "Each node's sheet chooses one split in five steps: count the rows of each value, count them by class, "
    "find each value's entropy, find its weight, and compare the attributes' gains. ✓ marks a self-check."
)
_STEPS_FOR_A_NUMBER = _(
    "Each node's sheet chooses one split in five steps: count the rows of each value, find their mean, their "
    "variance and their weight, and compare how far each attribute lowers the variance. ✓ marks a self-check."
)
_STEPS_BY_GINI = _(
    "Each node's sheet chooses one split in five steps: count the rows of each value, count them by class, "
    "find each value's Gini, find its weight, and compare the attributes' Gini indices. ✓ marks a self-check."
)
_STEPS_BY_ERROR = _(
    "Each node's sheet chooses one split in five steps: count the rows of each value, count them by class, "
    "find each value's error, find its weight, and compare the attributes' errors. ✓ marks a self-check."
)
_STEPS_OF_A_COMPARISON = _(
    "The next sheet works out each segment's figures. Each node's sheet then chooses one split: it adds up "
    "the two sides for each value, finds their difference, and scores how far the values' differences lie "
    "apart. ✓ marks a self-check."
)
_STEPS_BY_CRITERION = {"gini": _STEPS_BY_GINI, "error": _STEPS_BY_ERROR, "variance": _STEPS_FOR_A_NUMBER}
_LIVE = _(
    "The figures are formulas that lead back to the Data sheet. Change a label there, or a blue threshold "
    "on a node's sheet, and the gains follow. Rows added below the data are not counted, and the tree "
    "keeps its shape. For a new tree, change your own table and run gaintree on that, not on this workbook."
)
_SAVE_A_COPY = _(
    "Save any changes in another folder. If you saved them here, move this file away or give another --out "
    "before the next run: gaintree won't write over a file that was edited."
)
_TOP_ONLY = _("This is the top of the tree. Every leaf: gaintree export run.duckdb --format rules")


def write_guide(
    tab: Tab, run: RunFile, nodes: list[int], why_no_rows: Message | None, lang: Language
) -> None:
    """`nodes` are those that have a sheet."""
    tree, name = run.tree, overview.source_name(run)
    for column, width in enumerate(_WIDTHS):
        tab.set_width(column, width)
    tab.put(0, 0, _("{name}: the calculation, step by step", name=name), TITLE)
    typed = _(
        "The rows themselves are not here, because {why}. The counts, in blue, are values; the rest are "
        "formulas that follow them.",
        why=why_no_rows,
    )
    comparison = compared(run)
    paragraphs = [
        *([*comparison.warnings, sentences(comparison.answer, *comparison.details)] if comparison else []),
        overview.account(run),
        _STEPS_OF_A_COMPARISON
        if comparison
        else _STEPS_BY_CRITERION.get(run.record.settings.criterion, _STEPS),
        typed if why_no_rows else _LIVE,
        _SAVE_A_COPY,
    ]
    splits, tabs = int(tree.is_split.sum()), int(tree.is_split[nodes].sum())
    if tabs < splits:
        paragraphs.append(
            _(
                "{n:,} of the {splits:,} splits have a sheet. "
                "For any other node: gaintree explain run.duckdb NODE",
                n=tabs,
                splits=splits,
            )
        )
    for row, text in enumerate(paragraphs, 2):
        tab.paragraph(row, len(_WIDTHS), text, sum(_WIDTHS))
    _write_tree(tab, len(paragraphs) + 3, run, nodes, lang)


def _write_tree(tab: Tab, top: int, run: RunFile, nodes: list[int], lang: Language) -> None:
    tree = run.tree
    shape = overview.tree_size(tree)
    names = (
        _("Node"),
        _("Rows"),
        _("Sheet"),
        _("Tree: {size}", size=shape),
    )
    for column, name in enumerate(names):
        tab.put(top, column, name, HEADER)

    def write(row: int, node: int | None, n: float, words: Words) -> None:
        tab.put(row, 0, node, NOTE | {"align": "center"})
        tab.put(row, 1, n, {"num_format": "#,##0" if n == round(n) else "#,##0.000"})
        if node in nodes:
            name = node_tab_name(node, lang)
            tab.link(row, 2, name, name)
        tab.put(row, 3, words, {"font_name": "Consolas"})

    entries = outline(tree, whole=_WHOLE_TREE_LINES, top=_TOP_LINES, empty=overview.is_small(run))
    for row, entry in enumerate(entries, top + 1):
        write(row, entry.node, entry.rows, joined(entry.guides, entry.words, _ending(run, entry)))
    row = top + len(entries) + 1
    if any(entry.folded_leaves for entry in entries):
        tab.put(row, 0, _TOP_ONLY, NOTE)
    if removed := [node for node in nodes if tree.pruned[node]]:
        tab.put(row + 1, 0, _("Removed by pruning"), BOLD)
        for place, node in enumerate(removed, row + 2):
            write(place, node, float(tree.rows[node]), path_words(tree, node, lang))


def _ending(run: RunFile, entry: Entry) -> Words:
    ending = folded_words(entry) if entry.folded_leaves else ""
    if entry.node is not None and run.tree.is_leaf[entry.node]:
        ending = joined(" → ", view_of(run.tree).label(entry.node))
    if entry.node is not None and run.is_by_hand[entry.node]:
        ending = joined(ending, by_hand_words(run.tree, entry.node))
    return ending
