"""A scikit-learn classifier that learns with `gaintree.run` and predicts with the scoring SQL."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from numbers import Real
from typing import Any, Self

import narwhals as nw
import numpy as np
from narwhals import dependencies as libraries
from numpy.typing import NDArray

from .api import run_quietly, set_aside_notices
from .errors import InputError, speaking
from .export.rules import tree_rules
from .export.sql import tree_sql
from .messages import _
from .model.arrays import Floats
from .model.settings import Criterion, MethodName, MissingRule, PruneRule
from .options import Options, Source
from .score.frames import with_columns
from .score.rows import ScoredRows, scratch_engine
from .text import unused_name

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_array, check_consistent_length, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "gaintree.sklearn needs the extra gaintree[sklearn]: pip install scikit-learn"
    ) from error


class GainTreeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A decision tree that takes text, dates and missing values as they are.

    The parameters are the options of `gaintree.run`. An array's columns are named x0, x1 and so on.
    """

    def __init__(
        self,
        *,
        method: MethodName = "auto",
        criterion: Criterion | None = None,
        missing: MissingRule | None = None,
        prune: PruneRule | None = None,
        max_depth: int | None = None,
        min_split: int | None = None,
        min_gain: float | None = None,
        positive: Any = None,
        prefer: Sequence[str] = (),
        ignore: Sequence[str] = (),
        use: Sequence[str] = (),
        categorical: Sequence[str] = (),
        numeric: Sequence[str] = (),
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        self.method = method
        self.criterion = criterion
        self.missing = missing
        self.prune = prune
        self.max_depth = max_depth
        self.min_split = min_split
        self.min_gain = min_gain
        self.positive = positive
        self.prefer = prefer
        self.ignore = ignore
        self.use = use
        self.categorical = categorical
        self.numeric = numeric
        self.threads = threads
        self.memory_limit = memory_limit

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        if y is None:
            raise InputError(_("GainTreeClassifier requires y to be passed, but the target y is None."))
        table = _checked(X)
        validate_data(self, table, skip_check_array=True)
        target = str(getattr(y, "name", None) or "y")
        if hasattr(y, "isna"):  # scikit-learn would turn pandas' nullable types into floats
            y = np.column_stack([np.asarray(y[name]) for name in y]) if y.ndim > 1 else np.asarray(y)
        y = column_or_1d(y, warn=True)
        check_consistent_length(table, y)
        if any(map(_is_missing, set(y.tolist()))):
            raise InputError(_("y has missing labels; leave those rows out."))
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)

        options = Options(**self.get_params() | {"positive": self._positive_position()})
        if hasattr(self, "feature_names_in_"):
            self._names = list(self.feature_names_in_)
        else:
            self._names = [f"x{place}" for place in range(self.n_features_in_)]
            # Whoever builds an array means each column as a feature, even one that counts 1, 2, 3.
            options = replace(options, use=[name for name in self._names if name not in options.ignore])
        target = unused_name(target, self._names)
        # The run sees a class as its position, so no label is merged with another or taken for missing.
        rows = with_columns(
            self._source(table), {target: np.char.zfill(positions.astype(str), 3).astype(object)}
        )
        options = replace(options, target=target, categorical=(*options.categorical, target), cv=0)
        with run_quietly(rows, options) as learned:
            labels = tuple(str(self.classes_[int(position)]) for position in learned.tree.labels)
            named = replace(learned.tree.target.attribute, values=labels)
            self.tree_ = replace(learned.tree, target=replace(learned.tree.target, attribute=named))
            self.notices_ = learned.notices
            self._columns, self._lang = learned.file.columns, learned.file.lang
            for notice in set_aside_notices(learned):
                warnings.warn(notice, stacklevel=2)
        return self

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        with self._scored(X) as scored:
            [positions] = scored.arrays([scored.label]).values()
        return np.asarray(self.classes_[positions])

    def predict_proba(self, X: Any) -> Floats:  # noqa: N803
        with self._scored(X) as scored:
            return scored.distributions()

    def to_rules(self) -> str:
        """The tree as if-then rules."""
        check_is_fitted(self)
        return tree_rules(self.tree_, "en")

    def to_sql(self, *, dialect: str = "duckdb", table: str = "data", prefix: str = "") -> str:
        """A SELECT that adds prediction, probability and node to a table."""
        check_is_fitted(self)
        return tree_sql(self.tree_, self._columns, dialect, table, prefix)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _positive_position(self) -> str | None:
        classes = self.classes_.tolist()
        if self.positive is not None and self.positive not in classes:
            raise InputError(
                _(
                    "positive is one of the classes {classes}; got {given!r}.",
                    classes=str(classes),
                    given=self.positive,
                )
            )
        return None if self.positive is None else f"{classes.index(self.positive):03}"

    @contextmanager
    def _scored(self, features: Any) -> Iterator[ScoredRows]:
        check_is_fitted(self)
        table = _checked(features)
        validate_data(self, table, skip_check_array=True, reset=False)
        options = Options(threads=self.threads, memory_limit=self.memory_limit)
        with speaking(self._lang), scratch_engine(options) as local:
            scored = ScoredRows(self.tree_, self._columns, self._source(table), options, local)
            yield scored
            for notice in scored.notices():
                # Past contextlib and the method, to its caller.
                warnings.warn(notice.say(self._lang), stacklevel=4)

    def _source(self, table: Any) -> Source:
        """The features as something that gaintree reads, under the names that they had in `fit`."""
        if libraries.is_pandas_dataframe(table):
            return table.set_axis(self._names, axis=1)
        if libraries.is_into_dataframe(table) and nw.from_native(table).columns == self._names:
            return table
        return dict(zip(self._names, map(_typed, np.asarray(table).T), strict=True))


def _checked(features: Any) -> Any:
    """A frame as it is, with a type for each column. Anything else becomes an array."""
    if libraries.is_into_dataframe(features) and min(features.shape) > 0:
        return features
    if isinstance(features, list | tuple):  # NumPy would turn the numbers beside any text into text
        features = np.array(features, dtype=object)
    return check_array(features, dtype=None, ensure_all_finite=False)


def _is_missing(cell: Any) -> bool:
    """None, NaN, NaT, or pandas' NA, whose comparisons are neither true nor false."""
    differs = cell != cell
    return cell is None or not isinstance(differs, bool | np.bool_) or bool(differs)


def _typed(cells: NDArray[Any]) -> NDArray[Any]:
    """An array's column as numbers, dates or text, with NaN or None where it is missing."""
    if cells.dtype.kind in "biuM":
        return np.ascontiguousarray(cells)
    if cells.dtype.kind == "f":
        return cells.astype(float)
    known = [None if _is_missing(cell) else cell for cell in cells.tolist()]
    if all(isinstance(cell, Real | None) for cell in known):
        return np.array(known, dtype=float)
    if all(isinstance(cell, date | None) for cell in known):
        return np.array(known, dtype="datetime64[us]")
    return np.array([None if cell is None else str(cell) for cell in known], dtype=object)
