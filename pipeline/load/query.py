"""A user's --query, as a part of our own statements."""

import os
import re
from pathlib import Path

from sqlglot import TokenType, exp
from sqlglot.dialects import Dialect
from sqlglot.errors import TokenError

from ..base.errors import InputError
from ..base.messages import _
from .formats.decoding import read_text

# A query may end in a comment that names a file.
_FILE_NAME = re.compile(r"(?!\s*(select|from|with)\s).*\.sql", re.IGNORECASE)


def query_text(query: str | os.PathLike[str], lang: str | None, encoding: str | None = None) -> str:
    """The query itself, or the text of the .sql file that it names.

    Only what a user gives may pass through here. A run file's query must never name a file to read.
    """
    if isinstance(query, str) and not _FILE_NAME.fullmatch(query):
        return query
    path = Path(query).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError(_("There is no file {source}.", source=query))
    return read_text(path, lang, encoding)


def users_subquery(query: str, dialect: str) -> exp.Expr:
    """The user's own text, which only its engine is fit to parse, less any closing semicolon or comment."""
    try:
        tokens = Dialect.get_or_raise(dialect).tokenize(query)
    except TokenError as error:
        raise InputError(_("--query has a quote or a comment that is not closed.")) from error
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    if not tokens or any(token.token_type == TokenType.SEMICOLON for token in tokens):
        raise InputError(_("--query takes one SELECT statement."))
    alias = exp.TableAlias(this=exp.to_identifier("source_rows"))
    return exp.Subquery(this=exp.Var(this=query[: tokens[-1].end + 1]), alias=alias)
