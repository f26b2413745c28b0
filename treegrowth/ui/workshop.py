"""What all the learners of one server share."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from treegrowth import places
from treegrowth.classroom.records import Records
from treegrowth.fitting.jobs import Fitter
from treegrowth.fitting.lesson import Preparation


class Workshop:
    def __init__(self) -> None:
        self.records = Records(places.records() / "learners.sqlite")
        self.fitter = Fitter()
        self.preparation = Preparation(self.fitter)

    def close(self) -> None:
        self.fitter.close()
        self.records.close()


@cache
def workshop() -> Workshop:
    return Workshop()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    workshop().preparation.start(with_fits=os.environ.get("TREEGROWTH_FIT_AHEAD") != "0")
    try:
        yield
    finally:
        workshop().close()
