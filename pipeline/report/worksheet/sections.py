"""The steps of a hand calculation, in order. Only this file knows which impurity a criterion works in."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...messages import Message, _, verbatim
from ..steps import Candidate
from ..wording import CRITERION_NAMES
from . import quantities
from .quantities import ENTROPY, GINI, Impurity
from .tables import Quantity, Section, Subset, Working


class Score(NamedTuple):
    """A figure by which a chart compares the candidates."""

    heading: Message
    of: Callable[[Candidate], float]

    def highest(self, candidates: Sequence[Candidate]) -> float:
        return max(map(self.of, candidates))


class Plan(NamedTuple):
    impurity: Impurity  # of steps 3 and 5
    sections: list[Section]
    scores: list[Score]  # the first is drawn as bars
    threshold_score: Message
    deciding: Quantity[Working]
    lowest_wins: bool = False


def plan(criterion: str, classes: Sequence[Quantity[Subset]], *, spreads: bool, is_charged: bool) -> Plan:
    """With `is_charged`, C4.5 takes the cost of a threshold off some candidate's gain."""
    sections = _five_steps(classes, spreads, decides=criterion == "gain")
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


def _five_steps(classes: Sequence[Quantity[Subset]], spreads: bool, *, decides: bool) -> list[Section]:
    rows, whole = (quantities.ROWS, quantities.ROWS_CHECK), "|D̃|" if spreads else "|D|"
    sections = [
        Section(1, _("Count the rows of each value"), verbatim("|Dᵛ|"), rows, is_tally=True),
        Section(2, _("Count them by class"), None, (*classes, quantities.CLASSES_CHECK), is_tally=True),
        Section(3, _("Entropy of each value"), ENTROPY.rule, (ENTROPY.of_subset,)),
        Section(4, _("Weight of each value"), verbatim(f"|Dᵛ| / {whole}"), (quantities.WEIGHT,)),
    ]
    known, rule = "D", "Gain(D, a) = Ent(D) − Ent(D|a)"
    if spreads:
        known, rule = "D̃", "Gain(D, a) = ρ × (Ent(D̃) − Ent(D|a))"
        share, title = quantities.KNOWN_SHARE, _("The rows that have a value, D̃")
        sections.append(Section(None, title, share.heading, per_attribute=(share, ENTROPY.of_known)))
    after = (*([] if spreads else [ENTROPY.of_node]), ENTROPY.after)
    after_rule = verbatim(f"Ent(D|a) = Σ |Dᵛ|/|{known}| × Ent(Dᵛ)")
    return [
        *sections,
        Section(None, ENTROPY.after.heading, after_rule, (ENTROPY.product,), after),
        Section(5, _("Information gain"), verbatim(rule), per_attribute=(ENTROPY.fall,), decides=decides),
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
