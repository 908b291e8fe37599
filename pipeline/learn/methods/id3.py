"""ID3: split on the attribute with the highest gain, until a node is pure or nothing separates its rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...messages import Message, _
from ...model.arrays import Flags, Floats, Ints
from ...model.attribute import Attribute
from ...model.reasons import Barred, Growth
from ...model.settings import Settings
from ...model.split import NO_SPLIT
from ...model.target import Target
from ..candidates import Candidates, OpenNodes
from ..counts import Cells
from ..splits.divisions import NO_DIVISION, Divisions

_ROUNDING = 1e-12


class Choice(NamedTuple):
    # For each node.
    winner: Ints  # an attribute, or NO_SPLIT
    growth: Ints  # a `Growth`
    # Nodes × attributes.
    score: Floats  # -inf where barred
    barred: Ints  # a `Barred`
    tied: Flags
    # What C4.5 charges for a threshold, and the average gain at each node.
    threshold_cost: Floats | None = None
    average_gain: Floats | None = None


class Id3:
    """One is made for each set of trees that grow side by side."""

    always_prunes_by: tuple[str, ...] = ()

    def __init__(self, attributes: Sequence[Attribute], target: Target, settings: Settings) -> None:
        self.attributes, self.target, self.settings = tuple(attributes), target, settings
        has_missing = np.array([attribute.has_missing for attribute in attributes], bool)
        self.has_missing_branch = has_missing & (not settings.spreads)
        self.has_fractions = settings.spreads and bool(has_missing.any())
        others = [attribute for attribute in range(len(attributes)) if attribute not in settings.preferred]
        self._tie_order = np.array([*settings.preferred, *others], int)

    @property
    def may_bin(self) -> bool:
        return self.settings.is_large

    @staticmethod
    def defaults(rows: int) -> dict[str, Any]:
        """The settings in which the method differs from those of `Settings`."""
        return {}

    def note_roots(self, cells: Cells, nodes: OpenNodes) -> None:
        """Is shown the counts of whole training sets."""

    def predict(self, sums: Floats, inherited: Ints | None) -> tuple[Ints, Ints]:
        return self.target.predict(sums, inherited)

    def stops(self, sums: Floats, depth: int, is_exhausted: Flags) -> dict[Growth, Flags]:
        """The nodes that are leaves without a search. The first reason that holds is given."""
        settings, rows = self.settings, self.target.rows(sums)
        return {
            Growth.NO_ROWS: rows == 0,
            Growth.PURE: self.target.is_pure(sums),
            Growth.EXHAUSTED: is_exhausted,
            Growth.MAX_DEPTH: np.full(len(rows), depth == settings.max_depth),
            Growth.MIN_SPLIT: rows < settings.min_split * (1 - _ROUNDING),
        }

    def thresholds(self, divisions: Divisions, nodes: OpenNodes) -> tuple[Ints, Floats, Floats]:
        """Each candidate's best division, its threshold, and how many it had to choose from."""
        best = divisions.best()
        threshold = np.full(len(best), np.nan)
        threshold[best != NO_DIVISION] = divisions.midpoints(best[best != NO_DIVISION])
        return best, threshold, self.threshold_count(divisions)

    def threshold_count(self, divisions: Divisions) -> Floats:
        """Where bins hide how many values there are, as many as there could be."""
        cells = divisions.cells
        if not self.may_bin:
            return np.bincount(cells.candidate, divisions.is_allowed, cells.candidates).astype(float)
        most = np.array([attribute.whole_values or np.inf for attribute in self.attributes])
        return np.asarray(np.minimum(self.target.rows(divisions.known), most[cells.attribute_of]) - 1)

    def bars(self, candidates: Candidates) -> dict[Barred, Flags]:
        """The candidates that can't be chosen. The first reason that holds is given."""
        return {Barred.INSEPARABLE: candidates.gains.branches < 2}

    def choose(self, candidates: Candidates) -> Choice:
        """The best score wins. A tie goes to --prefer, and then to the first column."""
        bars = self.bars(candidates)
        barred = np.select(list(bars.values()), list(bars), Barred.NONE)
        score = np.where(barred, -np.inf, candidates.gains.score(self.settings.criterion))
        least = score.max(axis=1) - self.target.tolerance(candidates.nodes.sums)
        tied = (score >= least[:, None]) & (barred == Barred.NONE)
        winner = self._tie_order[np.argmax(tied[:, self._tie_order], axis=1)]
        growth = np.select(
            [tied.any(axis=1), (barred == Barred.INSEPARABLE).all(axis=1)],
            [Growth.BEST_SPLIT, Growth.INSEPARABLE],
            Growth.ONLY_BY_CHANCE,
        )
        return self._unless_too_weak(Choice(winner, growth, score, barred, tied), candidates)

    def _unless_too_weak(self, choice: Choice, candidates: Candidates) -> Choice:
        gain = candidates.of(choice.winner, candidates.gains.gain)
        is_weak = gain < (self.settings.min_gain or 0) - self.target.tolerance(candidates.nodes.sums)
        growth = np.where(is_weak & (choice.growth == Growth.BEST_SPLIT), Growth.MIN_GAIN, choice.growth)
        return choice._replace(
            winner=np.where(growth == Growth.BEST_SPLIT, choice.winner, NO_SPLIT),
            growth=growth,
            tied=choice.tied & (choice.tied.sum(axis=1, keepdims=True) > 1),
        )

    def why_best(self) -> Message:
        """What a winner is best at."""
        if self.settings.criterion != "gini":
            return _("highest gain") if self.settings.criterion == "gain" else _("highest gain ratio")
        return _("greatest fall in the Gini index") if self.settings.spreads else _("lowest Gini index")
