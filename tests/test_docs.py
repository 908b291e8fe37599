"""Every example in the README and docs/ runs, and every command and option is documented."""

import os
import re
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest
from support import DATA, ROOT

from gaintree.base import limits
from gaintree.cli.commands import gaintree as commands

PAGES = [ROOT / "README.md", ROOT / "README.zh.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python|sql)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# These would run the tests from inside the tests, or install packages; test_install.py does the latter.
NOT_RUN_HERE = re.compile(
    r"^(make (test|lint|bench|app|windows-app)|gaintree app|pip install|\. \.venv).*$", re.MULTILINE
)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.skipif(not (shutil.which("make") and shutil.which("bash")), reason="needs make and bash")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, learn):
    for folder in ("data", "sql"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / file, tmp_path)
    # The environment of these tests stands in for the one that make would set up.
    programs = Path(sys.executable).parent
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "bin").symlink_to(programs)
    (tmp_path / ".venv" / "has-base").touch()
    environment = {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "LANG": "C.UTF-8",
    }

    def run(*line):
        done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, f"{line[-1]}\n{done.stderr}"

    python = ""
    for language, examples in groupby(EXAMPLE.findall(text_of(page)), key=lambda example: example[0]):
        codes = [code for _, code in examples]
        if language == "sh":
            run("bash", "-e", "-o", "pipefail", "-c", NOT_RUN_HERE.sub("", "".join(codes)))
        elif language == "sql":
            watermelon = learn(DATA / "watermelon.csv")
            assert [code for code in codes if not watermelon.sql(code).fetchall()] == []
        else:
            # Each builds on the page's earlier ones.
            python += "".join(codes)
            run(sys.executable, "-c", python)


def test_every_command_and_option_is_documented():
    page = text_of(ROOT / "docs" / "command.md")
    for name, command in commands.commands.items():
        assert f"gaintree {name}" in page
        assert [
            flag for option in command.params for flag in option.opts if flag[0] == "-" and flag not in page
        ] == []


def test_every_table_and_column_is_documented(learn):
    page = text_of(ROOT / "docs" / "tables.md")
    for name, table in learn(DATA / "weather.csv").tables.items():
        words = [name] if name == "data" else [name, *table.columns]
        assert [word for word in words if f"`{word}`" not in page] == []


def test_every_limit_is_documented():
    pages = "".join(map(text_of, PAGES))
    assert [
        name for name, limit in vars(limits).items() if name.startswith("MAX_") and f"{limit:,}" not in pages
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []
