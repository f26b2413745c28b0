import numpy as np

from tests.hints import Tries, reasoned


def worst_missed(learner):
    learner.open_tab("Residuals")
    misses = learner.by_tree("residuals").y.apply(lambda residuals: np.sqrt(np.mean(residuals**2)))
    clearly_less = misses.index[misses < 0.9 * misses.max()]
    yield Tries([learner.option(misses.idxmax())], [learner.option(tree) for tree in clearly_less])


CASES = {"worst_missed": worst_missed, "clean_sampler": reasoned("No")}
