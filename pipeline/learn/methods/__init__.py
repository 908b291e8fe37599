"""The methods, a file each. ID3 is the base, and the others say where they differ."""

from typing import Any

from ...model.settings import TEXTBOOK_ROWS, Settings
from ...options import Options
from .auto import Auto
from .c45 import C45
from .id3 import Id3

ROWS_COUNTED_BY_VALUE = 100_000
_METHODS: dict[str, type[Id3]] = {"auto": Auto, "id3": Id3, "c45": C45}
_OPTIONS = ("criterion", "missing", "prune", "max_depth", "min_split", "min_gain")


def method_for(name: str, rows: int) -> type[Id3]:
    return Id3 if name == "auto" and rows <= TEXTBOOK_ROWS else _METHODS[name]


def settings_for(options: Options, rows: int, **settled: Any) -> Settings:
    given = {name: value for name in _OPTIONS if (value := getattr(options, name)) is not None}
    defaults = method_for(options.method, rows).defaults(rows)
    return Settings(
        method=options.method, is_large=rows > ROWS_COUNTED_BY_VALUE, **defaults | given | settled
    )
