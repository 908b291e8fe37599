"""A colour for each class."""

import numpy as np

from ...model.arrays import Floats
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


class Colours:
    """The positive class and the commonest others have colours of their own. Any further ones share grey."""

    def __init__(self, tree: Tree, positive: int) -> None:
        others = [label for label in np.argsort(-tree.counts[0], kind="stable").tolist() if label != positive]
        # By label, in the tree's order, which is that of the key.
        self.own = dict(sorted(zip([positive, *others], _PALETTE, strict=False)))

    def of(self, label: int) -> str:
        return self.own.get(label, REST)

    def shares(self, counts: Floats) -> list[tuple[str, float]]:
        """The parts of a class bar."""
        cells = counts.tolist()
        total = sum(cells)
        parts = [(colour, cells[label] / total) for label, colour in self.own.items() if cells[label]]
        rest = 1 - sum(share for _, share in parts)
        return [*parts, (REST, rest)] if total and rest > 1e-9 else parts
