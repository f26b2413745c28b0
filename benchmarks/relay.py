"""A relay between a browser and the server, which notes when the WebSocket's bytes pass.

A busy browser reads its messages late, so it cannot itself tell how long the server took.
"""

import socket
import socketserver
import threading
import time
from contextlib import suppress

SMALLEST_MESSAGE = 24
"""Anything shorter is a ping."""


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.target, self.url = port, f"http://127.0.0.1:{self.server_address[1]}"
        self.passed: list[tuple[float, bool, int]] = []
        """When, whether from the server, and how many bytes."""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self) -> tuple[float, int] | None:
        """The longest that the server took over a request since the last call, and the bytes that it sent."""
        passed, self.passed = self.passed, []
        asked, longest = 0.0, 0.0
        for when, from_server, _ in passed:
            if not from_server:
                asked = when
            elif asked:
                longest = max(longest, when - asked)
        return (longest, sum(size for _, from_server, size in passed if from_server)) if longest else None


class _Connection(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        self.is_websocket = False
        with socket.create_connection(("127.0.0.1", self.server.target)) as upstream:
            for end in (upstream, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pump, args=(upstream, self.request, True), daemon=True).start()
            self._pump(self.request, upstream, False)

    def _pump(self, source: socket.socket, sink: socket.socket, from_server: bool) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 20):
                if self.is_websocket and len(data) >= SMALLEST_MESSAGE:
                    self.server.passed.append((time.perf_counter(), from_server, len(data)))
                self.is_websocket |= data.startswith(b"HTTP/1.1 101")
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
