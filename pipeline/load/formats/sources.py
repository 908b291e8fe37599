"""Which files a source names, and which reader each needs."""

import glob
import gzip
import os
import re
import shutil
import sys
import zlib
from dataclasses import replace
from pathlib import Path
from typing import IO

from ...base.errors import InputError
from ...base.messages import Message, _, verbatim
from ...base.names import fold
from ...base.text import folder_name, printable
from ...options import Options, Source, listed_sources
from ..fields import OpenSource, Request
from ..kept_query import kept_tables
from ..language import table_language
from .decoding import is_code_page
from .delimited import read_delimited
from .json_rows import read_json
from .lakehouse import refuse_lakehouse_files
from .sideways import check_not_transposed
from .typed import read_parquet

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".arff", *_JSON_SUFFIXES)
READABLE_SUFFIXES = (
    *_TEXT_SUFFIXES,
    *(f"{suffix}.gz" for suffix in _TEXT_SUFFIXES),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".pq"),
    *(".duckdb", ".ddb", ".sqlite", ".sqlite3", ".db", ".sav", ".zsav", ".dta"),
)
_GZIP = b"\x1f\x8b"
# A file's first bytes say more than its name: many an .xls is tab-separated text.
_SIGNATURES = {
    "parquet": rb"PAR1\x15",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "sqlite": rb"SQLite format 3\x00",
    "duckdb": rb"(?s).{8}DUCK..\x00\x00",
    "spss": rb"\$FL[23]@",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "json": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"',
    "arff": rb"(?i)(\xef\xbb\xbf)?\s*(%[^\n]*\n\s*)*@relation\s",
    "page": rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table|\?xml)",
}


def _is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_list(source: Source) -> bool:
    return listed_sources(source)[0] is not source


def source_label(source: Source) -> Message:
    if _is_list(source):
        return _("{values}", values=[*map(source_label, source)])
    if not _is_path(source):
        return _("the frame")
    return _("standard input") if source == "-" else verbatim(printable(os.fspath(source)))


def source_name(source: Source, options: Options) -> str:
    """A name for the source's results, fit to be a folder's name on any system."""
    source = listed_sources(source)[0]
    if not _is_path(source):
        return "frame"
    if source == "-":
        return "stdin"
    path = Path(os.path.normpath(Path(source).absolute()))
    while re.search(r"[*?[]", path.name) and not os.path.lexists(path):
        path = path.parent
    name = path.name if path.is_dir() else Path(re.sub(r"(?i)\.gz$", "", path.name)).stem
    if (part := options.table or options.sheet) is not None:
        name += f"-{part}"
    return folder_name(name)


def source_files(source: Source) -> list[Path]:
    """The local files that reading the source would open."""
    if _is_list(source):
        return [file for each in source for file in source_files(each)]
    if not _is_path(source) or source == "-" or not os.fspath(source):
        return []
    path = Path(source)
    if not os.path.lexists(path):
        pattern = os.path.expanduser(path)  # noqa: PTH111
        matches = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
        return sorted(match for match in matches if match.is_file())
    if not path.is_dir():
        return [path]
    # Spark and others keep their bookkeeping under names that start with _ or a dot.
    return sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in (".parquet", ".pq")
        and file.is_file()
        and not any(part.startswith(("_", ".")) and "=" not in part for part in file.relative_to(path).parts)
    )


def open_source(source: Source, request: Request) -> OpenSource:
    sources = listed_sources(source)
    if request.options.query is not None and (len(sources) > 1 or not _is_database(sources[0], request)):
        return _open_query(sources, request)
    if len(sources) == 2 and request.options.question == "change":
        return _open_both(sources, request)
    if len(sources) > 1 and all(map(_is_path, sources)):
        raise InputError(
            _("Several sources need a --query that joins them. `gaintree batch` grows a tree for each.")
        )
    return _open_one(sources[0] if len(sources) == 1 else source, request)


def _is_database(source: Source, request: Request) -> bool:
    files = source_files(source)
    try:
        is_file = len(files) == 1 and files[0].is_file()
        return is_file and _format(files[0]) in ("duckdb", "sqlite")
    except OSError as error:
        raise request.unreadable(error) from error


def _open_query(sources: list[Source], request: Request) -> OpenSource:
    from .joined import Opened, read_query

    _check_options("duckdb" if request.options.sheet is None else "workbook", request)
    names = [source_name(source, Options()) for source in sources]
    if twins := [name for name in names if [*map(fold, names)].count(fold(name)) > 1]:
        raise InputError(_("Two sources would both be the table {name!q}. Rename one.", name=twins[0]))
    tables, options = {}, replace(request.options, query=None)
    trained = {fold(name): table.facts for name, table in kept_tables(request.training_facts).items()}
    for name, source in zip(names, sources, strict=True):
        own = Request(
            source_label(source), options, request.local, training_facts=trained.get(fold(name), {})
        )
        tables[name] = Opened(_open_one(source, own), own)
    return read_query(tables, request)


def _open_both(sources: list[Source], request: Request) -> OpenSource:
    from .joined import Opened
    from .stacked import stack

    labels = [*map(source_label, sources)]
    if not any(map(_is_path, sources)):
        labels = [_("the first frame"), _("the second frame")]
    requests = [replace(request, label=label) for label in labels]
    files = [Opened(_open_one(*pair), pair[1]) for pair in zip(sources, requests, strict=True)]
    headers = [file.opened.names for file in files]
    for place, (opened, own) in enumerate(files):
        is_in_doubt = is_code_page(opened.facts.get("encoding", "utf-8")) and source_files(sources[place])
        if is_in_doubt and {*headers[0]} != {*headers[1]} and table_language(headers[1 - place]) == "zh":
            # A few Chinese names are too few to detect an encoding. The other file shows the language.
            hinted = replace(own, options=replace(own.options, lang="zh"))
            files[place] = Opened(_open_one(sources[place], hinted), own)
    return stack(files, sources)


def _open_one(source: Source, request: Request) -> OpenSource:
    if not _is_path(source):
        from .frames import read_frame

        _check_options("frame", request)
        check_not_transposed(request)
        return read_frame(source, request)
    try:
        paths = [_spool(sys.stdin.buffer, "stdin", request)] if source == "-" else _find(source, request)
        if len(paths) > 1:
            if any(_format(path) != "parquet" for path in paths):
                raise InputError(
                    _(
                        "{source} matches {n:,} files, and only Parquet files are read as one table. "
                        "`gaintree batch` grows a tree for each.",
                        source=request.label,
                        n=len(paths),
                    )
                )
            _check_options("parquet", request)
            return _read_parquet(paths, request)
        return _read_file(_unpack(paths[0], request), request)
    except (PermissionError, FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise request.unreadable(error) from error


def _find(source: Source, request: Request) -> list[Path]:
    if paths := source_files(source):
        return paths
    if re.match(r"\w\w+://", os.fspath(source)):
        raise InputError(_("gaintree reads no files from URLs. Download the file first."))
    if os.fspath(source) and os.path.isdir(source):  # noqa: PTH112
        raise InputError(
            _(
                "The folder {source} holds no Parquet files. Name a file in it, or use `gaintree batch`.",
                source=request.label,
            )
        )
    raise InputError(_("There is no file {source}.", source=request.label))


def _spool(stream: IO[bytes] | gzip.GzipFile, name: str, request: Request) -> Path:
    path = request.scratch_file(name)
    with path.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return path


def _unpack(path: Path, request: Request) -> Path:
    """A plain file that can be read more than once."""
    if not path.is_file():
        with path.open("rb") as pipe:
            path = _spool(pipe, path.name, request)
    with path.open("rb") as file:
        if file.read(len(_GZIP)) != _GZIP:
            return path
    with gzip.open(path) as packed:
        return _spool(packed, path.stem, request)


def _format(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(1 << 16)
    for format_, signature in _SIGNATURES.items():
        if re.match(signature, start):
            return format_
    suffix = path.suffix.lower()
    if not start:
        return "text"
    if suffix in (".parquet", ".pq", ".arff"):
        return "arff" if suffix == ".arff" else "parquet"
    return "json" if suffix in _JSON_SUFFIXES else "text"


def _check_options(format_: str, request: Request) -> None:
    options = request.options
    if options.table is not None and options.query is not None:
        raise InputError(_("Give --table or --query, not both."))
    if not request.is_training:
        return
    if options.sheet is not None and format_ != "workbook":
        raise InputError(_("--sheet is for a workbook, which {source} is not.", source=request.label))
    if (options.table, options.query) != (None, None) and format_ not in ("duckdb", "sqlite"):
        option = "--query" if options.table is None else "--table"
        raise InputError(
            _("{option} is for a database, which {source} is not.", option=option, source=request.label)
        )


def _read_parquet(paths: list[Path], request: Request) -> OpenSource:
    check_not_transposed(request)
    refuse_lakehouse_files(paths, request)
    return read_parquet(paths, request)


def _read_file(path: Path, request: Request) -> OpenSource:
    """The rarer readers are imported as needed, to keep the start quick."""
    format_ = _format(path)
    _check_options(format_, request)
    if format_ not in ("text", "workbook", "page"):
        check_not_transposed(request)
    if format_ == "page":
        raise InputError(
            _(
                "{source} is a web page or XML. Open it in a spreadsheet and save it as CSV.",
                source=request.label,
            )
        )
    if format_ == "workbook":
        from .workbook import read_workbook

        return read_workbook(path, request)
    if format_ == "arff":
        from .arff import read_arff

        return read_arff(path, request)
    if format_ in ("spss", "stata"):
        from .statistics import read_statistics

        return read_statistics(path, format_, request)
    if format_ in ("duckdb", "sqlite"):
        from .databases import read_duckdb, read_sqlite

        return (read_duckdb if format_ == "duckdb" else read_sqlite)(path, request)
    if format_ == "parquet":
        return _read_parquet([path], request)
    return read_json(path, request) if format_ == "json" else read_delimited(path, request)
