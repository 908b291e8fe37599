"""What the reports say of a comparison: why a figure changed, or for whom a treatment worked."""

import warnings

from ...base.messages import Language
from ...model.comparison import Comparison
from ...store.run_file import RunFile
from .base import Compared
from .change import ComparedPeriods
from .effect import ComparedArms

__all__ = ["Compared", "compared", "warn_of_doubts"]


def compared(run: RunFile) -> Compared | None:
    """None for a tree that predicts."""
    if not isinstance(target := run.tree.target, Comparison):
        return None
    return ComparedArms(run) if target.question == "effect" else ComparedPeriods(run)


def warn_of_doubts(run: RunFile, lang: Language | None = None, *, stacklevel: int) -> None:
    """A report opens with a comparison's warnings, but scored rows and SQL have no place for them."""
    for warning in comparison.warnings if (comparison := compared(run)) else ():
        warnings.warn(warning.say(lang or run.lang), stacklevel=stacklevel + 1)
