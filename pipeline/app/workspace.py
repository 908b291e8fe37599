"""out/app, the one folder that the app writes to: uploads, works and their runs."""

import os
import re
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from flask import abort
from werkzeug.datastructures import FileStorage

from ..base.messages import _
from ..base.text import folder_name
from ..load import source_files
from ..run.folder import DEFAULT_OUT
from ..store.run_file import RUN_FILE_NAME
from .work import Work

FOLDER = DEFAULT_OUT / "app"
UPLOADS, TEMPORARY, _WORKS, _RUNS = (FOLDER / name for name in ("uploads", "tmp", "works", "runs"))
UPLOAD_LIMIT = 1 << 30
TOO_LARGE = _("An upload may be up to 1 GB. For a larger file, start with `gaintree app FILE`.")
BLOCK_BYTES = 1 << 20
_MOST_EDITED_RUNS = 10


def create() -> None:
    for folder in (UPLOADS, TEMPORARY, _WORKS, _RUNS):
        folder.mkdir(parents=True, exist_ok=True)
    FOLDER.chmod(0o700)  # Windows ignores the bits of other users.


def new_folder() -> Path:
    """An empty folder for one upload, or for the files of one class."""
    folder = UPLOADS / secrets.token_hex(4)
    folder.mkdir()
    return folder


def save_upload(upload: FileStorage, folder: Path | None = None) -> Path:
    """The file keeps its name, as far as that is one plain file name on every system."""
    name = re.split(r"[/\\]", upload.filename or "")[-1]
    suffix = re.search(r"(\.[A-Za-z0-9]{1,8})?(\.gz)?$", name)
    assert suffix
    path = (folder or new_folder()) / (folder_name(name[: suffix.start()]) + suffix[0])
    upload.save(path, BLOCK_BYTES)
    return path


def save_pasted(text: str, name: str, folder: Path | None = None) -> Path:
    path = (folder or new_folder()) / f"{name}.txt"
    # The byte order mark says that it is UTF-8, which a few Chinese characters are too little to show.
    path.write_text(text, encoding="utf-8-sig", newline="")
    return path


def last_written(sources: Sequence[str]) -> float:
    """An upload never changes, though moving the folder may give it a new time, so it does not count."""
    named = [each for each in source_files(list(sources)) if not each.is_relative_to(UPLOADS)]
    return max(map(os.path.getmtime, named), default=0)


def keep(work: Work) -> Work:
    """Store a work, so that its id can go in an address, and mark it as the latest."""
    path = _WORKS / f"{work.id}.json"
    if not path.exists():
        draft = TEMPORARY / secrets.token_hex(8)
        draft.write_text(work.to_json(), encoding="utf-8")
        draft.replace(path)
    path.touch()
    return work


def load(work_id: str) -> Work:
    path = _WORKS / f"{work_id}.json"
    if not re.fullmatch("[0-9a-f]{16}", work_id) or not path.is_file():
        abort(404)
    return Work.from_json(path.read_text(encoding="utf-8"))


def latest_works(is_wanted: Callable[[Work], bool]) -> list[tuple[Work, str]]:
    """For each source, the last thing that was done with it, and when. The newest comes first.

    Opening a source again must not hide its earlier options and edits, so both works are then listed.
    """
    latest: dict[tuple[tuple[str, ...], bool], tuple[Work, str]] = {}
    for path in sorted(_WORKS.glob("*.json"), key=os.path.getmtime, reverse=True):
        work = load(path.stem)
        if (work.sources, True) not in latest and is_wanted(work):
            is_changed = work.previous is not None
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(path.stat().st_mtime))
            latest.setdefault((work.sources, is_changed), (work, when))
    return list(latest.values())


def runs_folder(work: Work) -> Path:
    """Holds the runs of all the works that differ from this one only in their edits."""
    return _RUNS / f"{folder_name(Path(work.name).stem)}-{work.unedited.id[:6]}"


def folder_of(work: Work) -> Path:
    """The work's output folder, which may not exist yet. Works that came about in different ways share it."""
    return runs_folder(work) / replace(work, previous=None).id


def remove_older_runs(work: Work) -> None:
    """Each run file holds the rows, so edits would fill the disk. A work makes its run again if need be."""
    runs = set(runs_folder(work).glob(f"*/{RUN_FILE_NAME}")) - {folder_of(work.unedited) / RUN_FILE_NAME}
    for path in sorted(runs, key=os.path.getmtime)[:-_MOST_EDITED_RUNS]:
        with suppress(OSError):  # Windows keeps a file that a page is reading.
            path.unlink()
