"""gaintree's time and memory, beside its peers'."""

import csv
import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from files import as_csv, copy_with_duckdb, train_and_test, workload
from timing import BENCH, ROOT, SHARED, WORK, gaintree, in_turns, measure, print_table, python

WEKA = Path("/usr/share/java/weka.jar")
PEER_NAMES = {"lightgbm": "LightGBM", "xgboost": "XGBoost", "sklearn": "scikit-learn"}
LEAVES = "select count(*) from nodes where status = 'leaf'"


def ours(source: Path, *options: object, out: str = "run") -> list[str]:
    return gaintree("run", source, "--no-report", "--out", out, *options)


def figure(query: str, out: str = "run") -> float:
    [record] = json.loads(measure(gaintree("sql", out, query, "--format", "json")).output)
    return next(iter(record.values()))


def peer(name: str, *arguments: object) -> list[str]:
    return python(BENCH / "peers.py", name, *arguments)


def large(rounds: int) -> None:
    rows = []
    for name, as_text, peers in (
        ("cat1m", False, PEER_NAMES),
        ("mix1m", False, PEER_NAMES),
        ("cat10m", False, ["lightgbm", "xgboost"]),  # scikit-learn would take minutes a turn
        ("cat10m", True, ["lightgbm"]),
    ):
        source = as_csv(name) if as_text else workload(name)
        measure(ours(source))
        leaves = figure(LEAVES)
        times = in_turns(
            {"gaintree": ours(source)} | {each: peer(each, source, leaves) for each in peers}, rounds
        )
        accuracy = {} if as_text else _held_out_accuracy(name, leaves, peers)
        own = times["gaintree"]
        for learner, (seconds, gigabytes, _) in times.items():
            ratios = (
                ["", ""]
                if learner == "gaintree"
                else [f"{own.seconds / seconds:.2f}", f"{own.gigabytes / gigabytes:.2f}"]
            )
            work = f"{source.name}, {leaves:,} leaves" if learner == "gaintree" else ""
            right = f"{accuracy[learner]:.1%}" if accuracy else ""
            rows.append(
                [work, PEER_NAMES.get(learner, learner), f"{seconds:.1f}", f"{gigabytes:.2f}", *ratios, right]
            )
    header = [
        "Work",
        "Learner",
        "Seconds",
        "Peak GB",
        "Our time ÷ theirs",
        "Our memory ÷ theirs",
        "Held-out accuracy",
    ]
    print_table("Large tables", header, rows)


def _held_out_accuracy(name: str, leaves: float, peers: Iterable[str]) -> dict[str, float]:
    train, test = train_and_test(name)
    measure(ours(train, "--test", test))
    accuracy = {
        "gaintree": figure("select value from metrics where evaluated_on = 'test' and metric = 'accuracy'")
    }
    return accuracy | {each: json.loads(measure(peer(each, train, leaves, test)).output) for each in peers}


def _pair(work: str, own: list[str], beside: str, other: list[str], rounds: int) -> list[object]:
    times = in_turns({"own": own, "other": other}, rounds)
    first, second = times["own"], times["other"]
    return [
        work,
        f"{first.seconds:.2f}",
        f"{first.gigabytes:.2f}",
        beside,
        f"{second.seconds:.2f}",
        f"{first.seconds / second.seconds:.2f}",
    ]


_PAIR_HEADER = ["Work", "Seconds", "Peak GB", "Beside", "Seconds", "Ratio"]


def scaling(rounds: int) -> None:
    base = ours(workload("cat1m"))
    rows = [
        _pair("10 × the rows (cat10m)", ours(workload("cat10m")), "cat1m", base, rounds),
        _pair("10 × the columns (200)", ours(workload("wide1m")), "cat1m", base, rounds),
        _pair(
            "cat1m, `--method id3`", ours(workload("cat1m"), "--method", "id3", out="id3"), "cat1m", base, 1
        ),
    ]
    rows[-1][0] = f"{rows[-1][0]}, {figure(LEAVES, 'id3'):,} leaves"
    limited = ours(workload("cat50m"), "--memory-limit", "1GB", out="limited")
    rows.append(_pair("50M rows, `--memory-limit 1GB`", limited, "no limit", ours(workload("cat50m")), 1))
    digest = "select md5(string_agg(nodes::text, '' order by node)) from nodes"
    rows[-1][3] = "no limit, " + (
        "the same tree" if figure(digest) == figure(digest, "limited") else "ANOTHER TREE"
    )
    print_table("Scaling", _PAIR_HEADER, rows)


def predicting(rounds: int) -> None:
    source = workload("cat10m")
    measure(ours(source))
    own = gaintree("predict", "run", source, "--out", "predicted.parquet")
    copy = copy_with_duckdb(f"from '{source.name}'", "copied.parquet")
    print_table(
        "Predicting", _PAIR_HEADER, [_pair("cat10m to Parquet", own, "DuckDB copying it", copy, rounds)]
    )


def small(rounds: int) -> None:
    melons, adult = ROOT / "data" / "watermelon.csv", SHARED / "datasets" / "clean" / "adult.csv"
    own, work = gaintree("run", melons, "--out", "melons"), "Watermelon, with reports"
    rows = [
        _pair(
            work,
            own,
            "importing duckdb, sqlglot and numpy",
            python("-c", "import duckdb, sqlglot, numpy"),
            3 * rounds,
        ),
        _pair(work, own, "chefboost's ID3", peer("chefboost", melons), rounds),
    ]
    if WEKA.exists() and shutil.which("java") and adult.exists():
        j48 = ["java", "-cp", str(WEKA), "weka.classifiers.trees.J48", "-t", str(_as_arff(adult))]
        own = gaintree("run", adult, "--out", "adult")
        rows.append(
            _pair("adult, with 5 folds and reports", own, "Weka's J48, with its 10 folds", j48, rounds)
        )
    else:
        print(f"\nNo comparison with Weka: it needs Java, {WEKA} and {adult}.")
    print_table("Small tables", _PAIR_HEADER, rows)


def _as_arff(source: Path) -> Path:
    """Weka's own format, which it reads fastest."""
    with source.open(newline="") as file:
        names, *rows = csv.reader(file)
    lines = ["@relation table"]
    for name, cells in zip(names, zip(*rows, strict=True), strict=True):
        values = sorted(set(cells) - {""})
        kind = "numeric" if all(value.isdecimal() for value in values) else f"{{{','.join(values)}}}"
        lines.append(f"@attribute {name} {kind}")
    path = WORK / f"{source.stem}.arff"
    path.write_text(
        "\n".join([*lines, "@data", *(",".join(cell or "?" for cell in row) for row in rows), ""])
    )
    return path
