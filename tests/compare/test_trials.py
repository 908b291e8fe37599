"""Simulated comparisons: causes are found, noise gives no segment, and intervals hold."""

import numpy as np
import pytest
from trials import TRIALS, compare

RUNS = 10


@pytest.mark.parametrize(
    "name", ["effect: entities", "effect: skewed amount, none differs", "change: entities, none differs"]
)
def test_one_run_finds_the_causes_and_no_others(name):
    assert compare(TRIALS[name], seed=0).asked == set(TRIALS[name].causes)


@pytest.mark.parametrize("question", ["effect", "change"])
def test_many_runs_find_causes_ignore_noise_and_hold_the_truth(question):
    results = [
        (trial.causes, compare(trial, seed))
        for place, trial in enumerate(TRIALS.values())
        if trial.question == question
        for seed in range(place * RUNS, (place + 1) * RUNS)
    ]
    assert np.mean([found.asked >= set(causes) for causes, found in results if causes]) >= 0.9
    assert np.mean([bool(found.asked) for causes, found in results if causes == ()]) <= 0.05
    assert np.mean([held for _causes, found in results for held in found.held]) >= 0.9
    assert np.mean([found.facts.get("arms_comparable") == "false" for _causes, found in results]) <= 0.02
