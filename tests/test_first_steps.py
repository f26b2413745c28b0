"""The mathematics and the figures of steps 1 to 5, against values worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.overview import growth_by_fate, largest_falls
from treegrowth.data.stand import Stand
from treegrowth.demos.by_eye import closest_curves, sketches_for
from treegrowth.figures import forest, tape
from treegrowth.figures.grid import Marks
from treegrowth.figures.labelled_curve import Shape, labelled_gompertz

RECORDS = {"a": [50, 55, 54.5, 65], "b": [20, 21, 22, 23], "c": [10, 9, 10.5, None]}


def stand_of(records, source):
    rows = [
        (tree_id, 1980 + 10 * visit, diameter, "good" if diameter else "dead")
        for tree_id, diameters in records.items()
        for visit, diameter in enumerate(diameters)
    ]
    visits = pd.DataFrame(rows, columns=["tree_id", "year", "diameter", "vigor"])
    return Stand(source, visits.assign(species="", plot="", canopy="unknown", notes=""))


@pytest.fixture
def small(practice):
    return stand_of(RECORDS, practice.source)


def test_a_fall_is_never_counted_from_one_tree_to_the_next(small):
    assert largest_falls(clean(small, Rules(min_visits=2)).trees) == pytest.approx([0.5, 0, 1])


def test_trees_that_died_are_compared_with_the_others_only_if_there_are_both(small):
    assert growth_by_fate(small) == pytest.approx((0.5 / 20, (15 / 30 + 3 / 30) / 2))
    assert growth_by_fate(stand_of({"a": RECORDS["a"], "once": [12, None]}, small.source)) is None


def test_every_panel_of_the_grid_spans_the_same_centimetres(small):
    _, layout = forest.record_grid(small, dict.fromkeys(RECORDS), Marks(3), None).parts()
    ranges = np.array([layout[name]["range"] for name in ("yaxis", "yaxis2", "yaxis3")])
    assert np.ptp(ranges, axis=1) == pytest.approx(np.ptp(ranges[0]))
    assert all(ranges[:, 0] <= [50, 20, 9]) and all(ranges[:, 1] >= [65, 23, 10.5])


def test_the_sliders_count_delta_tau_from_the_reference_year(small):
    trees = clean(small, Rules()).trees
    assert trees.reference_year == 2000
    half_way = sketches_for(trees, 0)["offset"].curve(np.array([1993.0 - 1980]), 30, 10, 0.4, -7)
    assert half_way == pytest.approx([35])


def test_the_closest_line_is_continued_for_a_century(small):
    years, line, _ = closest_curves(clean(small, Rules()).trees, 1)
    assert (years[-1], line[-1]) == pytest.approx((2110, 33), abs=0.01)


def test_the_labelled_curve_has_the_height_slope_and_year_that_its_labels_state():
    (curve, _, half_way), layout = labelled_gompertz(1990, Shape(12, 20, 1.0, -8)).parts()
    assert (curve["y"][0], curve["y"][-1]) == pytest.approx((12, 32), abs=0.01)
    assert (half_way["x"], half_way["y"]) == ([1982], [22])
    assert np.interp(1982, curve["x"], curve["y"]) == pytest.approx(22)
    assert np.interp(1982, curve["x"], np.gradient(curve["y"], curve["x"])) == pytest.approx(1, abs=0.01)
    labels = [note["text"].split(" = ")[-1] for note in layout["annotations"] if note["text"]]
    assert labels == ["12 cm", "20 cm", "1 cm/year", "−8 years"]


def test_the_normal_curve_over_the_errors_is_centred_on_zero_as_in_the_model():
    (_, normal), _ = tape.errors(np.array([0.1, 0.7] * 50)).parts()
    assert normal["x"][np.argmax(normal["y"])] == pytest.approx(0)
    assert normal["y"].max() == pytest.approx(1 / (0.5 * np.sqrt(2 * np.pi)))
