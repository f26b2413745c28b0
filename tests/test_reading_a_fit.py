"""What the model pages find in a fit, and what they say of it."""

from types import SimpleNamespace

import numpy as np
import pytest

from tests.test_diagnostics import DRAWS, diagnosed, healthy, sticky
from treegrowth.checks.patterns import share_in_band, slopes_and_bends
from treegrowth.data.trees import Roster, Trees
from treegrowth.engines.sampler_input import Engine
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson.paper import methods
from treegrowth.ui import diagnostics

YEARS = np.arange(1980.0, 2020, 5)
CENTRED = YEARS - YEARS.mean()


def stand_of(count, years=YEARS):
    ids, numbers = tuple(f"t{n}" for n in range(count)), tuple(range(1, count + 1))
    tree, year = np.repeat(range(count), len(years)), np.tile(years, count)
    return Trees(ids, numbers, ("ABAM",) * count, tree, year, np.full(len(year), 30.0), 2000)


def test_slopes_and_bends_are_told_apart_and_measured_in_standard_errors():
    arch = -0.005 * (CENTRED**2 - np.mean(CENTRED**2))
    slopes, bends = slopes_and_bends(stand_of(3), np.concatenate([0 * YEARS, 0.1 * CENTRED, arch]))
    assert (slopes.trees, slopes.direction, bends.trees, bends.direction) == ([1], 1, [2], -1)
    for pattern, tree, degree, values in ((slopes, 1, 1, 0.1 * CENTRED), (bends, 2, 2, arch)):
        coefficients, covariance = np.polyfit(CENTRED, values, degree, cov="unscaled")
        assert pattern.strength[tree] == pytest.approx(coefficients[0] / (0.25 * np.sqrt(covariance[0, 0])))


def test_noise_alone_seldom_shows_a_pattern():
    slopes, bends = slopes_and_bends(stand_of(1000), np.random.default_rng(1).normal(0, 0.4, 8000))
    assert len(slopes.trees) < 10 and len(bends.trees) < 10


def test_two_visits_show_no_bend():
    _, bends = slopes_and_bends(stand_of(2, YEARS[:2]), np.array([-3.0, 3, 1, -1]))
    assert (bends.trees, bends.direction) == ([], 0)


@pytest.mark.parametrize(
    ("inside", "total", "verdict"),
    [(81, 100, "too few"), (8, 10, "about right"), (91, 100, "about right"), (97, 100, "more")],
)
def test_the_share_in_the_band_allows_for_chance(inside, total, verdict):
    assert share_in_band(np.arange(total) < inside) == verdict


@pytest.mark.parametrize(
    ("wanted", "found"), [("12", [1]), (" Tree 3", [2]), ("ab-12", [0]), ("AB", [0, 2]), ("7", [1]), (".*", [])]
)
def test_a_tree_is_found_by_its_number_or_id(wanted, found):
    assert Roster(("AB-12", "x77", "ab-120"), (1, 12, 3), ("A",) * 3).find(wanted) == found


def fit_with(slow_column=None, divergences=0):
    rng = np.random.default_rng(5)
    posterior = healthy(stand_of(6), rng)
    if slow_column is not None:
        posterior.draws[:, :, slow_column] = sticky(rng, 0.98)
    posterior.sampler["divergent"].flat[:divergences] = 1
    spec = FitSpec(model="heterogeneous-linear", data="practice").sampling(draws=DRAWS)
    request, diagnosis = SimpleNamespace(engine=Engine.STANLI), diagnosed(posterior)
    return SimpleNamespace(
        posterior=posterior, target=posterior.target, diagnosis=diagnosis, spec=spec, request=request
    )


@pytest.mark.parametrize(
    ("slow_column", "answer", "named"),
    [(None, "Yes.", ""), (2, "Not for tree 3.", "d₀ of tree 3"), (-1, "No.", "for σ")],
)
def test_a_low_ess_is_put_down_to_a_tree_only_if_the_parameter_is_that_trees(slow_column, answer, named):
    words = diagnostics._information(fit_with(slow_column))
    assert f"enough draws? {answer}**" in words and named in words


def test_the_methods_give_the_checks_as_they_were():
    good, failed = methods(fit_with()), methods(fit_with(divergences=100))
    assert "48 simulated measurements of 6 trees" in good and "4 chains of 1,000 draws" in good
    assert "no divergences" in good and "do not report" not in good
    assert "100 divergences" in failed and "do not report" in failed
