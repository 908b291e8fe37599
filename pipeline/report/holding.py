"""Whether a tree holds on later rows, in one sentence."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Literal, NamedTuple

from ..base.messages import Message, _, plural
from ..score.evaluate import EvaluatedFinding, EvaluationFigures
from ..store.run_file import RunFile
from .findings import Finding
from .kinds import prediction_view

Outcome = Literal["holds", "partly", "fails", "unknown"]

_MOST_NAMED = 3
# The share of its lead over the baseline that a tree must keep, as a finding must of its own lead.
_HOLDS, _FAILS = 0.75, 0.1


class Checked(NamedTuple):
    finding: Finding
    now: EvaluatedFinding


class Holding(NamedTuple):
    outcome: Outcome
    sentence: Message


class _Score(NamedTuple):
    outcome: Outcome
    words: Message


def holding(run: RunFile, figures: EvaluationFigures, checked: Sequence[Checked]) -> Holding:
    """The segments' verdicts decide, and a clear fall in the tree's own score can only make that worse."""
    name = run.tree.target.name
    if not figures.labelled_rows:
        return _said("unknown", figures, [_("it has no {name!q} to check against", name=name)])
    if figures.rate_now is None:
        return _said("unknown", figures, [_("its values of {name!q} are unlike training's", name=name)])
    # No later row can fall in a past period, so its absence says nothing about the tree.
    segments = [each for each in checked if not each.finding.past_period]
    outcome, score = _outcome_of_segments(segments), _score(run, figures)
    clauses = list(_clauses(segments))
    if score and (not segments or score.outcome in ("partly", "fails")):
        clauses.append(score.words)
        if not segments:
            outcome = score.outcome
        elif outcome in ("holds", "unknown"):
            outcome = "partly" if outcome == "holds" else score.outcome
    return _said(outcome, figures, clauses or [_("it has no segments, and its scores can't be compared")])


def _said(outcome: Outcome, figures: EvaluationFigures, clauses: Sequence[Message]) -> Holding:
    why = reduce(lambda first, second: _("{first}; {second}", first=first, second=second), clauses)
    sentences = {
        "holds": _("The tree holds on {source}: {why}.", source=figures.source, why=why),
        "partly": _("The tree holds only in part on {source}: {why}.", source=figures.source, why=why),
        "fails": _("The tree does not hold on {source}: {why}.", source=figures.source, why=why),
        "unknown": _(
            "It is unclear whether the tree holds on {source}: {why}.", source=figures.source, why=why
        ),
    }
    return Holding(outcome, sentences[outcome])


def _with(segments: Sequence[Checked], *verdicts: str | None) -> list[Checked]:
    return [each for each in segments if each.now.verdict in verdicts]


def _outcome_of_segments(segments: Sequence[Checked]) -> Outcome:
    lost, standing = len(_with(segments, "gone", "reversed")), len(_with(segments, "holds", "faded"))
    if 2 * lost > len(segments):
        return "fails"
    if standing and (lost or _with(segments, "faded")):
        return "partly"
    is_withheld = bool(_with(segments, None))
    return "holds" if segments and 2 * standing >= len(segments) and not is_withheld else "unknown"


def _clauses(segments: Sequence[Checked]) -> Iterator[Message]:
    standing, total = len(_with(segments, "holds", "faded")), len(segments)
    if standing and standing == total:
        yield plural("its one segment still stands out", "its {n} segments still stand out", n=total)
    elif standing:
        yield plural(
            "{n} of its {total} segments still stands out",
            "{n} of its {total} segments still stand out",
            n=standing,
            total=total,
        )
    if gone := _with(segments, "gone"):
        yield plural("{names} is gone", "{names} are gone", n=len(gone), names=_names(gone))
    if turned := _with(segments, "reversed"):
        yield plural("{names} has reversed", "{names} have reversed", n=len(turned), names=_names(turned))
    if faded := _with(segments, "faded"):
        yield plural("{n} has faded", "{n} have faded", n=len(faded))
    if unjudged := _with(segments, "unclear", None):
        yield plural("{n} segment can't be judged", "{n} segments can't be judged", n=len(unjudged))


def _names(segments: Sequence[Checked]) -> Message | list[Message]:
    named = [_("“{segment}”", segment=each.finding.brief_words) for each in segments[:_MOST_NAMED]]
    more = len(segments) - len(named)
    return _("{names} and {n:,} more", names=named, n=more) if more else named


def _score(run: RunFile, figures: EvaluationFigures) -> _Score | None:
    """How the tree's main metric has fared. None if odd cells may have changed it, or it never had a lead."""
    view, positive = prediction_view(run.tree), run.settings["positive"]
    own = [each for each in figures.metrics if each.label in (None, positive) and each.then is not None]
    if not own or figures.mismatches or figures.rate_now is None:
        return None
    then, now = ({each.metric: getattr(each, when) for each in own} for when in ("then", "now"))
    (metric, skill_then), (metric_now, skill_now) = view.skill(then), view.skill(now)
    rows = figures.labelled_rows * view.informative_share(figures.rate_now)
    if skill_then <= 0 or metric != metric_now or not rows:
        return None
    # Over so many rows, the standard error of a skill is at most about 1 / √rows.
    margin = 2 / math.sqrt(rows)
    outcome: Outcome = "holds" if skill_now > margin else "unknown"
    if skill_now + margin < _HOLDS * skill_then:
        outcome = "fails" if skill_now < max(margin, _FAILS * skill_then) else "partly"
    scale = view.scales(run)[metric]
    parts = {"name": scale.name, "now": scale.written(now[metric]), "then": scale.written(then[metric])}
    if outcome in ("partly", "fails"):
        return _Score(outcome, _("its {name} has worsened from {then} to {now}", **parts))
    return _Score(outcome, _("its {name} was {then} and is now {now}", **parts))
