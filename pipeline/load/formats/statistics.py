"""SPSS and Stata files, with value labels in place of their codes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...messages import _
from ..fields import TYPED_NUMBERS, Intake, Request
from .layout import Layout
from .stage import cell_text, stage_records


def read_statistics(path: Path, format_: str, request: Request) -> Intake:
    try:
        import pyreadstat
    except ImportError as error:
        raise InputError(
            _(
                "{source} is an SPSS or Stata file. To read it, install an extra: pip install "
                "'gaintree[spss]'.",
                source=request.label,
            )
        ) from error
    reader: Any = pyreadstat.read_sav if format_ == "spss" else pyreadstat.read_dta
    try:
        with path.open("rb") as file:
            columns, details = reader(file, output_format="dict", encoding=request.options.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise request.unreadable(error) from error
    request.check_width(len(columns))
    labels = [details.variable_value_labels.get(name, {}) for name in columns]
    records = (
        [cell_text(known.get(cell, cell)) for cell, known in zip(row, labels, strict=True)]
        for row in zip(*columns.values(), strict=True)
    )
    intake = stage_records(records, Layout(list(columns), len(columns)), request)
    for place, (cells, known) in enumerate(zip(columns.values(), labels, strict=True)):
        is_labelled = bool(known) and all(cell in known or not cell_text(cell) for cell in set(cells))
        intake.fields[place] = replace(
            intake.fields[place], declared="categorical" if is_labelled else None, reading=TYPED_NUMBERS
        )
    intake.facts["format"] = format_
    return intake
