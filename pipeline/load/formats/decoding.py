"""Bytes to text."""

import codecs
import re
import shutil
from pathlib import Path

from ...errors import InputError
from ..fields import Request

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp1251", "cp1252"),
)
_BLOCK_BYTES = 1 << 20
_SAMPLE_BYTES = 200_000
# chardet takes a short text for binary if a cell holds an escape code. Binary files have others too.
_CONTROLS_AS_SPACES = bytes.maketrans(b"\x01\x07\x08\x1a\x1b", b" " * 5)


def as_utf8(path: Path, request: Request) -> tuple[Path, str]:
    """The file or a copy of it in UTF-8, and the encoding that it came in."""
    encoding = request.options.encoding or _detect(path, request)
    try:
        encoding = codecs.lookup(encoding).name
        if encoding in ("ascii", "utf-8", "utf-8-sig"):
            return path, encoding.replace("ascii", "utf-8")
        copy = request.scratch_file("utf-8.txt")
        with (
            path.open(encoding=encoding, newline="") as source,
            copy.open("w", encoding="utf-8", newline="") as target,
        ):
            shutil.copyfileobj(source, target)
    except LookupError:
        raise InputError(f"--encoding is a name such as utf-8, gbk or cp1252; got {encoding!r}.") from None
    except UnicodeError as error:
        raise undecodable(request, encoding) from error
    return copy, encoding


def undecodable(request: Request, encoding: str) -> InputError:
    return InputError(
        f"{request.label} is not {encoding} text throughout. Name its encoding with --encoding, "
        "such as --encoding gbk, or save it again as UTF-8."
    )


def _detect(path: Path, request: Request) -> str:
    import chardet

    found = chardet.detect(_sample(path), include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if found is None:
        raise InputError(
            f"{request.label} is not text, nor any format that gaintree reads. "
            "If it is text, name its encoding with --encoding."
        )
    return found


def _sample(path: Path) -> bytes:
    """The part of the file where encodings start to differ, which may be far down."""
    with path.open("rb") as file:
        start = 0
        while block := file.read(_BLOCK_BYTES):
            if not block.isascii() and (first := re.search(rb"[\x80-\xff]", block)):
                start = max(0, file.tell() - len(block) + first.start() - 1024) // 4 * 4
                break
        file.seek(start)
        # One byte more than chardet reads tells it that a character cut short at the end is no fault.
        return file.read(_SAMPLE_BYTES + 1).translate(_CONTROLS_AS_SPACES)
