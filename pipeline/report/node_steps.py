"""The stored arithmetic of some nodes, as records that every report draws."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..base.messages import Message, _
from ..base.sql_builder import read_sql
from ..base.text import number_text
from ..learn.prune.rule import Decision
from ..model.attribute import LEFT, MISSING, RIGHT, Attribute
from ..model.condition import NO_VALUES, Condition
from ..model.split import Split, SplitShape
from ..model.words import MOST_VALUES, condition_words, plain_value_words, threshold_text, value_words
from ..store.run_file import RunFile
from .kinds import view_of
from .overview import is_comparison, is_small
from .rows import row_numbers
from .wording import Deferred, Words

_MOST_VALUES = 5  # in a title


class Branch(NamedTuple):
    """The rows of a node that have one value: steps 1 to 4. A value with no rows has no record."""

    code: int
    value: Words | None  # `<= 0.3815` for a side of a threshold; None for missing
    n: float
    counts: tuple[float, ...]  # in the order of the tree's labels
    # None for the rows that `spread` shares out.
    entropy: float | None
    weight: float | None
    gini: float | None
    split_info: float = 0.0  # its term of IV(a)
    rows: float | None = None  # under survey weights, where `n` is their sum
    # Of a numeric target, which has no counts, entropy or Gini.
    mean: float | None = None
    variance: float | None = None
    error: float | None = None  # only under --criterion error
    figures: Mapping[str, Any] | None = None  # of a comparison: the columns of `comparison_branches`

    @property
    def is_spread(self) -> bool:
        return self.weight is None

    @property
    def words(self) -> Words:
        return _("(missing)") if self.value is None else self.value


class Threshold(NamedTuple):
    """A place where a small node could have cut a numeric attribute."""

    threshold: float
    text: str
    n_left: float
    gain: float  # under the Gini or error criterion, the fall in that measure


class Partition(NamedTuple):
    """A way in which a small node could have parted an attribute's values in two."""

    left: frozenset[int]
    right: frozenset[int]
    gain: float
    gini: float
    error: float


class Candidate(NamedTuple):
    """One attribute's split of a node: step 5. The figures are the columns of `gains`."""

    attribute: Attribute
    feature: int  # its position among the tree's attributes
    branches: tuple[Branch, ...]
    thresholds: tuple[Threshold, ...]
    partitions: tuple[Partition, ...]
    threshold: float | None  # a winner's is the tree's own, which `auto` rounds from the midpoint
    threshold_text: str | None
    conditional_entropy: float
    gain: float
    split_info: float
    gain_ratio: float
    gini: float
    gini_fall: float
    score: float | None  # what was compared; None if barred
    chosen: bool
    by_hand: bool  # the user chose for its node
    tied: bool
    barred: str | None  # why it could not be chosen: a `Barred` of model/reasons.py
    known_share: float
    known_entropy: float
    known_gini: float
    # Only under --criterion error.
    error: float
    known_error: float
    error_fall: float
    # Of a numeric target, whose gain is the fall in variance, and which has no entropy or Gini.
    known_variance: float
    conditional_variance: float
    threshold_cost: float | None
    threshold_is_best: bool
    kind: SplitShape
    missing_side: int | None  # LEFT or RIGHT, if the rows with no value are counted there
    members: tuple[tuple[int, int], ...]  # of groups: the code and the side of each value that the node has
    cost: float | None  # what was taken off the score
    # A hand calculation keeps the exact words of its splits, which also identify a worksheet's questions.
    is_exact: bool
    figures: Mapping[str, Any] | None = None  # of a comparison: the columns of `comparison_gains`

    @property
    def title(self) -> Words:
        """`outlook`, or `密度 <= 0.3815`."""
        name = self.attribute.name
        if self.kind == "groups":
            sides = [self.condition(code) for code in ((LEFT, RIGHT) if self.figures else (LEFT,))]
            # A comparison sets a few values apart, and is known by those.
            left = min(sides, key=lambda each: len(each.codes or ()) or math.inf)._replace(missing_weight=0)
            return Deferred.of(condition_words, self.attribute, left, most=_MOST_VALUES, exact=self.is_exact)
        number = Condition(self.feature, up_to=self.threshold).one_of_two(self.attribute)
        if number is not None and not self.is_exact:
            return f"{name} = {number_text(number)}"
        return name if self.threshold_text is None else f"{name} <= {self.threshold_text}"

    @property
    def codes(self) -> range:
        """Of the branches that have values, with rows or not."""
        return range(1, (len(self.attribute.values) if self.kind == "values" else RIGHT) + 1)

    def condition(self, code: int) -> Condition:
        """A branch's condition. In a split into sets, it names only the values that the node's rows have."""
        if self.kind == "threshold":
            thresholds = () if self.threshold is None else (self.threshold,)
            sides = [self.missing_side or MISSING, *range(LEFT, LEFT + len(thresholds) + 1)]
            split = Split(self.feature, thresholds, np.array(sides, np.int16))
            return split.condition(code) if code < len(split.codes) else Condition(self.feature, NO_VALUES)
        codes = (
            {own for own, side in self.members if side == code} if self.kind == "groups" and code else {code}
        )
        return self.condition_of(codes)

    def condition_of(self, codes: Set[int]) -> Condition:
        weight, known = float(MISSING in codes), sorted(codes - {MISSING})
        if self.attribute.bands and known:
            bounds = (None, *self.attribute.bands, None)
            return Condition(self.feature, None, bounds[known[0] - 1], bounds[known[-1]], weight)
        return Condition(self.feature, frozenset(known), missing_weight=weight)

    def value(self, code: int) -> Message | None:
        condition = self.condition(code)
        words = value_words if self.is_exact else plain_value_words
        return (
            Deferred.of(words, self.attribute, condition, most=MOST_VALUES) if condition.has_values else None
        )

    def merit(self, criterion: str) -> float:
        """Its score, before any cost of naming it."""
        others = {"gain-ratio": self.gain_ratio, "gini": self.gini_fall, "error": self.error_fall}
        return others.get(criterion, self.gain)

    @property
    def eligible(self) -> bool:
        return self.barred is None

    @property
    def known(self) -> tuple[Branch, ...]:
        """The branches that enter the gain."""
        return tuple(branch for branch in self.branches if not branch.is_spread)

    @property
    def spread(self) -> Branch | None:
        """The rows that lack the value, if they are shared out among the branches."""
        return self.branches[-1] if self.branches[-1].is_spread else None


class NodeSteps(NamedTuple):
    node: int
    status: str
    n: float
    counts: tuple[float, ...]
    prediction: Words
    entropy: float
    variance: float  # in place of entropy, for a numeric target
    reason: Message
    growth: Message  # why the winner won or growth stopped, even if pruning then cut the node
    class_tie: str | None  # a `ClassTie` of model/reasons.py
    tied_classes: list[int] | None  # their codes
    average_gain: float | None  # what C4.5 compared the gains with
    query: str
    candidates: tuple[Candidate, ...]  # in column order; none where the node was never searched
    decisions: tuple[Decision, ...]
    row_numbers: tuple[str, ...]  # none unless the table is small

    @property
    def winner(self) -> Candidate | None:
        """The split as grown, even if pruning then removed it."""
        return next((candidate for candidate in self.candidates if candidate.chosen), None)

    def ranked(self, criterion: str) -> list[Candidate]:
        """The winner, then the others from best to worst, then those that could not be chosen."""

        def rank(candidate: Candidate) -> tuple[bool, bool, float]:
            figure = candidate.merit(criterion) if candidate.score is None else candidate.score
            return not candidate.chosen, not candidate.eligible, -round(figure, 12)

        return sorted(self.candidates, key=rank)

    def cost_decides(self, criterion: str) -> bool:
        """Whether the candidates would rank otherwise if naming a split cost nothing."""
        rivals = [each for each in self.candidates if each.eligible]
        if not any(each.cost and each.threshold_cost is None for each in rivals):
            return False

        tie = 1e-12 * (self.variance or 1)

        def best(figures: list[float]) -> list[bool]:
            greatest = max(figures)
            return [greatest - figure <= tie for figure in figures]

        rivals.sort(key=lambda each: (-(each.score or 0), -each.merit(criterion)))
        merits = [each.merit(criterion) for each in rivals]
        is_unsorted = any(later - earlier > tie for earlier, later in pairwise(merits))
        return is_unsorted or best([each.score or 0 for each in rivals]) != best(merits)


# The summary, the page and the workbook show the same nodes, so each is read once while its run is in use.
_READ_WHOLE: WeakKeyDictionary[RunFile, dict[int, NodeSteps]] = WeakKeyDictionary()


def read_steps(
    run: RunFile, nodes: Iterable[int], *, with_candidates: bool = True, winner_only: Iterable[int] = ()
) -> dict[int, NodeSteps]:
    """The records of those nodes that exist, in the order asked for.

    At the nodes in `winner_only`, the other candidates have their scores but not their branches.
    """
    wanted, in_part = [int(node) for node in nodes], list(winner_only)
    whole = _READ_WHOLE.setdefault(run, {}) if with_candidates else {}
    found = _read_steps(run, [node for node in wanted if node not in whole], with_candidates, in_part)
    whole |= {node: found[node] for node in found.keys() - set(in_part)}
    found |= whole
    return {node: found[node] for node in wanted if node in found}


def _read_steps(
    run: RunFile, wanted: list[int], with_candidates: bool, winner_only: list[int]
) -> dict[int, NodeSteps]:
    if not wanted:
        return {}

    def read(name: str, *more: str) -> list[dict[str, Any]]:
        return run.records(read_sql(f"report/steps_{name}"), [str(wanted), min(wanted), max(wanted), *more])

    branches = defaultdict(list)
    for row in read("branches", str(winner_only)) if with_candidates else ():
        branches[row["node"], row["position"]].append(row)
    candidates, decisions, averages = defaultdict(list), defaultdict(list), {}
    for row in read("candidates") if with_candidates else ():
        node, position = row.pop("node"), row.pop("position")
        row["by_hand"] = bool(run.is_by_hand[node])
        if row["chosen"] and row["threshold"] is not None:
            row |= _threshold_in_tree(run, node, row)
        candidates[node].append(_candidate(run, position, row, branches[node, position]))
        averages[node] = row["average_gain"]
    for row in read("pruning"):
        decisions[row.pop("node")].append(Decision(**row))

    found, rows, view = {}, read("nodes"), view_of(run.tree)
    messages = run.messages(row[name] for row in rows for name in ("reason", "growth_reason"))
    numbers = row_numbers(run, [row["node"] for row in rows])
    for row in rows:
        node = row["node"]
        found[node] = NodeSteps(
            reason=messages[row.pop("reason")],
            growth=messages[row.pop("growth_reason")],
            average_gain=averages.get(node),
            counts=tuple(run.tree.counts[node].tolist()) if run.tree.target.has_classes else (),
            prediction=view.label(node),
            candidates=tuple(candidates[node]),
            decisions=tuple(decisions[node]),
            row_numbers=numbers.get(node, ()),
            **row,
        )
    return found


def _threshold_in_tree(run: RunFile, node: int, row: dict[str, Any]) -> dict[str, Any]:
    """A winner's threshold as its edges show it. It divides the node's rows as the stored midpoint does."""
    split = run.tree.splits[node]
    if split is None or not split.thresholds or (attribute := run.tree.split_attribute(node)).bands:
        return {}
    own = split.thresholds[0]
    listed = [(own if at == row["threshold"] else at, *rest) for at, *rest in row["thresholds"] or ()]
    return {"threshold": own, "threshold_text": threshold_text(attribute, own), "thresholds": listed}


def _candidate(run: RunFile, position: int, row: dict[str, Any], branches: list[dict[str, Any]]) -> Candidate:
    attribute, listed = run.columns[position].attribute, row.pop("thresholds") or ()
    members = tuple(row.pop("members") or ())
    candidate = Candidate(
        attribute=attribute,
        feature=run.features[position],
        branches=(),
        members=members,
        is_exact=is_small(run),
        figures=row if is_comparison(run) else None,
        partitions=tuple(_partitions(attribute, members, row.pop("partitions") or ())),
        thresholds=tuple(Threshold(at, threshold_text(attribute, at), n, gain) for at, n, gain in listed),
        **{name: row[name] for name in Candidate._fields if name in row},
    )
    return candidate._replace(branches=tuple(_branch(run, candidate, branch) for branch in branches))


def _partitions(
    attribute: Attribute,
    members: Sequence[tuple[int, int]],
    listed: Iterable[tuple[int, float, float, float]],
) -> Iterator[Partition]:
    """A stored set has a bit for each value at the node. For ordered values, missing has no bit."""
    codes = [code for code, _side in members if code != MISSING or not attribute.is_ordered]
    for bits, gain, gini, error in listed if codes else ():
        one = frozenset(code for place, code in enumerate(codes) if bits >> place & 1)
        other = frozenset(codes) - one
        is_left = min(set(codes) - {MISSING}) in one
        yield Partition(*((one, other) if is_left else (other, one)), gain, gini, error)


def _branch(run: RunFile, candidate: Candidate, row: dict[str, Any]) -> Branch:
    counts = [0.0] * (len(run.tree.labels) if run.tree.target.has_classes else 0)
    for label_code, n in row["counts"] or ():
        counts[label_code - 1] = n
    named = {name: row[name] for name in Branch._fields if name not in ("value", "counts", "figures")}
    figures = row if is_comparison(run) else None
    return Branch(value=candidate.value(row["code"]), counts=tuple(counts), figures=figures, **named)
