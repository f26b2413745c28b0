"""A task's watch over its child process. All that relies on Dask's private behaviour is here."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import psutil

from treegrowth.engines.processes import FitFailure, give_way, naming_a_full_disk
from treegrowth.fitting.threads import current_task
from treegrowth.refusal import positive_setting

TURN_SECONDS = positive_setting("TREEGROWTH_TURN_SECONDS", 15)
"""Of processor time. After that a chain frees its core for the next in line, and runs on behind it."""
_room_for_long_chains = threading.Semaphore(8)


def _dask() -> Any:
    # A task on a thread of the fitter's own process does without Dask, which is slow to import.
    import distributed

    return distributed


def publish(topic: str, message: bytes) -> None:
    """Inside a task: send a message to the fitter."""
    (current_task.get() or _dask().get_worker()).log_event(topic, message)


def cancellation_check() -> Callable[[], bool]:
    """Inside a task: a function that says whether the task has been cancelled since it began."""
    if on_thread := current_task.get():
        return on_thread.released.is_set
    # Dask does not interrupt a running task. It only marks it, in the worker's private state.
    worker = _dask().get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: task.state == "cancelled"


@contextmanager
def watching() -> Iterator[Callable[[psutil.Process], None]]:
    """Inside a task: an `on_tick` for `supervise` that ends a cancelled child and makes a long one give way."""
    is_cancelled = cancellation_check()
    may_step_aside = current_task.get() is None

    def watch(child: psutil.Process) -> None:
        nonlocal may_step_aside
        if is_cancelled():
            raise FitFailure("The fit was cancelled.")
        is_long = child.cpu_times().user > TURN_SECONDS
        if is_long and may_step_aside and _room_for_long_chains.acquire(blocking=False):
            may_step_aside = False
            at_the_end.callback(_room_for_long_chains.release)
            _dask().secede()
            give_way(child, 19)

    with naming_a_full_disk(), ExitStack() as at_the_end:
        yield watch
