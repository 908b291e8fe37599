"""The benchmarks, as Markdown tables. docs/benchmarks.md says what each one measures."""

import argparse
import compileall
import os
import platform
import subprocess
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version

from accuracy import accuracy, regression
from app import app
from comparisons import comparisons
from files import workload
from flights import flights
from speed import batch, large, predicting, scaling, seeds, shapes, small
from subgroups import subgroups
from timing import BENCH, ROOT, python

PARTS = {
    part.__name__: part
    for part in (
        accuracy,
        flights,
        regression,
        subgroups,
        small,
        large,
        seeds,
        scaling,
        shapes,
        comparisons,
        predicting,
        batch,
        app,
    )
}
SERVERS = ("postgres", "spark")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)} (the default), {', '.join(SERVERS)}")
    parser.add_argument("--rounds", type=int, default=3, help="turns to take the median of")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {*PARTS, *SERVERS}:
        parser.error(f"no part is called {unknown.pop()}")
    # Installing compiles a package, as it did the peers. A checkout may never have been compiled.
    compileall.compile_dir(ROOT / "pipeline", quiet=1)
    versions = ", ".join(f"{name} {version(name)}" for name in ("duckdb", "lightgbm", "scikit-learn"))
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {versions}",
        flush=True,
    )
    for part in arguments.parts or PARTS:
        if part in SERVERS:
            options = ["--data", workload("cat1m"), "--rounds", arguments.rounds]
            subprocess.run(python(BENCH / "servers.py", part, *options), check=True)
        else:
            # A process of its own, since a child's peak memory counts from its parent's.
            with ProcessPoolExecutor(1) as apart:
                apart.submit(PARTS[part], arguments.rounds).result()


if __name__ == "__main__":
    main()
