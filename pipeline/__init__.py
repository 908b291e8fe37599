"""Decision trees learned with SQL, with all the arithmetic on show."""

from typing import TYPE_CHECKING

from .base.errors import EngineError, GaintreeError, InputError
from .version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from .api import Explorer, Run, change, effect, explore, open, run
    from .model.tree import Tree
    from .study.api import exercise, mark
else:
    # `gaintree.run` is the function. Python binds a subpackage to its name when it first imports it, so the
    # package of that name is imported now, and unbound.
    from . import run

    del run

    # Loaded on first use, so that the command is set up before the long imports begin.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(
            import_module(".study.api" if name in ("exercise", "mark") else ".api", __name__), name
        )

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "EngineError",
    "Explorer",
    "GaintreeError",
    "InputError",
    "Run",
    "Tree",
    "__version__",
    "change",
    "effect",
    "exercise",
    "explore",
    "mark",
    "open",
    "run",
]
