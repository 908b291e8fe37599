"""Small JSON files of what was typed, which outlast a reload and a restart."""

import json
import secrets
from collections.abc import Mapping
from pathlib import Path
from threading import RLock
from typing import Any

from .workspace import TEMPORARY

# Windows can't replace a file while another request is reading it.
_lock = RLock()


def read_json(path: Path) -> dict[str, Any]:
    """Empty if there is no such file yet."""
    with _lock:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    draft = TEMPORARY / secrets.token_hex(8)
    draft.write_text(json.dumps(content), encoding="utf-8")
    path.parent.mkdir(parents=True, exist_ok=True)
    with _lock:
        draft.replace(path)


def update_json(path: Path, changes: Mapping[str, Any]) -> None:
    """Other keys stay as they are, so that two tabs don't undo each other's typing."""
    with _lock:
        write_json(path, read_json(path) | dict(changes))
