"""Writes the tables in this folder, and beside each the trees that Weka 3.6.14's J48 gives it.

Run it with Debian's `weka` installed: python tests/learn/j48/make.py
"""

import csv
import re
import subprocess
import tempfile
from pathlib import Path
from random import Random

WEKA = ["java", "-cp", "/usr/share/java/weka.jar", "weka.classifiers.trees.J48"]
OPTIONS = {"pruned": "-S", "unpruned": "-U"}
# Chosen so that a change to any constant or rule of C4.5 changes one of the trees.
SEEDS = [29, 68, 75, 81, 95, 105, 118, 124, 129, 142, 159]


def from_lines(*lines):
    return {name: cells for name, *cells in zip(*map(str.split, lines), strict=True)}


def random_table(seed):
    """Categories and numbers that tell a little about the class. Some have gaps, and one has many values."""
    random = Random(seed)
    rows, classes = random.choice([10, 20, 30, 40, 60, 80]), random.choice([2, 2, 3])
    labels = [random.randrange(classes) for _ in range(rows)]
    table = {}
    for name in "abcde"[: random.randint(2, 5)]:
        is_number, gaps, signal = (
            random.random() < 0.4,
            random.choice([0, 0, 0.1, 0.3]),
            random.random() * 0.6,
        )
        size = random.choice([6, 40] if is_number else [2, 3, 4, rows * 3 // 10 - 1, rows * 3 // 10])
        codes = [
            int((label + random.random()) * size / classes)
            if random.random() < signal
            else random.randrange(size)
            for label in labels
        ]
        table[name] = [
            "?" if random.random() < gaps else code if is_number else f"v{code:02}" for code in codes
        ]
    return table | {"class": [f"c{label}" for label in labels]}


def rare_end(rows, classes, rare, gaps=0):
    """The best cut would leave too few rows on one side, so the threshold shows how many are asked for."""
    labels = [0] * rare + [1 + (classes - 1) * place // (rows - rare) for place in range(rows - rare)]
    return {
        "x": [place + 0.5 for place in range(rows)] + ["?"] * gaps,
        "class": [f"c{label}" for label in labels + [1] * gaps],
    }


def slight_gain():
    """A sliver of the row with a gap is all that keeps the split on b from being collapsed."""
    rows = ["v0 v0 c0", "v0 v0 c0", "v0 v1 c0", "v0 v1 c1", "? v1 c1", *["v1 v0 c2", "v1 v1 c2"] * 220]
    return from_lines("a b class", *rows)


def under_one_error():
    """A leaf has a fraction of an error, whose estimate decides whether the split stays."""
    return from_lines("a class", *["v0 c0"] * 2, *["v1 c1"] * 3, *["v1 c0"] * 2, "? c0", "? c1")


def no_gain():
    """z gains nothing, yet lowers the average enough to let b in."""
    places = range(16)
    return {
        "a": [f"v{place // 4}" for place in places],
        "b": [f"v{place // 9}" for place in places],
        "z": [f"v{place % 2}" for place in places],
        "class": [f"c{place // 8}" for place in places],
    }


def exclusive_or():
    """Neither attribute gains anything alone, so growth stops at the root."""
    pairs = [(0, 0), (0, 1), (1, 0), (1, 1)] * 3
    return {
        "a": [f"v{a}" for a, _ in pairs],
        "b": [f"v{b}" for _, b in pairs],
        "class": [f"c{a ^ b}" for a, b in pairs],
    }


def near_values():
    """The classes change at gaps just under and just over the least that can be cut."""
    values = {"1.000000": "c0", "1.000009": "c1", "2.000000": "c2", "2.000011": "c3"}
    cells = [cell for cell, rows in zip(values, (5, 4, 5, 4), strict=True) for _ in range(rows)]
    return {"x": cells, "class": [values[cell] for cell in cells]}


def tables():
    return {
        "share-of-a-side": rare_end(rows=150, classes=3, rare=3),
        "most-of-a-side": rare_end(rows=540, classes=2, rare=22),
        "side-with-gaps": rare_end(rows=100, classes=2, rare=3, gaps=40),
        "slight-gain": slight_gain(),
        "no-gain": no_gain(),
        "exclusive-or": exclusive_or(),
        "under-one-error": under_one_error(),
        "near-values": near_values(),
        **{f"random-{seed}": random_table(seed) for seed in SEEDS},
    }


def write_table(path, table):
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([table, *zip(*table.values(), strict=True)])


def as_arff(table):
    """It declares the values that occur, in code-point order, which is all that a CSV file can say."""
    lines = ["@relation table"]
    for name, cells in table.items():
        values = sorted({str(cell) for cell in cells} - {"?"})
        lines.append(
            f"@attribute {name} " + ("numeric" if values[0][0].isdigit() else f"{{{','.join(values)}}}")
        )
    return "\n".join(
        [*lines, "@data", *(",".join(map(str, row)) for row in zip(*table.values(), strict=True))]
    )


def wekas_tree(table, option):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        path.write_text(as_arff(table))
        output = subprocess.check_output([*WEKA, option, "-no-cv", "-t", path], text=True)
    return re.search(r"(?s)-{10,}\s+(.*?)\s+Number of Leaves", output)[1] + "\n"


if __name__ == "__main__":
    here = Path(__file__).parent
    for name, table in tables().items():
        write_table(here / f"{name}.csv", table)
        for kind, option in OPTIONS.items():
            (here / f"{name}.{kind}.txt").write_text(wekas_tree(table, option))
