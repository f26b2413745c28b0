"""The way from a request to a fit. Dask schedules the work; the fitter only hands it over and follows it."""

import logging
import pickle
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from treegrowth.engines import lab_limits, programs
from treegrowth.engines.processes import FitFailure, Limits
from treegrowth.fitting.cache import FitCache
from treegrowth.fitting.chain import Chain
from treegrowth.fitting.cluster import Cluster, Invitation
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.follow_up import follow_up, join
from treegrowth.fitting.job import Job, Stage
from treegrowth.fitting.queue import Queue
from treegrowth.fitting.request import Request
from treegrowth.posterior.target import Posterior, Q
from treegrowth.refusal import Refusal, positive_setting

_PROGRESS_TOPIC = "chain-progress"


class _Cancelled(Exception):
    pass


class Fitter:
    """The way to a fit: from the cache if it is there, else from one run shared by all who ask."""

    def __init__(self, cache: FitCache | None = None, chain_seconds: float | None = None) -> None:
        self.cache = cache or FitCache()
        self.chain_seconds = chain_seconds or positive_setting("TREEGROWTH_TIME_LIMIT", 1800)
        self.queue = Queue()
        self.invitation: Invitation | None = None
        self._builds: dict[str, Any] = {}
        self._cluster: Cluster | None = None
        self._closed = False
        self._cluster_lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def fit(self, request: Request[Q]) -> Fit[Q]:
        return self.cache.get(request) or self.start(request).result()

    def start(self, request: Request[Any], learner: str = "", background: bool = False) -> Job:
        """Run the request, unless an equal one is running already."""
        job, is_new = self.queue.enter(request, learner, background)
        if is_new:
            threading.Thread(target=self._follow, args=(job,), daemon=True).start()
        return job

    def cores(self) -> int:
        """Those of every machine that has joined."""
        cluster = self._cluster
        return sum(cluster.client.nthreads().values()) if cluster and cluster.is_alive() else 0

    def close(self) -> None:
        self._closed = True
        for job in self.queue.live():
            job.unwanted.set()
        with self._cluster_lock:
            if self._cluster:
                self._cluster.close()
                self._cluster = None

    def client(self) -> Any:
        """The Dask client, after starting the cluster if it is not running."""
        with self._cluster_lock:
            if self._closed:
                raise _Cancelled
            if self._cluster is None or not self._cluster.is_alive():
                if self._cluster:
                    self._cluster.close()
                self._builds.clear()
                self._cluster = Cluster(self.invitation)
                self._cluster.client.subscribe_topic(_PROGRESS_TOPIC, self._hear)
            return self._cluster.client

    def _hear(self, event: tuple[float, bytes]) -> None:
        job_id, chain, progress = pickle.loads(event[1])
        for job in self.queue.live():
            if job.id == job_id:
                job.progress_by_chain[chain] = progress

    def _follow(self, job: Job) -> None:
        try:
            fit = self._run(job)
            self.cache.put(fit)
            job.fit, job.reached = fit, Stage.DONE
            self.queue.forget_ending(job.request)
        except Exception as error:
            job.reached = Stage.CANCELLED if job.unwanted.is_set() else Stage.FAILED
            if job.reached is Stage.FAILED:
                job.failure = _explain(error)
        finally:
            job.ended.set()

    def _run(self, job: Job) -> Fit[Any]:
        while not self.queue.admit(job):
            job.reached = Stage.HELD
            if job.unwanted.wait(0.1):
                raise _Cancelled
        request, client = job.request, self.client()

        def submit(function: Callable[..., Any], *arguments: Any, urgency: int = 0) -> Any:
            return client.submit(function, *arguments, pure=False, priority=job.priority + urgency)

        if request.from_lab:
            job.reached = Stage.COMPILING
            self._gather(job, [submit(_task, "build_for_lab", request.code)])
            job.reached = Stage.TRYING
            (outline,) = self._gather(job, [submit(_task, "outline", request, lab_limits.trial())])
            request = job.request = request.outlined(outline)
        elif not programs.executable(request.code).exists():
            job.reached = Stage.COMPILING
            with self._cluster_lock:
                build = self._builds.get(request.code)
                if build is None or build.done():
                    build = self._builds[request.code] = submit(programs.build, request.code)
            self._gather(job, [build], shared=True)
        job.reached = Stage.WAITING
        arguments = (lab_limits.sampling() if request.from_lab else Limits(self.chain_seconds), _PROGRESS_TOPIC, job.id)
        chains: list[Chain] = self._gather(
            job, [submit(_task, "sample", request, chain, *arguments) for chain in range(request.settings.chains)]
        )
        job.reached = Stage.DIAGNOSING
        posterior = Posterior(
            request.target,
            np.stack([c.draws for c in chains]),
            join(np.stack, [c.sampler for c in chains]),
            join(np.stack, [c.derived for c in chains]),
        )

        def on_workers(function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
            return self._gather(job, [submit(function, *arguments, urgency=50) for arguments in calls])

        estimates = follow_up(posterior, on_workers) | join(np.stack, [c.estimates for c in chains])
        return Fit(request, posterior, estimates, sum(c.seconds for c in chains))

    def _gather(self, job: Job, futures: list[Any], shared: bool = False) -> list[Any]:
        """Wait for all the results. On a cancel or the first failure, call off the rest."""
        try:
            while not all(future.done() for future in futures):
                # Hundreds of jobs may stand in the queue, and those need not be looked at so often.
                if job.unwanted.wait(0.02 if job.progress_by_chain or time.monotonic() < job.asked_at + 5 else 0.2):
                    raise _Cancelled
                if self._cluster is None or not self._cluster.is_alive():
                    raise FitFailure("The workers stopped during the fit; trying again will restart them.")
                for future in futures:
                    if future.status == "error":
                        future.result()
            return [future.result() for future in futures]
        finally:
            if not shared:
                for future in futures:
                    future.release()


def _task(name: str, *arguments: Any) -> Any:
    # The app never imports the workers' module, which loads slow libraries ahead of need.
    from treegrowth.fitting import tasks

    return getattr(tasks, name)(*arguments)


def _explain(error: Exception) -> FitFailure:
    if isinstance(error, FitFailure):
        return error
    if isinstance(error, Refusal):
        return FitFailure(str(error))
    logging.getLogger(__name__).error("A fit failed", exc_info=error)
    cause = "".join(traceback.format_exception_only(error))
    return FitFailure(f"The fit could not be completed ({type(error).__name__}).", cause)
