"""The findings: their records, their table, and the notes and warnings that go with them."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlglot import exp

from ..base.messages import Message, _, verbatim
from ..base.text import count
from ..model.segment import Segment, StoredFinding
from ..model.words import MOST_VALUES, condition_words
from ..score.giveaways import giveaway_notice
from ..score.mismatch import held_out_warning, stored_mismatches
from ..store.privacy import masking
from ..store.run_file import RunFile
from .blocks import Column, Text
from .kinds import prediction_view
from .lines import BOLD, DIM
from .overview import is_small, unit
from .wording import Deferred, all_of, percent

_MOST_WARNINGS = 5
_MOST_VALUES_IN_A_SENTENCE = 5


class Finding(NamedTuple):
    """A `StoredFinding`, as the reports show it."""

    rank: int
    is_low: bool
    node: int | None  # None if --max-conditions found a segment that is not a node of the tree
    where: Segment
    n: float
    rows: float
    share: float
    lift: float | None
    excess: float
    own_share: float
    own_excess: float
    rate: float  # the positive rate, or the mean
    rate_low: float | None
    rate_high: float | None
    held_out_rows: float | None
    held_out_rate: float | None
    past_period: bool
    entities: int | None
    query: str | None  # selects its rows, or under --count adds up its cases

    @property
    def prediction(self) -> str:
        return self.where.tree.label(self.where.end)

    @property
    def overlaps(self) -> bool:
        """Whether a better-ranked finding holds some of its rows."""
        return self.own_share < self.share * (1 - 1e-9)

    @property
    def conditions(self) -> list[Message]:
        return self._conditions(MOST_VALUES)

    @property
    def brief_conditions(self) -> list[Message]:
        """With fewer values of each list."""
        return self._conditions(_MOST_VALUES_IN_A_SENTENCE)

    def _conditions(self, most: int) -> list[Message]:
        attributes = self.where.tree.attributes
        return [
            Deferred.of(condition_words, attributes[step.attribute], step, most=most)
            for step in self.where.path
        ]

    @property
    def words(self) -> Message:
        return all_of(self.conditions)

    @property
    def brief_words(self) -> Message:
        return all_of(self.brief_conditions)

    @property
    def segment(self) -> Message:
        """Its words, marked if no later row can fall in it."""
        past = _("{about}: {message}", about=_("a past period"), message=self.words)
        return past if self.past_period else self.words


class FindingGroup(NamedTuple):
    key: str  # the run file's table
    title: Message
    average: Message
    found: list[Finding]
    columns: dict[str, Column]


def findings(run: RunFile, most: int = 5, *, low: bool = False) -> list[Finding]:
    def shown(stored: StoredFinding) -> Finding:
        fields = {name: value for name, value in stored._asdict().items() if name in Finding._fields}
        return Finding(is_low=low, **fields)

    return [shown(each) for each in (run.low_findings if low else run.findings)[:most]]


def cases_query(run: RunFile, query: str) -> str:
    """Under --count, a query for the cases in a query's rows. Otherwise the query itself."""
    if not (name := run.settings.get("count")):
        return query
    dialect = run.record.outcome.dialect
    cases = exp.column(name, quoted=True).sql(dialect)
    if query.startswith(every_column := "SELECT * FROM "):
        return f"SELECT SUM({cases}) AS cases FROM {query.removeprefix(every_column)}"
    return query


def findings_to_tell(run: RunFile, usual: int) -> int:
    """Homework has no use for segments, so a small table shows them only if they were asked for."""
    return run.record.settings.segments or (0 if is_small(run) else usual)


def finding_groups(run: RunFile, most: int) -> list[FindingGroup]:
    """The findings and then the low ones, `most` of each unless --segments asks for another number."""
    view, groups = prediction_view(run.tree), []
    for key, low in (("findings", False), ("low_findings", True)):
        if found := findings(run, findings_to_tell(run, most), low=low):
            groups.append(
                FindingGroup(key, *view.findings_title(low=low), found, finding_columns(run, found))
            )
    return groups


def finding_columns(run: RunFile, found: Sequence[Finding]) -> dict[str, Column]:
    """The table of one or more findings. Its columns have keys, so that a page can arrange them."""
    view = prediction_view(run.tree)

    def held_out(finding: Finding) -> Message:
        if finding.held_out_rows is None:
            return verbatim("–")
        if not finding.held_out_rows:
            return _("no rows")
        return _("{rate} of {n:count}", rate=view.rate_text(finding.held_out_rate), n=finding.held_out_rows)

    columns = {
        "node": Column(
            _("node"), [Text("–" if each.node is None else str(each.node), DIM) for each in found]
        ),
        "rows": Column(unit(run).plural, [count(each.rows) for each in found]),
    }
    if found[0].entities is not None:
        columns["entities"] = Column(_("entities"), [count(each.entities or 0) for each in found])
    if run.tree.target.is_weighted:
        columns["weight"] = Column(_("of the weight"), [percent(each.share) for each in found])
    if any(each.overlaps for each in found):
        columns["new"] = Column(_("new"), [percent(each.own_share / each.share) for each in found])
    columns["rate"] = Column(view.rate_name, [Text(view.rate_text(each.rate), BOLD) for each in found])
    if found[0].rate_low is not None:
        intervals = [view.interval(each.rate_low, each.rate_high) for each in found]
        columns["interval"] = Column(_("95% interval"), intervals)
    columns["against"] = Column(view.against_name, [view.against(each.rate) for each in found])
    columns["excess"] = Column(_("excess"), [view.excess_text(each.excess) for each in found])
    held_out_names = {"test": _("in test rows"), "validation": _("in validation rows")}
    if name := held_out_names.get(run.record.outcome.held_out_on or ""):
        columns["held_out"] = Column(name, [held_out(each) for each in found])
    return columns | {"segment": Column("", [each.segment for each in found], "<")}


def finding_notes(run: RunFile, found: Sequence[Finding]) -> Iterator[Message]:
    tree, record = run.tree, run.record
    if len(tree.labels) > 2 and record.asked.positive is None and not record.origin.in_batch:
        yield _(
            "The findings are about {label!q}, the rarest of {n:,} classes; --positive chooses another.",
            label=record.facts["positive"],
            n=len(tree.labels),
        )
    if (high := sum(not each.is_low for each in found)) < (record.settings.segments or 0):
        yield _(
            "--segments asks for {wanted}, but the tree has only {n} to tell.",
            wanted=record.settings.segments,
            n=high,
        )
    if any(each.overlaps for each in found):
        yield _(
            "These segments overlap. New is the share of a segment that none above it in its table holds."
        )
    if any(each.node is not None and not math.isclose(each.n, tree.n[each.node]) for each in found):
        yield _(
            "A finding leaves out the rows that lack a value that it tests, so its figures differ from its "
            "node's."
        )
    if any(each.past_period for each in found):
        yield _("A past period ends at a date, so later rows can't fall in it. Those come last.")


def held_out_warnings(run: RunFile) -> list[Message]:
    """Where the held-out files are written unlike the training rows."""
    files = stored_mismatches(run.settings)
    warnings = [held_out_warning(name, each) for name, own in files.items() for each in own]
    return [masking(run).apply(each) for each in warnings[:_MOST_WARNINGS]]


def giveaway_notices(run: RunFile) -> list[Message]:
    names = run.record.outcome.given_away_by
    return [giveaway_notice(run.tree, name) for name in names]
