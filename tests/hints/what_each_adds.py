import numpy as np

from tests.hints import Tries, numbers, reasoned


def sharpest_increment(learner):
    for _ in learner.every_tree():
        bands = {trace["name"]: np.nanmean(numbers(trace["y"])) for trace in learner.traces("widths_increment")}
        yield Tries([min({"Rings", "Censuses"} & set(bands), key=bands.get)])


CASES = {"sharpest_increment": sharpest_increment, "uncored_years": reasoned("good and bad years")}
