"""--ordinal and --bands, which change attributes, and --first, which sets the top levels of the tree."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise

from ..base.errors import InputError
from ..base.messages import _, at_most
from ..base.names import match_column
from ..learn.plan import Plan
from ..load.cells.spellings import same_value_key
from ..load.table import Column, Table
from ..model.attribute import Attribute
from ..model.durations import clock_seconds, duration_seconds
from ..model.split import Split, branch_for_each
from ..options import Options


def feature_named(table: Table, name: str, option: str) -> int:
    """The position among the features of the column that an option names."""
    features = [column.name for column in table.features]
    name = match_column(name, [column.name for column in table.columns])
    if name == table.target.name:
        raise InputError(
            _("{option} {name!q} can't be split on: it is the target.", option=option, name=name)
        )
    if table.named(name).role == "side":
        raise InputError(
            _("{option} {name!q} can't be split on: it tells the two sides apart.", option=option, name=name)
        )
    if name not in features:
        raise InputError(
            _(
                "{option} {name!q} can't be split on: it is set aside. `gaintree run` takes it with --use.",
                option=option,
                name=name,
            )
        )
    return features.index(name)


def with_orders_and_bands(table: Table, options: Options, *, may_lack_values: bool) -> Table:
    """The table with --ordinal and --bands applied. A batch's table may lack values that --ordinal lists."""
    changed = {
        column.name: in_order(column, order, may_lack_values=True)
        for column in table.features
        if (order := column.reading.order)
    }
    changed |= {
        column.name: replace(in_order(column, listed, may_lack_values=True), reading=column.reading)
        for column in table.features
        if (listed := column.reading.listed)
    }
    for name, values in options.ordinal.items():
        column = table.features[feature_named(table, name, "--ordinal")]
        changed[column.name] = in_order(column, values, may_lack_values=may_lack_values)
    for name, texts in options.bands.items():
        column = table.features[feature_named(table, name, "--bands")]
        if column.kind == "categorical":
            raise InputError(
                _("--bands is for numbers or dates, and {name!q} holds categories.", name=column.name)
            )
        bands = [threshold_given(column.attribute, text, "--bands") for text in texts]
        if any(low >= high for low, high in pairwise(bands)):
            raise InputError(
                _(
                    "The --bands of {name!q} must rise from each to the next; got {given}.",
                    name=column.name,
                    given=texts,
                )
            )
        changed[column.name] = column.read_with(bands=tuple(bands))
    return replace(table, columns=tuple(changed.get(column.name, column) for column in table.columns))


def in_order(column: Column, wanted: Sequence[str], *, may_lack_values: bool) -> Column:
    alike = {same_value_key(value): value for value in column.values}
    found = {text: text if text in column.values else alike.get(same_value_key(text)) for text in wanted}
    values = tuple(dict.fromkeys(value for value in found.values() if value is not None))
    if not may_lack_values and (unknown := [text for text, value in found.items() if value is None]):
        raise InputError(
            _(
                "--ordinal lists {unknown!q}, but the values of {name!q} are {values!q}.",
                unknown=at_most(unknown),
                name=column.name,
                values=at_most(column.values),
            )
        )
    if left_out := [value for value in column.values if value not in values]:
        raise InputError(
            _(
                "--ordinal must list every value of {name!q}; it leaves out {values!q}.",
                name=column.name,
                values=at_most(left_out),
            )
        )
    new_code = {value: code for code, value in enumerate(values, 1)}
    codes = {cell: new_code[column.values[code - 1]] for cell, code in column.codes.items()}
    reading = replace(column.reading, order=(), ordered=True)
    return replace(column, values=values, codes=codes, reading=reading)


def threshold_given(attribute: Attribute, text: str, option: str) -> float:
    """A number, a date as seconds since 1970, or a time of day or a duration as seconds."""
    if attribute.seconds_as:
        is_clock = attribute.seconds_as == "clock"
        if (seconds := (clock_seconds if is_clock else duration_seconds)(text)) is not None:
            return seconds
        raise InputError(
            _(
                "{option} takes a time such as {example} for {name!q}; got {given!q}.",
                option=option,
                example="08:30" if is_clock else "1d12h30m",
                name=attribute.name,
                given=text,
            )
        )
    with suppress(ValueError):
        if attribute.kind != "date" and math.isfinite(float(text)):
            return float(text)
        if attribute.kind == "date":
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if attribute.kind == "date":
        raise InputError(
            _(
                "{option} takes a date such as 2024-01-31 for {name!q}; got {given!q}.",
                option=option,
                name=attribute.name,
                given=text,
            )
        )
    raise InputError(
        _(
            "{option} takes a number for {name!q}; got {given!q}.",
            option=option,
            name=attribute.name,
            given=text,
        )
    )


def plan_of_first(table: Table, names: Sequence[str], *, spread: bool) -> Plan | None:
    """The plan of --first: a branch for each value or band, or else a number's best threshold."""
    plan = None
    for position in reversed(dict.fromkeys(feature_named(table, name, "--first") for name in names)):
        attribute = table.features[position].attribute
        branches = branch_for_each(len(attribute.values), with_missing=attribute.has_missing and not spread)
        splits = (Split(position, attribute.bands or None, branches),) if attribute.is_coded else ()
        plan = Plan(
            position, splits, below=dict.fromkeys(range(len(attribute.values) + 3), plan) if plan else {}
        )
    return plan
