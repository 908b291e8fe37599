"""A target of classes. Its sums are the counts of each class."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from ..base.messages import Message, _
from .arrays import Flags, Floats, Ints, Predictions, ratio, sum_by, x_log_x
from .attribute import Attribute
from .judgement import Judgement, Metric
from .reasons import ClassTie
from .settings import Criterion
from .target import DescriptionLength, Predicted, Target, divergence

if TYPE_CHECKING:
    from .tree import Tree

_TIE, _TIE_OF_WEIGHTS = 1e-12, 1e-11
_MOST_ORDERINGS = 10
_FEWEST_POSITIVES = 3  # that a finding has, or that a low finding would have at the average rate
# A column leaks if it removes this share of the entropy, unless so few rows are outside the commonest class
# that it could set them apart by luck.
_LEAKING_SHARE, _FEWEST_ROWS_OF_OTHER_CLASSES = 0.95, 10
# Probabilities are clipped as in scikit-learn, so that one sure mistake doesn't make the log loss infinite.
_LEAST_PROBABILITY = float(np.finfo(float).eps)
_MOST_POINTS_OF_A_CURVE = 101

Label = TypeVar("Label")


def rarest(sizes: Mapping[Label, float]) -> Label:
    """The smallest class. A tie goes to the last in order, so that yes, 是, true and 1 win."""
    return min(reversed(list(sizes)), key=sizes.__getitem__)


@dataclass(frozen=True)
class Classes(Target):
    positive: int | None = None  # the class that rates are of; None until it is settled
    favoured: int | None = None  # the class that wins ties
    costs: tuple[float, ...] = ()  # the cost of misclassifying a row of each class; empty if all cost 1

    has_classes = True
    impurity_name = "entropy"
    stratum = "label"
    loss_precision = 1e-12
    pure_reason = _("pure: all rows have one class")

    @property
    def _own_width(self) -> int:
        return len(self.attribute.values)

    @property
    def _tie(self) -> float:
        return _TIE_OF_WEIGHTS if self.is_weighted else _TIE

    def _add_up_own(self, label: Ints, amounts: Floats, group: Ints, groups: int) -> Floats:
        counts = np.bincount(label * groups + group, amounts[0], self._own_width * groups)
        return counts.astype(float, copy=False).reshape(self._own_width, groups)

    def with_positive(self, whole: Floats) -> Self:
        """The target with a positive class: the one that was named, or else the rarest."""
        if self.positive is not None:
            return self
        return replace(self, positive=rarest(dict(enumerate(self.counts(whole)[:, 0]))))

    @property
    def loss_is_errors(self) -> bool:
        return not self.costs

    def counts(self, sums: Floats) -> Floats:
        return sums[:-2] if self.is_weighted else sums

    def totals(self, sums: Floats) -> Floats:
        return self.counts(sums)

    def costed_counts(self, sums: Floats) -> Floats:
        """Each class's count times its misclassification cost. A class that training lacked costs 1."""
        counts = self.counts(sums)
        if not self.costs:
            return counts
        costs = np.pad(self.costs, (0, len(counts) - len(self.costs)), constant_values=1)
        return np.asarray(counts * costs[:, None])

    def rate(self, sums: Floats) -> Floats:
        return ratio(sums[self.rate_index], self.weight(sums))

    @property
    def rate_index(self) -> int:
        assert self.positive is not None
        return self.positive

    def is_pure(self, sums: Floats) -> Flags:
        return np.asarray(np.count_nonzero(self.counts(sums), axis=0) == 1)

    def impurity(self, sums: Floats, criterion: Criterion = "gain") -> Floats:
        """Ent(D) = −Σ pₖ log₂ pₖ, Gini(D) = 1 − Σ pₖ², or Error(D) = 1 − max pₖ"""
        if criterion == "error":
            return ratio(self.total_impurity(sums, criterion), self.weight(sums))
        shares = ratio(self.counts(sums), self.weight(sums))
        if criterion == "gini":
            return np.asarray(1.0 - np.square(shares).sum(axis=0))
        # The sum is subtracted from zero because negating it would give a pure node -0.0.
        return np.asarray(0.0 - x_log_x(shares).sum(axis=0))

    def total_impurity(self, sums: Floats, criterion: Criterion) -> Floats:
        counts, n = self.counts(sums), self.weight(sums)
        if criterion == "error":
            return np.asarray(counts.sum(axis=0) - counts.max(axis=0))
        if criterion == "gini":
            return np.asarray(n - ratio(np.square(counts).sum(axis=0), n))
        return np.asarray(x_log_x(n) - x_log_x(counts).sum(axis=0))

    def information(self, sums: Floats) -> Floats:
        return np.minimum(self.impurity(sums), 1)

    def tolerance(self, sums: Floats) -> Floats:
        return np.full(sums.shape[1], self._tie)

    def worth_of_a_bit(self, sums: Floats, criterion: Criterion) -> Floats:
        """n × gain is in bits. A fall in Gini is turned into bits by way of χ², which both approach.

        A misclassified row counts as one bit.
        """
        per_row = 1 / self.effective_rows(sums)
        if criterion != "gini":
            return per_row
        degrees = np.maximum(np.count_nonzero(self.counts(sums), axis=0) - 1, 1)
        return np.asarray(per_row * 2 * math.log(2) * self.impurity(sums, "gini") / degrees)

    def orderings(self, sums: Floats, whole: Floats, whole_of: Ints) -> Sequence[Floats]:
        """The share of each of the node's commonest classes. For two classes, one is enough."""
        counts = self.counts(sums)
        commonest = np.argsort(-np.round(ratio(self.counts(whole), self.weight(whole)), 10), 0, kind="stable")
        tried = commonest[: 1 if len(counts) == 2 else _MOST_ORDERINGS]
        return [
            ratio(counts[label[whole_of], np.arange(len(whole_of))], self.weight(sums)) for label in tried
        ]

    def predict(self, sums: Floats, inherited: Predictions | None) -> Predicted:
        """The cheapest class. A tie goes to the favoured class, else the parent's, else the first."""
        costed_counts = self.costed_counts(sums)
        is_best = costed_counts >= costed_counts.max(axis=0) * (1 - self._tie)
        prediction, tie = np.argmax(is_best, axis=0), np.full(costed_counts.shape[1], ClassTie.FIRST)
        for choice, reason in ((inherited, ClassTie.PARENT), (self.favoured, ClassTie.POSITIVE)):
            if choice is not None:
                applies = is_best[choice, np.arange(len(tie))]
                prediction, tie = np.where(applies, choice, prediction), np.where(applies, reason, tie)
        return Predicted(prediction, np.where(is_best.sum(axis=0) > 1, tie, ClassTie.NONE), is_best)

    def loss(self, sums: Floats, prediction: Predictions) -> Floats:
        """The rows of other classes, each at its cost."""
        costed_counts = self.costed_counts(sums)
        return np.asarray(costed_counts.sum(axis=0) - costed_counts[prediction, np.arange(len(prediction))])

    def loss_scale(self, loss: Floats | float, largest: float) -> Floats | float:
        return largest

    def validation_comparison(self, leaf: str, split: str) -> Message:
        return _("on the validation rows a leaf costs {leaf} and the split {split}", leaf=leaf, split=split)

    def description_length(self, sums: Floats, parent: Ints, rows: Floats) -> DescriptionLength:
        counts, n = self.counts(sums), self.weight(sums)
        classes, scale = int(np.count_nonzero(counts[:, 0])), ratio(rows, n)
        as_leaf = _bits_of_labels(counts * scale, classes)
        if (rows == n).all():
            return DescriptionLength(as_leaf)
        # A split is judged at its own node's effective size, so its children are measured again at that size.
        as_child = _bits_of_labels(counts * scale[parent], classes)
        return DescriptionLength(
            as_leaf, split_bits=sum_by(parent[1:], (as_child - as_leaf)[None, 1:], len(n))[0]
        )

    def interval(
        self, sums: Floats, n: Floats, z: Floats, root: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Wilson's score interval."""
        rate = self.rate(sums)
        middle = (n * rate + z**2 / 2) / (n + z**2)
        half = z * np.sqrt(n * np.maximum(rate * (1 - rate), 0) + z**2 / 4) / (n + z**2)
        return np.clip(middle - half, 0, rate), np.clip(middle + half, rate, 1)

    def log_likelihood_ratio(self, sums: Floats, whole: Floats) -> Floats:
        """n × the Kullback–Leibler divergence of the group's rate from the whole's."""
        return np.asarray(self.effective_rows(sums) * divergence(self.rate(sums), self.rate(whole)))

    def stands_out(self, sums: Floats, root: Floats) -> tuple[Flags, Flags]:
        rate, average = self.rate(sums), self.rate(root)
        has_positives = np.maximum(rate, average) * self.rows(sums) > _FEWEST_POSITIVES - 0.5
        return (abs(rate - average) > 1e-9 * average) & has_positives, self.has_notable_ratio(sums, root)

    def expected_difference(self, rate: float, average: float, average_now: float) -> float:
        """The smaller of two differences: that at the same lift, and that at the same odds ratio."""
        same_lift = rate * average_now / average
        others = (1 - rate) * (1 - average_now) / (1 - average)
        same_odds = same_lift / (same_lift + others) if same_lift else 0
        return min(same_lift - average_now, same_odds - average_now, key=abs)

    def leaking_gain(self, root: Floats) -> float:
        others = self.rows(root)[0] * (1 - self.counts(root).max() / self.weight(root)[0])
        return np.inf if others < _FEWEST_ROWS_OF_OTHER_CLASSES else self.impurity(root)[0] * _LEAKING_SHARE

    def main_metrics(self, judged: Judgement) -> Iterator[Metric]:
        counts, n, positive = self.counts(judged.sums), self.weight(judged.sums).sum(), self.rate_index
        yield Metric("accuracy", counts[judged.prediction, np.arange(counts.shape[1])].sum() / n)
        if self.costs:
            yield Metric("cost", self.loss(judged.sums, judged.prediction).sum() / n)
        shares = np.pad(judged.answers, ((0, len(counts) - len(judged.answers)), (0, 0)))
        if 0 < counts[positive].sum() < n:
            area = _area_under_curve(
                shares[positive], counts[positive], counts.sum(axis=0) - counts[positive]
            )
            yield Metric("auc", area, self.attribute.values[positive])
        yield Metric("log_loss", 0.0 - (counts * np.log(np.maximum(shares, _LEAST_PROBABILITY))).sum() / n)
        # The Brier score is Σₖ (pₖ − [k is right])². It is halved for two classes, so that it is (p − y)².
        squares = (counts * (np.square(shares).sum(axis=0) + 1 - 2 * shares)).sum()
        yield Metric("brier", squares / n / (2 if len(counts) == 2 else 1))

    def other_metrics(self, judged: Judgement, tree: "Tree") -> Iterator[Metric]:
        """The baseline predicts the same class in every fold: the commonest class of the run's `tree`.

        Where classes nearly tie, a fold's own commonest class would be the one that its held-out rows lack.
        """
        n, labels = self.weight(judged.sums).sum(), self.attribute.values
        yield Metric("baseline", self.counts(judged.sums)[tree.commonest_class].sum() / n)
        if curve := self._gains_curve(judged):
            yield Metric("top_tenth", float(np.interp(0.1, *curve)), labels[self.rate_index])
        if self.costs:
            cheapest = np.full(len(judged.node), tree.prediction[0])
            yield Metric("baseline_cost", self.loss(judged.sums, cheapest).sum() / n)
        matrix = self._confusion_matrix(judged)
        hits, actual, predicted = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
        figures = {
            "precision": ratio(hits, predicted),
            "recall": ratio(hits, actual),
            "f1": ratio(2 * hits, predicted + actual),
        }
        for label, place in sorted((label, place) for place, label in enumerate(labels)):
            yield from (Metric(name, figure[place], label) for name, figure in figures.items())

    def confusion(self, judged: Judgement) -> Iterator[dict[str, Any]]:
        """Every cell of the matrix, including the empty ones."""
        labels = self.attribute.values
        for actual, row in sorted(zip(labels, self._confusion_matrix(judged).tolist(), strict=True)):
            for predicted, n in zip(labels, row[: len(judged.answers)], strict=False):
                yield {"actual": actual, "predicted": predicted, "n": n}

    def _confusion_matrix(self, judged: Judgement) -> Floats:
        """A row for each actual class, and a column for each predicted one."""
        counts = self.counts(judged.sums)
        return sum_by(judged.prediction, counts, len(counts))

    def cumulative_gains(self, judged: Judgement) -> Iterator[dict[str, float]]:
        """The curve's corners. A curve with too many is sampled at each hundredth instead."""
        if curve := self._gains_curve(judged):
            most = _MOST_POINTS_OF_A_CURVE
            shares = curve[0] if len(curve[0]) <= most else np.arange(most) / (most - 1)
            yield from ({"share": share, "caught": float(np.interp(share, *curve))} for share in shares)

    def _gains_curve(self, judged: Judgement) -> tuple[Floats, Floats] | None:
        """The cumulative shares of all rows and of the positive rows, likeliest to be positive first.

        The curve is straight between its corners, since rows with the same probability are taken evenly.
        """
        if self.positive is None:
            return None
        _scores, place = np.unique(-np.round(judged.answers[self.positive], 12), return_inverse=True)
        rows, positives = (
            np.append(0, np.bincount(place, each).cumsum())
            for each in (self.weight(judged.sums), judged.sums[self.positive])
        )
        return (rows / rows[-1], positives / positives[-1]) if 0 < positives[-1] < rows[-1] else None

    def facts(self) -> dict[str, Any]:
        if self.positive is None:
            return super().facts()
        labels = self.attribute.values
        return {
            "positive": labels[self.positive],
            "positive_given": self.favoured is not None,
            "cost": json.dumps(dict(zip(labels, self.costs, strict=False)), ensure_ascii=False),
        }

    @classmethod
    def from_facts(cls, attribute: Attribute, centre: float, facts: Mapping[str, str]) -> Self:
        positive = attribute.values.index(facts["positive"])
        favoured = positive if facts["positive_given"] == "true" else None
        costs = tuple(json.loads(facts.get("cost", "{}")).values())
        return cls(attribute, facts.get("weight") is not None, positive, favoured, costs)

    def stored_prediction(self, prediction: Predictions) -> Predictions:
        return np.asarray(np.array(self.attribute.values, object)[prediction])

    def rule_figures(self, sums: Floats, prediction: Predictions, root: Floats) -> dict[str, Floats]:
        rate = self.rate(sums)
        return {
            "confidence": sums[prediction, np.arange(len(prediction))] / self.weight(sums),
            "positive_rate": rate,
            "lift": rate / (self.rate(root)[0] or np.nan),
        }

    def finding_figures(self, sums: Floats, root: Floats) -> dict[str, Floats]:
        rate = self.rate(sums)
        return {"positives": rate * self.weight(sums), "positive_rate": rate, "lift": rate / self.rate(root)}


def _bits_of_labels(counts: Floats, classes: int) -> Floats:
    """−log₂ (Πₖ Γ(cₖ + α) / Γ(α)) / Γ(n + 1), where α = 1 / K, for each column of a count array."""
    by_class = _log_gamma(counts + 1 / classes) - math.lgamma(1 / classes)
    return np.asarray((_log_gamma(counts.sum(axis=0) + 1) - by_class.sum(axis=0)) / math.log(2))


def _log_gamma(x: Floats) -> Floats:
    distinct, place = np.unique(x, return_inverse=True)
    return np.array([math.lgamma(number) for number in distinct.tolist()])[place].reshape(x.shape)


def _area_under_curve(score: Floats, positives: Floats, negatives: Floats) -> float:
    """The chance that a positive row outranks a negative one. A tie counts for half."""
    _scores, place = np.unique(np.round(score, 12), return_inverse=True)
    above, below = np.bincount(place, positives), np.bincount(place, negatives)
    return float((above * (np.cumsum(below) - below / 2)).sum() / (above.sum() * below.sum()))
