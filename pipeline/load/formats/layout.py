"""Where the table is among a file's first rows: below which titles, and whether it has a header."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...base.errors import InputError
from ...base.messages import _
from ..cells.spellings import MISSING, MISSING_NUMBER, strip
from ..fields import Request
from .headers import FIGURE, Record, count_further_headers
from .orange import are_declarations

HEAD_RECORDS = 300
# In a record, a layout's `null` that was not quoted. Unicode keeps this character for such uses.
BARE_NULL = "\uffff"
_MOST_ROWS_OF_DETAILS = 10
RULE = re.compile(r":?[-=]+:?|")


class Layout(NamedTuple):
    header: list[str] | None
    width: int
    start: int = 0  # the position of the first record of data
    titles: Sequence[str] = ()
    declarations: Sequence[Record] = ()
    # The bare word that stands for a missing cell.
    null: str = ""
    # The header's cells before they were tidied.
    written_header: Sequence[str] = ()
    # The header rows below the names.
    descriptions: Sequence[Record] = ()


class _Likeness(NamedTuple):
    """How many cells of a record are like, or unlike, the cells below them."""

    figures: int  # a figure above figures
    names: int  # a word above figures
    familiar: int  # a word that recurs in its column
    strange: int  # a word that doesn't, above words that do

    @property
    def is_header(self) -> bool:
        return self.names > 0 or self.strange > 2 * self.familiar

    @property
    def is_data(self) -> bool:
        # Years and other figures also serve as names, so they count for half.
        is_alike = self.familiar + self.figures / 2 > 2 * self.strange and self.familiar >= self.strange
        return is_alike and not self.names and self.familiar + self.figures >= 2


def find_layout(head: Sequence[Record], request: Request) -> Layout:
    """`head` is the file's first records, empty ones included."""
    written, head = head, [[strip(cell) for cell in record] for record in head]
    places = [place for place, record in enumerate(head) if any(record)]
    records = [head[place] for place in places]
    if not records:
        raise InputError(_("{source} is empty.", source=request.label))
    usual_width = Counter(map(len, reversed(records))).most_common(1)[0][0]
    top = _find_top(records, places, usual_width, request)
    first, below, start = records[top], records[top + 1 :], places[top]
    if _lacks_name_of_row_names(first, below):
        first = ["", *first]
    last_filled = max(position for position, cell in enumerate(first) if cell)
    width = max(last_filled + 1, min(len(first), usual_width))
    request.check_width(width)

    declarations = head[start + 1 : start + 3] if are_declarations(head[start + 1 : start + 3]) else []
    is_underlined = bool(below) and _is_rule(below[0], first)
    is_data = request.is_data(first) if request.is_data else None
    if is_data is None:
        is_marked = is_underlined or bool(declarations) or first is not records[top]
        is_data = request.options.no_header or (not is_marked and _likeness(records[top:]).is_data)
    if is_data:
        while start and _is_row(head[start - 1], width, request):
            start -= 1
        return Layout(None, width, start, as_lines(head[:start]))
    header = [" ".join(name.splitlines()).replace("\0", "") for name in first[:width]]
    below = below[is_underlined:]
    known = json.loads(request.training_facts.get("header_descriptions", "[]"))
    further = 0 if declarations else count_further_headers(header, below, known, request.keep_every_row)
    after_header = places[top + is_underlined + further] + 1 + len(declarations)
    unnamed = [""] * (len(first) - len(records[top]))
    names = [*unnamed, *(name.replace("\0", "") for name in written[start])][:width]
    return Layout(
        header,
        width,
        after_header,
        as_lines(head[:start]),
        declarations,
        written_header=names,
        descriptions=below[:further],
    )


def as_lines(records: Sequence[Record]) -> list[str]:
    return [" ".join(filter(None, record)) for record in records if any(record)]


def _is_row(record: Record, width: int, request: Request) -> bool:
    """Whether a record above a table with no header is a row of it, though few of its cells are filled."""
    return max(len(record), 1) == width and (request.keep_every_row or any(record[1:]))


def _lacks_name_of_row_names(first: Record, below: Sequence[Record]) -> bool:
    """R's write.table starts each row with its name, and gives that column none."""
    return (
        len(first) > 1
        and {len(record) for record in below} == {len(first) + 1}
        and len({record[0] for record in below}) == len(below) > 1
        and any(record[-1] for record in below)
    )


def _is_rule(record: Record, header: Record) -> bool:
    """Lone dashes are missing cells, except between the outer bars of a Markdown table."""
    has_outer_bars = not header[0] and not header[-1]
    return all(map(RULE.fullmatch, record)) and (has_outer_bars or max(map(len, record)) > 1)


def _find_top(records: Sequence[Record], places: Sequence[int], usual_width: int, request: Request) -> int:
    """The table's first row. Titles and notes above it fill few of the columns."""

    def is_comment(record: Record) -> bool:
        return record[0].startswith("#") and len(record) != usual_width

    filled = [sum(map(bool, record)) for record in records]
    most = max(count for count, record in zip(filled, records, strict=True) if len(record) == usual_width)
    for top, record in enumerate(records):
        if request.is_data and request.is_data(record) is not None:
            return top
        if filled[top] * 2 > most and not is_comment(record):
            break
    else:
        return 0
    # Details of an export, or names of groups of columns, above a fuller row of names.
    fuller = next((row for row in range(top, len(records)) if filled[row] > filled[top]), None)
    has_gaps = not all(record[1:]) or len(record) < usual_width
    if has_gaps and fuller is not None and fuller - top <= _MOST_ROWS_OF_DETAILS:
        likeness = _likeness(records[fuller:])
        is_set_apart = places[fuller] - places[top] > fuller - top or filled[top] * 3 < most * 2
        # A header with a gap, above a row of rare values, looks the same. So ask for a further sign.
        is_header = likeness.names or (is_set_apart and likeness.is_header)
        if is_header and not any(map(FIGURE.fullmatch, records[fuller])):
            return fuller
    # Move up while no header is found: a supposed title may be a header or a row with few cells filled.
    while top and filled[top - 1] > 1 and not is_comment(records[top - 1]):
        if _likeness(records[top:]).is_header:
            break
        top -= 1
    return top


def _likeness(records: Sequence[Record]) -> _Likeness:
    first = records[0]
    below = [record for record in records[1:] if record != first]
    numbered = [cell for cell in first if cell]
    if len(numbered) > 2 and numbered == [str(number) for number in range(len(numbered))]:
        return _Likeness(0, len(numbered), 0, 0)  # pandas's names for columns that have none
    figures = names = familiar = strange = 0
    for position, cell in enumerate(first):
        column = [row[position] for row in below if position < len(row) and row[position] not in MISSING]
        if cell in MISSING or not column:
            continue
        unmarked = [text for text in column if text.lower() not in MISSING_NUMBER]
        if sum(bool(FIGURE.fullmatch(text)) for text in unmarked) > 0.9 * len(unmarked):
            figures += bool(FIGURE.fullmatch(cell))
            names += not FIGURE.fullmatch(cell) and cell.lower() not in MISSING_NUMBER
        elif cell in column:
            familiar += 1
        elif len(set(column)) * 2 <= len(column):
            strange += 1
    return _Likeness(figures, names, familiar, strange)
