"""How the reports present a comparison: each side's rate, mean or total, and the difference between them."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ...base.messages import Message, _, verbatim
from ...model.comparison import Comparison
from ...model.tree import Tree
from ..blocks import Column
from ..wording import Words
from .base import TargetView, json_count

_MOST_PLACES, _LARGEST_WRITTEN_OUT = 10, 1e15
NO_FIGURE = "–"


class ComparisonView(TargetView):
    """Side a is the earlier period or the control arm, and a difference is side b's figure less side a's."""

    macros = "comparison.html"
    values_table = "comparison_branches"

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        assert isinstance(tree.target, Comparison)
        self.target = target = tree.target
        self.is_effect, self.is_total = target.question == "effect", target.question == "total"
        # A total of a class counts its rows, and so is no percentage.
        self.is_rate = target.is_rate and not self.is_total
        self._values, self._counts = target.values(tree.sums), target.counts(tree.sums)

    # Names

    @property
    def outcome(self) -> str:
        """`bought = yes`, or `sales`."""
        name, label = self.target.name, self.target.positive_label
        return name if label is None else f"{name} = {label}"

    @property
    def measure(self) -> Message:
        return _("total") if self.is_total else _("rate") if self.is_rate else _("mean")

    @property
    def own_part(self) -> Message:
        """The name of the part of a change that comes from within the segments, and not from their mix."""
        return _("from rates") if self.is_rate else _("from means")

    @property
    def sides(self) -> tuple[Words, Words]:
        """As headings. An arm's own value, such as 0 or 1, would say too little."""
        if self.is_effect:
            return _("control"), _("treated")
        return self.target.side.values[0], self.target.side.values[1]

    def side_condition(self, side: int) -> str:
        """`arm = campaign`"""
        return f"{self.target.side.name} = {self.target.side.values[side]}"

    @property
    def title(self) -> Message:
        if self.is_effect:
            return _("For whom did {treatment} work?", treatment=self.side_condition(1))
        return _("Why did the {measure} of {outcome} change?", measure=self.measure, outcome=self.outcome)

    # Figures

    @cached_property
    def _places(self) -> int:
        """All figures have the same decimal places, so that a reader can add them up."""

        def places(digits: int, size: float) -> int:
            return digits - 1 - math.floor(math.log10(size)) if size > 0 else 0

        whole = np.nan_to_num(self._values[:, 0])
        if self.is_rate:
            return max(places(3, 100 * float(np.minimum(whole, 1 - whole).max())), 1)
        level = float(
            np.abs(np.nan_to_num(self._values[:, ~self.tree.pruned] if not whole.any() else whole)).max()
        )
        moved = float(np.abs(self.tree.prediction[~self.tree.pruned]).max())
        # Rounding error is no movement to show.
        shown = max(places(4, level), places(2, moved) if moved > 1e-9 * level else 0, 0)
        leaves = np.nan_to_num(self._values[:, self.tree.is_leaf])
        return 0 if self.is_total and not (leaves % 1).any() else shown

    def _digits(self, number: float) -> str:
        number *= 100 if self.is_rate else 1
        if self._places > _MOST_PLACES or abs(number) >= _LARGEST_WRITTEN_OUT:
            return f"{number:z.4g}"
        return f"{number:z,.{self._places}f}"

    @property
    def number_format(self) -> str:
        """The digits of a value in a spreadsheet."""
        if self._places > _MOST_PLACES:
            return "0.000E+00"
        return "#,##0" + "." * bool(self._places) + "0" * self._places + "%" * self.is_rate

    def sign(self, difference: float) -> int:
        """0 for a difference that is written as 0."""
        return 0 if self._digits(difference) == self._digits(0) else 1 if difference > 0 else -1

    def value_text(self, value: float | None) -> str:
        """`30.0%`, or `582,008`."""
        if value is None:
            return NO_FIGURE
        return "−" * (self.sign(value) < 0) + self.size_text(value) + "%" * self.is_rate

    def size_text(self, difference: float) -> str:
        """`9.0`, with no sign or unit."""
        return self._digits(abs(difference))

    def signed(self, difference: float | None) -> str:
        """`−9.0`"""
        if difference is None:
            return NO_FIGURE
        return {1: "+", 0: "", -1: "−"}[self.sign(difference)] + self.size_text(difference)

    def with_unit(self, text: str) -> Message:
        """`−9.0 points`. The unit of a mean or a total is unknown."""
        return _("{figure} points", figure=text) if self.is_rate else verbatim(text)

    def interval(self, low: float | None, high: float | None) -> Words:
        return (
            NO_FIGURE if low is None else _("{low} to {high}", low=self.signed(low), high=self.signed(high))
        )

    # Nodes

    def counts_at(self, node: int) -> list[float]:
        return [float(n) for n in self._counts[:, node]]

    def values_at(self, node: int) -> list[float | None]:
        """None for a side with no rows."""
        return [None if math.isnan(value) else float(value) for value in self._values[:, node]]

    def difference_at(self, node: int) -> float | None:
        return (
            None if None in self.values_at(node) and not self.is_total else float(self.tree.prediction[node])
        )

    def absence(self, n_a: float, n_b: float) -> Message | None:
        """What to say of a segment that has rows on one side only."""
        if bool(n_a) == bool(n_b):
            return None
        if self.is_effect:
            return _("no treated rows") if n_a else _("no control rows")
        return _("lost") if n_a else _("new")

    def movement(self, node: int) -> str:
        """`30.0% → 21.0%`"""
        return " → ".join(map(self.value_text, self.values_at(node)))

    def label(self, node: int) -> Words:
        if (difference := self.difference_at(node)) is None:
            return self.absence(*self.counts_at(node)) or NO_FIGURE
        return self.with_unit(self.signed(difference))

    def target_at(self, node: int) -> list[Words]:
        return [
            _("{what} ({detail})", what=self.value_text(value), detail=name)
            for value, name in zip(self.values_at(node), self.sides, strict=True)
        ]

    def node_columns(self, nodes: Sequence[int | None], *, is_small: bool) -> list[Column]:
        def cells(figure: Callable[[int], str]) -> list[str]:
            return ["" if node is None or not self.tree.n[node] else figure(node) for node in nodes]

        return [
            Column(self.sides[0], cells(lambda node: self.value_text(self.values_at(node)[0]))),
            Column(self.sides[1], cells(lambda node: self.value_text(self.values_at(node)[1]))),
        ]

    @property
    def answer_name(self) -> Message:
        return _("difference")

    def answer_text(self, node: int, prediction: Any) -> Words:
        return self.leaf_label(node)

    # Exports

    def leaf_label(self, node: int) -> Words:
        return _("{what} ({detail})", what=self.label(node), detail=self.movement(node))

    def rule(self, node: int, conditions: str) -> Message:
        return _(
            "if {conditions} then {outcome}: {label}  (node {node}, n = {n:count}; {sides})",
            conditions=conditions,
            outcome=self.outcome,
            label=self.label(node),
            node=node,
            n=self.tree.rows[node],
            sides=self.target_at(node),
        )

    def json_head(self) -> dict[str, Any]:
        side, label = self.target.side, self.target.positive_label
        head = {"question": self.target.question, "side": side.name, "sides": list(side.values)}
        return head | ({} if label is None else {"positive": label})

    def json_answer(self, node: int) -> dict[str, Any]:
        (n_a, n_b), (value_a, value_b) = self.counts_at(node), self.values_at(node)
        return {
            "n": json_count(self.tree.n[node]),
            "n_a": json_count(n_a),
            "n_b": json_count(n_b),
            "value_a": value_a,
            "value_b": value_b,
            "difference": self.difference_at(node),
            "prediction": float(self.tree.prediction[node]),
        }
