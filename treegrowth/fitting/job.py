"""A job: one request on its way to being a fit."""

import math
import threading
import time
import uuid
from enum import StrEnum
from typing import Any

from treegrowth.diagnostics.so_far import ChainProgress
from treegrowth.engines.processes import FitFailure
from treegrowth.engines.toolchain import find_toolchain
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.request import Request

UNWATCHED_SECONDS = 10
"""A job that no page has shown for this long has nobody waiting for it."""


class Stage(StrEnum):
    """How far a job has come, in the words that a page shows."""

    STARTING = "Starting the workers"
    INSTALLING = "Installing CmdStan"
    COMPILING = "Compiling the Stan program"
    TRYING = "Taking a trial draw"
    HELD = "Waiting for your other fits"
    WAITING = "Waiting for a free core"
    SAMPLING = "Sampling"
    DIAGNOSING = "Checking the draws"
    DONE = "Done"
    CANCELLED = "Cancelled"
    FAILED = "Failed"


class Job:
    """The run of one request, shared by all who ask for it."""

    def __init__(self, request: Request, background: bool) -> None:
        self.asked, self.background = request, background
        self.request = request
        """As it is run: perhaps on the stand-in engine, and with a lab program's outline."""
        self.stanli_lacks = ""
        """Why a lab program has gone to CmdStan, in stanli's words."""
        self.first_look: Job | None = None
        """A short run of the same model, whose result is shown as provisional until this one ends."""
        self.is_first_look = False
        self.id = uuid.uuid4().hex
        self.progress_by_chain: dict[int, ChainProgress] = {}
        self.fit: Fit[Any, Any] | None = None
        self.failure: FitFailure | None = None
        self.ended = threading.Event()
        self.unwanted = threading.Event()
        self.stopped = False
        self.resample = False
        """Whether to sample even if the draws are cached."""
        self.waiting: set[str] = set()
        """The learners who have asked for it."""
        self.reached = Stage.STARTING
        self.asked_at = time.monotonic()
        self.admitted = False
        """Whether it has been let past its learners' caps, to the workers."""
        self.watched_until = math.inf

    def note_watcher(self) -> None:
        """A page is showing this job. A command or a script never says so, and counts as waiting to the end."""
        self.watched_until = time.monotonic() + UNWATCHED_SECONDS
        if self.first_look:
            self.first_look.note_watcher()

    @property
    def is_awaited(self) -> bool:
        """Whether someone is waiting for it now."""
        return not self.background and time.monotonic() < self.watched_until

    @property
    def work(self) -> int:
        """Roughly, the cost of one chain."""
        settings = self.request.spec.sampler
        return self.request.target.effort * (settings.warmup + settings.draws)

    @property
    def priority(self) -> int:
        """Short fits go ahead of long ones, and both ahead of those that nobody is waiting for."""
        return -self.work.bit_length() - (0 if self.is_awaited else 100)

    @property
    def stage(self) -> Stage:
        """What the job is doing now."""
        if self.reached is Stage.COMPILING and not find_toolchain().is_installed():
            return Stage.INSTALLING
        draws = self.request.spec.sampler.draws
        is_on_a_core = any(progress.draws < draws for progress in list(self.progress_by_chain.values()))
        return Stage.SAMPLING if self.reached is Stage.WAITING and is_on_a_core else self.reached

    @property
    def share_done(self) -> float:
        """The share of all the chains' iterations that are done."""
        settings = self.request.spec.sampler
        iterations = sum(progress.iteration for progress in list(self.progress_by_chain.values()))
        return iterations / (settings.chains * (settings.warmup + settings.draws))

    def cancel(self, learner: str = "") -> None:
        """Stop the run, unless another learner is waiting for it."""
        self.waiting.discard(learner)
        if not self.waiting:
            self.unwanted.set()

    def stop(self) -> None:
        """Stop the run for everyone, and mark it so that their pages do not ask for it again."""
        self.stopped = True
        self.waiting.clear()
        self.cancel()

    def result(self) -> Fit[Any, Any]:
        """Wait for the fit, or raise the reason why there is none."""
        self.ended.wait()
        if self.fit is None:
            raise self.failure or FitFailure("The fit was cancelled.")
        return self.fit
