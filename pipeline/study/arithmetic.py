"""A worksheet's formulas worked out afresh: from a student's own figures, or with a slip in them."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple, Self

from ..report.worksheet.formula import Figure, Formula, Operation, Sigma


class Arithmetic(NamedTuple):
    known: Mapping[Figure, float]  # taken as they are, and not worked out
    base: float = 2
    sign: int = -1  # the sign in front of p log p
    dropped: Collection[Figure] = ()  # the counts whose terms are left out of a Σ
    rounded: Collection[Figure] = ()
    places: int = 0  # to which the figures in `rounded` are rounded on the way
    rounds_terms: bool = False  # each term of a Σ is rounded too
    rounds_shares: bool = False  # and so are p and log p, inside a term
    cuts: bool = False  # further digits are cut off, not rounded

    def taking(self, figures: Mapping[Figure, float]) -> Self:
        return self._replace(known={**self.known, **figures})

    def result(self, figure: Figure) -> float:
        """What the figure's own formula gives. It is NaN where that is undefined."""
        try:
            return self._of(figure.formula) if figure.formula else figure.value
        except (ZeroDivisionError, ValueError, OverflowError):
            return math.nan

    def value(self, figure: Figure) -> float:
        value = self.known[figure] if figure in self.known else self.result(figure)
        return self._shortened(value, figure in self.rounded)

    def _shortened(self, value: float, applies: bool) -> float:
        """People round a half up, so that 1/8 is 0.13, where Python's `round` gives 0.12."""
        if not applies or not math.isfinite(value):
            return value
        scale = 10.0**self.places
        return math.copysign(math.floor(abs(value) * scale + (0 if self.cuts else 0.5) + 1e-9), value) / scale

    def _of(self, formula: Formula) -> float:
        match formula:
            case Figure():
                return self.value(formula)
            case Sigma(counts, term):
                terms = (self._of(term(each)) for each in counts if each not in self.dropped)
                return sum(self._shortened(each, self.rounds_terms) for each in terms)
            case Operation(name, operands):
                return self._operate(name, [self._of(each) for each in operands])
        raise AssertionError(formula)

    def _operate(self, name: str, operands: list[float]) -> float:
        match name, operands:
            case "sum", _:
                return sum(operands)
            case "less", (left, right):
                return left - right
            case "times", (left, right):
                # A value that has no rows adds nothing, though its entropy is undefined.
                return left and left * right
            case "over", (left, right):
                return left / right
            case "largest", _:
                return max(operands)
            case "square", (base,):
                return self._shortened(base, self.rounds_shares) ** 2
            case "information", (part, whole):
                share = self._shortened(part / whole, self.rounds_shares)
                logarithm = self._shortened(share and math.log(share, self.base), self.rounds_shares)
                return self.sign * share * logarithm
        raise AssertionError(name)


def inputs(formula: Formula | None, known: Collection[Figure] = ()) -> list[Figure]:
    """The figures that a formula rests on, down to those that are known."""
    match formula:
        case Figure():
            return [formula, *([] if formula in known else inputs(formula.formula, known))]
        case Sigma(counts, term):
            parts = [term(each) for each in counts]
        case Operation(_, operands):
            parts = list(operands)
        case _:
            parts = []
    return list(dict.fromkeys(figure for part in parts for figure in inputs(part, known)))
