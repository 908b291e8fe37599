"""The methods, a file each. ID3 is the base, and the others say where they differ."""

from typing import Any

from ...model.settings import TEXTBOOK_ROWS, Settings
from ...model.target import Target
from ...options import Options
from .auto import Auto
from .c45 import C45
from .cart import Cart
from .comparing import Comparing
from .id3 import Id3

METHODS: dict[str, type[Id3]] = {"auto": Auto, "id3": Id3, "c45": C45, "cart": Cart, "comparison": Comparing}
_OPTIONS = (
    "criterion",
    "splits",
    "missing",
    "prune",
    "alpha",
    "max_depth",
    "max_leaves",
    "min_split",
    "min_gain",
    "segments",
)


def method_for(name: str, rows: int) -> type[Id3]:
    return Id3 if name == "auto" and rows <= TEXTBOOK_ROWS else METHODS[name]


def settings_for(options: Options, rows: int, target: Target, preferred: tuple[int, ...] = ()) -> Settings:
    method = target.fixed_method or options.method
    settings: dict[str, Any] = method_for(method, rows).defaults(rows, target)
    if options.alpha is not None:
        settings["prune"] = "ccp"
    settings |= {name: value for name in _OPTIONS if (value := getattr(options, name)) is not None}
    if (min_leaf := options.least_rows_of_a_leaf(rows)) is not None:
        settings["min_leaf"] = min_leaf
    if target.fixed_criterion:
        settings["criterion"] = target.fixed_criterion
    return Settings(method=method, preferred=preferred, **settings)
