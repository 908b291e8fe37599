"""The steps of a hand calculation, in order. Only this file knows which impurity a criterion works in."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...messages import Message, _, verbatim
from ..steps import Candidate
from ..wording import CRITERION_NAMES, measured, rounded
from . import quantities
from .quantities import ENTROPY, GINI, Impurity
from .tables import Quantity, Section, Subset, Working
from .variance import MEAN, SQUARED_ERROR, SUM, VARIANCE


class Score(NamedTuple):
    """A figure by which a chart compares the candidates."""

    heading: Message
    of: Callable[[Candidate], float]
    written: Callable[[float], str] = rounded

    def text(self, candidate: Candidate) -> str:
        return self.written(self.of(candidate))

    def highest(self, candidates: Sequence[Candidate]) -> float:
        return max(map(self.of, candidates))


class Plan(NamedTuple):
    impurity: Impurity  # of steps 3 and 5
    sections: list[Section]
    scores: list[Score]  # the first is drawn as bars
    threshold_score: Message
    deciding: Quantity[Working]
    lowest_wins: bool = False


def plan(
    criterion: str,
    classes: Sequence[Quantity[Subset]],
    *,
    spreads: bool,
    is_charged: bool,
    is_weighted: bool = False,
) -> Plan:
    """With `is_charged`, C4.5 takes the cost of a threshold off some candidate's gain."""
    sizes = (quantities.UNWEIGHTED_ROWS, quantities.TOTAL_WEIGHT) if is_weighted else (quantities.ROWS,)
    rows = (*sizes, quantities.ROWS_CHECK)
    first = Section(1, _("Count the rows of each value"), verbatim("|Dᵛ|"), rows, is_tally=True)
    if criterion == "variance":
        score = Score(CRITERION_NAMES["variance"], lambda candidate: candidate.gain, measured)
        return Plan(
            VARIANCE, [first, *_variance_steps(spreads)], [score], VARIANCE.fall.heading, VARIANCE.fall
        )
    sections = [first, *_entropy_steps(classes, spreads, decides=criterion == "gain")]
    if is_charged:
        cost = (quantities.THRESHOLD_COST, *([] if criterion == "gini" else [quantities.NET_GAIN]))
        title = _("What C4.5 takes off the gain for a threshold")
        rule = _("log₂(thresholds allowed) / |D|")
        sections.append(Section(None, title, rule, per_attribute=cost))
    gain, name = Score(CRITERION_NAMES["gain"], lambda candidate: candidate.gain), CRITERION_NAMES[criterion]
    if criterion == "gain-ratio":
        scores = [gain, Score(name, lambda candidate: candidate.gain_ratio)]
        return Plan(ENTROPY, sections + _ratio_steps(), scores, ENTROPY.fall.heading, quantities.GAIN_RATIO)
    if criterion == "gini":
        scores = [gain, Score(name, lambda candidate: candidate.gini)]
        deciding = GINI.fall if spreads else GINI.after
        return Plan(
            ENTROPY, sections + _gini_steps(spreads), scores, GINI.fall.heading, deciding, not spreads
        )
    deciding = quantities.NET_GAIN if is_charged else ENTROPY.fall
    return Plan(ENTROPY, sections, [gain], ENTROPY.fall.heading, deciding)


def _entropy_steps(classes: Sequence[Quantity[Subset]], spreads: bool, *, decides: bool) -> list[Section]:
    return [
        Section(2, _("Count them by class"), None, (*classes, quantities.CLASSES_CHECK), is_tally=True),
        Section(3, _("Entropy of each value"), ENTROPY.rule, (ENTROPY.of_subset,)),
        *_last_steps(ENTROPY, _("Information gain"), spreads, decides=decides),
    ]


def _variance_steps(spreads: bool) -> list[Section]:
    return [
        Section(2, _("Mean of each value"), MEAN.heading, (SUM, MEAN)),
        Section(3, _("Variance of each value"), VARIANCE.rule, (SQUARED_ERROR, VARIANCE.of_subset)),
        *_last_steps(VARIANCE, VARIANCE.fall.heading, spreads, decides=True),
    ]


def _last_steps(impurity: Impurity, title: Message, spreads: bool, *, decides: bool) -> list[Section]:
    """Steps 4 and 5, with what lies between them."""
    name, known = impurity.symbol, "D̃" if spreads else "D"
    sections = [Section(4, _("Weight of each value"), verbatim(f"|Dᵛ| / |{known}|"), (quantities.WEIGHT,))]
    fall = f"{name}({known}) − {name}(D|a)"
    if spreads:
        fall, share = f"ρ × ({fall})", quantities.KNOWN_SHARE
        aside = _("The rows that have a value, D̃")
        sections.append(Section(None, aside, share.heading, per_attribute=(share, impurity.of_known)))
    after = (*([] if spreads else [impurity.of_node]), impurity.after)
    after_rule = verbatim(f"{name}(D|a) = Σ |Dᵛ|/|{known}| × {name}(Dᵛ)")
    return [
        *sections,
        Section(None, impurity.after.heading, after_rule, (impurity.product,), after),
        Section(5, title, verbatim(f"Gain(D, a) = {fall}"), per_attribute=(impurity.fall,), decides=decides),
    ]


def _ratio_steps() -> list[Section]:
    split_info, ratio = quantities.SPLIT_INFO, quantities.GAIN_RATIO
    split_info_rule = verbatim("IV(a) = −Σ |Dᵛ|/|D| × log₂(|Dᵛ|/|D|)")
    ratio_rule = verbatim("Gain_ratio(D, a) = Gain(D, a) / IV(a)")
    return [
        Section(6, split_info.heading, split_info_rule, (quantities.SPLIT_INFO_TERM,), (split_info,)),
        Section(7, ratio.heading, ratio_rule, per_attribute=(ratio,), decides=True),
    ]


def _gini_steps(spreads: bool) -> list[Section]:
    rule = verbatim("Gini_index(D, a) = Σ |Dᵛ|/|D| × Gini(Dᵛ)")
    sections = [
        Section(6, _("Gini value of each value"), GINI.rule, (GINI.of_subset,)),
        Section(7, GINI.after.heading, rule, (GINI.product,), (GINI.after,), decides=not spreads),
    ]
    if spreads:
        title = _("Fall in the Gini index")
        sections.append(
            Section(8, title, verbatim(GINI.fall.symbol), per_attribute=(GINI.fall,), decides=True)
        )
    return sections
