"""A finished run file, opened for reading."""

import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

import duckdb
import numpy as np

from ..engines.duckdb import attach_read_only, is_locked
from ..errors import InputError
from ..load.table import StoredColumn
from ..options import MissingRule
from ..sql_builder import read_sql
from ..text import Language, Phrase
from ..tree import Attribute, Tree
from ..version import FORMAT_VERSION

RUN_FILE_NAME = "run.duckdb"
BATCH_FILE_NAME = "batch.duckdb"


class RunFile:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        """`path` is an output folder or its run.duckdb."""
        path = Path(path)
        self.path = path / RUN_FILE_NAME if path.is_dir() else path
        if not self.path.is_file():
            raise InputError(f"There is no run file at {self.path}. `gaintree run SOURCE` writes one.")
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
        try:
            self.settings = self._attach()
        except BaseException:
            self.close()
            raise

    def _attach(self) -> dict[str, str]:
        not_ours = InputError(f"{self.path} is not a gaintree run file.")
        try:
            self.connection.execute(attach_read_only(self.path, "run_file").sql("duckdb"))
            self.connection.execute("use run_file; set enable_external_access = false")
            settings = dict(self.connection.execute("select key, value from run").fetchall())
        except duckdb.Error as error:
            if is_locked(error):
                raise InputError(f"{self.path} is open for writing in another program; close it.") from error
            raise not_ours from error
        version = str(settings.get("format_version"))
        if settings.get("program") != "gaintree" or not version.isdecimal():
            raise not_ours
        if int(version) > FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format version {version}, from a newer gaintree; this one reads up to "
                f"version {FORMAT_VERSION}. Upgrade gaintree to open it."
            )
        return settings

    def records(self, sql: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        """The rows of one of our own queries, by column name."""
        result = self.connection.execute(sql, list(parameters))
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def query(self, sql: str) -> duckdb.DuckDBPyRelation:
        """A user's query. Attaching read-only is not enough, since COPY could still write over the file."""
        try:
            statements = self.connection.extract_statements(sql)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise InputError("The run file is read-only: give one SELECT, DESCRIBE or SHOW statement.")
            return self.connection.sql(sql)
        except duckdb.Error as error:
            cause = " ".join(str(error).split("\n\n")[0].split())
            if isinstance(error, duckdb.CatalogException) and "Table" in cause:
                cause += f" The tables are {', '.join(self.table_names)}."
            raise InputError(f"The query failed: {cause}") from error

    def notices(self, lang: Language) -> list[str]:
        return [
            Phrase(*row.values()).say(lang) for row in self.records("select notice, notice_zh from notices")
        ]

    @cached_property
    def table_names(self) -> list[str]:
        """The tables and views that are meant for users."""
        return [row["name"] for row in self.records("show tables") if not row["name"].startswith("stored_")]

    @cached_property
    def lang(self) -> Language:
        return "zh" if self.settings["lang"] == "zh" else "en"

    @cached_property
    def columns(self) -> tuple[StoredColumn, ...]:
        return tuple(
            StoredColumn(
                Attribute(
                    row["attribute"], row["kind"], row["storage"], tuple(row["vals"]), row["missing"] > 0
                ),
                row["role"],
                json.loads(row["reading"]),
            )
            for row in self.records(read_sql("run_file/read_columns"))
        )

    @cached_property
    def tree(self) -> Tree:
        target = next(column.attribute for column in self.columns if column.role == "target")
        nodes = self._arrays("run_file/read_nodes")
        cells = self._arrays("run_file/read_counts")
        counts = np.zeros((len(nodes["parent"]), len(target.values)))
        counts[cells["node"], cells["label"]] = cells["n"]
        return Tree(
            attributes=tuple(column.attribute for column in self.columns if column.role == "feature"),
            target=target,
            missing=cast(MissingRule, self.settings["missing"]),
            counts=counts,
            **nodes,
        )

    def _arrays(self, query: str) -> dict[str, Any]:
        return self.connection.execute(read_sql(query)).fetchnumpy()

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
