"""From a level's counts to its candidate splits: each attribute is handed to its kind of split."""

from collections.abc import Iterable

from ..messages import _
from .candidates import Candidates, OpenNodes, Proposal
from .checks import check_sums
from .counts import Cells, RowCounter
from .methods.id3 import Id3
from .splits import threshold, values
from .splits.bins import refine_bins
from .splits.divisions import Divisions


def propose(counts: Iterable[Cells], nodes: OpenNodes, method: Id3, counter: RowCounter) -> Candidates:
    proposals: list[Proposal] = []
    binned = []
    for cells in counts:
        _check(cells, nodes, method)
        if nodes.depth == 0:
            method.note_roots(cells, nodes)
        if method.attributes[cells.attributes[0]].is_categorical:
            proposals.append(values.propose(cells, nodes, method))
        elif cells.is_bin.any():
            binned.append(cells)
        else:
            proposals.append(
                threshold.propose(Divisions(cells, method.target, method.settings), nodes, method)
            )
    if binned:
        for divisions, is_best in refine_bins(binned, proposals, nodes, method, counter):
            _check(divisions.cells, nodes, method)
            proposal = threshold.propose(divisions, nodes, method)
            proposals.append(proposal._replace(is_best=is_best))
    return Candidates(proposals, nodes, method.target, method.settings)


def _check(cells: Cells, nodes: OpenNodes, method: Id3) -> None:
    names = [method.attributes[attribute].name for attribute in cells.attributes]
    found, expected = cells.known + cells.missing, nodes.sums[:, cells.node_of]
    check_sums(
        lambda candidate: _(
            "the counts of {name!q} at depth {depth}",
            name=names[candidate // len(nodes.tree)],
            depth=nodes.depth,
        ),
        method.target.counts(found),
        method.target.counts(expected),
        are_fractional=method.has_fractions and nodes.depth > 0,
    )
