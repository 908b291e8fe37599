"""What a finished run was given, rebuilt from its run file: its options, its rows and its notices."""

import json
from dataclasses import replace
from typing import Any, cast

from sqlglot import exp

from ..engines.duckdb import DuckDB
from ..load.cells.categories import coding
from ..load.fields import Field, Request
from ..load.formats.typed import read_relation
from ..load.roles.profile import Profile, Profiler
from ..load.table import Column, Role, StoredColumn, Table
from ..messages import LANGUAGES, Message, verbatim
from ..options import Options
from ..runner import STORED_OPTIONS
from ..store.privacy import shown_notices
from ..store.run_file import RunFile

_WORDS = ("method", "criterion", "splits", "missing", "prune")
_NUMBERS = ("alpha", "max_depth", "max_leaves", "min_leaf", "min_split", "min_gain", "cv", "segments")


def options_in_force(run: RunFile) -> dict[str, Any]:
    """The options of learning and judging, without the held-out files. An older run file lacks some."""
    settings = run.settings
    options: dict[str, Any] = {name: settings.get(name) for name in _WORDS}
    options |= {name: json.loads(settings.get(name) or "null") for name in _NUMBERS}
    return options | {
        "splits": options["splits"] or "multiway",
        "min_leaf": options["min_leaf"] or 0,
        "prefer": json.loads(settings["prefer"]),
        "cost": json.loads(settings.get("cost") or "{}"),
        "positive": settings["positive"] if settings["positive_given"] == "true" else None,
    }


def options_of_reading(run: RunFile) -> dict[str, Any]:
    """The options that made the source into the run's table."""
    defaults, options = Options(), {}
    for name in (*STORED_OPTIONS, "target", "count", "weight"):
        if (text := run.settings.get(name)) is not None and name not in ("memory_limit", "threads"):
            options[name] = text if getattr(defaults, name) is None else json.loads(text)
    return options


def stored_table(run: RunFile, local: DuckDB) -> Table:
    """The rows of `data`, which are clean, under all that the run decided about their columns."""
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
        counted_cases=int(run.settings["rows"]) if run.settings.get("count") else None,
        columns=tuple(
            _column(stored, fields[name], profiles.get(name), run.column_reasons[name], own)
            for stored, name, own in zip(run.columns, fields, figures, strict=True)
        ),
        notices=_notices(run),
        facts={key: value for key, value in run.settings.items() if value is not None},
    )


def has_other_rows(table: Table, run: RunFile, local: DuckDB) -> bool:
    """Whether a table of the run's columns and size differs from its rows, where both are on this machine."""
    if table.engine is not local or "data" not in run.table_names:
        return False
    stored = stored_table(run, local).select_values()
    others = exp.except_(table.select_values(), stored, distinct=False)
    return bool(local.rows("compare rows", others.limit(1)))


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


def _notices(run: RunFile) -> tuple[Message, ...]:
    """The notices about the table, masked already, since the new file's reports will mask nothing."""
    texts = {lang: shown_notices(run, lang) for lang in LANGUAGES}
    return tuple(
        replace(verbatim(texts["en"][place]), wordings={lang: texts[lang][place] for lang in LANGUAGES})
        for place, row in enumerate(run.records("select is_of_table from stored_notices order by place"))
        if row["is_of_table"]
    )
