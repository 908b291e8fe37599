"""Where the tests find their data, and ways to run the product and read its results."""

import csv
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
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


def command(*arguments, cwd=None, **more):
    """The real command, in a process of its own."""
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
