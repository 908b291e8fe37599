"""ID3: split on the attribute with the highest gain, until a node is pure or nothing separates its rows."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.messages import Message, _
from ...model.arrays import Flags, Floats, Ints, Predictions
from ...model.attribute import Attribute
from ...model.reasons import Barred, Growth
from ...model.settings import TEXTBOOK_ROWS, Settings
from ...model.split import NO_SPLIT
from ...model.target import Predicted, Target, Working
from ..candidates import Candidates, OpenNodes
from ..counts import Cells
from ..splits.divisions import NO_DIVISION, Divisions
from ..splits.sides import bits_to_name_a_set

_ROUNDING = 1e-12


class ChosenSplits(NamedTuple):
    # For each node.
    winner: Ints  # an attribute, or NO_SPLIT
    growth: Ints  # a `Growth`
    # Nodes × attributes.
    score: Floats  # -inf where barred
    barred: Ints  # a `Barred`
    tied: Flags
    cost: Floats  # what the method took off the score
    # What C4.5 charges for a threshold, and the average gain at each node.
    threshold_cost: Floats | None = None
    average_gain: Floats | None = None
    # For each node that was set by hand: the attribute that would have won, and its fall in impurity.
    overruled: Mapping[int, tuple[int, float]] = {}


class Id3:
    """The base of all methods. One instance serves all the trees that grow side by side."""

    title = "ID3"
    always_prunes_by: tuple[str, ...] = ()
    needs_classes = False
    discounts_design_effects = False
    always_counts_the_root = False  # even where it is a leaf without a search
    uses_bins = False  # whether a large table's numbers are counted in fixed bins
    favours_positive = True  # whether --positive wins a tie between classes
    most_values_in_a_set: int | None = None  # if a split in two may set only a few values apart
    least_share_beside_a_threshold = 0.0  # of the table's rows, on each side

    def __init__(self, attributes: Sequence[Attribute], target: Target, settings: Settings) -> None:
        self.attributes, self.target, self.settings = tuple(attributes), target, settings
        self.has_missing = np.array([attribute.has_missing for attribute in attributes], bool)
        self.has_missing_branch = self.has_missing & (settings.missing == "branch")
        others = [attribute for attribute in range(len(attributes)) if attribute not in settings.preferred]
        self._tie_order = np.array([*settings.preferred, *others], int)

    @property
    def stops_early(self) -> bool:
        """Whether growth ends where splits have stopped paying."""
        return False

    @property
    def bits_to_save_for_each_row(self) -> float:
        """If growth stops early, a split pays only if it saves this many bits for each row of the table."""
        return 0.0

    @staticmethod
    def defaults(rows: int, target: Target) -> dict[str, Any]:
        """The settings in which the method differs from those of `Settings`."""
        return {}

    def has_fractions(self, depth: int) -> bool:
        """Whether counts may be fractions, and so have rounding errors."""
        return self.target.is_weighted or (
            depth > 0 and self.settings.spreads and bool(self.has_missing.any())
        )

    def is_listed(self, nodes: OpenNodes) -> Flags:
        """The nodes at which the run file lists all the splits that were tried."""
        is_small = self.target.rows(nodes.sums) <= TEXTBOOK_ROWS
        return np.asarray(
            is_small & (np.arange(len(is_small)) < len(nodes.shown)) & (not self.settings.is_large)
        )

    def note_roots(self, cells: Cells, nodes: OpenNodes) -> None:
        """A hook for a method that needs the counts at the roots, which cover whole training sets."""

    def predict(self, sums: Floats, inherited: Predictions | None) -> Predicted:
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
            Growth.MIN_LEAF: settings.is_too_small(rows / 2),
        }

    def thresholds(self, divisions: Divisions, nodes: OpenNodes) -> tuple[Ints, Floats, Floats]:
        """For each candidate: its best division, the threshold there, and how many thresholds it had."""
        best, cells = divisions.best, divisions.cells
        threshold = np.full(len(best), np.nan)
        threshold[best != NO_DIVISION] = divisions.midpoints(best[best != NO_DIVISION])
        return best, threshold, np.bincount(cells.candidate, divisions.is_allowed, len(best)).astype(float)

    def threshold_in_tree(self, attribute: Attribute, lower: float, middle: float, upper: float) -> float:
        """Where the tree puts a winning threshold, between two neighbouring values."""
        return middle

    def cost(self, bits: Floats, sums: Floats) -> Floats:
        """The penalty on a split's score for the bits that describe it. `bits` has a row for each node."""
        return np.zeros_like(bits)

    @property
    def gain_multiplier(self) -> Floats:
        """For each attribute, the share of a split's fall in impurity that counts towards its score."""
        return np.ones(len(self.attributes))

    def fall(self, candidates: Candidates) -> Floats:
        return candidates.gains.by(self.settings.criterion).fall

    def bars(self, candidates: Candidates) -> dict[Barred, Flags]:
        """The candidates that can't be chosen. The first reason that holds is given."""
        bars = {Barred.INSEPARABLE: candidates.gains.branches < 2}
        if self.settings.min_leaf:
            branches, weight = candidates.branches, candidates.gains.weight
            rows, shared_out = self.target.rows(branches.sums), np.zeros(candidates.bits.shape)
            np.add.at(shared_out, (branches.node, branches.attribute), rows * np.isnan(weight))
            small = branches.where(
                self.settings.is_too_small(rows + weight * shared_out[branches.node, branches.attribute])
            )
            bars[Barred.MIN_LEAF] = np.zeros(candidates.bits.shape, bool)
            bars[Barred.MIN_LEAF][small.node, small.attribute] = True
        return bars

    @staticmethod
    def naming_bits(candidates: Candidates) -> Floats:
        """By chance alone, a multiway split gains about as much as the best division of its values in two."""
        return np.where(
            candidates.is_multiway, bits_to_name_a_set(candidates.gains.branches), candidates.bits
        )

    def working(self, candidates: Candidates) -> Working:
        """Any further figures for the step tables: of each branch, and as nodes × attributes."""
        return Working({}, {})

    def choose(self, candidates: Candidates) -> ChosenSplits:
        """The best score wins. A tie goes to --prefer, and then to the first column."""
        bars = self.bars(candidates)
        barred = np.select(list(bars.values()), list(bars), Barred.NONE)
        bits = self.naming_bits(candidates)
        cost = self.cost(bits, candidates.nodes.sums) + self.fall(candidates) * (1 - self.gain_multiplier)
        score = np.where(barred, -np.inf, candidates.gains.score(self.settings.criterion, cost))
        least = score.max(axis=1) - self.target.tolerance(candidates.nodes.sums)
        tied = (score >= least[:, None]) & (barred == Barred.NONE)
        winner = self._tie_order[np.argmax(tied[:, self._tie_order], axis=1)]
        stop = Growth.MIN_LEAF if self.settings.min_leaf else Growth.INSEPARABLE
        growth = np.where(tied.any(axis=1), Growth.BEST_SPLIT, stop)
        return self._unless_too_weak(ChosenSplits(winner, growth, score, barred, tied, cost), candidates)

    def _unless_too_weak(self, choice: ChosenSplits, candidates: Candidates) -> ChosenSplits:
        gain = candidates.of(choice.winner, candidates.gains.gain)
        is_weak = gain < (self.settings.min_gain or 0) - self.target.tolerance(candidates.nodes.sums)
        growth = np.where(is_weak & (choice.growth == Growth.BEST_SPLIT), Growth.MIN_GAIN, choice.growth)
        return choice._replace(
            winner=np.where(growth == Growth.BEST_SPLIT, choice.winner, NO_SPLIT),
            growth=growth,
            tied=choice.tied & (choice.tied.sum(axis=1, keepdims=True) > 1),
        )

    @staticmethod
    def why_threshold_moved(threshold: str) -> Message | None:
        """The report's reason why a threshold is not a midpoint, or None if the method keeps midpoints."""
        return None

    @staticmethod
    def who_may_win(criterion: str) -> Message | None:
        """A worksheet's note on which splits are not eligible, or None if the best score always wins."""
        return None

    def why_inseparable(self) -> Message:
        return _("attributes exhausted: none separates the rows")

    def why_overruled(self, name: str, gain: float) -> Message:
        """The reason of a node that was set by hand, given the attribute that would have won."""
        if self.settings.criterion == "gini":
            return _(
                "set by hand; the best split, on {name}, would lower Gini by {fall:.4g}", name=name, fall=gain
            )
        if self.settings.criterion == "error":
            return _(
                "set by hand; the best split, on {name}, would lower the error by {fall:.4g}",
                name=name,
                fall=gain,
            )
        return _("set by hand; the best split, on {name}, would gain {gain:.4g}", name=name, gain=gain)

    def why_best(self) -> Message:
        """The reason that a report gives for the winning attribute, such as the highest gain."""
        if self.settings.criterion == "variance":
            return _("greatest fall in variance")
        if self.settings.criterion == "error":
            return (
                _("greatest fall in the error") if self.settings.spreads else _("lowest classification error")
            )
        if self.settings.criterion != "gini":
            return _("highest gain") if self.settings.criterion == "gain" else _("highest gain ratio")
        return _("greatest fall in the Gini index") if self.settings.spreads else _("lowest Gini index")
