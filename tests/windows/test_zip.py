"""The zip of `make windows-app`, unpacked and started as a student would."""

import io
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT
from werkzeug.datastructures import FileStorage

sys.path.append(str(ROOT / "tests" / "app"))
from serving import Server

ZIP = ROOT / "dist" / "gaintree-windows.zip"
# Windows has these, and Wine lacks them or has only a part.
SYSTEM_LIBRARIES = ("ucrtbase.dll", "bcryptprimitives.dll")


def unpacked(folder):
    with zipfile.ZipFile(ZIP) as archive:
        archive.extractall(folder)
    for name in SYSTEM_LIBRARIES:
        shutil.copy(Path(sys.executable).parent / name, folder / "gaintree" / "python")
    return folder / "gaintree"


def missing_requirements(app):
    """pip chose the packages by another system's environment markers, and here they are Windows' own."""
    packages = list(distributions(path=[str(app / "python" / "Lib" / "site-packages")]))
    needed = [Requirement(each) for package in packages for each in package.requires or ()]
    names = {canonicalize_name(each.name) for each in needed if not each.marker or each.marker.evaluate()}
    return names - {canonicalize_name(package.name) for package in packages}


# It is one test, so that the zip is unpacked once however the tests are shared out.
@pytest.mark.skipif(sys.platform != "win32", reason="only Windows can start the zip")
def test_the_launcher_serves_the_tree_a_word_file_and_marks(tmp_path):
    app = unpacked(tmp_path / "我的 作业 (第 3 周)")
    assert missing_requirements(app) == set()
    assert all((app / "licences" / name).is_dir() for name in ("python", "openssl", "duckdb", "numpy"))

    # No other Python is on the path, and the variables of one that was removed must do no harm.
    system = Path(os.environ["SYSTEMROOT"], "system32")
    others = {"PATH": str(system), "WINEPATH": "", "PYTHONHOME": "C:\\gone", "PYTHONPATH": "C:\\gone"}
    line = f'"{system / "cmd.exe"}" /s /c ""{app / "gaintree.bat"}" --no-browser --port 0"'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
    with subprocess.Popen(line, cwd=tmp_path, env=os.environ | others, **pipes) as launcher:
        launcher.stdin.close()
        try:
            address = launcher.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), address
            server = Server(address, app, launcher.pid)
            tree = server.post("/start", {"example": "watermelon"})
            assert (tree.status, 'id="explorer"' in tree.text) == (200, True), tree.text
            rules = server.get(f"/download/{tree.work}/rules.txt").text
            assert "纹理 = 模糊" in rules
            assert "0.3806" in server.get(f"/tree/{tree.work}/node/0").text
            assert server.get(f"/download/{tree.work}/tree.png").body.startswith(b"\x89PNG")
            # The teacher's job renames and deletes folders, which Windows refuses while a file is open.
            made = server.post("/class", {"set": "", "name": "第3周", "roster": "张三"})
            with zipfile.ZipFile(io.BytesIO(server.get(f"{made.path}/worksheets.zip").body)) as handouts:
                sheet = FileStorage(io.BytesIO(handouts.read("张三.xlsx")), "作业.xlsx")
            assert "with a mark: 1 of 1" in server.post(made.path, {"file": sheet}).text
            assert server.post(made.path, {"delete": ""}).status == 200
            solution = tmp_path / "解答.docx"
            solution.write_bytes(server.get(f"/download/{tree.work}/solution.docx").body)
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in psutil.Process(launcher.pid).children(recursive=True):
                    process.kill()
    with zipfile.ZipFile(solution) as document:
        text = document.read("word/document.xml").decode()
    assert "纹理" in text
    assert "<m:oMath" in text
    assert (app / "out" / "app").is_dir()
