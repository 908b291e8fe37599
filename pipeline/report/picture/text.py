"""Text in a picture. Its width is estimated, because only the reader's machine knows the font."""

import re
from functools import lru_cache
from html import escape
from itertools import accumulate
from unicodedata import east_asian_width

from ...base.text import printable

CHINESE_FONTS = "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC'"
FONTS = f"Arial, Helvetica, 'Liberation Sans', {CHINESE_FONTS}, 'Noto Sans', 'DejaVu Sans', sans-serif"
_LONGEST_TOOLTIP = 300
# A word keeps the punctuation and the space that follow it.
_WORD = re.compile(r"(?:[\u3400-\u9fff]|[^\s\u3400-\u9fff]+)[，。；：、）]*\s*")


def is_wide(character: str) -> bool:
    return east_asian_width(character) in "WF"


@lru_cache(maxsize=4096)
def _ems(character: str) -> float:
    """A character's width in bold Arial, erring on the wide side."""
    if character in "MWm@%…—" or is_wide(character):
        return 1.0
    if character in " .,:;'!|()-fijlrtI":
        return 0.33
    return 0.74 if character.isupper() else 0.59


def text_width(text: str, size: float) -> int:
    return round(sum(map(_ems, text)) * size)


def shortened(text: str, size: float, room: int) -> str:
    """Shortens text to a width by cutting its middle, since long names often differ only at the end."""
    text = printable(text if len(text) <= 2 * room else text[:room] + text[-room:])
    if text_width(text, size) <= room:
        return text
    half = (room / size - 1) / 2
    head, tail = (sum(ems <= half for ems in accumulate(map(_ems, end))) for end in (text, text[::-1]))
    return f"{text[:head]}…{text[-tail:]}"


def in_lines(text: str, size: float, room: int) -> tuple[str, ...]:
    """One line if it fits, and otherwise two halves: parted between values or words, near the middle."""
    if text_width(text, size) <= room:
        return (text,) if text else ()
    ends = list(accumulate(map(_ems, text)))

    def unevenness(place: int) -> float:
        ends_a_value = text[place] == "、" or text[place - 1 : place + 1] == ", "
        return abs(ends[place] - ends[-1] / 2) + (0 if ends_a_value else 3 if text[place] == " " else 12)

    cut = min(range(len(text)), key=unevenness) + 1
    return text[:cut].rstrip(), text[cut:]


def wrapped(text: str, size: float, room: int) -> list[str]:
    """A paragraph's lines. They break at spaces, or between Chinese characters."""
    lines = [""]
    for word in _WORD.findall(printable(text)):
        if lines[-1] and text_width((lines[-1] + word).rstrip(), size) > room:
            lines.append("")
        lines[-1] += word
    return [shortened(line.rstrip(), size, room) for line in lines]


def text_svg(text: str, x: float, y: float, size: int, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" font-size="{size}"{style}>{escape(text, quote=False)}</text>'


def tooltip_svg(text: str) -> str:
    shown = text if len(text) <= _LONGEST_TOOLTIP else text[:_LONGEST_TOOLTIP] + "…"
    return f"<title>{escape(printable(shown), quote=False)}</title>"
