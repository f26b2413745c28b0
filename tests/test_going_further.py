"""Steps 15 to 17: their small statistics, and wording that has to stay true away from the default path."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.visitor import Visitor
from tests.test_hints import url  # noqa: F401
from treegrowth.checks import comparison, recovery, stand_growth
from treegrowth.classroom import transfer
from treegrowth.classroom.choices import Choices
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.stand import Stand
from treegrowth.models import MODELS
from treegrowth.models.simulation import Recipe, from_recipe


@pytest.mark.parametrize("seed", range(20))
def test_a_forecast_is_clearly_worse_when_the_paired_t_exceeds_two(seed):
    errors = np.random.default_rng(seed).normal(0, [[1.5], [1]], (2, 18))
    worse, best = (comparison.Forecast(each - 1, each, each + 1, np.arange(18)) for each in errors)
    assert comparison.is_clearly_worse(worse, best) == (stats.ttest_rel(*errors**2).statistic > 2)


def test_usual_coverage_is_that_of_binomial_tables():
    # Of 20 intervals, 14 or fewer hold with probability 0.011, and 15 or fewer with 0.043.
    assert recovery.usual_coverage(20) == (15, 20)


def test_no_tree_stalls_under_one_rate_for_all():
    simulation = from_recipe(MODELS["homogeneous-linear"], Recipe(stalled=True))
    assert simulation.stalled is None and set(simulation.trees.visits) == {8}


def test_the_examples_of_pooling_are_of_one_species_and_run_from_few_visits_to_many(practice):
    trees = clean(practice, Rules()).trees
    alone, zeros = np.random.default_rng(0).normal(size=len(trees)), np.zeros(len(trees))
    result = stand_growth.Pooling(alone, zeros, zeros, zeros, zeros)
    which = stand_growth.examples(result, trees)
    assert trees.visits[which].tolist() == [4, 5, 6, 7, 8] and len(set(trees.species_index[which])) == 1
    one = stand_growth.Pooling(*np.ones((5, 1)))
    assert stand_growth.examples(one, trees.only([0])).tolist() == [0]


def test_a_file_without_vigor_is_told_from_one_with_few_trees(practice):
    without = Stand(practice.source, practice.visits.assign(vigor="unknown"))
    assert stand_growth.is_recorded(practice, "vigor") and not stand_growth.is_recorded(without, "vigor")


@pytest.fixture
def read(url):  # noqa: F811
    def words(page, **choices):
        with Visitor(url) as visitor:
            link = transfer.to_link(Choices(stand="practice", **choices))
            return visitor.whole_page(visitor.open(page, f"settings={link}")).text

    return words


def test_one_species_is_not_called_too_few_trees(read):
    words = read("whole-stand", picks={"stand_species_practice": ["TSHE"], "stand_plots_practice": ["1"]})
    assert "There is only one species here (Western hemlock)" in words and "too few" not in words


def test_one_rate_for_all_claims_no_slow_tree(read):
    words = read("recovery", picks={"recovery_model": "homogeneous-linear", "recipe_stalled": True})
    assert "no tree can be slower" in words and "The tree that barely grows is" not in words
    assert "found a problem" not in words and "found no problem" not in words


def test_a_failure_from_too_few_visits_says_so_and_names_no_tree(read):
    words = read("recovery", picks={"recovery_model": "gompertz-timescale", "recipe_visits": 3, "recipe_trees": 12})
    assert "4 parameters for each tree, and you chose only 3 visits" in words and "LAB-" not in words
