import numpy as np

from tests.hints import Tries, numbers


def sloppy_tape(learner):
    # The slanted diameter is longer by Pythagoras, and the diameter across it is not.
    excess = (np.hypot(50, 5) - 50) / 2
    sizes = {"millimetre": 0.1, "centimetre": 1, "5 cm": 5}
    yield Tries([learner.option(min(sizes, key=lambda name: abs(sizes[name] - excess)))])


def double_tilt(learner):
    curve = max(learner.traces("against_tilt"), key=lambda trace: trace["name"].startswith("Exact"))
    small, large = np.interp([0.1, 0.2], numbers(curve["x"]), numbers(curve["y"]))
    yield Tries([round(large, places) / round(small, places) for places in (2, 3)], [2])


CASES = {"sloppy_tape": sloppy_tape, "double_tilt": double_tilt}
