"""What the reports say of a comparison: why a figure changed, or for whom a treatment worked."""

from ...model.comparison import Comparison
from ...store.run_file import RunFile
from .base import Compared
from .change import ComparedPeriods
from .effect import ComparedArms

__all__ = ["Compared", "compared"]


def compared(run: RunFile) -> Compared | None:
    """None for a tree that predicts."""
    if not isinstance(target := run.tree.target, Comparison):
        return None
    return ComparedArms(run) if target.question == "effect" else ComparedPeriods(run)
