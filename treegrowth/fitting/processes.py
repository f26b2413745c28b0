"""Child processes that end when their work is cancelled or passes its limits."""

import math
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
LOG_LINES, LONGEST_LINE = 200, 2000


class FitFailure(Refusal):
    """A fit that ended without draws. `log` holds what the compiler or the sampler said."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (str(self), self.log)


def _family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        return [*parent.children(recursive=True), parent]
    return []


def kill_tree(pid: int) -> None:
    """End a process and all that it started."""
    for process in _family(pid):
        with suppress(psutil.Error):
            process.kill()


def give_way(process: psutil.Process, niceness: int) -> None:
    """Lower a process's priority, by Unix's scale of 0 to 19."""
    windows_class = getattr(psutil, "IDLE_PRIORITY_CLASS" if niceness > 15 else "BELOW_NORMAL_PRIORITY_CLASS", None)
    process.nice(windows_class or max(niceness, process.nice()))


def supervise(
    command: list[str],
    *,
    doing: str,
    folder: Path,
    seconds: float,
    environment: Mapping[str, str] | None = None,
    on_line: Callable[[str], None] = lambda line: None,
    on_tick: Callable[[psutil.Process], None] = lambda child: None,
) -> None:
    """Run a command to its end. An exception from `on_tick` ends it early."""
    log: deque[str] = deque(maxlen=LOG_LINES)
    deadline = time.monotonic() + seconds
    # Should this process die, the child's next line meets a broken pipe, which ends the child too.
    child = psutil.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    # A child that never writes again is ended by the kernel, where it offers that.
    with suppress(psutil.Error, AttributeError):
        child.rlimit(psutil.RLIMIT_CPU, (math.ceil(seconds) + 5,) * 2)

    def listen() -> None:
        while line := child.stdout.readline(LONGEST_LINE):
            log.append(line)
            on_line(line)

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    overdue = False
    try:
        while listener.is_alive() and not overdue:
            with suppress(psutil.Error):
                on_tick(child)
            listener.join(POLL_SECONDS)
            overdue = listener.is_alive() and time.monotonic() > deadline
    finally:
        if listener.is_alive():
            kill_tree(child.pid)
        status = child.wait()
        listener.join()
        child.stdout.close()
    if overdue:
        raise FitFailure(f"{doing} was stopped at its time limit of {seconds:g} seconds.", "".join(log))
    if status < 0:
        raise FitFailure(f"{doing} ended abruptly (signal {-int(status)}).", "".join(log))
    if status:
        raise FitFailure(f"{doing} failed; the log says why.", "".join(log))
