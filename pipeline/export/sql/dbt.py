"""Scoring SQL as a dbt model, which is a Jinja template."""

import re
import uuid

from sqlglot import exp

from ...base.errors import InputError
from ...base.messages import _
from .layout import laid_out

# Jinja would start a tag at such a brace, and would turn a carriage return into a line feed.
_NOT_PLAIN_TEXT = re.compile(r"\{(?=[{%#])|\r")


def as_model(comment: str, query: exp.Select, source: exp.Table, model: str, dialect: str) -> str:
    """The query's `source` becomes its first common table expression, which imports `model` by ref()."""
    if not re.fullmatch(r"[\w-]+", model):
        raise InputError(
            _(
                "For dbt, --table is the name of a model or seed, such as stg_orders; got {name!q}.",
                name=model,
            )
        )
    placeholder = uuid.uuid4().hex
    imported = exp.CTE(
        this=exp.select("*").from_(exp.Table(this=exp.var(placeholder))),
        alias=exp.TableAlias(this=source.this.copy()),
    )
    query.set("with_", exp.With(expressions=[imported, *query.ctes]))
    text = _NOT_PLAIN_TEXT.sub(lambda found: f"{{{{ {found[0]!r} }}}}", comment + laid_out(query, dialect))
    return text.replace(placeholder, f"{{{{ ref('{model}') }}}}")
