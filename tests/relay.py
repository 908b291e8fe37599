"""A loopback relay in front of a test's server. It counts the bytes that come back, and can be cut."""

import re
import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, url):
        port = re.search(r"127\.0\.0\.1:(\d+)", url)[1]
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = [self._listener]
        self.url = url.replace(f":{port}", f":{self._listener.getsockname()[1]}")
        self.returned = bytearray()
        threading.Thread(target=self._accept, args=[int(port)], daemon=True).start()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection(("127.0.0.1", port))
                self._sockets += [client, server]
                for way in ((client, server, bytearray()), (server, client, self.returned)):
                    way[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=_pass_on, args=way, daemon=True).start()

    def cut(self):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()


def _pass_on(sender, receiver, seen):
    with suppress(OSError):
        while chunk := sender.recv(1 << 16):
            seen += chunk
            receiver.sendall(chunk)
        receiver.shutdown(socket.SHUT_WR)
