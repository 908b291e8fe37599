"""From a confusion matrix to accuracy, baseline, precision, recall and F1."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..model.tree import Tree

# Rows, by actual and predicted label.
Confusion = Mapping[tuple[str, str], int]


def confusion_from_leaves(tree: Tree) -> Confusion:
    """The training rows' matrix, where each row is in exactly one leaf."""
    by_prediction = np.zeros((len(tree.labels), len(tree.labels)))
    np.add.at(by_prediction, tree.prediction[tree.is_leaf], tree.counts[tree.is_leaf])
    return {
        (tree.labels[actual], tree.labels[predicted]): int(by_prediction[predicted, actual])
        for predicted, actual in np.argwhere(by_prediction).tolist()
    }


def cells(tree: Tree, confusion: Confusion) -> Iterator[dict[str, Any]]:
    """Every cell, the empty ones too."""
    for actual in _labels(tree, confusion):
        for predicted in tree.labels:
            yield {"actual": actual, "predicted": predicted, "n": confusion.get((actual, predicted), 0)}


def metrics(tree: Tree, confusion: Confusion) -> Iterator[dict[str, Any]]:
    for metric, label, value in _metrics(tree, confusion):
        yield {"metric": metric, "label": label, "value": value}


def _metrics(tree: Tree, confusion: Confusion) -> Iterator[tuple[str, str | None, float]]:
    """Metric, label and value. The baseline always guesses the commonest class of the training rows."""
    actual: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    for (label, prediction), n in confusion.items():
        actual[label] += n
        predicted[prediction] += n
    right = {label: confusion.get((label, label), 0) for label in _labels(tree, confusion)}
    yield "accuracy", None, sum(right.values()) / actual.total()
    yield "baseline", None, actual[tree.label(0)] / actual.total()
    for label, hits in right.items():
        yield "precision", label, hits / max(predicted[label], 1)
        yield "recall", label, hits / max(actual[label], 1)
        yield "f1", label, 2 * hits / max(predicted[label] + actual[label], 1)


def _labels(tree: Tree, confusion: Confusion) -> list[str]:
    return sorted({*tree.labels, *(actual for actual, _ in confusion)})
