"""Starts `gaintree app`, and asks it for pages without a browser."""

import http.client
import subprocess
import sys
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

from werkzeug.test import encode_multipart


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes
    path: str

    @property
    def text(self):
        return self.body.decode()

    @property
    def work(self):
        """The id in an address such as /tree/ID."""
        return urlsplit(self.path).path.split("/")[2]


class Server:
    def __init__(self, address, folder, process_id):
        self.process_id = process_id
        self.address, self.folder, parts = address, folder, urlsplit(address)
        self.port, self.token = parts.port, parts.query.removeprefix("token=")
        self.origin = f"http://127.0.0.1:{self.port}"

    def ask(self, method, path, body=None, **headers):
        """One request, with the cookie and the origin that a browser would send. None leaves a header out."""
        headers = {"Cookie": f"gaintree-{self.port}={self.token}", "Origin": self.origin, **headers}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, body, {name: value for name, value in headers.items() if value})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read(), path)

    def get(self, path):
        """Follows redirects, and waits for long work."""
        answer = self.ask("GET", path)
        while answer.status in (202, 302, 303):
            answer = self.ask("GET", answer.headers.get("Location", answer.path))
        return answer

    def post(self, path, fields):
        """A file is a `FileStorage`."""
        boundary, body = encode_multipart(fields)
        headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        while (answer := self.ask("POST", path, body, **headers)).status == 202:
            pass
        return self.get(answer.headers["Location"]) if answer.status == 303 else answer


@contextmanager
def served(folder, *arguments, port=0, **more):
    line = [
        sys.executable,
        "-m",
        "gaintree",
        "app",
        "--no-browser",
        "--port",
        str(port),
        *map(str, arguments),
    ]
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8", **more) as process:
        try:
            yield Server(process.stdout.readline().strip(), folder, process.pid)
        finally:
            process.terminate()
