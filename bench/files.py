"""The benchmark's input files. Each is made once, by a process of its own."""

from pathlib import Path

from timing import BENCH, WORK, measure, python

# Rows, categorical columns, numeric columns. A name that ends in -number has a numeric target.
WORKLOADS = {
    "cat1m": (1_000_000, 20, 0),
    "cat10m": (10_000_000, 20, 0),
    "cat100m": (100_000_000, 20, 0),
    "wide1m": (1_000_000, 200, 0),
    "mix1m": (1_000_000, 10, 10),
}
HELD_OUT_ROWS = 100_000
_COPY = "import duckdb, sys; duckdb.execute(f'copy ({sys.argv[1]}) to ?', [sys.argv[2]])"


def copy_with_duckdb(query: str, name: str) -> list[str]:
    return python("-c", _COPY, query, name)


def workload(name: str, seed: int = 0) -> Path:
    if name == "flights":
        return _generated(name, "flights.py")
    arguments = *WORKLOADS[name.removesuffix("-number")], seed, int(name.endswith("-number"))
    return _generated(f"{name}-seed-{seed}" if seed else name, "workloads.py", *arguments)


def shape(*arguments: object) -> Path:
    return _generated("-".join(map(str, arguments)), "shapes.py", *arguments)


def _generated(name: str, script: str, *arguments: object) -> Path:
    path = WORK / f"{name}.parquet"
    if not path.exists():
        measure(python(BENCH / script, "draft.parquet", *arguments))
        (WORK / "draft.parquet").replace(path)
    return path


def stores() -> Path:
    """200 groups of 140 rows, in 2 MB."""
    columns = "'store ' || (row_number() over () % 200) as store, c0, c1, c2, c3, c4, c5, x0, x1, label"
    return _derived("stores.csv", f"select {columns} from (from '{workload('mix1m').name}' limit 28000)")


def _derived(name: str, query: str) -> Path:
    if not (WORK / name).exists():
        measure(copy_with_duckdb(query, f"draft-{name}"))
        (WORK / f"draft-{name}").replace(WORK / name)
    return WORK / name


def as_csv(name: str) -> Path:
    return _derived(f"{name}.csv", f"from '{workload(name).name}'")


def part_of(name: str, column: str, value: str) -> Path:
    """The workload's rows with one value of a column, without that column."""
    query = f"select * exclude ({column}) from '{workload(name).name}' where {column} = '{value}'"
    return _derived(f"{name}-{value}.parquet", query)


def train_and_test(name: str, seed: int = 0) -> tuple[Path, Path]:
    """The workload without its last rows, and those rows."""
    source = workload(name, seed)
    name, rows = source.stem, f"from '{source.name}'"
    kept = f"(select count(*) - {HELD_OUT_ROWS} {rows})"
    return _derived(f"{name}-train.parquet", f"{rows} limit {kept}"), _derived(
        f"{name}-test.parquet", f"{rows} offset {kept}"
    )
