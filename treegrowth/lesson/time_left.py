"""How long the lesson's preparation will still take."""

from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.job import Job
from treegrowth.fitting.request import request_for
from treegrowth.lesson.preparation import PlannedFit, like
from treegrowth.words import count

LEAST_SHARE = 0.03
"""Of the work, that must be done before an estimate is worth giving. The first fits are tiny."""


def _work(job: Job) -> int:
    return job.work * job.request.spec.sampler.chains


class TimeLeft:
    """An estimate from the pace of each kind of fit so far, or the average pace for a kind that has not yet run."""

    def __init__(self, steps: list[PlannedFit], fitter: Fitter, engine: str) -> None:
        self._fitter = fitter
        requests = {step: request_for(like(step).replace(engine=engine)) for step in steps}
        self._to_make = {step: Job(asked, True) for step, asked in requests.items() if not fitter.cache.get(asked)}

    def seconds(self) -> float:
        """Until the last fit is made; 0 if there is nothing yet to go by."""
        pace = self._fitter.queue.pace
        done = [job for step, job in self._to_make.items() if step.ended.is_set()]
        work_done = sum(map(_work, done))
        if work_done <= LEAST_SHARE * sum(map(_work, self._to_make.values())):
            return 0
        average = sum(filter(None, pace.core_seconds_left(done))) / work_done
        left = [step.job or job for step, job in self._to_make.items() if not step.ended.is_set()]
        core_seconds = sum(
            average * _work(job) * (1 - job.share_done) if known is None else known
            for job, known in zip(left, pace.core_seconds_left(left), strict=True)
        )
        return core_seconds / max(self._fitter.cores(), 1)


def in_words(seconds: float, doing: str) -> str:
    """The end of a line of progress, or nothing if the wait is too short to mention."""
    if seconds < 5:
        return ""
    amount = count(round(seconds / 60), "minute") if seconds >= 55 else count(5 * round(seconds / 5), "second")
    return f". About {amount} of {doing} left."
