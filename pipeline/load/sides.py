"""The two sides of a comparison: which rows lie on each, and the column of role `side` that says so."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlglot import exp

from ..base.errors import InputError
from ..base.messages import Message, _, at_most, plural, sentences
from ..base.names import find_name, fold, match_column
from ..base.sql_builder import fill, relation
from ..base.text import unused_name
from ..engines.base import Engine
from ..model.attribute import Attribute
from ..model.predicates import Cell
from ..options import Options
from .cells.categories import coding
from .cells.interpret import ColumnParser
from .cells.matching import TRUTH
from .cells.spellings import as_number, in_natural_order, same_value_key
from .fields import Field, OpenSource, count_if, is_known
from .periods import Period, is_within, period_named
from .roles.column_options import named_by
from .roles.notices import spelling_notices
from .roles.profile import Profile, Profiler
from .roles.restating import check_shared_classes, is_on_side, without_restating
from .table import DATE_COLUMN, FILE_COLUMN, OTHER_ROWS, Column, Table

# The first or last few days of a period may well have no rows, as over a weekend.
_UNCOVERED_SHARE = 0.1
_DATE_FORMS = _("Name a year, a quarter, a month or a day, such as 2024, 2024-Q3, 2024-07 or 2024-07-15.")


@dataclass(frozen=True)
class Sides:
    """What is known of the sides before the other columns have their roles."""

    column: Column
    # The source's columns that can't be attributes, since they give the side, each with its reason.
    givers: Mapping[str, Message] = field(default_factory=dict)
    # The date that the side is taken from. It stays an attribute until its weekday and hour are derived.
    date: str | None = None

    def among(self, options: Options) -> Options:
        """The options under which the other columns get their roles."""
        ignored = (name for name in self.givers if name != self.date)
        return replace(options, ignore=(*options.ignore, *ignored))

    def added_to(self, table: Table, options: Options) -> Table:
        side = self.column
        if table.target.name in self.givers:
            raise _taken(table.target.name, _option(options), "--target")
        columns = {
            each.name: replace(each, role="ignored", reason=reason).read_with(repeating_key=False)
            if (reason := self.givers.get(each.name))
            else each
            for each in table.columns
        }
        table = replace(table, columns=tuple((columns | {side.name: side}).values()))
        _check_both_sides(table)
        if options.question == "change":
            check_shared_classes(table)
            table = without_restating(table, options)
        return table


def _check_both_sides(table: Table) -> None:
    """A side may lose all its rows after it was found, if none of them has an outcome."""
    side = table.with_role("side")
    assert side is not None
    for code, value in enumerate(side.values, 1):
        query = exp.select("1 as found").from_(relation(table.rows)).where(is_on_side(side, code))
        if not table.engine.rows("profile", query.limit(1)):
            raise InputError(
                _(
                    "No row of {side!q} has a value of {target!q}, so there is nothing to compare.",
                    side=value,
                    target=table.target.name,
                )
            )


def take_sides(engine: Engine, opened: OpenSource, options: Options, parser: ColumnParser) -> Sides | None:
    """Narrow the source to the two sides' rows. An ordinary run has no sides."""
    if options.question is None:
        return None
    if name := opened.facts.get(FILE_COLUMN):
        stacked = opened.named(name)
        assert stacked.code is not None
        reason = _("which of the two files the row is from")
        return Sides(_numbered(name, stacked.code, stacked.dictionary, reason), {name: reason})
    option = _option(options)
    source = opened.named(match_column(str(options.period or options.treatment), opened.names))
    _check_free(source, option, options)
    inputs = [name for name in source.made_from if not find_name(name, [*options.use, str(options.target)])]
    givers = dict.fromkeys(inputs, _("{name!q} is computed from it", name=source.name))
    givers[source.name] = named_by(option)
    may_be_dates = options.period is not None and not find_name(source.name, options.categorical)
    names_dates = may_be_dates and all(period_named(str(each)) for each in (options.from_, options.to))
    if names_dates:
        dated = parser.as_feature(source)
        if _is_date(dated):
            return Sides(_by_dates(engine, opened, dated, options), givers, source.name)
    [profile] = Profiler(engine, opened.rows, options.keep_case).categories([source])
    try:
        values = _two_values(source, profile, options)
    except InputError as error:
        if may_be_dates and _is_date(parser.as_feature(source, or_fail=True)):
            fault = _("{name!q} holds dates, so --from and --to are periods.", name=source.name)
            raise InputError(sentences(fault, _DATE_FORMS)) from error
        if names_dates and not source.written and _are_days(profile.values.values()):
            raise InputError(
                _(
                    "{name!q} holds dates as text. Give it a date type first, as pandas.to_datetime or "
                    "SQL's CAST does.",
                    name=source.name,
                )
            ) from error
        raise
    return Sides(_by_values(engine, opened, source, profile, values, named_by(option)), givers)


def _option(options: Options) -> str:
    return "--treatment" if options.question == "effect" else "--period"


def _is_date(column: Field) -> bool:
    return column.storage in ("date", "timestamp")


def _are_days(texts: Collection[str]) -> bool:
    """Whether each text starts with a day, as 2024-07-15 09:30 does."""
    days = (period_named(text[:10]) for text in texts)
    return bool(texts) and all(day and (day.end - day.start).days == 1 for day in days)


def _taken(name: str, first: str, second: str) -> InputError:
    return InputError(
        _("{name!q} can't be both {first} and {second}.", name=name, first=first, second=second)
    )


def _check_free(source: Field, option: str, options: Options) -> None:
    """The column has to be usable, and to have no other part in the run."""
    source.check()
    if source.storage is None:
        raise InputError(
            _("The type of {name!q}, such as a list or a blob, can't be split.", name=source.name)
        )
    for other in ("target", "count", "weight", "entity", "use", "first", "prefer", "ordinal", "bands"):
        given = getattr(options, other)
        names = [*given] if isinstance(given, tuple | dict) else [] if given is None else [given]
        if any(find_name(str(name), [source.name]) for name in names):
            raise _taken(source.name, option, f"--{other}")


def _two_values(source: Field, profile: Profile, options: Options) -> tuple[str, str]:
    """The column's values that the options name, as it spells them."""
    name, values = source.name, in_natural_order(set(profile.values.values()))
    if not profile.rows:
        raise InputError(_("The table has a header but no rows."))
    if len(values) < 2:
        raise InputError(
            _(
                "{name!q} has {values!q} and no other value, so there are no two sides.",
                name=name,
                values=values,
            )
            if values
            else _("{name!q} is empty in every row, so there are no two sides.", name=name)
        )
    asked = {"--from": options.from_, "--to": options.to}
    if options.question == "effect":
        asked = {"--control": options.control, "--treated": options.treated}
    found: list[str] = []
    for option, wanted in asked.items():
        about = {"option": option, "name": name, "values": at_most(values, 20)}
        if wanted is None and option == "--treated" and len(values) == 2:
            wanted = next(value for value in values if value not in found)
        if wanted is None:
            raise InputError(_("Add {option} with a value of {name!q}, which has {values!q}.", **about))
        if (value := _value_named(str(wanted), values)) is None:
            unknown = _(
                "{option} {wanted!q} is not a value of {name!q}, which has {values!q}.",
                wanted=str(wanted),
                **about,
            )
            raise InputError(unknown)
        found.append(value)
    if found[0] == found[1]:
        first, second = asked
        raise InputError(
            _("{first} and {second} both name {value!q}.", first=first, second=second, value=found[0])
        )
    return found[0], found[1]


def _value_named(wanted: str, values: Sequence[str]) -> str | None:
    """The value in any letter case. A number may be written in any way, and 0 or no stands for false."""
    are_truths = all(fold(value) in TRUTH for value in values)

    def meaning(text: str) -> object:
        return TRUTH.get(same_value_key(text)) if are_truths else as_number(text)

    alike = [value for value in values if meaning(wanted) is not None and meaning(value) == meaning(wanted)]
    return find_name(wanted, values) or (alike[0] if len(alike) == 1 else None)


def _by_values(
    engine: Engine, opened: OpenSource, source: Field, whole: Profile, values: Sequence[str], reason: Message
) -> Column:
    """The source's own column as the side."""
    value_of = {cell: value for cell, value in whole.values.items() if value in values}
    own = replace(whole, values=value_of, cells={cell: whole.cells[cell] for cell in value_of})
    cell, codes = coding(source, value_of, values, own.cells)
    storage, value = source.storage or "text", source.value
    is_either = Cell(value).is_among(Attribute(source.name, "categorical", storage), values)
    if source.written:
        is_either = cell.isin(*map(exp.convert, codes))
        value = _named(engine.translate(cell, codes, 0), values) if own.respellings else value
    opened.notices += [*source.notices, *spelling_notices(source, own)]
    reading = replace(
        source.reading, written=source.written, spellings=own.respellings if source.written else {}
    )
    side = _side(source.name, values, reason, value, cell, codes)
    _keep(opened, is_either, whole.rows - sum(own.cells.values()), source.name, side)
    return replace(side, storage=storage, reading=reading)


def _by_dates(engine: Engine, opened: OpenSource, dated: Field, options: Options) -> Column:
    """A new column that holds each row's period."""
    periods = [period for each in (options.from_, options.to) if (period := period_named(str(each)))]
    a, b = periods
    if a.overlaps(b):
        raise InputError(_("--from {a} and --to {b} overlap, so a row could be in both.", a=a.name, b=b.name))
    storage = dated.storage or "date"
    tests = [is_within(dated.value, storage, [period]) for period in periods]
    code: exp.Expr = exp.case().when(tests[0], "1").when(tests[1], "2")
    is_either = is_within(dated.value, storage, periods)
    if dated.is_parsed:
        # Every later statement filters by the side, and parsing the dates again would take most of its time.
        held = exp.column(unused_name("side_code", opened.names), quoted=True)
        rows = exp.select("*", exp.cast(code, "tinyint").as_(held.name)).from_(relation(opened.rows))
        opened.rows, code, is_either = engine.keep("read", rows), held, is_known(held)
    counts = [count_if(code.eq(number)).as_(f"n{number}") for number in (1, 2)]
    [(total, *sizes)] = engine.rows(
        "profile", exp.select("count(*) as n", *counts).from_(relation(opened.rows))
    )
    name = unused_name(f"period({dated.name})", opened.names)
    if options.total or not all(sizes):
        _check_covered(engine, opened, dated, dict(zip(periods, sizes, strict=True)), name)
    opened.facts[DATE_COLUMN] = dated.name
    side = _numbered(name, code, (a.name, b.name), _("the period of {name!q}", name=dated.name))
    _keep(opened, is_either, total - sum(sizes), dated.name, side)
    return side


def _check_covered(
    engine: Engine, opened: OpenSource, dated: Field, sizes: Mapping[Period, int], side_name: str
) -> None:
    """A period without rows is an error. One that the dates cover only in part has a smaller total."""
    query = fill("load/days", rows=opened.rows, moment=dated.value)
    days = [day for (day,) in engine.rows("profile", query)]
    first, last = min(days, default=""), max(days, default="")
    for period, size in sizes.items():
        if not size:
            raise InputError(
                sentences(
                    _("No date in {name!q} lies in {period}.", name=dated.name, period=period.name),
                    _("Its dates run from {first} to {last}.", first=first, last=last) if first else None,
                )
            )
    # A date may stand for a whole week or month, so the usual gap between dates counts as covered.
    gap = min(
        (period.end - period.start) / max(sum(str(period.start) <= day < str(period.end) for day in days), 1)
        for period in sizes
    )
    for period in sizes:
        margin = (period.end - period.start) * _UNCOVERED_SHARE + gap
        if first > str(period.start + margin) or last < str(period.end - margin):
            opened.notices.append(
                _(
                    "The dates in {name!q} cover only part of {period}, so its total may be incomplete.",
                    name=dated.name,
                    period=period.name,
                    cells_of=[side_name],
                )
            )


def _keep(opened: OpenSource, is_either: exp.Expr, others: int, name: str, side: Column) -> None:
    if not others:
        return
    opened.keep(is_either)
    opened.facts[OTHER_ROWS] = str(others)
    opened.notices.append(
        plural(
            "Left out {n:,} row whose {name!q} is neither {a!q} nor {b!q}.",
            "Left out {n:,} rows whose {name!q} is neither {a!q} nor {b!q}.",
            n=others,
            name=name,
            a=side.values[0],
            b=side.values[1],
            cells_of=[side.name],
        )
    )


def _numbered(name: str, code: exp.Expr, values: Sequence[str], reason: Message) -> Column:
    """A side that the source lacks. `code` is 1 or 2."""
    return _side(name, values, reason, _named(code, values), code, {1: 1, 2: 2})


def _named(code: exp.Expr, values: Sequence[str]) -> exp.Expr:
    return exp.case().when(code.eq(1), exp.convert(values[0])).else_(exp.convert(values[1]))


def _side(
    name: str,
    values: Sequence[str],
    reason: Message,
    value: exp.Expr,
    cell: exp.Expr,
    codes: Mapping[Any, int],
) -> Column:
    return Column(
        name=name,
        role="side",
        kind="categorical",
        storage="text",
        distinct_values=2,
        missing=0,
        reason=reason,
        value=value,
        values=tuple(values),
        cell=cell,
        codes=codes,
    )
