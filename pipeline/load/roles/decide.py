"""Each column's kind and role. For typed columns, the SQL sent from here runs on any engine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from sqlglot import exp

from ...conditions import column_sql
from ...engines.base import Engine
from ...errors import InputError
from ...limits import MAX_CELL_BYTES, MAX_CLASSES, MAX_COLUMNS, MAX_VALUES_PER_ATTRIBUTE
from ...options import Options
from ...text import Phrase
from ...tree import Attribute, Kind, Storage
from ..cells.categories import coding, decoded, trimmed
from ..cells.dates import years_around
from ..cells.spellings import in_natural_order
from ..fields import Field, Sheet
from ..names import listing, match_column, quote, unique_names
from ..table import Column, Role, Table
from . import identifiers
from .labels import keep_labelled, last_filled_column, without_blank_labels
from .notices import code_notices, dash_notices, number_notices, spelling_notices
from .profile import Profile, count_distinct, profile_categories, profile_numbers
from .withheld import profile_withheld

_MOST_ROWS_TO_COUNT_DISTINCT = 100_000
_MOST_CLASSES_TO_SUGGEST = 20
_KIND_REASONS = {
    "categorical": Phrase("its values are categories", "取值为类别"),
    "numeric": Phrase("its values are numbers", "取值为数字"),
    "date": Phrase("its values are dates", "取值为日期"),
}
_UNUSABLE = Phrase(
    "its type, such as a list or a blob, can't be split", "该列的类型（如列表、二进制）无法用于划分"
)


@dataclass(frozen=True)
class Choices:
    """The options about columns, with their names matched to the source's."""

    target: str
    ignore: frozenset[str]
    use: frozenset[str]
    categorical: frozenset[str]
    numeric: frozenset[str]

    @classmethod
    def match(cls, options: Options, names: Sequence[str]) -> Self:
        ignore, use, categorical, numeric = (
            frozenset(match_column(name, names) for name in given)
            for given in (options.ignore, options.use, options.categorical, options.numeric)
        )
        if options.target is not None:
            target = match_column(str(options.target), names)
        else:
            target = next((name for name in reversed(names) if name not in ignore), names[-1])
        for both, first, second in (
            (ignore & use, "--ignore", "--use"),
            (categorical & numeric, "--categorical", "--numeric"),
            (ignore & {target}, "the target", "--ignore"),
            (numeric & {target}, "the target, which is always a class,", "--numeric"),
        ):
            if both:
                raise InputError(f"{quote(min(both))} can't be both {first} and {second}.")
        return cls(target, ignore, use, categorical, numeric)

    def option_for(self, name: str) -> str | None:
        """The option that asks for a column to be a feature."""
        given = {"--categorical": self.categorical, "--numeric": self.numeric, "--use": self.use}
        return next((option for option, names in given.items() if name in names), None)


def describe(
    engine: Engine, rows: exp.Expr, types: Sequence[tuple[str, Storage | None]], options: Options
) -> Table:
    """Profile a typed table or query where it is. None stands for a type that a tree can't use."""
    if len(types) > MAX_COLUMNS:
        raise InputError(f"The table has {len(types):,} columns; the limit is {MAX_COLUMNS:,}.")
    fields = []
    for name, (written, storage) in zip(unique_names([name for name, _ in types]), types, strict=True):
        value = column_sql(Attribute(written, "categorical", storage or "text"))
        fields.append(Field(name, storage, value, exp.column(written, quoted=True)))
    sheet = Sheet(rows, fields)
    choices = Choices.match(options, sheet.names)
    return decide(engine, sheet, choices, find_labels(engine, sheet, choices, options), options)


def find_labels(engine: Engine, sheet: Sheet, choices: Choices, options: Options) -> Profile:
    """Profile the target, and narrow the sheet to the rows that have a label."""
    target = sheet.fields[sheet.names.index(choices.target)]
    if target.storage is None:
        raise InputError(f"The type of {quote(target.name)} can't be a class. Choose another with --target.")
    [profile] = profile_categories(engine, sheet.rows, [target], options.keep_case)
    profile = without_blank_labels(profile)
    if not profile.rows:
        raise InputError("The table has a header but no rows.")
    if options.target is None and profile.known * 2 < profile.rows:
        others = [column for column in sheet.fields if column.name not in {target.name, *choices.ignore}]
        likely = last_filled_column(engine, sheet, others, profile.rows)
        raise InputError(
            f"The last column, {quote(target.name)}, is empty in {profile.rows - profile.known:,} of "
            f"{profile.rows:,} rows, so it may not be the class. Name the column to predict with --target"
            + (f"; it could be {quote(likely)}." if likely else ".")
        )
    if not profile.known:
        raise InputError(
            f"The target, {quote(target.name)}, is empty in every row. Choose one with --target."
        )
    return keep_labelled(sheet, target, profile)


def decide(engine: Engine, sheet: Sheet, choices: Choices, labels: Profile, options: Options) -> Table:
    sheet.fields = [_as_asked(column, choices) for column in sheet.fields]
    kinds = {column.name: _kind(column, choices) for column in sheet.fields}
    profiles = _profile(engine, sheet, kinds, choices, labels, options)
    _check_target(sheet, profiles, choices)
    set_aside = _set_aside(sheet, profiles, choices)
    sheet.tell_about({*sheet.names} - {*set_aside})
    columns, unasked_numbers = [], {}
    for column in sheet.fields:
        name, kind, profile = column.name, kinds[column.name], profiles[column.name]
        role: Role = "target" if name == choices.target else "ignored" if name in set_aside else "feature"
        decided = Column(
            name=name,
            role=role,
            kind=kind,
            storage=column.storage or "text",
            distinct_values=profile.distinct,
            missing=labels.known - profile.known,
            reason=set_aside.get(name) or _reason(column, kind, choices, options),
            value=trimmed(column) if column.storage == "text" else column.value,
            finite_range=profile.finite_range,
            reading={**column.reading, "written": column.written, "keep_case": options.keep_case},
        )
        if kind == "categorical" and role != "ignored":
            decided = _with_values(engine, decided, column, profile)
            sheet.notices += spelling_notices(column, profile)
        elif kind != "categorical":
            decided = _with_range(decided, profile)
        columns.append(decided)
        is_asked_for = name in {choices.target, *choices.ignore, *choices.categorical, *choices.numeric}
        if not is_asked_for and not column.declared:
            if kind == "numeric" and role == "feature":
                unasked_numbers[name] = profile
            elif not engine.is_remote and not identifiers.is_key_name(name):
                sheet.notices += number_notices(column, profile)
    sheet.notices += [*dash_notices(columns), *code_notices(unasked_numbers, labels.known)]
    return Table(
        engine=engine,
        rows=sheet.rows,
        row_count=labels.known,
        columns=tuple(columns),
        notices=tuple(sheet.notices),
        facts=sheet.facts,
    )


def _with_range(decided: Column, profile: Profile) -> Column:
    """What the range of a column's numbers or dates settles about its type, and about later files."""
    reading = decided.reading
    if decided.kind == "date":
        return replace(decided, reading={**reading, "first_year": years_around(*profile.finite_range)})
    if "decimal" in reading and profile.is_whole:
        return replace(decided, value=exp.cast(decided.value, "bigint"))
    if "scale" not in reading and max(map(abs, profile.finite_range)) <= 1:
        return replace(decided, reading={**reading, "scale": "fraction"})  # 50% may then stand for 0.5
    return decided


def _as_asked(column: Field, choices: Choices) -> Field:
    name = quote(column.name)
    if column.storage is None and choices.option_for(column.name):
        raise InputError(f"The type of {name}, such as a list or a blob, can't be split.")
    if column.name not in choices.numeric:
        return column
    if column.storage in ("text", "other"):
        raise InputError(f"{name} is text in the database. Cast it to a number with --query.")
    if column.storage == "boolean":
        return replace(column, storage="number", value=exp.cast(column.value, "int"))
    return column


def _kind(column: Field, choices: Choices) -> Kind:
    if column.name == choices.target or column.name in choices.categorical:
        return "categorical"
    if column.storage in ("number", "float"):
        return "numeric"
    return "date" if column.storage in ("date", "timestamp") else "categorical"


def _profile(
    engine: Engine,
    sheet: Sheet,
    kinds: Mapping[str, Kind],
    choices: Choices,
    labels: Profile,
    options: Options,
) -> dict[str, Profile]:
    target = choices.target
    profiles = {column.name: Profile(labels.known, None) for column in sheet.fields} | {target: labels}
    usable = [column for column in sheet.fields if column.storage and column.name != target]
    categories = [column for column in usable if kinds[column.name] == "categorical"]
    numbers = [column for column in usable if kinds[column.name] != "categorical"]
    if engine.is_remote:
        ignored = [column for column in categories if column.name in choices.ignore]
        undecided = [each for each in categories if each not in ignored and not choices.option_for(each.name)]
        profiles |= (withheld := profile_withheld(engine, sheet.rows, ignored, undecided))
        categories = [column for column in categories if column.name not in withheld]
    found = profile_categories(engine, sheet.rows, categories, options.keep_case)
    found += profile_numbers(engine, sheet.rows, numbers)
    profiles.update(zip((column.name for column in categories + numbers), found, strict=True))
    if labels.known > _MOST_ROWS_TO_COUNT_DISTINCT:
        numbers = [
            column for column in numbers if identifiers.may_be_numbering(column, profiles[column.name])
        ]
    for column, distinct in zip(numbers, count_distinct(engine, sheet.rows, numbers), strict=True):
        profiles[column.name] = replace(profiles[column.name], distinct=distinct)
    return profiles


def _check_target(sheet: Sheet, profiles: Mapping[str, Profile], choices: Choices) -> None:
    target, labels = sheet.fields[sheet.names.index(choices.target)], profiles[choices.target]
    classes = labels.distinct or 0
    is_vouched_for = target.name in choices.categorical or target.declared == "categorical"
    looks_like = None if is_vouched_for else identifiers.why_not_a_class(target, labels)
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


def _set_aside(sheet: Sheet, profiles: Mapping[str, Profile], choices: Choices) -> dict[str, Phrase]:
    """The columns that are not to be features, with the reasons."""
    reasons, numberings = {}, {}
    for position, column in enumerate(sheet.fields):
        name, profile = column.name, profiles[column.name]
        # pandas and R write their row labels first, under no name.
        is_index = position == 0 and column.unnamed and sheet.facts.get("header") != "no"
        if name in choices.ignore:
            reasons[name] = Phrase("--ignore names it", "由 --ignore 指定")
        elif column.storage is None:
            reasons[name] = _UNUSABLE
        elif name == choices.target or choices.option_for(name) or column.declared == "categorical":
            continue
        elif reason := identifiers.key_reason(column, profile, is_index) or (
            column.storage in ("text", "other") and identifiers.unique_text_reason(profile)
        ):
            reasons[name] = reason
        elif reason := identifiers.numbering_reason(column, profile, not position):
            numberings[name] = reason
    others = len(sheet.fields) - 1
    if len(reasons) == others:
        raise InputError(_nothing_to_learn_from(choices.target, reasons, sheet))
    # With nothing else to learn from, 0, 1, 2 and so on must be the measurement.
    return reasons if len(reasons) + len(numberings) == others else reasons | numberings


def _nothing_to_learn_from(target: str, reasons: Mapping[str, Phrase], sheet: Sheet) -> str:
    if not reasons:
        hint = " If it should have more, give --delimiter." if "delimiter" in sheet.facts else ""
        return f"The table has only one column, {quote(target)}, so there is nothing to learn from.{hint}"
    why = "; ".join(f"{quote(name)} ({reason.en})" for name, reason in list(reasons.items())[:5])
    return f"No column is left to learn from. Set aside: {why}. --use COLUMN brings back an identifier."


def _reason(column: Field, kind: Kind, choices: Choices, options: Options) -> Phrase:
    if column.name == choices.target and options.target is None:
        return Phrase("the last column", "最后一列")
    if option := "--target" if column.name == choices.target else choices.option_for(column.name):
        return Phrase(f"{option} names it", f"由 {option} 指定")
    if column.declared:
        return Phrase("the file declares its kind", "类型由文件声明")
    return _KIND_REASONS[kind]


def _with_values(engine: Engine, decided: Column, column: Field, profile: Profile) -> Column:
    name = quote(column.name)
    if not profile.is_complete or (profile.distinct or 0) > MAX_VALUES_PER_ATTRIBUTE:
        raise InputError(
            f"{name} has {profile.distinct:,} different values; the limit for a categorical attribute is "
            f"{MAX_VALUES_PER_ATTRIBUTE:,}. Add --ignore {name}, or --numeric {name} if they are numbers."
        )
    if any(len(cell) * 4 > MAX_CELL_BYTES < len(cell.encode()) for cell in profile.cells):
        raise InputError(
            f"A cell of {name} is over the limit of {MAX_CELL_BYTES:,} bytes. Add --ignore {name}."
        )
    value_of = profile.values
    distinct = set(value_of.values())
    values = tuple(sorted(distinct)) if decided.role == "target" else in_natural_order(distinct)
    cell, codes = coding(column, value_of, values)
    value = column.value
    if column.storage == "text" and any(value_of.get(text) != text for text in profile.cells):
        value = decoded(engine, cell, codes, values)
    # For exported SQL, which meets the cells as they were written. No SQL literal can hold a NUL.
    spellings = {text: value_of.get(text) for text in sorted(profile.cells) if "\0" not in text}
    variants = {text: read for text, read in spellings.items() if read != text and column.written}
    reading = {**decided.reading, "spellings": variants}
    return replace(decided, values=values, cell=cell, codes=codes, value=value, reading=reading)
