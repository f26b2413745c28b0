"""The default state-space model beside the published one: the tape factor, zero rings and the held-out check."""

import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.approximation import NO_FACTOR, simulated_fit, stand_held
from benchmarks.ring_fits import errors_against_tapes, smallest_tree_ess, taped
from tests.helpers import SAMPLES, thorough
from tests.monte_carlo import lucky_errors
from treegrowth import places
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.migrations import from_release_0_2
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import load_site
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.engines import run_stanli
from treegrowth.fitting.request import Request, request_for
from treegrowth.fitting.spec import FitSpec
from treegrowth.refusal import Refusal
from treegrowth.rings import biomass, ring_results, ring_simulation
from treegrowth.rings.held_out import held_out
from treegrowth.rings.practice import TRUTH
from treegrowth.rings.ring_arrays import arrays_of
from treegrowth.rings.state_space import CENSUS, RINGS, RINGS_CENSUS
from treegrowth.rings.year_patterns import YearPatterns, steps


def of_harvard(model, plot=None, since=1960, **changes):
    return FitSpec(model=model, data="harvard", selection=Scope(plot=plot, since=since), **changes)


@pytest.mark.parametrize("plot", ["LF1", thorough("LF2"), "LF3", thorough(None)])
def test_rings_and_censuses_converge_and_agree_with_the_tapes(fitter, harvard, plot):
    fit = fitter.fit(request_for(of_harvard("rings-census", plot)))
    assert fit.diagnosis.verdict is not Verdict.UNTRUSTWORTHY and smallest_tree_ess(fit) > 400
    errors, gain = errors_against_tapes(fit)
    assert len(errors) >= 4 and errors.abs().max() < 0.02 and abs(gain) < 0.05


@pytest.mark.parametrize(("plot", "since"), [("LF2", 1930), thorough(None, 1960)])
def test_censuses_converge_despite_contradictory_measurements(fitter, harvard, plot, since):
    fit = fitter.fit(request_for(of_harvard("census", plot, since)))
    assert fit.diagnosis.verdict is not Verdict.UNTRUSTWORTHY


def test_the_example_of_the_manual_converges(fit_json):
    folder = places.WORKSHOP_DATA / "practice-rings"
    files = ["--rings", folder / "cores.rwl", "--trees", folder / "trees.csv", "--data", folder / "census.csv"]
    fit = fit_json("rings-census", *files, "--area", 0.1257, "--since", 1990)
    assert fit["verdict"] != Verdict.UNTRUSTWORTHY and "tape_factor" in fit["parameters"]


def test_the_tapes_allow_for_a_living_tree_that_a_census_missed(harvard):
    first, third = (RINGS_CENSUS.records(harvard, Scope(plot=plot)) for plot in ("LF1", "LF3"))
    assert taped(first)[[1969, 2011]].tolist() == pytest.approx([170.5, 299.7], abs=0.5)
    # By hand: the red maple LF3017 was 44.2 cm in 1969 and 48.26 cm in 1987, so 45.55 cm and 1,166 kg in 1975.
    assert (taped(third) - biomass.measured(third))[1975] == pytest.approx(1.166 / 0.1257, abs=0.05)


def test_rings_alone_predict_the_censuses_only_with_the_factor(fitter, harvard):
    default, published = (
        held_out(fitter.fit(request_for(of_harvard("rings", published=published))).posterior)
        for published in (False, True)
    )
    censuses = harvard.readings[~harvard.readings.at_coring & harvard.readings.tree_id.isin(harvard.rings.tree_id)]
    assert len(default.measurements) == default.stand.trees.sum() == len(censuses)
    assert published.share_held < 0.85 <= default.share_held <= 0.95
    first = published.stand.set_index("year").loc[1969]
    assert first.measured < first.q05 and not first.held
    assert default.of_tree("LF1002").measured.tolist() == censuses.diameter[censuses.tree_id == "LF1002"].tolist()


def test_nothing_is_held_out_from_a_fit_that_saw_the_censuses(fitter, harvard):
    check = held_out(fitter.fit(request_for(of_harvard("rings-census", "LF1"))).posterior)
    assert check.measurements.empty and check.stand.empty


def test_with_rings_alone_the_factor_is_its_prior(fitter, harvard):
    gains = []
    for prior_values, median in (({}, 1), ({"tape_factor_median": 1.14}, 1.14)):
        fit = fitter.fit(request_for(of_harvard("rings", "LF1", prior_values=prior_values)))
        factor = fit.summary.loc["tape_factor"]
        assert [factor.q05, factor.q50, factor.q95] == pytest.approx(median * np.exp([-0.247, 0, 0.247]), rel=0.03)
        gains.append(np.diff(fit.results.diameter[:, 2, [40, 50]]).sum())
    assert gains[1] / gains[0] == pytest.approx(1.14, abs=0.02)


def test_zero_rings_count_and_little_hinges_on_how_small_they_are(fitter, harvard):
    # A narrow prior on the factor keeps its Monte Carlo noise out of the comparison.
    spec = of_harvard("rings", "LF1", prior_values={"tape_factor_width": 0.02})
    records = request_for(spec).target.trees
    assert records.zero_width == pytest.approx(0.05) and arrays_of(records).cores.sum() == len(records.rings)
    usual, narrower, wider, left_out = (
        fitter.fit(Request.of(spec, replace(records, zero_width=width))) for width in (0.05, 0.02, 0.1, 0)
    )
    for other in (narrower, wider):
        assert other.results.biomass[0] == pytest.approx(usual.results.biomass[0], rel=0.01)
        chronologies = [np.log(ring_results.chronologies(f.target, f.estimates)[1]).ravel() for f in (usual, other)]
        assert np.corrcoef(chronologies)[0, 1] > 0.98
    # All three cores of this tree have no ring from 2002 on.
    tree, year = records.ids.index("LF1021"), 2005 - records.years[0]
    assert usual.results.increment[tree, 2, year] < left_out.results.increment[tree, 2, year] / 2


@pytest.mark.parametrize("scales", [TRUTH, NO_FACTOR], ids=["with", "without"])
@pytest.mark.parametrize("seeds", [[2], thorough(range(3, 9))], ids=["one", "six"])
def test_simulated_plots_recover_their_factor(fitter, scales, seeds):
    fits = [simulated_fit(fitter, RINGS_CENSUS, seed, scales) for seed in seeds]
    for fit in fits:
        factor, spread = fit.summary.loc["tape_factor"], fit.summary.loc["factor_sd"]
        room = lucky_errors(2 * len(fits))
        assert factor.sd < 0.04 and abs(factor["mean"] - np.exp(scales.log_tape_factor)) < room * factor.sd
        assert abs(spread["mean"] - scales.factor_sd) < (room + 1) * spread.sd
    # A plot's years are right or wrong together, so it takes several plots to judge the rate.
    if len(fits) > 1:
        held = np.array(list(map(stand_held, fits)))
        assert held.mean() == pytest.approx(0.9, abs=lucky_errors() * held.std(ddof=1) / np.sqrt(len(held)))


def test_the_simulator_multiplies_growth_by_the_factor():
    still = ring_simulation.Scales(0, 0, 0, 0, 0, 0)
    for scales, final in ((still, 22), (replace(still, log_tape_factor=np.log(1.5)), 23)):
        rng = np.random.default_rng(0)
        rings = ring_simulation.increments(scales, np.zeros(2, int), 10, rng)
        diameters = ring_simulation.diameters(20, rings, ring_simulation.tape_factors(scales, 2, rng))
        assert ring_simulation.tape(scales, diameters[:, -1], rng) == pytest.approx([final, final])


def test_year_patterns_are_a_rotation_that_separates_the_periods():
    gaps = np.zeros((2, 12))
    gaps[0, 2:6], gaps[1, 6:11] = 1 / 4, 1 / 5
    patterns = [YearPatterns(np.zeros(12, int), gaps), YearPatterns(np.ones(12, int), gaps[:0])]
    effects = np.cumsum(steps(patterns).toarray(), axis=0)
    assert effects.T @ effects == pytest.approx(np.eye(24))
    assert np.count_nonzero(np.abs(gaps @ patterns[0].basis).max(axis=0) > 1e-9) == 2


def test_the_published_model_is_a_choice_for_ring_and_census_models_only():
    spec = FitSpec(model="rings", data="practice-rings", published=True, prior_values={"tape_factor_median": 1.2})
    assert "as published" in spec.label and spec.prior_values == {}
    data = request_for(spec).target.stan_data()
    assert (data["published"], data["has_factor"]) == (1, 0)
    assert not CENSUS.with_factor and RINGS.with_factor
    with pytest.raises(Refusal, match="Only the ring and census models"):
        FitSpec(model="gompertz", data="practice", published=True)


def test_ring_fits_of_release_0_2_were_of_the_published_model():
    stored = json.loads((SAMPLES / "work_format_1.json").read_text())["choices"]
    (curve,) = stored["attempts"]
    stored["attempts"].append(curve | {"model": "census", "data": "harvard", "rules": None, "scope": {"plot": "LF1"}})
    past_fits = Choices.model_validate(from_release_0_2(stored)).past_fits
    assert [each.spec.published for each in past_fits] == [False, True]


def test_a_lab_program_of_release_0_2_still_gets_its_data(home):
    code = (SAMPLES / "lab_rings_release_0_2.stan").read_text()
    spec = FitSpec(model="rings", data="practice-rings", code=code, published=True)
    given = Request.of(spec, spec.base.records(load_site(spec.data), Scope(first=8, since=1990))).sampler_input()
    model = run_stanli.load(given.code, given.data)
    start = run_stanli.starting_point(model, json.loads(given.starts[0]), np.random.default_rng(0))
    assert np.isfinite(model.log_prob_grad(start)[0])
