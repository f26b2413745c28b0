import numpy as np

from tests.hints import Tries, reasoned


def effect_factor(learner):
    yield Tries([round(np.exp(0.7), places) for places in (0, 2)], [0.7, 1.7, round(10**0.7, 1)])


CASES = {"process_or_error": reasoned("Several cores"), "effect_factor": effect_factor}
