"""Decision trees learned with SQL, with all the arithmetic on show."""

from .api import Run, open, run
from .errors import EngineError, GaintreeError, InputError
from .tree import Tree
from .version import VERSION as __version__  # noqa: N811

__all__ = ["EngineError", "GaintreeError", "InputError", "Run", "Tree", "__version__", "open", "run"]
