"""10-fold accuracy or R², and tree size, beside Weka's J48 and R's rpart, on public datasets."""

import csv
from collections.abc import Sequence
from statistics import geometric_mean, mean

from speed import figure, ours
from timing import SHARED, measure, print_table

_SMALLEST_TO_PRUNE = 101
_FORMATS = {"%": ".1f", "leaves": ".1f", "Brier": ".3f"}
_COLUMNS = [
    *((learner, kind) for learner in ("J48", "rpart", "Tuned") for kind in ("%", "leaves")),
    *((method, kind) for method in ("c45", "auto") for kind in _FORMATS),
]


def accuracy(_rounds: int) -> None:
    summary = SHARED / "weka" / "summary.csv"
    if not summary.exists():
        print(f"\nNo accuracy table: it needs the datasets and Weka's figures in {SHARED}.")
        return
    with summary.open(newline="") as file:
        wekas = [row for row in csv.DictReader(file) if row["learner"] == "j48"]
    peers, results = _peers(), []
    for weka in wekas:
        name, figures = weka["dataset"], [float(weka["cv10_accuracy"]), int(weka["filled_leaves"])]
        for learner in ("rpart", "rpart-tuned"):
            figures += peers.get((name, learner), [None, None])
        for method in ("c45", "auto"):
            measure(ours(SHARED / "datasets" / "clean" / f"{name}.csv", "--method", method, "--cv", 10))
            figures += [100 * _cross_validated("accuracy"), figure("select count(*) from rules")]
            figures.append(_cross_validated("brier"))
        results.append((name, int(weka["rows"]), figures))

    rows = [[name, f"{size:,}", *_shown(figures)] for name, size, figures in results]
    for least in (_SMALLEST_TO_PRUNE, 0):
        columns = list(zip(*(figures for _, size, figures in results if size >= least), strict=True))
        means = [
            None if None in column else (geometric_mean if kind == "leaves" else mean)(column)
            for (_learner, kind), column in zip(_COLUMNS, columns, strict=True)
        ]
        title = f"Mean of the {len(columns[0])}" + (" above 100 rows" if least else "")
        rows.append([title, "", *_shown(means)])
    print_table("Accuracy", ["Dataset", "Rows", *map(" ".join, _COLUMNS)], rows)


def _peers() -> dict[tuple[str, str], list[float]]:
    """The cross-validated figure and the leaves, by dataset and learner."""
    with (SHARED / "peers.csv").open(newline="") as file:
        return {
            (row["dataset"], row["learner"]): [float(row["cv10"]), float(row["leaves"])]
            for row in csv.DictReader(file)
        }


def _cross_validated(metric: str) -> float:
    return figure(f"select value from metrics where evaluated_on = 'cv' and metric = '{metric}'")


def regression(_rounds: int) -> None:
    sources = sorted((SHARED / "datasets" / "numeric-target").glob("*.csv"))
    if not sources:
        print(f"\nNo regression table: it needs the datasets and rpart's figures in {SHARED}.")
        return
    peers, results = _peers(), []
    for source in sources:
        figures = [each for learner in ("rpart", "rpart-tuned") for each in peers[source.stem, learner]]
        measure(ours(source, "--cv", 10))
        figures.append(_cross_validated("r2"))
        figures.append(figure("select count(*) from rules"))
        results.append((source.stem, f"{figure('select n from nodes where node = 0'):,.0f}", figures))
    columns = zip(*(figures for *_, figures in results), strict=True)
    means = [(geometric_mean if place % 2 else mean)(column) for place, column in enumerate(columns)]
    rows: list[list[object]] = [
        [name, size, *(f"{each:.3g}" if place % 2 else f"{each:.3f}" for place, each in enumerate(figures))]
        for name, size, figures in (*results, ("Mean", "", means))
    ]
    header = [f"{learner} {figure}" for learner in ("rpart", "Tuned", "auto") for figure in ("R²", "leaves")]
    print_table("Regression", ["Dataset", "Rows", *header], rows)


def _shown(figures: Sequence[float | None]) -> list[str]:
    return [
        "" if each is None else format(each, _FORMATS[kind]).removesuffix(".0" * (kind == "leaves"))
        for (_learner, kind), each in zip(_COLUMNS, figures, strict=True)
    ]
