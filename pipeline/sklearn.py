"""scikit-learn estimators that learn in memory, with no run file, and predict with the scoring SQL."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from numbers import Real
from typing import Any, Self

import narwhals as nw
import numpy as np
from narwhals import dependencies as libraries
from numpy.typing import NDArray

from .api import set_aside_notices
from .base.errors import InputError, speaking
from .base.messages import _
from .base.scratch import scratch_folder
from .base.text import silent, unused_name
from .export.rules import tree_rules
from .export.sql import SqlOptions, tree_sql
from .load.derive.derivation import source_columns
from .load.formats.float32 import as_doubles
from .load.roles.amounts import is_count_name
from .load.table import StoredColumn
from .model.arrays import Floats, Ints
from .model.settings import Criterion, MethodName, MissingRule, PruneRule, Ranking, SplitKind
from .options import Options, Source
from .run.assess import assess
from .run.fit import fit
from .run.prepare import prepare
from .run.validation_and_test import stored_columns
from .score.frames import with_columns
from .score.rows import ScoredRows, scratch_engine

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_array, check_consistent_length, column_or_1d
    from sklearn.utils.class_weight import compute_sample_weight
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "gaintree.sklearn needs the extra gaintree[sklearn]: pip install scikit-learn"
    ) from error

# A 32-bit number is kept as it is until it can be read by its shortest digits.
_FLOATS = (np.float64, np.float32)


@dataclass(kw_only=True, eq=False, repr=False)
class _GainTree(BaseEstimator):  # type: ignore[misc]
    """What the classifier and the regressor share. The fields are their parameters."""

    method: MethodName = "auto"
    splits: SplitKind | None = None
    missing: MissingRule | None = None
    prune: PruneRule | None = None
    alpha: float | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_split: int | None = None
    min_leaf: int | str | None = None
    min_gain: float | None = None
    first: Sequence[str] = ()
    prefer: Sequence[str] = ()
    ignore: Sequence[str] = ()
    use: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    ordinal: Mapping[str, Sequence[str]] | None = None
    bands: Mapping[str, Sequence[float]] | None = None
    derive: Mapping[str, str] | None = None
    na: Any = None
    entity: str | None = None
    no_entity: bool = False
    segments: int | None = None
    rank: Ranking | None = None
    max_conditions: int | None = None
    threads: int | None = None
    memory_limit: str | None = None

    def _checked_input(self, features: Any, y: Any) -> tuple[Any, NDArray[Any], str]:
        """The features, the target, and a name for the target."""
        if y is None:
            raise InputError(
                _("{name} requires y to be passed, but the target y is None.", name=type(self).__name__)
            )
        table = _checked(features)
        validate_data(self, table, skip_check_array=True)
        name = str(getattr(y, "name", None) or "y")
        if hasattr(y, "isna"):  # scikit-learn would turn pandas' nullable types into floats
            y = np.column_stack([np.asarray(y[name]) for name in y]) if y.ndim > 1 else np.asarray(y)
        y = column_or_1d(y, warn=True)
        check_consistent_length(table, y)
        if y.dtype.kind not in "biu" and any(map(_is_missing, set(y.tolist()))):
            raise InputError(_("y has missing labels; leave those rows out."))
        self._names = list(getattr(self, "feature_names_in_", [])) or [
            f"x{place}" for place in range(self.n_features_in_)
        ]
        return table, y, unused_name(name, self._names)

    def _parameters(self) -> dict[str, Any]:
        """The parameters that are set. The others are left to the run."""
        return {name: value for name, value in self.get_params().items() if value is not None}

    def _learn(
        self, table: Any, y: NDArray[Any], weights: Floats | None, groups: Any, options: Options
    ) -> None:
        assert options.target is not None
        added = {options.target: y}
        if weights is not None:
            name = unused_name("sample_weight", [*self._names, options.target])
            added[name], options = weights, replace(options, weight=name)
        if groups is not None:
            name = unused_name("groups", [*self._names, *added])
            groups = column_or_1d(np.asarray(groups))
            check_consistent_length(y, groups)
            added[name], options = _typed(groups), replace(options, entity=name)
        if not hasattr(self, "feature_names_in_"):
            # Whoever builds an array means each column as a feature, even one that counts 1, 2, 3.
            options = replace(
                options, use=[name for name in self._names if name not in (*options.ignore, options.entity)]
            )
        # Nor is a frame's column taken for a count of cases: only sample_weight says how much a row is worth.
        counts = [name for name in self._names if is_count_name(name) and name not in options.ignore]
        chooses_alpha = options.prune == "ccp" and options.alpha is None
        options = replace(options, use=(*options.use, *counts), cv=None if chooses_alpha else 0)
        source = with_columns(self._source(table), added)
        with scratch_folder() as scratch, prepare(source, options, scratch, silent) as dataset:
            fitted = fit(dataset, dataset.settings, dataset.plan, silent)
            assessment = assess(fitted)
        own, self._lang, self.tree_ = dataset.table, dataset.lang, fitted.tree
        self.notices_ = [notice.say(self._lang) for notice in (*own.notices, *assessment.notices)]
        self._columns, self._findings = stored_columns(own), assessment.segments
        self._blank_shares = {column.name: column.missing / own.cases for column in own.features}
        shares = dict(
            zip((each.name for each in own.features), fitted.steps.importances(self.tree_), strict=True)
        )
        shares = _credited_to_inputs(shares, self._columns)
        # By position, since reading may have tidied a name.
        self.feature_importances_ = np.array(
            [shares.get(each.name, 0.0) for each in own.columns[: len(self._names)]]
        )
        for notice in set_aside_notices(dataset.set_aside, options, self._lang):
            warnings.warn(notice, stacklevel=3)

    def apply(self, X: Any) -> Ints:  # noqa: N803
        """The node where each row ends."""
        with self._scored(X) as scored:
            [nodes] = scored.arrays([scored.node.copy()]).values()
        return np.asarray(nodes, np.int64)

    def to_rules(self) -> str:
        """The tree as if-then rules."""
        check_is_fitted(self)
        return tree_rules(self.tree_, "en")

    def to_sql(self, *, dialect: str = "duckdb", table: str = "data", prefix: str = "") -> str:
        """A SELECT that adds the tree's answers to a table."""
        check_is_fitted(self)
        return tree_sql(self.tree_, self._columns, self._findings, SqlOptions(dialect, table, prefix))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    @contextmanager
    def _scored(self, features: Any) -> Iterator[ScoredRows]:
        check_is_fitted(self)
        table = _checked(features)
        validate_data(self, table, skip_check_array=True, reset=False)
        options = Options(threads=self.threads, memory_limit=self.memory_limit)
        with speaking(self._lang), scratch_engine(options) as local:
            scored = ScoredRows(
                self.tree_,
                self._columns,
                self._source(table),
                options,
                local,
                blank_shares=self._blank_shares,
            )
            yield scored
            for notice in scored.notices():
                # The stack level skips contextlib and the method, so the warning points at the user's call.
                warnings.warn(notice.say(self._lang), stacklevel=4)

    def _source(self, table: Any) -> Source:
        """The features as something that gaintree reads, under the names that they had in `fit`."""
        if libraries.is_pandas_dataframe(table):
            return table.set_axis(self._names, axis=1)
        if libraries.is_into_dataframe(table) and nw.from_native(table).columns == self._names:
            return table
        return dict(zip(self._names, map(_typed, np.asarray(table).T), strict=True))


@dataclass(kw_only=True, eq=False, repr=False)
class GainTreeClassifier(ClassifierMixin, _GainTree):  # type: ignore[misc]
    """A decision tree that takes text, dates and missing values as they are.

    The parameters are the options of `gaintree.run`, and scikit-learn's `class_weight`. An array's columns
    are named x0, x1 and so on.
    """

    criterion: Criterion | None = None
    positive: Any = None
    cost: Mapping[Any, float] | None = None
    class_weight: Mapping[Any, float] | str | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:  # noqa: N803
        """`groups` gives each row's entity, such as its customer."""
        table, y, target = self._checked_input(X, y)
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)
        weights, parameters = _checked_weights(sample_weight, y), self._parameters()
        if parameters.pop("class_weight", None) is not None:
            weights = compute_sample_weight(self.class_weight, y) * (1 if weights is None else weights)
            if self.method == "auto":  # weights can't change the answer of a leaf that has one class
                parameters["prune"] = self.prune or "mdl"
        parameters["positive"] = None if self.positive is None else self._label("positive", self.positive)
        parameters["cost"] = {self._label("cost", label): cost for label, cost in (self.cost or {}).items()}
        options = Options(**parameters, target=target)
        # The run sees a class as its position, so no label is merged with another or taken for missing.
        labels = np.char.zfill(positions.astype(str), 3).astype(object)
        self._learn(
            table, labels, weights, groups, replace(options, categorical=(*options.categorical, target))
        )
        # A class whose rows all weigh nothing is not among the tree's.
        self._positions = np.array(self.tree_.labels, int)
        named = replace(self.tree_.target.attribute, values=tuple(map(str, self.classes_[self._positions])))
        self.tree_ = replace(self.tree_, target=replace(self.tree_.target, attribute=named))
        return self

    def predict(self, X: Any) -> NDArray[Any]:  # noqa: N803
        with self._scored(X) as scored:
            [labels] = scored.arrays([scored.label]).values()
        return np.asarray(self.classes_[self._positions[labels]])

    def predict_proba(self, X: Any) -> Floats:  # noqa: N803
        with self._scored(X) as scored:
            shares = scored.distributions()
        probabilities = np.zeros((len(shares), len(self.classes_)))
        probabilities[:, self._positions] = shares
        return probabilities

    def _label(self, parameter: str, given: Any) -> str:
        """A class as the run sees it."""
        classes = self.classes_.tolist()
        if given not in classes:
            raise InputError(
                _(
                    "{parameter} takes one of the classes {classes}; got {given!r}.",
                    parameter=parameter,
                    classes=str(classes),
                    given=given,
                )
            )
        return f"{classes.index(given):03}"


@dataclass(kw_only=True, eq=False, repr=False)
class GainTreeRegressor(RegressorMixin, _GainTree):  # type: ignore[misc]
    """A regression tree that takes text, dates and missing values as they are.

    The parameters are the options of `gaintree.run`. An array's columns are named x0, x1 and so on.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:  # noqa: N803
        """`groups` gives each row's entity, such as its customer."""
        table, y, target = self._checked_input(X, y)
        y = as_doubles(check_array(y, ensure_2d=False, dtype=_FLOATS, order="C", input_name="y"))
        options = Options(**self._parameters(), target=target)
        options = replace(options, numeric=(*options.numeric, target))
        self._learn(table, y, _checked_weights(sample_weight, y), groups, options)
        return self

    def predict(self, X: Any) -> Floats:  # noqa: N803
        with self._scored(X) as scored:
            [means] = scored.arrays([scored.label]).values()
        return means


def _checked_weights(sample_weight: Any, y: NDArray[Any]) -> Floats | None:
    if sample_weight is None:
        return None
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=_FLOATS, order="C", input_name="sample_weight"
    )
    if weights.shape != y.shape:
        raise InputError(
            _(
                "sample_weight has the shape {given}, and y has {expected}.",
                given=str(weights.shape),
                expected=str(y.shape),
            )
        )
    if not weights.any():
        raise InputError(_("sample_weight is zero in every row."))
    return as_doubles(weights)


def _credited_to_inputs(shares: Mapping[str, float], columns: Sequence[StoredColumn]) -> dict[str, float]:
    """A derived column's share is divided equally among the columns that it is computed from."""
    credited: dict[str, float] = defaultdict(float)
    for column in columns:
        inputs = source_columns([column], columns)
        for each in inputs:
            credited[each.attribute.name] += shares.get(column.attribute.name, 0.0) / len(inputs)
    return credited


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
    if cells.dtype.kind in "biuM" or cells.dtype == np.float32:
        return np.ascontiguousarray(cells)
    if cells.dtype.kind == "f":
        return cells.astype(float)
    known = [None if _is_missing(cell) else cell for cell in cells.tolist()]
    if all(isinstance(cell, Real | None) for cell in known):
        return np.array([float(str(each)) if isinstance(each, np.float32) else each for each in known], float)
    if all(isinstance(cell, date | None) for cell in known):
        return np.array(known, dtype="datetime64[us]")
    return np.array([None if cell is None else str(cell) for cell in known], dtype=object)
