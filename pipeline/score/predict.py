"""Add a tree's answers to a source's rows, and write them to a file."""

from pathlib import Path
from typing import NamedTuple

from sqlglot import exp

from ..base.errors import InputError
from ..base.messages import Message, _
from ..load import source_files
from ..load.formats.arrow_types import restore_types
from ..options import Options, Source
from ..store.output_file import PREDICTIONS, check_replaceable, drafting
from ..store.run_file import RunFile
from .rows import ScoredRows, scratch_engine
from .spreadsheet import disarm_formulas, marked_as_utf8

_FORMATS = {".csv": "csv", ".parquet": "parquet", ".pq": "parquet"}


class Predicted(NamedTuple):
    rows: int
    notices: tuple[Message, ...]


def predict(run: RunFile, source: Source, out: Path, options: Options, *, prefix: str = "") -> Predicted:
    """Stream the rows to `out`, as CSV or Parquet. It replaces only unedited predictions."""
    format_ = _FORMATS.get(out.suffix.lower())
    if format_ is None:
        raise InputError(_("--out is a file that ends in .csv or .parquet; got {given!q}.", given=str(out)))
    with scratch_engine(options) as local:
        inputs = [path for path in (run.path, *source_files(source)) if path.exists()]
        if out.exists() and any(map(out.samefile, inputs)):
            raise InputError(
                _("{path} is being read, so it can't be written too. Choose another --out.", path=out)
            )
        check_replaceable(out, PREDICTIONS)
        scored = ScoredRows.of_run(run, source, options, local)
        query = scored.with_answers(prefix, as_text=format_ == "csv")
        notices = scored.notices()
        if format_ == "csv":
            notices += disarm_formulas(local, query)
        return Predicted(_write(scored, query, out, format_), notices)


def _write(scored: ScoredRows, query: exp.Select, out: Path, format_: str) -> int:
    with drafting(out, PREDICTIONS) as draft:
        copy = exp.Copy(
            this=query.subquery(copy=False),
            kind=False,
            files=[exp.Literal.string(str(draft))],
            params=[exp.CopyParameter(this=exp.var("FORMAT"), expression=exp.var(format_))],
        )
        [(rows,)] = scored.local.rows("predict", copy)
        scored.check_row_count(rows)
        if format_ == "csv":
            marked_as_utf8(draft).replace(draft)
        else:
            restore_types(draft, scored.table.originals)
    return int(rows)
