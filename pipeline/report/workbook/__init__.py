"""workings.xlsx: the hand calculation, in formulas that a spreadsheet keeps up to date."""

import io
from functools import partial
from pathlib import Path

import numpy as np
import xlsxwriter

from ...base.messages import Language, Message, _
from ...model.split import NO_SPLIT
from ...store.privacy import DATA_SHEET_ROWS, fits_a_data_sheet
from ...store.run_file import RunFile
from ..comparison import compared
from ..node_steps import NodeSteps, read_steps
from ..overview import is_comparison, is_small
from ..weakest_links import weakest_links
from .cells import Tab, node_tab_name
from .comparison import write_comparison
from .data import DataTab, Rows, fits_a_spreadsheet, read_rows
from .guide import write_guide
from .links import write_links
from .node import NodeTab, cell_counts

_MOST_TABS_OF_A_SMALL_TABLE, _MOST_TABS = 100, 7
_MOST_CELLS = 100_000
_MOST_LINKS = 1_000


def write_workbook(run: RunFile, path: Path, lang: Language) -> None:
    rows, why_no_rows = workbook_rows(run)
    nodes = _nodes(run)
    # Built in memory, so that no row passes through a temporary folder, and a full disk is a plain OSError.
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        add_tab = partial(Tab, book, formats={}, lang=lang)
        guide = add_tab(_("Start here").say(lang))
        if comparison := compared(run):
            write_comparison(add_tab, comparison, lang)
        data = DataTab(add_tab(_("Data").say(lang)), run, rows) if rows else None
        tabs: dict[int, NodeTab] = {}
        for steps in nodes:
            if data and steps.node:
                data.add_node(steps.node, tabs[int(run.tree.parent[steps.node])].branches)
            tabs[steps.node] = NodeTab(add_tab(node_tab_name(steps.node, lang)), run, steps, data, lang)
            tabs[steps.node].write()
        if links := weakest_links(run, _MOST_LINKS):
            write_links(add_tab(_("Pruning").say(lang)), links)
        write_guide(guide, run, list(tabs), why_no_rows, lang)
    path.write_bytes(content.getvalue())


def workbook_rows(run: RunFile) -> tuple[Rows | None, Message | None]:
    """The training rows, or else why the workbook must do without them."""
    if is_comparison(run):
        return None, _("a comparison is worked out from each side's sums")
    if run.source_rows > DATA_SHEET_ROWS:
        return None, _("the table has more than {n} rows", n=DATA_SHEET_ROWS)
    if not fits_a_data_sheet(run):
        return None, _("they are one group of a larger table")
    if "data" not in run.table_names:
        return None, _("they stayed in the server")
    rows = read_rows(run)
    for attribute in (*run.tree.attributes, run.tree.target.attribute):
        if not fits_a_spreadsheet(attribute, rows[attribute.name]):
            return None, _("a spreadsheet can't hold the values of {name} exactly", name=attribute.name)
    return rows, None


def _nodes(run: RunFile) -> list[NodeSteps]:
    """The root and the largest splits, in order. A student also gets those that pruning removed."""
    tree = run.tree
    splits = np.flatnonzero(tree.attribute != NO_SPLIT if is_small(run) else tree.is_split)
    most = _MOST_TABS_OF_A_SMALL_TABLE if run.source_rows <= DATA_SHEET_ROWS else _MOST_TABS
    largest = splits[np.argsort(-tree.n[splits], kind="stable")[:most]].tolist()
    nodes: list[NodeSteps] = []
    room = _MOST_CELLS
    for steps in read_steps(run, sorted({0, *largest})).values():
        room -= sum(cell_counts(run, steps))
        if room < 0 and nodes:
            break
        nodes.append(steps)
    return nodes
