import numpy as np

from tests.hints import Tries, reasoned


def closest_rate(learner):
    for _ in learner.every_tree():
        years, diameters = learner.points("by_eye_linear", "Measurements")
        learner.set("closest_linear")
        slider = learner.live_slider("dial_linear_beta")
        rates = np.arange(slider["low"], slider["high"], slider["step"])
        misses = [np.sum((diameters[0] + rate * (years - years[0]) - diameters) ** 2) for rate in rates]
        by_eye, gain = rates[np.argmin(misses)], diameters[-1] - diameters[0]
        hinted = [round(slider["value"], 4), round(slider["value"], 2), round(by_eye, 3), round(by_eye, 2)]
        # A tree that gained nothing has the same answer, whatever its gain is divided by.
        mistaken = [round(gain, 1), round(gain / (len(years) - 1), 2)] if abs(gain) > 0.15 else []
        yield Tries([*hinted, round(gain / np.ptp(years), 2)], mistaken)


def extrapolation(learner):
    line, gompertz = (learner.points("far_ahead", name)[1][-1] for name in ("Straight line", "Gompertz curve"))
    gap = abs(line - gompertz)
    yield Tries([learner.option("Less" if gap < 1 else "Between" if gap < 5 else "More")])


CASES = {
    "closest_rate": closest_rate,
    "half_way": reasoned(f"{(30 + (30 + 10)) / 2:g} cm"),
    "extrapolation": extrapolation,
    "which_form": reasoned("Only b"),
}
