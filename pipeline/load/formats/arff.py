"""Weka's ARFF files, whose header declares each column's kind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...tree import Kind
from ..fields import Request, Sheet
from ..names import quote
from .decoding import as_utf8, undecodable
from .layout import Layout
from .stage import stage_records

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.I)
_CELL = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*(?:,|$|(%.*))")
_SPARSE_CELL = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]+)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS: dict[str, Kind | None] = {
    "numeric": "numeric",
    "real": "numeric",
    "integer": "numeric",
    "date": "date",
    "string": None,
}

Lines = Iterator[tuple[int, str]]


class _Declaration(NamedTuple):
    name: str
    kind: Kind | None
    zero: str  # what a sparse row leaves unsaid
    day_first: bool | None = None


def read_arff(path: Path, request: Request) -> Sheet:
    path, encoding = as_utf8(path, request)
    try:
        with path.open(encoding="utf-8-sig") as file:
            numbered = enumerate(map(str.strip, file), 1)
            lines = ((number, line) for number, line in numbered if line and line[0] != "%")
            columns = _read_header(lines, request)
            request.check_width(len(columns))
            layout = Layout([column.name for column in columns], len(columns), 0, [])
            sheet = stage_records(_read_data(lines, columns, request), layout, request)
    except UnicodeDecodeError as error:
        raise undecodable(request.label, encoding) from error
    sheet.fields = [
        replace(
            field,
            declared=column.kind,
            written=column.kind in ("numeric", "date"),
            reading={"day_first": column.day_first},
        )
        for field, column in zip(sheet.fields, columns, strict=True)
    ]
    sheet.facts |= {"format": "arff", "encoding": encoding}
    return sheet


def _read_header(lines: Lines, request: Request) -> list[_Declaration]:
    columns: list[_Declaration] = []
    for number, line in lines:
        if line.lower().startswith("@data") and columns:
            return columns
        if line.lower().startswith("@relation"):
            continue
        match = _ATTRIBUTE.fullmatch(line)
        if match and match[2].startswith("{"):
            values = _cells(match[2][1 : match[2].rfind("}")])
            columns.append(_Declaration(_unquote(match[1]), "categorical", values[0]))
        elif match and (type_name := re.split(r"\W", match[2].lower())[0]) in _KINDS:
            kind = _KINDS[type_name]
            order = re.search("dd?.M|MM?.d", match[2]) if kind == "date" else None
            day_first = order[0].startswith("d") if order else None
            columns.append(
                _Declaration(_unquote(match[1]), kind, "0" if kind == "numeric" else "", day_first)
            )
        else:
            raise InputError(
                f"Line {number:,} of {request.label} is not a nominal, numeric, date or string "
                f"@attribute: {quote(line)}."
            )
    raise InputError(f"{request.label} has no @data section.")


def _read_data(lines: Lines, columns: Sequence[_Declaration], request: Request) -> Iterator[list[str]]:
    for number, line in lines:
        if line.startswith("{"):
            given = {int(position): _unquote(cell.strip()) for position, cell in _SPARSE_CELL.findall(line)}
            cells = [given.pop(position, column.zero) for position, column in enumerate(columns)]
            cells += given.values()
        else:
            cells = _cells(line.removesuffix(","))
        if len(cells) != len(columns):
            raise InputError(
                f"Line {number:,} of {request.label} has {len(cells)} cells where the header declares "
                f"{len(columns)}: {quote(line)}."
            )
        yield cells


def _cells(line: str) -> list[str]:
    if "," not in line:
        return [_unquote(cell) for cell in re.findall(rf"{_QUOTED}|[^\s]+", line)] or [""]
    cells = []
    for match in _CELL.finditer(line):
        cells.append(_unquote(match[1]))
        if match[2] or not match[0].endswith(","):
            break
    return cells


def _unquote(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), cell[1:-1])
    return "" if cell == "?" else cell
