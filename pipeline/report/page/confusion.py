"""A confusion matrix of a size that can be read."""

from collections import Counter
from typing import NamedTuple

from ...store.run_file import RunFile

_MOST_CLASSES = 30


class MatrixRow(NamedTuple):
    label: str
    cells: list[float]  # rows predicted as each shown class
    total: float  # also those predicted as a class that is not shown
    recall: float | None
    precision: float | None


class Matrix(NamedTuple):
    rows: list[MatrixRow]
    left_out: int  # classes


def confusion_matrix(run: RunFile, evaluated_on: str) -> Matrix:
    """The classes in order, or only the commonest where there are very many."""
    cells: Counter[tuple[str, str]] = Counter()
    totals = Counter(dict.fromkeys(run.tree.labels, 0))
    for row in run.records("select * from confusion where evaluated_on = ? order by actual", [evaluated_on]):
        cells[row["actual"], row["predicted"]] += row["n"]
        totals[row["actual"]] += row["n"]
    metrics = run.records("select * from metrics where evaluated_on = ?", [evaluated_on])
    value = {(row["metric"], row["label"]): row["value"] for row in metrics}
    commonest = dict(totals.most_common(_MOST_CLASSES))
    shown = [label for label in totals if label in commonest]
    rows = [
        MatrixRow(
            label,
            [cells[label, predicted] for predicted in shown],
            totals[label],
            value.get(("recall", label)),
            value.get(("precision", label)),
        )
        for label in shown
    ]
    return Matrix(rows, len(totals) - len(shown))
