"""The run as a whole, in sentences: what was read, what is in force, and what it was judged on."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from ..base.messages import Message, _, plural, verbatim
from ..base.text import measured
from ..learn.methods import METHODS, method_for
from ..learn.prune import RULES
from ..model.comparison import Comparison
from ..model.settings import TEXTBOOK_ROWS
from ..model.split import NO_SPLIT
from ..model.tree import Tree
from ..model.words import threshold_text
from ..option_values import as_typed
from ..store.run_file import RunFile
from .wording import CRITERION_NAMES, joined, leaf_count, listing, row_count

_MOST_REASONS = 6
_MISSING_RULES = {
    "join": _("missing values join the side where they gain most"),
    "branch": _("missing values take their own branch"),
    "spread": _("missing values are spread by weight"),
}


class SetAside(NamedTuple):
    column: str
    reason: Message


@dataclass(frozen=True)
class Unit:
    """What a run's sizes count: rows, or under --count the cases that the rows stand for."""

    plural: Message  # a column's heading
    count: Callable[[float], Message]
    cost: Message
    edge_width: Message


_ROWS = Unit(_("rows"), row_count, _("cost per row"), _("Edge width shows rows."))
_CASES = Unit(
    _("cases"),
    lambda n: plural("{n:count} case", "{n:count} cases", n=n),
    _("cost per case"),
    _("Edge width shows cases."),
)


def unit(run: RunFile) -> Unit:
    return _CASES if run.settings.get("count") else _ROWS


def is_small(run: RunFile) -> bool:
    """Whether the table is small enough that its reader is probably checking the run by hand."""
    return run.record.outcome.rows <= TEXTBOOK_ROWS and not is_comparison(run)


def is_comparison(run: RunFile) -> bool:
    return isinstance(run.tree.target, Comparison)


def has_few_rows(run: RunFile) -> bool:
    """Whether the source is short enough to work through, even if its rows count many cases."""
    return run.source_rows <= TEXTBOOK_ROWS


def source_name(run: RunFile) -> str:
    """A comparison of two files is named after both."""
    if run.settings.get("file_column"):
        return f"{run.settings['side_a']} → {run.settings['side_b']}"
    return run.record.origin.name


def _detailed(what: object, detail: object) -> Message:
    return _("{what} ({detail})", what=what, detail=detail)


def table_size(run: RunFile) -> Message:
    """`17 rows, 6 attributes (4 categorical, 2 numeric)`"""
    rows = row_count(run.source_rows)
    if counted_by := run.settings.get("count"):
        cases = run.record.outcome.rows
        rows = plural(
            "{rows:,} rows that stand for {n:,} case ({name})",
            "{rows:,} rows that stand for {n:,} cases ({name})",
            rows=run.source_rows,
            n=cases,
            name=counted_by,
        )
    if weighted_by := run.settings.get("weight"):
        rows = _("{rows} weighted by {name}", rows=rows, name=weighted_by)
    size = _(
        "{rows}, {attributes}",
        rows=rows,
        attributes=plural("{n:,} attribute", "{n:,} attributes", n=len(run.tree.attributes)),
    )
    kinds = Counter[str](attribute.kind for attribute in run.tree.attributes)
    parts = {
        "categorical": _("{n} categorical", n=kinds["categorical"]),
        "numeric": _("{n} numeric", n=kinds["numeric"]),
        "date": _("{n} date", n=kinds["date"]),
    }
    return _detailed(size, [part for kind, part in parts.items() if kinds[kind]]) if len(kinds) > 1 else size


def reading(run: RunFile) -> list[Message]:
    """The decisions about reading the source that are worth a mention."""
    setting = run.settings.get
    # By key of the `run` table, with the values too usual to mention.
    decisions = {
        "table": (_("table {name}", name=setting("table")), ()),
        "sheet": (_("sheet {name}", name=setting("sheet")), ()),
        "encoding": (_("encoding {name}", name=setting("encoding")), ("utf-8", "utf-8-sig", "ascii")),
        "delimiter": (_("delimiter {mark!q}", mark=setting("delimiter")), (",",)),
        "header": (_("no header row"), ("yes",)),
        "title_rows": (_("rows skipped above the table: {n}", n=setting("title_rows")), ("0",)),
        "unlabelled_rows": (
            _("rows left out for having no label: {n}", n=setting("unlabelled_rows")),
            ("0",),
        ),
    }
    return [
        words for key, (words, usual) in decisions.items() if (setting(key) or "").lower() not in ("", *usual)
    ]


def set_aside(run: RunFile) -> list[SetAside]:
    names = [column.attribute.name for column in run.columns if column.role == "ignored"]
    # The date that gives a comparison its two periods is in use, though no split asks about it.
    dated_by = run.settings.get("date_column")
    return [SetAside(name, run.column_reasons[name]) for name in names if name != dated_by]


def set_aside_by_reason(run: RunFile) -> list[Message]:
    """A line for each reason, with the columns that share it."""
    alike = defaultdict(list)
    for each in set_aside(run):
        alike[each.reason.say("en")].append(each)
    lines = [_detailed(listing([each.column for each in own]), own[0].reason) for own in alike.values()]
    if more := sum(map(len, list(alike.values())[_MOST_REASONS:])):
        return [*lines[:_MOST_REASONS], _("… and {n:,} more, in the attributes table", n=more)]
    return lines


def tree_size(tree: Tree) -> Message:
    """`9 leaves (1 with no rows), depth 4; 13 leaves before pruning`"""
    leaves = leaf_count(int(tree.is_leaf.sum()))
    if empty := int((tree.n[tree.is_leaf] == 0).sum()):
        leaves = _detailed(leaves, _("{n:,} with no rows", n=empty))
    size = _("{leaves}, depth {depth:,}", leaves=leaves, depth=int(tree.depth[tree.is_leaf].max()))
    if not tree.cut.any():
        return size
    return _("{size}; {n:,} leaves before pruning", size=size, n=int((tree.attribute == NO_SPLIT).sum()))


def method_title(run: RunFile) -> Message:
    """The method that was used. ID3 with the gain ratio is what the textbooks call C4.5."""
    settings, target = run.record.settings, run.tree.target
    if isinstance(target, Comparison):
        return _("comparison of two arms") if target.question == "effect" else _("comparison of two periods")
    used = method_for(settings.method, run.record.outcome.rows)
    is_c45 = used is METHODS["id3"] and settings.criterion == "gain-ratio"
    return _("textbook C4.5") if is_c45 else verbatim(used.title)


def in_force(run: RunFile) -> list[Message]:
    """The method, and then each rule in force."""
    settings, title = run.record.settings, method_title(run)
    asked, used = METHODS[settings.method], method_for(settings.method, run.record.outcome.rows)
    # A comparison has one way to score a split, and always splits in two.
    rules = [] if is_comparison(run) else [CRITERION_NAMES[settings.criterion]]
    if settings.splits == "binary" and rules:
        rules.append(_("splits in two"))
    if settings.prune != "none":
        rules.append(RULES[settings.prune].in_force)
    elif settings.max_leaves is None:
        rules.append(_("no pruning"))
    if settings.prune == "ccp":
        rules.append(verbatim(f"α = {measured(settings.alpha or 0)}"))
    if any(attribute.has_missing for attribute in run.tree.attributes):
        rules.append(_MISSING_RULES[settings.missing])
    rules += map(verbatim, _options_in_force(run))
    if run.record.origin.regrown:
        rules.append(plural("{n:,} node set by hand", "{n:,} nodes set by hand", n=int(run.is_by_hand.sum())))
    return [title if asked is used else joined(asked.title, " (", title, ")"), *rules]


def _options_in_force(run: RunFile) -> Iterator[str]:
    settings = run.record.settings
    limits = {
        "max_depth": settings.max_depth,
        "max_leaves": settings.max_leaves,
        "min_split": (run.record.asked.min_split if is_comparison(run) else settings.min_split) or None,
        "min_leaf": settings.min_leaf or None,
        "min_gain": settings.min_gain,
    }
    for key, limit in limits.items():
        yield from as_typed(key, None if limit is None else str(limit))
    for attribute in run.tree.attributes:
        if attribute.bands:
            bands = [threshold_text(attribute, at) for at in attribute.bands]
            yield from as_typed("bands", {attribute.name: bands})
        elif attribute.is_ordered:
            yield from as_typed("ordinal", attribute.name)
    yield from as_typed("first", run.record.asked.first)
    yield from as_typed("prefer", [run.tree.attributes[each].name for each in settings.preferred])
    costs = json.loads(run.settings.get("cost") or "{}")
    yield from as_typed("cost", {label: f"{cost:g}" for label, cost in costs.items() if cost != 1})
    yield from as_typed("entity", run.settings.get("entity"))


def method(run: RunFile) -> Message:
    """`ID3, information gain, no pruning`"""
    return reduce(lambda first, second: _("{first}, {second}", first=first, second=second), in_force(run))


def account(run: RunFile) -> Message:
    return _(
        "{size}. Target: {target}. Method: {method}.",
        size=table_size(run),
        target=run.tree.target.name,
        method=method(run),
    )


def judged_on(run: RunFile) -> dict[str, Message]:
    """The most trustworthy first: test rows, cross-validation, validation rows, training rows."""
    cv = _("{folds}-fold cross-validation", folds=run.record.settings.folds)
    # `regrow` gives every fold the splits above an edit, which were learned from the fold's own rows too.
    keeps_splits = run.record.origin.regrown and run.is_planned[1:].any()
    guided_pruning = run.record.settings.is_guided_by_validation
    return {
        "test": _("test rows"),
        "cv": _("{cv}, flattered by the kept splits", cv=cv) if keeps_splits else cv,
        "validation": _("validation rows, which guided pruning") if guided_pruning else _("validation rows"),
        "training": _("training rows"),
    }


def by_trust(run: RunFile, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Records that have `evaluated_on`, in the order of `judged_on`. Each gains its name, as `words`."""
    found = {row["evaluated_on"]: row for row in rows}
    return [found[on] | {"words": words} for on, words in judged_on(run).items() if on in found]
