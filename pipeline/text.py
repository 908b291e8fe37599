"""Text for people: phrases in both languages, and users' text made safe to show."""

import locale
import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

Language = Literal["en", "zh"]
# Takes a line that says what long work is doing now.
Progress = Callable[[str], None]

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_LONGEST_FOLDER_NAME = 60


class Phrase(NamedTuple):
    """One statement, in English and in Chinese."""

    en: str
    zh: str

    def say(self, lang: Language) -> str:
        return self.zh if lang == "zh" else self.en


def system_locale() -> str:
    """The user's language and region, such as zh_CN, whether or not that locale is installed."""
    for variable in ("LC_ALL", "LC_MESSAGES", "LANG"):
        if name := os.environ.get(variable):
            return name
    if sys.platform == "win32":
        from ctypes import windll

        return locale.windows_locale.get(windll.kernel32.GetUserDefaultUILanguage(), "")
    return ""


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or break XML, such as `\\x1b`."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """The wanted column name, or else `name_2`, `name_3` and so on. SQL names ignore case."""
    lowered = {name.lower() for name in taken}
    name, number = wanted, 1
    while name.lower() in lowered:
        number += 1
        name = f"{wanted}_{number}"
    return name


def folder_name(text: str) -> str:
    """A name that is one ordinary, visible folder on every system, whatever the text holds."""
    name = re.sub(r'[<>:"/\\|?*]', "_", _CONTROL.sub("_", text))[:_LONGEST_FOLDER_NAME].strip(". ") or "_"
    return f"_{name}" if _WINDOWS_DEVICE.fullmatch(name) else name


def count(n: float) -> str:
    """A number of rows, which is a fraction only where rows are spread."""
    return f"{n:.1e}" if 1e-12 < n < 5e-4 else f"{n:z,.3f}".rstrip("0").removesuffix(".")
