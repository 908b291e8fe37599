"""A student who works the root of an exercise with a calculator, apart from gaintree, and may slip."""

import csv
import math
from collections import Counter

from python_calamine import CalamineWorkbook

ENTROPY, WEIGHT = "Ent(Dᵛ) = −Σ pₖ log₂ pₖ", "|Dᵛ| / Σ |Dᵛ|"
LABELS = ("no", "yes")
SLIPS = (
    *("ln", "log10", "conditional_entropy", "gain_ratio", "gini", "no_weights", "sign", "miscount"),
    *("rounded_early", "other_attribute", "node_entropy"),
)


def tallies(exercise):
    """For each attribute, the rows of each value by class."""
    with (exercise.path / "table.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    return {
        name: {
            value: Counter(row[-1] for row in rows if row[column] == value)
            for value in sorted({row[column] for row in rows})
        }
        for column, name in enumerate(header[1:-1], 1)
    }


def entropy(counts, base=2):
    return -sum(n / sum(counts) * math.log(n / sum(counts), base) for n in counts if n) + 0.0


def work(exercise, slip=None, chance=None, attribute=None):
    """The cells by attribute, value and heading, unrounded. The slip is made on one attribute."""
    tables, cells = tallies(exercise), {}
    whole = sum(next(iter(tables.values())).values(), Counter())
    size = whole.total()
    for name, table in tables.items():
        own = slip if name == attribute or slip in ("ln", "log10", "rounded_early") else None
        base = {"ln": math.e, "log10": 10}.get(own, 2)
        places = 2 if own == "rounded_early" else 15
        if own == "miscount":
            value, label = chance.choice([(value, label) for value in table for label in table[value]])
            table[value][label] -= 1
            other = chance.choice([each for each in table if each != value])
            if table[value].total() and chance.random() < 0.5:
                table[other][label] += 1
            else:
                table[value][LABELS[label == "no"]] += 1
        for owner, counts in [(("D", "all rows"), whole), *(((name, each), table[each]) for each in table)]:
            cells |= {(*owner, label): counts[label] for label in LABELS}
            cells[*owner, "Rows |Dᵛ|"] = counts.total()
            cells[*owner, ENTROPY] = round(entropy(counts.values(), base), places)
        weights = {value: counts.total() / size for value, counts in table.items()}
        cells |= {(name, value, WEIGHT): weight for value, weight in weights.items()}
        if own == "no_weights":
            weights = dict.fromkeys(weights, chance.choice([1, 1 / len(weights)]))
        before = cells["D", "all rows", ENTROPY]
        after = sum(weight * cells[name, value, ENTROPY] for value, weight in weights.items())
        gini = 1 - sum(n * n / counts.total() / size for counts in table.values() for n in counts.values())
        split_info = entropy([counts.total() for counts in table.values()])
        cells |= {(name, "Conditional entropy"): after, (name, "Gini index"): gini}
        cells[name, "Gain"] = {
            "conditional_entropy": after,
            "gain_ratio": (before - after) / split_info,
            "gini": gini,
            "sign": after - before,
            "node_entropy": before,
        }.get(own, before - after)
    if slip == "other_attribute":
        cells[attribute, "Gain"] = cells[
            chance.choice([each for each in tables if each != attribute]), "Gain"
        ]
    cells["The attribute to split on",] = max(tables, key=lambda name: cells[name, "Gain"])
    return cells


def blank_cells(path):
    return (
        CalamineWorkbook.from_path(path)
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python(skip_empty_area=False)
    )


def places_of(blank):
    """The row and column, from 0, of each cell of a blank worksheet, by the keys that `work` uses."""
    found, headings, labels = {}, [], 0
    for row, cells in enumerate(blank):
        if cells[0] in ("Your name", "The attribute to split on"):
            found[cells[0],] = (row + 1, 0)
        elif cells[0] == "Attribute":
            headings, labels = cells, 1 + (cells[1] == "Value")
        elif cells[0]:
            found |= {(*cells[:labels], each): (row, column) for column, each in enumerate(headings) if each}
    return found


def rounded(cells, places):
    return {key: round(cell, places) if isinstance(cell, float) else cell for key, cell in cells.items()}
