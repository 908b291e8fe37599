"""From label counts to entropies, weights and gains: steps 3 to 5 of the hand calculation."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ..model.arrays import Flags, Floats, Ints, ratio, sum_by, x_log_x
from ..model.attribute import MISSING
from ..model.settings import Criterion
from ..model.target import Target


class Branches(NamedTuple):
    """Steps 1 and 2: a column of `sums` for each branch, of each candidate split, that has rows."""

    node: Ints
    attribute: Ints
    code: Ints  # a value's, or LEFT or RIGHT, or MISSING
    sums: Floats

    def where(self, wanted: Flags) -> Self:
        return type(self)(*(np.compress(wanted, array, axis=-1) for array in self))  # type: ignore[arg-type]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))


class Fall(NamedTuple):
    """Gain(D, a) = ρ · (Ent(D̃) − Σᵥ |D̃ᵛ| / |D̃| · Ent(D̃ᵛ)), or the same for another impurity."""

    of_branch: Floats  # Ent(D̃ᵛ)
    # Nodes × attributes.
    before: Floats  # Ent(D̃)
    after: Floats  # the weighted sum
    fall: Floats


class Gains(NamedTuple):
    """D̃ is the rows that go down one branch. Unless missing values are spread, that is all of D."""

    # For each branch. The weight is NaN for the rows that `spread` shares out.
    weight: Floats
    split_info_term: Floats
    # Nodes × attributes.
    branches: Ints
    known_share: Floats  # ρ = |D̃| / |D|
    split_info: Floats  # IV(a) = −Σᵥ |Dᵛ| / |D| · log₂(|Dᵛ| / |D|)
    impurity: Fall  # the entropy of classes, or the variance of a numeric target
    gini: Fall
    error: Fall | None = None  # measured only where it is the criterion

    def by(self, criterion: Criterion) -> Fall:
        """The impurity that the criterion works in."""
        if criterion == "error" and self.error:
            return self.error
        return self.gini if criterion == "gini" else self.impurity

    @property
    def gain(self) -> Floats:
        return self.impurity.fall

    def score(self, criterion: Criterion, cost: Floats | float = 0.0) -> Floats:
        """The criterion's figure, with `cost` taken off the fall in impurity. Higher is better."""
        fall = self.by(criterion).fall - cost
        if criterion == "gain-ratio":
            return np.divide(fall, self.split_info, out=np.zeros_like(fall), where=self.split_info > 0)
        return fall


def measure(
    branches: Branches, shape: tuple[int, ...], target: Target, *, spread: bool, with_error: bool = False
) -> Gains:
    nodes, attributes = shape
    candidate, candidates = branches.node * attributes + branches.attribute, nodes * attributes

    def total(terms: Floats) -> Floats:
        return np.bincount(candidate, terms, candidates).astype(float, copy=False)

    is_known = branches.code != MISSING if spread else np.ones(len(candidate), bool)
    n = target.weight(branches.sums)
    node_n, known_n = total(n), total(n * is_known)
    known_sums = sum_by(candidate, branches.sums * is_known, candidates)
    known_share = ratio(known_n, node_n)
    weight = ratio(n * is_known, known_n[candidate])

    def fall(criterion: Criterion) -> Fall:
        of_branch, before, after, gain = target.gain_of_branches(
            known_sums, branches.sums, candidate, weight, criterion
        )
        figures = before, after, known_share * gain
        return Fall(np.where(is_known, of_branch, np.nan), *(each.reshape(shape) for each in figures))

    split_info_term = 0.0 - x_log_x(n / node_n[candidate])
    impurity = fall("gain")
    return Gains(
        weight=np.where(is_known, weight, np.nan),
        split_info_term=split_info_term,
        branches=np.bincount(candidate[is_known], minlength=candidates).reshape(shape),
        known_share=known_share.reshape(shape),
        split_info=total(split_info_term).reshape(shape),
        impurity=impurity,
        gini=impurity if target.fixed_criterion else fall("gini"),
        error=fall("error") if with_error else None,
    )
