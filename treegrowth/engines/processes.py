"""Child processes that end when their work is cancelled or passes its limits."""

import errno
import math
import shutil
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from treegrowth.engines.reaper import end_with_this_process, family, kill_tree
from treegrowth.refusal import Refusal

POLL_SECONDS = 0.1
POLLS_PER_FAMILY_SEARCH = 5
LOG_LINES, LONGEST_LINE = 200, 2000
FULL_DISK = "the disk is full on the computer that runs the fits. Free some space there, then try again."


class FitFailure(Refusal):
    """A fit that ended without draws. `log` holds what the compiler or the sampler said."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (str(self), self.log)


@dataclass(frozen=True)
class Limits:
    """What a child process may use, together with all that it starts."""

    seconds: float
    """Of processor time, so that waiting on a busy machine does not count."""
    memory_mb: float = math.inf
    output_mb: float = math.inf
    """Files in the working folder, and ten times what is printed, which costs more to follow."""
    idle_seconds: float = 120
    """How long it may go without using the processor at all."""

    def impose(self, child: psutil.Process) -> None:
        """Have the kernel enforce looser limits too, where it can, for what happens between two polls."""
        with suppress(psutil.Error, AttributeError):
            child.rlimit(psutil.RLIMIT_CPU, (math.ceil(self.seconds) + 5,) * 2)
            child.rlimit(psutil.RLIMIT_CORE, (0, 0))
            for resource, megabytes in ((psutil.RLIMIT_AS, self.memory_mb), (psutil.RLIMIT_FSIZE, self.output_mb)):
                if megabytes < math.inf:
                    child.rlimit(resource, (int(2 * megabytes * 2**20),) * 2)

    @property
    def memory_words(self) -> str:
        """The memory limit, as a message names it."""
        return f"its memory limit of {self.memory_mb:,.0f} MB"


class _Meter:
    """What a child and its descendants have used so far."""

    def __init__(self, pid: int, folder: Path, limits: Limits) -> None:
        self.pid, self.folder, self.limits = pid, folder, limits
        self.printed = 0
        self._family: list[psutil.Process] = []
        self._seconds: dict[psutil.Process, float] = {}
        self._polls = self._idle_polls = 0

    def limit_passed(self) -> str:
        """Measure again, and name the limit that has been passed, if any."""
        # Finding descendants means reading every process of the machine.
        if self._polls % POLLS_PER_FAMILY_SEARCH == 0:
            self._family = family(self.pid)
        self._polls += 1
        before, memory, output = sum(self._seconds.values()), 0, 10 * self.printed
        for process in self._family:
            with suppress(psutil.Error):
                self._seconds[process] = sum(process.cpu_times()[:2])
                memory += process.memory_info().rss
        with suppress(OSError):
            output += sum(file.stat().st_size for file in self.folder.iterdir())
        seconds, limits = sum(self._seconds.values()), self.limits
        # Counted in polls and not by the clock, which runs on while a laptop sleeps.
        self._idle_polls = 0 if seconds > before else self._idle_polls + 1
        if seconds > limits.seconds:
            return f"its time limit of {limits.seconds:g} seconds of processor time"
        if self._idle_polls * POLL_SECONDS > limits.idle_seconds:
            return f"its limit of {limits.idle_seconds:g} seconds without doing any work"
        if output > limits.output_mb * 2**20:
            return f"its output limit of {limits.output_mb:,.0f} MB"
        return limits.memory_words if memory > limits.memory_mb * 2**20 else ""


@contextmanager
def naming_a_full_disk() -> Iterator[None]:
    """Turn a write that fails for lack of space into a FitFailure that says so."""
    try:
        yield
    except OSError as error:
        # The second is how `tempfile` says that it could write nowhere.
        if error.errno in (errno.ENOSPC, errno.EDQUOT) or "No usable temporary directory" in str(error):
            raise FitFailure(f"The fit could not go on, because {FULL_DISK}", str(error)) from error
        raise


def _ran_out_of_disk(folder: Path, log: str) -> bool:
    # Another chain may have failed first and freed its space, so the log is asked too. C++ says only "iostream error".
    return "No space left" in log or "iostream error" in log or shutil.disk_usage(folder).free < 2**20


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
    child = psutil.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    limits.impose(child)
    meter, passed = _Meter(child.pid, folder, limits), ""

    def listen() -> None:
        while line := child.stdout.readline(LONGEST_LINE):
            meter.printed += len(line)
            log.append(line)
            on_line(line)

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    try:
        end_with_this_process(child)
        while listener.is_alive() and not passed:
            with suppress(psutil.Error):
                on_tick(child)
            listener.join(POLL_SECONDS)
            passed = meter.limit_passed()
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
    if status and _ran_out_of_disk(folder, "".join(log)):
        raise FitFailure(f"{doing} could not go on, because {FULL_DISK}", "".join(log))
    if status < 0:
        raise FitFailure(f"{doing} ended abruptly (signal {-int(status)}).", "".join(log))
    if status:
        raise FitFailure(f"{doing} failed; the log says why.", "".join(log))
