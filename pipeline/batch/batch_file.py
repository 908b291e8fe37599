"""batch.duckdb: a row for each run, and all the runs' rules and metrics."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlglot import exp

from ..engines.duckdb import DuckDB, attach_read_only, is_locked
from ..errors import EngineError, InputError
from ..messages import Language, _
from ..sql_builder import fill, read_sql
from ..store.insert import insert_rows
from ..store.run_file import BATCH_FILE_NAME, RUN_FILE_NAME
from ..version import VERSION
from .outcome import Batch, JobResult


def write_batch_file(batch: Batch, facts: Mapping[str, str | None], scratch: Path) -> None:
    entries = {"program": "gaintree", "program_version": VERSION, "name": batch.name, "by": batch.by, **facts}
    with closing(DuckDB(scratch, scratch / BATCH_FILE_NAME)) as local:
        local.script("create tables", read_sql("batch/tables"))
        insert_rows(local, "facts", [tuple(map(_storable, entry)) for entry in entries.items()])
        insert_rows(
            local, "runs", [tuple(map(_storable, _run_row(each, batch.lang))) for each in batch.outcomes]
        )
        for outcome, _figures in batch.done:
            with _attached(local, batch.path / outcome.folder / RUN_FILE_NAME):
                for table in ("rules", "metrics"):
                    rows = fill(f"batch/{table}", run=exp.convert(_storable(outcome.folder)))
                    local.rows(f"store {table}", exp.insert(rows, exp.table_(table)))
        local.finish()


def read_facts(path: Path) -> dict[str, str]:
    """Those of an earlier batch; none if the file is absent, or is not a batch's."""
    if not path.is_file():
        return {}
    with closing(DuckDB(path.parent)) as local:
        try:
            with _attached(local, path):
                return dict(local.rows("read", exp.select("key", "value").from_("attached.facts")))
        except EngineError as error:
            if is_locked(error.__cause__):
                raise InputError(
                    _("{path} is open for writing in another program; close it.", path=path)
                ) from error
            return {}


@contextmanager
def _attached(local: DuckDB, path: Path) -> Iterator[None]:
    local.rows("attach", attach_read_only(path, "attached"))
    yield
    local.script("detach", "detach attached")


def _run_row(outcome: JobResult, lang: Language) -> tuple[Any, ...]:
    job, figures = outcome.job, outcome.figures
    start = outcome.folder, job.source, job.group_value
    if figures is None:
        return *start, "failed", outcome.error and outcome.error.say(lang), *[None] * 13
    accuracy, top = figures.accuracy["en"], figures.top_finding.get("en")
    return (
        *(*start, "done", None),
        *(figures.target, figures.positive, figures.positive_rate),
        *(figures.rows, figures.leaves, figures.root_split),
        *(accuracy.evaluated_on, accuracy.accuracy, accuracy.baseline),
        *((top.words, top.n, top.positive_rate, top.lift) if top else [None] * 4),
    )


def _storable(cell: Any) -> Any:
    """A file name may hold bytes that are no text."""
    return cell.encode(errors="replace").decode() if isinstance(cell, str) else cell
