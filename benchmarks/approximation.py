"""How far the Fenton–Wilkinson step moves the posterior, and whether the intervals still hold the truth."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy import stats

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
from treegrowth.posterior.estimators import RIBBON_QUANTILES, quantiles
from treegrowth.rings import ring_results
from treegrowth.rings.history import LATENT_DRAWS
from treegrowth.rings.practice import write_site
from treegrowth.rings.state_space import RING_MODELS, StateSpace

SMALL = Scope(since=1990, first=12)
SITES = range(2, 8)


class Difference(NamedTuple):
    """Fast less direct, in the direct posterior's standard deviations."""

    rms: float
    largest: float
    noise: float
    """The root mean square that Monte Carlo error alone would give."""
    independent: int
    """How many parameters or trees are compared."""


def _difference(z: Floats, variance: Floats, count: int) -> Difference:
    return Difference(float(np.sqrt(np.mean(z**2))), float(np.abs(z).max()), float(np.sqrt(np.mean(variance))), count)


def _ess(draws: Floats) -> Floats:
    return array_stats.ess(np.moveaxis(draws, (0, 1), (-2, -1)), method="bulk")


def differences(fitter: Fitter, model: StateSpace, draws: int) -> dict[str, Difference]:
    """Between the two programs on a small data set, for each kind of quantity."""
    settings = SamplerSettings(warmup=400, draws=draws, target_acceptance=0.9)
    fit = fitter.fit(request_for(FitSpec(model=model.name, data=PRACTICE_RINGS, selection=SMALL, sampler=settings)))
    direct, _ = sample_direct(fitter, fit.target, settings, True)
    found = {}
    for kind, names in (("scales", [name for name in SHARED if name in direct]), ("tree_effects", ["tree_effect"])):
        ours = pd.concat(fit.summary.iloc[fit.target.spans[name]] for name in names)
        theirs = np.concatenate([direct[name] for name in names], axis=2)
        z = (ours["mean"] - theirs.mean(axis=(0, 1))) / theirs.std(axis=(0, 1))
        found[kind] = _difference(z, 1 / ours.ess_bulk + 1 / _ess(theirs), len(z))
    latents = (
        ("diameters", fit.results.diameter, np.maximum(direct["diameter"], 0)),
        ("increments", np.log(fit.results.increment), direct["log_increment"]),
    )
    # Every quantile from 5% to 95%, so that widths are compared as well as centres. Each is noisier than a mean.
    shares = np.array(RIBBON_QUANTILES)
    noisier = np.mean(shares * (1 - shares) / stats.norm.pdf(stats.norm.ppf(shares)) ** 2)
    our_ess = fit.posterior.size / np.ceil(fit.posterior.size / LATENT_DRAWS)
    for kind, ours, theirs in latents:
        levels = quantiles(theirs.reshape(-1, *theirs.shape[2:]))
        born = levels[0] != 0
        z = (ours.swapaxes(0, 1) - levels)[:, born] / ((levels[-1] - levels[0])[born] / 3.29)
        found[kind] = _difference(z, noisier * (1 / our_ess + 1 / _ess(theirs[:, :, born])), len(ours))
    return found


def diameters_held(fit: RingFit) -> np.ma.MaskedArray:
    """Trees by years: whether the 90% interval holds the true diameter. It is masked where the tree was not alive."""
    records, truth = fit.target.trees, fit.target.trees.site.truth
    assert truth is not None
    true = truth.reindex(index=list(records.ids), columns=records.years).to_numpy()
    low, high = fit.results.diameter[:, 0], fit.results.diameter[:, -1]
    return np.ma.masked_array((low <= true) & (true <= high), np.isnan(true))


def coverage(fit: RingFit) -> tuple[float, float]:
    """The shares of true diameters, and of the years' true stand biomass, within their 90% intervals."""
    records = fit.target.trees
    stand = ring_results.true_biomass(records, records.site.truth).to_numpy()
    _, lightest, heaviest = fit.results.biomass_fit_only
    return float(diameters_held(fit).mean()), float(np.mean((lightest <= stand) & (stand <= heaviest)))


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
                "rms_difference": {kind: round(each.rms, 3) for kind, each in found.items()},
                "rms_noise": {kind: round(each.noise, 3) for kind, each in found.items()},
                "largest_in_a_scale": round(found["scales"].largest, 2),
                "diameter_coverage": round(float(held[0]), 3),
                "biomass_coverage": round(float(held[1]), 3),
            }
            print(name, figures[name], flush=True)
    return figures
