"""Where a node has a plan, the plan overrules the method's choice."""

import numpy as np

from ..model.reasons import Barred, Growth
from ..model.split import NO_SPLIT
from .candidates import Candidates
from .methods.id3 import Choice, Id3


def follow_plans(candidates: Candidates, choice: Choice, method: Id3) -> tuple[Candidates, Choice]:
    """A plan whose split does not separate its node's rows is dropped, and the node grows as any other."""
    plans = candidates.nodes.plans
    if not plans:
        return candidates, choice
    best, best_gain = choice.winner, candidates.of(choice.winner, method.fall(candidates))
    if candidates.given:
        candidates = candidates.with_given(method.target, method.settings)
        choice = method.choose(candidates)
    overruled = {}
    for node, plan in plans.items():
        if plan.attribute != NO_SPLIT:
            if candidates.gains.branches[node, plan.attribute] < 2:
                continue
            choice.barred[node, plan.attribute] = Barred.NONE
        if plan.by_hand or choice.winner[node] != plan.attribute:
            choice.tied[node] = False
        if plan.by_hand:
            overruled[node] = int(best[node]), float(np.nan_to_num(best_gain[node]))
        choice.winner[node] = plan.attribute
        choice.growth[node] = Growth.BY_HAND if plan.by_hand else Growth.BEST_SPLIT
    return candidates, choice._replace(overruled=overruled)
