"""`prepare`: from a source to a `Dataset`, which holds all that learning needs to know of the rows."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError, speaking
from ..base.messages import Language, Message, _, worded
from ..base.text import Progress
from ..count import contrasts
from ..count.counter import LevelCounter
from ..count.entities import EntityCounter
from ..count.histograms import bins_of
from ..count.packing import Packing
from ..count.roots import count_all
from ..engines.address import address_of
from ..engines.connect import connect, is_on_server
from ..engines.duckdb import DuckDB
from ..learn.methods import method_for
from ..learn.methods.id3 import Id3
from ..learn.plan import Plan
from ..load import load, source_name
from ..load.server import load_from_server
from ..load.table import Table
from ..model.settings import Settings
from ..model.target import Target
from ..options import Options, Source, listed_sources
from ..store.record import Origin
from ..store.rows import EncodedRows
from .settings import settings_of, with_target
from .sides import check_sides
from .steering import plan_of_first
from .validation_and_test import held_out_tables, with_held_out


class Group(NamedTuple):
    """The rows that have one value of a batch's --by column, in a source that has been read already."""

    key: str  # tells it from the source's other groups
    name: Message
    load: Callable[[DuckDB], Table]


class InBatch(NamedTuple):
    """What a batch asks of one of its runs."""

    group: Group | None = None
    # The class that the runs are compared by, even if this run has no row of it.
    positive: str | None = None
    before_publishing: Callable[[], None] = lambda: None


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """Typed columns with their roles, encoded rows and held-out rows. Its engines have to stay open."""

    source: Source
    options: Options
    origin: Origin
    local: DuckDB
    table: Table
    target: Target
    held_out: Mapping[str, Table]  # `validation` and `test`, with training's codes
    packing: Packing
    rows: EncodedRows | None  # None where they stay in a server
    design_effects: tuple[float, ...]  # of a split on each attribute, if the method allows for entities
    # What the options ask for, and so what `fit` takes unless it is given others.
    settings: Settings
    plan: Plan | None
    notices: tuple[Message, ...] = ()  # about this run's folder and files, and so not kept by `regrow`
    # If the rows come from a run of a batch: its folder. A run that replaces it stays part of that batch.
    folder_in_batch: Path | None = None
    seconds: float

    @property
    def lang(self) -> Language:
        return self.origin.lang

    @property
    def set_aside(self) -> dict[str, Message]:
        """The ignored columns, each with its reason."""
        return {column.name: column.reason for column in self.table.columns if column.role == "ignored"}

    def method(self, settings: Settings) -> Id3:
        is_large = self.table.cases > self.options.tuning.large_table_rows
        settings = replace(settings, is_large=is_large, design_effects=self.design_effects)
        attributes = [column.attribute for column in self.table.features]
        return method_for(settings.method, self.table.cases)(attributes, self.target, settings)

    def counter(self, settings: Settings) -> LevelCounter:
        """A counter with all the training rows at its one root."""
        return count_all(self.packing, self.rows.for_counting if self.rows else None, spread=settings.spreads)


@contextmanager
def prepare(
    source: Source, options: Options, scratch: Path, progress: Progress, batch: InBatch | None = None
) -> Iterator[Dataset]:
    """Read the source, and keep its engines open. `scratch` is a folder for temporary files."""
    started, group = time.perf_counter(), batch.group if batch else None
    with ExitStack() as engines:
        with speaking(options.lang):
            check_sources(source, options)
            local = engines.enter_context(closing(DuckDB(scratch, options)))
            worded(progress, options.lang)(_("Reading {source}", source=name_of(source, options)))
            table = group.load(local) if group else read_source(source, options, local, engines)
        lang = options.lang or table.lang
        origin = Origin(
            name=group.name.say(lang) if group else name_of(source, options),
            lang=lang,
            source=shown_source(source, options),
            validation=shown_source(options.validation, options),
            test=shown_source(options.test, options),
            in_batch=batch is not None,
        )
        with speaking(lang):
            table = with_held_out(table, options, local)
            table, target = with_target(
                table, options, batch.positive if batch else None, in_batch=bool(batch)
            )
            settings = settings_of(table, target, options)
            plan = plan_of_first(table, options.first, spread=settings.spreads)
            dataset = encoded(table, target, local, source, options, origin, settings, plan, progress)
        yield replace(dataset, seconds=time.perf_counter() - started)


def encoded(
    table: Table,
    target: Target,
    local: DuckDB,
    source: Source,
    options: Options,
    origin: Origin,
    settings: Settings,
    plan: Plan | None,
    progress: Progress,
) -> Dataset:
    """The last step of preparing, which is also the slowest, so the options are checked before it."""
    progress(_("Encoding {rows:,} rows", rows=table.row_count).say(origin.lang))
    method = method_for(settings.method, table.cases)
    packing = Packing(table, target, local.memory_bytes)
    rows = EncodedRows(local, packing) if table.server_rows is None else None
    if method.uses_bins and table.cases > options.tuning.large_table_rows and packing.numeric:
        numbers = rows.for_counting if rows else packing.encode(packing.plain_columns())
        packing = Packing(table, target, local.memory_bytes, bins_of(packing, numbers))
        if rows:
            rows.add_bins(packing)
    design_effects: tuple[float, ...] = ()
    if table.entity and table.with_role("side"):
        design_effects = contrasts.of_attributes(packing, rows.for_counting if rows else None)
    elif table.entity and method.discounts_design_effects:
        design_effects = EntityCounter(table).of_attributes()
    return Dataset(
        # The working folder may change before an explorer saves.
        source=_absolute(source),
        options=replace(options, validation=_absolute(options.validation), test=_absolute(options.test)),
        origin=origin,
        local=local,
        table=table,
        target=target,
        held_out=held_out_tables(table),
        packing=packing,
        rows=rows,
        design_effects=design_effects,
        settings=settings,
        plan=plan,
        seconds=0,
    )


def read_source(source: Source, options: Options, local: DuckDB, engines: ExitStack) -> Table:
    """A server's connection is added to `engines`."""
    if is_on_server(source):
        return load_from_server(engines.enter_context(closing(connect(source, local.log))), options)
    return load(source, options, local)


def check_sources(source: Source, options: Options) -> None:
    if source is not None:
        check_sides(source, options)
    if is_on_server(options.validation) or is_on_server(options.test):
        raise InputError(
            _("--validation and --test are read on this machine: give a file, not a server's rows.")
        )
    if len(sources := listed_sources(source)) > 1 and any(map(is_on_server, sources)):
        raise InputError(
            _("A server is a source by itself. Join its tables with --query, and name no other.")
        )


def is_named(source: Source) -> bool:
    """Whether the source is a path or a URL, as against a stream or a frame."""
    return isinstance(source, (str, os.PathLike)) and source != "-"


def _absolute(source: Source) -> Source:
    if len(sources := listed_sources(source)) > 1:
        return [_absolute(each) for each in sources]
    return Path(source).expanduser().absolute() if is_named(source) and not address_of(source) else source


def name_of(source: Source, options: Options) -> str:
    return (options.table or "query") if address_of(source) else source_name(source, options)


def shown_source(source: Source, options: Options) -> str | None:
    if source is None:
        return None
    if len(sources := listed_sources(source)) > 1:
        return ", ".join(str(shown_source(each, options)) for each in sources)
    if address := address_of(source):
        return address.shown
    return str(source) if is_named(source) else source_name(source, options)
