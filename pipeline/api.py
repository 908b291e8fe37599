"""The Python API: `run` learns a tree and `open` reopens one, as a `Run`. `explore` edits one in memory."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import duckdb

from .base.errors import InputError, speaking
from .base.messages import Language, Message, _
from .base.names import find_name
from .base.scratch import remove_with, scratch_folder
from .base.text import Progress, silent
from .load import query_text
from .model.tree import Tree
from .options import Options, Source, listed_sources
from .run.explore import EditedTree
from .run.folder import run_to_folder, write_reports_again
from .run.prepare import prepare
from .store.run_file import RUN_FILE_NAME, RunFile

if TYPE_CHECKING:
    from .report.evaluation import Evaluation
    from .study.ask import Answer
    from .study.check import Checked


def options_of(given: Mapping[str, Any], known: Sequence[str] = ()) -> Options:
    """The options that a user gives, checked, and with the text of a query in place of its file."""
    known = known or [field.name for field in fields(Options)]
    if unknown := [name for name in given if name not in known]:
        with speaking(given.get("lang")):
            raise InputError(
                _("There is no option {name!q}. The options are {known}.", name=unknown[0], known=known)
            )
    options = Options(**given)
    with speaking(options.lang):
        return (
            options
            if options.query is None
            else replace(options, query=query_text(options.query, options.lang))
        )


class Run:
    """A finished run, read from its run file. It stays the same run even if a later one takes its folder."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.file = RunFile(path)
        self._remove_folder: Callable[[], object] | None = None  # of a temporary run

    @property
    def path(self) -> Path:
        """The output folder."""
        return self.file.path.parent

    @property
    def tree(self) -> Tree:
        return self.file.tree

    @property
    def settings(self) -> Mapping[str, str]:
        return self.file.settings

    @property
    def notices(self) -> list[str]:
        """What the command would have said about the data."""
        return self.file.notices(self.file.lang)

    @property
    def tables(self) -> Mapping[str, duckdb.DuckDBPyRelation]:
        return {name: self.file.connection.table(name) for name in self.file.table_names}

    @property
    def findings(self) -> duckdb.DuckDBPyRelation:
        """The segments that stand out, best first."""
        return self.sql("from findings order by rank")

    @property
    def low_findings(self) -> duckdb.DuckDBPyRelation:
        """The segments where the positive class is rare, best first."""
        return self.sql("from low_findings order by rank")

    def sql(self, query: str) -> duckdb.DuckDBPyRelation:
        """A read-only query of the run file."""
        with speaking(self.file.lang):
            return self.file.query(query)

    def explain(
        self,
        node: int | Literal["all"] = 0,
        lang: Language | None = None,
        *,
        format: str | None = None,
        short: bool = False,
        log_base: int | str = 2,
        out: str | os.PathLike[str] | None = None,
    ) -> Any:
        """One node's arithmetic, or the whole solution: as text, markdown or latex, or for `docx` bytes.

        With `out` it goes to that file instead, whose name gives the format.
        """
        from .report.explanation import explanation, format_for, written
        from .report.worksheet.logarithm import logarithm
        from .store.output_file import save_export

        lang, path = lang or self.file.lang, None if out is None else Path(out).expanduser()
        with speaking(lang):
            format = format_for(format, path)
            content = written(explanation(self.file, node, lang, logarithm(log_base), short=short), format)
            if path is None:
                return content
            save_export(content, path)
        return None

    def check(self, answers: Mapping[str, float | str] | str, node: int | str | None = None) -> "Checked":
        """Whether each attribute's figure is right at the digits given, or else the slips that give it.

        `node` is a number, or a branch such as "outlook=sunny". By default the figures say which.
        """
        from .study.check import check

        with speaking(self.file.lang):
            return check(self.file, answers if isinstance(answers, str) else answers.items(), node)

    def ask(self, case: Mapping[str, Any]) -> "Answer":
        """One case's path, and its answer."""
        from .study.ask import ask

        with speaking(self.file.lang):
            return ask(self.file, case.items())

    def worksheet(self, out: str | os.PathLike[str], node: int = 0) -> None:
        """Write a node's blank worksheet, which `gaintree.mark` can mark."""
        from .study.blank import save_worksheet

        with speaking(self.file.lang):
            save_worksheet(self.file, node, Path(out).expanduser())

    def predict(
        self, source: Source, out: str | os.PathLike[str] | None = None, *, prefix: str = "", **reading: Any
    ) -> Any:
        """The source's rows with `prediction`, `node` and `finding` added, and for classes two probabilities.

        A frame gives a frame of its kind, and a path or relation a DuckDB relation; notices come as
        warnings. With `out` the rows go to that file instead, and the result has `rows` and `notices`.
        A list of files with the stems of the run's own goes through the run's query.
        """
        from .score.predict import predict

        if self.file.record.asked.question:
            from .report.comparison import warn_of_doubts

            warn_of_doubts(self.file, reading.get("lang"), stacklevel=2)
        source, lang = _one_or_several(source), reading.get("lang") or self.file.lang
        with speaking(lang):
            if out is not None:
                return predict(self.file, source, Path(out).expanduser(), options_of(reading), prefix=prefix)
            from .score.frames import predict_frame

            frame, notices = predict_frame(self.file, source, options_of(reading), prefix=prefix)
        for notice in notices:
            warnings.warn(notice.say(lang), stacklevel=2)
        return frame

    def evaluate(
        self, source: Source, out: str | os.PathLike[str] | None = None, **reading: Any
    ) -> "Evaluation":
        """How the findings and the tree do on other rows, which may lack labels. `out` is for a page."""
        from .report.evaluation import evaluate

        source, lang = _one_or_several(source), reading.get("lang") or self.file.lang
        with speaking(lang):
            return evaluate(
                self.file, source, options_of(reading), lang, None if out is None else Path(out).expanduser()
            )

    def export(
        self,
        format: str = "sql",
        *,
        dialect: str = "duckdb",
        table: str = "data",
        prefix: str = "",
        raw: bool = False,
        max_leaves: int | None = None,
        direction: str | None = None,
    ) -> Any:
        """Text, or for `png` bytes."""
        from .export import export

        with speaking(self.file.lang):
            return export(
                self.file,
                format,
                dialect=dialect,
                table=table,
                prefix=prefix,
                raw=raw,
                max_leaves=max_leaves,
                direction=direction,
            )

    def regrow(
        self,
        node: int | None = None,
        *,
        on: str | None = None,
        at: object = None,
        leaf: bool = False,
        source: Source = None,
        progress: Progress = silent,
        **options: Any,
    ) -> "Run":
        """A new run in which the node splits `on` a column, or is a `leaf`, and the tree grows afresh below.

        `at` is a threshold, or a list of one side's values. The options are those of `gaintree regrow`.
        With `max_leaves` and no node, only the size changes.
        """
        from .run.edit import Edit
        from .run.regrow import regrow
        from .run.reopen import REOPENING_OPTIONS

        with speaking(self.file.lang):
            options_of(options, REOPENING_OPTIONS)
            if node is None and (leaf or (on, at) != (None, None) or options.get("max_leaves") is None):
                raise InputError(_("Name the NODE to set, or give only --max-leaves."))
        edit = None if node is None else Edit(node, on, at, leaf)
        if self._remove_folder is None or options.get("out") is not None:
            return Run(regrow(self.file, edit, source, options, progress))
        return _temporary(
            lambda folder: regrow(
                self.file, edit, source, options | {"out": folder, "no_report": True}, progress
            )
        )

    def report(self, lang: Language | None = None, progress: Progress = silent) -> None:
        """Write the reports into the output folder again."""
        write_reports_again(self.file, options_of({"lang": lang}).lang or self.file.lang, progress)

    def close(self) -> None:
        self.file.close()
        if self._remove_folder:
            self._remove_folder()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        leaves = int(self.tree.is_leaf.sum())
        return f"<gaintree.Run of {self.settings['name']!r}: {leaves:,} leaves for {self.tree.target.name!r}>"

    def _repr_html_(self) -> str:
        from .report.notebook import notebook_html

        return notebook_html(self.file, self._repr_svg_())

    def _repr_svg_(self) -> str:
        return str(self.export("svg"))


def run(source: Source, *, progress: Progress = silent, **options: Any) -> Run:
    """Learn a tree from a file, a server's table, a data frame, an Arrow table or a DuckDB relation.

    The options are those of `gaintree run`, with underscores. As there, a file's run goes to out/NAME.
    With `query`, the source may be a list of files.
    A frame's run goes, without reports, to a temporary folder that lasts as long as the result.
    A column that is set aside unasked is a warning.
    """
    return _warning_of_columns(run_quietly(source, options_of(options), progress))


def change(before: Source, after: Source = None, *, progress: Progress = silent, **options: Any) -> Run:
    """Why a rate, a mean or a `total` changed: between two tables, or between two periods of one.

    One table needs `period`, `from_` and `to`. The other options, and the result, are as in `run`.
    """
    source = before if after is None else [before, after]
    return _warning_of_columns(run_quietly(source, options_of(options | {"question": "change"}), progress))


def effect(source: Source, *, progress: Progress = silent, **options: Any) -> Run:
    """For whom a treatment worked. `treatment` is the column of arms, and `control` the untreated arm.

    The other options, and the result, are as in `run`.
    """
    return _warning_of_columns(run_quietly(source, options_of(options | {"question": "effect"}), progress))


def _warning_of_columns(result: Run) -> Run:
    file = result.file
    names = [column.attribute.name for column in file.columns if column.role == "ignored"]
    for notice in set_aside_notices(
        {name: file.column_reasons[name] for name in names}, file.record.asked, file.lang
    ):
        warnings.warn(notice, stacklevel=3)
    return result


def run_quietly(source: Source, options: Options, progress: Progress = silent) -> Run:
    """`run` without its warnings, for a face that tells its user in its own way."""
    source = _one_or_several(source)
    if options.out is not None or all(
        isinstance(each, (str, os.PathLike)) for each in listed_sources(source)
    ):
        return Run(run_to_folder(source, options, progress))
    return _temporary(
        lambda folder: run_to_folder(source, replace(options, out=folder, no_report=True), progress)
    )


def _temporary(write: Callable[[Path], Path]) -> Run:
    with ExitStack() as folders:
        result = Run(write(folders.enter_context(scratch_folder())))
        # Tied to the connection, which the results of queries hold on to after the Run has gone.
        result._remove_folder = remove_with(result.file.connection, folders)
    return result


def set_aside_notices(reasons: Mapping[str, Message], options: Options, lang: Language) -> list[str]:
    """One for each column that was set aside, with its reason, unless the caller asked for that."""
    named = (*options.ignore, options.entity, options.period)
    asked = {find_name(str(name), list(reasons)) for name in named if name}
    return [
        _("The column {name!q} is set aside: {reason}.", name=name, reason=reason).say(lang)
        for name, reason in reasons.items()
        if name not in asked
    ]


class Explorer(EditedTree):
    """A tree that can be edited in memory. `gaintree.explore` makes one."""

    def save(self, out: str | os.PathLike[str], *, no_report: bool | None = None) -> Run:
        """The run that the edits so far would give through `regrow`. Cross-validation happens here."""
        return Run(self.save_to(Path(out).expanduser(), no_report=no_report))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


def explore(source_or_run: Source, *, progress: Progress = silent, **options: Any) -> Explorer:
    """Learn a tree and keep its rows open, so that each edit counts only the rows of its node.

    A source takes the options of `run`. A `Run`, or the path of one, takes those of `Run.regrow`.
    """
    with ExitStack() as held:
        scratch = held.enter_context(scratch_folder())
        if isinstance(source_or_run, Run) or _is_path_of_a_run(source_or_run, options):
            from .run.reopen import REOPENING_OPTIONS, Reopening

            is_open = isinstance(source_or_run, Run)
            file = (
                source_or_run.file
                if is_open
                else held.enter_context(RunFile(Path(source_or_run).expanduser()))
            )
            source = options.pop("source", None)
            with speaking(options.get("lang") or file.lang):
                options_of(options, REOPENING_OPTIONS)
                dataset = held.enter_context(Reopening(file, source, options).prepare(scratch, progress))
            notices = [each.say(dataset.lang) for each in dataset.notices]
        else:
            dataset = held.enter_context(
                prepare(_one_or_several(source_or_run), options_of(options), scratch, progress)
            )
            notices = set_aside_notices(dataset.set_aside, dataset.options, dataset.lang)
        for notice in notices:
            warnings.warn(notice, stacklevel=2)
        explorer = Explorer(dataset, progress)
        explorer.release = remove_with(explorer, held)
    return explorer


def _is_path_of_a_run(source: Source, options: Mapping[str, Any]) -> bool:
    """With `table` or `query`, a run file is a source like any other DuckDB file."""
    if not isinstance(source, str | os.PathLike) or options.get("table") or options.get("query"):
        return False
    path = Path(source).expanduser()
    if path.suffix == ".duckdb" and path.name != RUN_FILE_NAME:
        with suppress(InputError), RunFile(path):
            return True
    return path.name == RUN_FILE_NAME or os.path.isfile(path / RUN_FILE_NAME)  # noqa: PTH113


def _one_or_several(source: Source) -> Source:
    sources = listed_sources(source)
    return sources[0] if len(sources) == 1 else source


def open(path: str | os.PathLike[str]) -> Run:
    """Reopen a run, from its output folder or its run.duckdb."""
    return Run(path)
