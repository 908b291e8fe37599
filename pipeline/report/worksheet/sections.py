"""The steps of a hand calculation, in order. Only this file knows which impurity a criterion works in."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ...base.messages import Message, _, verbatim
from ...base.text import measured
from ..node_steps import Candidate
from ..wording import CRITERION_NAMES, rounded
from . import quantities
from .quantities import ENTROPY, ERROR, GINI, Impurity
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


class Procedure(NamedTuple):
    measure: Impurity | None  # of steps 3 and 5; a comparison has none
    sections: list[Section]
    scores: list[Score]  # the first is drawn as bars
    deciding: Quantity[Working]
    lowest_wins: bool = False
    title: Message = _("Gains at the root")  # of the screen's chart
    of_node: Sequence[Quantity[Subset]] = ()  # what a comparison works out for the whole node

    @property
    def impurity(self) -> Impurity:
        assert self.measure
        return self.measure


class _Measure(NamedTuple):
    """An impurity whose weighted sum is compared as it is, with the words of its steps."""

    impurity: Impurity
    symbol: str  # of that sum, in step 5's rule
    of_each_value: Message
    fall_title: Message
    fall_name: Message
    chart_title: Message


_LOWEST_WINS = {
    "gini": _Measure(
        GINI,
        "Gini_index(D, a)",
        _("Gini value of each value"),
        _("Fall in the Gini index"),
        _("fall in Gini"),
        _("Gini indices at the root"),
    ),
    "error": _Measure(
        ERROR,
        "Error(D|a)",
        _("Classification error of each value"),
        ERROR.fall.heading,
        _("fall in the error"),
        _("Classification errors at the root"),
    ),
}


def procedure(
    criterion: str,
    classes: Sequence[Quantity[Subset]],
    *,
    spreads: bool,
    is_charged: bool,
    is_weighted: bool = False,
    cost_decides: bool = False,
) -> Procedure:
    """With `is_charged`, C4.5 takes the cost of a threshold off some candidate's gain.

    With `cost_decides`, another candidate would have won but for what `auto` charges for naming a split.
    """
    sizes = (quantities.UNWEIGHTED_ROWS, quantities.TOTAL_WEIGHT) if is_weighted else (quantities.ROWS,)
    rows, as_ratio = (*sizes, quantities.ROWS_CHECK), criterion == "gain-ratio"
    first = Section(1, _("Count the rows of each value"), verbatim("|Dᵛ|"), rows, is_tally=True)
    second = Section(2, _("Count them by class"), None, (*classes, quantities.CLASSES_CHECK), is_tally=True)
    if criterion == "variance":
        score = Score(CRITERION_NAMES["variance"], lambda candidate: candidate.gain, measured)
        title = _("Falls in variance at the root")
        made = Procedure(VARIANCE, [first, *_variance_steps(spreads)], [score], VARIANCE.fall, title=title)
    elif criterion in _LOWEST_WINS:
        made = _by_lowest(_LOWEST_WINS[criterion], criterion, [first, second], spreads, is_charged)
    else:
        made = _by_entropy([first, second], spreads, is_charged, as_ratio=as_ratio)
    return _with_naming_cost(made, criterion) if cost_decides else made


def _by_entropy(tallies: list[Section], spreads: bool, is_charged: bool, *, as_ratio: bool) -> Procedure:
    sections = [
        *tallies,
        Section(3, _("Entropy of each value"), ENTROPY.rule, (ENTROPY.of_subset,)),
        *_last_steps(ENTROPY, _("Information gain"), spreads, decides=not as_ratio),
        *[_threshold_costs(quantities.NET_GAIN)] * is_charged,
    ]
    gain = Score(CRITERION_NAMES["gain"], lambda candidate: candidate.gain)
    if as_ratio:
        ratio = Score(CRITERION_NAMES["gain-ratio"], lambda candidate: candidate.gain_ratio)
        return Procedure(ENTROPY, sections + _ratio_steps(is_charged), [gain, ratio], quantities.GAIN_RATIO)
    return Procedure(ENTROPY, sections, [gain], quantities.NET_GAIN if is_charged else ENTROPY.fall)


def _by_lowest(
    measure: _Measure, criterion: str, tallies: list[Section], spreads: bool, is_charged: bool
) -> Procedure:
    """Where rows are spread, the attributes' sums are of different rows, so their falls are compared."""
    impurity = measure.impurity
    name, after, fall = impurity.symbol, impurity.after, impurity.fall
    rule = verbatim(f"{measure.symbol} = Σ |Dᵛ|/|{'D̃' if spreads else 'D'}| × {name}(Dᵛ)")
    sections = [
        *tallies,
        Section(3, measure.of_each_value, impurity.rule, (impurity.of_subset,)),
        *_weight_steps(impurity, spreads),
        Section(5, after.heading, rule, (impurity.product,), (after,), decides=not spreads),
    ]
    if spreads:
        rule = verbatim(f"{fall.symbol} = ρ × ({name}(D̃) − {after.symbol})")
        sections.append(Section(6, measure.fall_title, rule, per_attribute=(fall,), decides=True))
    sections += [_threshold_costs()] * is_charged
    scores = [
        Score(measure.fall_name, impurity.stored_fall),
        Score(CRITERION_NAMES[criterion], impurity.stored_after),
    ]
    return Procedure(impurity, sections, scores, fall if spreads else after, not spreads, measure.chart_title)


def _threshold_costs(*more: Quantity[Working]) -> Section:
    title, rule = _("What C4.5 takes off the gain for a threshold"), _("log₂(thresholds allowed) / |D|")
    return Section(None, title, rule, per_attribute=(quantities.THRESHOLD_COST, *more))


def _with_naming_cost(made: Procedure, criterion: str) -> Procedure:
    cost, score = quantities.less_naming_cost(made.impurity, as_ratio=criterion == "gain-ratio")
    rule = _("log₂(splits to choose from) / |D|") if made.impurity is ENTROPY else None
    sections = [
        *(section._replace(decides=False) for section in made.sections),
        Section(None, cost.heading, rule, per_attribute=(cost,)),
        Section(None, score.heading, None, per_attribute=(score,), decides=True),
    ]
    charged = Score(_("cost of naming it"), lambda candidate: candidate.cost or 0, made.scores[0].written)
    net = Score(_("less that cost"), partial(_net_score, criterion), charged.written)
    scores = [*made.scores, charged, net]
    return made._replace(sections=sections, scores=scores, deciding=score, lowest_wins=False)


def _net_score(criterion: str, candidate: Candidate) -> float:
    """A barred candidate has no stored score."""
    size = candidate.split_info or 1 if criterion == "gain-ratio" else 1
    return candidate.merit(criterion) - (candidate.cost or 0) / size


def _variance_steps(spreads: bool) -> list[Section]:
    return [
        Section(2, _("Mean of each value"), MEAN.heading, (SUM, MEAN)),
        Section(3, _("Variance of each value"), VARIANCE.rule, (SQUARED_ERROR, VARIANCE.of_subset)),
        *_last_steps(VARIANCE, VARIANCE.fall.heading, spreads, decides=True),
    ]


def _weight_steps(impurity: Impurity, spreads: bool) -> list[Section]:
    rule = verbatim(f"|Dᵛ| / |{'D̃' if spreads else 'D'}|")
    sections = [Section(4, _("Weight of each value"), rule, (quantities.WEIGHT,))]
    if spreads:
        share, aside = quantities.KNOWN_SHARE, _("The rows that have a value, D̃")
        sections.append(Section(None, aside, share.heading, per_attribute=(share, impurity.of_known)))
    return sections


def _last_steps(impurity: Impurity, title: Message, spreads: bool, *, decides: bool) -> list[Section]:
    """Steps 4 and 5, with what lies between them."""
    name, known = impurity.symbol, "D̃" if spreads else "D"
    fall = f"{name}({known}) − {name}(D|a)"
    if spreads:
        fall = f"ρ × ({fall})"
    after = (*([] if spreads else [impurity.of_node]), impurity.after)
    after_rule = verbatim(f"{name}(D|a) = Σ |Dᵛ|/|{known}| × {name}(Dᵛ)")
    return [
        *_weight_steps(impurity, spreads),
        Section(None, impurity.after.heading, after_rule, (impurity.product,), after),
        Section(5, title, verbatim(f"Gain(D, a) = {fall}"), per_attribute=(impurity.fall,), decides=decides),
    ]


def _ratio_steps(is_charged: bool) -> list[Section]:
    split_info, ratio = quantities.SPLIT_INFO, quantities.GAIN_RATIO
    split_info_rule = verbatim("IV(a) = −Σ |Dᵛ|/|D| × log₂(|Dᵛ|/|D|)")
    ratio_rule = (
        _("Gain_ratio(D, a) = (Gain(D, a) − any threshold's cost) / IV(a)")
        if is_charged
        else verbatim("Gain_ratio(D, a) = Gain(D, a) / IV(a)")
    )
    return [
        Section(6, split_info.heading, split_info_rule, (quantities.SPLIT_INFO_TERM,), (split_info,)),
        Section(7, ratio.heading, ratio_rule, per_attribute=(ratio,), decides=True),
    ]
