"""The commands. Each imports what only it needs, to keep the others quick to start."""

import warnings
from pathlib import Path
from typing import Any

import click

from .. import api
from ..app.command import app
from ..base.errors import InputError
from ..base.messages import Language, _, plural, sentences
from ..load import query_text
from ..store.output_file import save_export
from ..version import VERSION
from . import flags
from .compare import COMMANDS as COMPARING_COMMANDS
from .flags import opened_run, run_argument
from .language import described, say
from .screen import progress, show_run, tell, write_result
from .study import COMMANDS as STUDY_COMMANDS


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    **described(
        _("Decision trees learned with SQL, with all the arithmetic on show."),
        _("RUN is an output folder, or the run.duckdb in it."),
    ),
)
@click.version_option(VERSION)
@flags.lang
def gaintree(lang: Language | None) -> None:
    """Each command's own --lang takes this one for its default."""


for command in (app, *COMPARING_COMMANDS, *STUDY_COMMANDS):
    gaintree.add_command(command)


@gaintree.command(**described(_("Learn a tree from a file, a database, or - for standard input.")))
@flags.sources
@flags.training
def run(sources: tuple[str, ...], **options: Any) -> None:
    with progress() as step:
        result = api.run_quietly(sources, api.options_of(options), step)
    show_run(result)


@gaintree.command(
    **described(
        _("Set one node by hand, and grow the tree afresh below it."),
        _("The result is a new run. Regrow that one to add another edit."),
    )
)
@run_argument
@click.argument("node", type=int, required=False)
@click.option("--on", metavar="COL", help=say(_("Split the node on this column.")))
@click.option(
    "--at", metavar="T", help=say(_("The threshold, or the values of one side. Default: the best."))
)
@click.option("--leaf", is_flag=True, help=say(_("Make the node a leaf.")))
@flags.options("max_leaves")
@flags.options("out", help=_("The output folder. Default: a new one beside RUN."))
@click.option("--source", metavar="SOURCE", help=say(_("Read the rows again, as a server's run has to.")))
@flags.options("validation", "test", help=_("Default: the run's own, if it can be found."))
@flags.options("no_report")
@flags.resources
@flags.lang
def regrow(run_path: str, node: int | None, lang: Language | None, **options: Any) -> None:
    with opened_run(run_path, lang) as opened, progress() as step:
        result = opened.regrow(node, progress=step, **options)
    show_run(result)


@gaintree.command(
    **described(
        _("Learn a tree for each file, or each group, and compare them."),
        _("A SOURCE is a local file, or a folder of files."),
    )
)
@flags.sources
@click.option("--by", metavar="COL", help=say(_("Grow a tree for each value of this column of one table.")))
@flags.training
def batch(sources: tuple[str, ...], by: str | None, **options: Any) -> int:
    from ..batch.index import index_lines
    from ..batch.run import run_batch
    from ..report.lines import show

    with progress() as step:
        result = run_batch(sources, by, api.options_of(options), step)
    notices = [notice.say(result.lang) for notice in result.notices]
    for notice in (
        *notices,
        *result.left_behind_notices(),
        *result.passed_over_notices(),
        *result.data_notices(),
    ):
        tell(notice)
    show(index_lines(result))
    for failure in result.failures():
        tell(f"gaintree: {failure}")
    if not result.failed:
        return 0
    return 2 if all(each.is_bad_input for each in result.failed) else 1


@gaintree.command(
    **described(_("Query a run's tables."), _("QUERY is a SELECT, or a .sql file that holds one."))
)
@run_argument
@click.argument("query")
@click.option(
    "--format", type=click.Choice(("table", "csv", "json")), help=say(_("Default: table, or as --out ends."))
)
@click.option(
    "--out", metavar="FILE", help=say(_("The file to write: .csv or .json. Default: standard output."))
)
@click.option("--encoding", metavar="NAME", help=say(_("Of the .sql file. Default: detected.")))
@flags.lang
def sql(
    run_path: str,
    query: str,
    format: str | None,
    out: str | None,
    encoding: str | None,
    lang: Language | None,
) -> None:
    from .query_result import print_result, save_result

    with opened_run(run_path, lang) as opened:
        query = query_text(query, opened.file.lang, encoding)
        if out is None:
            print_result(opened.sql(query), format or "table", opened.file.lang)
        else:
            save_result(opened.sql(query), format, Path(out).expanduser(), opened.file.lang)


@gaintree.command(**described(_("Write a run's reports again.")))
@run_argument
@flags.lang
def report(run_path: str, lang: Language | None) -> None:
    from ..report import REPORT_NAMES

    with opened_run(run_path, lang) as opened:
        with progress() as step:
            opened.report(lang, step)
        write_result("".join(f"{opened.path / name}\n" for name in REPORT_NAMES))


_KEPT_QUERY = _("If the run learned from a --query, files with the same stems go through it.")


@gaintree.command(
    **described(_("Add prediction, probability, node and finding to each row of SOURCE."), _KEPT_QUERY)
)
@run_argument
@flags.sources
@click.option("--out", metavar="FILE", required=True, help=say(_("The file to write: .csv or .parquet.")))
@flags.prefix
@flags.reading
@flags.resources
@flags.lang
def predict(
    run_path: str, sources: tuple[str, ...], out: str, prefix: str, lang: Language | None, **options: Any
) -> None:
    with opened_run(run_path, lang) as opened:
        with progress() as step:
            step(_("Predicting {source}", source=sources).say(opened.file.lang))
            predicted = opened.predict(sources, out, prefix=prefix, lang=lang, **options)
        for notice in predicted.notices:
            tell(notice.say(opened.file.lang))
        wrote = plural("Wrote {n:,} row to {path}", "Wrote {n:,} rows to {path}", n=predicted.rows, path=out)
        write_result(f"{wrote.say(opened.file.lang)}\n")


@gaintree.command(
    **described(
        _("Check a run's findings and accuracy on new rows."),
        sentences(_("Rows without labels are compared by size alone. The run is not changed."), _KEPT_QUERY),
    )
)
@run_argument
@flags.sources
@click.option("--format", type=click.Choice(("table", "csv", "json")), default="table", show_default=True)
@click.option("--out", metavar="FILE", help=say(_("Also write a page to this .html file.")))
@flags.reading
@flags.resources
@flags.lang
def evaluate(
    run_path: str,
    sources: tuple[str, ...],
    format: str,
    out: str | None,
    lang: Language | None,
    **reading: Any,
) -> None:
    from ..report.lines import show

    with opened_run(run_path, lang) as opened:
        with progress() as step:
            step(_("Reading {source}", source=sources).say(opened.file.lang))
            result = opened.evaluate(sources, out, lang=lang, **reading)
        for notice in result.notices:
            tell(notice)
        if format == "table":
            show(result.lines())
        else:
            write_result(result.to_csv() if format == "csv" else result.to_json())
        if out is not None:
            tell(_("Wrote {path}", path=out).say(opened.file.lang))


@gaintree.command(
    **described(
        _("Write the tree as SQL, rules, a picture or JSON."),
        _("segments is SQL that adds only each row's finding. dbt is the SQL as a dbt model."),
    )
)
@run_argument
@click.option(
    "--format",
    default="sql",
    show_default=True,
    help=say(_("sql, segments, dbt, rules, dot, svg, png or json.")),
)
@click.option(
    "--dialect",
    default="duckdb",
    show_default=True,
    help=say(_("Of the SQL: duckdb, postgres, sqlite, mysql, spark, bigquery, snowflake or clickhouse.")),
)
@click.option(
    "--table",
    default="data",
    show_default=True,
    help=say(_("The table that the SQL reads, or the dbt model.")),
)
@flags.prefix
@click.option(
    "--raw", is_flag=True, help=say(_("The table has cells as the training file did, such as $1,200."))
)
@click.option("--max-leaves", type=int, metavar="N", help=say(_("Of a picture: draw the best N leaves.")))
@click.option("--direction", metavar="WAY", help=say(_("Of a picture: right (the default) or down.")))
@click.option("--out", metavar="FILE", help=say(_("The file to write. Default: standard output.")))
@flags.lang
def export(run_path: str, format: str, out: str | None, lang: Language | None, **options: Any) -> None:
    with opened_run(run_path, lang) as opened:
        if format == "png" and out is None:
            raise InputError(_("A PNG can't be shown here: name a file for it, such as --out tree.png."))
        with warnings.catch_warnings(record=True) as notices:
            warnings.simplefilter("always", UserWarning)
            exported = opened.export(format, **options)
        for notice in notices:
            tell(str(notice.message))
        if out is None:
            write_result(exported)
        else:
            save_export(exported, Path(out).expanduser())
