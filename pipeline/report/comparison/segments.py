"""The stored figures of a comparison, as records: its segments, and each attribute's contributions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...base.messages import Message, _
from ...model.condition import Condition, Path
from ...model.tree import Tree
from ...model.words import segment_words
from ...store.run_file import RunFile
from ..wording import Deferred, all_of, percent

_MOST_VALUES = 5


class Figures(NamedTuple):
    """Some rows' figures on the two sides, by their names in `comparison` and `contributions`."""

    n_a: float
    n_b: float
    value_a: float | None
    value_b: float | None
    difference: float | None
    contribution: float | None
    from_rate: float | None
    from_mix: float | None
    rows_a: float | None = None
    rows_b: float | None = None
    difference_low: float | None = None
    difference_high: float | None = None
    p_value: float | None = None

    @classmethod
    def of(cls, row: dict[str, Any]) -> "Figures":
        return cls(**{name: row[name] for name in cls._fields if name in row})

    @property
    def includes_zero(self) -> bool:
        """Whether the interval leaves it open that there is no difference. So does a lack of one."""
        return self.difference_low is None or self.difference_low <= 0 <= (self.difference_high or 0)


class Segment(NamedTuple):
    """A node of the final tree that has rows."""

    node: int
    conditions: Sequence[Message]
    is_rest: bool  # it is what several other segments leave, and so has no short description
    figures: Figures

    @property
    def words(self) -> Message:
        return _("everything else") if self.is_rest else all_of(self.conditions)


def shares(figures: Figures, whole: Figures) -> tuple[str, str]:
    """The share of each side's rows that some rows have."""
    return percent(figures.n_a / whole.n_a), percent(figures.n_b / whole.n_b)


def node_figures(run: RunFile) -> dict[int, Figures]:
    """The figures of each node of the final tree that has rows."""
    return {row["node"]: Figures.of(row) for row in run.records("from comparison order by node")}


def segments(run: RunFile, figures: dict[int, Figures]) -> Iterator[Segment]:
    """Each node that has figures, as a segment."""
    tree, sizes = run.tree, _sizes_at_the_root(run)
    for node, own in figures.items():
        conditions = [
            Deferred.of(segment_words, tree.attributes[step.attribute], step, most=_MOST_VALUES)
            for step in sorted(_shortest(tree.path(node), own, sizes), key=lambda step: _excludes(tree, step))
        ]
        yield Segment(node, conditions, _is_rest(tree, node), own)


def _excludes(tree: Tree, step: Condition) -> bool:
    """Whether the condition is best read as `not` some values."""
    return 2 * len(step.codes or ()) > len(tree.attributes[step.attribute].values)


def _is_rest(tree: Tree, node: int) -> bool:
    """Whether each split on the way to the node set some values apart, and the node took the others.

    Of two values, the commoner counts as the others. A node that excludes values only once is easily named.
    """
    exclusions = 0
    while node:
        parent = int(tree.parent[node])
        sizes = {
            each: (len(tree.condition(each).codes or ()), tree.n[each]) for each in tree.children(parent)
        }
        own, others = sizes.pop(node), max(sizes.values())
        if not own[0] or own <= others:
            return False
        exclusions, node = exclusions + (own[0] > others[0]), parent
    return exclusions > 1


def _sizes_at_the_root(run: RunFile) -> dict[int, dict[int, float]]:
    """The rows of each value of each categorical attribute, by the attribute and the value's code."""
    sizes: dict[int, dict[int, float]] = defaultdict(dict)
    for row in run.records("select position, code, n_a + n_b as n from stored_groups where node = 0"):
        sizes[run.features[row["position"]]][row["code"]] = row["n"]
    return sizes


def _shortest(path: Path, figures: Figures, sizes: dict[int, dict[int, float]]) -> Path:
    """One condition stands for the path if it selects the same rows, as a product does in its department."""
    for step in path:
        if step.codes and not step.missing_weight and step.attribute in sizes:
            alone = sum(sizes[step.attribute].get(code, 0) for code in step.codes)
            if abs(alone - figures.n_a - figures.n_b) <= 1e-12 * alone:
                return (step,)
    return path
