"""For whom a treatment worked: the sentences, the chart of intervals and its table."""

from collections.abc import Iterator
from functools import cached_property

from ...base.messages import Message, _, plural, sentences
from ...base.text import count
from ..blocks import Column
from ..overview import unit
from ..wording import all_of, listing, percent
from .base import Compared
from .chart import Chart, effects
from .segments import Figures, Segment

_IMBALANCES = "from balance where predicts_arm order by evidence - charge desc, attribute"


class ComparedArms(Compared):
    """Where the arms are not comparable, a difference between them is never called an effect."""

    @property
    def are_comparable(self) -> bool:
        return self.run.settings.get("arms_comparable") != "false"

    def _order(self, segment: Segment) -> tuple[float, ...]:
        difference = segment.figures.difference
        return difference is None, -(difference or 0)

    # Sentences

    @property
    def warnings(self) -> list[Message]:
        return super().warnings if self.are_comparable else [self._imbalance(), *super().warnings]

    def _imbalance(self) -> Message:
        found = self.run.records(_IMBALANCES)
        cause = plural(
            "The arms are not comparable: {names} predicts who was treated.",
            "The arms are not comparable: {names} predict who was treated.",
            n=len(found),
            names=listing([row["attribute"] for row in found]),
        )
        examples = (
            _(
                "For example, {where} in {b} of the treated rows and {a} of the control rows.",
                where=row["segment"],
                b=percent(row["share_b"]),
                a=percent(row["share_a"]),
            )
            for row in found[:1]
        )
        return sentences(
            cause, *examples, _("So a difference between the arms may not be the treatment's doing.")
        )

    @property
    def _subject(self) -> Message:
        if self.are_comparable:
            return _(
                "The effect of {treatment} on {outcome}",
                treatment=self.view.side_condition(1),
                outcome=self.view.outcome,
            )
        return _("The gap between the arms in {outcome}", outcome=self.view.outcome)

    def _size(self, figures: Figures) -> Message:
        return self.view.with_unit(self.view.signed(figures.difference))

    @cached_property
    def _extremes(self) -> list[Segment]:
        """The segments with the highest and the lowest difference, if the search shows that they differ."""
        known = [each for each in self.segments if each.figures.difference is not None]
        return [known[0], known[-1]] if self.segments_differ and len(known) > 1 else []

    @property
    def answer(self) -> Message:
        if not self._extremes:
            overall = _("{subject} is {size} overall.", subject=self._subject, size=self._size(self.whole))
            if self.is_held_to_one:
                return sentences(overall, _("The tree was allowed no segments."))
            return sentences(_("No difference between segments is shown."), overall)
        # The sentence skips the segments in between, so "everything else" would seem to take those in.
        high, low = (
            _("{size} where {where}", size=self._size(each.figures), where=all_of(each.conditions))
            for each in self._extremes
        )
        return _(
            "{subject} differs by segment: it is {high}, and {low}.",
            subject=self._subject,
            high=high,
            low=low,
        )

    @property
    def details(self) -> list[Message]:
        return [*self._overall(), *self._set_by_hand()]

    def _overall(self) -> Iterator[Message]:
        view, whole = self.view, self.whole
        yield _(
            "Overall, the {measure} is {b} for the treated and {a} for the control.",
            measure=view.measure,
            b=view.value_text(whole.value_b),
            a=view.value_text(whole.value_a),
        )
        interval = view.interval(whole.difference_low, whole.difference_high)
        figures = {"size": self._size(whole), "interval": interval}
        if whole.difference_low is None:
            yield _("There are too few rows to tell that difference from chance.")
        elif whole.includes_zero:
            yield _("That difference, {size}, may be chance: its 95% interval is {interval}.", **figures)
        else:
            yield _("That difference, {size}, has a 95% interval of {interval}.", **figures)
        if not self._extremes and not self.is_held_to_one:
            yield _("Segments may still differ, by less than these rows can show.")

    def _sizes(self, rows_a: Message, rows_b: Message) -> Message:
        return _(
            "The treated arm ({b}) has {rows_b}, and the control arm ({a}) has {rows_a}.",
            b=self.view.side_condition(1),
            rows_b=rows_b,
            a=self.view.side_condition(0),
            rows_a=rows_a,
        )

    # The chart

    @cached_property
    def chart(self) -> Chart:
        return effects(self.view, self.whole, self.segments)

    @property
    def chart_title(self) -> Message:
        if not self.has_segments:
            return _("The overall difference")
        return _("The effect in each segment") if self.are_comparable else _("The gap in each segment")

    @property
    def label_name(self) -> Message:
        return _("difference")

    def columns(self) -> dict[str, Column]:
        view = self.view
        return {
            "interval": self._column(
                _("95% interval"), lambda each: view.interval(each.difference_low, each.difference_high)
            ),
            "a": self._column(view.sides[0], lambda each: view.value_text(each.value_a)),
            "b": self._column(view.sides[1], lambda each: view.value_text(each.value_b)),
            "rows": self._column(
                unit(self.run).plural, lambda each: f"{count(each.rows_a or 0)} + {count(each.rows_b or 0)}"
            ),
        }

    def notes(self, *, is_drawn: bool = True) -> list[Message]:
        of_dots = _(
            "The dot is the treated arm's figure less the control arm's, and the line is its 95% interval."
        )
        notes = [of_dots] * is_drawn
        if (self.run.tree.is_split & ~self.run.is_by_hand).any():
            notes.append(_("A segment's interval is widened, since the search picked it for standing out."))
        figures = [mark.figures for mark in self.chart.marks]
        if any(each.difference_low is not None and each.includes_zero for each in figures):
            notes.append(_("Where an interval includes 0, the difference may be chance."))
        return notes
