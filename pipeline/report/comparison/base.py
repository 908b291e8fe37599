"""What the reports ask of a comparison, whichever its question."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property

from ...base.messages import Message, _, sentences
from ...model.reasons import Growth
from ...store.run_file import RunFile
from ..blocks import Column
from ..flattery import flattery
from ..kinds.comparisons import ComparisonView
from ..overview import unit
from ..wording import Words
from .attributes import ByAttribute
from .chart import Chart
from .segments import Figures, Segment, node_figures, segments

_SMALLEST_P_VALUE = 0.001
_TOO_FEW_ROWS = (Growth.MIN_SPLIT, Growth.MIN_LEAF)


class Compared(ABC):
    """The sentences come in the order of `warnings`, `answer`, `details` and `basis`."""

    def __init__(self, run: RunFile) -> None:
        self.run, self.view, self.figures = run, ComparisonView(run.tree), node_figures(run)
        self.whole = self.figures[0]
        # A total has no test, so its segments stand as they are.
        self.segments_differ = run.settings.get("segments_differ") != "false"

    @cached_property
    def nodes(self) -> list[Segment]:
        return [*segments(self.run, self.figures)]

    @cached_property
    def segments(self) -> list[Segment]:
        """The leaves, in the order of the chart. A tree with no split has one, which is the whole table."""
        return sorted((each for each in self.nodes if self.run.tree.is_leaf[each.node]), key=self._order)

    @property
    def has_segments(self) -> bool:
        return bool(self.run.tree.is_split[0])

    @cached_property
    def _growth_of_root(self) -> Growth:
        [root] = self.run.records("select growth from stored_nodes where node = 0")
        return Growth[root["growth"].upper()]

    @property
    def is_held_to_one(self) -> bool:
        """Whether the user allowed no split, so that the lack of segments says nothing about the rows."""
        asked, growth = self.run.record.asked, self._growth_of_root
        is_limited = (
            self.run.record.settings.max_leaves == 1
            or growth in (Growth.MAX_DEPTH, Growth.BY_HAND)
            or (growth in _TOO_FEW_ROWS and bool(asked.min_split or asked.min_leaf))
        )
        return is_limited and not self.has_segments

    @property
    def is_untested(self) -> bool:
        """Whether no split had enough rows to be tested. The segments may then differ by any amount."""
        return not self.view.is_total and self._growth_of_root in (Growth.INSEPARABLE, *_TOO_FEW_ROWS)

    @abstractmethod
    def _order(self, segment: Segment) -> tuple[float, ...]: ...

    # Sentences

    @property
    def warnings(self) -> list[Message]:
        """What a reader must know before any figure."""
        return [*filter(None, [flattery(self.run)])] * (not self.view.is_total)

    @property
    @abstractmethod
    def answer(self) -> Message: ...

    @property
    @abstractmethod
    def details(self) -> list[Message]: ...

    @property
    def phrases(self) -> list[Message]:
        """What a page sets in bold, where the answer has it."""
        return [each for segment in self.nodes if not segment.is_rest for each in segment.conditions]

    @property
    def basis(self) -> Message:
        counted = [unit(self.run).count(rows or 0) for rows in (self.whole.rows_a, self.whole.rows_b)]
        weighting = (
            _("In the totals, each row is multiplied by its weight.")
            if self.view.is_total
            else _("Rates, means and shares are weighted.")
        )
        return sentences(self._sizes(*counted), weighting if self.run.tree.target.is_weighted else None)

    @abstractmethod
    def _sizes(self, rows_a: Message, rows_b: Message) -> Message: ...

    def _set_by_hand(self) -> Iterator[Message]:
        """A split that was asked for is tested as one question, and not as the best of many."""
        tree = self.run.tree
        for node, figures in self.figures.items():
            if figures.p_value is not None and self.run.is_by_hand[node]:
                is_tiny = figures.p_value < _SMALLEST_P_VALUE
                yield _(
                    "The split on {name} was set by hand. If it was chosen before the data were seen, the "
                    "difference between its branches has {p}.",
                    name=tree.split_attribute(node).name,
                    p=f"p < {_SMALLEST_P_VALUE}" if is_tiny else f"p = {figures.p_value:.2g}",
                )

    # The chart and its table

    @property
    @abstractmethod
    def chart(self) -> Chart: ...

    @property
    @abstractmethod
    def chart_title(self) -> Message: ...

    @property
    @abstractmethod
    def label_name(self) -> Message:
        """What the marks' labels are."""

    @property
    def label_unit(self) -> Words:
        return _("in percentage points") if self.view.is_rate else ""

    @property
    def label_heading(self) -> Message:
        name, unit = self.label_name, self.label_unit
        return _("{first}, {second}", first=name, second=unit) if unit else name

    @abstractmethod
    def columns(self) -> dict[str, Column]:
        """A cell for each of the chart's marks. The columns have keys, so that a report can arrange them."""

    @abstractmethod
    def notes(self, *, is_drawn: bool = True) -> list[Message]:
        """How to read the table, and the chart if it `is_drawn`."""

    def parts(self) -> list[tuple[Message, Message, Message]]:
        """A change's two parts, rate and mix, each with its name, its size and its meaning."""
        return []

    def by_attribute(self, most_attributes: int, most_values: int) -> ByAttribute | None:
        return None

    def exported(self) -> dict[int, dict[str, float | None]]:
        """Each node's stored figures that the tree alone does not give, for an export."""
        names = ("difference_low", "difference_high", "contribution", "from_rate", "from_mix")
        used = [name for name in names if getattr(self.whole, name) is not None]
        return {node: {name: getattr(own, name) for name in used} for node, own in self.figures.items()}

    def _column(self, heading: Words, cell: Callable[[Figures], Words]) -> Column:
        return Column(heading, [cell(mark.figures) for mark in self.chart.marks])
