"""10-fold accuracy or R², and tree size, beside Weka's J48 and R's rpart, on public datasets."""

import csv
from statistics import geometric_mean, mean

from speed import figure, ours
from timing import SHARED, measure, print_table

_SMALLEST_TO_PRUNE = 101


def accuracy(_rounds: int) -> None:
    summary = SHARED / "weka" / "summary.csv"
    if not summary.exists():
        print(f"\nNo accuracy table: it needs the datasets and Weka's figures in {SHARED}.")
        return
    with summary.open(newline="") as file:
        wekas = [row for row in csv.DictReader(file) if row["learner"] == "j48"]
    results = []
    for weka in wekas:
        figures = [float(weka["cv10_accuracy"]), int(weka["filled_leaves"])]
        for method in ("c45", "auto"):
            measure(
                ours(SHARED / "datasets" / "clean" / f"{weka['dataset']}.csv", "--method", method, "--cv", 10)
            )
            figures.append(
                100 * figure("select value from metrics where evaluated_on = 'cv' and metric = 'accuracy'")
            )
            figures.append(figure("select count(*) from rules"))
        results.append((weka["dataset"], int(weka["rows"]), figures))

    rows = [[name, f"{size:,}", *_shown(figures)] for name, size, figures in results]
    for least in (_SMALLEST_TO_PRUNE, 0):
        columns = list(zip(*(figures for _, size, figures in results if size >= least), strict=True))
        means = [(geometric_mean if place % 2 else mean)(column) for place, column in enumerate(columns)]
        title = f"Mean of the {len(columns[0])}" + (" above 100 rows" if least else "")
        rows.append([title, "", *(f"{figure:.1f}" for figure in means)])
    header = ["Dataset", "Rows", "J48 %", "J48 leaves", "c45 %", "c45 leaves", "auto %", "auto leaves"]
    print_table("Accuracy", header, rows)


def regression(_rounds: int) -> None:
    sources = sorted((SHARED / "datasets" / "numeric-target").glob("*.csv"))
    if not sources:
        print(f"\nNo regression table: it needs the datasets and rpart's figures in {SHARED}.")
        return
    with (SHARED / "peers.csv").open(newline="") as file:
        peers = {(name, learner): figures for name, learner, _metric, *figures in csv.reader(file)}
    results = []
    for source in sources:
        figures = [
            float(each) for learner in ("rpart", "rpart-tuned") for each in peers[source.stem, learner]
        ]
        measure(ours(source, "--cv", 10))
        figures.append(figure("select value from metrics where evaluated_on = 'cv' and metric = 'r2'"))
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


def _shown(figures: list[float]) -> list[str]:
    return [f"{figure}" if place % 2 else f"{figure:.1f}" for place, figure in enumerate(figures)]
