"""Tables that lie sideways, as books print small ones: each line starts with the name of a column."""

from collections.abc import Sequence
from typing import NamedTuple

from ...base.errors import InputError, speaking
from ...base.messages import _, at_most
from ...base.names import find_name
from ..cells.spellings import MISSING_NUMBER, strip
from ..fields import Request
from ..language import header_language
from .headers import FIGURE, Record
from .layout import RULE

_MOST_LINES, _FEWEST_CASES = 10, 5  # of a table that is taken to lie sideways


class Sideways(NamedTuple):
    titles: list[Record]  # the records above the table
    lines: dict[int, list[str]]  # by their places among the records; each is a name and then its cells

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Sideways":
        stripped = {place: [*map(strip, record)] for place, record in enumerate(records)}
        # A line of lone dashes has no name, so it is a rule too.
        filled = {place: each for place, each in stripped.items() if not all(map(RULE.fullmatch, each))}
        top = next((place for place, each in filled.items() if sum(map(bool, each)) > 1), 0)
        lines = {place: each for place, each in filled.items() if place >= top}
        # Markdown's outer bars, or a margin in a sheet, leave empty cells on both sides.
        used = [position for each in lines.values() for position, cell in enumerate(each) if cell] or [0]
        lines = {place: each[min(used) : max(used) + 1] for place, each in lines.items()}
        named = {place: [each[0].rstrip(":：").rstrip(), *each[1:]] for place, each in lines.items()}
        return cls([each for place, each in filled.items() if place < top], named)

    @property
    def names(self) -> list[str]:
        return [line[0] for line in self.lines.values()]

    def upright(self, request: Request) -> list[list[str]]:
        """The records of the same table, with a header and a row for each case."""
        request.check_width(len(self.lines))
        lengths = [*map(len, self.lines.values())]
        if len(set(lengths)) > 1:
            raise InputError(
                _(
                    "In {source}, the line of {name!q} has {n} cells, and that of {other!q} has {most}. "
                    "Write ? for a cell that is missing.",
                    source=request.label,
                    name=self.names[lengths.index(min(lengths))],
                    n=min(lengths) - 1,
                    other=self.names[lengths.index(max(lengths))],
                    most=max(lengths) - 1,
                )
            )
        titles = [[" ".join(filter(None, each)), *[""] * (len(lengths) - 1)] for each in self.titles]
        return [*titles, *map(list, zip(*self.lines.values(), strict=True))]

    @property
    def is_evident(self) -> bool:
        """Whether each of a few long lines reads as a column: a name, and then cells of one kind.

        An ordinary table's first line holds different names. So either the first line must not, or two others
        must each repeat words of their own, as no rows of an ordinary table do.
        """
        names, cells = self.names, [line[1:] for line in self.lines.values()]
        is_wide = 2 <= len(names) <= _MOST_LINES and min(map(len, cells)) >= max(
            _FEWEST_CASES, len(names) + 1
        )
        if not is_wide or len(set(names)) < len(names) or not all(names) or any(map(FIGURE.fullmatch, names)):
            return False
        known = [[cell for cell in line if cell.lower() not in MISSING_NUMBER] for line in cells]
        kinds = [{bool(FIGURE.fullmatch(cell)) for cell in line} for line in known]
        if any(len(each) != 1 for each in kinds):
            return False
        repeats = [2 * len(set(line)) <= len(line) for line in known]
        words = [
            set(line) for line, kind, own in zip(known, kinds, repeats, strict=True) if own and False in kind
        ]
        own_words = sum(sum(not each.isdisjoint(line) for line in known) == 1 for each in words)
        return True in kinds[0] or repeats[0] or own_words >= 2


def lies_sideways(head: Sequence[Record], request: Request) -> bool:
    """Whether to turn the table. `head` is its first records.

    A later file is known by where the training columns' names stand. A training file needs --transpose.
    """
    options = request.options
    if request.is_data is None and (options.transpose or options.no_header):
        return options.transpose
    if request.is_data and any(request.is_data([*map(strip, record)]) is False for record in head):
        return False
    # Titles and rules may add to a sideways table's few lines, but not this many.
    if request.is_data is None and sum(map(any, head)) > 4 * _MOST_LINES:
        return False
    table = Sideways.of(head)
    if request.is_data:
        return options.transpose or (len(table.names) > 1 and request.is_data(table.names) is False)
    names_a_line = options.target is None or find_name(str(options.target), table.names[1:])
    if not names_a_line or not table.is_evident:
        return False
    with speaking(header_language(table.names, options)):
        raise InputError(
            _(
                "{source} seems to lie sideways, with a line for each of {names!q}. Add --transpose to read "
                "it so. If its lines are the cases, name the column to predict with --target.",
                source=request.label,
                names=at_most(table.names, 4),
            )
        )


def check_not_transposed(request: Request) -> None:
    """For a source with typed columns. A later file may be one, since the option covers --test too."""
    if request.options.transpose and request.is_training:
        raise InputError(
            _("--transpose is for a text file or a workbook, which {source} is not.", source=request.label)
        )
