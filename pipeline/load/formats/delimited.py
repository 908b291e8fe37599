"""CSV, TSV and other delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import duckdb

from ...base.errors import EngineError, InputError
from ...base.limits import MAX_CELL_BYTES
from ...base.messages import _, plural, sentences
from ..cells.spellings import strip
from ..fields import OpenSource, Request
from .decoding import as_utf8, undecodable
from .headers import FIGURE, Record
from .layout import HEAD_RECORDS, Layout, find_layout
from .records import EXCEL_HINT, null_word, read_records
from .sideways import Sideways, lies_sideways
from .stage import stage_file, stage_records

# Where two fit equally well the earlier wins, since commas also stand inside numbers.
_DELIMITERS = ("\t", ";", "|", ",", "，", "；")
_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_BLOCK_BYTES = 1 << 20
_ALIGNED_FIGURES = re.compile(r"[^\"]*?\d\.?  +[-+.]?\d")


class _Fit(NamedTuple):
    """The commonest number of cells above one, and the records that have it."""

    records: int
    width: int
    share: float
    # Whether the records were read without a fault, such as an open quote.
    is_sound: bool


def read_delimited(path: Path, request: Request) -> OpenSource:
    path, encoding = as_utf8(path, request)
    previous_limit = csv.field_size_limit(MAX_CELL_BYTES)
    try:
        delimiter = _given_delimiter(request) or _find_delimiter(path, request)
        head = [record for _, record in islice(read_records(path, delimiter, request.label), HEAD_RECORDS)]
        if lies_sideways(head, request):
            opened = _stage_sideways(path, delimiter, request)
        else:
            layout = find_layout(head, request)._replace(null=null_word(path, delimiter))
            opened = _stage(path, delimiter, layout, request)
    except UnicodeDecodeError as error:
        raise undecodable(request.label, encoding) from error
    finally:
        csv.field_size_limit(previous_limit)
    opened.facts |= {"format": "delimited text", "encoding": encoding, "delimiter": delimiter}
    return opened


def _stage_sideways(path: Path, delimiter: str, request: Request) -> OpenSource:
    lines = [record for _, record in read_records(path, delimiter, request.label)]
    records = Sideways.of(lines).upright(request)
    layout = find_layout(records[:HEAD_RECORDS], request)
    return stage_records(records[layout.start :], layout, request)


def _stage(path: Path, delimiter: str, layout: Layout, request: Request) -> OpenSource:
    """DuckDB reads a regular file quickly. Python reads the others, or says which line is wrong."""
    if delimiter != " " and layout.width > 1 and _starts_plainly(path, layout) and _is_regular(path):
        try:
            return stage_file(path, delimiter, layout, request)
        except EngineError as error:
            if not isinstance(error.__cause__, duckdb.InvalidInputException):
                raise
    records = islice(read_records(path, delimiter, request.label, layout.null), layout.start, None)
    return stage_records(_evened(records, layout.width, delimiter, request), layout, request)


def _starts_plainly(path: Path, layout: Layout) -> bool:
    """DuckDB skips lines, not records, and takes the first line end for the file's, even inside quotes."""
    with path.open(encoding="utf-8", newline="") as file:
        lines = list(islice(file, layout.start + 1))
    line_ends = {line[len(line.rstrip("\r\n")) :] for line in lines} - {""}
    return len(line_ends) <= 1 and all(line.count('"') % 2 == 0 for line in lines[: max(layout.start, 1)])


def _is_regular(path: Path) -> bool:
    """DuckDB misreads, with no error, a quote after two spaces and a lone CR among CRLFs."""
    has_crlf = has_lone_cr = False
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES):
            if b'"' in block and b'  "' in block:
                return False
            if b"\r" in block:
                pairs = block.count(b"\r\n")
                has_crlf, has_lone_cr = has_crlf or pairs > 0, has_lone_cr or block.count(b"\r") > pairs
    return not (has_crlf and has_lone_cr)


def _evened(
    records: Iterable[tuple[int, Record]], width: int, delimiter: str, request: Request
) -> Iterator[Record]:
    for line, record in records:
        if len(record) == width:
            yield record
        elif len(record) > width and not strip("".join(record[width:])):
            yield record[:width]
        elif strip("".join(record)):
            fault = plural(
                "Line {line:,} of {source} has {n} cell where the table has {width}: {text!q}.",
                "Line {line:,} of {source} has {n} cells where the table has {width}: {text!q}.",
                n=len(record),
                line=line,
                source=request.label,
                width=width,
                text=delimiter.join(record),
            )
            way_out = _(
                "Mend or remove that line, or give --delimiter if {mark!q} is not what separates the cells.",
                mark=delimiter,
            )
            raise InputError(sentences(fault, way_out))
        elif width == 1:
            yield [""]


def _given_delimiter(request: Request) -> str | None:
    given = request.options.delimiter
    if given is None:
        return None
    delimiter = _NAMED_DELIMITERS.get(given.lower(), given)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(
            _("--delimiter is one character, or the word tab or space; got {given!q}.", given=given)
        )
    return delimiter


def _find_delimiter(path: Path, request: Request) -> str:
    """The delimiter that cuts the most lines into the same number of cells."""
    with path.open(encoding="utf-8-sig") as file:
        text = file.read(MAX_CELL_BYTES)
    if hint := EXCEL_HINT.fullmatch(text.partition("\n")[0]):
        return hint[1]

    def fit(delimiter: str) -> _Fit:
        widths: Counter[int] = Counter()
        is_sound = True
        try:
            for _line, record in islice(read_records(path, delimiter, request.label), HEAD_RECORDS):
                widths[len(record)] += any(record)
        except InputError:
            is_sound = False
        count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))
        return _Fit(count, width, count / (widths.total() or 1), is_sound)

    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS if delimiter in text}
    best = max(fits, key=lambda each: (fits[each].share, fits[each].is_sound), default=",")
    if fits and fits[best].share >= 0.5:
        is_spaced = best == "\t" and _is_better(fit(" "), fits[best], text)
        return " " if is_spaced and _may_split_at(" ", path, request) else best
    # These marks are tried last, since they stand inside cells more often than between them.
    for mark in (" ", "\u3000", "、"):
        if mark in text and fit(mark).share > 0.7 and _may_split_at(mark, path, request):
            return mark
    return best


def _is_better(spaces: _Fit, tabs: _Fit, text: str) -> bool:
    """Whether a file's tabs are only some of the white space between its cells."""
    gained = spaces.records - tabs.records
    if gained > 0 and spaces.share == 1:
        # A title's words may fit by chance, and then the header is the first line with tabs.
        first = next(line for line in text.splitlines() if "\t" in line)
        return gained > 1 or any(map(FIGURE.fullmatch, first.split()))
    lines = text.splitlines()[:HEAD_RECORDS]
    is_aligned = sum(bool(_ALIGNED_FIGURES.match(line)) for line in lines) * 2 > len(lines)
    return gained >= 0 and spaces.width > tabs.width and is_aligned


def _may_split_at(mark: str, path: Path, request: Request) -> bool:
    """A later file may be one column with spaces, so split it only if its first row then fits training."""
    if request.is_data is None or request.options.transpose:
        return True
    first = next(record for _, record in read_records(path, mark, request.label) if len(record) > 1)
    return request.is_data(first) is not None
