import numpy as np

from tests.hints import Tries, reasoned


def worst_reading(learner):
    sizes = learner.by_tree("residuals").y.agg(lambda residuals: residuals.abs().max()).sort_values()
    clearly_nearer = sizes.index[sizes < sizes.max() - 0.1]
    yield Tries([learner.option(sizes.index[-1])], list(map(learner.option, clearly_nearer[-3:])))


def without_outliers(learner):
    black, orange = (learner.points("residuals", name)[1] for name in ("Residuals", "Furthest from their curves"))
    fall = 1 - black.std() / np.concatenate([black, orange]).std()
    yield Tries([learner.option("Less than" if fall < 0.25 else "From" if fall < 0.5 else "More than")])


CASES = {
    "worst_reading": worst_reading,
    "without_outliers": without_outliers,
    "student_scale": reasoned("different things"),
}
