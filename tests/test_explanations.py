"""Sudden jumps, the kinds of curve, and the part of the noise that outliers explain."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from treegrowth.checks import outliers
from treegrowth.checks.explanations import Kind, explanations
from treegrowth.checks.jumps import moved_by_a_year, time_scales
from treegrowth.data.stand import Stand
from treegrowth.data.trees import Trees
from treegrowth.figures.noise_kinds import SD_CM, simulated_errors
from treegrowth.models import MODELS, curves
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.noise import NOISES
from treegrowth.posterior.target import Posterior


def trees_of(*records):
    numbers = tuple(range(1, len(records) + 1))
    return Trees(
        ids=tuple(map(str, numbers)),
        numbers=numbers,
        species=("TSHE",) * len(records),
        tree=np.repeat(np.arange(len(records)), [len(record) for record in records]),
        year=np.concatenate([1980.0 + 5 * np.arange(len(record)) for record in records]),
        diameter=np.concatenate(records, dtype=float),
        reference_year=2000,
    )


def explained(rises, half_years, divergent):
    draws = np.array([[[30, rise, 0.5, year - 2000, 0.2] for rise, year in zip(rises, half_years, strict=True)]])
    target = CurveTarget(MODELS["gompertz"], trees_of([30, 30, 30]))
    return explanations(Posterior(target, draws, {"divergent": np.array([divergent])}), 0)


def test_nearly_all_of_the_rise_takes_about_five_time_scales():
    (scale,) = time_scales({"delta_d": np.array([[8]]), "beta": np.array([[0.6]])}, 0)

    def when(share):
        return optimize.brentq(lambda t: curves.gompertz(t, 8, 0.6, 3) - 8 * share, -50, 50)

    assert scale == pytest.approx(when(0.5 ** np.exp(-1)) - when(0.5))
    assert (when(0.975) - when(0.025)) / scale == pytest.approx(5, abs=0.1)


@pytest.mark.parametrize(("time_scale", "gap"), [(0.01, 1), (20, np.log(2) / 2 / 20)])
def test_a_year_moves_a_jump_by_its_whole_rise_and_a_gradual_curve_by_its_slope(time_scale, gap):
    trees = trees_of([30, 31, 31])
    earlier, later = moved_by_a_year(trees, 0, time_scale, trees.first_year)
    assert later == pytest.approx(30)
    assert earlier - later == pytest.approx(gap, rel=0.01)


def test_every_draw_is_of_one_kind_and_the_shares_add_up():
    found = explained([9, 9, 9, 9, 1, 1], [2010, 1970, 1980, 1990, 2010, 1985], [0] * 6)
    expected = {Kind.LATER: [0], Kind.OVER: [1], Kind.DURING: [2, 3], Kind.TINY: [4, 5]}
    assert {kind: draws.tolist() for kind, draws in found.draws.items()} == expected
    thirds = explained([9, 9, 1], [2010, 1970, 2010], [0] * 3)
    assert sorted(thirds.percent.values()) == [0, 33, 33, 34]


@pytest.mark.parametrize(
    ("divergent", "gather"), [(range(12), True), (range(0, 100, 5), False), (range(3), False), ((), False)]
)
def test_divergences_gather_only_if_there_are_enough_and_tiny_rises_hold_more_than_their_share(divergent, gather):
    found = explained([1] * 20 + [9] * 80, [2010] * 100, np.isin(range(100), divergent))
    assert found.divergences_gather is gather


def test_the_scatter_left_is_that_of_the_other_residuals():
    squares = np.array([1, -1, 1, -1, 4]) ** 2
    assert outliers.scatter_left(16 / 20, 5, 1) == pytest.approx(np.sqrt(squares[:4].mean() / squares.mean()))


def test_shrinkage_is_not_measured_from_one_tree_to_the_next():
    assert outliers.largest_shrinkage(trees_of([50, 49.5, 51], [10, 11])) == 0.5
    assert outliers.largest_shrinkage(trees_of([50, 51], [10, 11])) == 0


@pytest.mark.parametrize("name", NOISES)
def test_the_kinds_of_noise_are_drawn_with_one_standard_deviation_and_none_is_cut_off(name):
    (dots,), layout = simulated_errors(name).parts()
    assert dots["y"].std() == pytest.approx(SD_CM, rel=0.1)
    assert np.abs(dots["y"]).max() < layout["yaxis"]["range"][1]


@pytest.mark.parametrize(
    ("vigors", "year"),
    [(["good", "dead", "dead"], 1985), (["good", "dead", "poor"], None), (["unknown"] * 3, None), (["dead"] * 3, 1980)],
)
def test_a_tree_is_dead_only_if_its_record_ends_so(vigors, year):
    visits = pd.DataFrame({"tree_id": "a", "year": [1980, 1985, 1990], "vigor": vigors})
    assert Stand(None, visits).found_dead("a") == year


def test_failed_moves_are_counted_within_each_kind_of_curve():
    found = explained([1, 1, 9, 9, 9, 9], [2000, 2000, 2100, 2100, 2100, 1900], [1, 0, 1, 0, 0, 0])
    assert found.failed_share == pytest.approx({Kind.TINY: 1 / 2, Kind.LATER: 1 / 3, Kind.OVER: 0})
