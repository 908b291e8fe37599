"""A formula as plain text, with its numbers put in. The text is not escaped."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ...base.text import count, measured
from ..wording import rounded
from .formula import Check, Figure, Formula, Operation, Sigma

_MOST_TERMS = 8
_FUNCTIONS = {"square": "({})²", "root": "√({})"}
_Term = TypeVar("_Term")


def value_text(figure: Figure) -> str:
    return (count if figure.is_count else measured if figure.is_measure else rounded)(figure.value)


def equation(figure: Figure) -> tuple[str, str, str]:
    """The terms, the sign and the result: `6/17`, `=`, `0.3529`. A given figure has only a result."""
    match figure.formula:
        case None:
            return "", "", value_text(figure)
        # A division by 0 is 0 only by convention.
        case Operation("over", (_, Figure(value=0))):
            sign = "→"
        case _:
            sign = "="
    return _text(figure.formula), sign, value_text(figure)


def cell_text(cell: Figure | Check) -> str:
    """`6/17 = 0.3529`, or `6 + 6 + 5 = 17 ✓`."""
    if isinstance(cell, Figure):
        return " ".join(equation(cell)).strip()
    mark = "✓" if cell.holds else f"≠ {value_text(cell.whole)} ✗"
    # Fractions of rows are printed rounded, and may then miss their sum in the last place.
    is_exact = count(sum(float(count(part.value).replace(",", "")) for part in cell.parts)) == count(
        cell.total
    )
    return f"{_added(cell.parts, value_text)} {'=' if is_exact else '≈'} {count(cell.total)} {mark}"


def _added(terms: Sequence[_Term], write: Callable[[_Term], str]) -> str:
    if len(terms) <= _MOST_TERMS:
        return " + ".join(map(write, terms)) or "0"
    return " + ".join([*map(write, terms[: _MOST_TERMS - 2]), "…", write(terms[-1])])


def _as_shown(formula: Formula) -> Formula:
    """Replaces each written-out figure with its formula, and each Σ with its terms."""
    match formula:
        case Figure(formula=Formula() as own, is_written_out=True):
            return _as_shown(own)
        case Sigma(counts, term):
            return Operation("sum", [term(each) for each in counts if each.value])
    return formula


def _text(formula: Formula) -> str:
    match _as_shown(formula):
        case Figure() as figure:
            return value_text(figure)
        case Operation("sum", terms):
            match terms and _as_shown(terms[0]):
                case Operation("information"):
                    return f"−({_added(terms, lambda term: _text(term).removeprefix('−'))})"
            return _added(terms, _text).replace("+ -", "− ")
        case Operation("less", (left, right)):
            return f"{_text(left)} − {_after_a_sign(right)}"
        case Operation("times", (left, right)):
            return f"{_factor(left)} × {_after_a_sign(right)}"
        case Operation("over", (left, right)):
            sign = "/" if isinstance(right, Figure) and right.is_count else " / "
            return f"{_factor(left)}{sign}{_factor(right)}"
        case Operation("square" | "root" as name, (base,)):
            return _FUNCTIONS[name].format(_text(base))
        case Operation("largest", counts):
            return f"max({_added(counts, _text).replace(' + ', ', ')})"
        case Operation("information", (part, whole)):
            share = _text(part / whole)
            return f"−{share} × log₂({share})"
    raise AssertionError(formula)


def _after_a_sign(formula: Formula) -> str:
    text = _factor(formula)
    return f"({text})" if text.startswith("-") else text


def _factor(formula: Formula) -> str:
    shown = _as_shown(formula)
    match shown:
        case Operation("sum" | "less", (_, _, *_)):
            return f"({_text(shown)})"
    return _text(shown)
