"""How far the Fenton–Wilkinson step moves the posterior, and whether the intervals still hold the truth."""

import tempfile
from dataclasses import replace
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
from treegrowth.rings.practice import TRUTH, write_site
from treegrowth.rings.ring_simulation import Scales
from treegrowth.rings.state_space import RING_MODELS, StateSpace

SMALL = Scope(since=1990, first=12)
SITES = range(2, 8)
NO_FACTOR = replace(TRUTH, log_tape_factor=0, factor_sd=0)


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
    spec = FitSpec(model=model.name, data=PRACTICE_RINGS, selection=SMALL, published=model.published, sampler=settings)
    fit = fitter.fit(request_for(spec))
    direct, _ = sample_direct(fitter, fit.target, settings, True)
    found = {}
    for kind, wanted in (("scales", SHARED), ("tree_effects", ("tree_effect", "log_factor"))):
        names = [name for name in wanted if name in direct]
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


def stand_held(fit: RingFit) -> float:
    """The share of the years whose true stand biomass lies within its 90% interval."""
    records = fit.target.trees
    stand = ring_results.true_biomass(records, records.site.truth).to_numpy()
    _, lightest, heaviest = fit.results.biomass_fit_only
    return float(np.mean((lightest <= stand) & (stand <= heaviest)))


def coverage(fit: RingFit) -> tuple[float, float]:
    """The shares of true diameters, and of the years' true stand biomass, within their 90% intervals."""
    return float(diameters_held(fit).mean()), stand_held(fit)


def simulated_fit(fitter: Fitter, model: StateSpace, seed: int, scales: Scales) -> RingFit:
    """A short fit to another plot like the practice one."""
    with tempfile.TemporaryDirectory() as folder:
        write_site(Path(folder), seed, scales)
        site = read_site(CATALOGUE[PRACTICE_RINGS], Path(folder))
    spec = FitSpec(model=model.name, data=PRACTICE_RINGS).sampling(chains=2, warmup=150, draws=250)
    return fitter.fit(Request.of(spec, model.records(site, Scope())))


def run() -> dict[str, Any]:
    """Compare the two programs, and measure coverage on plots with a tape factor and without one."""
    figures: dict[str, Any] = {}
    with Fitter() as fitter:
        for name, model in RING_MODELS.items():
            found = differences(fitter, model, draws=2500)
            held = {
                kind: np.mean([coverage(simulated_fit(fitter, model, seed, scales)) for seed in SITES], axis=0)
                for kind, scales in (("with_factor", TRUTH), ("without", NO_FACTOR))
            }
            figures[name] = {
                "rms_difference": {kind: round(each.rms, 3) for kind, each in found.items()},
                "rms_noise": {kind: round(each.noise, 3) for kind, each in found.items()},
                "largest_in_a_scale": round(found["scales"].largest, 2),
                "diameter_coverage": {kind: round(float(each[0]), 3) for kind, each in held.items()},
                "biomass_coverage": {kind: round(float(each[1]), 3) for kind, each in held.items()},
            }
            print(name, figures[name], flush=True)
    return figures
