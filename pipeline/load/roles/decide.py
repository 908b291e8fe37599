"""Each column's kind and role. For typed columns, the SQL sent from here runs on any engine."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from sqlglot import exp

from ...conditions import column_sql
from ...engines.base import Engine
from ...errors import InputError
from ...limits import MAX_CELL_BYTES, MAX_COLUMNS, MAX_VALUES_PER_ATTRIBUTE
from ...options import Options
from ...templates import fill
from ...text import Phrase
from ...tree import Attribute, Kind, Storage
from ..cells.categories import coding, decoded, trimmed
from ..cells.dates import years_around
from ..cells.spellings import in_natural_order
from ..fields import Field, Sheet
from ..names import quote, unique_names
from ..table import Column, Role, Table
from . import identifiers
from .choices import Choices, named_by
from .labels import check_target, find_labels
from .notices import (
    code_notices,
    dash_notices,
    encoding_notices,
    holds_numbers,
    number_notices,
    spelling_notices,
)
from .profile import Profile, count_distinct, profile_categories, profile_numbers
from .withheld import profile_withheld

_MOST_ROWS_TO_COUNT_DISTINCT = 100_000
_KIND_REASONS = {
    "categorical": Phrase("its values are categories", "取值为类别"),
    "numeric": Phrase("its values are numbers", "取值为数字"),
    "date": Phrase("its values are dates", "取值为日期"),
}
_NUMBERS_AS_TEXT = Phrase(
    "numbers stored as text, nearly all different; --numeric reads them as numbers",
    "以文本存储的数字，取值几乎互不相同；加 --numeric 可按数字读取",
)
_UNUSABLE = Phrase(
    "its type, such as a list or a blob, can't be split", "该列的类型（如列表、二进制）无法用于划分"
)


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
    choices, labels = find_labels(engine, sheet, Choices.match(options, sheet), options)
    return decide(engine, sheet, choices, labels, options)


def decide(
    engine: Engine, sheet: Sheet, choices: Choices, labels: Profile, options: Options, by: str | None = None
) -> Table:
    sheet.fields = [_as_asked(column, choices) for column in sheet.fields]
    kinds = {column.name: _kind(column, choices) for column in sheet.fields}
    profiles = _profile(engine, sheet, kinds, choices, labels, options)
    check_target(sheet, profiles, choices)
    set_aside = _set_aside(engine, sheet, profiles, choices)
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
            reason=set_aside.get(name) or _reason(column, kind, choices),
            value=trimmed(column) if column.storage == "text" else column.value,
            finite_range=profile.finite_range,
            reading={**column.reading, "written": column.written, "keep_case": options.keep_case},
        )
        if kind == "categorical" and role != "ignored":
            decided = _with_values(engine, decided, column, profile)
            sheet.notices += spelling_notices(column, profile)
        elif kind != "categorical":
            decided = _with_range(decided, profile)
        if name == by:
            sheet.notices += [*column.notices, *spelling_notices(column, profile)]
        columns.append(decided)
        is_asked_for = name in {choices.target, *choices.ignore, *choices.categorical, *choices.numeric}
        if not is_asked_for and not column.declared:
            if kind == "numeric" and role == "feature":
                unasked_numbers[name] = profile
            elif not engine.is_remote and not identifiers.is_key_name(name):
                sheet.notices += number_notices(column, profile)
    sheet.notices += [*dash_notices(columns), *code_notices(unasked_numbers, labels.known)]
    if options.encoding is None:
        sheet.notices += encoding_notices(sheet.facts, columns)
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


def _set_aside(
    engine: Engine, sheet: Sheet, profiles: Mapping[str, Profile], choices: Choices
) -> dict[str, Phrase]:
    """The columns that are not to be features, with the reasons."""
    reasons, numberings = {}, {}
    for position, column in enumerate(sheet.fields):
        name, profile = column.name, profiles[column.name]
        # pandas and R write their row labels first, under no name.
        is_index = position == 0 and column.unnamed and sheet.facts.get("header") != "no"
        if name in choices.ignore:
            reasons[name] = named_by("--ignore")
        elif column.storage is None:
            reasons[name] = _UNUSABLE
        elif name == choices.target or choices.option_for(name):
            continue
        elif column.declared_role:
            reasons[name] = Phrase("the file declares it no attribute", "文件声明其不是属性")
        elif column.declared == "categorical":
            continue
        elif reason := identifiers.key_reason(column, profile, is_index) or _unique_text(column, profile):
            reasons[name] = reason
        elif reason := identifiers.numbering_reason(
            column, profile, not position, partial(_is_in_order, engine, sheet, column)
        ):
            numberings[name] = reason
    others = len(sheet.fields) - 1
    if len(reasons) == others:
        raise InputError(_nothing_to_learn_from(choices.target, reasons, sheet))
    # With nothing else to learn from, 0, 1, 2 and so on must be the measurement.
    return reasons if len(reasons) + len(numberings) == others else reasons | numberings


def _unique_text(column: Field, profile: Profile) -> Phrase | None:
    reason = identifiers.unique_text_reason(profile) if column.storage in ("text", "other") else None
    return _NUMBERS_AS_TEXT if reason and not column.written and holds_numbers(profile) else reason


def _is_in_order(engine: Engine, sheet: Sheet, column: Field) -> bool:
    """A server's rows have no order."""
    query = fill("load/steps_down", rows=sheet.rows, number=column.value)
    return not engine.is_remote and not engine.rows("profile", query)[0][0]


def _nothing_to_learn_from(target: str, reasons: Mapping[str, Phrase], sheet: Sheet) -> str:
    if not reasons:
        hint = " If it should have more, give --delimiter." if "delimiter" in sheet.facts else ""
        return f"The table has only one column, {quote(target)}, so there is nothing to learn from.{hint}"
    why = "; ".join(f"{quote(name)} ({reason.en})" for name, reason in list(reasons.items())[:5])
    return f"No column is left to learn from. Set aside: {why}. --use COLUMN brings back an identifier."


def _reason(column: Field, kind: Kind, choices: Choices) -> Phrase:
    if column.name == choices.target:
        return choices.target_reason
    if option := choices.option_for(column.name):
        return named_by(option)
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
    if (null := column.reading.get("null")) and null not in values:
        variants[null] = None
    reading = {**decided.reading, "spellings": variants}
    return replace(decided, values=values, cell=cell, codes=codes, value=value, reading=reading)
