"""Each figure of a hand calculation: its stored value, and how it follows from the others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ...base.messages import Message, _, verbatim
from ..node_steps import Branch, Candidate
from .branches import MERGED
from .formula import ONE, Check, Figure, Formula, Sigma, information, largest_of, square, sum_of
from .tables import Quantity, Subset, Working


def _rows_check(subset: Subset) -> Check | None:
    working = subset.working
    if working is None or subset.parts is None:
        return None
    return Check([each.rows for each in working.subsets], working.node.rows)


def _classes_check(subset: Subset) -> Check | None:
    return Check(list(subset.counts.values()), subset.rows) if subset.parts is None else None


def class_count(label: int, name: str) -> Quantity[Subset]:
    return Quantity(verbatim(name), lambda subset: subset.counts[label], label=label, adds_up="weight")


def other_classes(labels: Sequence[int]) -> Quantity[Subset]:
    return Quantity(
        _("{n} more classes", n=len(labels)),
        lambda subset: Figure(sum(subset.branch.counts[label] for label in labels), is_count=True),
    )


def _weight(subset: Subset) -> Figure | None:
    if subset.working is None or subset.branch.weight is None:
        return None
    formula = subset.added(lambda part: part[WEIGHT]) or subset.rows / subset.working.total.rows
    return Figure(subset.branch.weight, formula, is_written_out=True)


ROWS = Quantity[Subset](_("Rows |Dᵛ|"), lambda subset: subset.rows, adds_up="weight")
# Under survey weights, |Dᵛ| is the sum of the rows' weights.
TOTAL_WEIGHT = replace(ROWS, heading=_("Their weight |Dᵛ|"))
UNWEIGHTED_ROWS: Quantity[Subset] = Quantity(
    _("Rows"),
    lambda subset: Figure(
        subset.branch.rows or 0, subset.added(lambda part: part[UNWEIGHTED_ROWS]), is_count=True
    ),
    adds_up="rows",
)
ROWS_CHECK = Quantity(_("Add up to |D|?"), _rows_check, "Σ |Dᵛ|", is_check=True)
CLASSES_CHECK = Quantity(_("Add up to |Dᵛ|?"), _classes_check, is_check=True)
WEIGHT: Quantity[Subset] = Quantity(verbatim("|Dᵛ| / Σ |Dᵛ|"), _weight)
KNOWN_SHARE = Quantity[Working](
    verbatim("ρ = |D̃| / |D|"),
    lambda working: Figure(working.candidate.known_share, working.total.rows / working.node.rows),
    "ρ",
)


class Impurity:
    """A measure of how mixed a subset is, with the quantities that lead from it to a candidate's score."""

    def __init__(
        self,
        symbol: str,
        rule: str,
        formula: Callable[[Subset], Formula],
        *,
        of_branch: Callable[[Branch], float | None],
        product: Message,
        after: tuple[Message, str, Callable[[Candidate], float]],
        fall: tuple[Message, str, Callable[[Candidate], float]],
        is_measure: bool = False,
    ) -> None:
        """`after` and `fall` are each a heading, a symbol, and the stored value."""
        self.symbol, self._formula, self._of_branch = symbol, formula, of_branch
        self._figure = partial(Figure, is_measure=is_measure)
        self.stored_after, self.stored_fall = after[2], fall[2]
        self.rule = verbatim(rule)
        self.of_subset = Quantity(self.rule, self._impurity, f"{symbol}({{}})")
        self.product = Quantity(product, self._product, is_interim=True)
        self.of_node = Quantity[Working](
            verbatim(f"{symbol}(D)"), lambda working: working.node[self.of_subset], is_interim=True
        )
        self.of_known = Quantity[Working](
            verbatim(f"{symbol}(D̃)"), lambda working: working.total[self.of_subset], f"{symbol}(D̃)"
        )
        self.after = Quantity[Working](after[0], lambda working: working.total[self.product], after[1])
        self.fall = Quantity(fall[0], self._fall, fall[1])

    def _impurity(self, subset: Subset) -> Figure | None:
        value, is_total = self._of_branch(subset.branch), subset.parts is not None
        if value is None or (is_total and subset.working and not subset.working.spreads):
            return None
        # The mean of several values' impurities does not follow from their counts.
        if subset.branch.code == MERGED and subset.working and not is_total:
            return self._figure(value)
        return self._figure(value, self._formula(subset))

    def _product(self, subset: Subset) -> Figure | None:
        if subset.working is None or subset.branch.is_spread:
            return None
        if terms := subset.added(lambda part: part[self.product]):
            return self._figure(self.stored_after(subset.working.candidate), terms)
        weight, impurity = subset[WEIGHT], subset[self.of_subset]
        return self._figure(weight.value * impurity.value, weight * impurity, is_written_out=True)

    def _fall(self, working: Working) -> Figure:
        fall = working[self.of_known if working.spreads else self.of_node] - working[self.after]
        formula = working[KNOWN_SHARE] * fall if working.spread else fall
        return self._figure(self.stored_fall(working.candidate), formula)


ENTROPY = Impurity(
    "Ent",
    "Ent(Dᵛ) = −Σ pₖ log₂ pₖ",
    lambda subset: Sigma([*subset.counts.values()], lambda n: information(n, subset.rows)),
    of_branch=lambda branch: branch.entropy,
    product=_("Weight × entropy"),
    after=(_("Conditional entropy"), "Ent(D|a)", lambda candidate: candidate.conditional_entropy),
    fall=(_("Gain"), "Gain", lambda candidate: candidate.gain),
)
GINI = Impurity(
    "Gini",
    "Gini(Dᵛ) = 1 − Σ pₖ²",
    lambda subset: ONE - Sigma([*subset.counts.values()], lambda n: square(n / subset.rows)),
    of_branch=lambda branch: branch.gini,
    product=_("Weight × Gini"),
    after=(_("Gini index"), "Gini_index", lambda candidate: candidate.gini),
    fall=(_("Fall in Gini"), "ΔGini", lambda candidate: candidate.gini_fall),
)
ERROR = Impurity(
    "Error",
    "Error(Dᵛ) = 1 − max pₖ",
    lambda subset: ONE - largest_of(subset.counts.values()) / subset.rows,
    of_branch=lambda branch: branch.error,
    product=_("Weight × error"),
    after=(_("Error after the split"), "Error(D|a)", lambda candidate: candidate.error),
    fall=(_("Fall in the error"), "ΔError", lambda candidate: candidate.error_fall),
)
IMPURITIES = (ENTROPY, GINI, ERROR)  # of classes


def _threshold_cost(working: Working) -> Figure | None:
    cost = working.candidate.threshold_cost
    return None if cost is None else Figure(cost)


def _net_gain(working: Working) -> Figure:
    gain, cost = working[ENTROPY.fall], working.get(THRESHOLD_COST)
    return (
        Figure(gain.value - cost.value, gain - cost, is_written_out=True)
        if isinstance(cost, Figure)
        else gain
    )


def less_naming_cost(impurity: Impurity, *, as_ratio: bool) -> tuple[Quantity[Working], Quantity[Working]]:
    """What `auto` charges for naming a split, and the score that it then compares."""

    def charged(working: Working) -> Figure:
        return Figure(working.candidate.cost or 0, is_measure=working[impurity.fall].is_measure)

    def score(working: Working) -> Figure:
        gain, own = working[impurity.fall], working[cost]
        if not as_ratio:
            return Figure(gain.value - own.value, gain - own, is_measure=gain.is_measure)
        size = working[SPLIT_INFO]
        return Figure((gain.value - own.value) / size.value if size.value else 0, (gain - own) / size)

    cost = Quantity(_("Cost of naming the split"), charged, "Cost")
    return cost, Quantity(_("Score, less that cost"), score, "Score")


def _split_info_term(subset: Subset) -> Figure | None:
    if subset.working is None or subset.parts is not None:
        return None
    formula = None if subset.branch.code == MERGED else information(subset.rows, subset.working.node.rows)
    return Figure(subset.branch.split_info, formula, is_written_out=True)


def _split_info(working: Working) -> Figure:
    return Figure(working.candidate.split_info, sum_of(each[SPLIT_INFO_TERM] for each in working.subsets))


THRESHOLD_COST = Quantity(_("C4.5's cost of a threshold"), _threshold_cost)
NET_GAIN = Quantity(_("Gain less cost"), _net_gain, is_interim=True)
SPLIT_INFO_TERM = Quantity(verbatim("−|Dᵛ|/|D| × log₂(|Dᵛ|/|D|)"), _split_info_term, is_interim=True)
SPLIT_INFO = Quantity(_("Split information"), _split_info, "IV")
GAIN_RATIO = Quantity[Working](
    _("Gain ratio"),
    lambda working: Figure(working.candidate.gain_ratio, working[NET_GAIN] / working[SPLIT_INFO]),
    "Gain_ratio",
)
