"""Column names: making a header's names usable, and finding the column that the user means."""

import unicodedata
from collections.abc import Collection, Sequence

from ..errors import InputError
from ..text import quote as quote
from ..text import unused_name

_NAMES_TO_LIST = 12


def fold(text: str) -> str:
    """What spellings have in common when they differ only in letter case or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def find_name(name: str, names: Sequence[str]) -> str | None:
    """The name itself, or else the only one that differs from it just in case or Unicode form."""
    if name in names:
        return name
    alike = [other for other in names if fold(other) == fold(name)]
    return alike[0] if len(alike) == 1 else None


def match_column(name: str, names: Sequence[str], what: str = "column") -> str:
    """Like `find_name`, but a name that is not there is an error."""
    found = find_name(name, names)
    if found is not None:
        return found
    raise InputError(f"There is no {what} {quote(name)}{suggestion(name, names, what)}")


def suggestion(name: str, names: Sequence[str], what: str = "column", taken: Collection[str] = ()) -> str:
    """The end of a sentence that says a name was not found. Names that are `taken` can't be meant."""
    from difflib import get_close_matches

    by_folded = {fold(other): other for other in names if other not in taken}
    if close := get_close_matches(fold(name), by_folded, n=1):
        return f"; did you mean {quote(by_folded[close[0]])}?"
    return f". The {what}s are {listing(names)}."


def listing(names: Sequence[str], most: int = _NAMES_TO_LIST) -> str:
    return ", ".join(map(quote, names[:most])) + (", …" if len(names) > most else "")


def unique_names(header: Sequence[str]) -> list[str]:
    """Names that differ even to SQL, which ignores case: `a,a,` becomes `a,a_2,column3`."""
    reserved = {name.lower() for name in header}
    taken: set[str] = set()
    names = []
    for number, written in enumerate(header, 1):
        name = written
        if not name or name.lower() in taken:
            name = name or f"column{number}"
            if name.lower() in reserved or name.lower() in taken:
                name = unused_name(name, reserved | taken)
        taken.add(name.lower())
        names.append(name)
    return names


def rows_text(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
