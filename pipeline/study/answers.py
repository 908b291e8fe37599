"""A number as a student writes it, with the precision that it claims."""

import math
import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

FEWEST_PLACES = 2
_MOST_PLACES = 9
_NUMBER = r"[-+]?(?:\d{1,15}\.?\d{0,30}|\.\d{1,30})(?:e[-+]?\d{1,2})?"
_ANSWER = re.compile(rf"({_NUMBER})(?:/({_NUMBER})|(%))?", re.ASCII)
# Words around a number that leave its value as it is: 约0.38, 14个, 0.38 bits.
_WORDS = re.compile(
    r"^(?:大?约(?:为|等于)?|共有?|about|~)|(?:[个條条行例](?:样本|樣本)?|样本|比特|bits?|rows?|cases?)?\.?$"
)
_PLAIN = str.maketrans({"−": "-", "–": "-", "⁄": "/", "÷": "/", ",": ".", "。": ".", "≈": "=", " ": ""})


class Written(NamedTuple):
    text: str
    value: float
    places: int

    @property
    def leeway(self) -> float:
        return 0.5 * 10.0**-self.places + 1e-10

    def fits(self, *values: float) -> bool:
        """Whether it is one of the values rounded, or lies between them."""
        is_defined = not any(map(math.isnan, values))
        return is_defined and min(values) - self.leeway <= self.value <= max(values) + self.leeway


def read_answer(given: object, *, fewest_places: int = 1) -> Written | None:
    """Reads `0.353`, `0,353`, `35.3%`, `6/17`, `6/17 ≈ 0.353` or `14个`. A whole number counts as exact."""
    text = f"{given:.12g}" if isinstance(given, float) else str(given).strip()
    plain = unicodedata.normalize("NFKC", text).lower().translate(_PLAIN).rpartition("=")[2]
    if not (match := _ANSWER.fullmatch(_WORDS.sub("", plain))):
        return None
    number, divisor, percent = match.groups()
    if divisor:
        return Written(text, float(number) / float(divisor), _MOST_PLACES) if float(divisor) else None
    exact = Decimal(number).scaleb(-2 if percent else 0)
    places = -int(exact.as_tuple().exponent)
    return Written(
        text, float(exact), min(max(places, fewest_places), _MOST_PLACES) if places > 0 else FEWEST_PLACES
    )
