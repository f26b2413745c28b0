"""`tg.fit`."""

import atexit
import os
import uuid
from functools import cache
from typing import Any

from treegrowth.api import console
from treegrowth.api.describing import Data, describe
from treegrowth.api.result import FitResult
from treegrowth.fitting.fitter import Fitter
from treegrowth.growth.forecast import check_forecast


@cache
def shared_fitter() -> Fitter:
    """A cluster starts only with the first large fit. It serves every later one, and ends with this process."""
    fitter = Fitter(alone=True)
    atexit.register(fitter.close)
    return fitter


def fit(
    model: str | os.PathLike[str] | None = None,
    data: Data = None,
    *,
    forecast: float | None = None,
    no_cache: bool = False,
    quiet: bool = False,
    **options: Any,
) -> FitResult:
    """Fit a model, such as "gompertz" or "my_program.stan", and diagnose the fit.

    `data` is a name such as "av06", a file, a DataFrame, or what `tg.read` gave. All its trees are used unless an
    option says otherwise. The options are those of `treegrowth fit`, as keywords:

        first=22, drop=["ID"], species=["TSHE"], plot="1", min_visits=3     which trees
        noise="student-t", prior={"growth_rate": 3}                         the model
        driver=["size", "canopy"], forecast=2040, climate="weather.csv"    drivers and forecasts
        seed=1, chains=4, warmup=1000, draws=1000, target_acceptance=0.9    the sampler
        units="mm", id="tag", rings=["cores.rwl"], area=0.1                 how to read your own files

    Fits are cached on disk; `no_cache=True` samples again. `quiet=True` hides the notes and the progress.
    """
    request = describe(model, data, options, (lambda *notes: None) if quiet else console.tell)
    if forecast is not None:
        check_forecast(request.target, forecast)
    fitter = shared_fitter()
    if not no_cache and (cached := fitter.cache.get(request)):
        return FitResult(cached, True, forecast)
    caller = uuid.uuid4().hex
    job = fitter.start(request, caller, resample=no_cache)
    try:
        console.wait_for(job, quiet)
    except BaseException:
        # A notebook lives on after an interrupt, and so would the chains.
        job.cancel(caller)
        job.ended.wait(5)
        raise
    if job.failure and job.failure.log:
        job.failure.add_note(job.failure.log)
    return FitResult(job.result(), False, forecast)
