"""Tables with known rates. `python tests/score/simulation.py RUNS` measures the findings on them."""

import sys

import duckdb
import numpy as np

import gaintree

# The true rate, or mean, of each row.
TRUTHS = {
    "noise": lambda t: np.full(len(t["x"]), 0.2),
    "faint": lambda t: 0.2 + 0.13 * (t["x"] > 0.7),
    "pocket": lambda t: 0.1 + 0.25 * ((t["x"] > 0.6) & (t["plan"] == "p0")),
    "slope": lambda t: 1 / (1 + np.exp(3 - 2 * t["x"] - 1.5 * t["z"])),
    "twins": lambda t: 0.1 + 0.4 * (t["x"] * 8 % 2 > 1.5),
    "towns": lambda t: 0.05 + 0.35 * np.array([int(town[1:]) for town in t["town"]]) / 30,
    "rare": lambda t: 0.01 + 0.06 * (t["z"] > 0.75),
}
# A truth, the kind of target, and options.
CASES = [
    *((truth, "classes", {}) for truth in TRUTHS),
    ("noise", "classes", {"method": "cart"}),
    ("slope", "classes", {"method": "cart"}),
    ("noise", "classes", {"weight": "w"}),
    ("slope", "classes", {"weight": "w"}),
    ("noise", "numbers", {}),
    ("slope", "numbers", {}),
]


def rows(chance, n):
    def category(letter, values):
        return np.array([f"{letter}{value}" for value in range(values)], object)[
            chance.integers(values, size=n)
        ]

    numbers = {name: chance.random(n).round(3) for name in ("x", "z", "u")}
    return numbers | {"plan": category("p", 3), "town": category("t", 30), "flag": category("f", 2)}


def trial(seed, truth, kind, options, n=2000):
    """Whether the top finding's interval holds its true rate, or None if there is no finding."""
    chance = np.random.default_rng(seed)
    table = rows(chance, n)
    rate = TRUTHS[truth](table)
    if "weight" in options:
        table["w"] = chance.lognormal(0, 0.7, n)
    if kind == "classes":
        table["y"] = np.where(chance.random(n) < rate, "yes", "no").astype(object)
    else:
        table["y"] = rate * chance.exponential(size=n)
    with gaintree.run(table, target="y", cv=0, threads=1, **options) as run:
        top = run.sql("select condition, rate_low, rate_high from findings where rank = 1").fetchall()
    if not top:
        return None
    [(condition, low, high)] = top
    world = rows(chance, 20_000)
    world["rate"] = TRUTHS[truth](world)
    [(true_rate,)] = duckdb.connect().execute(f"select avg(rate) from world where {condition}").fetchall()
    return low <= true_rate <= high


if __name__ == "__main__":
    for case in CASES:
        held = [each for seed in range(int(sys.argv[1])) if (each := trial(seed, *case)) is not None]
        print(*case, f"{len(held)} runs with a finding; its interval held in {sum(held)}", flush=True)
