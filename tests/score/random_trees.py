"""Trees built by hand, rows to try them on, and a plain predictor to check the SQL against."""

import math
import random
from collections import deque
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np

from gaintree.model.attribute import MISSING, Attribute
from gaintree.model.classes import Classes
from gaintree.model.split import Split, branch_for_each
from gaintree.model.tree import Tree

EPOCH = datetime(1970, 1, 1)
AWKWARD = ("it's", "It's", "a\\b\\", "${x}", '清晰 "%s" ?', "two\nlines")
ATTRIBUTES = (
    Attribute('色泽 "a"; --', "categorical", "text", AWKWARD),
    Attribute("select", "categorical", "text", ("p", "q")),
    Attribute("a.b", "numeric", "float"),
    Attribute("gaintree_own", "numeric", "number"),
    Attribute("flag", "categorical", "boolean", ("false", "true")),
    Attribute("grade", "categorical", "float", ("-1", "2", "2.5")),
    Attribute("day", "date", "date"),
    Attribute("moment", "date", "timestamp"),
)
TYPES = ("text", "text", "double precision", "bigint", "boolean", "double precision", "date", "timestamp")
THRESHOLDS = {
    "a.b": (-2.5, 0.0, 5e-8, 0.1 + 0.2, 0.3815, 1 / 3, 1e22),
    "gaintree_own": (-3.0, 0.5, 7.0, 2.0**40),
    "day": (86400 * 18000.0, 86400 * 18002.5),
    "moment": (1.6e9, 1.6e9 + 0.5),
}
LABELS = ("=no", "it's \\", "是")


def build(attributes, missing, split, leaf_counts, labels=LABELS, cut=lambda node: False):
    """`split(depth, state)` gives None, or a Split and the state of each of its branches."""
    records, queue = [], deque([(-1, 0, None)])
    while queue:
        parent, depth, state = queue.popleft()
        own, states = split(depth, state) or (None, ())
        queue.extend((len(records), depth + 1, state) for state in states)
        records.append((parent, depth, own))
    parent, depth, splits = map(np.array, zip(*records, strict=True))
    counts = np.zeros((len(records), len(labels)))
    for node in reversed(range(len(records))):
        if splits[node] is None:
            is_first_child = node == 0 or parent[node - 1] != parent[node]
            counts[node] = leaf_counts()
            counts[node, node % len(labels)] += is_first_child
        if node:
            counts[parent[node]] += counts[node]
    # Ties go to the last label, so that a node's prediction is not simply the first of the best.
    prediction = len(labels) - 1 - counts[:, ::-1].argmax(axis=1)
    prediction = np.where(counts.sum(axis=1) > 0, prediction, prediction[parent])
    cuts = np.array([splits[node] is not None and cut(node) for node in range(len(records))])
    target = Classes(Attribute("actual", "categorical", "text", labels), positive=0)
    return Tree(attributes, target, missing, parent, depth, list(splits), counts.T, prediction, cuts)


def in_two(rng, codes, with_missing):
    sides = [0, *(rng.randrange(2) for _ in range(codes - 2)), 1]
    return np.array([rng.randrange(2) if with_missing else -1, *sides], np.int16)


def random_tree(seed, missing, depth=4):
    """Bushy near the root, with one branch that goes on down to `depth`."""
    rng = random.Random(seed)

    def split(level, goes_on):
        if level >= depth or (goes_on is False and rng.random() < (0.4 if level < 4 else 0.85)):
            return None
        position = rng.randrange(len(ATTRIBUTES))
        attribute = ATTRIBUTES[position]
        codes = len(attribute.values) or 2
        branches = branch_for_each(codes, with_missing=missing == "branch" and rng.random() < 0.5)
        if missing == "join" or rng.random() < 0.2:
            branches = in_two(rng, codes, missing == "join" and rng.random() < 0.8)
        longest = rng.randrange(branches.max() + 1) if goes_on is not False else None
        thresholds = None if attribute.is_categorical else (rng.choice(THRESHOLDS[attribute.name]),)
        return Split(position, thresholds, branches), [each == longest for each in range(branches.max() + 1)]

    def leaf_counts():
        return [rng.choice((0, 0, 1, 2)) for _ in LABELS]

    # A split's merged conditions assume, as learning ensures, that a threshold lies inside its node's range.
    tree = build(ATTRIBUTES, missing, split, leaf_counts, cut=lambda node: node > 8 and rng.random() < 0.03)
    return _with_possible_thresholds(tree)


def _with_possible_thresholds(tree):
    for node, split in enumerate(tree.splits):
        if split and split.thresholds:
            [threshold] = split.thresholds
            for step in tree.path(node):
                if step.attribute == split.attribute:
                    threshold = threshold if step.above is None else max(threshold, step.above)
                    threshold = threshold if step.up_to is None else min(threshold, step.up_to)
            tree.splits[node] = replace(split, thresholds=(threshold,))
    return tree


def range_tree(leaves, missing, *, deep, columns=1):
    """Splits of 0 ≤ x < leaves, in halves or else one value at a time. The columns take turns."""
    rng = random.Random(leaves)

    def split(level, span):
        low, high = span or (0, leaves)
        middle = low + 1 if deep else (low + high) // 2
        if high - low > 1:
            sides = branch_for_each(2, with_missing=False)
            return Split(level % columns, (middle - 0.5,), sides), [(low, middle), (middle, high)]
        return None

    attributes = tuple(Attribute(f"x{number}", "numeric", "float") for number in range(columns))
    return build(attributes, missing, split, lambda: [rng.randrange(3), 1], labels=("a", "b"))


def random_rows(seed, count):
    """With missing values, NaN, unseen values, and values at and just above each threshold."""
    rng = random.Random(seed)
    moment = EPOCH + timedelta(seconds=1.6e9)
    choices = (
        (*AWKWARD, "IT'S", "unseen"),
        ("p", "q", "p", "q", "r"),
        (*THRESHOLDS["a.b"], *(math.nextafter(t, math.inf) for t in THRESHOLDS["a.b"]), math.nan, -math.inf),
        (-4, -3, 0, 1, 7, 8, 2**40, 2**40 + 1),
        (False, True),
        (-1.0, 2.0, 2.5, 3.0, math.nan),
        tuple(date(1970, 1, 1) + timedelta(days=18000 + days) for days in range(4)),
        tuple(moment + timedelta(seconds=seconds) for seconds in (0, 0.25, 0.5, 1)),
    )
    return [tuple(None if rng.random() < 0.2 else rng.choice(one) for one in choices) for _ in range(count)]


def reference(tree, row):
    """A row's prediction, its probability, its node, the first label's probability, and its finding."""
    shares, first_division, stack = np.zeros(len(tree.labels)), None, [(0, 1.0)]
    while stack:
        node, weight = stack.pop()
        branches = enumerate(tree.split(node).branches.tolist() if tree.is_split[node] else ())
        children = {code: tree.children(node)[branch] for code, branch in branches if branch >= 0}
        code = _code(tree, node, row) if children else None
        if code == MISSING and tree.missing == "spread":
            first_division = node if first_division is None else first_division
            stack += [(c, weight * tree.n[c] / tree.n[node]) for c in tree.children(node) if tree.n[c] > 0]
        elif code in children:
            stack.append((children[code], weight))
        else:
            shares += weight * tree.distribution(node)
    if first_division is None:
        return tree.label(node), shares[tree.prediction[node]], node, shares[0], _finding(tree, node)
    tied = [label for label, share in enumerate(shares) if share >= shares.max() - 1e-9]
    label = tree.prediction[first_division] if tree.prediction[first_division] in tied else tied[0]
    return tree.labels[label], shares[label], first_division, shares[0], _finding(tree, first_division)


def some_findings(tree):
    """Nodes that share no rows, leaves or not."""
    return np.flatnonzero((tree.depth == 2) & ~tree.pruned).tolist()[::-2]


def _finding(tree, node):
    while tree.depth[node] > 2:
        node = tree.parent[node]
    findings = some_findings(tree)
    return findings.index(node) + 1 if node in findings else None


def _code(tree, node, row):
    attribute, value = tree.split_attribute(node), row[tree.attribute[node]]
    if value is None or value != value:
        return MISSING
    if attribute.is_categorical:
        text = value if isinstance(value, str) else str(value).lower().removesuffix(".0")
        return attribute.values.index(text) + 1 if text in attribute.values else None
    if attribute.kind == "date":
        value = (datetime.fromisoformat(value.isoformat()) - EPOCH).total_seconds()
    return 1 + sum(value > threshold for threshold in tree.split(node).thresholds)


def create_table(names, types):
    quoted = ('"' + name.replace('"', '""') + '"' for name in names)
    return f"create table data ({', '.join(map(' '.join, zip(quoted, types, strict=True)))})"
