"""Formulas as small trees over figures. None is evaluated: each figure carries its stored value."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Formula:
    def __sub__(self, other: "Formula") -> "Operation":
        return Operation("less", (self, other))

    def __mul__(self, other: "Formula") -> "Operation":
        return Operation("times", (self, other))

    def __truediv__(self, other: "Formula") -> "Operation":
        return Operation("over", (self, other))


@dataclass(eq=False)
class Figure(Formula):
    """A number of the calculation. Without a formula it is given, as a count of rows is."""

    value: float
    formula: Formula | None = None
    is_count: bool = False
    is_measure: bool = False  # in the units of a numeric target, or their square
    # Within another formula, text writes this figure's own formula: 6/17, and not 0.3529.
    is_written_out: bool = False


@dataclass(eq=False)
class Operation(Formula):
    name: Literal["sum", "less", "times", "over", "square", "root", "information", "largest"]
    operands: Sequence[Formula]


@dataclass(eq=False)
class Sigma(Formula):
    """The sum of one term for each count. A count of 0 adds nothing."""

    counts: Sequence[Figure]
    term: Callable[[Figure], Formula]


class Check(NamedTuple):
    """A self-check that counts add up."""

    parts: Sequence[Figure]
    whole: Figure

    @property
    def total(self) -> float:
        return sum(part.value for part in self.parts)

    @property
    def holds(self) -> bool:
        return math.isclose(self.total, self.whole.value, rel_tol=1e-9)


ONE = Figure(1, is_count=True)


def sum_of(terms: Iterable[Formula]) -> Operation:
    return Operation("sum", tuple(terms))


def square(base: Formula) -> Operation:
    return Operation("square", (base,))


def root(base: Formula) -> Operation:
    return Operation("root", (base,))


def largest_of(counts: Iterable[Figure]) -> Operation:
    return Operation("largest", tuple(counts))


def information(part: Figure, whole: Figure) -> Operation:
    """−p log₂ p, where p = part / whole. It is 0 where p is."""
    return Operation("information", (part, whole))
