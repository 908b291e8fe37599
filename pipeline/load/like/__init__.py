"""Validation, test and prediction files: their columns are read as the training rows' were."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from ...base.errors import InputError
from ...base.messages import _
from ...base.sql_builder import relation
from ..cells.categories import as_text, trimmed
from ..cells.interpret import TypeHint, interpret
from ..cells.matching import typed_text
from ..cells.missing_codes import with_missing_codes
from ..class_counts import read_class_counts_like
from ..derive.asked import check_values
from ..derive.derivation import Derivation, source_columns
from ..fields import Field, OpenSource, Request, count_if
from ..formats.extras import drop_empty_columns
from ..locate import can_read, find_field, has_field, name_by_position
from ..roles.amounts import AMOUNTS, sizes
from ..roles.profile import Profiler
from ..table import Column, StoredColumn, Table
from .columns import check_typed_percentages, is_same_type, near_training_values, unprofiled, with_categories
from .group import dividing_column, is_in_group, name_of_own_group
from .labels import read_target_and_amounts, stand_in_for_labels


def read_like(
    opened: OpenSource, columns: Sequence[StoredColumn], request: Request, may_lack_labels: bool
) -> Table:
    """With `may_lack_labels` the rows that have no label stay, and the table's `filters` pick the others."""
    local, need_target = request.local, not request.keep_every_row
    needed = [c for c in columns if c.role == "feature" or (c.role == "target" and need_target)]
    if opened.facts.get("header") == "no":
        name_by_position(opened, columns, request)
    elif {c.name for c in opened.fields if c.unnamed}.isdisjoint(
        c.attribute.name for c in source_columns(needed, columns)
    ):
        drop_empty_columns(opened, local)
    if need_target:
        read_class_counts_like(opened, columns, request)
    originals = tuple(opened.fields)
    _find_group(opened, columns, request)
    stand_in = stand_in_for_labels(opened, columns, request) if may_lack_labels else None
    if need_target:
        needed += [c for c in columns if c.role in AMOUNTS and can_read(opened, c, columns)]
    inputs: dict[str, exp.Expr] = {}
    opened.fields = [
        stand_in
        if stand_in and column.role == "target"
        else _field_for(opened, column, columns, request, inputs)
        for column in needed
    ]
    read: dict[int, Column] = {}
    has_label: tuple[exp.Expr, ...] = ()
    if need_target:
        read, has_label = read_target_and_amounts(opened, needed, request, may_lack_labels)
    row_count = local.rows("profile", exp.select("count(*)").from_(relation(opened.rows)))[0][0]

    hints = {
        attribute.name: TypeHint(attribute.kind, True, reading)
        for (attribute, _, reading), column in zip(needed, opened.fields, strict=True)
        if not attribute.is_categorical and column.storage == "text"
    }
    check_typed_percentages(opened, needed, local)
    interpret(opened, request, hints)
    opened.tell_about(opened.names)
    features = [place for place, column in enumerate(needed) if column.role == "feature"]
    for place in features:
        read[place] = unprofiled(opened.fields[place], needed[place])

    categories = [
        place
        for place in features
        if needed[place].attribute.is_categorical
        and (need_target or not is_same_type(opened.fields[place], needed[place]))
    ]
    found = Profiler(local, opened.rows).categories([opened.fields[place] for place in categories])
    for place, profile in zip(categories, found, strict=True):
        column, trained = opened.fields[place], needed[place]
        if not profile.is_complete and not need_target:
            profile = near_training_values(local, opened, column, trained)
        read[place] = with_categories(local, column, trained, profile, need_target)
    numbers = [place for place in features if need_target and not needed[place].attribute.is_categorical]
    typed = [replace(opened.fields[place], value=read[place].value) for place in numbers]
    for place, profile in zip(numbers, Profiler(local, opened.rows).numbers(typed), strict=True):
        read[place] = replace(
            read[place], finite_range=profile.finite_range, missing=row_count - profile.known
        )
    count = next((column for column in read.values() if column.role == "count"), None)
    return Table(
        engine=local,
        rows=opened.rows,
        row_count=row_count,
        counted_cases=sizes(local, opened.rows, count.value)[1] if count else None,
        columns=tuple(read[place] for place in sorted(read)),
        filters=has_label,
        notices=tuple(opened.notices),
        facts=opened.facts,
        originals=originals,
    )


def _find_group(opened: OpenSource, columns: Sequence[StoredColumn], request: Request) -> None:
    """Count the rows that are of other groups than the run's, and leave them out unless all are needed."""
    column = dividing_column(columns)
    if column is None or not can_read(opened, column, columns):
        return
    is_own = is_in_group(opened, _field_for(opened, column, columns, request, {}), column, request)
    query = exp.select("count(*)", count_if(is_own)).from_(relation(opened.rows))
    [(rows, own)] = request.local.rows("group", query)
    opened.facts["other_groups_rows"] = str(rows - own)
    if own == rows:
        return
    group = name_of_own_group(column)
    if request.keep_every_row:
        opened.notices.append(
            _(
                "This tree learned from the group {group} alone. Other groups have {n:,} of the {rows:,} "
                "rows, and it may predict those badly.",
                group=group,
                n=rows - own,
                rows=rows,
            )
        )
    elif own:
        opened.keep(is_own)
    else:
        raise InputError(
            _("{source} has no row of this run's group, {group}.", source=request.label, group=group)
        )


def _field_for(
    opened: OpenSource,
    column: StoredColumn,
    columns: Sequence[StoredColumn],
    request: Request,
    inputs: dict[str, exp.Expr],
) -> Field:
    """A derived column is computed, unless the file has it in place of its inputs. `inputs` are read once."""
    attribute, derivation = column.attribute, Derivation.of(column.reading)
    own = derivation.input_columns(columns) if derivation else []
    lacks_inputs = not all(has_field(opened, each.attribute, columns) for each in own)
    if derivation is None or (lacks_inputs and has_field(opened, attribute, columns)):
        return _own_field(opened, column, columns, request)
    for each in own:
        if each.attribute.name not in inputs:
            inputs[each.attribute.name] = _input(opened, each, columns, request)
    derived = derivation.field(attribute.name, attribute.storage, inputs, request.local.dialect)
    check_values(request.local, opened.rows, derived)
    return derived


def _own_field(
    opened: OpenSource, trained: StoredColumn, columns: Sequence[StoredColumn], request: Request
) -> Field:
    found = find_field(opened, trained.attribute, columns, request)
    return with_missing_codes(found, trained.reading.na)


def _input(
    opened: OpenSource, trained: StoredColumn, columns: Sequence[StoredColumn], request: Request
) -> exp.Expr:
    """The clean cell that an expression sees."""
    attribute, local = trained.attribute, request.local
    alone = OpenSource(
        opened.rows, [_own_field(opened, trained, columns, request)], opened.facts, opened.notices
    )
    if not attribute.is_categorical:
        check_typed_percentages(alone, [trained], local)
        if alone.fields[0].storage == "text":
            interpret(alone, request, {attribute.name: TypeHint(attribute.kind, True, trained.reading)})
    alone.tell_about(alone.names)
    [column] = alone.fields
    if not attribute.is_categorical:
        return unprofiled(column, trained).value
    if not attribute.values:
        text = as_text(column)
        return trimmed(replace(column, value=text)) if column.written else typed_text(text, trained)
    [profile] = Profiler(local, opened.rows).categories([column])
    if not profile.is_complete:
        profile = near_training_values(local, opened, column, trained)
    return with_categories(local, column, trained, profile, False).value
