"""Add a tree's answers to a data frame, and hand back the same kind of frame."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

import duckdb
import numpy as np
from narwhals import dependencies as libraries

from ..base.messages import Message
from ..base.scratch import remove_with, scratch_folder
from ..engines.duckdb import DuckDB
from ..load.formats.frames import collected
from ..options import Options, Source
from ..store.run_file import RunFile
from .rows import ScoredRows, scratch_engine


class PredictedFrame(NamedTuple):
    frame: Any
    notices: tuple[Message, ...]


def predict_frame(run: RunFile, source: Source, options: Options, *, prefix: str = "") -> PredictedFrame:
    """A new frame, with the source's columns untouched. A path, relation or query gives a relation."""
    are_files = isinstance(source, str | os.PathLike | list | tuple)
    if are_files or options.query is not None or isinstance(source, duckdb.DuckDBPyRelation):
        return _predict_relation(run, source, options, prefix)
    is_lazy, source = libraries.is_polars_lazyframe(source), collected(source)
    with scratch_engine(options) as local:
        scored = ScoredRows.of_run(run, source, options, local)
        arrays = scored.answers(prefix)
        frame = with_columns(source, arrays)
        return PredictedFrame(frame.lazy() if is_lazy else frame, scored.notices())


def with_columns(frame: Any, arrays: dict[str, Any]) -> Any:
    """A masked array holds whole numbers, some of them missing."""
    if isinstance(frame, Mapping):
        return {**frame, **arrays}
    if libraries.is_pandas_dataframe(frame):
        from pandas.arrays import IntegerArray

        return frame.assign(
            **{
                name: IntegerArray(cells.data, np.ma.getmaskarray(cells)) if np.ma.isMA(cells) else cells
                for name, cells in arrays.items()
            }
        )
    if libraries.is_polars_dataframe(frame):
        return frame.with_columns(_polars_series(name, cells) for name, cells in arrays.items())
    from pyarrow import array, string

    for name, cells in arrays.items():
        frame = frame.append_column(name, array(cells, string() if cells.dtype == object else None))
    return frame


def _polars_series(name: str, cells: Any) -> Any:
    from polars import Series, String

    if np.ma.isMA(cells):
        return Series(name, cells.data).set(Series(np.ma.getmaskarray(cells)), None)
    return Series(name, cells.tolist(), String) if cells.dtype == object else Series(name, cells)


def _predict_relation(run: RunFile, source: Source, options: Options, prefix: str) -> PredictedFrame:
    """The rows are kept in a database of their own, so that they outlast the source and the run."""
    with ExitStack() as folders:
        folder = folders.enter_context(scratch_folder())
        local = DuckDB(folder, options)
        scored = ScoredRows.of_run(run, source, options, local)
        kept = local.connection.table(local.sql(local.keep("predict", scored.with_answers(prefix))))
        scored.check_row_count(len(kept))
        # A relation holds its connection, as does each relation made from it.
        remove_with(local.connection, folders)
    return PredictedFrame(kept, scored.notices())
