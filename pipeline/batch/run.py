"""A whole batch: list the jobs, make each run, and put the index and the batch file in place."""

import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ..base.errors import GaintreeError, InputError, UnknownClassError
from ..base.messages import LANGUAGES, Language, _, system_language, verbatim, worded
from ..base.text import Progress
from ..engines.connect import is_on_server
from ..engines.duckdb import DuckDB
from ..load import source_files
from ..options import Options
from ..run.folder import run_to_folder
from ..run.prepare import InBatch
from ..store.folder import OutputFolder
from ..store.run_file import BATCH_FILE_NAME, RUN_FILE_NAME, RunFile
from .batch_file import write_batch_file
from .folders import OWN_NAMES, batch_ids, batch_name, claim_batch_folder, run_folders
from .groups import check_grouping, group_jobs
from .index import index_html
from .jobs import INDEX_NAME, Job, file_jobs
from .outcome import Batch, ClassRows, Figures, JobResult
from .positive import other_positive_classes
from .workers import side_by_side, worker_count


def run_batch(sources: Sequence[str], by: str | None, options: Options, progress: Progress) -> Batch:
    """A run that fails is an outcome. Only what is wrong with the batch as a whole is raised."""
    _check(sources, options)
    if by is not None:
        check_grouping(sources, by, options)
    jobs, passed_over = file_jobs(sources, options) if by is None else ([], [])
    name = batch_name(sources, options)
    with claim_batch_folder(name, sources, by, options, progress) as (folder, notices):
        read = sources if by is not None else [job.source for job in jobs]
        given = (*read, options.validation, options.test)
        folder.check(OWN_NAMES, [file for each in given for file in source_files(each)])
        # Without --by, starting the engine only serves to refuse a bad --memory-limit before the first run.
        local = DuckDB(folder.scratch, options)
        with closing(local):
            if by is not None:
                worded(progress, options.lang)(_("Reading {source}", source=sources[0]))
                jobs = group_jobs(sources[0], by, options, local)
        names, left_behind = run_folders(jobs, folder.path)
        folders = [folder.path.absolute() / each for each in names]
        batch = Batch(name, by, folder.path, options.lang or system_language())

        @cache
        def withdraw_index() -> None:
            """Empty the index before any result is replaced, so that a stopped batch shows no old figure."""
            if any((folder.path / each).exists() for each in OWN_NAMES):
                _publish(batch, sources, options, folder)

        def attempt(place: int, job: Job) -> JobResult:
            return _attempt(job, folders[place], f"{place + 1}/{len(jobs)}", progress, withdraw_index)

        if (workers := worker_count(jobs, options)) > 1:
            withdraw_index()
            outcomes = _attempt_side_by_side(jobs, folders, workers, progress)
        else:
            outcomes = [attempt(place, job) for place, job in enumerate(jobs)]
        # A file's classes are known only once it is read, so a run with the wrong positive class is redone.
        for place, positive in other_positive_classes(outcomes, options.positive).items():
            outcomes[place] = attempt(place, jobs[place]._replace(positive=positive))
        lang = options.lang or _language_of(outcomes)
        finished = Batch(name, by, folder.path, lang, outcomes, passed_over, notices, left_behind)
        progress(_("Writing the index").say(lang))
        _publish(finished, sources, options, folder)
        return finished


def _publish(batch: Batch, sources: Sequence[str], options: Options, folder: OutputFolder) -> None:
    facts = {
        **batch_ids(sources, batch.by, options, folder.path),
        "sources": json.dumps(list(sources), ensure_ascii=False),
        "created": batch.created.isoformat(timespec="seconds"),
        "finished": json.dumps(bool(batch.outcomes)),
    }
    write_batch_file(batch, facts, folder.scratch)
    (folder.scratch / INDEX_NAME).write_text(index_html(batch), encoding="utf-8")
    folder.publish([BATCH_FILE_NAME, INDEX_NAME])


def _check(sources: Sequence[str], options: Options) -> None:
    if options.question:
        raise InputError(
            _(
                "A batch ranks trees by their rates and accuracy, which a comparison lacks. Use "
                "`gaintree {question}`, where --first COL splits on a column of groups.",
                question=options.question,
            )
        )
    if any(source in ("", "-") or is_on_server(source) for source in sources):
        raise InputError(
            _("A batch reads local files and folders. For a server or a pipe, use `gaintree run`.")
        )
    if not any(os.path.lexists(Path(source).expanduser()) or source_files(source) for source in sources):
        raise InputError(_("There is no file or folder {sources}.", sources=sources))
    for option, file in (("--validation", options.validation), ("--test", options.test)):
        if is_on_server(file):
            raise InputError(
                _("{option} is read on this machine: give a file, not a server's rows.", option=option)
            )
        if file is not None and not source_files(file):
            raise InputError(_("There is no file {file}, which {option} names.", file=file, option=option))


def _attempt_side_by_side(
    jobs: Sequence[Job], folders: Sequence[Path], workers: int, progress: Progress
) -> list[JobResult]:
    tasks = [partial(_attempt_quietly, job, folder) for job, folder in zip(jobs, folders, strict=True)]
    outcomes = []
    with side_by_side(tasks, workers) as results:
        for place, job in enumerate(jobs, 1):
            progress(f"[{place}/{len(jobs)}] {job.title.say(job.options.lang or system_language())}")
            outcomes.append(replace(next(results), job=job))
    return outcomes


def _attempt_quietly(job: Job, folder: Path) -> JobResult:
    alone_on_a_core = job._replace(options=replace(job.options, threads=1))
    return _attempt(alone_on_a_core, folder, "", lambda _message: None, lambda: None)


def _attempt(
    job: Job, folder: Path, place: str, progress: Progress, before_publishing: Callable[[], None]
) -> JobResult:
    """The folder is absolute, so that one named ~ is not taken for the home folder."""

    def step(message: str) -> None:
        progress(f"[{place}] {job.title.say(job.options.lang or system_language())}: {message}")

    in_batch = InBatch(job.group, job.positive, before_publishing)
    try:
        with RunFile(run_to_folder(job.source, replace(job.options, out=folder), step, in_batch)) as run:
            tree, classes = run.tree, None
            if tree.target.has_classes:
                classes = ClassRows(
                    tree.target.name, dict(zip(tree.labels, tree.counts[0].tolist(), strict=True))
                )
            return JobResult(job, folder.name, Figures.read(run), classes, run.lang)
    except Exception as error:
        # DuckDB turns Ctrl-C into an ordinary error.
        if "Query interrupted" in (str(error), str(error.__cause__)):
            raise KeyboardInterrupt from error
        return JobResult(
            job,
            folder.name,
            classes=ClassRows(error.target, dict.fromkeys(error.labels, 0))
            if isinstance(error, UnknownClassError)
            else None,
            error=error.message
            if isinstance(error, GaintreeError)
            else verbatim(f"{type(error).__name__}: {error}"),
            lang=error.lang if isinstance(error, GaintreeError) else None,
            is_bad_input=isinstance(error, InputError),
            is_stale=(folder / RUN_FILE_NAME).exists(),
        )


def _language_of(outcomes: Sequence[JobResult]) -> Language:
    """The language of most of the tables, and English in a tie."""
    votes = Counter(each.lang for each in outcomes if each.lang)
    return max(LANGUAGES, key=votes.__getitem__) if votes else system_language()
