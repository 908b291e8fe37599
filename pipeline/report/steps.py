"""The stored arithmetic of some nodes, as records that every report draws."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..conditions import threshold_text
from ..sql_builder import read_sql
from ..store.run_file import RunFile
from ..text import Language, Phrase
from ..tree import LEFT, MISSING, Attribute

_MISSING = Phrase("(missing)", "（缺失）")


class Branch(NamedTuple):
    """The rows of a node that have one value: steps 1 to 4. A value with no rows has no record."""

    code: int
    value: str | None  # `<= 0.3815` for a side of a threshold; None for missing
    n: float
    counts: tuple[float, ...]  # in the order of the tree's labels
    # None for the rows that `spread` shares out.
    entropy: float | None
    weight: float | None
    gini: float | None

    @property
    def is_spread(self) -> bool:
        return self.weight is None

    def words(self, lang: Language) -> str:
        return _MISSING.say(lang) if self.value is None else self.value


class Threshold(NamedTuple):
    """A place where a small node could have cut a numeric attribute."""

    threshold: float
    text: str
    n_left: float
    gain: float  # under the Gini criterion, the fall in the index


class Candidate(NamedTuple):
    """One attribute's split of a node: step 5. The figures are the columns of `gains`."""

    attribute: Attribute
    branches: tuple[Branch, ...]
    thresholds: tuple[Threshold, ...]
    threshold: float | None
    threshold_text: str | None
    conditional_entropy: float
    gain: float
    split_info: float
    gain_ratio: float
    gini: float
    chosen: bool
    tied: bool
    eligible: bool
    known_share: float
    known_entropy: float
    known_gini: float
    threshold_cost: float | None
    threshold_is_best: bool

    @property
    def title(self) -> str:
        """`outlook`, or `密度 <= 0.3815`."""
        name = self.attribute.name
        return name if self.threshold_text is None else f"{name} <= {self.threshold_text}"

    @property
    def gini_fall(self) -> float:
        return self.known_share * (self.known_gini - self.gini)

    @property
    def known(self) -> tuple[Branch, ...]:
        """The branches that enter the gain."""
        return tuple(branch for branch in self.branches if not branch.is_spread)

    @property
    def spread(self) -> Branch | None:
        """The rows that lack the value, if they are shared out among the branches."""
        return self.branches[-1] if self.branches[-1].is_spread else None


class Decision(NamedTuple):
    """A row of `pruning`. The lower of the two figures is the better."""

    rule: str
    as_leaf: float
    as_split: float
    cut: bool
    judged_rows: float


class NodeSteps(NamedTuple):
    node: int
    status: str
    n: float
    counts: tuple[float, ...]
    prediction: str
    entropy: float
    reason: Phrase
    query: str
    candidates: tuple[Candidate, ...]  # in column order; none where the node was never searched
    decisions: tuple[Decision, ...]

    @property
    def winner(self) -> Candidate | None:
        """The split as grown, even if pruning then removed it."""
        return next((candidate for candidate in self.candidates if candidate.chosen), None)

    def ranked(self, criterion: str) -> list[Candidate]:
        """The winner, then the others from best to worst, then those that could not be chosen."""

        def rank(candidate: Candidate) -> tuple[bool, bool, float]:
            scores = {"gain": candidate.gain, "gain-ratio": candidate.gain_ratio, "gini": candidate.gini_fall}
            return not candidate.chosen, not candidate.eligible, -round(scores[criterion], 12)

        return sorted(self.candidates, key=rank)


def read_steps(run: RunFile, nodes: Iterable[int]) -> dict[int, NodeSteps]:
    """The records of those nodes that exist, in the order asked for, from four queries."""
    wanted = [int(node) for node in nodes]
    if not wanted:
        return {}

    def read(name: str) -> list[dict[str, Any]]:
        return run.records(read_sql(f"report/steps_{name}"), [str(wanted), min(wanted), max(wanted)])

    branches = defaultdict(list)
    for row in read("branches"):
        branches[row["node"], row["position"]].append(row)
    candidates, decisions = defaultdict(list), defaultdict(list)
    for row in read("candidates"):
        node, position = row.pop("node"), row.pop("position")
        candidates[node].append(_candidate(run, position, row, branches[node, position]))
    for row in read("pruning"):
        decisions[row.pop("node")].append(Decision(**row))

    found = {}
    for row in read("nodes"):
        node = row["node"]
        found[node] = NodeSteps(
            reason=Phrase(row.pop("reason"), row.pop("reason_zh")),
            counts=tuple(run.tree.counts[node].tolist()),
            candidates=tuple(candidates[node]),
            decisions=tuple(decisions[node]),
            **row,
        )
    return {node: found[node] for node in wanted if node in found}


def _candidate(run: RunFile, position: int, row: dict[str, Any], branches: list[dict[str, Any]]) -> Candidate:
    attribute, classes = run.columns[position].attribute, len(run.tree.labels)
    listed = row.pop("thresholds") or ()
    return Candidate(
        attribute=attribute,
        branches=tuple(_branch(attribute, row["threshold_text"], classes, branch) for branch in branches),
        thresholds=tuple(Threshold(at, threshold_text(attribute, at), n, gain) for at, n, gain in listed),
        **{name: row[name] for name in Candidate._fields if name in row},
    )


def _branch(attribute: Attribute, threshold: str | None, classes: int, row: dict[str, Any]) -> Branch:
    code, value = row["code"], None
    if code != MISSING:
        side = "<=" if code == LEFT else ">"
        value = attribute.values[code - 1] if attribute.is_categorical else f"{side} {threshold}"
    counts = [0.0] * classes
    for label_code, n in row["counts"]:
        counts[label_code - 1] = n
    return Branch(code, value, row["n"], tuple(counts), row["entropy"], row["weight"], row["gini"])
