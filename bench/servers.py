"""Time training in a server on this machine: python bench/servers.py postgres|spark [--data cat1m.parquet].

The servers are the tests' own, so this needs the `test` extra, and for Spark the `spark` extra.
"""

import argparse
import math
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import gaintree

TESTS = Path(__file__).resolve().parent.parent / "tests"
sys.path += [str(TESTS), str(TESTS / "engines")]

from postgres_server import postgres_server  # noqa: E402
from relay import Relay  # noqa: E402
from sites import PostgresSite, SparkSite, quoted  # noqa: E402
from spark_cluster import spark_cluster  # noqa: E402

BILLION = 10**9
DEEPEST_MLLIB_TREE = 30


class Stage(NamedTuple):
    """The profile, or a level of the tree."""

    name: str
    nodes: int
    rows: int
    statements: int
    seconds: float
    returned: int


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def in_turns(works: Sequence[Callable[[], Any]], rounds: int) -> list[float]:
    """The median seconds of each."""
    turns = [[timed(work)[1] for work in works] for _ in range(rounds)]
    return [median(seconds) for seconds in zip(*turns, strict=True)]


def show(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{c:,.2f}" if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else c for c in row)
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def leaves(run: gaintree.Run) -> int:
    return int(run.sql("select count(*) from rules").fetchall()[0][0])


def stages(source: str, **options: Any) -> tuple[gaintree.Run, float, list[Stage]]:
    """A run through a relay, which counts the bytes that the server sends between two reports of progress."""
    marks = []
    with Relay(source) as relay:

        def mark(message: str) -> None:
            if message.startswith(("Encoding", "Growing")):
                figures = [int(figure.replace(",", "")) for figure in re.findall(r"\d[\d,]*", message)]
                marks.append((figures, len(relay.returned)))

        run, seconds = timed(lambda: gaintree.run(relay.url, progress=mark, **options))
    found, before = [], 0
    for figures, returned in marks:
        name = f"level {figures[0]}" if found else "profile"
        steps = f"^{name}:" if found else "^(connect|read|profile|encode rows)$"
        query = f"select count(*), sum(seconds) from queries where regexp_matches(step, '{steps}')"
        nodes, rows = figures[1:] if found else (0, *figures)
        found.append(Stage(name, nodes, rows, *run.sql(query).fetchall()[0], returned - before))
        before = returned
    return run, seconds, found


def show_stages(found: Sequence[Stage], scans: dict[str, float]) -> None:
    total = Stage("all", *(sum(column) for column in list(zip(*found, strict=True))[1:]))
    header = ["Stage", "Open nodes", "Rows", "Statements", "Seconds", "Bytes returned"]
    show(
        [*header, *(f"× scan {name}" for name in scans)],
        [[*stage, *(stage.seconds / scan for scan in scans.values())] for stage in (*found, total)],
    )
    hours = total.seconds * BILLION / found[0].rows / 3600
    print(
        f"A billion rows, for a tree of the same shape: {len(found) - 1} levels, "
        f"{total.seconds / scans['A']:,.0f} × scan A, and {hours:,.1f} hours if time grows as the rows do. "
        f"{total.returned:,} bytes came back here.\n"
    )


def time_scans(queries: dict[str, str], ask: Callable[[str], Any]) -> dict[str, float]:
    scans = {name: median(timed(lambda q=q: ask(q))[1] for _ in range(3)) for name, q in queries.items()}
    show(
        ["Scan", "Query", "Seconds, median of 3"],
        [[name, f"`{queries[name]}`", scans[name]] for name in scans],
    )
    return scans


def on_postgres(data: Path, rounds: int, options: dict[str, Any]) -> None:
    import psycopg

    with postgres_server() as url, psycopg.connect(url, autocommit=True) as admin:
        site = PostgresSite(admin, url)
        source = site.put(data)
        table = source["table"]
        *features, target = (
            quoted(column.name) for column in admin.execute(f"table {table} limit 0").description
        )
        [(version, size)] = site.rows(f"select current_setting('server_version'), pg_table_size('{table}')")
        print(f"PostgreSQL {version}, default settings, {os.cpu_count()} cores, a table of {size:,} bytes.\n")
        each = f"{target}, grouping sets ({', '.join(features)})"
        queries = {
            "A": f"select {features[0]}, {target}, count(*) from {table} group by 1, 2",
            "B": f"select {', '.join(features)}, {target}, count(*) from {table} group by {each}",
        }
        scans = time_scans(queries, site.rows)
        run, _, found = stages(**source, **options)
        show_stages(found, scans)
        ours, scan = in_turns(
            [lambda: gaintree.run(**source, **options), lambda: site.rows(queries["B"])], rounds
        )
        show(["Leaves", "A whole run", "Scan B", "Ratio"], [[leaves(run), ours, scan, ours / scan]])


def mllib_leaves(frame: Any, depth: int) -> int:
    """Index the text columns and fit one tree. The last column is the class."""
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import StringIndexer, VectorAssembler

    indexed = {name: f"{name}_index" for name, kind in frame.dtypes if kind == "string"}
    *features, target = (indexed.get(name, name) for name in frame.columns)
    steps = [
        StringIndexer(inputCols=list(indexed), outputCols=list(indexed.values())),
        VectorAssembler(inputCols=features, outputCol="features"),
        DecisionTreeClassifier(labelCol=target, impurity="entropy", maxDepth=depth),
    ]
    return int(Pipeline(stages=steps).fit(frame).stages[-1].numNodes + 1) // 2


def on_spark(data: Path, rounds: int, options: dict[str, Any]) -> None:
    import duckdb

    # A file for each worker, as a cluster's table would have.
    parts = data.with_name("parts")
    duckdb.sql(f"copy (from '{data}') to '{parts}' (format parquet, row_groups_per_file 2)")
    with spark_cluster(2048) as (session, url):
        site = SparkSite(session, url)
        source = site.put(parts)
        frame = session.table(source["table"])
        print(f"Spark {session.version}, two workers of one core and 2 GB, {os.cpu_count()} cores in all.\n")
        # Both start with warm JVMs.
        gaintree.run(frame.sample(0.02, seed=0), **options | {"max_depth": 2})
        mllib_leaves(frame.sample(0.02, seed=0), 2)

        run, first_seconds = timed(lambda: gaintree.run(frame, **options))
        wanted = leaves(run)
        for depth in range(math.ceil(math.log2(wanted)), DEEPEST_MLLIB_TREE + 1):
            size, their_first = timed(partial(mllib_leaves, frame, depth))
            if size >= 0.8 * wanted:
                break
        turns = [lambda: gaintree.run(frame, **options), partial(mllib_leaves, frame, depth)]
        ours, theirs = in_turns(turns, rounds)
        show(
            ["Learner", "Leaves", "The first turn", "Median of the later ones", "gaintree's over this"],
            [
                ["gaintree", wanted, first_seconds, ours, 1.0],
                [f"MLlib with its indexing, depth {depth}", size, their_first, theirs, ours / theirs],
            ],
        )
        first, target = frame.columns[0], frame.columns[-1]
        query = f"select {first}, {target}, count(*) from {source['table']} group by 1, 2"
        scans = time_scans({"A": query}, site.rows)
        _, seconds, found = stages(**source, **options)
        show_stages(found, scans)
        print(f"That run, through Spark Connect, took {seconds:,.1f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["postgres", "spark"])
    parser.add_argument(
        "--data", type=Path, help="a Parquet file whose last column is the class; default: cat1m"
    )
    parser.add_argument("--max-depth", type=int)
    parser.add_argument("--rounds", type=int, default=3, help="turns to take the median of")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "rows.parquet")
        if arguments.data:
            shutil.copy(arguments.data, data)
        else:
            from pyarrow.parquet import write_table
            from workloads import make_table

            write_table(make_table(1_000_000, 20, 0), data, store_schema=False)
        options = {"out": Path(folder, "run"), "no_report": True, "lang": "en", "cv": 0}
        bench = on_postgres if arguments.engine == "postgres" else on_spark
        bench(data, arguments.rounds, options | {"max_depth": arguments.max_depth})


if __name__ == "__main__":
    main()
