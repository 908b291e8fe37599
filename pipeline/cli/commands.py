"""The commands. Each imports what only it needs, to keep the others quick to start."""

import os
from pathlib import Path
from typing import Any

import click

from .. import api
from ..errors import InputError
from ..load import read_text
from ..options import Options
from ..score.save import save_export
from ..text import Language
from ..version import VERSION
from . import flags
from .batch import batch
from .screen import progress, tell, write_result

_run_argument = click.argument("run_path", metavar="RUN")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION)
def gaintree() -> None:
    """Decision trees learned with SQL, with all the arithmetic on show.

    RUN is an output folder, or the run.duckdb in it.
    """


gaintree.add_command(batch)


@gaintree.command()
@click.argument("source")
@flags.training
def run(source: str, **options: Any) -> None:
    """Learn a tree from a file, a database, or - for standard input."""
    from ..report.terminal.lines import show
    from ..report.terminal.summary import summary

    with progress() as step:
        result = api.run_quietly(source, Options(**options), step)
    with result:
        # `make sql` finds the latest run through this file.
        if note := os.environ.get("GAINTREE_LATEST"):
            Path(note).write_bytes(os.fsencode(result.path.resolve()))
        for notice in result.notices:
            tell(notice)
        show(summary(result.file, result.file.lang))


@gaintree.command()
@_run_argument
@click.argument("query")
@click.option(
    "--format", type=click.Choice(("table", "csv", "json")), help="Default: table, or as --out ends."
)
@click.option("--out", metavar="FILE", help="The file to write: .csv or .json. Default: standard output.")
@click.option("--encoding", metavar="NAME", help="Of the .sql file. Default: detected.")
def sql(run_path: str, query: str, format: str | None, out: str | None, encoding: str | None) -> None:
    """Query a run's tables. QUERY is a SELECT, or a .sql file that holds one."""
    from .results import print_result, save_result

    with api.open(run_path) as opened:
        if query.endswith(".sql") and not query.lower().lstrip().startswith(("select ", "from ", "with ")):
            if not Path(query).is_file():
                raise InputError(f"There is no file {query}.")
            query = read_text(Path(query), opened.file.lang, encoding)
        if out is None:
            print_result(opened.sql(query), format or "table")
        else:
            save_result(opened.sql(query), format, Path(out).expanduser(), opened.file.lang)


@gaintree.command()
@_run_argument
@click.argument("node", type=int, default=0)
@flags.lang
def explain(run_path: str, node: int, lang: Language | None) -> None:
    """Show one node's arithmetic, step by step. The root is node 0."""
    from ..report.terminal.explain import explanation
    from ..report.terminal.lines import show

    with api.open(run_path) as opened:
        show(explanation(opened.file, node, lang or opened.file.lang))


@gaintree.command()
@_run_argument
@flags.lang
def report(run_path: str, lang: Language | None) -> None:
    """Write a run's reports again."""
    from ..report import REPORT_NAMES

    with api.open(run_path) as opened:
        with progress() as step:
            opened.report(lang, step)
        write_result("".join(f"{opened.path / name}\n" for name in REPORT_NAMES))


@gaintree.command()
@_run_argument
@click.argument("source")
@click.option("--out", metavar="FILE", required=True, help="The file to write: .csv or .parquet.")
@flags.prefix
@flags.reading
@flags.resources
def predict(run_path: str, source: str, out: str, prefix: str, **options: Any) -> None:
    """Add prediction, probability and node to each row of SOURCE."""
    with api.open(run_path) as opened:
        with progress() as step:
            step(f"Predicting {source}")
            predicted = opened.predict(source, out, prefix=prefix, **options)
        for notice in predicted.notices:
            tell(notice.say(opened.file.lang))
        write_result(f"Wrote {predicted.rows:,} row{'s' * (predicted.rows != 1)} to {out}\n")


@gaintree.command()
@_run_argument
@click.option("--format", default="sql", show_default=True, help="sql, rules, dot, svg or json.")
@click.option(
    "--dialect",
    default="duckdb",
    show_default=True,
    help="Of the SQL: duckdb, postgres, sqlite, mysql, spark, bigquery, snowflake or clickhouse.",
)
@click.option("--table", default="data", show_default=True, help="The table that the SQL reads.")
@flags.prefix
@click.option("--raw", is_flag=True, help="The table has cells as the training file did, such as $1,200.")
@click.option("--out", metavar="FILE", help="The file to write. Default: standard output.")
def export(run_path: str, format: str, out: str | None, **options: Any) -> None:
    """Write the tree as SQL, rules, a picture or JSON."""
    with api.open(run_path) as opened:
        text = opened.export(format, **options).removesuffix("\n") + "\n"
    if out is None:
        write_result(text)
    else:
        save_export(text, Path(out).expanduser())
