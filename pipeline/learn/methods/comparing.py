"""The method of every comparison, at any table size: short splits in two, and a tree of a few leaves."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.messages import Message, _
from ...model.arrays import Flags, Floats, Ints, sum_by
from ...model.attribute import Attribute
from ...model.comparison import ComparedMeans, Comparison, Effect
from ...model.reasons import Growth
from ...model.settings import Settings
from ...model.target import Target, Working
from ..candidates import Candidates, OpenNodes
from ..counts import Cells
from ..splits.divisions import Divisions
from .auto import Auto

_DEFAULT_LEAVES = 8
# Neighbouring thresholds divide the rows almost alike. On noise, the best of any number of them scores no
# better than the best of this many independent splits.
_MOST_THRESHOLDS_CHARGED = 128


class Comparing(Auto):
    title = "comparison"
    target: Comparison

    def __init__(self, attributes: Sequence[Attribute], target: Target, settings: Settings) -> None:
        super().__init__(attributes, target, settings)
        self.most_values_in_a_set = self.target.most_values_in_a_set
        self.least_share_beside_a_threshold = self.target.least_share_beside_a_threshold
        # The arms' balance is checked from the counts at the root, which are kept by their first attribute.
        self.always_counts_the_root = isinstance(target, Effect)
        self.at_root: dict[int, tuple[Cells, OpenNodes]] = {}

    @staticmethod
    def defaults(rows: int, target: Target) -> dict[str, Any]:
        assert isinstance(target, Comparison)
        return Auto.defaults(rows, target) | {"prune": target.pruned_by, "max_leaves": _DEFAULT_LEAVES}

    @property
    def bits_to_save_for_each_row(self) -> float:
        """A small difference in a large table is still a difference, so paying its charge is enough."""
        return 0.0

    def is_listed(self, nodes: OpenNodes) -> Flags:
        return np.zeros(len(nodes.tree), bool)

    def note_roots(self, cells: Cells, nodes: OpenNodes) -> None:
        self.at_root[int(cells.attributes[0])] = cells, nodes

    def stops(self, sums: Floats, depth: int, is_exhausted: Flags) -> dict[Growth, Flags]:
        most = self.settings.max_leaves
        is_too_deep = np.full(sums.shape[1], most is not None and depth >= max(most - 1, 1))
        return super().stops(sums, depth, is_exhausted) | {Growth.BEYOND_MAX_LEAVES: is_too_deep}

    def thresholds(self, divisions: Divisions, nodes: OpenNodes) -> tuple[Ints, Floats, Floats]:
        best, threshold, choices = super().thresholds(divisions, nodes)
        return best, threshold, np.minimum(choices, _MOST_THRESHOLDS_CHARGED)

    def working(self, candidates: Candidates) -> Working:
        target, branches, shape = self.target, candidates.branches, candidates.bits.shape
        candidate = np.ravel_multi_index((branches.node, branches.attribute), shape)
        whole = sum_by(candidate, branches.sums, candidates.bits.size)
        of_branches, of_splits = target.working(whole, branches.sums, candidate)
        of_splits = {name: figure.reshape(shape) for name, figure in of_splits.items()}
        bits = self.naming_bits(candidates) * isinstance(target, ComparedMeans)
        of_splits |= {"naming_bits": bits, "design_effect": np.broadcast_to(1 / self.gain_multiplier, shape)}
        if isinstance(target, ComparedMeans):
            of_splits["charge"] = bits + np.log2(len(self.attributes)) + target.bits_of_any_split
        return Working(of_branches, of_splits)

    def why_best(self) -> Message:
        if isinstance(self.target, ComparedMeans):
            return _("strongest evidence that the branches differ, less the cost of naming the split")
        return _("greatest change beyond the branches' shares")

    def why_inseparable(self) -> Message:
        return self.target.inseparable_reason

    def why_overruled(self, name: str, gain: float) -> Message:
        return _("set by hand; the best split would be on {name}", name=name)
