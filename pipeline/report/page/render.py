"""The templates in assets/, filled so that users' text stays text."""

from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from ...text import Phrase, count, printable
from ...version import VERSION
from .. import formulas

_LONGEST_NAME = 120


def brief(text: str, most: int = _LONGEST_NAME) -> str:
    """Cut in the middle, since long names often differ only at the end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"


def _printable(value: Any) -> Any:
    # Markup, which a template or `safe` made, is a subclass and is left as it is.
    return printable(value) if type(value) is str else value


@pass_context
def _translated(context: Context, english: str, chinese: str) -> str:
    return Phrase(english, chinese).say(context["lang"])


@cache
def environment() -> Environment:
    made = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Compiling the templates would take a small run longer than learning its tree.
        bytecode_cache=FileSystemBytecodeCache(pattern=f"gaintree-{VERSION}-%s.cache"),
    )
    made.globals.update(t=_translated, formulas=formulas)
    made.filters.update(brief=brief, figure=formulas.figure, percent=formulas.percent, rows=count)
    return made


def render(template_name: str, **context: Any) -> str:
    """Templates have `t(english, chinese)`, which follows `lang`, and `brief`, `figure`, `percent`, `rows`.

    One that extends base.html is a whole page, with the general styles and with requests forbidden.
    """
    return environment().get_template(template_name).render(**context)
