"""What runs on a Dask worker. Workers share no disk with the app: all goes in and out through Dask."""

import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import arviz_stats.base  # noqa: F401  (loaded as the worker starts, not during its first fit)
import psutil
from distributed import get_worker, secede

from treegrowth.engines import programs
from treegrowth.engines.processes import FitFailure, Limits, give_way
from treegrowth.fitting import trial
from treegrowth.fitting.chain import Chain, ChainProgress, run_chain
from treegrowth.fitting.request import Request
from treegrowth.refusal import positive_setting

TURN_SECONDS = positive_setting("TREEGROWTH_TURN_SECONDS", 15)
"""Of processor time. After that a chain frees its core for the next in line, and runs on behind it."""
_room_for_long_chains = threading.Semaphore(8)


@contextmanager
def _watching() -> Iterator[Callable[[psutil.Process], None]]:
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    stepped_aside = False

    def watch(child: psutil.Process) -> None:
        nonlocal stepped_aside
        # Dask does not interrupt a running task; it only marks it.
        if task.state == "cancelled":
            raise FitFailure("The fit was cancelled.")
        is_long = child.cpu_times().user > TURN_SECONDS
        if is_long and not stepped_aside and _room_for_long_chains.acquire(blocking=False):
            stepped_aside = True
            at_the_end.callback(_room_for_long_chains.release)
            secede()
            give_way(child, 19)

    with ExitStack() as at_the_end:
        yield watch


def build_for_lab(code: str) -> None:
    with _watching() as watch:
        programs.build(code, True, watch)


def outline(request: Request[Any], limits: Limits) -> tuple[str, ...]:
    with _watching() as watch:
        return trial.outline(request, limits, watch)


def sample(request: Request[Any], chain: int, limits: Limits, topic: str, job: str) -> Chain:
    worker = get_worker()

    def report(progress: ChainProgress) -> None:
        worker.log_event(topic, pickle.dumps((job, chain, progress)))

    with _watching() as watch:
        return run_chain(request, chain, limits, report, watch)
