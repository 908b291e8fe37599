"""The learning rules in force: a method's defaults, with each option overriding its part."""

import math
from dataclasses import dataclass

from ..options import Criterion, Method, MissingRule, Options, PruneRule

# Scores this close are equal; the order of the attributes then decides.
TIE = 1e-12
# Up to here `auto` is the textbook's ID3. Above, it stops early and prunes.
TEXTBOOK_ROWS = 100
_SMALLEST_SHARE_TO_SPLIT = 0.001


@dataclass(frozen=True, kw_only=True)
class Rules:
    method: Method
    criterion: Criterion
    missing: MissingRule
    prune: PruneRule
    max_depth: int | None
    min_split: int
    min_gain: float | None
    distrusts_many_values: bool
    preferred: tuple[int, ...]  # attributes that win ties, in order
    favoured_class: int | None  # the class that wins ties

    @property
    def spreads(self) -> bool:
        return self.missing == "spread"


def rules_for(options: Options, rows: int, preferred: tuple[int, ...], favoured_class: int | None) -> Rules:
    is_c45 = options.method == "c45"
    is_cautious = options.method == "auto" and rows > TEXTBOOK_ROWS
    min_split = math.ceil(rows * _SMALLEST_SHARE_TO_SPLIT) if is_cautious else 0
    prune = options.prune or ("pessimistic" if is_c45 else "mdl" if is_cautious else "none")
    return Rules(
        method=options.method,
        criterion=options.criterion or ("gain-ratio" if is_c45 else "gain"),
        missing=options.missing or ("spread" if is_c45 else "branch"),
        prune=prune,
        max_depth=options.max_depth,
        min_split=min_split if options.min_split is None else options.min_split,
        min_gain=options.min_gain,
        distrusts_many_values=is_cautious and prune == "mdl",
        preferred=preferred,
        favoured_class=favoured_class,
    )
