"""Ending a process's children when it is killed and cannot end them itself.

The reaper is this file, run as a small process. It is told of each child through a pipe. However its parent dies, the
system closes that pipe, and the reaper ends the children that still run.
"""

import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

_reaper: subprocess.Popen[bytes] | None = None
_lock = threading.Lock()


def family(pid: int) -> list[psutil.Process]:
    """All that a process has started, and then the process itself; nothing if it has ended."""
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        return [*parent.children(recursive=True), parent]
    return []


def kill_tree(pid: int) -> None:
    """End a process and all that it started."""
    for process in family(pid):
        with suppress(psutil.Error):
            process.kill()


def end_with_this_process(child: psutil.Process) -> None:
    """See to it that the child does not outlive this process."""
    global _reaper
    with _lock, suppress(psutil.NoSuchProcess, BrokenPipeError):
        if _reaper is None or _reaper.poll() is not None:
            command = [sys.executable, "-P", __file__]
            _reaper = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0)
        assert _reaper.stdin
        _reaper.stdin.write(f"{child.pid} {child.create_time()}\n".encode())


def _reap() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    children: list[psutil.Process] = []
    for line in sys.stdin:
        pid, created = line.split()
        children = [child for child in children if child.is_running()]
        with suppress(psutil.Error):
            # The id of a child that has already ended may have passed to another process.
            if (child := psutil.Process(int(pid))).create_time() == float(created):
                children.append(child)
    for child in children:
        if child.is_running():
            kill_tree(child.pid)


if __name__ == "__main__":
    _reap()
