"""Small runs side by side. Most of such a run is Python, so each core needs a process of its own."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

from ..errors import GaintreeError
from ..messages import _
from ..options import Options
from .jobs import Job

Result = TypeVar("Result")

# Starting a process costs about as much as two small runs.
_FEWEST_RUNS_FOR_A_WORKER = 8
_MOST_WORKERS = 8
# A larger run keeps all cores busy by itself, and would be slow to stop.
_MOST_ROWS = 50_000


def worker_count(jobs: Sequence[Job], options: Options) -> int:
    """1 means that the runs take turns in this process."""
    if options.memory_limit or any(job.rows is None or job.rows > _MOST_ROWS for job in jobs):
        return 1
    cores = options.threads or os.cpu_count() or 1
    return max(min(cores, _MOST_WORKERS, len(jobs) // _FEWEST_RUNS_FOR_A_WORKER), 1)


@contextmanager
def side_by_side(tasks: Sequence[Callable[[], Result]], workers: int) -> Iterator[Iterator[Result]]:
    """The results, in order. On leaving early, the tasks that have begun are finished, and no others."""
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (gc.get_threshold(),))
    try:
        futures = [pool.submit(task) for task in tasks]
        yield (future.result() for future in futures)
    except BrokenProcessPool as error:
        raise GaintreeError(
            _("A process of the batch was stopped, perhaps for lack of memory. Try --threads 1.")
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(collection_thresholds: tuple[int, int, int]) -> None:
    # A terminal signals every process, and it is the batch's own that stops the others.
    for stop in signal.Signals:
        if stop.name in ("SIGINT", "SIGHUP", "SIGBREAK"):
            signal.signal(stop, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(*collection_thresholds)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
