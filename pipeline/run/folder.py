"""A run's output folder: which one it gets, and putting its files in place all at once."""

import hashlib
import os
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..base.errors import InputError, speaking
from ..base.messages import Language, Message, _, sentences, worded
from ..base.text import Progress, folder_name
from ..engines.address import address_of
from ..load import source_files
from ..options import Options, Source, listed_sources
from ..report import REPORT_NAMES, write_reports
from ..store.folder import OutputFolder, claim, claim_first_free
from ..store.record import Origin
from ..store.run_file import BATCH_FILE_NAME, RUN_FILE_NAME, RunFile
from .fit import Fit, fit
from .prepare import Dataset, Group, InBatch, check_sources, is_named, name_of, prepare
from .save import save

DEFAULT_OUT = Path("out")


class Identity(NamedTuple):
    """What tells one source from another, as the `run` table holds it. Either id is enough for a match."""

    source_id: str
    # From the path as seen from the results, which holds when both move with their project.
    relative_source_id: str

    @classmethod
    def of(cls, origin: Origin) -> "Identity":
        return cls(origin.source_id or "", origin.relative_source_id or "")

    def is_in(self, settings: Mapping[str, str]) -> bool:
        return any(settings.get(key) == value for key, value in self._asdict().items())


class Place(NamedTuple):
    """The locked folder that a source's run goes to."""

    folder: OutputFolder
    identity: Identity
    notices: Sequence[Message] = ()  # why it is this folder, or what the run replaces there


def run_to_folder(source: Source, options: Options, progress: Progress, batch: InBatch | None = None) -> Path:
    """`gaintree run`: into --out, or else out/NAME."""
    with speaking(options.lang):
        check_sources(source, options)
        first = (
            Path(options.out).expanduser()
            if options.out
            else DEFAULT_OUT / folder_name(name_of(source, options))
        )
        identity = source_identity(source, options, first.resolve().parent, batch.group if batch else None)
        with claim_folder(first, options, identity, progress) as place:
            check_folder(place.folder, source, options)
            dataset = prepare(source, options, place.folder.scratch, progress, batch)
            return write_run(place, dataset, progress, batch.before_publishing if batch else None)


def write_run(
    place: Place,
    opening: AbstractContextManager[Dataset],
    progress: Progress,
    before_publishing: Callable[[], None] | None = None,
    on_fit: Callable[[Fit], None] = lambda _fit: None,
) -> Path:
    """Fit a dataset, save it, and draw the reports. Until all is complete, the previous run's files stay."""
    folder = place.folder
    with opening as dataset:
        dataset = _placed(dataset, place)
        fitted = fit(dataset, dataset.settings, dataset.plan, progress)
        on_fit(fitted)
        save(fitted, folder.scratch / RUN_FILE_NAME, progress)
    options, lang = dataset.options, dataset.lang
    del dataset, fitted  # The reports read the run file, and would otherwise hold a second copy of the tree.
    with speaking(lang):
        if not options.no_report:
            progress(_("Writing the reports").say(lang))
            with RunFile(folder.scratch) as run:
                write_reports(run, folder.scratch, lang)
        if before_publishing:
            before_publishing()
        folder.publish(_file_names(options), outdated=REPORT_NAMES if options.no_report else ())
    return folder.path


def _placed(dataset: Dataset, place: Place) -> Dataset:
    """The dataset, with the facts that depend on the folder that its run goes to."""
    paths = _paths_from(place.folder.path, dataset.source, dataset.options)
    in_batch = dataset.origin.in_batch or place.folder.path.resolve() == dataset.folder_in_batch
    origin = replace(dataset.origin, **place.identity._asdict(), **paths, in_batch=in_batch)
    return replace(dataset, origin=origin, notices=(*dataset.notices, *place.notices))


def check_folder(folder: OutputFolder, source: Source, options: Options) -> None:
    """Refuse, before any work, a folder in which the run would replace a file that it must not."""
    given = (source, options.validation, options.test)
    folder.check(
        _file_names(options), [file for each in given if each is not None for file in source_files(each)]
    )


def _file_names(options: Options) -> list[str]:
    return [RUN_FILE_NAME, *(() if options.no_report else REPORT_NAMES)]


def write_reports_again(run: RunFile, lang: Language, progress: Progress) -> None:
    with speaking(lang), claim(run.path.parent, worded(progress, lang)) as folder:
        if (folder.path / RUN_FILE_NAME).exists():
            with RunFile(folder.path) as current:
                if current.settings != run.settings:
                    raise InputError(
                        _("{path} now holds another run, whose reports would be replaced.", path=folder.path)
                    )
        folder.check(REPORT_NAMES)
        progress(_("Writing the reports").say(lang))
        write_reports(run, folder.scratch, lang)
        folder.publish(REPORT_NAMES)


@contextmanager
def claim_folder(first: Path, options: Options, identity: Identity, progress: Progress) -> Iterator[Place]:
    """--out, or else out/NAME; out/NAME-2 and so on where that holds the run of another source."""

    def is_free(path: Path) -> bool:
        return bool(options.out) or not (
            (path / BATCH_FILE_NAME).exists() or _other_source(path, identity) is not None
        )

    with claim_first_free(first, is_free, worded(progress, options.lang)) as folder:
        # Notices go into a page that is meant to be sent, so they give no full paths.
        if folder.path != first:
            moved = _(
                "The folder {first} holds the run of another source, so this one is in {name}.",
                first=first.name,
                name=folder.path.name,
            )
            yield Place(folder, identity, [moved])
        elif options.out and (other := _other_source(first, identity)) is not None:
            replaces = _("This run replaces that of another source, {other}.", other=other)
            yield Place(folder, identity, [replaces])
        else:
            yield Place(folder, identity)


def _other_source(folder: Path, identity: Identity) -> str | None:
    """The source of the folder's run, if it has one and that is not the same."""
    if (folder / f"{RUN_FILE_NAME}.wal").exists():
        raise InputError(
            _(
                "{path} has changes from another program, in {file}.wal. Close that program and move "
                "both files away, or choose another folder with --out.",
                path=folder / RUN_FILE_NAME,
                file=RUN_FILE_NAME,
            )
        )
    if not (folder / RUN_FILE_NAME).exists():
        return None
    try:
        with RunFile(folder) as run:
            return None if identity.is_in(run.settings) else Path(run.settings["source"]).name
    except InputError as error:
        raise InputError(
            sentences(error.message, _("To leave it be, choose another folder with --out."))
        ) from error


def source_identity(source: Source, options: Options, results: Path, group: Group | None = None) -> Identity:
    """Two runs match only if they read the same table. A stream or a frame matches nothing.

    `results` is the parent of the run's folder.
    """
    if len(sources := listed_sources(source)) > 1:
        own = [source_identity(each, options, results, group) for each in sources]
        return Identity(
            *(hashlib.sha256("".join(ids).encode()).hexdigest()[:32] for ids in zip(*own, strict=True))
        )
    if not is_named(source):
        return Identity(uuid.uuid4().hex, uuid.uuid4().hex)

    def digest(where: str) -> str:
        place = (where, options.table, options.query, options.sheet)
        return hashlib.sha256(ascii((place, group.key) if group else place).encode()).hexdigest()[:32]

    if address := address_of(source):
        return Identity(digest(address.identity), digest(address.identity))
    return Identity(digest(str(Path(source).expanduser().resolve())), digest(_seen_from(results, source)))


def _paths_from(folder: Path, source: Source, options: Options) -> dict[str, Any]:
    """Where `regrow` finds a run's files from any working folder: their paths from the run's own folder."""
    files = {"source": source, "validation": options.validation, "test": options.test}
    sources = {name: listed_sources(given) for name, given in files.items()}
    return {
        f"{name}_path": _seen_from(folder, first) if not others and source_files(first) else None
        for name, (first, *others) in sources.items()
    }


def _seen_from(folder: Path, file: Source) -> str:
    path = Path(file).expanduser().resolve()
    with suppress(ValueError):  # on another drive
        path = Path(os.path.relpath(path, folder.resolve()))
    return path.as_posix()
