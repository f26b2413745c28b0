"""How long the lesson's preparation will still take."""

import time
from typing import NoReturn

from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.job import Job
from treegrowth.fitting.request import request_for
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson.preparation import PlannedFit
from treegrowth.words import count


class _Needs(Exception):
    def __init__(self, spec: FitSpec) -> None:
        self.spec = spec


def _like(step: PlannedFit) -> FitSpec:
    """A step's spec; or, if that depends on another fit, the spec of that fit, which it varies."""

    def needs(spec: FitSpec) -> NoReturn:
        raise _Needs(spec)

    try:
        return step.spec(needs)
    except _Needs as other:
        return other.spec


def _work(job: Job) -> int:
    return job.work * job.request.spec.sampler.chains


class TimeLeft:
    """An estimate from the pace of each kind of fit so far, or the average pace for a kind that has not yet run."""

    def __init__(self, steps: list[PlannedFit], fitter: Fitter, engine: str) -> None:
        self._fitter, self._began = fitter, time.monotonic()
        requests = {step: request_for(_like(step).replace(engine=engine)) for step in steps}
        self._to_make = {step: Job(asked, True) for step, asked in requests.items() if not fitter.cache.get(asked)}

    def seconds(self) -> float:
        """Until the last fit is made; 0 if there is nothing yet to go by."""
        done = sum(_work(job) for step, job in self._to_make.items() if step.ended.is_set())
        if not done:
            return 0
        left = [step.job or job for step, job in self._to_make.items() if not step.ended.is_set()]
        average, cores = (time.monotonic() - self._began) / done, max(self._fitter.cores(), 1)
        return sum(
            average * _work(job) * (1 - job.share_done) if known is None else known / cores
            for job, known in zip(left, self._fitter.queue.pace.core_seconds_left(left), strict=True)
        )


def in_words(seconds: float, doing: str) -> str:
    """The end of a line of progress, or nothing if the wait is too short to mention."""
    if seconds < 5:
        return ""
    amount = count(round(seconds / 60), "minute") if seconds >= 55 else count(5 * round(seconds / 5), "second")
    return f". About {amount} of {doing} left."
