"""Which column is the target, and which rows have a label."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from ...base.errors import InputError
from ...base.limits import MAX_CLASSES
from ...base.messages import Message, _, at_most, plural, sentences
from ...base.sql_builder import relation
from ...engines.base import Engine
from ...options import Options
from ..cells.categories import trimmed
from ..cells.interpret import ColumnParser
from ..cells.spellings import as_number
from ..fields import Field, OpenSource, batches, count_if, is_known
from . import identifiers
from .column_options import LAST_COLUMN, ColumnOptions, as_asked
from .key_names import is_key_name
from .measurement import as_measurement, centre, check_not_numbering, is_finite, profile_finite
from .notices import holds_numbers
from .profile import Profile, Profiler

_MOST_CLASSES_TO_SUGGEST = 20
_MOST_CODES = 10
_LAST_BUT_IDENTIFIERS = _("the last column that is no identifier")
_LAST_THAT_VARIES = _("the last column that varies")


def find_labels(
    engine: Engine, opened: OpenSource, asked: ColumnOptions, options: Options, parser: ColumnParser
) -> tuple[ColumnOptions, Profile]:
    """Settle and profile the target, and narrow the source to the rows that have a label.

    A target that is a measurement is then among `ColumnOptions.numeric`.
    """
    place = opened.names.index(asked.target)
    target = opened.fields[place]
    if target.storage is None:
        raise InputError(
            _("The type of {name!q} can't be a class. Choose another with --target.", name=target.name)
        )
    target.check()
    count = opened.named(asked.count).value if asked.count else None
    profiler = Profiler(engine, opened.rows, options.keep_case, count)
    numbers, profile = _read_target(profiler, opened, target, asked, options, parser)
    if not profile.rows:
        raise InputError(_("The table has a header but no rows."))
    passed_over = {*asked.ignore, asked.count, asked.weight}
    earlier = [column for column in opened.fields[:place] if column.name not in passed_over]
    is_guessed = asked.target_reason in (LAST_COLUMN, _LAST_BUT_IDENTIFIERS, _LAST_THAT_VARIES)
    is_identifier = not numbers and _looks_like(target, profile, asked) == identifiers.IDENTIFIER
    if is_guessed and len(earlier) > 1 and is_identifier:
        asked = replace(asked, target=earlier[-1].name, target_reason=_LAST_BUT_IDENTIFIERS)
        return find_labels(engine, opened, asked, options, parser)
    if is_guessed and profile.known * 2 < profile.rows:
        likely = _last_filled_column(engine, opened, earlier)
        fault = _(
            "The last column, {name!q}, is empty in {empty:,} of {rows:,} rows, so it may not be the class.",
            name=target.name,
            empty=profile.rows - profile.known,
            rows=profile.rows,
        )
        raise InputError(sentences(fault, _ask_for_target([likely] if likely else [])))
    if not profile.known:
        raise InputError(
            _("The target, {name!q}, is empty in every row. Choose one with --target.", name=target.name)
        )
    is_constant = is_guessed and numbers is None and profile.distinct == 1
    # The first column is left to learn from. With no other that varies, the table simply has one class.
    unclaimed = [column for column in earlier[1:] if column.name not in asked.use]
    if is_constant and (other := _last_that_varies(profiler, unclaimed)):
        opened.notices.append(
            _(
                "{name!q} has the same value in every row, so it is not the target. --target names another.",
                name=target.name,
            )
        )
        asked = replace(asked, target=other, target_reason=_LAST_THAT_VARIES)
        return find_labels(engine, opened, asked, options, parser)
    if target.name not in {*asked.categorical, *asked.numeric} and not target.declared:
        notices = _mean_notices if options.question else _kind_notices
        opened.notices += [] if options.total else notices(target.name, profile, is_measured=bool(numbers))
    if numbers is None:
        return asked, keep_labelled(opened, target, profile, is_counted=count is not None)
    keep_measured(opened, numbers, profile, is_counted=count is not None)
    profiler = replace(profiler, rows=opened.rows)
    if target.name not in asked.numeric:
        check_not_numbering(profiler, numbers, profile)
    opened.put(numbers.read_with(centre=centre(profiler, numbers, profile.is_whole)))
    return replace(asked, numeric=asked.numeric | {target.name}), profile


def _as_amounts(
    target: Field, labels: Profile, asked: ColumnOptions, options: Options, parser: ColumnParser
) -> Field | None:
    """A comparison takes even a few different numbers, such as ratings, for amounts. 0 and 1 give a rate."""
    if options.positive is not None or target.name in asked.categorical or target.declared == "categorical":
        return None
    is_rate = {*map(as_number, labels.values.values())} <= {0, 1} and not options.total
    if is_rate or is_key_name(target.name):
        return None
    return typed if (typed := parser.as_feature(target)).is_number else None


def _mean_notices(name: str, profile: Profile, *, is_measured: bool) -> Iterator[Message]:
    low, high = profile.finite_range
    if is_measured and profile.is_whole and high - low < _MOST_CODES:
        yield _(
            "The mean of {name!q} is compared. For the rate of one of its values, add --positive VALUE.",
            name=name,
        )


def _last_that_varies(profiler: Profiler, fields: Sequence[Field]) -> str | None:
    usable = (column for column in reversed(fields) if column.storage)
    return next((column.name for column in usable if (profiler.glance(column).distinct or 0) > 1), None)


def _kind_notices(name: str, profile: Profile, *, is_measured: bool) -> Iterator[Message]:
    """Whole numbers may be classes or amounts, so say how they were taken and how to change that."""
    low, high = profile.finite_range
    if is_measured and profile.is_whole and high - low < MAX_CLASSES:
        yield _(
            "{name!q} is predicted as a number. If its values are classes, add --categorical {name!q}.",
            name=name,
        )
    elif not is_measured and (profile.distinct or 0) > 2 and holds_numbers(profile):
        yield _(
            "The {n} values of {name!q} are taken as classes. To predict a number, add --numeric {name!q}.",
            n=profile.distinct,
            name=name,
        )


def _read_target(
    profiler: Profiler,
    opened: OpenSource,
    target: Field,
    asked: ColumnOptions,
    options: Options,
    parser: ColumnParser,
) -> tuple[Field | None, Profile]:
    """The target as numbers if it is a measurement, and its profile in either case."""
    numbers: Field | None
    if target.name in asked.numeric:
        numbers = as_asked(parser.as_numbers(target), asked)
        if not numbers.is_number:
            raise InputError(
                _(
                    "The target, {name!q}, holds dates. A tree predicts classes or numbers, such as a "
                    "number of days.",
                    name=target.name,
                )
            )
    else:
        labels = _without_blank_labels(profiler.glance(target))
        numbers = as_measurement(profiler, target, labels, asked, parser)
        if numbers is None and options.question:
            numbers = _as_amounts(target, labels, asked, options, parser)
        if numbers is None:
            return None, labels if labels.is_complete else _without_blank_labels(
                *profiler.categories([target])
            )
    return numbers, profile_finite(profiler.engine, opened, numbers, profiler.count)


def _looks_like(target: Field, labels: Profile, asked: ColumnOptions) -> str | None:
    is_vouched_for = target.name in asked.categorical or target.declared == "categorical"
    return None if is_vouched_for else identifiers.why_not_a_class(target, labels)


def check_target(opened: OpenSource, profiles: Mapping[str, Profile], asked: ColumnOptions) -> None:
    if asked.target in asked.numeric:
        return
    target, labels = opened.named(asked.target), profiles[asked.target]
    classes = labels.distinct or 0
    looks_like = _looks_like(target, labels, asked)
    if looks_like is None and classes <= MAX_CLASSES:
        return
    figures = {"name": target.name, "distinct": classes, "rows": labels.known}
    if looks_like == identifiers.IDENTIFIER:
        fault = _(
            "The target, {name!q}, has {distinct:,} different values in {rows:,} rows, like an identifier "
            "and not a class.",
            **figures,
        )
    elif looks_like == identifiers.MEASUREMENT and target.storage in ("date", "timestamp"):
        fault = _(
            "The target, {name!q}, has {distinct:,} different dates in {rows:,} rows. A tree predicts "
            "classes or numbers, such as a number of days.",
            **figures,
        )
    elif looks_like == identifiers.MEASUREMENT:
        fault = _(
            "The target, {name!q}, has {distinct:,} different values in {rows:,} rows, and they are codes "
            "or text. If they are amounts, add --numeric {name!q}.",
            **figures,
        )
    else:
        fault = _(
            "The target, {name!q}, has {distinct:,} different values in {rows:,} rows; the limit is "
            "{limit} classes.",
            **figures,
            limit=MAX_CLASSES,
        )
    sizes = {
        other: profile.distinct or (profile.finite_range[1] - profile.finite_range[0] + 1) * profile.is_whole
        for other, profile in reversed(list(profiles.items()))
        if other not in (target.name, asked.count, asked.weight) and profile.distinct != profile.known
    }
    likely = sorted(
        (other for other in sizes if 2 <= sizes[other] <= _MOST_CLASSES_TO_SUGGEST), key=sizes.__getitem__
    )
    overrule = _("If these values are classes, add --categorical {name!q}.", name=target.name)
    raise InputError(sentences(fault, _ask_for_target(likely), overrule if classes <= MAX_CLASSES else None))


def _ask_for_target(likely: Sequence[str]) -> Message:
    if likely:
        return _("Name the column to predict with --target; it could be {names!q}.", names=at_most(likely))
    return _("Name the column to predict with --target.")


def _without_blank_labels(profile: Profile) -> Profile:
    """An empty text is no label, in a typed source too."""
    blanks = {cell for cell, value in profile.values.items() if not value.strip()}
    return replace(
        profile,
        known=profile.known - sum(profile.cells[cell] for cell in blanks),
        distinct=(profile.distinct or 0) - len(blanks),
        values={cell: value for cell, value in profile.values.items() if cell not in blanks},
    )


def _last_filled_column(engine: Engine, opened: OpenSource, fields: Sequence[Field]) -> str | None:
    """The last of the fields that has a value in most rows."""
    for batch in batches([column for column in reversed(fields) if column.storage]):
        counts = [count_if(is_known(trimmed(column))).as_(f"n{place}") for place, column in enumerate(batch)]
        [(rows, *filled)] = engine.rows(
            "profile", exp.select("count(*) as n", *counts).from_(relation(opened.rows))
        )
        for column, count in zip(batch, filled, strict=True):
            if count * 2 > rows:
                return column.name
    return None


def keep_labelled(
    opened: OpenSource, target: Field, profile: Profile, *, is_counted: bool = False
) -> Profile:
    """Leave out the rows that have no label. For a typed source, also drop blank cells from the profile."""
    unlabelled = profile.rows - profile.known
    opened.facts["unlabelled_rows"] = str(unlabelled)
    if not unlabelled:
        return profile
    has_label = is_known(target.value)
    if blanks := sorted(cell for cell in profile.cells if cell not in profile.values):
        has_label = exp.not_(target.value.isin(*map(exp.convert, blanks)))
    opened.keep(has_label)
    opened.notices.append(
        plural(
            "Left out {n:,} case with no value of {name!q}.",
            "Left out {n:,} cases with no value of {name!q}.",
            n=unlabelled,
            name=target.name,
        )
        if is_counted
        else plural(
            "Left out {n:,} row with no value of {name!q}.",
            "Left out {n:,} rows with no value of {name!q}.",
            n=unlabelled,
            name=target.name,
        )
    )
    return (
        profile
        if target.written
        else replace(profile, cells={cell: profile.cells[cell] for cell in profile.values})
    )


def keep_measured(opened: OpenSource, target: Field, finite: Profile, *, is_counted: bool = False) -> None:
    """Leave out the rows whose numeric target is missing or infinite."""
    n, name = finite.rows - finite.known, target.name
    opened.facts["unlabelled_rows"] = str(n)
    if not n:
        return
    opened.keep(is_finite(target))
    opened.notices.append(
        plural(
            "Left out {n:,} case in which {name!q} is missing or infinite.",
            "Left out {n:,} cases in which {name!q} is missing or infinite.",
            n=n,
            name=name,
        )
        if is_counted
        else plural(
            "Left out {n:,} row in which {name!q} is missing or infinite.",
            "Left out {n:,} rows in which {name!q} is missing or infinite.",
            n=n,
            name=name,
        )
    )
