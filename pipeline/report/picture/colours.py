"""A colour for each class, and the order in which classes are listed."""

from collections.abc import Sequence

import numpy as np

from ...tree import Floats, Tree

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
_PALETTE = ("#d55e00", "#0072b2", "#009e73", "#f0e442", "#cc79a7", "#56b4e9", "#000000")
REST = "#a3abb5"


class Colours:
    """The positive class and the commonest others have colours of their own. Any further ones share grey."""

    def __init__(self, tree: Tree, positive: int) -> None:
        others = [label for label in np.argsort(-tree.counts[0], kind="stable").tolist() if label != positive]
        self._order = [positive, *others]
        self.own = dict(zip(self._order, _PALETTE, strict=False))

    def arranged(self, counts: Sequence[float]) -> list[float]:
        """The counts that are not 0, in the order of the key."""
        return [counts[label] for label in self._order if counts[label]]

    def present(self, counts: Sequence[float]) -> list[int]:
        """The classes that have rows: in the order of the key or, if there are many, the commonest first."""
        labels = [label for label in self._order if counts[label]]
        return labels if len(labels) < len(_PALETTE) else sorted(labels, key=lambda label: -counts[label])

    def of(self, label: int) -> str:
        return self.own.get(label, REST)

    def shares(self, counts: Floats) -> list[tuple[str, float]]:
        """The parts of a class bar. The positive class is first, so that rates compare from one edge."""
        cells = counts.tolist()
        total = sum(cells)
        parts = [(colour, cells[label] / total) for label, colour in self.own.items() if cells[label]]
        rest = 1 - sum(share for _, share in parts)
        return [*parts, (REST, rest)] if total and rest > 1e-9 else parts
