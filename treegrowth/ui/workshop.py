"""What all the learners of one server share."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from treegrowth import places
from treegrowth.classroom import keys
from treegrowth.classroom.records import Records
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.lesson import Preparation
from treegrowth.ui import addresses
from treegrowth.ui.launch_notice import announce


class Workshop:
    def __init__(self) -> None:
        self.records = Records(places.records() / "learners.sqlite")
        self.key = keys.instructor_key(places.records() / "instructor.key")
        self.brake = keys.Brake()
        self.fitter = Fitter()
        self.preparation = Preparation(self.fitter)
        self.opens_browser = False

    def close(self) -> None:
        self.fitter.close()
        self.records.close()


@cache
def workshop() -> Workshop:
    return Workshop()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    shared = workshop()
    shared.preparation.start(with_fits=os.environ.get("TREEGROWTH_FIT_AHEAD") != "0")
    addresses.send_without_delay()
    announce(shared.key, shared.fitter.invitation, shared.opens_browser)
    try:
        yield
    finally:
        shared.close()
