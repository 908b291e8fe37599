"""How a picture shows each kind of target: a colour for each class, or a shade for each mean."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from ...base.messages import Message, _, plural
from ...base.text import count
from ...model.classes import Classes
from ...model.comparison import Change, Effect, Total
from ...model.numbers import Numbers
from ...model.target import Target
from ...model.tree import Tree
from ...store.run_file import RunFile
from ..findings import Finding
from ..kinds import view_of
from ..kinds.comparisons import ComparisonView
from ..overview import is_small, unit
from ..wording import Words, percent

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
_MOST_LISTED_CLASSES = 3


class Scheme(ABC):
    """The colours and figures that a card has for the target, and the words that explain them."""

    @abstractmethod
    def fill(self, node: int) -> tuple[str, float]:
        """The colour of a node as a leaf, and how opaque it is."""

    @abstractmethod
    def bar(self, node: int) -> list[tuple[str, float]]:
        """The colours along a node's bar, each with its share."""

    @abstractmethod
    def answer(self, node: int) -> Words:
        """The node's title as a leaf."""

    def counts(self, node: int) -> str:
        """What the card shows in place of its number of rows, if anything."""
        return ""

    @abstractmethod
    def rate(self, node: int) -> str: ...

    @abstractmethod
    def key(self) -> list[tuple[str, Words]]:
        """Each colour, with what it stands for."""

    @abstractmethod
    def caption(self) -> list[Message | None]:
        """The sentences that say how to read a card's figures."""

    @abstractmethod
    def finding_words(self, finding: Finding) -> Message: ...


class Colours(Scheme):
    """The positive class and the commonest others have colours of their own. Any further ones share grey."""

    def __init__(self, run: RunFile, class_names: list[str], in_view: Tree) -> None:
        tree, positive = run.tree, run.tree.target.rate_index
        others = [label for label in np.argsort(-tree.counts[0], kind="stable").tolist() if label != positive]
        # By label, in the tree's order, which is that of the key.
        self.own = dict(sorted(zip([positive, *others], _PALETTE, strict=False)))
        self._tree, self._names, self._positive = tree, class_names, positive
        # Counts are not listed under survey weights, since a reader would take their sums for rows.
        is_listed = len(tree.labels) <= _MOST_LISTED_CLASSES and not tree.target.is_weighted
        self._listed = [*self.own] if is_listed else []
        self._unit, self._is_one_answer = unit(run), view_of(in_view).is_one_answer
        has_two = len(tree.labels) == 2 and (tree.target.is_weighted or not is_small(run))
        self._shows_rate = has_two or self._is_one_answer
        self._rates = tree.target.rate(tree.sums)
        self._highest_rate = float(self._rates[in_view.is_leaf].max())

    def of(self, label: int) -> str:
        return self.own.get(label, REST)

    def fill(self, node: int) -> tuple[str, float]:
        if self._is_one_answer and self._highest_rate:
            strength = min(float(self._rates[node]) / self._highest_rate, 1)
            return self.of(self._positive), _opacity(strength)
        return self.of(int(self._tree.prediction[node])), _USUAL if self._tree.n[node] else _FAINTEST

    def bar(self, node: int) -> list[tuple[str, float]]:
        cells = self._tree.counts[node].tolist()
        total = sum(cells)
        parts = [(colour, cells[label] / total) for label, colour in self.own.items() if cells[label]]
        rest = 1 - sum(share for _, share in parts)
        return [*parts, (REST, rest)] if total and rest > 1e-9 else parts

    def answer(self, node: int) -> str:
        if self._is_one_answer and self._tree.n[node]:
            return f"{self.rate(node)} {self._names[self._positive]}"
        return self._names[int(self._tree.prediction[node])]

    def counts(self, node: int) -> str:
        listed = self._listed if self._tree.n[node] else []
        return " : ".join(count(float(self._tree.counts[node, label])) for label in listed)

    def rate(self, node: int) -> str:
        is_shown = self._tree.n[node] and self._shows_rate
        return percent(self._tree.distribution(node)[self._positive]) if is_shown else ""

    def key(self) -> list[tuple[str, Words]]:
        key: list[tuple[str, Words]] = [(colour, self._names[label]) for label, colour in self.own.items()]
        if rest := len(self._names) - len(self.own):
            key.append((REST, plural("one other class", "the other {n:,} classes", n=rest)))
        return key

    def caption(self) -> list[Message | None]:
        order = " : ".join(self._names[label] for label in self._listed)
        return [
            _("Counts are {order}.", order=order) if self._listed else None,
            _("% is the rate of {label}.", label=self._names[self._positive]) if self._shows_rate else None,
            _("The higher a leaf's rate, the stronger its colour.") if self._is_one_answer else None,
        ]

    def finding_words(self, finding: Finding) -> Message:
        return _(
            "{rate} {label} in {rows}, {lift:.1f}× the average",
            rate=percent(finding.rate),
            label=self._names[self._positive],
            rows=self._unit.count(finding.rows),
            lift=finding.lift,
        )


class Shades(Scheme):
    """A mean above the root's is warm and one below it cool, the more so the further it lies."""

    def __init__(self, run: RunFile, _class_names: list[str], _in_view: Tree) -> None:
        tree, self._unit = run.tree, unit(run)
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
        return colour, _opacity(strength)

    def bar(self, node: int) -> list[tuple[str, float]]:
        """A bar whose length shows where the node's mean lies between the lowest leaf's and the highest."""
        if not self._tree.n[node] or self.lowest == self.highest:
            return []
        share = (float(self._tree.prediction[node]) - self.lowest) / (self.highest - self.lowest)
        return [(self.fill(node)[0], max(share, 0.02))]

    def answer(self, node: int) -> Words:
        return self._tree.label(node)

    def rate(self, node: int) -> str:
        """A split's mean. A leaf's mean is left out, since it is the card's title."""
        return self._tree.label(node) if self._tree.is_split[node] else ""

    def key(self) -> list[tuple[str, Words]]:
        low = _("down to {mean}", mean=self._tree.rounded(self.lowest))
        high = _("up to {mean}", mean=self._tree.rounded(self.highest))
        return [(LOW, low), (HIGH, high)] if self._tree.is_split[0] else []

    def caption(self) -> list[Message | None]:
        mean = self._tree.label(0)
        return [_("Figures are means; the further from {mean}, the stronger the colour.", mean=mean)]

    def finding_words(self, finding: Finding) -> Message:
        return _("a mean of {mean} in {rows}", mean=finding.prediction, rows=self._unit.count(finding.rows))


class Differences(Shades):
    """A comparison's rise is warm and its fall cool, the more so the larger it is."""

    def __init__(self, run: RunFile, class_names: list[str], in_view: Tree) -> None:
        super().__init__(run, class_names, in_view)
        self._view, largest = ComparisonView(run.tree), max(abs(self.lowest), abs(self.highest))
        self.lowest, self.middle, self.highest = -largest, 0, largest

    def fill(self, node: int) -> tuple[str, float]:
        return super().fill(node) if self._view.sign(self._view.difference_at(node) or 0) else (REST, _USUAL)

    def bar(self, node: int) -> list[tuple[str, float]]:
        """A bar whose length shows the size of the difference."""
        size = abs(self._view.difference_at(node) or 0)
        return (
            [(self.fill(node)[0], min(size / self.highest, 1))]
            if self._view.sign(size) and self.highest
            else []
        )

    def answer(self, node: int) -> Words:
        return self._view.label(node)

    def counts(self, node: int) -> str:
        return self._view.movement(node)

    def rate(self, node: int) -> str:
        return ""

    def key(self) -> list[tuple[str, Words]]:
        return [(LOW, _("lower")), (HIGH, _("higher"))]

    def caption(self) -> list[Message | None]:
        a, b = self._view.sides
        words = _(
            "Each box has the {measure}, as {a} → {b}. A leaf's title is its own difference.",
            measure=self._view.measure,
            a=a,
            b=b,
        )
        return [words]


def _opacity(strength: float) -> float:
    return round(_FAINTEST + strength * (_STRONGEST - _FAINTEST), 2)


SCHEMES: dict[type[Target], Callable[[RunFile, list[str], Tree], Scheme]] = {
    Classes: Colours,
    Numbers: Shades,
    **dict.fromkeys((Change, Effect, Total), Differences),
}
