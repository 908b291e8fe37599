"""The targets of `gaintree effect` and `gaintree change`, whose rows lie on two sides."""

from .base import Comparison
from .means import Change, ComparedMeans, Effect, Imbalance
from .total import Total

__all__ = ["Change", "ComparedMeans", "Comparison", "Effect", "Imbalance", "Total", "comparison_for"]


def comparison_for(question: str | None, *, total: bool) -> type[Comparison]:
    return Effect if question == "effect" else Total if total else Change
