"""Every attribute's proposed split at every open node of a level, with its figures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Flags, Floats, Ints
from ..model.attribute import MISSING
from ..model.settings import Settings
from ..model.split import NO_SPLIT, Split, SplitShape
from ..model.target import Target
from .gains import Branches, measure
from .plan import Plan

Columns = Mapping[str, NDArray[Any]]


class OpenNodes(NamedTuple):
    """The nodes of a level that are searched for a split."""

    depth: int
    tree: Ints
    sums: Floats
    used: Flags  # nodes × attributes: whether a split above already has a branch for each of its values
    asked: Flags  # nodes × attributes: whether any split above asks about it
    root_sums: Floats  # the sums at each tree's root
    # The stored tree's nodes come first, before the folds'. This is each one's number in that tree.
    shown: Ints
    plans: Mapping[int, Plan]  # by node, for the nodes that have a plan


class Proposal(NamedTuple):
    """The proposed splits of one kind. Each figure is an array by candidate, or one value for them all."""

    kind: SplitShape
    node: Ints
    attribute: Ints
    branches: Branches  # none for a candidate that has no split to offer
    split: Callable[[int], Split]  # builds a candidate's split, and is called only for winners
    first_code: Ints | int  # the code of the first branch: MISSING, or else LEFT
    missing_side: Ints | int = MISSING  # LEFT or RIGHT, where the rows with no value are counted on that side
    threshold: Floats | float = np.nan
    bits: Floats | float = 0.0  # log₂ of how many splits the candidate's was chosen from
    is_best: Flags | bool = True  # false where bins hid some thresholds from the search
    members: Columns | None = None  # the values on each side of a split into groups
    # The splits that were tried, as rows for the run file, by the name of their table.
    listings: Mapping[str, Columns] = {}


class Candidates:
    """A level's proposals, merged and measured. Each figure is an array of nodes × attributes."""

    def __init__(
        self,
        proposals: Sequence[Proposal],
        nodes: OpenNodes,
        target: Target,
        settings: Settings,
        given: Sequence[Proposal] = (),
    ) -> None:
        """A later proposal replaces an earlier one for the same candidate. `given` are plans' splits."""
        self.proposals, self.nodes, self.given, self._target = proposals, nodes, given, target
        self._proposal = self._table(range(len(proposals)), 0)
        branches = [proposal.branches for proposal in proposals]
        if nodes.plans:
            branches = [
                each.where(self._is_current(place, each.node, each.attribute))
                for place, each in enumerate(branches)
            ]
        self.branches = Branches.joined(branches)
        self.kind = np.array([proposal.kind for proposal in proposals], object)[self._proposal]
        self.is_multiway: Flags = np.array([proposal.kind == "values" for proposal in proposals])[
            self._proposal
        ]
        by_error = settings.criterion == "error"
        self.gains = measure(
            self.branches, nodes.used.shape, target, spread=settings.spreads, with_error=by_error
        )
        self.first_code: Ints = self._table([each.first_code for each in proposals], 0)
        self.threshold: Floats = self._table([each.threshold for each in proposals], np.nan)
        self.bits: Floats = self._table([each.bits for each in proposals], 0.0)
        self.is_best: Flags = self._table([each.is_best for each in proposals], True)
        self.missing_side: Ints = self._table([each.missing_side for each in proposals], MISSING)
        self._place = self._table([np.arange(len(each.node)) for each in proposals], 0)

    @cached_property
    def means(self) -> Floats:
        """The mean of a numeric target in each branch."""
        target, branches = self._target, self.branches
        return target.rate(target.with_centres_of(branches.sums, self.nodes.sums, branches.node))

    def correct(self, branch: Ints, sums: Floats) -> None:
        """Replace some candidates' means and variances, using more precise sums of their branches."""
        variance, at = self.gains.impurity, (self.branches.node[branch], self.branches.attribute[branch])
        self.means[branch], variance.of_branch[branch] = self._target.rate(sums), self._target.impurity(sums)
        variance.after[at] = 0
        np.add.at(variance.after, at, self.gains.weight[branch] * variance.of_branch[branch])

    def _table(self, figures: Sequence[Any], otherwise: Any) -> NDArray[Any]:
        table = np.full(self.nodes.used.shape, otherwise)
        for proposal, own in zip(self.proposals, figures, strict=True):
            table[proposal.node, proposal.attribute] = own
        return table

    def _is_current(self, proposal: int, node: Ints, attribute: Ints) -> Flags:
        """Whether these candidates of a proposal have not been replaced by a later one."""
        return np.asarray(self._proposal[node, attribute] == proposal)

    def listings(self) -> Iterator[tuple[str, Columns]]:
        for place, proposal in enumerate(self.proposals):
            yield from proposal.listings.items()
            if members := proposal.members:
                is_current = self._is_current(place, members["node"], members["attribute"])
                yield "stored_groups", {name: column[is_current] for name, column in members.items()}

    @staticmethod
    def of(winner: Ints, figures: Floats) -> Floats:
        """For each node, this figure of its winning attribute. It is NaN where the node has no winner."""
        return np.where(winner == NO_SPLIT, np.nan, figures[np.arange(len(winner)), winner])

    def split(self, node: int, attribute: int) -> Split:
        return self.proposals[int(self._proposal[node, attribute])].split(int(self._place[node, attribute]))

    def splits(self, winner: Ints) -> list[Split | None]:
        at = np.arange(len(winner)), winner
        found = zip(winner.tolist(), self._proposal[at].tolist(), self._place[at].tolist(), strict=True)
        return [None if won == NO_SPLIT else self.proposals[own].split(place) for won, own, place in found]

    def used_below(self, winner: Ints) -> Flags:
        is_winner = np.arange(self.nodes.used.shape[1]) == winner[:, None]
        return np.asarray(self.nodes.used | (self.is_multiway & is_winner))
