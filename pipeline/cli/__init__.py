"""The `gaintree` command: a thin face over the Python API."""

import gc
import io
import os
import signal
import sys

import click

from ..errors import GaintreeError, InputError
from .screen import tell

# Imports and large trees make many objects that all stay alive, and looking among them for garbage is slow.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000
_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


def main() -> None:
    """Exit with 0 on success, 2 for bad input or usage, and 1 otherwise."""
    _prepare_streams()
    _catch_stops()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from ..scratch import remove_abandoned
        from .commands import gaintree

        remove_abandoned()
        sys.exit(gaintree.main(prog_name="gaintree", standalone_mode=False, windows_expand_args=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(" ".join(error.format_message().split()), error.exit_code)
    except GaintreeError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except (KeyboardInterrupt, click.Abort):
        _fail("Interrupted.", 1)
    except BrokenPipeError:
        # The reader has had enough; Python's last flush must not complain either.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _fail(f"{error.strerror or error}" + (f": {error.filename}" if error.filename else ""), 1)
    except MemoryError:
        _fail("Out of memory. Limit the tree with --min-split or --max-depth.", 1)
    finally:
        gc.freeze()


def _prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # Windows would change the line breaks within cells too.
        sys.stdout.reconfigure(newline="")


def _catch_stops() -> None:
    for stop in _STOPS:
        if signal.getsignal(stop) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(stop, _interrupt)


def _interrupt(*_: object) -> None:
    """Tidy up as for Ctrl-C. A closing terminal sends two signals, and the second must not cut that short."""
    for stop in _STOPS:
        signal.signal(stop, lambda *_: None)
    raise KeyboardInterrupt


def _fail(message: str, exit_code: int) -> None:
    tell(f"gaintree: {message}")
    sys.exit(exit_code)
