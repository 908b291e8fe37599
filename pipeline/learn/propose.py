"""From a level's counts to its candidate splits: each attribute is handed to its kind of split."""

from collections.abc import Iterable

import numpy as np

from ..base.messages import _
from ..model.arrays import Flags
from ..model.split import NO_SPLIT
from .candidates import Candidates, OpenNodes, Proposal
from .checks import check_sums
from .counts import Cells, RowCounter
from .methods.id3 import Id3
from .splits import bins, given, groups, threshold, values
from .splits.divisions import Divisions


def propose(
    counts: Iterable[Cells], nodes: OpenNodes, method: Id3, counter: RowCounter, *, may_all_win: bool = False
) -> Candidates:
    """The bins beside a jump are counted by value for a node's winner, or with `may_all_win` for all."""
    proposals: list[Proposal] = []
    planned: list[Proposal] = []
    numbers: list[Cells] = []  # kept for the plans
    doubtful: dict[int, tuple[Cells, Flags]] = {}  # by proposal: its cells, and the bins worth opening

    def divided(cells: Cells) -> Divisions:
        least_rows = method.least_share_beside_a_threshold * method.target.rows(nodes.root_sums)[0]
        return Divisions(cells, method.target, method.settings, least_rows)

    for cells in counts:
        cells = cells._replace(centres=method.target.centres(nodes.sums)[cells.node_of])
        _check(cells, nodes, method)
        if nodes.depth == 0:
            method.note_roots(cells, nodes)
        if method.attributes[cells.attributes[0]].is_coded:
            kind = groups if method.settings.splits == "binary" else values
            planned += given.propose(cells, nodes, method)
            proposals.append(kind.propose(cells, nodes, method))
            continue
        divisions = divided(cells)
        if cells.is_bin.any() and (wanted := bins.worth_opening(divisions, nodes)).any():
            doubtful[len(proposals)] = cells, wanted
        proposals.append(threshold.propose(divisions, nodes, method))
        numbers += [cells] if nodes.plans else []

    # Opening a bin may replace the level's rows, so it waits until all the counts are in.
    for cells in numbers:
        is_cut = bins.cut_by_plans(cells, nodes)
        planned += given.propose(counter.open_bins(cells, is_cut) if is_cut.any() else cells, nodes, method)
    candidates = Candidates(proposals, nodes, method.target, method.settings, planned)
    if not doubtful:
        return candidates
    is_contender, is_changed = _contenders(candidates, method) | may_all_win, False
    for place, (cells, wanted) in doubtful.items():
        may_win = is_contender[cells.node_of, cells.attribute_of][cells.candidate]
        if (wanted := wanted & (may_win | bins.narrowed_by_splits(cells, nodes))).any():
            cells, is_changed = counter.open_bins(cells, wanted), True
            _check(cells, nodes, method)
            proposals[place] = threshold.propose(divided(cells), nodes, method)
    return Candidates(proposals, nodes, method.target, method.settings, planned) if is_changed else candidates


def _contenders(candidates: Candidates, method: Id3) -> Flags:
    """Nodes × attributes: the winners, the attributes that plans name, and all where nothing wins."""
    winner = method.choose(candidates).winner[:, None]
    is_contender = (np.arange(len(method.attributes)) == winner) | (winner == NO_SPLIT)
    for node, plan in candidates.nodes.plans.items():
        is_contender[node, plan.attribute] |= plan.attribute != NO_SPLIT
    return np.asarray(is_contender)


def _check(cells: Cells, nodes: OpenNodes, method: Id3) -> None:
    found, expected = cells.known + cells.missing, nodes.sums[:, cells.node_of]
    check_sums(
        lambda candidate: _(
            "the counts of {name!q} at depth {depth}",
            name=method.attributes[cells.attribute_of[candidate]].name,
            depth=nodes.depth,
        ),
        method.target.counts(found),
        method.target.counts(expected),
        are_fractional=method.has_fractions(nodes.depth),
    )
