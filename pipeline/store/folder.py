"""An output folder. Files are built aside and moved in whole, and only over files that gaintree wrote."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from ..errors import InputError
from ..text import Progress

_LEDGER_NAME = ".gaintree"
_SCRATCH_NAME = ".gaintree-scratch"
_IN_USE, _RETIRED = 1, 2
_SECONDS_BETWEEN_TRIES = 0.2
_ELSEWHERE = "Move it away, or choose another folder with --out."


class OutputFolder:
    """Get one from `claim`."""

    def __init__(self, path: Path, ledger: sqlite3.Connection) -> None:
        self.path, self._ledger = path, ledger
        self.scratch = path / _SCRATCH_NAME

    def check(self, names: Iterable[str], inputs: Sequence[Path] = ()) -> None:
        """Refuse, before any work, if writing these files would destroy something."""
        for name in names:
            file = self.path / name
            if file.exists() and any(source.exists() and file.samefile(source) for source in inputs):
                raise InputError(f"This run reads {file}, and would write over it. Choose another --out.")
            if os.path.lexists(file) and not self._is_ours(file):
                raise InputError(
                    f"{file} was not written by gaintree, or has been edited since. {_ELSEWHERE}"
                )
            if file.exists():
                self._check_not_in_use(file)

    def _check_not_in_use(self, file: Path) -> None:
        """On Windows a file that Excel has open can't be replaced."""
        try:
            file.open("rb+").close()
        except PermissionError as error:
            raise InputError(
                f"{file} is read-only, or open in another program. Close that, or choose another --out."
            ) from error

    def publish(self, names: Sequence[str], outdated: Iterable[str] = ()) -> None:
        """Move these in from the scratch folder, the first one last, and remove ours that they outdate."""
        self.check(names)
        for name in names:
            with (self.scratch / name).open("rb+") as file:
                os.fsync(file.fileno())
            # Noted first, and beside the old file's entry, so that a crash leaves either one known as ours.
            self._ledger.execute("insert into written values (?, ?)", (name, _digest(self.scratch / name)))
        for name in reversed(names):
            (self.scratch / name).replace(self.path / name)
        for name in outdated:
            if self._is_ours(self.path / name):
                (self.path / name).unlink()

    def _is_ours(self, file: Path) -> bool:
        if not file.is_file():
            return False
        entry = self._ledger.execute(
            "select 1 from written where name = ? and digest = ?", (file.name, _digest(file))
        )
        return entry.fetchone() is not None


@contextmanager
def claim(path: Path, on_wait: Progress) -> Iterator[OutputFolder]:
    """Have the folder to ourselves, waiting for any other run that is writing to it."""
    created = list(takewhile(lambda folder: not folder.exists(), (path, *path.parents)))
    try:
        ledger = _lock(path, on_wait)
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"Can't write to the folder {path} ({cause}). Choose another with --out.") from error
    folder = OutputFolder(path, ledger)
    with closing(ledger):
        try:
            # What is there was left by a run that was killed.
            shutil.rmtree(folder.scratch, ignore_errors=True)
            folder.scratch.mkdir()
            yield folder
        finally:
            shutil.rmtree(folder.scratch, ignore_errors=True)
            with suppress(OSError, sqlite3.Error):
                if not ledger.execute("select 1 from written").fetchone():
                    ledger.execute(f"pragma user_version = {_RETIRED}")
                    if os.name == "nt":  # where an open file can't be removed
                        ledger.close()
                    (path / _LEDGER_NAME).unlink()
                    for empty in created:
                        empty.rmdir()


def _lock(path: Path, on_wait: Progress) -> sqlite3.Connection:
    """The ledger is also the lock: SQLite's works on every system, and ends with the process."""
    is_second_look = False
    while True:
        path.mkdir(parents=True, exist_ok=True)
        ledger = sqlite3.connect(path / _LEDGER_NAME, timeout=_SECONDS_BETWEEN_TRIES, isolation_level=None)
        try:
            ledger.executescript(
                "pragma journal_mode = memory; begin exclusive; pragma locking_mode = exclusive"
            )
        except sqlite3.Error as error:
            ledger.close()
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            on_wait(f"Waiting for another run to finish in {path}")
            is_second_look = False
            continue
        # The run that we waited for may have failed, and removed the ledger that we have just locked.
        if ledger.execute("pragma user_version").fetchone() == (_RETIRED,) and not is_second_look:
            ledger.close()
            is_second_look = True
            continue
        ledger.execute("create table if not exists written (name text, digest text)")
        ledger.execute(f"pragma user_version = {_IN_USE}")
        ledger.execute("commit")
        return ledger


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
