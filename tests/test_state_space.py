"""The state-space fits: against reference values, the direct program, the tapes and simulated truth."""

from dataclasses import replace

import numpy as np
import pytest
import xarray

from benchmarks.approximation import coverage, diameters_held, differences, simulated_fit
from tests.monte_carlo import lucky_errors, rms_limits, room_about
from treegrowth.data.ring_records import Scope
from treegrowth.diagnostics.verdict import Verdict, diagnose
from treegrowth.fitting.export import to_netcdf
from treegrowth.fitting.request import request_for
from treegrowth.fitting.spec import FitSpec
from treegrowth.posterior import estimators
from treegrowth.posterior.estimators import Estimates
from treegrowth.rings import practice, ring_results
from treegrowth.rings.state_space import FIXED_SIGMA_DIAMETER, RING_MODELS

LF1 = Scope(plot="LF1")
REFERENCE_AGREEMENT = 0.03
"""The reference values' own two sources agree this closely, and no run may be further off."""
APPROXIMATION, LARGEST_DIFFERENCE = 0.1, 0.15
"""In posterior standard deviations: what the Fenton–Wilkinson step may add, and the limit with any noise."""


def fitted(fitter, site, name, scope, **settings):
    return fitter.fit(request_for(FitSpec(model=name, data=site.source.name, selection=scope).sampling(**settings)))


@pytest.mark.parametrize(
    ("words", "trees", "reference_ess", "expected"),
    [
        ("rings --plot LF1", 41, 575, [-0.05, 0.565, 0.383, 0.365]),
        ("rings --since 1900 --chains 2 --draws 200", 144, 244, [0.08, 0.424, 0.396, 0.334]),
        ("rings-census --plot LF1 --cored-only --chains 2 --draws 300", 41, 77, [-0.03, 0.569, 0.393, 0.365, 0.022]),
    ],
)
def test_the_published_model_matches_the_reference_table(fit_json, harvard, words, trees, reference_ess, expected):
    fit = fit_json(*words.split(), "--data", "harvard", "--published")
    names = ["beta_0", "tree_sd", "year_sd", "sigma_ring", "sigma_diameter"][: len(expected)]
    for name, value in zip(names, expected, strict=True):
        ours = fit["parameters"][name]
        room = room_about(ours, 0.005 if name == "beta_0" else 0.0005, reference_ess)
        assert ours["mean"] == pytest.approx(value, abs=min(room, REFERENCE_AGREEMENT)), name
    assert fit["trees"] == trees and "sigma_process[QURU]" in fit["parameters"]
    assert max(fit["biomass"]) == "2012" and fit["biomass"]["2001"]["q05"] < fit["biomass"]["2001"]["mean"]


@pytest.mark.parametrize("name", RING_MODELS)
def test_the_lessons_fits_are_well_sampled(fitter, harvard, name):
    fit = fitted(fitter, harvard, name, LF1)
    main = fit.summary.loc[["beta_0", "tree_sd"]]
    scales = fit.summary[[column.parameter.per in (None, "species") for column in fit.target.columns]]
    assert fit.diagnosis.divergences == 0 and fit.diagnosis.verdict is not Verdict.UNTRUSTWORTHY
    assert max(main.r_hat.max(), fit.results.biomass_r_hat.max()) < 1.02 and scales.r_hat.max() < 1.05
    assert min(main.ess_bulk.min(), fit.results.biomass_ess.min()) > 400 and scales.ess_bulk.min() > 100


@pytest.mark.parametrize("name", ["census", "rings-census"])
def test_biomass_follows_the_tapes_without_steps(fitter, harvard, name):
    fit = fitted(fitter, harvard, name, LF1)
    table = ring_results.stand_table(fit.target.trees, fit.results).set_index("year")
    stock = table.biomass_Mg_ha_mean
    assert stock[[1969, 1975, 2001, 2011]].tolist() == pytest.approx([169.9, 198.6, 261.8, 299.4], rel=0.02)
    assert stock.diff().min() > -2 and stock.diff().max() < 8
    flows = (
        table.biomass_growth_Mg_ha_year_mean
        + table.biomass_recruitment_Mg_ha_year_mean
        - table.biomass_mortality_Mg_ha_year_mean
    )
    assert stock.diff().iloc[1:].tolist() == pytest.approx(flows.iloc[1:].tolist(), abs=0.01)


@pytest.mark.parametrize("name", RING_MODELS)
def test_the_fast_program_agrees_with_the_direct_one(fitter, name):
    # Without rings the direct program mixes so slowly that its own noise would swamp the comparison.
    found = differences(fitter, RING_MODELS[name], draws=2000 if name == "census" else 600)
    bias = APPROXIMATION if RING_MODELS[name].with_census else 0
    for kind, difference in found.items():
        _, most_noise = difference.noise * rms_limits(difference.independent, chance=1e-4)
        assert difference.rms < min(np.hypot(most_noise, bias), LARGEST_DIFFERENCE), (kind, difference)


@pytest.mark.parametrize("name", RING_MODELS)
def test_intervals_hold_the_practice_plots_truth(fitter, name):
    if name == "rings":
        # Rings alone cannot learn the tape's error, so the stated rate holds only if it is what they assume.
        scales = replace(practice.TRUTH, sigma_diameter=FIXED_SIGMA_DIAMETER)
        fit = simulated_fit(fitter, RING_MODELS[name], practice.SEED, scales)
    else:
        spec = FitSpec(model=name, data="practice-rings")
        fit = fitter.fit(request_for(spec.sampling(chains=2, warmup=150, draws=200)))
    diameters, stand = coverage(fit)
    # A tree's years are right or wrong together, so the error comes from the spread between trees.
    by_tree = diameters_held(fit).mean(axis=1)
    assert diameters == pytest.approx(0.9, abs=lucky_errors() * by_tree.std() / np.sqrt(by_tree.count()))
    assert stand > 0.75
    # The split census took in four trees in ten, in 1987.
    assert np.diff(fit.results.biomass[0]).min() > -8


def test_trouble_is_traced_to_a_species_and_a_year(fitter, harvard):
    fit = fitted(fitter, harvard, "rings", LF1)
    column = fit.summary.index.get_loc("year_effect[ACRU 1981]")
    draws = fit.posterior.draws.copy()
    draws[0, :, column] += 1
    estimates = Estimates(*(values.copy() for values in fit.estimates))
    for name, value in estimators.describe_pooled(draws[:, :, [column]], fit.posterior.divergent).items():
        getattr(estimates, name)[column] = value.item()
    diagnosis = diagnose(replace(fit.posterior, draws=draws), estimates, 0.8, 10)
    assert (list(diagnosis.other_suspects), diagnosis.suspects) == (["species ACRU", "year 1981"], ())


def test_a_ring_fit_exports_with_its_observations_and_latents(fitter, harvard, tmp_path):
    (tmp_path / "fit.nc").write_bytes(to_netcdf(fitted(fitter, harvard, "rings", LF1)))
    tree = xarray.open_datatree(tmp_path / "fit.nc")
    assert tree["observed_data"]["diameter"].size == tree["posterior"].sizes["tree"] == 41
    assert tree["observed_data"]["width"].size == tree["constant_data"]["ring_year"].size > 4000
    cored = harvard.trees.loc["LF1002"]
    at_coring = tree["summaries"]["diameter_cm"].sel(tree="LF1002", year=cored.last_ring, quantile=0.5)
    assert float(at_coring) == pytest.approx(cored.cored_diameter, rel=0.005)
