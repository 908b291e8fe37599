"""The settings in force for a run: its method's defaults, with each option overriding its part."""

from dataclasses import dataclass
from typing import Literal

from .arrays import Flags, Floats

MethodName = Literal["auto", "id3", "c45", "cart"]
# Comparisons have a method of their own, which --method does not offer.
MethodInForce = Literal[MethodName, "comparison"]
Criterion = Literal["gain", "gain-ratio", "gini", "error", "variance"]
SplitKind = Literal["multiway", "binary"]
MissingRule = Literal["branch", "spread", "join"]
PruneRule = Literal["none", "mdl", "pessimistic", "pre", "post", "ccp"]
Ranking = Literal["strength", "excess"]
# These decide by the rows of --validation.
RULES_ON_VALIDATION = ("pre", "post")

# A table or a node of up to this many rows is taken to be worked by hand.
TEXTBOOK_ROWS = 100


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: MethodInForce
    criterion: Criterion = "gain"
    splits: SplitKind = "multiway"
    missing: MissingRule = "branch"
    prune: PruneRule = "none"
    alpha: float | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: int = 0
    min_split: int = 0
    min_gain: float | None = None
    folds: int = 0  # of the cross-validation
    segments: int | None = None  # how many findings to tell
    rank: Ranking = "strength"  # what orders the findings
    max_conditions: int | None = None  # the most attributes that a finding may name
    alpha_chosen_on: str | None = None  # `validation` or `cv`, unless the user gave α
    is_large: bool = False  # above `Tuning.large_table_rows`, where `auto` uses bins and asks more of a split
    preferred: tuple[int, ...] = ()  # attributes that win ties, in order
    design_effects: tuple[float, ...] = ()  # of a split on each attribute, where rows belong to entities

    @property
    def spreads(self) -> bool:
        return self.missing == "spread"

    @property
    def is_guided_by_validation(self) -> bool:
        """Whether the validation rows had a part in pruning, so that they can't also judge the tree."""
        return self.prune in RULES_ON_VALIDATION or self.alpha_chosen_on == "validation"

    def is_too_small(self, rows: Floats) -> Flags:
        """Whether a branch has some rows, but fewer than --min-leaf."""
        return (rows > 0) & (rows < self.min_leaf * (1 - 1e-9))
