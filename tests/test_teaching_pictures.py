"""The small examples behind the pictures of pages 3 to 8."""

import numpy as np
import pytest
from scipy import stats

from treegrowth.demos.five_rates import five_rates
from treegrowth.demos.toy_samplers import funnel_contour
from treegrowth.demos.wrong_curve import wrong_curve
from treegrowth.figures import numbers
from treegrowth.figures.bayes_rule import possible_gains
from treegrowth.figures.tape import line_on_a_bend
from treegrowth.lesson import outline


def test_the_marked_bar_is_the_likelihood_and_the_bars_add_up_to_one():
    (bars,), layout = possible_gains(five_rates(2.2, 5), 0, 2.2, 5).parts()
    expected = np.diff(stats.norm(1.75, 0.25 * 2**0.5).cdf([2.15, 2.25]))[0]
    assert bars["y"][np.isclose(bars["x"], 2.2)] == pytest.approx(expected)
    assert f"{expected:.3f}" in layout["annotations"][0]["text"]
    assert bars["y"].sum() == pytest.approx(1, abs=0.005)


def test_the_funnel_is_shaded_along_lines_of_equal_density():
    def log_density(radius):
        x, v = funnel_contour(radius).T
        return stats.norm(0, 3).logpdf(v) + stats.norm(0, np.exp(v / 2)).logpdf(x)

    assert log_density(1) - log_density(3)[0] == pytest.approx(4)


def test_a_straight_line_makes_careful_measurements_look_noisy():
    tree = wrong_curve()
    assert tree.distance(tree.truth) < 0.15 < 0.8 < tree.distance(tree.line)


def test_the_toolbar_counts_along_the_chosen_route():
    assert outline.position(outline.step("curves"), False) == "Page 4 of 26"
    assert outline.position(outline.step("curves"), True) == "Page 4 (3 of 12 on your route)"
    assert outline.position(outline.step("which-trees"), True) == "Page 3 of 26"


def test_the_pictures_can_be_saved_as_numbers():
    assert numbers.table(possible_gains(five_rates(2.2, 5), 0, 2.2, 5))["Probability"].sum() > 0.99
    assert numbers.table(line_on_a_bend(wrong_curve()))["Diameter (cm)"].max() > 38
