"""The self-checks of the hand calculation: counts add up, so no row is lost or counted twice."""

from collections.abc import Sequence

import numpy as np

from ..errors import SelfCheckError
from ..text import count
from ..tree import Floats

# Sums of fractional weights round by less than this share of a node, even over 10⁸ values. Servers also
# round each weight, by less than this many rows in all.
_ROUNDING_SHARE, _ROUNDING_ROWS = 1e-8, 1e-12


def check_sums(what: str, found: Floats, expected: Floats, *, are_fractional: bool) -> None:
    """`found` must equal `expected`. Both are classes × nodes, and whole counts get no tolerance."""
    tolerance = _ROUNDING_SHARE * expected.sum(axis=0) + _ROUNDING_ROWS if are_fractional else 0
    # Negated, so that a NaN fails too.
    is_wrong = ~(abs(found - expected) <= tolerance)
    if is_wrong.any():
        first = np.argmax(is_wrong)
        raise SelfCheckError(
            f"{what} add up to {count(found.flat[first])} rows of a class where the node has "
            f"{count(expected.flat[first])}"
        )


def check_roots(root_rows: Sequence[float], rows: int) -> None:
    """The first tree starts with every row. Any others are folds' trees, and one of those lacks each row."""
    whole, *folds = root_rows
    if whole != rows:
        raise SelfCheckError(f"the root holds {count(whole)} of the table's {rows:,} rows")
    if folds and (held_out := sum(rows - own for own in folds)) != rows:
        raise SelfCheckError(f"the folds hold {count(held_out)} of the table's {rows:,} rows")
