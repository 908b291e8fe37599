"""Which training value a cell of another file stands for."""

from collections.abc import Callable, Sequence
from functools import partial

from ..fields import Field
from ..roles.profile import Profile
from ..table import StoredColumn
from . import spellings

TRUTH = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "是"), "true"),
    **dict.fromkeys(("false", "f", "no", "n", "0", "否"), "false"),
}


def values_of_cells(column: Field, trained: StoredColumn, profile: Profile) -> dict[str, str]:
    """Each cell that is not missing, with the training value that it spells or else with its own text."""
    attribute, reading = trained.attribute, trained.reading
    known = set(attribute.values)
    is_written = column.written or reading.get("written", False)
    storages = {column.storage, attribute.storage}
    missing = missing_marks(trained)
    # Ever looser ways to compare. Where two training values share a key, that key matches neither.
    keys: list[Callable[[str], object]] = []
    if is_written:
        keys.append(spellings.strip)
        if not heeds_case(trained):
            keys.append(spellings.same_value_key)
    if storages & {"number", "float"} or (is_written and spellings.are_numbers(known)):
        keys.append(partial(_number_key, exact=storages == {"text"}))
    if "boolean" in storages or (storages != {"text"} and known <= {"true", "false", "TRUE", "FALSE"}):
        keys.append(lambda text: TRUTH.get(spellings.same_value_key(text)))
    if trained.role == "target" and is_written:
        keys.append(without_full_stop)
    tables = [(key, _by_key(key, attribute.values)) for key in keys]

    merged = merged_spellings(trained)
    values = {}
    for cell in profile.cells:
        text = spellings.strip(cell) if is_written else profile.values[cell]
        if cell in known:
            values[cell] = cell
        elif is_written and text in merged:
            values[cell] = merged[text]
        elif text in known or not is_written or not {text, text.lower()} & missing:
            matches = (table.get(key(text)) for key, table in tables)
            values[cell] = next((match for match in matches if match is not None), text)
    return values


def merged_spellings(trained: StoredColumn) -> dict[str, str]:
    """The other spellings that training had of its values, without their padding."""
    seen = {spellings.strip(cell): value for cell, value in trained.reading.get("spellings", {}).items()}
    return {spelling: value for spelling, value in seen.items() if value not in (None, spelling)}


def missing_marks(trained: StoredColumn) -> set[str]:
    """A written cell is missing if it is one of these, as it stands or in lower case."""
    are_numbers = spellings.are_numbers(trained.attribute.values)
    seen = (cell for cell, value in trained.reading.get("spellings", {}).items() if value is None)
    return {*(spellings.MISSING_NUMBER if are_numbers else spellings.MISSING), *map(spellings.strip, seen)}


def heeds_case(trained: StoredColumn) -> bool:
    return bool(trained.reading.get("keep_case")) or spellings.are_codes(trained.attribute.values)


def without_full_stop(label: str) -> str:
    """Files in C4.5's format, such as UCI's adult.test, end each row with a full stop."""
    return label.removesuffix(".")


def _number_key(text: str, exact: bool) -> object:
    """Between two text files 1.0 is 1, but 007 is not 7. A typed number has no spelling to keep."""
    if exact:
        return spellings.same_value_key(text)
    return int(text) if text.isdecimal() and len(text) < 40 else spellings.as_number(text)


def _by_key(key: Callable[[str], object], values: Sequence[str]) -> dict[object, str | None]:
    table: dict[object, str | None] = {None: None}
    for value in values:
        table[key(value)] = None if key(value) in table else value
    return table
