"""The EXPR of --derive: parsed, and checked to be one value that follows from the row alone."""

import re
from collections.abc import Callable, Mapping

import duckdb
import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from ...base.errors import InputError
from ...base.messages import Message, _
from ...base.text import printable
from ...model.attribute import Storage
from ..formats.typed import storage_of
from .meaning import in_duckdb
from .sandbox import ask, type_of

_OTHER_ROWS = (exp.AggFunc, exp.Window, exp.Query, exp.Table)
_NO_SINGLE_VALUE = (exp.Unnest, exp.Explode, exp.Star, exp.Columns, exp.PositionalColumn, exp.Placeholder)
# DuckDB calls these consistent within a query, but the next query may get another answer.
_OF_THE_SESSION = re.compile(
    r"(get_)?current_\w+|pg_\w+|localtime(stamp)?|now|today|ago|transaction_timestamp|txid_current"
    r"|getvariable|get_block_size|format_type|in_search_path|(session_)?user"
)


def parse(name: str, text: str) -> exp.Expr:
    try:
        parsed = [each for each in sqlglot.parse(text, dialect="duckdb") if each]
    except (SqlglotError, RecursionError):
        parsed = []
    if len(parsed) != 1 or not isinstance(parsed[0], exp.Condition | exp.Query | exp.Star | exp.Interval):
        raise InputError(
            _(
                "--derive {name!q}: {text!q} is not one SQL expression. Put text in single quotes, and a "
                "column's name that has spaces or signs in double quotes.",
                name=name,
                text=text,
            )
        )
    expression = parsed[0]
    check_is_of_the_row(name, expression)
    if expression.find(exp.Collate):
        raise InputError(
            _(
                "--derive {name!q} can't use COLLATE, since values are compared byte by byte. To ignore "
                "case, use lower().",
                name=name,
            )
        )
    if changing := _changing_function(expression):
        raise InputError(
            _(
                "--derive {name!q}: {function} would give the same row another value each time. Use the "
                "row's columns and fixed values, such as date '2024-12-31'.",
                name=name,
                function=changing,
            )
        )
    return expression


def check_is_of_the_row(name: str, expression: exp.Expr) -> None:
    if found := expression.find(*_OTHER_ROWS, *_NO_SINGLE_VALUE):
        raise InputError(_not_of_the_row(name, found.sql("duckdb", normalize_functions="lower")))


def _not_of_the_row(name: str, part: str) -> Message:
    return _(
        "--derive {name!q} has to be one value for each row, from that row alone, and {part!q} is not. "
        "Aggregates, windows, subqueries and unnest belong in --query.",
        name=name,
        part=part,
    )


def _volatile_functions() -> set[str]:
    return {
        name for (name,) in ask("select function_name from duckdb_functions() where stability = 'VOLATILE'")
    }


def _changing_function(expression: exp.Expr) -> str | None:
    for function in expression.find_all(exp.Func):
        called = re.match(r'"?(\w+)"?(\(|$)', function.sql("duckdb"))
        name = called[1].lower() if called else ""
        is_age_today = name == "age" and len(function.expressions) == 1
        if is_age_today or name in _volatile_functions() or _OF_THE_SESSION.fullmatch(name):
            return name
    return None


def typed(
    name: str, expression: exp.Expr, types: Mapping[str, str], is_whole: Callable[[str], bool]
) -> tuple[exp.Expr, Storage]:
    """The expression as it is stored, and the type of its values. DuckDB judges it without any rows.

    Numbers are doubles, so that a later file may have fractions. Where only a whole number will do, as in
    `make_date` or in text, the columns of whole numbers are cast to one.
    """
    makes_text = expression.find(exp.DPipe, exp.Concat, exp.ConcatWs) or any(
        cast.to.is_type(*exp.DataType.TEXT_TYPES) for cast in expression.find_all(exp.Cast)
    )
    failures = []
    for whole_type in ("bigint", "int") if makes_text else (None, "bigint", "int"):
        tried = exp.paren(expression)
        for column in list(tried.find_all(exp.Column)) if whole_type else ():
            if whole_type and types[column.name] == "double" and is_whole(column.name):
                column.replace(exp.cast(column, whole_type))
        try:
            return _with_storage(name, tried.this, type_of(in_duckdb(tried), types))
        except duckdb.Error as error:
            failures.append(str(error).split("\n")[0])
    if re.search("aggregate|window|unnest|subquer", failures[0], re.IGNORECASE):
        raise InputError(_not_of_the_row(name, expression.sql("duckdb", normalize_functions="lower")))
    raise InputError(failure(name, failures[0]))


def failure(name: str, cause: object) -> Message:
    line = printable(str(cause).split("\n")[0].rstrip("."))
    return _("--derive {name!q} failed: {cause}.", name=name, cause=line)


def _with_storage(name: str, expression: exp.Expr, type_name: str) -> tuple[exp.Expr, Storage]:
    storage = storage_of(type_name)
    if storage is None or type_name == "INTERVAL":
        raise InputError(
            _(
                "--derive {name!q} gives a value of type {type}. A tree needs a number, text, a date or a "
                "truth value, such as date_diff('hour', start, finish).",
                name=name,
                type=type_name,
            )
        )
    return expression, storage
