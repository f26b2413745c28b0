"""Child processes that end when their work is cancelled or takes too long."""

import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from treegrowth.refusal import Refusal

POLL_SECONDS = 0.1
LOG_LINES = 200


class FitFailure(Refusal):
    """A fit that ended without draws. `log` holds what the compiler or the sampler said."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (str(self), self.log)


def kill_tree(pid: int) -> None:
    """End a process and all that it started."""
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.Error):
                process.kill()


def supervise(
    command: list[str],
    *,
    doing: str,
    folder: Path,
    seconds: float,
    environment: Mapping[str, str] | None = None,
    on_line: Callable[[str], None] = lambda line: None,
    on_tick: Callable[[], None] = lambda: None,
) -> None:
    """Run a command to its end. An exception from `on_tick` ends it early."""
    log: deque[str] = deque(maxlen=LOG_LINES)
    deadline = time.monotonic() + seconds
    # Should this process die, the child's next line meets a broken pipe, which ends the child too.
    child = subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )

    def listen() -> None:
        for line in child.stdout or ():
            log.append(line)
            on_line(line)

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    overdue = False
    try:
        while listener.is_alive() and not overdue:
            on_tick()
            listener.join(POLL_SECONDS)
            overdue = listener.is_alive() and time.monotonic() > deadline
    finally:
        if listener.is_alive():
            kill_tree(child.pid)
        child.wait()
        listener.join()
        if child.stdout:
            child.stdout.close()
    if overdue:
        raise FitFailure(f"{doing} was stopped at its time limit of {seconds:g} seconds.", "".join(log))
    if child.returncode < 0:
        raise FitFailure(f"{doing} ended abruptly (signal {-child.returncode}).", "".join(log))
    if child.returncode:
        raise FitFailure(f"{doing} failed; the log says why.", "".join(log))
