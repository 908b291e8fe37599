"""A run's tree for other programs."""

import warnings

from .. import dialects
from ..base.errors import InputError
from ..base.messages import _
from ..report.comparison import compared, warn_of_doubts
from ..store.run_file import RunFile
from .dot import tree_dot
from .json import tree_json
from .rules import tree_rules
from .sql import SqlOptions, segments_sql, tree_sql

_SQL_FORMATS = ("sql", "segments", "dbt")
FORMATS = (*_SQL_FORMATS, "rules", "dot", "svg", "png", "json")
DIALECTS = tuple(dialects.DIALECTS)


def export(
    run: RunFile,
    format: str,
    *,
    dialect: str = "duckdb",
    table: str = "data",
    prefix: str = "",
    raw: bool = False,
    max_leaves: int | None = None,
    direction: str | None = None,
) -> str | bytes:
    """A PNG, or text that ends with a line break. The last two options are for pictures, the rest for SQL."""
    if format not in ("svg", "png") and (max_leaves, direction) != (None, None):
        raise InputError(
            _(
                "In an export, --max-leaves and --direction are for --format svg or png. For a smaller "
                "tree in any format, give --max-leaves to gaintree run."
            )
        )
    if raw and (format not in _SQL_FORMATS or dialect != "duckdb"):
        raise InputError(
            _(
                "--raw is for --format sql, segments or dbt, with --dialect duckdb. "
                "For another engine, give the table's numbers and dates their types, or use gaintree predict."
            )
        )
    comparison = compared(run)
    if format not in ("svg", "png"):
        warn_of_doubts(run, stacklevel=3)
    match format:
        case "sql" | "segments" | "dbt":
            findings = [finding.where for finding in run.findings]
            # A comparison's segments are its leaves, so they take the whole tree.
            only_findings = format == "segments" and run.record.asked.question is None
            if only_findings and not findings:
                notice = _("This run has no findings, so the SQL gives every row NULL.")
                warnings.warn(notice.say(run.lang), stacklevel=3)
            options = SqlOptions(dialect, table, prefix, raw, format == "dbt", run.lang)
            text = (segments_sql if only_findings else tree_sql)(run.tree, run.columns, findings, options)
        case "rules":
            text = tree_rules(run.tree, run.lang)
        case "dot":
            text = tree_dot(run.tree, run.lang)
        case "json":
            text = tree_json(run.tree, comparison.exported() if comparison else None)
        case "svg" | "png":
            from .picture import tree_picture

            return tree_picture(run, format, max_leaves, direction or "right")
        case _:
            raise InputError(
                _(
                    "{option} is one of {choices}; got {given!r}.",
                    option="--format",
                    choices=FORMATS,
                    given=format,
                )
            )
    return text.rstrip("\n") + "\n"
