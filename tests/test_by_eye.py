"""The sliders of step 4 always show the curve that is drawn."""

import numpy as np
import pytest

from treegrowth.data.cleaning import Rules, clean
from treegrowth.demos.by_eye import LINKED, Setting, sketches


def check(setting, kind, options, years):
    drawn = options[kind].curve(years, *setting.values(kind))
    for form in LINKED if kind in LINKED else [kind]:
        # A slider cannot leave its range, and prints five figures.
        shown = [np.clip(value, dial.low, dial.high) for dial, value in setting.sliders(form, options[form])]
        assert options[form].curve(years, *(float(f"{value:.5g}") for value in shown)) == pytest.approx(drawn, abs=0.02)


@pytest.mark.parametrize("stand", ["av06", "practice"])
def test_the_sliders_show_the_drawn_curve_on_every_tree_after_the_closest_fit_and_at_their_ends(request, stand):
    trees = clean(request.getfixturevalue(stand), Rules()).trees
    for tree in range(len(trees)):
        years, diameters = trees.year[trees.readings(tree)], trees.diameter[trees.readings(tree)]
        years = years - years[0]
        options = sketches(diameters, np.polyfit(years, diameters, 1)[0])
        for kind, sketch in options.items():
            setting = Setting([dial.start for dial in options["interpretable" if kind in LINKED else kind].dials])
            check(setting, kind, options, years)
            best = sketch.best(years, diameters)
            setting.put(kind, best)
            assert setting.values(kind) == pytest.approx(best)
            check(setting, kind, options, years)
            for position, dial in enumerate(sketch.dials):
                for end in (dial.low, dial.high):
                    setting.put(kind, best)
                    setting.turn(kind, position, end)
                    check(setting, kind, options, years)


def test_a_stretched_slider_keeps_its_range_while_it_is_dragged():
    sketch, setting = sketches(np.array([30.0, 35]), 0.2)["interpretable"], Setting([60, 0.2, -400])
    for value in (-300, -20):
        setting.turn("interpretable", 2, value)
        dial, shown = setting.sliders("interpretable", sketch)[2]
        assert (dial.low, shown) == (-400, value)
