"""The median seconds of an explorer's split at the root: python bench/edit.py FILE COLUMN."""

import statistics
import sys
import time

import gaintree

TURNS = 5


def main(source, column):
    seconds = []
    with gaintree.explore(source) as explorer:
        for _turn in range(TURNS):
            started = time.perf_counter()
            explorer.split(0, column)
            seconds.append(time.perf_counter() - started)
            explorer.undo()
    print(statistics.median(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
