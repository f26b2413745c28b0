"""Workers that are threads of this process, for a fit that would be over before a cluster had started.

Chains are processes of their own in either case, so a thread only watches one, and computes the estimates.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any

Listener = Callable[[tuple[float, bytes]], None]
current_task: ContextVar["Task | None"] = ContextVar("current_task", default=None)


class Task:
    """One call on a thread, with as much of the interface of Dask's Future as the fitter uses."""

    def __init__(self, pool: ThreadPoolExecutor, call: Callable[[], Any], listener: Listener) -> None:
        self.released, self._listener = threading.Event(), listener
        self._future = pool.submit(self._run, call)
        self.done, self.result = self._future.done, self._future.result

    def _run(self, call: Callable[[], Any]) -> Any:
        before = current_task.set(self)
        try:
            return call()
        finally:
            current_task.reset(before)

    @property
    def status(self) -> str:
        """Dask's word for how the call stands."""
        return "pending" if not self.done() else "error" if self._future.exception() else "finished"

    def release(self) -> None:
        """Nobody wants the result: do not begin the call, or tell it to stop."""
        self.released.set()
        self._future.cancel()

    def log_event(self, topic: str, message: bytes) -> None:
        """Publish a message, as a Dask worker does."""
        self._listener((time.time(), message))


class Threads:
    """Takes tasks as a Dask client does, and runs them in the order in which they came."""

    def __init__(self, count: int, listener: Listener) -> None:
        self._pool, self._listener = ThreadPoolExecutor(count), listener

    def submit(self, function: Callable[..., Any], *arguments: Any, **dask_options: Any) -> Task:
        """Run the function when a thread is free."""
        return Task(self._pool, lambda: function(*arguments), self._listener)

    def close(self) -> None:
        """Wait for the running tasks, which must have been told to stop."""
        self._pool.shutdown(cancel_futures=True)
