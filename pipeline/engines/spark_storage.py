"""Holding a frame's rows on the executors under a view's name, in a way that can be undone."""

from typing import Any

# Through Spark Connect only the driver's garbage collector frees a checkpoint. So rows are cached there,
# and the lineage is cut just often enough to keep a deep level cheap to plan.
_LONGEST_LINEAGE = 16


def store(frame: Any, view: str, generation: int) -> Any:
    """Returns what `discard` takes. `generation` counts the run's stored frames, from 1."""
    if _is_classic(frame):
        frame = frame.localCheckpoint(eager=True)
        frame.createTempView(view)
    elif generation % _LONGEST_LINEAGE == 0:
        frame = _remote_checkpoint(frame)
        frame.createTempView(view)
    else:
        frame.createTempView(view)
        frame.sparkSession.sql(f"CACHE TABLE {view}")
    return frame


def discard(frame: Any) -> None:
    """Free a classic session's checkpoint, which neither dropping the view nor `unpersist` reaches."""
    if _is_classic(frame):
        frame._jdf.queryExecution().analyzed().rdd().unpersist(True)


def _is_classic(frame: Any) -> bool:
    return "_jdf" in vars(frame)


def _remote_checkpoint(frame: Any) -> Any:
    """Spark Connect hands the result to the thread's active session, which may be another or none."""
    active = type(frame.sparkSession)._active_session
    before, active.session = getattr(active, "session", None), frame.sparkSession
    try:
        return frame.localCheckpoint(eager=True)
    finally:
        active.session = before
