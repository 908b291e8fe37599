"""Simulated comparisons whose truth is known.

`python tests/compare/trials.py 100` measures 100 runs of each. Any further words choose trials by name.
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from gaintree.options import Options
from gaintree.run.comparison import assess_comparison
from gaintree.run.fit import fit
from gaintree.run.prepare import prepare

VALUES = {"plan": 2, "device": 2, "channel": 3, "tier": 4, "browser": 5, "region": 8, "city": 40}
SIDES = {
    "effect": {"treatment": "side", "control": "a"},
    "change": {"period": "side", "from_": "a", "to": "b"},
}


class Trial(NamedTuple):
    """`mean` takes the attributes and whether each row is on side b. `tilt` gives the chance that it is."""

    question: str
    mean: object
    causes: tuple = ()  # the attributes that the tree must ask about; with none, it must ask nothing
    rows: int = 8000
    tilt: object = lambda x: 0.5
    is_amount: bool = False
    entities: str | None = None  # "one side" if each is on only one, or "both sides"


def fifth(x):
    return x["browser"] == 0


def usual(x):
    """A rate that depends on the attributes, alike on both sides."""
    return 0.15 + 0.1 * x["plan"] + 0.03 * x["tier"] + 0.001 * x["age"]


TRIALS = {
    "effect: none differs": Trial("effect", lambda x, b: usual(x) + 0.05 * b),
    "effect: none differs, 300 rows": Trial("effect", lambda x, b: usual(x) + 0.05 * b, rows=300),
    "effect: a fifth gains 15 points more": Trial(
        "effect", lambda x, b: usual(x) + b * (0.05 + 0.15 * fifth(x)), ("browser",)
    ),
    "effect: a threshold": Trial("effect", lambda x, b: usual(x) + 0.15 * b * (x["age"] > 55), ("age",)),
    "effect: faint": Trial("effect", lambda x, b: usual(x) + 0.07 * b * fifth(x), None),
    "effect: unequal arms, none differs": Trial("effect", lambda x, b: usual(x), tilt=lambda x: 0.9),
    "effect: unequal arms": Trial(
        "effect", lambda x, b: usual(x) + 0.25 * b * fifth(x), ("browser",), tilt=lambda x: 0.9
    ),
    "effect: rare outcome, none differs": Trial("effect", lambda x, b: usual(x) / 30, tilt=lambda x: 0.8),
    "effect: rare outcome": Trial(
        "effect", lambda x, b: usual(x) / 30 + 0.03 * b * fifth(x), ("browser",), rows=20_000
    ),
    "effect: skewed amount, none differs": Trial(
        "effect", lambda x, b: 100 * usual(x), tilt=lambda x: 0.8, is_amount=True
    ),
    "effect: skewed amount": Trial(
        "effect", lambda x, b: 100 * usual(x) + 60 * b * fifth(x), ("browser",), is_amount=True
    ),
    "effect: entities, none differs": Trial("effect", lambda x, b: usual(x), entities="one side"),
    "effect: entities": Trial(
        "effect", lambda x, b: usual(x) + 0.3 * b * fifth(x), ("browser",), entities="one side"
    ),
    "change: none differs": Trial("change", lambda x, b: usual(x) - 0.03 * b, rows=20_000),
    "change: a fall": Trial("change", lambda x, b: usual(x) - 0.1 * b * fifth(x), ("browser",), rows=20_000),
    "change: a harmless shift": Trial(
        "change", lambda x, b: usual(x), tilt=lambda x: 0.4 + 0.2 * x["device"]
    ),
    "change: Simpson's paradox": Trial(
        "change", lambda x, b: usual(x) + 0.02 * b, ("plan",), tilt=lambda x: 0.75 - 0.5 * x["plan"]
    ),
    "change: a fall and a shift": Trial(
        "change",
        lambda x, b: usual(x) - 0.1 * b * fifth(x),
        ("browser", "plan"),
        rows=20_000,
        tilt=lambda x: 0.55 - 0.1 * x["plan"],
    ),
    "change: rare outcome, none differs": Trial("change", lambda x, b: usual(x) / 30, tilt=lambda x: 0.2),
    "change: skewed amount, none differs": Trial("change", lambda x, b: 100 * usual(x), is_amount=True),
    "change: entities, none differs": Trial("change", lambda x, b: usual(x), entities="one side"),
    "change: a panel, none differs": Trial("change", lambda x, b: usual(x), entities="both sides"),
    "change: a panel": Trial(
        "change", lambda x, b: usual(x) + 0.2 * b * fifth(x), ("browser",), entities="both sides"
    ),
}


def draw(trial, seed):
    """A table, and each row's true mean. An entity has 8 rows, which share all but two of the attributes."""
    random, rows = np.random.default_rng(seed), trial.rows
    entity = np.arange(rows) // (8 if trial.entities else 1)
    x = {name: random.integers(values, size=rows) for name, values in VALUES.items()}
    x |= {"age": random.integers(18, 80, rows), "score": random.normal(size=rows).round(3)}
    x |= {"visits": random.poisson(3, rows)}
    x = {name: own if name in ("channel", "visits") else own[entity] for name, own in x.items()}
    b = (
        random.random(rows)[entity] < trial.tilt(x)
        if trial.entities != "both sides"
        else np.arange(rows) % 2 > 0
    )
    mean = trial.mean(x, b)
    if trial.is_amount:  # 70% are 0, and the rest are lognormal
        y = (mean * (random.random(rows) < 0.3) / 0.3 * random.lognormal(-0.72, 1.2, rows)).round(2)
    else:
        # An entity's rows on one side share their luck 6 times in 10.
        is_shared = random.random(rows) < 0.6 * bool(trial.entities)
        luck = np.where(is_shared, random.random((2, rows))[b.astype(int), entity], random.random(rows))
        y = np.where(luck < mean, "yes", "no")
    columns = {name: np.char.add("v", own.astype(str)) if name in VALUES else own for name, own in x.items()}
    columns |= {"customer": entity} if trial.entities else {}
    return pa.table(columns | {"side": np.where(b, "b", "a"), "y": y}), mean


class Result(NamedTuple):
    asked: set  # the attributes that the tree asks about
    held: list  # for each leaf, whether its interval holds its true difference
    facts: dict


def compare(trial, seed):
    table, mean = draw(trial, seed)
    entity = {"entity": "customer"} if trial.entities else {"no_entity": True}
    options = Options(target="y", **SIDES[trial.question], **entity, threads=1)
    with tempfile.TemporaryDirectory() as folder, prepare(table, options, Path(folder), id) as dataset:
        fitted = fit(dataset, dataset.settings, dataset.plan, id)
        assessment, tree = assess_comparison(fitted), fitted.tree
    rows, held = duckdb.from_arrow(table.append_column("truth", pa.array(mean))), []
    for leaf in assessment.tables["comparison"]:
        if leaf["is_leaf"] and leaf["difference_low"] is not None:
            difference = "avg(truth) filter (side = 'b') - avg(truth) filter (side = 'a')"
            [(truth,)] = rows.filter(leaf["condition"]).aggregate(difference).fetchall()
            held.append(leaf["difference_low"] <= truth <= leaf["difference_high"])
    asked = {tree.split_attribute(node).name for node in np.flatnonzero(tree.is_split)}
    return Result(asked, held, assessment.facts)


class Figures(NamedTuple):
    """Shares of the runs, or for `held` of the leaves."""

    split: float
    found: float
    held: float
    doubted: float  # the arms were said not to be comparable


def measure(trial, runs):
    results = [compare(trial, seed) for seed in range(runs)]
    return Figures(
        split=np.mean([bool(each.asked) for each in results]),
        found=np.mean([each.asked >= set(trial.causes or ()) for each in results]),
        held=np.mean([held for each in results for held in each.held]),
        doubted=np.mean([each.facts.get("arms_comparable") == "false" for each in results]),
    )


if __name__ == "__main__":
    for name, trial in TRIALS.items():
        if all(word in name for word in sys.argv[2:]):
            shown = (
                f"{key} {share:4.0%}" for key, share in measure(trial, int(sys.argv[1]))._asdict().items()
            )
            print(f"{name:40}", *shown, sep="  ", flush=True)
