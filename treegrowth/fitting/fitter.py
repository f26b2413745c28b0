"""The way from a request to a fit. Dask schedules the work; the fitter only hands it over and follows it."""

import logging
import pickle
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np

from treegrowth.engines import lab_limits, programs
from treegrowth.engines.processes import FitFailure, Limits
from treegrowth.fitting.cache import FitCache
from treegrowth.fitting.chain import Chain
from treegrowth.fitting.cluster import Cluster, Invitation
from treegrowth.fitting.fit import AnyFit, Fit, Sample
from treegrowth.fitting.job import Job, Stage
from treegrowth.fitting.queue import Queue
from treegrowth.fitting.request import Request
from treegrowth.lab.lab_target import LabTarget
from treegrowth.posterior.estimators import Estimates, blocks_for_workers, describe_pooled, joined
from treegrowth.posterior.target import Posterior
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

    def fit(self, request: Request) -> Fit[Any, Any]:
        """The fit, after waiting for it if need be."""
        return self.cache.get(request) or self.start(request).result()

    def start(self, request: Request, learner: str = "", background: bool = False, resample: bool = False) -> Job:
        """Run the request, unless an equal one is running already."""
        job, is_new = self.queue.enter(request, learner, background)
        if is_new:
            job.resample = resample
            threading.Thread(target=self._follow, args=(job,), daemon=True).start()
        return job

    def cores(self) -> int:
        """How many cores can run fits, on all the machines that have joined."""
        cluster = self._cluster
        return sum(cluster.client.nthreads().values()) if cluster and cluster.is_alive() else 0

    def close(self) -> None:
        """Cancel every job and stop the workers."""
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

    def _run(self, job: Job) -> AnyFit:
        # Another job may be making these very draws, for other results.
        while not self.queue.admit(job) or self.queue.has_earlier_twin(job):
            job.reached = Stage.HELD
            if job.unwanted.wait(0.1):
                raise _Cancelled
        request = job.request
        sample = (None if job.resample else self.cache.sample(request)) or self._sample(job)
        job.reached = Stage.DIAGNOSING
        return Fit(request, *sample, sample.posterior.target.results(sample.posterior, partial(self._on_workers, job)))

    def _on_workers(self, job: Job, function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
        # A fit that has its draws goes ahead of those that have none.
        priority, client = job.priority + (50 if job.reached is Stage.DIAGNOSING else 0), self.client()
        return self._gather(job, [client.submit(function, *each, pure=False, priority=priority) for each in calls])

    def _sample(self, job: Job) -> Sample:
        self.client()  # while the job still says that it is starting the workers
        given, limits = job.request.sampler_input(), Limits(self.chain_seconds)
        if isinstance(target := job.request.target, LabTarget):
            job.reached, limits = Stage.COMPILING, lab_limits.sampling()
            self._on_workers(job, _task, [("build_for_lab", given.code)])
            job.reached = Stage.TRYING
            (outline,) = self._on_workers(
                job, _task, [("outline", given, target.program.parameters, lab_limits.trial())]
            )
            job.request = job.request.outlined(outline)
        elif not programs.executable(given.code).exists():
            self._compile(job, given.code)
        job.reached, target = Stage.WAITING, job.request.target
        calls = [("sample", given, target, n, limits, _PROGRESS_TOPIC, job.id) for n in range(len(given.starts))]
        chains: list[Chain] = self._on_workers(job, _task, calls)
        job.reached = Stage.DIAGNOSING
        sampler, derived = joined(np.stack, [c.sampler for c in chains]), joined(np.stack, [c.derived for c in chains])
        posterior = Posterior(target, np.stack([chain.draws for chain in chains]), sampler, derived)
        blocks = [(block, posterior.divergent) for block in blocks_for_workers(posterior.draws, axis=2)]
        pooled = joined(np.concatenate, self._on_workers(job, describe_pooled, blocks))
        estimates = Estimates(**pooled, **joined(np.stack, [chain.estimates for chain in chains]))
        return Sample(posterior, estimates, sum(chain.seconds for chain in chains))

    def _compile(self, job: Job, code: str) -> None:
        """One compilation serves every job that needs it, and goes on if they are cancelled."""
        client = self.client()
        job.reached = Stage.COMPILING
        with self._cluster_lock:
            build = self._builds.get(code)
            if build is None or build.done():
                build = self._builds[code] = client.submit(_task, "build", code, pure=False, priority=job.priority)
        self._gather(job, [build], shared=True)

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
