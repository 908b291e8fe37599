"""Long work, in a thread of its own, with progress and a way to cancel it.

A view calls `result_of`. If the work takes more than a moment, the browser is shown its progress instead, and
asks for the same address again once the work is done.
"""

import glob
import hashlib
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from threading import Lock, Thread
from typing import Any, TypeVar, cast

import duckdb

from ..base.watch import on_connect

Result = TypeVar("Result")

_SECONDS_BEFORE_PROGRESS = 1.0
_SECONDS_BETWEEN_INTERRUPTS = 0.05
_MOST_UNCLAIMED_RESULTS = 20
_LOGS = ("", ".wal", ".wal.checkpoint", ".wal.recovery")
# A SELECT can change these through enable_logging() and enable_profiling(), and DuckDB ends the whole process
# if it then can't write its log. The others must stay open, since the engine tunes itself as it goes.
_SETTINGS_TO_LOCK = "log|profil|^lock_configuration$|^allowed_"


class Stopped(KeyboardInterrupt):
    """Raised inside a job that is to stop. All of gaintree tidies up after an interrupt."""


class Job:
    def __init__(self, key: str, may_reach: Iterable[Path]) -> None:
        self.key, self.line, self._started = key, "", time.monotonic()
        self.outcome: Future[Any] = Future()
        self.is_cancelled = False
        # Set to let more urgent work go first. The job starts again when its result is next asked for.
        self.gives_way = False
        self.connections: list[duckdb.DuckDBPyConnection] = []
        self._may_reach = [path.resolve() for path in may_reach]

    @property
    def seconds(self) -> int:
        return int(time.monotonic() - self._started)

    def wait(self, seconds: float) -> bool:
        return bool(wait([self.outcome], seconds).done)

    def cancel(self) -> None:
        """Returns once the work has stopped, or after a moment. An interrupt stops only the current query."""
        self.is_cancelled, deadline = True, time.monotonic() + 5 * _SECONDS_BEFORE_PROGRESS
        while not self.wait(_SECONDS_BETWEEN_INTERRUPTS) and time.monotonic() < deadline:
            for connection in list(self.connections):
                with suppress(duckdb.ConnectionException):  # closed already
                    connection.interrupt()

    def run(self, work: Callable[[], Any]) -> None:
        _current.set(self)
        on_connect.set(self._confine)
        try:
            self.outcome.set_result(work())
        except BaseException as error:
            self.outcome.set_exception(error)

    def _confine(self, connection: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        """Keeps SQL that a user types, or that an uploaded database holds, from other files and servers."""
        files = [str(path) for path in self._may_reach if path.is_file()]
        folders = [str(path) for path in (scratch.resolve(), *self._may_reach) if not path.is_file()]
        # The readers escape a name such as a[1].csv, and DuckDB looks for a database's logs beside it.
        allowed = [name + log for file in files for name in (file, glob.escape(file)) for log in _LOGS]
        connection.execute("set allowed_paths = ?", [allowed])
        connection.execute("set allowed_directories = ?", [[*folders, *map(glob.escape, folders)]])
        connection.execute("set autoload_known_extensions = false; set enable_external_access = false")
        self.adopt(connection)

    def adopt(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Lets `cancel` interrupt a new connection, and keeps a typed query from changing its settings."""
        others = "select list(name) from duckdb_settings() where not regexp_matches(name, ?)"
        [(names,)] = connection.execute(others, [_SETTINGS_TO_LOCK]).fetchall()
        connection.execute("set allowed_configs = ?", [names])
        connection.execute("set lock_configuration = true")
        self.connections.append(connection)


class Unfinished(Exception):  # noqa: N818
    """Ends a view whose work is still going on, or was cancelled."""

    def __init__(self, job: Job) -> None:
        self.job = job


_current: ContextVar[Job] = ContextVar("job")
_jobs: dict[str, Job] = {}
_lock = Lock()


def result_of(name: str, work: Callable[[], Result], may_reach: Iterable[Path] = ()) -> Result:
    """What `work` returns or raises. Requests that give the same `name` meanwhile share one job.

    The work's SQL can open only the files and folders in `may_reach`. It runs outside the request.
    """
    key = hashlib.sha256(name.encode()).hexdigest()[:16]
    with _lock:
        job = _jobs.get(key)
        if job is None or (job.gives_way and job.outcome.done() and job.outcome.exception()):
            for old in [each for each in _jobs.values() if each.outcome.done()][:-_MOST_UNCLAIMED_RESULTS]:
                del _jobs[old.key]
            job = _jobs[key] = Job(key, may_reach)
            Thread(target=job.run, args=[work], daemon=True).start()
    if not job.wait(_SECONDS_BEFORE_PROGRESS) or (job.gives_way and job.outcome.exception()):
        raise Unfinished(job)
    _jobs.pop(key, None)
    if job.is_cancelled and job.outcome.exception():
        raise Unfinished(job)
    return cast(Result, job.outcome.result())


def find(key: str) -> Job | None:
    return _jobs.get(key)


def current() -> Job:
    return _current.get()


def progress(line: str) -> None:
    """The `Progress` to pass to gaintree inside a job. It is also where a job stops."""
    job = current()
    if job.is_cancelled or job.gives_way:
        raise Stopped
    job.line = line


def cancel_all() -> None:
    for job in list(_jobs.values()):
        job.cancel()
