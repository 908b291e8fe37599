"""The workbook's data sheet: a small table's rows, and a column for each node that says which reach it."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from rich.cells import cell_len
from sqlglot import exp

from ...base.messages import _
from ...base.text import printable
from ...load.roles.amounts import AMOUNTS
from ...load.table import StoredColumn
from ...model.attribute import Attribute
from ...model.condition import Condition
from ...model.predicates import column_sql, value_sql
from ...model.words import threshold_text
from ...store.privacy import shown_columns
from ...store.run_file import RunFile
from .cells import CENTRED, HEADER, NOTE, Live, Style, Tab, address
from .conditions import BranchTest, serial

# Each column's cells: text, a number, or None. A date is in seconds since 1970, as thresholds are.
Rows = dict[str, list[Any]]

_LONGEST_TEXT = 32_767
# A spreadsheet keeps 15 digits, and takes closer numbers as equal.
_LEAST_RELATIVE_GAP = 1e-13
_NARROWEST, _WIDEST = 8, 30
# Excel shows a date before 1900 as #####, and one in the next two months a day late.
_SERIAL_OF_MARCH_1900 = 61
# Each such date takes a number format, of which Excel allows about 200.
_MOST_EARLY_DATES = 100


def read_rows(run: RunFile) -> Rows:
    shown = shown_columns(run)
    columns = [column for column in run.columns if column.attribute.name in shown]
    cells = [exp.alias_(_cell_sql(column), f"cell_{place}") for place, column in enumerate(columns)]
    found = run.connection.execute(exp.select(*cells, copy=False).from_("data").sql("duckdb")).fetchall()
    rows: Rows = {}
    for (attribute, role, _reading), column in zip(columns, zip(*found, strict=True), strict=True):
        is_coded = role != "ignored" and attribute.is_categorical
        rows[attribute.name] = [attribute.values[cell - 1] if is_coded and cell else cell for cell in column]
    return rows


def _cell_sql(column: StoredColumn) -> exp.Expr:
    attribute = column.attribute
    if column.role == "ignored":
        return exp.cast(exp.column(attribute.name, quoted=True), "text")
    if attribute.is_categorical:
        # The cell is looked up by its code, so that it is spelled as the tree spells it.
        values = exp.Array(expressions=[value_sql(attribute, value) for value in attribute.values])
        return exp.Anonymous(this="list_position", expressions=[values, column_sql(attribute)])
    if attribute.kind == "date":
        return exp.Anonymous(this="epoch", expressions=[column_sql(attribute)])
    return exp.cast(column_sql(attribute), "double")


def fits_a_spreadsheet(attribute: Attribute, cells: Sequence[Any]) -> bool:
    """Whether distinct cells stay distinct in a spreadsheet, so that its formulas would count the same."""
    if attribute.is_categorical:
        texts = {printable(value) for value in attribute.values}
        # One cell may have to list all the values, as one side of a split.
        is_short = sum(len(text) + 2 for text in texts) < _LONGEST_TEXT
        return len(texts) == len(attribute.values) and all(texts) and is_short
    known = sorted({*cells, *attribute.bands} - {None})
    if sum(is_before_excels_dates(attribute, cell) for cell in known) > _MOST_EARLY_DATES:
        return False
    numbers = [serial(attribute, cell) for cell in known]
    return all(number == 0 or 1e-307 < abs(number) < 1e307 for number in numbers) and not any(
        math.isclose(*pair, rel_tol=_LEAST_RELATIVE_GAP) for pair in pairwise(numbers)
    )


def number_format(attribute: Attribute, number: float | None, before: str = "", after: str = "") -> str:
    """The format of a cell that holds this number, between two quoted texts.

    Negative numbers need a section of their own, or else the minus sign goes in front of the first text.
    """
    if attribute.kind != "date":
        return f"{before}General{after};{before}-General{after}" if before else f"General{after}"
    usual = f"{before}yyyy-mm-dd{'' if attribute.storage == 'date' else ' hh:mm:ss'}{after}"
    if number is None or not is_before_excels_dates(attribute, number):
        return usual
    # The cell still holds the number that formulas compare, and its format spells the date out.
    spelled = f'{before}"{threshold_text(attribute, number)}"{after}'
    return f"{usual if serial(attribute, number) < 0 else spelled};{spelled}"


def is_before_excels_dates(attribute: Attribute, number: float) -> bool:
    return attribute.kind == "date" and serial(attribute, number) < _SERIAL_OF_MARCH_1900


class DataTab:
    """It writes the rows, and gives the nodes' tabs the formulas that count them."""

    def __init__(self, tab: Tab, run: RunFile, rows: Rows) -> None:
        self._tab, self._tree, self._rows = tab, run.tree, rows
        self._size = len(rows[run.tree.target.name])
        self._columns = {name: place for place, name in enumerate(rows)}
        # For each node that has a column: how much of each row reaches it, and where the column is.
        self._weights = {0: [1.0] * self._size}
        self._node_columns: dict[int, int] = {}
        self._amounts = {each.role: each.attribute.name for each in run.columns if each.role in AMOUNTS}
        tab.page.freeze_panes(1, 0)
        tab.page.repeat_rows(0)
        for column in run.columns:
            if column.attribute.name in rows:
                self._write_column(column)

    def _write_column(self, column: StoredColumn) -> None:
        attribute, cells = column.attribute, self._rows[column.attribute.name]
        place, is_text = self._columns[attribute.name], attribute.is_categorical or column.role == "ignored"
        # The text format keeps a newly typed 007 from becoming 7.
        usual = "@" if is_text else number_format(attribute, None)
        look: Style = {"ignored": NOTE, "target": {"bg_color": "#FFF6D6"}}.get(column.role, {})
        self._tab.put(0, place, attribute.name, HEADER | look)
        for row, cell in enumerate(cells, 1):
            style = CENTRED | {"num_format": usual if is_text else number_format(attribute, cell)}
            self._tab.put(
                row, place, cell if is_text or cell is None else serial(attribute, cell), style | look
            )
        texts = [attribute.name, *(filter(None, cells) if is_text else [usual])]
        self._tab.set_width(place, min(max(max(map(cell_len, texts)) + 3, _NARROWEST), _WIDEST))

    def add_node(self, node: int, branches: Mapping[int, tuple[BranchTest, str]]) -> None:
        """A column that says which rows reach the node. `branches` are those of its parent's tab."""
        tree = self._tree
        parent, condition = int(tree.parent[node]), tree.condition(node)
        attribute = tree.split_attribute(parent)
        # The steps give the code 0 to a branch of missing values that comes first, and count on from there.
        test, weight_cell = branches[tree.branch(node) + (not tree.split(parent).has_missing_branch)]
        place = self._node_columns[node] = len(self._columns) + 1 + len(self._node_columns)
        if tree.missing == "spread":
            self._tab.put(0, place, _("Weight in node {node}", node=node), HEADER)
        else:
            self._tab.put(0, place, _("In node {node}? (1\xa0=\xa0yes)", node=node), HEADER)
        self._tab.set_width(place, 13)
        self._tab.page.set_row(0, 33)
        self._weights[node] = []
        for row, (cell, above) in enumerate(
            zip(self._rows[attribute.name], self._weights[parent], strict=True), 1
        ):
            own = address(row, self._columns[attribute.name])
            formula = f"IF({test.of(own)},1,0)"
            if condition.missing_weight and tree.missing == "spread":
                formula = f'IF({own}="",{weight_cell},{formula})'
            if parent:
                formula = f"{address(row, self._node_columns[parent])}*{formula}"
            share = branch_share(attribute, condition, cell)
            self._weights[node].append(above * share)
            self._tab.put(row, place, Live(formula, above * share), CENTRED)

    def _range(self, column: int) -> str:
        cells = f"{address(1, column, fixed=True)}:{address(self._size, column, fixed=True)}"
        return f"'{self._tab.name}'!{cells}"

    def test(self, test: BranchTest) -> str:
        """Which of the rows meet a condition, as an array of truths."""
        return test.of(self._range(self._columns[test.attribute.name]))

    def class_test(self, label: int, name_cell: str) -> str:
        return self.test(
            BranchTest(self._tree.target.attribute, Condition(0, frozenset([label + 1])), name_cell)
        )

    def known_test(self, attribute: Attribute) -> str:
        return f'({self._range(self._columns[attribute.name])}<>"")'

    @property
    def targets(self) -> str:
        return self._range(self._columns[self._tree.target.name])

    def add_up(self, node: int, factors: Sequence[str], *, is_weighted: bool = True) -> str:
        """The formula that adds up a product over the node's rows. With only tests, it counts them."""
        names = [name for role, name in self._amounts.items() if is_weighted or role == "count"]
        columns = [*(self._columns[name] for name in names), *([self._node_columns[node]] if node else [])]
        if not factors and not columns:
            return f"ROWS({self._range(0)})"
        product = "*".join([*factors, *map(self._range, columns)])
        return f"SUMPRODUCT({product}{'*1' if len(factors) == 1 and not columns else ''})"


def branch_share(attribute: Attribute, condition: Condition, cell: Any) -> float:
    """How much of a row with this cell takes the branch."""
    if cell is None:
        return condition.missing_weight
    if condition.codes is not None:
        return float(any(cell == attribute.values[code - 1] for code in condition.codes))
    above, up_to = condition.above, condition.up_to
    return float((above is None or cell > above) and (up_to is None or cell <= up_to))
