"""A colour for each class, or a shade for each mean."""

import numpy as np

from ...model.tree import Tree

INK, FAINT_INK, PAPER, EDGE, OUTLINE = "#1c2530", "#566270", "#fff", "#b9c2cc", "#6b7785"
FAINT = f' class="faint" fill="{FAINT_INK}"'
# The light colours are attributes, which every program that reads SVG knows. These override them.
DARK_THEME = """@media screen and (prefers-color-scheme: dark) {
  .gaintree { color-scheme: dark; fill: #e4e8ed; }
  .gaintree .faint { fill: #a5b0bd; }
  .gaintree .blank { fill: #14181d; }
  .gaintree .edges { stroke: #4b5663; }
}"""
# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
_PALETTE = ("#d55e00", "#0072b2", "#009e73", "#f0e442", "#cc79a7", "#56b4e9", "#e69f00")
REST = "#a3abb5"
HIGH, LOW = _PALETTE[:2]
_FAINTEST, _USUAL, _STRONGEST = 0.04, 0.13, 0.4


class Colours:
    """The positive class and the commonest others have colours of their own. Any further ones share grey."""

    def __init__(self, tree: Tree, positive: int) -> None:
        others = [label for label in np.argsort(-tree.counts[0], kind="stable").tolist() if label != positive]
        # By label, in the tree's order, which is that of the key.
        self.own = dict(sorted(zip([positive, *others], _PALETTE, strict=False)))
        self._tree = tree

    def of(self, label: int) -> str:
        return self.own.get(label, REST)

    def fill(self, node: int) -> tuple[str, float]:
        """The colour of a node as a leaf, and how opaque it is."""
        return self.of(int(self._tree.prediction[node])), _USUAL if self._tree.n[node] else _FAINTEST

    def bar(self, node: int) -> list[tuple[str, float]]:
        """The colours along a node's bar, each with its share."""
        cells = self._tree.counts[node].tolist()
        total = sum(cells)
        parts = [(colour, cells[label] / total) for label, colour in self.own.items() if cells[label]]
        rest = 1 - sum(share for _, share in parts)
        return [*parts, (REST, rest)] if total and rest > 1e-9 else parts


class Shades:
    """A mean above the root's is warm and one below it cool, the more so the further it lies."""

    def __init__(self, tree: Tree) -> None:
        self._tree, means = tree, tree.prediction[tree.is_leaf & (tree.n > 0)]
        self.lowest, self.middle, self.highest = (
            float(means.min()),
            float(tree.prediction[0]),
            float(means.max()),
        )

    def fill(self, node: int) -> tuple[str, float]:
        distance = float(self._tree.prediction[node]) - self.middle
        colour, end = (HIGH, self.highest) if distance > 0 else (LOW, self.lowest)
        strength = (
            min(abs(distance / (end - self.middle)), 1) if end != self.middle and self._tree.n[node] else 0
        )
        return colour, round(_FAINTEST + strength * (_STRONGEST - _FAINTEST), 2)

    def bar(self, node: int) -> list[tuple[str, float]]:
        """A bar whose length shows where the node's mean lies between the lowest leaf's and the highest."""
        if not self._tree.n[node] or self.lowest == self.highest:
            return []
        share = (float(self._tree.prediction[node]) - self.lowest) / (self.highest - self.lowest)
        return [(self.fill(node)[0], max(share, 0.02))]
