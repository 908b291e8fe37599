"""Why a node is a leaf or its attribute won, as messages, and which of its classes tied."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.messages import Message, _
from ..learn.levels import Grown
from ..learn.methods.c45 import MIN_BRANCH_ROWS
from ..learn.methods.id3 import Id3
from ..learn.prune import RULES
from ..learn.prune.rule import Decisions
from ..model.arrays import Ints
from ..model.reasons import Growth
from ..model.split import NO_SPLIT
from ..model.target import Target
from .insert import objects
from .messages import MessageWriter


def _growth_messages(method: Id3) -> dict[Growth, Message]:
    settings = method.settings
    return {
        Growth.BEST_SPLIT: method.why_best(),
        Growth.NO_ROWS: _("no rows: it takes its parent's prediction"),
        Growth.PURE: method.target.pure_reason,
        Growth.EXHAUSTED: _("attributes exhausted: none is left"),
        Growth.INSEPARABLE: method.why_inseparable(),
        Growth.MIN_LEAF: _("no split leaves --min-leaf {limit} rows on each branch", limit=settings.min_leaf),
        Growth.BY_HAND: _("set by hand"),
        Growth.MAX_DEPTH: _("at --max-depth {limit}", limit=settings.max_depth),
        Growth.MIN_SPLIT: _("fewer rows than --min-split {limit}", limit=settings.min_split),
        Growth.MIN_GAIN: _("the best split gains less than --min-gain {limit}", limit=settings.min_gain),
        Growth.STOPPED_PAYING: _(
            "splits have stopped paying: the best one here gains too little for its cost"
        ),
        Growth.BEYOND_MAX_LEAVES: _(
            "splits have stopped paying: better ones already fill --max-leaves {limit}",
            limit=settings.max_leaves,
        ),
        Growth.TOO_FEW_FOR_C45: _("fewer than the {least} rows that C4.5 splits", least=2 * MIN_BRANCH_ROWS),
        Growth.NO_GAIN_FOR_C45: _(
            "no split gains anything and has two branches of {least} rows", least=MIN_BRANCH_ROWS
        ),
    }


def growth_reasons(
    grown: Grown,
    method: Id3,
    ties: Mapping[int, tuple[int, ...]],
    overruled: Mapping[int, tuple[int, float]],
    messages: MessageWriter,
) -> Ints:
    """The number of each node's message."""
    by_growth, numbers = _growth_messages(method), np.zeros(len(Growth), int)
    for growth in np.unique(grown.growth).tolist():
        numbers[growth] = messages.number(by_growth[growth])
    reasons: Ints = numbers[grown.growth]

    @cache
    def tie(winner: int, tied: tuple[int, ...]) -> int:
        best, others = method.why_best(), [method.attributes[each].name for each in tied if each != winner]
        if winner in method.settings.preferred:
            return messages.number(
                _("{best}; tied with {others}, and chosen by --prefer", best=best, others=others)
            )
        return messages.number(
            _("{best}; tied with {others}, and first in column order", best=best, others=others)
        )

    for node, tied in ties.items():
        if grown.growth[node] == Growth.BEST_SPLIT:
            reasons[node] = tie(grown.tree.split(node).attribute, tied)
    for node, (best, gain) in overruled.items():
        if best != NO_SPLIT:
            reasons[node] = messages.number(method.why_overruled(method.attributes[best].name, gain))
    return reasons


def tied_classes(grown: Grown) -> NDArray[Any]:
    """For each node, the codes of the classes that tied, or None."""
    codes, tied = np.full(len(grown.tree), None), np.flatnonzero(grown.class_tie)
    codes[tied] = objects([(np.flatnonzero(best) + 1).tolist() for best in grown.best_classes[:, tied].T])
    return codes


def with_pruning(
    reasons: Ints, decisions: Mapping[str, Decisions], target: Target, messages: MessageWriter
) -> Ints:
    """Each node's message number, with the pruning rule's reason at the nodes that were cut."""
    reasons = reasons.copy()
    for rule, made in decisions.items():
        for node, as_leaf, as_split in zip(
            made.node[made.cut], made.as_leaf[made.cut], made.as_split[made.cut], strict=True
        ):
            reasons[node] = messages.number(RULES[rule].why_cut(as_leaf, as_split, target))
    return reasons
