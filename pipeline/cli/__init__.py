"""The `gaintree` command: a thin face over the Python API."""

import gc
import io
import os
import signal
import sys

import click

from ..base.errors import GaintreeError, InputError, system_cause
from ..base.messages import Language, Message, _, system_language, verbatim
from .language import asked_language, translate_click
from .screen import tell

# Imports and large trees make many long-lived objects, which make each garbage collection slow.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000
_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
# What an argument stands for, since its name in the usage line is English.
_ARGUMENTS = {
    "run_path": _("the folder of a run"),
    "sources": _("the table to read"),
    "answers": _("the figures to check"),
    "cells": _("the case's values"),
}


def main() -> None:
    """Sets the process up for the command, runs it, and exits."""
    # Starting BLAS's threads takes time, and no large matrix is multiplied. NumPy reads this on import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _prepare_streams()
    _catch_stops()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        sys.exit(run_command())
    finally:
        gc.freeze()


def run_command() -> int:
    """Runs the command in `sys.argv`. Returns 0 on success, 2 for bad input or usage, and 1 otherwise."""
    translate_click()
    try:
        from ..base.scratch import remove_abandoned
        from .commands import gaintree

        remove_abandoned()
        return gaintree.main(prog_name="gaintree", standalone_mode=False, windows_expand_args=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.MissingParameter as error:
        assert error.param is not None
        name, what = error.param.get_error_hint(error.ctx), _ARGUMENTS.get(error.param.name or "")
        if what is None:
            return _fail(_("{name} is required.", name=name), error.exit_code)
        return _fail(_("{name} is required: {what}.", name=name.strip("'."), what=what), error.exit_code)
    except click.ClickException as error:
        return _fail(verbatim(" ".join(error.format_message().split())), error.exit_code)
    except GaintreeError as error:
        return _fail(error.message, 2 if isinstance(error, InputError) else 1, error.lang)
    except (KeyboardInterrupt, click.Abort):
        return _fail(_("Interrupted."), 1)
    except BrokenPipeError:
        # The pipe's reader has closed it; Python's last flush must not complain either.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _fail(_system_failure(error), 1)
    except MemoryError:
        return _fail(_("Out of memory. Limit the tree with --min-split or --max-depth."), 1)


def _prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        # Windows would change the line breaks within cells too.
        sys.stdout.reconfigure(newline="")


def _catch_stops() -> None:
    for stop in _STOPS:
        # A signal that is ignored, as SIGHUP is under nohup, stays ignored.
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, _interrupt)


def _interrupt(*_signal: object) -> None:
    """Tidy up as for Ctrl-C. A closing terminal sends two signals, and the second must not cut that short."""
    for stop in _STOPS:
        signal.signal(stop, lambda *_signal: None)
    raise KeyboardInterrupt


def _system_failure(error: OSError) -> Message:
    if error.filename:
        return _("{about}: {message}", about=system_cause(error), message=str(error.filename))
    return system_cause(error)


def _fail(message: Message, exit_code: int, lang: Language | None = None) -> int:
    tell(f"gaintree: {message.say(asked_language() or lang or system_language())}")
    return exit_code
