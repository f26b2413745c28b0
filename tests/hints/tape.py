import numpy as np

from tests.hints import Tries, reasoned


def sloppy_tape(learner):
    # The slanted diameter is longer by Pythagoras, and the diameter across it is not.
    excess = (np.hypot(50, 5) - 50) / 2
    yield Tries([f"About {min((0.1, 1, 5), key=lambda size: abs(size - excess))} cm"])


def double_tilt(learner):
    (labels,) = (trace["text"] for trace in learner.traces("against_tilt") if "text" in trace)
    small, large = (float(label.split()[0]) for label in labels)
    yield Tries([large / small, round(large / small)], [2])


CASES = {"sloppy_tape": sloppy_tape, "double_tilt": double_tilt, "large_sigma": reasoned("not straight")}
