"""Building SQL: the fixed shapes in sql/, with sqlglot nodes in place of their `:name` placeholders."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import sqlglot
from sqlglot import exp

Filling = exp.Expr | Sequence[exp.Expr]


def read_sql(name: str) -> str:
    """The text of sql/NAME.sql."""
    return files("gaintree.sql").joinpath(f"{name}.sql").read_text(encoding="utf-8")


@cache
def _parse(name: str) -> exp.Expr:
    # The default dialect is the one in which `:name` parses.
    shape = sqlglot.parse_one(read_sql(name))
    for node in shape.walk():
        node.comments = None
    return shape


def fill(name: str, /, **fillings: Filling) -> exp.Select:
    """The query in sql/NAME.sql, filled in. A sequence stands for several items of a list, or for none."""
    query = _parse(name).copy()
    for placeholder in list(query.find_all(exp.Placeholder)):
        filling = fillings[placeholder.name]
        holder = placeholder.parent
        if not isinstance(filling, exp.Expr):
            placeholder.replace([item.copy() for item in filling])
        elif isinstance(holder, exp.Table):
            holder.replace(relation(filling, holder.alias))
        else:
            placeholder.replace(filling.copy())
    assert isinstance(query, exp.Select)
    return query


def relation(rows: exp.Expr, alias: str = "") -> exp.Expr:
    """A table or a query, ready to stand after FROM."""
    if isinstance(rows, (exp.Select, exp.SetOperation)):
        return rows.subquery(alias or "source_rows")
    rows = rows.copy()
    if alias:
        rows.set("alias", exp.TableAlias(this=exp.to_identifier(alias)))
    return rows


def finished(sql: exp.Expr, dialect: str) -> exp.Expr:
    """Long SQL as one node of text, since copying its nodes costs more than writing. `sql` is used up."""
    return exp.Var(this=sql.sql(dialect, copy=False))


def written(query: exp.Select, dialect: str) -> exp.Expr:
    """A `finished` query, to stand after FROM."""
    return exp.Subquery(this=finished(query, dialect))


def call(function: str, *arguments: Any, **settings: Any) -> exp.Expr:
    """A call of one of an engine's own functions, written as it stands. Plain values become literals."""
    named = [exp.EQ(this=exp.var(name), expression=exp.convert(value)) for name, value in settings.items()]
    given = [exp.convert(argument, copy=True) for argument in arguments]
    return exp.Anonymous(this=function, expressions=[*given, *named])


def collated(text: exp.Expr, collation: str, *, quoted: bool = True) -> exp.Expr:
    """`(text COLLATE collation)`. COLLATE binds tightly, so text with an operator needs its own brackets."""
    name = exp.to_identifier(collation, quoted=True) if quoted else exp.var(collation)
    return exp.Paren(this=exp.Collate(this=text, expression=name))
