"""Later files go through the run's own --query if they have the stems of its files."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...base.errors import InputError
from ...base.messages import _, plural, sentences
from ...base.names import find_name, fold
from ...options import Options, Source, listed_sources
from ..derive.derivation import source_columns
from ..fields import OpenSource, Request
from ..formats.sources import open_source, source_name
from ..kept_query import kept_tables
from ..table import StoredColumn

_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def open_later_source(source: Source, columns: Sequence[StoredColumn], request: Request) -> OpenSource:
    """Opens rows to judge or to predict. Only a finished run's facts have `query`, so --test is exempt."""
    facts, options, sources = request.training_facts, request.options, listed_sources(source)
    stems = list(kept_tables(facts)) if "query" in facts else []
    if not stems or options.table is not None or options.query is not None:
        return open_source(source, request)
    given = [source_name(each, Options()) for each in sources]
    advice = plural(
        "The run learned from a query of {stems!q}. To apply it, give a file with that name.",
        "The run learned from a query of {stems!q}. To apply it, give one file with each of those names.",
        n=len(stems),
        stems=stems,
    )
    fits = sorted(map(fold, given)) == sorted(map(fold, stems))
    if len(sources) > 1 and not fits:
        lacking = [stem for stem in stems if not find_name(stem, given)]
        raise InputError(
            sentences(
                advice,
                _("No file is named {stems!q}.", stems=lacking)
                if lacking
                else _("These files are {stems!q}.", stems=given),
                _("--query gives another query."),
            )
        )
    # All frames have the same stem, so one frame alone is taken for the query's result.
    if not fits or (len(sources) == 1 and not isinstance(sources[0], str | os.PathLike)):
        opened = open_source(source, request)
        opened.advice = opened.advice or advice
        return opened
    options, labels = _as_trained(sources, request), _label_columns(columns)
    opened = open_source(source, replace(request, options=options, is_query_kept=True, label_columns=labels))
    if len(sources) == 1:  # the user may have meant the file's own rows
        notice = _("These rows are the result of the run's own query on {source}.", source=request.label)
        opened.notices.insert(0, notice)
    return opened


def _as_trained(sources: Sequence[Source], request: Request) -> Options:
    """The options, with the run's query and those of its own that shaped the query's tables."""
    facts, options = request.training_facts, request.options
    are_workbooks = all(
        isinstance(each, str | os.PathLike) and Path(each).suffix.lower() in _WORKBOOK_SUFFIXES
        for each in sources
    )
    return replace(
        options,
        query=facts["query"],
        sheet=options.sheet or (facts.get("sheet") if are_workbooks else None),
        no_header=options.no_header or facts.get("no_header") == "true",
        transpose=options.transpose or facts.get("transpose") == "true",
        keep_case=options.keep_case or facts.get("keep_case") == "true",
    )


def _label_columns(columns: Sequence[StoredColumn]) -> frozenset[str]:
    """The columns that the target is made from, and that no feature needs."""
    labels, features = (
        {each.attribute.name for each in source_columns([c for c in columns if c.role == role], columns)}
        for role in ("target", "feature")
    )
    return frozenset(labels - features)
