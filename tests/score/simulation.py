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
    "channel": lambda t: 0.1 + 0.6 * (t["plan"] == "p0"),
    "rare": lambda t: 0.01 + 0.06 * (t["z"] > 0.75),
}
SEARCH = {"max_conditions": 3}
# A truth, the kind of target, and options.
CASES = [
    *((truth, "classes", {}) for truth in TRUTHS if truth != "channel"),
    ("noise", "classes", {"method": "cart"}),
    ("slope", "classes", {"method": "cart"}),
    *((truth, "classes", {"weight": "w"}) for truth in ("noise", "slope")),
    *((truth, "numbers", {}) for truth in ("noise", "slope")),
    *((truth, "spending", {}) for truth in ("noise", "channel")),
    ("noise", "spending", {"method": "cart", "max_depth": 6}),
    *((truth, "classes", SEARCH) for truth in ("noise", "faint", "pocket", "slope", "towns")),
    ("noise", "numbers", SEARCH),
    *((truth, "spending", SEARCH) for truth in ("noise", "channel")),
]


def rows(chance, n):
    def category(letter, values):
        return np.array([f"{letter}{value}" for value in range(values)], object)[
            chance.integers(values, size=n)
        ]

    numbers = {name: chance.random(n).round(3) for name in ("x", "z", "u")}
    return numbers | {"plan": category("p", 3), "town": category("t", 30), "flag": category("f", 2)}


def trial(seed, truth, kind, options, n=2000):
    """Whether the intervals of the top finding and the top low finding hold the true rate, if they exist."""
    chance = np.random.default_rng(seed)
    table = rows(chance, n)
    rate = TRUTHS[truth](table)
    if "weight" in options:
        table["w"] = chance.lognormal(0, 0.7, n)
    if kind == "classes":
        table["y"] = np.where(chance.random(n) < rate, "yes", "no").astype(object)
    elif kind == "numbers":
        table["y"] = rate * chance.exponential(size=n)
    else:  # most rows spend nothing, and the amounts of the others are lognormal, with a mean of 2
        table["y"] = (chance.random(n) < rate / 2) * 2 * chance.lognormal(-(1.5**2) / 2, 1.5, n)
    with gaintree.run(table, target="y", cv=0, threads=1, no_report=True, **options) as run:
        tops = [*run.file.findings[:1], *run.file.low_findings[:1]]
    world = rows(chance, 20_000 if tops else 0)
    world["rate"] = TRUTHS[truth](world)
    held = []
    for top in tops:
        [(true_rate,)] = (
            duckdb.connect().execute(f"select avg(rate) from world where {top.condition}").fetchall()
        )
        held.append(top.rate_low <= true_rate <= top.rate_high)
    return held


if __name__ == "__main__":
    for case in CASES:
        runs = [held for seed in range(int(sys.argv[1])) if (held := trial(seed, *case))]
        held = [each for own in runs for each in own]
        print(
            *case, f"{len(runs)} runs with a finding; {sum(held)} of {len(held)} intervals held", flush=True
        )
