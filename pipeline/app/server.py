"""The server: Flask's application, served by waitress on this computer alone."""

import csv
import logging
import os
import secrets
import socket
import tempfile
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from html import escape
from threading import Thread

from flask import Flask
from waitress import create_server

from ..base.errors import InputError, system_cause
from ..base.limits import MAX_CELL_BYTES
from ..base.messages import Language, _
from . import check, classroom, downloads, frame, jobs, new_rows, runs, start, table, tree, use, workspace
from .guards import HOST, guard

# Each module has a Blueprint, `screen`.
SCREENS = (frame, start, table, tree, check, use, classroom, downloads, new_rows)
# The same port at each start lets the tabs of an earlier one go on.
_USUAL_PORT = 8642
_THREADS = 16


def serve(
    source: str | None,
    port: int | None,
    lang: Language | None,
    announce: Callable[[str], None],
    *,
    opens_browser: bool,
) -> None:
    """Serve until interrupted. `announce` is given the address."""
    workspace.create()
    # Uploads, compiled templates and DuckDB's spills all ask this module for a place.
    tempfile.tempdir = str(workspace.TEMPORARY.resolve())
    # This limit is shared by all threads, so one job must not lower it again while another is reading.
    csv.field_size_limit(MAX_CELL_BYTES)
    path = "/" if source is None else start.first_page(source, lang)
    listener, token = _listen(port), secrets.token_urlsafe(24)
    port = listener.getsockname()[1]
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        _application(port, token, lang),
        sockets=[listener],
        threads=_THREADS,
        recv_bytes=workspace.BLOCK_BYTES,
        max_request_body_size=workspace.UPLOAD_LIMIT + workspace.BLOCK_BYTES,
    )
    address = f"http://{HOST}:{port}{path}?token={token}"
    try:
        announce(address)
        if opens_browser:
            _open_browser(address)
        server.run()
    finally:
        jobs.cancel_all()
        runs.close_sessions()


def _application(port: int, token: str, lang: Language | None) -> Flask:
    app = Flask(__name__, static_folder=None)
    limit = workspace.UPLOAD_LIMIT
    app.config.update(LANG=lang, MAX_CONTENT_LENGTH=limit, MAX_FORM_MEMORY_SIZE=limit)
    guard(app, port, token)
    app.teardown_request(runs.close_run_files)
    for module in SCREENS:
        app.register_blueprint(module.screen)
    return app


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, _USUAL_PORT))
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        raise InputError(
            _(
                "Can't listen on port {port} ({cause}). Choose another with --port.",
                port=port,
                cause=system_cause(error),
            )
        ) from error


def _open_browser(address: str) -> None:
    """Outside Windows any user can read a program's arguments, so the token goes through a private file."""
    if os.name != "nt":
        forward = workspace.FOLDER / "open.html"
        forward.touch(0o600)
        link = escape(address)
        forward.write_text(f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">gaintree</a>')
        address = forward.resolve().as_uri()
    # A browser that runs in the terminal would not return until it is closed.
    Thread(target=webbrowser.open, args=[address], daemon=True).start()
