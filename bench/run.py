"""The benchmarks, as Markdown tables. docs/benchmarks.md says what each one measures."""

import argparse
import os
import platform
import subprocess
from importlib.metadata import version

from accuracy import accuracy, regression
from files import workload
from flights import flights
from speed import batch, large, predicting, scaling, shapes, small
from timing import BENCH, python

PARTS = {
    part.__name__: part
    for part in (accuracy, flights, regression, small, large, scaling, shapes, predicting, batch)
}
SERVERS = ("postgres", "spark")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)} (the default), {', '.join(SERVERS)}")
    parser.add_argument("--rounds", type=int, default=3, help="turns to take the median of")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {*PARTS, *SERVERS}:
        parser.error(f"no part is called {unknown.pop()}")
    versions = ", ".join(f"{name} {version(name)}" for name in ("duckdb", "lightgbm", "scikit-learn"))
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {versions}",
        flush=True,
    )
    for part in arguments.parts or PARTS:
        if part in SERVERS:
            subprocess.run(python(BENCH / "servers.py", part, "--data", workload("cat1m")), check=True)
        else:
            PARTS[part](arguments.rounds)


if __name__ == "__main__":
    main()
