"""A plain reference for splits in two: it tries every set and every threshold, and every subtree."""

import math
from collections import Counter
from itertools import combinations, pairwise, product


def impurity(rows, criterion):
    targets = [row["y"] for row in rows]
    if criterion == "variance":
        mean = math.fsum(targets) / len(rows)
        return math.fsum((y - mean) ** 2 for y in targets) / len(rows)
    shares = [n / len(rows) for n in Counter(targets).values()]
    return 1 - sum(p * p for p in shares) if criterion == "gini" else -sum(p * math.log2(p) for p in shares)


def fall(rows, parts, criterion):
    return impurity(rows, criterion) - sum(
        len(part) / len(rows) * impurity(part, criterion) for part in parts
    )


def left_sets(values, is_ordered):
    if is_ordered:
        return [set(values[: place + 1]) for place, _ in enumerate(pairwise(values))]
    return [{values[0], *more} for size in range(len(values) - 1) for more in combinations(values[1:], size)]


def partings(rows, name, is_ordered, missing):
    """Each way to part the rows on an attribute, as lists of rows."""
    lacking, known = ([row for row in rows if (row[name] is None) == wanted] for wanted in (True, False))
    values = sorted({row[name] for row in known})
    for members in left_sets(values, is_ordered) if values else ():
        left, right = ([row for row in known if (row[name] in members) == wanted] for wanted in (True, False))
        if missing == "branch":
            yield [part for part in (left, right, lacking) if part]
        else:
            yield from ([left + lacking, right], [left, right + lacking])
    if lacking and known and (missing == "join" or len(values) == 1):
        yield [known, lacking]


def best_falls(rows, ordered, criterion, missing, min_leaf):
    """Of each attribute that can be split."""
    falls = {}
    for name in (name for name in rows[0] if name != "y"):
        ways = partings(rows, name, name in ordered, missing)
        if allowed := [fall(rows, parts, criterion) for parts in ways if min(map(len, parts)) >= min_leaf]:
            falls[name] = max(allowed)
    return falls


def subtrees(tree, node=0):
    """Each subtree, as the set of its leaves that have rows."""
    yield frozenset([node])
    children = [child for child in tree.children(node) if tree.n[child]]
    for parts in product(*(list(subtrees(tree, child)) for child in children)) if children else ():
        yield frozenset().union(*parts)
