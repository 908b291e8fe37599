"""workings.xlsx: the hand calculation, in formulas that a spreadsheet keeps up to date."""

import io
from pathlib import Path

import numpy as np
import xlsxwriter

from ...learn.rules import TEXTBOOK_ROWS
from ...store.privacy import is_from_a_small_table
from ...store.run_file import RunFile
from ...text import Language, Phrase
from ...tree import NO_SPLIT
from ..overview import is_small
from ..steps import NodeSteps, read_steps
from .cells import Sheet, node_sheet_name
from .data import DATA_SHEET_NAME, DataSheet, Rows, fits_a_spreadsheet, read_rows
from .guide import write_guide
from .node import NodeSheet, cell_count, worked_candidates

_MOST_SHEETS_OF_A_SMALL_TABLE, _MOST_SHEETS = 100, 7
_MOST_CELLS = 100_000


def write_workbook(run: RunFile, path: Path, lang: Language) -> None:
    rows, why_no_rows = _rows(run)
    nodes = _nodes(run)
    # Built in memory, so that no row passes through a temporary folder, and a full disk is a plain OSError.
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        formats: dict[object, object] = {}
        guide = Sheet(book, Phrase("Start here", "说明").say(lang), formats)
        data = DataSheet(Sheet(book, DATA_SHEET_NAME.say(lang), formats), run, rows, lang) if rows else None
        tree, sheets = run.tree, dict[int, NodeSheet]()
        for steps in nodes:
            node = steps.node
            if data and node:
                parent = int(tree.parent[node])
                branch = tree.split_attribute(parent).name, int(tree.code[node])
                data.add_node(node, *sheets[parent].tables.branch_cells[branch])
            sheets[node] = NodeSheet(
                Sheet(book, node_sheet_name(node, lang), formats), run, steps, data, lang
            )
        write_guide(guide, run, list(sheets), why_no_rows, lang)
    path.write_bytes(content.getvalue())


def _rows(run: RunFile) -> tuple[Rows | None, Phrase | None]:
    """The training rows, or else why the workbook must do without them."""
    if not is_from_a_small_table(run):
        return None, Phrase(
            f"the table has more than {TEXTBOOK_ROWS} rows", f"整张表的样本超过 {TEXTBOOK_ROWS} 个"
        )
    if "data" not in run.table_names:
        return None, Phrase("they stayed in the server", "样本留在服务器上")
    rows = read_rows(run)
    for attribute in (*run.tree.attributes, run.tree.target):
        if not fits_a_spreadsheet(attribute, rows[attribute.name]):
            return None, Phrase(
                f"a spreadsheet can't hold the values of {attribute.name} exactly",
                f"电子表格无法精确保存 {attribute.name} 的取值",
            )
    return rows, None


def _nodes(run: RunFile) -> list[NodeSteps]:
    """The root and the largest splits, in order. A student also gets those that pruning removed."""
    tree = run.tree
    splits = np.flatnonzero(tree.attribute != NO_SPLIT if is_small(run) else tree.is_split)
    most = _MOST_SHEETS_OF_A_SMALL_TABLE if is_small(run) else _MOST_SHEETS
    largest = splits[np.argsort(-tree.n[splits], kind="stable")[:most]].tolist()
    nodes: list[NodeSteps] = []
    room = _MOST_CELLS
    for steps in read_steps(run, sorted({0, *largest})).values():
        room -= sum(cell_count(run, candidate) for candidate in worked_candidates(run, steps))
        if room < 0 and nodes:
            break
        nodes.append(steps)
    return nodes
