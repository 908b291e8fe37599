"""What a tree predicts. A kind of target says what SQL adds up, and works out every figure from those sums.

An array of sums has a row for each term that is added up, and a column for each group of table rows. With
survey weights, two more rows follow the target's own: the number of rows, and the sum of the squared weights.

A new kind of target is a subclass of `Target` in a file of its own, like classes.py and numbers.py. The
targets in comparison/ lay out their sums in another way.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from sqlglot import exp

from ..base.messages import Message
from .arrays import Flags, Floats, Ints, Predictions, ratio, sum_by, x_log_x
from .attribute import Attribute
from .judgement import Judgement, Metric
from .settings import Criterion, MethodInForce

if TYPE_CHECKING:
    from .tree import Tree

# One thing that SQL adds up: the product of these columns, times the number of cases that the row stands
# for. For example, ("weight", "y") is Σwy, and () counts the cases.
Term = tuple[str, ...]

_LEAST_RATIO = 1.1
_NEARLY_ZERO = 1e-300


def divergence(rate: Floats, average: Floats) -> Floats:
    """The Kullback–Leibler divergence of one rate from another, in nats."""
    bits = sum(
        x_log_x(own) - own * np.log2(np.maximum(usual, _NEARLY_ZERO))
        for own, usual in ((np.maximum(rate, 0), average), (np.maximum(1 - rate, 0), 1 - average))
    )
    return np.asarray(np.maximum(bits, 0) * np.log(2))


def student_quantile(z: Floats, freedom: Floats) -> Floats:
    """The quantile of Student's t that matches the normal quantile z, by Fisher's expansion."""
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


class Predicted(NamedTuple):
    prediction: Predictions
    class_tie: Ints  # a `ClassTie`
    best_classes: Flags  # a row for each class: whether it would be as good a prediction


class Working(NamedTuple):
    """The arithmetic behind some splits' scores, by the names of the run file's columns."""

    of_branches: dict[str, Floats]
    of_splits: dict[str, Floats]


class DescriptionLength(NamedTuple):
    """What pruning by `mdl` needs from the target. Each is an array by node, or 0 if it does not apply."""

    # The bits that describe the node's targets if it is a leaf.
    leaf_bits: Floats | float = 0.0
    # An error that has a length only beside another: a leaf costs n/2 × log₂(its error / its subtree's).
    squared_error: Floats | float = 0.0
    # The bits of the parameters that a split adds. They are discounted like the bits that name the split.
    parameter_bits: Floats | float = 0.0
    # Any other bits that a split is charged, in full.
    split_bits: Floats | float = 0.0
    # The bits that the node's split saves, where they are not a difference between leaves' lengths.
    evidence: Floats | float = 0.0
    # A split is charged less than the bits that name it, since a slightly larger tree predicts better.
    share_charged: float = 0.75


@dataclass(frozen=True)
class Target(ABC):
    attribute: Attribute
    is_weighted: bool = False

    has_classes: ClassVar[bool]
    impurity_name: ClassVar[str | None]  # as it appears in the run file's column names, if there is one
    stratum: ClassVar[str]  # the column of the encoded rows that folds are stratified by
    fixed_criterion: ClassVar[Criterion | None] = None  # None if --criterion chooses the impurity
    fixed_method: ClassVar[MethodInForce | None] = None  # None if --method chooses it
    default_min_leaf: ClassVar[int] = 0  # under the method `auto`
    loss_precision: ClassVar[float]  # the relative rounding error of a sum of losses
    pure_reason: ClassVar[Message]  # why a pure node is a leaf

    @property
    def name(self) -> str:
        return self.attribute.name

    def with_positive(self, whole: Floats) -> Self:
        """The target with its positive class settled, if it needs one. `whole` is the root's sums."""
        return self

    def notices(self) -> list[Message]:
        """What a run should tell the user about this target."""
        return []

    # What SQL adds up.

    @property
    def width(self) -> int:
        """How many sums a group has."""
        return self._own_width + 2 * self.is_weighted

    @property
    def terms(self) -> list[Term]:
        if not self.is_weighted:
            return self._own_terms
        return [*(("weight", *term) for term in self._own_terms), (), ("weight", "weight")]

    def columns_sql(self, cells: Mapping[str, exp.Expr]) -> dict[str, exp.Expr]:
        """The columns that the target's terms name, given the table's cells by name."""
        return {}

    def factor_sql(self, column: str, centre: exp.Expr, *, fails_on_underflow: bool) -> exp.Expr:
        """One of those columns as it enters a term, given the centre of the row's node."""
        return exp.column(column)

    def add_up(self, label: Ints, amounts: Floats, group: Ints, groups: int) -> Floats:
        """The sums of each group, from the rows of a GROUP BY that has the label and the sum of each term."""
        own = self._add_up_own(label, amounts, group, groups)
        if not self.is_weighted:
            return own
        return np.vstack([own, *(np.bincount(group, amount, groups) for amount in amounts[-2:])])

    @property
    def _own_width(self) -> int:
        return len(self._own_terms)

    @property
    def _own_terms(self) -> list[Term]:
        return [()]

    def _add_up_own(self, label: Ints, amounts: Floats, group: Ints, groups: int) -> Floats:
        return sum_by(group, amounts[: self._own_width], groups)

    # Sizes and rates.

    def weight(self, sums: Floats) -> Floats:
        """|D| in the formulas: the number of rows, or the sum of their weights."""
        return np.asarray(self.counts(sums).sum(axis=0))

    def rows(self, sums: Floats) -> Floats:
        """Unweighted rows, which limits such as --min-split measure. A row with a count of n is n rows."""
        return sums[-2] if self.is_weighted else self.weight(sums)

    def effective_rows(self, sums: Floats) -> Floats:
        """Kish's effective sample size, (Σw)² / Σw²."""
        return ratio(np.square(self.weight(sums)), sums[-1]) if self.is_weighted else self.weight(sums)

    def without(self, whole: Floats, part: Floats) -> Floats:
        """The sums of the other rows. Rounding never takes a count below 0."""
        rest = whole - part
        np.maximum(self.counts(rest), 0, out=self.counts(rest))
        return rest

    @abstractmethod
    def counts(self, sums: Floats) -> Floats:
        """The sums that add up to a group's weight: one for each class, or only n for a numeric target."""

    @abstractmethod
    def totals(self, sums: Floats) -> Floats:
        """Sums that, divided by the group's weight, give each class's probability, or the mean."""

    @abstractmethod
    def rate(self, sums: Floats) -> Floats:
        """The figure that segments are compared by: the positive class's share, or the mean."""

    def deviation(self, sums: Floats) -> Floats:
        """The standard deviation, in the target's own units. It is 0 for a target that has no units."""
        return np.zeros(sums.shape[1])

    @property
    def rate_index(self) -> int:
        """Which of the `totals` the rate is worked out from."""
        return 0

    # Precision. Sums of squares lose digits unless they are taken about a centre near the node's mean, as
    # numbers.py explains. These defaults suit plain counts, which need no centre.

    @property
    def centre(self) -> float:
        """The centre of sums that carry none of their own."""
        return 0.0

    def centres(self, sums: Floats) -> Floats:
        return np.full(sums.shape[1:], self.centre)

    def with_centres(self, sums: Floats, centres: Floats) -> Floats:
        """The same sums, marked as having been taken about these centres."""
        return sums

    def with_centres_of(self, sums: Floats, nodes: Floats, node: Ints) -> Floats:
        """The sums of some parts of nodes, each marked with the centre of its `node`."""
        return self.with_centres(sums, self.centres(nodes)[node])

    def about(self, sums: Floats, centres: Floats | float) -> Floats:
        """The same rows' sums about other centres, and unmarked, so that they can be added up."""
        return sums

    def pooled(self, group: Ints, sums: Floats, groups: int) -> Floats:
        """Add up the columns that belong to the same group, whatever their centres."""
        return sum_by(group, sums, groups)

    def sum_of_squares(self, sums: Floats) -> Floats:
        """Each group's Σd², which sets the size of its rounding errors. It is 0 for plain counts."""
        return np.zeros(sums.shape[1])

    def is_imprecise(self, sums: Floats, *, may_be_parts: bool = False) -> Flags:
        """Whether a group's rows must be counted again about a nearer centre."""
        return np.zeros(sums.shape[1], bool)

    def common_scale(self, sums: Floats) -> Floats | None:
        """Divisors that bring all groups' sums to a similar size, or None if they need none."""
        return None

    # Scoring splits.

    def gain_of_sides(self, before: Floats, left: Floats, right: Floats, criterion: Criterion) -> Floats:
        """|D| × the gain of each split in two, for the search. `before` is the node's `total_impurity`."""
        return before - (self.total_impurity(left, criterion) + self.total_impurity(right, criterion))

    def information(self, sums: Floats) -> Floats:
        """The bits that there are to learn of a row, up to 1. With a rare class, all gains are small."""
        return np.ones(sums.shape[1])

    def gain_of_branches(
        self, whole: Floats, branches: Floats, split: Ints, weight: Floats, criterion: Criterion
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """Each branch's impurity; and each split's impurity before, impurity after, and gain.

        `whole` has the sums of each split. `split` and `weight` give each branch's split and |Dᵛ| / |D|.
        """
        of_branch, before = self.impurity(branches, criterion), self.impurity(whole, criterion)
        after = np.bincount(split, weight * of_branch, len(before)).astype(float, copy=False)
        return of_branch, before, after, np.maximum(before - after, 0)

    def loss_of_branches(self, branches: Floats, criterion: Criterion) -> float:
        """Of two splits of the same rows, the one with the lower figure is better."""
        return float(self.total_impurity(branches, criterion).sum())

    def losses_as_leaves(self, tree: "Tree", criterion: Criterion) -> Floats:
        """Each node's training loss if it is a leaf. --max-leaves keeps the leaves with the least in all."""
        return self.impurity(tree.sums, criterion) * tree.n

    @abstractmethod
    def is_pure(self, sums: Floats) -> Flags: ...

    @abstractmethod
    def impurity(self, sums: Floats, criterion: Criterion = "gain") -> Floats: ...

    @abstractmethod
    def total_impurity(self, sums: Floats, criterion: Criterion) -> Floats:
        """|D| × impurity, which adds up over the branches of a split."""

    @abstractmethod
    def tolerance(self, sums: Floats) -> Floats:
        """Two splits of a group tie if their scores differ by less than this."""

    @abstractmethod
    def worth_of_a_bit(self, sums: Floats, criterion: Criterion) -> Floats:
        """The fall in a group's impurity that shortens the description of its rows by one bit."""

    @abstractmethod
    def orderings(self, sums: Floats, whole: Floats, whole_of: Ints) -> Sequence[Floats]:
        """Keys to sort values by before dividing them in two. If there is one key, it finds the best set."""

    # Predicting and pruning.

    @abstractmethod
    def predict(self, sums: Floats, inherited: Predictions | None) -> Predicted:
        """Each group's prediction, given its parent's."""

    @abstractmethod
    def loss(self, sums: Floats, prediction: Predictions) -> Floats:
        """What it costs to give each group this prediction."""

    @property
    def loss_is_errors(self) -> bool:
        """Whether `loss` counts wrong answers, rather than their costs or their squared errors."""
        return False

    @abstractmethod
    def loss_scale(self, loss: Floats | float, largest: float) -> Floats | float:
        """What a loss's rounding error is proportional to: the loss itself, or the largest one in play."""

    def loss_tolerance(self, loss: Floats | float, largest: float) -> Floats | float:
        """Another loss ties with this one if they differ by less than this."""
        return self.loss_precision * self.loss_scale(loss, largest)

    @abstractmethod
    def validation_comparison(self, leaf: str, split: str) -> Message:
        """The validation losses of a leaf and a split, in words, where the loss is not a count of errors."""

    @abstractmethod
    def description_length(self, sums: Floats, parent: Ints, rows: Floats) -> DescriptionLength:
        """The description lengths at a tree's nodes. `rows` is each node's effective sample size."""

    # Findings. In these methods `root` is the sums of all the rows, as one column.

    @property
    def least_rate(self) -> float:
        """No rate is below this. Where it is 0, rates can be compared by their ratio."""
        return 0.0

    @property
    def greatest_rate(self) -> float:
        return 1.0 if self.has_classes else np.inf

    @abstractmethod
    def interval(
        self, sums: Floats, n: Floats, z: Floats, root: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """A confidence interval of each rate, at the effective sample size n and the normal quantile z."""

    @abstractmethod
    def log_likelihood_ratio(self, sums: Floats, whole: Floats) -> Floats:
        """The evidence, in nats, that a group's rate differs from that of the whole it is a part of.

        If it is x, the chance that as many random rows of the whole would have such a rate is at most e⁻ˣ.
        """

    @abstractmethod
    def stands_out(self, sums: Floats, root: Floats) -> tuple[Flags, Flags]:
        """Whether each node may be a finding at all, and whether its rate is far from the average."""

    def has_notable_ratio(self, sums: Floats, root: Floats) -> Flags:
        """Whether the greater of each rate and the average is at least 1.1 times the other."""
        rate, average = self.rate(sums), self.rate(root)
        return np.asarray(np.maximum(rate, average) >= _LEAST_RATIO * np.minimum(rate, average))

    def expected_difference(self, rate: float, average: float, average_now: float) -> float:
        """How far from today's average a segment would be, if it stood out as much as it did in training."""
        return rate - average

    @abstractmethod
    def leaking_gain(self, root: Floats) -> float:
        """A column with this much gain or more probably leaks the target. It is infinite if none can tell."""

    # Metrics.

    @abstractmethod
    def main_metrics(self, judged: Judgement) -> Iterator[Metric]:
        """The metrics of the tree as a whole, which the `sizes` table also has."""

    @abstractmethod
    def other_metrics(self, judged: Judgement, tree: "Tree") -> Iterator[Metric]:
        """The rest of the `metrics` table, including the metrics of a baseline that never splits."""

    def confusion(self, judged: Judgement) -> Iterator[dict[str, Any]]:
        """The rows of the `confusion` table."""
        return iter(())

    def cumulative_gains(self, judged: Judgement) -> Iterator[dict[str, float]]:
        """The rows of the `cumulative_gains` table."""
        return iter(())

    # The run file.

    def facts(self) -> dict[str, Any]:
        """The target's entries in the `run` table."""
        return {"positive": None, "positive_given": False}

    @classmethod
    @abstractmethod
    def from_facts(cls, attribute: Attribute, centre: float, facts: Mapping[str, str]) -> Self:
        """The target of a stored run, from its column and the `run` table."""

    def stored_prediction(self, prediction: Predictions) -> Predictions:
        """Predictions as the run file holds them."""
        return prediction

    def group_figures(self, sums: Floats, root: Floats) -> dict[str, Floats]:
        """The target's further columns for a branch of a candidate, and for each value in that branch."""
        return {}

    @abstractmethod
    def rule_figures(self, sums: Floats, prediction: Predictions, root: Floats) -> dict[str, Floats]:
        """The target's columns of the `rules` table, for these leaves."""

    @abstractmethod
    def finding_figures(self, sums: Floats, root: Floats) -> dict[str, Floats]:
        """The target's columns of the `findings` table, for these nodes."""
