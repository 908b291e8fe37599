"""What the reports ask of a kind of target."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ...base.messages import Message, _
from ...base.text import rounded_to_tell
from ...model.tree import Tree
from ...store.run_file import RunFile
from ..blocks import Block, Column
from ..measures import HIGHER, Scale, Verdict
from ..wording import Words


@dataclass(frozen=True)
class Quality(ABC):
    """How well the tree predicts one set of rows."""

    evaluated_on: str  # as in `metrics`
    words: Message  # the name of that set of rows

    @property
    @abstractmethod
    def score(self) -> float:
        """The figure that trees of different sizes are compared by."""

    def caveats(self) -> list[Message]:
        """Which rows these are, and how far they can be trusted."""
        if self.evaluated_on == "training":
            return [
                _(
                    "Measured on the rows that the tree learned from, so expect less on new rows. "
                    "--cv 5 or --test FILE measures that."
                )
            ]
        if self.evaluated_on == "cv":
            return [
                _(
                    "Measured by {on}: each row is predicted by a tree that was grown without it.",
                    on=self.words,
                )
            ]
        if self.evaluated_on == "test":
            return [_("Measured on the test rows, which the tree never saw.")]
        return [_("Measured on the {on}.", on=self.words)]

    @property
    @abstractmethod
    def beats_baseline(self) -> bool: ...

    @abstractmethod
    def beside_baseline(self) -> tuple[str, str]:
        """The main figure and the baseline's, as a batch lists them."""


NO_BETTER = _("The tree predicts single rows no better than the baseline does.")


class TargetView(ABC):
    """A tree's figures and sentences, for its nodes and its exports."""

    macros: ClassVar[str]  # the file in page/assets/ with this kind's parts of the pages
    values_table: ClassVar[str]  # the run file's table for step 2 of a worksheet

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    # Nodes

    @property
    def is_one_answer(self) -> bool:
        """Whether all the leaves of a large table's tree predict alike, so that they show rates instead."""
        return False

    def label(self, node: int) -> Words:
        """The node's answer: its class, its mean, or its difference between two sides."""
        return self.tree.label(node)

    def leaf_words(self, node: int) -> Words:
        """What a list of nodes says of a leaf."""
        return self.label(node)

    def leaf_notes(self) -> list[Message]:
        return []

    @abstractmethod
    def target_at(self, node: int) -> Message | list[Words]:
        """The target among the node's rows, in a few words."""

    @abstractmethod
    def node_columns(self, nodes: Sequence[int | None], *, is_small: bool) -> list[Column]:
        """The target's columns in a table of nodes. None stands for a line that is not one node."""

    @property
    def answer_name(self) -> Words:
        """What a case's answer is a value of."""
        return self.tree.target.name

    @abstractmethod
    def answer_text(self, node: int, prediction: Any) -> Words:
        """The prediction for a case that ends at this node."""

    def answer_notes(self) -> list[Message]:
        return []

    # Exports

    @abstractmethod
    def leaf_label(self, node: int) -> Words: ...

    @abstractmethod
    def rule(self, node: int, conditions: str) -> Message: ...

    def json_head(self) -> dict[str, Any]:
        return {}

    @abstractmethod
    def json_answer(self, node: int) -> dict[str, Any]: ...


class PredictionView(TargetView):
    """A tree that predicts has findings and scores. A *rate* is the positive class's share, or a mean."""

    against_name: ClassVar[Message]  # the heading of `against`

    # Rates and findings

    @property
    def average(self) -> float:
        """The rate in all the training rows."""
        return float(self.tree.target.rate(self.tree.sums[:, :1])[0])

    @property
    @abstractmethod
    def rate_name(self) -> Words: ...

    @abstractmethod
    def _rate_text(self, rate: float) -> str: ...

    def rate_text(self, rate: float | None) -> str:
        return "–" if rate is None else self._rate_text(rate)

    def interval(self, low: float | None, high: float | None) -> Words:
        if low is None:
            return "–"
        return _("{low} to {high}", low=self.rate_text(low), high=self.rate_text(high))

    @abstractmethod
    def against(self, rate: float) -> str:
        """How the rate compares with the average."""

    @abstractmethod
    def findings_title(self, *, low: bool = False) -> tuple[Message, Message]:
        """The findings' title, and the average that they stand out from."""

    @abstractmethod
    def stands_out(self, where: Message, rows: Message, rate: float, elsewhere: float) -> Message:
        """A report's first sentence, on the segment `where` that has so many `rows`."""

    @abstractmethod
    def nothing_stands_out(self) -> Message: ...

    @abstractmethod
    def coverage(self, segments: int, share: float, excess: float) -> Message:
        """What so many segments hold together."""

    def excess_text(self, excess: float) -> str:
        return "+" * (excess > 0) + rounded_to_tell(excess, 100 * abs(excess))

    @abstractmethod
    def excess_meaning(self) -> Message: ...

    @abstractmethod
    def rate_then_and_now(self, read: Message, then: str, now: str) -> Message:
        """The first sentence of `evaluate`. It starts with `read`, which says what was read."""

    # Quality

    @abstractmethod
    def qualities(self, run: RunFile) -> Sequence[Quality]:
        """The quality on each set of rows, the most trustworthy set first."""

    @abstractmethod
    def quality_columns(self, run: RunFile) -> dict[str, Column]:
        """The table of `qualities`. Its columns have keys, so that a page can choose among them."""

    @abstractmethod
    def quality_blocks(self, run: RunFile) -> Iterator[Block]:
        """That table under its heading, as the summary shows it."""

    @abstractmethod
    def scales(self, run: RunFile) -> dict[str, Scale]:
        """The metrics that reports explain, by their names in the run file. The one to go by comes first."""

    def baselines(self) -> dict[str, tuple[str, Message]]:
        """For each metric that has a baseline: that baseline's name in the run file, and what it guesses."""
        return {}

    @abstractmethod
    def verdict(self, run: RunFile) -> Verdict: ...

    @abstractmethod
    def skill(self, metrics: Mapping[str, float]) -> tuple[str, float]:
        """The metric to go by, and how far it lies from the baseline's (0) towards perfection (1)."""

    def informative_share(self, rate: float) -> float:
        """The share of the rows that decides how much `skill` varies by chance."""
        return 1.0

    @property
    @abstractmethod
    def score_metric(self) -> str:
        """The name of `Quality.score` in the run file."""

    @property
    @abstractmethod
    def size_title(self) -> Message: ...

    @property
    def score_direction(self) -> Message:
        return HIGHER

    @abstractmethod
    def score_text(self, score: float) -> str: ...

    @abstractmethod
    def cost_of_cutting(self, part: str, whole: str, on: Message) -> Message:
        """Compares the scores of a subtree and of the whole tree."""


def json_count(n: float) -> float:
    return int(n) if n.is_integer() else float(n)
