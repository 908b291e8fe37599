"""The columns of a server's table that will be set aside, found by counts so that their values stay there."""

from collections.abc import Sequence

from sqlglot import exp

from ...base.sql_builder import fill
from ...engines.base import Engine
from ..fields import Field, batches
from . import identifiers, key_names
from .profile import Profile, Profiler

# Counting a column's distinct values is costly, so it is done only where many of the first rows differ.
_FIRST_ROWS = 1000
_SUSPECT_SHARE = 0.3


def profile_withheld(
    profiler: Profiler, ignored: Sequence[Field], undecided: Sequence[Field], *, is_total: bool
) -> dict[str, Profile]:
    """The sizes of the ignored columns, and of those undecided ones that are identifiers."""
    engine, rows = profiler.engine, profiler.rows
    profiles = {column.name: profiler.size(column) for column in ignored}
    for column in _suspects(engine, rows, [each for each in undecided if each.storage in ("text", "other")]):
        profile = profiler.size(column)
        if is_total and identifiers.may_be_summed_by(column, profile):
            continue
        is_key = profiler.count is not None and key_names.is_key_name(column.name)
        by_rows = Profiler(engine, rows).size(column) if is_key else profile
        is_unique = identifiers.unique_text_reason(profile, is_total=is_total)
        if is_unique or identifiers.key_reason(column, by_rows, False):
            profiles[column.name] = profile
    return profiles


def _suspects(engine: Engine, rows: exp.Expr, fields: Sequence[Field]) -> list[Field]:
    suspects = [
        each for each in fields if key_names.is_key_name(each.name) or key_names.may_be_key(each.name)
    ]
    for batch in batches([column for column in fields if column not in suspects]):
        in_turn = engine.each_in_turn([exp.cast(column.value, "text") for column in batch], _FIRST_ROWS)
        query = fill(
            "load/distinct_shares", rows=rows, parts_and_values=in_turn, first_rows=exp.convert(_FIRST_ROWS)
        )
        shares = sorted(engine.rows("profile", query))
        suspects += [batch[place] for place, distinct, known in shares if distinct >= known * _SUSPECT_SHARE]
    return suspects
