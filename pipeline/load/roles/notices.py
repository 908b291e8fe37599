"""What to tell the user about columns that may not have been read as they were meant."""

from collections.abc import Iterator, Mapping, Sequence

from ...text import Phrase
from ..cells.spellings import as_number, strip
from ..fields import Field
from ..formats.decoding import is_code_page
from ..names import listing, quote
from ..table import Column
from .profile import Profile

_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")
_DASHES = {"-", "–", "—", "－"}
_MOST_NUMBERED_CATEGORIES = 10
_LARGEST_CODE = 9
_MOST_ROWS_WORKED_BY_HAND = 100


def spelling_notices(column: Field, profile: Profile) -> Iterator[Phrase]:
    """The spellings that were merged, and values that were not although they look like slips."""
    if not column.written:
        return
    name, values = quote(column.name), set(profile.values.values())
    merged = sorted({(strip(cell), value) for cell, value in profile.values.items() if strip(cell) != value})
    if merged:
        pairs = ", ".join(f"{quote(spelling)} → {quote(value)}" for spelling, value in merged[:3])
        pairs += ", …" if len(merged) > 3 else ""
        yield Phrase(
            f"In {name}, spellings of one value were merged: {pairs}. --keep-case keeps them apart.",
            f"{name} 列中同一取值的不同写法已合并：{pairs}。如需区分，请加 --keep-case。",
        )
    for what, plain in (
        (Phrase("punctuation", "标点"), lambda value: value.rstrip(".。").translate(_PLAIN_PUNCTUATION)),
        (Phrase("spaces", "空格"), lambda value: "".join(value.split())),
    ):
        if slips := sorted(value for value in values if value != plain(value) in values):
            slip, twin = quote(slips[0]), quote(plain(slips[0]))
            yield Phrase(
                f"In {name}, {slip} and {twin} differ only in {what.en}, and count as two values. "
                "If they are one, spell them alike.",
                f"{name} 列中 {slip} 与 {twin} 只有{what.zh}不同，仍按两个取值处理。"
                "如是同一取值，请统一写法。",
            )


def dash_notices(columns: Sequence[Column]) -> Iterator[Phrase]:
    """Textbooks print a missing cell as a dash. Beside a plus, it is a minus."""
    dashed = [
        column.name
        for column in columns
        if column.reading["written"]
        and _DASHES.intersection(column.values)
        and not {"+", "＋"} & {*column.values}
    ]
    if dashed:
        yield Phrase(
            f"A lone dash counts as a value in {listing(dashed)}. If it means missing, leave those cells "
            "empty or write ?.",
            f"{listing(dashed)} 列中单独的横线按一个取值处理。如果它表示缺失，请把这些单元格留空或写成 ?。",
        )


def code_notices(profiles: Mapping[str, Profile], rows: int) -> Iterator[Phrase]:
    """Of these numeric features, those that may be an exercise's categories, written as 0, 1 and 2."""
    coded = [
        name
        for name, profile in profiles.items()
        if profile.is_whole
        and 3 <= (profile.distinct or 0) <= 5
        and max(map(abs, profile.finite_range)) <= _LARGEST_CODE
    ]
    if coded and rows <= _MOST_ROWS_WORKED_BY_HAND:
        option = f"--categorical {quote(coded[0])}"
        yield Phrase(
            f"Read as numbers, and split at thresholds: {listing(coded)}. For a branch per value, as in a "
            f"textbook, add {option}{', and so on' * (len(coded) > 1)}.",
            f"{listing(coded)} 列按连续值处理，用划分点二分。如需像教材那样每个取值一个分支，"
            f"请加 {option}{'，其余各列同理' * (len(coded) > 1)}。",
        )


def holds_numbers(profile: Profile) -> bool:
    numbers = sum(count for cell, count in profile.cells.items() if as_number(cell.strip()) is not None)
    return numbers > 0.9 * sum(profile.cells[cell] for cell in profile.values)


def number_notices(column: Field, profile: Profile) -> Iterator[Phrase]:
    """Text that may be meant as numbers: in a typed source, or padded with zeros as amounts and codes are."""
    if column.storage != "text" or (profile.distinct or 0) <= _MOST_NUMBERED_CATEGORIES:
        return
    name = quote(column.name)
    if not column.written and holds_numbers(profile):
        yield Phrase(
            f"{name} is stored as text, but its cells look like numbers. --numeric {name} reads them so.",
            f"{name} 列以文本存储，但内容像是数字。如需按数字处理，请加 --numeric {name}。",
        )
    elif any(value.startswith("0") for value in profile.values.values()) and holds_numbers(profile):
        yield Phrase(
            f"{name} is read as codes, since some start with 0. If they are amounts, add --numeric {name}.",
            f"{name} 列有以 0 开头的取值，已按编码处理。如果它们是数量，请加 --numeric {name}。",
        )


def encoding_notices(facts: Mapping[str, str], columns: Sequence[Column]) -> Iterator[Phrase]:
    """A code page is a guess, so show what it gives. The sample is from a column that is in use."""
    encoding = facts.get("encoding", "utf-8")
    texts = (text for each in columns if each.role != "ignored" for text in (each.name, *each.values))
    if is_code_page(encoding) and (sample := next((text for text in texts if not text.isascii()), None)):
        yield Phrase(
            f"Read as {encoding} text, which gives {quote(sample)}. If that is garbled, name the encoding, "
            f"such as --encoding {'big5' if encoding == 'gb18030' else 'gbk'}.",
            f"已按 {encoding} 编码读取，读到的文字如 {quote(sample)}。如果是乱码，请用 --encoding 指定编码。",
        )
