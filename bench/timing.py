"""Whole processes, timed in turns."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
WORK = Path(os.environ.get("GAINTREE_BENCH", ROOT / ".bench"))
SHARED = ROOT.parent / "shared"


class Measured(NamedTuple):
    seconds: float
    gigabytes: float
    output: str = ""


def python(*arguments: object) -> list[str]:
    return [sys.executable, *map(str, arguments)]


def gaintree(*arguments: object) -> list[str]:
    return python("-m", "gaintree", *arguments)


def own_environment(requirement: str) -> str:
    """The Python of a peer whose dependencies would change gaintree's own. It is installed once."""
    folder = WORK / requirement.partition("==")[0]
    program, is_ready = str(folder / "bin" / "python"), folder / "ready"
    if not is_ready.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([program, "-m", "pip", "install", "--quiet", requirement], check=True)
        is_ready.touch()
    return program


def measure(line: list[str]) -> Measured:
    """Wall time and peak resident memory. A child starts with its parent's memory, so that is kept small."""
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(line, cwd=WORK, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(line)} failed:\n{errors.read()}")
        return Measured(
            seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, output.read()
        )


def in_turns(lines: dict[str, list[str]], rounds: int) -> dict[str, Measured]:
    """Medians. Taking turns shares any drift in the machine's speed among all of them."""
    taken = [{name: measure(line) for name, line in lines.items()} for _ in range(rounds)]
    return {
        name: Measured(
            statistics.median(turn[name].seconds for turn in taken),
            statistics.median(turn[name].gigabytes for turn in taken),
        )
        for name in lines
    }


def print_table(title: str, header: list[str], rows: list[list[object]]) -> None:
    print(f"\n### {title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
