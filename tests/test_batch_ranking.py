"""The bound that ranks a batch's runs."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import beta

from gaintree.batch.ranking import families, least_likely_rate


def run(positives, rows, target="y"):
    sizes = {"rows": rows, "weight": rows, "effective_rows": rows}
    return None, SimpleNamespace(target=target, positive="yes", rate=positives / rows, deviation=0, **sizes)


@pytest.mark.parametrize(("positives", "rows"), [(1, 1), (3, 3), (1, 40), (30, 100), (5_000, 1_000_000)])
def test_the_bound_is_a_little_more_cautious_than_clopper_and_pearsons(positives, rows):
    bound = least_likely_rate(positives / rows, rows, 0.001)
    exact = [beta.ppf(chance, positives, rows - positives + 1) for chance in (0.00005, 0.001)]
    assert exact[0] < bound <= exact[1] + 1e-12


def test_luck_seldom_makes_a_group_stand_out():
    draw, alarms = np.random.default_rng(1), 0
    for _ in range(40):
        sizes = draw.choice([1, 2, 5, 30, 1000], 25).tolist()
        [ranked] = families([run(int(draw.binomial(rows, 0.05)), rows) for rows in sizes])
        alarms += any(each.stands_out for each in ranked)
    assert alarms <= 2


def test_only_runs_of_one_target_are_compared():
    shared, [alone] = families([run(0, 50), run(9, 10, "other"), run(50, 50, "Y")])
    assert [(each.overall, each.stands_out) for each in shared] == [(0.5, "above"), (0.5, "below")]
    assert (alone.overall, alone.stands_out) == (None, None)
