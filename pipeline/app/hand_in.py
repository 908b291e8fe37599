"""Keeping the sheets that a teacher drops, loose or in zips, under names that stay inside one folder."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from ..base.errors import InputError
from ..base.messages import _
from ..base.text import folder_name
from ..study.mark import is_visible, visible_files

# These hold for all that one assignment keeps. A filled worksheet takes about 20 kB.
MOST_FILES, MOST_MEGABYTES = 2_000, 200
# A course's website may pack a zip for each student inside the class's zip.
_MOST_ZIPS_DEEP = 2
_MOST_FOLDERS_DEEP = 3
_UTF8_FLAG = 0x800
# zipfile raises RuntimeError for a password, and for a compression method that it lacks.
_UNREADABLE = (zipfile.BadZipFile, RuntimeError, EOFError, OSError, ValueError, zlib.error, lzma.LZMAError)


class _Sheet(NamedTuple):
    path: PurePosixPath
    content: bytes


class _Room:
    """What may still be read. A zip's members count by the sizes that it declares, which zipfile enforces."""

    def __init__(self, kept: Sequence[Path]) -> None:
        self._files = MOST_FILES - len(kept)
        self.bytes = MOST_MEGABYTES * 1_000_000 - sum(path.stat().st_size for path in kept)

    def take(self, size: int) -> None:
        self._files, self.bytes = self._files - 1, self.bytes - size
        if min(self._files, self.bytes) < 0:
            raise _TooMuchError(
                _(
                    "An assignment holds at most {files:,} files and {megabytes} MB, once unpacked. "
                    "None of these was added.",
                    files=MOST_FILES,
                    megabytes=MOST_MEGABYTES,
                )
            )


class _TooMuchError(InputError):
    pass


def keep_sheets(uploads: Iterable[tuple[str, IO[bytes]]], folder: Path) -> None:
    """Adds all of them, or none. A file never replaces another, and the same file is kept only once."""
    room = _Room(visible_files(folder))
    sheets: list[_Sheet] = []
    for name, stream in uploads:
        content = stream.read(room.bytes + 1)
        room.take(len(content))
        sheets += _unpacked(_Sheet(_path_of(name), content), room, depth=0)
    if not sheets:
        raise InputError(_("There was no file to mark among these."))
    for sheet in sheets:
        _keep(sheet, folder)


def _path_of(name: str) -> PurePosixPath:
    return PurePosixPath(*(part for part in re.split(r"[/\\]", name) if part.strip(".")))


def _unpacked(sheet: _Sheet, room: _Room, depth: int) -> list[_Sheet]:
    if not sheet.path.parts or not is_visible(sheet.path):
        return []
    if sheet.path.suffix.lower() != ".zip" or depth == _MOST_ZIPS_DEEP:
        return [sheet]
    try:
        members = list(_members(sheet.content, room))
    except _TooMuchError:
        raise
    except _UNREADABLE:
        # The table of marks then lists it as unreadable, beside its student's name.
        return [sheet]
    found = [each for member in members for each in _unpacked(member, room, depth + 1)]
    # One student's zip may be all that names them. A class's zip gets a new name with each download.
    above = sheet.path.with_suffix("") if depth or len(found) == 1 else sheet.path.parent
    return [each._replace(path=above / each.path) for each in found]


def _members(content: bytes, room: _Room) -> Iterator[_Sheet]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                room.take(member.file_size)
                with archive.open(member) as stream:
                    yield _Sheet(_path_of(_name_of(member)), stream.read(member.file_size))


def _name_of(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 and Chinese Windows in GBK, and neither says so."""
    if not member.flag_bits & _UTF8_FLAG:
        for encoding in ("utf-8", "gb18030"):
            with suppress(UnicodeError):
                return member.filename.encode("cp437").decode(encoding)
    return member.filename


def _keep(sheet: _Sheet, folder: Path) -> None:
    # Only files have a dot in their names, so a file is never in the way of a folder.
    parts = sheet.path.parts[:-1][-_MOST_FOLDERS_DEEP:]
    place = folder.joinpath(*(folder_name(part.replace(".", "_")) for part in parts))
    stem, suffix = folder_name(sheet.path.stem), folder_name(sheet.path.suffix[1:8])
    place.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = place / f"{stem}{f' ({number})' * (number > 1)}.{suffix}"
        if not path.exists():
            path.write_bytes(sheet.content)
        if path.read_bytes() == sheet.content:
            return
