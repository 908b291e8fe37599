"""workings.xlsx: the hand calculation."""

from pathlib import Path

import xlsxwriter

from ..store.run_file import RunFile
from ..text import Language
from .formulas import CRITERION_NAMES
from .steps import read_steps


def write_workbook(run: RunFile, path: Path, lang: Language) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet(CRITERION_NAMES["gain"].say(lang))
        for row, candidate in enumerate(read_steps(run, [0])[0].candidates):
            sheet.write_string(row, 0, candidate.title)
            sheet.write_number(row, 1, candidate.gain)
