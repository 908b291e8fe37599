"""A number or a date, split in two at a threshold."""

import numpy as np

from ...model.attribute import RIGHT
from ...model.settings import TEXTBOOK_ROWS
from ...model.split import Split, branch_for_each
from ..candidates import Columns, OpenNodes, Proposal
from ..methods.id3 import Id3
from .divisions import Divisions

_BRANCHES = [branch_for_each(RIGHT, with_missing=with_missing) for with_missing in (False, True)]


def propose(divisions: Divisions, nodes: OpenNodes, method: Id3) -> Proposal:
    attribute = divisions.cells.attribute_of
    best, threshold, choices = method.thresholds(divisions, nodes)
    with_missing = method.has_missing_branch[attribute].astype(int)

    def split(place: int) -> Split:
        return Split(int(attribute[place]), (float(threshold[place]),), _BRANCHES[with_missing[place]])

    return Proposal(
        divisions.cells.node_of,
        attribute,
        divisions.branches(best),
        split,
        first_code=1 - with_missing,
        threshold=threshold,
        bits=np.log2(np.maximum(choices, 1)),
        listings={"stored_thresholds": _listing(divisions, nodes, method)},
    )


def _listing(divisions: Divisions, nodes: OpenNodes, method: Id3) -> Columns:
    """The thresholds of small nodes, for a student to compare with."""
    cells = divisions.cells
    is_small = (method.target.rows(nodes.sums) <= TEXTBOOK_ROWS) & (not method.may_bin)
    is_small[len(nodes.shown) :] = False
    listed = np.flatnonzero(divisions.is_allowed & is_small[cells.node_of][cells.candidate])
    return {
        "node": cells.node_of[cells.candidate[listed]],
        "attribute": cells.attribute_of[cells.candidate[listed]],
        "threshold": divisions.midpoints(listed),
        "n_left": method.target.weight(divisions.left[:, listed]),
        "gain": divisions.score[listed],
    }
