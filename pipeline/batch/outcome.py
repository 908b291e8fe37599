"""What became of a job, and of the whole batch."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self, get_args

from ..report import REPORT_NAMES
from ..report.formulas import listing
from ..report.overview import Accuracy, Finding, accuracies, findings, positive_rate
from ..store.run_file import RunFile
from ..text import Language, Phrase
from .jobs import Job, PassedOver

_NAMES_TO_LIST = 5


class Classes(NamedTuple):
    """A run's target, and the rows of each of its classes: 0 where the run failed before counting."""

    target: str
    rows: Mapping[str, float]


class Figures(NamedTuple):
    """What a batch compares of a run. The words are in both languages, since the batch's is chosen last."""

    lang: Language
    target: str
    positive: str
    positive_rate: float
    rows: int
    leaves: int
    root_split: str | None
    accuracy: dict[Language, Accuracy]
    top_finding: dict[Language, Finding]
    notices: list[Phrase]
    report: str | None

    @classmethod
    def read(cls, run: RunFile) -> Self:
        languages: tuple[Language, ...] = get_args(Language)
        tree, page = run.tree, REPORT_NAMES[0]
        return cls(
            lang=run.lang,
            target=tree.target.name,
            positive=run.settings["positive"],
            positive_rate=positive_rate(run),
            rows=int(run.settings["rows"]),
            leaves=int(tree.is_leaf.sum()),
            root_split=tree.attributes[tree.attribute[0]].name if tree.is_split[0] else None,
            accuracy={lang: accuracies(run, lang)[0] for lang in languages},
            top_finding={lang: top for lang in languages for top in findings(run, lang, most=1)},
            notices=[Phrase(*row.values()) for row in run.records("select * from notices")],
            report=page if run.path.with_name(page).exists() else None,
        )


@dataclass(frozen=True)
class Outcome:
    """It has either figures or an error."""

    job: Job
    folder: str
    figures: Figures | None = None
    classes: Classes | None = None
    error: str | None = None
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
    outcomes: Sequence[Outcome] = ()
    passed_over: Sequence[PassedOver] = ()
    notices: Sequence[Phrase] = ()
    # The folders of earlier runs whose source is not in this batch.
    left_behind: Sequence[str] = ()

    @property
    def done(self) -> list[tuple[Outcome, Figures]]:
        return [(each, each.figures) for each in self.outcomes if each.figures]

    @property
    def failed(self) -> list[Outcome]:
        return [each for each in self.outcomes if each.error]

    def failures(self) -> list[str]:
        """One message for each reason, however many runs share it."""
        return self._by_message(lambda each: [each.error] if each.error else [])

    def data_notices(self) -> list[str]:
        return self._by_message(
            lambda each: [notice.say(self.lang) for notice in each.figures.notices] if each.figures else []
        )

    def left_behind_notices(self) -> list[str]:
        words = Phrase(
            "Out of date, since their source is gone or is not in this batch: the results in ",
            "以下文件夹中的结果已过时，其数据源已不存在或不在本批次中：",
        )
        names = listing(self.left_behind, self.lang, len(self.left_behind))
        return [words.say(self.lang) + names] if names else []

    def passed_over_notices(self) -> list[str]:
        names = defaultdict(list)
        for path, reason in self.passed_over:
            names[reason].append(path.name)
        return [
            Phrase(f"Passed over ({reason.en}): ", f"已跳过（{reason.zh}）：").say(self.lang)
            + listing(found, self.lang, _NAMES_TO_LIST)
            for reason, found in names.items()
        ]

    def _by_message(self, messages_of: Callable[[Outcome], Iterable[str]]) -> list[str]:
        titles = defaultdict(list)
        for each in self.outcomes:
            for message in messages_of(each):
                titles[message].append(each.job.title.say(self.lang))
        return [
            message
            if len(names) == len(self.outcomes) or (len(names) == 1 and names[0] in message)
            else f"{listing(names, self.lang, _NAMES_TO_LIST)}: {message}"
            for message, names in titles.items()
        ]
