"""A whole batch: list the jobs, make each run, and put the index and the batch file in place."""

import json
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ..engines.connect import is_on_server
from ..engines.duckdb import DuckDB
from ..errors import GaintreeError, InputError
from ..load import source_files
from ..options import Options
from ..runner import run_to_folder
from ..store.run_file import BATCH_FILE_NAME, RUN_FILE_NAME, RunFile
from ..text import Language, Progress
from .batch_file import write_batch_file
from .folders import OWN_NAMES, batch_identity, batch_name, claim_batch_folder, run_folders
from .groups import check_grouping, group_jobs
from .index import index_html
from .jobs import INDEX_NAME, Job, file_jobs
from .outcome import Batch, Figures, Outcome


def run_batch(sources: Sequence[str], by: str | None, options: Options, progress: Progress) -> Batch:
    """A run that fails is an outcome. Only what is wrong with the batch as a whole is raised."""
    _check(sources, options)
    if by is not None:
        check_grouping(sources, by, options)
    jobs, passed_over = file_jobs(sources, options) if by is None else ([], [])
    name, identity = batch_name(sources, options), batch_identity(sources, by, options)
    with claim_batch_folder(name, by, identity, options, progress) as (folder, notices):
        read = sources if by is not None else [job.source for job in jobs]
        given = (*read, options.validation, options.test)
        folder.check(OWN_NAMES, [file for each in given for file in source_files(each)])
        # Without --by, starting the engine only serves to refuse a bad --memory-limit before the first run.
        local = DuckDB(folder.scratch, memory_limit=options.memory_limit, threads=options.threads)
        with closing(local):
            if by is not None:
                progress(f"Reading {sources[0]}")
                jobs = group_jobs(sources[0], by, options, local)
        outcomes = [
            _attempt(job, folder.path.absolute() / own, f"{number}/{len(jobs)}", progress)
            for number, (job, own) in enumerate(zip(jobs, run_folders(jobs, folder.path), strict=True), 1)
        ]
        batch = Batch(
            name, by, folder.path, options.lang or _language_of(outcomes), outcomes, passed_over, notices
        )
        progress("Writing the index")
        facts = {
            "batch_id": identity,
            "sources": json.dumps(list(sources), ensure_ascii=False),
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        write_batch_file(batch, facts, folder.scratch)
        (folder.scratch / INDEX_NAME).write_text(index_html(batch), encoding="utf-8")
        folder.publish([BATCH_FILE_NAME, INDEX_NAME])
        return batch


def _check(sources: Sequence[str], options: Options) -> None:
    if any(source in ("", "-") or is_on_server(source) for source in sources):
        raise InputError("A batch reads local files and folders. For a server or a pipe, use `gaintree run`.")
    if not any(os.path.lexists(Path(source).expanduser()) or source_files(source) for source in sources):
        raise InputError(f"There is no file or folder {', '.join(sources)}.")
    for option, file in (("validation", options.validation), ("test", options.test)):
        if is_on_server(file):
            raise InputError(f"--{option} is read on this machine: give a file, not a server's rows.")
        if file is not None and not source_files(file):
            raise InputError(f"There is no file {file}, which --{option} names.")


def _attempt(job: Job, folder: Path, place: str, progress: Progress) -> Outcome:
    """The folder is absolute, so that one named ~ is not taken for the home folder."""

    def step(message: str) -> None:
        progress(f"[{place}] {job.title.say(job.options.lang or 'en')}: {message}")

    try:
        with RunFile(run_to_folder(job.source, replace(job.options, out=folder), step, job.part)) as run:
            return Outcome(job, folder.name, Figures.read(run, job.positive))
    except Exception as error:
        # DuckDB turns Ctrl-C into an ordinary error.
        if "Query interrupted" in (str(error), str(error.__cause__)):
            raise KeyboardInterrupt from error
        return Outcome(
            job,
            folder.name,
            error=str(error) if isinstance(error, GaintreeError) else f"{type(error).__name__}: {error}",
            is_bad_input=isinstance(error, InputError),
            is_stale=(folder / RUN_FILE_NAME).exists(),
        )


def _language_of(outcomes: Sequence[Outcome]) -> Language:
    """Chinese where most of the runs are."""
    languages = [each.figures.lang for each in outcomes if each.figures]
    return "zh" if languages.count("zh") > languages.count("en") else "en"
