"""Long names made short, so that they can still be told apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from os.path import commonprefix

_LONGEST_NAME = 120
_LETTERS_BEFORE_A_DIFFERENCE = 5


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
