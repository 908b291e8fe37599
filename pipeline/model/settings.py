"""The settings in force for a run: its method's defaults, with each option overriding its part."""

from dataclasses import dataclass
from typing import Literal

MethodName = Literal["auto", "id3", "c45"]
Criterion = Literal["gain", "gain-ratio", "gini"]
MissingRule = Literal["branch", "spread"]
PruneRule = Literal["none", "mdl", "pessimistic", "pre", "post"]

# A table or a node of up to this many rows is taken to be worked by hand.
TEXTBOOK_ROWS = 100


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: MethodName
    criterion: Criterion = "gain"
    missing: MissingRule = "branch"
    prune: PruneRule = "none"
    max_depth: int | None = None
    min_split: int = 0
    min_gain: float | None = None
    is_large: bool = False  # whether numbers are first counted in bins, so that not every threshold is seen
    preferred: tuple[int, ...] = ()  # attributes that win ties, in order

    @property
    def spreads(self) -> bool:
        return self.missing == "spread"
