"""A run's tree as text for other programs."""

from ..errors import InputError
from ..store.run_file import RunFile
from . import dialects
from .export_dot import tree_dot
from .export_json import tree_json
from .export_rules import tree_rules
from .export_sql import tree_sql

FORMATS = ("sql", "rules", "dot", "svg", "json")
DIALECTS = tuple(dialects.DIALECTS)


def export(
    run: RunFile,
    format: str,
    *,
    dialect: str = "duckdb",
    table: str = "data",
    prefix: str = "",
    raw: bool = False,
) -> str:
    """The text ends with a line break. `dialect`, `table`, `prefix` and `raw` are for SQL."""
    if raw and (format, dialect) != ("sql", "duckdb"):
        raise InputError(
            "--raw is for --format sql with --dialect duckdb. "
            "For another engine, give the table's numbers and dates their types, or use gaintree predict."
        )
    match format:
        case "sql":
            text = tree_sql(run.tree, run.columns, dialect, table, prefix, raw)
        case "rules":
            text = tree_rules(run.tree, run.lang)
        case "dot":
            text = tree_dot(run.tree, run.lang)
        case "json":
            text = tree_json(run.tree)
        case "svg":
            from ..report.picture import tree_svg

            text = tree_svg(run)
        case _:
            raise InputError(f"--format is one of {', '.join(FORMATS)}; got {format!r}.")
    return text.rstrip("\n") + "\n"
