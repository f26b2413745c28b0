"""What benchmarks and tests share: a home with no fits in it, and a real server."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from treegrowth import places
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.refusal import Refusal


def use_fresh_home(home: Path) -> None:
    """Keep the user's CmdStan and compiled programs, and none of their fits or records."""
    os.environ |= {"TREEGROWTH_TOOLS": str(places.tools()), "TREEGROWTH_HOME": str(home)}


def default_stand() -> Stand:
    try:
        return load_stand(REAL)
    except Refusal:
        return load_stand(PRACTICE)


@dataclass(frozen=True)
class Server:
    url: str
    port: int
    process: subprocess.Popen[bytes]


@contextmanager
def serving(
    command: Sequence[str] = (sys.executable, "-m", "treegrowth", "serve", "--no-browser", "--port"),
    folder: Path = places.ROOT,
    log: Path | None = None,
    **environment: str,
) -> Iterator[Server]:
    """Run `command`, which takes a port as its last argument, until the block ends."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with open(log or os.devnull, "wb") as output:
        process = subprocess.Popen(
            [*command, str(port)], cwd=folder, env=os.environ | environment, stdout=output, stderr=output
        )
    try:
        server = Server(f"http://127.0.0.1:{port}", port, process)
        deadline = time.monotonic() + 90
        while not _is_healthy(server):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start. {log.read_text() if log else ''}")
            time.sleep(0.05)
        yield server
    finally:
        process.terminate()
        try:
            process.wait(20)
        finally:
            process.kill()


def _is_healthy(server: Server) -> bool:
    try:
        with urllib.request.urlopen(f"{server.url}/_stcore/health", timeout=5):
            return True
    except OSError:
        return False
