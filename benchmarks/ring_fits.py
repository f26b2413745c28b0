"""The state-space fits at their default settings, from request to biomass."""

import time
from typing import Any

import psutil

from benchmarks.harness import default_site, peak_megabytes
from treegrowth.data.ring_records import Scope
from treegrowth.engines import programs
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.request import request_for
from treegrowth.fitting.spec import FitSpec
from treegrowth.posterior import stan_code
from treegrowth.rings.state_space import CENSUS, RINGS, RINGS_CENSUS


def run() -> dict[str, Any]:
    site = default_site()
    first, figures = Scope(plot=site.plots[0]), {}
    cases = [(RINGS, first), (RINGS, Scope(since=1900)), (CENSUS, first), (RINGS_CENSUS, first)]
    programs.build(stan_code.source(RINGS.program))
    with Fitter() as fitter:
        fitter.client()
        for model, scope in [*cases, (RINGS_CENSUS, Scope()), (CENSUS, Scope())]:
            started = time.perf_counter()
            fit = fitter.fit(request_for(FitSpec(model=model.name, data=site.source.name, selection=scope)))
            scales = fit.summary[[column.parameter.per in (None, "species") for column in fit.target.columns]]
            name = f"{model.name}, {scope.plot or 'all plots'} from {scope.since}"
            figures[name] = {
                "seconds": round(time.perf_counter() - started, 1),
                "verdict": str(fit.diagnosis.verdict),
                "divergences": fit.diagnosis.divergences,
                "scales_ess": round(scales.ess_bulk.min()),
                "scales_r_hat": round(float(scales.r_hat.max()), 3),
                "biomass_ess": round(fit.results.biomass_ess.min()),
                "peak_mb_so_far": sum(map(peak_megabytes, [psutil.Process(), *psutil.Process().children(True)])),
            }
            print(name, figures[name], flush=True)
    return figures
