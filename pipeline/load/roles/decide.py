"""Each column's kind and role. For typed columns, the SQL sent from here runs on any engine."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlglot import exp

from ...base.errors import InputError, speaking
from ...base.limits import MAX_CELL_BYTES, MAX_COLUMNS, MAX_VALUES_PER_ATTRIBUTE
from ...base.messages import Message, _, at_most
from ...base.names import find_name, fold, unique_names
from ...base.sql_builder import relation
from ...engines.base import Engine
from ...model.attribute import Attribute, Kind, Storage
from ...model.predicates import column_sql
from ...options import Options
from ..cells.categories import coding, decoded, trimmed
from ..cells.dates import years_around
from ..cells.interpret import ColumnParser
from ..cells.missing_codes import apply_missing_codes, dashes_for_missing, with_missing_codes
from ..cells.spellings import in_natural_order
from ..derive.asked import add_derived
from ..derive.times import as_time_of_day, date_parts
from ..fields import Field, OpenSource
from ..language import table_language
from ..sides import take_sides
from ..table import Column, Table
from . import identifiers, key_names
from .amounts import AMOUNTS, COUNTS_BY_NAME, keep_amounts, recognised_count, sizes
from .column_options import MADE_BY_CLASS_COUNTS, ColumnOptions, as_asked, named_by, offers_date_parts
from .labels import check_target, find_labels
from .notices import (
    code_notices,
    encoding_notices,
    number_notices,
    spelling_notices,
)
from .number_checks import check_kept_apart, outlier_notices
from .profile import Profile, Profiler
from .set_aside import reasons_to_set_aside, ruled_out
from .withheld import profile_withheld

_MOST_ROWS_TO_COUNT_DISTINCT = 100_000
_SECONDS_IN_A_DAY = 86_400
_KIND_REASONS = {
    "categorical": _("its values are categories"),
    "numeric": _("its values are numbers"),
    "date": _("its values are dates"),
}
_NUMBERED_KEY = _("a key: its numbers are only names; --numeric splits them at thresholds")


def describe(
    engine: Engine,
    rows: exp.Expr,
    types: Sequence[tuple[str, Storage | None]],
    options: Options,
    *,
    is_source: bool = False,
) -> Table:
    """Profile a typed table or query where it is. None stands for a type that a tree can't use.

    Only a source gains derived columns. Other rows come from a table that has them already.
    """
    if len(types) > MAX_COLUMNS:
        raise InputError(
            _("The table has {n:,} columns; the limit is {limit:,}.", n=len(types), limit=MAX_COLUMNS)
        )
    fields = []
    for name, (written, storage) in zip(unique_names([name for name, _storage in types]), types, strict=True):
        value = column_sql(Attribute(written, "categorical", storage or "text"))
        fields.append(Field(name, storage, value, exp.column(written, quoted=True)))
    opened = OpenSource(rows, fields)
    with speaking(opened.language(options)):
        parser = ColumnParser(opened)
        if is_source:
            apply_missing_codes(opened, options.na)
            add_derived(engine, opened, options, parser)
        if sides := take_sides(engine, opened, options, parser):
            options = sides.among(options)
        asked, labels = find_labels(
            engine, opened, find_amounts(engine, opened, options, parser), options, parser
        )
        table = decide(engine, opened, asked, labels, options, is_source=is_source)
        return sides.added_to(table, options) if sides else table


def find_amounts(engine: Engine, opened: OpenSource, options: Options, parser: ColumnParser) -> ColumnOptions:
    """Match the options to the columns, and keep the rows whose count and weight are above 0."""
    asked = ColumnOptions.match(options, opened)
    if count := recognised_count(engine, opened, asked, parser):
        asked = ColumnOptions.match(replace(options, count=count.name), opened)
    for amount in AMOUNTS:
        if name := getattr(asked, amount):
            typed = parser.as_numbers(opened.named(name))
            opened.put(keep_amounts(engine, opened, opened.named(asked.target), amount, typed))
    if count:
        opened.notices.append(
            _(
                "{name!q} is read as the number of cases that each row stands for. To split on it "
                "instead, add --use {name!q}.",
                name=count.name,
            )
        )
    return asked


def decide(
    engine: Engine,
    opened: OpenSource,
    asked: ColumnOptions,
    labels: Profile,
    options: Options,
    by: str | None = None,
    *,
    is_source: bool = True,
) -> Table:
    """Give each column its kind and role. `labels` is the target's profile, and `by` the column of --by."""
    decision = _Decision(engine, opened, asked, labels, options)
    decision.profile(opened.fields)
    check_target(opened, decision.profiles, asked)
    if is_source:
        decision.read_times_of_day()
        decision.mark_keys_that_fix_others()
    decision.set_columns_aside()
    if is_source:
        decision.read_dashes_as_missing()
        decision.read_keys_as_categories()
    if is_source and offers_date_parts(options, labels.known):
        decision.add_date_parts()
    asked.check_against(opened)
    opened.tell_about({*opened.names} - {*decision.set_aside})
    columns = [decision.column(field) for field in opened.fields]
    opened.notices += decision.column_notices(columns, by)
    if is_source:
        opened.notices += decision.check_numbers(columns)
    if options.encoding is None:
        opened.notices += encoding_notices(opened.facts, columns)
    return Table(
        engine=engine,
        rows=opened.rows,
        row_count=decision.row_count,
        counted_cases=decision.cases,
        filters=tuple(opened.filters),
        columns=tuple(columns),
        notices=tuple(dict.fromkeys(opened.notices)),
        facts=opened.facts,
    )


class _Decision:
    """The steps of `decide`, in order, and what they have found so far."""

    def __init__(
        self, engine: Engine, opened: OpenSource, asked: ColumnOptions, labels: Profile, options: Options
    ) -> None:
        self.engine, self.opened, self.asked = engine, opened, asked
        self.labels, self.options = labels, options
        count = opened.named(asked.count).value if asked.count else None
        self.row_count = labels.known
        self.cases: int | None = None
        if count is not None:
            self.row_count, self.cases = sizes(engine, opened.rows, count)
        # --class-counts repeats each row for each class that it has, which must not make its key repeat.
        self.rows_as_written = math.ceil(self.row_count / (len(options.class_counts) or 1))
        opened.fields = [as_asked(column, asked) for column in opened.fields]
        self.profiler = Profiler(engine, opened.rows, options.keep_case, count, self.row_count)
        self.profiles: dict[str, Profile] = {}
        # The reason for each column that is not to be a feature.
        self.set_aside: dict[str, Message] = {}

    def profile(self, fields: Sequence[Field]) -> None:
        self.profiles |= _profile(self.profiler, fields, self.asked, self.labels, self.row_count)

    def _replace(self, fields: Sequence[Field]) -> None:
        for column in fields:
            self.opened.put(column)
        self.profile(fields)

    def read_times_of_day(self) -> None:
        asked = self.asked
        found = (
            as_time_of_day(self.engine, self.opened.rows, column, self.profiles[column.name])
            for column in self.opened.fields
            if column.storage in ("text", "other") and column.declared != "categorical"
            if column.name not in {asked.target, *asked.categorical} and not ruled_out(column, asked)
        )
        self._replace([column for column in found if column])

    def mark_keys_that_fix_others(self) -> None:
        fields, profiles = self.opened.fields, self.profiles
        for name in identifiers.keys_that_fix_others(self.profiler, fields, profiles, self.asked.target):
            profiles[name] = replace(profiles[name], fixes_others=True)

    def set_columns_aside(self) -> None:
        self.set_aside = reasons_to_set_aside(
            self.engine, self.opened, self.profiles, self.asked, self.rows_as_written
        )

    def read_dashes_as_missing(self) -> None:
        """A column that another is derived from is left alone, since that one has seen its dashes already."""
        fields, asked = self.opened.fields, self.asked
        passed_over = {*self.set_aside, *asked.categorical}.union(*(each.made_from for each in fields))
        dashed = [
            with_missing_codes(each, (*each.reading.na, *dashes))
            for each in fields
            if each.written and each.name not in passed_over and not asked.role_of(each.name)
            if (dashes := dashes_for_missing({*self.profiles[each.name].values.values()}))
        ]
        if dashed:
            self._replace(dashed)
            self.opened.notices.append(
                _(
                    "A lone dash is read as missing in {names!q}. "
                    "If it is a value, add --categorical {name!q}.",
                    names=at_most([each.name for each in dashed]),
                    name=dashed[0].name,
                )
            )

    def read_keys_as_categories(self) -> None:
        """Features that are keys and hold numbers, such as `store_id`, become categories of whole numbers."""
        asked, profiles = self.asked, self.profiles
        keys = [
            replace(each, value=exp.cast(each.value, "bigint"), storage="number", written=False, code=None)
            for each in self.opened.fields
            if each.name not in {*self.set_aside, *asked.numeric, *asked.banded} and not each.origin
            if not asked.role_of(each.name) and identifiers.is_numbered_key(each, profiles[each.name])
            if (profiles[each.name].distinct or 0) <= MAX_VALUES_PER_ATTRIBUTE
        ]
        self.asked = replace(asked, numbered_keys=frozenset(each.name for each in keys))
        self._replace(keys)

    def add_date_parts(self) -> None:
        """Add the month, weekday and hour of each date, where they vary or an option names them."""
        opened, asked = self.opened, self.asked
        lang, taken = table_language(opened.names, asked.target), set(map(fold, opened.names))
        parts = [
            part
            for column in opened.fields
            if _kind(column, asked) == "date" and column.name not in self.set_aside
            for part in date_parts(column, lang, self.engine.dialect)
            if fold(part.name) not in taken
        ]
        self.profile(parts)
        opened.fields += [
            part for part in parts if _varies(self.profiles[part.name]) or asked.speaks_of(part)
        ]
        self.set_aside |= {part.name: named_by("--ignore") for part in parts if part.name in asked.ignore}

    def column(self, field: Field) -> Column:
        name, kind, profile = field.name, _kind(field, self.asked), self.profiles[field.name]
        role = self.asked.role_of(name) or ("ignored" if name in self.set_aside else "feature")
        # Several rows must share a value, however many cases a row stands for.
        repeats = (profile.distinct or 0) < min(profile.known, self.rows_as_written)
        column = Column(
            name=name,
            role=role,
            kind=kind,
            storage=field.storage or "text",
            distinct_values=profile.distinct,
            missing=self.labels.known - profile.known,
            reason=self.set_aside.get(name) or _reason(field, kind, self.asked, self.options),
            value=trimmed(field) if field.storage == "text" else field.value,
            finite_range=profile.finite_range,
            reading=replace(
                field.reading,
                written=field.written,
                keep_case=self.options.keep_case,
                repeating_key=role == "ignored" and repeats and identifiers.names_entities(field, profile),
            ),
        )
        if kind != "categorical":
            return _with_range(column, field, profile)
        return (
            column
            if role == "ignored"
            else _with_values(self.engine, self.opened.rows, column, field, profile)
        )

    def column_notices(self, columns: Sequence[Column], by: str | None) -> Iterator[Message]:
        """Notices of merged spellings, and of columns whose kind was guessed and may be wrong."""
        asked, guessed_numbers = self.asked, {}
        named = {*asked.ignore, *asked.categorical, *asked.numeric}
        for field, column in zip(self.opened.fields, columns, strict=True):
            name, profile = field.name, self.profiles[field.name]
            if column.kind == "categorical" and column.role != "ignored":
                yield from spelling_notices(field, profile)
            if name == by:
                yield from (*field.notices, *spelling_notices(field, profile))
            if asked.role_of(name) or name in named or field.declared or field.origin:
                continue
            if column.kind == "numeric" and column.role == "feature":
                guessed_numbers[name] = profile
            elif not self.engine.is_remote and not key_names.is_key_name(name):
                yield from number_notices(field, profile)
        yield from code_notices(guessed_numbers, self.labels.known)

    def check_numbers(self, columns: Sequence[Column]) -> Iterator[Message]:
        """Check the numbers that the tree uses, for values that would merge and for outliers."""
        engine, rows, profiles = self.engine, self.opened.rows, self.profiles
        kinds = {each.name: each.kind for each in columns if each.role in ("feature", "target")}
        numbers = [each for each in self.opened.fields if each.name in kinds and each.is_number]
        for each in numbers:
            may_round = find_name(each.name, self.options.numeric) is not None
            yield from check_kept_apart(engine, rows, each, profiles[each.name], may_round=may_round)
        measured = [each for each in numbers if kinds[each.name] == "numeric" and not each.origin]
        yield from outlier_notices(engine, rows, measured, profiles)


def _varies(profile: Profile) -> bool:
    return profile.finite_range[0] < profile.finite_range[1] or len(profile.values) > 1


def _with_range(decided: Column, column: Field, profile: Profile) -> Column:
    """What the range of a column's numbers or dates settles about its type, and about later files."""
    low, high = profile.finite_range
    if decided.kind == "date":
        days = round((high - low) / _SECONDS_IN_A_DAY) + 1 if decided.storage == "date" else None
        return decided.read_with(first_year=years_around(low, high), whole_values=days)
    if profile.is_whole:
        decided = decided.read_with(whole_values=int(high - low) + 1)
        if column.is_parsed or column.reading.derived:
            return replace(decided, value=exp.cast(decided.value, "bigint"))
    # Parsing has settled the scale of text. Typed numbers up to 1 are fractions, so 50% may stand for 0.5.
    is_fraction = not column.is_parsed and max(-low, high) <= 1
    return decided.read_with(scale="fraction") if is_fraction else decided


def _kind(column: Field, asked: ColumnOptions) -> Kind:
    if column.name in {asked.target, *asked.categorical, *asked.numbered_keys} - asked.numeric:
        return "categorical"
    if column.storage in ("number", "float"):
        return "numeric"
    return "date" if column.storage in ("date", "timestamp") else "categorical"


def _profile(
    profiler: Profiler,
    fields: Sequence[Field],
    asked: ColumnOptions,
    labels: Profile,
    row_count: int,
) -> dict[str, Profile]:
    engine, target = profiler.engine, asked.target
    profiles = {
        column.name: labels if column.name == target else Profile(labels.known, None) for column in fields
    }
    usable = [column for column in fields if column.storage and column.name != target]
    categories = [column for column in usable if _kind(column, asked) == "categorical"]
    numbers = [column for column in usable if _kind(column, asked) != "categorical"]
    if engine.is_remote:
        ignored = [column for column in categories if column.name in asked.ignore]
        undecided = [each for each in categories if each not in ignored and not asked.option_for(each.name)]
        profiles |= (withheld := profile_withheld(profiler, ignored, undecided, is_total=asked.is_total))
        categories = [column for column in categories if column.name not in withheld]
    found = profiler.categories(categories)
    found += profiler.numbers(numbers)
    profiles.update(zip((column.name for column in categories + numbers), found, strict=True))
    if row_count <= _MOST_ROWS_TO_COUNT_DISTINCT:
        numbers += [column for column in fields if column.name == target and target in asked.numeric]
    else:
        numbers = [
            column for column in numbers if identifiers.may_be_numbering(column, profiles[column.name])
        ]
    for column, distinct in zip(numbers, profiler.distinct(numbers), strict=True):
        profiles[column.name] = replace(profiles[column.name], distinct=distinct)
    return profiles


def _cells_made_missing(engine: Engine, rows: exp.Expr, column: Field) -> list[str]:
    """How the source spells the codes of --na."""
    cells = exp.select(exp.cast(column.original, "text")).distinct().from_(relation(rows))
    found = engine.rows("profile", cells.where(column.value.is_(exp.Null())))
    return sorted(cell for (cell,) in found if cell is not None)


def _reason(column: Field, kind: Kind, asked: ColumnOptions, options: Options) -> Message:
    if column.name == asked.target:
        return asked.target_reason
    if column.name == asked.count and options.class_counts:
        return MADE_BY_CLASS_COUNTS
    if column.name == asked.count:
        return COUNTS_BY_NAME if options.count is None else named_by("--count")
    if column.name == asked.weight:
        return _("the file declares it the weight") if options.weight is None else named_by("--weight")
    if column.origin:
        return column.origin
    if column.name in asked.numbered_keys:
        return _NUMBERED_KEY
    if option := asked.option_for(column.name):
        return named_by(option)
    if column.declared:
        return _("the file declares its kind")
    return _KIND_REASONS[kind]


def _with_values(engine: Engine, rows: exp.Expr, decided: Column, column: Field, profile: Profile) -> Column:
    if not profile.is_complete or (profile.distinct or 0) > MAX_VALUES_PER_ATTRIBUTE:
        raise InputError(
            _(
                "{name!q} has {distinct:,} different values; the limit for a categorical attribute is "
                "{limit:,}. Add --ignore {name!q}, or --numeric {name!q} if they are numbers.",
                name=column.name,
                distinct=profile.distinct,
                limit=MAX_VALUES_PER_ATTRIBUTE,
            )
        )
    if any(len(cell) * 4 > MAX_CELL_BYTES < len(cell.encode()) for cell in profile.cells):
        raise InputError(
            _(
                "A cell of {name!q} is over the limit of {limit:,} bytes. Add --ignore {name!q}.",
                name=column.name,
                limit=MAX_CELL_BYTES,
            )
        )
    value_of = profile.values
    distinct = set(value_of.values())
    values = tuple(sorted(distinct)) if decided.role == "target" else in_natural_order(distinct)
    cell, codes = coding(column, value_of, values, profile.cells)
    value = column.value
    if column.storage == "text" and any(value_of.get(text) != text for text in profile.cells):
        value = decoded(engine, cell, codes, values)
    variants = profile.respellings if column.written else {}
    if column.reading.na and decided.missing and not engine.is_remote:
        variants |= dict.fromkeys(_cells_made_missing(engine, rows, column))
    if (null := column.reading.null) and null not in values:
        variants[null] = None
    return replace(decided, values=values, cell=cell, codes=codes, value=value).read_with(spellings=variants)
