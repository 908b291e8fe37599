"""The solution as a student hands it in: the formulas once, one attribute in full, and then tables."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from ...base.messages import Message, _, sentences, verbatim
from ...model.words import edge_words, path_words
from ...store.run_file import RunFile
from .. import overview
from ..blocks import PART, Block, Cell, Heading, Paragraph, Table, Text, formula, note
from ..lines import BOLD, DIM, GOOD, PLAIN
from ..node_steps import NodeSteps, read_steps
from ..wording import Deferred, Words, listing
from ..worksheet import Worksheet
from ..worksheet.formula import Figure
from ..worksheet.logarithm import Logarithm
from ..worksheet.quantities import WEIGHT
from ..worksheet.tables import Quantity, Subset, Working
from ..worksheet.text import cell_text, value_text
from ..worksheet.tried import Tried
from ..worksheet.verdict import standing, verdict
from .document import GAP, printed_width
from .node import largest_children, node_size, worksheet_of
from .worksheet import rule_formula

_MOST_SPLITS_OF_A_SMALL_TABLE, _MOST_SPLITS = 30, 7
_MOST_ATTRIBUTES_OF_A_SMALL_TABLE, _MOST_ATTRIBUTES = 12, 3
_MOST_VALUES, _MOST_COLUMNS = 16, 10
_MOST_THRESHOLDS, _THRESHOLDS_IN_A_ROW, _MOST_PARTITIONS = 24, 8, 7
_ROOM_FOR_THRESHOLDS = 400  # in points
_RAISED_DIGITS = "¹²³⁴"  # one for each value of the example
_WHOLE_NUMBER = re.compile(r"\.0000\b")


def short_account(run: RunFile) -> Message:
    """It names the method that was used, since `auto` means nothing to whoever marks the work."""
    return _(
        "{size}. Target: {target}. Method: {method}.",
        size=overview.table_size(run),
        target=run.tree.target.name,
        method=[overview.method_title(run), *overview.in_force(run)[1:]],
    )


def short_blocks(run: RunFile, nodes: Sequence[int], log: Logarithm) -> Iterator[Block]:
    """A section for the first of the nodes, and for the largest others that have a split."""
    tree = run.tree
    # A student grows the whole tree and then prunes it, except that pre-pruning stops where it cuts.
    shows_pruned = overview.is_small(run) and run.record.settings.prune != "pre"
    splits = [
        node for node in nodes[1:] if tree.grown_children(node) and (shows_pruned or not tree.pruned[node])
    ]
    most = _MOST_SPLITS_OF_A_SMALL_TABLE if overview.has_few_rows(run) else _MOST_SPLITS
    worked = [nodes[0], *sorted(sorted(splits, key=lambda node: -tree.n[node])[: most - 1])]
    sections = [_Node(worksheet_of(run, steps, log), log) for steps in read_steps(run, worked).values()]
    children = read_steps(
        run, [child for node in worked for child in largest_children(tree, node)], with_candidates=False
    )
    if rules := {rule.say("en"): (title, rule) for each in sections for title, rule in each.rules()}:
        yield Heading(_("Formulas"), level=PART)
        yield Table([(title, rule_formula(rule, log)) for title, rule in rules.values()], "<<")
    for section in sections:
        yield from section.blocks(with_example=section is sections[0])
        choice, *afterwards = section.conclusions()
        yield Paragraph(choice)
        if (own := largest_children(tree, section.node)) and (shows_pruned or tree.is_split[section.node]):
            yield _children(run, [children[child] for child in own], worked)
            if more := len(tree.grown_children(section.node)) - len(own):
                yield note(_("… {n:,} more", n=more))
        yield from map(Paragraph, afterwards)
    if more := len(splits) + 1 - len(worked):
        yield note(_("Smaller splits ({n:,}) are worked out in the same way, and are left out.", n=more))


def _children(run: RunFile, children: Sequence[NodeSteps], worked: Sequence[int]) -> Table:
    def outcome(steps: NodeSteps) -> Words:
        if steps.node in worked:
            return _("Continued below.")
        if not run.tree.grown_children(steps.node) or run.tree.cut[steps.node]:
            # What pruning removed is said once, at the node that it cut.
            return sentences(*verdict(run, steps._replace(status="leaf")))
        return _(
            "Split on {split}: {why}.", split=run.tree.split_attribute(steps.node).name, why=steps.growth
        )

    rows = [
        (
            str(steps.node),
            Deferred.of(edge_words, run.tree, steps.node),
            ", ".join(steps.row_numbers)
            if steps.row_numbers
            else _("{n:count} in all", n=steps.n)
            if steps.n
            else _("none"),
            outcome(steps),
        )
        for steps in children
    ]
    return Table(rows, "><<<", (_("Node"), _("Branch"), _("Its rows"), _("Result")))


class _Node:
    def __init__(self, sheet: Worksheet, log: Logarithm) -> None:
        self._sheet, self._log, self.node = sheet, log, sheet.steps.node
        few = overview.has_few_rows(sheet.run)
        self._best = sheet.best(_MOST_ATTRIBUTES_OF_A_SMALL_TABLE if few else _MOST_ATTRIBUTES)
        self._worked = [each for each in self._best if each.candidate.barred != "inseparable"]
        sections = sheet.procedure.sections
        # A weight appears within the sum that uses it, and the self-checks are not handed in.
        self._per_value: list[Quantity[Subset]] = [
            each
            for section in sections
            for each in section.per_value
            if not each.is_interim and not each.is_check and each is not WEIGHT
        ]
        self._per_attribute: list[Quantity[Working]] = [
            each for section in sections for each in section.per_attribute if not each.is_interim
        ]

    def rules(self) -> Iterator[tuple[Message, Message]]:
        for section in self._sheet.procedure.sections if self._worked else ():
            if section.rule and not section.is_tally and WEIGHT not in section.per_value:
                yield section.title, section.rule

    def blocks(self, *, with_example: bool) -> Iterator[Block]:
        sheet = self._sheet
        path = Deferred.of(path_words, sheet.run.tree, self.node)
        yield Heading(_("Node {node}: {path}", node=self.node, path=path), level=PART)
        opening = [formula("|D|"), Text(_(" = {size}. ", size=node_size(sheet)))]
        equations = [part for each in sheet.equations for part in (self._equation(*each), Text(_("; ")))]
        yield Paragraph([*opening, *equations[:-1]])
        if with_example and sheet.legend:
            yield note(sheet.legend)
        if self._worked:
            best = min(self._worked, key=sheet.ranked.index)
            for working in self._worked:
                if working.candidate.thresholds and (tried := sheet.tried(working.candidate)):
                    yield from _thresholds(tried)
            yield from self._partitions()
            if with_example:
                yield from self._example(best)
            yield from self._tables()
            if not with_example:
                yield Paragraph(self._in_one_line(best))

    def conclusions(self) -> list[Message]:
        """Why the split was chosen, and then apart, to follow its branches, what pruning made of it."""
        steps, said = self._sheet.steps, self._sheet.verdict
        of_growth = 1 + (steps.average_gain is not None) if steps.decisions else len(said)
        parts = [*self._notes(), *said[:of_growth]], said[of_growth:]
        return [sentences(*part) for part in parts if part]

    def _equation(self, symbol: str, figure: Figure) -> Text:
        text = _WHOLE_NUMBER.sub("", f"{symbol} = {cell_text(figure)}".removeprefix(" = "))
        return formula(self._log.spelled(text))

    def _example(self, working: Working) -> Iterator[Block]:
        rows: list[tuple[Cell, Cell]] = [
            (
                "" if place else subset.branch.words,
                self._equation(quantity.symbol.format(f"D{digit}"), subset[quantity]),
            )
            for digit, subset in zip(_RAISED_DIGITS, working.known, strict=False)
            for place, quantity in enumerate(
                each for each in self._per_value if each.symbol and subset.get(each)
            )
        ]
        for quantity in self._per_attribute:
            if isinstance(figure := working.get(quantity), Figure):
                label = "" if quantity.symbol else quantity.heading
                rows.append((label, self._equation(quantity.symbol, figure)))
        yield Paragraph(_("Take {name} as an example:", name=working.candidate.attribute.name))
        yield Table(rows, "<<")
        yield Paragraph(_("In the same way:"))

    def _in_one_line(self, working: Working) -> list[Text]:
        """The weighted sum, and the score that follows from it."""
        procedure = self._sheet.procedure
        texts = [Text(_("For {name}, ", name=working.candidate.attribute.name))]
        weighted_sum = [procedure.measure.after] if procedure.measure else []
        for quantity in dict.fromkeys((*weighted_sum, procedure.deciding)):
            texts += [self._equation(quantity.symbol or "Gain", working[quantity]), Text(_("; "))]
        return texts[:-1]

    def _tables(self) -> Iterator[Table]:
        """The attributes' scores stand beside their values if the page has room, and otherwise below."""
        of_values: list[Words] = [_("Attribute"), _("Value"), *map(_heading, self._per_value)]
        of_scores: list[Words] = [*map(_heading, self._per_attribute), ""]
        align_values, align_scores = "<<" + ">" * len(self._per_value), ">" * len(self._per_attribute) + "<"
        groups = [self._values(working) for working in self._worked]
        scores = [self._scores(working) for working in self._worked]
        if len(of_values) + len(of_scores) <= _MOST_COLUMNS:
            for group, own in zip(groups, scores, strict=True):
                group[0] += own
            yield Table([*chain(*groups)], align_values + align_scores, [*of_values, *of_scores])
        else:
            yield Table([*chain(*groups)], align_values, of_values)
            rows = [[group[0][0], *own] for group, own in zip(groups, scores, strict=True)]
            yield Table(rows, f"<{align_scores}", [_("Attribute"), *of_scores])

    def _values(self, working: Working) -> list[list[Cell]]:
        shown = working.largest(_MOST_VALUES)
        rows: list[list[Cell]] = [
            ["", subset.branch.words, *(_value(subset.get(each)) for each in self._per_value)]
            for subset in shown
        ]
        if more := len(working.subsets) - len(shown):
            rows.append(["", Text(_("… {n:,} more", n=more), DIM)])
        rows[0][0] = Text(working.candidate.attribute.name, GOOD if working.candidate.chosen else PLAIN)
        return rows

    def _scores(self, working: Working) -> list[Cell]:
        texts = [*(_value(working.get(each)) for each in self._per_attribute), standing(working.candidate)]
        return [Text(text or "", GOOD if working.candidate.chosen else PLAIN) for text in texts]

    def _partitions(self) -> Iterator[Block]:
        rows: list[list[Cell]] = []
        headings: Sequence[Words] = ()
        for working in self._worked:
            if not working.candidate.thresholds and (tried := self._sheet.tried(working.candidate)):
                headings, shown = tried.headings, _near_taken(tried, _MOST_PARTITIONS)
                own: list[list[Cell]] = [["", *_marked(tried, place)] for place in shown]
                if more := len(tried.rows) - len(shown):
                    own.append(["", Text(_("… {n:,} more", n=more), DIM)])
                own[0][0] = working.candidate.attribute.name
                rows += own
        if rows:
            yield Paragraph(_("The ways to part each attribute's values in two, with the best in bold:"))
            yield Table(rows, "<<<".ljust(len(headings) + 1, ">"), [_("Attribute"), *headings])

    def _notes(self) -> Iterator[Message]:
        if names := [each.candidate.attribute.name for each in self._best if each not in self._worked]:
            yield _("Left out, for having one value in all these rows: {names}.", names=listing(names))
        if len(self._best) < len(self._sheet.ranked):
            yield _(
                "These are the best {n} of {all:,} attributes.",
                n=len(self._best),
                all=len(self._sheet.ranked),
            )
        yield from self._sheet.caveats(self._worked)


def _value(cell: object) -> str:
    return value_text(cell) if isinstance(cell, Figure) else ""


def _heading(quantity: Quantity[Any]) -> Message:
    """A figure whose heading is its whole formula goes by its symbol."""
    if quantity.symbol and "=" in quantity.heading.say("en"):
        return verbatim(quantity.symbol.format("Dᵛ"))
    return quantity.heading


def _near_taken(tried: Tried, most: int) -> range:
    """At most so many of the rows, around the one that was taken."""
    start = max(min((tried.taken or 0) - most // 2, len(tried.rows) - most), 0)
    return range(start, min(start + most, len(tried.rows)))


def _marked(tried: Tried, place: int) -> list[Text]:
    return [Text(cell, BOLD if place == tried.taken else PLAIN) for cell in tried.rows[place]]


def _thresholds(tried: Tried) -> Iterator[Block]:
    """Across the page, as books print them: a row of thresholds, and their scores beneath."""
    shown = _near_taken(tried, _MOST_THRESHOLDS)
    rows: list[list[Cell]] = []
    longest = max(
        printed_width(str(cell)) for place in shown for cell in (tried.rows[place][0], tried.rows[place][-1])
    )
    across = min(_ROOM_FOR_THRESHOLDS // (longest + GAP), _THRESHOLDS_IN_A_ROW)
    for start in range(0, len(shown), across):
        columns = [_marked(tried, place) for place in shown[start : start + across]]
        rows += [[tried.headings[end], *(column[end] for column in columns)] for end in (0, -1)]
    title = tried.title
    if len(shown) < len(tried.rows):
        title = _(
            "{what} ({detail})", what=title, detail=_("{n} of {all:,}", n=len(shown), all=len(tried.rows))
        )
    yield Paragraph(_("{title}, with the best in bold:", title=title))
    yield Table(rows, "<" + ">" * (len(rows[0]) - 1))
    yield from map(note, tried.notes)
