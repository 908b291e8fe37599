"""Random tables for exercises: melons, labelled by a small tree that the rows show plainly."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..base.messages import Language, _
from .paper import Topic

_NUMBER = _("id")
# Each is a column's name and then its values. The class comes last.
_COLUMNS = (
    _("colour/green/dark/pale"),
    _("stem/curled/bent/straight"),
    _("sound/dull/muffled/crisp"),
    _("touch/hard/soft"),
    _("ripe/no/yes"),
)
_VALUES = (3, 3, 3, 2)
# With numbers, sugar takes the place of touch: its lower half of values stands for hard, the rest for soft.
_SUGAR, _TOUCH, _SUGAR_VALUES = _("sugar"), 3, 6
_ROWS_PER_GAP = 7  # in each of two columns
_FEWEST_VALIDATION_ROWS = 7
# A winner's lead in gain must be enough that working to two places can't change a choice.
LEAST_LEAD = 0.03
_LEAST_GAP = 0.005

Row = list[int]


_Below = Callable[[int], int]


class _Truth(NamedTuple):
    """The tree that labels a table. Each branch of its root asks one more attribute."""

    root: int
    asked_next: list[int]
    classes: list[list[int]]

    def label(self, row: Row) -> int:
        return self.classes[row[self.root]][row[self.asked_next[row[self.root]]]]

    def random_rows(self, size: int, below: _Below) -> list[Row]:
        rows = [[below(values) for values in _VALUES] for _row in range(size)]
        return [[*row, self.label(row)] for row in rows]


class Drawn(NamedTuple):
    """Tables in words, each with a header and a column that numbers the rows."""

    training: list[list[str]]
    validation: list[list[str]] | None


def drawn_tables(seed: str, size: int, topics: Collection[Topic], lang: Language) -> Iterator[Drawn]:
    """Endless tables, the same for the same seed. Only a run can tell for sure that one has no tie."""
    below = _dice(f"{seed}/{size}/topics")
    columns = [each.say(lang).split("/") for each in _COLUMNS]
    for truth, rows, mixed in _plain_tables(size, _dice(f"{seed}/{size}")):
        if "numbers" in topics and _TOUCH not in (truth.root, *(truth.asked_next[each] for each in mixed)):
            continue
        held_out = _validation_rows(truth, rows, mixed, below) if "pruning" in topics else []
        header = [_NUMBER.say(lang), *(column[0] for column in columns)]
        cells = [
            [str(number), *(column[code + 1] for column, code in zip(columns, row, strict=True))]
            for number, row in enumerate((*rows, *held_out), 1)
        ]
        if "numbers" in topics:
            header[_TOUCH + 1] = _SUGAR.say(lang)
            sugars, half = sorted(_some(range(5, 50), _SUGAR_VALUES, below)), _SUGAR_VALUES // 2
            for own, row in zip(cells, (*rows, *held_out), strict=True):
                own[_TOUCH + 1] = f"{sugars[row[_TOUCH] * half + below(half)] / 100:.2f}"
        gaps = list(_gaps(truth, rows, below)) if "missing" in topics else []
        for place, attribute in gaps:
            cells[place][attribute + 1] = ""
        if "missing" not in topics or len(gaps) > 1:
            yield Drawn([header, *cells[:size]], [header, *cells[size:]] if held_out else None)


def _dice(seed: str) -> _Below:
    # Only the method `random` is guaranteed to give the same numbers in every Python version.
    chance = random.Random(seed).random
    return lambda n: int(chance() * n)


def _some(items: Sequence[int], most: int, below: _Below) -> list[int]:
    left = list(items)
    return [left.pop(below(len(left))) for _item in range(min(most, len(left)))]


def _gaps(truth: _Truth, rows: Sequence[Row], below: _Below) -> Iterator[tuple[int, int]]:
    """Cells to leave empty, by row and attribute.

    The row's class must not depend on the cell. Otherwise a fraction of the row would make a pure branch
    impure, and the tree would go on splitting slivers that nobody could work by hand.
    """
    for attribute in _some(range(len(_VALUES)), 2, below):
        spare = [
            place
            for place, row in enumerate(rows)
            if all(
                truth.label([*row[:attribute], value, *row[attribute + 1 :]]) == row[-1]
                for value in range(_VALUES[attribute])
            )
        ]
        yield from ((place, attribute) for place in _some(spare, len(rows) // _ROWS_PER_GAP, below))


def _validation_rows(truth: _Truth, rows: Sequence[Row], mixed: Sequence[int], below: _Below) -> list[Row]:
    """Rows that bear out each split but one, whose branch has just its commonest class."""
    commonest = {
        value: Counter(row[-1] for row in rows if row[truth.root] == value).most_common(1)[0][0]
        for value in mixed
    }
    overfitted = mixed[below(len(mixed))]
    while True:
        drawn = truth.random_rows(max(_FEWEST_VALIDATION_ROWS, len(rows) // 2), below)
        # A split ties with its leaf unless some row tells them apart.
        if all(
            any(row[truth.root] == value and row[-1] != commonest[value] for row in drawn) for value in mixed
        ):
            return [
                [*row[:-1], commonest[overfitted]] if row[truth.root] == overfitted else row for row in drawn
            ]


def _plain_tables(size: int, below: _Below) -> Iterator[tuple[_Truth, list[Row], list[int]]]:
    """Each table with its tree, and the root's values that have rows of both classes."""
    attributes = range(len(_VALUES))
    while True:
        root = below(len(_VALUES))
        others = [each for each in attributes if each != root]
        asked_next = [others[below(len(others))] for _value in range(_VALUES[root])]
        classes = [[below(2) for _value in range(_VALUES[each])] for each in asked_next]
        truth = _Truth(root, asked_next, classes)
        rows = truth.random_rows(size, below)
        branches = [[row for row in rows if row[root] == value] for value in range(_VALUES[root])]
        mixed = [value for value, branch in enumerate(branches) if len({row[-1] for row in branch}) > 1]
        if (
            mixed
            and min(map(len, branches)) > 1
            and all(_wins_plainly(branches[value], asked_next[value], others) for value in mixed)
            and _wins_plainly(rows, root, attributes)
            and _all_differ(rows)
        ):
            yield truth, rows, mixed


def _entropy(codes: Sequence[int]) -> float:
    return -sum(n / len(codes) * math.log2(n / len(codes)) for n in Counter(codes).values())


def _gain(rows: Sequence[Row], attribute: int) -> float:
    labels = defaultdict(list)
    for row in rows:
        labels[row[attribute]].append(row[-1])
    left = sum(len(each) * _entropy(each) for each in labels.values()) / len(rows)
    return _entropy([row[-1] for row in rows]) - left


def _wins_plainly(rows: Sequence[Row], winner: int, attributes: Sequence[int]) -> bool:
    """Whether the winner leads by LEAST_LEAD, each of its values has rows, and the classes don't tie."""
    if len({row[winner] for row in rows}) < _VALUES[winner] or 2 * sum(row[-1] for row in rows) == len(rows):
        return False
    to_beat = _gain(rows, winner) - LEAST_LEAD
    return all(_gain(rows, each) < to_beat for each in attributes if each != winner)


def _all_differ(rows: Sequence[Row]) -> bool:
    """Whether the root's gains differ from each other and from 0, so that each is worth working out."""
    gains = sorted(_gain(rows, each) for each in range(len(_VALUES)))
    return all(high - low > _LEAST_GAP for low, high in pairwise([0.0, *gains]))
