"""A throwaway MariaDB server on a private socket."""

import getpass
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def mariadb_server():
    """Yields the path of its socket, where anyone may do anything in the empty database `test`."""
    # Debian keeps the server in a folder that is on root's PATH only.
    program = shutil.which("mariadbd", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    if program is None:
        pytest.skip("MariaDB's server is not installed")
    with tempfile.TemporaryDirectory(prefix="gaintree-mariadb-") as folder:
        Path(folder, "data", "test").mkdir(parents=True)
        socket = Path(folder, "socket")
        command = [program, "--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        command += [f"--socket={socket}", "--skip-networking", "--skip-grant-tables"]
        command += ["--character-set-server=utf8mb4", "--innodb-log-file-size=4M"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                log = ""
                while "ready for connections" not in log:
                    log += (line := server.stderr.readline())
                    assert line, log
                yield str(socket)
            finally:
                server.kill()
