"""What to tell the user about columns that may not have been read as they were meant."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from ...base.messages import Message, _, at_most, plural, verbatim
from ...base.text import quote
from ..cells.spellings import as_number, strip
from ..fields import Field
from ..formats.decoding import is_code_page
from ..table import Column
from .profile import Profile

_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")
_MOST_NUMBERED_CATEGORIES = 10
_LARGEST_CODE = 9
_MOST_ROWS_WORKED_BY_HAND = 100

# Short words, such as 模糊 and 稍糊, are often neighbours by chance, so they must be commoner to count.
_COMMON_ROWS, _COMMON_ROWS_OF_A_SHORT_WORD, _LONGEST_SHORT_WORD = 3, 4, 3
_LONGEST_WORD = 40
_LONGEST_CODE = 4
_MOST_NOTICES = 3


def spelling_notices(column: Field, profile: Profile) -> Iterator[Message]:
    """The spellings that were merged, and values that were not although they look like slips."""
    if not column.written:
        return
    name, values = column.name, set(profile.values.values())
    merged = sorted({(strip(cell), value) for cell, value in profile.values.items() if strip(cell) != value})
    if merged:
        pairs = [verbatim(f"{quote(spelling)} → {quote(value)}") for spelling, value in merged]
        yield _(
            "In {name!q}, spellings of one value were merged: {pairs}. --keep-case keeps them apart.",
            name=name,
            pairs=at_most(pairs, 3),
        )
    if pair := _twins(values, lambda value: value.rstrip(".。").translate(_PLAIN_PUNCTUATION)):
        yield _(
            "In {name!q}, {one!q} and {other!q} differ only in punctuation, and count as two values. "
            "If they are one, spell them alike.",
            name=name,
            one=pair[0],
            other=pair[1],
        )
    if pair := _twins(values, lambda value: "".join(value.split())):
        yield _(
            "In {name!q}, {one!q} and {other!q} differ only in spaces, and count as two values. "
            "If they are one, spell them alike.",
            name=name,
            one=pair[0],
            other=pair[1],
        )
    yield from near_miss_notices(name, profile)


def _twins(values: set[str], plain: Callable[[str], str]) -> tuple[str, str] | None:
    """The first pair of values in which one is the plain form of the other."""
    return min(((value, plain(value)) for value in values if value != plain(value) in values), default=None)


def code_notices(profiles: Mapping[str, Profile], rows: int) -> Iterator[Message]:
    """Notices about numeric features that may be the categories of an exercise, coded as 0, 1 and 2."""
    coded = [
        name
        for name, profile in profiles.items()
        if profile.is_whole
        and 3 <= (profile.distinct or 0) <= 5
        and max(map(abs, profile.finite_range)) <= _LARGEST_CODE
    ]
    if coded and rows <= _MOST_ROWS_WORKED_BY_HAND:
        yield plural(
            "Read as numbers, and split at thresholds: {names!q}. For a branch per value, as in a "
            "textbook, add --categorical {first!q}.",
            "Read as numbers, and split at thresholds: {names!q}. For a branch per value, as in a "
            "textbook, add --categorical {first!q}, and so on.",
            n=len(coded),
            names=at_most(coded),
            first=coded[0],
        )


def holds_numbers(profile: Profile) -> bool:
    numbers = sum(count for cell, count in profile.cells.items() if as_number(cell.strip()) is not None)
    return numbers > 0.9 * sum(profile.cells[cell] for cell in profile.values)


def number_notices(column: Field, profile: Profile) -> Iterator[Message]:
    """Text that may be meant as numbers: in a typed source, or padded with zeros as amounts and codes are."""
    if column.storage != "text" or (profile.distinct or 0) <= _MOST_NUMBERED_CATEGORIES:
        return
    if not column.written and holds_numbers(profile):
        yield _(
            "{name!q} is stored as text, but its cells look like numbers. --numeric {name!q} reads them so.",
            name=column.name,
        )
    elif any(value.startswith("0") for value in profile.values.values()) and holds_numbers(profile):
        yield _(
            "{name!q} is read as codes, since some start with 0. If they are amounts, add "
            "--numeric {name!q}.",
            name=column.name,
        )


def encoding_notices(facts: Mapping[str, str], columns: Sequence[Column]) -> Iterator[Message]:
    """A code page is a guess, so show what it gives. The sample is from a column that is in use."""
    encoding = facts.get("encoding", "utf-8")
    texts = (text for each in columns if each.role != "ignored" for text in (each.name, *each.values))
    if is_code_page(encoding) and (sample := next((text for text in texts if not text.isascii()), None)):
        other = "big5" if encoding == "gb18030" else "gbk"
        yield _(
            "Read as {encoding} text, which gives {sample!q}. If that is garbled, name the "
            "encoding, such as --encoding {other}.",
            encoding=encoding,
            sample=sample,
            other=other,
        )


def near_miss_notices(name: str, profile: Profile) -> Iterator[Message]:
    """Notices of likely typing errors: values that occur once, and are one letter from a common value."""
    rows = Counter[str]()
    for cell, value in profile.values.items():
        rows[value] += profile.cells[cell]
    lone = [value for value in sorted(rows) if rows[value] == 1]
    # Among names, a value that occurs once is nothing odd.
    if not lone or len(lone) * 2 > len(rows):
        return
    near = defaultdict(list)
    for value, n in rows.most_common():
        common = _COMMON_ROWS if len(value) > _LONGEST_SHORT_WORD else _COMMON_ROWS_OF_A_SHORT_WORD
        if n >= common and _is_word(value):
            for key in (value, *_with_a_letter_as("\0", value), *_with_a_letter_as("", value)):
                near[key].append(value)
    told = 0
    for value in (each for each in lone if len(each) <= _LONGEST_WORD):
        # A letter was left out, changed, or added.
        found = [
            *near.get(value, ()),
            *(each for key in _with_a_letter_as("\0", value) for each in near[key]),
        ]
        found += [key for key in _with_a_letter_as("", value) if key in near[key]]
        if found and (told := told + 1) <= _MOST_NOTICES:
            yield _(
                "In {name!q}, {value!q} occurs once, and is one character from {common!q}. "
                "If it is a slip, correct it and run again.",
                name=name,
                value=value,
                common=at_most(list(dict.fromkeys(found)), 3),
            )


def _is_word(value: str) -> bool:
    """Codes such as NY and NV, or a and b, differ in one letter by design."""
    is_code = value.isascii() and (len(value) < 3 or (value.isupper() and len(value) <= _LONGEST_CODE))
    return 1 < len(value) <= _LONGEST_WORD and not is_code


def _with_a_letter_as(mark: str, value: str) -> list[str]:
    """Digits are passed over, since values such as room1 and room2 are meant to differ."""
    return [value[:place] + mark + value[place + 1 :] for place, each in enumerate(value) if each.isalpha()]
