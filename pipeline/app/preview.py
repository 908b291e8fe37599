"""What the Table screen shows of a source: its columns, its notices and its first rows."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from sqlglot import exp

from ..base.messages import Message
from ..base.scratch import scratch_folder
from ..base.sql_builder import relation
from ..engines.base import Engine
from ..engines.duckdb import DuckDB
from ..load.fields import Request
from ..load.formats.sources import open_source, source_label
from ..load.table import Column
from ..model.settings import TEXTBOOK_ROWS
from ..options import Options
from ..run.prepare import Dataset
from .fields import READING
from .work import Work

MOST_COLUMNS, _ROWS, _MOST_VALUES, _ROWS_SEARCHED = 300, 15, 60, 1_000_000
# The options whose value is one of a column's values, with the option that names that column.
_PICKED_FROM = {
    "positive": "target",
    "from_": "period",
    "to": "period",
    "control": "treatment",
    "treated": "treatment",
}


class Preview(NamedTuple):
    names: Sequence[str] = ()
    rows: Sequence[Sequence[str | None]] = ()
    values: Mapping[str, Sequence[str]] = {}  # that an option can take, by option
    # These are known only if the columns could be given their types and roles.
    columns: Sequence[Column] = ()
    row_count: int | None = None
    notices: Sequence[Message] = ()
    entity: str | None = None
    target: str | None = None
    is_for_practice: bool = False  # whether the Check screen takes such a table


def as_read(dataset: Dataset, work: Work) -> Preview:
    table = dataset.table
    cells = {column.name: column.value for column in table.columns}
    return _preview(table.engine, table.rows, cells)._replace(
        values=_values(table.engine, table.rows, cells, work) | {"positive": table.target.values},
        columns=table.columns[:MOST_COLUMNS],
        row_count=table.row_count,
        notices=[*table.notices, *table.held_out_notices, *dataset.notices],
        entity=table.entity,
        target=table.target.name,
        is_for_practice=table.row_count <= TEXTBOOK_ROWS and table.target.attribute.is_categorical,
    )


def as_written(work: Work) -> Preview:
    """For a source that could not be learned from, so that the user can see why and pick its columns."""
    options = Options(**{name: value for name, value in work.options.items() if name in (*READING, "lang")})
    source = work.source if options.query else work.sources[0]
    with scratch_folder() as scratch, closing(DuckDB(scratch, options)) as local:
        opened = open_source(source, Request(source_label(source), options, local))
        cells = {field.name: field.original for field in opened.fields}
        return _preview(local, opened.rows, cells)._replace(values=_values(local, opened.rows, cells, work))


def _preview(engine: Engine, rows: exp.Expr, cells: Mapping[str, exp.Expr]) -> Preview:
    texts = [exp.cast(cell, "text") for cell in list(cells.values())[:MOST_COLUMNS]]
    return Preview(list(cells), engine.rows("preview", exp.select(*texts).from_(relation(rows)).limit(_ROWS)))


def _values(
    engine: Engine, rows: exp.Expr, cells: Mapping[str, exp.Expr], work: Work
) -> dict[str, Sequence[str]]:
    def of(column: str) -> list[str]:
        some = (
            exp.select(exp.cast(cells[column], "text").as_("cell"))
            .from_(relation(rows))
            .limit(_ROWS_SEARCHED)
        )
        query = (
            exp.select("cell").distinct().from_(some.subquery()).where("cell is not null").order_by("cell")
        )
        found = [cell for (cell,) in engine.rows("preview", query.limit(_MOST_VALUES + 1))]
        return found if len(found) <= _MOST_VALUES else []

    named = {option: work.options.get(naming, "") for option, naming in _PICKED_FROM.items()}
    return {option: of(column) for option, column in named.items() if column in cells}
