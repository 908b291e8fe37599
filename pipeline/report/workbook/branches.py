"""The rows of a candidate's tables in the workbook, and the terms that the run file holds only as sums."""

import math

from ...text import Language, Phrase
from ...tree import LEFT, MISSING, Tree
from ..steps import Branch, Candidate

MOST_VALUES = 100
OTHERS = -1  # the code of the row that stands for the values past MOST_VALUES


def every_branch(tree: Tree, candidate: Candidate) -> list[Branch]:
    """Those with no rows too, since an edit of the data could fill them."""
    attribute, stored = candidate.attribute, {branch.code: branch for branch in candidate.branches}
    branches = [
        stored.get(code) or _empty(tree, code, attribute.values[code - 1] if attribute.is_categorical else "")
        for code in range(1, attribute.last_code + 1)
    ]
    if attribute.has_missing:
        branches.append(stored.get(MISSING) or _empty(tree, MISSING, None))
    return branches


def largest_branches(tree: Tree, candidate: Candidate, lang: Language) -> list[Branch]:
    """Those with rows, the smallest of very many as one. A total needs at least one row above it."""
    by_size = sorted(candidate.known, key=lambda branch: -branch.n)
    if len(by_size) <= MOST_VALUES:
        return [*([] if by_size else [_empty(tree, LEFT, "")]), *candidate.branches]
    others = by_size[MOST_VALUES - 1 :]
    folded = {branch.code for branch in others}
    words = Phrase(f"{len(others):,} more, averaged", f"其余 {len(others):,} 个（平均）").say(lang)
    return [*(each for each in candidate.branches if each.code not in folded), _averaged(others, words)]


def _empty(tree: Tree, code: int, value: str | None) -> Branch:
    zero = None if code == MISSING and tree.missing == "spread" else 0.0
    return Branch(code, value, 0, (0.0,) * len(tree.labels), zero, zero, zero)


def _averaged(branches: list[Branch], words: str) -> Branch:
    """Several values as one row, whose weight times its entropy is the sum of theirs."""
    n = sum(branch.n for branch in branches)
    return Branch(
        code=OTHERS,
        value=words,
        n=n,
        counts=tuple(map(sum, zip(*(branch.counts for branch in branches), strict=True))),
        entropy=sum(branch.n * (branch.entropy or 0) for branch in branches) / n,
        weight=sum(branch.weight or 0 for branch in branches),
        gini=sum(branch.n * (branch.gini or 0) for branch in branches) / n,
    )


def split_info_terms(candidate: Candidate, branches: list[Branch], rows: float) -> dict[int, float]:
    """By code: −|Dᵛ|/|D| × log₂(|Dᵛ|/|D|). The row of the smallest values has what the others leave."""
    terms = {
        branch.code: branch.n / rows * math.log2(rows / branch.n) if branch.n else 0.0
        for branch in branches
        if branch.code != OTHERS
    }
    return {**terms, OTHERS: candidate.split_info - sum(terms.values())}
