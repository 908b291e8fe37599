"""gaintree's time and memory, beside its peers'."""

import csv
import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from files import as_csv, copy_with_duckdb, shape, stores, train_and_test, workload
from timing import BENCH, ROOT, SHARED, WORK, gaintree, in_turns, measure, print_table, python

WEKA = Path("/usr/share/java/weka.jar")
PEER_NAMES = {"lightgbm": "LightGBM", "xgboost": "XGBoost", "sklearn": "scikit-learn"}
_OTHER_SEEDS = (1, 2, 3)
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
    for name, as_text, peers, options in (
        ("cat1m", False, PEER_NAMES, ()),
        ("mix1m", False, PEER_NAMES, ()),
        ("mix1m", False, ["lightgbm"], ("--max-leaves", 12)),
        ("mix1m-number", False, ["lightgbm"], ()),
        ("flights", False, ["lightgbm"], ()),
        ("flights", False, ["lightgbm"], ("--max-leaves", 12)),
        ("cat10m", False, ["lightgbm", "xgboost"], ()),  # scikit-learn would take minutes a turn
        ("cat10m", True, ["lightgbm"], ()),
    ):
        source = as_csv(name) if as_text else workload(name)
        measure(line := ours(source, *options))
        leaves = figure(LEAVES)
        times = in_turns({"gaintree": line} | {each: peer(each, source, leaves) for each in peers}, rounds)
        accuracy = {} if as_text else _held_out_accuracy(name, peers, options)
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
        "Held-out accuracy, or R²",
    ]
    print_table("Large tables", header, rows)


def seeds(_rounds: int) -> None:
    """Accuracy on other draws of each workload, so that no setting is fitted to one table."""
    rows = []
    for name in ("cat1m", "mix1m", "mix1m-number", "cat10m"):
        found = [_held_out_accuracy(name, ["lightgbm"], seed=seed) for seed in _OTHER_SEEDS]
        rows.append([name, *(f"{each['gaintree']:.1%}, {each['lightgbm']:.1%}" for each in found)])
    print_table("Other seeds: gaintree, LightGBM", ["Work", *(f"Seed {seed}" for seed in _OTHER_SEEDS)], rows)


def _held_out_accuracy(
    name: str, peers: Iterable[str], options: Iterable[object] = (), seed: int = 0
) -> dict[str, float]:
    train, test = train_and_test(name, seed)
    measure(ours(train, "--test", test, *options))
    leaves = figure(LEAVES)
    query = "select value from metrics where evaluated_on = 'test' and metric in ('accuracy', 'r2')"
    accuracy = {"gaintree": figure(query)}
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
    small, large = ours(workload("cat1m")), ours(workload("cat10m"))
    limited = ours(workload("cat100m"), "--memory-limit", "2GB")
    rows = [
        _pair("10 × the rows (cat10m)", large, "cat1m", small, rounds),
        _pair("100 million rows, `--memory-limit 2GB`", limited, "cat10m", large, 1),
        _pair("cat10m with a numeric target", ours(workload("cat10m-number")), "cat10m", large, rounds),
        _pair("10 × the columns (200)", ours(workload("wide1m")), "cat1m", small, 1),
    ]
    print_table("Scaling", _PAIR_HEADER, rows)


def shapes(_rounds: int) -> None:
    rows = []
    for work, larger, beside, smaller, options in (
        ("`c45`, 20% missing, 100,000 rows", ("with_gaps", 100_000), "10,000", ("with_gaps", 10_000), "c45"),
        ("1,000 rows, 5,000 columns", ("wide", 5000), "500", ("wide", 500), "auto"),
        ("12 classes, 20,000 values", ("many_kinds", 20_000, 12), "2,000", ("many_kinds", 2000, 12), "auto"),
        ("970 values, 256 classes", ("many_kinds", 970, 256), "25", ("many_kinds", 970, 25), "auto"),
    ):
        first, second = (measure(ours(shape(*each), "--method", options)) for each in (larger, smaller))
        ratios = [f"{own / other:.1f}" for own, other in zip(first[:2], second[:2], strict=True)]
        rows.append([work, f"{first.seconds:.0f}", f"{first.gigabytes:.2f}", beside, *ratios])
    print_table("Shapes", ["Work", "Seconds", "Peak GB", "Beside", "Time ratio", "Memory ratio"], rows)


def batch(_rounds: int) -> None:
    line = gaintree("batch", stores(), "--by", "store", "--out", "stores")
    shutil.rmtree(WORK / "stores", ignore_errors=True)
    seconds = measure(line).seconds
    megabytes = sum(file.stat().st_size for file in (WORK / "stores").rglob("*") if file.is_file()) / 1e6
    row = ["200 groups of 140 rows, with 5 folds and reports", f"{seconds:.0f}", f"{megabytes:.0f}"]
    print_table("A batch", ["Work", "Seconds", "MB written"], [row])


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
    for source in filter(Path.exists, (adult.with_stem("telco"), adult)):
        measure(own := gaintree("run", source, "--out", source.stem))
        script, beside = peer("script", source, figure(LEAVES, source.stem)), "the scikit-learn script"
        rows.append(_pair(f"{source.stem}, with 5 folds and reports", own, beside, script, rounds))
        if source.stem == "telco":
            seconds = json.loads(measure(python(BENCH / "edit.py", source, "tenure")).output)
            other = float(str(rows[-1][4]))
            rows.append(
                [
                    "An explorer's `split` at telco's root",
                    f"{seconds:.2f}",
                    "",
                    beside,
                    other,
                    f"{seconds / other:.2f}",
                ]
            )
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
