"""A formula as Excel writes it, over the cells in which its figures stand."""

from collections.abc import Mapping, Sequence

from ...base.text import number_text
from ..worksheet.formula import Check, Figure, Formula, Operation, Sigma
from .cells import address

# A formula may be only 8,192 characters long, so a Σ of many terms works on a range.
_MOST_TERMS_WRITTEN_OUT = 4
_FUNCTIONS = {"square": "POWER({},2)", "root": "SQRT({})"}


def excel_formula(formula: Formula | Check, homes: Mapping[Figure, tuple[int, int]], row: int) -> str:
    """The formula for a cell in `row`. `homes` has each figure's row and column. Dividing by 0 gives 0."""
    writer = _Writer(homes, row)
    if isinstance(formula, Check):
        whole = writer.text(formula.whole)
        return f'IF(ABS({writer.added(formula.parts)}-{whole})<={whole}*1E-9,"✓","✗")'
    text = writer.text(formula)
    for divisor in writer.divisors:
        text = f"IF({divisor}=0,0,{text})"
    return text


class _Writer:
    def __init__(self, homes: Mapping[Figure, tuple[int, int]], row: int) -> None:
        self._homes, self._row = homes, row
        self._ranges: dict[Figure, str] = {}  # for a figure that stands for all the counts of a Σ
        self.divisors: dict[str, None] = {}

    def text(self, formula: Formula) -> str:
        match formula:
            case Figure():
                return self._figure(formula)
            case Sigma(counts, term) if len(counts) <= _MOST_TERMS_WRITTEN_OUT:
                return "+".join(self.text(term(each)) for each in counts)
            case Sigma(counts, term):
                each = Figure(0)
                (self._ranges[each],) = self._runs(counts)
                return f"SUMPRODUCT({self.text(term(each))})"
            case Operation("sum" | "largest" as name, terms):
                return self.added(terms) if name == "sum" else self._largest(terms)
            case Operation("less", (left, right)):
                return f"{self.text(left)}-{self._factor(right)}"
            case Operation("times", (left, right)):
                return f"{self._factor(left)}*{self._factor(right)}"
            case Operation("over", (left, right)):
                self.divisors[self.text(right)] = None
                return f"{self._factor(left)}/{self._factor(right)}"
            case Operation("square" | "root" as name, (base,)):
                return _FUNCTIONS[name].format(self.text(base))
            case Operation("information", (part, whole)):
                return self._information(part, whole)
        raise AssertionError(formula)

    def _figure(self, figure: Figure) -> str:
        if figure in self._homes:
            row, column = self._homes[figure]
            return address(row, column, fixed=row != self._row)
        if figure.formula:
            return f"({self.text(figure.formula)})"
        return self._ranges.get(figure) or number_text(figure.value)

    def _factor(self, formula: Formula) -> str:
        return self.text(formula) if isinstance(formula, Figure) else f"({self.text(formula)})"

    def _information(self, part: Formula, whole: Formula) -> str:
        n = self.text(part)
        if part in self._ranges:
            # IF accepts a range only in an array formula, so a count of 0 takes the logarithm of 1 instead.
            share = self.text(part / whole)
            return f"-{share}*LOG({share}+({n}=0),2)"
        share = f"{n}/{self.text(whole)}"
        return f"IF({n}=0,0,-{share}*LOG({share},2))"

    def added(self, terms: Sequence[Formula]) -> str:
        cells = self._as_cells(terms)
        return f"SUM({','.join(cells)})" if cells else "+".join(map(self.text, terms)) or "0"

    def _largest(self, terms: Sequence[Formula]) -> str:
        return f"MAX({','.join(self._as_cells(terms) or map(self.text, terms))})"

    def _as_cells(self, terms: Sequence[Formula]) -> list[str]:
        """The terms as ranges, or none unless each has a cell of its own."""
        figures = [term for term in terms if isinstance(term, Figure) and term in self._homes]
        return self._runs(figures) if len(figures) == len(terms) else []

    def _runs(self, figures: Sequence[Figure]) -> list[str]:
        """The cells of figures that stand in one row or one column, with neighbours joined into ranges."""
        runs: list[list[tuple[int, int]]] = []
        for place in sorted(self._homes[figure] for figure in figures):
            if runs and sum(place) == sum(runs[-1][-1]) + 1:
                runs[-1].append(place)
            else:
                runs.append([place])
        return [f"{address(*run[0])}:{address(*run[-1])}" if run[1:] else address(*run[0]) for run in runs]
