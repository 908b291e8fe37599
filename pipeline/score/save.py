"""Writing the file that --out names: whole or not at all, and only over an earlier result of its kind."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import GaintreeError, InputError

# How each format starts.
_EXPORT = re.compile(
    r"SELECT\s+\*|(if|若) .*(node|结点) \d+|digraph tree \{"
    r'|<svg [^>]*role="img" xml:lang|\{\s+"format": "gaintree"'
)


def check_replaceable(out: Path, what: str, is_earlier: Callable[[Path], bool]) -> None:
    if out.exists() and not (out.is_file() and (not out.stat().st_size or is_earlier(out))):
        raise InputError(f"{out} exists, and holds no earlier {what}. Remove it, or choose another --out.")


@contextmanager
def drafting(out: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `out` if all goes well."""
    target = out.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".gaintree-", dir=target.parent) as folder:
            # No suffix, so that a folder of Parquet files never holds an unfinished one.
            draft = Path(folder, "draft")
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except (PermissionError, FileExistsError, NotADirectoryError, FileNotFoundError) as error:
        raise InputError(
            f"Can't write {out}: {error.strerror}. Close any program that has it open, "
            "or choose another --out."
        ) from error
    except OSError as error:
        raise GaintreeError(f"Can't write {out}: {error.strerror}.") from error


def save_export(text: str, out: Path) -> None:
    check_replaceable(out, "export", _is_export)
    with drafting(out) as draft:
        draft.write_text(text, encoding="utf-8")


def _is_export(file: Path) -> bool:
    with file.open(encoding="utf-8", errors="replace") as text:
        return _EXPORT.match(text.read(1 << 16)) is not None
