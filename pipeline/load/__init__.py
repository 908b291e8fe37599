"""From a source to a typed table, with a role for each column."""

from .decide import describe
from .names import match_column
from .reader import load, load_like
from .sources import READABLE_SUFFIXES, source_files, source_name

__all__ = [
    "READABLE_SUFFIXES",
    "describe",
    "load",
    "load_like",
    "match_column",
    "source_files",
    "source_name",
]
