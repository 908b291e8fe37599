"""A node's worksheet as a problem to solve: its figures become questions."""

from functools import cached_property
from typing import Any, Literal, NamedTuple

from ..base.errors import InputError
from ..base.messages import Message, _, verbatim
from ..model.classes import Classes
from ..report.kinds import refuse_comparison
from ..report.node_steps import read_steps
from ..report.wording import Words, joined
from ..report.worksheet import Worksheet
from ..report.worksheet.formula import Figure
from ..report.worksheet.quantities import IMPURITIES, KNOWN_SHARE, WEIGHT
from ..report.worksheet.tables import Quantity, Subset, Working
from ..store.run_file import RunFile

Step = Literal["counts", "label_counts", "entropies", "weights", "gains", "choice", "splits", "pruning"]
STEP_NAMES: dict[Step, Message] = {
    "counts": _("Counts"),
    "label_counts": _("Counts by class"),
    "entropies": _("Entropies"),
    "weights": _("Weights"),
    "gains": _("Gains"),
    "choice": _("Choice"),
}


class Question(NamedTuple):
    """One figure: of an attribute, of one of its values, or of the whole node."""

    quantity: Quantity[Any]
    owner: Subset | Working

    @property
    def figure(self) -> Figure:
        return self.owner[self.quantity]

    @property
    def working(self) -> Working | None:
        return self.owner if isinstance(self.owner, Working) else self.owner.working

    @property
    def step(self) -> Step:
        """Any impurity counts among the entropies, and all that is worked out from them among the gains."""
        if self.figure.is_count:
            return "counts" if self.quantity.label is None else "label_counts"
        if any(self.quantity in (each.of_subset, each.of_known) for each in IMPURITIES):
            return "entropies"
        return "weights" if self.quantity in (WEIGHT, KNOWN_SHARE) else "gains"

    @property
    def what(self) -> Message:
        quantity = self.quantity
        if quantity.label is not None:
            return _("rows of class {label}", label=quantity.heading)
        if "{}" in quantity.symbol:
            return verbatim(quantity.symbol.format("Dᵛ" if self.working else "D"))
        return quantity.heading if self.working else verbatim("|D|")

    @property
    def name(self) -> Message:
        return _("{owner}, {what}", owner=owner_name(self.owner), what=self.what)


def owner_name(owner: Subset | Working) -> Words:
    """`纹理`, `纹理 = 清晰`, or the node."""
    if isinstance(owner, Working):
        return owner.candidate.title
    if owner.working is None:
        return _("The whole node, D")
    candidate, value = owner.working.candidate, owner.branch.value
    if value is None:
        return _("{name} is missing", name=candidate.attribute.name)
    return joined(candidate.attribute.name, " = " if candidate.threshold is None else " ", value)


class Problem:
    def __init__(self, run: RunFile, node: int) -> None:
        refuse_comparison(run.tree, _("Practice with check, worksheet or mark"))
        if not isinstance(run.tree.target, Classes):
            raise InputError(
                _(
                    "The target, {name!q}, is a number. check, worksheet and mark take only trees that "
                    "predict a class; explain shows this one's steps.",
                    name=run.tree.target.name,
                )
            )
        self.run, self.node = run, run.tree.checked(node)
        self.sheet = Worksheet(run, read_steps(run, [node])[node])
        if not self.sheet.steps.candidates:
            raise InputError(
                _(
                    "No attributes were compared at node {node} ({why}), so it has nothing to work out.",
                    node=node,
                    why=self.sheet.steps.growth,
                )
            )
        by_feature = {working.candidate.feature: working for working in self.sheet.ranked}
        # The attributes are in column order, so that their order does not reveal the winner.
        self.workings = [by_feature[feature] for feature in sorted(by_feature)]

    @cached_property
    def parent(self) -> "Problem | None":
        return Problem(self.run, int(self.run.tree.parent[self.node])) if self.node else None

    def working(self, name: str) -> Working | None:
        return next((each for each in self.workings if each.candidate.attribute.name == name), None)
