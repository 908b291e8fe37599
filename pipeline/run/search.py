"""--max-conditions: a beam search for short segments, on the learner's splits and the one counting path.

A tree asks first what divides all the rows best, so a good segment may lie deep in it, behind conditions that
it does not need. The search instead keeps the few most promising segments, asks the learner for every
attribute's best split of each, and keeps the most promising of those branches. The best segment that it
meets is a finding. The search then starts again on the rows that no finding holds, which is sequential
covering, so that each finding tells something new.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from sqlglot import exp

from ..base.sql_builder import relation
from ..count.packing import Packing
from ..count.segments import count_segments
from ..dialects.parts import case, whole
from ..learn.candidates import Candidates
from ..learn.levels import Level
from ..learn.propose import propose
from ..model.arrays import Floats
from ..model.classes import Classes
from ..model.condition import Path, extend
from ..model.segment import Segment
from ..model.settings import Settings
from ..model.split import Split
from ..model.tree import Tree
from ..score.findings import Found, ranked
from ..score.intervals import interval_of_chosen, log_of_tries, luck, selection_bias
from ..score.judge import design_effects_of_rates
from ..score.standing import FEW_FINDINGS, fewest_rows, standing
from .prepare import Dataset

_BEAM_WIDTH = 5
_MOST_FINDINGS, _MOST_LOW_FINDINGS = 5, 3
# The best few segments of a search are tested on all their rows, until one passes.
_MOST_TO_CONFIRM = 3
# The least share of a finding that must lie outside the better-ranked ones.
_LEAST_NEW_SHARE = 0.1


def searched_findings(dataset: Dataset, settings: Settings, tree: Tree) -> tuple[list[Found], list[Found]]:
    """The findings and the low findings, best first."""
    wanted, search = settings.segments, _Search(dataset, settings, tree)
    most = max(wanted or 0, _MOST_FINDINGS) if settings.rank == "excess" else wanted or _MOST_FINDINGS
    above = search.cover(+1, most, wanted or 0)
    if 0 < len(above) < min(FEW_FINDINGS, most):
        # A large finding may hide a far more extreme segment, which is then taken first.
        again = search.cover(+1, most, wanted or 0, to_outdo=above[0].lead)
        above = max(above, again, key=len)
    if tree.target.has_classes:
        below = search.cover(-1, _MOST_LOW_FINDINGS, 0)
    else:  # the findings of a numeric target lie on both sides of the average
        above, below = above + search.cover(-1, most, (wanted or 0) - len(above)), []

    def in_order(confirmed: list[_Confirmed], *, is_low: bool) -> list[Found]:
        confirmed.sort(key=lambda each: (not each.is_sure, -each.strength))
        found = ranked((each.found for each in confirmed), settings.rank, is_low)
        return without_repeats(found)[: None if is_low else wanted or most]

    def without_repeats(found: list[Found]) -> list[Found]:
        """Ranking may put a segment after one that contains it, and it would then be no row's `finding`."""
        found, weight = search.with_own_sums(found), tree.target.weight
        for place, each in enumerate(found):
            own = each.segment.sums if each.own_sums is None else each.own_sums
            if weight(own)[0] < _LEAST_NEW_SHARE * weight(each.segment.sums)[0]:
                return without_repeats(found[:place] + found[place + 1 :])
        return found

    return in_order(above, is_low=False), in_order(below, is_low=True)


class _Trail(NamedTuple):
    """A segment that the search has reached. Its figures are of the rows that no finding holds yet."""

    steps: tuple[tuple[Split, int], ...] = ()  # each split on the way, with the branch that was taken
    path: Path = ()
    sums: Floats = np.zeros(0)
    log_tries: float = 0.0  # of how many segments with so many steps it was chosen from
    bias: float = 0.0  # how far luck may have moved its rate
    design_effect: float = 1.0  # the greatest among its attributes
    # √n × its lead over the rows that are searched, less the bias. It is 0 if its last step may be all luck.
    promise: float = 0.0


class _Confirmed(NamedTuple):
    found: Found
    is_sure: bool
    strength: float  # no more than that of the findings before it, which took rows from it
    lead: float


class _Search:
    def __init__(self, dataset: Dataset, settings: Settings, tree: Tree) -> None:
        assert settings.max_conditions
        self._dataset, self._tree, self._most_attributes = dataset, tree, settings.max_conditions
        packing, engine = dataset.packing, dataset.table.engine
        stored = dataset.rows.for_counting if dataset.rows else None
        self._encoded = stored or engine.keep("encode rows", packing.encode(packing.plain_columns()))
        self._packing, self._searched, self._root = _positive_against_the_rest(dataset, self._encoded, tree)
        self._target = target = self._packing.target
        least = max(settings.min_leaf, target.default_min_leaf, fewest_rows(tree.rows[0]))
        own = Settings(method="auto", splits="binary", missing="join", min_leaf=least)
        own = replace(own, criterion=target.fixed_criterion or "gain")
        self._method = replace(dataset, target=target).method(own)
        self._design_effects = dataset.design_effects or (1.0,) * len(tree.attributes)
        self._beam_search = cache(self._search_outside)

    def cover(self, side: int, most: int, least: int, to_outdo: float = 0) -> list[_Confirmed]:
        """Up to `most` findings above (+1) or below (−1) the average.

        The first `least` need not be sure. With `to_outdo`, the very first must far exceed that lead.
        """
        found: list[_Confirmed] = []
        while len(found) < most:
            trails = self._beam_search(side, tuple(each.found.segment.path for each in found))
            must_be_sure = len(found) >= least
            trails = self._best(trails, side, must_be_sure, 0 if found else to_outdo)
            confirmed = (self._confirmed(each, side) for each in trails)
            best = next((each for each in confirmed if each and (each.is_sure or not must_be_sure)), None)
            if best is None:
                break
            found.append(best._replace(strength=min(each.strength for each in (*found, best))))
        return found

    def _search_outside(self, side: int, taken: tuple[Path, ...]) -> list[_Trail]:
        """All the segments that the search meets among the rows outside `taken`, the shortest first."""
        beam, average = [_Trail()], math.nan
        met: list[_Trail] = []
        # One step more than there are attributes lets a number have two bounds.
        for _step in range(self._most_attributes + 1):
            paths, outside = [each.path for each in beam], [taken] * len(beam)
            with count_segments(
                self._packing, self._searched, paths, outside, "search for segments: "
            ) as counter:
                sums = counter.totals()
                level = Level.of_roots(sums, self._method, None)
                if not level.is_open.any():
                    break
                nodes = level.open_nodes()
                candidates = propose(counter.count(), nodes, self._method, counter, may_all_win=True)
            average = average if met else self._target.rate(sums)[0]
            longer = list(self._branches(beam, candidates, side, average))
            met += longer
            promising = sorted((each for each in longer if each.promise > 0), key=lambda each: -each.promise)
            if not (beam := self._distinct(promising)[:_BEAM_WIDTH]):
                break
        return met

    def _branches(
        self, beam: Sequence[_Trail], candidates: Candidates, side: int, average: float
    ) -> Iterator[_Trail]:
        """Of each attribute's split of each segment, the branch whose rate moves to that side."""
        target, branches, nodes = self._target, candidates.branches, candidates.nodes.sums
        sums, parents = target.with_centres_of(branches.sums, nodes, branches.node), nodes[:, branches.node]
        lead, step = (side * (target.rate(sums) - each) for each in (average, target.rate(parents)))
        is_split = candidates.gains.branches[branches.node, branches.attribute] > 1
        for place in np.flatnonzero(is_split & (step > 0)).tolist():
            node, attribute = int(branches.node[place]), int(branches.attribute[place])
            trail, split = beam[node], candidates.split(node, attribute)
            branch = int(branches.code[place] - candidates.first_code[node, attribute])
            path = extend(trail.path, split.condition(branch))
            if len(path) > self._most_attributes:
                continue
            own, parent = sums[:, [place]], parents[:, [place]]
            tries = log_of_tries(self._tree.attributes, split, target.rows(parent)[0])
            effect = self._design_effects[attribute]
            # This step was also chosen among those of the beam's other segments.
            lucky = luck(target, own, parent, tries + math.log(len(beam)), effect)[0]
            bias = trail.bias + lucky * step[place]
            yield _Trail(
                steps=(*trail.steps, (split, branch)),
                path=path,
                sums=own,
                log_tries=trail.log_tries + tries,
                bias=bias,
                design_effect=max(trail.design_effect, effect),
                promise=_settled(math.sqrt(target.weight(own)[0]) * (lead[place] - bias)) * (lucky < 1),
            )

    def _distinct(self, trails: Sequence[_Trail]) -> list[_Trail]:
        """The first of those that have the same size and rate, as the same conditions in another order do."""
        first: dict[tuple[float, float], _Trail] = {}
        for each in trails:
            size, rate = self._target.weight(each.sums)[0], self._target.rate(each.sums)[0]
            first.setdefault((_settled(size), _settled(rate)), each)
        return list(first.values())

    def _best(self, trails: Sequence[_Trail], side: int, must_be_sure: bool, to_outdo: float) -> list[_Trail]:
        if not trails:
            return []
        own = standing(
            self._target,
            np.hstack([each.sums for each in trails]),
            self._root,
            log_tries=np.array([each.log_tries for each in trails]),
            bias=np.array([each.bias for each in trails]),
            design_effect=np.array([each.design_effect for each in trails]),
        )
        order = np.lexsort((-np.array([*map(_settled, own.strength)]), ~own.is_likely, ~own.is_sure))
        is_wanted = (own.is_above == (side > 0)) & (own.is_sure if must_be_sure else own.is_allowed)
        is_wanted &= own.outdoes(to_outdo) if to_outdo else True
        return self._distinct([trails[place] for place in order[is_wanted[order]]])[:_MOST_TO_CONFIRM]

    def _confirmed(self, trail: _Trail, side: int) -> _Confirmed | None:
        """The segment with the figures of all its rows. Those must stand out, as well as its new rows."""
        segment = self._segment(trail)
        tree, at = segment.tree, [segment.end]
        effects, root = design_effects_of_rates(tree, self._dataset.table), tree.sums[:, :1]
        bias = np.maximum(selection_bias(tree, effects.of_split)[at], trail.bias)
        entities = None if effects.entities is None else effects.entities[at]
        new, in_all = (
            standing(
                *rows,
                log_tries=trail.log_tries,
                bias=bias,
                design_effect=effects.of_difference[at],
                entities=entities,
            )
            for rows in ((self._target, trail.sums, self._root), (tree.target, segment.sums, root))
        )
        if not in_all.is_allowed[0] or in_all.is_above[0] != (side > 0):
            return None
        [low], [high] = interval_of_chosen(tree.target, segment.sums, root, bias, 1, effects.of_rate[at])
        found = Found(segment, self._node_with(segment), low, high, None if entities is None else entities[0])
        return _Confirmed(found, bool(new.is_sure[0] and in_all.is_sure[0]), new.strength[0], new.lead[0])

    def _segment(self, trail: _Trail) -> Segment:
        """The tree that has only the trail's splits, with the sums of all the rows at its nodes."""
        paths: list[Path] = [()]
        splits: dict[int, Split] = {}
        parent, depth, end = [-1], [0], 0
        for split, taken in trail.steps:
            branches, splits[end] = range(len(split.codes)), split
            paths += [extend(paths[end], split.condition(branch)) for branch in branches]
            parent += [end] * len(branches)
            depth += [depth[end] + 1] * len(branches)
            end = len(paths) - len(branches) + taken
        sums = self._sums(paths, [()] * len(paths))
        shape = np.array(parent), np.array(depth), [splits.get(node) for node in range(len(paths))]
        return Segment.of_own_tree(self._tree, *shape, sums, end)

    def _node_with(self, segment: Segment) -> int | None:
        """The node of the run's tree that has the segment's conditions."""
        tree, conditions = self._tree, set(segment.path)
        alike = np.flatnonzero(~tree.pruned & np.isclose(tree.n, segment.tree.n[segment.end]))
        return next((node for node in alike.tolist() if set(tree.path(node)) == conditions), None)

    def with_own_sums(self, found: list[Found]) -> list[Found]:
        if len(found) < 2:
            return found
        paths = [each.segment.path for each in found]
        sums = self._sums(paths, [paths[:place] for place in range(len(paths))])
        return [each._replace(own_sums=sums[:, [place]]) for place, each in enumerate(found)]

    def _sums(self, paths: Sequence[Path], outside: Sequence[Sequence[Path]]) -> Floats:
        with count_segments(
            self._dataset.packing, self._encoded, paths, outside, "count segments: "
        ) as counter:
            return counter.totals()


def _positive_against_the_rest(
    dataset: Dataset, encoded: exp.Expr, tree: Tree
) -> tuple[Packing, exp.Expr, Floats]:
    """Merge all classes but the positive one, so that splits are chosen for that class alone.

    Returns the packing, the encoded rows and the sums of all the rows, each with those two classes.
    """
    packing, target, root = dataset.packing, tree.target, tree.sums[:, :1]
    if not isinstance(target, Classes):
        return packing, encoded, root
    positive = target.rate_index
    two_classes = Classes(
        replace(target.attribute, values=("others", "positive")), target.is_weighted, positive=1
    )
    label = case([(exp.column("label").eq(positive), whole(1))], whole(0)).as_("label")
    rows = exp.select(label, *packing.attribute_columns(), *packing.amounts().columns)
    return (
        Packing(dataset.table, two_classes, dataset.local.memory_bytes, packing.bins),
        rows.from_(relation(encoded)),
        np.vstack([target.weight(root) - root[positive], root[positive], root[len(tree.labels) :]]),
    )


def _settled(figure: float) -> float:
    """Engines add up in different orders, and the last digits must not settle a tie."""
    return float(f"{figure:.9g}")
