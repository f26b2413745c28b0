"""Bayes by hand and the little sampler, against closed forms, and against what their pages say of them."""

import numpy as np
import pytest
from scipy import stats

from treegrowth.demos import toy_samplers as toys
from treegrowth.demos.five_rates import five_rates
from treegrowth.demos.one_tree import line_posterior
from treegrowth.figures import bayes_rule, numbers, toy_chains

YEARS, DIAMETERS = np.array([1980.0, 1985.0]), np.array([20.0, 22.2])
LINE = line_posterior(YEARS - YEARS[0], DIAMETERS, {})


def test_five_rates_follow_bayes_rule():
    five = five_rates(2.2, 5)
    assert five.labels == ["0.35", "0.40", "0.45", "0.50", "0.55"]
    gains = stats.norm(5 * five.rates, 0.25 * 2**0.5)
    product = [0.3, 0.25, 0.2, 0.15, 0.1] * (gains.cdf(2.25) - gains.cdf(2.15)).round(3)
    assert five.posterior == pytest.approx(product / product.sum())


@pytest.mark.parametrize("years", [0.1, 1, 2, 3.9, 5, 9, 40, 150])
@pytest.mark.parametrize("gain", [-3, 0, 0.1, 2.2, 80])
def test_every_candidate_stays_visible_and_has_its_own_label(gain, years):
    five = five_rates(gain, years)
    assert five.posterior.min() > 0.005
    assert list(map(float, five.labels)) == pytest.approx(five.rates)


def test_draws_continue_each_other_and_come_to_match_the_posterior():
    five = five_rates(2.2, 5)
    assert list(five.draws(11)[:10]) == list(five.draws(10))
    assert np.bincount(five.draws(20_000)) / 20_000 == pytest.approx(five.posterior, abs=0.01)


def test_the_sampler_draws_from_its_target_even_with_coarse_steps():
    run = toys.hamiltonian(toys.round_hill, np.zeros((40, 2)), 1.2, 1, 1100)
    draws = LINE.at(run.draws).reshape(-1, 2)
    assert (draws.mean(axis=0) - LINE.mean) / LINE.sd == pytest.approx([0, 0], abs=0.03)
    assert np.cov(draws.T) == pytest.approx(LINE.covariance, rel=0.05)


@pytest.mark.parametrize(("step_size", "share"), [(1.9, 0), (2.1, 1)])
def test_moves_diverge_once_a_step_passes_twice_the_standard_deviation(step_size, share):
    assert toys.hamiltonian(toys.round_hill, np.ones((4, 2)), step_size, 50, 120).divergent.mean() == share


def test_the_funnel_is_neals():
    def height(points):
        return -stats.norm.logpdf(points[:, 1], 0, 3) - stats.norm.logpdf(points[:, 0], 0, np.exp(points[:, 1] / 2))

    points = np.random.default_rng(0).normal(size=(5, 2))
    own, slope = toys.funnel(points)
    assert np.diff(own) == pytest.approx(np.diff(height(points)))
    assert (
        pytest.approx(np.array([height(points + h) - height(points - h) for h in 1e-5 * np.eye(2)]) / 2e-5) == slope.T
    )


def test_the_runs_are_as_healthy_and_as_sick_as_the_page_says():
    ess, r_hat = toys.on_round_hill(toys.HEALTHY_STEP).ess_and_r_hat
    assert ess > 400
    assert r_hat < 1.01
    for sick in (toys.on_round_hill(toys.TINY_STEP), toys.on_two_hills()):
        assert sick.ess_and_r_hat[0] < 40
        assert sick.ess_and_r_hat[1] > 1.2
        assert not sick.divergent.any()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_divergences_gather_in_the_neck_which_only_smaller_steps_enter(seed):
    run = toys.on_funnel(toys.FUNNEL_STEPS, seed)
    assert 0.005 < run.divergent.mean() < 0.1
    assert run.failures[:, 1].max() < -2
    assert np.abs(run.failed_path[-1, 0]) > 1
    assert run.share_in_neck < stats.norm.cdf(-5 / 3) / 5 < toys.on_funnel(30, seed).share_in_neck


def test_every_picture_can_be_saved_as_numbers():
    five, run = five_rates(2.2, 5), toys.on_round_hill(toys.HEALTHY_STEP)
    for figure in (
        bayes_rule.prior_times_likelihood(five),
        bayes_rule.draws_counted(five, five.draws(10)),
        toy_chains.points_and_lines(LINE, YEARS, DIAMETERS),
        toy_chains.one_chain(LINE, run, YEARS, DIAMETERS),
        toy_chains.four_chains(LINE, run),
        toy_chains.many_draws(LINE, run),
    ):
        assert numbers.table(figure)[bayes_rule.RATE].notna().any()
