"""Seeded tables for property tests."""

import random


def random_rows(seed, size, classes, *, spread_of_numbers):
    """Few values, so that ties, empty branches and contradictions are common."""
    rng = random.Random(seed)
    makers = {}
    for i in range(rng.randint(1, 4)):
        values = "abcde"[: rng.randint(1, 5)]
        makers[f"c{i}"] = lambda values=values: rng.choice(values)
    for i in range(rng.randint(spread_of_numbers > 10, 2)):
        makers[f"x{i}"] = lambda: round(rng.gauss(0, spread_of_numbers)) / 4
    names = rng.sample(list(makers), len(makers))
    holes = {name: rng.choice((0, 0, 0.25)) for name in names}
    rows = []
    for place in range(size):
        row = {name: None if place and rng.random() < holes[name] else makers[name]() for name in names}
        signal = (row["c0"] == "a") + ((row.get("x0") or 0) > 0)
        rows.append(row | {"y": f"k{(signal if rng.random() < 0.7 else rng.randrange(classes)) % classes}"})
    return rows
