"""What runs on a Dask worker. Workers share no disk with the app: all goes in and out through Dask."""

import pickle
from typing import Any

import arviz_stats.base  # noqa: F401  (loaded as the worker starts, not during its first fit)
from distributed import get_worker

from treegrowth.engines import programs
from treegrowth.engines.processes import Limits
from treegrowth.fitting import trial
from treegrowth.fitting.chain import Chain, ChainProgress, run_chain
from treegrowth.fitting.request import Request
from treegrowth.fitting.watching import watching


def build_for_lab(code: str) -> None:
    with watching() as watch:
        programs.build(code, True, watch)


def outline(request: Request[Any], limits: Limits) -> tuple[str, ...]:
    with watching() as watch:
        return trial.outline(request, limits, watch)


def sample(request: Request[Any], chain: int, limits: Limits, topic: str, job: str) -> Chain:
    worker = get_worker()

    def report(progress: ChainProgress) -> None:
        worker.log_event(topic, pickle.dumps((job, chain, progress)))

    with watching() as watch:
        return run_chain(request, chain, limits, report, watch)
