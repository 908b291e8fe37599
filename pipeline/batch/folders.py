"""Where a batch goes, and where each of its runs goes within it."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ..errors import InputError
from ..load import source_name
from ..load.names import fold
from ..options import Options
from ..runner import DEFAULT_OUT, source_identity
from ..store.folder import OutputFolder, claim
from ..store.run_file import BATCH_FILE_NAME, RUN_FILE_NAME, RunFile
from ..text import Phrase, Progress, folder_name
from .batch_file import read_facts
from .jobs import INDEX_NAME, Job

# A log beside the batch file would be replayed into the new one, and ruin it.
OWN_NAMES = (BATCH_FILE_NAME, f"{BATCH_FILE_NAME}.wal", INDEX_NAME)


def batch_identity(sources: Sequence[str], by: str | None, options: Options) -> str:
    """The same for two batches only if they are given the same files and folders, and the same --by."""
    given = sorted({source_identity(source, options) for source in sources})
    return hashlib.sha256(ascii((given, by and fold(by))).encode()).hexdigest()[:32]


def batch_name(sources: Sequence[str], options: Options) -> str:
    """That of the one source, or else of the folder that holds the first."""
    return source_name(sources[0] if len(sources) == 1 else Path(sources[0]).parent, options)


@contextmanager
def claim_batch_folder(
    name: str, by: str | None, identity: str, options: Options, progress: Progress
) -> Iterator[tuple[OutputFolder, list[Phrase]]]:
    """--out, or else out/batch-NAME; out/batch-NAME-2 and so on where that holds other results."""
    wanted = f"batch-{name}" if by is None else f"batch-{name}-by-{by}"
    first = Path(options.out).expanduser() if options.out else DEFAULT_OUT / folder_name(wanted)
    for number in count(1):
        with claim(first if number == 1 else first.with_name(f"{first.name}-{number}"), progress) as folder:
            earlier = read_facts(folder.path / BATCH_FILE_NAME)
            is_other = earlier.get("batch_id", identity) != identity
            if options.out:
                replaced = Phrase(
                    f"The index and {BATCH_FILE_NAME} replace those of another batch, {earlier.get('name')}.",
                    f"索引页和 {BATCH_FILE_NAME} 替换了另一个批次（{earlier.get('name')}）的文件。",
                )
                yield folder, [replaced] if is_other else []
                return
            if not is_other and (earlier or not (folder.path / RUN_FILE_NAME).exists()):
                moved = Phrase(
                    f"{first} holds other results, so this batch is in {folder.path}.",
                    f"{first} 中是其他结果，本批次写入 {folder.path}。",
                )
                yield folder, [moved] if number > 1 else []
                return


def run_folders(jobs: Sequence[Job], batch_folder: Path) -> list[str]:
    """A folder name for each job: where its last result is, or else one that nothing else has.

    Names are compared as Windows and macOS compare them, so a batch can be copied there.
    """
    entries = sorted(entry for entry in batch_folder.iterdir() if not _is_leftover(entry))
    earlier = {_source_of(entry): entry.name for entry in reversed(entries)}
    taken = {fold(name) for name in (*OWN_NAMES, RUN_FILE_NAME, *(entry.name for entry in entries))}
    names = []
    for job in jobs:
        name = earlier.get(job.identity)
        if name is None:
            name = wanted = folder_name(job.wanted_folder)
            numbers = count(2)
            while fold(name) in taken:
                name = f"{wanted}-{next(numbers)}"
            taken.add(fold(name))
        names.append(name)
    return names


def _is_leftover(entry: Path) -> bool:
    """Whether this is the folder of a first run that was killed, which holds only gaintree's bookkeeping."""
    with suppress(OSError):
        return not entry.is_symlink() and all(file.name.startswith(".gaintree") for file in entry.iterdir())
    return False


def _source_of(entry: Path) -> str | None:
    if entry.is_symlink() or not entry.is_dir():
        return None
    with suppress(InputError, OSError), RunFile(entry) as run:
        return run.settings["source_id"]
    return None
