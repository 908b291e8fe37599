"""How every report writes numbers, lists and long names, and what it calls the rules."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from os.path import commonprefix
from typing import Any, Self

from ..base.messages import Language, Message, _, plural
from ..base.text import percent as percent
from ..model.words import join_words

Words = str | Message  # a string is the same in every language

_MOST_LISTED = 8
_LONGEST_NAME = 120
_LETTERS_BEFORE_A_DIFFERENCE = 5
CRITERION_NAMES = {
    "variance": _("fall in variance"),
    "gain": _("information gain"),
    "gain-ratio": _("gain ratio"),
    "gini": _("Gini index"),
    "error": _("classification error"),
}


class Deferred(Message):
    """A message that a function words once the language is known, such as a condition of the tree."""

    @classmethod
    def of(cls, function: Callable[..., str], *arguments: Any, **keywords: Any) -> Self:
        """`say(lang)` gives `function(*arguments, lang, **keywords)`."""
        return cls("", {"function": partial(function, *arguments, **keywords)})

    def say(self, lang: Language) -> str:
        words: str = self.parameters["function"](lang)
        return words


def say(words: Words, lang: Language) -> str:
    return words if isinstance(words, str) else words.say(lang)


def joined(*parts: Words) -> Message:
    """The parts one after another, with nothing between them."""
    return Deferred.of(lambda lang: "".join(say(part, lang) for part in parts))


def all_of(conditions: Sequence[Message]) -> Message:
    """The conditions, joined by `and`."""
    return Deferred.of(lambda lang: join_words((each.say(lang) for each in conditions), lang))


def rounded(number: float) -> str:
    """Four places, or two digits of a figure that is too small for that."""
    return f"{number:.1e}" if 1e-12 < abs(number) < 5e-5 else f"{number:z.4f}"


def row_count(n: float) -> Message:
    return plural("{n:count} row", "{n:count} rows", n=n)


def leaf_count(n: int) -> Message:
    return plural("{n:,} leaf", "{n:,} leaves", n=n)


def listing(items: Sequence[str]) -> Message | list[Words]:
    """`a, b, c and 4 more`, as a parameter of a message."""
    return and_more(items[:_MOST_LISTED], len(items) - _MOST_LISTED)


def and_more(names: Sequence[Words], more: int) -> Message | list[Words]:
    return _("{names} and {n:,} more", names=list(names), n=more) if more > 0 else list(names)


def largest(sizes: Sequence[float], most: int) -> list[int]:
    """The places of the largest sizes that are not 0. Classes and values always keep the tree's order."""
    places = [place for place, size in enumerate(sizes) if size]
    return sorted(sorted(places, key=lambda place: -sizes[place])[:most])


def brief(text: str, most: int = _LONGEST_NAME) -> str:
    """Shortened in the middle, since long names often differ only at the end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"


def shortened_apart(texts: Sequence[str], shorten: Callable[[str], str]) -> list[str]:
    """Texts that `shorten` would make alike start where they differ. Any still alike are numbered."""
    short = list(map(shorten, texts))
    alike = defaultdict(list)
    for place, text in enumerate(short):
        alike[text].append(place)
    for places in (each for each in alike.values() if len(each) > 1):
        shared = commonprefix([texts[place] for place in places])  # noqa: RUF071
        start = max(shared.rfind(" ") + 1, len(shared) - _LETTERS_BEFORE_A_DIFFERENCE)
        if start > 1:
            ends = shortened_apart([f"…{texts[place][start:]}" for place in places], shorten)
            for place, end in zip(places, ends, strict=True):
                short[place] = end
    times = Counter(short)
    return [text if times[text] == 1 else f"{text} ({number})" for number, text in enumerate(short, 1)]
