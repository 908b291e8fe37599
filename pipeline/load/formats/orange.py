"""The two rows below the header in which Orange's .tab files declare each column's kind and role."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from ...model.attribute import Kind
from ..fields import Field

_KINDS: dict[str, Kind | None] = {
    **dict.fromkeys(("discrete", "d", "categorical"), "categorical"),
    **dict.fromkeys(("continuous", "c", "numeric", "n"), "numeric"),
    **dict.fromkeys(("time", "t", "string", "s", "text", "")),
}
_ROLES = ("class", "meta", "ignore", "weight")


def _flags(cell: str) -> list[str]:
    """A role may be cut to its first letter, and stand beside notes such as unit=cm."""
    initials = {role[0]: role for role in _ROLES}
    return [initials.get(word, word) for word in cell.lower().split() if "=" not in word]


def are_declarations(rows: Sequence[Sequence[str]]) -> bool:
    if len(rows) < 2 or not any(rows[0]):
        return False
    kinds, roles = rows
    # A list of a column's values may stand for its kind. Single letters alone could be a table's cells.
    return (
        all(kind in _KINDS or " " in kind for kind in kinds)
        and all(flag in _ROLES for cell in roles for flag in _flags(cell))
        and any(
            word in (*_ROLES, "discrete", "continuous") for cell in (*kinds, *roles) for word in cell.split()
        )
    )


def as_declared(fields: Sequence[Field], rows: Sequence[Sequence[str]]) -> list[Field]:
    declared = list(fields)
    for place, (kind, roles) in enumerate(list(zip_longest(*rows, fillvalue=""))[: len(fields)]):
        column, flags = replace(fields[place], declared=_KINDS.get(kind, "categorical")), _flags(roles)
        if "class" in flags:
            column = replace(column, declared_role="target")
        elif "weight" in flags:
            column = replace(column, declared_role="weight")
        elif flags or kind in ("string", "s", "text"):
            column = replace(column, declared_role="ignored")
        declared[place] = column
    return declared
