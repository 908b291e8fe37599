import subprocess
import sys

import pytest
from support import ROOT

TESTS = """
import pytest

def test_listed():
    pytest.skip("the reference material in ../shared is absent")

@pytest.mark.xfail
def test_known_gap():
    assert False

def test_unlisted():
    pytest.skip("a program is missing")

@pytest.mark.skip(reason="only Windows refuses to replace an open file")
def test_listed_for_another_file():
    pass
"""


@pytest.mark.parametrize("workers", ["0", "1"])
def test_only_a_listed_skip_passes(tmp_path, monkeypatch, workers):
    (tmp_path / "test_some.py").write_text(TESTS)
    (tmp_path / "test_whole.py").write_text("import pytest; pytest.importorskip('no_such_package')")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p strict_skips --continue-on-collection-errors")
    line = [sys.executable, "-m", "pytest", "-n", workers]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "1 failed, 1 skipped, 1 xfailed, 2 errors" in done.stdout
    assert "not listed in allowed_skips.txt: a program is missing" in done.stdout
