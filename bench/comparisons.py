"""The time of `change` and `effect` beside an ordinary run's, and a total's segments beside wise-pizza's."""

import json

from files import part_of, workload
from timing import BENCH, SHARED, gaintree, in_turns, measure, own_environment, print_table

_SEGMENTS = 8
_PEER = "wise-pizza==0.2.9"
# The workload's first column has two values, so it serves as the period and as the arm.
_SIDE, _A, _B = "c0", "val_0_0", "val_0_1"


def comparisons(rounds: int) -> None:
    _large(rounds)
    _retail(rounds)


def _ours(*words: object) -> list[str]:
    return gaintree(*words, "--no-report", "--out", "comparison")


def _large(rounds: int) -> None:
    source = workload("cat10m")
    periods = ("--period", _SIDE, "--from", _A, "--to", _B)
    lines = {
        "run": _ours("run", source),
        f"run --max-leaves {_SEGMENTS}": _ours("run", source, "--max-leaves", _SEGMENTS),
        "change --period": _ours("change", source, *periods),
        "change --period --total": _ours("change", source, *periods, "--total"),
        "change, of two files": _ours("change", *(part_of("cat10m", _SIDE, side) for side in (_A, _B))),
        "effect": _ours("effect", source, "--treatment", _SIDE, "--control", _A),
    }
    times = in_turns(lines, rounds)
    rows = [
        [name, f"{seconds:.1f}", f"{gigabytes:.2f}", f"{seconds / times['run'].seconds:.2f}"]
        for name, (seconds, gigabytes, _) in times.items()
    ]
    print_table("Comparisons of 10 million rows", ["Command", "Seconds", "Peak GB", "Time ÷ run's"], rows)


def _retail(rounds: int) -> None:
    source = SHARED / "datasets" / "comparisons" / "retail.csv"
    if not source.exists():
        print(f"\nNo table of retail sales: it needs {source}.")
        return
    # wise-pizza takes the purchases as each row's size, so neither program splits on them.
    question = ("--period", "quarter", "--from", "Q3", "--to", "Q4", "--total", "--ignore", "purchases")
    lines = {"gaintree": _ours("change", source, "--target", "sales", *question)}
    for solver in ("lasso", "tree"):
        line = (own_environment(_PEER), BENCH / "comparisons_peer.py", source, solver, _SEGMENTS)
        lines[f"wise-pizza, {solver}"] = [*map(str, line)]
    rows = []
    for name, line in lines.items():
        turns = sorted(measure(line) for _ in range(rounds))
        seconds, _gigabytes, output = turns[len(turns) // 2]
        found = _our_segments() if name == "gaintree" else json.loads(output.splitlines()[-1])
        segments = (f"{words}: {change:+,.0f}" for words, change in sorted(found, key=lambda s: -abs(s[1])))
        rows.append([name, f"{seconds:.1f}", "<br>".join(segments)])
    print_table("Retail sales, Q3 to Q4", ["Program", "Seconds", "Segments, and their change"], rows)


def _our_segments() -> list[tuple[str, float]]:
    query = "select segment, contribution from comparison where is_leaf"
    records = json.loads(measure(gaintree("sql", "comparison", query, "--format", "json")).output)
    return [(each["segment"], each["contribution"]) for each in records]
