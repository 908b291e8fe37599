"""CSV, TSV and other delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import duckdb

from ...errors import EngineError, InputError
from ...limits import MAX_CELL_BYTES
from ..cells.spellings import strip
from ..fields import Request, Sheet
from ..names import quote
from .decoding import as_utf8, undecodable
from .layout import HEAD_RECORDS, Layout, Record, find_layout
from .stage import stage_file, stage_records

# Where two fit equally well the earlier wins, since commas also stand inside numbers.
_DELIMITERS = ("\t", ";", "|", ",", "，", "；")
_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_BLOCK_BYTES = 1 << 20
_CODE_FENCE = re.compile(r"```\w*\s*")


def read_delimited(path: Path, request: Request) -> Sheet:
    path, encoding = as_utf8(path, request)
    previous_limit = csv.field_size_limit(MAX_CELL_BYTES)
    try:
        delimiter = _given_delimiter(request) or _find_delimiter(path, request)
        head = [record for _, record in islice(_records(path, delimiter, request), HEAD_RECORDS)]
        sheet = _stage(path, delimiter, find_layout(head, request), request)
    except UnicodeDecodeError as error:
        raise undecodable(request.label, encoding) from error
    finally:
        csv.field_size_limit(previous_limit)
    sheet.facts |= {"format": "delimited text", "encoding": encoding, "delimiter": delimiter}
    return sheet


def _stage(path: Path, delimiter: str, layout: Layout, request: Request) -> Sheet:
    """DuckDB reads a regular file quickly. Python reads the others, or says which line is wrong."""
    if delimiter != " " and layout.width > 1 and not _has_indented_quotes(path):
        try:
            return stage_file(path, delimiter, layout, request)
        except EngineError as error:
            if not isinstance(error.__cause__, duckdb.InvalidInputException):
                raise
    records = islice(_records(path, delimiter, request), layout.start, None)
    return stage_records(_evened(records, layout.width, delimiter, request), layout, request)


def _has_indented_quotes(path: Path) -> bool:
    """After two spaces, DuckDB takes a quotation mark for part of the cell."""
    with path.open("rb") as file:
        tail = b""
        while block := file.read(_BLOCK_BYTES):
            if b'"' in block and b'  "' in tail + block:
                return True
            tail = block[-2:]
    return False


def _evened(
    records: Iterable[tuple[int, Record]], width: int, delimiter: str, request: Request
) -> Iterator[Record]:
    for line, record in records:
        if len(record) == width:
            yield record
        elif len(record) > width and not strip("".join(record[width:])):
            yield record[:width]
        elif strip("".join(record)):
            raise InputError(
                f"Line {line:,} of {request.label} has {len(record)} cell{'s' * (len(record) > 1)} where "
                f"the table has {width}: {quote(delimiter.join(record))}. Mend or remove that line, or "
                f"give --delimiter if {quote(delimiter)} is not what separates the cells."
            )
        elif width == 1:
            yield [""]


def _records(path: Path, delimiter: str, request: Request) -> Iterator[tuple[int, Record]]:
    """Each record, with the number of the line on which it starts."""
    quoted_cell = re.compile(rf'("[^"]*(?:""[^"]*)*")(?: +(?={re.escape(delimiter)}|\r?$))?')

    def tidy(line: str) -> str:
        if line.startswith(("```", "sep=", '"sep=')) and (
            _CODE_FENCE.fullmatch(line) or _EXCEL_HINT.fullmatch(line)
        ):
            return "\n"
        if delimiter == " ":
            return line.strip() + "\n"
        return quoted_cell.sub(r"\1", line) if '" ' in line else line

    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(map(tidy, file), delimiter=delimiter, skipinitialspace=True, strict=True)
        line = 1
        try:
            for record in reader:
                yield line, record
                line = reader.line_num + 1
        except csv.Error as error:
            fault = "a quotation mark that is not closed where its cell ends. Write it twice inside quotes"
            if "limit" in str(error):
                fault = f"a cell of over {MAX_CELL_BYTES:,} bytes, which is the limit, or a quote left open"
            raise InputError(f"Line {line:,} of {request.label} has {fault}.") from error


def _given_delimiter(request: Request) -> str | None:
    given = request.options.delimiter
    if given is None:
        return None
    delimiter = _NAMED_DELIMITERS.get(given.lower(), given)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"--delimiter is one character, or the word tab or space; got {quote(given)}.")
    return delimiter


def _find_delimiter(path: Path, request: Request) -> str:
    """The delimiter that cuts the most lines into the same number of cells."""
    with path.open(encoding="utf-8-sig") as file:
        text = file.read(MAX_CELL_BYTES)
    if hint := _EXCEL_HINT.fullmatch(text.partition("\n")[0]):
        return hint[1]

    def fit(delimiter: str) -> float:
        widths: Counter[int] = Counter()
        with suppress(InputError):
            for _, record in islice(_records(path, delimiter, request), HEAD_RECORDS):
                widths[len(record)] += any(record)
        return max((count for width, count in widths.items() if width > 1), default=0) / (widths.total() or 1)

    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS if delimiter in text}
    best = max(fits, key=fits.__getitem__, default=",")
    if fits.get(best, 0) >= 0.5:
        return best
    # These stand inside cells more often than between them.
    for mark in (" ", "\u3000", "、"):
        if mark in text and fit(mark) > 0.7 and _may_split_at(mark, path, request):
            return mark
    return best


def _may_split_at(mark: str, path: Path, request: Request) -> bool:
    """A lone column to predict from may hold spaces, so there they must make a first row that is known."""
    if request.is_data is None:
        return True
    first = next(record for _, record in _records(path, mark, request) if len(record) > 1)
    return request.is_data(first) is not None
