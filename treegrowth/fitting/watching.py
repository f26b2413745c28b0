"""A Dask task's watch over its child process. All that relies on Dask's private behaviour is here."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import psutil
from distributed import get_worker, secede

from treegrowth.engines.processes import FitFailure, give_way, naming_a_full_disk
from treegrowth.refusal import positive_setting

TURN_SECONDS = positive_setting("TREEGROWTH_TURN_SECONDS", 15)
"""Of processor time. After that a chain frees its core for the next in line, and runs on behind it."""
_room_for_long_chains = threading.Semaphore(8)


def cancellation_check() -> Callable[[], bool]:
    """Inside a task: a function that says whether the task has been cancelled since it began."""
    # Dask does not interrupt a running task. It only marks it, in the worker's private state.
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: task.state == "cancelled"


@contextmanager
def watching() -> Iterator[Callable[[psutil.Process], None]]:
    """Inside a task: an `on_tick` for `supervise` that ends a cancelled child and makes a long one give way."""
    is_cancelled = cancellation_check()
    stepped_aside = False

    def watch(child: psutil.Process) -> None:
        nonlocal stepped_aside
        if is_cancelled():
            raise FitFailure("The fit was cancelled.")
        is_long = child.cpu_times().user > TURN_SECONDS
        if is_long and not stepped_aside and _room_for_long_chains.acquire(blocking=False):
            stepped_aside = True
            at_the_end.callback(_room_for_long_chains.release)
            secede()
            give_way(child, 19)

    with naming_a_full_disk(), ExitStack() as at_the_end:
        yield watch
