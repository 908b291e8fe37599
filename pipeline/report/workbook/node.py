"""A node's sheet: steps 1 to 4, the gains that they lead to, and what the run made of them."""

from typing import NamedTuple

from rich.cells import cell_len

from ...conditions import path_words
from ...store.run_file import RunFile
from ...text import Language, Phrase
from .. import formulas
from ..overview import is_small
from ..steps import Candidate, NodeSteps
from ..verdict import verdict
from .branches import MOST_VALUES
from .cells import BANNER, BOLD, CENTRED, FIGURE, HEADER, NOTE, TITLE, TYPED, Formula, Sheet, address
from .counts import CountTables, Totals
from .data import DataSheet

_MOST_ATTRIBUTES_OF_A_SMALL_TABLE, _MOST_ATTRIBUTES = 100, 30
_MOST_CELLS = 20_000
_CELLS_BESIDE_THE_CLASSES = 10
_TABLES_TOP = 3
_FIGURE_WIDTH, _WIDEST = 13.5, 34


class _Column(NamedTuple):
    """A cell of step 5. In `formula`, `{key}` stands for the cell of that key in the same row."""

    key: str
    header: str
    formula: str | None
    value: float


def cell_count(run: RunFile, candidate: Candidate) -> int:
    rows = min(candidate.attribute.last_code, MOST_VALUES) + 3
    return rows * (len(run.tree.labels) + _CELLS_BESIDE_THE_CLASSES)


def worked_candidates(run: RunFile, steps: NodeSteps) -> list[Candidate]:
    """As many of the best as a sheet has room for: in column order for a small table, else best first."""
    worked: list[Candidate] = []
    room, most = _MOST_CELLS, _MOST_ATTRIBUTES_OF_A_SMALL_TABLE if is_small(run) else _MOST_ATTRIBUTES
    for candidate in steps.ranked(run.settings["criterion"])[:most]:
        room -= cell_count(run, candidate)
        if room < 0 and worked:
            break
        worked.append(candidate)
    return sorted(worked, key=steps.candidates.index) if is_small(run) else worked


class NodeSheet:
    def __init__(
        self, sheet: Sheet, run: RunFile, steps: NodeSteps, data: DataSheet | None, lang: Language
    ) -> None:
        self._sheet, self._run, self._steps, self._lang = sheet, run, steps, lang
        self._worked = worked_candidates(run, steps)
        path = path_words(run.tree, steps.node, lang)
        sheet.put(0, 0, self._say(f"{sheet.name}: {path}", f"{sheet.name}：{path}"), TITLE)
        hint = self._say(
            "Read each row from left to right, then step 5 below. Click a figure to see its formula.",
            "每一行从左往右算；下方的第 5 步比较各属性。点击任一数字可查看它的公式。",
        )
        sheet.put(1, 0, hint, NOTE)
        self.tables = tables = CountTables(sheet, run, steps, data, lang, _TABLES_TOP)
        totals = [tables.add(candidate) for candidate in self._worked]
        rows = range(_TABLES_TOP, tables.next_row)
        sheet.highlight(rows, range(2, tables.width), f'{address(rows[0], 2)}="✗"', is_good=False)
        row = self._write_gains(tables.next_row + 1, totals) if totals else tables.next_row
        self._write_verdict(row + 1)
        self._set_widths()

    def _say(self, en: str, zh: str) -> str:
        return Phrase(en, zh).say(self._lang)

    def _columns(self, candidate: Candidate, totals: Totals) -> list[_Column]:
        """The last is the figure that decides."""
        say, tables, criterion = self._say, self.tables, self._run.settings["criterion"]
        after = _Column(
            "after",
            say("Σ weight × entropy", "Σ 权重 × 信息熵"),
            totals.conditional_entropy,
            candidate.conditional_entropy,
        )
        gain_name = say("Gain", "信息增益")
        if tables.spreads:
            columns = [
                _Column(
                    "share", "ρ = |D̃| / |D|", f"{totals.known_rows}/{tables.node_rows}", candidate.known_share
                ),
                _Column("before", "Ent(D̃)", totals.entropy, candidate.known_entropy),
                after,
                _Column("gain", gain_name, "{share}*({before}-{after})", candidate.gain),
            ]
        else:
            before = _Column("before", "Ent(D)", tables.node_entropy, self._steps.entropy)
            columns = [before, after, _Column("gain", gain_name, "{before}-{after}", candidate.gain)]
        gain, cost = "{gain}", candidate.threshold_cost or 0
        if criterion != "gini" and any(each.threshold_cost is not None for each in self._worked):
            gain = "{net}"
            columns += [
                _Column("cost", say("C4.5's cost of a threshold", "C4.5 的划分点代价"), None, cost),
                _Column(
                    "net", say("Gain less cost", "扣除代价后的增益"), "{gain}-{cost}", candidate.gain - cost
                ),
            ]
        if criterion == "gain-ratio":
            columns += [
                _Column("iv", say("Split information", "固有值 IV"), totals.split_info, candidate.split_info),
                _Column(
                    "ratio",
                    say("Gain ratio", "增益率"),
                    f"IF({{iv}}>0,{gain}/{{iv}},0)",
                    candidate.gain_ratio,
                ),
            ]
        elif criterion == "gini":
            columns.append(_Column("gini", say("Gini index", "基尼指数"), totals.gini_index, candidate.gini))
            if tables.spreads:
                columns.append(
                    _Column(
                        "fall",
                        say("Fall in Gini", "基尼指数降幅"),
                        f"{{share}}*({totals.gini}-{{gini}})",
                        candidate.gini_fall,
                    )
                )
        return columns

    def _write_gains(self, top: int, totals: list[Totals]) -> int:
        sheet, method = self._sheet, self._run.settings["method"]
        table = [self._columns(*pair) for pair in zip(self._worked, totals, strict=True)]
        score, best = len(table[0]), len(table[0]) + 1
        title, formula = (
            formulas.STEP_TITLES[-1],
            formulas.SPREAD_GAIN if self.tables.spreads else formulas.GAIN,
        )
        words = self._say(f"Step 5. {title.en}:  {formula}", f"第 5 步：{title.zh}  {formula}")
        sheet.merge(range(top, top + 1), range(best + 1), words, BANNER)
        sheet.link(_TABLES_TOP, 0, self._say("To step 5 ↓", "到第 5 步 ↓"), sheet.name, address(top, 0))
        names = [
            self._say("Attribute", "属性"),
            *(column.header for column in table[0]),
            self._say("Best", "最优"),
        ]
        for place, name in enumerate(names):
            sheet.put(top + 1, place, name, HEADER)
        for row in (top, top + 1):
            sheet.page.set_row(row, 33)

        rows = range(top + 2, top + 2 + len(table))
        rivals = [
            address(row, score, fixed=True)
            for row, each in zip(rows, self._worked, strict=True)
            if each.eligible
        ]
        contest = f"{rivals[0]}:{rivals[-1]}" if len(rivals) == len(rows) else ",".join(rivals)
        pick = "MIN" if table[0][-1].key == "gini" else "MAX"
        scores = [
            columns[-1].value for columns, each in zip(table, self._worked, strict=True) if each.eligible
        ]
        winning = (min if pick == "MIN" else max)(scores, default=0)
        for row, candidate, columns in zip(rows, self._worked, table, strict=True):
            sheet.put(row, 0, candidate.attribute.name, CENTRED | BOLD)
            cells = {column.key: address(row, place) for place, column in enumerate(columns, 1)}
            for place, (_, _, text, value) in enumerate(columns, 1):
                content = value if text is None else Formula(text.format(**cells), value)
                sheet.put(row, place, content, FIGURE | TYPED if text is None else FIGURE)
            if candidate.eligible:
                star = f'IF(ABS({address(row, score)}-{pick}({contest}))<1E-12,"★","")'
                sheet.put(
                    row, best, Formula(star, "★" if abs(columns[-1].value - winning) < 1e-12 else ""), CENTRED
                )
            else:
                sheet.put(row, best, "–", CENTRED)
                sheet.put(
                    row,
                    best + 1,
                    formulas.ineligible_reason(candidate, method, self._lang),
                    NOTE | {"indent": 1},
                )
        sheet.highlight(rows, range(best + 1), f'${address(rows[0], best)}="★"', is_good=True)
        return rows.stop

    def _write_verdict(self, top: int) -> None:
        steps, lang = self._steps, self._lang
        self._sheet.put(top, 0, self._say("What the run decided", "本次运行的结论"), BOLD)
        sentences = verdict(self._run, steps, lang)
        if any(candidate.thresholds for candidate in self._worked):
            command = f"gaintree explain run.duckdb {steps.node}"
            sentences.append(
                self._say(
                    f"Every candidate threshold, with its gain: {command}", f"各候选划分点及其增益：{command}"
                )
            )
        if unsure := [each.attribute.name for each in self._worked if not each.threshold_is_best]:
            names = formulas.listing(unsure, lang, len(unsure))
            sentences.append(self._say(f"{names}: ", f"{names}：") + formulas.NOT_BEST_THRESHOLD.say(lang))
        command = f'gaintree sql run.duckdb "select * from label_counts where node = {steps.node}"'
        if more := len(steps.candidates) - len(self._worked):
            sentences.append(
                self._say(
                    f"{more:,} weaker attributes are left out: {command}",
                    f"另有 {more:,} 个较弱的属性未列出：{command}",
                )
            )
        if any(len(candidate.known) > MOST_VALUES for candidate in self._worked):
            sentences.append(
                self._say(
                    f"The smallest values share one row. Every value: {command}",
                    f"样本最少的取值合为一行。全部取值：{command}",
                )
            )
        for row, sentence in enumerate(sentences, top + 1):
            self._sheet.paragraph(row, self.tables.width, sentence, round(self.tables.width * _FIGURE_WIDTH))

    def _set_widths(self) -> None:
        names = [each.attribute.name for each in self._worked]
        values = [branch.words(self._lang) for each in self._worked for branch in each.branches]
        page = self._sheet.page
        for column, texts in enumerate((names, values)):
            page.set_column(
                column, column, min(max([_FIGURE_WIDTH, *(cell_len(text) + 3 for text in texts)]), _WIDEST)
            )
        page.set_column(2, self.tables.width + 4, _FIGURE_WIDTH)
        if self.tables.next_row > 40:
            page.repeat_rows(_TABLES_TOP, _TABLES_TOP + 1)
            page.freeze_panes(_TABLES_TOP + 2, 0)
