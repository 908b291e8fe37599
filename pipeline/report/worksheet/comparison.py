"""The figures of a comparison's calculation, from each side's sums to the evidence that branches differ.

The subscript 0 stands for side a of the run file, and 1 for side b.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...base.messages import Message, _, sentences, verbatim
from ...base.text import measured
from ...store.run_file import RunFile
from ..comparison.segments import Figures, node_figures
from ..kinds.comparisons import ComparisonView
from ..node_steps import Candidate, NodeSteps
from .formula import ONE, Check, Figure, Formula, root, square, sum_of
from .sections import Procedure, Score
from .tables import Quantity, Section, Subset, Working

_SIDES = {"a": "₀", "b": "₁"}
_Z2_A_BIT = Figure(2 * math.log(2))
_measure = partial(Figure, is_measure=True)
_count = partial(Figure, is_count=True)


def whole_node(view: ComparisonView, node: int) -> dict[str, float | None]:
    """The whole node's figures, under the names that a branch's have."""
    (n_a, n_b), (value_a, value_b) = view.counts_at(node), view.values_at(node)
    return {
        "n_a": n_a,
        "n_b": n_b,
        "value_a": value_a,
        "value_b": value_b,
        "difference": view.difference_at(node),
    }


def _stored(subset: Subset, name: str) -> float | None:
    return (subset.branch.figures or {}).get(name)


def _of_branch(
    name: str, formula: Callable[[Subset], Formula] | None = None
) -> Callable[[Subset], Figure | None]:
    """A stored figure. The run file has none where a side has too few rows."""

    def make(subset: Subset) -> Figure | None:
        value = _stored(subset, name)
        return None if value is None else _measure(value, formula and formula(subset))

    return make


def _tally(heading: str, of: Callable[[Subset], float | None], *, is_count: bool = True) -> Quantity[Subset]:
    """A figure that an attribute's total adds up."""

    def make(subset: Subset) -> Figure | None:
        value = of(subset) if subset.parts is None else sum(part[quantity].value for part in subset.parts)
        added = subset.added(lambda part: part[quantity])
        return None if value is None else (_count if is_count else _measure)(value, added)

    quantity = Quantity(verbatim(heading), make)
    return quantity


def _of_candidate(
    heading: Message, symbol: str, name: str, formula: Callable[[Working], Formula | None] | None = None
) -> Quantity[Working]:
    def make(working: Working) -> Figure:
        return _measure(_figure(name, working.candidate), formula and formula(working))

    return Quantity(heading, make, symbol)


def _figure(name: str, candidate: Candidate) -> float:
    """The stored score is for each row, so it is worked out in bits as `comparison_gains` has it."""
    stored = candidate.figures or {}
    if name == "score":
        return _figure("evidence", candidate) / (stored["design_effect"] or 1) - _figure(
            "naming_bits", candidate
        )
    return stored[name] or 0


def _rows(subset: Subset) -> Figure:
    formula = sum_of(subset[each] for each in _COUNTS)
    return _count(sum(subset[each].value for each in _COUNTS), formula)


def _rows_check(subset: Subset) -> Check | None:
    if subset.working is None or subset.parts is None:
        return None
    return Check([each[_ROWS] for each in subset.parts], subset.working.node[_ROWS])


_COUNTS = [_tally(f"n{mark}", partial(_stored, name=f"n_{side}")) for side, mark in _SIDES.items()]
_ROWS = Quantity(verbatim("n₀ + n₁"), _rows, is_interim=True)
_ROWS_CHECK = Quantity(_("Add up to |D|?"), _rows_check, "Σ (n₀ + n₁)", is_check=True)


def _sum(side: str, subset: Subset, *, is_total: bool) -> float:
    return (_stored(subset, f"value_{side}") or 0) * (1 if is_total else _stored(subset, f"n_{side}") or 0)


def _sums(view: ComparisonView) -> list[Quantity[Subset]]:
    return [
        _tally(f"Σy{mark}", partial(_sum, side, is_total=view.is_total), is_count=view.target.is_rate)
        for side, mark in _SIDES.items()
    ]


def _worked(rule: str, name: str, formula: Callable[[Subset], Formula]) -> Quantity[Subset]:
    return Quantity(verbatim(rule), _of_branch(name, formula), rule.partition(" =")[0] + "({})")


def _given(symbol: str, name: str) -> Quantity[Subset]:
    return Quantity(verbatim(symbol), _of_branch(name), is_interim=True)


def _difference_error(subset: Subset) -> Figure | None:
    errors = [_stored(subset, f"error_{side}") for side in _SIDES]
    if None in errors:
        return None
    terms = (
        subset[variance] / subset[rows] for variance, rows in zip(_VARIANCES, _EFFECTIVE_ROWS, strict=True)
    )
    return _measure(math.hypot(*(each or 0 for each in errors)), root(sum_of(terms)))


def _effective_rows(side: str, n: Quantity[Subset], subset: Subset) -> Figure | None:
    """Without weights this is the side's own count, and so the same figure."""
    rows = _stored(subset, f"effective_{side}")
    return None if rows is None else subset[n] if rows == subset[n].value else _count(rows)


def _share(subset: Subset) -> Figure | None:
    if _stored(subset, "share_error") is None:
        return None
    return _measure(subset[_COUNTS[1]].value / subset[_ROWS].value, subset[_COUNTS[1]] / subset[_ROWS])


_VARIANCES = [_given(f"s{mark}²", f"variance_{side}") for side, mark in _SIDES.items()]
_EFFECTIVE_ROWS = [
    Quantity(_("Effective n{mark}", mark=mark), partial(_effective_rows, side, n), is_interim=True)
    for (side, mark), n in zip(_SIDES.items(), _COUNTS, strict=True)
]
_ERROR = Quantity(verbatim("se = √(s₀²/n₀ + s₁²/n₁)"), _difference_error, "se({})")
_SHARE = Quantity(verbatim("q = n₁ / (n₀ + n₁)"), _share, "q({})")


class _Test(NamedTuple):
    """A test of whether a figure differs between the branches, given its standard error in each."""

    letter: str
    figure: Quantity[Subset]
    error: Quantity[Subset]

    def _pairs(self, working: Working) -> list[tuple[Figure, Figure]]:
        usable = [each for each in working.subsets if each.get(self.figure) and each.get(self.error)]
        return [(each[self.figure], each[self.error]) for each in usable]

    def _centre(self, working: Working) -> Figure | None:
        if len(pairs := self._pairs(working)) <= 2 or not all(error.value for _x, error in pairs):
            return None
        value = sum(x.value / error.value**2 for x, error in pairs) / sum(
            error.value**-2 for _x, error in pairs
        )
        weighted = sum_of(x / square(error) for x, error in pairs)
        return _measure(value, weighted / sum_of(ONE / square(error) for _x, error in pairs))

    def section(
        self, number: int | None, title: Message, name: str, *, in_two: bool
    ) -> tuple[Section, Quantity[Working]]:
        """Its section, and the z² in it. With `in_two`, each candidate has only the branches A and B."""
        x = self.letter
        centre = Quantity(_("Mean of {letter}, weighted by 1/se²", letter=x), self._centre, is_interim=True)

        def formula(working: Working) -> Formula | None:
            pairs = self._pairs(working)
            if len(pairs) == 2:
                (one, one_error), (other, other_error) = pairs
                return square(one - other) / sum_of([square(one_error), square(other_error)])
            if isinstance(middle := working.get(centre), Figure):
                return sum_of(square((each - middle) / error) for each, error in pairs)
            return None

        z2 = _of_candidate(verbatim(f"z²({x})"), f"z²({x})", name, formula)
        rule = f"({x}(A) − {x}(B))² / (se(A)² + se(B)²)" if in_two else f"Σ (({x} − {x}\u0304) / se)²"
        quantities = (z2,) if in_two else (centre, z2)
        return Section(number, title, verbatim(f"z²({x}) = {rule}"), per_attribute=quantities), z2


def procedure(view: ComparisonView, steps: NodeSteps) -> Procedure:
    sums, (a, b) = _sums(view), view.sides
    counting = _("Count the rows and add up y, where 0 is {a} and 1 is {b}", a=a, b=b)
    first = Section(1, counting, None, (*_COUNTS, _ROWS, *sums, _ROWS_CHECK), is_tally=True)
    if view.is_total:
        return _of_a_total(first, sums)
    means = [
        _worked(f"ȳ{mark} = Σy{mark} / n{mark}", f"value_{side}", partial(_ratio, total, n))
        for (side, mark), total, n in zip(_SIDES.items(), sums, _COUNTS, strict=True)
    ]
    difference = _worked("d = ȳ₁ − ȳ₀", "difference", lambda subset: subset[means[1]] - subset[means[0]])
    in_two = all(len(each.branches) <= 2 for each in steps.candidates)
    test, z2 = _Test("d", difference, _ERROR).section(
        5, _("How far the branches' differences lie apart"), "z2_difference", in_two=in_two
    )
    effective_rows = _EFFECTIVE_ROWS * view.target.is_weighted
    sections = [
        first,
        Section(2, _("Each side's {measure}", measure=view.measure), verbatim("ȳ = Σy / n"), tuple(means)),
        Section(3, _("The difference between the sides"), difference.heading, (difference,)),
        Section(4, _("Its standard error"), _ERROR.heading, (*_VARIANCES, *effective_rows, _ERROR)),
        test,
    ]
    tests = [z2]
    if not view.is_effect:
        of_mix, z2_mix = _mix(sums, means, in_two=in_two)
        sections, tests = [*sections, *of_mix], [z2, z2_mix]
    has_entities = any(_figure("design_effect", each) > 1 for each in steps.candidates)
    last, score = _evidence(tests, has_entities=has_entities)
    scores = [
        Score(_("evidence, in bits"), partial(_figure, "evidence"), _bits),
        Score(_("cost of naming it"), partial(_figure, "naming_bits"), _bits),
        Score(_("score"), partial(_figure, "score"), _bits),
    ]
    return Procedure(None, [*sections, *last], scores, score, of_node=(*means, difference))


def _bits(figure: float) -> str:
    return f"{figure:z,.1f}"


def _ratio(above: Quantity[Subset], below: Quantity[Subset], subset: Subset) -> Formula:
    return subset[above] / subset[below]


def _mix(
    sums: list[Quantity[Subset]], means: list[Quantity[Subset]], *, in_two: bool
) -> tuple[list[Section], Quantity[Working]]:
    """Sobel's test: mix matters only if the branches differ both in their share of side 1 and in level."""

    def level_of(subset: Subset) -> Formula:
        assert subset.working
        node = subset.working.node
        sides = [(n, mean) for n, mean in zip(_COUNTS, means, strict=True) if subset.get(mean)]
        (n, mean), *others = sides
        # A branch that is the whole of one side is measured from the mean of both sides.
        if not others and math.isclose(subset[n].value, node[n].value, rel_tol=1e-12):
            return subset[mean] - sum_of(node[each] for each in sums) / node[_ROWS]
        return sum_of(subset[n] * (subset[mean] - node[mean]) for n, mean in sides) / subset[_ROWS]

    level = _worked("m = Σ n × (ȳ − ȳ(D)) / (n₀ + n₁)", "level", level_of)
    share_error, level_error = _given("se(q)", "share_error"), _given("se(m)", "level_error")
    of_share, z2_share = _Test("q", _SHARE, share_error).section(
        None, _("How far those shares lie apart"), "z2_share", in_two=in_two
    )
    of_level, z2_level = _Test("m", level, level_error).section(
        None, _("How far those levels lie apart"), "z2_level", in_two=in_two
    )

    def both(working: Working) -> Formula:
        return working[z2_share] * working[z2_level] / sum_of([working[z2_share], working[z2_level]])

    z2_mix = _of_candidate(verbatim("z²(mix)"), "z²(mix)", "z2_mix", both)
    rule = verbatim("z²(mix) = z²(q) × z²(m) / (z²(q) + z²(m))")
    sections = [
        Section(None, _("Each value's share of rows on side 1"), _SHARE.heading, (_SHARE, share_error)),
        of_share,
        Section(None, _("Each value's level against the node's"), level.heading, (level, level_error)),
        of_level,
        Section(None, _("A change of mix needs both"), rule, per_attribute=(z2_mix,)),
    ]
    return sections, z2_mix


def _evidence(
    tests: list[Quantity[Working]], *, has_entities: bool
) -> tuple[list[Section], Quantity[Working]]:
    def in_bits(working: Working) -> Formula:
        return sum_of(working[each] for each in tests) / _Z2_A_BIT

    def net(working: Working) -> Formula:
        return (working[evidence] / working[design] if has_entities else working[evidence]) - working[cost]

    evidence = _of_candidate(_("Evidence, in bits"), "Evidence", "evidence", in_bits)
    design = replace(_of_candidate(_("Design effect"), "Deff", "design_effect"), is_interim=True)
    cost = replace(_of_candidate(_("Cost of naming the split"), "Cost", "naming_bits"), is_interim=True)
    score = _of_candidate(_("Score, less that cost"), "Score", "score", net)
    added = " + ".join(each.symbol for each in tests)
    evidence_rule = verbatim(f"Evidence = {f'({added})' if tests[1:] else added} / (2 ln 2)")
    score_rule = verbatim(f"Score = Evidence{' / Deff' * has_entities} − Cost")
    title = _("Score, less the cost of naming the split")
    sections = [
        Section(None, evidence.heading, evidence_rule, per_attribute=(evidence,)),
        Section(None, title, score_rule, per_attribute=(*[design] * has_entities, cost, score), decides=True),
    ]
    return sections, score


def _of_a_total(counting: Section, sums: list[Quantity[Subset]]) -> Procedure:
    def beyond_share(subset: Subset) -> Formula:
        assert subset.working
        share = subset[size] / subset.working.total[size]
        return subset[difference] - subset.working.node[difference] * share

    def term(subset: Subset) -> Figure | None:
        if not isinstance(own := subset.get(beyond), Figure):
            return None
        value = own.value**2 / subset[size].value if subset[size].value else 0
        return _measure(value, square(own) / subset[size], is_written_out=True)

    difference = _worked("d = Σy₁ − Σy₀", "difference", lambda subset: subset[sums[1]] - subset[sums[0]])
    size = _tally("S", partial(_stored, name="size"), is_count=False)
    beyond = _worked("u = d − d(D) × S / ΣS", "beyond_share", beyond_share)
    part = Quantity(verbatim("u² / S"), term, is_interim=True)
    evidence = _of_candidate(
        _("Score"),
        "Score",
        "evidence",
        lambda working: sum_of(each[part] for each in working.subsets if each.get(part)),
    )
    sections = [
        counting,
        Section(2, _("Size of each value"), verbatim("S = Σ abs(y)"), (size,)),
        Section(3, _("The difference between the sides"), difference.heading, (difference,)),
        Section(4, _("The change beyond the value's share"), beyond.heading, (beyond,)),
        Section(5, evidence.heading, verbatim("Score = Σ u² / S"), (part,), (evidence,), decides=True),
    ]
    score = Score(_("score"), partial(_figure, "evidence"), measured)
    return Procedure(None, sections, [score], evidence, of_node=(difference,))


def legend(view: ComparisonView) -> Message:
    """What the symbols of `equations` stand for."""
    (a, b), measure = view.sides, view.measure
    sides = _(
        "Side 0 is {a}, side 1 is {b}, and d is the difference in the {measure}.", a=a, b=b, measure=measure
    )
    shares = _("w is the node's share of a side's rows.")
    return sides if view.is_total or view.is_effect else sentences(sides, shares)


def equations(
    run: RunFile, node: int, subset: Subset, quantities: Sequence[Quantity[Subset]]
) -> list[tuple[str, Figure]]:
    """The node's own figures and, below the root, what it contributes to the change of a rate or a mean."""
    found = [(each.bare_symbol, subset[each]) for each in quantities if subset.get(each)]
    stored = node_figures(run)
    if node and node in stored and stored[node].from_mix is not None:
        view = ComparisonView(run.tree)
        found += _contribution(_sides(view, stored[node]), _sides(view, stored[0]), stored[node]).items()
    return found


def segment_figures(
    view: ComparisonView, segments: Sequence[Figures], whole: Figures, *, are_all: bool
) -> tuple[list[dict[str, Figure]], dict[str, Figure]]:
    """Each segment's figures by name, and the whole table's. These add up the segments' if they `are_all`."""
    rows, total = [_sides(view, each) for each in segments], _sides(view, whole)
    for row, stored in zip(rows, segments, strict=True):
        if view.is_total:
            row["contribution"] = _measure(stored.contribution or 0, row["difference"])
        elif not view.is_effect:
            row |= _contribution(row, total, stored)
    if are_all:
        for name in ("n_a", "n_b", "sum_a", "sum_b"):
            total[name].formula = sum_of(row[name] for row in rows)
        for name in (each for each in ("from_rate", "from_mix", "contribution") if each in rows[0]):
            total[name] = _measure(sum(row[name].value for row in rows), sum_of(row[name] for row in rows))
    return rows, total


def _sides(view: ComparisonView, stored: Figures) -> dict[str, Figure]:
    """Each side's rows, sum and value, and their difference. A side with no rows has no value."""
    row = {}
    for side, n, value in (("a", stored.n_a, stored.value_a), ("b", stored.n_b, stored.value_b)):
        row[f"n_{side}"] = _count(n)
        row[f"sum_{side}"] = _measure((value or 0) * (1 if view.is_total else n))
        if value is not None and not view.is_total:
            row[f"value_{side}"] = _measure(value, row[f"sum_{side}"] / row[f"n_{side}"])
    if stored.difference is not None:
        name = "sum" if view.is_total else "value"
        row["difference"] = _measure(stored.difference, row[f"{name}_b"] - row[f"{name}_a"])
    interval = {"low": stored.difference_low, "high": stored.difference_high} if view.is_effect else {}
    return row | {name: _measure(end) for name, end in interval.items() if end is not None}


def _contribution(
    own: Mapping[str, Figure], whole: Mapping[str, Figure], stored: Figures
) -> dict[str, Figure]:
    """A segment on one side only has no change of rate, and its mix follows from the value that it has."""
    w0, w1 = (_measure(own[n].value / whole[n].value, own[n] / whole[n]) for n in ("n_a", "n_b"))
    known = [own[name] for name in ("value_a", "value_b") if name in own]
    from_rate = _measure(stored.from_rate or 0, w1 * (known[1] - known[0]) if known[1:] else None)
    from_mix = _measure(stored.from_mix or 0, (w1 - w0) * (known[0] - whole["value_a"]))
    total = _measure(stored.contribution or 0, sum_of([from_rate, from_mix]))
    return {"w₀": w0, "w₁": w1, "from_rate": from_rate, "from_mix": from_mix, "contribution": total}
