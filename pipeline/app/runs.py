"""From a work to its run. The rows of the latest works stay open, so an edit need not read them again."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Lock

from flask import g

from .. import api
from ..base.errors import GaintreeError, InputError
from ..base.messages import _
from ..base.scratch import remove_with, scratch_folder
from ..load import source_files
from ..options import Options
from ..run.earlier import earlier_file
from ..run.prepare import prepare
from ..store.run_file import RUN_FILE_NAME, RunFile
from . import jobs, workspace
from .fields import FILES
from .work import Step, Work

_MOST_SESSIONS = 2
_SECONDS_BETWEEN_TRIES = 0.02


def work_of(work_id: str) -> Work:
    """The work that an address names. A page of progress or of an error then links to its screens too."""
    work = workspace.load(work_id)
    if work.is_as_opened and (written := workspace.last_written(work.sources)) != work.written:
        # The command has replaced this run. The page shows the new tree, so edits must start from that one.
        work = workspace.keep(replace(work, written=written))
    g.work = work
    return work


def finished_run(work: Work) -> Path | None:
    path = Path(work.sources[0]) if work.is_as_opened else workspace.folder_of(work) / RUN_FILE_NAME
    return path if path.is_file() else None


def run_of(work: Work) -> api.Run:
    """The work's run, which is made if need be. It is closed at the end of the request."""

    def save(explorer: api.Explorer) -> None:
        if finished_run(work) is None:
            explorer.save_to(workspace.folder_of(work), no_report=True)
            workspace.remove_older_runs(work)

    if finished_run(work) is None:
        with_explorer(work, "run", save, can_give_way=True)
    run = api.open(finished_run(work) or workspace.folder_of(work))
    g.setdefault("runs", []).append(run)
    return run


def close_run_files(_error: BaseException | None) -> None:
    for run in g.pop("runs", []):
        run.close()


def with_explorer(
    work: Work, task: str, use: Callable[[api.Explorer], jobs.Result], *, can_give_way: bool = False
) -> jobs.Result:
    """Runs `use` as a job, on an explorer that has had the work's edits."""

    def job() -> jobs.Result:
        with explorer_of(work, can_give_way=can_give_way) as explorer:
            return use(explorer)

    return jobs.result_of(f"{work.id} {task}", job, reach_of(work))


def explorer_of(work: Work, *, can_give_way: bool = False) -> AbstractContextManager[api.Explorer]:
    """For use inside a job. One that `can_give_way` stops for any other that needs the explorer."""
    return _session_of(work).at(work, can_give_way)


def reach_of(work: Work) -> list[Path]:
    """The files that a work reads, and the folder that it writes to."""
    named = [*work.sources, *filter(None, map(work.options.get, FILES))]
    if work.command == "open":
        with RunFile(work.sources[0]) as run:
            named += filter(None, (earlier_file(run, name) for name in ("source", *FILES)))
    return [workspace.runs_folder(work), *source_files(named)]


class _Session:
    """An explorer, which one job uses at a time."""

    def __init__(self) -> None:
        self._explorer: api.Explorer | None = None
        self._steps: list[Step] = []
        self._lock = Lock()
        self._patient_job: jobs.Job | None = None

    @contextmanager
    def at(self, work: Work, can_give_way: bool) -> Iterator[api.Explorer]:
        job = jobs.current()
        while not self._lock.acquire(timeout=_SECONDS_BETWEEN_TRIES):
            jobs.progress(job.line)
            if (patient := self._patient_job) and not can_give_way:
                patient.gives_way = True
        try:
            self._explorer = self._explorer or _explore(work)
            job.connections.append(self._explorer.dataset.local.connection)
            self._follow(self._explorer, work.steps)
            self._patient_job = job if can_give_way and work.steps else None
            yield self._explorer
        except BaseException as error:
            # After an interrupted query, the engine may hold half of some step.
            if job.is_cancelled or not isinstance(error, GaintreeError | jobs.Stopped):
                self._forget()
            raise
        finally:
            job.connections.clear()
            self._patient_job = None
            self._lock.release()

    def _follow(self, explorer: api.Explorer, steps: tuple[Step, ...]) -> None:
        """Undo the edits that the steps lack, and make those that they add."""
        while tuple(self._steps) != steps[: len(self._steps)]:
            explorer.undo()
            self._steps.pop()
        for step in steps[len(self._steps) :]:
            explorer.regrow(step.node, on=step.on, at=step.at, max_leaves=step.max_leaves)
            self._steps.append(step)

    def _forget(self) -> None:
        if self._explorer:
            self._explorer.close()
        self._explorer, self._steps = None, []

    def close(self) -> bool:
        """Whether it was idle, and so could be closed."""
        if is_idle := self._lock.acquire(blocking=False):
            self._forget()
            self._lock.release()
        return is_idle


def _explore(work: Work) -> api.Explorer:
    if workspace.last_written(work.sources) != work.written:
        raise InputError(
            _("{source} has changed or gone since this work began. Open it again.", source=work.name)
        )
    if work.command == "open":
        return api.explore(work.sources[0], progress=jobs.progress)
    with ExitStack() as held:
        scratch = held.enter_context(scratch_folder())
        # Not through `api.options_of`, which would read the file that a query such as `a.sql` names.
        dataset = held.enter_context(prepare(work.source, Options(**work.options), scratch, jobs.progress))
        explorer = api.Explorer(dataset, jobs.progress, grows_later=True)
        explorer.release = remove_with(explorer, held)
    return explorer


_sessions: dict[str, _Session] = {}
_sessions_lock = Lock()


def _session_of(work: Work) -> _Session:
    with _sessions_lock:
        key = work.unedited.id
        _sessions[key] = session = _sessions.pop(key, None) or _Session()
        for old in list(_sessions)[:-_MOST_SESSIONS]:
            if _sessions[old].close():
                del _sessions[old]
        return session


def close_sessions() -> None:
    for session in list(_sessions.values()):
        session.close()
