"""The fast state-space program against the direct one, on the first plot's cored trees with the same iterations."""

import time
from typing import Any

import numpy as np

from benchmarks.direct import SHARED, sample_direct
from benchmarks.harness import default_site
from treegrowth.data.ring_records import Scope
from treegrowth.engines import programs
from treegrowth.engines.sampler_input import SamplerSettings
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec
from treegrowth.posterior import estimators, stan_code
from treegrowth.rings.ring_target import RingTarget
from treegrowth.rings.state_space import RINGS, RINGS_CENSUS

SETTINGS = SamplerSettings(warmup=250, draws=250)


def run() -> dict[str, Any]:
    site = default_site()
    figures: dict[str, Any] = {"data": site.source.name}
    for program in ("state_space.stan", "state_space_direct.stan"):
        programs.build(stan_code.source(program))
    with Fitter() as fitter:
        fitter.client()
        for model in (RINGS, RINGS_CENSUS):
            target = RingTarget(model, model.records(site, Scope(plot=site.plots[0], cored_only=True)))
            started = time.perf_counter()
            fit = fitter.fit(Request(FitSpec(model=model.name, data=site.source.name, sampler=SETTINGS), target))
            between = time.perf_counter()
            direct, direct_core_seconds = sample_direct(fitter, target, SETTINGS, with_latents=False)
            ours_seconds, direct_seconds = between - started, time.perf_counter() - between
            names = [name for name in (*SHARED, "tree_effect") if name in direct]
            draws = np.concatenate([direct[name] for name in names], axis=2)
            direct_ess = estimators.describe_pooled(draws, np.zeros(fit.posterior.size, bool))["ess_bulk"]
            figures[model.name] = {
                "direct_core_seconds": round(direct_core_seconds, 1),
                "ours_core_seconds": round(fit.core_seconds, 2),
                "speedup": round(direct_core_seconds / fit.core_seconds, 1),
                # Only ours includes diagnostics, latent diameters and biomass.
                "direct_seconds": round(direct_seconds, 1),
                "ours_seconds": round(ours_seconds, 1),
                "direct_smallest_ess": round(float(direct_ess.min())),
                "ours_smallest_ess": round(min(fit.estimates.ess_bulk[target.spans[name]].min() for name in names)),
            }
            print(model.name, figures[model.name], flush=True)
    return figures
