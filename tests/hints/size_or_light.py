import numpy as np

from tests.hints import Tries, numbers, reasoned


def twice_the_size(learner):
    size, rate = learner.points("growth_against_size", "A typical tree")
    percent = 100 * ((rate[1] / rate[0]) ** (1 / np.log2(size[1] / size[0])) - 1)
    yield Tries([learner.option("Less" if percent < 10 else "From" if percent < 50 else "More")])


def size_given_light(learner):
    before, after = numbers(learner.traces("size_before_and_after")[0]["x"])
    yield Tries(
        [learner.option("more than half" if after < before / 2 else "similar" if after < 1.25 * before else "larger")]
    )


CASES = {
    "twice_the_size": twice_the_size,
    "size_given_light": size_given_light,
    "what_a_driver_shows": reasoned("light"),
}
