"""Which columns are not to be features, and why."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from ...base.errors import InputError
from ...base.messages import Message, _, at_most, sentences
from ...base.sql_builder import fill
from ...engines.base import Engine
from ..fields import Field, OpenSource
from . import identifiers, key_names
from .column_options import ColumnOptions, named_by
from .notices import (
    holds_numbers,
)
from .profile import Profile

_NUMBERS_AS_TEXT = _("numbers stored as text, nearly all different; --numeric reads them as numbers")
UNUSABLE = _("its type, such as a list or a blob, can't be split")


def reasons_to_set_aside(
    engine: Engine, opened: OpenSource, profiles: Mapping[str, Profile], asked: ColumnOptions, row_count: int
) -> dict[str, Message]:
    """The columns that are not to be features, with the reasons."""
    reasons, numberings = {}, {}
    for position, column in enumerate(opened.fields):
        name, profile = column.name, profiles[column.name]
        # pandas and R write their row labels first, under no name.
        is_index = position == 0 and column.unnamed and opened.facts.get("header") != "no"
        # A named key is one for each row of the table, however many cases the row stands for.
        is_key = is_index or key_names.is_key_name(name)
        rows = max(row_count, profile.distinct or 0)
        as_key = replace(profile, known=min(profile.known, rows)) if is_key else profile
        if reason := ruled_out(column, asked):
            reasons[name] = reason
        elif asked.role_of(name) or asked.option_for(name):
            continue
        elif column.declared_role:
            reasons[name] = _("the file declares it no attribute")
        elif column.declared == "categorical" or (not is_index and _is_summed_by(column, profile, asked)):
            continue
        elif reason := identifiers.key_reason(column, as_key, is_index) or _unique_text(
            column, profile, asked
        ):
            reasons[name] = reason
        elif reason := identifiers.numbering_reason(
            column, profile, not position, partial(_is_in_order, engine, opened, column)
        ):
            numberings[name] = reason
    others = sum(not asked.role_of(name) for name in opened.names)
    if len(reasons) == others:
        reasons.pop(asked.side or "", None)
        if asked.side and not reasons:
            raise InputError(_("Beside the outcome and the sides, there is no column to find segments in."))
        raise InputError(_nothing_to_learn_from(asked.target, reasons, opened))
    # Where no other feature is left, a column that looks like row numbers is taken for a measurement.
    return reasons if len(reasons) + len(numberings) == others else reasons | numberings


def ruled_out(column: Field, asked: ColumnOptions) -> Message | None:
    """Why a column is no feature, whatever its values."""
    name = column.name
    if name in asked.ignore:
        return named_by("--entity" if name == asked.entity else "--ignore")
    if column.storage is None:
        return UNUSABLE
    if name in asked.use or asked.role_of(name):
        return None
    return _("the target is computed from it") if name in asked.behind_target else None


def _is_summed_by(column: Field, profile: Profile, asked: ColumnOptions) -> bool:
    return asked.is_total and profile.distinct is not None and identifiers.may_be_summed_by(column, profile)


def _unique_text(column: Field, profile: Profile, asked: ColumnOptions) -> Message | None:
    if column.storage not in ("text", "other"):
        return None
    reason = identifiers.unique_text_reason(profile, is_total=asked.is_total)
    return _NUMBERS_AS_TEXT if reason and not column.written and holds_numbers(profile) else reason


def _is_in_order(engine: Engine, opened: OpenSource, column: Field) -> bool:
    """Whether a column's numbers never fall from row to row. False on a server, where rows have no order."""
    query = fill("load/steps_down", rows=opened.rows, number=column.value)
    return not engine.is_remote and not engine.rows("profile", query)[0][0]


def _nothing_to_learn_from(target: str, reasons: Mapping[str, Message], opened: OpenSource) -> Message:
    if not reasons and len(opened.fields) > 1:
        return _("Beside the target and the rows' count or weight, there is no column to learn from.")
    if not reasons:
        return sentences(
            _("The table has only one column, {name!q}, so there is nothing to learn from.", name=target),
            _("If it should have more, give --delimiter.") if "delimiter" in opened.facts else None,
        )
    columns = [_("{name!q} ({reason})", name=name, reason=reason) for name, reason in reasons.items()]
    return _(
        "No column is left to learn from. Set aside: {columns}. --use COLUMN brings back an identifier.",
        columns=at_most(columns, 5),
    )
