"""Which of a candidate's values a worksheet lists, where that is not just those that the run file holds."""

from collections.abc import Sequence

from ...base.messages import Message, _
from ...model.attribute import MISSING
from ...model.tree import Tree
from ..node_steps import Branch, Candidate
from ..wording import largest

MERGED = -1  # the code of a branch that stands for several


def every_branch(tree: Tree, candidate: Candidate) -> list[Branch]:
    """All branches, even those with no rows, since an edit of a workbook's data could fill them."""
    stored = {branch.code: branch for branch in candidate.branches}
    has_own_branch = candidate.attribute.has_missing and (
        tree.missing != "join" or candidate.kind == "values"
    )
    codes = [*candidate.codes, *[MISSING] * has_own_branch]
    return [stored.get(code) or _empty(tree, code, candidate.value(code)) for code in codes]


def largest_branches(candidate: Candidate, most: int) -> Sequence[Branch]:
    """At most `most` branches of values. If there are more, the smallest are merged into the last one."""
    known = candidate.known
    if len(known) <= most:
        return candidate.branches
    kept = set(largest([branch.n for branch in known], most - 1))
    others = {branch.code: branch for place, branch in enumerate(known) if place not in kept}
    words = _("{n:,} more, averaged", n=len(others))
    rest = merged(list(others.values()), len(known[0].counts))._replace(value=words)
    return [*(each for each in candidate.branches if each.code not in others), rest]


def merged(branches: Sequence[Branch], classes: int) -> Branch:
    """Several values as one, whose weight times its impurity is the sum of theirs."""
    n = sum(branch.n for branch in branches)
    return Branch(
        code=MERGED,
        value="",
        n=n,
        counts=tuple(map(sum, zip((0.0,) * classes, *(branch.counts for branch in branches), strict=True))),
        entropy=sum(branch.n * (branch.entropy or 0) for branch in branches) / (n or 1),
        weight=sum(branch.weight or 0 for branch in branches),
        gini=sum(branch.n * (branch.gini or 0) for branch in branches) / (n or 1),
        error=sum(branch.n * (branch.error or 0) for branch in branches) / (n or 1),
        split_info=sum(branch.split_info for branch in branches),
        rows=sum(branch.rows or 0 for branch in branches),
        mean=sum(branch.n * (branch.mean or 0) for branch in branches) / (n or 1),
        variance=sum(branch.n * (branch.variance or 0) for branch in branches) / (n or 1),
    )


def _empty(tree: Tree, code: int, value: Message | None) -> Branch:
    zero = None if code == MISSING and tree.missing == "spread" else 0.0
    return Branch(
        code,
        value,
        0,
        (0.0,) * len(tree.labels),
        zero,
        zero,
        zero,
        rows=0,
        mean=zero,
        variance=zero,
        error=zero,
    )
