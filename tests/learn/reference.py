"""A slow, plain decision tree learner, node by node on lists of rows, for the real one to agree with."""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise


@dataclass
class Node:
    counts: Counter
    prediction: str
    gains: dict = field(default_factory=dict)
    attribute: str | None = None
    threshold: float | None = None
    thresholds: int = 1
    children: dict = field(default_factory=dict)


def class_counts(rows):
    counts = Counter()
    for row, weight in rows:
        counts[row["y"]] += weight
    return counts


def size(rows):
    return math.fsum(weight for _, weight in rows)


def entropy(rows):
    return -sum(n / size(rows) * math.log2(n / size(rows)) for n in class_counts(rows).values())


def gini(rows):
    return 1 - sum((n / size(rows)) ** 2 for n in class_counts(rows).values())


def error(rows):
    return 1 - max(class_counts(rows).values()) / size(rows)


class Reference:
    """Rows are dicts whose label is under "y"."""

    def __init__(self, rows, numeric, criterion="gain", missing="branch", max_depth=None, min_split=0):
        self.rows, self.numeric, self.criterion, self.spreads = rows, numeric, criterion, missing == "spread"
        self.attributes = [name for name in rows[0] if name != "y"]
        self.max_depth, self.min_split = max_depth, min_split

    def branch_of(self, row, attribute, threshold):
        if row[attribute] is None or threshold is None:
            return row[attribute]
        return "left" if row[attribute] <= threshold else "right"

    def partition(self, rows, attribute, threshold):
        parts = {}
        for row, weight in rows:
            parts.setdefault(self.branch_of(row, attribute, threshold), []).append((row, weight))
        return parts

    def figures(self, rows, attribute, threshold):
        """Each criterion's score, or None if the rows are not separated."""
        parts = self.partition(rows, attribute, threshold)
        split_info = -sum(
            size(part) / size(rows) * math.log2(size(part) / size(rows)) for part in parts.values()
        )
        if self.spreads:
            parts.pop(None, None)
        if len(parts) < 2:
            return None
        known = [row for part in parts.values() for row in part]

        def fall(impurity):
            after = sum(size(part) / size(known) * impurity(part) for part in parts.values())
            return size(known) / size(rows) * (impurity(known) - after)

        gain = fall(entropy)
        return {"gain": gain, "gain-ratio": gain / split_info, "gini": fall(gini), "error": fall(error)}

    def candidate(self, rows, attribute):
        thresholds = [None]
        if attribute in self.numeric:
            values = sorted({row[attribute] for row, _ in rows} - {None})
            thresholds = [(low + high) / 2 for low, high in pairwise(values)] or values
        scored = [(self.figures(rows, attribute, threshold), threshold) for threshold in thresholds]
        scored = [pair for pair in scored if pair[0]]
        best = first_best(scored, "gain" if self.criterion == "gain-ratio" else self.criterion)
        return best and (*best, attribute, len(scored))

    def grow(self, rows=None, depth=0, inherited=None):
        rows = [(row, 1.0) for row in self.rows] if rows is None else rows
        counts = class_counts(rows)
        commonest = sorted(label for label, n in counts.items() if n >= max(counts.values()) * (1 - 1e-12))
        node = Node(counts, inherited if inherited in commonest or not rows else commonest[0])
        if len(counts) < 2 or depth == self.max_depth or size(rows) < self.min_split - 1e-9:
            return node
        candidates = [found for name in self.attributes if (found := self.candidate(rows, name))]
        node.gains = {name: figures["gain"] for figures, _, name, _ in candidates}
        if candidates:
            _, node.threshold, node.attribute, node.thresholds = first_best(candidates, self.criterion)
            for branch, part in self.send_down(rows, node.attribute, node.threshold).items():
                node.children[branch] = self.grow(part, depth + 1, node.prediction)
        return node

    def send_down(self, rows, attribute, threshold):
        branches = {row[attribute] for row in self.rows}
        if threshold is not None:
            branches = {"left", "right"} | (branches & {None})
        parts = {branch: [] for branch in branches} | self.partition(rows, attribute, threshold)
        if self.spreads:
            missing = parts.pop(None, [])
            shares = {
                branch: size(part) / (size(rows) - size(missing)) for branch, part in parts.items() if part
            }
            for branch, share in shares.items():
                parts[branch] += [(row, weight * share) for row, weight in missing]
        return parts

    def prune_by_description_length(self, node):
        """Returns the bits of what is left. Labels are sent one by one, each at its odds so far."""
        classes = len({row["y"] for row in self.rows})
        as_leaf = sum(math.log2(sent + 1) for sent in range(round(node.counts.total())))
        as_leaf -= sum(
            math.log2(seen + 1 / classes) for n in node.counts.values() for seen in range(round(n))
        )
        if not node.children:
            return as_leaf
        as_split = 0.75 * (1 + math.log2(len(self.attributes) * node.thresholds))
        as_split += sum(self.prune_by_description_length(child) for child in node.children.values())
        if as_split < as_leaf - 1e-9:
            return as_split
        node.attribute, node.children = None, {}
        return as_leaf


def first_best(candidates, criterion):
    best = max((candidate[0][criterion] for candidate in candidates), default=None)
    return next((candidate for candidate in candidates if candidate[0][criterion] >= best - 1e-12), None)
