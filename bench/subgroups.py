"""The top three findings beside those of pysubgroup's beam search, judged on rows that neither has seen.

Libraries are imported inside the functions, since run.py's own memory counts towards that of its children.
"""

import json
import math
import subprocess
import warnings
from statistics import mean

from timing import BENCH, SHARED, WORK, own_environment, print_table

_TOP, _CONDITIONS, _FEWEST_ROWS = 3, 3, 200
_PEER = "pysubgroup==0.9.0"


def subgroups(rounds: int) -> None:
    """Each round divides every table in half at random, with the round's number as its seed."""
    import numpy as np
    import pandas as pd

    paths = sorted((SHARED / "datasets" / "clean").glob("*.csv"))
    tables = {path.stem: pd.read_csv(path, keep_default_na=False, na_values=[""]) for path in paths}
    tables = {
        name: table
        for name, table in tables.items()
        if table.iloc[:, -1].nunique() == 2 and len(table) >= _FEWEST_ROWS and not name.endswith("-test")
    }
    if not tables:
        print(f"\nNo table of subgroups: it needs the datasets in {SHARED}.")
        return
    warnings.filterwarnings("ignore", ".* has a value that training never saw")
    results = {
        name: np.mean([_trial(table, seed) for seed in range(rounds)], axis=0)
        for name, table in tables.items()
    }
    rows = [[name, f"{len(tables[name]):,}", *_shown(figures)] for name, figures in results.items()]
    rows.append(["Mean", "", *_shown([*map(mean, zip(*results.values(), strict=True))])])
    header = [
        "pysubgroup",
        "With thresholds",
        f"--max-conditions {_CONDITIONS}",
        "Findings",
        "Default",
        "Findings",
    ]
    print_table("Subgroups", ["Dataset", "Rows", *header], rows)


def _trial(table, seed: int) -> list[float]:
    """The peer's two qualities, and ours with the number of findings, with and without --max-conditions."""
    import numpy as np

    import gaintree

    shuffled, target = table.sample(frac=1, random_state=seed), table.columns[-1]
    positive = table[target].value_counts().idxmin()
    WORK.mkdir(parents=True, exist_ok=True)
    train, test = WORK / "subgroups-train.csv", WORK / "subgroups-test.csv"
    shuffled[: len(table) // 2].to_csv(train, index=False)
    shuffled[len(table) // 2 :].to_csv(test, index=False)
    is_positive = (shuffled[target] == positive).to_numpy()[len(table) // 2 :]

    line = [own_environment(_PEER), BENCH / "subgroups_peer.py", train, test, positive, _TOP, _CONDITIONS]
    covered = json.loads(subprocess.run([*map(str, line)], check=True, stdout=subprocess.PIPE).stdout)
    figures = [_quality(np.array(each), is_positive) for each in covered]
    for most in (_CONDITIONS, None):
        with gaintree.run(
            train, target=target, positive=str(positive), max_conditions=most, cv=0, no_report=True
        ) as run:
            ranks = run.predict(test).df()["finding"].astype(float).to_numpy()
            figures += [_quality(ranks <= _TOP, is_positive), len(run.findings)]
    return figures


def _quality(is_covered, is_positive) -> float:
    """√share × (rate − average), of the rows that any of the top segments holds."""
    if not is_covered.any():
        return 0.0
    return math.sqrt(is_covered.mean()) * (is_positive[is_covered].mean() - is_positive.mean())


def _shown(figures) -> list[str]:
    return [
        format(each, style)
        for each, style in zip(figures, (".3f", ".3f", ".3f", ".1f", ".3f", ".1f"), strict=True)
    ]
