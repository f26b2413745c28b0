"""The lesson's Gompertz fits, from request to diagnosis and ribbons, each against a plain program of its model."""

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


def time_plain(request: Request) -> tuple[float, float, float]:
    """Seconds, the mean of sigma and the smallest ESS, with our priors, settings, starts, cores and diagnostics."""
    trees: Any = request.target.trees
    given, settings = request.sampler_input(), request.spec.sampler
    grid = trees.year_grid - trees.reference_year
    data = json.loads(given.data) | {"first": trees.first + 1, "last": trees.last + 1}
    cmdstanpy.utils.get_logger().setLevel(logging.ERROR)
    plain = Path(__file__).with_name(f"plain_{request.spec.base.program}")
    model = cmdstanpy.CmdStanModel(exe_file=programs.build(plain.read_text(), from_lab=True))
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
    wanted, _ = request.target.locate([name.partition("[")[0] for name in fit.column_names])
    draws = columns[:, :, wanted]
    pooled = estimators.describe_pooled(draws, columns[:, :, fit.column_names.index("divergent__")].ravel() > 0)
    for chain in draws:
        estimators.describe_chain(chain)
    return time.perf_counter() - started, float(pooled["mean"][-1]), float(pooled["ess_bulk"].min())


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
        visitor.whole_page(visitor.open("gompertz"))
        return statistics.median(visitor.open("gompertz").seconds for _ in range(9))


def compared(fitter: Fitter, request: Request) -> dict[str, float]:
    """One fit by the plain program and by ours. The means of sigma show that both reach the same posterior."""
    plain_seconds, plain_sigma, plain_ess = time_plain(request)
    print(f"{request.spec.model}, plain program: {plain_seconds:.1f} s", flush=True)
    seconds, fit = time_ours(fitter, request)
    return {
        "plain_seconds": round(plain_seconds, 1),
        "seconds": round(seconds, 1),
        "speedup": round(plain_seconds / seconds, 2),
        "plain_sigma": round(plain_sigma, 3),
        "sigma": round(float(fit.summary.loc["sigma", "mean"]), 3),
        "plain_smallest_ess": round(plain_ess),
        "smallest_ess": round(fit.estimates.ess_bulk.min()),
    }


def run() -> dict[str, Any]:
    stand = default_stand()
    fits = StepFits(stand.source.name)
    with Fitter() as fitter:
        fitter.client()  # the app's workers are running before a learner asks
        gompertz, timescale = (compared(fitter, request_for(fits.spec(name))) for name in ("gompertz", TIMESCALE))
    return {
        "data": stand.source.name,
        "cores": worker_count(),
        **{name if "plain" in name or name == "speedup" else f"gompertz_{name}": x for name, x in gompertz.items()},
        **{f"timescale_{name}": figure for name, figure in timescale.items()},
        "cached_page_seconds": round(time_cached_page(), 3),
    }
