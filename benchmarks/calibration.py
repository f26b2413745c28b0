"""On stands simulated from a model's own prior, do its 90% intervals hold the truth nine times in ten?"""

from typing import Any

import numpy as np

from treegrowth.checks.recovery import covered
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.stand import PRACTICE, load_stand
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.engines.sampler_input import SamplerSettings
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec
from treegrowth.models import MODELS
from treegrowth.models.simulation import SIMULATED, from_prior

STANDS = 40
# The priors allow a tiny sigma, and with it a slow fit. Shorter runs on more stands measure coverage best.
SETTINGS = SamplerSettings(chains=2, warmup=300, draws=400)


def run() -> dict[str, Any]:
    design = clean(load_stand(PRACTICE), Rules(first=10)).trees
    figures = {}
    with Fitter() as fitter:
        for name, model in MODELS.items():
            if name == "gompertz":  # broken on purpose
                continue
            simulations = [from_prior(model, design, {}, seed) for seed in range(STANDS)]
            jobs = [
                fitter.start(Request.of(FitSpec(model=name, data=SIMULATED, sampler=SETTINGS), s.trees))
                for s in simulations
            ]
            fits = [job.result() for job in jobs]
            hits = np.array([covered(s, fit.estimates) for s, fit in zip(simulations, fits, strict=True)])
            figures[name] = {
                "coverage": round(hits.mean(), 3),
                # Stands are independent; the parameters of one stand are not.
                "standard_error": round(hits.mean(axis=1).std(ddof=1) / np.sqrt(STANDS), 3),
                "by_parameter": {p: round(hits[:, span].mean(), 2) for p, span in fits[0].target.spans.items()},
                "untrustworthy_fits": sum(fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY for fit in fits),
            }
            print(name, figures[name]["coverage"], flush=True)
    return {"stands": STANDS, "trees": len(design), **figures}
