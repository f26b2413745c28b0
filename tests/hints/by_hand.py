import numpy as np

from tests.hints import Tries, numbers, reasoned


def mass_doubling(learner):
    for _ in learner.every_tree():
        sizes, masses = (numbers(learner.traces(chart)[0]["y"]) for chart in ("subtracted", "subtracted_mass"))
        drawn = np.flatnonzero((sizes > 0) & (masses > 0))
        now, then = drawn[-1], drawn[np.argmin(abs(sizes[drawn] - sizes[drawn[-1]] / 2))]
        # Some cores do not reach back to half the size, so the ratio is scaled to a doubling.
        times = (masses[now] / masses[then]) ** (1 / np.log2(sizes[now] / sizes[then]))
        yield Tries([round(times, 1), round(times)], [2, 4, 8])


CASES = {"mass_doubling": mass_doubling, "spread_is_no_interval": reasoned("can be outside")}
