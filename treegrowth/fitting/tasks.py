"""What runs on a Dask worker. Workers share no disk with the app: all goes in and out through Dask."""

import pickle
from typing import Any

import arviz_stats.base  # noqa: F401  (loaded as the worker starts, not during its first fit)
from distributed import get_worker

from treegrowth.fitting.chain import Chain, Glimpse, run_chain
from treegrowth.fitting.processes import FitFailure
from treegrowth.fitting.request import Request


def sample(request: Request[Any], chain: int, seconds: float, topic: str, job: str) -> Chain:
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def report(glimpse: Glimpse) -> None:
        worker.log_event(topic, pickle.dumps((job, chain, glimpse)))

    def check_wanted() -> None:
        # Dask does not interrupt a running task; it only marks it.
        if task.state == "cancelled":
            raise FitFailure("The fit was cancelled.")

    return run_chain(request, chain, seconds, report, check_wanted)
