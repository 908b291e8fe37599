"""How clearly groups of rows stand out from the average. Nodes and searched segments face the same tests."""

import math
from typing import NamedTuple

import numpy as np

from ..model.arrays import Flags, Floats
from ..model.settings import TEXTBOOK_ROWS
from ..model.target import Target
from .intervals import interval

_LARGE_TABLE, _FEWEST_ROWS_IN_A_LARGE_TABLE = 1000, 30
_FEWEST_ENTITIES = 10
# With fewer findings than this, a large one may be hiding several that are worth telling apart.
FEW_FINDINGS = 3
# A small table can prove little, so less is asked of its findings.
_CHANCE, _CHANCE_IN_A_SMALL_TABLE = 0.01, 0.5


class Standing(NamedTuple):
    """Each array has an entry for each group."""

    is_above: Flags
    is_allowed: Flags  # it is large enough to be a finding at all
    is_likely: Flags  # its plain interval excludes the average
    is_sure: Flags  # it is far from the average, and luck would hardly take any group that was tried so far
    lead: Floats  # how far its rate lies from the average
    least_lead: Floats  # the same for its interval's nearer end, after the bias is taken off
    strength: Floats  # Klösgen's ∛share × lead. For a sure group it takes the least lead.

    def outdoes(self, lead: float) -> Flags:
        """Whether each group has at least twice the lead of a finding, and surely a greater one."""
        return np.asarray(self.is_sure & (self.lead >= 2 * lead) & (self.least_lead > lead))


def fewest_rows(table_rows: float) -> int:
    return _FEWEST_ROWS_IN_A_LARGE_TABLE if round(table_rows) > _LARGE_TABLE else 0


def standing(
    target: Target,
    sums: Floats,
    root: Floats,
    *,
    log_tries: Floats | float,
    bias: Floats,
    design_effect: Floats,
    entities: Floats | None = None,
) -> Standing:
    """Test the groups against `root`, the sums of all the rows.

    `log_tries` is the logarithm of how many groups each was chosen from, and `bias` how far that choice may
    have moved its rate away from the average. `design_effect` is that of its difference from the average.
    """
    rate, average, rows = target.rate(sums), target.rate(root)[0], round(target.rows(root)[0])
    low, high = interval(target, sums, root, design_effect=design_effect)
    lead, margin = np.abs(rate - average), np.where(rate > average, low - average, average - high)

    is_allowed, is_far = target.stands_out(sums, root)
    is_allowed &= target.rows(sums) > max(fewest_rows(rows) - 1e-6, 0)
    if entities is not None:
        is_allowed &= entities >= _FEWEST_ENTITIES
    is_small = rows <= TEXTBOOK_ROWS
    evidence = target.log_likelihood_ratio(sums, root) / design_effect
    needed = log_tries - math.log(_CHANCE_IN_A_SMALL_TABLE if is_small else _CHANCE)
    is_sure = is_allowed & is_far & (evidence >= needed) & (is_small | (margin > bias))
    is_likely = is_sure | (is_allowed & (margin > 0))

    size = np.cbrt(target.weight(sums) / target.weight(root))
    strength = size * np.where(is_sure & (not is_small), margin - bias, lead)
    return Standing(rate > average, is_allowed, is_likely, is_sure, lead, margin - bias, strength)
