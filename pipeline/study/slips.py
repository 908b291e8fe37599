"""The slips of a hand calculation, each with the number that it leads to. `check` and `mark` share them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations, product
from typing import NamedTuple

from ..base.messages import Message, _, plural
from ..model.settings import TEXTBOOK_ROWS
from ..model.words import value_words
from ..report.wording import CRITERION_NAMES, Deferred
from ..report.worksheet.formula import Figure
from ..report.worksheet.quantities import ENTROPY, ERROR, GAIN_RATIO, GINI, IMPURITIES, WEIGHT
from ..report.worksheet.tables import Subset, Working
from ..report.worksheet.tried import left_by_each
from .answers import FEWEST_PLACES, Written
from .arithmetic import Arithmetic, inputs
from .problem import Problem, Question, owner_name

_MOST_COUNTS_TO_VARY = 60
_MOST_PLACES_ROUNDED_TO = 5
# One of the dozens of ways to miscount a row fits many a shorter answer by chance.
PLACES_TO_SHOW_A_MISCOUNT = 4
_NOT_OF_METHOD = ("miscount", "other_attribute", "other_value", "node_entropy", "not_a_number")


class Slip(NamedTuple):
    kind: str  # docs/study.md lists them
    words: Message
    is_harmless: bool = False  # the method was right, and only the rounding differs

    @property
    def is_of_method(self) -> bool:
        """Whether it is a misunderstanding, which would recur wherever the same step is taken."""
        return not self.is_harmless and self.kind not in _NOT_OF_METHOD


_Outcomes = Iterator[tuple[Slip, float]]


def fitting_slips(
    problem: Problem, question: Question, answer: Written, *known: Mapping[Figure, float]
) -> list[Slip]:
    """The slips that give the answer, the likeliest first. A miscount is offered only if nothing else fits.

    Each of `known` is a reading of the student's earlier figures: as written, say, and before rounding.
    """
    figure = question.figure
    if figure.is_count:
        is_one = math.isclose(abs(answer.value - figure.value), 1)
        return [Slip("miscount", _("One row is miscounted.") if is_one else _("The rows are miscounted."))]
    sources = (
        *(_logarithms, _logarithms_of_zero, _signs, _weights, _other_figures, _other_splits),
        *(_dropped_terms, _other_owners, _parents),
    )
    found = [slip for source in sources for slip in _fitting(source, problem, question, answer, known)]
    if rounding := fitting_rounding(problem, question, answer, *known):
        found.append(rounding)
    if not found and answer.places >= PLACES_TO_SHOW_A_MISCOUNT:
        found += _fitting(_miscounts, problem, question, answer, known)
    return list({(slip.kind, slip.words.say("en")): slip for slip in found}.values())


def fitting_rounding(
    problem: Problem, question: Question, answer: Written, *known: Mapping[Figure, float]
) -> Slip | None:
    """A way of rounding that gives the answer. Of several, it is the one that keeps the most digits."""
    cut = cut_off(answer, question.figure.value)
    return cut or next(_fitting(_roundings, problem, question, answer, known), None)


def cut_off(answer: Written, value: float) -> Slip | None:
    if not 0 <= answer.value < value < answer.value + 2 * answer.leeway - 1e-9:
        return None
    return Slip("cut_off", _("The last digit is cut off, not rounded."), answer.places >= FEWEST_PLACES)


def _fitting(
    source: Callable[[Problem, Question, Arithmetic], _Outcomes],
    problem: Problem,
    question: Question,
    answer: Written,
    known: Sequence[Mapping[Figure, float]],
) -> Iterator[Slip]:
    outcomes = (source(problem, question, Arithmetic(each)) for each in known or [{}])
    for same in zip(*outcomes, strict=True):
        if answer.fits(*(value for _slip, value in same)):
            yield same[0][0]


def _roundings(problem: Problem, question: Question, arithmetic: Arithmetic) -> _Outcomes:
    """People round what they write down: the last results only, the impurities too, or every term."""
    figure, subsets = question.figure, _subsets(problem, question)
    impurities = {
        cell
        for each in subsets
        for kind in IMPURITIES
        if isinstance(cell := each.get(kind.of_subset), Figure)
    } - {figure}
    weights = {cell for each in subsets if isinstance(cell := each.get(WEIGHT), Figure)} - {figure}
    everything = {each for each in inputs(figure.formula) if not each.is_count}
    habits = [
        *(
            arithmetic._replace(rounded=rounded)
            for rounded in (
                impurities,
                impurities | weights,
                everything & {*inputs(figure.formula, everything)},
            )
        ),
        *(
            arithmetic._replace(rounded=rounded, rounds_terms=terms, rounds_shares=shares)
            for rounded in (everything - weights, everything)
            for terms, shares in ((False, False), (True, False), (True, True))
        ),
    ]
    for places in range(_MOST_PLACES_ROUNDED_TO, 0, -1):
        words = plural(
            "Rounded too early: figures on the way were taken to {n} place.",
            "Rounded too early: figures on the way were taken to {n} places.",
            n=places,
        )
        slip = Slip("rounded_early", words, is_harmless=places >= FEWEST_PLACES)
        for habit in habits if slip.is_harmless else habits[:2]:
            yield slip, habit._replace(places=places).result(figure)
        # Some books cut their entropies short, as in 0.970 for 0.97095.
        if places > FEWEST_PLACES:
            yield slip, habits[0]._replace(places=places, cuts=True).result(figure)


def _subsets(problem: Problem, question: Question) -> list[Subset]:
    working = question.working
    return [problem.sheet.node, *([*working.known, working.total] if working else [])]


def _logarithms(problem: Problem, question: Question, arithmetic: Arithmetic) -> _Outcomes:
    for slip, base in (
        (Slip("ln", _("ln was used in place of log₂.")), math.e),
        (Slip("log10", _("log₁₀, a calculator's log key, was used in place of log₂.")), 10),
    ):
        yield slip, arithmetic._replace(base=base).result(question.figure)


def _logarithms_of_zero(problem: Problem, question: Question, arithmetic: Arithmetic) -> _Outcomes:
    entropies = (each.get(ENTROPY.of_subset) for each in _subsets(problem, question) if each.rows.value)
    used = {question.figure, *inputs(question.figure.formula, arithmetic.known)}
    if pure := [each for each in entropies if isinstance(each, Figure) and not each.value and each in used]:
        words = _("Rows of one class have an entropy of 0, not 1. Take 0 × log₂ 0 to be 0.")
        yield Slip("log_of_zero", words), arithmetic.taking(dict.fromkeys(pure, 1)).value(question.figure)


def _dropped_terms(problem: Problem, question: Question, arithmetic: Arithmetic) -> _Outcomes:
    figure, labels = question.figure, problem.run.tree.labels
    used = inputs(figure.formula, arithmetic.known)
    for label in problem.sheet.classes if problem.sheet.procedure.impurity is not ERROR else ():
        counts = [each.counts[label] for each in _subsets(problem, question)]
        if question.step != "weights" and any(each.value and each in used for each in counts):
            words = _("The term of class {label} was left out of the sum.", label=labels[label])
            yield Slip("dropped_term", words), arithmetic._replace(dropped=counts).result(figure)
    for subset in question.owner.known if isinstance(question.owner, Working) else ():
        term = subset[problem.sheet.procedure.impurity.product]
        if term.value and term in used:
            words = _("The term of {value} was left out of the sum.", value=owner_name(subset))
            yield Slip("dropped_term", words), arithmetic.taking({term: 0}).result(figure)


def _signs(problem: Problem, question: Question, arithmetic: Arithmetic) -> _Outcomes:
    figure, working = question.figure, question.owner
    lost = Slip("sign", _("The sign is wrong: a minus was lost, or a subtraction turned round."))
    yield lost, -arithmetic.result(figure)
    yield lost, arithmetic._replace(sign=1).result(figure)
    if isinstance(working, Working) and (after := working[ENTROPY.after]) in inputs(figure.formula):
        added = Slip("sign", _("A minus was lost: the conditional entropy was added, not subtracted."))
        yield added, arithmetic.taking({after: -arithmetic.value(after)}).result(figure)
    if question.quantity in (GINI.of_subset, GINI.of_known, GINI.after):
        yield Slip("one_minus", _("Σ pₖ² was not taken from 1.")), 1 - arithmetic.result(figure)
    if question.quantity in (ERROR.of_subset, ERROR.of_known, ERROR.after):
        yield (
            Slip("one_minus", _("This is the share of rows that are right, not wrong.")),
            1 - arithmetic.result(figure),
        )


def _weights(problem: Problem, question: Question, arithmetic: Arithmetic) -> _Outcomes:
    if not question.working:
        return
    weights = [each[WEIGHT] for each in question.working.known]
    for words, weight in (
        (_("The weights were left out: the values' figures were just added up."), 1),
        (_("The values were weighted equally, and not by their rows."), 1 / (len(weights) or 1)),
    ):
        yield (
            Slip("no_weights", words),
            arithmetic.taking(dict.fromkeys(weights, weight)).value(question.figure),
        )


def _other_figures(problem: Problem, question: Question, arithmetic: Arithmetic) -> _Outcomes:
    """Slips in which the answer is right, but for another figure."""
    owner, node = question.owner, problem.sheet.node
    if isinstance(owner, Working):
        candidate = owner.candidate
        others = [
            ("conditional_entropy", _("conditional entropy"), candidate.conditional_entropy),
            ("gain", CRITERION_NAMES["gain"], candidate.gain),
            ("gain_ratio", CRITERION_NAMES["gain-ratio"], candidate.gain_ratio),
            ("gini", CRITERION_NAMES["gini"], candidate.gini),
            ("gini", _("fall in the Gini index"), candidate.gini_fall),
            ("error", CRITERION_NAMES["error"], candidate.error),
            ("error", _("fall in the error"), candidate.error_fall),
            ("split_info", _("split information"), candidate.split_info),
            ("node_entropy", _("entropy of the whole node"), node.branch.entropy),
        ]
        if question.quantity is GAIN_RATIO and candidate.threshold_cost and candidate.split_info:
            plain = _("gain ratio before C4.5 takes off the threshold's cost")
            others.append(("gain_ratio", plain, candidate.gain / candidate.split_info))
        if 0 < candidate.known_share < 1:
            unscaled = _("gain before it is multiplied by ρ, the share of rows that have a value")
            others.append(("no_share", unscaled, candidate.gain / candidate.known_share))
    else:
        others = [
            ("gini", _("Gini value"), owner.branch.gini),
            ("entropy", _("entropy"), owner.branch.entropy),
        ]
    for kind, name, value in others:
        if value is not None and value != question.figure.value:
            yield Slip(kind, _("This is the {figure}.", figure=name)), value


def _other_splits(problem: Problem, question: Question, arithmetic: Arithmetic) -> _Outcomes:
    """Slips in which the answer is right, but for a threshold or partition that lost."""
    impurity = problem.sheet.procedure.impurity
    is_left = impurity is not ENTROPY and question.quantity is impurity.after
    if not isinstance(question.owner, Working) or not (is_left or question.quantity is impurity.fall):
        return
    candidate = question.owner.candidate
    left = left_by_each(candidate, impurity) if is_left else []
    for place, each in enumerate(candidate.thresholds):
        words = _(
            "This is right for the threshold {threshold}, which is not the one taken.", threshold=each.text
        )
        yield Slip("threshold", words), left[place] if is_left else each.gain
    for place, way in enumerate(candidate.partitions if is_left or impurity is ENTROPY else ()):
        side = candidate.condition_of(min(way.left, way.right, key=len))
        words = _(
            "This is right for {values} against the rest, which is not the best way to part the values.",
            values=Deferred.of(value_words, candidate.attribute, side, may_negate=False),
        )
        yield Slip("partition", words), left[place] if is_left else way.gain


def _other_owners(problem: Problem, question: Question, arithmetic: Arithmetic) -> _Outcomes:
    owners: Sequence[Subset | Working] = problem.workings
    kind = "other_attribute"
    if isinstance(question.owner, Subset):
        owners, kind = (
            [problem.sheet.node, *(question.working.known if question.working else ())],
            "other_value",
        )
    for owner in owners:
        if owner is not question.owner and isinstance(cell := owner.get(question.quantity), Figure):
            yield Slip(kind, _("This figure belongs to: {owner}.", owner=owner_name(owner))), cell.value


def _parents(problem: Problem, question: Question, arithmetic: Arithmetic) -> _Outcomes:
    """Slips that use a figure of the parent node, whose working is still on the student's page."""
    if not (parent := problem.parent):
        return
    working, node, figure = question.working, problem.sheet.node, question.figure
    above: Subset | Working | None = parent.sheet.node
    if working:
        above = parent.working(working.candidate.attribute.name) if question.owner is working else None
    if above and isinstance(cell := above.get(question.quantity), Figure):
        words = _(
            "This is the figure at node {node}, the parent. Use only this node's rows.", node=parent.node
        )
        yield Slip("parent", words), cell.value
    if working:
        words = _("Ent(D) was taken from node {node}, the parent.", node=parent.node)
        entropy = {node[ENTROPY.of_subset]: parent.sheet.steps.entropy}
        yield Slip("parent", words), arithmetic.taking(entropy).result(figure)
        words = _("The weights were divided by the rows of node {node}, the parent.", node=parent.node)
        weights = {each[WEIGHT]: each.rows.value / parent.sheet.steps.n for each in working.known}
        yield Slip("parent", words), arithmetic.taking(weights).value(figure)


def _miscounts(problem: Problem, question: Question, arithmetic: Arithmetic) -> _Outcomes:
    """Slips of one miscounted row, tried where the student's own counts are not all known."""
    working, node = question.working, problem.sheet.node
    subsets = question.owner.known if isinstance(question.owner, Working) else [question.owner]
    counts = [figure for subset in subsets for figure in subset.counts.values()]
    is_small = node.rows.value <= TEXTBOOK_ROWS and len(counts) <= _MOST_COUNTS_TO_VARY
    if not is_small or all(figure in arithmetic.known for figure in counts):
        return
    for words, moves in _moves(subsets, problem.run.tree.labels):
        # The student may have counted the node's totals separately and rightly, or with the same slip.
        for shares_it in (False, True):
            changed = {} if shares_it or not working else {working.total.rows: working.total.rows.value}
            for subset, label, change in moves:
                for each in {subset, node} if shares_it else {subset}:
                    for figure in (each.counts[label], each.rows):
                        changed[figure] = changed.get(figure, figure.value) + change
            yield Slip("miscount", words), arithmetic.taking(changed).result(question.figure)


def _moves(
    subsets: Sequence[Subset], labels: Sequence[str]
) -> Iterator[tuple[Message, list[tuple[Subset, int, int]]]]:
    """Each way to miscount one row, as changes to the counts of classes."""
    for subset in subsets:
        for label, other in permutations(subset.counts, 2):
            if subset.counts[label].value >= 1:
                words = _(
                    "Under {value}, one row of class {label} was counted as {other}.",
                    value=owner_name(subset),
                    label=labels[label],
                    other=labels[other],
                )
                yield words, [(subset, label, -1), (subset, other, 1)]
    for (subset, elsewhere), label in product(permutations(subsets, 2), subsets[0].counts if subsets else ()):
        if subset.counts[label].value >= 1:
            words = _(
                "One row of class {label} with {value} was counted under {other}.",
                label=labels[label],
                value=owner_name(subset),
                other=owner_name(elsewhere),
            )
            yield words, [(subset, label, -1), (elsewhere, label, 1)]
    for subset in subsets:
        for label, count in subset.counts.items():
            cell = {"value": owner_name(subset), "label": labels[label]}
            if count.value >= 1:
                yield _("Under {value}, one row of class {label} was missed.", **cell), [(subset, label, -1)]
            yield _("Under {value}, class {label} has one row too many.", **cell), [(subset, label, 1)]
