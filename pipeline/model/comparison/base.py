"""What all comparisons share. The rows lie on two sides, a and b, and a node predicts the difference b − a.

Each moment, such as n or Σd, takes two rows of an array of sums: side a's, and then side b's. d is how far
the outcome lies from one centre that all nodes share. A rate's outcome is 0 or 1, and its centre is 0.

A split's score is its *evidence* that the branches differ. Evidence belongs to the split as a whole, and is
not a fall in some impurity of the nodes.
"""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self

import numpy as np
from sqlglot import exp

from ...base.errors import InputError
from ...base.messages import Message, _
from ..arrays import Flags, Floats, Ints, Predictions, ratio, sum_by
from ..attribute import Attribute
from ..numbers import deviation_sql
from ..reasons import ClassTie
from ..settings import Criterion, PruneRule
from ..target import Predicted, Target, Term, Working

if TYPE_CHECKING:
    from ..tree import Tree

Figures = dict[str, Floats]


def quotient(part: Floats, whole: Floats) -> Floats:
    """part / whole, or NaN where the whole is not positive."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


@dataclass(frozen=True)
class Comparison(Target):
    side: Attribute = field(kw_only=True)  # its two values name the sides a and b
    positive: int | None = None  # the class that a rate is of, or None if the outcome is an amount
    centre: float = 0.0
    unit: float = 1.0  # d = (y − centre) / unit, as for `Numbers`
    is_never_negative: bool = False

    question: ClassVar[str]
    answer_name: ClassVar[str] = "change"  # the column in which a scored row gets its segment's difference
    most_values_in_a_set: ClassVar[int]  # how many values a split may set apart from the rest
    least_share_beside_a_threshold: ClassVar[float] = 0.0  # of the table's rows
    pruned_by: ClassVar[PruneRule]
    inseparable_reason: ClassVar[Message]  # why a node for which no split is offered is a leaf
    # The amounts that are added up on each side, besides the number of rows.
    _amounts: ClassVar[tuple[Term, ...]]
    # The amounts that are added up again under the squares of the weights.
    _amounts_by_squared_weight: ClassVar[tuple[Term, ...]] = ()

    has_classes = False
    impurity_name = None
    stratum = "label"
    fixed_criterion = "gain"
    fixed_method = "comparison"
    loss_precision = 1e-10
    pure_reason = _("pure: on each side, all rows have one outcome")

    @property
    def is_rate(self) -> bool:
        return self.positive is not None

    @property
    def positive_label(self) -> str | None:
        return None if self.positive is None else self.attribute.values[self.positive]

    # What SQL adds up. A row's `label` is its side, plus twice its class if the outcome is a rate.

    @cached_property
    def _moments(self) -> list[Term]:
        own: list[Term] = [(), *self._amounts]
        if not self.is_weighted:
            return own
        squared = [("weight", "weight", *term) for term in ((), *self._amounts_by_squared_weight)]
        return [*(("weight", *term) for term in own), (), *squared]

    def _term_of(self, moment: Term) -> Term:
        """A rate's moments need only counts, since its outcome is in the label."""
        return tuple(name for name in moment if name == "weight") if self.is_rate else moment

    @property
    def width(self) -> int:
        return 2 * len(self._moments)

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(map(self._term_of, self._moments)))

    def columns_sql(self, cells: Mapping[str, exp.Expr]) -> dict[str, exp.Expr]:
        return {} if self.is_rate else {"y": exp.cast(cells[self.name], "double")}

    def factor_sql(self, column: str, centre: exp.Expr, *, fails_on_underflow: bool) -> exp.Expr:
        return deviation_sql(exp.column(column), centre, self.unit, fails_on_underflow=fails_on_underflow)

    def add_up(self, label: Ints, amounts: Floats, group: Ints, groups: int) -> Floats:
        terms, outcome = self.terms, label >> 1 == self.positive
        own = [
            amounts[terms.index(term)] * (1 if term == moment else outcome)
            for moment, term in zip(self._moments, map(self._term_of, self._moments), strict=True)
        ]
        return sum_by((label & 1) * groups + group, np.array(own), 2 * groups).reshape(self.width, groups)

    # Each side's figures, as two rows.

    def moment(self, sums: Floats, *names: str, weights: int = 1) -> Floats:
        """The sum of the product of these columns, with each row's weight raised to the power `weights`."""
        place = self._moments.index(("weight",) * weights * self.is_weighted + names)
        return sums[2 * place : 2 * place + 2]

    def counts(self, sums: Floats) -> Floats:
        return sums[:2]

    def side_rows(self, sums: Floats) -> Floats:
        return self.moment(sums, weights=0)

    def has_rows(self, sums: Floats) -> Flags:
        """Rows are whole numbers, so they tell an empty side from one whose weights are only rounding."""
        return np.asarray((self.side_rows(sums) > 0) & (self.counts(sums) > 0))

    @abstractmethod
    def values(self, sums: Floats) -> Floats:
        """Each side's rate, mean or total. A side with no rows has no rate or mean, and gets NaN."""

    # The figures of both sides together.

    def rows(self, sums: Floats) -> Floats:
        return np.asarray(self.side_rows(sums).sum(axis=0))

    def effective_rows(self, sums: Floats) -> Floats:
        return ratio(np.square(self.weight(sums)), self.moment(sums, weights=2).sum(axis=0))

    def difference(self, sums: Floats) -> Floats:
        a, b = self.values(sums)
        return np.asarray(b - a)

    def rate(self, sums: Floats) -> Floats:
        return np.nan_to_num(self.difference(sums))

    def totals(self, sums: Floats) -> Floats:
        return (self.rate(sums) * self.weight(sums))[None]

    @property
    def least_rate(self) -> float:
        return -self.greatest_rate

    @property
    def greatest_rate(self) -> float:
        return 1.0 if self.is_rate else np.inf

    def predict(self, sums: Floats, inherited: Predictions | None) -> Predicted:
        """A group that lacks a side has no difference of its own, and takes its parent's."""
        difference, groups = self.difference(sums), sums.shape[1]
        prediction = np.where(np.isnan(difference), 0 if inherited is None else inherited, difference)
        return Predicted(prediction, np.full(groups, ClassTie.NONE), np.zeros((0, groups), bool))

    def contributions(self, sums: Floats, root: Floats) -> Figures:
        """Each group's `contribution` to the root's change, and its parts. An effect has none."""
        return {}

    def group_figures(self, sums: Floats, root: Floats) -> Figures:
        (n_a, n_b), (value_a, value_b) = self.counts(sums) * self.has_rows(sums), self.values(sums)
        figures = {"n_a": n_a, "n_b": n_b, "value_a": value_a, "value_b": value_b}
        return figures | {"difference": self.difference(sums)} | self.contributions(sums, root)

    # Scoring splits. The learner's gains are for each row, so they are the evidence divided by |D|.

    @abstractmethod
    def working(self, whole: Floats, branches: Floats, split: Ints) -> Working:
        """`whole` has the sums of each split, and `split` says which of them each branch belongs to."""

    @abstractmethod
    def _is_offered(self, whole: Floats, left: Floats, right: Floats, evidence: Floats) -> Flags:
        """Whether the search may choose each of these splits in two."""

    def evidence(self, whole: Floats, branches: Floats, split: Ints) -> Floats:
        return self.working(whole, branches, split).of_splits["evidence"]

    def gain_of_sides(self, before: Floats, left: Floats, right: Floats, criterion: Criterion) -> Floats:
        whole = left + right
        evidence = self.evidence(whole, np.hstack([left, right]), np.tile(np.arange(left.shape[1]), 2))
        return np.where(self._is_offered(whole, left, right, evidence), evidence, -np.inf)

    def gain_of_branches(
        self, whole: Floats, branches: Floats, split: Ints, weight: Floats, criterion: Criterion
    ) -> tuple[Floats, Floats, Floats, Floats]:
        gain = ratio(self.evidence(whole, branches, split), self.weight(whole))
        return self.impurity(branches), self.impurity(whole), self.impurity(whole), gain

    def loss_of_branches(self, branches: Floats, criterion: Criterion) -> float:
        whole = branches.sum(axis=1, keepdims=True)
        return -float(self.evidence(whole, branches, np.zeros(branches.shape[1], int))[0])

    def losses_as_leaves(self, tree: "Tree", criterion: Criterion) -> Floats:
        """To make a node a leaf is to give up the evidence of all the splits from it down."""
        return tree.add_up(self.evidence(tree.sums, tree.sums[:, 1:], tree.parent[1:]) * tree.is_split)

    def loss_scale(self, loss: Floats | float, largest: float) -> Floats | float:
        return largest

    def impurity(self, sums: Floats, criterion: Criterion = "gain") -> Floats:
        return np.zeros(sums.shape[1])

    def total_impurity(self, sums: Floats, criterion: Criterion) -> Floats:
        return self.impurity(sums)

    # The run file.

    def facts(self) -> dict[str, Any]:
        side_a, side_b = self.side.values
        return {
            "side": self.side.name,
            "side_a": side_a,
            "side_b": side_b,
            "positive": self.positive_label,
            "target_never_negative": self.is_never_negative,
        } | ({"target_unit": self.unit} if self.unit != 1 else {})

    @classmethod
    def from_facts(cls, attribute: Attribute, centre: float, facts: Mapping[str, str]) -> Self:
        positive = facts.get("positive")
        return cls(
            attribute,
            facts.get("weight") is not None,
            None if positive is None else attribute.values.index(positive),
            centre,
            float(facts.get("target_unit", 1)),
            facts.get("target_never_negative") == "true",
            side=Attribute(facts["side"], "categorical", "text", (facts["side_a"], facts["side_b"])),
        )

    def rule_figures(self, sums: Floats, prediction: Predictions, root: Floats) -> dict[str, Floats]:
        return {}

    def refuse_to_judge(self, *arguments: object, **keywords: object) -> NoReturn:
        """No row shows its own difference, so there is no accuracy to measure and no finding to check."""
        raise InputError(
            _(
                "This run is a comparison. It predicts no row's outcome, so there is no accuracy to "
                "measure. To see whether its segments hold, make the same comparison of the new rows."
            )
        )

    loss = validation_comparison = main_metrics = other_metrics = refuse_to_judge
    stands_out = leaking_gain = finding_figures = orderings = refuse_to_judge
