"""Steps 1 to 4 on a node's sheet: four tables side by side, so that each value's sums read along one row."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ...store.run_file import RunFile
from ...text import Language, Phrase
from ...tree import LEFT, MISSING
from ..formulas import STEP_TITLES, known_counts, known_rows
from ..steps import Branch, Candidate, NodeSteps
from .branches import OTHERS, every_branch, largest_branches, split_info_terms
from .cells import (
    BANNER,
    CELL,
    CENTRED,
    CHECK,
    FIGURE,
    HEADER,
    TOTAL,
    TYPED,
    Formula,
    Sheet,
    Style,
    address,
)
from .data import DataSheet, number_format, serial

_MOST_CLASSES_SPELLED_OUT = 4
_NAME, _VALUE, _ROWS, _ROWS_CHECK, _FIRST_CLASS = range(5)


class Totals(NamedTuple):
    """The cells that step 5 takes from one candidate's tables."""

    known_rows: str
    entropy: str
    conditional_entropy: str
    gini: str
    gini_index: str
    split_info: str


class CountTables:
    def __init__(
        self, sheet: Sheet, run: RunFile, steps: NodeSteps, data: DataSheet | None, lang: Language, top: int
    ) -> None:
        """Without `data`, the counts are typed in as values."""
        self._sheet, self._tree, self._steps, self._data, self._lang = sheet, run.tree, steps, data, lang
        self._criterion = run.settings["criterion"]
        self.spreads = run.tree.missing == "spread" and any(each.has_missing for each in run.tree.attributes)
        self._count_style = CELL | {"num_format": "#,##0.000_)" if self.spreads else "#,##0_)"}
        self._classes = [label for label, n in enumerate(steps.counts) if n or data]
        self._class_check = _FIRST_CLASS + len(self._classes)
        self._entropy, self._weight, self._product, self._extra = range(
            self._class_check + 1, self._class_check + 5
        )
        self.width = self._extra + {"gain": 0, "gain-ratio": 1, "gini": 2}[self._criterion]
        self._header = top + 1
        self.node_rows = address(top + 2, _ROWS, fixed=True)
        self.node_entropy = address(top + 2, self._entropy, fixed=True)
        # For each attribute and code, the cells of the value and of its weight, as other sheets name them.
        self.branch_cells: dict[tuple[str, int], tuple[str, str]] = {}
        self._write_header(top)
        self._write_node(top + 2)
        self.next_row = top + 3

    def _say(self, en: str, zh: str) -> str:
        return Phrase(en, zh).say(self._lang)

    def _write_header(self, top: int) -> None:
        say, whole = self._say, "|D̃|" if self.spreads else "|D|"
        starts = [_ROWS, _FIRST_CLASS, self._entropy, self._weight, self._product]
        for number, title in enumerate(STEP_TITLES[:4], 1):
            words = say(f"Step {number}. {title.en}", f"第 {number} 步：{title.zh}")
            if number == 2:
                words += say(f" ({self._tree.target.name})", f"（{self._tree.target.name}）")
            self._sheet.merge(range(top, top + 1), range(starts[number - 1], starts[number]), words, BANNER)
        self._sheet.merge(
            range(top, top + 1), range(self._product, self.width), say("For step 5", "供第 5 步使用"), BANNER
        )
        names = [
            say("Attribute", "属性"),
            say("Value", "取值"),
            say("Rows |Dᵛ|", "样本数 |Dᵛ|"),
            say("Add up to |D|?", "合计等于 |D|？"),
            *(self._tree.labels[label] for label in self._classes),
            say("Add up to |Dᵛ|?", "合计等于 |Dᵛ|？"),
            "Ent(Dᵛ) = −Σ\xa0pₖ\xa0log₂\xa0pₖ",
            f"|Dᵛ| / {whole}",
            say("Weight × entropy", "权重 × 信息熵"),
        ]
        if self._criterion == "gini":
            names += ["Gini(Dᵛ) = 1 − Σ pₖ²", say("Weight × Gini", "权重 × 基尼值")]
        elif self._criterion == "gain-ratio":
            names.append("−|Dᵛ|/|D| × log₂(|Dᵛ|/|D|)")
        for column, name in enumerate(names):
            self._sheet.put(self._header, column, name, HEADER)
        self._sheet.page.set_row(top, 48)
        self._sheet.page.set_row(self._header, 33)

    def _frame(self, row: int, look: Style) -> None:
        for column in range(_VALUE, self.width):
            self._sheet.put(row, column, None, CELL | look)

    def _write_node(self, row: int) -> None:
        steps = self._steps
        self._frame(row, TOTAL)
        self._sheet.merge(
            range(row, row + 1), range(_ROWS), self._say("The whole node, D", "整个结点 D"), CENTRED | TOTAL
        )
        self._write_counts(row, steps.n, steps.counts, [], TOTAL)
        self._sheet.put(
            row, self._entropy, Formula(self._entropy_formula(row), steps.entropy), FIGURE | TOTAL
        )

    def add(self, candidate: Candidate) -> Totals:
        """A row for each value, their total, and then any rows that lack the value and are spread."""
        tree, first = self._tree, self.next_row
        branches = (
            every_branch(tree, candidate) if self._data else largest_branches(tree, candidate, self._lang)
        )
        terms = split_info_terms(candidate, branches, self._steps.n)
        known = [branch for branch in branches if not branch.is_spread]
        total = first + len(known)
        spread = [(total + 1, branch) for branch in branches if branch.is_spread]
        self.next_row = total + 1 + len(spread)
        name_style = CENTRED | {"bold": True, "text_wrap": True, "valign": "top"}
        self._sheet.merge(
            range(first, self.next_row), range(_NAME, _VALUE), candidate.attribute.name, name_style
        )
        for row, branch in [*enumerate(known, first), *spread]:
            self._frame(row, {})
            self._write_value(row, first, candidate, branch)
            self._write_figures(row, total, branch, terms[branch.code])
        self._write_total(first, total, candidate, has_spread=bool(spread))
        if self._criterion == "gain-ratio":
            self._put_sum(first, total, self._extra, sum(terms[branch.code] for branch in known))
        columns = _ROWS, self._entropy, self._product, self._extra, self._extra + 1, self._extra
        totals = Totals(*(address(total, column) for column in columns))
        if spread:
            return totals._replace(split_info=f"{totals.split_info}+{address(total + 1, self._extra)}")
        return totals

    def _write_value(self, row: int, first: int, candidate: Candidate, branch: Branch) -> None:
        attribute, cell = candidate.attribute, f"${address(row, _VALUE)}"
        if self._data and candidate.threshold is not None and branch.code != MISSING:
            # The cell holds the bare threshold, so that typing another one moves the cut.
            threshold = serial(attribute, candidate.threshold)
            is_left = branch.code == LEFT
            style = CENTRED | {"num_format": f'"{"<=" if is_left else ">"} "{number_format(attribute)}'}
            content = threshold if is_left else Formula(address(first, _VALUE), threshold)
            self._sheet.put(row, _VALUE, content, style | TYPED if is_left else style)
        else:
            self._sheet.put(row, _VALUE, branch.words(self._lang), CENTRED)
        tests = [self._data.test(attribute, branch.code, cell)] if self._data else []
        self._write_counts(row, branch.n, branch.counts, tests, {})
        value, weight = (
            f"'{self._sheet.name}'!{address(row, at, fixed=True)}" for at in (_VALUE, self._weight)
        )
        self.branch_cells[attribute.name, branch.code] = value, weight

    def _write_counts(
        self, row: int, n: float, counts: Sequence[float], tests: list[str], look: Style
    ) -> None:
        """Rows and classes are counted apart, so that the check between them means something."""
        data, node = self._data, self._steps.node
        style = self._count_style | look | ({} if data else TYPED)
        self._sheet.put(row, _ROWS, Formula(data.count(node, tests), n) if data else n, style)
        for column, label in enumerate(self._classes, _FIRST_CLASS):
            content: Formula | float = counts[label]
            if data:
                is_class = data.test(self._tree.target, label + 1, address(self._header, column, fixed=True))
                content = Formula(data.count(node, [*tests, is_class]), counts[label])
            self._sheet.put(row, column, content, style)
        check = _check(f"SUM({self._class_range(row)})", address(row, _ROWS))
        self._sheet.put(row, self._class_check, check, CHECK | look)

    def _write_figures(self, row: int, total: int, branch: Branch, split_info_term: float) -> None:
        put, rows, weight = self._sheet.put, address(row, _ROWS), address(row, self._weight)

        def put_measure(column: int, formula: str, value: float) -> None:
            """The row of the smaller values holds their mean, which its counts can't give."""
            is_typed = branch.code == OTHERS
            put(
                row,
                column,
                value if is_typed else Formula(formula, value),
                FIGURE | (TYPED if is_typed else {}),
            )

        if self._criterion == "gain-ratio":
            share = f"{rows}/{self.node_rows}"
            put_measure(
                self._extra,
                f"IF({rows}=0,0,-{share}*LOG({share},2))",
                split_info_term,
            )
        if branch.entropy is None or branch.weight is None or branch.gini is None:
            return
        whole = address(total, _ROWS, fixed=True)
        put_measure(self._entropy, self._entropy_formula(row), branch.entropy)
        put(row, self._weight, Formula(f"IF({rows}=0,0,{rows}/{whole})", branch.weight), FIGURE)
        product = Formula(f"{weight}*{address(row, self._entropy)}", branch.weight * branch.entropy)
        put(row, self._product, product, FIGURE)
        if self._criterion == "gini":
            put_measure(self._extra, self._gini_formula(row), branch.gini)
            product = Formula(f"{weight}*{address(row, self._extra)}", branch.weight * branch.gini)
            put(row, self._extra + 1, product, FIGURE)

    def _put_sum(self, first: int, row: int, column: int, value: float, style: Style = FIGURE) -> None:
        cells = f"{address(first, column)}:{address(row - 1, column)}"
        self._sheet.put(row, column, Formula(f"SUM({cells})", value), style | TOTAL)

    def _write_total(self, first: int, row: int, candidate: Candidate, *, has_spread: bool) -> None:
        put_sum = partial(self._put_sum, first, row)
        put, rows, counts = self._sheet.put, address(row, _ROWS), known_counts(candidate)
        self._frame(row, TOTAL)
        put(
            row,
            _VALUE,
            self._say("Known, D̃", "无缺失 D̃") if has_spread else self._say("Total", "合计"),
            CENTRED | TOTAL,
        )
        put_sum(_ROWS, known_rows(candidate), self._count_style)
        everything = f"{rows}+{address(row + 1, _ROWS)}" if has_spread else rows
        put(row, _ROWS_CHECK, _check(everything, self.node_rows), CHECK | TOTAL)
        for column, label in enumerate(self._classes, _FIRST_CLASS):
            put_sum(column, counts[label] if counts else 0, self._count_style)
        put_sum(self._weight, 1 if counts else 0)
        put_sum(self._product, candidate.conditional_entropy)
        if self.spreads:
            put(
                row,
                self._entropy,
                Formula(self._entropy_formula(row), candidate.known_entropy),
                FIGURE | TOTAL,
            )
        if self._criterion == "gini":
            put_sum(self._extra + 1, candidate.gini)
            if self.spreads:
                put(row, self._extra, Formula(self._gini_formula(row), candidate.known_gini), FIGURE | TOTAL)

    def _class_range(self, row: int) -> str:
        return f"{address(row, _FIRST_CLASS)}:{address(row, self._class_check - 1)}"

    def _entropy_formula(self, row: int) -> str:
        n = address(row, _ROWS)
        if len(self._classes) > _MOST_CLASSES_SPELLED_OUT:
            cells = self._class_range(row)
            return f"IF({n}=0,0,0-SUMPRODUCT({cells}/{n}*LOG({cells}/{n}+({cells}=0),2)))"
        cells_of_classes = (address(row, column) for column in range(_FIRST_CLASS, self._class_check))
        return "+".join(f"IF({cell}=0,0,-{cell}/{n}*LOG({cell}/{n},2))" for cell in cells_of_classes)

    def _gini_formula(self, row: int) -> str:
        n = address(row, _ROWS)
        return f"IF({n}=0,0,1-SUMSQ({self._class_range(row)})/{n}^2)"


def _check(parts: str, whole: str) -> Formula:
    return Formula(f'IF(ABS({parts}-{whole})<={whole}*1E-9,"✓","✗")', "✓")
