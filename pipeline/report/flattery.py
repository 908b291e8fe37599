"""The warning that goes with a tree that was edited by hand."""

from ..base.messages import Message, _
from ..store.run_file import RunFile


def flattery(run: RunFile) -> Message | None:
    """Whoever edits a tree has seen its figures, so even cross-validation no longer judges it fairly."""
    if not run.record.origin.regrown:
        return None
    if run.record.asked.question:
        return _(
            "This tree was edited by hand, so its intervals are flattered: the same rows guided the edits."
        )
    if run.has_test_scores:
        return _(
            "This tree was edited by hand, so its figures are flattered, except those from the held-out rows."
        )
    return _(
        "This tree was edited by hand, so its figures are flattered: the same rows guided the edits. "
        "For fair ones, start again with --holdout 20%."
    )
