"""What a CSV file needs so that a spreadsheet shows its text as text."""

import codecs
import re
import shutil
from pathlib import Path

from sqlglot import exp

from ..engines.duckdb import DuckDB
from ..templates import call
from ..text import Phrase
from .questions import case

# Only what a spreadsheet would run: not -5, +86 138 0013 8000, @name or a lone =.
_FORMULA = r"(?s)^\s*(=.|[-+@].*([A-Za-z][A-Za-z0-9.]*\(|\|.*!))"
_TEXT_TYPES = ("VARCHAR", "ENUM", "JSON", "BLOB")
_BLOCK_BYTES = 1 << 20
_ESCAPED = Phrase(
    "A spreadsheet would run {:,} of the cells as formulas, so each has an apostrophe before it. "
    "A .parquet file keeps them as they are.",
    "有 {:,} 格会被电子表格当作公式执行，已在其前面加上单引号。输出为 .parquet 文件则保持原样。",
)


def disarm_formulas(local: DuckDB, query: exp.Select) -> tuple[Phrase, ...]:
    """Change the query so that it puts an apostrophe before each name and cell that would run."""
    types = [row[1] for row in local.rows("predict", exp.Describe(this=query.copy()))]
    columns = [
        column for column, type_ in zip(query.selects, types, strict=True) if type_.startswith(_TEXT_TYPES)
    ]
    counting = query.select(*(call("count_if", _is_formula(c.this)) for c in columns), append=False)
    [counts] = local.rows("predict", counting)
    total = 0
    for column, n in zip(columns, counts, strict=True):
        if n:
            text = exp.cast(column.this, "text")
            escaped = call("concat", exp.Literal.string("'"), text.copy())
            column.set("this", case([(_is_formula(text), escaped)], text))
            total += n
    for column in query.selects:
        if re.match(_FORMULA, column.alias):
            column.set("alias", exp.to_identifier(f"'{column.alias}", quoted=True))
            total += 1
    return (Phrase(*(text.format(total) for text in _ESCAPED)),) if total else ()


def _is_formula(cell: exp.Expr) -> exp.Expr:
    return call("regexp_matches", exp.cast(cell, "text"), exp.Literal.string(_FORMULA))


def marked_as_utf8(path: Path) -> Path:
    """The file if it is ASCII, or else a copy with the mark without which Excel would take it for GBK."""
    with path.open("rb") as rows:
        if all(block.isascii() for block in iter(lambda: rows.read(_BLOCK_BYTES), b"")):
            return path
        rows.seek(0)
        marked = path.with_stem(f"{path.stem}-marked")
        with marked.open("wb") as copy:
            copy.write(codecs.BOM_UTF8)
            shutil.copyfileobj(rows, copy, _BLOCK_BYTES)
    return marked
