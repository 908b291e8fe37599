"""All that the reports say differently for each kind of target.

A new kind needs a subclass of `TargetView` here, its macros in page/assets/, and its colours in
picture/colours.py.
"""

from collections.abc import Callable

from ...base.errors import InputError
from ...base.messages import _
from ...model.classes import Classes
from ...model.comparison import Change, Effect, Total
from ...model.numbers import Numbers
from ...model.target import Target
from ...model.tree import Tree
from ..wording import Words
from .base import PredictionView, Quality, TargetView
from .classes import ClassesView
from .comparisons import ComparisonView
from .numbers import NumbersView

__all__ = ["PredictionView", "Quality", "TargetView", "prediction_view", "refuse_comparison", "view_of"]

_VIEWS: dict[type[Target], Callable[[Tree], TargetView]] = {
    Classes: ClassesView,
    Numbers: NumbersView,
    **dict.fromkeys((Change, Effect, Total), ComparisonView),
}


def view_of(tree: Tree) -> TargetView:
    return _VIEWS[type(tree.target)](tree)


def prediction_view(tree: Tree) -> PredictionView:
    """The view of a tree that is known not to be a comparison."""
    view = view_of(tree)
    assert isinstance(view, PredictionView)
    return view


def refuse_comparison(tree: Tree, what: Words) -> None:
    """Raises an error if the tree is a comparison, for which this command or option has no meaning."""
    if isinstance(view_of(tree), ComparisonView):
        raise InputError(
            _(
                "{what} is for a tree that predicts, and this run compares two sides. Its segments are in "
                "report.html, and gaintree explain shows their arithmetic.",
                what=what,
            )
        )
