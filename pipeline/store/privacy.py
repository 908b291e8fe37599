"""What a report may show of the rows. Reports get sent to others, so the run file alone holds every cell."""

import re
from collections.abc import Sequence

from duckdb import DuckDBPyConnection
from sqlglot import exp

from ..learn.rules import TEXTBOOK_ROWS
from ..load.names import quote
from ..templates import call
from ..text import Phrase
from .run_file import RunFile

# The reason stored for the column that divides a batch. It is no secret: it names the group.
DIVIDES = Phrase("--by names it", "由 --by 指定")
# 7 or 007, also after a short word: D7, No.7, 样本7.
_ROW_NUMBER = re.compile(r"(\D{0,3})([0-9]{1,3})(?:\.0)?")
_FEWEST_ROWS_TO_NUMBER = 3
# A quotation mark has no letter on its outer side, as the apostrophe of "can't" has.
_QUOTATION = re.compile(r"(?<![A-Za-z0-9])'(.*?)'(?![A-Za-z0-9])")
_ALL_QUOTATIONS = re.compile(r"(?<![A-Za-z0-9])'.*'(?![A-Za-z0-9])")


def is_from_a_small_table(run: RunFile) -> bool:
    """A group is judged by its whole table. One that doesn't say how large that is may be of any."""
    is_group = bool(run.records("select 1 from attributes where reason = ?", [DIVIDES.en]))
    rows = run.settings.get("table_rows" if is_group else "rows")
    return rows is not None and int(rows) <= TEXTBOOK_ROWS


def shown_columns(run: RunFile) -> list[str]:
    """Those of a small table that the run used, and any other that merely numbers the rows."""
    withheld = {name for name in _set_aside(run.connection) if not _numbers_rows(run, name)}
    return [column.attribute.name for column in run.columns if column.attribute.name not in withheld]


def without_private_cells(notices: Sequence[Phrase], run_file: DuckDBPyConnection) -> list[Phrase]:
    """The notices, with '…' for what they quote of a column that was set aside."""
    set_aside = _set_aside(run_file)
    if not set_aside:
        return list(notices)
    names = [name for (name,) in run_file.execute("select attribute from attributes").fetchall()]
    told = []
    for notice in notices:
        named = [name for name in names if quote(name) in notice.en]
        if named:
            is_private = not set(named).isdisjoint(set_aside)
        else:
            is_private = any(_holds(run_file, set_aside, text) for text in _QUOTATION.findall(notice.en))
        told.append(Phrase(*(_masked(text, named) for text in notice)) if is_private else notice)
    return told


def _set_aside(run_file: DuckDBPyConnection) -> list[str]:
    query = "select attribute from attributes where role = 'ignored' and reason != ?"
    return [name for (name,) in run_file.execute(query, [DIVIDES.en]).fetchall()]


def _as_text(name: str) -> exp.Expr:
    return exp.cast(exp.column(name, quoted=True), "text")


def _numbers_rows(run: RunFile, name: str) -> bool:
    """Whether the cells count up from about 1, with the gaps that holding out some rows would leave."""
    cells = run.connection.execute(exp.select(_as_text(name)).from_("data").sql("duckdb")).fetchall()
    parts = [match for (cell,) in cells if (match := _ROW_NUMBER.fullmatch(cell or ""))]
    numbers = [int(part[2]) for part in parts]
    return (
        len(parts) == len(cells) >= _FEWEST_ROWS_TO_NUMBER
        and len({part[1] for part in parts}) == 1
        and numbers == sorted(set(numbers))
        and numbers[-1] <= 2 * len(numbers)
    )


def _holds(run_file: DuckDBPyConnection, columns: Sequence[str], quotation: str) -> bool:
    """Whether the quotation is from one of these columns. Rows that stayed in a server are never quoted."""
    # Up to where `quote` cut it short, or spelled out a control character.
    start = re.split(r"[…\\]", quotation)[0]
    if not start or not run_file.execute("select 1 from (show tables) where name = 'data'").fetchall():
        return False
    tests = [call("contains", _as_text(name), exp.convert(start)) for name in columns]
    query = exp.select("1").from_("data").where(call("list_bool_or", exp.Array(expressions=tests))).limit(1)
    return bool(run_file.execute(query.sql("duckdb")).fetchall())


def _masked(text: str, names: Sequence[str]) -> str:
    """Between two names, all from the first quotation mark to the last goes, since a cell may hold one."""
    parts = re.split(f"({'|'.join(re.escape(quote(name)) for name in names)})", text) if names else [text]
    return "".join(
        part if place % 2 else _ALL_QUOTATIONS.sub("'…'", part) for place, part in enumerate(parts)
    )
