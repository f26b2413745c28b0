"""The whole stand: how fits grow with the number of trees, and how its page answers."""

from typing import Any

import psutil

from benchmarks.fits import time_ours
from benchmarks.harness import default_stand, peak_megabytes, serving
from benchmarks.visitor import Visitor
from treegrowth.data.cleaning import Rules, clean
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec


def run() -> dict[str, Any]:
    whole = clean(default_stand(), Rules(first=None)).trees
    figures: dict[str, Any] = {}
    with Fitter() as fitter:
        fitter.client()
        for name in ("hierarchical", "gompertz-timescale"):
            for trees in (whole.only(range(0, len(whole), 10)), whole):
                request = Request.of(FitSpec(model=name, data=default_stand().source.name), trees)
                seconds, fit = time_ours(fitter, request)
                shared = fit.summary[[column.parameter.per != "tree" for column in fit.target.columns]]
                figures[f"{name}, {len(trees)} trees"] = {
                    "seconds": round(seconds, 1),
                    "sampling_core_seconds": round(fit.core_seconds, 1),
                    "draws_mb": round(fit.posterior.draws.nbytes / 1e6, 1),
                    "divergences": fit.diagnosis.divergences,
                    "shared_ess": round(shared.ess_bulk.min()),
                    "shared_r_hat": round(shared.r_hat.max(), 3),
                    "peak_mb_so_far": peak_megabytes(psutil.Process()),
                }
    with serving() as server, Visitor(server.url) as visitor:
        list(visitor.every_view("whole-stand"))
        figures["server_peak_mb"] = peak_megabytes(psutil.Process(server.process.pid))
    return figures
