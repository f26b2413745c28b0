"""The way from a request to a fit. Dask schedules the work; the fitter only hands it over and follows it."""

import logging
import pickle
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from cachetools import TTLCache, cachedmethod

from treegrowth.engines import cmdstan, lab_limits, stanli
from treegrowth.engines.processes import FitFailure, Limits
from treegrowth.engines.sampler_input import Engine
from treegrowth.fitting import tasks
from treegrowth.fitting.cache import FitCache
from treegrowth.fitting.chain import Chain
from treegrowth.fitting.cluster import Cluster, Invitation, worker_count
from treegrowth.fitting.fit import AnyFit, Fit, Sample
from treegrowth.fitting.job import Job, Stage
from treegrowth.fitting.queue import Queue
from treegrowth.fitting.request import Request
from treegrowth.fitting.threads import Threads
from treegrowth.lab.lab_target import LabTarget
from treegrowth.posterior.estimators import Estimates, blocks_for_workers, describe_pooled, joined
from treegrowth.posterior.target import NoResults, Posterior
from treegrowth.refusal import Refusal, positive_setting

_PROGRESS_TOPIC = "chain-progress"
FIRST_LOOK, FIRST_LOOK_DEPTH = {"chains": 4, "warmup": 200, "draws": 100}, 8
FIRST_LOOK_SHARE = 0.28
"""The most of a fit's iterations that are worth spending twice. A lab program's usual fit is too short for that."""
LONG_FIT_SECONDS, LONG_WAIT_SECONDS = 6, 15
"""A fit gets a first look if it needs this long of one core, and must wait this long for other fits."""
MOST_NUMBERS_ON_THREADS = 3_000_000
"""Threads take turns at the estimates. With more draws than this, that costs more than starting a cluster."""


class _Cancelled(Exception):
    pass


class Fitter:
    """The way to a fit: from the cache if it is there, else from one run shared by all who ask."""

    def __init__(self, cache: FitCache | None = None, chain_seconds: float | None = None, alone: bool = False) -> None:
        """A fitter that is `alone` serves one caller and no pages, and so starts no cluster for a small fit."""
        self._threads = Threads(worker_count(), self._hear) if alone and worker_count() else None
        self.cache = cache or FitCache()
        self.chain_seconds = chain_seconds or positive_setting("TREEGROWTH_TIME_LIMIT", 1800)
        self.queue = Queue()
        self.invitation: Invitation | None = None
        self._builds: dict[str, Any] = {}
        self._cluster: Cluster | None = None
        self._closed = False
        self._cluster_lock = threading.RLock()
        self._look_lock = threading.Lock()
        # Every waiting page asks, and the answer comes from the scheduler.
        self._counted_cores: TTLCache[Any, int] = TTLCache(1, ttl=1)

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

    def warm_up(self) -> None:
        """Start the workers in the background, for a fit that is likely to be asked for soon."""

        def start() -> None:
            with suppress(Refusal, _Cancelled):
                self.client()

        if self._cluster is None:
            threading.Thread(target=start, daemon=True).start()

    def look_ahead(self, job: Job) -> None:
        """If a long fit stands behind others, start a short run of it that will pass them. The fit is not changed."""
        if job.first_look or job.reached is not Stage.WAITING or not (outlook := self.queue.outlook(job)):
            return
        if outlook.own < LONG_FIT_SECONDS or outlook.ahead < LONG_WAIT_SECONDS * self.cores():
            return
        request = job.request
        depth = min(FIRST_LOOK_DEPTH, request.spec.sampler.max_depth)
        short = Job(replace(request, spec=request.spec.sampling(**FIRST_LOOK, max_depth=depth)), job.background)
        short.is_first_look, short.admitted, short.asked_at = True, True, job.asked_at
        with self._look_lock:
            if job.first_look or job.ended.is_set() or short.work > FIRST_LOOK_SHARE * job.work:
                return
            job.first_look = short
        job.note_watcher()
        threading.Thread(target=self._follow, args=(short,), daemon=True).start()

    def seconds_left(self, job: Job) -> float | None:
        """An estimate of the time until a job's last draw, if there is yet anything to go by."""
        if (outlook := self.queue.outlook(job)) is None:
            return None
        cores = max(self.cores(), 1)
        return outlook.ahead / cores + outlook.own / min(cores, job.request.spec.sampler.chains)

    @cachedmethod(lambda self: self._counted_cores, lock=lambda self: self._look_lock)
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
        if self._threads:
            self._threads.close()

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

    def _workers_for(self, job: Job) -> Any:
        is_small = job.request.numbers <= MOST_NUMBERS_ON_THREADS
        return self._threads if self._threads and is_small and self._cluster is None else self.client()

    def _hear(self, event: tuple[float, bytes]) -> None:
        job_id, chain, progress = pickle.loads(event[1])
        for job in self.queue.with_first_looks():
            if job.id == job_id:
                job.progress_by_chain[chain] = progress
                self.queue.pace.note(job, chain, progress)

    def _follow(self, job: Job) -> None:
        try:
            if job.is_first_look:
                job.fit, job.reached = Fit(job.request, *self._sample(job), NoResults()), Stage.DONE
                return
            fit = self._run(job)
            self.cache.put(fit)
            job.fit, job.reached = fit, Stage.DONE
            self.queue.forget_ending(job.asked)
        except Exception as error:
            job.reached = Stage.CANCELLED if job.unwanted.is_set() else Stage.FAILED
            if job.reached is Stage.FAILED:
                job.failure = _explain(error)
        finally:
            with self._look_lock:
                job.ended.set()
            if job.first_look:
                job.first_look.unwanted.set()

    def _run(self, job: Job) -> AnyFit:
        # Another job may be making these very draws, for other results.
        while not self.queue.admit(job) or self.queue.has_earlier_twin(job):
            job.reached = Stage.HELD
            if job.unwanted.wait(0.1):
                raise _Cancelled
        if (sample := self._cached_sample(job)) is None:
            self._workers_for(job)  # while the job still says that it is starting the workers
            if job.request.spec.code:
                self._try_out(job)
            else:
                self._choose_engine(job)
            sample = self._sample(job)
        job.reached = Stage.DIAGNOSING
        results = sample.posterior.target.results(sample.posterior, partial(self._on_workers, job))
        return Fit(job.request, *sample, results)

    def _cached_sample(self, job: Job) -> Sample | None:
        for request in () if job.resample else (job.asked, job.asked.stand_in):
            if request and (sample := self.cache.sample(request)):
                job.request = request
                return sample
        return None

    def _choose_engine(self, job: Job) -> None:
        """Nobody waits for CmdStan to compile one of the workshop's programs, unless they insist on it."""
        request = job.request
        if request.engine is Engine.CMDSTAN and not cmdstan.is_ready(request.target.code):
            if request.stand_in:
                job.request = request.stand_in
            else:
                self._compile(job, request.target.code)

    def _try_out(self, job: Job) -> None:
        """Learn a lab program's outline from one draw, and hand it to CmdStan if stanli cannot run it."""
        request, given = job.request, job.request.sampler_input()
        assert isinstance(request.target, LabTarget)
        try:
            if request.engine is Engine.CMDSTAN:
                job.reached = Stage.COMPILING
                self._on_workers(job, tasks.build_for_lab, [(given.code,)])
            job.reached = Stage.TRYING
            call = (given, request.target.program.parameters, lab_limits.trial())
            job.request = request.outlined(*self._on_workers(job, tasks.outline, [call]))
        except Refusal as refusal:
            log = getattr(refusal, "log", "")
            lacks = job.stanli_lacks or stanli.lacking(log)
            if not lacks:
                raise
            if request.stand_in is None:
                then = f"It went to CmdStan. {refusal}" if request.is_stand_in else "Try the engine cmdstan."
                raise FitFailure(f"stanli cannot run this program ({lacks}). {then}", log) from refusal
            job.request, job.stanli_lacks = request.stand_in, lacks
            self._try_out(job)

    def _on_workers(self, job: Job, function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
        client, priority = self._workers_for(job), job.priority

        def submit(number: int) -> Any:
            # A fit that has its draws goes ahead of those that have none. So does a first look's first chain, so that
            # everyone in a crowd soon sees draws. Among equals, the job that was asked for first goes first.
            bonus = 50 if job.reached is Stage.DIAGNOSING else job.is_first_look and number == 0
            return client.submit(function, *calls[number], pure=False, priority=priority + bonus - job.asked_at / 1e9)

        def keep_in_line() -> None:
            # Dask cannot change a task's priority, so a chain that has not begun is handed in again.
            nonlocal priority
            if job.reached is Stage.WAITING and priority != job.priority:
                priority = job.priority
                for chain in set(range(len(calls))) - set(job.progress_by_chain):
                    futures[chain].release()
                    futures[chain] = submit(chain)

        futures = list(map(submit, range(len(calls))))
        try:
            return self._gather(job, client, futures, keep_in_line)
        finally:
            for future in futures:
                future.release()

    def _sample(self, job: Job) -> Sample:
        given, target = job.request.sampler_input(), job.request.target
        limits = lab_limits.sampling() if given.from_lab else Limits(self.chain_seconds)
        job.reached = Stage.WAITING
        calls = [(given, target, n, limits, _PROGRESS_TOPIC, job.id) for n in range(len(given.starts))]
        chains: list[Chain] = self._on_workers(job, tasks.sample, calls)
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
                build = self._builds[code] = client.submit(tasks.build, code, pure=False, priority=job.priority)
        self._gather(job, client, [build])

    def _gather(
        self, job: Job, client: Any, futures: list[Any], meanwhile: Callable[[], None] = lambda: None
    ) -> list[Any]:
        """Wait for all the results, or raise on a cancel or the first failure."""
        while not all(future.done() for future in futures):
            # Hundreds of jobs may stand in the queue, and those need not be looked at so often.
            is_near = job.stage is not Stage.WAITING or time.monotonic() < job.asked_at + 5 or job.share_done == 1
            if job.unwanted.wait(0.02 if is_near else 0.2):
                raise _Cancelled
            if client is not self._threads and (self._cluster is None or not self._cluster.is_alive()):
                raise FitFailure("The workers stopped during the fit; trying again will restart them.")
            for future in futures:
                if future.status == "error":
                    future.result()
            meanwhile()
        return [future.result() for future in futures]


def _explain(error: Exception) -> FitFailure:
    if isinstance(error, FitFailure):
        return error
    if isinstance(error, Refusal):
        return FitFailure(str(error))
    logging.getLogger(__name__).error("A fit failed", exc_info=error)
    cause = "".join(traceback.format_exception_only(error))
    return FitFailure(f"The fit could not be completed ({type(error).__name__}).", cause)
