"""The shape of a worksheet: sections of quantities, worked out for each subset or each attribute.

A figure is made when a renderer first asks for it, so a report pays only for what it shows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar

from ...base.messages import Message, _
from ..node_steps import Branch, Candidate
from ..wording import largest
from .branches import merged
from .formula import Check, Figure, Formula, sum_of

Cell = Figure | Check
_Owner = TypeVar("_Owner")


@dataclass(frozen=True, eq=False)
class Quantity(Generic[_Owner]):
    """A column of the worksheet. With an attribute and a value, it is a figure's label."""

    heading: Message
    make: Callable[[_Owner], Cell | None]
    symbol: str = ""  # what text writes before the figure; `{}` stands for the value
    # A spreadsheet gives it a cell, but text shows it only within the formulas that use it.
    is_interim: bool = False
    is_check: bool = False  # its cells are self-checks
    label: int | None = None  # the class that it counts, if it counts one
    # Where it is not worked out from other figures: what it adds up over the data.
    adds_up: Literal["rows", "weight", "y", "squares"] | None = None

    @property
    def bare_symbol(self) -> str:
        """Its symbol where the value goes without saying."""
        return self.symbol.removesuffix("({})")


class Section(NamedTuple):
    number: int | None  # of the step; an aside has none
    title: Message
    rule: Message | None  # the formula in symbols
    per_value: tuple["Quantity[Subset]", ...] = ()
    per_attribute: tuple["Quantity[Working]", ...] = ()
    is_tally: bool = False  # it holds counts and their checks, and no formula
    decides: bool = False

    @property
    def heading(self) -> Message:
        if self.number is None:
            return self.title
        return _("Step {number}. {title}", number=self.number, title=self.title)

    @property
    def shown(self) -> list[Quantity[Any]]:
        """The quantities that text shows."""
        return [each for each in self.per_attribute or self.per_value if not each.is_interim]


class _Cells:
    """Each cell is made once, so that a renderer knows a figure again when a formula uses it."""

    def __init__(self) -> None:
        self._cells: dict[Quantity[Any], Cell | None] = {}

    def get(self, quantity: Quantity[Self]) -> Cell | None:
        if quantity not in self._cells:
            self._cells[quantity] = quantity.make(self)
        return self._cells[quantity]

    def __getitem__(self, quantity: Quantity[Self]) -> Figure:
        figure = self.get(quantity)
        assert isinstance(figure, Figure)
        return figure


class Subset(_Cells):
    """Some of a node's rows: those with one value (Dᵛ), an attribute's total (D̃), or the whole node (D)."""

    def __init__(
        self,
        branch: Branch,
        classes: Sequence[int],
        working: "Working | None" = None,
        parts: Sequence["Subset"] | None = None,
    ) -> None:
        """`classes` are the labels that the worksheet counts. Only a total has `parts`."""
        super().__init__()
        self.branch, self.classes, self.working, self.parts = branch, classes, working, parts

    @cached_property
    def rows(self) -> Figure:
        return Figure(self.branch.n, self.added(lambda part: part.rows), is_count=True)

    @cached_property
    def counts(self) -> dict[int, Figure]:
        return {label: self._count(label) for label in self.classes}

    def _count(self, label: int) -> Figure:
        return Figure(self.branch.counts[label], self.added(lambda part: part.counts[label]), is_count=True)

    def added(self, figure_of: Callable[["Subset"], Figure]) -> Formula | None:
        """For a total, the sum of its parts' figures."""
        return None if self.parts is None else sum_of(map(figure_of, self.parts))


class Working(_Cells):
    """One candidate's calculation."""

    def __init__(
        self,
        candidate: Candidate,
        node: Subset,
        branches: Callable[[Candidate], Sequence[Branch]],
        *,
        spreads: bool,
    ) -> None:
        """With `spreads`, some candidate of the node spreads rows, so all are worked on D̃."""
        super().__init__()
        self.candidate, self.node, self.spreads, self._branches = candidate, node, spreads, branches

    @cached_property
    def subsets(self) -> list[Subset]:
        return [Subset(branch, self.node.classes, self) for branch in self._branches(self.candidate)]

    @cached_property
    def spread(self) -> list[Subset]:
        """The rows that lack the value and are shared out, if any. They are not in the total."""
        return [each for each in self.subsets if each.branch.is_spread]

    @cached_property
    def known(self) -> list[Subset]:
        return [each for each in self.subsets if not each.branch.is_spread]

    @cached_property
    def total(self) -> Subset:
        candidate = self.candidate
        branch = merged([each.branch for each in self.known], len(self.node.branch.counts))
        branch = branch._replace(
            entropy=candidate.known_entropy,
            gini=candidate.known_gini,
            error=candidate.known_error,
            variance=candidate.known_variance,
        )
        return Subset(branch, self.node.classes, self, self.known)

    def largest(self, most: int) -> list[Subset]:
        return [self.subsets[place] for place in largest([each.branch.n for each in self.subsets], most)]
