"""Which columns are identifiers or keys, judged by their names and values, and which can't be a class.

A key may repeat, as `customer_id` does in a table of orders. A customer's key is of no use for the next
customer, but the next order will be of a known product. No list could name all the kinds of people, so a key
with many values is set aside unless it is on a short list of things.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from sqlglot import exp

from ...base.limits import MAX_VALUES_PER_ATTRIBUTE
from ...base.messages import Message, _
from ...base.sql_builder import fill
from ..cells.spellings import as_number
from ..fields import Field
from . import key_names
from .key_names import is_key_name, may_be_key, words_of
from .profile import MOST_NUMBERED_CLASSES, Profile, Profiler

IDENTIFIER, MEASUREMENT = "identifier", "measurement"

_PREFIXED_NUMBER = re.compile(r"([^\W\d]\D*)(\d{1,9})(\D*)")
# A target with more different numbers is a measurement. Under a key's name, MOST_NUMBERED_CLASSES applies.
_MOST_CLASSES_OF_NUMBERS = 10

# A key names entities if it has over 50 values, 10 if it is a person's, or 5 if it fixes another column.
_FEW_VALUES, _FEWEST_PEOPLE, _FEWEST_ENTITIES = 50, 10, 5
_MOST_COLUMNS_TO_CHECK = 32
# Beyond these limits, the key of a thing such as a product has too few rows of each value to learn from.
_MOST_THINGS, _FEWEST_ROWS_OF_A_THING = 1000, 20
_LEAST_LONG_KEY = 100_000
# Sums by period have this many values for each row if half of the values occur in both periods.
_MOST_VALUES_FOR_A_SUMMED_ROW = 2 / 3
# With more values for each row, text is an identifier. In sums by period, even an identifier occurs twice.
_MOST_VALUES_FOR_A_ROW, _MOST_VALUES_FOR_A_ROW_OF_A_TOTAL = 1 / 2, 1 / 3


def may_be_numbering(column: Field, profile: Profile) -> bool:
    """Whether it is worth counting the distinct values of a large column of numbers."""
    low, high = profile.finite_range
    is_dense = profile.is_whole and profile.known <= high - low + 1 <= 2 * profile.known
    is_named = is_key_name(column.name) or may_be_key(column.name)
    return is_dense or is_named or is_long_key(column, profile)


def key_reason(column: Field, profile: Profile, is_index: bool) -> Message | None:
    """Why a column is an identifier, if its name suggests so and its values agree."""
    known, distinct, words = profile.known, profile.distinct or 0, words_of(column.name)
    is_text = column.storage in ("text", "other")
    is_key = is_long_key(column, profile) or is_numbered_key(column, profile)
    is_named = is_index or is_key or is_key_name(column.name)
    is_unique = distinct == known > 1 or (known >= 10 and distinct > 0.8 * known)
    is_counted = column.storage in ("number", "float") and (profile.is_whole or not is_index)
    if is_unique and (
        (is_named and (is_text or is_counted)) or (is_text and key_names.PERSON_NAME.fullmatch(words))
    ):
        return _identifier(profile)
    return _identifier(profile) if is_set_aside(column, profile) else None


def unique_text_reason(profile: Profile, *, is_total: bool = False) -> Message | None:
    """Why text is an identifier by its cardinality. Fewer rows need a higher share of unique values."""
    known, distinct = profile.known, profile.distinct or 0
    most = known * (_MOST_VALUES_FOR_A_ROW_OF_A_TOTAL if is_total else _MOST_VALUES_FOR_A_ROW)
    if distinct == known >= 6 or distinct >= max(10, 0.9 * known) or distinct > max(_FEW_VALUES, most):
        return _identifier(profile)
    return None


def may_be_summed_by(column: Field, profile: Profile) -> bool:
    """Whether the column may be a segment of a total, even with only a row or two for each value.

    The rows may be sums already, one for each product and period. A total's reports name single values, and
    those might be e-mail addresses or card numbers. So a column of many values must be named after a thing.
    """
    words, distinct = words_of(column.name), profile.distinct or 0
    may_be_people = (
        distinct > _FEW_VALUES or names_entities(column, profile) or key_names.PERSON_NAME.fullmatch(words)
    )
    repeats = distinct <= min(_MOST_VALUES_FOR_A_SUMMED_ROW * profile.known, MAX_VALUES_PER_ATTRIBUTE)
    return repeats and (not may_be_people or bool(key_names.A_THING.fullmatch(words)))


def numbering_reason(
    column: Field, profile: Profile, is_first: bool, is_in_order: Callable[[], bool]
) -> Message | None:
    """Why a column only numbers the rows. A rank doesn't, and nor do shuffled numbers in a later column."""
    if key_names.RANK_NAME.fullmatch(words_of(column.name)):
        return None
    is_count = column.storage in ("number", "float") and _counts_rows(profile, is_first)
    if (is_count and (is_first or is_in_order())) or (is_first and _names_rows(column, profile)):
        return _("identifier: it numbers the rows")
    return None


def _names_rows(column: Field, profile: Profile) -> bool:
    """Whether even a few cells count up as rows' names do: D1, D2, D3, or 101, 102, 103 under `Sample`."""
    if not profile.distinct == profile.known >= 3:
        return False
    if column.storage in ("number", "float"):
        low, high = profile.finite_range
        is_run = profile.is_whole and high - low + 1 == profile.known
        return is_run and bool(key_names.ROW_NAME.fullmatch(words_of(column.name)))
    parts = [match for value in profile.values.values() if (match := _PREFIXED_NUMBER.fullmatch(value))]
    if len(parts) != profile.known or len({(part[1], part[3]) for part in parts}) > 1:
        return False
    numbers = [int(part[2]) for part in parts]
    return max(numbers) - min(numbers) + 1 == profile.known


def _counts_rows(profile: Profile, is_first: bool) -> bool:
    """Whether whole numbers are row numbers by their values alone: each occurs once, with few gaps."""
    low, high = profile.finite_range
    known = profile.known
    if not profile.is_whole or profile.distinct != known or known < (5 if is_first else 10):
        return False
    # A long run is a numbering wherever it starts. A short one that starts elsewhere may be ages or years.
    span = high - low + 1 if known >= 200 else high - min(low, 1) + 1
    return low >= 0 and span <= known + known // 10


def _identifier(profile: Profile) -> Message:
    if profile.distinct == profile.known:
        return _("identifier: no value occurs twice")
    return _(
        "identifier: {distinct:,} different values in {known:,} rows",
        distinct=profile.distinct,
        known=profile.known,
    )


def may_number_classes(numbers: Profile) -> bool:
    low, high = numbers.finite_range
    return numbers.is_whole and high - low < MOST_NUMBERED_CLASSES


def may_be_measurement(labels: Profile) -> bool:
    """Whether text has so many values, and digits in them, that it is worth reading as numbers."""
    distinct = labels.distinct or 0
    has_digits = any(re.search(r"\d", value) for value in labels.values.values())
    return has_digits and (distinct > _MOST_CLASSES_OF_NUMBERS or distinct == labels.known > 3)


def why_not_a_class(column: Field, profile: Profile) -> str | None:
    """What a target looks like, if not like a class."""
    if is_key_name(column.name) and profile.distinct == profile.known > 2:
        return IDENTIFIER
    distinct = profile.distinct or 0
    numbers = [as_number(value) for value in set(profile.values.values())]
    is_unique = unique_text_reason(profile) is not None
    if None in numbers and column.storage not in ("number", "float", "date", "timestamp"):
        return IDENTIFIER if is_unique else None
    is_whole = all(number is not None and number.is_integer() for number in numbers)
    is_unique = is_unique or (not is_whole and distinct == profile.known > 3)
    is_coded = is_whole and (is_key_name(column.name) or may_be_key(column.name))
    if is_unique or distinct > (MOST_NUMBERED_CLASSES if is_coded else _MOST_CLASSES_OF_NUMBERS):
        return IDENTIFIER if is_key_name(column.name) else MEASUREMENT
    return None


def is_long_key(column: Field, profile: Profile) -> bool:
    """Long whole numbers of one length, under a name that ends like a key's, such as CLIENTNUM."""
    low, high = profile.finite_range
    is_long = profile.is_whole and low >= _LEAST_LONG_KEY and len(f"{low:.0f}") == len(f"{high:.0f}")
    words = words_of(column.name)
    return is_long and bool(key_names.KEY_ENDING.fullmatch(words)) and not key_names.NO_KEY.fullmatch(words)


def _holds_keys(column: Field, profile: Profile) -> bool:
    return may_be_key(column.name) and (column.storage in ("text", "other") or _is_whole(column, profile))


def _is_whole(column: Field, profile: Profile) -> bool:
    return column.is_number and profile.is_whole


def names_entities(column: Field, profile: Profile) -> bool:
    """Whether the column is a key of many values, so that rows which share one may be alike."""
    words, distinct = words_of(column.name), profile.distinct or 0
    if not _holds_keys(column, profile):
        return False
    # A column called `subject` holds people if it holds numbers, and otherwise perhaps school subjects.
    is_person = key_names.OF_A_PERSON.fullmatch(words) or key_names.BARE_ID.fullmatch(words)
    is_person = is_person or (key_names.PERSON.fullmatch(words) if column.is_number else None)
    return profile.fixes_others or distinct > _FEW_VALUES or bool(is_person and distinct >= _FEWEST_PEOPLE)


def keys_that_fix_others(
    profiler: Profiler, fields: Sequence[Field], profiles: Mapping[str, Profile], target: str
) -> list[str]:
    """The keys of few values under which the target or a measurement never changes, as a donor's age doesn't.

    By its name and its 40 values alone, `donor_id` could as well be a kind of something.
    """
    found = []
    for key in fields:
        words, profile = words_of(key.name), profiles[key.name]
        is_sure = key_names.SURE_KEY.fullmatch(words) or key_names.OF_A_PERSON.fullmatch(words)
        if (
            not is_sure
            or key_names.OF_A_THING.fullmatch(words)
            or key.name == target
            or not _holds_keys(key, profile)
        ):
            continue
        if _FEWEST_ENTITIES <= (profile.distinct or 0) <= min(_FEW_VALUES, profile.known / 2):
            others = [each for each in fields if _is_measurement(each, profiles[each.name])]
            cells = [each.value for each in others[:_MOST_COLUMNS_TO_CHECK]]
            cells += [exp.cast(each.value, "text") for each in fields if each.name == target]
            found += [key.name] * _is_any_constant(profiler, key, cells)
    return found


def _is_measurement(column: Field, profile: Profile) -> bool:
    low, high = profile.finite_range
    return column.is_number and not may_be_key(column.name) and high - low > _FEWEST_PEOPLE * profile.is_whole


def _is_any_constant(profiler: Profiler, key: Field, cells: Sequence[exp.Expr]) -> bool:
    names = [f"cell_{place}" for place in range(len(cells))]
    sames = (exp.Min(this=exp.column(name)).eq(exp.Max(this=exp.column(name))) for name in names)
    query = fill(
        "load/constant_within",
        rows=profiler.rows,
        key=key.value,
        cells=[cell.as_(name) for cell, name in zip(cells, names, strict=True)],
        varies=[
            exp.case().when(same, "0").else_("1").as_(name) for same, name in zip(sames, names, strict=True)
        ],
        none_varies=[exp.Max(this=exp.column(name)).eq(0).as_(name) for name in names],
    )
    return any(profiler.engine.rows("profile", query)[0])


def is_set_aside(column: Field, profile: Profile) -> bool:
    """A key of many values is set aside, unless it is a thing's and there is enough to learn about each."""
    words, distinct = words_of(column.name), profile.distinct or 0
    if not names_entities(column, profile):
        return False
    if not key_names.OF_A_THING.fullmatch(words):
        return True
    if (
        key_names.CODES.fullmatch(words) and not column.is_number
    ):  # such as a postal code, which is any other category
        return False
    return distinct > min(_MOST_THINGS, profile.known / _FEWEST_ROWS_OF_A_THING)


def is_numbered_key(column: Field, profile: Profile) -> bool:
    """Whether the column's numbers are only names, so that a threshold between them would mean nothing."""
    words = words_of(column.name)
    is_sure = (
        key_names.SURE_KEY.fullmatch(words)
        or key_names.OF_A_PERSON.fullmatch(words)
        or key_names.OF_A_THING.fullmatch(words)
    )
    is_key = _holds_keys(column, profile) and (bool(is_sure) or names_entities(column, profile))
    return is_key and _is_whole(column, profile)
