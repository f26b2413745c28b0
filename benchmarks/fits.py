"""The lesson's Gompertz fit, from request to diagnosis and ribbons, against the plain program."""

import json
import logging
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import cmdstanpy
import numpy as np

from benchmarks.harness import default_stand, serving
from benchmarks.visitor import Visitor
from treegrowth.checks import predictive
from treegrowth.engines import programs
from treegrowth.fitting.cluster import worker_count
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.request import Request, request_for
from treegrowth.lesson.step_fits import TIMESCALE, StepFits
from treegrowth.posterior import estimators
from treegrowth.posterior.estimators import RIBBON_QUANTILES

PLAIN = Path(__file__).with_name("plain_gompertz.stan")


def time_plain(request: Request) -> tuple[float, float]:
    """Seconds, and the mean of sigma. It has our settings, starting values, cores and diagnostics."""
    trees: Any = request.target.trees
    given, settings = request.sampler_input(), request.spec.sampler
    grid = trees.year_grid - trees.reference_year
    data = json.loads(given.data) | {"first": trees.first + 1, "last": trees.last + 1}
    cmdstanpy.utils.get_logger().setLevel(logging.ERROR)
    model = cmdstanpy.CmdStanModel(exe_file=programs.build(PLAIN.read_text(), from_lab=True))
    estimators.chain_ess(np.random.default_rng(0).random((50, 1)))  # ArviZ's import is not to be timed
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        fit = model.sample(
            data | {"N_grid": len(grid), "grid": grid},
            chains=settings.chains,
            parallel_chains=worker_count(),
            seed=settings.seed,
            iter_warmup=settings.warmup,
            iter_sampling=settings.draws,
            inits=list(map(json.loads, given.starts)),
            output_dir=folder,
            show_progress=False,
        )
        columns = np.moveaxis(fit.draws(), 1, 0)
        np.quantile(fit.stan_variable("predicted"), RIBBON_QUANTILES, axis=0)
    first = fit.column_names.index("d0[1]")
    draws = columns[:, :, first : first + len(request.target.columns)]
    estimators.describe_pooled(draws, columns[:, :, fit.column_names.index("divergent__")].ravel() > 0)
    for chain in draws:
        estimators.describe_chain(chain)
    return time.perf_counter() - started, float(draws[:, :, -1].mean())


def time_ours(fitter: Fitter, request: Request) -> tuple[float, Fit]:
    programs.build(request.target.code)
    started = time.perf_counter()
    fit = fitter.start(request).result()
    trees = fit.target.trees
    predictive.ribbons(fit.posterior, list(range(min(len(trees), 18))), trees.year_grid)
    verdict = fit.diagnosis.verdict
    seconds = time.perf_counter() - started
    print(f"{request.spec.model}, {len(trees)} trees: {seconds:.1f} s, {verdict}", flush=True)
    return seconds, fit


def time_cached_page() -> float:
    with serving() as server, Visitor(server.url) as visitor:
        visitor.when_fitted(visitor.open("gompertz"))
        return statistics.median(visitor.open("gompertz").seconds for _ in range(9))


def run() -> dict[str, Any]:
    stand = default_stand()
    fits = StepFits(stand.source.name)
    request = request_for(fits.spec("gompertz"))
    plain_seconds, plain_sigma = time_plain(request)
    print(f"plain program: {plain_seconds:.1f} s", flush=True)
    with Fitter() as fitter:
        fitter.client()  # the app's workers are running before a learner asks
        seconds, fit = time_ours(fitter, request)
        timescale_seconds, timescale = time_ours(fitter, request_for(fits.spec(TIMESCALE)))
    return {
        "data": stand.source.name,
        "cores": worker_count(),
        "plain_seconds": round(plain_seconds, 1),
        "gompertz_seconds": round(seconds, 1),
        "speedup": round(plain_seconds / seconds, 2),
        "plain_sigma": round(plain_sigma, 3),
        "gompertz_sigma": round(fit.summary.loc["sigma", "mean"], 3),
        "timescale_seconds": round(timescale_seconds, 1),
        "timescale_speedup": round(plain_seconds / timescale_seconds, 1),
        "timescale_smallest_ess": round(timescale.diagnosis.smallest_ess),
        "cached_page_seconds": round(time_cached_page(), 3),
    }
