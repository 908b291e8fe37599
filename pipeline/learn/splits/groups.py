"""A split of a categorical attribute's values into two sets. The attribute may be used again further down."""

from collections.abc import Iterator

import numpy as np

from ...model.arrays import Flags, Floats, Ints, first_of_each, greatest_by, ratio, starts_of
from ...model.attribute import LEFT, MISSING, RIGHT
from ...model.settings import Criterion
from ...model.split import NO_BRANCH, Split
from ..candidates import Columns, OpenNodes, Proposal
from ..counts import Cells
from ..methods.id3 import Id3
from .divisions import NO_DIVISION, Divisions
from .sides import Sides, bits_to_name_a_set, bits_to_name_a_short_set

MOST_VALUES_TO_TRY_EVERY_SET, _MOST_VALUES_TO_LIST = 10, 8
_MOST_SUMS_AT_A_TIME = 1_000_000
_DIGITS_OF_AN_ORDER = 10


class _Best:
    """The best sets so far."""

    def __init__(self, cells: Cells) -> None:
        self.score = np.full(cells.candidates, -np.inf)
        self.is_left = np.zeros(len(cells.candidate), bool)
        self.missing_goes_left = np.zeros(cells.candidates, bool)
        # The bits that name an unordered set, which depend on how many sets it was chosen from.
        self.bits = bits_to_name_a_set(np.bincount(cells.candidate, minlength=cells.candidates))


def propose(cells: Cells, nodes: OpenNodes, method: Id3) -> Proposal:
    target, settings = method.target, method.settings
    is_ordered = np.array([attribute.is_ordered for attribute in method.attributes])[cells.attribute_of]
    if settings.missing == "join":
        cells = _with_missing_as_a_value(cells, ~is_ordered & (target.weight(cells.missing) > 0))
    sides, best = Sides(cells, target, settings), _Best(cells)
    values = np.bincount(cells.candidate, minlength=cells.candidates)

    if method.most_values_in_a_set:
        _try_short_sets(sides, ~is_ordered, values, method, best)
        _try_order(sides, np.zeros(len(cells.candidate)), is_ordered[cells.candidate], best)
    else:
        _try_any_set(sides, is_ordered, values, nodes, best)

    # The left side is the one with the first value.
    is_known = cells.low != MISSING
    first = np.flatnonzero(is_known)[first_of_each(cells.candidate[is_known])]
    is_mirrored = np.zeros(cells.candidates, bool)
    is_mirrored[cells.candidate[first]] = ~best.is_left[first]
    is_left = best.is_left ^ is_mirrored[cells.candidate]
    missing_side, has_split = (
        sides.missing_side(best.missing_goes_left ^ is_mirrored),
        np.isfinite(best.score),
    )
    side, listed = np.where(is_left, LEFT, RIGHT), has_split[cells.candidate]

    joined = np.flatnonzero(has_split & sides.has_missing & (missing_side != MISSING))
    candidate, code = (
        np.append(cells.candidate[listed], joined),
        np.append(cells.low[listed], np.full(len(joined), MISSING)),
    )
    all_sides, sums = (
        np.append(side[listed], missing_side[joined]),
        np.hstack([cells.sums[:, listed], cells.missing[:, joined]]),
    )
    node, attribute, starts = cells.node_of, cells.attribute_of, starts_of(values)
    weight = target.weight(cells.sums)

    def split(place: int) -> Split:
        own = slice(starts[place], starts[place] + values[place])
        lacking = int(missing_side[place]) if sides.has_missing[place] else None
        missing_weight = float(target.weight(cells.missing[:, [place]])[0])
        return _split(
            method, int(attribute[place]), cells.low[own], side[own], weight[own], lacking, missing_weight
        )

    return Proposal(
        "groups",
        node,
        attribute,
        sides.branches(is_left, missing_side, has_split),
        split,
        first_code=1 - method.has_missing_branch[attribute],
        bits=np.where(is_ordered, np.log2(np.maximum(values - 1, 1)), best.bits),
        members=members(node[candidate], attribute[candidate], code, all_sides, sums, nodes, method),
        listings={"stored_partitions": _listing(sides, values, is_ordered, nodes, method)},
    )


def _with_missing_as_a_value(cells: Cells, wanted: Flags) -> Cells:
    candidate = np.flatnonzero(wanted)
    at = np.searchsorted(cells.candidate, candidate)
    code, sums = (
        np.insert(cells.low, at, MISSING),
        np.insert(cells.sums, at, cells.missing[:, candidate], axis=1),
    )
    return cells._replace(
        candidate=np.insert(cells.candidate, at, candidate),
        low=code,
        high=code,
        sums=sums,
        missing=cells.missing * ~wanted,
    )


def _try_any_set(sides: Sides, is_ordered: Flags, values: Ints, nodes: OpenNodes, best: _Best) -> None:
    cells, target = sides.cells, sides.target
    keys = target.orderings(cells.sums, nodes.sums, cells.node_of[cells.candidate])
    # For two classes or a number, sorting the values finds the best set, unless --min-leaf bars some sets.
    tries_all = ~is_ordered & (values > 2) & (values <= MOST_VALUES_TO_TRY_EVERY_SET)
    if len(keys) == 1:
        is_small = sides.settings.is_too_small(target.rows(cells.sums))
        tries_all &= np.bincount(cells.candidate, is_small, len(values)) > 0
    _try_every_set(sides, tries_all, values, best)
    by_order = ~tries_all[cells.candidate]
    for key in keys if (by_order & (values[cells.candidate] > 2)).any() else keys[:1]:
        _try_order(
            sides,
            np.where(is_ordered[cells.candidate], 0, np.round(key, _DIGITS_OF_AN_ORDER)),
            by_order,
            best,
        )


def _try_short_sets(sides: Sides, wanted: Flags, values: Ints, method: Id3, best: _Best) -> None:
    """Set the best value apart from the rest, and then add the best of the others, one at a time.

    A longer set wins only if it also earns the further bits that name it.
    """
    cells, target = sides.cells, sides.target
    in_set, of_set = np.zeros(len(cells.candidate), bool), np.zeros_like(sides.known)
    for size in range(1, (method.most_values_in_a_set or 0) + 1):
        cell = np.flatnonzero((wanted & (values > size))[cells.candidate] & ~in_set)
        candidate = cells.candidate[cell]
        left = of_set[:, candidate] + cells.sums[:, cell]
        score = sides.scored(candidate, left, target.without(sides.known[:, candidate], left)).score
        least = greatest_by(candidate, score, cells.candidates) - sides.tolerance
        tied = np.flatnonzero((score >= least[candidate]) & (score > -np.inf))
        added = tied[first_of_each(candidate[tied])]
        own = candidate[added]
        in_set[cell[added]], of_set[:, own] = True, left[:, added]

        bits = bits_to_name_a_short_set(values[own], size)
        cost = method.cost(bits, sides.known[:, own]) / method.gain_multiplier[cells.attribute_of[own]]
        is_better = score[added] - cost > best.score[own] + sides.tolerance[own]
        better = own[is_better]
        best.score[better], best.bits[better] = (score[added] - cost)[is_better], bits[is_better]
        is_replaced = np.isin(cells.candidate, better, kind="table")
        best.is_left[is_replaced] = in_set[is_replaced]
        # A candidate that has no set of this size is not tried with a longer one.
        wanted = np.isin(np.arange(cells.candidates), own, kind="table")


def _try_order(sides: Sides, key: Floats, wanted: Flags, best: _Best) -> None:
    """Sort the wanted cells by a key, and find the best place to cut that order in two."""
    cells = sides.cells
    order = np.flatnonzero(wanted)
    order = order[np.lexsort((key[order], cells.candidate[order]))]
    place = np.arange(len(order), dtype=float)
    in_order = cells._replace(
        candidate=cells.candidate[order], low=place, high=place, sums=cells.sums[:, order]
    )
    divisions = Divisions(in_order, sides.target, sides.settings)
    division = divisions.best
    found = np.flatnonzero(division != NO_DIVISION)
    found = found[divisions.score[division[found]] > best.score[found] + sides.tolerance[found]]
    best.score[found] = divisions.score[division[found]]
    best.missing_goes_left[found] = divisions.missing_goes_left[division[found]]
    is_better = np.isin(in_order.candidate, found, kind="table")
    best.is_left[order[is_better]] = (place <= division[in_order.candidate])[is_better]


def _every_set(
    sides: Sides, wanted: Flags, values: Ints
) -> Iterator[tuple[Ints, Ints, Flags, Floats, Floats]]:
    """Try every set, for batches of candidates that have the same number of values.

    Each batch gives its candidates, their cells, all the sets, and the sums of each side.
    """
    starts, width = starts_of(values), len(sides.known)
    for size in np.unique(values[wanted]).tolist():
        # The first value is always on the left, and some value is on the right.
        sets = (np.arange(1, 2**size - 1, 2)[:, None] >> np.arange(size) & 1).astype(bool)
        alike = np.flatnonzero(wanted & (values == size))
        for candidate in np.array_split(alike, -(-len(alike) * len(sets) * width // _MOST_SUMS_AT_A_TIME)):
            cell = starts[candidate][:, None] + np.arange(size)
            sums = sides.cells.sums[:, cell]
            yield (
                candidate,
                cell,
                sets,
                (sums @ sets.T).reshape(width, -1),
                (sums @ ~sets.T).reshape(width, -1),
            )


def _try_every_set(sides: Sides, wanted: Flags, values: Ints, best: _Best) -> None:
    for candidate, cell, sets, left, right in _every_set(sides, wanted, values):
        score = sides.scored(candidate.repeat(len(sets)), left, right).score.reshape(
            len(candidate), len(sets)
        )
        first_best = np.argmax(score >= (score.max(axis=1) - sides.tolerance[candidate])[:, None], axis=1)
        best.score[candidate], best.is_left[cell] = (
            score[np.arange(len(candidate)), first_best],
            sets[first_best],
        )


def _split(
    method: Id3,
    position: int,
    codes: Floats,
    side: Ints,
    weight: Floats,
    missing_side: int | None,
    missing_weight: float,
) -> Split:
    """A value that the node's rows lack goes to the larger side or, if ordered, with its neighbours.

    Where sets are short, the larger side is the one with more values, so that the set stays short.
    """
    attribute, known = method.attributes[position], codes.astype(np.int64)
    sizes = np.bincount(side, weight, 3)
    sizes[missing_side or MISSING] += missing_weight
    if method.most_values_in_a_set and (side == LEFT).sum() != (side == RIGHT).sum():
        sizes = np.bincount(side, minlength=3).astype(float)
    sides = np.full(len(attribute.values) + 1, LEFT if sizes[LEFT] >= sizes[RIGHT] * (1 - 1e-12) else RIGHT)
    if attribute.is_ordered:
        sides[1 : known[side == LEFT].max()] = LEFT
        sides[known[side == RIGHT].min(initial=len(sides)) :] = RIGHT
        if not (side == RIGHT).any():
            sides[1:] = LEFT
    sides[known] = side
    if missing_side is not None or method.settings.missing != "join":
        sides[MISSING] = missing_side or MISSING
    branches = sides - 1 + method.has_missing_branch[position]
    if not attribute.has_missing and missing_side is None and MISSING not in known:
        branches[MISSING] = NO_BRANCH
    return Split(position, attribute.bands or None, branches.astype(np.int16))


def members(
    node: Ints, attribute: Ints, code: Floats | Ints, side: Ints, sums: Floats, nodes: OpenNodes, method: Id3
) -> Columns:
    """Rows of the run file's `groups`."""
    target = method.target.with_positive(nodes.root_sums)
    figures: Columns = {"code": code.astype(np.int32), "side": side.astype(np.int8), "n": target.weight(sums)}
    rate = target.rate(target.with_centres_of(sums, nodes.sums, node))
    own = target.group_figures(sums, nodes.root_sums[:, :1])
    return {"node": node, "attribute": attribute, **figures, "rate": rate, **own}


def _listing(sides: Sides, values: Ints, is_ordered: Flags, nodes: OpenNodes, method: Id3) -> Columns:
    """Every way to part the values of small nodes, for a student to compare with.

    A set is a number, with a bit for each value that the node has, in the order of their codes.
    """
    cells, target = sides.cells, method.target
    wanted = method.is_listed(nodes)[cells.node_of] & (values > 1) & (values <= _MOST_VALUES_TO_LIST)
    parts = []
    for candidate, _cell, sets, left, right in _every_set(sides, wanted, values):
        owner, is_run = candidate.repeat(len(sets)), (np.diff(sets.astype(int)) <= 0).all(axis=1)
        goes_left = sides.scored(owner, left, right).missing_goes_left
        missing, known = cells.missing[:, owner], left + right
        if method.settings.missing == "join":
            branches = [left + missing * goes_left, right + missing * ~goes_left]
        else:
            branches = [left, right] if method.settings.spreads else [left, right, missing]
        whole = np.sum(branches, axis=0)
        criteria: set[Criterion] = {"gain", "gini", method.settings.criterion}
        after = {each: sum(target.total_impurity(branch, each) for branch in branches) for each in criteria}
        gain = (target.total_impurity(whole, "gain") - after["gain"]) / target.weight(known + missing)
        gini = (
            gain * np.nan
            if target.fixed_criterion
            else ratio(np.asarray(after["gini"]), target.weight(whole))
        )
        error = ratio(np.asarray(after["error"]), target.weight(whole)) if "error" in after else gain * np.nan
        members_of = np.tile(sets @ (1 << np.arange(sets.shape[1])), len(candidate))
        is_allowed = ~is_ordered[owner] | np.tile(is_run, len(candidate))
        parts.append(np.array([owner, members_of, np.maximum(gain, 0), gini, error])[:, is_allowed])
    owner, members_of, gain, gini, error = np.hstack([np.zeros((5, 0)), *parts])
    at = owner.astype(np.int64)
    return {
        "node": cells.node_of[at],
        "attribute": cells.attribute_of[at],
        "members": members_of.astype(np.int16),
        "gain": gain,
        "gini": gini,
        "error": error,
    }
