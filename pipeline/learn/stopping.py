"""Early stopping for `auto`: growth ends where splits have stopped paying for themselves.

A split is weak if it does not save the bits that `mdl` charges for it, or if it could not be among the few
that --max-leaves allows. A weak split may still lead to a strong one, as in XOR, so a few in a row are made.
"""

import numpy as np

from ..model.arrays import Flags, Floats, Ints
from ..model.reasons import Growth
from ..model.split import NO_SPLIT
from .candidates import Candidates
from .counts import Descent
from .methods.id3 import ChosenSplits, Id3
from .prune.mdl import bits_saved

WEAK_SPLITS_IN_A_ROW = 2
# A large table has too many small nodes to search below each of their weak splits.
_LEAST_SHARE_FOR_A_WEAK_SPLIT = 0.01


class EarlyStopping:
    """Follows the trees that grow side by side down their levels."""

    def __init__(self, method: Id3, roots: int) -> None:
        self._method = method
        self._weak_in_a_row: Ints = np.zeros(roots, int)  # just above each open node
        self._best_gains = [np.zeros(0)] * roots  # of each tree's splits so far, as rows × fall in impurity

    def applied_to(self, candidates: Candidates, choice: ChosenSplits) -> ChosenSplits:
        """The choice, with a leaf in place of each weak split that is one too many."""
        method, nodes, settings = self._method, candidates.nodes, self._method.settings
        if not method.stops_early:
            return choice
        target, is_split = method.target, choice.growth == Growth.BEST_SPLIT
        table_rows = target.effective_rows(nodes.root_sums)[nodes.tree]
        is_unpaid = np.zeros(len(is_split), bool)
        if method.bits_to_save_for_each_row or settings.prune == "mdl":
            bar = (
                method.bits_to_save_for_each_row
                * table_rows
                * target.information(nodes.root_sums)[nodes.tree]
            )
            is_unpaid = self._bits_saved(candidates, choice.winner) <= bar
        gain = np.nan_to_num(candidates.of(choice.winner, method.fall(candidates))) * target.weight(
            nodes.sums
        )
        is_weak = is_split & (is_unpaid | self._is_outranked(nodes.tree, gain, is_split & ~is_unpaid))

        is_small = target.rows(nodes.sums) < (
            _LEAST_SHARE_FOR_A_WEAK_SPLIT * target.rows(nodes.root_sums)[nodes.tree] * settings.is_large
        )
        stops = is_weak & ((self._weak_in_a_row >= WEAK_SPLITS_IN_A_ROW) | is_small)
        stops[[node for node, plan in nodes.plans.items() if plan.attribute == choice.winner[node]]] = False
        self._weak_in_a_row = (self._weak_in_a_row + 1) * is_weak
        return choice._replace(
            winner=np.where(stops, NO_SPLIT, choice.winner),
            growth=np.select(
                [stops & is_unpaid, stops], [Growth.STOPPED_PAYING, Growth.BEYOND_MAX_LEAVES], choice.growth
            ),
        )

    def descend(self, descent: Descent) -> None:
        self._weak_in_a_row = self._weak_in_a_row[descent.splits.parent[descent.is_open]]

    def _bits_saved(self, candidates: Candidates, winner: Ints) -> Floats:
        method, branches = self._method, candidates.branches
        own = branches.where(branches.attribute == winner[branches.node])
        return bits_saved(
            method.target,
            candidates.nodes.root_sums[:, :1],
            candidates.nodes.sums,
            method.target.with_centres_of(own.sums, candidates.nodes.sums, own.node),
            own.node,
            np.log2(len(method.attributes)) + np.nan_to_num(candidates.of(winner, candidates.bits)),
            1 / method.gain_multiplier[winner],
        )

    def _is_outranked(self, tree: Ints, gain: Floats, is_paid: Flags) -> Flags:
        """Whether a tree already has as many better splits as --max-leaves has room for."""
        is_outranked = np.zeros(len(tree), bool)
        if (most_leaves := self._method.settings.max_leaves) is None:
            return is_outranked
        for number, earlier in enumerate(self._best_gains):
            best = -np.sort(-np.append(earlier, gain[(tree == number) & is_paid]))[: max(most_leaves - 1, 1)]
            self._best_gains[number] = best
            if len(best) >= max(most_leaves - 1, 1):
                is_outranked |= (tree == number) & (gain < best[-1] * (1 - 1e-9))
        return is_outranked
