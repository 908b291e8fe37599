"""Where the tests find their data, and ways to run the product and read its results."""

import csv
import io
import signal
import subprocess
import sys
import time
import warnings
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest

import gaintree

# The commands' help is worded when they are imported, so no test's --lang may be in force then.
import gaintree.cli.commands
from gaintree.cli import run_command
from gaintree.cli.language import translate_click

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "data"
SHARED = ROOT.parent / "shared"


def shared(name):
    """A file of the reference material, which is not part of the project. Without it the test is skipped."""
    path = SHARED / name
    if not path.exists():
        pytest.skip("the reference material in ../shared is absent")
    return path


def write_csv(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def records(run, query):
    result = run.sql(query)
    return [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]


def shape(run):
    """The kept tree from `nodes`: a leaf is its class, starred if empty; a split is (attribute, branches)."""
    built = {}
    for node in records(run, "select * from nodes where status != 'pruned' order by node desc"):
        if node["status"] == "leaf":
            own = node["prediction"] + ("" if node["n"] else "*")
        else:
            own = (node["split_attribute"], built[node["node"]])
        built.setdefault(node["parent"], {})[node["branch"]] = own
    return built[None][None]


def metric(run, evaluated_on, name="accuracy"):
    query = f"select value from metrics where evaluated_on = '{evaluated_on}' and metric = '{name}'"
    return run.sql(query).fetchall()[0][0]


def command(*arguments, cwd=None):
    """Runs the command in this process, and returns what `command_process` would.

    On Windows it does start a process, since the streams and open files are much of what is tested there.
    """
    if sys.platform == "win32":
        return command_process(*arguments, cwd=cwd)
    line = ["gaintree", *map(str, arguments)]
    stdout, stderr = io.StringIO(newline=None), io.StringIO(newline=None)
    try:
        with (
            chdir(cwd or "."),
            patch("sys.argv", line),
            redirect_stdout(stdout),
            redirect_stderr(stderr),
            warnings.catch_warnings(record=True, action="default", category=UserWarning) as warned,
        ):
            exit_code = run_command()
    finally:
        # This undoes the command's --lang.
        translate_click()
    for warning in warned:
        if not issubclass(warning.category, DeprecationWarning):
            print(warning, file=stderr)
    return subprocess.CompletedProcess(line, exit_code, stdout.getvalue(), stderr.getvalue())


def command_process(*arguments, cwd=None, **more):
    """Runs the command in a new process: for tests of the environment, limits, help or concurrent runs."""
    line = [sys.executable, "-m", "gaintree", *map(str, arguments)]
    return subprocess.run(line, cwd=cwd, capture_output=True, encoding="utf-8", check=False, **more)


@contextmanager
def running(*arguments, until):
    """The command's process, once `until()` holds. It heeds Ctrl-C even in a background job."""
    with subprocess.Popen(
        [sys.executable, "-m", "gaintree", *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not until():
            assert process.poll() is None
            time.sleep(0.02)
        yield process


def c45_run_of_values(path, values):
    """A Chinese table with these categories and a number that has a gap, learned by C4.5."""
    rows = [
        [value, place + n / 4 or "", "是否"[place % 2]]
        for place, value in enumerate(values)
        for n in range(4)
    ]
    source = write_csv(path, ["纹理#", "密度", "好瓜"], rows)
    return gaintree.run(source, out=path.parent / "run", no_report=True, method="c45")
