"""How far the Fenton–Wilkinson step moves the posterior, and whether the intervals still hold the truth."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.direct import SHARED, sample_direct
from treegrowth.arrays import Floats
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import PRACTICE_RINGS, read_site
from treegrowth.engines.sampler_input import SamplerSettings
from treegrowth.fitting.fit import RingFit
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.request import Request, request_for
from treegrowth.fitting.spec import FitSpec
from treegrowth.posterior.estimators import quantiles
from treegrowth.rings import ring_results
from treegrowth.rings.practice import write_site
from treegrowth.rings.state_space import RING_MODELS, StateSpace

SMALL = Scope(since=1990, first=12)
SITES = range(2, 8)


def differences(fitter: Fitter, model: StateSpace, draws: int) -> dict[str, Floats]:
    """Fast less direct on a small data set, in the direct posterior's standard deviations."""
    settings = SamplerSettings(warmup=400, draws=draws, target_acceptance=0.9)
    fit = fitter.fit(request_for(FitSpec(model=model.name, data=PRACTICE_RINGS, selection=SMALL, sampler=settings)))
    target = fit.target
    direct, _ = sample_direct(fitter, target, settings, True)
    joined = {name: values.reshape(-1, *values.shape[2:]) for name, values in direct.items()}
    found = {}
    for kind, names in (("scales", [name for name in SHARED if name in joined]), ("tree_effects", ["tree_effect"])):
        ours = np.concatenate([fit.estimates.mean[target.spans[name]] for name in names])
        theirs = np.hstack([joined[name] for name in names])
        found[kind] = (ours - theirs.mean(axis=0)) / theirs.std(axis=0)
    latents = (
        ("diameters", fit.results.diameter, np.maximum(joined["diameter"], 0)),
        ("increments", np.log(fit.results.increment), joined["log_increment"]),
    )
    for kind, ours, theirs in latents:
        levels = quantiles(theirs)
        # Every quantile from 5% to 95%, so that widths are compared as well as centres.
        found[kind] = ((ours.swapaxes(0, 1) - levels) / ((levels[-1] - levels[0]) / 3.29))[:, levels[0] != 0]
    return found


def coverage(fit: RingFit) -> tuple[float, float]:
    """The shares of true diameters, and of the years' true stand biomass, within their 90% intervals."""
    records, truth = fit.target.trees, fit.target.trees.site.truth
    assert truth is not None
    true = truth.reindex(index=list(records.ids), columns=records.years).to_numpy()
    low, high = fit.results.diameter[:, 0], fit.results.diameter[:, -1]
    stand = ring_results.true_biomass(records, truth).to_numpy()
    _, lightest, heaviest = fit.results.biomass
    held = ((low <= true) & (true <= high))[~np.isnan(true)]
    return float(held.mean()), float(np.mean((lightest <= stand) & (stand <= heaviest)))


def run() -> dict[str, Any]:
    figures: dict[str, Any] = {}
    with Fitter() as fitter:
        sites = []
        for seed in SITES:
            with tempfile.TemporaryDirectory() as folder:
                write_site(Path(folder), seed)
                sites.append(read_site(CATALOGUE[PRACTICE_RINGS], Path(folder)))
        for name, model in RING_MODELS.items():
            found = differences(fitter, model, draws=2500)
            spec = FitSpec(model=name, data=PRACTICE_RINGS).sampling(chains=2, warmup=200, draws=300)
            requests = [Request.of(spec, model.records(site, Scope())) for site in sites]
            held = np.mean([coverage(fitter.fit(request)) for request in requests], axis=0)
            figures[name] = {
                "rms_difference": {kind: round(float(np.sqrt(np.mean(z**2))), 3) for kind, z in found.items()},
                "largest_in_a_scale": round(float(np.abs(found["scales"]).max()), 2),
                "diameter_coverage": round(float(held[0]), 3),
                "biomass_coverage": round(float(held[1]), 3),
            }
            print(name, figures[name], flush=True)
    return figures
