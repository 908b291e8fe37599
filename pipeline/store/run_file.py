"""A finished run file, opened for reading."""

import json
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

import duckdb
import numpy as np

from ..base.errors import InputError
from ..base.messages import Language, Message, _
from ..base.sql_builder import read_sql
from ..engines.duckdb import attach_read_only, is_locked
from ..load.table import StoredColumn, stored_attribute
from ..model.arrays import Flags
from ..model.classes import Classes
from ..model.comparison import comparison_for
from ..model.numbers import Numbers
from ..model.reading import Reading
from ..model.segment import Segment, StoredFinding
from ..model.settings import MissingRule
from ..model.split import Split
from ..model.target import Target
from ..model.tree import Tree
from ..version import FORMAT_VERSION
from .findings import read_segment
from .messages import read_message
from .migrate import show_as_current
from .record import Record

RUN_FILE_NAME = "run.duckdb"
BATCH_FILE_NAME = "batch.duckdb"
_MOST_ROWS_TO_REMEMBER = 100


class RunFile:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        """`path` is an output folder or its run.duckdb."""
        path = Path(path)
        self.path = path / RUN_FILE_NAME if path.is_dir() else path
        if not self.path.is_file() and (path / BATCH_FILE_NAME).is_file():
            raise InputError(_("{path} holds a batch. Name the folder of one of its runs.", path=path))
        if not self.path.is_file():
            raise InputError(
                _("There is no run file at {path}. `gaintree run SOURCE` writes one.", path=self.path)
            )
        # Attached to a database of its own, since DuckDB would answer a second connection to the same
        # path from the file that the first one opened, even after a later run has replaced it.
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": "",
            }
        )
        self._answers: dict[tuple[Any, ...], tuple[list[str], list[tuple[Any, ...]]]] = {}
        try:
            self.settings = self._attach()
        except BaseException:
            self.close()
            raise

    def _attach(self) -> dict[str, str]:
        not_ours = InputError(_("{path} is not a gaintree run file.", path=self.path))
        try:
            self.connection.execute(attach_read_only(self.path, "released").sql("duckdb"))
            self.connection.execute("use released; set enable_external_access = false")
            settings = dict(self.connection.execute("select key, value from run").fetchall())
        except duckdb.Error as error:
            if is_locked(error):
                raise InputError(
                    _("{path} is open for writing in another program; close it.", path=self.path)
                ) from error
            raise not_ours from error
        version = str(settings.get("format_version"))
        if settings.get("program") != "gaintree" or not version.isdecimal():
            raise not_ours
        if int(version) > FORMAT_VERSION:
            raise InputError(
                _(
                    "{path} has format version {version}, from a newer gaintree; this one reads up to "
                    "version {latest}. Upgrade gaintree to open it.",
                    path=self.path,
                    version=version,
                    latest=FORMAT_VERSION,
                )
            )
        if int(version) < FORMAT_VERSION:
            return show_as_current(self.connection, settings)
        return settings

    @property
    def facts(self) -> dict[str, str]:
        """The entries of the `run` table that have a value. New rows are read by them, as training's were."""
        return {key: value for key, value in self.settings.items() if value is not None}

    @cached_property
    def record(self) -> Record:
        """The `run` table as a typed record."""
        features = [column.attribute.name for column in self.columns if column.role == "feature"]
        return Record.of_entries(self.settings, features)

    def records(self, sql: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        """The rows of one of our own queries, by column name.

        Reports ask for the same figures many times, and the file never changes, so short answers are kept.
        """
        key = (sql, *parameters)
        if key in self._answers:
            names, rows = self._answers[key]
        else:
            result = self.connection.execute(sql, list(parameters))
            names, rows = [column[0] for column in result.description], result.fetchall()
            if len(rows) <= _MOST_ROWS_TO_REMEMBER:
                self._answers[key] = names, rows
        return [dict(zip(names, row, strict=True)) for row in rows]

    def query(self, sql: str) -> duckdb.DuckDBPyRelation:
        """A user's query. Attaching read-only is not enough, since COPY could still write over the file."""
        try:
            statements = self.connection.extract_statements(sql)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise InputError(_("The run file is read-only: give one SELECT, DESCRIBE or SHOW statement."))
            return self.connection.sql(sql)
        except duckdb.Error as error:
            raise InputError(self._why_failed(error)) from error

    def _why_failed(self, error: duckdb.Error) -> Message:
        """DuckDB speaks only English, so the usual mistakes are named before it is quoted."""
        cause = " ".join(str(error).split("\n\n")[0].split())
        if isinstance(error, duckdb.CatalogException) and "Table" in cause:
            return _(
                "The query failed on a table's name. {cause} The tables are {tables}.",
                cause=cause,
                tables=self.table_names,
            )
        if isinstance(error, duckdb.ParserException):
            return _("The query failed on its syntax. {cause}", cause=cause)
        if isinstance(error, duckdb.BinderException):
            return _("The query failed on a column's name, type or use. {cause}", cause=cause)
        return _("The query failed: {cause}", cause=cause)

    def messages(self, numbers: Iterable[int]) -> dict[int, Message]:
        query = "from stored_messages where message in (select unnest(?::ubigint[]))"
        rows = self.connection.execute(query, [str([*set(numbers)])]).fetchall()
        return {number: read_message(parts, wordings) for number, parts, wordings in rows}

    def notices(self, lang: Language) -> list[str]:
        numbers = [
            row["message"] for row in self.records("select message from stored_notices order by place")
        ]
        messages = self.messages(numbers)
        return [messages[number].say(lang) for number in numbers]

    @cached_property
    def column_reasons(self) -> dict[str, Message]:
        """Why each column has its role."""
        rows = self.records("select attribute, reason from stored_attributes order by position")
        messages = self.messages(row["reason"] for row in rows)
        return {row["attribute"]: messages[row["reason"]] for row in rows}

    @cached_property
    def table_names(self) -> list[str]:
        """The tables and views that are meant for users."""
        return [row["name"] for row in self.records("show tables") if not row["name"].startswith("stored_")]

    @cached_property
    def lang(self) -> Language:
        return self.settings["lang"]

    @cached_property
    def columns(self) -> tuple[StoredColumn, ...]:
        columns = []
        for row in self.records(read_sql("run_file/read_columns")):
            reading = Reading.from_stored(json.loads(row["reading"]))
            attribute = stored_attribute(
                row["attribute"], row["kind"], row["storage"], row["vals"], row["missing"], reading
            )
            columns.append(StoredColumn(attribute, row["role"], reading))
        return tuple(columns)

    @property
    def source_rows(self) -> int:
        """The training rows as the source has them. With a count, each stands for several cases."""
        return self.record.outcome.source_rows

    @property
    def has_test_scores(self) -> bool:
        """Whether the tree was judged on the rows of --test or --holdout."""
        return bool(self.records("from metrics where evaluated_on = 'test' limit 1"))

    @property
    def dividing_column(self) -> str | None:
        """The column that --by named, if the run is one group of a batch."""
        return self.settings.get("by")

    @cached_property
    def features(self) -> dict[int, int]:
        """Each feature's position among the tree's attributes, by its position among the columns."""
        positions = [position for position, column in enumerate(self.columns) if column.role == "feature"]
        return {position: feature for feature, position in enumerate(positions)}

    @cached_property
    def tree(self) -> Tree:
        column = next(column for column in self.columns if column.role == "target")
        kind: type[Target] = Classes if column.attribute.is_categorical else Numbers
        if question := self.settings.get("question"):
            kind = comparison_for(question, total=self.settings["total"] == "true")
        target = kind.from_facts(column.attribute, column.reading.centre, self.settings)
        nodes, cells = self._arrays(read_sql("run_file/read_nodes")), self._arrays("from stored_sums")
        sums = np.zeros((target.width, len(nodes["parent"])))
        sums[cells["code"] - 1, cells["node"]] = cells["amount"]
        splits, label, mean = self._splits(), nodes.pop("label"), nodes.pop("mean")
        if isinstance(target, Numbers):
            # The stored sums share one centre. The nodes' own means and variances have more digits.
            variance = self._arrays("select variance from stored_nodes order by node")["variance"]
            sums[1], sums[2] = 0, sums[0] * variance
            sums = target.with_centres(sums, mean)
        return Tree(
            attributes=tuple(column.attribute for column in self.columns if column.role == "feature"),
            target=target,
            missing=cast(MissingRule, self.settings["missing"]),
            splits=[splits.get(number) for number in nodes.pop("split").tolist()],
            sums=sums,
            prediction=label if target.has_classes else mean,
            **nodes,
        )

    @cached_property
    def is_by_hand(self) -> Flags:
        """The nodes that --first or `regrow` set."""
        nodes = self._arrays("select node from stored_nodes where growth = 'by_hand'")["node"]
        return np.isin(np.arange(len(self.tree)), nodes)

    @cached_property
    def is_planned(self) -> Flags:
        """The nodes that were set by hand, and the nodes that lead to them."""
        return self.tree.add_up(self.is_by_hand.astype(float)) > 0

    @property
    def findings(self) -> list[StoredFinding]:
        """The `findings` table, best first."""
        return self._findings[False]

    @property
    def low_findings(self) -> list[StoredFinding]:
        """The `low_findings` table, best first."""
        return self._findings[True]

    @cached_property
    def _findings(self) -> dict[bool, list[StoredFinding]]:
        found: dict[bool, list[StoredFinding]] = {False: [], True: []}
        searched = self.records("from stored_segments order by node")
        for row in self.records(read_sql("run_file/read_findings")):
            is_low = row.pop("is_low")
            own = [each for each in searched if (each["is_low"], each["rank"]) == (is_low, row["rank"])]
            where = read_segment(self.tree, own) if own else Segment(self.tree, row["node"])
            found[is_low].append(StoredFinding(where=where, **row))
        return found

    def _splits(self) -> dict[int, Split]:
        rows = self.connection.execute("select split, position, thresholds, branches from stored_splits")
        return {
            number: Split(
                self.features[position], None if at is None else tuple(at), np.array(branches, np.int16)
            )
            for number, position, at, branches in rows.fetchall()
        }

    def _arrays(self, query: str) -> dict[str, Any]:
        return self.connection.execute(query).fetchnumpy()

    def close(self) -> None:
        self._answers.clear()
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
