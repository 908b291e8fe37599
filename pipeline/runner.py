"""A whole run: find its folder, load the source, train, draw the reports, and put the files in place."""

import hashlib
import os
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from .engines.address import address_of
from .engines.connect import connect, is_on_server
from .engines.duckdb import DuckDB
from .errors import InputError
from .load import load, source_files, source_name
from .load.server import load_from_server
from .load.table import Table
from .options import Options, Source
from .report import REPORT_NAMES, write_reports
from .store.facts import store_account
from .store.folder import OutputFolder, claim
from .store.run_file import BATCH_FILE_NAME, RUN_FILE_NAME, RunFile
from .text import Language, Phrase, Progress, folder_name
from .training import Training

DEFAULT_OUT = Path("out")
_CHINESE = re.compile("[\u3400-\u9fff]")
# The others are stored as they were settled.
_STORED_OPTIONS = (
    "table",
    "query",
    "sheet",
    "no_header",
    "keep_case",
    "date_order",
    "decimal",
    "ignore",
    "use",
    "categorical",
    "numeric",
    "memory_limit",
    "threads",
)


class Part(NamedTuple):
    """Some of the rows of a source that has been read already, such as one group of a batch."""

    key: str  # tells it from the source's other parts
    name: Phrase
    load: Callable[[DuckDB], Table]


def run_to_folder(source: Source, options: Options, progress: Progress, part: Part | None = None) -> Path:
    """Returns the folder. Until the new files are complete, those of the previous run stay as they are."""
    if is_on_server(options.validation) or is_on_server(options.test):
        raise InputError(
            "--validation and --test are read on this machine: give a file, not a server's rows."
        )
    identity = source_identity(source, options, part)
    with _claim_folder(source, options, identity, progress) as (folder, notices):
        names = [RUN_FILE_NAME, *(() if options.no_report else REPORT_NAMES)]
        given = (source, options.validation, options.test)
        folder.check(names, [file for each in given if each is not None for file in source_files(each)])
        _write_run_file(source, options, folder.scratch, identity, notices, progress, part)
        if not options.no_report:
            progress("Writing the reports")
            with RunFile(folder.scratch) as run:
                write_reports(run, folder.scratch, run.lang)
        folder.publish(names, outdated=REPORT_NAMES if options.no_report else ())
        return folder.path


def write_reports_again(run: RunFile, lang: Language, progress: Progress) -> None:
    with claim(run.path.parent, progress) as folder:
        if (folder.path / RUN_FILE_NAME).exists():
            with RunFile(folder.path) as current:
                if current.settings != run.settings:
                    raise InputError(f"{folder.path} now holds another run, whose reports would be replaced.")
        folder.check(REPORT_NAMES)
        progress("Writing the reports")
        write_reports(run, folder.scratch, lang)
        folder.publish(REPORT_NAMES)


def _write_run_file(
    source: Source,
    options: Options,
    scratch: Path,
    identity: str,
    notices: list[Phrase],
    progress: Progress,
    part: Part | None,
) -> None:
    started = time.perf_counter()
    with ExitStack() as engines:
        local = DuckDB(
            scratch, scratch / RUN_FILE_NAME, memory_limit=options.memory_limit, threads=options.threads
        )
        engines.enter_context(closing(local))
        progress(f"Reading {_name(source, options)}")
        if part:
            table = part.load(local)
        elif is_on_server(source):
            table = load_from_server(engines.enter_context(closing(connect(source, local.log))), options)
        else:
            table = load(source, options, local)
        lang = options.lang or _language_of(table)
        training = Training(table, options, local, lambda phrase: progress(phrase.say(lang)))
        settings: dict[str, Any] = {
            "source": _shown(source, options),
            "source_id": identity,
            "name": part.name.say(lang) if part else _name(source, options),
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "lang": lang,
            **{name: getattr(options, name) for name in _STORED_OPTIONS},
            "validation": _shown(options.validation, options),
            "test": _shown(options.test, options),
            **table.facts,
            **training.run(),
            "seconds": round(time.perf_counter() - started, 3),
        }
        store_account(local, settings, [*training.notices, *notices])
        local.finish()


@contextmanager
def _claim_folder(
    source: Source, options: Options, identity: str, progress: Progress
) -> Iterator[tuple[OutputFolder, list[Phrase]]]:
    """--out, or else out/NAME; out/NAME-2 and so on where that holds the run of another source."""
    first = (
        Path(options.out).expanduser() if options.out else DEFAULT_OUT / folder_name(_name(source, options))
    )
    for number in count(1):
        with claim(first if number == 1 else first.with_name(f"{first.name}-{number}"), progress) as folder:
            if not options.out and (folder.path / BATCH_FILE_NAME).exists():
                continue
            other = _other_source(folder.path, identity)
            # Notices go into a page that is meant to be sent, so they give no full paths.
            name = folder.path.name
            if other is None:
                moved = Phrase(
                    f"The folder {first.name} holds the run of another source, so this one is in {name}.",
                    f"文件夹 {first.name} 中是另一个数据源的结果，本次结果写入 {name}。",
                )
                yield folder, [moved] if number > 1 else []
                return
            if options.out:
                replaced = Phrase(
                    f"This run replaces that of another source, {other}.",
                    f"本次结果替换了另一个数据源（{other}）的结果。",
                )
                yield folder, [replaced]
                return


def _other_source(folder: Path, identity: str) -> str | None:
    """The source of the folder's run, if it has one and that is not the same."""
    if (folder / f"{RUN_FILE_NAME}.wal").exists():
        raise InputError(
            f"{folder / RUN_FILE_NAME} has changes from another program, in {RUN_FILE_NAME}.wal. Close that "
            "program and move both files away, or choose another folder with --out."
        )
    if not (folder / RUN_FILE_NAME).exists():
        return None
    try:
        with RunFile(folder) as run:
            return None if run.settings["source_id"] == identity else Path(run.settings["source"]).name
    except InputError as error:
        raise InputError(f"{error} To leave it be, choose another folder with --out.") from error


def _is_named(source: Source) -> bool:
    return isinstance(source, (str, os.PathLike)) and source != "-"


def source_identity(source: Source, options: Options, part: Part | None = None) -> str:
    """The same for two runs only if they read the same table. Nothing says that of a stream or a frame."""
    if not _is_named(source):
        return uuid.uuid4().hex
    address = address_of(source)
    where = address.identity if address else str(Path(source).expanduser().resolve())
    place = (where, options.table, options.query, options.sheet)
    return hashlib.sha256(ascii((place, part.key) if part else place).encode()).hexdigest()[:32]


def _name(source: Source, options: Options) -> str:
    return (options.table or "query") if address_of(source) else source_name(source, options)


def _shown(source: Source, options: Options) -> str | None:
    if source is None:
        return None
    if address := address_of(source):
        return address.shown
    return str(source) if _is_named(source) else source_name(source, options)


def _language_of(table: Table) -> Language:
    """Chinese where the target's name or half of all names are; with no header, where the labels are."""
    target = table.target
    if _CHINESE.search("".join(target.values) if table.facts.get("header") == "no" else target.name):
        return "zh"
    chinese = sum(bool(_CHINESE.search(column.name)) for column in table.columns)
    return "zh" if 2 * chinese >= len(table.columns) else "en"
