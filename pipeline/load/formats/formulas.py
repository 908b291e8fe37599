"""Formulas in an xlsx file that no spreadsheet has calculated, which calamine would read as blanks or 0."""

import re
import zipfile
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol

_FORMULA = re.compile(rb'<c r="(\w+)"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*))?')


def uncalculated_cells(path: Path, sheet_name: str) -> list[tuple[int, int]]:
    """The row and column of each uncalculated formula, from 0."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= {*archive.namelist()}:
            return []
        book = archive.read("xl/workbook.xml")
        formulas = _FORMULA.findall(archive.read(_member(archive, book, sheet_name)))
    # XlsxWriter saves 0 for every formula, and asks for them to be calculated on opening.
    if b'fullCalcOnLoad="1"' not in book or any(value not in (b"", b"0") for _, _, value in formulas):
        # A formula whose result is empty text has the type str.
        formulas = [each for each in formulas if not each[2] and b't="str"' not in each[1]]
    return [xl_cell_to_rowcol(place.decode()) for place, _, _ in formulas]


def _member(archive: zipfile.ZipFile, book: bytes, sheet_name: str) -> str:
    entry = next(each for each in ElementTree.fromstring(book).iter() if each.get("name") == sheet_name)
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return str(PurePosixPath("xl", target)).lstrip("/")
