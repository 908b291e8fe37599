"""Add a tree's answers to a source's rows, and write them to a file."""

import csv
import glob
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb
from sqlglot import exp

from ..engines.duckdb import DuckDB
from ..errors import GaintreeError, InputError
from ..load import source_files
from ..options import Options, Source
from ..store.run_file import RunFile
from ..text import Phrase
from .rows import ScoredRows, scratch_engine
from .scoring import Names
from .spreadsheet import disarm_formulas, marked_as_utf8

_FORMATS = {".csv": "csv", ".parquet": "parquet", ".pq": "parquet"}


class Predicted(NamedTuple):
    rows: int
    notices: tuple[Phrase, ...]


def predict(run: RunFile, source: Source, out: Path, options: Options, *, prefix: str = "") -> Predicted:
    """Stream the rows to `out`, as CSV or Parquet. It may replace earlier predictions, and nothing else."""
    format_ = _FORMATS.get(out.suffix.lower())
    if format_ is None:
        raise InputError(f"--out is a file that ends in .csv or .parquet; got {str(out)!r}.")
    try:
        with scratch_engine(options) as local:
            _check_replaceable(out, format_, [run.path, *source_files(source)], local)
            scored = ScoredRows(run.tree, run.columns, source, options, local)
            query = scored.with_answers(prefix, as_text=format_ == "csv")
            notices = scored.notices()
            if format_ == "csv":
                notices += disarm_formulas(local, query)
            return Predicted(_write(local, query, out.resolve(), format_), notices)
    except (PermissionError, FileExistsError, NotADirectoryError, FileNotFoundError) as error:
        raise InputError(
            f"Can't write {out}: {error.strerror}. Close it in other programs, or choose another --out."
        ) from error
    except OSError as error:
        raise GaintreeError(f"Can't write {out}: {error.strerror}.") from error


def _write(local: DuckDB, query: exp.Select, out: Path, format_: str) -> int:
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".gaintree-", dir=out.parent) as folder:
        # No suffix, so that a folder of Parquet files never holds an unfinished one.
        draft = Path(folder, "rows")
        copy = exp.Copy(
            this=query.subquery(copy=False),
            kind=False,
            files=[exp.Literal.string(str(draft))],
            params=[exp.CopyParameter(this=exp.var("FORMAT"), expression=exp.var(format_))],
        )
        [(rows,)] = local.rows("predict", copy)
        if format_ == "csv":
            draft = marked_as_utf8(draft)
        if out.exists():
            shutil.copymode(out, draft)
        draft.replace(out)
    return int(rows)


def _check_replaceable(out: Path, format_: str, inputs: list[Path], local: DuckDB) -> None:
    if not out.exists():
        return
    if any(out.samefile(path) for path in inputs if path.exists()):
        raise InputError(f"{out} is being read, so it can't be written too. Choose another --out.")
    if not out.is_file():
        raise InputError(f"{out} is not a file. Choose another --out.")
    if out.stat().st_size and not _are_answers(_header(out, format_, local)[-len(Names._fields) :]):
        raise InputError(
            f"{out} exists, and holds no earlier predictions. Remove it, or choose another --out."
        )


def _are_answers(names: list[str]) -> bool:
    prefix = names[-1].removesuffix(Names._fields[-1]) if names else ""
    return names == [prefix + name for name in Names._fields]


def _header(path: Path, format_: str, local: DuckDB) -> list[str]:
    try:
        if format_ == "parquet":
            return local.connection.read_parquet(
                glob.escape(str(path.resolve())), hive_partitioning=False
            ).columns
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            return next(csv.reader(file), [])
    except (duckdb.Error, csv.Error):
        return []
