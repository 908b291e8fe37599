"""A colour for each class."""

import numpy as np

from ..tree import Floats, Tree

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
POSITIVE = "#d55e00"
_OTHERS = ("#0072b2", "#009e73", "#f0e442", "#cc79a7", "#56b4e9", "#000000")
REST = "#a3abb5"


class Colours:
    """The positive class and the commonest others have colours of their own. Any further ones share grey."""

    def __init__(self, tree: Tree, positive: int) -> None:
        others = [label for label in np.argsort(-tree.counts[0], kind="stable").tolist() if label != positive]
        self.own = {positive: POSITIVE, **dict(zip(others, _OTHERS, strict=False))}

    def of(self, label: int) -> str:
        return self.own.get(label, REST)

    def shares(self, counts: Floats) -> list[tuple[str, float]]:
        """The parts of a class bar. The positive class is first, so that rates compare from one edge."""
        cells = counts.tolist()
        total = sum(cells)
        parts = [(colour, cells[label] / total) for label, colour in self.own.items() if cells[label]]
        rest = 1 - sum(share for _, share in parts)
        return [*parts, (REST, rest)] if total and rest > 1e-9 else parts
