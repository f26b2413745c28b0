"""The jobs of one server, and the caps that keep one learner from starving the rest."""

import threading
from typing import NamedTuple

from treegrowth.fitting.job import Job, Stage
from treegrowth.fitting.pace import Pace
from treegrowth.fitting.request import Request
from treegrowth.refusal import Refusal

RUNNING_PER_LEARNER, QUEUED_PER_LEARNER, QUEUED_IN_ALL = 2, 12, 300
REMEMBERED_ENDINGS = 200


class QueueFull(Refusal):
    """A learner, or the whole server, has too many fits waiting."""


class Outlook(NamedTuple):
    """Estimates in seconds of one core."""

    ahead: float
    """The work that will be done before a job's own."""
    own: float


def _in_order(jobs: list[Job]) -> list[Job]:
    return sorted(jobs, key=lambda job: (not job.admitted, -job.priority, job.asked_at))


def _slot(request: Request) -> str:
    # A request that insists on an engine must not join one that may turn to the other.
    return f"{request.key}-{request.spec.engine}"


class Queue:
    """The jobs under way, and those that lately ended without a fit."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.RLock()
        self.pace = Pace()

    def job(self, request: Request) -> Job | None:
        """The run of this request that is under way, or its last one if that ended without a fit."""
        return self._jobs.get(_slot(request))

    def live(self) -> list[Job]:
        """The unfinished jobs, in the order in which they get the cores."""
        return _in_order([job for job in list(self._jobs.values()) if not job.ended.is_set()])

    def with_first_looks(self) -> list[Job]:
        """The same, with their unfinished first looks among them."""
        jobs = self.live()
        return _in_order(
            jobs + [job.first_look for job in jobs if job.first_look and not job.first_look.ended.is_set()]
        )

    def awaited_by(self, learner: str) -> list[Job]:
        """The unfinished jobs that one learner has asked for."""
        return [job for job in self.live() if learner in job.waiting]

    def place(self, job: Job) -> int | None:
        """A job's place among those that wait for a core; the next to get one is 1."""
        line = [other for other in self.live() if other.stage in (Stage.WAITING, Stage.HELD)]
        return line.index(job) + 1 if job in line else None

    def outlook(self, job: Job) -> Outlook | None:
        """The sampling that stands between a job and its end; None until a chain of its kind has run."""
        jobs = self.with_first_looks()
        if job not in jobs:
            return None
        *ahead, own = self.pace.core_seconds_left(jobs[: jobs.index(job) + 1])
        return None if own is None else Outlook(sum(filter(None, ahead)), own)

    def enter(self, request: Request, learner: str, background: bool) -> tuple[Job, bool]:
        """The job for this request, and whether it is new. Joining an equal job is always allowed."""
        with self._lock:
            job = self._jobs.get(_slot(request))
            is_new = job is None or job.ended.is_set()
            if job is None or is_new:
                self._make_room(learner)
                job = self._jobs[_slot(request)] = Job(request, background)
            job.background &= background
            if learner:
                job.waiting.add(learner)
        return job, is_new

    def _make_room(self, learner: str) -> None:
        if len(self.awaited_by(learner)) >= QUEUED_PER_LEARNER:
            raise QueueFull(f"You have {QUEUED_PER_LEARNER} fits on their way, which is the limit.")
        if len(self.live()) >= QUEUED_IN_ALL:
            raise QueueFull(f"The queue is full, at {QUEUED_IN_ALL} fits.")
        for key in [key for key, old in self._jobs.items() if old.ended.is_set()][:-REMEMBERED_ENDINGS]:
            del self._jobs[key]

    def admit(self, job: Job) -> bool:
        """Let the job through if it is within the cap of any learner who waits for it."""
        with self._lock:
            learners = list(job.waiting)
            job.admitted = not learners or any(job in self._next_for(learner) for learner in learners)
            return job.admitted

    def has_earlier_twin(self, job: Job) -> bool:
        """Whether a job that came before this one is making the same draws."""
        jobs = [other for other in list(self._jobs.values()) if other.admitted and not other.ended.is_set()]
        return any(other.asked.draws_key == job.asked.draws_key and other.asked_at < job.asked_at for other in jobs)

    def _next_for(self, learner: str) -> list[Job]:
        # The newest first among equals: that is the one on the learner's screen.
        own = [job for job in list(self._jobs.values()) if learner in job.waiting and not job.ended.is_set()]
        own.sort(key=lambda job: (not job.is_awaited, not job.admitted, -job.priority, -job.asked_at))
        return own[:RUNNING_PER_LEARNER]

    def drop(self, owner: str) -> list[Job]:
        """Take out and return all the jobs on this owner's uploads, ended or not."""
        with self._lock:
            return [self._jobs.pop(key) for key in list(self._jobs) if key.startswith(owner)]

    def forget_ending(self, request: Request) -> None:
        """Forget how a request's last job ended, so that it can be asked for again."""
        with self._lock:
            if (job := self.job(request)) and (job.fit or job.ended.is_set()):
                del self._jobs[_slot(request)]
