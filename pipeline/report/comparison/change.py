"""Why a rate, a mean or a total changed: the sentences, the waterfall and its table."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

from ...base.messages import Message, _
from ..blocks import Column
from ..kinds.comparisons import NO_FIGURE
from ..wording import Words, and_more
from .attributes import ByAttribute, by_attribute
from .base import Compared
from .chart import Chart, waterfall
from .segments import Figures, Segment, shares

_MOST_NAMED = 3
_NOTABLE_SHARE = 0.05  # of the steps' lengths
# The bulk of a total moves as far beyond its share as the part that was set apart from it, but says less.
# So it is named only where that part hardly moved.
_PROMINENCE_OF_THE_BULK = 0.25
_ON_ONE_SIDE = (
    "select attribute || ' = ' || value as words, presence "
    "from contributions join attributes using (attribute) "
    "where presence is not null and value is not null and kind = 'categorical' and abs(contribution) > ? "
    "order by abs(contribution) desc, words"
)


class ComparedPeriods(Compared):
    chart_title = _("What made the change")

    def _order(self, segment: Segment) -> tuple[float, ...]:
        """The steps that go with the change, then those against it, and then the rest."""
        contribution = segment.figures.contribution or 0
        return segment.is_rest, contribution * (self.whole.difference or 1) < 0, -abs(contribution)

    @cached_property
    def from_rate(self) -> float:
        return sum(each.figures.from_rate or 0 for each in self.segments)

    @cached_property
    def from_mix(self) -> float:
        return sum(each.figures.from_mix or 0 for each in self.segments)

    @property
    def has_mix(self) -> bool:
        """Whether the change can be parted into rate and mix. A total's can't, nor that of one segment."""
        return self.has_segments and not self.view.is_total

    @property
    def _direction(self) -> int:
        return self.view.sign(self.whole.difference or 0)

    # Sentences

    @property
    def _is_mostly_mix(self) -> bool:
        is_larger = self.has_mix and abs(self.from_mix) > abs(self.from_rate)
        return is_larger and self.view.sign(self.from_mix) == self._direction != 0

    @cached_property
    def _lead(self) -> Segment:
        """The segment that the answer names. It may be a split, as Safari is if its members fell furthest."""
        named = [each for each in self.nodes[1:] if not each.is_rest] or self.segments
        if self._is_mostly_mix:
            return max(named, key=lambda each: (each.figures.from_mix or 0) * self._direction)
        highest = max(map(self._prominence, named))
        tied = (each for each in named if math.isclose(self._prominence(each), highest))
        return min(tied, key=lambda each: self._size(each.figures))

    def _is_bulk(self, node: int) -> bool:
        """Whether it is the branch of a total with the most values, or else the largest: not FUEL, say."""
        tree = self.run.tree
        sizes = {
            each: (len(tree.condition(each).codes or ()), self._size(self.figures[each]))
            for each in tree.children(int(tree.parent[node]))
            if each in self.figures
        }
        return self.view.is_total and sizes[node] == max(sizes.values())

    def _size(self, figures: Figures) -> float:
        if self.view.is_total:
            return abs(figures.value_a or 0) + abs(figures.value_b or 0)
        return figures.n_a + figures.n_b

    def _prominence(self, segment: Segment) -> float:
        """Its contribution, as far as its size alone does not account for that."""
        contribution = segment.figures.contribution or 0
        share = self._size(segment.figures) / (self._size(self.whole) or 1)
        beyond = min(abs(contribution), abs(contribution - share * (self.whole.difference or 0)))
        return beyond * (_PROMINENCE_OF_THE_BULK if self._is_bulk(segment.node) else 1)

    def _moved(self) -> Message:
        view, whole = self.view, self.whole
        subjects = (
            _("The total of {outcome}", outcome=view.outcome),
            _("The rate of {outcome}", outcome=view.outcome),
            _("The mean of {outcome}", outcome=view.outcome),
        )
        subject = subjects[0 if view.is_total else 1 if view.is_rate else 2]
        a, b = view.value_text(whole.value_a), view.value_text(whole.value_b)
        size = view.with_unit(view.size_text(whole.difference or 0))
        if self._direction > 0:
            return _("{subject} rose {size}, from {a} to {b}", subject=subject, size=size, a=a, b=b)
        if self._direction < 0:
            return _("{subject} fell {size}, from {a} to {b}", subject=subject, size=size, a=a, b=b)
        return _("{subject} stayed at {b}", subject=subject, b=b)

    @property
    def answer(self) -> Message:
        view, moved = self.view, self._moved()
        if self.is_held_to_one:
            return _("{moved}; the tree was allowed no segments.", moved=moved)
        if self.is_untested:
            return _("{moved}; no segment has enough rows to be tested.", moved=moved)
        if not self.has_segments:
            return _("{moved}; no segment stands out.", moved=moved)
        lead, contribution = self._lead, self._lead.figures.contribution or 0
        if self._is_mostly_mix:
            a, b = shares(lead.figures, self.whole)
            return _(
                "{moved}; a change of mix accounts for {size}, led by {where}, whose share went "
                "from {a} to {b}.",
                moved=moved,
                size=view.size_text(self.from_mix),
                where=lead.words,
                a=a,
                b=b,
            )
        size = view.size_text(contribution)
        if view.sign(contribution) in (0, self._direction):
            return _("{moved}; {where} accounts for {size}.", moved=moved, where=lead.words, size=size)
        if contribution > 0:
            return _("{moved}, although {where} added {size}.", moved=moved, where=lead.words, size=size)
        return _("{moved}, although {where} took off {size}.", moved=moved, where=lead.words, size=size)

    @property
    def details(self) -> list[Message]:
        said = [*self._of_segments(), *self._new_and_lost()] if self.has_segments else []
        if self.whole.difference_low is not None and self._direction and self.whole.includes_zero:
            interval = self.view.interval(self.whole.difference_low, self.whole.difference_high)
            said.append(
                _("The overall change may be chance: its 95% interval is {interval}.", interval=interval)
            )
        if self.is_untested and not self.is_held_to_one:
            said.append(
                _(
                    "--first COL divides the change among a column's values without a test. If each row "
                    "stands for many cases, name their number with --count."
                )
            )
        if self.has_segments and not self.segments_differ:
            said.append(_("The search does not show that these segments changed differently."))
        return [*said, *self._set_by_hand()]

    def _of_segments(self) -> Iterator[Message]:
        view, lead = self.view, self._lead.figures
        own = {
            view.sign(each.figures.difference)
            for each in self.segments
            if each.figures.difference is not None
        }
        if self._is_mostly_mix and own == {-self._direction}:
            yield (
                _("Within every segment it rose, so the fall comes from the mix alone.")
                if self._direction < 0
                else _("Within every segment it fell, so the rise comes from the mix alone.")
            )
        elif lead.n_a and lead.n_b:
            a, b = view.value_text(lead.value_a), view.value_text(lead.value_b)
            yield _("Within that segment it went from {a} to {b}.", a=a, b=b)
        if self.has_mix:
            yield _(
                "Of the whole change, {own} came from within the segments, and {mix} from their mix.",
                own=view.with_unit(view.signed(self.from_rate)),
                mix=view.signed(self.from_mix),
            )
        for rest in (each for each in self.segments if each.is_rest):
            if abs(contribution := rest.figures.contribution or 0) > abs(lead.contribution or 0):
                size = view.with_unit(view.signed(contribution))
                yield _("Outside the named segments, everything else contributes {size}.", size=size)

    def _new_and_lost(self) -> Iterator[Message]:
        """The segments on one side only, and any such value of an attribute that contributes much."""
        moved = sum(abs(each.figures.contribution or 0) for each in self.segments)
        values = {
            row["words"]: row["presence"] == "new"
            for row in self.run.records(_ON_ONE_SIDE, [_NOTABLE_SHARE * moved])
        }
        # A segment within such a value needs no mention of its own.
        found: list[tuple[Words, bool]] = [*values.items()] + [
            (each.words, not each.figures.n_a)
            for each in self.segments
            if not (each.figures.n_a and each.figures.n_b)
            and values.keys().isdisjoint(condition.say("en") for condition in each.conditions)
        ]
        if new := [words for words, is_new in found if is_new]:
            yield _("New in {side}: {segments}.", side=self.view.sides[1], segments=_named(new))
        if lost := [words for words, is_new in found if not is_new]:
            yield _("Lost since {side}: {segments}.", side=self.view.sides[0], segments=_named(lost))

    def _sizes(self, rows_a: Message, rows_b: Message) -> Message:
        a, b = self.view.sides
        return _(
            "The figures come from {rows_a} in {a} and {rows_b} in {b}.",
            rows_a=rows_a,
            a=a,
            rows_b=rows_b,
            b=b,
        )

    # The waterfall

    @cached_property
    def chart(self) -> Chart:
        return waterfall(self.view, self.whole, self.segments)

    @property
    def label_name(self) -> Message:
        return _("contribution")

    def parts(self) -> list[tuple[Message, Message, Message]]:
        if not self.has_mix:
            return []
        own, mix = (self.view.with_unit(self.view.signed(each)) for each in (self.from_rate, self.from_mix))
        of_mix = _("Segments above or below the average became a larger or a smaller share of the rows.")
        return [
            (self.view.own_part, own, _("The segments' own figures rose or fell.")),
            (_("from mix"), mix, of_mix),
        ]

    def columns(self) -> dict[str, Column]:
        """The last level's row adds up the steps above it."""
        view = self.view

        def of_steps(heading: Words, cell: Callable[[Figures], str], total: str = "") -> Column:
            return Column(heading, ["", *(cell(each.figures) for each in self.segments), total])

        columns = {
            "a": of_steps(view.sides[0], lambda each: view.value_text(each.value_a)),
            "b": of_steps(view.sides[1], lambda each: view.value_text(each.value_b)),
        }
        if view.is_total:
            return columns | {"growth": of_steps(_("change"), _growth, _growth(self.whole))}
        if not self.has_mix:
            return columns
        return columns | {
            "share": of_steps(_("share of rows"), lambda each: " → ".join(shares(each, self.whole))),
            "rate": of_steps(
                view.own_part, lambda each: view.signed(each.from_rate), view.signed(self.from_rate)
            ),
            "mix": of_steps(
                _("from mix"), lambda each: view.signed(each.from_mix), view.signed(self.from_mix)
            ),
        }

    def notes(self, *, is_drawn: bool = True) -> list[Message]:
        change = self.view.with_unit(self.view.signed(self.whole.difference))
        notes = [
            _("Before rounding, the steps add up to the whole change, {change}.", change=change)
            if self.has_segments
            else None,
            _("The axis does not start at 0, so that the steps can be seen.")
            if is_drawn and self.chart.is_cut
            else None,
            _("The segments of a total are not tested against chance.") if self.view.is_total else None,
        ]
        return [*filter(None, notes)]

    def by_attribute(self, most_attributes: int, most_values: int) -> ByAttribute | None:
        return by_attribute(self.run, self.view, self.whole, most_attributes, most_values)


def _growth(figures: Figures) -> str:
    """A total's change as a share of what it was."""
    if not (figures.value_a or 0) > 0:
        return NO_FIGURE
    return f"{(figures.difference or 0) / (figures.value_a or 1):+z,.1%}".replace("-", "−")


def _named(segments: list[Words]) -> Message | list[Words]:
    return and_more(segments[:_MOST_NAMED], len(segments) - _MOST_NAMED)
