"""Preparing a finished run's dataset again: from its run file, and from the files that it was judged on."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.errors import InputError, speaking
from ..base.messages import Message, _, sentences
from ..base.text import Progress
from ..engines.duckdb import DuckDB
from ..load.table import Table
from ..model.settings import RULES_ON_VALIDATION
from ..model.target import Target
from ..options import Options, Source
from ..store.migrate import FACTS_OF_OLD_RESULTS
from ..store.run_file import RunFile
from .earlier import (
    earlier_file,
    has_other_held_out_rows,
    has_other_training_rows,
    stored_table,
    with_roles_of,
)
from .edit import plan_of_edits
from .prepare import Dataset, check_sources, encoded, read_source, shown_source
from .settings import with_target
from .validation_and_test import with_held_out

# The options that may be given anew. All others are kept from the earlier run.
REOPENING_OPTIONS = (
    *("out", "no_report", "max_leaves", "validation", "test"),
    *("lang", "memory_limit", "threads", "tuning"),
)
_HELD_OUT = ("validation", "test")
# The stored rows are already in their orders and bands, and lack those that --holdout took.
_NOT_FOR_STORED_ROWS: dict[str, Any] = {"ordinal": {}, "bands": {}, "holdout": None, "holdout_by": None}


class Reopening:
    """`source` is where to read the rows again, or None for those in the run file."""

    def __init__(self, run: RunFile, source: Source, given: Mapping[str, Any]) -> None:
        if source is None and "data" not in run.table_names:
            # The run file is not trusted to say where to connect, since a password would be sent there.
            raise InputError(
                _(
                    "The rows of this run stayed in {server}, so they have to be read again: add --source "
                    "with the server's URL.",
                    server=run.record.origin.source,
                )
            )
        self._run, self._source = run, source
        # The held-out files that the user gave, as against those that were found from the run.
        self._named = [name for name in _HELD_OUT if given.get(name) is not None]
        files, self._notices = _held_out_files(run, given)
        self._lang = given.get("lang") or run.lang
        given = {name: value for name, value in given.items() if value is not None}
        self._anew = {"memory_limit": None, "threads": None, **given, **files}
        self.options = replace(run.record.asked, **self._anew)
        check_sources(source, self.options)
        if "grown_by_other_rules" in run.record.facts:
            self._notices.append(
                _(
                    "An earlier gaintree grew this tree by other default rules, "
                    "so other branches may change too."
                )
            )

    @contextmanager
    def prepare(self, scratch: Path, progress: Progress) -> Iterator[Dataset]:
        """The run's dataset, with its settings, and a plan that keeps the nodes that were set by hand."""
        started, run, record = time.perf_counter(), self._run, self._run.record
        with ExitStack() as engines:
            with speaking(self._lang):
                local = engines.enter_context(closing(DuckDB(scratch, self.options)))
                progress(_("Reading {source}", source=record.origin.name).say(self._lang))
                table, target = self._table(local, engines)
                self._check_files(table)
                outdated = {*FACTS_OF_OLD_RESULTS, *([] if "test" in table.held_out else ["held_out_rows"])}
                facts = {
                    key: fact for key, fact in {**record.facts, **table.facts}.items() if key not in outdated
                }
                table = replace(table, facts=facts)
                source = earlier_file(run, "source") if self._source is None else self._source
                validation, test = map(self._shown_file, _HELD_OUT)
                origin = replace(
                    record.origin, lang=self._lang, validation=validation, test=test, in_batch=False
                )
                plan = plan_of_edits(run.tree, run.is_by_hand)
                settings = replace(
                    record.settings, max_leaves=self._anew.get("max_leaves", record.settings.max_leaves)
                )
                dataset = encoded(
                    table, target, local, source, self.options, origin, settings, plan, progress
                )
            yield replace(
                dataset,
                folder_in_batch=run.path.parent.resolve() if record.origin.in_batch else None,
                notices=tuple(self._notices),
                seconds=time.perf_counter() - started,
            )

    def _table(self, local: DuckDB, engines: ExitStack) -> tuple[Table, Target]:
        run = self._run
        options = replace(replace(run.record.reading_options, **self._anew), lang=self._lang)
        if self._source is not None:
            return self._from_source(self._source, options, local, engines)
        if options.holdout_share is not None:
            # Only the source has the rows that were held out.
            lost = _("--holdout's rows are only in the source, so this run is not judged on them.")
            if options.query is None and not run.dividing_column and (source := earlier_file(run, "source")):
                with suppress(InputError):
                    return self._from_source(source, options, local, engines)
                lost = _("The source no longer has --holdout's rows, so this run is not judged on them.")
            way_out = None if run.dividing_column else _("--source reads it again.")
            self._notices.append(sentences(lost, way_out))
        # The roles are settled, so --use keeps time_itself.py from setting a date aside.
        options = replace(options, use=[each.name for each in run.tree.attributes], **_NOT_FOR_STORED_ROWS)
        return self._with_held_out(stored_table(run, local), options, local)

    def _with_held_out(self, table: Table, options: Options, local: DuckDB) -> tuple[Table, Target]:
        """A held-out file need not have the delimiter and encoding that were detected in the source."""
        own = replace(options, delimiter=self.options.delimiter, encoding=self.options.encoding)
        return self._with_target(with_held_out(table, own, local), options)

    def _with_target(self, table: Table, options: Options) -> tuple[Table, Target]:
        """The earlier run may be one of a batch, whose options name classes and values that it lacks."""
        return with_target(table, options, self._run.record.facts.get("positive"), in_batch=True)

    def _from_source(
        self, source: Source, options: Options, local: DuckDB, engines: ExitStack
    ) -> tuple[Table, Target]:
        run, options = self._run, with_roles_of(self._run, options)
        table = read_source(source, options, local, engines)
        table = replace(table, facts={**run.record.facts, **table.facts})
        table, target = self._with_held_out(table, options, local)
        if has_other_training_rows(run, table, local):
            raise InputError(
                _(
                    "{source} does not hold the rows that this run learned from, so its nodes don't apply. "
                    "Start with `gaintree run` again.",
                    source=shown_source(source, options),
                )
            )
        if options.holdout_share is not None and has_other_held_out_rows(run, table, "test"):
            raise InputError(
                _(
                    "{source} does not hold the rows that this run held out. "
                    "Start with `gaintree run` again.",
                    source=shown_source(source, options),
                )
            )
        # The options name each role, even where the earlier run found it by itself.
        columns = (
            replace(each, reason=run.column_reasons.get(each.name, each.reason)) for each in table.columns
        )
        return replace(table, columns=tuple(columns)), target

    def _check_files(self, table: Table) -> None:
        """Other held-out rows are taken only if the user names them, and they had no part in the tree."""
        run = self._run
        for name in _HELD_OUT:
            file = getattr(self.options, name)
            if file is None or not has_other_held_out_rows(run, table, name):
                continue
            option, path = f"--{name}", shown_source(file, self.options)
            if name == "validation" and run.record.settings.is_guided_by_validation:
                raise InputError(
                    _(
                        "{path} does not hold the rows that this run was pruned on. Name those with "
                        "--validation FILE, or start with `gaintree run` again.",
                        path=path,
                    )
                )
            if name not in self._named:
                raise InputError(
                    _(
                        "{path} does not hold the rows that this run was judged on. Add {option} FILE to "
                        "say where they are, or to judge the new run on other rows.",
                        path=path,
                        option=option,
                    )
                )
            self._notices.append(
                _(
                    "{option} has other rows than in the earlier run, so the two runs' figures for it can't "
                    "be compared.",
                    option=option,
                )
            )

    def _shown_file(self, name: str) -> str | None:
        """A file that was found from the run keeps the path that was typed for it, and gains no full one."""
        file = getattr(self.options, name)
        is_found = file is not None and name not in self._named
        return getattr(self._run.record.origin, name) if is_found else shown_source(file, self.options)


def _held_out_files(run: RunFile, given: Mapping[str, Any]) -> tuple[dict[str, Source], list[Message]]:
    """The --validation and --test files: as given, or else the earlier run's where they can be found."""
    files, notices = {}, []
    for name in _HELD_OUT:
        earlier = getattr(run.record.origin, name)
        files[name] = earlier_file(run, name) if given.get(name) is None else given[name]
        if files[name] is not None or earlier is None:
            continue
        if name == "validation" and run.record.settings.prune in RULES_ON_VALIDATION:
            raise InputError(
                _(
                    "This run is pruned on the rows of {path}, which can't be found. Add --validation FILE.",
                    path=earlier,
                )
            )
        notices.append(
            _(
                "{option} {name} can't be found, so this run is not judged on it.",
                option=f"--{name}",
                name=Path(earlier).name,
            )
        )
    return files, notices
