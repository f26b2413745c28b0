"""Every default state-space fit that the pages offer: its time, its verdict, and how it agrees with the tapes."""

import time
from itertools import product
from typing import Any

import pandas as pd
import psutil

from benchmarks.harness import default_site, peak_megabytes
from treegrowth.data.ring_records import RingRecords, Scope
from treegrowth.engines import programs
from treegrowth.fitting.fit import RingFit
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.request import request_for
from treegrowth.fitting.spec import FitSpec
from treegrowth.posterior import stan_code
from treegrowth.rings import biomass, ring_results
from treegrowth.rings.held_out import held_out
from treegrowth.rings.state_space import RING_MODELS, RINGS

GAIN_YEARS = [1969, 2011]


def taped(records: RingRecords) -> pd.Series:
    """Mg/ha at each full census. A living tree that one missed is put on the line between its other measurements."""
    diameters = records.readings.groupby(["year", "tree_id"]).diameter.mean().unstack()
    filled = diameters.interpolate(method="index", limit_area="inside")
    return biomass.stand_biomass(records, filled.loc[biomass.measured(records).index].T, smallest=0)


def errors_against_tapes(fit: RingFit) -> tuple[pd.Series, float]:
    """The fit over the tapes, less one: for the biomass at each full census, and for its gain between GAIN_YEARS."""
    tapes = taped(fit.target.trees)
    ours = tapes.index.to_series().map(lambda year: ring_results.biomass_in(fit.target.trees, fit.results, year))
    our_gain, taped_gain = (each[GAIN_YEARS].diff().iloc[-1] for each in (ours, tapes))
    return ours / tapes - 1, float(our_gain / taped_gain - 1)


def smallest_tree_ess(fit: RingFit) -> float:
    """The smallest bulk ESS of any tree's effect, factor or diameters."""
    return float(fit.estimates.ess_bulk[fit.target.tree_columns].min())


def figures_of(fit: RingFit) -> dict[str, Any]:
    """What is reported of one fit."""
    figures = {
        "core_seconds": round(fit.core_seconds, 1),
        "verdict": str(fit.diagnosis.verdict),
        "divergences": fit.diagnosis.divergences,
        "smallest_ess": round(fit.diagnosis.smallest_ess),
        "trees_ess": round(smallest_tree_ess(fit)),
        "largest_r_hat": round(fit.diagnosis.largest_r_hat, 3),
        "biomass_ess": round(fit.results.biomass_ess.min()),
    }
    if not fit.target.model.with_census:
        return figures | {"held_out_share": round(held_out(fit.posterior).share_held, 3)}
    errors, gain = errors_against_tapes(fit)
    return figures | {"largest_error": round(float(max(errors, key=abs)), 4), "gain_error": round(gain, 4)}


def run() -> dict[str, Any]:
    """Fit each model to each plot, and to all together, from each first year."""
    site, figures = default_site(), {}
    programs.build(stan_code.source(RINGS.program))
    with Fitter() as fitter:
        fitter.client()
        for since, plot, model in product(site.first_years[::-1], [*site.plots, None], RING_MODELS):
            started = time.perf_counter()
            spec = FitSpec(model=model, data=site.source.name, selection=Scope(plot=plot, since=since))
            fit = fitter.fit(request_for(spec))
            name = f"{model}, {plot or 'all plots'} from {since}"
            figures[name] = {
                "seconds": round(time.perf_counter() - started, 1),
                **figures_of(fit),
                "peak_mb_so_far": sum(map(peak_megabytes, [psutil.Process(), *psutil.Process().children(True)])),
            }
            print(name, figures[name], flush=True)
    return figures
