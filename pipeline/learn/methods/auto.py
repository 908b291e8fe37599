"""The default above 100 rows: binary splits, each penalised for the number of splits it was chosen from.

Without the penalty a column such as a postcode would win by chance, be pruned, and take with it the real
segments that a weaker attribute would have found.
"""

import math
from typing import Any

import numpy as np

from ...base.messages import Message, _
from ...base.tuning import LARGE_TABLE_ROWS
from ...model.arrays import Floats
from ...model.attribute import Attribute
from ...model.target import Target
from .id3 import Id3

# A large table's growth is limited by what splits gain, so it may go on to smaller nodes.
_SMALLEST_SHARE_TO_SPLIT, _SMALLEST_SHARE_OF_A_LARGE_TABLE = 0.001, 0.0001
_BITS_TO_SAVE_FOR_EACH_ROW = 2e-5


class Auto(Id3):
    title = "auto"
    discounts_design_effects = True
    uses_bins = True

    @property
    def stops_early(self) -> bool:
        """With --min-gain, the user has said when to stop."""
        return self.settings.min_gain is None

    @property
    def bits_to_save_for_each_row(self) -> float:
        """In a large table nearly any split saves some bits, so a split must save more to count as paying."""
        return _BITS_TO_SAVE_FOR_EACH_ROW * self.settings.is_large

    @staticmethod
    def defaults(rows: int, target: Target) -> dict[str, Any]:
        share = _SMALLEST_SHARE_OF_A_LARGE_TABLE if rows > LARGE_TABLE_ROWS else _SMALLEST_SHARE_TO_SPLIT
        return {
            "splits": "binary",
            "missing": "join",
            "prune": "mdl",
            "min_split": math.ceil(rows * share),
            "min_leaf": target.default_min_leaf,
        }

    def cost(self, bits: Floats, sums: Floats) -> Floats:
        return np.asarray((bits.T * self.target.worth_of_a_bit(sums, self.settings.criterion)).T)

    @property
    def gain_multiplier(self) -> Floats:
        """Divide each attribute's gain by its design effect, since related rows inflate a chance gain."""
        return (
            1 / np.array(self.settings.design_effects)
            if self.settings.design_effects
            else super().gain_multiplier
        )

    def threshold_in_tree(self, attribute: Attribute, lower: float, middle: float, upper: float) -> float:
        """The shortest number, or the roundest time, that divides the rows in the same way."""
        return middle if attribute.storage == "date" else attribute.roundest(lower, middle, upper)

    def why_best(self) -> Message:
        return _("{best}, less the cost of naming the split", best=super().why_best())
