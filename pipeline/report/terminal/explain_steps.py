"""The numbered steps of `gaintree explain`, as tables with the numbers put into the formulas."""

import math
from collections.abc import Callable, Sequence

from ...store.run_file import RunFile
from ...text import Language, Phrase, count
from .. import formulas
from ..formulas import STEP_TITLES, figure
from ..overview import is_small
from ..steps import Branch, Candidate, NodeSteps
from .lines import BOLD, DIM, GOOD, PLAIN, Cell, Line, Span, command, heading, line, note, table

_ATTRIBUTE, _VALUE, _CHECK = Phrase("attribute", "属性"), Phrase("value", "取值"), Phrase("check", "验算")
_MOST_WORKED_OF_A_SMALL_TABLE, _MOST_WORKED = 12, 3
_MOST_COMPARED = 40
_MOST_VALUES = 16
_MOST_CLASSES = 8
_MOST_THRESHOLDS = 100
_MOST_TERMS_ON_A_LINE = 4
_THRESHOLDS_IN_A_BLOCK, _MOST_BLOCKS = 8, 3


class Calculation:
    """Steps 1 to 4 work through the best candidates; the last steps compare more of them."""

    def __init__(self, run: RunFile, steps: NodeSteps, lang: Language) -> None:
        self._run, self._steps, self._lang = run, steps, lang
        self._criterion, self._method = run.settings["criterion"], run.settings["method"]
        ranked = steps.ranked(self._criterion)
        self._worked = self._in_order(
            ranked[: _MOST_WORKED_OF_A_SMALL_TABLE if is_small(run) else _MOST_WORKED]
        )
        self._compared = self._in_order(ranked[:_MOST_COMPARED])
        self._has_spread = any(candidate.spread for candidate in self._compared)

    def _in_order(self, best: list[Candidate]) -> list[Candidate]:
        """A hand calculation takes the columns in order; a large table's reader wants the best first."""
        return sorted(best, key=self._steps.candidates.index) if is_small(self._run) else best

    def lines(self) -> list[Line]:
        if not self._steps.candidates:
            return []
        lines = [each for candidate in self._worked for each in self._thresholds(candidate)]
        lines += [
            *self._counts(),
            *self._label_counts(),
            *self._entropies(),
            *self._weights(),
            *self._gains(),
        ]
        if self._criterion == "gain-ratio":
            lines += self._gain_ratios()
        elif self._criterion == "gini":
            lines += self._gini_indexes()
        return lines

    def _say(self, en: str, zh: str) -> str:
        return Phrase(en, zh).say(self._lang)

    def _step(self, number: int, formula: str, title: Phrase | None = None) -> list[Line]:
        words = title or STEP_TITLES[number - 1]
        return heading(self._say(f"Step {number}. {words.en}", f"第 {number} 步：{words.zh}"), formula)

    def _everything(self, words: str, view: str) -> Line:
        query = f'"select * from {view} where node = {self._steps.node}"'
        return note(words + command("sql", self._run, query))

    def _thresholds(self, candidate: Candidate) -> list[Line]:
        listed, name = candidate.thresholds[:_MOST_THRESHOLDS], candidate.attribute.name
        if not listed:
            return []
        score = (
            self._say("fall in Gini", "基尼指数降幅")
            if self._criterion == "gini"
            else self._say("gain", "信息增益")
        )
        header = [self._say("threshold", "划分点"), self._say("rows <=", "左侧样本"), score, ""]
        cells: list[list[Cell]] = []
        for each in listed:
            # C4.5 moves the threshold that it takes, so that one is known by its rows.
            is_taken = math.isclose(each.n_left, candidate.branches[0].n)
            texts = each.text, count(each.n_left), figure(each.gain), "←  " if is_taken else "   "
            cells.append([Span(text, GOOD if is_taken else PLAIN) for text in texts])
        blocks = min(math.ceil(len(cells) / _THRESHOLDS_IN_A_BLOCK), _MOST_BLOCKS)
        height = math.ceil(len(cells) / blocks)
        cells += [[""] * len(header)] * (blocks * height - len(cells))
        rows = [[cell for block in cells[row::height] for cell in block] for row in range(height)]
        lines = heading(
            self._say(f"Candidate thresholds of {name}", f"{name} 的候选划分点"),
            self._say("midpoints of neighbouring values", "相邻取值的中点"),
        )
        lines += table(rows, ">>><" * blocks, header * blocks)
        if self._method == "c45":
            lines.append(
                note(
                    self._say(
                        "C4.5 takes the best with enough rows on each side, and lowers it to a value in "
                        f"the data: {candidate.threshold_text}.",
                        "C4.5 在两侧样本都足够多的划分点中取最优者，"
                        f"再下调到数据中出现过的值：{candidate.threshold_text}。",
                    )
                )
            )
        if len(listed) < len(candidate.thresholds):
            lines.append(self._everything(self._say("… and more: ", "… 其余划分点："), "thresholds"))
        return lines

    def _by_value(
        self,
        cells: Callable[[Candidate, Branch], list[Cell]],
        align: str,
        header: Sequence[str] = (),
        *,
        with_spread: bool = False,
        last: Callable[[Candidate], Cell] | None = None,
    ) -> list[Line]:
        """A row for each of the larger values of each candidate. `last` ends a candidate's last row."""
        rows: list[list[Cell]] = []
        for candidate in self._worked:
            branches = candidate.branches if with_spread else candidate.known
            largest = {each.code for each in sorted(branches, key=lambda each: -each.n)[:_MOST_VALUES]}
            own: list[list[Cell]] = [
                ["", branch.words(self._lang), *cells(candidate, branch)]
                for branch in branches
                if branch.code in largest
            ]
            if more := len(branches) - len(largest):
                own.append(
                    ["", Span(self._say(f"… {more:,} more", f"… 另有 {more:,} 个"), DIM), *[""] * len(align)]
                )
            if own:
                own[0][0] = Span(candidate.attribute.name, BOLD)
            for row in own:
                rows.append([*row, last(candidate) if last and row is own[-1] else ""])
        names = [_ATTRIBUTE.say(self._lang), _VALUE.say(self._lang), *header] if header else []
        return table(rows, f"<<{align}<", [*names, ""] if header and not last else names)

    def _counts(self) -> list[Line]:
        def check(candidate: Candidate) -> Cell:
            return Span(formulas.sum_check([branch.n for branch in candidate.branches], self._steps.n), DIM)

        header = [self._say("rows", "样本数"), _CHECK.say(self._lang)]
        lines = self._step(1, "|Dᵛ|")
        lines += self._by_value(
            lambda _, branch: [count(branch.n)], ">", header, with_spread=True, last=check
        )
        worked, candidates = len(self._worked), len(self._steps.candidates)
        if worked < candidates:
            words = self._say(
                f"Steps 1 to 4 show the best {worked} of {candidates:,} attributes. All: ",
                f"第 1 至 4 步只列出 {candidates:,} 个属性中最优的 {worked} 个。全部：",
            )
            lines.append(self._everything(words, "label_counts"))
        elif any(len(candidate.branches) > _MOST_VALUES for candidate in self._worked):
            lines.append(self._everything(self._say("Every value: ", "全部取值："), "label_counts"))
        return lines

    def _label_counts(self) -> list[Line]:
        counts, labels = self._steps.counts, self._run.tree.labels
        present = sorted((label for label, n in enumerate(counts) if n), key=lambda label: -counts[label])
        shown, others = sorted(present[:_MOST_CLASSES]), present[_MOST_CLASSES:]
        header = [labels[label] for label in shown]
        if others:
            header.append(self._say(f"{len(others)} more", f"其余 {len(others)} 类"))

        def cells(_: Candidate, branch: Branch) -> list[Cell]:
            parts = [branch.counts[label] for label in shown]
            if others:
                parts.append(sum(branch.counts[label] for label in others))
            return [*map(count, parts), Span(formulas.sum_check(parts, branch.n), DIM)]

        align = ">" * len(header) + "<"
        return self._step(2, "") + self._by_value(
            cells, align, [*header, _CHECK.say(self._lang)], with_spread=True
        )

    def _entropies(self) -> list[Line]:
        return self._step(3, "Ent(Dᵛ) = −Σ pₖ log₂ pₖ") + self._by_value(
            lambda _, branch: _worked(formulas.entropy_formula(branch.counts, branch.entropy or 0)), "<<"
        )

    def _weights(self) -> list[Line]:
        rows = {each.attribute.name: formulas.known_rows(each) for each in self._worked}
        lines = self._step(4, "|Dᵛ| / |D̃|" if self._has_spread else "|Dᵛ| / |D|")
        lines += self._by_value(
            lambda candidate, branch: _worked(
                formulas.weight_formula(branch, rows[candidate.attribute.name])
            ),
            "><",
        )
        if self._has_spread:
            lines += heading(self._say("The rows that have a value, D̃", "无缺失值的样本 D̃"), "ρ = |D̃| / |D|")
            known: list[list[Cell]] = [
                [
                    Span(each.attribute.name, BOLD),
                    f"ρ = {formulas.known_share_formula(each, self._steps)}",
                    f"Ent(D̃) = {formulas.entropy_formula(formulas.known_counts(each), each.known_entropy)}",
                ]
                for each in self._worked
                if each.known
            ]
            lines += table(known, "<<<")
        return lines

    def _compare(self, formula: Callable[[Candidate], str], *, decides: bool) -> list[Line]:
        rows: list[list[Cell]] = []
        for candidate in self._compared:
            style = GOOD if decides and candidate.chosen else BOLD
            remark = formulas.candidate_remark(candidate, self._method, self._lang) if decides else ""
            terms, result = _worked(formula(candidate), style)
            rows.append(
                [Span(candidate.title, style), terms, result, Span(remark, GOOD if candidate.chosen else DIM)]
            )
        return table(rows, "<<<<")

    def _gains(self) -> list[Line]:
        def formula(candidate: Candidate) -> str:
            is_short = is_small(self._run) and len(candidate.known) <= _MOST_TERMS_ON_A_LINE
            return formulas.gain_formula(candidate, with_terms=is_short)

        lines = self._step(5, formulas.SPREAD_GAIN if self._has_spread else formulas.GAIN)
        lines += self._compare(formula, decides=self._criterion == "gain")
        if more := len(self._steps.candidates) - len(self._compared):
            lines.append(
                self._everything(self._say(f"… and {more:,} more: ", f"… 另有 {more:,} 个属性："), "gains")
            )
        if unsure := [each.attribute.name for each in self._compared if not each.threshold_is_best]:
            names = formulas.listing(unsure, self._lang, _MOST_COMPARED)
            lines.append(
                note(self._say(f"{names}: ", f"{names}：") + formulas.NOT_BEST_THRESHOLD.say(self._lang))
            )
        if charged := [each for each in self._compared if each.threshold_cost is not None]:
            lines += heading(
                self._say("What C4.5 takes off the gain for a threshold", "C4.5 从增益中扣除的划分点代价"),
                self._say("log₂(thresholds allowed) / |D|", "log₂(可用划分点个数) / |D|"),
            )
            lines += table(
                [(Span(each.title, BOLD), figure(each.threshold_cost or 0)) for each in charged], "<>"
            )
        return lines

    def _gain_ratios(self) -> list[Line]:
        return [
            *self._step(6, formulas.SPLIT_INFO, Phrase("Split information", "固有值")),
            *self._compare(formulas.split_info_formula, decides=False),
            *self._step(7, formulas.GAIN_RATIO, Phrase("Gain ratio", "增益率")),
            *self._compare(formulas.gain_ratio_formula, decides=True),
        ]

    def _gini_indexes(self) -> list[Line]:
        lines = [
            *self._step(6, formulas.GINI, Phrase("Gini value of each value", "各取值的基尼值")),
            *self._by_value(
                lambda _, branch: _worked(formulas.gini_formula(branch.counts, branch.gini or 0)), "<<"
            ),
            *self._step(7, formulas.GINI_INDEX, Phrase("Gini index", "基尼指数")),
            *self._compare(formulas.gini_index_formula, decides=not self._has_spread),
        ]
        if self._has_spread:
            lines += self._step(8, formulas.GINI_FALL, Phrase("Fall in the Gini index", "基尼指数降幅"))
            lines += self._compare(formulas.gini_fall_formula, decides=True)
        return lines


def _worked(formula: str, style: str = PLAIN) -> list[Cell]:
    """A formula's terms and its result, as two cells, so that the results line up."""
    terms, sign, result = formula.rsplit(" ", 2)
    return [terms, line(f"{sign} ", Span(result, style))]
