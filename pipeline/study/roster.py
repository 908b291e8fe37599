"""A class list: reading it from a table, and finding its students in a file's name or on a sheet."""

import os
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from sqlglot import exp

from ..base.errors import InputError
from ..base.messages import Language, _, sentences
from ..base.names import fold
from ..base.scratch import scratch_folder
from ..base.sql_builder import relation
from ..engines.duckdb import DuckDB
from ..load.fields import Request
from ..load.formats.sources import open_source, source_label
from ..load.formats.stage import cell_text
from ..options import Options, Source

# These match a heading once its case, spaces and punctuation are gone.
_NAME_HEADING = re.compile(
    r"(students?|pupils?)?(first|last|given|family|full|sur|fore)?names?|students?|pupils?|(学生)?(姓名|名字|名单)|学生"
)
_NUMBER_HEADING = re.compile(r"(student|id)(id|number|no)|id|(学生)?(学号|学籍号)|学生编号|考号")
# A shorter number in a file's name is more likely a week or a copy's number than a student's.
_FEWEST_DIGITS = 4
_WORD = re.compile(r"[a-zà-ɏ]+|\d+|[^\W\d_]")


class Student(NamedTuple):
    name: str
    number: str = ""

    @classmethod
    def of(cls, text: str) -> "Student":
        """Reads `2024001 Ann Lee` or `Ann Lee, 2024001`."""
        words = text.replace(",", " ").replace("，", " ").split()
        numbers = [word for word in words if sum(map(str.isdigit, word)) >= _FEWEST_DIGITS]
        return cls(" ".join(word for word in words if word not in numbers), " ".join(numbers))

    def __str__(self) -> str:
        return f"{self.number} {self.name}".strip()


def read_roster(source: Source, lang: Language) -> list[Student]:
    """The students of a table, or of a list of names."""
    is_list = isinstance(source, list | tuple) and not any(isinstance(each, os.PathLike) for each in source)
    if is_list:
        students = [each if isinstance(each, Student) else Student.of(str(each)) for each in source]
    else:
        students = _listed(_rows(source, lang))
    if not (students := [each for each in students if str(each)]):
        raise InputError(_("The class list names no student."))
    return students


def _rows(source: Source, lang: Language) -> list[list[str]]:
    """Every row as text, the header too, since a bare list of names looks like a column with a header."""
    with scratch_folder() as scratch, closing(DuckDB(scratch)) as local:
        request = Request(source_label(source), Options(lang=lang), local, _is_no_title, keep_every_row=True)
        try:
            opened = open_source(source, request)
        except InputError as error:
            # A list with a comma in only some of its names is no table, so each line is taken whole.
            try:
                opened = open_source(source, replace(request, options=Options(lang=lang, delimiter="tab")))
            except InputError:
                # The reader's message may offer --encoding or --delimiter.
                hint = _("A class list takes no such option, so save it alone in a workbook (.xlsx).")
                raise InputError(
                    sentences(error.message, hint if " --" in error.message.id else None)
                ) from None
        query = exp.select(*(each.original for each in opened.fields)).from_(relation(opened.rows))
        rows = local.rows("read", query)
    header = [] if opened.facts.get("header") == "no" else [opened.names]
    return [[" ".join(cell_text(cell).split()) for cell in row] for row in (*header, *rows)]


def _is_no_title(row: Sequence[str]) -> bool | None:
    return sum(map(bool, row)) > 1 or None


def _listed(rows: Sequence[Sequence[str]]) -> list[Student]:
    # A heading alone in its row, as in a title, gives way to a fuller row of headings.
    headings = [(_headed(row, _NAME_HEADING), _headed(row, _NUMBER_HEADING)) for row in rows]
    top = max(range(len(rows)), key=lambda place: sum(map(bool, headings[place])), default=None)
    if top is not None and any(headings[top]):
        names, numbers = headings[top]
        return [
            Student(" ".join(filter(None, (row[each] for each in names))), row[numbers[0]] if numbers else "")
            for row in rows[top + 1 :]
            if row != rows[top]
        ]
    students = [Student.of(" ".join(row)) for row in rows if any(row)]
    # A header in other words is the only row without a student number.
    has_header = len(students) > 1 and not students[0].number and all(each.number for each in students[1:])
    return students[has_header:]


def _headed(row: Sequence[str], heading: re.Pattern[str]) -> list[int]:
    return [place for place, cell in enumerate(row) if heading.fullmatch("".join(_words(cell)))]


def _words(text: str) -> list[str]:
    """Latin words, numbers, and each letter of any other script."""
    return _WORD.findall(fold(text))


def named_in(text: str, roster: Sequence[Student], number: str | None = None) -> list[int]:
    """The places on the roster of those whom the text names. Without `number`, it may hold that too.

    A name outweighs a number, which is easily mistyped into a classmate's. The number tells namesakes apart.
    """
    words = _words(text)
    names = [_words(each.name) for each in roster]
    found = [place for place, name in enumerate(names) if _holds_name(words, name)]
    # 张三丰.xlsx does not name 张三, nor Ann Lee.xlsx a classmate who is just Ann.
    found = [place for place in found if not any(set(names[place]) < set(names[other]) for other in found)]
    digits = words if number is None else _words(number)
    by_number = [
        place
        for place, each in enumerate(roster)
        if len(each.number) >= (_FEWEST_DIGITS if number is None else 1)
        and _holds(digits, _words(each.number))
    ]
    return [place for place in found if place in by_number] or found or by_number


def _holds_name(words: Sequence[str], name: Sequence[str]) -> bool:
    letters = "".join(name)
    if len(letters) < (_FEWEST_DIGITS if letters.isdigit() else 2):
        return False
    # A Latin name may be written family name first, or with no space.
    return _holds(words, name) or (letters.isascii() and (letters in words or set(name) <= set(words)))


def _holds(words: Sequence[str], part: Sequence[str]) -> bool:
    return bool(part) and any(words[at : at + len(part)] == part for at in range(len(words)))
