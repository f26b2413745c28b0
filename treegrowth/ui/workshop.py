"""What all the learners of one server share."""

import gc
import importlib
import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any, NamedTuple

from treegrowth import places
from treegrowth.checks.predictive import retrodict
from treegrowth.classroom import keys
from treegrowth.classroom.store import LearnerStore
from treegrowth.classroom.workspace import offer_shared_uploads
from treegrowth.data.stand import REAL, load_stand
from treegrowth.figures.live import replayed
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.fitter import Fitter
from treegrowth.lesson.preparation import Preparation
from treegrowth.lesson.step_fits import StepFits
from treegrowth.models.curve_target import CurveTarget
from treegrowth.open_files import raise_open_file_limit
from treegrowth.refusal import Refusal
from treegrowth.ui import addresses
from treegrowth.ui.launch_notice import announce

FIRST_PAGE_SECONDS = 3
"""How long the preparation waits for a first visitor, whose page it would slow down."""


def _fits_ahead() -> bool:
    return os.environ.get("TREEGROWTH_FIT_AHEAD") != "0"


def _think_ahead(fit: Fit[Any, Any]) -> None:
    """What every page of a fit begins with, so that its first visitor need not wait for it."""
    _ = fit.diagnosis, fit.summary
    if isinstance(fit.target, CurveTarget):
        retrodict(fit.posterior)
    # A whole class will want to watch the fit that fails.
    if fit.diagnosis.suspects and fit.spec == StepFits.as_taught(fit.spec.data).spec("gompertz"):
        replayed(fit)


class Invitation(NamedTuple):
    """An instructor's call to the class. It is kept in memory only."""

    made: float
    page: str
    link: str


class Workshop:
    """The records, the key, the fitter and the lesson's preparation."""

    def __init__(self) -> None:
        self.store = LearnerStore(places.records() / "learners.sqlite")
        self.key = keys.instructor_key(places.records() / "instructor.key")
        self.rate_limiter = keys.RateLimiter()
        self.fitter = Fitter()
        self.preparation = Preparation(self.fitter, when_ready=_think_ahead)
        offer_shared_uploads(self.store)
        self.invitations: dict[int, Invitation] = {}
        """By class."""
        self.opens_browser = False
        self.has_drawn_a_page = threading.Event()

    def get_ready(self) -> None:
        """Load what the first page needs while its browser is still starting, and then prepare the lesson."""
        importlib.import_module("treegrowth.ui.frame")
        # With data to download or fits to make, the first page is better served by starting at once.
        if REAL in self.preparation.present and (self.fitter.cache.folder / "lesson").is_dir():
            with suppress(Refusal):
                load_stand(REAL)
            self.has_drawn_a_page.wait(FIRST_PAGE_SECONDS)
        self.preparation.start(_fits_ahead())

    def prepare_again(self) -> None:
        """Make the lesson's fits on data that the instructor has just shared."""
        Preparation(self.fitter, when_ready=_think_ahead).start(_fits_ahead(), then_cmdstan=False)

    def close(self) -> None:
        """Stop the workers and close the records."""
        self.fitter.close()
        self.store.close()


@cache
def workshop() -> Workshop:
    """The one workshop of this process."""
    return Workshop()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Start and stop the workshop with the server."""
    raise_open_file_limit()
    shared = workshop()
    threading.Thread(target=shared.get_ready, daemon=True).start()
    # The libraries' objects live for good, and a full collection that looks them over stops every page for 0.2 s.
    gc.freeze()
    addresses.send_without_delay()
    announce(shared.key, shared.fitter.invitation, shared.opens_browser)
    try:
        yield
    finally:
        shared.close()
