"""The workbook's data sheet: a small table's rows, and a column for each node that says which reach it."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from rich.cells import cell_len
from sqlglot import exp

from ...conditions import branch_condition, column_sql, value_sql
from ...load.table import StoredColumn
from ...store.privacy import shown_columns
from ...store.run_file import RunFile
from ...text import Language, Phrase, printable
from ...tree import LEFT, MISSING, Attribute
from .cells import CENTRED, HEADER, NOTE, Formula, Sheet, Style, address

# Each column's cells: text, a number, or None. A date is in seconds since 1970, as thresholds are.
Rows = dict[str, list[Any]]

DATA_SHEET_NAME = Phrase("Data", "数据")
_IS_IN_NODE = Phrase("In node {}? (1\xa0=\xa0yes)", "属于结点 {}？（1\xa0=\xa0是）")
_WEIGHT_IN_NODE = Phrase("Weight in node {}", "在结点 {} 中的权重")
_SECONDS_A_DAY, _SERIAL_OF_1970 = 86_400, 25_569
_LONGEST_TEXT = 32_767
# A spreadsheet keeps 15 digits, and takes closer numbers as equal.
_LEAST_RELATIVE_GAP = 1e-13
_NARROWEST, _WIDEST = 8, 30


def read_rows(run: RunFile) -> Rows:
    shown = shown_columns(run)
    columns = [column for column in run.columns if column.attribute.name in shown]
    cells = [exp.alias_(_cell_sql(column), f"cell_{place}") for place, column in enumerate(columns)]
    found = run.connection.execute(exp.select(*cells, copy=False).from_("data").sql("duckdb")).fetchall()
    rows: Rows = {}
    for (attribute, role, _), column in zip(columns, zip(*found, strict=True), strict=True):
        is_coded = role != "ignored" and attribute.is_categorical
        rows[attribute.name] = [attribute.values[cell - 1] if is_coded and cell else cell for cell in column]
    return rows


def _cell_sql(column: StoredColumn) -> exp.Expr:
    attribute = column.attribute
    if column.role == "ignored":
        return exp.cast(exp.column(attribute.name, quoted=True), "text")
    if attribute.is_categorical:
        # By its place among the values, so that a typed cell is spelled as the tree spells it.
        values = exp.Array(expressions=[value_sql(attribute, value) for value in attribute.values])
        return exp.Anonymous(this="list_position", expressions=[values, column_sql(attribute)])
    if attribute.kind == "date":
        return exp.Anonymous(this="epoch", expressions=[column_sql(attribute)])
    return exp.cast(column_sql(attribute), "double")


def fits_a_spreadsheet(attribute: Attribute, cells: Sequence[Any]) -> bool:
    """Whether cells that differ here would still differ there, so that formulas would count the same."""
    if attribute.is_categorical:
        texts = {printable(value) for value in attribute.values}
        return len(texts) == len(attribute.values) and all(0 < len(text) <= _LONGEST_TEXT for text in texts)
    numbers = [serial(attribute, cell) for cell in sorted(set(cells) - {None})]
    return all(number == 0 or 1e-307 < abs(number) < 1e307 for number in numbers) and not any(
        math.isclose(*pair, rel_tol=_LEAST_RELATIVE_GAP) for pair in pairwise(numbers)
    )


def serial(attribute: Attribute, number: float) -> float:
    """A number or a date, as a spreadsheet holds it."""
    return number / _SECONDS_A_DAY + _SERIAL_OF_1970 if attribute.kind == "date" else number


def number_format(attribute: Attribute) -> str:
    if attribute.kind != "date":
        return "General"
    return "yyyy-mm-dd" if attribute.storage == "date" else "yyyy-mm-dd hh:mm:ss"


class DataSheet:
    """It writes the rows, and gives the node sheets the formulas that count them."""

    def __init__(self, sheet: Sheet, run: RunFile, rows: Rows, lang: Language) -> None:
        self._sheet, self._tree, self._rows, self._lang = sheet, run.tree, rows, lang
        self._size = len(rows[run.tree.target.name])
        self._columns = {name: place for place, name in enumerate(rows)}
        # For each node that has a column: how much of each row reaches it, and where the column is.
        self._weights = {0: [1.0] * self._size}
        self._node_columns: dict[int, int] = {}
        sheet.page.freeze_panes(1, 0)
        sheet.page.set_landscape()
        for column in run.columns:
            if column.attribute.name in rows:
                self._write_column(column)

    def _write_column(self, column: StoredColumn) -> None:
        attribute, cells = column.attribute, self._rows[column.attribute.name]
        place, is_text = self._columns[attribute.name], attribute.is_categorical or column.role == "ignored"
        # The text format keeps a newly typed 007 from becoming 7.
        style = CENTRED | {"num_format": "@" if is_text else number_format(attribute)}
        look: Style = {"ignored": NOTE, "target": {"bg_color": "#FFF6D6"}}.get(column.role, {})
        self._sheet.put(0, place, attribute.name, HEADER | look)
        for row, cell in enumerate(cells, 1):
            self._sheet.put(
                row, place, cell if is_text or cell is None else serial(attribute, cell), style | look
            )
        texts = [attribute.name, *(filter(None, cells) if is_text else [style["num_format"]])]
        self._sheet.page.set_column(
            place, place, min(max(max(map(cell_len, texts)) + 3, _NARROWEST), _WIDEST)
        )

    def add_node(self, node: int, value_cell: str, weight_cell: str) -> None:
        """The two cells are those of the node's branch, on its parent's sheet."""
        tree, lang = self._tree, self._lang
        parent, code, condition = int(tree.parent[node]), int(tree.code[node]), branch_condition(tree, node)
        attribute = tree.split_attribute(parent)
        place = self._node_columns[node] = len(self._columns) + 1 + len(self._node_columns)
        title = _WEIGHT_IN_NODE if tree.missing == "spread" else _IS_IN_NODE
        self._sheet.put(0, place, title.say(lang).format(node), HEADER)
        self._sheet.page.set_column(place, place, 13)
        self._sheet.page.set_row(0, 33)
        self._weights[node] = []
        for row, (cell, above) in enumerate(
            zip(self._rows[attribute.name], self._weights[parent], strict=True), 1
        ):
            own = address(row, self._columns[attribute.name])
            formula = f"IF({_test(attribute, code, own, value_cell)},1,0)"
            if condition.missing_weight:
                formula = f'IF({own}="",{weight_cell},{formula})'
            if parent:
                formula = f"{address(row, self._node_columns[parent])}*{formula}"
            if cell is None:
                share = 1.0 if code == MISSING else condition.missing_weight
            elif attribute.is_categorical or code == MISSING:
                share = float(cell == condition.value)
            else:
                share = float((cell <= tree.threshold[parent]) == (code == LEFT))
            self._weights[node].append(above * share)
            self._sheet.put(row, place, Formula(formula, above * share), CENTRED)

    def _range(self, column: int) -> str:
        cells = f"{address(1, column, fixed=True)}:{address(self._size, column, fixed=True)}"
        return f"'{self._sheet.name}'!{cells}"

    def test(self, attribute: Attribute, code: int, value_cell: str) -> str:
        """Which of the rows take a branch, as an array of truths."""
        return _test(attribute, code, self._range(self._columns[attribute.name]), value_cell)

    def count(self, node: int, tests: Sequence[str]) -> str:
        """The formula that counts the node's rows that pass all the tests."""
        factors = [*tests, self._range(self._node_columns[node])] if node else [*tests]
        if not factors:
            return f"ROWS({self._range(0)})"
        return f"SUMPRODUCT({'*'.join(factors)}{'*1' if len(factors) == len(tests) == 1 else ''})"


def _test(attribute: Attribute, code: int, cells: str, value_cell: str) -> str:
    """EXACT, since COUNTIF would ignore case, read `a*` and `<=50K` as patterns, and take 007 for 7."""
    if code == MISSING:
        return f'({cells}="")'
    if attribute.is_categorical:
        return f"EXACT({cells},{value_cell})"
    return f"ISNUMBER({cells})*({cells}{'<=' if code == LEFT else '>'}{value_cell})"
