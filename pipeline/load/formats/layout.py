"""Where the table is among a file's first rows: below which titles, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...errors import InputError
from ..cells.spellings import MISSING, MISSING_NUMBER, strip
from ..fields import Request

Record = Sequence[str]

HEAD_RECORDS = 300
_MOST_ROWS_OF_DETAILS = 10
_FIGURE = re.compile(r"[-+−(]?[$€£¥￥]? ?[-.,]?\d[\d.,:/' +-]*([eT][-+\d:.]+Z?)? ?[%$€)]?|[-+]?inf", re.I)
_RULE = re.compile(r":?[-=]+:?|")


class Layout(NamedTuple):
    header: list[str] | None
    width: int
    start: int  # the position of the first record of data
    titles: list[str]


def find_layout(head: Sequence[Record], request: Request) -> Layout:
    """`head` is the file's first records, empty ones included."""
    cleaned = ([strip(cell) for cell in record] for record in head)
    places, records = [], []
    for place, record in enumerate(cleaned):
        if any(record):
            places.append(place)
            records.append(record)
    if not records:
        raise InputError(f"{request.label} is empty.")
    usual_width = Counter(map(len, reversed(records))).most_common(1)[0][0]
    top = _find_top(records, usual_width, request)
    first = records[top]
    last_filled = max(position for position, cell in enumerate(first) if cell)
    width = max(last_filled + 1, min(len(first), usual_width))
    request.check_width(width)
    titles = [" ".join(filter(None, record)) for record in records[:top]]

    is_underlined = top + 1 < len(records) and _is_rule(records[top + 1], first)
    is_data = request.is_data(first) if request.is_data else None
    if is_data is None:
        is_data = request.options.no_header or (not is_underlined and _is_data(records[top:]))
    if is_data:
        return Layout(None, width, places[top], titles)
    header = [" ".join(name.splitlines()).replace("\0", "") for name in first[:width]]
    return Layout(header, width, places[top + is_underlined] + 1, titles)


def _is_rule(record: Record, header: Record) -> bool:
    """Lone dashes are missing cells, except between the outer bars of a Markdown table."""
    has_outer_bars = not header[0] and not header[-1]
    return all(map(_RULE.fullmatch, record)) and (has_outer_bars or max(map(len, record)) > 1)


def _find_top(records: Sequence[Record], usual_width: int, request: Request) -> int:
    """The table's first row. Titles and notes above it fill few of the columns."""
    filled = [sum(map(bool, record)) for record in records]
    most = max(count for count, record in zip(filled, records, strict=True) if len(record) == usual_width)
    for top, record in enumerate(records):
        if request.is_data and request.is_data(record) is not None:
            return top
        is_comment = record[0].startswith("#") and len(record) != usual_width
        if filled[top] * 2 > most and not is_comment:
            break
    else:
        return 0
    # Details of an export, or names of groups of columns, above a fuller row of names.
    fuller = next((row for row in range(top, len(records)) if filled[row] > filled[top]), None)
    has_gaps = not all(record[1:]) or len(record) < usual_width
    if has_gaps and fuller is not None and fuller - top <= _MOST_ROWS_OF_DETAILS:
        has_figures = any(map(_FIGURE.fullmatch, records[fuller]))
        if not has_figures and _is_data(records[fuller:]) is False:
            return fuller
    # What looked like a title was a header with few names, or a row with few values.
    while top and filled[top - 1] > 1 and _is_data(records[top:]) is not False:
        if records[top - 1][0].startswith("#") and len(records[top - 1]) != usual_width:
            break
        top -= 1
    return top


def _is_data(records: Sequence[Record]) -> bool | None:
    """True if the first record is plainly like those below it, False if it is plainly a header."""
    first = records[0]
    below = [record for record in records[1:] if record != first]
    numbered = [cell for cell in first if cell]
    if len(numbered) > 2 and numbered == [str(number) for number in range(len(numbered))]:
        return False  # pandas's names for columns that have none
    figures = familiar = strange = 0
    for position, cell in enumerate(first):
        column = [row[position] for row in below if position < len(row) and row[position] not in MISSING]
        if cell in MISSING or not column:
            continue
        unmarked = [text for text in column if text.lower() not in MISSING_NUMBER]
        if sum(bool(_FIGURE.fullmatch(text)) for text in unmarked) > 0.9 * len(unmarked):
            if _FIGURE.fullmatch(cell):
                figures += 1
            elif cell.lower() not in MISSING_NUMBER:
                return False
        elif cell in column:
            familiar += 1
        elif len(set(column)) * 2 <= len(column):
            strange += 1
    if figures + familiar >= max(2, 4 * strange) and familiar >= strange:
        return True
    return False if strange > 2 * familiar else None
