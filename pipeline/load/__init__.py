"""From a source to a typed table, with a role for each column."""

from .formats.decoding import read_text
from .formats.sources import READABLE_SUFFIXES, source_files, source_name
from .query import query_text
from .reader import load, load_like
from .roles.decide import describe

__all__ = [
    "READABLE_SUFFIXES",
    "describe",
    "load",
    "load_like",
    "query_text",
    "read_text",
    "source_files",
    "source_name",
]
