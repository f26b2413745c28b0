"""Curves, the tape, priors and the one-tree teaching aids, against closed forms and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from tests.monte_carlo import LUCK, room_for_share
from treegrowth.demos.by_eye import sketches
from treegrowth.demos.one_tree import line_posterior
from treegrowth.models import curves, tape
from treegrowth.models.noise import NOISES
from treegrowth.models.shared_priors import DIAMETER, GROWTH_RATE
from treegrowth.posterior.priors import Containment
from treegrowth.refusal import Refusal

SIZES, RATES, TIMES = st.floats(5, 200), st.floats(0.01, 2), st.floats(-60, 60)
YEARS = np.array([0.0, 5, 10, 15, 20, 29])
READINGS = np.array([20.1, 21.4, 23.2, 24.4, 26.1, 28.6])


@given(SIZES, RATES, TIMES)
def test_gompertz_parameters_mean_what_they_say(d_max, beta, t_half):
    before, at, after = curves.gompertz(t_half + np.array([-1e-4, 0, 1e-4]), d_max, beta, t_half)
    assert at == pytest.approx(d_max / 2)
    assert (after - before) / 2e-4 == pytest.approx(beta, rel=1e-5)


@given(SIZES, RATES, TIMES)
def test_both_gompertz_forms_give_one_curve(d_max, beta, t_half):
    b, c = curves.to_classic(d_max, beta, t_half)
    assert d_max * np.exp(-b * np.exp(-c * YEARS)) == pytest.approx(curves.gompertz(YEARS, d_max, beta, t_half))
    assert curves.from_classic(d_max, b, c) == pytest.approx((beta, t_half), abs=1e-8)


def test_the_square_root_gains_constant_mass_and_stops_at_zero():
    assert np.diff(curves.square_root(np.arange(5.0), 10, 7, 0) ** 2) == pytest.approx(7)
    assert curves.square_root(np.array([-100.0]), 10, 7, 0) == 0


@pytest.mark.parametrize(
    ("tilt", "exact", "bound"), [(0.1, 0.12477, 0.12484), (0.2, 0.49631, 0.49752), (0.5, 2.99197, 3.03301)]
)
def test_the_tape_matches_reference_values(tilt, exact, bound):
    assert (tape.excess(50, tilt), tape.excess_bound(50, tilt)) == pytest.approx((exact, bound), abs=6e-6)


@given(SIZES, st.floats(0, 1))
def test_the_reading_is_the_length_of_the_tape_and_within_its_bound(diameter, tilt):
    length, _ = integrate.quad(lambda a: diameter / 2 * np.sqrt(1 + (tilt * np.sin(a)) ** 2), 0, 2 * np.pi)
    excess = tape.excess(diameter, tilt)
    assert diameter + excess == pytest.approx(length / np.pi)
    assert -1e-12 <= excess <= tape.excess_bound(diameter, tilt) + 1e-12


@pytest.mark.parametrize(("hyperparameter", "positive", "inside"), [(DIAMETER, True, 0.99), (GROWTH_RATE, False, 0.98)])
def test_a_containment_prior_holds_the_stated_mass(hyperparameter, positive, inside):
    prior, bound = Containment("x", hyperparameter, positive), hyperparameter.default
    mass, _ = integrate.quad(lambda x: prior.density({}, np.array(x)), -bound, bound, points=[0])
    assert mass == pytest.approx(inside, abs=5e-4)
    draws = prior.draw({}, (100_000,), np.random.default_rng(1))
    assert np.mean(np.abs(draws) < bound) == pytest.approx(mass, abs=room_for_share(mass, len(draws)))


@pytest.mark.parametrize("bound", [0, -1, 1e9, float("nan")])
def test_a_bound_out_of_range_is_refused(bound):
    with pytest.raises(Refusal, match="must lie between"):
        DIAMETER.value({"diameter": bound})


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("normal", stats.norm(30, 0.1)),
        ("student-t", stats.t(4, 30, 0.1)),
        ("log-normal", stats.lognorm(0.1, 0, 30)),
    ],
)
def test_noise_models_agree_with_scipy(name, twin):
    noise, readings = NOISES[name], np.array([28.0, 30.1, 33])
    assert noise.log_density(readings, np.array(30.0), 0.1) == pytest.approx(twin.logpdf(readings))
    simulated = noise.read(np.array(30.0), 0.1, noise.draw_standard(np.random.default_rng(1), (5000,)))
    assert stats.kstest(simulated, twin.cdf).pvalue > LUCK
    assert noise.sd_in_cm(np.array(0.1), np.array([30.0])) == pytest.approx(twin.std(), rel=0.01)


def test_the_one_tree_posterior_agrees_with_bayes_rule_on_a_grid():
    d0, beta = np.meshgrid(np.linspace(18, 22, 400), np.linspace(0.1, 0.5, 400))
    log_density = stats.norm.logpdf(d0, 0, 150 / 2.57) + stats.norm.logpdf(beta, 0, 0.1 / 2.32)
    log_density += sum(stats.norm.logpdf(y, d0 + beta * t, 0.25) for t, y in zip(YEARS, READINGS, strict=True))
    weights = np.exp(log_density - log_density.max()).ravel()
    posterior = line_posterior(YEARS, READINGS, {"growth_rate": 0.1})
    assert posterior.mean == pytest.approx(np.average([d0.ravel(), beta.ravel()], 1, weights))
    assert posterior.covariance == pytest.approx(np.cov(d0.ravel(), beta.ravel(), aweights=weights, ddof=0))


def test_one_visit_says_nothing_about_the_rate():
    assert line_posterior(YEARS[:1], READINGS[:1], {}).sd[1] == pytest.approx(2 / 2.32)


def test_the_closest_line_by_eye_is_the_least_squares_line():
    options = sketches(READINGS)
    assert options["linear"].best(YEARS, READINGS) == pytest.approx(np.polyfit(YEARS, READINGS, 1)[::-1], rel=1e-4)
    assert all(sketch.distance(sketch.best(YEARS, READINGS), YEARS, READINGS) < 0.2 for sketch in options.values())
