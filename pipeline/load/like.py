"""Validation, test and prediction files: their columns are read as the training rows' were."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from ..engines.duckdb import DuckDB
from ..errors import InputError
from ..limits import MAX_VALUES_PER_ATTRIBUTE
from ..templates import call, relation
from ..text import Phrase
from ..tree import Attribute
from .cells import spellings
from .cells.categories import as_text, coding, decoded, trimmed
from .cells.interpret import Wish, interpret
from .cells.matching import values_of_cells
from .fields import Field, Request, Sheet, try_cast
from .formats.extras import drop_empty_columns
from .names import find_name, fold, listing, quote, suggestion
from .roles.labels import keep_labelled
from .roles.profile import Profile, profile_categories, profile_numbers
from .table import Column, StoredColumn, Table

_SQL_TYPES = {
    "boolean": "boolean",
    "number": "double",
    "float": "double",
    "date": "date",
    "timestamp": "timestamp",
}
_LARGEST_LIKELY_RATE = 5  # 500%
_AS_IN_TRAINING = Phrase("as in training", "与训练时相同")


def is_data(columns: Sequence[StoredColumn], row: Sequence[str]) -> bool | None:
    """Whether a row holds the training columns' values (True) or their names (False)."""
    names = {fold(column.attribute.name) for column in columns}
    named = sum(fold(cell) in names for cell in row)
    fitting = 0
    if layout := _layout_of_width(columns, len(row)):
        for cell, (attribute, _, _) in zip(row, layout, strict=True):
            is_figure = not attribute.is_categorical and cell.lstrip("-+$.")[:1].isdecimal()
            fitting += is_figure or cell in attribute.values
    if named >= fitting and named * 2 > sum(map(bool, row)) and (named > 1 or len(row) == 1):
        return False
    return True if not named and fitting * 2 >= len(row) else None


def _layout_of_width(columns: Sequence[StoredColumn], width: int) -> list[StoredColumn] | None:
    """The training columns that a file with no header would hold."""
    for absent in ((), ("target",), ("ignored",), ("target", "ignored")):
        layout = [column for column in columns if column.role not in absent]
        if len(layout) == width:
            return layout
    return None


def read_like(sheet: Sheet, columns: Sequence[StoredColumn], request: Request) -> Table:
    local, need_target = request.local, not request.keep_every_row
    needed = [c for c in columns if c.role == "feature" or (c.role == "target" and need_target)]
    if sheet.facts.get("header") == "no":
        _name_by_position(sheet, columns, request)
    elif {c.name for c in sheet.fields if c.unnamed}.isdisjoint(c.attribute.name for c in needed):
        drop_empty_columns(sheet, local)
    originals = tuple(sheet.fields)
    sheet.fields = [_find(sheet, column.attribute, columns, request) for column in needed]
    all_rows = sheet.rows
    read = {}
    if need_target:
        place = next(place for place, column in enumerate(needed) if column.role == "target")
        read[place], row_count = _read_labels(sheet, sheet.fields[place], needed[place], request)
    else:
        row_count = local.rows("profile", exp.select("count(*)").from_(relation(sheet.rows)))[0][0]

    wishes = {
        attribute.name: Wish(attribute.kind, True, reading)
        for (attribute, _, reading), column in zip(needed, sheet.fields, strict=True)
        if not attribute.is_categorical and column.storage == "text"
    }
    _check_typed_percentages(sheet, needed, local)
    interpret(sheet, request, wishes, all_rows)
    sheet.tell_about(sheet.names)
    features = [place for place, column in enumerate(needed) if column.role == "feature"]
    for place in features:
        read[place] = _unprofiled(sheet.fields[place], needed[place])

    categories = [
        place
        for place in features
        if needed[place].attribute.is_categorical
        and (need_target or not _is_same_type(sheet.fields[place], needed[place]))
    ]
    found = profile_categories(local, sheet.rows, [sheet.fields[place] for place in categories], True)
    for place, profile in zip(categories, found, strict=True):
        column, trained = sheet.fields[place], needed[place]
        if not profile.is_complete and not need_target:
            profile = _near_training_values(local, sheet, column, trained)
        read[place] = _categories(local, column, trained, profile, need_target)
    numbers = [place for place in features if need_target and not needed[place].attribute.is_categorical]
    typed = [replace(sheet.fields[place], value=read[place].value) for place in numbers]
    for place, profile in zip(numbers, profile_numbers(local, sheet.rows, typed), strict=True):
        read[place] = replace(
            read[place], finite_range=profile.finite_range, missing=row_count - profile.known
        )
    return Table(
        engine=local,
        rows=sheet.rows,
        row_count=row_count,
        columns=tuple(read[place] for place in sorted(read)),
        notices=tuple(sheet.notices),
        facts=sheet.facts,
        originals=originals,
    )


def _check_typed_percentages(sheet: Sheet, needed: Sequence[StoredColumn], local: DuckDB) -> None:
    """A typed 50 is more likely 50% than the 5000% that it would be taken for."""
    rates = [
        column
        for column, trained in zip(sheet.fields, needed, strict=True)
        if trained.reading.get("scale") == "percent" and column.storage == "number" and not column.written
    ]
    for column, profile in zip(rates, profile_numbers(local, sheet.rows, rates), strict=True):
        if abs(largest := max(profile.finite_range, key=abs)) > _LARGEST_LIKELY_RATE:
            raise InputError(
                f"{quote(column.name)} held percentages in training, where 50% is 0.5, and here it has "
                f"{largest:g}. Give it as fractions."
            )


def _name_by_position(sheet: Sheet, columns: Sequence[StoredColumn], request: Request) -> None:
    if _layout_of_width(columns, len(sheet.fields)) is None:
        drop_empty_columns(sheet, request.local)
    layout = _layout_of_width(columns, len(sheet.fields))
    if layout is None:
        raise InputError(
            f"{request.label} has no header, and {len(sheet.fields)} columns where the training rows had "
            f"{len(columns)}. Add a header that names them."
        )
    sheet.fields = [
        replace(column, name=trained.attribute.name)
        for column, trained in zip(sheet.fields, layout, strict=True)
    ]


def _find(sheet: Sheet, attribute: Attribute, columns: Sequence[StoredColumn], request: Request) -> Field:
    """The file's column for a training column, under the training name."""
    others = {column.attribute.name for column in columns} - {attribute.name}
    names = [name for name in sheet.names if name not in others]
    found = find_name(attribute.name, names)
    if found is None:
        hint = suggestion(attribute.name, sheet.names, taken=others)
        raise InputError(f"{request.label} has no column {quote(attribute.name)}, which the tree needs{hint}")
    column = sheet.fields[sheet.names.index(found)]
    if column.storage is None:
        raise InputError(f"In {request.label}, {quote(column.name)} has a type that a tree can't use.")
    return replace(column, name=attribute.name)


def _read_labels(sheet: Sheet, target: Field, trained: StoredColumn, request: Request) -> tuple[Column, int]:
    [profile] = profile_categories(request.local, sheet.rows, [target], True)
    labels = {cell: text for cell, text in values_of_cells(target, trained, profile).items() if text.strip()}
    profile = replace(profile, values=labels, known=sum(profile.cells[cell] for cell in labels))
    name, classes = quote(target.name), trained.attribute.values
    if not profile.known:
        raise InputError(f"{request.label} has no rows with a value of {name}.")
    if set(labels.values()).isdisjoint(classes):
        raise InputError(
            f"No label in {request.label} is a class of the training rows: {name} has "
            f"{listing(sorted(set(labels.values())), 4)} there, and {listing(classes, 4)} in training."
        )
    if stopped := [text for cell, text in labels.items() if cell.strip().endswith(".") != text.endswith(".")]:
        label = quote(min(stopped))
        sheet.notices.append(
            Phrase(
                f"In {request.label}, labels such as {label} differ from training's only by a full stop, "
                "and are read as the same.",
                f"{request.label} 中 {label} 等类别标记与训练集只差末尾的句点，已按同一类别处理。",
            )
        )
    profile = keep_labelled(sheet, target, profile)
    return replace(_categories(request.local, target, trained, profile, True), missing=0), profile.known


def _near_training_values(local: DuckDB, sheet: Sheet, column: Field, trained: StoredColumn) -> Profile:
    """Of a column with too many distinct cells to fetch, those that may spell a training value."""
    lowered = [exp.convert(value.lower()) for value in ("", *trained.attribute.values)]
    is_near = call("lower", call("trim", as_text(column))).isin(*lowered)
    rows = exp.select("*").from_(relation(sheet.rows)).where(is_near)
    return replace(profile_categories(local, rows, [column], True)[0], is_complete=False)


def _is_same_type(column: Field, trained: StoredColumn) -> bool:
    """Whether cells can be taken as they are, without a look at their spellings."""
    is_typed = not column.written and not trained.reading.get("written")
    return is_typed and column.storage == trained.attribute.storage and column.storage in ("text", "boolean")


def _unprofiled(column: Field, trained: StoredColumn) -> Column:
    attribute = trained.attribute
    value = column.value
    if not attribute.is_categorical:
        is_date = column.storage in ("date", "timestamp")
        if is_date != (attribute.kind == "date"):
            held = "dates" if attribute.kind == "date" else "numbers"
            raise InputError(f"{quote(column.name)} held {held} in training, and here it does not.")
        if column.storage != attribute.storage:
            value = exp.cast(value, _SQL_TYPES[attribute.storage])
    return Column(
        name=attribute.name,
        role="target" if trained.role == "target" else "feature",
        kind=attribute.kind,
        storage=attribute.storage,
        distinct_values=None,
        missing=int(attribute.has_missing),
        reason=_AS_IN_TRAINING,
        value=value,
        values=attribute.values,
        cell=as_text(column) if attribute.is_categorical else None,
        codes={text: code for code, text in enumerate(attribute.values, 1)},
        reading=trained.reading,
    )


def _categories(
    local: DuckDB, column: Field, trained: StoredColumn, profile: Profile, with_unseen: bool
) -> Column:
    attribute = trained.attribute
    value_of = values_of_cells(column, trained, profile)
    unseen = set(value_of.values()).difference(attribute.values)
    if profile.is_complete:
        values = (*attribute.values, *spellings.in_natural_order(unseen))
        cell, codes = coding(column, value_of, values)
        value = decoded(local, cell, codes, values)
        if column.storage == "text" and all(value_of.get(text) == text for text in profile.cells):
            value = column.value
    elif with_unseen:
        raise InputError(
            f"{quote(column.name)} has {profile.distinct:,} different values; the limit for a categorical "
            f"attribute is {MAX_VALUES_PER_ATTRIBUTE:,}."
        )
    else:
        values = attribute.values
        seen = {text: known for text, known in value_of.items() if known not in unseen}
        cell, codes = coding(column, seen | dict(zip(values, values, strict=True)), values)
        value = call("coalesce", decoded(local, cell, codes, values), trimmed(column))
    if attribute.storage in _SQL_TYPES:
        is_whole = attribute.storage == "number" and all(text.lstrip("-").isdecimal() for text in values)
        value = try_cast(value, "hugeint" if is_whole else _SQL_TYPES[attribute.storage])
    return replace(
        _unprofiled(column, trained),
        distinct_values=len(set(value_of.values())),
        missing=profile.rows - sum(profile.cells[text] for text in value_of) if profile.is_complete else 0,
        value=value,
        values=values,
        cell=cell,
        codes=codes,
    )
