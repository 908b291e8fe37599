"""A worksheet on a tab: the steps of each value side by side, then the attributes' scores and the verdict."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator
from functools import partial

from rich.cells import cell_len

from ...base.messages import Language, Message, _
from ...base.text import number_text
from ...model.numbers import Numbers
from ...model.words import path_words
from ...store.run_file import RunFile
from ..node_steps import Candidate, NodeSteps
from ..overview import has_few_rows
from ..wording import Words, say
from ..worksheet import Worksheet
from ..worksheet.branches import every_branch, largest_branches
from ..worksheet.formula import Check, Figure
from ..worksheet.quantities import WEIGHT
from ..worksheet.tables import Cell, Quantity, Subset, Working
from ..worksheet.variance import MEAN
from ..worksheet.verdict import why_barred
from .cells import (
    BANNER,
    BOLD,
    CELL,
    CENTRED,
    CHECK,
    FIGURE,
    HEADER,
    NOTE,
    TITLE,
    TOTAL,
    TYPED,
    WINNER,
    Live,
    Style,
    Tab,
    address,
    measure_style,
)
from .conditions import BranchTest, separator, serial
from .data import DataTab, is_before_excels_dates, number_format
from .excel import excel_formula
from .printing import paginate

_MOST_ATTRIBUTES_OF_A_SMALL_TABLE, _MOST_ATTRIBUTES = 100, 30
_MOST_VALUES = 100
_MOST_CELLS = 20_000
_CELLS_BESIDE_THE_CLASSES = 10
_BANNER_ROW, _HEADER_ROW, _NODE_ROW = 3, 4, 5
_NAME_COLUMN, _VALUE_COLUMN, _FIRST_FIGURE_COLUMN = range(3)
_FIGURE_WIDTH, _WIDEST = 13.5, 34
_WRAPPED = CENTRED | {"text_wrap": True}


def cell_counts(run: RunFile, steps: NodeSteps) -> list[int]:
    """About how many cells each candidate takes, for as many of the best as a tab has room for."""
    most = _MOST_ATTRIBUTES_OF_A_SMALL_TABLE if has_few_rows(run) else _MOST_ATTRIBUTES
    counts: list[int] = []
    for candidate in steps.ranked(run.record.settings.criterion)[:most]:
        rows = min(len(candidate.codes), _MOST_VALUES) + 3
        cells = rows * (len(run.tree.labels) + _CELLS_BESIDE_THE_CLASSES)
        cells += 3 * (len(candidate.thresholds) + len(candidate.partitions))
        if counts and sum(counts) + cells > _MOST_CELLS:
            break
        counts.append(cells)
    return counts


class NodeTab:
    def __init__(
        self, tab: Tab, run: RunFile, steps: NodeSteps, data: DataTab | None, lang: Language
    ) -> None:
        """Without `data`, the counts are typed in as values."""
        self._tab, self._tree, self._data, self._lang = tab, run.tree, data, lang
        listed = partial(every_branch, run.tree) if data else partial(largest_branches, most=_MOST_VALUES)
        self._sheet = sheet = Worksheet(run, steps, branches=listed, every_class=data is not None)
        self._worked = sheet.best(len(cell_counts(run, steps)))
        self._per_value = [each for section in sheet.procedure.sections for each in section.per_value]
        self._per_attribute = [each for section in sheet.procedure.sections for each in section.per_attribute]
        self._width = _FIRST_FIGURE_COLUMN + len(self._per_value)
        is_fractional = run.tree.missing == "spread" and any(each.has_missing for each in run.tree.attributes)
        is_fractional |= bool((run.tree.n % 1).any())
        self._count_style = CELL | {"num_format": "#,##0.000_)" if is_fractional else "#,##0_)"}
        # A formula may use a figure further down, so every subset gets its row before any is written.
        subsets = [sheet.node, *(each for working in self._worked for each in _subsets(working))]
        self._rows = {subset: row for row, subset in enumerate(subsets, _NODE_ROW)}
        self._scores_row = _NODE_ROW + len(subsets) + 1
        # Where each figure is worked out, and, by row, the figures that it repeats from another row.
        self._homes: dict[Figure, tuple[int, int]] = {}
        self._in_row: defaultdict[int, dict[Figure, tuple[int, int]]] = defaultdict(dict)
        for place, cell in self._cells():
            if isinstance(cell, Figure) and self._homes.setdefault(cell, place)[0] != place[0]:
                self._in_row[place[0]].setdefault(cell, place)
        self._values: list[str] = []  # as written, for the column's width
        # The test and the weight's cell of each of the winner's branches, as other tabs name them.
        self.branches: dict[int, tuple[BranchTest, str]] = {}

    def _cells(self) -> Iterator[tuple[tuple[int, int], Cell | None]]:
        for subset, row in self._rows.items():
            for column, quantity in enumerate(self._per_value, _FIRST_FIGURE_COLUMN):
                yield (row, column), subset.get(quantity)
        for row, working in enumerate(self._worked, self._scores_row + 2):
            for column, score in enumerate(self._per_attribute, 1):
                yield (row, column), working.get(score)

    def write(self) -> None:
        tab, node = self._tab, self._sheet.steps.node
        tab.put(
            0, 0, _("Node {node}: {path}", node=node, path=path_words(self._tree, node, self._lang)), TITLE
        )
        hint = _("Read each row from left to right, then step 5 below. Click a figure to see its formula.")
        tab.put(1, 0, hint, NOTE)
        if members := self._sheet.members:
            tab.paragraph(2, self._width, _("D: {rows}", rows=members), round(self._width * _FIGURE_WIDTH))
        self._write_header()
        tab.merge(
            range(_NODE_ROW, _NODE_ROW + 1),
            range(_FIRST_FIGURE_COLUMN),
            _("The whole node, D"),
            CENTRED | TOTAL,
        )
        self._write_subset(self._sheet.node, [], TOTAL)
        for working in self._worked:
            self._write_working(working)
        failed = f'{address(_BANNER_ROW, _FIRST_FIGURE_COLUMN)}="✗"'
        tab.highlight(
            range(_BANNER_ROW, self._scores_row),
            range(_FIRST_FIGURE_COLUMN, self._width),
            failed,
            is_good=False,
        )
        top = self._write_scores() + 1 if self._worked else self._scores_row
        tab.put(top, 0, _("What the run decided"), BOLD)
        sentences = [*self._sheet.verdict, *self._notes()]
        for row, sentence in enumerate(sentences, top + 1):
            tab.paragraph(row, self._width, sentence, round(self._width * _FIGURE_WIDTH))
        tried = self._write_tried(top + len(sentences) + 2)
        self._set_widths()
        attributes = [self._rows[_subsets(working)[0]] for working in self._worked]
        paginate(tab, [0, self._scores_row, *tried], attributes, range(_BANNER_ROW, _NODE_ROW))

    def _write_header(self) -> None:
        tab, column = self._tab, _FIRST_FIGURE_COLUMN
        for section in self._sheet.procedure.sections:
            if columns := range(column, column + len(section.per_value)):
                words = (
                    _("For step {number}", number=section.number)
                    if section.per_attribute and section.number
                    else section.heading
                )
                if section.per_value[0].label is not None:
                    words = _("{what} ({detail})", what=words, detail=self._tree.target.name)
                tab.merge(range(_BANNER_ROW, _HEADER_ROW), columns, words, BANNER)
                column = columns.stop
        for column, name in enumerate(
            [_("Attribute"), _("Value"), *(each.heading for each in self._per_value)]
        ):
            tab.put(_HEADER_ROW, column, name, HEADER)
        tab.set_height(_BANNER_ROW, 62)
        tab.set_height(_HEADER_ROW, 33)

    def _write_working(self, working: Working) -> None:
        rows = [self._rows[subset] for subset in _subsets(working)]
        style = CENTRED | {"bold": True, "text_wrap": True, "valign": "top"}
        self._tab.merge(
            range(rows[0], rows[-1] + 1), range(_VALUE_COLUMN), working.candidate.attribute.name, style
        )
        for subset in working.subsets:
            value = say(subset.branch.words, self._lang)
            self._tab.put(self._rows[subset], _VALUE_COLUMN, value, _WRAPPED)
            self._tab.expect_wrapping(self._rows[subset], value, _WIDEST)
            self._values.append(value)
            tests = [self._live_value(working.candidate, subset, rows[0], self._data)] if self._data else []
            self._write_subset(subset, tests, {})
        total = _("Known, D̃") if working.spread else _("Total")
        self._tab.put(self._rows[working.total], _VALUE_COLUMN, total, CENTRED | TOTAL)
        known = [self._data.known_test(working.candidate.attribute)] if self._data and working.spread else []
        self._write_subset(working.total, known, TOTAL)

    def _live_value(self, candidate: Candidate, subset: Subset, first_row: int, data: DataTab) -> str:
        """Make a value's cell the one that the data is tested against, and return the test."""
        attribute, row = candidate.attribute, self._rows[subset]
        condition = candidate.condition(subset.branch.code)
        or_missing = f'"{_("{values} or missing", values="").say(self._lang)}"' * bool(
            condition.missing_weight
        )
        threshold = condition.above if condition.up_to is None else condition.up_to
        is_list = candidate.kind == "groups" and bool(condition.codes)
        if is_list:
            values = [attribute.values[code - 1] for code in sorted(condition.codes or ())]
            style = CENTRED | {"num_format": f"@{or_missing}", "text_wrap": True}
            self._tab.put(row, _VALUE_COLUMN, f"{separator(attribute)} ".join(values), style | TYPED)
        elif threshold is not None and not attribute.bands:
            # The first side's cell holds the bare threshold, so that typing another one moves both sides.
            number, sign = serial(attribute, threshold), ">" if condition.up_to is None else "<="
            style = CENTRED | {"num_format": number_format(attribute, threshold, f'"{sign} "', or_missing)}
            if row == first_row:
                self._tab.put(row, _VALUE_COLUMN, number, style | TYPED)
            else:
                self._tab.put(row, _VALUE_COLUMN, Live(address(first_row, _VALUE_COLUMN), number), style)
        test = BranchTest(attribute, condition, f"${address(row, _VALUE_COLUMN)}", is_list)
        if candidate.chosen and not subset.branch.is_spread:
            places = (row, _VALUE_COLUMN), self._homes[subset[WEIGHT]]
            value, weight = (f"'{self._tab.name}'!{address(*place, fixed=True)}" for place in places)
            self.branches[subset.branch.code] = test._replace(value_cell=value), weight
        return data.test(test)

    def _write_subset(self, subset: Subset, tests: list[str], look: Style) -> None:
        """Rows and classes have independent formulas, so that comparing their sums is a real check."""
        row, data = self._rows[subset], self._data
        for column, quantity in enumerate(self._per_value, _FIRST_FIGURE_COLUMN):
            cell = subset.get(quantity)
            if data and isinstance(cell, Figure) and quantity.adds_up and not cell.formula:
                factors = [*tests, *self._factors(quantity, subset, column, data)]
                added = data.add_up(self._sheet.steps.node, factors, is_weighted=quantity.adds_up != "rows")
                self._tab.put(row, column, Live(added, cell.value), self._style(cell) | look)
            else:
                self._put(row, column, cell, look)

    def _factors(self, quantity: Quantity[Subset], subset: Subset, column: int, data: DataTab) -> list[str]:
        """What each of a subset's rows adds to a quantity, if not 1."""
        if quantity.adds_up == "y":
            return [data.targets]
        if quantity.adds_up == "squares":
            deviations, target = (
                f"({data.targets}-{address(*self._homes[subset[MEAN]])})",
                self._sheet.run.tree.target,
            )
            assert isinstance(target, Numbers)
            return [f"{deviations}^2" if target.unit == 1 else f"({deviations}/{number_text(target.unit)})^2"]
        name = address(_HEADER_ROW, column, fixed=True)
        return [] if quantity.label is None else [data.class_test(quantity.label, name)]

    def _style(self, figure: Figure) -> Style:
        return (
            self._count_style
            if figure.is_count
            else measure_style(figure.value)
            if figure.is_measure
            else FIGURE
        )

    def _put(self, row: int, column: int, cell: Cell | None, look: Style) -> None:
        if cell is None:
            self._tab.put(row, column, None, CELL | look)
        elif isinstance(cell, Check):
            check = Live(excel_formula(cell, self._homes, row), "✓" if cell.holds else "✗")
            self._tab.put(row, column, check, CHECK | look)
        else:
            style = self._style(cell) | look
            content: Live | float = cell.value
            if self._homes[cell] != (row, column):
                content = Live(excel_formula(cell, self._homes, row), cell.value)
            elif cell.formula:
                # A formula is easiest to follow when it uses the cells beside it.
                nearest = ChainMap(self._in_row[row], self._homes) if row in self._in_row else self._homes
                content = Live(excel_formula(cell.formula, nearest, row), cell.value)
            self._tab.put(row, column, content, style if isinstance(content, Live) else style | TYPED)

    def _write_scores(self) -> int:
        """Returns the first free row."""
        tab, top, procedure = self._tab, self._scores_row, self._sheet.procedure
        first = next(section for section in procedure.sections if section.per_attribute and section.number)
        best = len(self._per_attribute) + 1
        title = _("{step}:  {rule}", step=first.heading, rule=first.rule)
        tab.merge(range(top, top + 1), range(best + 1), title, BANNER)
        tab.link(_BANNER_ROW, 0, _("To step 5 ↓").say(self._lang), tab.name, address(top, 0))
        for column, name in enumerate(
            [_("Attribute"), *(each.heading for each in self._per_attribute), _("Best")]
        ):
            tab.put(top + 1, column, name, HEADER)
        for row in (top, top + 1):
            tab.set_height(row, 33)

        rows = dict(enumerate(self._worked, top + 2))
        deciding = self._per_attribute.index(procedure.deciding) + 1
        rivals = [address(row, deciding, fixed=True) for row, each in rows.items() if each.candidate.eligible]
        contest = f"{rivals[0]}:{rivals[-1]}" if len(rivals) == len(rows) else ",".join(rivals)
        scores = [each[procedure.deciding].value for each in self._worked if each.candidate.eligible]
        pick, winning = (
            ("MIN", min(scores, default=0)) if procedure.lowest_wins else ("MAX", max(scores, default=0))
        )
        tie = 1e-12 * (self._sheet.steps.variance or 1)
        for row, working in rows.items():
            tab.put(row, 0, working.candidate.attribute.name, CENTRED | BOLD)
            for column, quantity in enumerate(self._per_attribute, 1):
                self._put(row, column, working.get(quantity), {})
            if why := why_barred(working.candidate):
                tab.put(row, best, "–", CENTRED)
                tab.put(row, best + 1, why, NOTE | {"indent": 1})
            else:
                test = f'IF(ABS({address(row, deciding)}-{pick}({contest}))<{tie:.0E},"★","")'
                star = "★" if abs(working[procedure.deciding].value - winning) < tie else ""
                tab.put(row, best, Live(test, star), CENTRED)
        end = top + 2 + len(rows)
        tab.highlight(range(top + 2, end), range(best + 1), f'${address(top + 2, best)}="★"', is_good=True)
        return end

    def _write_tried(self, top: int) -> list[int]:
        """Each attribute's thresholds or sets in its own columns, as many side by side as the tab is wide.

        Returns the rows where those bands of tables start, and then their end.
        """
        tab, left, bottom, starts = self._tab, 0, top, {top}
        for candidate in (working.candidate for working in self._worked):
            if not (tried := self._sheet.tried(candidate)):
                continue
            attribute = candidate.attribute
            if left + len(tried.headings) > self._width:
                top, left = bottom + 1, 0
                starts.add(top)
            tab.merge(range(top, top + 1), range(left, left + len(tried.headings)), tried.title, BANNER)
            for column, heading in enumerate(tried.headings, left):
                tab.put(top + 1, column, heading, HEADER)
            styles = CELL | {"num_format": number_format(attribute, None)}, self._count_style, FIGURE
            for place, cells in enumerate(tried.cells):
                look = TYPED | (WINNER if place == tried.taken else {})
                for column, cell in enumerate(cells):
                    if isinstance(cell, Words) or (not column and is_before_excels_dates(attribute, cell)):
                        text = tried.rows[place][column]
                        tab.put(top + 2 + place, left + column, text, CELL | look | {"text_wrap": True})
                        tab.expect_wrapping(top + 2 + place, say(text, self._lang), _FIGURE_WIDTH)
                    else:
                        figure = cell if column else serial(attribute, cell)
                        is_measure = column > 1 and not self._tree.target.has_classes
                        style = measure_style(cell) if is_measure else styles[column]
                        tab.put(top + 2 + place, left + column, figure, style | look)
            left, bottom = left + len(tried.headings) + 1, max(bottom, top + 2 + len(tried.rows))
        return sorted({*starts, bottom})

    def _notes(self) -> Iterator[Message]:
        node, candidates = self._sheet.steps.node, [working.candidate for working in self._worked]
        yield from self._sheet.caveats(self._worked)
        command = f'gaintree sql run.duckdb "select * from {self._sheet.values_table} where node = {node}"'
        if more := len(self._sheet.ranked) - len(candidates):
            yield _("{n:,} weaker attributes are left out: {command}", n=more, command=command)
        if any(len(candidate.known) > _MOST_VALUES for candidate in candidates):
            yield _("The smallest values share one row. Every value: {command}", command=command)

    def _set_widths(self) -> None:
        names = [working.candidate.attribute.name for working in self._worked]
        for column, texts in ((_NAME_COLUMN, names), (_VALUE_COLUMN, self._values)):
            widest = max([_FIGURE_WIDTH, *(cell_len(text) + 3 for text in texts)])
            self._tab.set_width(column, min(widest, _WIDEST))
        for column in range(_FIRST_FIGURE_COLUMN, self._width):
            self._tab.set_width(column, _FIGURE_WIDTH)
        if self._scores_row > 41:
            self._tab.page.freeze_panes(_NODE_ROW, 0)


def _subsets(working: Working) -> list[Subset]:
    """The subsets from top to bottom. Spread rows come after the total, which excludes them."""
    return [*working.known, working.total, *working.spread]
