"""The pieces of HTML that both the templates and the nodes' panels use.

Each function escapes the words that it is given, and returns HTML.
"""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape

from ...base.messages import Language, _
from ...base.text import printable
from ...store.run_file import RunFile
from ..wording import Words, brief, say

LONGEST_SQL = 20_000
# A long list of values comes cut at a whole value already, so this only shortens a name of freak length.
LONGEST_CONDITION = 400
_COPY, _COPIED, _SAVE = _("Copy"), _("Copied"), _("Save")


def text(words: Words, lang: Language, most: int | None = None) -> str:
    """The words as HTML, shortened to `most` characters if that is given."""
    return _escaped(say(words, lang), most)


@lru_cache(maxsize=4096)
def _escaped(plain: str, most: int | None) -> str:
    return escape(printable(brief(plain, most) if most else plain))


def emphasised(sentence: Words, phrases: Iterable[Words], lang: Language) -> str:
    """The sentence, with those of the phrases that it holds in bold."""
    longest_first = sorted({say(each, lang) for each in phrases}, key=len, reverse=True)
    if not longest_first:
        return text(sentence, lang)
    # A phrase takes the punctuation that touches it, so that no line starts or ends with that alone.
    phrase = rf"[^\w\s]?(?:{'|'.join(map(re.escape, longest_first))})[^\w\s]*"
    parts = re.split(f"({phrase})", say(sentence, lang))
    return "".join(
        f"<b>{text(part, lang, LONGEST_CONDITION)}</b>" if place % 2 else text(part, lang)
        for place, part in enumerate(parts)
    )


def note(words: Words, lang: Language) -> str:
    return f'<p class="note">{text(words, lang)}</p>'


def swatch(colour: str) -> str:
    return f'<i class="swatch" style="background:{escape(colour)}"></i>'


def left_out(words: Words, command: str, lang: Language) -> str:
    """A note of what the page leaves out, with the command that shows it."""
    return f'<p class="note left-out">{text(words, lang)} <code>{text(command, lang)}</code></p>'


def left_out_rows(words: Words, query: str, lang: Language) -> str:
    return left_out(words, f'gaintree sql run.duckdb "{query}"', lang)


def see_explain(words: Words, node: int, lang: Language) -> str:
    return left_out(words, f"gaintree explain run.duckdb {node}", lang)


def rows_sql(run: RunFile, query: str, file: str, lang: Language) -> str:
    """A query, with buttons that copy it and save it as `file`, and how to run it."""
    shown = printable(query)
    # The page spells out control characters, but a copy has to run.
    exact = "" if shown == query else f' data-exact="{escape(json.dumps(query))}"'
    box = (
        f'<div class="sql"><pre{exact}>{escape(shown)}</pre>'
        f'<button class="needs-script" data-do="copySql" data-done="{text(_COPIED, lang)}">'
        f"{text(_COPY, lang)}</button>"
        f'<button class="needs-script" data-do="saveSql" data-file="{escape(file)}">'
        f"{text(_SAVE, lang)}</button></div>"
    )
    if "data" not in run.table_names:
        return box + note(_("Run it on the server that holds the rows."), lang)
    # It is run through a file, since each shell treats the quotes around a column's name in its own way.
    how = _("To run it, save it as {file} in the run's folder. Then, in that folder:", file=file)
    return box + left_out(how, f"gaintree sql run.duckdb {file}", lang)
