"""Saving an export to a file."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import InputError
from ..load import READABLE_SUFFIXES

# Rules are saved as .txt, and the tree as .json.
_TABLE_SUFFIXES = tuple(suffix for suffix in READABLE_SUFFIXES if suffix not in (".txt", ".json"))


def save_export(text: str, out: Path) -> None:
    """The file is replaced whole or not at all, and never if it holds data or a run."""
    if out.is_dir() or (out.exists() and out.name.lower().endswith((*_TABLE_SUFFIXES, ".duckdb", ".html"))):
        raise InputError(f"{out} exists, and is no earlier export. Choose another --out.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".gaintree-", dir=out.parent) as folder:
            draft = Path(folder, "export")
            draft.write_text(text, encoding="utf-8")
            draft.replace(out)
    except (PermissionError, FileExistsError, NotADirectoryError) as error:
        raise InputError(f"Can't write {out}: {error.strerror}. Choose another --out.") from error
