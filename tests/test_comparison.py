"""Forecasts, LOO, outliers and pooling, against closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.helpers import request_for
from tests.monte_carlo import ERRORS, fewest_hits, lucky_errors, room_for_share
from treegrowth.checks import comparison, jumps, outliers, predictive, stand_growth
from treegrowth.data.cleaning import Rules, clean
from treegrowth.models import MODELS
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.least_squares import fit_lines, fit_parabolas
from treegrowth.models.simulation import Recipe, from_prior, from_recipe
from treegrowth.posterior import estimators
from treegrowth.posterior.estimators import Loo


@pytest.fixture(scope="module")
def straight():
    return from_recipe(MODELS["heterogeneous-linear"], Recipe(trees=30, sigma=0.1))


def line_without(trees, reading):
    """The least-squares prediction of a reading from its tree's others, and its variance over sigma²."""
    others = (trees.tree == trees.tree[reading]) & (np.arange(len(trees.year)) != reading)
    design = np.column_stack([np.ones(others.sum()), trees.year[others] - trees.year[reading]])
    inverse = np.linalg.inv(design.T @ design)
    return (inverse @ design.T @ trees.diameter[others])[0], 1 + inverse[0, 0]


@pytest.mark.quick
def test_loo_matches_exact_leave_one_out_for_straight_lines(fitter, straight):
    trees, fit = straight.trees, fitter.fit(request_for("heterogeneous-linear", straight.trees))
    mean, variance = np.array([line_without(trees, n) for n in range(len(trees.year))]).T
    exact = stats.norm.logpdf(trees.diameter, mean, fit.summary.loc["sigma", "mean"] * np.sqrt(variance))
    reliable = fit.results.pareto_k < 0.7
    assert reliable.mean() > 0.95 and np.abs(fit.results.elpd - exact)[reliable].mean() < 0.03
    worse = fitter.fit(request_for("homogeneous-linear", trees))
    scores = comparison.compare_loo({"own": fit.results, "shared": worse.results})
    assert scores["own"].behind_best == 0 and scores["shared"].behind_best > 10 * scores["shared"].difference_error


def test_the_forecast_is_the_line_through_the_earlier_visits(fitter, straight):
    trees = straight.trees
    fit = fitter.fit(request_for("heterogeneous-linear", trees.keep(~trees.held_out)))
    assert fit.target.trees.year.max() == 2012
    forecast = comparison.forecast(fit.posterior, trees)
    mean, variance = np.array([line_without(trees, n) for n in trees.last]).T
    sd = fit.summary.loc["sigma", "mean"] * np.sqrt(variance[0])
    # The standard error of a normal's median is 1.25 times that of its mean, and that of its 5% or 95% 2.11 times.
    error = sd / np.sqrt(predictive.DRAWS)
    assert forecast.median == pytest.approx(mean - trees.diameter[trees.last], abs=ERRORS * 1.25 * error)
    assert forecast.width == pytest.approx(3.29 * sd, abs=lucky_errors() * np.sqrt(2) * 2.11 * error)
    assert forecast.covered >= fewest_hits(len(trees))


def test_growth_rates_recover_the_truth(fitter, straight):
    posterior = fitter.fit(request_for("heterogeneous-linear", straight.trees)).posterior
    true, error = straight.truth["beta"][0], 0.1 / np.sqrt(fit_lines(straight.trees).spread[0])
    assert comparison.growth_rates(posterior).mean(axis=0) == pytest.approx(true, abs=lucky_errors(len(true)) * error)
    yearly = comparison.future_growth(posterior, 50).mean() / 50
    assert yearly == pytest.approx(true.mean(), abs=lucky_errors() * error / np.sqrt(len(true)))


def test_the_planted_slips_are_the_worst_readings(fitter, practice, trees):
    worst = outliers.worst_readings(fitter.fit(request_for("gompertz-timescale", trees)).posterior, practice, 3)
    assert {("SIM-1-005", 2007), ("SIM-1-020", 2012)} <= set(zip(worst.tree_id, worst.year, strict=True))


def test_the_share_of_jumps_under_the_first_priors_is_a_cauchy_tail(trees):
    # The ratio of two half-normals is half-Cauchy.
    # The time scale is δd ln 2 / 2β, and a jump has one of under a year.
    ratio = np.log(2) / 2 / 1
    expected = stats.halfcauchy(scale=2 / 30).sf(ratio)
    found = jumps.prior_share_of_jumps(CurveTarget(MODELS["gompertz"], trees))
    assert found == pytest.approx(expected, abs=room_for_share(expected, 20_000))
    assert jumps.prior_share_of_jumps(CurveTarget(MODELS["gompertz-timescale"], trees)) < 0.001


@given(st.integers(0, 10_000))
def test_least_squares_agrees_with_polyfit(trees, seed):
    noisy = replace(trees, diameter=trees.diameter + np.random.default_rng(seed).normal(0, 3, len(trees.year)))
    rows = noisy.readings(tree := seed % len(trees))
    years, diameters = noisy.year[rows] - 2000, noisy.diameter[rows]
    assert fit_lines(noisy).slope[tree] == pytest.approx(np.polyfit(years, diameters, 1)[0])
    assert fit_parabolas(noisy).curvature[tree] == pytest.approx(20 * np.polyfit(years, diameters, 2)[0])


def test_pooling_brings_short_records_nearer_the_truth(fitter, practice):
    design = clean(practice, Rules(first=120)).trees
    model = MODELS["hierarchical"]
    simulation = from_prior(model, design, {"change_spread": 0.02, "tape_error": 1}, seed=2)
    posterior = fitter.fit(request_for("hierarchical", simulation.trees, prior_values={"tape_error": 1})).posterior
    pooling, truth = stand_growth.pooling(posterior, "curvature"), simulation.truth["curvature"][0]
    short = design.visits <= 5
    assert pooling.alone == pytest.approx(fit_parabolas(simulation.trees).curvature)
    assert np.std((pooling.pooled - truth)[short]) < 0.5 * np.std((pooling.alone - truth)[short])
    assert pooling.narrowing(short) > pooling.narrowing(~short) > 0


def test_under_student_t_noise_a_tree_with_a_wild_reading_is_named(fitter, practice):
    trees = clean(practice, Rules(first=60)).trees
    tree = int(np.flatnonzero(trees.visits == 4)[-1])
    diameter = trees.diameter.copy()
    diameter[trees.first[tree] + np.arange(2)] += 6
    diagnosis = fitter.fit(request_for("hierarchical", replace(trees, diameter=diameter), "student-t")).diagnosis
    assert diagnosis.suspects[0].tree == tree


def test_a_score_that_is_not_a_number_is_never_reliable_and_never_the_best():
    log_likelihood = stats.norm.logpdf(np.random.default_rng(0).normal(0, 0.1, (6, 1000)))
    good = Loo(**estimators.leave_one_out(log_likelihood))
    log_likelihood[2, 7] = np.nan
    bad = Loo(**estimators.leave_one_out(log_likelihood))
    assert good.reliable.all() and bad.reliable.tolist() == [True, True, False, True, True, True]
    assert not Loo(np.array([np.nan, -1]), np.array([0.1, np.nan])).reliable.any()
    scores = comparison.compare_loo({"bad": bad, "good": good})
    assert list(scores) == ["good", "bad"] and scores["bad"].unreliable == 1
