"""The runs of a batch, worst first, and which of them stand out from the whole."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..names import fold
from .outcome import Figures, JobResult

# That luck makes any run stand out, where all have the same true rate.
_CHANCE = 0.05
_HALVINGS = 50

Side = Literal["above", "below"]


class Ranked(NamedTuple):
    outcome: JobResult
    figures: Figures
    overall: float | None  # the rate in all its family's rows; None for a run that is alone
    at_least: float  # the least true rate that its rows leave likely
    stands_out: Side | None


def families(done: Sequence[tuple[JobResult, Figures]]) -> list[list[Ranked]]:
    """The runs that share a target and a positive class. Runs that tie keep their order."""
    alike = defaultdict(list)
    for outcome, figures in done:
        alike[fold(figures.target), fold(figures.positive)].append((outcome, figures))
    return [sorted(_ranked(runs), key=lambda run: -run.at_least) for runs in alike.values()]


def _ranked(runs: Sequence[tuple[JobResult, Figures]]) -> list[Ranked]:
    overall = sum(each.rows * each.positive_rate for _, each in runs) / sum(each.rows for _, each in runs)
    # Each run has two sides on which luck could take it too far.
    chance = _CHANCE / (2 * len(runs))
    ranked = []
    for outcome, figures in runs:
        low = least_likely_rate(figures.positive_rate, figures.rows, chance)
        high = 1 - least_likely_rate(1 - figures.positive_rate, figures.rows, chance)
        side: Side | None = "above" if low > overall else "below" if high < overall else None
        ranked.append(Ranked(outcome, figures, overall if len(runs) > 1 else None, low, side))
    return ranked


def least_likely_rate(rate: float, rows: float, chance: float) -> float:
    """The true rate below which so many rows would reach `rate` with less than this chance.

    By Chernoff's bound, chance ≤ exp(−rows × KL(rate ‖ true)). It holds even for one row.
    """

    def divergence(true: float) -> float:
        return sum(p * math.log(p / q) for p, q in ((rate, true), (1 - rate, 1 - true)) if p > 0)

    low, high = 0.0, rate
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if rows * divergence(middle) > -math.log(chance) else (low, middle)
    return low
