"""How well a tree predicts, for a reader who knows no statistics: each measure, and which way is better."""

from collections.abc import Callable
from typing import NamedTuple

from ..base.messages import Message, _, sentences
from .blocks import Column, Table, Text, bold_first
from .lines import DIM
from .wording import Words

HIGHER, LOWER = _("Higher is better."), _("Lower is better.")


class Scale(NamedTuple):
    """One metric of the run file, in words."""

    name: Words
    written: Callable[[float], str]
    better: Message  # HIGHER or LOWER
    meaning: Message

    @property
    def explained(self) -> Message:
        return sentences(self.better, self.meaning)

    def measure(
        self, key: str, figure: float, baseline: float | None = None, baseline_name: Words = ""
    ) -> "Measure":
        beside = "" if baseline is None else self.written(baseline)
        return Measure(
            key,
            self.name,
            self.written(figure),
            beside,
            baseline_name,
            self.better,
            self.meaning,
            figure,
            baseline,
        )


class Measure(NamedTuple):
    """A figure of the tree, beside what it would be with no tree."""

    key: str  # its name in `metrics`
    name: Words
    value: str
    baseline: str  # empty if there is nothing to compare with
    baseline_name: Words  # `always guessing No`
    better: Message
    meaning: Message
    figure: float
    baseline_figure: float | None


class Verdict(NamedTuple):
    """How well the tree predicts the most trustworthy set of rows."""

    sentence: Message
    measures: list[Measure]  # the one to go by first
    caveats: list[Message]  # the first says which rows were measured

    @property
    def title(self) -> Message:
        return _("How well it predicts")

    @property
    def table(self) -> Table:
        found = self.measures
        meanings = [Text(sentences(each.better, each.meaning), DIM) for each in found]
        return Table.of(
            [
                Column("", [each.name for each in found], "<"),
                bold_first(Column(_("the tree"), [each.value for each in found])),
                Column(_("with no tree"), [each.baseline for each in found]),
                Column("", [each.baseline_name for each in found], "<"),
                Column("", meanings, "<"),
            ]
        )
