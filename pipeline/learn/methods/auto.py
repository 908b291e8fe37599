"""The default above 100 rows: ID3 that stops at small nodes, and prunes by description length."""

import math
from typing import Any

import numpy as np

from ...model.arrays import Flags
from ...model.reasons import Barred
from ..candidates import Candidates
from ..description_length import description_length
from .id3 import Id3

_SMALLEST_SHARE_TO_SPLIT = 0.001
# Up to here a split that doesn't pay at once may still pay further down, as the first split of XOR does.
_MOST_BRANCHES_ON_TRUST = 10


class Auto(Id3):
    @staticmethod
    def defaults(rows: int) -> dict[str, Any]:
        return {"prune": "mdl", "min_split": math.ceil(rows * _SMALLEST_SHARE_TO_SPLIT)}

    def bars(self, candidates: Candidates) -> dict[Barred, Flags]:
        """A column such as a postcode gains much just by cutting the rows into small pieces.

        It would win, be pruned, and take with it the segments that a weaker attribute would have found.
        """
        nodes, branches = candidates.nodes, candidates.branches
        is_many = (candidates.gains.branches > _MOST_BRANCHES_ON_TRUST) & (self.settings.prune == "mdl")
        many = branches.where(is_many[branches.node, branches.attribute])
        classes = np.count_nonzero(nodes.root_sums, axis=0)[nodes.tree]
        as_split = np.full(is_many.shape, 1 + math.log2(is_many.shape[1]))
        np.add.at(as_split, (many.node, many.attribute), description_length(many.sums, classes[many.node]))
        by_chance = is_many & (as_split >= description_length(nodes.sums, classes)[:, None])
        return super().bars(candidates) | {Barred.BY_CHANCE: by_chance}
