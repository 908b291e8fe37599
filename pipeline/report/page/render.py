"""The templates in assets/, filled so that users' text stays text."""

from collections.abc import Callable
from functools import cache, partial
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from markupsafe import Markup

from ...base.messages import Language, Message, _, plural, sentences
from ...base.text import count, measured, printable
from ...version import VERSION
from ..blocks import Table, plain_text
from ..wording import Words, brief, percent, say
from . import charts, markup


@cache
def environment(lang: Language) -> Environment:
    def worded(value: Any) -> Any:
        words = value.say(lang) if isinstance(value, Message) else value
        # Markup, which a template or `safe` made, is a subclass and is left as it is.
        return printable(words) if type(words) is str else words

    def briefly(words: Words, *most: int) -> str:
        return brief(say(words, lang), *most)

    made = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        finalize=worded,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Compiling the templates would take a small run longer than learning its tree.
        bytecode_cache=FileSystemBytecodeCache(pattern=f"gaintree-{VERSION}-%s.cache"),
    )
    made.globals.update(lang=lang, _=_, plural=plural, sentences=sentences, percent=percent)
    made.globals.update(Table=Table, assets=assets)
    made.globals.update(Scale=charts.Scale, gains_chart=charts.gains_chart, swatch=_as_markup(markup.swatch))
    for piece in (markup.emphasised, markup.left_out, markup.left_out_rows, markup.rows_sql):
        made.globals[piece.__name__] = _as_markup(partial(piece, lang=lang))
    made.filters.update(
        text=partial(plain_text, lang=lang),
        brief=briefly,
        through=lambda value, function: function(value),
        measured=measured,
        percent=percent,
        rows=count,
    )
    return made


@cache
def assets(*names: str) -> Markup:
    """Styles or scripts, to go in a page as they are. They are no templates, so they need no compiling."""
    return Markup("".join((files(__package__) / "assets" / name).read_text("utf-8") for name in names))


def _as_markup(piece: Callable[..., str]) -> Callable[..., Markup]:
    """A function of markup.py has escaped its words already, so a template must not do so again."""
    return lambda *arguments: Markup(piece(*arguments))


def render(template_name: str, *, lang: Language, **context: Any) -> str:
    """A template makes messages as Python does, and each message that it prints is worded in `lang`.

    One that extends base.html is a whole page, with the general styles and with requests forbidden.
    """
    return environment(lang).get_template(template_name).render(**context)
