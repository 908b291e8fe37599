"""Builds the zip that holds Python for Windows, gaintree and a launcher: python windows/build.py OUT.zip

It needs micromamba and pip, and runs no Windows program, so it needs neither Windows nor Wine.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from importlib.metadata import Distribution, distributions
from pathlib import Path, PurePosixPath
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PYTHON = "3.11"
# pip reads environment markers as they hold on this system, so it misses what only Windows needs.
# DuckDB gives a time with a zone through zoneinfo, and Windows has no database of zones.
WINDOWS_ONLY = ("tzdata",)
# What is taken from each conda package. Windows 10 and later bring the C runtime themselves.
CONDA_FILES = {
    "python": ("python.exe", "python3*.dll", "DLLs", "Lib"),
    "bzip2": ("Library/bin/libbz2.dll",),
    "libexpat": ("Library/bin/libexpat.dll",),
    "libffi": ("Library/bin/ffi-*.dll",),
    "liblzma": ("Library/bin/liblzma.dll",),
    "libsqlite": ("Library/bin/sqlite3.dll",),
    "libzlib": ("Library/bin/zlib.dll",),
    "openssl": ("Library/bin/libcrypto-*.dll", "Library/bin/libssl-*.dll"),
    "vc14_runtime": ("vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll"),
}
UNUSED_MODULES = {"ensurepip", "idlelib", "lib2to3", "pydoc_data", "tkinter", "turtledemo", "venv"}
UNUSED_FOLDERS = {"__pycache__", "distutils", "f2py", "test", "tests"}
# These serve only type checkers and compilers, or say where a package was installed from.
UNUSED_FILES = ("*.pyi", "*.pxd", "*.pyx", "*.h", "*.lib", "_test*.pyd", "_tkinter.pyd", "direct_url.json")
LICENCE_FILE = re.compile(r"[^/]+\.dist-info/(licen[sc]e|copying|notice)", re.IGNORECASE)
# With this file beside it, Python ignores the registry and the variables of any other Python.
SEARCH_PATH = "DLLs\nLib\nLib/site-packages\n"


class Part(NamedTuple):
    """A package that the zip holds."""

    name: str
    version: str
    licence: str
    text: str  # where its licence can be read


def build(out: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        app = scratch / "gaintree"
        parts = [*add_python(app, scratch), *add_packages(app, scratch)]
        shutil.copytree(ROOT / "data", app / "data", ignore=shutil.ignore_patterns("*.py", ".*"))
        for name in ("gaintree.bat", "README.txt"):
            write_for_windows(app / name, (ROOT / "windows" / name).read_text(encoding="utf-8"))
        lines = (f"{each.name} {each.version}\n    {each.licence}\n    {each.text}\n" for each in parts)
        heading = "Each part of this folder, its licence, and where the licence's text is.\n\n"
        write_for_windows(app / "licences" / "README.txt", heading + "".join(lines))
        write_zip(app, scratch / out.name, [scratch, ROOT / ".venv"])
        out.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(scratch / out.name, out)


def add_python(app: Path, scratch: Path) -> Iterator[Part]:
    """Files come from the packages as published, since installing writes the prefix into some of them."""
    prefix, python = scratch / "conda", app / "python"
    channel = ["--override-channels", "--channel", "conda-forge", "--platform", "win-64"]
    create = ["micromamba", "create", "--yes", "--quiet", "--no-pyc", *channel, "--prefix", str(prefix)]
    subprocess.run([*create, f"python={PYTHON}"], check=True)
    records = [json.loads(path.read_bytes()) for path in (prefix / "conda-meta").glob("*.json")]
    packages = {record["name"]: record for record in records}
    python.mkdir(parents=True)
    for name, patterns in CONDA_FILES.items():
        record = packages[name]
        source = Path(record["extracted_package_dir"])
        for path in (path for pattern in patterns for path in source.glob(pattern)):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, python / path.name)
        # SQLite is in the public domain, and its package has no licence file.
        folder = "" if name == "libsqlite" else f"licences/{name}"
        if folder:
            shutil.copytree(source / "info" / "licenses", app / folder)
        yield Part(name, record["version"], record["license"], folder or "public domain")
    write_for_windows(python / f"python{PYTHON.replace('.', '')}._pth", SEARCH_PATH)


def add_packages(app: Path, scratch: Path) -> Iterator[Part]:
    # Building in the checkout would also pack the files that an earlier build left there.
    source, target = scratch / "source", app / "python" / "Lib" / "site-packages"
    for name in ("pipeline", "sql", "data"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--no-compile",
    ]
    platform = ["--platform", "win_amd64", "--python-version", PYTHON, "--only-binary", ":all:"]
    options = ["--root-user-action", "ignore", "--no-warn-conflicts", "--target", str(target)]
    subprocess.run([*install, *platform, *options, str(source), *WINDOWS_ONLY], check=True)
    # The packages' commands start with the path of the Python that ran pip.
    shutil.rmtree(target / "bin")
    packages = sorted(distributions(path=[str(target)]), key=lambda each: each.name.lower())
    yield from (with_licence(each, app) for each in packages if each.name != "gaintree")


def with_licence(package: Distribution, app: Path) -> Part:
    """Moves the package's licence files to where a reader would look for them."""
    folder = f"licences/{package.name}"

    def stated(field: str) -> list[str]:
        return package.metadata.get_all(field, [])

    classified = [each.split(" :: ")[-1] for each in stated("Classifier") if each.startswith("License")]
    names = [*stated("License-Expression"), *classified, *stated("License"), "see its text"]
    licence = names[0].partition("\n")[0]
    texts = [each for each in package.files or () if LICENCE_FILE.match(each.as_posix())]
    for text in texts:
        # Some packages have several, for the libraries that they hold. A flat folder keeps paths short.
        copy = app / folder / "-".join(part for part in text.parts[1:] if part != "licenses")
        copy.parent.mkdir(exist_ok=True)
        shutil.move(text.locate(), copy)
    if not texts:
        folder = " - ".join(
            ["The package holds no text of it", *stated("Author"), *stated("Project-URL")[:1]]
        )
    return Part(package.name, package.version, licence, folder)


def write_for_windows(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\r\n")


def is_used(name: PurePosixPath) -> bool:
    if name.parts[:2] == ("python", "Lib") and name.parts[2] in UNUSED_MODULES:
        return False
    return UNUSED_FOLDERS.isdisjoint(name.parts) and not any(map(name.match, UNUSED_FILES))


def write_zip(app: Path, out: Path, private: Sequence[Path]) -> None:
    """The zip is handed out, so it must not name the `private` paths of the computer that built it."""
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(app.rglob("*")):
            name = PurePosixPath(path.relative_to(app).as_posix())
            if path.is_file() and is_used(name):
                content = path.read_bytes()
                if found := [each for each in private if os.fsencode(each) in content]:
                    sys.exit(f"{name} holds the path {found[0]}, so no zip was written.")
                archive.write(path, f"{app.name}/{name}")


if __name__ == "__main__":
    if not shutil.which("micromamba"):
        sys.exit("Building the zip needs micromamba, which fetches Python for Windows from conda-forge.")
    zip_file = Path(sys.argv[1])
    build(zip_file)
    print(f"{zip_file} ({zip_file.stat().st_size / 1e6:.0f} MB)")
