"""The rows that judge a tree: the files of --validation and --test, or those that --holdout takes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..base.errors import InputError
from ..base.messages import Message, _
from ..engines.duckdb import DuckDB
from ..load import load_like
from ..load.roles.column_options import offers_date_parts
from ..load.table import StoredColumn, Table
from ..model.segment import Segment
from ..model.tree import Tree
from ..options import Options, Source
from ..score.findings import Counted
from ..score.mismatch import (
    Mismatch,
    column_mismatches,
    doubts,
    held_out_warning,
    label_mismatch,
    mismatch_facts,
    sizes_of_values,
    stored_mismatches,
)
from .entities import with_entity
from .holdout import divide
from .time_itself import without_time


def with_held_out(table: Table, options: Options, local: DuckDB) -> Table:
    """The training rows, with `entity` and `held_out` filled in."""
    table = with_entity(table, options)
    held_out, notices, mismatches = {}, [], {}
    if options.holdout_share is not None:
        table, held_out["test"] = divide(table, options)
    for name, source in {"validation": options.validation, "test": options.test}.items():
        if source is None:
            continue
        own = _load(table, source, options, local)
        labels = _new_labels(table, own)
        mismatches[name] = [labels] if labels else []
        notices += [held_out_warning(name, each) for each in mismatches[name]]
        if labels and labels.lost:
            # Each respelled label would count as an error, in a score or in pruning.
            if name == "validation":
                raise InputError(_("{about}: {message}", about="--validation", message=labels.message))
            continue
        held_out[name], told = own, list(own.notices)
        if (weight := table.with_role("weight")) and own.with_role("weight") is None:
            told.append(_("It has no {name!q}, so its rows all weigh the same.", name=weight.name))
        notices += [_("{about}: {message}", about=f"--{name}", message=notice) for notice in told]
    table = replace(
        table,
        held_out=held_out,
        held_out_notices=(*table.held_out_notices, *notices),
        facts={**table.facts, **mismatch_facts(mismatches)},
    )
    return without_time(table, options) if offers_date_parts(options, table.cases) else table


def _new_labels(training: Table, held_out: Table) -> Mismatch | None:
    target = training.target
    if len(held_out.target.values) == len(target.values):
        return None
    return label_mismatch(held_out, target.attribute, sizes_of_values(training, target))


_MOST_SHARE_IN_DOUBT = 0.1


class Review(NamedTuple):
    facts: dict[str, str]
    notices: list[Message]
    # The files, as `validation` or `test`, on which findings can be checked, each with the few that can't.
    usable: dict[str, set[Segment]]


def review_files(
    tree: Tree, table: Table, segments: Sequence[Segment], counted: Callable[[str, Tree], Counted]
) -> Review:
    """Compare the held-out files with training in the columns that the tree and the findings ask about.

    `counted` gives a file's sums at the nodes of a segment's tree.
    """
    files, tables = stored_mismatches(table.facts), held_out_tables(table)
    blank_shares = {column.name: column.missing / table.cases for column in table.features}
    notices, usable = [], {name: set[Segment]() for name in table.held_out}
    for name in filter(tables.get, files):
        found = [*column_mismatches(tree, segments, tables[name], blank_shares)]
        own = doubts(found, segments, partial(counted, name))
        files[name] += own.mismatches
        notices += [held_out_warning(name, each) for each in own.mismatches]
        usable[name] = own.segments
        if _size(own.segments) > _MOST_SHARE_IN_DOUBT * _size(segments):
            del usable[name]
    return Review(mismatch_facts(files), notices, usable)


def _size(segments: Iterable[Segment]) -> float:
    return float(sum(each.tree.n[each.end] for each in segments))


def stored_columns(table: Table) -> list[StoredColumn]:
    """The columns' roles and readings, with which other files are read as this table was."""
    return [StoredColumn(each.attribute, each.role, each.reading) for each in table.columns]


def _load(table: Table, source: Source, options: Options, local: DuckDB) -> Table:
    options = replace(options, table=None, query=None, sheet=None)
    return load_like(
        source, stored_columns(table), options, local, need_target=True, training_facts=table.facts
    )


def held_out_tables(table: Table) -> Mapping[str, Table]:
    """The held-out tables, with training's columns and codes. Values new to training get later codes."""
    return {name: _coded_like(own, table) for name, own in table.held_out.items()}


def _coded_like(held_out: Table, training: Table) -> Table:
    own = {column.name: column for column in held_out.columns}
    columns = []
    for trained in training.columns:
        if trained.role != "ignored" and (column := own.get(trained.name)):
            values = tuple(dict.fromkeys((*trained.values, *column.values)))
            code_of = {value: code for code, value in enumerate(values, 1)}
            codes = {cell: code_of[column.values[code - 1]] for cell, code in column.codes.items()}
            columns.append(replace(column, values=values, codes=codes, reading=trained.reading))
    return replace(held_out, columns=tuple(columns))
