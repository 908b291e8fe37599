"""Validation, test and prediction files: their columns are read as the training rows' were."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from ..engines.duckdb import DuckDB
from ..errors import InputError
from ..limits import MAX_VALUES_PER_ATTRIBUTE
from ..messages import Message, _, at_most
from ..names import find_name
from ..sql_builder import call, relation
from .cells import spellings
from .cells.categories import as_text, coding, decoded, trimmed
from .cells.interpret import Wish, interpret, interpret_alone
from .cells.matching import values_of_cells
from .derive.asked import check_values
from .derive.derivation import Derivation, source_columns
from .fields import Field, Intake, Request, try_cast
from .formats.extras import drop_empty_columns
from .locate import can_read, find_field, has_field, name_by_position, names_open_to
from .roles.amounts import AMOUNTS, keep_amounts, sizes
from .roles.labels import keep_labelled, keep_measured
from .roles.measurement import profile_finite
from .roles.profile import Profile, Profiler, profile_numbers
from .table import Column, StoredColumn, Table

_SQL_TYPES = {
    "boolean": "boolean",
    "number": "double",
    "float": "double",
    "date": "date",
    "timestamp": "timestamp",
}
_LARGEST_LIKELY_RATE = 5  # 500%
_AS_IN_TRAINING = _("as in training")


def read_like(
    intake: Intake, columns: Sequence[StoredColumn], request: Request, may_lack_labels: bool
) -> Table:
    local, need_target = request.local, not request.keep_every_row
    needed = [c for c in columns if c.role == "feature" or (c.role == "target" and need_target)]
    if intake.facts.get("header") == "no":
        name_by_position(intake, columns, request)
    elif {c.name for c in intake.fields if c.unnamed}.isdisjoint(
        c.attribute.name for c in source_columns(needed, columns)
    ):
        drop_empty_columns(intake, local)
    originals = tuple(intake.fields)
    stand_in = _stand_in_for_labels(intake, columns, request) if may_lack_labels else None
    if need_target:
        needed += [c for c in columns if c.role in AMOUNTS and can_read(intake, c, columns)]
    inputs: dict[str, exp.Expr] = {}
    intake.fields = [
        stand_in
        if stand_in and column.role == "target"
        else _field_for(intake, column, columns, request, inputs)
        for column in needed
    ]
    read: dict[int, Column] = {}
    if need_target:
        read, row_count = _read_target_and_amounts(intake, needed, request)
    else:
        row_count = local.rows("profile", exp.select("count(*)").from_(relation(intake.rows)))[0][0]

    wishes = {
        attribute.name: Wish(attribute.kind, True, reading)
        for (attribute, _, reading), column in zip(needed, intake.fields, strict=True)
        if not attribute.is_categorical and column.storage == "text"
    }
    _check_typed_percentages(intake, needed, local)
    interpret(intake, request, wishes)
    intake.tell_about(intake.names)
    features = [place for place, column in enumerate(needed) if column.role == "feature"]
    for place in features:
        read[place] = _unprofiled(intake.fields[place], needed[place])

    categories = [
        place
        for place in features
        if needed[place].attribute.is_categorical
        and (need_target or not _is_same_type(intake.fields[place], needed[place]))
    ]
    found = Profiler(local, intake.rows, keep_case=True).categories(
        [intake.fields[place] for place in categories]
    )
    for place, profile in zip(categories, found, strict=True):
        column, trained = intake.fields[place], needed[place]
        if not profile.is_complete and not need_target:
            profile = _near_training_values(local, intake, column, trained)
        read[place] = _categories(local, column, trained, profile, need_target)
    numbers = [place for place in features if need_target and not needed[place].attribute.is_categorical]
    typed = [replace(intake.fields[place], value=read[place].value) for place in numbers]
    for place, profile in zip(numbers, profile_numbers(local, intake.rows, typed), strict=True):
        read[place] = replace(
            read[place], finite_range=profile.finite_range, missing=row_count - profile.known
        )
    count = next((column for column in read.values() if column.role == "count"), None)
    return Table(
        engine=local,
        rows=intake.rows,
        row_count=row_count,
        counted_cases=sizes(local, intake.rows, count.value)[1] if count else None,
        columns=tuple(read[place] for place in sorted(read)),
        notices=tuple(intake.notices),
        facts=intake.facts,
        originals=originals,
    )


def _field_for(
    intake: Intake,
    column: StoredColumn,
    columns: Sequence[StoredColumn],
    request: Request,
    inputs: dict[str, exp.Expr],
) -> Field:
    """A derived column is computed, unless the file has it in place of its inputs. `inputs` are read once."""
    attribute, derivation = column.attribute, Derivation.of(column.reading)
    own = derivation.input_columns(columns) if derivation else []
    lacks_inputs = not all(has_field(intake, each.attribute, columns) for each in own)
    if derivation is None or (lacks_inputs and has_field(intake, attribute, columns)):
        return find_field(intake, attribute, columns, request)
    for each in own:
        if each.attribute.name not in inputs:
            inputs[each.attribute.name] = _input(intake, each, columns, request)
    derived = derivation.field(attribute.name, attribute.storage, inputs, request.local.dialect)
    check_values(request.local, intake.rows, derived)
    return derived


def _input(
    intake: Intake, trained: StoredColumn, columns: Sequence[StoredColumn], request: Request
) -> exp.Expr:
    """The clean cell that an expression sees."""
    attribute, local = trained.attribute, request.local
    alone = Intake(
        intake.rows, [find_field(intake, attribute, columns, request)], intake.facts, intake.notices
    )
    if not attribute.is_categorical:
        _check_typed_percentages(alone, [trained], local)
        if alone.fields[0].storage == "text":
            interpret(alone, request, {attribute.name: Wish(attribute.kind, True, trained.reading)})
    alone.tell_about(alone.names)
    [column] = alone.fields
    if not attribute.is_categorical:
        return _unprofiled(column, trained).value
    if not attribute.values:
        return trimmed(
            replace(column, value=as_text(column), written=column.written or trained.reading["written"])
        )
    [profile] = Profiler(local, intake.rows, keep_case=True).categories([column])
    if not profile.is_complete:
        profile = _near_training_values(local, intake, column, trained)
    return _categories(local, column, trained, profile, False).value


def _stand_in_for_labels(intake: Intake, columns: Sequence[StoredColumn], request: Request) -> Field | None:
    """Where the target is absent or blank, one label for all rows, so that they can still be counted."""
    target = next(column for column in columns if column.role == "target")
    attribute, filled = target.attribute, []
    for each in (target, *source_columns([target], columns)) if can_read(intake, target, columns) else ():
        if name := find_name(each.attribute.name, names_open_to(intake, each.attribute, columns)):
            text = call("trim", exp.cast(intake.named(name).value, "text"))
            filled.append(call("count", call("nullif", text, exp.convert(""))))
    query = exp.select("count(*)", *filled).from_(relation(intake.rows))
    [(rows, *labelled)] = request.local.rows("profile", query)
    if not rows:
        raise InputError(_("{source} has no rows.", source=request.label))
    if any(labelled):
        return None
    intake.facts["unlabelled"] = "yes"
    if attribute.is_categorical:
        label = exp.cast(exp.convert(attribute.values[0]), "text")
        return Field(attribute.name, "text", label, label)
    centre = exp.cast(exp.convert(target.reading["centre"]), "double")
    return Field(attribute.name, "number", centre, centre)


def _check_typed_percentages(intake: Intake, needed: Sequence[StoredColumn], local: DuckDB) -> None:
    """A typed 50 is more likely 50% than the 5000% that it would be taken for."""
    rates = [
        column
        for column, trained in zip(intake.fields, needed, strict=True)
        if trained.reading.get("scale") == "percent" and column.storage == "number" and not column.written
    ]
    for column, profile in zip(rates, profile_numbers(local, intake.rows, rates), strict=True):
        if abs(largest := max(profile.finite_range, key=abs)) > _LARGEST_LIKELY_RATE:
            raise InputError(
                _(
                    "{name!q} held percentages in training, where 50% is 0.5, and here it has "
                    "{largest:g}. Give it as fractions.",
                    name=column.name,
                    largest=largest,
                )
            )


def _read_target_and_amounts(
    intake: Intake, needed: Sequence[StoredColumn], request: Request
) -> tuple[dict[int, Column], int]:
    """By their places among the needed columns, with the number of rows that count and have a label."""
    places = {column.role: place for place, column in enumerate(needed)}
    target, trained = intake.fields[places["target"]], needed[places["target"]]
    read = {}
    for amount in (amount for amount in AMOUNTS if amount in places):
        place = places[amount]
        typed = _as_in_training(intake, intake.fields[place], needed[place], request)
        intake.put(kept := keep_amounts(request.local, intake, target, amount, typed))
        [profile] = profile_numbers(request.local, intake.rows, [kept])
        column = _unprofiled(kept, needed[place])
        read[place] = replace(column, role=amount, value=kept.value, finite_range=profile.finite_range)
    read_target = _read_labels if trained.attribute.is_categorical else _read_measurements
    read[places["target"]], row_count = read_target(intake, target, trained, request)
    return read, row_count


def _as_in_training(intake: Intake, column: Field, trained: StoredColumn, request: Request) -> Field:
    if column.storage != "text":
        return column
    return interpret_alone(intake, request, column, Wish("numeric", True, trained.reading))


def _read_measurements(
    intake: Intake, target: Field, trained: StoredColumn, request: Request
) -> tuple[Column, int]:
    intake.put(target := _as_in_training(intake, target, trained, request))
    column = _unprofiled(target, trained)
    profile = profile_finite(request.local, intake, target)
    if not profile.known:
        raise InputError(_no_labels(target, request))
    keep_measured(intake, target, profile)
    return replace(column, finite_range=profile.finite_range), profile.known


def _no_labels(target: Field, request: Request) -> Message:
    return _("{source} has no rows with a value of {name!q}.", source=request.label, name=target.name)


def _read_labels(
    intake: Intake, target: Field, trained: StoredColumn, request: Request
) -> tuple[Column, int]:
    [profile] = Profiler(request.local, intake.rows, keep_case=True).categories([target])
    labels = {cell: text for cell, text in values_of_cells(target, trained, profile).items() if text.strip()}
    profile = replace(profile, values=labels, known=sum(profile.cells[cell] for cell in labels))
    classes = trained.attribute.values
    if not profile.known:
        raise InputError(_no_labels(target, request))
    if set(labels.values()).isdisjoint(classes):
        raise InputError(
            _(
                "No label in {source} is a class of the training rows: {name!q} has {labels!q} there, "
                "and {classes!q} in training.",
                source=request.label,
                name=target.name,
                labels=at_most(sorted(set(labels.values())), 4),
                classes=at_most(classes, 4),
            )
        )
    if stopped := [text for cell, text in labels.items() if cell.strip().endswith(".") != text.endswith(".")]:
        intake.notices.append(
            _(
                "In {source}, labels such as {label!q} differ from training's only by a full stop, "
                "and are read as the same.",
                source=request.label,
                label=min(stopped),
            )
        )
    profile = keep_labelled(intake, target, profile)
    return replace(_categories(request.local, target, trained, profile, True), missing=0), profile.known


def _near_training_values(local: DuckDB, intake: Intake, column: Field, trained: StoredColumn) -> Profile:
    """Of a column with too many distinct cells to fetch, those that may spell a training value."""
    lowered = [exp.convert(value.lower()) for value in ("", *trained.attribute.values)]
    is_near = call("lower", call("trim", as_text(column))).isin(*lowered)
    rows = exp.select("*").from_(relation(intake.rows)).where(is_near)
    return replace(Profiler(local, rows, keep_case=True).categories([column])[0], is_complete=False)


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
            if attribute.kind != "date":
                raise InputError(
                    _("{name!q} held numbers in training, and here it does not.", name=column.name)
                )
            raise InputError(_("{name!q} held dates in training, and here it does not.", name=column.name))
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
        cell, codes = coding(column, value_of, values, profile.cells)
        value = decoded(local, cell, codes, values)
        if column.storage == "text" and all(value_of.get(text) == text for text in profile.cells):
            value = column.value
    elif with_unseen:
        raise InputError(
            _(
                "{name!q} has {distinct:,} different values; the limit for a categorical attribute is "
                "{limit:,}.",
                name=column.name,
                distinct=profile.distinct,
                limit=MAX_VALUES_PER_ATTRIBUTE,
            )
        )
    else:
        values = attribute.values
        seen = {text: known for text, known in value_of.items() if known not in unseen}
        cell, codes = coding(column, seen | dict(zip(values, values, strict=True)), values, profile.cells)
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
