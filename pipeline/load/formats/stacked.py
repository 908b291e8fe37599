"""`change BEFORE AFTER`: two files as one table, with a column that says which file each row is from.

Each file's numbers and dates are parsed by its own conventions. Text is stacked as it stands, so that the
later steps merge its spellings across both files.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sqlglot import exp

from ...base.errors import InputError, speaking
from ...base.messages import Message, _, at_most, sentences
from ...base.names import find_name, fold
from ...base.sql_builder import call, finished, relation
from ...base.text import printable, unused_name
from ...model.reading import Reading
from ...options import Source
from ..cells.interpret import interpret
from ..cells.missing_codes import apply_missing_codes
from ..cells.units import clashing_units
from ..fields import Field, OpenSource, union_all
from ..source_cells import note_source_sql
from ..table import FILE_COLUMN
from .extras import drop_empty_columns
from .joined import Opened, type_hint

_SIDE_CODE = exp.column("side_code")


class _Part(NamedTuple):
    """One file's column."""

    file: Opened
    untyped: Field
    typed: Field


def stack(files: Sequence[Opened], sources: Sequence[Source]) -> OpenSource:
    first, second = (file.opened for file in files)
    request = files[0].request
    lang = first.language(request.options) or "en"
    with speaking(first.language(request.options)):
        for file in files:
            drop_empty_columns(file.opened, request.local)
        _align_columns(files)
        columns = list(zip(*map(_parts, files), strict=True))
    stacked = [_stacked(parts, exp.column(f"cell_{place}")) for place, parts in enumerate(columns)]
    selects = [
        exp.select(
            *(cells[side].as_(f"cell_{place}") for place, (_field, cells) in enumerate(stacked)),
            exp.cast(exp.convert(side + 1), exp.DType.UTINYINT).as_(_SIDE_CODE.name),
            copy=False,
        ).from_(relation(file.opened.rows), copy=False)
        for side, file in enumerate(files)
    ]
    name = unused_name(_("period").say(lang), [*first.names, *request.options.derive])
    labels = _labels(sources) or (_("before").say(lang), _("after").say(lang))
    label = call("list_extract", list(labels), _SIDE_CODE)
    return OpenSource(
        relation(exp.Subquery(this=finished(union_all(selects), "duckdb")), "both_files"),
        [
            *(field for field, _cells in stacked),
            Field(name, "text", label, label, code=_SIDE_CODE, dictionary=labels),
        ],
        # A file to predict is more likely to be saved as the later one was.
        facts=second.facts | {FILE_COLUMN: name},
        notices=[_about(file, notice) for file in files for notice in file.opened.notices],
        advice=first.advice,
        written_names=first.written_names,
    )


def _labels(sources: Sequence[Source]) -> tuple[str, ...]:
    """The shortest of the files' stems, names and folders that tells them apart. Frames have none."""
    if not all(isinstance(each, str | os.PathLike) and each != "-" for each in sources):
        return ()
    paths = [Path(os.path.normpath(Path(each).absolute())) for each in sources]
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    ends = zip(*(reversed(path.parts) for path in paths), strict=False)
    for one, other in (stems, *ends):
        if fold(one) != fold(other):
            return printable(one), printable(other)
    return ()


def _about(file: Opened, notice: Message, **more: object) -> Message:
    return _("{about}: {message}", about=file.request.label, message=notice, **more)


def _align_columns(files: Sequence[Opened]) -> None:
    """Give the second file's columns the first's names and order. Either may lack one that --ignore names."""
    faults = []
    for file, other in (files, files[::-1]):
        lacking = [name for name in other.opened.names if not find_name(name, file.opened.names)]
        needed = [name for name in lacking if not find_name(name, file.request.options.ignore)]
        null = exp.cast(exp.null(), "text")
        file.opened.fields += [Field(name, "text", null, null) for name in lacking if name not in needed]
        if needed:
            faults.append(_("{source} lacks {names!q}.", source=file.request.label, names=at_most(needed)))
    first, second = (file.opened for file in files)
    matched = [find_name(name, second.names) for name in first.names]
    if faults or sorted(filter(None, matched)) != sorted(second.names):
        way_out = _("Rename a column, or leave it out with --ignore.")
        raise InputError(sentences(_("The two files have different columns."), *faults, way_out))
    second.fields = [
        replace(second.named(own or ""), name=name) for name, own in zip(first.names, matched, strict=True)
    ]


def _parts(file: Opened) -> list[_Part]:
    opened, request = file
    if not request.local.rows("read", exp.select("1").from_(relation(opened.rows)).limit(1)):
        raise InputError(_("{source} has no rows, so there is nothing to compare.", source=request.label))
    untyped = tuple(opened.fields)
    apply_missing_codes(opened, request.options.na)
    texts = [column for column in opened.fields if column.storage == "text"]
    interpret(
        opened, request, {each.name: hint for each in texts if (hint := type_hint(each, request.options))}
    )
    note_source_sql(opened, untyped, request.local)
    return [_Part(file, *pair) for pair in zip(untyped, opened.fields, strict=True)]


def _family(column: Field) -> object:
    """Columns of one family can be stacked as they were typed."""
    if column.is_number:
        return "duration" if column.reading.duration else "number"
    return "date" if column.storage == "timestamp" else column.storage


def _stacked(parts: Sequence[_Part], cell: exp.Expr) -> tuple[Field, list[exp.Expr]]:
    """The column of the whole table, and what each file selects for it."""
    families = {_family(part.typed) for part in parts}
    if len(families) > 1 or families & {"text", "other", None}:
        return _as_text(parts, cell, is_mixed=len(families) > 1)
    # The longer SQL is for the more irregular cells, and reads the plainer ones too.
    model = max((part.typed for part in reversed(parts)), key=lambda each: len(each.reading.source_sql or ""))
    has_time = any(part.typed.storage == "timestamp" for part in parts)
    column = replace(
        _over(cell, model, [(part.file, part.typed) for part in parts]),
        storage="timestamp" if has_time else model.storage,
        written=False,
        is_parsed=any(part.typed.is_parsed for part in parts),
    )
    if model.unnamed and model.is_number and model.name == parts[0].file.opened.names[0]:
        # pandas and R number the rows in a first column with no name. Stacked, those numbers would repeat.
        column = replace(column, declared_role="ignored")
    return replace(column, fault=column.fault or next(_clashes(parts), None)), [p.typed.value for p in parts]


def _as_text(parts: Sequence[_Part], cell: exp.Expr, *, is_mixed: bool) -> tuple[Field, list[exp.Expr]]:
    """Where the files disagree about a column's type, its cells are judged again, together."""
    own = [part.untyped for part in parts]
    model = max(reversed(own), key=lambda each: (each.storage is None, bool(each.reading.null), each.written))
    column = replace(
        _over(cell, model, [(part.file, part.untyped) for part in parts]),
        storage=model.storage and "text",
        written=is_mixed or any(each.written for each in own),
        reading=model.reading if model.storage == "text" else Reading(),
    )
    if any(each.code is None for each in own):
        return column, [exp.cast(each.value, "text") for each in own]
    # Large files hold such a column as small numbers, which are much faster to count than text.
    dictionary = list(dict.fromkeys(text for each in own for text in each.dictionary))
    codes = [
        call("list_extract", [dictionary.index(text) + 1 for text in each.dictionary], each.code)
        for each in own
    ]
    text = call("list_extract", dictionary, cell)
    return replace(column, value=text, original=text, code=cell, dictionary=tuple(dictionary)), codes


def _over(cell: exp.Expr, model: Field, own: Sequence[tuple[Opened, Field]]) -> Field:
    """A column like the model, but of the stacked rows, and with what each file had to say about it."""
    notices = [_about(file, notice, cells_of=[model.name]) for file, each in own for notice in each.notices]
    return replace(
        model,
        value=cell,
        original=cell,
        spelling=None,
        code=None,
        dictionary=(),
        notices=tuple(notices),
        fault=next((_about(file, each.fault) for file, each in own if each.fault), None),
    )


def _clashes(parts: Sequence[_Part]) -> Iterator[Message]:
    columns = [(part.file.opened.rows, part.typed) for part in parts]
    if clash := clashing_units(parts[0].file.request.local, columns):
        one, other = (
            _("{unit} in {source}", unit=unit, source=parts[place].file.request.label)
            for place, unit in clash
        )
        yield _(
            "{name!q} mixes {one} with {other}. Convert them to one unit, or add --ignore {name!q}.",
            name=parts[0].typed.name,
            one=one,
            other=other,
        )
