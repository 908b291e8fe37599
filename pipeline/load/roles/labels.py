"""Which column is the target, and which rows have a label."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from ...engines.base import Engine
from ...errors import InputError
from ...limits import MAX_CLASSES
from ...options import Options
from ...templates import relation
from ...text import Phrase
from ..cells.categories import trimmed
from ..fields import Field, Sheet, batches, count_if, is_known
from ..names import listing, quote, rows_text
from . import identifiers
from .choices import LAST_COLUMN, Choices
from .profile import Profile, profile_categories

_MOST_CLASSES_TO_SUGGEST = 20
_LAST_BUT_IDENTIFIERS = Phrase("the last column that is no identifier", "标识列以外的最后一列")


def find_labels(engine: Engine, sheet: Sheet, choices: Choices, options: Options) -> tuple[Choices, Profile]:
    """Settle and profile the target, and narrow the sheet to the rows that have a label."""
    place = sheet.names.index(choices.target)
    target = sheet.fields[place]
    if target.storage is None:
        raise InputError(f"The type of {quote(target.name)} can't be a class. Choose another with --target.")
    target.check()
    [profile] = profile_categories(engine, sheet.rows, [target], options.keep_case)
    profile = _without_blank_labels(profile)
    if not profile.rows:
        raise InputError("The table has a header but no rows.")
    earlier = [column for column in sheet.fields[:place] if column.name not in choices.ignore]
    is_guessed = choices.target_reason in (LAST_COLUMN, _LAST_BUT_IDENTIFIERS)
    if is_guessed and len(earlier) > 1 and _looks_like(target, profile, choices) == identifiers.IDENTIFIER:
        choices = replace(choices, target=earlier[-1].name, target_reason=_LAST_BUT_IDENTIFIERS)
        return find_labels(engine, sheet, choices, options)
    if is_guessed and profile.known * 2 < profile.rows:
        likely = _last_filled_column(engine, sheet, earlier, profile.rows)
        raise InputError(
            f"The last column, {quote(target.name)}, is empty in {profile.rows - profile.known:,} of "
            f"{profile.rows:,} rows, so it may not be the class. Name the column to predict with --target"
            + (f"; it could be {quote(likely)}." if likely else ".")
        )
    if not profile.known:
        raise InputError(
            f"The target, {quote(target.name)}, is empty in every row. Choose one with --target."
        )
    return choices, keep_labelled(sheet, target, profile)


def _looks_like(target: Field, labels: Profile, choices: Choices) -> str | None:
    is_vouched_for = target.name in choices.categorical or target.declared == "categorical"
    return None if is_vouched_for else identifiers.why_not_a_class(target, labels)


def check_target(sheet: Sheet, profiles: Mapping[str, Profile], choices: Choices) -> None:
    target, labels = sheet.fields[sheet.names.index(choices.target)], profiles[choices.target]
    classes = labels.distinct or 0
    looks_like = _looks_like(target, labels, choices)
    if looks_like is None and classes <= MAX_CLASSES:
        return
    name = quote(target.name)
    message = f"The target, {name}, has {classes:,} different values in {labels.known:,} rows"
    message += (
        f", like {looks_like} and not a class." if looks_like else f"; the limit is {MAX_CLASSES} classes."
    )
    sizes = {
        other: profile.distinct or (profile.finite_range[1] - profile.finite_range[0] + 1) * profile.is_whole
        for other, profile in reversed(list(profiles.items()))
        if other != target.name and profile.distinct != profile.known
    }
    likely = sorted(
        (other for other in sizes if 2 <= sizes[other] <= _MOST_CLASSES_TO_SUGGEST), key=sizes.__getitem__
    )
    message += " Name the column to predict with --target"
    message += f"; it could be {listing(likely)}." if likely else "."
    if classes <= MAX_CLASSES:
        message += f" If these values are classes, add --categorical {name}."
    raise InputError(message)


def _without_blank_labels(profile: Profile) -> Profile:
    """An empty text is no label, in a typed source too."""
    blanks = {cell for cell, value in profile.values.items() if not value.strip()}
    return replace(
        profile,
        known=profile.known - sum(profile.cells[cell] for cell in blanks),
        distinct=(profile.distinct or 0) - len(blanks),
        values={cell: value for cell, value in profile.values.items() if cell not in blanks},
    )


def _last_filled_column(engine: Engine, sheet: Sheet, fields: Sequence[Field], rows: int) -> str | None:
    """The last of the fields that has a value in most rows."""
    for batch in batches([column for column in reversed(fields) if column.storage]):
        counts = [count_if(is_known(trimmed(column))).as_(f"n{place}") for place, column in enumerate(batch)]
        [filled] = engine.rows("profile", exp.select(*counts).from_(relation(sheet.rows)))
        for column, count in zip(batch, filled, strict=True):
            if count * 2 > rows:
                return column.name
    return None


def keep_labelled(sheet: Sheet, target: Field, profile: Profile) -> Profile:
    """Leave out the rows that have no label, and from the profile a typed source's blank cells."""
    unlabelled = profile.rows - profile.known
    sheet.facts["unlabelled_rows"] = str(unlabelled)
    if not unlabelled:
        return profile
    has_label = is_known(target.value)
    if blanks := sorted(cell for cell in profile.cells if cell not in profile.values):
        has_label = exp.not_(target.value.isin(*map(exp.convert, blanks)))
    sheet.rows = exp.select("*").from_(relation(sheet.rows)).where(has_label)
    name = quote(target.name)
    sheet.notices.append(
        Phrase(
            f"Left out {rows_text(unlabelled)} with no value of {name}.",
            f"有 {unlabelled:,} 行缺少 {name} 的取值，已略去。",
        )
    )
    return (
        profile
        if target.written
        else replace(profile, cells={cell: profile.cells[cell] for cell in profile.values})
    )
