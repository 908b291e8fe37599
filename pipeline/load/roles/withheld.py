"""The columns of a server's table that will be set aside, found by counts so that their values stay there."""

from collections.abc import Sequence

from sqlglot import exp

from ...engines.base import Engine
from ...sql_builder import fill
from ..fields import Field, batches
from . import identifiers
from .profile import Profile

# Counting a column's distinct values is dear, so it is done where many of the first rows differ.
_FIRST_ROWS = 1000
_SUSPECT_SHARE = 0.3


def profile_withheld(
    engine: Engine, rows: exp.Expr, ignored: Sequence[Field], undecided: Sequence[Field]
) -> dict[str, Profile]:
    """The sizes of the ignored columns, and of those undecided ones that are identifiers."""
    profiles = {column.name: _size(engine, rows, column) for column in ignored}
    for column in _suspects(engine, rows, [each for each in undecided if each.storage in ("text", "other")]):
        profile = _size(engine, rows, column)
        if identifiers.key_reason(column, profile, False) or identifiers.unique_text_reason(profile):
            profiles[column.name] = profile
    return profiles


def _size(engine: Engine, rows: exp.Expr, column: Field) -> Profile:
    [(total, known, distinct)] = engine.rows(
        "profile", fill("load/distinct_cells", rows=rows, cell=column.value)
    )
    return Profile(known, distinct, is_complete=False, rows=total)


def _suspects(engine: Engine, rows: exp.Expr, fields: Sequence[Field]) -> list[Field]:
    suspects = [column for column in fields if identifiers.is_key_name(column.name)]
    for batch in batches([column for column in fields if column not in suspects]):
        in_turn = engine.each_in_turn([exp.cast(column.value, "text") for column in batch])
        query = fill(
            "load/distinct_shares", rows=rows, parts_and_values=in_turn, first_rows=exp.convert(_FIRST_ROWS)
        )
        shares = sorted(engine.rows("profile", query))
        suspects += [batch[place] for place, distinct, known in shares if distinct >= known * _SUSPECT_SHARE]
    return suspects
