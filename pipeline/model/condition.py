"""What is true of one attribute in the rows at a node."""

import math
from functools import lru_cache
from typing import NamedTuple, Self

import sqlglot
from sqlglot import exp

from .attribute import Attribute

NO_VALUES = frozenset[int]()
_MOST_VALUES_TO_LIST = 6
_DATE_PARTS = (exp.Year, exp.Quarter, exp.Month, exp.Day, exp.Hour, exp.Minute)


class Condition(NamedTuple):
    """A set of values or an interval `above < x <= up_to`, with or without the rows that lack a value."""

    attribute: int  # position in the tree's attributes
    codes: frozenset[int] | None = None  # None stands for any value within the bounds
    above: float | None = None
    up_to: float | None = None
    # How much of a row that lacks the value comes along: none, all, or under `spread` a share.
    missing_weight: float = 0.0

    @property
    def has_values(self) -> bool:
        return self.codes != NO_VALUES

    def left_out(self, attribute: Attribute) -> list[int] | None:
        """The codes that the condition excludes, if "the known values except these" is shorter. Else None."""
        size = len(self.codes or ())
        others = len(attribute.values) - size
        is_shorter = size > _MOST_VALUES_TO_LIST and others < (1 if attribute.is_ordered else size)
        if self.codes and (is_shorter or (attribute.bands and not others)):
            return sorted(_all_codes(len(attribute.values)) - self.codes)
        return None

    def only_number(self, attribute: Attribute) -> float | None:
        """The one number that can meet a condition such as 1 < month(placed) <= 2.

        Any other column may hold 1.5 in a later table, even if training had only whole numbers.
        """
        if self.above is None or not is_part_of_a_date(attribute.derived):
            return None
        return self.up_to if self.up_to == self.above + 1 and self.above.is_integer() else None

    def one_of_two(self, attribute: Attribute) -> float | None:
        """The number that meets the condition, if training had only two, such as 0 and 1."""
        is_of_two = attribute.whole_values == 2 and attribute.kind == "numeric" and not attribute.seconds_as
        if not is_of_two or attribute.bands or self.codes is not None:
            return None
        if self.above is None:
            return None if self.up_to is None else math.floor(self.up_to)
        return math.floor(self.above) + 1 if self.up_to is None else None

    def __and__(self, other: Self) -> Self:
        sets = [codes for codes in (self.codes, other.codes) if codes is not None]
        return type(self)(
            self.attribute,
            frozenset.intersection(*sets) if sets else None,
            max((bound for bound in (self.above, other.above) if bound is not None), default=None),
            min((bound for bound in (self.up_to, other.up_to) if bound is not None), default=None),
            self.missing_weight * other.missing_weight,
        )


@lru_cache
def is_part_of_a_date(derived: str | None) -> bool:
    return derived is not None and isinstance(sqlglot.parse_one(derived, dialect="duckdb"), _DATE_PARTS)


@lru_cache(maxsize=8)
def _all_codes(values: int) -> frozenset[int]:
    return frozenset(range(1, values + 1))


# All that is true at a node: a condition for each attribute that was asked about on the way there.
Path = tuple[Condition, ...]


def extend(path: Path, step: Condition) -> Path:
    """Add a step to a path. One that contradicts the path, on a branch with no rows, stays apart."""
    for place, earlier in enumerate(path):
        if earlier.attribute == step.attribute:
            both = earlier & step
            if both.has_values or both.missing_weight:
                return (*path[:place], both, *path[place + 1 :])
    return (*path, step)
