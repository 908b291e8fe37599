"""What became of a job, and of the whole batch."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, Self

from ..base.messages import LANGUAGES, Language, Message, _
from ..report import REPORT_NAMES
from ..report.findings import Finding, findings
from ..report.kinds import Quality, prediction_view
from ..store.privacy import shown_notices
from ..store.run_file import RunFile
from .jobs import Job, PassedOver
from .targets import Learned, odd_targets

_NAMES_TO_LIST = 5


class ClassRows(NamedTuple):
    """A run's target, and the rows of each of its classes: 0 where the run failed before counting."""

    target: str
    rows: Mapping[str, float]


class Figures(NamedTuple):
    """What a batch compares of a run. The batch's language is chosen only after all its runs are done."""

    target: str
    columns: tuple[str, ...]
    positive: str | None  # None for a numeric target
    rate: float  # of the positive class, or else the mean
    deviation: float  # of a numeric target
    rows: int
    is_weighted: bool  # if so, `weight` and `effective_rows` differ from `rows`
    weight: float
    effective_rows: float  # also fewer where an entity has several rows
    leaves: int
    root_split: str | None
    quality: Quality
    top_finding: Finding | None
    notices: dict[Language, list[str]]
    report: str | None
    macros: str  # as in `TargetView`

    @classmethod
    def read(cls, run: RunFile) -> Self:
        tree, page = run.tree, REPORT_NAMES[0]
        design_effect = run.record.outcome.design_effect or 1
        view = prediction_view(tree)
        return cls(
            target=tree.target.name,
            columns=tuple(column.attribute.name for column in run.columns),
            positive=run.settings["positive"],
            rate=view.average,
            deviation=float(tree.deviations[0]),
            is_weighted=tree.target.is_weighted,
            weight=float(tree.n[0]),
            effective_rows=float(tree.target.effective_rows(tree.sums[:, :1])[0]) / design_effect,
            rows=run.record.outcome.rows,
            leaves=int(tree.is_leaf.sum()),
            root_split=tree.attributes[tree.attribute[0]].name if tree.is_split[0] else None,
            quality=view.qualities(run)[0],
            top_finding=next(iter(findings(run, most=1)), None),
            notices={lang: shown_notices(run, lang) for lang in LANGUAGES},
            report=page if run.path.with_name(page).exists() else None,
            macros=view.macros,
        )


@dataclass(frozen=True)
class JobResult:
    """It has either figures or an error."""

    job: Job
    folder: str
    figures: Figures | None = None
    classes: ClassRows | None = None
    lang: Language | None = None  # None if it failed before its table was read
    error: Message | None = None
    is_bad_input: bool = False
    # Whether the folder still holds a result from before the failure.
    is_stale: bool = False


@dataclass(frozen=True)
class Batch:
    name: str
    by: str | None
    path: Path
    lang: Language
    # Empty until the batch has reached its end.
    outcomes: Sequence[JobResult] = ()
    passed_over: Sequence[PassedOver] = ()
    notices: Sequence[Message] = ()
    # The folders of earlier runs whose source is not in this batch.
    left_behind: Sequence[str] = ()
    created: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def done(self) -> list[tuple[JobResult, Figures]]:
        return [(each, each.figures) for each in self.outcomes if each.figures]

    @property
    def set_apart(self) -> list[tuple[JobResult, Figures, Message]]:
        """The runs that learned another column than the rest, each with that reason."""
        done = self.done
        odd = odd_targets({place: Learned(own.target, own.columns) for place, (_run, own) in enumerate(done)})
        return [(*done[place], odd[place]) for place in sorted(odd)]

    @property
    def ranked(self) -> list[tuple[JobResult, Figures]]:
        apart = {each.folder for each, _figures, _reason in self.set_apart}
        return [(each, figures) for each, figures in self.done if each.folder not in apart]

    @property
    def failed(self) -> list[JobResult]:
        return [each for each in self.outcomes if each.error]

    def failures(self) -> list[str]:
        """One message for each reason, however many runs share it."""
        return self._by_message(lambda each: [each.error.say(self.lang)] if each.error else [])

    def data_notices(self) -> list[str]:
        return self._by_message(lambda each: each.figures.notices[self.lang] if each.figures else [])

    def left_behind_notices(self) -> list[str]:
        notice = _(
            "Out of date, since their source is gone or is not in this batch: the results in {folders}",
            folders=list(self.left_behind),
        )
        return [notice.say(self.lang)] if self.left_behind else []

    def passed_over_notices(self) -> list[str]:
        names = defaultdict(list)
        for path, reason in self.passed_over:
            names[reason].append(path.name)
        return [
            _("Passed over ({reason}): {names}", reason=reason, names=_first_few(found)).say(self.lang)
            for reason, found in names.items()
        ]

    def _by_message(self, messages_of: Callable[[JobResult], Iterable[str]]) -> list[str]:
        titles = defaultdict(list)
        for each in self.outcomes:
            for message in messages_of(each):
                titles[message].append(each.job.title.say(self.lang))
        return [
            message
            if len(names) == len(self.outcomes) or (len(names) == 1 and names[0] in message)
            else _("{about}: {message}", about=_first_few(names), message=message).say(self.lang)
            for message, names in titles.items()
        ]


def _first_few(names: list[str]) -> Message | list[str]:
    more = len(names) - _NAMES_TO_LIST
    return _("{names} and {n:,} more", names=names[:_NAMES_TO_LIST], n=more) if more > 0 else names
