"""Child processes that end when their work is cancelled or passes its limits."""

import math
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_mb: float = math.inf
    output_mb: float = math.inf
    """Files in the working folder, and ten times what is printed, which costs more to follow."""

    def impose(self, child: psutil.Process) -> None:
        """Where the kernel offers it: for what happens between two looks, or after the supervisor has died."""
        with suppress(psutil.Error, AttributeError):
            child.rlimit(psutil.RLIMIT_CPU, (math.ceil(self.seconds) + 5,) * 2)
            child.rlimit(psutil.RLIMIT_CORE, (0, 0))
            for resource, megabytes in ((psutil.RLIMIT_AS, self.memory_mb), (psutil.RLIMIT_FSIZE, self.output_mb)):
                if megabytes < math.inf:
                    child.rlimit(resource, (int(2 * megabytes * 2**20),) * 2)

    @property
    def memory_words(self) -> str:
        return f"its memory limit of {self.memory_mb:,.0f} MB"

    def passed(self, pid: int, seconds: float, folder: Path, printed: int) -> str:
        """Which of them the process has passed, in words; or nothing."""
        if seconds > self.seconds:
            return f"its time limit of {self.seconds:g} seconds"
        with suppress(psutil.Error, OSError):
            if self.output_mb < math.inf and (
                10 * printed + sum(file.stat().st_size for file in folder.iterdir()) > self.output_mb * 2**20
            ):
                return f"its output limit of {self.output_mb:,.0f} MB"
            if self.memory_mb < math.inf and sum(p.memory_info().rss for p in _family(pid)) > self.memory_mb * 2**20:
                return self.memory_words
        return ""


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
    limits: Limits,
    environment: Mapping[str, str] | None = None,
    on_line: Callable[[str], None] = lambda line: None,
    on_tick: Callable[[psutil.Process], None] = lambda child: None,
) -> None:
    """Run a command to its end. An exception from `on_tick` ends it early."""
    log: deque[str] = deque(maxlen=LOG_LINES)
    started, printed, passed = time.monotonic(), 0, ""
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
    limits.impose(child)

    def listen() -> None:
        nonlocal printed
        while line := child.stdout.readline(LONGEST_LINE):
            printed += len(line)
            log.append(line)
            on_line(line)

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    try:
        while listener.is_alive() and not passed:
            with suppress(psutil.Error):
                on_tick(child)
            listener.join(POLL_SECONDS)
            passed = limits.passed(child.pid, (time.monotonic() - started) * listener.is_alive(), folder, printed)
    finally:
        if listener.is_alive():
            kill_tree(child.pid)
        status = child.wait()
        listener.join()
        child.stdout.close()
    if status and limits.memory_mb < math.inf and any("bad_alloc" in line for line in log):
        passed = limits.memory_words
    if passed:
        raise FitFailure(f"{doing} was stopped at {passed}.", "".join(log))
    if status < 0:
        raise FitFailure(f"{doing} ended abruptly (signal {-int(status)}).", "".join(log))
    if status:
        raise FitFailure(f"{doing} failed; the log says why.", "".join(log))
