"""How fast chains have lately run, and from that how long a job will take."""

import threading

from cachetools import FIFOCache

from treegrowth.diagnostics.so_far import ChainProgress
from treegrowth.fitting.job import Job

REMEMBERED_CHAINS = 200


def _kind(job: Job) -> tuple[object, ...]:
    spec = job.request.spec
    return spec.model, bool(spec.code), job.request.engine, spec.sampler.max_depth


class Pace:
    """The time that each kind of fit takes here: by the clock, which allows for all else that the machine does."""

    def __init__(self) -> None:
        self._chains: FIFOCache[tuple[str, int], tuple[object, float, int]] = FIFOCache(REMEMBERED_CHAINS)
        self._lock = threading.Lock()

    def note(self, job: Job, chain: int, progress: ChainProgress) -> None:
        """Learn from a chain's latest report."""
        if progress.iteration:
            with self._lock:
                work = progress.iteration * job.request.target.effort
                self._chains[job.id, chain] = _kind(job), progress.seconds, work

    def core_seconds_left(self, jobs: list[Job]) -> list[float | None]:
        """For each job, the time that its chains still need, added up; None if nothing of its kind has run yet."""
        totals: dict[object, tuple[float, int]] = {}
        with self._lock:
            for kind, seconds, work in self._chains.values():
                before = totals.get(kind, (0, 0))
                totals[kind] = before[0] + seconds, before[1] + work
        paces = {kind: seconds / work for kind, (seconds, work) in totals.items()}
        return [
            pace * job.work * job.request.spec.sampler.chains * (1 - job.share_done)
            if (pace := paces.get(_kind(job))) is not None
            else None
            for job in jobs
        ]
