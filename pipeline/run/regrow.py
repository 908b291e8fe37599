"""`gaintree regrow`: a new run of the same rows and settings, in which one node is as the user says."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..base.errors import speaking
from ..base.messages import worded
from ..base.text import Progress
from ..options import Options, Source
from ..report import REPORT_NAMES
from ..store.folder import claim_first_free
from ..store.run_file import BATCH_FILE_NAME, RUN_FILE_NAME, RunFile
from .edit import Edit
from .folder import Identity, Place, check_folder, claim_folder, write_run
from .prepare import Dataset
from .reopen import Reopening

_SUFFIX = "-regrown"


def regrow(
    run: RunFile, edit: Edit | None, source: Source, given: Mapping[str, Any], progress: Progress
) -> Path:
    """Returns the new run's folder. `given` are some of `REOPENING_OPTIONS`. `edit` may be None."""
    with speaking(given.get("lang") or run.lang):
        if edit:
            edit.check(run.tree)
        again = Reopening(run, source, given)

        @contextmanager
        def edited(scratch: Path) -> Iterator[Dataset]:
            with again.prepare(scratch, progress) as dataset:
                yield edit.applied_to(dataset, run.tree, run.is_by_hand) if edit else dataset

        with _claim(run, again.options, Identity.of(run.record.origin), progress) as place:
            check_folder(place.folder, source, again.options)
            return write_run(place, edited(place.folder.scratch), progress)


@contextmanager
def _claim(run: RunFile, options: Options, identity: Identity, progress: Progress) -> Iterator[Place]:
    """--out, or else the first of NAME-regrown, NAME-regrown-2 and so on that holds no results."""
    if options.out:
        with claim_folder(Path(options.out).expanduser(), options, identity, progress) as claimed:
            yield claimed
        return

    def is_free(path: Path) -> bool:
        return not any((path / name).exists() for name in (RUN_FILE_NAME, BATCH_FILE_NAME, *REPORT_NAMES))

    own = run.path.parent if run.path.name == RUN_FILE_NAME else run.path.with_suffix("")
    own = own if own.name not in ("", "..") else own.resolve()
    first = own.parent / (re.sub(rf"{_SUFFIX}(-[0-9]+)?$", "", own.name) + _SUFFIX)
    with claim_first_free(first, is_free, worded(progress, options.lang)) as folder:
        yield Place(folder, identity)
