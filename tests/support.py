"""Where the tests find their data."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "data"
SHARED = ROOT.parent / "shared"


def shared(name):
    """A file of the reference material, which is not part of the project. Without it the test is skipped."""
    path = SHARED / name
    if not path.exists():
        pytest.skip("the reference material in ../shared is absent")
    return path
