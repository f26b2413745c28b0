import numpy as np

from tests.hints import Tries, numbers, reasoned


def largest_gain(learner):
    heights = np.concatenate([numbers(trace["y"]) for trace in learner.traces("all_records")])
    (middle,) = learner.read("gain less than # cm")
    highest = np.nanmax(heights)
    yield Tries([round(highest, 1), round(highest)], [middle, 2 * highest])


CASES = {"largest_gain": largest_gain, "why_a_model": reasoned("partly error")}
