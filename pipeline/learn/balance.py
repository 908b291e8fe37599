"""Whether the attributes predict who was treated. If they do, the arms differ by more than the treatment."""

from collections.abc import Iterator
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from ..model.arrays import Floats
from ..model.comparison import Imbalance
from ..model.condition import Condition
from .candidates import Candidates
from .methods.comparing import Comparing
from .splits import groups, threshold
from .splits.divisions import Divisions


class Balance(NamedTuple):
    """The smaller branch of the split on one attribute that best tells the arms apart."""

    condition: Condition
    shares: Floats  # of each arm's rows
    evidence: float
    charge: float


def balances(grown_by: Comparing) -> Iterator[Balance]:
    """The ordinary search, with another score, on the counts that growth has already made at the root."""
    target = Imbalance(**{each.name: getattr(grown_by.target, each.name) for each in fields(Imbalance)})
    settings = replace(grown_by.settings, min_leaf=0)
    method, proposals = Comparing(grown_by.attributes, target, settings), []
    for cells, nodes in grown_by.at_root.values():
        if method.attributes[cells.attributes[0]].is_coded:
            proposals.append(groups.propose(cells, nodes, method))
        else:
            proposals.append(threshold.propose(Divisions(cells, target, settings), nodes, method))
    candidates = Candidates(proposals, nodes._replace(plans={}), target, settings)
    figures = method.working(candidates).of_splits
    for attribute in np.flatnonzero(candidates.gains.branches[0] == 2).tolist():
        branches = candidates.branches.where(candidates.branches.attribute == attribute)
        smaller = int(target.weight(branches.sums).argmin())
        yield Balance(
            candidates.split(0, attribute).condition(smaller),
            target.counts(branches.sums)[:, smaller] / target.counts(nodes.sums)[:, 0],
            float(figures["evidence"][0, attribute]),
            float(figures["charge"][0, attribute]),
        )
