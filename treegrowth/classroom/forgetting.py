"""Making sure that nothing is left of an upload that has been removed or replaced."""

from treegrowth.data.cleaning import clean
from treegrowth.data.reading.names import simplified
from treegrowth.data.reading.tables import read_tables, read_together
from treegrowth.data.ring_records import select
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.request import forget_requests
from treegrowth.rings.ring_arrays import arrays_of

PATIENCE_SECONDS = 30


def forget_fits(fitter: Fitter, owner: str) -> None:
    """Stop and delete every fit whose key starts with `owner`, be it queued, running or finished."""
    jobs = fitter.queue.drop(owner)
    for job in jobs:
        job.stop()
    # One that has just finished sampling may still be storing its fit.
    for job in jobs:
        job.ended.wait(PATIENCE_SECONDS)
    fitter.cache.erase(owner)


def forget_tables() -> None:
    """Empty the memory caches that may hold part of an upload."""
    for cached in (read_tables, read_together, simplified, clean, select, arrays_of):
        cached.cache_clear()
    forget_requests()
