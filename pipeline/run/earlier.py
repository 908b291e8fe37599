"""A finished run's rows: rebuilt from its run file, found again in its files, and checked to be the same."""

import math
import os
from dataclasses import replace
from typing import Any, cast

from ..base.messages import Message, verbatim
from ..engines.duckdb import DuckDB
from ..load import source_files
from ..load.cells.categories import coding
from ..load.cells.missing_codes import dashes_for_missing
from ..load.fields import Field, Request
from ..load.formats.typed import read_relation
from ..load.roles.key_names import is_key_name
from ..load.roles.profile import Profile, Profiler
from ..load.table import FILE_COLUMN, Column, Role, StoredColumn, Table
from ..model.attribute import Attribute
from ..options import Options
from ..score.judge import judge
from ..store.privacy import stored_notices
from ..store.run_file import RunFile
from .fingerprint import comparable, fingerprint
from .validation_and_test import held_out_tables

_ROUNDING = 1e-7


def with_roles_of(run: RunFile, options: Options) -> Options:
    """Options under which the source's columns get the run's roles and kinds, even if a default has changed.

    A date that was set aside is left to the rules, since --ignore would also drop its weekday and month.
    """
    if is_of_two_files := FILE_COLUMN in run.record.facts:
        # The run keeps the second file's choices, which may not suit the first.
        own = ("table", "sheet", "encoding", "delimiter")
        options = replace(options, **{name: getattr(run.record.asked, name) for name in own})
    features, target = run.tree.attributes, run.tree.target.attribute
    ignored = [each.attribute for each in run.columns if each.role == "ignored"]
    keys = [
        each for each in features if each.kind == "numeric" and not each.derived and is_key_name(each.name)
    ]
    dashed = [each.name for each in features if not each.derived and dashes_for_missing(each.values)]
    # --categorical would keep two files' 0 and 1 as text, where the run read them as numbers.
    classes = [target.name] if target.is_categorical and not is_of_two_files else []
    return replace(
        options,
        use=[each.name for each in features],
        ignore=[
            *options.ignore,
            *(each.name for each in ignored if each.kind != "date" and not each.derived),
        ],
        numeric=[*options.numeric, *(each.name for each in keys)],
        categorical=[*options.categorical, *dashed, *classes],
    )


def stored_table(run: RunFile, local: DuckDB) -> Table:
    """The run's table, built from the clean rows of `data` and the stored roles and readings."""
    intake = read_relation(run.connection.table("data"), Request(verbatim(str(run.path)), Options(), local))
    figures = run.records("select distinct_values, missing from stored_attributes order by position")
    fields = dict(zip((column.attribute.name for column in run.columns), intake.fields, strict=True))
    used = [column.attribute for column in run.columns if column.role != "ignored"]
    categories = [each.name for each in used if each.is_categorical]
    numbers = [each.name for each in used if not each.is_categorical]
    found = Profiler(local, intake.rows).categories([fields[name] for name in categories])
    found += Profiler(local, intake.rows).numbers([fields[name] for name in numbers])
    profiles = dict(zip(categories + numbers, found, strict=True))
    return Table(
        engine=local,
        rows=intake.rows,
        row_count=run.source_rows,
        counted_cases=run.record.outcome.rows if "count" in run.record.facts else None,
        columns=tuple(
            _column(stored, fields[name], profiles.get(name), run.column_reasons[name], own)
            for stored, name, own in zip(run.columns, fields, figures, strict=True)
        ),
        notices=tuple(stored_notices(run, of_table=True)),
        facts=run.record.facts,
    )


def earlier_file(run: RunFile, name: str) -> str | None:
    """Where the run's `source`, `validation` or `test` file is now, if it can be found.

    The path as it was typed comes second, since from another working folder it may name another file.
    """
    relative, typed = getattr(run.record.origin, f"{name}_path"), getattr(run.record.origin, name)
    beside_run = relative and os.path.normpath(run.path.parent.resolve() / relative)
    return next((path for path in (beside_run, typed) if path and source_files(path)), None)


def _column(
    stored: StoredColumn, field: Field, profile: Profile | None, reason: Message, figures: dict[str, Any]
) -> Column:
    attribute = stored.attribute
    column = Column(
        name=attribute.name,
        role=cast(Role, stored.role),
        kind=attribute.kind,
        storage=attribute.storage,
        reason=reason,
        value=field.original,
        reading=stored.reading,
        **figures,
    )
    if profile is None:
        return column
    if not attribute.is_categorical:
        return replace(column, finite_range=profile.finite_range)
    cell, codes = coding(field, profile.values, attribute.values, profile.cells)
    return replace(column, values=attribute.values, cell=cell, codes=codes)


def has_other_training_rows(run: RunFile, table: Table, local: DuckDB) -> bool:
    now = [table.target.attribute, *(column.attribute for column in table.features)]
    then = [run.tree.target.attribute, *run.tree.attributes]
    if table.cases != run.record.outcome.rows or _codes(now) != _codes(then):
        return True
    earlier = run.record.outcome.training_fingerprint
    if "data" in run.table_names:
        earlier = fingerprint(replace(stored_table(run, local), entity=table.entity))
    return _differs(run, "training", table, earlier)


def has_other_held_out_rows(run: RunFile, table: Table, name: str) -> bool:
    """`name` is `validation` or `test`. If the earlier run was not judged on such rows, any will do."""
    own, earlier = held_out_tables(table).get(name), getattr(run.record.outcome, f"{name}_fingerprint")
    return bool(_stored_metrics(run, name)) if own is None else _differs(run, name, own, earlier)


def _differs(run: RunFile, name: str, table: Table, earlier: str | None) -> bool:
    if earlier is not None and comparable(now := fingerprint(table), earlier):
        return now != earlier
    # An older run file has no fingerprint. The run's tree must then score on the rows as it did before.
    then = _stored_metrics(run, name)
    if not then:
        return False
    judged = judge(run.tree, table, f"compare {name} rows")
    figures: dict[object, float] = {
        (each.metric, each.label): each.value for each in judged.metrics(run.tree)
    }
    figures |= {("n", cell["actual"], cell["predicted"]): cell["n"] for cell in judged.confusion()}
    return not all(
        math.isclose(figures.get(key, math.nan), value, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
        for key, value in then.items()
    )


def _stored_metrics(run: RunFile, name: str) -> dict[object, float]:
    """The metrics and the confusion matrix of one set of rows."""
    scores = run.records("from metrics where evaluated_on = ? and isfinite(value)", [name])
    cells = run.records("from confusion where evaluated_on = ? and n > 0", [name])
    return {
        **{(row["metric"], row["label"]): row["value"] for row in scores},
        **{("n", row["actual"], row["predicted"]): row["n"] for row in cells},
    }


def _codes(attributes: list[Attribute]) -> list[object]:
    """The columns' names and values, which decide what the codes of a stored split mean."""
    return [(each.name, each.kind, each.values, each.has_missing) for each in attributes]
