"""A split that a plan gives in full. Its gain is measured as for any other split."""

from collections.abc import Iterator

import numpy as np

from ...model.arrays import Floats, Ints, sum_by
from ...model.attribute import LEFT, MISSING
from ...model.split import NO_BRANCH, Split
from ..candidates import OpenNodes, Proposal
from ..counts import Cells
from ..gains import Branches
from ..methods.id3 import Id3
from .groups import members


def propose(cells: Cells, nodes: OpenNodes, method: Id3) -> Iterator[Proposal]:
    for node, plan in nodes.plans.items():
        for candidate in (
            np.flatnonzero((cells.node_of == node) & (cells.attribute_of == plan.attribute))
            if plan.splits
            else ()
        ):
            own = slice(*np.searchsorted(cells.candidate, [candidate, candidate + 1]))
            sums = np.hstack([cells.missing[:, [candidate]], cells.sums[:, own]])
            tried = [_measured(split, node, cells.high[own], sums, nodes, method) for split in plan.splits]
            yield min(tried, key=lambda proposal: _rank(proposal, method))


def _measured(
    split: Split, node: int, values: Floats, sums: Floats, nodes: OpenNodes, method: Id3
) -> Proposal:
    """The first column of `sums` is that of the rows with no value."""
    attribute, target = method.attributes[split.attribute], method.target
    known = values if attribute.is_coded else 1 + np.searchsorted(split.thresholds or (), values)
    has_rows = target.weight(sums) > 0
    codes, sums = np.append(MISSING, known).astype(np.int64)[has_rows], sums[:, has_rows]
    first_code = MISSING if split.has_missing_branch else LEFT
    side = np.where(split.branches[codes] == NO_BRANCH, MISSING, split.branches[codes] + first_code)
    sides, place = np.unique(side, return_inverse=True)

    def each(count: int) -> tuple[Ints, Ints]:
        return np.full(count, node), np.full(count, split.attribute)

    is_multiway = (
        attribute.is_coded and (split.branches[1:] + first_code == np.arange(1, len(split.branches))).all()
    )
    missing_side = (
        max(int(split.branches[MISSING]) + first_code, MISSING) if split.branches[MISSING] >= 0 else MISSING
    )
    is_grouped = attribute.is_coded and not (is_multiway and missing_side == MISSING)
    listed = side != MISSING
    return Proposal(
        "groups" if is_grouped else "values" if attribute.is_coded else "threshold",
        *each(1),
        Branches(*each(len(sides)), sides, sum_by(place, sums, len(sides))),
        split=lambda _place: split,
        first_code=first_code,
        threshold=split.thresholds[0] if split.thresholds and not attribute.is_coded else np.nan,
        missing_side=missing_side if has_rows[0] else MISSING,
        members=members(*each(listed.sum()), codes[listed], side[listed], sums[:, listed], nodes, method)
        if is_grouped
        else None,
    )


def _rank(proposal: Proposal, method: Id3) -> tuple[float, float]:
    """A sort key: least impurity first, then the split that sends missing values with the most rows."""
    target, branches = method.target, proposal.branches
    impurity = target.loss_of_branches(branches.sums, method.settings.criterion)
    with_missing = branches.code == proposal.split(0).branches[MISSING] + proposal.first_code
    return impurity, -float(target.weight(branches.sums)[with_missing].sum())
